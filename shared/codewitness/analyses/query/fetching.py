"""Reads the rows of a plan that the limits let through, and finds how many there are in all."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from codewitness.analyses.hits import first_vertices
from codewitness.analyses.query.form import Form, Order, Per
from codewitness.analyses.query.plan import Among, Selection
from codewitness.analyses.query.planner import Planner
from codewitness.analyses.query.prose import Identity, identity
from codewitness.analyses.query.to_cypher import MEASURES, Compiler, Statement
from codewitness.analyses.symbols import Symbol, in_order, vertices_of
from codewitness.answer import Notice, Row
from codewitness.snapshot.network import Network, network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_MOST_TIES = 10


class Fetched(NamedTuple):
    query: Statement
    rows: list[Row]
    total: int
    caveats: Sequence[Notice] = ()


def fetch(planner: Planner, form: Form, selection: Selection) -> Fetched:
    reader = planner.reader
    if form.per and form.order and form.limit:
        return _first_of_each(planner, selection, form.order, form.limit, form.per)
    limit = min(form.limit or reader.row_limit, reader.row_limit)
    query = Compiler(reader).rows(selection, form.order, limit)
    if planner.walked_across(selection) and not (form.order or form.limit or form.count):
        members = _by_identity(planner.members(selection))
        return Fetched(query, [symbol.row() for symbol in _first_symbols(reader, members)], len(members))
    found = planner.reader_for(selection).query(query.cypher, query.parameters | {"limit": limit + 1})
    rows, ties = found[:limit], _ties(form.order, found, limit) if form.order else []
    if len(found) <= limit or form.limit == limit or form.count:
        return Fetched(query, rows, len(rows), ties)
    if form.order or form.limit:
        total = planner.reader_for(selection).query(*Compiler(reader).count_rows(selection, form.order))[0]["count"]
        return Fetched(query, rows, min(total, form.limit or total), ties)
    return _cut_fairly(planner, selection, Fetched(query, rows, 0))


def _cut_fairly(planner: Planner, selection: Selection, by_place: Fetched) -> Fetched:
    """The first rows by their place may be all tests, or all of one project."""
    reader, network = planner.reader, network_of(planner.reader)
    members = _by_identity(planner.members(selection))
    chosen = _first_symbols(reader, members)
    keys = [symbol.identity for symbol in chosen]
    if keys == [identity(row) for row in by_place.rows]:
        return by_place._replace(total=len(members))
    vertices = (network.vertices[each] for each in vertices_of(network, chosen))
    tests = sorted({vertex.qualified_name for vertex in vertices if vertex.is_test})
    query = Compiler(reader).rows(_narrowed(selection, members, keys), None, reader.row_limit, last=tests)
    return Fetched(query, planner.reader_for(selection).query(*query), len(members))


def _first_symbols(reader: SnapshotReader, members: dict[Identity, list[Symbol]]) -> list[Symbol]:
    network = network_of(reader)
    vertices = vertices_of(network, (symbols[0] for symbols in members.values()))
    return [Symbol.from_vertex(network, vertex) for vertex in first_vertices(reader, network, vertices)]


def _first_of_each(planner: Planner, selection: Selection, order: Order, limit: int, per: Per) -> Fetched:
    reader, network = planner.reader, network_of(planner.reader)
    members = _by_identity(planner.members(selection))
    groups: dict[Hashable, list[Row]] = defaultdict(list)
    for row in reader.query(*Compiler(reader).rows(selection, order, None)):
        [vertex] = vertices_of(network, members[identity(row)][:1])
        if (group := _group_of(network, vertex, per)) is not None:
            groups[group].append(row)
    keys = [identity(row) for rows in groups.values() for row in rows[:limit]]
    query = Compiler(reader).rows(_narrowed(selection, members, keys), order, None)
    rows = reader.query(*query)
    ties = [tie for group in groups.values() for tie in _ties(order, group, limit)]
    return Fetched(query, rows[: reader.row_limit], len(rows), ties[:_MOST_TIES])


def _group_of(network: Network, number: int, per: Per) -> Hashable:
    vertex, project, owner = network.vertices[number], network.project(number), network.owner(number)
    match per:
        case "file" if vertex.path:
            return project, vertex.path
        case "folder" if vertex.path:
            return project, posixpath.dirname(vertex.path)
        case "class" if owner is not None and network.vertices[owner].label == "Class":
            return owner
    return {"language": vertex.language, "project": project, "name": vertex.name}.get(per)


def _by_identity(symbols: Iterable[Symbol]) -> dict[Identity, list[Symbol]]:
    overloads = defaultdict(list)
    for symbol in in_order(symbols):
        overloads[symbol.identity].append(symbol)
    return overloads


def _narrowed(selection: Selection, members: dict[Identity, list[Symbol]], keys: Iterable[Identity]) -> Selection:
    chosen = Among(tuple(symbol for key in keys for symbol in members[key]))
    return replace(selection, tests=[*selection.tests, chosen])


def _ties(order: Order, rows: Sequence[Row], limit: int) -> list[Notice]:
    column = MEASURES.get(order.by, "count")
    if len(rows) <= limit or rows[limit][column] != rows[limit - 1][column]:
        return []
    return [Notice("tie", f"`{rows[limit]['qualified_name']}` ties with the last row, and is left out.")]

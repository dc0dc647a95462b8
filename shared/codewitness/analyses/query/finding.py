"""Answers a logical form: its rows, the lines behind them, and what they may lack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from codewitness.analyses.cutting import Standing, cut
from codewitness.analyses.hits import Hit, answer_with, hit_of
from codewitness.analyses.query import prose
from codewitness.analyses.query.blind_spots import check_plan, only_grows
from codewitness.analyses.query.fetching import fetch
from codewitness.analyses.query.form import Form, Per
from codewitness.analyses.query.plan import Holding, Link, Selection, leaves_of, links_of, own_links
from codewitness.analyses.query.planner import Planner
from codewitness.analyses.query.to_cypher import Compiler, Statement, has_sites, site_link
from codewitness.analyses.query.wording import Wording
from codewitness.analyses.symbols import SYMBOL_COLUMNS, Symbol, definition_evidence, listed
from codewitness.analyses.walking import step
from codewitness.answer import Answer, Evidence, Notice, Row
from codewitness.errors import InvalidInput
from codewitness.snapshot.network import Network, network_of
from codewitness.snapshot.traversal import Step, arcs_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_MOST_SITES_CITED = 1000


def find(reader: SnapshotReader, form: Form) -> Answer:
    planner = Planner(reader)
    selection = planner.plan(form)
    wording = Wording(planner.titles)
    check = check_plan(planner, selection, form.order)
    if form.per and form.count:
        answer = _count_groups(reader, form, form.per, selection, wording)
    else:
        answer = _list(planner, form, selection, wording, at_least=check.is_blind and only_grows(selection))
    answer.caveats = list(dict.fromkeys([*planner.caveats, *answer.caveats, *_dispatch(reader, selection)]))
    answer.interpretation = wording.question(form)
    answer.evidence = answer.evidence or [Evidence(each.project, each.commit) for each in reader.snapshots]
    return check.qualify(answer)


def _list(planner: Planner, form: Form, selection: Selection, wording: Wording, *, at_least: bool) -> Answer:
    reader, network = planner.reader, network_of(planner.reader)
    query, rows, total, ties = fetch(planner, form, selection)
    leading = next((test for test in selection.tests if isinstance(test, Link) and test.wants_chains), None)
    if form.count:
        query = _counting(reader, form, selection)
        total = reader.query(*query)[0]["count"]
        answer = Answer(cypher=query.cypher, parameters=query.parameters, rows=[{"count": total}], total=1)
    elif leading and rows:
        answer = answer_with(reader, _with_chains(network, leading, rows), total, "", ())
    else:
        answer = Answer(cypher=query.cypher, parameters=query.parameters, rows=rows, total=total)
        answer.truncated = total > len(rows)
    support = _support(network, selection, rows)
    answer.outcome, answer.caveats = "answered", list(ties)
    answer.answer = prose.compose(network, form, wording, selection, rows, total, support, at_least=at_least)
    answer.evidence = _evidence(reader, selection, rows, support)
    return answer


def _count_groups(reader: SnapshotReader, form: Form, per: Per, selection: Selection, wording: Wording) -> Answer:
    query = Compiler(reader).count_groups(selection, per, form.limit, in_lines=form.count == "lines")
    one_more = {"limit": form.limit + 1} if form.limit else {}
    found = reader.query(query.cypher, query.parameters | one_more)
    groups = found[: form.limit]
    is_tied = len(found) > len(groups) and found[-1]["count"] == groups[-1]["count"]
    shown = cut(groups, reader.row_limit, lambda group: Standing(group.get("project", "")))
    files = [reader.evidence(row["project"], row["path"], 1) for row in shown] if per == "file" else []
    return Answer(
        outcome="answered",
        answer=prose.compose_groups(form, wording, groups),
        cypher=query.cypher,
        parameters=query.parameters,
        rows=shown,
        caveats=[Notice("tie", f"Another {per} ties with the last row, and is left out.")] if is_tied else [],
        total=len(groups),
        truncated=len(shown) < len(groups),
        evidence=definition_evidence(reader, shown) if per == "class" else files,
    )


def _with_chains(network: Network, link: Link, rows: Sequence[Row]) -> list[Hit]:
    vertices = {}
    for vertex in sorted(link.ways, key=lambda each: network.vertices[each].start_line or 0, reverse=True):
        vertices[Symbol.from_vertex(network, vertex).identity] = vertex
    itself = {symbol.identity: symbol for symbol in link.origins}
    hits = []
    for row in rows:
        key = prose.identity(row)
        columns = {name: value for name, value in row.items() if name not in SYMBOL_COLUMNS}
        if key not in vertices:
            hits.append(Hit(itself[key], {**columns, "depth": 0, "via": ""}, []))
            continue
        ways = link.ways[vertices[key]]
        if has_sites(link) and link.scope == "any":
            columns.setdefault("at_lines", sorted({line for way in ways for line in way[-1].arcs[-1].lines}))
        hits.append(hit_of(network, vertices[key], ways[0], **columns))
    return hits


def _counting(reader: SnapshotReader, form: Form, selection: Selection) -> Statement:
    if form.count != "sites":
        return Compiler(reader).count(selection)
    if site_link(selection) is None:
        raise InvalidInput("Sites can be counted only for a direct call, construction or import of something named.")
    return Compiler(reader).count_sites(selection)


def _support(network: Network, selection: Selection, rows: Sequence[Row]) -> prose.Support:
    """For each row, the steps that put it there: its own, and those that lead on to the symbol asked about."""
    support: prose.Support = {prose.identity(row): [] for row in rows}
    files = {key[:2]: key for key in support} if selection.labels == ("Module",) else {}
    for link in own_links(selection):
        for vertex in link.ways:
            identity = Symbol.from_vertex(network, vertex).identity
            key = files.get(identity[:2], identity)
            if key in support:
                support[key] += _way_back(link, vertex)
    return support


def _way_back(link: Link, vertex: int) -> Iterator[Step]:
    for way in link.ways.get(vertex, ()):
        yield from reversed(way)
        for further in own_links(link.far):
            yield from _way_back(further, way[0].origin)


def _evidence(
    reader: SnapshotReader, selection: Selection, rows: Sequence[Row], support: prose.Support
) -> list[Evidence]:
    network = network_of(reader)
    named = [*(selection.named if rows else ()), *(each for link, _ in links_of(selection) for each in link.far.named)]
    sites = [
        reader.evidence(network.project(arc.source), network.vertices[arc.source].path or "", line)
        for arc in dict.fromkeys(arc for steps in support.values() for arc in arcs_of(steps))
        for line in arc.lines
    ]
    for test in (test for test, _ in leaves_of(selection) if isinstance(test, Holding)):
        shown = (each for each, holder in test.holders.items() if holder.identity in support)
        sites += [reader.evidence(each.project, each.path, each.line) for each in shown]
    definitions = definition_evidence(reader, [*rows, *(symbol.row() for symbol in named)])
    return list(dict.fromkeys([*definitions, *sites[:_MOST_SITES_CITED]]))


def _dispatch(reader: SnapshotReader, selection: Selection) -> Iterator[Notice]:
    vertices = network_of(reader).vertices
    for link, _ in links_of(selection):
        origins = {way[0].origin for ways in link.ways.values() for way in ways}
        if called := sorted({vertices[base].qualified_name for base in origins.intersection(link.overrides)}):
            bases = ", ".join(f"`{name}`" for name in called)
            yield Notice("through_base", f"Calls of {bases} are counted too, since they may run the override.")
        passed = set(link.walked) - set(link.origins) if link.relation == "calls" else ()
        if overriding := sorted({hop.origin.qualified_name for hop in step(reader, passed, ("OVERRIDES",))}):
            methods = listed(f"`{name}`" for name in overriding)
            message = f"Calls that reach {methods} through a base class are not followed. `blast_radius` follows them."
            yield Notice("overrides_not_followed", message)

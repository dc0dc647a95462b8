"""One symbol at a glance: its source, and what stands around it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from codewitness.analyses.analysis import AboutSymbol, Analysis
from codewitness.analyses.cutting import Standing, cut
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import Hit, answer_with, hit_of
from codewitness.analyses.impact.finding_tests import is_test_case, walk_to_tests
from codewitness.analyses.lookup.linking import link
from codewitness.analyses.reading import source_of
from codewitness.analyses.symbols import Symbol, listed, vertices_of
from codewitness.answer import Answer, Row
from codewitness.snapshot.dependents import invokers, runners
from codewitness.snapshot.network import Network, network_of
from codewitness.snapshot.traversal import Step, Walk, along, with_contents

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_CALLS = ("CALLS", "INSTANTIATES")
_TABLE_USES = ("READS", "WRITES", "MAPS_TO")
_OTHER_USES = ("REFERENCES", "INHERITS_FROM", "IMPLEMENTS")
_ROLES = ("caller", "user", "callee", "route", "table", "test")
_OF_THE_SUBJECT = dict.fromkeys(("signature", "docstring", "decorators"))


class _Neighbour(NamedTuple):
    role: str
    vertex: int
    way: list[Step]


def explain(reader: SnapshotReader, arguments: AboutSymbol) -> Answer:
    network, only = network_of(reader), Filter(reader, arguments.only)
    target = link(reader, arguments.symbol)
    origins = with_contents(network, vertices_of(network, target.symbols))
    to_tests = walk_to_tests(network, origins)
    found = [each for each in _neighbours(network, origins, to_tests) if only.keeps(each.vertex)]

    def standing(each: _Neighbour) -> Standing:
        return Standing(network.project(each.vertex), group=each.role)

    subjects = target.symbols[: reader.row_limit]
    hits = [_subject(reader, symbol) for symbol in subjects]
    for each in cut(found, reader.row_limit - len(hits), standing):
        hits.append(hit_of(network, each.vertex, each.way, role=each.role, **_OF_THE_SUBJECT))
    source, cuts = source_of(reader, [symbol for symbol in subjects if symbol.path])
    what = f"the {target.first.kind} at {target.first.place}" if target.first.path else "outside the project"
    prose = "\n".join(
        [f"`{target.title}` is {what}.", *_lists(network, found), *(["```", source, "```"] if source else [])]
    )
    answer = answer_with(reader, hits, len(target.symbols) + len(found), prose, [*target.caveats, *only.caveats, *cuts])
    return only.gap_check().into_walk(to_tests.depths).out_of((*_CALLS, *_TABLE_USES), origins).qualify(answer)


def _subject(reader: SnapshotReader, symbol: Symbol) -> Hit:
    cypher = (
        f"MATCH (n:{symbol.label} {{id: $id}}) WHERE n.project = $project "
        "RETURN n.signature AS signature, n.docstring AS docstring, n.decorators AS decorators"
    )
    texts: Row = reader.query(cypher, {"id": symbol.id, "project": symbol.project})[0]
    return Hit(symbol, {"role": "subject", **texts, "depth": 0, "via": ""}, [])


def _neighbours(network: Network, origins: list[int], to_tests: Walk) -> Iterator[_Neighbour]:
    def of(role: str, walk: Walk, vertices: Iterable[int]) -> Iterator[_Neighbour]:
        return (_Neighbour(role, vertex, walk.way_to(vertex)) for vertex in vertices)

    def is_a(label: str, vertex: int) -> bool:
        return network.vertices[vertex].label == label

    callers = Walk(network, origins).spread(partial(invokers, network), 1)
    users = Walk(network, origins).spread(along(network, *_OTHER_USES, backwards=True), 1)
    callees = Walk(network, origins).spread(along(network, *_CALLS), 1)
    running = Walk(network, origins).spread(partial(runners, network))
    tables = Walk(network, origins).spread(along(network, *_CALLS, *_TABLE_USES))
    yield from of("caller", callers, (each for each in callers.steps if not is_a("Route", each)))
    yield from of("user", users, (each for each in users.steps if each not in callers.steps))
    yield from of("callee", callees, (each for each in callees.steps if not is_a("External", each)))
    yield from of("route", running, (each for each in running.steps if is_a("Route", each)))
    yield from of("table", tables, (each for each in tables.steps if is_a("Table", each)))
    yield from of("test", to_tests, (each for each in to_tests.steps if is_test_case(network, each)))


def _lists(network: Network, found: list[_Neighbour]) -> Iterator[str]:
    for role in _ROLES:
        symbols = [Symbol.from_vertex(network, each.vertex) for each in found if each.role == role]
        names = listed(f"`{each.name}` ({each.place})" if each.path else f"`{each.name}`" for each in symbols)
        heading = "Other users" if role == "user" else f"{role.capitalize()}s"
        yield f"- {heading}: {names or 'none found'}."


EXPLAIN = Analysis(
    "explain",
    "One symbol: its signature, docstring and source, with its users, callees, routes, tables and tests.",
    AboutSymbol,
    explain,
    lambda asked: f"Explain `{asked.symbol}`.",
)

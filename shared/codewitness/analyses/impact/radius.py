"""Analyses that follow the ways in which one symbol is reached: blast radius, call path and tests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from codewitness.analyses.analysis import AboutSymbol, Analysis
from codewitness.analyses.completeness import GapCheck
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import Hit, answer_with, chain_of, first_vertices, hit_of
from codewitness.analyses.impact.finding_tests import is_test_case, walk_to_tests
from codewitness.analyses.lookup.linking import SUBJECTS, Target, link
from codewitness.analyses.query.form import Positive, Text
from codewitness.analyses.symbols import Symbol, counted, listed, vertices_of
from codewitness.answer import Answer, Notice
from codewitness.snapshot.dependents import blast, invokers, runners
from codewitness.snapshot.network import Network, network_of
from codewitness.snapshot.traversal import Rule, Step, Walk, describe, with_contents

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

DEFAULT_DEPTH = 5


class Radius(AboutSymbol, frozen=True):
    depth: Annotated[Positive | None, Meta(description="How many steps to follow. The default is 5.")] = None


class Ends(AboutSymbol, frozen=True):
    target: Annotated[Text, Meta(description="The symbol at which the path ends.")]


def blast_radius(reader: SnapshotReader, arguments: Radius) -> Answer:
    network, target, only = network_of(reader), link(reader, arguments.symbol, SUBJECTS), Filter(reader, arguments.only)
    depth = arguments.depth or DEFAULT_DEPTH
    walk = blast(network, origins_of(network, target), depth)
    found = nearest_first(walk, filter(only.keeps, walk.steps))
    caveats = [*target.caveats, *only.caveats]
    if walk.is_cut:
        advice = f"Ask for more levels: add “up to {2 * depth} levels” to the question."
        caveats.append(Notice("depth_limit", f"More is affected beyond {counted(depth, 'step')}. {advice}"))
    hits = [hit_of(network, vertex, walk.way_to(vertex)) for vertex in first_vertices(reader, network, found)]
    answer = answer_with(reader, hits, len(found), _radius_prose(target, walk, found, arguments), caveats)
    return only.gap_check().into_walk(vertex for vertex, far in walk.depths.items() if far < depth).qualify(answer)


def _radius_prose(target: Target, walk: Walk, found: Sequence[int], arguments: Radius) -> str:
    if not found:
        return f"Nothing in the indexed code depends on `{target.title}` ({target.first.place})."
    vertices = [walk.network.vertices[each] for each in found]
    files = {(walk.network.project(each), walk.network.vertices[each].path) for each in found}
    routes, in_tests = sum(each.label == "Route" for each in vertices), sum(each.is_test for each in vertices)
    shares = [counted(routes, "route")] if routes else []
    if in_tests:
        shares.append(f"{counted(in_tests, 'symbol')} of test code")
    among = f", including {' and '.join(shares)}" if shares else ""
    prose = (
        f"A change to `{target.title}` may affect {counted(len(found), 'symbol')} in {counted(len(files), 'file')} "
        f"within {counted(arguments.depth or DEFAULT_DEPTH, 'step')}{among}."
    )
    direct = [Symbol.from_vertex(walk.network, each) for each in found if walk.depths[each] == 1]
    return f"{prose} Directly: {listed(f'`{each.name}` ({each.place})' for each in direct)}." if direct else prose


def tests(reader: SnapshotReader, arguments: AboutSymbol) -> Answer:
    network, target, only = network_of(reader), link(reader, arguments.symbol, SUBJECTS), Filter(reader, arguments.only)
    walk = walk_to_tests(network, origins_of(network, target))
    found = nearest_first(walk, (each for each in walk.steps if is_test_case(network, each) and only.keeps(each)))
    caveats = [*target.caveats, *only.caveats]
    files = Counter(network.vertices[each].path for each in found)
    if found:
        shares = listed((f"{path} ({count})" for path, count in files.items()), 200)
        prose = f"{counted(len(found), 'test')} in {counted(len(files), 'file')} may run `{target.title}`: {shares}."
        caveats.append(Notice("static_reach", "Each test can reach the code, but a run may take another branch."))
    else:
        prose = f"No test was found that reaches `{target.title}` ({target.first.place})."
    shown = first_vertices(reader, network, found, lambda each: network.vertices[each].path)
    hits = [hit_of(network, vertex, walk.way_to(vertex)) for vertex in shown]
    return only.gap_check().into_walk(walk.depths).qualify(answer_with(reader, hits, len(found), prose, caveats))


def call_path(reader: SnapshotReader, arguments: Ends) -> Answer:
    network, only = network_of(reader), Filter(reader, arguments.only)
    start, end = link(reader, arguments.symbol, SUBJECTS), link(reader, arguments.target, SUBJECTS)
    starts, ends = set(origins_of(network, start)), origins_of(network, end)

    def passable(rule: Rule, vertex: int) -> Iterator[Step]:
        return (step for step in rule(vertex) if step.reached in starts or only.keeps(step.reached))

    walk = Walk(network, ends).spread(partial(passable, partial(invokers, network)))
    caveats = [*start.caveats, *end.caveats, *only.caveats]
    if way := _shortest_way(walk, starts):
        hits = _hits_along(network, way)
        heading = f"The shortest path from `{start.title}` to `{end.title}` has {counted(len(way), 'step')}:"
        prose = "\n".join([heading, *(_sentence(network, step) for step in reversed(way))])
        # The way is proven, whatever else may be hidden.
        return GapCheck(reader).qualify(answer_with(reader, hits[: reader.row_limit], len(hits), prose, caveats))
    # With no chain of calls, a callback or a decorator may still lead there.
    if way := _shortest_way(Walk(network, ends).spread(partial(passable, partial(runners, network))), starts):
        caveats.append(Notice("indirect_way", f"One may still run the other: {describe(network, way)}."))
    prose = f"No chain of calls leads from `{start.title}` to `{end.title}`."
    return only.gap_check().into_walk(walk.depths).qualify(answer_with(reader, [], 0, prose, caveats))


def _shortest_way(walk: Walk, goals: set[int]) -> list[Step]:
    last_steps = (step for step in (*walk.steps.values(), *walk.returns.values()) if step.reached in goals)
    last = min(last_steps, key=lambda step: walk.depths[step.origin], default=None)
    return walk.way_through(last) if last else []


def _hits_along(network: Network, way: Sequence[Step]) -> list[Hit]:
    """The walk came from the path's end. Each row's chain leads from the path's start to that row."""
    steps = [step._replace(arcs=step.arcs[::-1]) for step in reversed(way)]
    vertices = [*(step.reached for step in steps), steps[-1].origin]
    nexts = [*(f"{step.phrase} {network.short_name(step.origin)}" for step in steps), ""]
    return [
        Hit(Symbol.from_vertex(network, vertex), {"step": at, "next": nexts[at]}, chain_of(network, steps[:at]))
        for at, vertex in enumerate(vertices)
    ]


def _sentence(network: Network, step: Step) -> str:
    edge = chain_of(network, [step])[-1]
    names = network.short_name(step.reached), network.short_name(step.origin)
    return f"- `{names[0]}` {step.phrase} `{names[1]}` ({edge.path}:{edge.line})"


def origins_of(network: Network, target: Target) -> list[int]:
    return with_contents(network, vertices_of(network, target.symbols))


def nearest_first(walk: Walk, found: Iterable[int]) -> list[int]:
    def rank(number: int) -> tuple[int, bool, str, int]:
        vertex = walk.network.vertices[number]
        return walk.depths[number], vertex.is_test, vertex.path or "", vertex.start_line or 0

    return sorted(found, key=rank)


def _radius_question(arguments: Radius) -> str:
    bound = f", up to {counted(arguments.depth, 'level')}" if arguments.depth else ""
    return f"What is the blast radius of `{arguments.symbol}`{bound}?"


BLAST_RADIUS = Analysis(
    "blast_radius",
    "What a change to a symbol may affect, with the way to each hit.",
    Radius,
    blast_radius,
    _radius_question,
)
CALL_PATH = Analysis(
    "call_path",
    "A shortest chain of calls from one symbol to another.",
    Ends,
    call_path,
    lambda asked: f"What is the call path from `{asked.symbol}` to `{asked.target}`?",
)
TESTS = Analysis(
    "tests",
    "The tests that may run a symbol.",
    AboutSymbol,
    tests,
    lambda asked: f"Which tests reach `{asked.symbol}`?",
)

"""Walks a plan's link from its far end. The ways are the evidence, and the longest of them bounds the pattern."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from codewitness.analyses.query.form import Depth
from codewitness.analyses.query.plan import TREE_TYPES, Link
from codewitness.analyses.query.terms import MEANINGS, REACHING
from codewitness.analyses.symbols import Symbol, in_order, vertices_of
from codewitness.snapshot.dependents import runners
from codewitness.snapshot.network import Network, network_of
from codewitness.snapshot.traversal import Rule, Step, Walk, along, arcs_of, loops, shortest_loop, with_contents

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_MOST_PATHS = 2000


class Follower:
    """Fills in one link."""

    def __init__(self, reader: SnapshotReader, link: Link) -> None:
        self._reader = reader
        self._link = link
        self._network = network_of(reader)
        self._rule = self._plain_rule()

    def add_bases(self) -> None:
        """A call of a base class's method may run the override, unless it names the base's own body."""
        link, network = self._link, self._network
        methods = vertices_of(network, (symbol for symbol in link.far.named if symbol.kind == "method"))
        bases = Walk(network, methods).spread(along(network, "OVERRIDES"))
        calls = (arc for base in bases.steps for arc in network.incoming(base, "CALLS"))
        if any("skips_overrides" not in arc.flags for arc in calls):
            link.overrides = {base: arcs_of(bases.way_to(base)) for base in bases.steps}
            link.bases = tuple(in_order(self._symbols(bases.steps)))
            link.far.named += link.bases

    def follow(self, depth: Depth) -> None:
        link, network = self._link, self._network
        origins = vertices_of(network, link.origins)
        if link.relation in REACHING:
            origins = with_contents(network, origins)
        walk = Walk(network, origins).spread(self._steps_from, None if depth == "any" else depth)
        for origin in origins:
            for step in self._steps_from(origin):
                link.ways.setdefault(step.reached, []).append([step])
        for last in (*walk.steps.values(), *walk.returns.values()):
            if last.reached not in link.ways:
                link.ways[last.reached] = [walk.way_through(last)]
        link.depth = max((len(ways[0]) for ways in link.ways.values()), default=1)
        link.walked = self._symbols(each for each, far in walk.depths.items() if depth == "any" or far < depth)
        # Counting is left to the engine, which has only the stored edges.
        is_counted = bool(link.times) or link.scope != "any"
        link.fits_a_pattern = is_counted or self._fits_a_pattern(origins)
        # A qualified name shows how its symbol is nested, and a hierarchy of one level has no more to show.
        is_evident = TREE_TYPES.issuperset(link.types) and (link.depth == 1 or "DEFINES" in link.types or is_counted)
        link.wants_chains = not link.fits_a_pattern or (depth != 1 and not is_evident)

    def follow_loops(self, depth: Depth) -> None:
        """Of a relation to itself. One step needs no walk."""
        link, network = self._link, self._network
        if depth == 1:
            return
        for group in loops(network.labelled(*MEANINGS[link.relation].near), self._rule):
            for vertex in group:
                way = shortest_loop(network, vertex, group, self._rule)
                if depth == "any" or len(way) <= depth:
                    link.ways[vertex] = [way]
        link.fits_a_pattern, link.wants_chains = False, True

    def _plain_rule(self) -> Rule:
        link, network = self._link, self._network
        if link.relation == "reaches":
            return partial(runners, network)
        if link.relation == "reached_by":
            steps = self._reader.cached("what each runs", partial(_reversed_runners, network))
            return lambda vertex: steps.get(vertex, ())
        rule, flag = along(network, *link.types, backwards=not link.backwards), MEANINGS[link.relation].flag
        return (lambda vertex: (step for step in rule(vertex) if flag in step.arcs[0].flags)) if flag else rule

    def _steps_from(self, vertex: int) -> Iterator[Step]:
        overrides = self._link.overrides.get(vertex)
        for step in self._rule(vertex):
            if overrides is None:
                yield step
            elif "skips_overrides" not in step.arcs[-1].flags:
                yield step._replace(arcs=(*overrides, *step.arcs))
        if self._link.relation == "calls" and self._link.far.named:
            yield from self._clients_of(vertex)

    def _clients_of(self, handler: int) -> Iterator[Step]:
        """Whatever requests a route or an rpc calls its handler, over the network."""
        network = self._network
        for handled in network.outgoing(handler, "HANDLES"):
            for request in network.incoming(handled.target, "REQUESTS"):
                if not network.vertices[request.source].is_test:
                    yield Step(handler, request.source, (handled, request), "sends a request to")

    def _fits_a_pattern(self, origins: list[int]) -> bool:
        """A pattern of variable length meets every path, and the gate bounds its depth if a user pastes it."""
        link = self._link
        last_arcs = (way[-1].arcs[-1] for ways in link.ways.values() for way in ways)
        if link.relation in REACHING or any(arc.joined or arc.type not in link.types for arc in last_arcs):
            return False
        if link.depth == 1:
            return True
        return link.depth <= self._reader.settings.max_depth and not link.bases and self._has_few_paths(origins)

    def _has_few_paths(self, origins: list[int]) -> bool:
        paths, total = Counter(origins), 0
        for _ in range(self._link.depth):
            shorter, paths = paths, Counter()
            for vertex, number in shorter.items():
                for step in self._rule(vertex):
                    paths[step.reached] += number
            total += paths.total()
        return total <= _MOST_PATHS

    def _symbols(self, vertices: Iterable[int]) -> tuple[Symbol, ...]:
        return tuple(Symbol.from_vertex(self._network, vertex) for vertex in vertices)


def _reversed_runners(network: Network) -> dict[int, list[Step]]:
    """What each vertex may run. Turning the one rule round keeps `reaches` and `reached_by` in agreement."""
    steps = defaultdict(list)
    for vertex in range(len(network.vertices)):
        for step in runners(network, vertex):
            steps[step.reached].append(Step(step.reached, vertex, step.arcs[::-1], "is reached by"))
    return dict(steps)

"""The one traversal. A rule says which steps leave a vertex, and a walk keeps the edges behind every step."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from codewitness.graph.vocabulary import RELATIONSHIPS
from codewitness.snapshot.network import Arc, Network


class Step(NamedTuple):
    """From a vertex that was reached already to the next."""

    origin: int
    reached: int
    arcs: tuple[Arc, ...]
    """The edges that it rests on, from the origin outwards. A call through a base class has two."""
    phrase: str
    """Reads as "`reached` phrase `origin`"."""


Rule = Callable[[int], Iterable[Step]]

_PHRASES = {
    **{name: "{}s{}{}".format(*each.verbs[0].partition(" ")) for name, each in RELATIONSHIPS.items()},
    "REFERENCES": "refers to",
    "IMPLEMENTS": "inherits from",
    "PUBLISHES": "publishes to",
    "CATCHES": "catches",
}


def step_back(arc: Arc) -> Step:
    """From an edge's target to its source."""
    return Step(arc.target, arc.source, (arc,), _PHRASES[arc.type])


def step_forward(arc: Arc) -> Step:
    return Step(arc.source, arc.target, (arc,), f"is {RELATIONSHIPS[arc.type].passive}")


def along(network: Network, *types: str, backwards: bool = False) -> Rule:
    """The rule that follows edges of these types."""
    step = step_back if backwards else step_forward
    return lambda vertex: map(step, network.arcs(vertex, types, backwards))


class Walk:
    """A breadth-first search, which keeps one shortest way to each vertex."""

    def __init__(self, network: Network, origins: Iterable[int]) -> None:
        self.network = network
        self.depths = dict.fromkeys(origins, 0)
        self.steps: dict[int, Step] = {}
        """The last step to each vertex that is no origin, nearest first."""
        self.returns: dict[int, Step] = {}
        """The last step to each origin that the walk came back to."""
        self.is_cut = False
        """Whether the depth limit left something out."""

    def spread(self, rule: Rule, depth: int | None = None) -> Walk:
        queue = list(self.depths)
        for current in queue:
            is_at_limit = self.depths[current] == depth
            for step in rule(current):
                known = self.depths.get(step.reached)
                if known is None and is_at_limit:
                    self.is_cut = True
                    return self
                if known is None:
                    self.depths[step.reached] = self.depths[current] + 1
                    self.steps[step.reached] = step
                    queue.append(step.reached)
                elif known == 0 and not is_at_limit:
                    self.returns.setdefault(step.reached, step)
        return self

    def way_to(self, vertex: int) -> list[Step]:
        """The steps from an origin to a vertex. There are none to an origin."""
        steps = []
        while step := self.steps.get(vertex):
            steps.append(step)
            vertex = step.origin
        return steps[::-1]

    def way_through(self, last: Step) -> list[Step]:
        """The way that ends in this step, which may be one of `returns`."""
        return [*self.way_to(last.origin), last]


def arcs_of(way: Iterable[Step]) -> list[Arc]:
    return [arc for step in way for arc in step.arcs]


def describe(network: Network, way: Sequence[Step]) -> str:
    """Such as `checkout calls Cart.total, which calls price`."""
    clauses = ", which ".join(f"{step.phrase} {network.short_name(step.origin)}" for step in reversed(way))
    return f"{network.short_name(way[-1].reached)} {clauses}" if way else ""


def closure(network: Network, vertex: int, *types: str, backwards: bool = False) -> list[int]:
    """What edges of these types lead to in any number of steps, nearest first."""
    return list(Walk(network, [vertex]).spread(along(network, *types, backwards=backwards)).steps)


def with_contents(network: Network, vertices: Iterable[int]) -> list[int]:
    """A class or module stands for all that it defines."""
    found = []
    for vertex in vertices:
        found.append(vertex)
        if network.vertices[vertex].label in ("Class", "Module"):
            found += closure(network, vertex, "DEFINES")
    return found


def loops(vertices: Iterable[int], rule: Rule) -> Iterator[set[int]]:
    """The groups of these vertices that all lead to one another, by Kosaraju's two passes. One may be alone."""
    onward = {vertex: [step.reached for step in rule(vertex)] for vertex in vertices}
    back: dict[int, list[int]] = {vertex: [] for vertex in onward}
    for vertex, others in onward.items():
        for other in others:
            back.get(other, []).append(vertex)
    placed: set[int] = set()
    for root in reversed(_by_finishing_time(onward)):
        if root in placed:
            continue
        group = [root]
        placed.add(root)
        for vertex in group:
            group += (new := set(back[vertex]) - placed)
            placed |= new
        if len(group) > 1 or root in onward[root]:
            yield set(group)


def shortest_loop(network: Network, start: int, group: set[int], rule: Rule) -> list[Step]:
    """From a member of a group that `loops` found, back to itself."""
    walk = Walk(network, [start])

    def inside(vertex: int) -> list[Step]:
        return [] if walk.returns else [step for step in rule(vertex) if step.reached in group]

    return walk.way_through(walk.spread(inside).returns[start])


def _by_finishing_time(onward: Mapping[int, Sequence[int]]) -> list[int]:
    finished: list[int] = []
    seen: set[int] = set()
    stack = [(vertex, False) for vertex in onward]
    while stack:
        vertex, is_done = stack.pop()
        if is_done:
            finished.append(vertex)
        elif vertex in onward and vertex not in seen:
            seen.add(vertex)
            stack.append((vertex, True))
            stack += [(other, False) for other in onward[vertex]]
    return finished

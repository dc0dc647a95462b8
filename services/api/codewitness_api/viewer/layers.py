"""Puts a directed graph's nodes in columns and at heights, by Sugiyama's method."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from graphlib import TopologicalSorter
from itertools import accumulate, combinations, pairwise
from statistics import fmean
from typing import NamedTuple

Pair = tuple[Hashable, Hashable]
Columns = list[list[Hashable]]
Neighbours = dict[Hashable, list[Hashable]]

_SWEEPS = 8


class Bend(NamedTuple):
    """The place that an edge keeps free in a column that it passes."""

    edge: Pair
    column: int


class Layers(NamedTuple):
    columns: Columns
    middles: dict[Hashable, float]
    """The height of each node and bend."""
    ways: dict[Pair, list[Hashable]]
    """Each edge's ends and bends, from left to right. One that closes a loop begins with its target."""


def arrange(edges: Sequence[Pair], room: Callable[[Hashable], float]) -> Layers:
    """`room` is the height that a node or a bend needs."""
    rightwards = _without_loops(edges)
    levels = _levels([pair for pair in rightwards.values() if pair[0] != pair[1]])
    ways: dict[Pair, list[Hashable]] = {}
    for edge, (first, last) in rightwards.items():
        bends = [Bend(edge, level) for level in range(levels.setdefault(first, 0) + 1, levels[last])]
        levels |= {bend: bend.column for bend in bends}
        ways[edge] = [first, *bends, last]
    columns: Columns = [[] for _ in range(max(levels.values()) + 1)]
    for node in dict.fromkeys(node for way in ways.values() for node in way):
        columns[levels[node]].append(node)
    steps = [(left, right) for way in ways.values() for left, right in pairwise(way) if left != right]
    columns = _untangled([column for column in columns if column], steps)
    return Layers(columns, _middles(columns, steps, room), ways)


def _onward(pairs: Sequence[Pair]) -> Neighbours:
    found = defaultdict(list)
    for first, last in pairs:
        found[first].append(last)
    return found


def _reversed(pairs: Sequence[Pair]) -> list[Pair]:
    return [(last, first) for first, last in pairs]


def _without_loops(edges: Sequence[Pair]) -> dict[Pair, Pair]:
    """Each edge, turned round if it would close a loop of earlier ones."""
    reach: dict[Hashable, set[Hashable]] = {node: {node} for edge in edges for node in edge}
    turned = {}
    for source, target in edges:
        first, last = turned[source, target] = (target, source) if source in reach[target] else (source, target)
        for reached in reach.values():
            if first in reached:
                reached |= reach[last]
    return turned


def _levels(pairs: Sequence[Pair]) -> dict[Hashable, int]:
    """Counted from the left or from the right, whichever keeps the edges shorter."""
    from_left, from_right = _distances(_reversed(pairs)), _distances(pairs)
    from_right = {node: max(from_right.values()) - distance for node, distance in from_right.items()}
    levels = min(from_left, from_right, key=lambda each: sum(each[last] - each[first] for first, last in pairs))
    onward, back = _onward(pairs), _onward(_reversed(pairs))
    for node in levels:
        if node not in back:
            levels[node] = min(levels[each] for each in onward[node]) - 1
        elif node not in onward:
            levels[node] = max(levels[each] for each in back[node]) + 1
    return levels


def _distances(pairs: Sequence[Pair]) -> dict[Hashable, int]:
    """The length of the longest way on from each node."""
    onward = _onward(pairs)
    distances: dict[Hashable, int] = {}
    for node in TopologicalSorter(onward).static_order():
        distances[node] = 1 + max((distances[each] for each in onward.get(node, ())), default=-1)
    return distances


def _untangled(columns: Columns, steps: Sequence[Pair]) -> Columns:
    """Sorts each column by its neighbours' places, there and back, and keeps the order with the fewest crossings."""
    tried, sides = [columns], (_onward(_reversed(steps)), _onward(steps))
    for sweep in range(_SWEEPS):
        columns, neighbours = list(columns), sides[sweep % 2]
        for at in sorted(range(len(columns)), reverse=sweep % 2 == 1):
            ranks = {node: (rank + 0.5) / len(column) for column in columns for rank, node in enumerate(column)}
            pulls = {node: fmean(ranks[each] for each in neighbours.get(node, [node])) for node in columns[at]}
            columns[at] = sorted(pulls, key=pulls.__getitem__)
        tried.append(columns)
    return min(tried, key=lambda each: _crossings(each, steps))


def _crossings(columns: Columns, steps: Sequence[Pair]) -> int:
    places = {node: (level, rank) for level, column in enumerate(columns) for rank, node in enumerate(column)}
    spans = [(*places[left], places[right][1]) for left, right in steps]
    return sum(
        level == other_level and (start - other_start) * (end - other_end) < 0
        for (level, start, end), (other_level, other_start, other_end) in combinations(spans, 2)
    )


def _middles(columns: Columns, steps: Sequence[Pair], room: Callable[[Hashable], float]) -> dict[Hashable, float]:
    """Each node comes to face its neighbours, as far as the others of its column let it."""
    neighbours = _onward([*steps, *_reversed(steps)])
    middles = {node: 0.0 for column in columns for node in column}
    for column in [*columns, *reversed(columns)] * _SWEEPS:
        wishes = [fmean(middles[each] for each in neighbours.get(node, [node])) for node in column]
        offsets = list(accumulate(((room(upper) + room(lower)) / 2 for upper, lower in pairwise(column)), initial=0.0))
        shifts = _never_falling([wish - offset for wish, offset in zip(wishes, offsets, strict=True)])
        middles |= {node: shift + offset for node, shift, offset in zip(column, shifts, offsets, strict=True)}
    top = min(middle - room(node) / 2 for node, middle in middles.items())
    return {node: middle - top for node, middle in middles.items()}


def _never_falling(values: Sequence[float]) -> list[float]:
    """The nearest such numbers: each run that would fall is replaced by its mean."""
    runs: list[list[float]] = []
    for value in values:
        runs.append([value])
        while len(runs) > 1 and fmean(runs[-2]) > fmean(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    return [fmean(run) for run in runs for _ in run]

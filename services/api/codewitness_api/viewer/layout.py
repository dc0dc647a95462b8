"""A graph as boxes and arrows, and as the nested list that stands in for them on a phone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from itertools import pairwise
from statistics import mode
from typing import NamedTuple

from codewitness_api.viewer.graphs import Edge, Graph, Node
from codewitness_api.viewer.layers import Bend, Layers, arrange

_BOX_HEIGHT = 42
_BOX_ROOM = _BOX_HEIGHT + 12
_BEND_ROOM = 14
_GUTTER = 44
_LEAST_WIDTH = 96
_MARGIN = 4
_PADDING = 12
_RETURN_OFFSET = 13
"""An arrow that points left keeps so far below those that point right."""
_MOST_LETTERS = 30
_LETTER_WIDTH = 7.3
_SMALL_LETTER_WIDTH = 6.1


class Box(NamedTuple):
    node: Node
    label: str
    detail: str
    x: int
    y: int
    width: int
    height: int = _BOX_HEIGHT


class Label(NamedTuple):
    text: str
    x: int
    y: int
    anchor: str


class Arrow(NamedTuple):
    edge: Edge
    path: str
    sentence: str
    label: Label | None
    """None where the caption's verb applies."""


class Branch(NamedTuple):
    node: Node
    edge: Edge | None
    """What joins it to the branch above."""
    is_source: bool
    branches: list[Branch]


class Drawing(NamedTuple):
    width: int
    height: int
    boxes: list[Box]
    arrows: list[Arrow]
    trees: list[Branch]
    verb: str
    """What most arrows mean."""
    left_out: str


def lay_out(graph: Graph) -> Drawing | None:
    if not graph.edges:
        return None
    usual = mode(edge.verb for edge in graph.edges.values())
    layers = arrange(list(graph.edges), lambda node: _BEND_ROOM if isinstance(node, Bend) else _BOX_ROOM)
    places = _places(graph, layers, usual)
    arrows = [_arrow(graph, edge, layers, places, usual) for edge in graph.edges.values()]
    boxes = [box for key, box in places.items() if key in graph.nodes]
    width = max(box.x + box.width for box in boxes) + _MARGIN
    height = max(box.y + box.height for box in places.values()) + 2 * _MARGIN
    return Drawing(width, height, boxes, arrows, _trees(graph), usual, graph.left_out)


def _places(graph: Graph, layers: Layers, usual: str) -> dict[Hashable, Box]:
    """A bend is a box of no height."""
    places, x = {}, _MARGIN
    for column in layers.columns:
        nodes = {key: graph.nodes.get(key, Node("")) for key in column}
        texts = {key: (_cut(node.label), _cut(node.detail)) for key, node in nodes.items()}
        widest = max(
            max(len(label) * _LETTER_WIDTH, len(detail) * _SMALL_LETTER_WIDTH) for label, detail in texts.values()
        )
        width = max(_LEAST_WIDTH, round(widest) + 2 * _PADDING)
        for key, node in nodes.items():
            height = 0 if isinstance(key, Bend) else _BOX_HEIGHT
            places[key] = Box(node, *texts[key], x, _MARGIN + round(layers.middles[key] - height / 2), width, height)
        x += width + _gutter(graph, layers, column, usual)
    return places


def _gutter(graph: Graph, layers: Layers, column: list[Hashable], usual: str) -> int:
    """The room to the right of a column, for the arrows that cross it and their labels."""
    crossing = [graph.edges[pair] for pair, way in layers.ways.items() if not set(way[:-1]).isdisjoint(column)]
    letters = max((len(edge.verb) for edge in crossing if edge.verb != usual), default=0)
    return max(_GUTTER + 3 * len(crossing), round(letters * _SMALL_LETTER_WIDTH) + 2 * _PADDING)


def _cut(text: str) -> str:
    """The end of a name or path says the most."""
    return text if len(text) <= _MOST_LETTERS else "…" + text[1 - _MOST_LETTERS :]


def _arrow(graph: Graph, edge: Edge, layers: Layers, places: dict[Hashable, Box], usual: str) -> Arrow:
    source, target = places[edge.source], places[edge.target]
    sentence = f"{source.node.label} {edge.verb} {target.node.label}"
    if edge.source == edge.target:
        x, y = source.x + source.width - 14, source.y
        return Arrow(edge, f"M{x} {y}c0 -13 -22 -13 -22 -1", sentence, None)

    way = layers.ways[edge.source, edge.target]
    points = []
    for box in map(places.__getitem__, way):
        y = box.y + box.height // 2 + (_RETURN_OFFSET if box.height and way[0] != edge.source else 0)
        points += [(box.x - 2, y), (box.x + box.width, y)]
    points = points[1:-1] if way[0] == edge.source else points[-2:0:-1]
    path = "M{} {}".format(*points[0])
    for (x1, y1), (x2, y2) in pairwise(points):
        # The last few pixels are level, so that the head points straight at its box.
        middle, end = (x1 + x2) // 2, x2 - 8 if x2 > x1 else x2 + 8
        path += f"C{middle} {y1} {middle} {y2} {end} {y2}H{x2}"
    has_returns = any(other[0] != start for (start, _), other in layers.ways.items())
    return Arrow(edge, path, sentence, None if edge.verb == usual else _label(graph, edge, points, has_returns))


def _label(graph: Graph, edge: Edge, points: list[tuple[int, int]], has_returns: bool) -> Label:
    """It stands on a level stretch, at an end that no other arrow shares, or else halfway across."""
    if len(points) > 2:
        return Label(edge.verb, (points[1][0] + points[2][0]) // 2, points[1][1] + 3, "middle")
    if sum(each.source == edge.source for each in graph.edges.values()) == 1:
        (x, y), (other_x, other_y) = points
    elif sum(each.target == edge.target for each in graph.edges.values()) == 1:
        (other_x, other_y), (x, y) = points
    else:
        (x, y), (other_x, other_y) = points
        return Label(edge.verb, (x + other_x) // 2, (y + other_y) // 2 + 3, "middle")
    # Below the end there may be an arrow that points left.
    y += 13 if other_y < y - 4 and not has_returns else -6
    return Label(edge.verb, x + 8, y, "start") if other_x > x else Label(edge.verb, x - 8, y, "end")


def _trees(graph: Graph) -> list[Branch]:
    """Each edge once. With a subject the branches run out from it, and else the way that the arrows do."""
    unlisted = list(graph.edges.values())
    subjects = [key for key, node in graph.nodes.items() if node.style == "subject"]
    sent = Counter(edge.source for edge in unlisted)
    trees = []
    for root in subjects + sorted(sent, key=sent.__getitem__, reverse=True):
        tree = Branch(graph.nodes[root], None, False, [])
        queue = [(root, tree)]
        for key, branch in queue:
            for edge in [each for each in unlisted if key == each.source or (subjects and key == each.target)]:
                unlisted.remove(edge)
                other = edge.target if edge.source == key else edge.source
                branch.branches.append(Branch(graph.nodes[other], edge, edge.source != key, []))
                if subjects:
                    queue.append((other, branch.branches[-1]))
        if tree.branches:
            trees.append(tree)
    return trees

"""Places a graph in columns, with its arrows pointing right."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean
from typing import NamedTuple

from codewitness_api.viewer.graphs import Edge, Graph, Node

_MOST_NODES = 16
_BOX_HEIGHT = 42
_PITCH = _BOX_HEIGHT + 10
_GUTTER = 72
_LABELLED_GUTTER = 104
_MARGIN = 4
_PADDING = 12
_MOST_LETTERS = 36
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


class Arrow(NamedTuple):
    path: str
    sentence: str
    is_direct: bool
    label: str
    """Empty where the caption's verb applies."""
    x: int
    y: int


class Drawing(NamedTuple):
    width: int
    height: int
    boxes: list[Box]
    arrows: list[Arrow]
    verb: str
    """What most arrows mean."""
    left_out: int


def lay_out(graph: Graph) -> Drawing | None:
    edges = _first_edges(graph)
    if not edges:
        return None
    verbs = [edge.verb for edge in edges]
    usual = max(dict.fromkeys(verbs), key=verbs.count)
    columns = _columns(edges)
    levels = {node: level for level, column in enumerate(columns) for node in column}
    # An arrow that goes round below needs room between the rows.
    room = 0 if all(levels[edge.source] == levels[edge.target] + 1 for edge in edges) else _BOX_HEIGHT // 2
    tops = {node: round(height * (_PITCH + room)) for node, height in _heights(columns, edges).items()}
    boxes = _boxes(graph, columns, tops, _GUTTER if len(set(verbs)) == 1 else _LABELLED_GUTTER)
    arrows = [_arrow(edge, boxes[edge.source], boxes[edge.target], usual) for edge in edges]
    width = max(box.x + box.width for box in boxes.values()) + _MARGIN
    height = max(box.y for box in boxes.values()) + _BOX_HEIGHT + _MARGIN + room
    return Drawing(width, height, list(boxes.values()), arrows, usual, len(graph.nodes) - len(boxes))


def _first_edges(graph: Graph) -> list[Edge]:
    kept: set[Hashable] = set()
    for edge in graph.edges:
        if len(kept | {edge.source, edge.target}) <= _MOST_NODES:
            kept |= {edge.source, edge.target}
    return [edge for edge in graph.edges if edge.source in kept and edge.target in kept]


def _columns(edges: Sequence[Edge]) -> list[list[Hashable]]:
    """From right to left: a node stands left of all that it points to, unless the arrow closes a loop."""
    levels: dict[Hashable, int] = {}

    def level(node: Hashable, way: frozenset[Hashable]) -> int:
        if node not in levels:
            way |= {node}
            onward = (edge.target for edge in edges if edge.source == node and edge.target not in way)
            levels[node] = 1 + max((level(target, way) for target in onward), default=-1)
        return levels[node]

    columns: dict[int, list[Hashable]] = defaultdict(list)
    for node in dict.fromkeys(end for edge in edges for end in (edge.source, edge.target)):
        columns[level(node, frozenset())].append(node)
    return [columns[number] for number in sorted(columns)]


def _ranks(columns: list[list[Hashable]], edges: Sequence[Edge]) -> dict[Hashable, float]:
    """Columns are ordered by where their arrows end, so that few cross."""
    ranks: dict[Hashable, float] = {}

    def pull(node: Hashable) -> float:
        return fmean([ranks[edge.target] for edge in edges if edge.source == node and edge.target in ranks] or [0])

    for column in columns:
        ranks |= {node: rank for rank, node in enumerate(sorted(column, key=pull))}
    return ranks


def _heights(columns: list[list[Hashable]], edges: Sequence[Edge]) -> dict[Hashable, float]:
    """Each node faces those that point to it."""
    ranks = _ranks(columns, edges)
    heights: dict[Hashable, float] = {}
    for column in reversed(columns):
        wishes = {
            node: [heights[edge.source] for edge in edges if edge.target == node and edge.source in heights]
            for node in column
        }
        placed, free = {}, min(heights.values(), default=0)
        for node in sorted(column, key=ranks.__getitem__):
            placed[node] = max(free, fmean(wishes[node] or [free]))
            free = placed[node] + 1
        # Making room pushes nodes only downwards, so the column is lifted by as much again.
        lift = fmean([placed[node] - fmean(wished) for node, wished in wishes.items() if wished] or [0])
        heights |= {node: height - lift for node, height in placed.items()}
    top = min(heights.values())
    return {node: height - top for node, height in heights.items()}


def _boxes(graph: Graph, columns: list[list[Hashable]], tops: dict[Hashable, int], gutter: int) -> dict[Hashable, Box]:
    boxes, x = {}, _MARGIN
    for column in reversed(columns):
        texts = {key: (_cut(graph.nodes[key].label), _cut(graph.nodes[key].detail)) for key in column}
        widest = max(
            max(len(label) * _LETTER_WIDTH, len(detail) * _SMALL_LETTER_WIDTH) for label, detail in texts.values()
        )
        width = round(widest) + 2 * _PADDING
        for key in sorted(column, key=tops.__getitem__):
            boxes[key] = Box(graph.nodes[key], *texts[key], x, _MARGIN + tops[key], width)
        x += width + gutter
    return boxes


def _cut(text: str) -> str:
    """The end of a name or path says the most."""
    return text if len(text) <= _MOST_LETTERS else "…" + text[1 - _MOST_LETTERS :]


def _arrow(edge: Edge, source: Box, target: Box, usual: str) -> Arrow:
    """An arrow to any but the next column goes round below, lest it seem to end at a box in between."""
    if 0 < target.x - source.x - source.width <= _LABELLED_GUTTER:
        x1, y1, x2, y2 = source.x + source.width, source.y + _BOX_HEIGHT // 2, target.x - 2, target.y + _BOX_HEIGHT // 2
        middle = (x1 + x2) // 2
        path = f"M{x1} {y1}C{middle} {y1} {middle} {y2} {x2 - 8} {y2}H{x2}"
    else:
        x1, y1, x2, y2 = source.x + source.width - 16, source.y + _BOX_HEIGHT, target.x + 16, target.y + _BOX_HEIGHT + 2
        low = max(y1, y2) + _BOX_HEIGHT // 2 + 4
        path = f"M{x1} {y1}C{x1} {low} {x2} {low} {x2} {y2}"
    sentence = f"{source.node.label} {edge.verb} {target.node.label}"
    return Arrow(path, sentence, edge.is_direct, "" if edge.verb == usual else edge.verb, x1 + 6, y1 - 5)

"""What whole-graph analyses need of a graph, small enough to keep with its snapshot and to load in a moment."""

from __future__ import annotations

import zlib
from operator import attrgetter

import msgspec

from codewitness.graph import Graph, Node


class Place(msgspec.Struct, array_like=True, frozen=True, gc=False):
    id: str
    label: str
    name: str
    qualified_name: str
    kind: str
    path: str | None
    start_line: int | None
    end_line: int | None
    language: str | None
    is_test: bool
    is_public: bool
    decorators: tuple[str, ...]


class Edges(msgspec.Struct, array_like=True):
    """The edges of one type, as columns. An end is a number in `places`."""

    sources: list[int]
    targets: list[int]
    lines: list[int]


class Outline(msgspec.Struct, array_like=True):
    places: list[Place]
    edges: dict[str, Edges]

    @classmethod
    def of(cls, graph: Graph) -> Outline:
        """The same outline, whatever the order of the graph's nodes and edges."""
        places = [_place(node) for node in sorted(graph.nodes, key=attrgetter("id"))]
        numbers = {place.id: number for number, place in enumerate(places)}
        rows: dict[str, list[tuple[int, int, int]]] = {}
        for edge in graph.edges:
            lines = edge.properties.get("lines")
            row = numbers[edge.source], numbers[edge.target], lines[0] if lines else 0
            rows.setdefault(edge.label, []).append(row)
        return cls(places, {name: Edges(*map(list, zip(*sorted(each), strict=True))) for name, each in rows.items()})

    def encode(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), 1)

    @classmethod
    def decode(cls, data: bytes) -> Outline:
        return msgspec.msgpack.decode(zlib.decompress(data), type=cls)


def _place(node: Node) -> Place:
    get = node.properties.get
    name = node.properties["name"]
    return Place(
        node.id,
        node.label,
        name,
        get("qualified_name") or name,
        get("kind") or node.label.lower(),
        get("path"),
        get("start_line"),
        get("end_line") or get("start_line"),
        get("language"),
        get("is_test", False),
        get("is_public", False),
        tuple(get("decorators", ())),
    )

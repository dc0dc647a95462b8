"""What whole-graph analyses need of a graph, small enough to keep with its snapshot and to load in a moment."""

from __future__ import annotations

import zlib
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from itertools import compress, groupby
from operator import attrgetter, itemgetter

import msgspec

from codewitness.graph.model import Edge, Graph, Node
from codewitness.graph.packing import Packed

_FEW_PIECES, _CHANGED_SHARE = 2, 50
"""Once more than a few pieces and one in this many differ from the base, a new base is made."""

_Row = tuple[int, int, int]


class Vertex(msgspec.Struct, array_like=True, frozen=True, gc=False):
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
    """The edges of one type, as columns, in order. An end is a number in `places`."""

    sources: list[int]
    targets: list[int]
    lines: list[int]

    def renumbered(self, numbers: list[int], kept: list[bool]) -> Edges:
        """Those that leave the kept places. Both lists go by the old numbers."""
        stays, number = list(map(kept.__getitem__, self.sources)), numbers.__getitem__
        sources, targets = (list(map(number, compress(ends, stays))) for ends in (self.sources, self.targets))
        return Edges(sources, targets, list(compress(self.lines, stays)))

    def merged(self, rows: list[_Row]) -> Edges:
        """With more edges, which leave other places than these do."""
        rows.sort()
        if not self.sources:
            return Edges(*(list(map(itemgetter(column), rows)) for column in range(3)))
        merged, done = Edges([], [], []), 0
        for source, run in groupby(rows, itemgetter(0)):
            end = bisect_left(self.sources, source, done)
            merged._extend(self.sources[done:end], self.targets[done:end], self.lines[done:end])
            merged._extend(*zip(*run, strict=True))
            done = end
        merged._extend(self.sources[done:], self.targets[done:], self.lines[done:])
        return merged

    def _extend(self, sources: Iterable[int], targets: Iterable[int], lines: Iterable[int]) -> None:
        self.sources += sources
        self.targets += targets
        self.lines += lines


class Adjacency(msgspec.Struct, array_like=True):
    places: list[Vertex]
    edges: dict[str, Edges]

    @classmethod
    def of(cls, graph: Graph | Packed) -> Adjacency:
        """The same outline, whatever the order of the graph's nodes and edges."""
        packed = Packed.of(graph)
        return cls([], {})._with([], packed.nodes(packed.pieces), packed.edges(packed.pieces))

    @classmethod
    def decode(cls, data: bytes) -> Adjacency:
        stored = msgspec.msgpack.decode(data, type=_Stored)
        base = msgspec.msgpack.decode(zlib.decompress(stored.base), type=cls)
        if not stored.changes:
            return base
        changes = msgspec.msgpack.decode(zlib.decompress(stored.changes), type=_Changes)
        kept = [place.path in changes.unchanged and place.id not in stored.loose for place in base.places]
        return base._with(kept, changes.nodes, changes.edges)

    def _with(self, kept: list[bool], nodes: Iterable[Node], edges: Iterable[Edge]) -> Adjacency:
        """The kept places and the edges that leave them, together with these nodes and edges."""
        places = sorted([*compress(self.places, kept), *map(_place, nodes)], key=attrgetter("id"))
        numbers = {place.id: number for number, place in enumerate(places)}
        new_numbers = [numbers.get(place.id, -1) for place in self.places]
        rows, columns = _rows(edges, numbers), {}
        for label in sorted(self.edges.keys() | rows.keys()):
            old = self.edges.get(label, Edges([], [], []))
            if (merged := old.renumbered(new_numbers, kept).merged(rows.get(label, []))).sources:
                columns[label] = merged
        return Adjacency(places, columns)


class _Stored(msgspec.Struct, array_like=True):
    """An outline that updates pass on untouched, and what has changed since it was made."""

    base: bytes
    keys: dict[str, bytes]
    """Of the base's pieces."""
    loose: set[str]
    """The ids of the base's other nodes."""
    changes: bytes = b""


class _Changes(msgspec.Struct, array_like=True):
    unchanged: set[str]
    """The paths of the base's pieces that still hold."""
    nodes: list[Node]
    edges: list[Edge]


def encode_adjacency(graph: Packed, earlier: bytes | None) -> bytes:
    """For `Outline.decode`. Given what this returned for a similar graph, it unpacks only the pieces that differ."""
    if earlier:
        stored = msgspec.msgpack.decode(earlier, type=_Stored)
        changed = graph.changed_since(stored.keys)
        if len(changed) <= max(_FEW_PIECES, len(graph.pieces) // _CHANGED_SHARE):
            changes = _Changes(graph.keys.keys() - changed, list(graph.nodes(changed)), list(graph.edges(changed)))
            return msgspec.msgpack.encode(msgspec.structs.replace(stored, changes=_compressed(changes)))
    loose = {node.id for node in graph.loose.nodes}
    return msgspec.msgpack.encode(_Stored(_compressed(Adjacency.of(graph)), graph.keys, loose))


def _compressed(value: Adjacency | _Changes) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(value), 1)


def _rows(edges: Iterable[Edge], numbers: Mapping[str, int]) -> dict[str, list[_Row]]:
    rows: dict[str, list[_Row]] = {}
    for edge in edges:
        lines = edge.properties.get("lines")
        rows.setdefault(edge.label, []).append((numbers[edge.source], numbers[edge.target], lines[0] if lines else 0))
    return rows


def _place(node: Node) -> Vertex:
    get = node.properties.get
    name = node.properties["name"]
    return Vertex(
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

"""What whole-graph analyses need of a graph, small enough to keep with its snapshot and to load in a moment."""

from __future__ import annotations

import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, groupby
from operator import attrgetter, itemgetter

import msgspec

from codewitness.graph.model import Edge, Graph, Node
from codewitness.graph.packing import Packed

_FEW_PIECES, _CHANGED_SHARE = 2, 50
"""Once more than a few pieces and one in this many differ from the base, a new base is made."""

_Row = tuple[int, int, tuple[int, ...], tuple[str, ...]]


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
    is_hook: bool


class Edges(msgspec.Struct, array_like=True):
    """The edges of one type, as columns, in order. An end is a number in `vertices`."""

    sources: list[int]
    targets: list[int]
    lines: list[tuple[int, ...]]
    flags: list[tuple[str, ...]]
    """The names of each edge's boolean properties that are true."""

    @classmethod
    def empty(cls) -> Edges:
        return cls([], [], [], [])

    @classmethod
    def of(cls, rows: Sequence[_Row]) -> Edges:
        return cls(*(list(map(itemgetter(column), rows)) for column in range(4)))

    def extend(self, more: Edges, shift: int = 0) -> None:
        """`shift` is added to the numbers of their ends."""
        self.sources += [number + shift for number in more.sources] if shift else more.sources
        self.targets += [number + shift for number in more.targets] if shift else more.targets
        self.lines += more.lines
        self.flags += more.flags

    def renumbered(self, numbers: list[int], kept: list[bool]) -> Edges:
        """Those that leave the kept vertices. Both lists go by the old numbers."""
        stays = [kept[source] for source in self.sources]
        sources = [numbers[source] for source in compress(self.sources, stays)]
        targets = [numbers[target] for target in compress(self.targets, stays)]
        return Edges(sources, targets, list(compress(self.lines, stays)), list(compress(self.flags, stays)))

    def merged(self, rows: list[_Row]) -> Edges:
        """With more edges, which leave other vertices than these do."""
        rows.sort()
        if not self.sources:
            return Edges.of(rows)
        merged, done = Edges.empty(), 0
        for source, run in groupby(rows, itemgetter(0)):
            end = bisect_left(self.sources, source, done)
            merged.extend(self._part(slice(done, end)))
            merged.extend(Edges.of(list(run)))
            done = end
        merged.extend(self._part(slice(done, None)))
        return merged

    def _part(self, part: slice) -> Edges:
        return Edges(self.sources[part], self.targets[part], self.lines[part], self.flags[part])


class Adjacency(msgspec.Struct, array_like=True):
    vertices: list[Vertex]
    edges: dict[str, Edges]

    @classmethod
    def of(cls, graph: Graph | Packed) -> Adjacency:
        """The same lists, whatever the order of the graph's nodes and edges."""
        packed = Packed.of(graph)
        return cls([], {})._with([], packed.nodes(packed.pieces), packed.edges(packed.pieces))

    @classmethod
    def decode(cls, data: bytes) -> Adjacency:
        stored = msgspec.msgpack.decode(data, type=_Stored)
        base = msgspec.msgpack.decode(zlib.decompress(stored.base), type=cls)
        if not stored.changes:
            return base
        changes = msgspec.msgpack.decode(zlib.decompress(stored.changes), type=_Changes)
        kept = [vertex.path in changes.unchanged and vertex.id not in stored.loose for vertex in base.vertices]
        return base._with(kept, changes.nodes, changes.edges)

    def _with(self, kept: list[bool], nodes: Iterable[Node], edges: Iterable[Edge]) -> Adjacency:
        """The kept vertices and the edges that leave them, together with these nodes and edges."""
        vertices = sorted([*compress(self.vertices, kept), *map(_vertex, nodes)], key=attrgetter("id"))
        numbers = {vertex.id: number for number, vertex in enumerate(vertices)}
        new_numbers = [numbers.get(vertex.id, -1) for vertex in self.vertices]
        rows, columns = _rows(edges, numbers), {}
        for label in sorted(self.edges.keys() | rows.keys()):
            old = self.edges.get(label, Edges.empty())
            if (merged := old.renumbered(new_numbers, kept).merged(rows.get(label, []))).sources:
                columns[label] = merged
        return Adjacency(vertices, columns)


class _Stored(msgspec.Struct, array_like=True):
    """Adjacency lists that updates pass on untouched, and what has changed since."""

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
    """For `Adjacency.decode`. Given what this returned for a similar graph, it unpacks only the pieces that differ."""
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
    rows: dict[str, list[_Row]] = defaultdict(list)
    for edge in edges:
        lines = tuple(edge.properties.get("lines", ()))
        flags = _flags(edge) if True in edge.properties.values() else ()
        rows[edge.label].append((numbers[edge.source], numbers[edge.target], lines, flags))
    return rows


def _flags(edge: Edge) -> tuple[str, ...]:
    return tuple(sorted(name for name, value in edge.properties.items() if value is True))


def _vertex(node: Node) -> Vertex:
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
        get("is_hook", False),
    )

"""What whole-graph analyses need of a graph, small enough to keep with its snapshot and to load in a moment."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING

import msgspec

from codewitness.graph.model import Edge, Graph, Node
from codewitness.graph.packing import Packed
from codewitness.graph.vertices import Part, Vertices, by_file

if TYPE_CHECKING:
    Numbers = array[int]
else:
    Numbers = array

_Row = tuple[int, int, bytes]
_GONE = -1
_encode = msgspec.msgpack.Encoder(enc_hook=array.tobytes).encode
lines_and_flags = msgspec.msgpack.Decoder(tuple[tuple[int, ...], tuple[str, ...]]).decode
"""From an edge's details. The flags are the names of its boolean properties that are true."""


class Edges(msgspec.Struct, array_like=True):
    """The edges of one type, as columns, in order. An end is a vertex's number."""

    sources: Numbers
    targets: Numbers
    details: list[bytes]
    """They stay encoded, since an update passes on nearly all and a question reads few."""

    @classmethod
    def empty(cls) -> Edges:
        return cls.of(())

    @classmethod
    def of(cls, rows: Sequence[_Row]) -> Edges:
        sources, targets, details = (list(map(itemgetter(column), rows)) for column in range(3))
        return cls(array("i", sources), array("i", targets), details)

    def extend(self, more: Edges, shift: int = 0) -> None:
        """`shift` is added to the numbers of their ends."""
        self.sources.extend([number + shift for number in more.sources] if shift else more.sources)
        self.targets.extend([number + shift for number in more.targets] if shift else more.targets)
        self.details += more.details

    def renumbered(self, numbers: list[int], dropped: Iterable[range]) -> Edges:
        """Without those that leave the dropped vertices. Both arguments go by the old numbers."""
        kept, done = Edges.empty(), 0
        for span in dropped:
            kept.extend(self._part(slice(done, bisect_left(self.sources, span.start))))
            done = bisect_left(self.sources, span.stop)
        kept.extend(self._part(slice(done, None)))
        sources, targets = (array("i", [numbers[at] for at in ends]) for ends in (kept.sources, kept.targets))
        return Edges(sources, targets, kept.details)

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
        return Edges(self.sources[part], self.targets[part], self.details[part])


class Adjacency(msgspec.Struct, array_like=True):
    parts: list[Part] = []
    """In the order of their paths, which numbers the vertices."""
    names: list[str] = []
    """Each vertex's, so that looking one up unpacks no part."""
    edges: dict[str, Edges] = {}

    @classmethod
    def of(cls, graph: Graph | Packed) -> Adjacency:
        """The same lists, whatever the order of the graph's nodes and edges."""
        packed = Packed.of(graph)
        return cls().updated((), packed.nodes(packed.pieces), packed.edges(packed.pieces))

    @classmethod
    def decode(cls, data: bytes) -> Adjacency:
        return _decode(data).adjacency

    def updated(self, unchanged: Container[str], nodes: Iterable[Node], edges: Iterable[Edge]) -> Adjacency:
        """The vertices of the unchanged files and the edges that leave them, together with these nodes and edges."""
        fresh = by_file(nodes)
        parts = [part for part in self.parts if part.path in unchanged]
        parts = sorted([*parts, *(Part.of(path, own) for path, own in fresh.items())], key=attrgetter("path"))
        old_spans, spans = dict(_spans(self.parts)), dict(_spans(parts))
        names: list[str] = []
        fresh_numbers: dict[str, int] = {}
        for path, span in spans.items():
            if path in fresh:
                names += [vertex.name for vertex in fresh[path]]
                fresh_numbers.update(zip([vertex.id for vertex in fresh[path]], span, strict=True))
            else:
                names += self.names[old_spans[path].start : old_spans[path].stop]

        new_numbers: list[int] = []
        for part in self.parts:
            if part.path in unchanged:
                new_numbers += spans[part.path]
            else:
                new_numbers += [fresh_numbers.get(vertex.id, _GONE) for vertex in part.unpack()]
        dropped = [span for path, span in old_spans.items() if path not in unchanged]
        rows = _rows(edges, fresh_numbers, parts)
        columns = {
            label: self.edges.get(label, Edges.empty()).renumbered(new_numbers, dropped).merged(rows[label])
            for label in sorted(self.edges.keys() | rows.keys())
        }
        return Adjacency(parts, names, {label: each for label, each in columns.items() if each.sources})


class _Stored(msgspec.Struct, array_like=True):
    adjacency: Adjacency
    keys: dict[str, bytes]
    """Of the pieces that it was made from."""


_decode = msgspec.msgpack.Decoder(_Stored, dec_hook=lambda kind, data: array("i", data)).decode


def encode_adjacency(graph: Packed, earlier: bytes | None) -> bytes:
    """For `Adjacency.decode`. Given what this returned for a similar graph, it unpacks only the pieces that differ."""
    old = _decode(earlier) if earlier else _Stored(Adjacency(), {})
    changed = graph.changed_since(old.keys)
    adjacency = old.adjacency.updated(graph.keys.keys() - changed, graph.nodes(changed), graph.edges(changed))
    return _encode(_Stored(adjacency, graph.keys))


def _spans(parts: Iterable[Part]) -> Iterator[tuple[str, range]]:
    """Each part's path, and the numbers of its vertices."""
    start = 0
    for part in parts:
        yield part.path, range(start, start + part.count)
        start += part.count


def _rows(edges: Iterable[Edge], fresh: Mapping[str, int], parts: Sequence[Part]) -> dict[str, list[_Row]]:
    """Every edge leaves a fresh vertex. Only one that leads to an unchanged file has that file's part unpacked."""
    rows: dict[str, list[_Row]] = defaultdict(list)
    vertices = Vertices({"": parts})
    for edge in edges:
        target = fresh.get(edge.target) or vertices.number("", edge.target)
        assert target is not None, edge
        flags = _flags(edge) if True in edge.properties.values() else ()
        rows[edge.label].append((fresh[edge.source], target, _encode((edge.properties.get("lines", ()), flags))))
    return rows


def _flags(edge: Edge) -> tuple[str, ...]:
    return tuple(sorted(name for name, value in edge.properties.items() if value is True))

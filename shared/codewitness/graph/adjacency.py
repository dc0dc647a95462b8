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
"""An edge's source, target and encoded details."""
_GONE = 2**32 - 1
_encode = msgspec.msgpack.Encoder(enc_hook=array.tobytes).encode
_encode_json = msgspec.json.Encoder().encode


class Details(msgspec.Struct, array_like=True, gc=False):
    lines: tuple[int, ...]
    flags: tuple[str, ...]
    """The names of the edge's boolean properties that are true."""


decode_details = msgspec.json.Decoder(Details).decode


class Edges(msgspec.Struct, array_like=True):
    """The edges of one type, as columns, in order. An end is a vertex's number."""

    sources: Numbers
    targets: Numbers

    @classmethod
    def empty(cls) -> Edges:
        return cls(array("I"), array("I"))

    def extend(self, more: Edges, shift: int = 0) -> None:
        """`shift` is added to the numbers of their ends."""
        self.sources.extend([number + shift for number in more.sources] if shift else more.sources)
        self.targets.extend([number + shift for number in more.targets] if shift else more.targets)

    def without(self, dropped: Iterable[range]) -> Edges:
        """Those that leave other vertices than these."""
        kept, done = Edges.empty(), 0
        for span in dropped:
            kept.extend(self._part(slice(done, bisect_left(self.sources, span.start))))
            done = bisect_left(self.sources, span.stop)
        kept.extend(self._part(slice(done, None)))
        return kept

    def renumbered(self, numbers: list[int]) -> Edges:
        return Edges(*(array("I", [numbers[at] for at in ends]) for ends in (self.sources, self.targets)))

    def merged(self, runs: Iterable[Sequence[_Row]]) -> Edges:
        """With the edges of further files, in order."""
        merged, done = Edges.empty(), 0
        for rows in runs:
            end = bisect_left(self.sources, rows[0][0], done)
            merged.extend(self._part(slice(done, end)))
            merged.extend(Edges(*(array("I", map(itemgetter(column), rows)) for column in (0, 1))))
            done = end
        merged.extend(self._part(slice(done, None)))
        return merged

    def _part(self, part: slice) -> Edges:
        return Edges(self.sources[part], self.targets[part])


class Adjacency(msgspec.Struct, array_like=True):
    parts: list[Part] = []
    """In the order of their paths, which numbers the vertices."""
    edges: dict[str, Edges] = {}
    details: dict[str, dict[str, bytes]] = {}
    """By type and then by the path of the source's part, each edge's `Details` as a line of JSON."""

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
        fresh_numbers = {vertex.id: at for path in fresh for vertex, at in zip(fresh[path], spans[path], strict=True)}
        new_numbers: list[int] = []
        for part in self.parts:
            if part.path in unchanged:
                new_numbers += spans[part.path]
            else:
                new_numbers += [fresh_numbers.get(vertex.id, _GONE) for vertex in part.unpack()]
        dropped = [span for path, span in old_spans.items() if path not in unchanged]
        is_moved = new_numbers != list(range(len(new_numbers)))
        rows, paths = _rows(edges, fresh_numbers, parts), {at: path for path in fresh for at in spans[path]}
        updated = Adjacency(parts)
        for label in sorted(self.edges.keys() | rows.keys()):
            runs = {path: list(run) for path, run in groupby(sorted(rows[label]), lambda row: paths[row[0]])}
            details = {path: each for path, each in self.details.get(label, {}).items() if path in unchanged}
            details |= {path: b"\n".join(map(itemgetter(2), run)) for path, run in runs.items()}
            if details:
                kept = self.edges.get(label, Edges.empty()).without(dropped)
                updated.edges[label] = (kept.renumbered(new_numbers) if is_moved else kept).merged(runs.values())
                updated.details[label] = dict(sorted(details.items()))
        return updated


class _Stored(msgspec.Struct, array_like=True):
    adjacency: Adjacency
    keys: dict[str, bytes]
    """Of the pieces that it was made from."""


_decode = msgspec.msgpack.Decoder(_Stored, dec_hook=lambda kind, data: array("I", data)).decode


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
        details = Details(tuple(edge.properties.get("lines", ())), flags)
        rows[edge.label].append((fresh[edge.source], target, _encode_json(details)))
    return rows


def _flags(edge: Edge) -> tuple[str, ...]:
    return tuple(sorted(name for name, value in edge.properties.items() if value is True))

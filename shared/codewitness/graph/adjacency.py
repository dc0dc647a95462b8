"""What walks need of a graph, file by file. No file's lists depend on another's, so an update writes few of them."""

from __future__ import annotations

import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from hashlib import blake2b
from operator import attrgetter

import msgspec

from codewitness.graph.model import Edge
from codewitness.graph.packing import Packed
from codewitness.graph.vertices import Part, Vertex, by_file


class Edges(msgspec.Struct, array_like=True, gc=False):
    """Those of one type that leave a file's vertices, as two arrays in the order of their sources."""

    sources: bytes = b""
    """Places among the file's vertices."""
    targets: bytes = b""
    """Marks, since a number would change whenever another file does."""


class Details(msgspec.Struct, array_like=True, gc=False):
    lines: tuple[int, ...]
    flags: tuple[str, ...]
    """The names of the edge's boolean properties that are true."""


class Adjacency(msgspec.Struct, array_like=True, gc=False):
    part: Part
    marks: bytes
    """An array with a 64-bit hash of each vertex's project and id."""
    edges: dict[str, Edges]
    packed_details: bytes

    def details(self) -> dict[str, list[Details]]:
        """By type, in the order of the edges."""
        return _decode_details(zlib.decompress(self.packed_details))


_TARGET = attrgetter("target")
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Adjacency).decode
_decode_details = msgspec.msgpack.Decoder(dict[str, list[Details]]).decode


def encode_adjacency(graph: Packed, paths: Sequence[str]) -> dict[str, bytes]:
    """By path, for the loose part of a graph and these pieces. The order of its nodes and edges plays no part."""
    leaving = defaultdict(list)
    for edge in graph.edges(paths):
        leaving[edge.source].append(edge)
    mark = cache(partial(_mark, graph.project))
    return {path: _encode(_adjacency(path, own, leaving, mark)) for path, own in by_file(graph.nodes(paths)).items()}


def decode_adjacency(encoded: Mapping[str, bytes]) -> list[Adjacency]:
    """In the order of the paths."""
    return [_decode(encoded[path]) for path in sorted(encoded)]


def _adjacency(
    path: str, vertices: Sequence[Vertex], leaving: Mapping[str, list[Edge]], mark: Callable[[str], bytes]
) -> Adjacency:
    sources: dict[str, list[int]] = defaultdict(list)
    by_type: dict[str, list[Edge]] = defaultdict(list)
    for place, vertex in enumerate(vertices):
        for edge in sorted(leaving.get(vertex.id, ()), key=_TARGET):
            sources[edge.label].append(place)
            by_type[edge.label].append(edge)
    edges, details = {}, {}
    for name, own in sorted(by_type.items()):
        edges[name] = Edges(array("I", sources[name]).tobytes(), b"".join([mark(edge.target) for edge in own]))
        details[name] = [_details(edge) for edge in own]
    marks = b"".join([mark(vertex.id) for vertex in vertices])
    return Adjacency(Part.of(path, vertices), marks, edges, zlib.compress(_encode(details), 1))


def _mark(project: str, node_id: str) -> bytes:
    return blake2b(f"{project}\0{node_id}".encode(), digest_size=8).digest()


def _details(edge: Edge) -> Details:
    properties = edge.properties
    flags = sorted(name for name, value in properties.items() if value is True) if True in properties.values() else ()
    return Details(tuple(properties.get("lines", ())), tuple(flags))

"""A whole graph on its way to an engine process. It travels packed, so the indexer is free at once for other work."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import NamedTuple, TypeVar

import msgspec
from msgspec.json import encode

from codewitness.graph.model import SCOPE_PROPERTY, Edge, Graph, Node
from codewitness.graph.packing import Addition, Packed, Piece, unpack_nodes

_CHUNK = 2000

_Item = TypeVar("_Item")
_Labelled = TypeVar("_Labelled", Node, Edge)
_Sent = tuple[Graph, dict[str, Piece], list[dict[str, Addition]]]


class NodeChunk(NamedTuple):
    label: str
    ids: list[str]
    rows: bytes
    """A JSON list."""


class EdgeChunk(NamedTuple):
    label: str
    edges: list[Edge]
    rows: bytes
    large: list[Edge]
    """Those that are left out for their size."""


def encode_graph(graph: Packed) -> bytes:
    loose = Graph(graph.project, graph.loose.nodes, graph.loose.edges)
    return msgspec.msgpack.encode((loose, graph.pieces, graph.additions))


def decode_graph(encoded: bytes) -> Packed:
    return Packed(*msgspec.msgpack.decode(encoded, type=_Sent))


def node_chunks(graph: Packed) -> Iterator[NodeChunk]:
    listed = (node for piece in graph.pieces.values() for node in unpack_nodes(piece.nodes))
    for label, nodes in _by_label(chain(graph.loose.nodes, listed)):
        rows = [{**node.properties, "id": node.id, SCOPE_PROPERTY: graph.project} for node in nodes]
        yield NodeChunk(label, [node.id for node in nodes], encode(rows))


def edge_chunks(graph: Packed, max_bytes: int) -> Iterator[EdgeChunk]:
    for label, edges in _by_label(graph.edges(graph.pieces)):
        rows = [encode(edge.properties) for edge in edges]
        large = []
        if max(map(len, rows)) > max_bytes:
            large = [edge for edge, row in zip(edges, rows, strict=True) if len(row) > max_bytes]
            edges = [edge for edge, row in zip(edges, rows, strict=True) if len(row) <= max_bytes]
            rows = [row for row in rows if len(row) <= max_bytes]
        yield EdgeChunk(label, edges, b"[%b]" % b",".join(rows), large)


def one_ahead(items: Iterator[_Item]) -> Iterator[_Item]:
    """Makes each item while the engine, which does not hold the interpreter's lock, loads the one before."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


def _by_label(items: Iterable[_Labelled]) -> Iterator[tuple[str, list[_Labelled]]]:
    filling: defaultdict[str, list[_Labelled]] = defaultdict(list)
    for item in items:
        chunk = filling[item.label]
        chunk.append(item)
        if len(chunk) == _CHUNK:
            yield item.label, filling.pop(item.label)
    yield from filling.items()

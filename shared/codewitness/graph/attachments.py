"""What is derived from a graph and kept beside it, by name, for as long as the graph can be read.

To add one, list its encoder here, and decode what `SnapshotReader.attachment` gives.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Mapping
from typing import TypeVar

import msgspec

from codewitness.graph.adjacency import encode_adjacency
from codewitness.graph.packing import Packed
from codewitness.graph.unresolved import encode_unresolved

T = TypeVar("T")


def pack(value: object) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(value), 1)


def unpack(data: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(zlib.decompress(data), type=kind)


ENCODERS: Mapping[str, Callable[[Packed, bytes | None], bytes]] = {
    "adjacency": encode_adjacency,
    "ports": lambda graph, _: pack(msgspec.structs.replace(graph.loose.ports, symbols={})),
    "symbols": lambda graph, _: msgspec.msgpack.encode(graph.loose.ports.symbols),
    "unresolved": encode_unresolved,
    "gaps": lambda graph, _: pack(graph.loose.gaps),
}
"""Each also gets what it made of the project's last graph, if that is at hand, to save work."""

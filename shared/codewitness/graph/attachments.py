"""What is derived from a graph and kept beside it, by name and path, for as long as the graph can be read.

To add one, list its encoder here, and decode what `SnapshotReader.attachment` gives.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import msgspec

from codewitness.graph.adjacency import encode_adjacency
from codewitness.graph.packing import Packed
from codewitness.graph.unresolved import encode_unresolved
from codewitness.graph.vertices import NO_FILE

T = TypeVar("T")

ByPath = Mapping[str, bytes]


def _whole(value: object) -> ByPath:
    return {NO_FILE: msgspec.msgpack.encode(value)}


def decode_whole(attachment: ByPath, kind: type[T]) -> T:
    """One that is not divided among the files."""
    return msgspec.msgpack.decode(attachment[NO_FILE], type=kind)


ENCODERS: Mapping[str, Callable[[Packed, Sequence[str]], ByPath]] = {
    "adjacency": encode_adjacency,
    "unresolved": encode_unresolved,
    "ports": lambda graph, _: _whole(msgspec.structs.replace(graph.loose.ports, symbols={})),
    "symbols": lambda graph, _: _whole(graph.loose.ports.symbols),
    "gaps": lambda graph, _: _whole(graph.loose.gaps),
    "keys": lambda graph, _: _whole(graph.keys),
}
"""Each encodes the loose part of a graph, and the pieces at the given paths."""


class Difference(NamedTuple):
    """Between a graph's pieces and those of an earlier graph."""

    changed: list[str]
    kept: set[str]
    """The paths whose attachments still hold."""

    @classmethod
    def of(cls, graph: Packed, earlier_keys: ByPath | None) -> Difference:
        changed = graph.changed_since(decode_whole(earlier_keys, dict[str, bytes]) if earlier_keys else {})
        return cls(changed, graph.keys.keys() - changed)

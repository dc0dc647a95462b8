"""A graph's unresolved calls, kept by file. They are many, and a question or an update needs those of a few files."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from functools import cached_property

import msgspec

from codewitness.graph.model import UnresolvedCall
from codewitness.graph.packing import Packed

_decode_calls = msgspec.msgpack.Decoder(list[UnresolvedCall]).decode

CallPlace = tuple[str, int, str]
"""A call's path, line and name."""


class _File(msgspec.Struct, array_like=True, gc=False):
    names: list[str]
    calls: bytes

    @classmethod
    def of(cls, calls: list[UnresolvedCall]) -> _File:
        return cls(sorted({call.name for call in calls}), zlib.compress(msgspec.msgpack.encode(calls), 1))


class _Stored(msgspec.Struct, array_like=True):
    files: dict[str, _File] = {}
    keys: dict[str, bytes] = {}
    """Of the pieces that it was made from."""


def encode_unresolved(graph: Packed, earlier: bytes | None) -> bytes:
    """For `UnresolvedCalls`. Given what this returned for a similar graph, it unpacks only the pieces that differ."""
    old = msgspec.msgpack.decode(earlier, type=_Stored) if earlier else _Stored()
    changed = graph.changed_since(old.keys)
    unchanged = graph.keys.keys() - changed
    by_path = defaultdict(list)
    for call in graph.unresolved(changed):
        by_path[call.path].append(call)
    files = {path: file for path, file in old.files.items() if path in unchanged}
    files |= {path: _File.of(calls) for path, calls in by_path.items()}
    return msgspec.msgpack.encode(_Stored(files, graph.keys))


class UnresolvedCalls:
    def __init__(self, encoded: bytes, bound: Container[CallPlace] = ()) -> None:
        """`bound` are left out: they proved to be calls into another project."""
        self._files = msgspec.msgpack.decode(encoded, type=_Stored).files
        self._bound = bound
        self._unpacked: dict[str, Mapping[str, list[UnresolvedCall]]] = {}

    def __iter__(self) -> Iterator[UnresolvedCall]:
        return (call for path in self._files for call in self.in_file(path))

    def in_file(self, path: str) -> list[UnresolvedCall]:
        return [call for calls in self._by_name(path).values() for call in calls] if path in self._files else []

    def named(self, name: str) -> list[UnresolvedCall]:
        return [call for path in self._paths.get(name, ()) for call in self._by_name(path).get(name, ())]

    def _by_name(self, path: str) -> Mapping[str, list[UnresolvedCall]]:
        if path not in self._unpacked:
            grouped = defaultdict(list)
            for call in _decode_calls(zlib.decompress(self._files[path].calls)):
                if (path, call.line, call.name) not in self._bound:
                    grouped[call.name].append(call)
            self._unpacked[path] = grouped
        return self._unpacked[path]

    @cached_property
    def _paths(self) -> Mapping[str, list[str]]:
        """The files that call each name."""
        paths = defaultdict(list)
        for path, file in self._files.items():
            for name in file.names:
                paths[name].append(path)
        return paths

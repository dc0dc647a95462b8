"""A graph's unresolved calls, kept by file. They are many, and a question or an update needs those of a few files."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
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


_decode_file = msgspec.msgpack.Decoder(_File).decode


def encode_unresolved(graph: Packed, paths: Sequence[str]) -> dict[str, bytes]:
    """By path, for the loose part of a graph and these pieces."""
    by_path = defaultdict(list)
    for call in graph.unresolved(paths):
        by_path[call.path].append(call)
    return {path: msgspec.msgpack.encode(_File.of(calls)) for path, calls in by_path.items()}


class UnresolvedCalls:
    def __init__(self, encoded: Mapping[str, bytes], bound: Container[CallPlace] = ()) -> None:
        """`bound` are left out: they proved to be calls into another project."""
        self._files = {path: _decode_file(encoded[path]) for path in sorted(encoded)}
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

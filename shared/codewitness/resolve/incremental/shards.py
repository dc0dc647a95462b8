"""Other processes may link some of the files, since no file's part depends on which were linked before it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

import msgspec

from codewitness.resolve.linker import LinkedFile, Linker, Source

Helper = Callable[[bytes], Callable[[], bytes | None]]
"""Starts on an encoded Share. What it gives waits for the encoded Result, or for None if the helper failed."""
Helpers = Callable[[int], Sequence[Helper]]
"""The helpers that are worth starting for so many bytes of facts."""


class Share(msgspec.Struct, array_like=True):
    project: str
    manifests: dict[str, str]
    generated: set[str]
    facts: dict[str, bytes]
    """Of the whole family."""
    paths: list[str]
    """Those to link."""


class Result(msgspec.Struct, array_like=True):
    files: dict[str, LinkedFile]
    reached: set[str]
    went_too_deep: bool


def split(sizes: Mapping[str, int], count: int) -> list[list[str]]:
    """Runs of about equal size. Neighbours stay together, since they need the same other files."""
    runs: list[list[str]] = [[] for _ in range(count)]
    total, done = sum(sizes.values()) + 1, 0
    for path, size in sizes.items():
        runs[done * count // total].append(path)
        done += size
    return runs


def link_share(linker: Linker, family: Mapping[str, Source], paths: Iterable[str]) -> bytes:
    policy = linker.open(family)
    files = {path: linker.link(policy.files[path]) for path in paths}
    return msgspec.msgpack.encode(Result(files, policy.reached, policy.went_too_deep))

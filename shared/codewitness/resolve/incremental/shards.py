"""Other processes may link the files, since no file's part depends on which were linked before it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import msgspec

from codewitness.resolve.linker import LinkedFile, Linker
from codewitness.resolve.policy import Policy


class Share(msgspec.Struct, array_like=True):
    """All that another process needs to link files of a family."""

    project: str
    manifests: dict[str, str]
    generated: set[str]
    facts: dict[str, bytes]
    paths: list[str]
    """Of those that are to be linked."""


class Result(msgspec.Struct, array_like=True):
    files: dict[str, LinkedFile]
    reached: set[str]
    went_too_deep: bool


Helpers = Callable[[Share], Sequence[msgspec.Raw]]
"""Gives encoded Results that hold each of its paths, or none at all."""


class Shard:
    """One process's work on a Share."""

    def __init__(self, linker: Linker, policy: Policy) -> None:
        self._linker = linker
        self._policy = policy
        self._reported: set[str] = set()

    def link(self, paths: Iterable[str]) -> Result:
        policy = self._policy
        files = {path: self._linker.link(policy.files[path]) for path in paths}
        reached = policy.reached - self._reported
        self._reported |= reached
        return Result(files, reached, policy.went_too_deep)

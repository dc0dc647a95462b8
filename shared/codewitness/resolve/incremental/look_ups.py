"""What linking a file has asked about the project's layout. Asking again shows whether a new file concerns it."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from posixpath import dirname

import msgspec

from codewitness.resolve.incremental.uses import EVERYTHING
from codewitness.resolve.model import File, Specifier


class Questions(msgspec.Struct, array_like=True, gc=False):
    modules: list[Specifier]
    """Those that the file has sought by a string, and not by an import."""
    externals: list[str]
    """The outside names whose packages it has asked for."""
    words: list[str]
    """A change to any file that has one of these concerns it."""
    mentions: list[tuple[str, str]]
    """The words that it has sought in manifests, each after the path."""


class LookUps(msgspec.Struct, array_like=True, gc=False):
    questions: Questions
    answers: bytes
    """A hash of what it was told, including that there is no such module."""
    sight: list[str]
    """The files and folders whose names it can use."""
    is_seen_by_all: bool


def look_up(file: File, questions: Questions) -> LookUps:
    policy = file.policy
    found = policy.surroundings(file, [*file.outline.modules, *questions.modules])
    packages = list(map(policy.package_name, questions.externals))
    mentions = [word in policy.manifests.get(path, "") for path, word in questions.mentions]
    answers = msgspec.msgpack.encode((found, packages, mentions, policy.module_name(file), policy.is_test_file(file)))
    return LookUps(questions, hashlib.sha256(answers).digest()[:12], sorted(set(found.sight)), found.is_seen_by_all)


class Viewers:
    """Whatever one file gets from another comes along a chain of files that each have the next in sight."""

    def __init__(self, look_ups: Mapping[str, LookUps]) -> None:
        self._direct: dict[str, list[str]] = defaultdict(list)
        for path, each in look_ups.items():
            for seen in each.sight:
                self._direct[seen].append(path)
            if each.is_seen_by_all:
                self._direct[path].append(EVERYTHING)
        self._direct[EVERYTHING] = list(look_ups)

    def of(self, homes: Iterable[str]) -> set[str]:
        """Those that can see any of these."""
        found: set[str] = set()
        seen = set(homes)
        pending = list(seen)
        while pending:
            place = pending.pop()
            direct = self._direct.get(place, ())
            found.update(direct)
            further = {dirname(place), *direct} - seen
            seen |= further
            pending += further
        return found

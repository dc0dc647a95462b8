"""Which files a change can affect.

Whatever one file gets from another, it gets by using a top-level name, or a name whose face uses it, and so on. So a
change affects the files that use a name whose face has changed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from codewitness.graph.facts import Op
from codewitness.resolve.incremental.look_ups import Viewers
from codewitness.resolve.incremental.signatures import Face, faces
from codewitness.resolve.incremental.uses import EVERYTHING, Name, fingerprint, homes_of, member_name, words_of
from codewitness.resolve.linker import LinkedFile
from codewitness.resolve.policy import Policy

_FILES_PER_ROUND = 30
"""Comparing a file is slow, and the first few often show that a change spreads too far."""


def is_few(count: int, total: int) -> bool:
    """With more, linking all that might be affected is quicker than finding out which are."""
    return count <= max(total // 8, 20)


def _is_rare(count: int, total: int) -> bool:
    """Linking this many files that spell a member is as a rule quicker than following its class to all its users."""
    return count <= max(total // 20, 20)


class Invalidation:
    """Compares the files of a language as they were and as they are. `reached` is that of the policy, so far."""

    def __init__(self, old: Policy, new: Policy, linked: Mapping[str, LinkedFile], reached: Collection[str]) -> None:
        """`linked` has the files as they were."""
        self._old, self._new = old, new
        self._linked = linked
        self._reached = reached
        self._faces: dict[tuple[str, Name], Face] = {}
        """By the paths of the affected files, those that are not known to have changed."""
        self._changes: dict[str, dict[str, bool]] = defaultdict(dict)
        """By name, the homes where it has changed, each with whether it is shared."""
        self._member_users: set[str] = set()
        """The files that changed members concern, where their classes count as unchanged."""

    def affected(self, edited: Iterable[str], *, has_same_layout: bool) -> set[str] | None:
        """The paths to link again, and those that were removed. None stands for all.

        If a change spreads too far to be followed, they are those of all files that can see it.
        """
        before, after = ({}, {}) if has_same_layout else (self._old.layout(), self._new.layout())
        moved = [name for name in before.keys() | after.keys() if before.get(name) != after.get(name)]
        changed = [self._change(name, is_shared=name.home == EVERYTHING) for name in moved]
        paths = set(edited)
        waiting = sorted(paths)
        while waiting or changed:
            if self._old.went_too_deep:
                return None
            if not is_few(len(paths), len(self._new.files)):
                return paths | self._viewers.of([*paths, *(name.home for name in moved)])
            for path in filter(self._reached.__contains__, waiting[:_FILES_PER_ROUND]):
                changed += self._compare(path)
            users = self._users(changed + self._spread(), paths) | (self._member_users - paths)
            paths |= users
            waiting, changed = waiting[_FILES_PER_ROUND:] + sorted(users), []
        return None if self._old.went_too_deep else paths

    def _change(self, name: Name, *, is_shared: bool) -> Name:
        homes = self._changes[name.text]
        homes[name.home] = is_shared or homes.get(name.home, False)
        return name

    def _compare(self, path: str) -> list[Name]:
        old, new = self._old.files.get(path), self._new.files.get(path)
        before, after = (faces(file, self._reached) if file else {} for file in (old, new))
        changed = []
        for name in before.keys() | after.keys():
            was, now = before.get(name, Face()), after.get(name, Face())
            is_shared = was.is_shared or now.is_shared
            if was == now and self._follow_members(path, name, was, now):
                self._faces[path, name] = now
            elif (old and new) or is_shared or name.home != path:
                # Whoever goes through an added or removed file has got another answer to a look-up.
                changed.append(self._change(name, is_shared=is_shared))
        return changed

    def _follow_members(self, path: str, name: Name, was: Face, now: Face) -> bool:
        """Notes which of a class's members have changed, and whom that concerns. False if too many files spell them."""
        members = {each for each in was.members | now.members if was.members.get(each) != now.members.get(each)}
        if not members:
            return True
        marks = list(map(fingerprint, members))
        spelling = [each for each, file in self._linked.items() if any(mark in file.vocabulary for mark in marks)]
        if not _is_rare(len(spelling), len(self._linked)):
            return False
        for member in members:
            self._change(member_name(path, member), is_shared=False)
        self._member_users.add(name.home)
        for file in filter(None, map(self._new.files.get, spelling)):
            if any(expr.text in members and expr.op != Op.NAME for expr in file.peek().exprs):
                self._member_users.add(file.path)
        return True

    def _spread(self) -> list[Name]:
        """The names whose faces use a changed one."""
        changed = []
        while found := [key for key, face in self._faces.items() if any(map(self._has_changed, face.uses))]:
            changed += [self._change(name, is_shared=self._faces.pop((path, name)).is_shared) for path, name in found]
        return changed

    def _has_changed(self, name: Name) -> bool:
        homes = self._changes.get(name.text)
        return homes is not None and (name.home in homes or name.home == EVERYTHING or any(homes.values()))

    def _users(self, changed: list[Name], known: set[str]) -> set[str]:
        others = self._new.files.keys() - known
        spelled = b"".join([self._linked[path].vocabulary for path in others])
        used = [name for name in changed if fingerprint(name.text) in spelled]
        marks = {name.text: fingerprint(name.text) for name in used}
        found = others.intersection(self._new.unspelled_users(changed))
        found |= others & self._viewers_of([name for name in changed if name.text == EVERYTHING])
        for path in sorted((others - found) & self._viewers_of(used)):
            if not is_few(len(known) + len(found), len(self._new.files)):
                break
            vocabulary = self._linked[path].vocabulary
            if (texts := {text for text, mark in marks.items() if mark in vocabulary}) and self._uses(path, texts):
                found.add(path)
        return found

    def _viewers_of(self, names: list[Name]) -> set[str]:
        return self._viewers.of(name.home for name in names) if names else set()

    @cached_property
    def _viewers(self) -> Viewers:
        return Viewers({path: file.look_ups for path, file in self._linked.items()})

    def _uses(self, path: str, texts: set[str]) -> bool:
        file = self._new.files[path]
        self._new.start_file()
        if any(each.label == "Class" and self._has_changed(Name(path, each.name)) for each in file.symbols):
            return True
        return any(
            self._has_changed(Name(home, word))
            for index in range(len(file.exprs))
            for word in texts.intersection(words_of(file, index))
            for home in (path, *homes_of(file, index))
        )

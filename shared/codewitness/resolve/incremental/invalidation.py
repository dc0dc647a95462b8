"""Which files an edit can affect.

Whatever one file gets from another, it gets by mentioning a top-level name, or a name whose face mentions it, and so
on. So an edit affects the files that mention a name whose face has changed.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

import msgspec

from codewitness.resolve.incremental.signatures import EVERYTHING, Face, faces
from codewitness.resolve.policy import Policy

_MAX_NAMES = 60
"""Past this many changed names, linking everything again is quicker than finding out what they affect."""


def is_few(count: int, total: int) -> bool:
    return count <= max(total // 10, 20)


def affected(
    edited: Iterable[str], old: Policy, new: Policy, encoded: Mapping[str, bytes], reached: Collection[str]
) -> set[str] | None:
    """The paths to link again, or None for all. `reached` is that of the policy, so far."""
    paths, pending = set(), set(edited)
    current: dict[str, dict[str, Face]] = {}
    changed: dict[str, set[str]] = {}
    names: set[str] = set()
    while True:
        paths |= pending
        if not is_few(len(paths), len(encoded)):
            return None
        for path in sorted(pending.intersection(reached)):
            before, after = faces(old.files[path], reached), faces(new.files[path], reached)
            current[path] = after
            changed[path] = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
        further = _spread(current, changed) - names
        names |= further
        if EVERYTHING in names or len(names) > _MAX_NAMES or old.went_too_deep:
            return None
        if not further:
            return paths
        pending = set()
        for spelling in map(msgspec.msgpack.encode, further):
            pending.update(path for path, data in encoded.items() if path not in paths and spelling in data)


def _spread(current: Mapping[str, Mapping[str, Face]], changed: Mapping[str, set[str]]) -> set[str]:
    """Adds to each file's changed names those whose faces depend on one, and gives them all."""
    names = set[str]().union(*changed.values())
    grew = bool(names)
    while grew:
        grew = False
        for path, own in changed.items():
            for name, face in current[path].items():
                if name not in own and not (own.isdisjoint(face.own) and names.isdisjoint(face.foreign)):
                    own.add(name)
                    names.add(name)
                    grew = True
    return names

"""The dependencies that a manifest or a lock file changes, and the outside names that they supply."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from codewitness import languages
from codewitness.frameworks import lock_files, manifests
from codewitness.frameworks.lock_files import Pin
from codewitness.text.redaction import redact

_WORD = re.compile(r"\w+")
_DECLARING = frozenset(
    [
        "dependency",
        "groupId",
        "artifactId",
        "version",
        "PackageReference",
        "Include",
        "Version",
        "gem",
        "require",
        "implementation",
    ]
)


class Bump(NamedTuple):
    name: str
    change: str
    detail: str
    through: frozenset[str]
    """Itself and the packages that need it, each as `normal` spells it."""


class Bumps(NamedTuple):
    bumps: list[Bump]
    is_all: bool
    """Whether they account for the whole of the file's change."""


def declares_dependencies(path: str) -> bool:
    return lock_files.is_lock_file(path) or (languages.is_manifest(path) and not languages.is_resource(path))


def normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def bumps_in(path: str, old_text: str | None, new_text: str | None) -> Bumps:
    """A file that one revision lacks has no text there."""
    old, new = (_pins(path, text) if text else [] for text in (old_text, new_text))
    if old is None or new is None:
        return Bumps([], is_all=False)
    bumps = list(_bumps(old, new))
    is_all = lock_files.is_lock_file(path) or _differ_only_by(bumps, old_text or "", new_text or "")
    return Bumps(bumps, is_all=bool(bumps) and is_all)


def _bumps(old: list[Pin], new: list[Pin]) -> Iterator[Bump]:
    before, after = _versions(old), _versions(new)
    needed_by = defaultdict(set)
    for pin in (*old, *new):
        for need in pin.needs:
            needed_by[normal(need)].add(normal(pin.name))
    for name in sorted(before.keys() | after.keys()):
        if before.get(name) != after.get(name):
            change = "added" if name not in before else "removed" if name not in after else "altered"
            detail = " to ".join(each[name] or "any version" for each in (before, after) if name in each)
            yield Bump(name, change, redact(detail), _with_dependents(normal(name), needed_by))


def _differ_only_by(bumps: Iterable[Bump], old_text: str, new_text: str) -> bool:
    """A manifest also holds settings, which may change how any code runs."""
    old, new = Counter(_WORD.findall(old_text)), Counter(_WORD.findall(new_text))
    said = {word for bump in bumps for word in _WORD.findall(f"{bump.name} {bump.detail}")}
    return ((old - new) + (new - old)).keys() <= said | _DECLARING


def _pins(path: str, text: str) -> list[Pin] | None:
    if lock_files.is_lock_file(path):
        return lock_files.read(path, text)
    manifest = manifests.read(path, text)
    if manifest is None:
        return None
    declared = manifests.with_inheritance(manifest, {}) if manifest.inheritable else manifest.dependencies
    return [Pin(each.name, each.version) for each in declared]


def _versions(pins: Iterable[Pin]) -> dict[str, str]:
    versions = defaultdict(set)
    for pin in pins:
        versions[pin.name].add(pin.version)
    return {name: " and ".join(sorted(each)) for name, each in versions.items() if name}


def _with_dependents(name: str, needed_by: dict[str, set[str]]) -> frozenset[str]:
    found = [name]
    for each in found:
        found += needed_by.get(each, set()).difference(found)
    return frozenset(found)

"""What one update hands on to the next. Most of it is the linked files, of which an update changes few."""

from __future__ import annotations

import hashlib
from typing import NamedTuple

import msgspec

from codewitness.resolve.joining import Step, Steps
from codewitness.resolve.linker import LinkedFile

_STAMP_BYTES = 32
_RECENT_SHARE = 10
"""Once more than one file in this many differs from the base, a new base is made."""


class Version(msgspec.Struct, array_like=True, gc=False):
    key: str
    language: str
    is_generated: bool


class Family(msgspec.Struct, array_like=True):
    versions: dict[str, Version]
    manifest_endings: tuple[str, ...]
    manifests: dict[str, str]
    files: dict[str, LinkedFile]
    finish: Step
    can_be_patched: bool
    """Whether files can be linked again one by one."""
    reached: list[str]
    was_patched: bool
    """If so, `reached` also names the files and functions that earlier commits reached."""
    ground: bytes | None
    """A hash of the policy's."""


class EncodedState(NamedTuple):
    base: bytes
    """All linked files as they once were, and then their hash. An update most often passes on this very object."""
    rest: bytes


class _Rest(msgspec.Struct, array_like=True):
    base_stamp: bytes
    families: dict[str, Family]
    """Without the files that are as in the base."""
    steps: Steps


class State:
    def __init__(self, encoded: EncodedState | None) -> None:
        """It is empty if what it is given is damaged, or its two halves are of different runs."""
        self.families: dict[str, Family] = {}
        """By the name of the policy."""
        self.steps = Steps()
        self._base, self._base_files = b"", dict[str, LinkedFile]()
        if encoded is None:
            return
        try:
            rest = msgspec.msgpack.decode(encoded.rest, type=_Rest)
            files = msgspec.msgpack.decode(memoryview(encoded.base)[:-_STAMP_BYTES], type=dict[str, LinkedFile])
        except msgspec.DecodeError:
            return
        if encoded.base.endswith(rest.base_stamp):
            self.families, self.steps, self._base, self._base_files = rest.families, rest.steps, encoded.base, files
            for family in self.families.values():
                family.files = {path: family.files.get(path) or files[path] for path in family.versions}

    @property
    def files(self) -> dict[str, LinkedFile]:
        return {path: file for family in self.families.values() for path, file in family.files.items()}

    def encode(self, *, afresh: bool = False) -> EncodedState:
        """Unless `afresh`, it may still hold traces of files that have since been changed or removed."""
        if afresh:
            self._forget_earlier_commits()
        base, known, files = self._base, self._base_files, self.files
        recent = sum(file is not known.get(path) for path, file in files.items())
        if afresh or not base or recent > len(files) // _RECENT_SHARE:
            base, known = msgspec.msgpack.encode(files), files
            base += hashlib.sha256(base).digest()
        families = {
            name: msgspec.structs.replace(
                family, files={path: file for path, file in family.files.items() if file is not known.get(path)}
            )
            for name, family in self.families.items()
        }
        return EncodedState(base, msgspec.msgpack.encode(_Rest(base[-_STAMP_BYTES:], families, self.steps)))

    def _forget_earlier_commits(self) -> None:
        """The next update that needs what is dropped here works it out from all files again."""
        self.steps.solution.memory = b""
        for family in self.families.values():
            if family.was_patched:
                family.reached, family.can_be_patched = [], False

"""A written graph on disk: the database, its digest, and a stamp that is written last.

A graph that was made by patching a copy of another keeps that patch. Once nobody reads the other, it moves in as the
spare. The next update then applies the patch to the spare, which is quicker than copying.
"""

from __future__ import annotations

import os
import shutil
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from codewitness.graph.model import GraphRef
from codewitness.runtime.checksums import checksum_of
from codewitness.stores.graph.changes import Digest, decode_digest, encode_digest

FORMAT = 5
"""Raise this with any change to what a folder holds, or to the pinned engine."""
REWRITTEN_BY_READERS = "statistics.json"
"""The engine writes this file as it closes a database, even one that it opened read-only."""
_PATCH_FROM = "patch-from-"


class Stamp(msgspec.Struct):
    format: int
    checksums: dict[str, int]
    """Of the database's files. The engine has none of its own, and reads a zeroed page as an empty one."""
    members: list[GraphRef]
    """The graphs that a combined database holds."""


class GraphFolder:
    """Its database is never changed once it is stamped, unless it has become a spare."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = str(path / "database")

    def stamp(self) -> Stamp | None:
        """None unless the folder is whole and in today's format."""
        try:
            stamp = msgspec.json.decode((self.path / "stamp.json").read_bytes(), type=Stamp)
            is_whole = stamp.format == FORMAT and stamp.checksums == self._checksums(stamp.checksums)
            return stamp if is_whole else None
        except (OSError, msgspec.DecodeError):
            return None

    def is_stamped(self) -> bool:
        return (self.path / "stamp.json").exists()

    def seal(self, members: Sequence[GraphRef] = ()) -> None:
        stamp = Stamp(FORMAT, self._checksums(sorted(self.sizes().keys() - {REWRITTEN_BY_READERS})), list(members))
        (self.path / "stamp.json").write_bytes(msgspec.json.encode(stamp))

    def write_digest(self, digest: Digest) -> None:
        _write_checked(self.path / "digest", encode_digest(digest))

    def digest(self) -> Digest | None:
        data = _read_checked(self.path / "digest")
        return decode_digest(data) if data else None

    def write_patch(self, base: GraphFolder, patch: bytes) -> None:
        """What has turned a copy of `base` into this one."""
        _write_checked(self.path / f"{_PATCH_FROM}{base.path.name}", patch)

    def adopt(self, base: GraphFolder) -> None:
        """Keeps a folder that nobody reads any more as the spare, if this one was made from it."""
        if (self.path / f"{_PATCH_FROM}{base.path.name}").exists():
            with suppress(OSError):
                base.path.rename(self.path / "spare")

    def take_spare_of(self, live: GraphFolder) -> bytes | None:
        """Makes the spare's database this one's if it is whole, and gives the patch that it lacks."""
        patch = next(map(_read_checked, live.path.glob(f"{_PATCH_FROM}*")), None)
        spare = GraphFolder(self.path / "spare")
        try:
            (live.path / "spare").rename(spare.path)
            if patch is None or spare.stamp() is None:
                return None
            os.rename(spare.database, self.database)
            return patch
        except OSError:
            return None
        finally:
            spare.remove()

    def size(self) -> int:
        return sum(self.sizes().values())

    def copy_database_from(self, other: GraphFolder) -> None:
        """The files are flushed now, or else the engine would wait for that as it closes."""
        if other.stamp() is None:
            raise OSError(f"{other.path} is missing or damaged")
        shutil.copytree(other.database, self.database)
        for name in self.sizes():
            with open(os.path.join(self.database, name), "r+b") as file:
                os.fsync(file.fileno())

    def remove(self) -> None:
        # Windows keeps files that a reader has open. Without the stamp they are only litter for the next prune.
        with suppress(OSError):
            (self.path / "stamp.json").unlink()
        shutil.rmtree(self.path, ignore_errors=True)

    def _checksums(self, names: Iterable[str]) -> dict[str, int]:
        return {name: checksum_of(os.path.join(self.database, name)) for name in names}

    def sizes(self) -> dict[str, int]:
        with os.scandir(self.database) as entries:
            return {entry.name: entry.stat().st_size for entry in entries}


def folders_in(parent: Path) -> list[GraphFolder]:
    try:
        return [GraphFolder(path) for path in parent.iterdir() if path.is_dir()]
    except FileNotFoundError:
        return []


def _write_checked(path: Path, data: bytes) -> None:
    path.write_bytes(zlib.crc32(data).to_bytes(4) + data)


def _read_checked(path: Path) -> bytes | None:
    with suppress(OSError), path.open("rb") as file:
        checksum, data = file.read(4), file.read()
        return data if checksum == zlib.crc32(data).to_bytes(4) else None
    return None

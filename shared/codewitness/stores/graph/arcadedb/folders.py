"""A written graph on disk: the database, its digest, and a stamp that is written last."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from codewitness.graph.model import GraphRef
from codewitness.runtime.checksums import checksum_of
from codewitness.stores.graph.changes import Digest, decode_digest, encode_digest

FORMAT = 4
"""Raise this with any change to what a folder holds, or to the pinned engine."""
REWRITTEN_BY_READERS = "statistics.json"
"""The engine writes this file as it closes a database, even one that it opened read-only."""


class Stamp(msgspec.Struct):
    format: int
    checksums: dict[str, int]
    """Of the database's files. The engine has none of its own, and reads a zeroed page as an empty one."""
    members: list[GraphRef]
    """The graphs that a combined database holds."""


class GraphFolder:
    """Never changed once it is stamped."""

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

    def seal(self, members: Sequence[GraphRef] = ()) -> None:
        stamp = Stamp(FORMAT, self._checksums(sorted(self.sizes().keys() - {REWRITTEN_BY_READERS})), list(members))
        (self.path / "stamp.json").write_bytes(msgspec.json.encode(stamp))

    def write_digest(self, digest: Digest) -> None:
        (self.path / "digest").write_bytes(encode_digest(digest))

    def digest(self) -> Digest | None:
        try:
            return decode_digest((self.path / "digest").read_bytes()) if self.stamp() else None
        except (OSError, msgspec.DecodeError):
            return None

    def size(self) -> int:
        return sum(self.sizes().values())

    def copy_database_from(self, other: GraphFolder) -> None:
        shutil.copytree(other.database, self.database)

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


class FolderWork:
    """Done in an engine process. A thread of the indexer's would wait for the interpreter after each system call."""

    def copy(self, live: str, spare: str) -> None:
        """For `take`. The files are flushed now, or else the engine would wait for that as it closes."""
        folder = GraphFolder(Path(spare))
        folder.copy_database_from(GraphFolder(Path(live)))
        for name in folder.sizes():
            with open(os.path.join(folder.database, name), "r+b") as file:
                os.fsync(file.fileno())
        folder.seal()

    def take(self, spare: str, live: str, new: str) -> None:
        """Gives the new folder the spare's database if that is whole, or else a copy of the live one."""
        copy, folder = GraphFolder(Path(spare)), GraphFolder(Path(new))
        if copy.stamp() is None:
            folder.copy_database_from(GraphFolder(Path(live)))
        else:
            os.rename(copy.database, folder.database)
            copy.remove()

    def seal(self, path: str) -> None:
        GraphFolder(Path(path)).seal()


def folders_in(parent: Path) -> list[GraphFolder]:
    try:
        return [GraphFolder(path) for path in parent.iterdir() if path.is_dir()]
    except FileNotFoundError:
        return []

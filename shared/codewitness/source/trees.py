"""A folder on disk and a git commit, behind one interface, so that the same rules choose the files of both.

Paths are relative to the root. A byte of a name that is not UTF-8 is kept as a surrogate until `printable` is called.
"""

from __future__ import annotations

import enum
import errno
import os
import stat
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from codewitness.source.git import Git, GitFailed

_SETTLING_NS = 2_000_000_000
"""The coarsest clock of a file system. A file younger than this could change again and keep its times."""
_BATCH_BYTES = 32_000_000
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Kind(enum.Enum):
    FILE = enum.auto()
    FOLDER = enum.auto()
    LINK = enum.auto()
    SUBMODULE = enum.auto()
    SPECIAL = enum.auto()


GIT_MODES = {b"120000": Kind.LINK, b"160000": Kind.SUBMODULE, b"040000": Kind.FOLDER}


class Status(NamedTuple):
    size: int
    stamp: str | None
    """Changes whenever the content does. None if that cannot be promised."""


class Tree(Protocol):
    def children(self, folder: str) -> Mapping[str, Kind]:
        """The names in a folder, which is empty for the root or ends in a slash. May raise OSError."""

    def status(self, path: str) -> Status:
        """May raise OSError."""

    def read(self, paths: Sequence[str], limit: int) -> Iterator[bytes | OSError]:
        """The content of each file, in order. A file longer than `limit` may be cut just past it."""


class DiskTree:
    def __init__(self, root: Path) -> None:
        self._root = os.fsencode(root).rstrip(b"/") + b"/"
        self._settled_before = time.time_ns() - _SETTLING_NS

    def children(self, folder: str) -> Mapping[str, Kind]:
        with os.scandir(self._root + to_bytes(folder)) as entries:
            return {from_bytes(entry.name): _kind_of(entry) for entry in entries}

    def status(self, path: str) -> Status:
        found = os.lstat(self._root + to_bytes(path))
        is_settled = max(found.st_mtime_ns, found.st_ctime_ns) < self._settled_before
        stamp = f"{found.st_size} {found.st_ino} {found.st_mtime_ns} {found.st_ctime_ns}"
        return Status(found.st_size, stamp if is_settled else None)

    def read(self, paths: Sequence[str], limit: int) -> Iterator[bytes | OSError]:
        for path in paths:
            try:
                yield read_regular_file(self._root + to_bytes(path), limit)
            except OSError as error:
                yield error


class CommitTree:
    """A commit's files under the folder in which `git` runs, read from the object store with no checkout."""

    def __init__(self, git: Git, commit: str) -> None:
        self._git = git
        self._folders: dict[str, dict[str, Kind]] = defaultdict(dict)
        self._blobs: dict[str, Status] = {}
        for line in git.run("ls-tree", "-r", "-z", "--long", commit).split(b"\0")[:-1]:
            details, _, name = line.partition(b"\t")
            mode, _, blob, size = details.split()
            path, kind = from_bytes(name), GIT_MODES.get(mode, Kind.FILE)
            self._add(path, kind)
            if kind is Kind.FILE:
                self._blobs[path] = Status(int(size) if size.isdigit() else 0, blob.decode())

    def _add(self, path: str, kind: Kind) -> None:
        while path:
            parent, slash, name = path.rpartition("/")
            is_known = parent + slash in self._folders
            self._folders[parent + slash][name] = kind
            path, kind = "" if is_known else parent, Kind.FOLDER

    def children(self, folder: str) -> Mapping[str, Kind]:
        return self._folders.get(folder, {})

    def status(self, path: str) -> Status:
        return self._blobs[path]

    def read(self, paths: Sequence[str], limit: int) -> Iterator[bytes | OSError]:
        batch: list[str] = []
        size = 0
        for place, path in enumerate(paths, 1):
            batch.append(path)
            size += self._blobs[path].size
            if size > _BATCH_BYTES or place == len(paths):
                yield from self._read_batch(batch)
                batch, size = [], 0

    def _read_batch(self, paths: list[str]) -> Iterator[bytes]:
        request = "".join(f"{self._blobs[path].stamp}\n" for path in paths)
        output = self._git.run("cat-file", "--batch", "--buffer", stdin=request.encode())
        position = 0
        for path in paths:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            if not size.isdigit():
                raise GitFailed(f"The repository lacks the content of {printable(path)}. It may be a partial clone.")
            position = start + int(size) + 1
            yield output[start : position - 1]


def read_regular_file(path: bytes | Path, limit: int) -> bytes:
    """At most one byte more than `limit`. Refuses a link, and does not block on a pipe put in a file's place."""
    with open(path, "rb", opener=lambda name, _: os.open(name, _OPEN_FLAGS)) as file:
        found = os.fstat(file.fileno())
        if not stat.S_ISREG(found.st_mode):
            raise OSError(errno.EINVAL, "Not a regular file")
        return file.read(limit + 1) if found.st_size > limit else file.read()


def to_bytes(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")


def from_bytes(path: bytes) -> str:
    return path.decode("utf-8", "surrogateescape")


def printable(path: str) -> str:
    """The path as the graph names it, with `\\xe9` for a byte that is not UTF-8."""
    return path if path.isascii() else to_bytes(path).decode("utf-8", "backslashreplace")


def _kind_of(entry: os.DirEntry[bytes]) -> Kind:
    if entry.is_file(follow_symlinks=False):
        return Kind.FILE
    if entry.is_symlink() or _is_junction(entry):
        return Kind.LINK
    return Kind.FOLDER if entry.is_dir(follow_symlinks=False) else Kind.SPECIAL


def _is_junction(entry: os.DirEntry[bytes]) -> bool:
    if sys.platform == "win32":
        return entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False

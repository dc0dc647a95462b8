"""Tells whether a file still holds the same bytes."""

from __future__ import annotations

import os
import zlib
from pathlib import Path

_MAX_KNOWN = 1 << 14
_known: dict[tuple[int, ...], int] = {}


def checksum_of(path: str | Path) -> int:
    """A process reads each version of a file once, even if its folder is moved. Raises `OSError`."""
    found = os.stat(path)
    version = found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    if (checksum := _known.get(version)) is None:
        if len(_known) >= _MAX_KNOWN:
            _known.clear()
        checksum = _known[version] = _checksum(path)
    return checksum


def _checksum(path: str | Path) -> int:
    checksum = 0
    with open(path, "rb", buffering=0) as file:
        while block := file.read(1 << 18):
            checksum = zlib.crc32(block, checksum)
    return checksum

"""Tells whether a file still holds the same bytes."""

from __future__ import annotations

import os
import zlib
from functools import lru_cache
from pathlib import Path


def checksum_of(path: str | Path) -> int:
    """A process reads each version of a file once. Raises `OSError`."""
    found = os.stat(path)
    return _checksum(path, (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns))


@lru_cache(maxsize=1 << 14)
def _checksum(path: str | Path, version: tuple[int, ...]) -> int:
    checksum = 0
    with open(path, "rb", buffering=0) as file:
        while block := file.read(1 << 18):
            checksum = zlib.crc32(block, checksum)
    return checksum

"""The stamp on derived data. It follows the code that makes a graph, so nobody has to remember to raise it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from codewitness.records.snapshots import Snapshot
    from codewitness.stores.backends import Backends

_PACKAGE = Path(__file__).parents[1]
_FOLDERS = ("frameworks", "graph", "languages", "resolve", "source", "text")
_FILES = tuple(
    f"indexing/{name}.py" for name in ("building", "by_content", "cache", "extraction", "linking", "sources")
)
_SUFFIXES = (".py", ".scm", ".txt")
_LIBRARIES = ("chardet", "tree_sitter", "tree_sitter_language_pack", "tree_sitter_c_sharp")


@cache
def indexer_version() -> str:
    """A hash of the extractors, the resolver and their libraries' versions. It is the same on every machine."""
    digest = hashlib.sha256(" ".join(map(_version_of, _LIBRARIES)).encode())
    for name in sorted([*_FILES, *(name for folder in _FOLDERS for name in _sources_in(folder))]):
        with open(f"{_PACKAGE}/{name}", "rb", buffering=0) as file:
            text = file.readall()
        digest.update(name.encode() + b"\0" + (text.replace(b"\r\n", b"\n") if b"\r" in text else text))
    return digest.hexdigest()[:16]


def is_current(backends: Backends, snapshot: Snapshot) -> bool:
    """Whether today's indexer made the snapshot's graph, and the store still has it."""
    return snapshot.indexer == indexer_version() and backends.graph.has(snapshot.graph)


def _sources_in(folder: str) -> Iterator[str]:
    for entry in os.scandir(_PACKAGE / folder):
        if entry.name.endswith(_SUFFIXES):
            yield f"{folder}/{entry.name}"
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _sources_in(f"{folder}/{entry.name}")


def _version_of(package: str) -> str:
    """Read from a folder's name where possible, since importing `importlib.metadata` would slow every question."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        return ""
    folders = list(Path(spec.origin).parents[1].glob(f"{package}-*.dist-info"))
    if len(folders) == 1:
        return folders[0].stem.partition("-")[2]
    from importlib.metadata import version

    return version(package)

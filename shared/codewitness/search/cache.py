"""Dense vectors by the hash of their text, shared by all projects in one home."""

from __future__ import annotations

import hashlib
import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from codewitness.search.embedders import Vectors

logger = logging.getLogger(__name__)


class EmbeddingCache:
    """It only saves work, so a failure to use it is logged and passed over."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def get(self, texts: Sequence[str]) -> dict[str, Vectors]:
        found: dict[str, Vectors] = {}
        with self._forgiving(), self._connect() as database:
            for text in texts:
                if row := database.execute("SELECT vector FROM vectors WHERE key = ?", [_key(text)]).fetchone():
                    found[text] = np.frombuffer(row[0], dtype="<f2").astype(np.float32)
        return found

    def put(self, vectors: Mapping[str, Vectors]) -> None:
        rows = [(_key(text), vector.astype("<f2").tobytes()) for text, vector in vectors.items()]
        with self._forgiving(), self._connect() as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
            yield database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            logger.warning("The embedding cache %s cannot be used (%s). It is safe to delete.", self._path, error)


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]

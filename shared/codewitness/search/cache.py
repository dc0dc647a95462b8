"""Dense vectors by the hash of their text, shared by all projects in one home, and kept while one of them uses it."""

from __future__ import annotations

import hashlib
import logging
import math
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from codewitness.settings import Settings

if TYPE_CHECKING:
    from codewitness.search.embedders import Vectors

logger = logging.getLogger(__name__)

_SCHEMA = """
CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS uses (project TEXT, key BLOB, at REAL NOT NULL, PRIMARY KEY (project, key)) WITHOUT ROWID;
"""


class EmbeddingCache:
    """It only saves work, so a failure to use it is logged and passed over."""

    def __init__(self, settings: Settings, model: str, project: str) -> None:
        self._path = _folder(settings) / f"{model}.sqlite"
        self._project = project

    def get(self, texts: Sequence[str]) -> dict[str, Vectors]:
        import numpy as np

        found: dict[str, Vectors] = {}
        with _forgiving(self._path), _connect(self._path) as database:
            for text in texts:
                if row := database.execute("SELECT vector FROM vectors WHERE key = ?", [_key(text)]).fetchone():
                    found[text] = np.frombuffer(row[0], dtype="<f2").astype(np.float32)
            self._note_use(database, found)
        return found

    def put(self, vectors: Mapping[str, Vectors]) -> None:
        rows = [(_key(text), vector.astype("<f2").tobytes()) for text, vector in vectors.items()]
        with _forgiving(self._path), _connect(self._path) as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
            self._note_use(database, vectors)

    def _note_use(self, database: sqlite3.Connection, texts: Iterable[str]) -> None:
        rows = [(self._project, _key(text), time.time()) for text in texts]
        database.executemany("INSERT OR REPLACE INTO uses VALUES (?, ?, ?)", rows)


def forget_embeddings(settings: Settings, project: str, *, unused_since: float = math.inf) -> None:
    """Remove every model's vectors that only this project had a use for. A vector gives away much of its text."""
    for path in _folder(settings).glob("*.sqlite"):
        with _forgiving(path), _connect(path) as database:
            database.execute("DELETE FROM uses WHERE project = ? AND at < ?", (project, unused_since))
            if database.execute("DELETE FROM vectors WHERE key NOT IN (SELECT key FROM uses)").rowcount:
                database.commit()
                database.execute("VACUUM")


def _folder(settings: Settings) -> Path:
    return settings.home / "embeddings"


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=30)) as database, database:
        database.executescript(_SCHEMA)
        yield database


@contextmanager
def _forgiving(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        logger.warning("The embedding cache %s cannot be used (%s). It is safe to delete.", path, error)


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]

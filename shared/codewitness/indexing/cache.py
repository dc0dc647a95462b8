"""Derived data under `HOME/cache`. Losing or damaging any of it costs only time."""

from __future__ import annotations

import hashlib
import json
import logging
import os
import shutil
import sqlite3
import time
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from codewitness.indexing.extraction import Extracted
from codewitness.indexing.version import indexer_version
from codewitness.search.index import Spans
from codewitness.settings import Settings
from codewitness.source.scanning import Memory

if TYPE_CHECKING:
    from codewitness.resolve.incremental.state import EncodedState

DAY = 86400
KEEP_DAYS = 30
"""Facts that no run has used for this long are dropped. A failure is kept for a day at most, then tried again."""

_SCHEMA = """
PRAGMA page_size=16384;
PRAGMA auto_vacuum=FULL;
PRAGMA journal_mode=WAL;
CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, expires INTEGER, is_failure INTEGER, crc INTEGER, data BLOB);
CREATE INDEX IF NOT EXISTS facts_by_expiry ON facts (expires);
"""
_AMONG = "key IN (SELECT value FROM json_each(?))"
_decode_extracted = msgspec.msgpack.Decoder(Extracted).decode

logger = logging.getLogger(__name__)


class Parsed(msgspec.Struct, array_like=True, gc=False):
    """All that a run needs of a file whose facts it does not read."""

    key: str
    """In the fact cache."""
    is_generated: bool


class FactCache:
    """Facts by content, shared by all projects and processes. Each indexer version has its own SQLite file."""

    def __init__(self, settings: Settings) -> None:
        self._path = settings.home / "cache" / "facts" / f"{indexer_version()}.db"
        self._open: sqlite3.Connection | None = None

    def get(self, keys: Collection[str]) -> Iterator[tuple[str, Extracted]]:
        with suppress(_Unusable), self._connection() as connection:
            query = f"SELECT key, crc, data FROM facts WHERE {_AMONG} AND (expires > ? OR NOT is_failure)"
            for key, crc, data in connection.execute(query, (json.dumps(list(keys)), int(time.time()))):
                if isinstance(data, bytes) and zlib.crc32(data) == crc:
                    yield key, _decode_extracted(data)

    def facts_of(self, key: str) -> bytes | None:
        found = dict(self.get([key]))
        return found[key].facts if found else None

    def renew(self, keys: Collection[str]) -> None:
        """Note that a run has used these. The plus makes SQLite go by the expiry, which few rows are near."""
        now = int(time.time())
        with suppress(_Unusable), self._connection() as connection:
            renewal = f"UPDATE facts SET expires = ? WHERE expires < ? AND NOT is_failure AND +{_AMONG}"
            connection.execute(renewal, (now + KEEP_DAYS * DAY, now + KEEP_DAYS * DAY // 2, json.dumps(list(keys))))

    def put(self, results: Mapping[str, Extracted]) -> None:
        now = int(time.time())
        rows = (_row(key, result, now) for key, result in results.items())
        with suppress(_Unusable), self._connection() as connection:
            connection.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?)", rows)
            connection.execute("DELETE FROM facts WHERE expires < ?", (now,))
        self._remove_other_versions(unused_since=now - DAY)

    def keep_only(self, digests: set[str]) -> None:
        """Remove the facts of every other text, leaving no trace of them in the files."""
        with suppress(_Unusable), self._connection() as connection:
            keys = [key for (key,) in connection.execute("SELECT key FROM facts") if digests.isdisjoint(key.split())]
            connection.execute(f"DELETE FROM facts WHERE {_AMONG}", (json.dumps(keys),))
            connection.commit()
            connection.execute("VACUUM")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        self._remove_other_versions(unused_since=time.time())

    def close(self) -> None:
        if self._open is not None:
            self._open.close()
        self._open = None

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            if self._open is None:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._open = sqlite3.connect(self._path, timeout=30)
                if not self._open.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                    self._create(self._open)
                self._open.execute("PRAGMA synchronous=NORMAL")
            with self._open as connection:
                yield connection
        except (sqlite3.Error, OSError) as error:
            self.close()
            logger.info("The fact cache cannot be used: %s", error)
            if type(error) is sqlite3.DatabaseError or getattr(error, "sqlite_errorname", "") == "SQLITE_ERROR":
                _remove_database(self._path)
            raise _Unusable from error

    def _create(self, connection: sqlite3.Connection) -> None:
        from filelock import FileLock

        # SQLite does not wait its turn to change the journal mode.
        with FileLock(self._path.with_name("creation.lock")):
            connection.executescript(_SCHEMA)

    def _remove_other_versions(self, *, unused_since: float) -> None:
        with suppress(OSError):
            for path in self._path.parent.glob("*.db"):
                if path != self._path and path.stat().st_mtime < unused_since:
                    _remove_database(path)


class _Unusable(Exception):
    """The run goes on without the cache."""


def _row(key: str, result: Extracted, now: int) -> tuple[str, int, bool, int, bytes]:
    data, is_failure = msgspec.msgpack.encode(result), result.problem is not None
    return key, now + (DAY if is_failure else KEEP_DAYS * DAY), is_failure, zlib.crc32(data), data


def _remove_database(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            os.unlink(f"{path}{suffix}")


class ProjectCache:
    """What a project's last run found, so that the next can skip what is the same."""

    def __init__(self, settings: Settings, project: str) -> None:
        self._folder = settings.home / "cache" / "projects" / hashlib.sha256(project.encode()).hexdigest()[:20]
        self._base: bytes | None = None
        """That of the resolver's state, as it was loaded. It need not be saved again."""

    def memory(self) -> Memory:
        data = self._load("scan")
        return msgspec.msgpack.decode(data, type=Memory) if data else Memory()

    def keep_memory(self, memory: Memory) -> None:
        self._save("scan", msgspec.msgpack.encode(memory))

    def resolver_state(self) -> EncodedState | None:
        from codewitness.resolve.incremental.state import EncodedState

        self._base, rest = self._load("resolver-base"), self._load("resolver")
        return EncodedState(self._base, rest) if self._base and rest else None

    def parsed(self) -> dict[str, Parsed]:
        """By path, the files that went into the resolver's state."""
        data = self._load("parsed")
        return msgspec.msgpack.decode(data, type=dict[str, Parsed]) if data else {}

    def keep_resolver_state(self, state: EncodedState, parsed: Mapping[str, Parsed], commit: str) -> None:
        self._save("commit", commit.encode())
        self._save("parsed", msgspec.msgpack.encode(parsed))
        self._save_state(state)

    def compact(self) -> None:
        """Drop the files of earlier commits, which the resolver's state may still hold."""
        from codewitness.resolve.incremental.state import State

        if state := self.resolver_state():
            self._save_state(State(state).encode(afresh=True))

    def _save_state(self, state: EncodedState) -> None:
        if state.base is not self._base:
            self._save("resolver-base", state.base)
        self._save("resolver", state.rest)

    def commit(self) -> str:
        """The one that the resolver's state comes from, or an empty string."""
        return (self._load("commit") or b"").decode()

    def spans(self) -> Spans:
        data = self._load("spans")
        return msgspec.msgpack.decode(data, type=Spans) if data else {}

    def keep_spans(self, spans: Spans) -> None:
        self._save("spans", msgspec.msgpack.encode(spans))

    def delete(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _load(self, name: str) -> bytes | None:
        with suppress(OSError), (self._folder / name).open("rb", buffering=0) as file:
            header, data = file.read(len(_header(b""))), file.readall()
            return data if header == _header(data) else None
        return None

    def _save(self, name: str, data: bytes) -> None:
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with (self._folder / name).open("wb") as file:
                file.writelines([_header(data), data])


def _header(data: bytes) -> bytes:
    """Gives away a file of another version, and one that was cut short or that two processes wrote at once."""
    return f"{indexer_version()} {zlib.crc32(data):08x}\n".encode()

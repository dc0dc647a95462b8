"""Backing up, restoring and moving the database. A backup is an SQLite file, whichever database it came from."""

from __future__ import annotations

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Table, delete, insert, select, text

from codewitness.errors import Conflict, InvalidInput, InvalidSettings, NotFound, StoreUnavailable
from codewitness.records import audit, tables
from codewitness.records.audit import Verification
from codewitness.records.database import EMBEDDED_FILE, MOVED_FILE, Database, make_home
from codewitness.settings import Settings

_BYTES_PER_INSERT = 4_000_000
_ROWS_PER_FETCH = 50


def back_up(settings: Settings, file: Path) -> None:
    """Write the database as it is at one moment. It is not migrated, so this is safe before an upgrade."""
    if file.exists():
        raise Conflict(f"{file} exists. Name a new file, so that no backup is lost.")
    with closing(Database(settings)) as db, _draft_in(file.parent) as draft:
        revision = db.revision()
        if revision is None:
            raise NotFound(f"There is nothing to back up: {db.place} holds no installation. Check CODEWITNESS_HOME.")
        if db.is_sqlite:
            _copy_file(Path(str(db.url.database)), draft)
        elif revision == tables.REVISION:
            with closing(_open(settings, draft)) as copy:
                _copy_tables(db, copy)
        else:
            raise InvalidSettings("Another release wrote this database. Back it up with that release, or with pg_dump.")
        # A file in write-ahead mode cannot be opened in a read-only folder.
        with closing(sqlite3.connect(draft)) as connection:
            connection.execute("PRAGMA journal_mode=DELETE")
        draft.rename(file)


def restore(settings: Settings, file: Path) -> Verification:
    """Load a backup of this or an earlier release into a database that holds nothing yet, and verify the result."""
    make_home(settings)
    with _draft_in(settings.home) as draft:
        _copy_file(file, draft)
        with closing(_open(settings, draft)) as source, closing(Database(settings, is_to_be_filled=True)) as target:
            if source.revision() is None:
                raise InvalidInput(f"{file} is not a backup of codewitness.")
            _copy_tables(source, target)
            return audit.verify(target)


def move(settings: Settings) -> Verification:
    """Move the data folder's own database into the one that the settings name. Its file stays, under another name."""
    embedded, moved = settings.home / EMBEDDED_FILE, settings.home / MOVED_FILE
    if not embedded.is_file():
        raise NotFound(f"There is nothing to move: {embedded} does not exist.")
    if Database(settings).is_embedded:
        raise InvalidSettings("Set CODEWITNESS_DATABASE_URL to the database that the installation is to move to.")
    if moved.exists():
        raise Conflict(f"{moved} is left from an earlier move. Put it elsewhere first.")
    _require_unused(embedded)
    verification = restore(settings, embedded)
    embedded.rename(moved)
    return verification


def _require_unused(file: Path) -> None:
    """What a running service wrote after the copy would be lost. Only a lone connection may leave write-ahead mode."""
    try:
        with closing(sqlite3.connect(file, timeout=2)) as connection:
            connection.execute("PRAGMA journal_mode=DELETE")
            connection.execute("PRAGMA journal_mode=WAL")
    except sqlite3.Error as error:
        raise Conflict(f"{file} cannot be moved ({error}). Stop every codewitness process that uses it.") from None


def _open(settings: Settings, file: Path) -> Database:
    return Database(settings, file=file, is_to_be_filled=True)


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    """An empty file that only its owner can read, and that is gone afterwards unless it was renamed."""
    try:
        with tempfile.TemporaryDirectory(prefix=".codewitness-", dir=folder) as scratch:
            draft = Path(scratch, "draft.db")
            os.close(os.open(draft, os.O_CREAT, 0o600))
            yield draft
    except OSError as error:
        raise StoreUnavailable(f"A file cannot be written in {folder}: {error.strerror}.") from None


def _copy_file(source: Path, target: Path) -> None:
    if not source.is_file():
        raise NotFound(f"There is no file {source}.")
    try:
        with closing(sqlite3.connect(source, timeout=60)) as reader, closing(sqlite3.connect(target)) as writer:
            reader.backup(writer)
    except sqlite3.Error as error:
        raise StoreUnavailable(f"{source} cannot be copied: {error}.") from None


def _copy_tables(source: Database, target: Database) -> None:
    """All or nothing."""
    with source.read() as reader, target.write() as writer:
        if not source.is_sqlite:
            reader.execute(text("BEGIN ISOLATION LEVEL REPEATABLE READ"))
        if writer.scalar(select(tables.audit_head.c.seq).with_for_update()):
            raise Conflict(f"{target.place} already holds an installation, and is left as it is. Use an empty one.")
        for table in tables.metadata.sorted_tables:
            writer.execute(delete(table))
            _copy_rows(reader, writer, table)


def _copy_rows(reader: Connection, writer: Connection, table: Table) -> None:
    batch, size = [], 0
    for row in reader.execute(select(table).execution_options(yield_per=_ROWS_PER_FETCH)).mappings():
        batch.append(dict(row))
        size += sum(len(value) for value in row.values() if isinstance(value, str | bytes))
        if size > _BYTES_PER_INSERT:
            writer.execute(insert(table), batch)
            batch, size = [], 0
    if batch:
        writer.execute(insert(table), batch)

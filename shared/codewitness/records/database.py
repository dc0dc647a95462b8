"""Connections to SQLite or PostgreSQL, and migration on first use."""

from __future__ import annotations

import logging
import math
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Insert,
    Table,
    create_engine,
    event,
    exc,
    inspect,
    make_url,
    select,
    text,
)
from sqlalchemy.pool import ConnectionPoolEntry

from codewitness.errors import InvalidSettings, StoreUnavailable
from codewitness.records import tables
from codewitness.runtime.data_folder import make_private_folder
from codewitness.settings import Settings

EMBEDDED_FILE = "records.db"
MOVED_FILE = "records.moved.db"
_MIGRATION_LOCK = 0x636F6465
_TRUSTED_IDLE_SECONDS = 0.5

logger = logging.getLogger(__name__)


class Database:
    """Safe to share between threads. Nothing connects until the first read or write."""

    def __init__(self, settings: Settings, *, file: Path | None = None, is_to_be_filled: bool = False) -> None:
        """`file` is an SQLite database to open in place of the one that the settings name."""
        self.settings = settings
        self.url = URL.create("sqlite", database=str(file)) if file else _url(settings)
        self.place = self.url.set(query={}).render_as_string(hide_password=True)
        self._is_to_be_filled = is_to_be_filled
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(self.url) if self.is_sqlite else _postgres_engine(self.url)
        self._migrated = False

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection on which each statement sees all that was committed before it."""
        self.migrate()
        with self._outages(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction, committed on leaving."""
        self.migrate()
        with self._transaction() as connection:
            yield connection

    @cached_property
    def installation(self) -> str:
        """A random id, which keeps apart installations that share a graph or vector server."""
        with self.read() as connection:
            return str(connection.scalar(select(tables.installation.c.id)))

    def migrate(self) -> None:
        """Bring the tables up to date. Several processes may do so at once."""
        if self._migrated:
            return
        make_home(self.settings)
        revision = self.revision()
        if not self._is_to_be_filled:
            self._check_folder(is_new=revision is None)
        if revision != tables.REVISION:
            self._upgrade()
        self._migrated = True

    def revision(self) -> str | None:
        """The last migration that was applied, or None if the database is new. This changes nothing."""
        if self.is_sqlite and not Path(str(self.url.database)).exists():
            return None
        with self._outages(), self.engine.connect() as connection:
            if not inspect(connection).has_table("alembic_version"):
                return None
            return str(connection.scalar(text("SELECT version_num FROM alembic_version")))

    @property
    def is_embedded(self) -> bool:
        own = self.settings.home / EMBEDDED_FILE
        return self.is_sqlite and Path(str(self.url.database)).resolve() == own.resolve()

    def insert_new(self, table: Table) -> Insert:
        """An INSERT that passes over rows which already exist."""
        dialect = import_module(f"sqlalchemy.dialects.{self.engine.dialect.name}")
        statement: Insert = dialect.insert(table).on_conflict_do_nothing()
        return statement

    def forget_old_pages(self) -> None:
        """SQLite leaves copies of rows that were just erased in its write-ahead log, and in pages that they left."""
        if self.is_sqlite:
            with self.read() as connection:
                connection.exec_driver_sql("VACUUM")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def ping(self) -> str:
        with self.read() as connection:
            connection.execute(select(tables.audit_head.c.seq))
            return f"{connection.dialect.name} {'.'.join(map(str, connection.dialect.server_version_info or ()))}"

    def close(self) -> None:
        self.engine.dispose()

    def _check_folder(self, *, is_new: bool) -> None:
        """An empty log verifies as intact, so it must not take the place of the data folder's own unnoticed."""
        home = self.settings.home
        if self.is_embedded and is_new and (home / MOVED_FILE).exists():
            raise InvalidSettings(f"The database of {home} was moved. Set CODEWITNESS_DATABASE_URL to where it went.")
        if not self.is_embedded and (home / EMBEDDED_FILE).exists() and not self._has_events():
            with closing(Database(self.settings, file=home / EMBEDDED_FILE)) as embedded:
                if embedded._has_events():
                    raise InvalidSettings(
                        f"The database at {self.place} is empty, while {home} holds an installation with its own. "
                        "Run `codewitness move-database` to bring it over, or set CODEWITNESS_HOME to a new folder."
                    )
        if is_new and (home / "cache").exists():
            logger.warning(
                "%s was in use before, but its database is gone, so a new and empty audit log begins at %s. "
                "`codewitness restore` loads a backup.",
                home,
                self.place,
            )

    def _has_events(self) -> bool:
        if self.revision() is None:
            return False
        with self._outages(), self.engine.connect() as connection:
            return bool(connection.scalar(select(tables.audit_head.c.seq)))

    def _upgrade(self) -> None:
        from filelock import FileLock

        # Alembic keeps its context in globals, and SQLite does not wait to change its journal mode.
        with FileLock(self.settings.home / "migration.lock"):
            if self.is_sqlite:
                with self._outages(), self.engine.connect() as connection:
                    # Source and attachments are written in half the time with large pages.
                    connection.exec_driver_sql("PRAGMA page_size=16384")
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            with self._transaction() as connection:
                if not self.is_sqlite:
                    connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
                if self.is_sqlite and not inspect(connection).get_table_names():
                    _create_tables(connection)
                else:
                    run_migrations(connection)

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self._outages(), self.engine.begin() as connection:
            # In SQLite, a deferred transaction that reads and then writes fails at once instead of waiting its turn.
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
            yield connection

    @contextmanager
    def _outages(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, exc.TimeoutError) as error:
            cause = getattr(error, "orig", error)
            is_outage = isinstance(error, exc.OperationalError | exc.InterfaceError | exc.TimeoutError)
            is_damage = type(cause) is sqlite3.DatabaseError
            if not (is_outage or is_damage):
                raise
            reason = str(cause).strip().partition("\n")[0]
            raise StoreUnavailable(f"The database at {self.place} cannot be used: {reason}") from None


def run_migrations(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(migrations_folder()).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise InvalidSettings(
            f"The database was written by a newer codewitness ({error}). Upgrade this installation."
        ) from None


def _create_tables(connection: Connection) -> None:
    """What the migrations make of an empty SQLite file. Importing Alembic would slow everyone's first command."""
    tables.metadata.create_all(connection, checkfirst=False)
    connection.execute(tables.installation.insert().values(id=os.urandom(6).hex(), last_fence=0))
    connection.execute(tables.audit_head.insert().values(id=1, seq=0, hash=tables.GENESIS))
    connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)"))
    connection.execute(text("INSERT INTO alembic_version VALUES (:revision)"), {"revision": tables.REVISION})


def make_home(settings: Settings) -> None:
    make_private_folder(settings.home)


def migrations_folder() -> Path:
    """The copy that the wheel carries, or the checkout's own."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "_migrations"
    return installed if installed.is_dir() else package.parents[1] / "migrations"


def _url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.home / EMBEDDED_FILE))
    try:
        url = make_url(settings.database_url)
    except (exc.ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise InvalidSettings("CODEWITNESS_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE.")


def _sqlite_engine(url: URL) -> Engine:
    arguments = {"timeout": 60, "isolation_level": None}
    engine = create_engine(url, connect_args=arguments, max_overflow=-1, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: Any) -> None:
        connection.execute("PRAGMA foreign_keys=ON")
        # Erased text must not linger in free pages.
        connection.execute("PRAGMA secure_delete=ON")

    return engine


def _postgres_engine(url: URL) -> Engine:
    arguments: dict[str, int | None] = {
        # A read is then one round trip, with no transaction around it. A write begins its own.
        "autocommit": True,
        # PgBouncer in transaction mode hands a session to other clients, whose prepared statements have the same names.
        "prepare_threshold": None,
    }
    if "connect_timeout" not in url.query:
        arguments["connect_timeout"] = 5
    engine = create_engine(url, connect_args=arguments, pool_size=10, max_overflow=10, hide_parameters=True)

    @event.listens_for(engine, "checkin")
    def note_time(_connection: Any, entry: ConnectionPoolEntry) -> None:
        entry.info["idle_since"] = time.monotonic()

    @event.listens_for(engine, "checkout")
    def try_if_idle(connection: Any, entry: ConnectionPoolEntry, _proxy: Any) -> None:
        """So that a restart of the server fails no later request. Trying every time would double the round trips."""
        if time.monotonic() - entry.info.pop("idle_since", math.inf) > _TRUSTED_IDLE_SECONDS:
            try:
                engine.dialect.do_ping(connection)
            except engine.dialect.loaded_dbapi.Error as error:
                raise exc.InvalidatePoolError from error

    return engine

"""The Neo4j driver, with its failures turned into ours."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError, TransientError

from codewitness.errors import CodewitnessError, InvalidSettings, QueryFailed, StoreUnavailable

_SCHEMES = {f"{protocol}{security}" for protocol in ("bolt", "neo4j") for security in ("", "+s", "+ssc")}
_OWN_TIMEOUT = 300
"""Seconds for one of the store's own statements."""


class Connection:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            port = parts.port or 7687
        except ValueError:
            raise _malformed() from None
        if parts.scheme not in _SCHEMES or not parts.hostname or parts.query or parts.fragment or "@" in parts.path:
            raise _malformed()
        self._address = f"[{parts.hostname}]:{port}" if ":" in parts.hostname else f"{parts.hostname}:{port}"
        self._database = unquote(parts.path.strip("/")) or None
        """None is the user's home database. Newer Aura instances have none named `neo4j`."""
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        """In a cluster, these make a member wait until it has all that this process has written or read."""
        self._driver = neo4j.GraphDatabase.driver(
            f"{parts.scheme}://{self._address}",
            auth=(unquote(parts.username), unquote(parts.password or "")) if parts.username else None,
            telemetry_disabled=True,
            notifications_min_severity="OFF",
            connection_timeout=5,
            connection_acquisition_timeout=15,
            # A connection that sat idle is tried before use, so a restart of the server fails no later query.
            liveness_check_timeout=1,
        )

    @contextmanager
    def session(self, *, write: bool = False) -> Iterator[neo4j.Session]:
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        try:
            with self._driver.session(
                database=self._database, default_access_mode=mode, fetch_size=-1, bookmark_manager=self._bookmarks
            ) as session:
                yield session
        except Neo4jError as error:
            raise self._translated(error, write=write) from error
        except (DriverError, OSError) as error:
            raise StoreUnavailable(
                f"Neo4j at {self._address} cannot be reached. Start it, or check CODEWITNESS_GRAPH_URL."
            ) from error

    def read(self, cypher: str, **parameters: Any) -> list[neo4j.Record]:
        with self.session() as session:
            return list(session.run(neo4j.Query(cypher, timeout=_OWN_TIMEOUT), parameters))

    def write(self, cypher: str, **parameters: Any) -> list[neo4j.Record]:
        """One statement as one transaction, so that a client that freezes holds no lock."""
        with self.session(write=True) as session:
            return list(session.run(neo4j.Query(cypher, timeout=_OWN_TIMEOUT), parameters))

    def close(self) -> None:
        self._driver.close()

    def _translated(self, error: Neo4jError, *, write: bool) -> CodewitnessError:
        code = error.code or ""
        if "Bookmark" in code:
            # The database was replaced or restored, so it will never reach what this process has seen.
            self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        if isinstance(error, AuthError) or code.endswith(("AuthenticationRateLimit", "CredentialsExpired")):
            return InvalidSettings(f"Neo4j at {self._address} refused the user and password of CODEWITNESS_GRAPH_URL.")
        is_down = isinstance(error, TransientError) or code.endswith(
            ("Terminated", "DatabaseNotFound", "InvalidBookmark")
        )
        if write or (is_down and "Memory" not in code):
            return StoreUnavailable(f"Neo4j at {self._address} failed: {error.message}")
        return QueryFailed(f"The graph engine could not run the query: {error.message}")


def _malformed() -> InvalidSettings:
    return InvalidSettings(
        "CODEWITNESS_GRAPH_URL must look like bolt://USER:PASSWORD@HOST:7687, "
        "with any of : / ? # @ % in the password percent-encoded."
    )

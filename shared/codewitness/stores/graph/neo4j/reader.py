"""Read-only queries under a deadline."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

import neo4j
from neo4j.exceptions import Neo4jError
from neo4j.graph import Node, Path, Relationship

from codewitness.errors import QueryFailed
from codewitness.stores.graph.neo4j.connection import Connection
from codewitness.stores.graph.results import plain, timed_out

_MAX_REMEMBERED_QUERIES = 1000

Row = dict[str, Any]


class ServerReader:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._read_only: set[str] = set()

    def query(self, cypher: str, parameters: Mapping[str, Any], timeout: float) -> list[Row]:
        """The server stops a query only at its next periodic check, so the caller waits on a thread of its own."""
        outcome: Future[list[Row]] = Future()
        connected = threading.Event()

        def work() -> None:
            try:
                outcome.set_result(self._query(cypher, parameters, timeout, connected))
            except BaseException as error:
                outcome.set_exception(error)
            connected.set()

        threading.Thread(target=work, name="neo4j-query", daemon=True).start()
        connected.wait()
        try:
            return outcome.result(timeout)
        except TimeoutError:
            raise timed_out(timeout) from None

    def _query(
        self, cypher: str, parameters: Mapping[str, Any], timeout: float, connected: threading.Event
    ) -> list[Row]:
        with self._connection.session() as session:
            try:
                # Beginning fails if the server is down, which must not be mistaken for a slow query.
                with session.begin_transaction(timeout=timeout) as transaction:
                    connected.set()
                    self._require_read_only(transaction, cypher, parameters)
                    return _rows(transaction, list(transaction.run(cypher, dict(parameters))))
            except Neo4jError as error:
                if "TimedOut" in (error.code or ""):
                    raise timed_out(timeout) from None
                raise
            except (UnicodeEncodeError, OverflowError, TypeError, ValueError) as error:
                raise QueryFailed(f"The query or a parameter holds a value that cannot be sent: {error}.") from None

    def _require_read_only(self, transaction: neo4j.Transaction, cypher: str, parameters: Mapping[str, Any]) -> None:
        if cypher in self._read_only:
            return
        if transaction.run(f"EXPLAIN {cypher}", dict(parameters)).consume().query_type != "r":
            raise QueryFailed("The graph engine does not class the query as read-only, so it was not run.")
        if len(self._read_only) >= _MAX_REMEMBERED_QUERIES:
            self._read_only.clear()
        self._read_only.add(cypher)


def _rows(transaction: neo4j.Transaction, records: list[neo4j.Record]) -> list[Row]:
    """An edge arrives with only Neo4j's ids of its ends, so rows that hold edges take a second pass."""
    ends: dict[str, str | None] = {}

    def convert(value: Any) -> Any:
        if isinstance(value, Node):
            return {**value, "label": next(iter(value.labels), None)}
        if isinstance(value, Relationship):
            source, target = (ends.setdefault(node.element_id) for node in value.nodes if node is not None)
            return {**value, "label": value.type, "from": source, "to": target}
        if isinstance(value, Path):
            return {"nodes": value.nodes, "relationships": value.relationships}
        return value.iso_format() if hasattr(value, "iso_format") else value

    def converted() -> list[Row]:
        return [{column: plain(value, convert) for column, value in dict(record).items()} for record in records]

    rows = converted()
    if not ends:
        return rows
    statement = "UNWIND $ends AS element MATCH (n) WHERE elementId(n) = element RETURN element, n.id"
    ends.update(transaction.run(statement, ends=list(ends)).values())  # type: ignore[arg-type]
    return converted()

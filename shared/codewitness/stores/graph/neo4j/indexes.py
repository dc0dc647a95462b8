"""The indexes that scoped queries and the store's own statements need."""

from __future__ import annotations

from codewitness.errors import StoreUnavailable
from codewitness.graph.model import SCOPE_PROPERTY
from codewitness.graph.vocabulary import SCHEMA
from codewitness.stores.graph.changes import INDEXED_PROPERTIES
from codewitness.stores.graph.neo4j.connection import Connection
from codewitness.stores.graph.neo4j.slots import FENCE, SLOT

_ATTEMPTS = 5


def ensure_indexes(connection: Connection) -> None:
    # Workers that start together on an empty server can deadlock, or both create the same index.
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            return _create_missing(connection)
        except StoreUnavailable:
            if attempt == _ATTEMPTS:
                raise
            connection.read("RETURN 1")
    return None


def _create_missing(connection: Connection) -> None:
    states = {index["name"]: index["state"] for index in connection.read("SHOW INDEXES YIELD name, state")}
    wanted = _statements()
    if missing := [statement for name, statement in wanted.items() if name not in states]:
        with connection.session(write=True) as session, session.begin_transaction() as transaction:
            for statement in missing:
                transaction.run(statement).consume()
    if any(states.get(name) != "ONLINE" for name in wanted):
        connection.write("CALL db.awaitIndexes(240)")


def _statements() -> dict[str, str]:
    """By the name of the index that each creates."""
    statements = {}
    for label, key in ((FENCE, "project"), (SLOT, "scope")):
        name = f"{label.strip('_').lower()}_{key}"
        statements[name] = f"CREATE CONSTRAINT {name} IF NOT EXISTS FOR (n:{label}) REQUIRE n.{key} IS UNIQUE"
    for label, node in SCHEMA.nodes.items():
        seconds = [[key] for key in INDEXED_PROPERTIES if key in (node.properties or ())]
        for keys in ([SCOPE_PROPERTY, *second] for second in [[], *seconds]):
            name = f"codewitness_{label.lower()}{'_'.join(keys)}"
            columns = ", ".join(f"n.{key}" for key in keys)
            statements[name] = f"CREATE INDEX {name} IF NOT EXISTS FOR (n:{label}) ON ({columns})"
    return statements

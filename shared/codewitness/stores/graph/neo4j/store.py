"""The graph store on a Neo4j server, which has one database and no snapshot isolation.

A project has two slots. A write patches the one that is not live, and a read counts only if its
slots bear the same stamps afterwards.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

from codewitness.errors import QueryFailed, QueryTimeout
from codewitness.graph.model import SCOPE_PROPERTY, Graph, GraphRef
from codewitness.graph.packing import Packed, Piece
from codewitness.graph.vocabulary import SCHEMA
from codewitness.settings import Settings
from codewitness.stores.graph.changes import Contents, short_hash
from codewitness.stores.graph.interface import ASIDE_SECONDS
from codewitness.stores.graph.neo4j.connection import Connection
from codewitness.stores.graph.neo4j.indexes import ensure_indexes
from codewitness.stores.graph.neo4j.reader import ServerReader
from codewitness.stores.graph.neo4j.slots import FENCE, FORMAT, SLOT, SlotWriter
from codewitness.stores.graph.results import gone, graph_from


class Neo4jStore:
    """A location is `SLOT-STAMP`, where the slot is `a`, `b` or one made for a graph written aside."""

    dialect: Literal["neo4j", "arcadedb"] = "neo4j"

    def __init__(self, settings: Settings, namespace: str = "") -> None:
        self._namespace = namespace
        self._connection = Connection(settings.graph_url or "")
        self._reader = ServerReader(self._connection)
        self._last_read: Sequence[GraphRef] = ()

    def write(self, graph: Graph | Packed, *, live: GraphRef | None, fence: int) -> GraphRef:
        return self._write(graph, _idle_slot(live), fence)

    def expect_write(self, *, live: GraphRef | None, fence: int) -> None:
        """There is nothing to do: the idle slot is waiting."""

    def expect_pieces(self, project: str, pieces: Mapping[str, Piece], *, fence: int) -> None:
        """The server is given nothing until the graph is whole."""

    def prepare_update(self, graph: Graph | Packed, *, live: GraphRef, fence: int) -> None:
        """Fill the idle slot if it holds no graph, so that even the first update is only a patch."""
        if not self._stamps([self._scope(live.project, _idle_slot(live))], from_leader=True):
            self.write(graph, live=live, fence=fence)

    def write_aside(self, graph: Graph) -> GraphRef:
        return self._write(graph, f"aside{os.urandom(6).hex()}", None)

    def has(self, ref: GraphRef) -> bool:
        return not self._missing([ref])

    def scopes(self, refs: Sequence[GraphRef]) -> list[str]:
        return [self._scope(ref.project, _slot_of(ref)) for ref in refs]

    def expect_read(self, refs: Sequence[GraphRef]) -> None:
        """The server is running already."""

    def read(
        self, refs: Sequence[GraphRef], cypher: str, parameters: Mapping[str, Any], *, timeout: float
    ) -> list[dict[str, Any]]:
        # Seeing the stamps first leaves a bookmark, so that no member of a cluster answers from a half-filled slot.
        if refs != self._last_read:
            self._require(refs)
            self._last_read = refs
        try:
            rows = self._reader.query(cypher, parameters, timeout)
        except QueryFailed as error:
            if not isinstance(error, QueryTimeout):
                self._require(refs)
            raise
        self._require(refs)
        return rows

    def load(self, ref: GraphRef) -> Graph:
        self._require([ref])
        [scope] = self.scopes([ref])
        nodes: list[Any] = []
        edges: list[Any] = []
        for label in SCHEMA.nodes:
            match = f"MATCH (n:{label} {{{SCOPE_PROPERTY}: $scope}})"
            nodes += self._connection.read(f"{match} RETURN '{label}', properties(n)", scope=scope)
            edges += self._connection.read(f"{match}-[e]->(m) RETURN type(e), n.id, m.id, properties(e)", scope=scope)
        self._require([ref])
        return graph_from(ref.project, nodes, edges)

    def drop(self, ref: GraphRef) -> None:
        SlotWriter(self._connection, self.scopes([ref])[0]).remove(_stamp_of(ref))

    def prune(self, project: str, keep: Collection[GraphRef]) -> None:
        """The idle slot stays while any graph is kept, since the next write patches it."""
        key = self._key(project)
        slots = f"MATCH (slot:{SLOT}) WHERE slot.scope STARTS WITH $key RETURN slot.scope, timestamp() - slot.taken"
        kept = self.scopes(list(keep))
        for scope, age_ms in self._connection.read(slots, key=key):
            if not keep or (scope not in kept and ".aside" in scope and age_ms > ASIDE_SECONDS * 1000):
                SlotWriter(self._connection, scope).remove()
        if not keep:
            self._connection.write(f"MATCH (fence:{FENCE} {{project: $key}}) DELETE fence", key=key)

    def ping(self) -> str:
        [(version, edition), *_] = self._connection.read("CALL dbms.components() YIELD versions, edition")
        return f"Neo4j {version[0]} ({edition})"

    def close(self) -> None:
        self._connection.close()

    def _key(self, project: str) -> str:
        return short_hash(f"{self._namespace}\0{project}")

    def _scope(self, project: str, slot: str) -> str:
        return f"{self._key(project)}.{slot}"

    def _write(self, graph: Graph | Packed, slot: str, fence: int | None) -> GraphRef:
        ensure_indexes(self._connection)
        writer = SlotWriter(self._connection, self._scope(graph.project, slot))
        contents = Contents(graph)
        writer.take(self._key(graph.project), fence)
        return GraphRef(graph.project, f"{slot}-{writer.fill(contents)}")

    def _stamps(self, scopes: list[str], *, from_leader: bool) -> dict[str, str]:
        """Of those slots that hold a whole graph."""
        statement = f"""
            MATCH (slot:{SLOT}) WHERE slot.scope IN $scopes AND slot.format = {FORMAT} RETURN slot.scope, slot.stamp"""
        run = self._connection.write if from_leader else self._connection.read
        return {scope: stamp for scope, stamp in run(statement, scopes=scopes) if stamp}

    def _missing(self, refs: Sequence[GraphRef]) -> list[GraphRef]:
        # A member of a cluster may lag behind another process's write. Only the leader can say that a graph is gone.
        return self._unstamped(refs, from_leader=False) and self._unstamped(refs, from_leader=True)

    def _unstamped(self, refs: Sequence[GraphRef], *, from_leader: bool) -> list[GraphRef]:
        scopes = self.scopes(refs)
        stamps = self._stamps(scopes, from_leader=from_leader)
        return [ref for ref, scope in zip(refs, scopes, strict=True) if stamps.get(scope) != _stamp_of(ref)]

    def _require(self, refs: Sequence[GraphRef]) -> None:
        if missing := self._missing(refs):
            raise gone(missing[0])


def _slot_of(ref: GraphRef) -> str:
    return ref.location.partition("-")[0]


def _stamp_of(ref: GraphRef) -> str:
    return ref.location.partition("-")[2]


def _idle_slot(live: GraphRef | None) -> str:
    return "b" if live and _slot_of(live) == "a" else "a"

"""What a graph store must do."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, Protocol

from codewitness.graph.model import Graph, GraphRef
from codewitness.graph.packing import Packed, Piece
from codewitness.settings import Settings

ASIDE_SECONDS = 86400
"""A graph written aside and not dropped within this time was left by a process that died."""


class GraphStore(Protocol):
    """Safe to share between threads. Raises `StoreUnavailable` when the engine cannot be reached."""

    dialect: Literal["neo4j", "arcadedb"]

    def write(self, graph: Graph | Packed, *, live: GraphRef | None, fence: int) -> GraphRef:
        """Store `graph` without disturbing `live`, writing only what differs where that is quicker.

        `fence` grows with each claim of the project. A writer with a lower one must not damage the
        work of a higher one, and may be stopped with `LeaseLost`.
        """

    def expect_write(self, *, live: GraphRef | None, fence: int) -> None:
        """While a graph is still being built, do the work of its `write` that does not depend on it."""

    def expect_pieces(self, project: str, pieces: Mapping[str, Piece], *, fence: int) -> None:
        """While the pieces are still being joined, begin a `write` of them that has no `live`."""

    def prepare_update(self, graph: Graph | Packed, *, live: GraphRef, fence: int) -> None:
        """Once `graph` is published as `live`, do any slow work that the next `write` would otherwise wait for."""

    def write_aside(self, graph: Graph) -> GraphRef:
        """Store a graph that will never be published, as replay needs. The caller drops it."""

    def has(self, ref: GraphRef) -> bool:
        """Whether the graph is in this store, whole and in today's format."""

    def scopes(self, refs: Sequence[GraphRef]) -> list[str]:
        """The values of `SCOPE_PROPERTY` that the nodes of these graphs carry."""

    def expect_read(self, refs: Sequence[GraphRef]) -> None:
        """While a question is still being understood, start the work that a first `read` would wait for."""

    def read(
        self, refs: Sequence[GraphRef], cypher: str, parameters: Mapping[str, Any], *, timeout: float
    ) -> list[dict[str, Any]]:
        """Run a query in a read-only session, and return plain JSON values, the same from every engine.

        A node is its properties and `label`. An edge is its properties, `label`, `from` and `to`.
        A path is `{"nodes": [...], "relationships": [...]}`. `SCOPE_PROPERTY` never shows.
        Raises `QueryTimeout`, `QueryFailed`, or `SnapshotGone` if a graph is missing or changed meanwhile.
        """

    def load(self, ref: GraphRef) -> Graph:
        """The nodes and edges as the engine holds them."""

    def drop(self, ref: GraphRef) -> None:
        """Remove one graph."""

    def prune(self, project: str, keep: Collection[GraphRef]) -> None:
        """Free what the project's other graphs hold, but not one being written. Keeping none removes all.

        A store may hold on to one more graph, as the base of the next `write`.
        """

    def ping(self) -> str:
        """The engine's name and version."""

    def close(self) -> None: ...


def open_graph_store(settings: Settings, namespace: str = "") -> GraphStore:
    """Neo4j if `GRAPH_URL` is set, or else the embedded engine.

    `namespace` keeps apart installations that share one server.
    """
    if settings.graph_url:
        from codewitness.stores.graph.neo4j.store import Neo4jStore

        return Neo4jStore(settings, namespace)
    from codewitness.stores.graph.arcadedb.store import ArcadeStore

    return ArcadeStore(settings)

"""The stores of one process, each opened when it is first needed."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from codewitness.records.database import Database
from codewitness.settings import Settings

if TYPE_CHECKING:
    from codewitness.stores.graph.interface import GraphStore
    from codewitness.stores.vector.interface import VectorStore


class Backends:
    """Safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.db = Database(settings)
        self._lock = threading.Lock()
        self._graph: GraphStore | None = None
        self._vectors: VectorStore | None = None

    @property
    def graph(self) -> GraphStore:
        from codewitness.stores.graph.interface import open_graph_store

        with self._lock:
            if self._graph is None:
                self._graph = open_graph_store(self.settings, self.db.installation)
            return self._graph

    @graph.setter
    def graph(self, store: GraphStore) -> None:
        """For one that was opened ahead, before any other is."""
        self._graph = store

    @property
    def vectors(self) -> VectorStore:
        from codewitness.stores.vector.interface import open_vector_store

        with self._lock:
            if self._vectors is None:
                self._vectors = open_vector_store(self.settings, self.db.installation)
            return self._vectors

    def close(self) -> None:
        with self._lock:
            for store in (self._graph, self._vectors, self.db):
                if store is not None:
                    store.close()
            self._graph = self._vectors = None

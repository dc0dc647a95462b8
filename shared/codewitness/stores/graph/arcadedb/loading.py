"""The bulk load of a graph, inside an engine process. It arrives packed, so the indexer is at once free again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from arcadedb._native.database import _call as native_call
from msgspec import Raw
from msgspec.json import encode

from codewitness.graph.model import SCOPE_PROPERTY, Edge, Graph, Node
from codewitness.graph.packing import Addition, Packed, Piece, unpack_nodes

_CHUNK = 2000

_Item = TypeVar("_Item")
_Labelled = TypeVar("_Labelled", Node, Edge)


class Load:
    """The pieces come first, since they are known while the rest of the graph is still being worked out."""

    def __init__(self, database: Any, project: str, max_edge_bytes: int) -> None:
        # Small batches die young, which spares the engine's garbage collector. Its threads cost more than they save.
        self._batch = database.graph_batch(
            use_wal=False,
            light_edges=False,
            edge_list_initial_size=64,
            batch_size=5000,
            commit_every=500,
            parallel_flush=False,
        )
        self._project = project
        self._max_edge_bytes = max_edge_bytes
        self._pieces: Mapping[str, Piece] = {}
        self._waiting: list[Edge] = []
        """For their targets."""
        self.rids: dict[str, str] = {}
        """By the ids of the nodes."""
        self.large: list[Edge] = []
        """The edges that are left out for their size."""

    def add_pieces(self, pieces: Mapping[str, Piece]) -> None:
        self._pieces = pieces
        self._add_nodes(node for piece in pieces.values() for node in unpack_nodes(piece.nodes))
        self._add_edges(Packed(Graph(self._project, [], []), pieces).edges(pieces))

    def finish(self, loose: Graph, additions: Sequence[Mapping[str, Addition]]) -> None:
        self._add_nodes(loose.nodes)
        waiting, self._waiting = self._waiting, []
        self._add_edges([*waiting, *loose.edges, *Packed(loose, self._pieces, additions).added_edges()])
        if self._waiting:
            raise ValueError(f"an edge leads to {self._waiting[0].target}, which is no node")
        self._batch.close()

    def _add_nodes(self, nodes: Iterable[Node]) -> None:
        chunks = ((label, chunk, self._rows_of(chunk)) for label, chunk in _by_label(nodes))
        for label, chunk, rows in _one_ahead(chunks):
            created = self._call("create_vertices", type=label, rows=rows)["rids"]
            self.rids.update(zip([node.id for node in chunk], created, strict=True))

    def _rows_of(self, nodes: list[Node]) -> Raw:
        return Raw(encode([{**node.properties, "id": node.id, SCOPE_PROPERTY: self._project} for node in nodes]))

    def _add_edges(self, edges: Iterable[Edge]) -> None:
        for arguments in _one_ahead(self._edge_arguments(label, chunk) for label, chunk in _by_label(edges)):
            self._call("new_edges", **arguments)

    def _edge_arguments(self, label: str, edges: list[Edge]) -> dict[str, Any]:
        rids, sources, targets, rows = self.rids, [], [], []
        for edge in edges:
            if edge.target not in rids:
                self._waiting.append(edge)
            elif len(row := encode(edge.properties)) > self._max_edge_bytes:
                self.large.append(edge)
            else:
                sources.append(rids[edge.source])
                targets.append(rids[edge.target])
                rows.append(row)
        return {"type": label, "src": sources, "dst": targets, "props": Raw(b"[%b]" % b",".join(rows))}

    def _call(self, operation: str, **arguments: Any) -> Any:
        # The public methods make this same call, after walking every value in Python: a quarter of a load's time.
        return native_call(operation, "arcadedb_n_gb", self._batch._gb, operation.encode(), encode(arguments))


def _one_ahead(items: Iterator[_Item]) -> Iterator[_Item]:
    """Makes each item while the engine, which does not hold the interpreter's lock, loads the one before."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


def _by_label(items: Iterable[_Labelled]) -> Iterator[tuple[str, list[_Labelled]]]:
    filling: defaultdict[str, list[_Labelled]] = defaultdict(list)
    for item in items:
        chunk = filling[item.label]
        chunk.append(item)
        if len(chunk) == _CHUNK:
            yield item.label, filling.pop(item.label)
    yield from filling.items()

"""Loading and patching a database that nobody reads yet, inside an engine process."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import arcadedb
import msgspec

from codewitness.graph.model import SCOPE_PROPERTY, Graph, Node
from codewitness.graph.packing import Addition, Piece
from codewitness.graph.vocabulary import SCHEMA
from codewitness.stores.graph.arcadedb.folders import GraphFolder
from codewitness.stores.graph.arcadedb.loading import Load
from codewitness.stores.graph.changes import OutgoingEdge, Patch

_EDGE_PAGE_BYTES = 14336
"""An insert scans the records of its page, and edges are tiny. The first 8 KB of any page are its header."""
_INDEXED = ("id", "name")
_SORTED = 'METADATA {"buildMode": "SORTED"}'
"""Sorting the keys first takes half the time of inserting them one by one."""
_WORTH_SORTING = 1000
"""Nodes of one label. A sorted index starts with half a megabyte in two more files."""


class Writer:
    _load: Load
    """Between `begin_load` and `finish_load`."""

    def __init__(self) -> None:
        self._database: Any = None

    def create(self, folder: str) -> None:
        self._database = arcadedb.create_database(folder)
        statements = [f"CREATE VERTEX TYPE `{label}`" for label in SCHEMA.nodes]
        statements += [f"CREATE EDGE TYPE `{label}` PAGESIZE {_EDGE_PAGE_BYTES}" for label in SCHEMA.relationships]
        self._script(statements)

    def open(self, folder: str) -> None:
        self._database = arcadedb.open_database(folder)

    def open_copy(self, live_path: str, path: str) -> None:
        """Gives a new folder a database that equals the live one."""
        live, folder = GraphFolder(Path(live_path)), GraphFolder(Path(path))
        if (patch := folder.take_spare_of(live)) is None:
            folder.copy_database_from(live)
        self.open(folder.database)
        if patch is not None:
            self.patch(patch)

    def close(self) -> None:
        self._database.close()

    def seal(self, path: str) -> None:
        """Done here, since a thread of the indexer's would wait for the interpreter after each system call."""
        GraphFolder(Path(path)).seal()

    def begin_load(self, project: str, pieces: bytes, max_edge_bytes: int) -> None:
        self._load = Load(self._database, project, max_edge_bytes)
        self._load.add_pieces(msgspec.msgpack.decode(pieces, type=dict[str, Piece]))

    def finish_load(self, rest: bytes) -> None:
        load = self._load
        del self._load
        load.finish(*msgspec.msgpack.decode(rest, type=tuple[Graph, list[dict[str, Addition]]]))
        for edge in load.large:
            with self._database.transaction():
                self._create_edge(edge.label, load.rids[edge.source], load.rids[edge.target], edge.properties)

    def index(self) -> None:
        statements = []
        for label in SCHEMA.nodes:
            mode = _SORTED if self._database.count_type(label) >= _WORTH_SORTING else ""
            for name in _INDEXED:
                statements.append(f"CREATE PROPERTY `{label}`.`{name}` STRING")
                statements.append(f"CREATE INDEX ON `{label}` (`{name}`) NOTUNIQUE {mode}")
        self._script(statements)

    def patch(self, encoded: bytes) -> None:
        scope, patch = msgspec.msgpack.decode(encoded, type=tuple[str, Patch])
        with self._database.transaction():
            for label, ids in patch.removed.items():
                for id in ids:
                    self._command(f"DELETE FROM {self._find(label, id)}")
            rids = [self._put_node(change.node, scope) for change in patch.changed]
            for rid, change in zip(rids, patch.changed, strict=True):
                self._put_links(rid, change.links)

    def _put_node(self, node: Node, scope: str) -> str:
        row = {**node.properties, "id": node.id, SCOPE_PROPERTY: scope}
        if rid := self._find(node.label, node.id):
            self._command(f"UPDATE {rid} CONTENT :row", {"row": row})
            return rid
        return str(self._command(f"CREATE VERTEX `{node.label}` CONTENT :row", {"row": row}).one().get_rid())

    def _put_links(self, source: str, links: list[OutgoingEdge]) -> None:
        """Edges that stay are updated in place, since removing one scans all the edges of its target."""
        wanted = {(link.label, link.target): link for link in links}
        leaving = f"SELECT @rid AS rid, @type AS label, @in.id AS target FROM (SELECT expand(outE()) FROM {source})"
        for edge in self._database.query("sql", leaving).to_list():
            link = wanted.pop((edge["label"], edge["target"]), None)
            if link is None:
                self._command(f"DELETE FROM {edge['rid']}")
            else:
                self._command(f"UPDATE {edge['rid']} CONTENT :row", {"row": link.properties})
        for link in wanted.values():
            self._create_edge(link.label, source, self._find(link.target_label, link.target), link.properties)

    def _create_edge(self, label: str, source: str, target: str | None, row: dict[str, Any]) -> None:
        self._command(f"CREATE EDGE `{label}` FROM {source} TO {target} CONTENT :row", {"row": row})

    def _find(self, label: str, id: str) -> str | None:
        row = self._database.query("sql", f"SELECT @rid AS rid FROM `{label}` WHERE id = :id", {"id": id}).first()
        return None if row is None else str(row.get("rid"))

    def _command(self, statement: str, *parameters: dict[str, Any]) -> Any:
        return self._database.command("sql", statement, *parameters)

    def _script(self, statements: list[str]) -> None:
        self._database.command("sqlscript", ";".join(statements))

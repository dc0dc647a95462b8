"""Read-only queries, inside an engine process."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import arcadedb

from codewitness.graph.vocabulary import SCHEMA
from codewitness.stores.graph.arcadedb.folders import GraphFolder
from codewitness.stores.graph.results import plain

MAX_OPEN_DATABASES = 4

_RID = r"#\d+:\d+"
_PATH = re.compile(rf"\({_RID}\)(?:<?-\[{_RID}\]->?\({_RID}\))*")
_NAMES_A_PATH = re.compile(r"=\s*(?:\w*shortest\w*\s*)?\(", re.IGNORECASE)


class Unreadable(Exception):
    """The database has the right checksums, and yet the engine cannot use it."""


class EmbeddedReader:
    def __init__(self) -> None:
        self._open: dict[str, Any] = {}

    def version(self) -> str:
        return str(arcadedb.__version__)

    def expect(self, folder: str) -> None:
        """Nobody waits for the reply, and the `open` before the query will report any failure."""
        with suppress(Exception):
            self.open(folder)

    def open(self, folder: str) -> None:
        """Make the database ready, and let go of those that were deleted or not used lately."""
        if GraphFolder(Path(folder).parent).stamp() is None:
            raise FileNotFoundError(f"{folder} is missing or damaged.")
        database = self._open.pop(folder, None)
        for other in list(self._open):
            if len(self._open) >= MAX_OPEN_DATABASES or not Path(other).is_dir():
                self.close(other)
        self._open[folder] = database or _opened(folder)

    def close(self, folder: str) -> None:
        if database := self._open.pop(folder, None):
            database.close()

    def query(self, folder: str, cypher: str, parameters: dict[str, Any]) -> list[dict[str, Any]]:
        database = self._open[folder]
        rows = database.query("opencypher", cypher, *([parameters] if parameters else [])).to_list()
        convert = _Records(database, paths=bool(_NAMES_A_PATH.search(cypher))).convert
        return [{column: plain(value, convert) for column, value in row.items()} for row in rows]

    def dump(self, folder: str) -> tuple[list[Any], list[Any]]:
        """Every node and edge, as `results.graph_from` takes them."""
        select = self._open[folder].query
        nodes, ids, edges = [], {}, []
        for label in SCHEMA.nodes:
            for row in select("sql", f"SELECT FROM `{label}`"):
                nodes.append((label, _properties(row.to_dict())))
                ids[row.get_rid()] = row.get("id")
        for label in SCHEMA.relationships:
            for row in select("sql", f"SELECT *, @out AS `@from`, @in AS `@to` FROM `{label}`").to_list():
                edges.append((label, ids[str(row["@from"])], ids[str(row["@to"])], _properties(row)))
        return nodes, edges


class _Records:
    """Completes the engine's records: an edge comes without its ends, and a path as a string of record ids."""

    def __init__(self, database: Any, *, paths: bool) -> None:
        self._database = database
        self._paths = paths
        self._found: dict[str, dict[str, Any] | None] = {}

    def convert(self, value: Any) -> Any:
        """A string or map that only looks like a record stays as it is."""
        if isinstance(value, dict) and re.fullmatch(_RID, str(value.get("@rid"))):
            if value.get("@type") in SCHEMA.nodes:
                return _properties(value) | {"label": value["@type"]}
            return self._record(value["@rid"]) or value
        if self._paths and isinstance(value, str) and _PATH.fullmatch(value):
            records = [self._record(rid) for rid in re.findall(_RID, value)]
            return {"nodes": records[::2], "relationships": records[1::2]} if all(records) else value
        return value

    def _record(self, rid: str) -> dict[str, Any] | None:
        if rid not in self._found:
            columns = "*, @type AS label, @out.id AS `from`, @in.id AS `to`"
            row = self._database.query("sql", f"SELECT {columns} FROM {rid}").first()
            self._found[rid] = row and _properties(row.to_dict())
        return self._found[rid]


def _opened(folder: str) -> Any:
    try:
        database = arcadedb.open_database(folder, read_only=True)
        types = {row.get("name") for row in database.query("sql", "SELECT name FROM schema:types")}
    except arcadedb.ArcadeDBError as error:
        raise Unreadable(str(error)) from error
    # With a damaged schema file the engine opens all the same, and every query would find nothing.
    if not types >= {*SCHEMA.nodes, *SCHEMA.relationships}:
        database.close()
        raise Unreadable("The database lacks some of the schema's types.")
    return database


def _properties(record: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in record.items() if name[0] != "@" and value is not None}

"""Looks names up in the index."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from codewitness.analyses.lookup import resources
from codewitness.analyses.symbols import Symbol, in_order, symbol_columns

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

NAMED_LABELS = ("Function", "Class", "Variable", "Module", "External", "EnvVar")

# Kept for one job only, since the keys are whatever users type.
_looked_up: WeakKeyDictionary[SnapshotReader, dict[str, list[Symbol]]] = WeakKeyDictionary()


def look_up(reader: SnapshotReader, names: Iterable[str]) -> dict[str, list[Symbol]]:
    """The symbols of each name, in one query for all that this job has not yet seen."""
    known = _looked_up.setdefault(reader, {})
    wanted = set(names)
    if missing := sorted(wanted - set(known)):
        cypher = " UNION ALL ".join(
            f"UNWIND $names AS wanted MATCH (n:{label} {{name: wanted}}) RETURN {symbol_columns('n')}"
            for label in NAMED_LABELS
        )
        found = in_order(map(Symbol.from_row, reader.query(cypher, {"names": missing})))
        known.update({name: [symbol for symbol in found if symbol.name == name] for name in missing})
    return {name: known[name] for name in wanted}


def named(reader: SnapshotReader, name: str) -> list[Symbol]:
    return look_up(reader, [name])[name]


def exists(reader: SnapshotReader, name: str) -> bool:
    """Whether a node of any label has this name."""
    others = (*resources.of_labels(reader, resources.RESOURCES), *folders(reader))
    return bool(named(reader, name)) or any(symbol.name == name for symbol in others)


def all_names(reader: SnapshotReader, labels: Collection[str]) -> list[str]:
    """Every name that these labels have. It scans the graph, so it is for names that were not found."""

    def of(label: str) -> list[str]:
        cypher = f"MATCH (n:{label}) RETURN DISTINCT n.name AS name"
        return reader.cached(f"names of {label}", lambda: [row["name"] for row in reader.query(cypher)])

    return sorted({name for label in NAMED_LABELS if label in labels for name in of(label)})


def externals_under(reader: SnapshotReader, prefix: str) -> list[Symbol]:
    """The externals of a package or module, itself included."""
    rows = reader.query(
        "MATCH (n:External) WHERE n.qualified_name = $name OR n.package = $name "
        "OR n.qualified_name STARTS WITH $dotted OR n.qualified_name STARTS WITH $scoped "
        f"RETURN {symbol_columns('n')}",
        {"name": prefix, "dotted": prefix + ".", "scoped": prefix + "::"},
    )
    return in_order(map(Symbol.from_row, rows))


def folder(project: str, path: str) -> Symbol:
    return Symbol(f"Folder:{path}", project, "Folder", path.rpartition("/")[2], path + "/", "folder", path)


def folders(reader: SnapshotReader) -> list[Symbol]:
    """Every folder that holds an indexed file."""

    def collect() -> list[Symbol]:
        found = []
        for snapshot in reader.snapshots:
            holders = {path.rpartition("/")[0] for path in reader.paths(snapshot.project)}
            paths = {str(each) for holder in holders for each in PurePosixPath(holder, "file").parents} - {"."}
            found += [folder(snapshot.project, path) for path in sorted(paths)]
        return found

    return reader.cached("folders", collect)


def modules_in(reader: SnapshotReader, folder: Symbol) -> list[Symbol]:
    """The modules directly in a folder."""
    rows = reader.query(
        f"MATCH (:Folder {{name: $name, path: $path}})-[:CONTAINS]->(n:Module) RETURN {symbol_columns('n')}",
        {"name": folder.name, "path": folder.path},
    )
    return in_order(symbol for symbol in map(Symbol.from_row, rows) if symbol.project == folder.project)


def around(reader: SnapshotReader, file: tuple[str, str], line: int) -> list[Symbol]:
    """The definitions that span a line of a file, given by project and path, innermost first."""
    project, path = file
    cypher = " UNION ALL ".join(
        f"MATCH (n:{label}) WHERE n.path = $path AND n.start_line <= $line AND $line <= n.end_line "
        f"RETURN {symbol_columns('n')}"
        for label in ("Function", "Class", "Variable", "Module")
    )
    rows = reader.query(cypher, {"path": path, "line": line})
    found = [symbol for symbol in in_order(map(Symbol.from_row, rows)) if symbol.project == project]
    return sorted(found, key=lambda symbol: (symbol.end_line or 0) - (symbol.start_line or 0))


def all_decorators(reader: SnapshotReader) -> list[str]:
    cypher = "MATCH (n:Class|Function) UNWIND n.decorators AS decorator RETURN DISTINCT decorator"
    return reader.cached("decorators", lambda: sorted(row["decorator"] for row in reader.query(cypher)))

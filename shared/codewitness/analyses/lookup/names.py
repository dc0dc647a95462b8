"""Looks names up in the index."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from codewitness.analyses.lookup import resources
from codewitness.analyses.symbols import Symbol, in_order, symbol_columns
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

NAMED_LABELS = ("Function", "Class", "Variable", "Module", "External", "EnvVar")


def named(reader: SnapshotReader, name: str) -> list[Symbol]:
    network = network_of(reader)
    symbols = (Symbol.from_vertex(network, vertex) for vertex in network.named(name))
    return in_order(symbol for symbol in symbols if symbol.label in NAMED_LABELS)


def spelled_out(reader: SnapshotReader, text: str) -> list[Symbol]:
    """By `path:qualified name`, to the letter. A name may hold anything, as the callback `<GET /a>` does."""
    network = network_of(reader)
    return [
        Symbol.from_vertex(network, at)
        for at, vertex in enumerate(network.vertices)
        if text.endswith(vertex.name) and text == f"{vertex.path}:{vertex.qualified_name}"
    ]


def exists(reader: SnapshotReader, name: str) -> bool:
    """Whether a node of any label has this name."""
    others = (*resources.of_labels(reader, resources.RESOURCES), *folders(reader))
    return bool(named(reader, name)) or any(symbol.name == name for symbol in others)


def all_names(reader: SnapshotReader, labels: Collection[str]) -> list[str]:
    """Every name that these labels have. It scans the graph, so it is for names that were not found."""
    wanted = set(NAMED_LABELS).intersection(labels)
    return sorted({vertex.name for vertex in network_of(reader).vertices if vertex.label in wanted})


def externals_under(reader: SnapshotReader, prefix: str) -> list[Symbol]:
    """The externals of a package or module, itself included."""
    rows = reader.query(
        "MATCH (n:External) WHERE n.qualified_name = $name OR n.package = $name "
        "OR n.qualified_name STARTS WITH $dotted OR n.qualified_name STARTS WITH $scoped "
        f"RETURN {symbol_columns('n')}",
        {"name": prefix, "dotted": prefix + ".", "scoped": prefix + "::"},
    )
    return in_order(map(Symbol.from_row, rows))


def imported_as(reader: SnapshotReader, name: str) -> list[Symbol]:
    """The outside modules whose path ends in the name, as `golang.org/x/crypto/bcrypt` does."""
    network = network_of(reader)
    outside = reader.cached("externals", lambda: network.labelled("External"))
    return [Symbol.from_vertex(network, at) for at in outside if network.vertices[at].name.endswith(f"/{name}")]


def packages_with(reader: SnapshotReader, word: str) -> list[str]:
    """The outside packages that have a word as a whole part of their name, as `io.grpc` and `@grpc/grpc-js` do."""
    cypher = "MATCH (n:External) WHERE n.package IS NOT NULL RETURN DISTINCT n.package AS package"
    packages = reader.cached("packages", lambda: sorted(row["package"] for row in reader.query(cypher)))
    whole = [each for each in packages if word.lower() in re.split("[./@:]", each.lower())]
    return whole or [each for each in packages if word.lower() in re.split(r"[./@:]|[-_]sdk|\.?js$", each.lower())]


def folder(project: str, path: str) -> Symbol:
    return Symbol(f"Folder:{path}", project, "Folder", path.rpartition("/")[2], path + "/", "folder", path)


def folders(reader: SnapshotReader) -> list[Symbol]:
    """Every folder that holds an indexed file."""

    def collect() -> list[Symbol]:
        found = []
        for snapshot in reader.snapshots:
            holders = {tuple(path.split("/")[:-1]) for path in reader.paths(snapshot.project)}
            paths = {"/".join(parts[: depth + 1]) for parts in holders for depth in range(len(parts))}
            found += [folder(snapshot.project, path) for path in sorted(paths)]
        return found

    return reader.cached("folders", collect)


def modules_in(reader: SnapshotReader, folder: Symbol) -> list[Symbol]:
    """The modules directly in a folder."""
    rows = reader.about(folder.project).query(
        f"MATCH (:Folder {{name: $name, path: $path}})-[:CONTAINS]->(n:Module) RETURN {symbol_columns('n')}",
        {"name": folder.name, "path": folder.path},
    )
    return in_order(map(Symbol.from_row, rows))


def around(reader: SnapshotReader, file: tuple[str, str], line: int) -> list[Symbol]:
    """The definitions that span a line of a file, given by project and path, innermost first."""
    project, path = file
    cypher = " UNION ALL ".join(
        f"MATCH (n:{label}) WHERE n.path = $path AND n.start_line <= $line AND $line <= n.end_line "
        f"RETURN {symbol_columns('n')}"
        for label in ("Function", "Class", "Variable", "Module")
    )
    rows = reader.about(project).query(cypher, {"path": path, "line": line})
    found = in_order(map(Symbol.from_row, rows))
    return sorted(found, key=lambda symbol: (symbol.end_line or 0) - (symbol.start_line or 0))


def all_decorators(reader: SnapshotReader) -> list[str]:
    cypher = "MATCH (n:Class|Function) UNWIND n.decorators AS decorator RETURN DISTINCT decorator"
    return reader.cached("decorators", lambda: sorted(row["decorator"] for row in reader.query(cypher)))

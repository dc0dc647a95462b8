"""A project at a glance."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.listing import answer_from_query
from codewitness.analyses.query.terms import SORTS
from codewitness.analyses.symbols import Symbol, counted, listed
from codewitness.answer import Answer, Row
from codewitness.graph.vertices import Vertex
from codewitness.snapshot.network import Network, network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_MOST_IMPORTED = """MATCH (n:Module)<-[:IMPORTS]-(importer:Module) WHERE NOT n.is_test
{where}WITH n, count(importer) AS importers
RETURN n.name AS name, n.qualified_name AS qualified_name, 'module' AS kind, n.path AS path,
  n.start_line AS start_line, n.end_line AS end_line, n.project AS project, importers
ORDER BY importers DESC, project, path LIMIT 10"""


def overview(reader: SnapshotReader, arguments: Arguments) -> Answer:
    network, only = network_of(reader), Filter(reader, arguments.only)
    kept = [vertex for number, vertex in enumerate(network.vertices) if only.keeps(number)]
    modules = [vertex for vertex in kept if vertex.label == "Module"]
    contents = [counted(_how_many(network, only, kind), kind) for kind in ("class", "function", "route")]
    packages = {network.vertices[number].name for number in network.labelled("Package")}
    unread = sum((Counter(each.summary.get("unread", {})) for each in reader.snapshots), Counter[str]())

    def prose(rows: list[Row]) -> str:
        parts = {
            "Source": listed(_languages(modules)),
            "Not parsed": listed(f"{count:,} {suffix}" for suffix, count in unread.most_common()),
            "Contents": listed([*contents, counted(sum(module.is_test for module in modules), "test file")]),
            "Files in each top folder": listed(_top_folders(modules)),
            "Declared dependencies": listed(sorted(packages), 20),
            "Most imported": listed(f"{row['path']} ({row['importers']})" for row in rows),
        }
        return "\n".join(f"{heading}: {text}." for heading, text in parts.items() if text)

    where = only.where("n", ("Module",))
    cypher = _MOST_IMPORTED.format(where=where.cypher)
    answer = answer_from_query(reader, cypher, where.parameters, prose, only.caveats)
    return only.gap_check().all_of(("Module", "IMPORTS"), only.covers).qualify(answer)


def _how_many(network: Network, only: Filter, kind: str) -> int:
    """As a question would count them: an alias is no class, and overloads are one function."""
    labels, kinds = SORTS[kind]
    symbols = (Symbol.from_vertex(network, vertex) for vertex in network.labelled(*labels) if only.keeps(vertex))
    return len({symbol.identity for symbol in symbols if not kinds or symbol.kind in kinds})


def _languages(modules: Sequence[Vertex]) -> list[str]:
    files, lines = Counter(module.language for module in modules), Counter[str | None]()
    for module in modules:
        lines[module.language] += module.end_line or 0
    sizes = {name: "1 line" if size == 1 else f"{size:,} lines" for name, size in lines.most_common()}
    return [f"{counted(files[name], 'file')} of {name} ({size})" for name, size in sizes.items()]


def _top_folders(modules: Sequence[Vertex]) -> list[str]:
    paths = (module.path or "" for module in modules)
    folders = Counter(path.partition("/")[0] for path in paths if "/" in path)
    return [f"{folder}/ ({files})" for folder, files in folders.most_common()]


OVERVIEW = Analysis(
    "overview",
    "A project's size, languages, dependencies and most imported modules.",
    Arguments,
    overview,
    lambda _: "Give an overview of the project.",
)

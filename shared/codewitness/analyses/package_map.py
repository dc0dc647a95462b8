"""The folders and files in a folder, and how they import one another."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import ChainEdge, Hit, answer_with
from codewitness.analyses.query.form import Text
from codewitness.analyses.symbols import Symbol, counted
from codewitness.answer import Answer
from codewitness.errors import InvalidInput, NotFound
from codewitness.snapshot.network import Arc, network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_BULK = 0.6


class InFolder(Arguments, frozen=True):
    folder: Annotated[Text | None, Meta(description="`.` is the root. By default, where most of the code is.")] = None


def package_map(reader: SnapshotReader, arguments: InFolder) -> Answer:
    if len(reader.snapshots) != 1:
        raise InvalidInput("Folders belong to one project. Name only that one.")
    network, only = network_of(reader), Filter(reader, arguments.only)
    modules = (each for each in network.labelled("Module") if only.keeps(each) and not network.vertices[each].is_test)
    paths = {module: network.vertices[module].path or "" for module in modules}
    folder = _bulk_of(paths.values(), _prefix(arguments.folder or ""), 1 if arguments.folder else _BULK)
    parts = {module: _part_of(path, folder) for module, path in paths.items() if path.startswith(folder)}
    if folder and not parts:
        raise NotFound(f"The folder {folder!r:.200} holds no indexed source, apart from tests.")

    imports: dict[tuple[str, str], list[Arc]] = defaultdict(list)
    for arc in (arc for module in parts for arc in network.outgoing(module, "IMPORTS")):
        if arc.target in parts and parts[arc.target] != parts[arc.source]:
            imports[parts[arc.source], parts[arc.target]].append(arc)
    files = Counter(parts.values())
    first_modules = {part: module for module, part in reversed(parts.items())}

    def hit(part: str, module: int, imported: str | None, arcs: list[Arc]) -> Hit:
        count = len({arc.source for arc in arcs})
        columns = {"package": part, "files": files[part], "imports": imported, "count": count}
        return Hit(Symbol.from_vertex(network, module), columns, [ChainEdge.of(network, arc) for arc in arcs[:1]])

    hits = [hit(part, arcs[0].source, imported, arcs) for (part, imported), arcs in imports.items()]
    importing = {part for part, _ in imports}
    hits += [hit(part, module, None, []) for part, module in first_modules.items() if part not in importing]
    hits.sort(key=lambda each: (-each.columns["count"], each.columns["package"], each.columns["imports"] or ""))
    dependencies = counted(len(imports), "dependency") if imports else "no dependencies"
    prose = (
        f"Outside tests, {f'`{folder}`' if folder else 'the project'} has {counted(len(parts), 'source file')}. "
        f"It has {dependencies} between the folders and files at its top level."
    )
    answer = answer_with(reader, hits[: reader.row_limit], len(hits), prose, only.caveats)
    return only.gap_check().all_of(("IMPORTS",), lambda _, gap: gap.path.startswith(folder)).qualify(answer)


def _prefix(folder: str) -> str:
    """What the paths in it begin with."""
    return "".join(f"{name}/" for name in folder.split("/") if name not in ("", "."))


def _part_of(path: str, folder: str) -> str:
    """The file itself, or else the folder's subfolder that holds it, with a final slash."""
    name, slash, _ = path.removeprefix(folder).partition("/")
    return folder + name + slash


def _bulk_of(paths: Collection[str], folder: str, share: float) -> str:
    """Goes down from a folder for as long as one subfolder holds that share of its files."""
    while sizes := Counter(_part_of(path, folder) for path in paths if path.startswith(folder)):
        [(largest, size)] = sizes.most_common(1)
        if size < share * sizes.total() or not largest.endswith("/"):
            break
        folder = largest
    return folder


def _question(asked: InFolder) -> str:
    return f"Map the packages in `{asked.folder}`." if asked.folder else "Map the packages."


PACKAGE_MAP = Analysis(
    "package_map",
    "The folders and files in a folder, and how many files of each import each other one.",
    InFolder,
    package_map,
    _question,
    by_name_only=True,
)

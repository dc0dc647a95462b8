"""The map of a folder, from the rows of `package_map`."""

from __future__ import annotations

from collections import Counter
from posixpath import basename
from typing import NamedTuple

from codewitness.answer import Row
from codewitness_api.viewer.addresses import analysis_url, related
from codewitness_api.viewer.graphs import Edge, Graph, Node
from codewitness_api.viewer.presenting import Presenter
from codewitness_api.viewer.site import pages
from codewitness_api.viewer.wording import counted

_MOST_NODES = 36
_MOST_DEPENDENCIES = 24


class Dependency(NamedTuple):
    name: str
    files: int
    url: str | None
    """Lists the files that import it, with their lines."""


class Package(NamedTuple):
    path: str
    name: str
    files: int
    url: str | None
    imports: list[Dependency]


@pages.app_template_global()
def packages_of(presenter: Presenter) -> dict[str, Package]:
    """By path, the largest first."""
    packages: dict[str, Package] = {}
    for row in sorted(presenter.record.rows, key=lambda row: -row["files"]):
        path = row["package"]
        page = presenter.page_of({"qualified_name": path, "path": path, "kind": _kind(path)})
        package = packages.setdefault(path, Package(path, _name(path), row["files"], page, []))
        if row["imports"]:
            package.imports.append(Dependency(_name(row["imports"]), row["count"], _importers_url(presenter, row)))
    return packages


@pages.app_template_global()
def folders_above(rows: list[Row]) -> list[tuple[str, str]]:
    """The name and path of each folder down to the one that is mapped."""
    names = rows[0]["package"].rstrip("/").split("/")[:-1] if rows else []
    return [(name, "/".join(names[: at + 1])) for at, name in enumerate(names)]


def package_graph(presenter: Presenter) -> Graph:
    graph, packages = Graph(_MOST_NODES), packages_of(presenter)

    def node(path: str) -> Node:
        # A cut record may lack the package's own row.
        known = packages.get(path)
        detail = counted(known.files, "file") if known and _kind(path) == "folder" else ""
        return Node(_name(path), detail, known.url if known else None)

    rows = [row for row in presenter.record.rows if row["imports"]]
    for row in _each_in_turn(rows)[:_MOST_DEPENDENCIES]:
        edge = Edge(row["package"], row["imports"], "imports", url=_importers_url(presenter, row))
        graph.take([(edge, node(row["package"]), node(row["imports"]))])
    if len(rows) > len(graph.edges):
        graph.left_out = f"The graph shows {len(graph.edges)} of {len(rows):,} dependencies, favouring the heaviest."
    return graph


def _each_in_turn(rows: list[Row]) -> list[Row]:
    """Every package's heaviest dependency, then its second, and so on. Of equals, the most imported is first."""
    importers, turns = Counter(row["imports"] for row in rows), Counter[str]()

    def turn(row: Row) -> int:
        turns[row["package"]] += 1
        return turns[row["package"]]

    return sorted(sorted(rows, key=lambda row: (-row["count"], -importers[row["imports"]])), key=turn)


def _kind(path: str) -> str:
    return "folder" if path.endswith("/") else "module"


def _name(path: str) -> str:
    return basename(path.rstrip("/")) + ("/" if path.endswith("/") else "")


def _importers_url(presenter: Presenter, row: Row) -> str | None:
    def files(path: str) -> Row:
        form: Row = {"kind": "module", "symbol": path, "where": []}
        if _kind(path) == "folder":
            form = related("module", "within", {"kind": "folder", "symbol": f"./{path}"})
            form["where"].append({"op": "not", "condition": {"op": "has", "property": "is_test"}})
        return form

    form = files(row["package"])
    form["where"].append({"op": "related", "relation": "imports", "to": files(row["imports"])})
    return analysis_url("find", presenter.projects, form=form)

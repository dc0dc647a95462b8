"""The maps of services and of packages, from the rows of `system_map` and `package_map`."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from posixpath import basename
from typing import NamedTuple

from codewitness.answer import Row
from codewitness_api.viewer.addresses import analysis_url, related
from codewitness_api.viewer.graphs import Edge, Graph, Link, Node
from codewitness_api.viewer.presenting import Presenter
from codewitness_api.viewer.site import pages
from codewitness_api.viewer.wording import counted

_MOST_NODES = 36
_MOST_DEPENDENCIES = 24
_VERBS = {
    "requests": "calls",
    "uses": "uses",
    "publishes": "publishes to",
    "consumes": "is consumed by",
    "reads": "reads",
    "writes": "writes",
    "maps": "has",
}
"""In the order in which they claim room in the drawing."""


@dataclass
class Service:
    project: str
    name: str
    anchor: str
    folder: str | None = None
    routes: list[Row] = field(default_factory=list)
    calls: dict[tuple[str, str], list[Row]] = field(default_factory=lambda: defaultdict(list))
    """By the receiver's project and name."""
    topics: list[Row] = field(default_factory=list)
    tables: list[Row] = field(default_factory=list)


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
def services_of(rows: list[Row]) -> dict[tuple[str, str], Service]:
    """By project and name."""
    services: dict[tuple[str, str], Service] = {}

    def service(project: str, name: str) -> Service:
        return services.setdefault((project, name), Service(project, name, f"service-{len(services) + 1}"))

    for row in rows:
        own = service(row["project"], row["service"])
        match row["role"]:
            case "service":
                own.folder = row["path"]
            case "serves":
                own.routes.append(row)
            case "requests" | "uses":
                service(row["to_project"], row["to_service"])
                own.calls[row["to_project"], row["to_service"]].append(row)
            case "publishes" | "consumes":
                own.topics.append(row)
            case _:
                own.tables.append(row)
    return dict(sorted(services.items()))


@pages.app_template_filter()
def without_package(key: str) -> str:
    """`Carts/Add` for the rpc `/shop.v1.Carts/Add`. Any other key stays as it is."""
    found = re.fullmatch(r"(?:GRPC )?/(?:\w+\.)*(\w+/\w+)", key)
    return found[1] if found else key


def system_graph(presenter: Presenter) -> Graph:
    graph, services = Graph(_MOST_NODES), services_of(presenter.record.rows)
    links = sorted(_system_links(presenter, services), key=lambda link: list(_VERBS.values()).index(link[0].verb))
    for edge, source, target in links:
        # A model says no more than a query of the same table does.
        if edge.verb != "has" or (edge.source, edge.target) not in graph.edges:
            graph.take([(edge, source, target)])
    if (pairs := len({(edge.source, edge.target) for edge, _, _ in links})) > len(graph.edges):
        graph.left_out = f"It shows {len(graph.edges):,} of {pairs:,} arrows. All are listed below."
    return graph


def _system_links(presenter: Presenter, services: dict[tuple[str, str], Service]) -> Iterator[Link]:
    def node(service: Service) -> Node:
        project = service.project if len(presenter.projects) > 1 else ""
        routes = counted(len(service.routes), "route") if service.routes else ""
        return Node(service.name, ", ".join(filter(None, [project, routes])), f"#{service.anchor}")

    for key, service in services.items():
        for other, rows in service.calls.items():
            for row in rows:
                edge = Edge(key, other, _VERBS[row["role"]], url=f"#{service.anchor}-{services[other].anchor}")
                yield edge, node(service), node(services[other])
        for kind, rows in (("topic", service.topics), ("table", service.tables)):
            for row in rows:
                # A topic is the same in every project, and a table is not.
                end = (kind, row["key"], service.project if kind == "table" else None)
                url = presenter.page_of({"qualified_name": row["key"], "kind": kind, "project": end[2]})
                resource = Node(row["key"], kind, url, kind)
                edge = Edge(key, end, _VERBS[row["role"]], url=presenter.url_of_lines(row, [row["line"]]))
                if row["role"] == "consumes":
                    yield edge._replace(source=end, target=key), resource, node(service)
                else:
                    yield edge, node(service), resource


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
        graph.left_out = f"It shows {len(graph.edges)} of {len(rows):,} dependencies, the heaviest of each first."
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

"""The map of services, from the rows of `system_map`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from codewitness.answer import Row
from codewitness_api.viewer.graphs import Edge, Graph, Link, Node
from codewitness_api.viewer.presenting import Presenter
from codewitness_api.viewer.site import pages
from codewitness_api.viewer.wording import counted

_MOST_NODES = 36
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
        graph.left_out = f"The graph shows {len(graph.edges):,} of {pairs:,} arrows. All are listed below."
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

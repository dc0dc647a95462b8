"""Collects nodes and edges, so that each is made once however often it is found."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from codewitness.graph import CallCounts, Edge, Graph, Node, UnresolvedCall
from codewitness.resolve.model import File
from codewitness.resolve.values import Site


class GraphBuilder:
    """An extension pass gets this once every file is linked. `file.policy` evaluates the file's expressions."""

    def __init__(self, project: str, files: Mapping[str, File], manifests: Mapping[str, str]) -> None:
        self.project = project
        self.project_id = "Project:"
        self.files = files
        self.manifests = manifests
        self.nodes: dict[str, Node] = {}
        self.edges: dict[tuple[str, str, str], Edge] = {}

    def node(self, label: str, key: str, name: str, **properties: Any) -> str:
        """Adds a node unless it is there, and gives its id."""
        node_id = f"{label}:{key}"
        if node_id not in self.nodes:
            self.nodes[node_id] = Node(node_id, label, {"project": self.project, "name": name, **properties})
        return node_id

    def external(self, file: File, name: str) -> str:
        node_id = f"External:{name}"
        if node_id not in self.nodes:
            policy = file.policy
            package = policy.package_name(name)
            short = name if name == package else name.rpartition(policy.separator)[2] or name
            self.node("External", name, short, qualified_name=name, package=package)
        return node_id

    def edge(self, label: str, source: str, target: str, line: int = 0, resolution: str = "") -> None:
        """Adds an edge, or a line to it. One exact site makes the whole edge exact."""
        edge = self.edges.get((label, source, target))
        if edge is None:
            properties: dict[str, Any] = {"lines": [line]} if line else {}
            if resolution:
                properties["resolution"] = resolution
            self.edges[label, source, target] = Edge(label, source, target, properties)
        elif line:
            lines = edge.properties["lines"]
            if line != lines[-1]:
                lines.append(line)
            if resolution == "exact":
                edge.properties["resolution"] = resolution

    def bind(self, file: File, index: int, site: Site) -> None:
        """Records what a call is bound to. An extension pass may bind one that was left unknown."""
        file.sites[index] = site
        caller, line = file.caller_id(index), file.exprs[index].line
        resolution = "inferred" if site.inferred else "exact"
        for function in site.functions:
            if function.is_node:
                self.edge("CALLS", caller, function.id, line, resolution)
        for made in site.classes:
            if made.is_node:
                self.edge("INSTANTIATES", caller, made.id, line, resolution)
        for name in site.externals:
            if name:
                self.edge("CALLS", caller, self.external(file, name), line, resolution)

    def graph(self) -> Graph:
        counts, unresolved = CallCounts(), set()
        for file in self.files.values():
            for index, site in file.sites.items():
                if site.functions or site.classes:
                    counts.bound += 1
                elif site.externals:
                    counts.external += 1
                else:
                    counts.unknown += 1
                    if name := file.callee_name(index):
                        unresolved.add(UnresolvedCall(name, file.path, file.exprs[index].line, file.caller_id(index)))
        for edge in self.edges.values():
            if len(lines := edge.properties.get("lines", ())) > 1:
                edge.properties["lines"] = sorted(set(lines))
        return Graph(self.project, list(self.nodes.values()), list(self.edges.values()), sorted(unresolved), counts)

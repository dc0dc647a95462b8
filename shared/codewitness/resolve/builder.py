"""Collects nodes and edges, so that each is made once however often it is found."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from codewitness.graph.facts import CALLING_OPS
from codewitness.graph.gaps import Gap
from codewitness.graph.model import CallCounts, Edge, Node, UnresolvedCall
from codewitness.graph.packing import Homes, Piece, unpack_ids, unpack_nodes
from codewitness.graph.ports import Ports
from codewitness.resolve.dispatch import skips_overrides
from codewitness.resolve.flow.summary import Summary
from codewitness.resolve.gaps import unresolved_call
from codewitness.resolve.model import File
from codewitness.resolve.values import Site

_OWN_LABELS = frozenset({"Module", "Class", "Function", "Variable"})


class Part(msgspec.Struct, array_like=True):
    """One file's share of the graph."""

    nodes: list[Node]
    """Those that other files may name too, such as externals."""
    edges: list[Edge]
    """Those that leave no node of the piece."""
    unresolved: list[UnresolvedCall]
    calls: CallCounts
    gaps: list[Gap]
    findings: list[bytes]
    """Those of each extension, encoded."""
    piece: Piece | None = None
    summary: Summary | None = None


class GraphBuilder:
    def __init__(self, project: str, manifests: Mapping[str, str]) -> None:
        self.project = project
        self.project_id = "Project:"
        self.manifests = manifests
        self.nodes: dict[str, Node] = {}
        self.edges: dict[tuple[str, str, str], Edge] = {}
        self.ports = Ports()
        """Only a join step adds to them."""
        self._included: list[Edge] = []
        self._pieces: dict[str, Piece] = {}
        self._homes = Homes(self._pieces)
        self._unresolved: list[UnresolvedCall] = []
        self._calls = CallCounts()
        self._gaps: set[Gap] = set()

    def node(self, label: str, key: str, name: str, /, **properties: Any) -> str:
        """Adds a node unless it is there, and gives its id."""
        node_id = f"{label}:{key}"
        if node_id not in self.nodes:
            self.nodes[node_id] = Node(node_id, label, {"project": self.project, "name": name, **properties})
        return node_id

    def has(self, node_id: str) -> bool:
        """`nodes` lacks the modules and symbols of the parts that were included."""
        return node_id in self.nodes or self._homes.get(node_id) is not None

    def properties(self, node_id: str) -> dict[str, Any]:
        """Of a node that it has. For a module or symbol this unpacks a file, so it is for the few."""
        if (home := self._homes.get(node_id)) is None:
            return self.nodes[node_id].properties
        return next(node.properties for node in unpack_nodes(self._pieces[home].nodes) if node.id == node_id)

    def ids_by_path(self, wanted: Callable[[str], bool]) -> dict[str, list[str]]:
        """The modules and symbols of those of the included parts whose paths are wanted."""
        return {path: unpack_ids(piece.ids) for path, piece in self._pieces.items() if wanted(path)}

    def external(self, file: File, name: str) -> str:
        node_id = f"External:{name}"
        if node_id not in self.nodes:
            policy = file.policy
            package = policy.package_name(name)
            short = name if name == package else name.rpartition(policy.separator)[2] or name
            self.node("External", name, short, qualified_name=name, package=package)
        return node_id

    def edge(
        self, label: str, source: str, target: str, line: int = 0, resolution: str = "", skips_overrides: bool = False
    ) -> None:
        """Adds an edge, or a line to it. It is exact if one site is, and skips overrides if every site does."""
        edge = self.edges.get((label, source, target))
        if edge is None:
            properties: dict[str, Any] = {"lines": [line]} if line else {}
            if resolution:
                properties["resolution"] = resolution
            if skips_overrides:
                properties["skips_overrides"] = True
            self.edges[label, source, target] = Edge(label, source, target, properties)
        elif line:
            lines = edge.properties["lines"]
            if line > lines[-1]:
                lines.append(line)
            elif lines[place := bisect_left(lines, line)] != line:
                lines.insert(place, line)
            if resolution == "exact":
                edge.properties["resolution"] = resolution
            if not skips_overrides:
                edge.properties.pop("skips_overrides", None)

    def gap(self, gap: Gap) -> None:
        self._gaps.add(gap)

    def bind(self, file: File, index: int, site: Site) -> None:
        """Records what a call is bound to. An extension pass may bind one that was left unknown."""
        file.sites[index] = site
        self.link(file, index, site)

    def link(self, file: File, index: int, site: Site) -> None:
        """Adds the edges of a call, or of another expression that runs something."""
        expr = file.exprs[index]
        caller, line = file.caller_id(index), expr.line
        resolution = "inferred" if site.inferred else "exact"
        for function in site.functions:
            if function.is_node:
                is_fixed = expr.op in CALLING_OPS and skips_overrides(file, expr.parts[0], function)
                self.edge("CALLS", caller, function.id, line, resolution, is_fixed)
        for made in site.classes:
            if made.is_node:
                self.edge("INSTANTIATES", caller, made.id, line, resolution)
        for name in site.externals:
            if name:
                self.edge("CALLS", caller, self.external(file, name), line, resolution)

    def count_as_bound(self) -> None:
        """For a join step that has found a target of a call that its file left unknown."""
        self._calls.unknown -= 1
        self._calls.bound += 1

    def leave_open(self, call: UnresolvedCall) -> None:
        """For a join step that finds that a bound call may have further targets."""
        self._unresolved.append(call)

    def include(self, path: str, part: Part) -> None:
        """Takes in a file's part. Its edges start in that file, so no other file's part has them."""
        nodes = self.nodes
        for node in part.nodes:
            nodes.setdefault(node.id, node)
        if part.piece:
            self._pieces[path] = part.piece
        self._included += part.edges
        self._unresolved += part.unresolved
        self._gaps.update(part.gaps)
        self._calls.bound += part.calls.bound
        self._calls.external += part.calls.external
        self._calls.unknown += part.calls.unknown

    def part(self, file: File | None = None, findings: list[bytes] | None = None) -> Part:
        """All that was collected, with the call sites of the file that it came from."""
        if file is not None:
            self._count_sites(file)
        labels = {label for label, _, _ in self.edges}
        for edge in self._included:
            if edge.label in labels:
                self.edges.pop((edge.label, edge.source, edge.target), None)
        nodes, edges = list(self.nodes.values()), [*self._included, *self.edges.values()]
        gaps = sorted(self._gaps)
        if file is None:
            return Part(nodes, edges, self._unresolved, self._calls, gaps, [])
        own = {node.id: node for node in nodes if node.label in _OWN_LABELS}
        piece = Piece.of(file.language, list(own.values()), [edge for edge in edges if edge.source in own])
        nodes, edges = (
            [node for node in nodes if node.id not in own],
            [edge for edge in edges if edge.source not in own],
        )
        return Part(nodes, edges, self._unresolved, self._calls, gaps, findings or [], piece)

    def _count_sites(self, file: File) -> None:
        unresolved = set()
        for index, site in file.sites.items():
            if site.functions or site.classes:
                self._calls.bound += 1
            elif site.externals:
                self._calls.external += 1
            else:
                self._calls.unknown += 1
                if file.facts.callee_name(index):
                    unresolved.add(unresolved_call(file, index))
        self._unresolved += sorted(unresolved)

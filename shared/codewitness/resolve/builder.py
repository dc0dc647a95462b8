"""Collects nodes and edges, so that each is made once however often it is found."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import Any

import msgspec

from codewitness.graph.facts import CALLING_OPS
from codewitness.graph.gaps import Gap
from codewitness.graph.model import CallCounts, Edge, Node, UnresolvedCall
from codewitness.graph.packing import FILE_LABELS, Addition, Homes, Piece, unpack_ids, unpack_nodes
from codewitness.graph.ports import InheritedCall, Ports, Service
from codewitness.resolve.dispatch import skips_overrides
from codewitness.resolve.flow.summary import Summary
from codewitness.resolve.gaps import unresolved_call
from codewitness.resolve.model import File
from codewitness.resolve.values import Site

_encode = msgspec.msgpack.Encoder().encode


class Part(msgspec.Struct, array_like=True):
    """One file's share of the graph."""

    piece: Piece
    nodes: list[bytes]
    """Those that other files may name too, such as externals. Each is encoded, so that the join decodes it once."""
    edges: list[Edge]
    """Those that leave no node of the piece."""
    calls: CallCounts
    gaps: list[Gap]
    findings: dict[int, bytes]
    """Encoded, by the place of each extension that has any."""
    summary: Summary | None


class Layer(msgspec.Struct, array_like=True, gc=False):
    """What a step adds to the files' parts."""

    nodes: list[Node]
    edges: list[Edge]
    """Those that leave no node of a piece."""
    additions: dict[str, Addition]
    calls: CallCounts
    gaps: list[Gap]
    ports: Ports | None
    inherited_calls: list[InheritedCall]
    asked: dict[str, bool] | None
    """What `has` told the step. None if it has learnt more of the files than that."""


class GraphBuilder:
    def __init__(self, project: str, manifests: Mapping[str, str], homes: Homes | None = None) -> None:
        self.project = project
        self.project_id = "Project:"
        self.manifests = manifests
        self.nodes: dict[str, Node] = {}
        self.edges: dict[tuple[str, str, str], Edge] = {}
        self.gaps: set[Gap] = set()
        self.ports = Ports()
        self.inherited_calls: list[InheritedCall] = []
        """Only one step of the join adds to them."""
        self.services: Sequence[Service] = ()
        """For a step of the join, those that an earlier one has found."""
        self.folders: Set[str] = frozenset()
        """For a step of the join, those that hold source at any depth."""
        self._homes = homes or Homes({})
        self._earlier_nodes: Mapping[str, Node] = {}
        self._asked: dict[str, bool] | None = {}
        self._unresolved: list[UnresolvedCall] = []
        self._calls = CallCounts()

    def for_step(self) -> GraphBuilder:
        """An empty one, which can be asked about what this one has."""
        graph = GraphBuilder(self.project, self.manifests, self._homes)
        graph.services, graph.folders, graph._earlier_nodes = self.ports.services, self.folders, self.nodes
        return graph

    def node(self, label: str, key: str, name: str, /, **properties: Any) -> str:
        """Adds a node unless it is there, and gives its id."""
        node_id = f"{label}:{key}"
        if node_id not in self.nodes:
            self.nodes[node_id] = Node(node_id, label, {"project": self.project, "name": name, **properties})
        return node_id

    def has(self, node_id: str) -> bool:
        """`nodes` lacks those of the files and of the earlier steps."""
        if node_id in self.nodes:
            return True
        found = node_id in self._earlier_nodes or self._homes.get(node_id) is not None
        if self._asked is not None:
            self._asked[node_id] = found
        return found

    def would_answer(self, asked: Mapping[str, bool] | None) -> bool:
        """Whether a step would be told the same again."""
        return asked is not None and all(self.has(node_id) == found for node_id, found in asked.items())

    def properties(self, node_id: str) -> dict[str, Any]:
        """Of a node that it has. This unpacks a file and has every update repeat the step, so it is for the few."""
        self._asked = None
        if (home := self._homes.get(node_id)) is None:
            return (self.nodes.get(node_id) or self._earlier_nodes[node_id]).properties
        return next(node.properties for node in unpack_nodes(self._homes.pieces[home].nodes) if node.id == node_id)

    def ids_by_path(self, wanted: Callable[[str], bool]) -> dict[str, list[str]]:
        """The modules and symbols of the files whose paths are wanted. Every update then repeats the step."""
        self._asked = None
        return {path: unpack_ids(piece.ids) for path, piece in self._homes.pieces.items() if wanted(path)}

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
        self.gaps.add(gap)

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

    def include(self, nodes: Iterable[Node], edges: Iterable[Edge]) -> None:
        """Takes in those that it lacks."""
        for node in nodes:
            self.nodes.setdefault(node.id, node)
        for edge in edges:
            self.edges.setdefault((edge.label, edge.source, edge.target), edge)

    def part(self, file: File, findings: dict[int, bytes], summary: Summary | None) -> Part:
        """All that was collected, with the call sites of the file that it came from."""
        self._count_sites(file)
        own = {node.id: node for node in self.nodes.values() if node.label in FILE_LABELS}
        leaving = [edge for edge in self.edges.values() if edge.source in own]
        piece = Piece.of(file.language, list(own.values()), leaving, self._unresolved)
        nodes = [_encode(node) for node in self.nodes.values() if node.id not in own]
        edges = [edge for edge in self.edges.values() if edge.source not in own]
        return Part(piece, nodes, edges, self._calls, sorted(self.gaps), findings, summary)

    def layer(self) -> Layer:
        """All that a step has collected."""
        edges: dict[str | None, list[Edge]] = defaultdict(list)
        for edge in self.edges.values():
            edges[self._homes.of_known(edge.source)].append(edge)
        unresolved: dict[str, list[UnresolvedCall]] = defaultdict(list)
        for call in self._unresolved:
            unresolved[call.path].append(call)
        paths = [path for path in dict.fromkeys([*edges, *unresolved]) if path is not None]
        additions = {path: Addition.of(edges[path], unresolved[path]) for path in paths}
        ports = None if self.ports == Ports() else self.ports
        nodes, gaps = [*self.nodes.values()], sorted(self.gaps)
        return Layer(nodes, edges[None], additions, self._calls, gaps, ports, self.inherited_calls, self._asked)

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

"""A project's graph in memory: what the resolver makes and the stores keep."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from codewitness.graph.gaps import Gap
from codewitness.graph.ports import Ports

SCOPE_PROPERTY = "_scope"
"""Stores put this on every node, and every executed query is confined by it. Users never see it."""


class GraphRef(NamedTuple):
    """One written graph. The SQL database keeps the location of each project's published one."""

    project: str
    location: str


class Node(msgspec.Struct, array_like=True, gc=False):
    id: str
    label: str
    properties: dict[str, Any]
    """Those of the schema, with `project` and `name` but not `id`. A null is left out."""


class Edge(msgspec.Struct, array_like=True, gc=False):
    """There is at most one edge for each (label, source, target)."""

    label: str
    source: str
    target: str
    properties: dict[str, Any] = {}


class UnresolvedCall(msgspec.Struct, array_like=True, frozen=True, order=True, gc=False):
    """A call site that could not be bound."""

    name: str
    path: str
    line: int
    caller: str
    """The id of the node that holds the call."""
    is_member: bool = False
    """Whether it calls a member of some object, as opposed to a bare name or the value of a field."""
    receiver: str = ""
    """The id of that object's class, where it is known and lacks the member."""


class CallCounts(msgspec.Struct):
    """Call sites, by what the resolver made of them."""

    bound: int = 0
    external: int = 0
    unknown: int = 0


class Graph(msgspec.Struct):
    project: str
    nodes: list[Node]
    edges: list[Edge]
    unresolved: list[UnresolvedCall] = []
    calls: CallCounts = msgspec.field(default_factory=CallCounts)
    gaps: list[Gap] = []
    ports: Ports = msgspec.field(default_factory=Ports)

    def export(self) -> Iterator[bytes]:
        """JSON Lines in a fixed order."""
        encode = msgspec.json.encode
        for node in sorted(self.nodes, key=lambda node: node.id):
            head = {"type": "node", "id": node.id, "label": node.label}
            yield encode(head | dict(sorted(node.properties.items()))) + b"\n"
        for edge in sorted(self.edges, key=lambda edge: (edge.source, edge.label, edge.target)):
            head = {"type": "edge", "label": edge.label, "from": edge.source, "to": edge.target}
            yield encode(head | dict(sorted(edge.properties.items()))) + b"\n"

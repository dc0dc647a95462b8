"""The adjacency lists of several projects as one graph, with the edges that join them."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from codewitness.graph.adjacency import Adjacency, Edges, decode_details
from codewitness.graph.vertices import Vertices
from codewitness.snapshot.column_index import ColumnIndex, SortedColumn

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader


class JoinedEdge(NamedTuple):
    """An edge that is found when a question is asked, and is in no store. Each end is a project and a node's id."""

    type: str
    source: tuple[str, str]
    target: tuple[str, str]
    lines: tuple[int, ...] = ()
    stand_in: str | None = None
    """The node of the source's own project, such as an External, to which a stored edge of this type leads."""


class Arc(NamedTuple):
    """An edge between two vertices of a network."""

    source: int
    type: str
    target: int
    lines: tuple[int, ...] = ()
    """In the source's file."""
    flags: tuple[str, ...] = ()
    """The names of its boolean properties that are true."""
    joined: JoinedEdge | None = None


class Network:
    """A vertex is known by its number in `vertices`."""

    def __init__(self, adjacencies: Mapping[str, Adjacency]) -> None:
        self.vertices = Vertices({project: adjacency.parts for project, adjacency in adjacencies.items()})
        self.names: list[str] = []
        self._spans: dict[str, range] = {}
        self._edges: dict[str, Edges] = defaultdict(Edges.empty)
        self._packed_details: dict[str, list[bytes]] = defaultdict(list)
        self._details: dict[str, list[bytes]] = {}
        for project, adjacency in adjacencies.items():
            start = len(self.names)
            for part in adjacency.parts:
                self.names += part.names()
            self._spans[project] = range(start, len(self.names))
            for name, edges in adjacency.edges.items():
                self._edges[name].extend(edges, shift=start)
                self._packed_details[name] += adjacency.details[name].values()
        self._edges = dict(self._edges)
        self._projects = list(self._spans)
        self._starts = [span.start for span in self._spans.values()]
        self._joined: dict[tuple[str, bool], dict[int, list[Arc]]] = {}
        self._by_name = ColumnIndex(self.names)
        self._by_source = {name: SortedColumn(edges.sources) for name, edges in self._edges.items()}
        self._by_target = {name: ColumnIndex(edges.targets) for name, edges in self._edges.items()}
        self._ends: dict[tuple[tuple[str, ...], bool], Mapping[int, Sequence[int]]] = {}

    def join(self, edges: Iterable[JoinedEdge]) -> None:
        """Add edges, before the network is shared. One that is stored already, or lacks an end, is skipped."""
        for edge in edges:
            source, target = self.number(*edge.source), self.number(*edge.target)
            if source is not None and target is not None and not self._is_stored(edge, source, target):
                arc = Arc(source, edge.type, target, edge.lines, joined=edge)
                self._joined.setdefault((edge.type, False), {}).setdefault(source, []).append(arc)
                self._joined.setdefault((edge.type, True), {}).setdefault(target, []).append(arc)
        self._ends.clear()

    def _is_stored(self, edge: JoinedEdge, source: int, target: int) -> bool:
        is_within = edge.source[0] == edge.target[0]
        return is_within and any(arc.target == target for arc in self.outgoing(source, edge.type))

    def joined(self, *types: str) -> list[Arc]:
        """The edges of these types that are in no store."""
        return [arc for name in types for arcs in self._joined.get((name, False), {}).values() for arc in arcs]

    def span(self, project: str) -> range:
        """The vertices of one project."""
        return self._spans.get(project, range(0))

    def project(self, vertex: int) -> str:
        return self._projects[bisect_right(self._starts, vertex) - 1]

    def number(self, project: str, node_id: str) -> int | None:
        return self.vertices.number(project, node_id)

    def labelled(self, *labels: str) -> list[int]:
        return self.vertices.labelled(labels)

    def named(self, name: str) -> Sequence[int]:
        return self._by_name.positions(name)

    def incoming(self, vertex: int, *types: str) -> Iterator[Arc]:
        return self.arcs(vertex, types, backwards=True)

    def outgoing(self, vertex: int, *types: str) -> Iterator[Arc]:
        return self.arcs(vertex, types, backwards=False)

    def arcs(self, vertex: int, types: Iterable[str], backwards: bool) -> Iterator[Arc]:
        """The edges of these types that leave a vertex, or reach it if `backwards`."""
        indexes = self._by_target if backwards else self._by_source
        for name in types:
            if edges := self._edges.get(name):
                for at in indexes[name].positions(vertex):
                    details = decode_details(self._details_of(name)[at])
                    yield Arc(edges.sources[at], name, edges.targets[at], details.lines, details.flags)
            if joined := self._joined.get((name, backwards)):
                yield from joined.get(vertex, ())

    def _details_of(self, name: str) -> list[bytes]:
        if name not in self._details:
            self._details[name] = b"\n".join(self._packed_details[name]).split(b"\n")
        return self._details[name]

    def ends(self, *types: str, backwards: bool = False) -> Mapping[int, Sequence[int]]:
        """Where edges of these types lead from each vertex that has any. Quicker than arcs, over a whole graph."""
        if (types, backwards) not in self._ends:
            grouped: dict[int, list[int]] = defaultdict(list)
            for name in types:
                if edges := self._edges.get(name):
                    starts, ends = (edges.targets, edges.sources) if backwards else (edges.sources, edges.targets)
                    for start, end in zip(starts, ends, strict=True):
                        grouped[start].append(end)
                for start, arcs in self._joined.get((name, backwards), {}).items():
                    grouped[start] += [arc.source if backwards else arc.target for arc in arcs]
            self._ends[types, backwards] = dict(grouped)
        return self._ends[types, backwards]

    def owner(self, vertex: int) -> int | None:
        """What defines a symbol."""
        index = self._by_target.get("DEFINES")
        positions = index.positions(vertex) if index else ()
        return self._edges["DEFINES"].sources[positions[0]] if positions else None

    def short_name(self, number: int) -> str:
        """Such as `Cart.total`, or a module's path."""
        vertex, owner = self.vertices[number], self.owner(number)
        if vertex.label == "Module":
            return vertex.path or vertex.name
        if owner is not None and self.vertices[owner].label == "Class":
            return f"{self.vertices[owner].name}.{vertex.name}"
        return vertex.qualified_name if vertex.label == "External" else vertex.name


def network_of(reader: SnapshotReader) -> Network:
    """All that the reader's snapshots hold."""

    def load() -> Network:
        network = Network({snapshot.project: reader.adjacency(snapshot.project) for snapshot in reader.snapshots})
        if len(reader.snapshots) > 1:
            from codewitness.snapshot.links import joined_edges

            network.join(joined_edges(reader))
        return network

    return reader.cached("network", load)

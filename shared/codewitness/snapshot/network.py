"""The adjacency lists of several projects as one graph, with the edges that join them."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import accumulate, count
from typing import TYPE_CHECKING, NamedTuple

from codewitness.graph.adjacency import Adjacency, Edges
from codewitness.graph.vertices import Vertices
from codewitness.snapshot.column_index import ColumnIndex

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_NO_EDGES = Edges()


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


class _Columns:
    """The edges of one type, in the order of the parts."""

    def __init__(self, files: Sequence[Adjacency], name: str) -> None:
        edges = [file.edges.get(name, _NO_EDGES) for file in files]
        self.sources = array("I", b"".join([each.sources for each in edges]))
        self.targets = array("Q", b"".join([each.targets for each in edges]))
        self.starts = list(accumulate([len(each.targets) // self.targets.itemsize for each in edges], initial=0))
        """Where the edges of each part begin."""
        self.by_target = ColumnIndex(self.targets)

    def leaving(self, place: int, source: int) -> range:
        """The edges of a vertex, which is given by its part and its place there."""
        start, stop = self.starts[place], self.starts[place + 1]
        return range(bisect_left(self.sources, source, start, stop), bisect_right(self.sources, source, start, stop))

    def place_of(self, edge: int) -> int:
        """That of its source's part."""
        return bisect_right(self.starts, edge) - 1


class Network:
    """A vertex is known by its number in `vertices`."""

    def __init__(self, adjacencies: Mapping[str, Sequence[Adjacency]]) -> None:
        self.vertices = Vertices({project: [file.part for file in own] for project, own in adjacencies.items()})
        self.names: list[str] = []
        self._spans: dict[str, range] = {}
        for project, own in adjacencies.items():
            start = len(self.names)
            for file in own:
                self.names += file.part.names()
            self._spans[project] = range(start, len(self.names))
        files = [file for own in adjacencies.values() for file in own]
        self._marks = array("Q", b"".join([file.marks for file in files]))
        self._columns = cache(partial(_Columns, files))
        self._details = cache(lambda place: files[place].details())
        self._projects = list(self._spans)
        self._starts = [span.start for span in self._spans.values()]
        self._joined: dict[tuple[str, bool], dict[int, list[Arc]]] = {}
        self._by_name = ColumnIndex(self.names)
        self._ends: dict[tuple[tuple[str, ...], bool], Mapping[int, Sequence[int]]] = {}

    @cached_property
    def _numbers(self) -> Mapping[int, int]:
        """By mark."""
        return dict(zip(self._marks, count()))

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
        starts, mark = self.vertices.starts, self._marks[vertex]
        home = 0 if backwards else self.vertices.place_of(vertex)
        for name in types:
            edges = self._columns(name)
            for at in edges.by_target.positions(mark) if backwards else edges.leaving(home, vertex - starts[home]):
                place = edges.place_of(at)
                details = self._details(place)[name][at - edges.starts[place]]
                target = vertex if backwards else self._numbers[edges.targets[at]]
                yield Arc(starts[place] + edges.sources[at], name, target, details.lines, details.flags)
            if joined := self._joined.get((name, backwards)):
                yield from joined.get(vertex, ())

    def ends(self, *types: str, backwards: bool = False) -> Mapping[int, Sequence[int]]:
        """Where edges of these types lead from each vertex that has any. Quicker than arcs, over a whole graph."""
        if (types, backwards) not in self._ends:
            grouped: dict[int, list[int]] = defaultdict(list)
            for name in types:
                sources, targets = self._stored_ends(name)
                starts, ends = (targets, sources) if backwards else (sources, targets)
                for start, end in zip(starts, ends, strict=True):
                    grouped[start].append(end)
                for start, arcs in self._joined.get((name, backwards), {}).items():
                    grouped[start] += [arc.source if backwards else arc.target for arc in arcs]
            self._ends[types, backwards] = dict(grouped)
        return self._ends[types, backwards]

    def _stored_ends(self, name: str) -> tuple[list[int], list[int]]:
        """The source and the target of every edge of a type."""
        edges, numbers = self._columns(name), self._numbers
        parts = zip(self.vertices.starts, edges.starts, edges.starts[1:], strict=False)
        sources = [first + source for first, start, stop in parts for source in edges.sources[start:stop]]
        return sources, [numbers[mark] for mark in edges.targets]

    def owner(self, vertex: int) -> int | None:
        """What defines a symbol."""
        edges = self._columns("DEFINES")
        for at in edges.by_target.positions(self._marks[vertex]):
            return self.vertices.starts[edges.place_of(at)] + edges.sources[at]
        return None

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

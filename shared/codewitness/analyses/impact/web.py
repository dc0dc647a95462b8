"""A project's graph in a compact form, for the analyses that walk all of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from codewitness.analyses.symbols import Symbol
from codewitness.graph.adjacency import Adjacency, Vertex

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader


class Link(NamedTuple):
    """An edge as seen from one end."""

    other: int
    line: int
    """The first line of the edge in its source's file, or 0."""


class Web:
    """Nodes are known by their numbers in `places`."""

    def __init__(self, project: str, outline: Adjacency, read_file: Callable[[str], str]) -> None:
        self.project = project
        self._read_file = read_file
        self._texts: dict[int, str] = {}
        self._foreign: dict[int, bool] = {}
        self.places = outline.places
        self._edges = outline.edges
        self._ends: dict[tuple[tuple[str, ...], bool], Mapping[int, Sequence[int]]] = {}
        self._links: dict[tuple[str, bool], Mapping[int, Sequence[int]]] = {}

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {place.id: number for number, place in enumerate(self.places)}

    def find(self, symbols: Iterable[Symbol]) -> list[int]:
        return [self.numbers[each.id] for each in symbols if each.project == self.project and each.id in self.numbers]

    def symbol(self, number: int) -> Symbol:
        place = self.places[number]
        return Symbol(place.id, self.project, *msgspec.structs.astuple(place)[1:8])

    def text(self, number: int) -> str:
        """A symbol's source. It is kept, so ask for few."""
        if number not in self._texts:
            place = self.places[number]
            lines = self._read_file(place.path or "").split("\n")
            self._texts[number] = "\n".join(lines[(place.start_line or 1) - 1 : place.end_line])
        return self._texts[number]

    def sources(self, number: int, *types: str) -> Iterator[Link]:
        """The nodes with an edge of these types to this one."""
        return self._neighbours(number, types, backwards=True)

    def targets(self, number: int, *types: str) -> Iterator[Link]:
        return self._neighbours(number, types, backwards=False)

    def ends(self, *types: str, backwards: bool = False) -> Mapping[int, Sequence[int]]:
        """Where edges of these types lead from each node that has any. Quicker than links, for a long walk."""
        if (types, backwards) not in self._ends:
            grouped: dict[int, list[int]] = defaultdict(list)
            for edges in filter(None, map(self._edges.get, types)):
                starts, ends = (edges.targets, edges.sources) if backwards else (edges.sources, edges.targets)
                for start, end in zip(starts, ends, strict=True):
                    grouped[start].append(end)
            self._ends[types, backwards] = grouped
        return self._ends[types, backwards]

    def owner(self, number: int) -> int | None:
        return next(iter(self.ends("DEFINES", backwards=True).get(number, ())), None)

    def closure(self, number: int, *types: str, backwards: bool = False) -> list[int]:
        """What edges of these types lead to in any number of steps, nearest first."""
        found, seen, ends = [number], {number}, self.ends(*types, backwards=backwards)
        for current in found:
            for other in ends.get(current, ()):
                if other not in seen:
                    seen.add(other)
                    found.append(other)
        return found[1:]

    def is_called_by_outsiders(self, number: int) -> bool:
        """Whether the language, or a base class outside the project, may call this method on any instance."""
        owner = self.owner(number)
        method: Vertex = self.places[number]
        if owner is None or method.label != "Function" or self.places[owner].label != "Class":
            return False
        # Such as `__len__`, or `_repr_html_`, which notebooks look for.
        is_special = method.name.startswith("_") and method.name.endswith("_")
        return method.kind != "constructor" and (is_special or self._has_foreign_base(owner))

    def _has_foreign_base(self, number: int) -> bool:
        if number not in self._foreign:
            bases = (self.places[each] for each in self.closure(number, "INHERITS_FROM", "IMPLEMENTS"))
            self._foreign[number] = any(base.label == "External" and base.name not in _INERT_BASES for base in bases)
        return self._foreign[number]

    def _neighbours(self, number: int, types: Sequence[str], backwards: bool) -> Iterator[Link]:
        for name in types:
            if edges := self._edges.get(name):
                others = edges.sources if backwards else edges.targets
                for at in self._by_end(name, backwards).get(number, ()):
                    yield Link(others[at], edges.lines[at])

    def _by_end(self, name: str, backwards: bool) -> Mapping[int, Sequence[int]]:
        if (name, backwards) not in self._links:
            grouped: dict[int, list[int]] = defaultdict(list)
            for at, end in enumerate(self._edges[name].targets if backwards else self._edges[name].sources):
                grouped[end].append(at)
            self._links[name, backwards] = grouped
        return self._links[name, backwards]


_INERT_BASES = frozenset({"object", "Object", "ABC", "Generic", "Protocol", "NamedTuple", "TypedDict", "Enum"})
"""These call no ordinary method of a subclass."""


def web_of(reader: SnapshotReader, project: str) -> Web:
    read_file = partial(reader.read_file, project)
    return reader.cached(("web", project), lambda: Web(project, reader.outline(project), read_file))


def webs_of(reader: SnapshotReader) -> list[Web]:
    return [web_of(reader, snapshot.project) for snapshot in reader.snapshots]

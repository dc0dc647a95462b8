"""A graph's nodes by number, with what walks need of each. A file's are unpacked when one of them is first used."""

from __future__ import annotations

import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate

import msgspec

from codewitness.graph.model import Node
from codewitness.graph.packing import FILE_LABELS, paths_in

NO_FILE = ""


class Vertex(msgspec.Struct, array_like=True, frozen=True, gc=False):
    id: str
    label: str
    name: str
    qualified_name: str
    kind: str
    path: str | None
    start_line: int | None
    end_line: int | None
    language: str | None
    is_test: bool
    is_public: bool
    decorators: tuple[str, ...]
    is_hook: bool


_decode_vertices = msgspec.msgpack.Decoder(list[Vertex]).decode
_decode_names = msgspec.msgpack.Decoder(list[str]).decode


class Part(msgspec.Struct, array_like=True, gc=False):
    """The vertices of one file or, with an empty path, all those of no file."""

    path: str
    count: int
    has_module: bool
    packed_names: bytes
    """Apart from the rest, so that looking a name up unpacks no vertex."""
    packed: bytes

    @classmethod
    def of(cls, path: str, vertices: Sequence[Vertex]) -> Part:
        names = msgspec.msgpack.encode([vertex.name for vertex in vertices])
        has_module = vertices[0].id == f"Module:{path}"
        return cls(path, len(vertices), has_module, names, zlib.compress(msgspec.msgpack.encode(vertices), 1))

    def names(self) -> list[str]:
        return _decode_names(self.packed_names)

    def unpack(self) -> list[Vertex]:
        return _decode_vertices(zlib.decompress(self.packed))


def by_file(nodes: Iterable[Node]) -> dict[str, list[Vertex]]:
    """The vertices of each part, in an order that does not depend on that of the nodes."""
    grouped = defaultdict(list)
    for vertex in map(_vertex, nodes):
        is_in_file = vertex.label in FILE_LABELS and f"{vertex.id}:".startswith(f"{vertex.label}:{vertex.path}:")
        grouped[vertex.path if is_in_file and vertex.path else NO_FILE].append(vertex)
    for vertices in grouped.values():
        vertices.sort(key=lambda vertex: (vertex.label != "Module", vertex.id))
    return grouped


class Vertices:
    """Those of several projects, numbered in the order of their parts. Safe to share between threads."""

    def __init__(self, parts: Mapping[str, Sequence[Part]]) -> None:
        self._parts = [(project, part) for project, own in parts.items() for part in own]
        self.starts = list(accumulate((part.count for _, part in self._parts), initial=0))
        """The number of each part's first vertex."""
        self._places = {(project, part.path): place for place, (project, part) in enumerate(self._parts)}
        self._unpacked: list[Vertex | None] = [None] * self.starts[-1]
        self._numbers: dict[str, dict[str, int]] = {project: {} for project in parts}

    def __len__(self) -> int:
        return len(self._unpacked)

    def __getitem__(self, number: int) -> Vertex:
        if vertex := self._unpacked[number]:
            return vertex
        self._unpack(self.place_of(number))
        return self[number]

    def __iter__(self) -> Iterator[Vertex]:
        for place in range(len(self._parts)):
            self._unpack(place)
        return filter(None, self._unpacked)

    def place_of(self, number: int) -> int:
        """Which of the parts holds a vertex."""
        return bisect_right(self.starts, number) - 1

    def number(self, project: str, node_id: str) -> int | None:
        numbers = self._numbers.get(project, {})
        if node_id not in numbers:
            for path in (*paths_in(node_id), NO_FILE):
                if (project, path) in self._places:
                    self._unpack(self._places[project, path])
        return numbers.get(node_id)

    def in_file(self, project: str, path: str) -> range:
        """Its module, if it has one, and then its symbols."""
        place = self._places.get((project, path)) if path else None
        return range(0) if place is None else range(self.starts[place], self.starts[place + 1])

    def modules(self, project: str) -> dict[str, int]:
        """By path."""
        parts = zip(self._parts, self.starts, strict=False)
        return {part.path: at for (of, part), at in parts if of == project and part.has_module}

    def labelled(self, labels: Collection[str]) -> list[int]:
        if any(label in FILE_LABELS for label in labels):
            return [number for number, vertex in enumerate(self) if vertex.label in labels]
        places = (place for (_, path), place in self._places.items() if path == NO_FILE)
        numbers = (number for place in places for number in range(self.starts[place], self.starts[place + 1]))
        return [number for number in numbers if self[number].label in labels]

    def _unpack(self, place: int) -> None:
        (project, part), start = self._parts[place], self.starts[place]
        if self._unpacked[start] is None:
            vertices = part.unpack()
            self._numbers[project].update({vertex.id: number for number, vertex in enumerate(vertices, start)})
            self._unpacked[start : start + part.count] = vertices


def _vertex(node: Node) -> Vertex:
    get = node.properties.get
    name = node.properties["name"]
    return Vertex(
        node.id,
        node.label,
        name,
        get("qualified_name") or name,
        get("kind") or node.label.lower(),
        get("path"),
        get("start_line"),
        get("end_line") or get("start_line"),
        get("language"),
        get("is_test", False),
        get("is_public", False),
        tuple(get("decorators", ())),
        get("is_hook", False),
    )

"""Keep a project's keyword vectors in step with its graph.

A point's id is a hash of all that it was made from, so an update is a difference of two sets of ids,
and one that was interrupted is finished by the next. Its top bit marks the symbols that are not embedded.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING

import msgspec

from codewitness.errors import StoreUnavailable
from codewitness.graph.model import Graph, Node
from codewitness.graph.packing import Packed
from codewitness.search.documents import documents_of, symbols_by_path
from codewitness.stores.vector.interface import Keywords, Point, VectorCollection, VectorStore

if TYPE_CHECKING:
    from codewitness.stores.backends import Backends

RECIPE = "7"
"""Raise this when documents or keyword vectors are made differently: every collection is then built again."""

_POINTS_PER_WRITE = 25_000
_POINTS_MADE_WHILE_OPEN = 2000
_MINOR_BIT = 1 << 62

Spans = dict[bytes, tuple[int, int]]
"""Where the ids of a piece's points start and stop, by all that they follow from."""


def update_index(
    backends: Backends,
    graph: Graph | Packed,
    read_text: Callable[[str], str],
    hashes: Mapping[str, str] | None = None,
    spans: Spans | None = None,
) -> None:
    """Write the symbols of the files that changed. Given each file's content hash, it reads no other file.

    Given the `spans` that an earlier call filled, it unpacks no other file either.
    """
    store, project, files = backends.vectors, graph.project, _Files(Packed.of(graph))
    spans = {} if spans is None else spans
    earlier = {range(*span) for span in spans.values()}
    ids = files.ids(hashes.__getitem__ if hashes else read_text, spans)
    labels = {"commit": files.commit, "points": _stamp(ids.values()), "embedded": ""}
    with _opened_or_made(store, project) as collection:
        changed, stale = _difference(collection, ids, earlier)
        collection.label(recipe=RECIPE, commit="", points="")
        points = _points((ids[path], files.symbols(path), read_text(path)) for path in changed)
        # Opening a large collection again costs more than making a few points, and nobody waits for an empty one.
        if sum(len(ids[path]) for path in changed) <= _POINTS_MADE_WHILE_OPEN or not collection.count():
            while batch := list(islice(points, _POINTS_MADE_WHILE_OPEN)):
                collection.add(batch)
            _finish(collection, [], stale, labels)
            return
    while len(batch := list(islice(points, _POINTS_PER_WRITE))) == _POINTS_PER_WRITE:
        with opened(store, project) as collection:
            collection.add(batch)
        batch.clear()
    with opened(store, project) as collection:
        _finish(collection, batch, stale, labels)


def is_indexed(backends: Backends, project_name: str, commit: str) -> bool:
    """Whether the keyword vectors are those of this commit, whole and made by today's recipe."""
    return {"recipe": RECIPE, "commit": commit}.items() <= backends.vectors.labels(project_name).items()


def unembedded(collection: VectorCollection, space: str) -> list[int]:
    """The points that should have a vector in this space, and have none."""
    labels = collection.labels()
    has_space = labels.get("space") == space
    # Listing a large project's tests is slow, so a label tells when nothing else is left.
    if labels.get("recipe") != RECIPE or (has_space and labels["embedded"]):
        return []
    return sorted(id for id in collection.ids(lacking=space if has_space else None) if not id & _MINOR_BIT)


@contextmanager
def opened(store: VectorStore, project: str) -> Iterator[VectorCollection]:
    """A collection that was there a moment ago."""
    with store.open(project) as collection:
        if collection is None:
            raise StoreUnavailable(f"The vectors of {project} were removed while in use. Index it again.")
        yield collection


@contextmanager
def _opened_or_made(store: VectorStore, project: str) -> Iterator[VectorCollection]:
    with store.open(project) as collection:
        if collection is not None and collection.labels().get("recipe") == RECIPE:
            yield collection
            return
    store.create(project)
    with opened(store, project) as collection:
        yield collection


class _Files:
    """The searchable nodes of a graph, by file."""

    def __init__(self, graph: Packed) -> None:
        self._graph = graph
        self._loose = symbols_by_path(graph.loose.nodes)
        self.commit: str = next(node.properties["commit"] for node in graph.loose.nodes if node.label == "Project")

    def symbols(self, path: str) -> list[Node]:
        return self._loose.get(path) or symbols_by_path(self._graph.nodes_of(path))[path]

    def ids(self, content: Callable[[str], str], spans: Spans) -> dict[str, range]:
        """Of each file's points. Afterwards `spans` has those of this graph's pieces, and no others."""
        ids = {path: _point_ids(nodes, content(path)) for path, nodes in self._loose.items()}
        known = spans.copy()
        spans.clear()
        for path, piece in self._graph.pieces.items():
            key = hashlib.sha256(piece.key + (RECIPE + content(path)).encode()).digest()[:12]
            ids[path] = range(*known[key]) if key in known else _point_ids(self.symbols(path), content(path))
            spans[key] = ids[path].start, ids[path].stop
        return ids


def _difference(
    collection: VectorCollection, ids: Mapping[str, range], earlier: set[range]
) -> tuple[list[str], list[int]]:
    """The files to write and the points to remove. A collection that holds just `earlier` need not list its points."""
    if collection.labels().get("points") == _stamp(earlier) and collection.count() == sum(map(len, earlier)):
        gone = [id | bit for span in earlier.difference(ids.values()) for id in span for bit in (0, _MINOR_BIT)]
        return [path for path in ids if ids[path] not in earlier], list(collection.texts(gone))
    stored = {id & ~_MINOR_BIT: id for id in collection.ids()}
    changed = [path for path in ids if not all(map(stored.__contains__, ids[path]))]
    return changed, [stored[id] for id in set(stored).difference(*ids.values())]


def _stamp(spans: Collection[range]) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(sorted(span.start for span in spans))).hexdigest()[:16]


def _finish(
    collection: VectorCollection, last: Sequence[Point], stale: Sequence[int], labels: Mapping[str, str]
) -> None:
    if last:
        collection.add(last)
    if stale:
        collection.remove(stale)
    collection.label(**labels)


def _point_ids(nodes: Sequence[Node], content: str) -> range:
    # Other files, such as a manifest, can change these properties while the content stays.
    names = sorted((node.id, node.properties["qualified_name"], node.properties.get("is_test")) for node in nodes)
    is_generated = any(node.properties.get("is_generated") for node in nodes if node.label == "Module")
    first = int.from_bytes(hashlib.sha256(msgspec.msgpack.encode((content, names, is_generated))).digest()[:8]) >> 3
    return range(first, first + len(nodes))


def _points(files: Iterator[tuple[range, Sequence[Node], str]]) -> Iterator[Point]:
    from codewitness.search.keywords import Vocabulary

    vocabulary = Vocabulary()
    for ids, nodes, text in files:
        for id, document in zip(ids, documents_of(nodes, text), strict=True):
            point_id = id | _MINOR_BIT if document.is_minor else id
            yield Point(point_id, Keywords.of(vocabulary.weights(document)), document.encode())

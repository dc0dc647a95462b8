"""Keep a project's keyword vectors in step with its graph.

A point's id is a hash of all that it was made from, so an update is a difference of two sets of ids,
and one that was interrupted is finished by the next.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING

import msgspec

from codewitness.errors import StoreUnavailable
from codewitness.graph import Graph, Node
from codewitness.search.documents import documents_of, symbols_by_path
from codewitness.stores.vectors import Point, VectorCollection, VectorStore

if TYPE_CHECKING:
    from codewitness.backends import Backends

RECIPE = "2"
"""Raise this when documents or keyword vectors are made differently: every collection is then built again."""

_POINTS_PER_WRITE = 10_000


def update_index(
    backends: Backends, graph: Graph, read_text: Callable[[str], str], hashes: Mapping[str, str] | None = None
) -> None:
    """Write the symbols of the files that changed. Given each file's content hash, it reads no other file."""
    store, project = backends.vectors, graph.project
    files = symbols_by_path(graph)
    ids = {path: _point_ids(nodes, hashes[path] if hashes else read_text(path)) for path, nodes in files.items()}
    stored = _begin(store, project)
    changed = [path for path in files if not stored.issuperset(ids[path])]
    points = _points((ids[path], files[path], read_text(path)) for path in changed)
    while batch := list(islice(points, _POINTS_PER_WRITE)):
        with opened(store, project) as collection:
            collection.add(batch)
    with opened(store, project) as collection:
        if stale := stored.difference(*ids.values()):
            collection.remove(sorted(stale))
        collection.label(commit=_commit_of(graph), points=str(sum(map(len, ids.values()))))


def is_indexed(backends: Backends, project_name: str, commit: str) -> bool:
    """Whether the keyword vectors are those of this commit, whole and made by today's recipe."""
    with backends.vectors.open(project_name) as collection:
        if collection is None:
            return False
        wanted = {"recipe": RECIPE, "commit": commit, "points": str(collection.count())}
        return wanted.items() <= collection.labels().items()


def drop_project(backends: Backends, project_name: str) -> None:
    """Remove a project's vectors."""
    backends.vectors.drop(project_name)


@contextmanager
def opened(store: VectorStore, project: str) -> Iterator[VectorCollection]:
    """A collection that was there a moment ago."""
    with store.open(project) as collection:
        if collection is None:
            raise StoreUnavailable(f"The vectors of {project} were removed while in use. Index it again.")
        yield collection


def _begin(store: VectorStore, project: str) -> set[int]:
    """Mark the collection as belonging to no commit, and return the points that it holds."""
    with store.open(project) as collection:
        if collection is not None and collection.labels().get("recipe") == RECIPE:
            collection.label(commit="")
            return collection.ids()
    store.create(project)
    with opened(store, project) as collection:
        collection.label(recipe=RECIPE)
    return set()


def _point_ids(nodes: Sequence[Node], content: str) -> range:
    # Other files, such as a manifest, can change these properties while the content stays.
    names = [(node.id, node.properties["qualified_name"], node.properties.get("is_test")) for node in nodes]
    key = msgspec.msgpack.encode((content, names, nodes[0].properties.get("is_generated")))
    first = int.from_bytes(hashlib.sha256(key).digest()[:8]) >> 2
    return range(first, first + len(nodes))


def _points(files: Iterator[tuple[range, Sequence[Node], str]]) -> Iterator[Point]:
    from codewitness.search.keywords import Vocabulary

    vocabulary = Vocabulary()
    for ids, nodes, text in files:
        for id, document in zip(ids, documents_of(nodes, text), strict=True):
            yield Point(id, vocabulary.of_document(document), msgspec.structs.asdict(document))


def _commit_of(graph: Graph) -> str:
    return next((str(node.properties["commit"]) for node in graph.nodes if node.label == "Project"), "")

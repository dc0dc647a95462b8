"""What a vector store must do.

Each project has a collection of its own, so that no hit, count or word statistic crosses between projects.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple, Protocol

from codewitness.errors import StoreUnavailable
from codewitness.settings import Settings

KEYWORDS = "keywords"
"""The name of the sparse vector that every point has."""

_LOCK_SECONDS = 60

Vector = list[float]


class Keywords(NamedTuple):
    """A sparse vector. The store multiplies each weight by its term's rarity in the collection."""

    terms: list[int]
    weights: list[float]

    @classmethod
    def of(cls, weights: Mapping[int, float]) -> Keywords:
        return cls(list(weights), list(weights.values()))


class Point(NamedTuple):
    id: int
    keywords: Keywords
    text: str
    """Whatever the caller keeps with the point. One string is written much faster than several fields."""


class VectorCollection(Protocol):
    """One project's points. A *space* is a named set of dense vectors, of which a point may have several."""

    def labels(self) -> dict[str, str]:
        """What `label` has stored."""

    def label(self, **labels: str) -> None:
        """Set some labels and keep the others."""

    def count(self, *, lacking: str | None = None) -> int:
        """How many points there are, or how many have nothing in the space `lacking`."""

    def ids(self, *, lacking: str | None = None) -> set[int]:
        """The points that `count` counts."""

    def texts(self, ids: Sequence[int]) -> dict[int, str]:
        """The texts of those of the points that exist."""

    def add(self, points: Sequence[Point]) -> None: ...

    def remove(self, ids: Sequence[int]) -> None: ...

    def add_space(self, space: str, dimensions: int) -> None:
        """Make a space, unless it exists."""

    def remove_space(self, space: str) -> None:
        """Remove a space and its vectors, if it exists."""

    def set_vectors(self, space: str, vectors: Mapping[int, list[Vector]]) -> None:
        """Give points their vectors. Points that have been removed are passed over."""

    def by_keywords(self, keywords: Keywords, limit: int, *, among: Sequence[int] | None = None) -> dict[int, float]:
        """The scores of the best points that share a term with `keywords`, best first."""

    def by_meaning(
        self, space: str, vector: Vector, limit: int, *, among: Sequence[int] | None = None
    ) -> dict[int, float]:
        """The best points, best first, each with the largest dot product of `vector` and one of its own."""


class VectorStore(Protocol):
    """Safe to share between threads and processes. Raises `StoreUnavailable` when it cannot be reached."""

    def open(self, project: str) -> AbstractContextManager[VectorCollection | None]:
        """The project's collection, or None. Others may have to wait until the block ends, so keep it short."""

    def labels(self, project: str) -> dict[str, str]:
        """The labels of the project's collection, if it has one, at less cost than opening it."""

    def create(self, project: str) -> None:
        """Give the project an empty collection, in place of any that it has."""

    def drop(self, project: str) -> None:
        """Remove the project's collection, if it has one."""

    def ping(self) -> str:
        """The engine's name and version."""

    def close(self) -> None: ...


def open_vector_store(settings: Settings, namespace: str = "") -> VectorStore:
    """Qdrant if `VECTOR_URL` is set, or else Qdrant Edge. Stores of different namespaces share nothing."""
    if settings.vector_url:
        from codewitness.stores.vector.qdrant_store import QdrantStore

        return QdrantStore(settings.vector_url, settings.vector_api_key, namespace)
    try:
        from codewitness.stores.vector.edge_store import EdgeStore
    except ImportError as error:
        raise StoreUnavailable(f"Qdrant Edge cannot be loaded ({error}). Install qdrant-edge-py.") from None
    return EdgeStore(settings.home / "vectors", namespace)


def collection_name(namespace: str, project: str) -> str:
    """A name that is safe in a URL and on a file system that ignores case."""
    return "codewitness-" + hashlib.blake2b(f"{namespace}\0{project}".encode(), digest_size=12).hexdigest()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other threads and processes out of files that only one may have open."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=_LOCK_SECONDS, poll_interval=0.01)
    except Timeout:
        raise StoreUnavailable(f"Another process has held {path} for {_LOCK_SECONDS} s. Try again.") from None
    except OSError as error:
        raise StoreUnavailable(f"The vector folder {path.parent} cannot be written: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()

"""Vectors in Qdrant Edge, in process: a shard a project.

Only one process can have a shard open, so each use opens and closes it under a file lock.
"""

from __future__ import annotations

import json
import logging
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, cast

import qdrant_edge as edge

from codewitness.errors import StoreUnavailable
from codewitness.stores.vector.interface import (
    KEYWORDS,
    Keywords,
    Point,
    Vector,
    VectorCollection,
    collection_name,
    locked,
)

logger = logging.getLogger(__name__)

_LABELS = "labels.json"
_SHARD = "shard"
_UNINDEXED_KB = 1000
"""Beyond this, keywords get an index on disk. That of the rest is built again each time the shard is opened."""
_AMONG_LIVE_POINTS = edge.SearchParams(idf=edge.IdfParams(corpus=edge.Filter()))
"""Without a corpus, removed points would still count against a term's rarity."""


class EdgeStore:
    def __init__(self, root: Path, namespace: str) -> None:
        self._root = root
        self._namespace = namespace

    @contextmanager
    def open(self, project: str) -> Iterator[VectorCollection | None]:
        folder = self._folder(project)
        with self._lock(project), self._reporting_failures():
            collection = _load(folder)
            try:
                yield collection
            finally:
                if collection:
                    collection.close()

    def labels(self, project: str) -> dict[str, str]:
        folder = self._folder(project)
        try:
            return _read_labels(folder) if (folder / _SHARD).is_dir() else {}
        except (OSError, ValueError):
            return {}

    def create(self, project: str) -> None:
        folder = self._folder(project)
        config = edge.EdgeConfig(
            sparse_vectors={KEYWORDS: edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf, memory=edge.Memory.Cold)},
            optimizers=edge.EdgeOptimizersConfig(indexing_threshold=_UNINDEXED_KB),
            # Dense vectors get no index: a scan is exact and quick, while building one would hold the lock for long.
            hnsw_config=edge.HnswIndexConfig(m=0, payload_m=0, ef_construct=4, full_scan_threshold=10_000),
            max_search_threads=1,
        )
        with self._lock(project), self._reporting_failures():
            _remove(folder)
            (folder / _SHARD).mkdir(parents=True)
            edge.EdgeShard.create(str(folder / _SHARD), config).close()
            _write_labels(folder, {})

    def drop(self, project: str) -> None:
        with self._lock(project), self._reporting_failures():
            _remove(self._folder(project))

    def ping(self) -> str:
        from importlib.metadata import version

        with locked(self._root / "ping.lock"):
            return f"Qdrant Edge {version('qdrant-edge-py')}"

    def close(self) -> None:
        """No shard stays open."""

    def _folder(self, project: str) -> Path:
        return self._root / collection_name(self._namespace, project)

    def _lock(self, project: str) -> AbstractContextManager[None]:
        return locked(self._folder(project).with_suffix(".lock"))

    @contextmanager
    def _reporting_failures(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # The engine raises plain `Exception`.
            if type(error) is Exception or isinstance(error, OSError):
                raise StoreUnavailable(f"The vector store in {self._root} failed: {error}") from error
            raise


class EdgeCollection:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._labels = _read_labels(folder)
        self._shard = edge.EdgeShard.load(str(folder / _SHARD))

    def labels(self) -> dict[str, str]:
        return dict(self._labels)

    def label(self, **labels: str) -> None:
        # Only when asked does the engine index new points, or free the room of removed ones.
        self._shard.optimize()
        # A label speaks for the points, so it must not reach the disk before them.
        self._shard.flush()
        self._labels |= labels
        _write_labels(self._folder, self._labels)

    def count(self, *, lacking: str | None = None) -> int:
        return self._shard.count(edge.CountRequest(filter=_lacking(lacking)))

    def ids(self, *, lacking: str | None = None) -> set[int]:
        request = edge.ScrollRequest(limit=self.count() + 1, filter=_lacking(lacking), with_payload=False)
        return {cast(int, record.id) for record in self._shard.scroll(request)[0]}

    def texts(self, ids: Sequence[int]) -> dict[int, str]:
        records = self._shard.retrieve(list(ids), with_payload=True, with_vector=False)
        return {cast(int, record.id): (record.payload or {})["text"] for record in records}

    def add(self, points: Sequence[Point]) -> None:
        made = [edge.Point(id, {KEYWORDS: edge.SparseVector(*words)}, {"text": text}) for id, words, text in points]
        self._shard.update(edge.UpdateOperation.upsert_points(made))

    def remove(self, ids: Sequence[int]) -> None:
        self._shard.update(edge.UpdateOperation.delete_points(list(ids)))

    def add_space(self, space: str, dimensions: int) -> None:
        nearest = edge.MultiVectorConfig(edge.MultiVectorComparator.MaxSim)
        half = edge.VectorStorageDatatype.Float16
        self._shard.update(
            edge.UpdateOperation.create_dense_vector(space, dimensions, edge.Distance.Dot, nearest, half)
        )

    def remove_space(self, space: str) -> None:
        self._shard.update(edge.UpdateOperation.delete_vector_name(space))

    def set_vectors(self, space: str, vectors: Mapping[int, list[Vector]]) -> None:
        if updates := [edge.PointVectors(id, {space: vectors[id]}) for id in self.texts(list(vectors))]:
            self._shard.update(edge.UpdateOperation.update_vectors(updates))

    def by_keywords(self, keywords: Keywords, limit: int, *, among: Sequence[int] | None = None) -> dict[int, float]:
        return self._nearest(KEYWORDS, edge.SparseVector(*keywords), _AMONG_LIVE_POINTS, limit, among)

    def by_meaning(
        self, space: str, vector: Vector, limit: int, *, among: Sequence[int] | None = None
    ) -> dict[int, float]:
        return self._nearest(space, [vector], edge.SearchParams(exact=True), limit, among)

    def close(self) -> None:
        self._shard.close()

    def _nearest(
        self, using: str, vector: Any, how: edge.SearchParams, limit: int, among: Sequence[int] | None
    ) -> dict[int, float]:
        only = None if among is None else edge.Filter(must=[edge.HasIdCondition(set(among))])
        request = edge.QueryRequest(limit, query=edge.Query.Nearest(vector, using=using), filter=only, params=how)
        return {cast(int, hit.id): hit.score for hit in self._shard.query(request)}


def _lacking(space: str | None) -> edge.Filter | None:
    return edge.Filter(must_not=[edge.HasVectorCondition(space)]) if space else None


def _load(folder: Path) -> EdgeCollection | None:
    """A damaged shard counts as missing, so that the next index builds it again."""
    if not (folder / _LABELS).exists():
        return None
    try:
        return EdgeCollection(folder)
    except Exception as error:
        logger.warning("The vectors in %s cannot be opened: %s", folder, error)
        (folder / _LABELS).unlink()
        return None


def _read_labels(folder: Path) -> dict[str, str]:
    return dict(json.loads((folder / _LABELS).read_bytes()))


def _write_labels(folder: Path, labels: Mapping[str, str]) -> None:
    draft = folder / f"{_LABELS}.new"
    draft.write_text(json.dumps(labels), encoding="utf-8")
    draft.replace(folder / _LABELS)


def _remove(folder: Path) -> None:
    # The labels go first: without them, what an interrupted removal leaves is no collection.
    (folder / _LABELS).unlink(missing_ok=True)
    if folder.exists():
        shutil.rmtree(folder)

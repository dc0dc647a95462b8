"""Vectors in a Qdrant server, or in a folder through the client's local mode: a collection a project."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit
from urllib.request import url2pathname

from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException, UnexpectedResponse

from codewitness.errors import InvalidSettings, StoreUnavailable
from codewitness.runtime.proxies import may_use_proxy
from codewitness.stores.vector.interface import KEYWORDS, Keywords, Point, Vector, collection_name, locked

T = TypeVar("T")

_TIMEOUT_SECONDS = 30
# A server refuses a request of more than 32 MB.
_POINTS_PER_REQUEST = 500
_DENSE_POINTS_PER_REQUEST = 32
_IDS_PER_REQUEST = 10_000
_OLDEST = (1, 18)
"""The first release that adds a named vector to a collection that exists."""


class QdrantStore:
    def __init__(self, url: str, api_key: str | None, namespace: str) -> None:
        self._namespace = namespace
        self._place = _folder_of(url) or _connect(url, api_key)

    @contextmanager
    def open(self, project: str) -> Iterator[QdrantCollection | None]:
        name = collection_name(self._namespace, project)
        with self._client() as client:
            yield QdrantCollection(client, name) if client.collection_exists(name) else None

    def labels(self, project: str) -> dict[str, str]:
        with self.open(project) as collection:
            return collection.labels() if collection else {}

    def create(self, project: str) -> None:
        self.drop(project)
        with self._client() as client:
            if not isinstance(self._place, Path):
                self._checked_version(client)
            client.create_collection(
                collection_name(self._namespace, project),
                vectors_config={},
                sparse_vectors_config={KEYWORDS: models.SparseVectorParams(modifier=models.Modifier.IDF)},
            )

    def drop(self, project: str) -> None:
        with self._client() as client:
            client.delete_collection(collection_name(self._namespace, project))

    def ping(self) -> str:
        with self._client() as client:
            # Unlike the version, this needs the key.
            client.collection_exists(collection_name(self._namespace, ""))
            if isinstance(self._place, Path):
                return f"qdrant-client {version('qdrant-client')}, local mode"
            return f"Qdrant {self._checked_version(client)}"

    def _checked_version(self, client: QdrantClient) -> str:
        found = client.info().version
        if tuple(map(int, re.findall(r"\d+", found)[:2])) < _OLDEST:
            raise StoreUnavailable(f"Qdrant {found} is too old: upgrade it to {_OLDEST[0]}.{_OLDEST[1]} or later.")
        return found

    def close(self) -> None:
        if isinstance(self._place, QdrantClient):
            self._place.close()

    @contextmanager
    def _client(self) -> Iterator[QdrantClient]:
        if isinstance(self._place, Path):
            # Local mode lets one client at a time open the folder.
            with locked(self._place / "codewitness.lock"), closing(QdrantClient(path=str(self._place))) as client:
                yield client
            return
        try:
            yield self._place
        except (ApiException, QdrantException) as error:
            raise StoreUnavailable(_explain(error)) from error


class QdrantCollection:
    def __init__(self, client: QdrantClient, name: str) -> None:
        self._client = client
        self._name = name

    def labels(self) -> dict[str, str]:
        return dict(self._client.get_collection(self._name).config.metadata or {})

    def label(self, **labels: str) -> None:
        self._client.update_collection(self._name, metadata=labels)

    def count(self, *, lacking: str | None = None) -> int:
        return self._client.count(self._name, _lacking(lacking), exact=True).count

    def ids(self, *, lacking: str | None = None) -> set[int]:
        found: set[int] = set()
        offset = None
        while True:
            records, offset = self._client.scroll(
                self._name, _lacking(lacking), limit=_IDS_PER_REQUEST, offset=offset, with_payload=False
            )
            found.update(cast(int, record.id) for record in records)
            if offset is None:
                return found

    def texts(self, ids: Sequence[int]) -> dict[int, str]:
        return {
            cast(int, record.id): (record.payload or {})["text"]
            for part in _parts(ids, _IDS_PER_REQUEST)
            for record in self._client.retrieve(self._name, part)
        }

    def add(self, points: Sequence[Point]) -> None:
        for part in _parts(points, _POINTS_PER_REQUEST):
            made = [
                models.PointStruct(id=id, vector={KEYWORDS: _sparse(keywords)}, payload={"text": text})
                for id, keywords, text in part
            ]
            self._client.upsert(self._name, made)

    def remove(self, ids: Sequence[int]) -> None:
        for part in _parts(ids, _IDS_PER_REQUEST):
            self._client.delete(self._name, models.PointIdsList(points=list(part)))

    def add_space(self, space: str, dimensions: int) -> None:
        if space not in self._spaces():
            dense = models.DenseVectorConfig(
                size=dimensions,
                distance=models.Distance.DOT,
                multivector_config=models.MultiVectorConfig(comparator=models.MultiVectorComparator.MAX_SIM),
            )
            self._client.create_vector_name(self._name, space, models.DenseVectorNameConfig(dense=dense))

    def remove_space(self, space: str) -> None:
        if space in self._spaces():
            self._client.delete_vector_name(self._name, space)

    def set_vectors(self, space: str, vectors: Mapping[int, list[Vector]]) -> None:
        for part in _parts(list(self.texts(list(vectors))), _DENSE_POINTS_PER_REQUEST):
            updates = [models.PointVectors(id=id, vector={space: vectors[id]}) for id in part]
            self._client.update_vectors(self._name, updates)

    def by_keywords(self, keywords: Keywords, limit: int, *, among: Sequence[int] | None = None) -> dict[int, float]:
        return self._nearest(KEYWORDS, _sparse(keywords), limit, among)

    def by_meaning(
        self, space: str, vector: Vector, limit: int, *, among: Sequence[int] | None = None
    ) -> dict[int, float]:
        return self._nearest(space, [vector], limit, among)

    def _nearest(self, using: str, vector: Any, limit: int, among: Sequence[int] | None) -> dict[int, float]:
        only = None if among is None else models.Filter(must=[models.HasIdCondition(has_id=list(among))])
        response = self._client.query_points(
            self._name, vector, using=using, query_filter=only, limit=limit, with_payload=False
        )
        return {cast(int, hit.id): hit.score for hit in response.points}

    def _spaces(self) -> set[str]:
        vectors = self._client.get_collection(self._name).config.params.vectors
        return set(vectors) if isinstance(vectors, dict) else set()


def _folder_of(url: str) -> Path | None:
    if url.startswith("file:"):
        return Path(url2pathname(url.removeprefix("file:")))
    return Path(url) if Path(url).is_absolute() else None


def _connect(url: str, api_key: str | None) -> QdrantClient:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            # The client would put its own default port in place of the scheme's.
            port = parts.port or (443 if parts.scheme == "https" else 6333)
            return QdrantClient(
                url,
                port=port,
                api_key=api_key,
                timeout=_TIMEOUT_SECONDS,
                check_compatibility=False,
                trust_env=may_use_proxy(url),
            )
    except ValueError:
        pass
    raise InvalidSettings("CODEWITNESS_VECTOR_URL must be an http, https or file URL, such as http://localhost:6333.")


def _explain(error: Exception) -> str:
    if not isinstance(error, UnexpectedResponse):
        return f"Qdrant cannot be reached ({error}). Check CODEWITNESS_VECTOR_URL, and that the server is running."
    if error.status_code in (401, 403):
        return "Qdrant refused the key. Check CODEWITNESS_VECTOR_API_KEY."
    return f"Qdrant answered {error.status_code}: {error.content[:200].decode(errors='replace')}"


def _sparse(keywords: Keywords) -> models.SparseVector:
    return models.SparseVector(indices=keywords.terms, values=keywords.weights)


def _lacking(space: str | None) -> models.Filter | None:
    return models.Filter(must_not=[models.HasVectorCondition(has_vector=space)]) if space else None


def _parts(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))

"""Give dense vectors to the symbols that lack them."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from codewitness.errors import ModelError
from codewitness.runtime.checksums import checksum_of
from codewitness.search.cache import EmbeddingCache, forget_embeddings
from codewitness.search.documents import Document
from codewitness.search.index import opened, unembedded
from codewitness.search.views import VIEWS, blend, views_of
from codewitness.settings import Settings
from codewitness.stores.vector.interface import Vector, VectorCollection

if TYPE_CHECKING:
    from codewitness.stores.backends import Backends

_SMALLEST_BATCH, _LARGEST_BATCH = 128, 1000
_MODEL_CHANGED = (
    "The embedding model gives vectors of another size than it did under the same name. "
    "Set CODEWITNESS_EMBEDDING_MODEL to the new model's name, and everything is embedded again."
)


def space_of(settings: Settings) -> str:
    """The name of the dense vectors that these settings make."""
    return f"dense-{VIEWS}-{_model_stamp(settings)}"


def embed_pending(backends: Backends, project_name: str, *, progress: Callable[[str, int, int], None]) -> None:
    """Embed what is not yet embedded. Tests are left out: they are often most of a project, and their names say enough.

    What is written stays if this is stopped. Raises `ModelError` when there is no model to be had.
    """
    store, space = backends.vectors, space_of(backends.settings)
    with store.open(project_name) as collection:
        if collection is None:
            return
        pending = unembedded(collection, space)
        is_new = collection.labels().get("space") != space or collection.count(lacking=space) == collection.count()
    start = time.time()
    # A larger collection takes longer to open, so it is written in larger batches.
    batch = min(max(_SMALLEST_BATCH, len(pending) // 20), _LARGEST_BATCH)
    for done in range(0, len(pending), batch):
        progress("embed", done, len(pending))
        with opened(store, project_name) as collection:
            documents = collection.texts(pending[done : done + batch])
        if vectors := _embed(backends.settings, project_name, documents):
            with opened(store, project_name) as collection:
                _adopt(collection, space, dimensions=len(next(iter(vectors.values()))[0]))
                collection.set_vectors(space, vectors)
    with opened(store, project_name) as collection:
        # An update may have added points meanwhile.
        if not collection.labels().get("embedded") and not unembedded(collection, space):
            collection.label(embedded="all")
    if is_new:
        forget_embeddings(backends.settings, project_name, unused_since=start)
    progress("embed", len(pending), len(pending))


def describe_embedder(settings: Settings) -> str:
    """Embed one text, without downloading anything, and say what did it. Raises `ModelError`."""
    from codewitness.search.embedders import open_embedder

    dimensions = open_embedder(settings, for_query=True).embed(["ping"]).shape[1]
    return f"{settings.embedding_model}, {dimensions} dimensions"


def _model_stamp(settings: Settings) -> str:
    """The same for settings whose vectors can be compared. A server may move, so its address is no part of it."""
    kind = "endpoint" if settings.embedding_base_url else "onnx"
    identity, folder = f"{kind} {settings.embedding_model}", Path(os.path.expanduser(settings.embedding_model))
    if kind == "onnx" and folder.is_absolute():
        # Another model may have been put in the same folder.
        from codewitness.search.embedders import files_in

        with suppress(OSError):
            identity += str([checksum_of(path) for path in files_in(folder) or ()])
    return hashlib.sha256(identity.encode()).hexdigest()[:16]


def _embed(settings: Settings, project: str, documents: Mapping[int, str]) -> dict[int, list[Vector]]:
    from codewitness.search.embedders import open_embedder

    views = {id: views_of(Document.decode(document)) for id, document in documents.items()}
    texts = sorted({text for texts in views.values() for text in texts})
    cache = EmbeddingCache(settings, _model_stamp(settings), project)
    known = cache.get(texts)
    if missing := [text for text in texts if text not in known]:
        made = dict(zip(missing, open_embedder(settings, for_query=False).embed(missing), strict=True))
        cache.put(made)
        known |= made
    if len({len(vector) for vector in known.values()}) > 1:
        raise ModelError(_MODEL_CHANGED)
    return {id: blend([known[text] for text in texts]) for id, texts in views.items()}


def _adopt(collection: VectorCollection, space: str, dimensions: int) -> None:
    """Make `space` the collection's only one."""
    previous = collection.labels().get("space")
    if previous != space:
        if previous:
            collection.label(space="")
            collection.remove_space(previous)
        collection.add_space(space, dimensions)
        collection.label(space=space, dimensions=str(dimensions), embedded="")
    elif collection.labels()["dimensions"] != str(dimensions):
        raise ModelError(_MODEL_CHANGED)

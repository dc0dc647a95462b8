"""Writes a graph aside, with its source and vectors, and then makes it the one that answers come from."""

from __future__ import annotations

import logging
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from codewitness import search
from codewitness.errors import CodewitnessError, LeaseLost, StoreUnavailable
from codewitness.graph.attachments import ENCODERS, ByPath, Difference
from codewitness.graph.model import Graph, GraphRef
from codewitness.graph.packing import Packed
from codewitness.indexing.cache import ProjectCache
from codewitness.indexing.sources import Sources
from codewitness.indexing.summary import Progress
from codewitness.indexing.version import indexer_version
from codewitness.records import blobs, snapshots

if TYPE_CHECKING:
    from codewitness.stores.backends import Backends

_POLL_SECONDS = 0.05

logger = logging.getLogger(__name__)


def publish(
    backends: Backends,
    sources: Sources,
    graph: Packed,
    summary: Mapping[str, Any],
    base: GraphRef | None,
    *,
    fence: int,
    progress: Progress,
) -> list[str]:
    """Return warnings. Any failure before the pointer moves leaves the last snapshot as it was.

    `base` is the live graph, or None to have the embedded store make no use of it.
    """
    live = snapshots.live(backends.db, graph.project)
    if live and backends.graph.dialect == "neo4j":
        _wait_for_readers(backends, live, progress)
    progress("write", 0, 1)
    texts = {digest: sources.texts[digest] for digest in sources.files.values() if digest in sources.texts}
    try:
        # The engine loads in another process, so this one has time to spare meanwhile.
        with ThreadPoolExecutor(1, "indexing") as spare:
            stored = spare.submit(blobs.store, backends.db, texts)
            encoded = spare.submit(_attachments, backends, graph, live)
            # Loads the vector store's libraries. `update_vectors` reports whatever is wrong with it.
            spare.submit(lambda: backends.vectors)
            # Vectors are changed in place, so those that answers are using must wait for the pointer.
            early = None if live else spare.submit(update_vectors, backends, sources, graph)
            ref = backends.graph.write(graph, live=base, fence=fence)
            stored.result()
        progress("write", 1, 1)
        attached, kept = encoded.result()
        move_pointer = partial(
            snapshots.publish,
            backends.db,
            ref,
            fence=fence,
            commit=sources.commit,
            indexer=indexer_version(),
            summary=summary,
            manifest=sources.files,
            attached=attached,
            kept=kept,
        )
        if not move_pointer():
            # An erasure took the new texts for the remains of a run that died.
            blobs.store(backends.db, texts)
            if not move_pointer():
                raise StoreUnavailable("Stored source was pruned while it was being published. Index again.")
    except BaseException:
        with suppress(StoreUnavailable):
            blobs.discard(backends.db, texts)
        raise
    with ThreadPoolExecutor(1, "indexing") as spare:
        updated = early or spare.submit(update_vectors, backends, sources, graph)
        if live and base is None and (published := snapshots.live(backends.db, graph.project)):
            _wait_for_readers(backends, published, progress)
        _prune(backends, graph.project)
    with suppress(StoreUnavailable, LeaseLost):
        backends.graph.prepare_update(graph, live=ref, fence=fence)
    return updated.result()


def update_vectors(backends: Backends, sources: Sources, graph: Graph | Packed) -> list[str]:
    """Return warnings: the graph answers without vectors, and the next run tries them again."""
    cache = ProjectCache(backends.settings, graph.project)
    spans = cache.spans()
    try:
        search.update_index(backends, graph, sources.read, sources.files, spans)
    except CodewitnessError as error:
        return [vector_warning(error)]
    cache.keep_spans(spans)
    return []


def vector_warning(error: Exception) -> str:
    return f"Search was not brought up to date; the next index run tries again. {error}"


def _attachments(
    backends: Backends, graph: Packed, live: snapshots.Snapshot | None
) -> tuple[dict[str, ByPath], set[str]]:
    """The new ones, and the paths at which those of the live snapshot still hold."""
    keys = snapshots.attachment(backends.db, live, "keys") if live and live.indexer == indexer_version() else None
    changed, kept = Difference.of(graph, keys)
    return {name: encode(graph, changed) for name, encode in ENCODERS.items()}, kept


def _prune(backends: Backends, project: str) -> None:
    """Free the graphs and snapshots that nothing reads any more. What a failure leaves, the next run frees."""
    try:
        if live := snapshots.live(backends.db, project):
            backends.graph.prune(
                project, {live.graph, *(held.graph for held in snapshots.in_use(backends.db, project))}
            )
        snapshots.prune(backends.db, project)
    except StoreUnavailable as error:
        logger.warning("Old snapshots of %s were not pruned: %s", project, error)


def _wait_for_readers(backends: Backends, live: snapshots.Snapshot, progress: Progress) -> None:
    """A question may still be reading the graph before the live one, which is about to be overwritten or removed.

    A reader that outlasts the wait gets `SnapshotGone` from the store, never a mixture.
    """
    deadline = time.monotonic() + backends.settings.agent_timeout + backends.settings.query_timeout
    while time.monotonic() < deadline and any(
        held.graph != live.graph and backends.graph.has(held.graph)
        for held in snapshots.in_use(backends.db, live.project)
    ):
        progress("wait", 0, 1)
        time.sleep(_POLL_SECONDS)

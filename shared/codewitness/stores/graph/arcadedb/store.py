"""The embedded graph store: an ArcadeDB folder for each project and snapshot."""

from __future__ import annotations

import importlib.util
import os
import re
import time
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from codewitness.errors import InvalidSettings, QueryFailed, StoreUnavailable
from codewitness.graph.model import Graph, GraphRef
from codewitness.graph.packing import Packed, Piece
from codewitness.settings import Settings
from codewitness.stores.graph.arcadedb.folders import GraphFolder, folders_in
from codewitness.stores.graph.arcadedb.processes import EngineError, EngineProcess, ProcessPool
from codewitness.stores.graph.changes import Contents, Patch, are_storable, short_hash
from codewitness.stores.graph.interface import ASIDE_SECONDS
from codewitness.stores.graph.results import gone, graph_from, timed_out

MAX_COMBINED_DATABASES = 8
MAX_BULK_EDGE_BYTES = 2500
"""Of an edge's properties as JSON. The engine's bulk load fails on an edge that does not fit in one page."""

_LARGE_GRAPH = 20_000
"""Nodes. A process that has loaded more keeps hundreds of megabytes, so it is not reused."""
_PATCH_SHARE = 20
"""Once more than one node in this many has changed, loading afresh is quicker than patching."""
_MAX_REPLAYED = 400
"""Nodes. Copying a database is quicker than applying a larger patch to its spare."""


class _Draft(NamedTuple):
    """A new folder, with the process that fills it."""

    folder: GraphFolder
    engine: EngineProcess

    def discard(self) -> None:
        self.engine.stop()
        self.folder.remove()


class ArcadeStore:
    """A location is `FENCE-RANDOM` or `aside-RANDOM`, so no two writers ever share a folder."""

    dialect: Literal["neo4j", "arcadedb"] = "arcadedb"

    def __init__(self, settings: Settings) -> None:
        if importlib.util.find_spec("arcadedb") is None:
            raise InvalidSettings(
                "The embedded graph engine (the arcadedb package) is not installed; it has no build for musl Linux "
                "or Intel macOS. Set CODEWITNESS_GRAPH_URL to a Neo4j server."
            )
        self._root = settings.home / "graphs"
        self._pool = ProcessPool(settings.home / "logs", settings.graph_memory_mb)
        self._expected: dict[tuple[Hashable, int], _Draft] = {}
        """By what it holds and the fence. Only the latest is kept, since a run that fails never takes its own."""
        self._was_asked = False

    def write(self, graph: Graph | Packed, *, live: GraphRef | None, fence: int) -> GraphRef:
        contents = Contents(graph)
        if live:
            # The live folder may be damaged in a way that only the engine notices.
            with suppress(StoreUnavailable):
                if ref := self._patch(contents, live, fence):
                    return ref
        draft = self._expected.pop((_identity(graph.project, contents.graph.pieces), fence), None)
        return self._load(contents, draft or self._begin(graph.project, contents.graph.pieces, str(fence)))

    def expect_write(self, *, live: GraphRef | None, fence: int) -> None:
        """Start an engine, and have it open the copy that a patch needs."""
        with suppress(OSError, StoreUnavailable):
            if live and self._folder(live).path.exists():
                self._discard_expected()
                self._expected[live, fence] = self._copy_of(live, fence)
            else:
                self._pool.warm()

    def expect_pieces(self, project: str, pieces: Mapping[str, Piece], *, fence: int) -> None:
        """Have the engine load them."""
        if are_storable(pieces):
            with suppress(StoreUnavailable):
                self._discard_expected()
                self._expected[_identity(project, pieces), fence] = self._begin(project, pieces, str(fence))

    def prepare_update(self, graph: Graph | Packed, *, live: GraphRef, fence: int) -> None:
        """There is nothing to prepare: an update patches a copy of the live folder."""

    def write_aside(self, graph: Graph) -> GraphRef:
        contents = Contents(graph)
        return self._load(contents, self._begin(graph.project, contents.graph.pieces, "aside"))

    def has(self, ref: GraphRef) -> bool:
        return self._folder(ref).stamp() is not None

    def scopes(self, refs: Sequence[GraphRef]) -> list[str]:
        return [ref.project for ref in refs]

    def expect_read(self, refs: Sequence[GraphRef]) -> None:
        """Have an engine check and open the first graph that is asked about."""
        if len(refs) == 1 and not self._was_asked:
            self._was_asked = True
            with suppress(OSError):
                self._pool.warm("reader.expect", self._folder(refs[0]).database)

    def read(
        self, refs: Sequence[GraphRef], cypher: str, parameters: Mapping[str, Any], *, timeout: float
    ) -> list[dict[str, Any]]:
        try:
            rows: list[dict[str, Any]] = self._ask(refs, "reader.query", cypher, dict(parameters), timeout=timeout)
        except TimeoutError:
            raise timed_out(timeout) from None
        return rows

    def load(self, ref: GraphRef) -> Graph:
        return graph_from(ref.project, *self._ask([ref], "reader.dump"))

    def drop(self, ref: GraphRef) -> None:
        self._folder(ref).remove()
        self._prune_combined()

    def prune(self, project: str, keep: Collection[GraphRef]) -> None:
        kept = {ref.location for ref in keep}
        newest = max(map(_fence_of, kept), default=0)
        for folder in folders_in(self._project_folder(project)):
            if not keep or (folder.path.name not in kept and _is_spent(folder, newest)):
                for ref in keep:
                    self._folder(ref).adopt(folder)
                folder.remove()
        if not keep:
            self._discard_expected()
            with suppress(OSError):
                self._project_folder(project).rmdir()
        self._prune_combined()

    def ping(self) -> str:
        with self._pool.borrow() as engine:
            return f"ArcadeDB {engine.call('reader.version')} (embedded)"

    def close(self) -> None:
        self._discard_expected()
        self._pool.close()

    def _project_folder(self, project: str) -> Path:
        # The hash keeps apart names that a file system would fold together or refuse.
        return self._root / f"{re.sub(r'[^a-z0-9]+', '_', project.lower())[:24]}-{short_hash(project)}"

    def _folder(self, ref: GraphRef) -> GraphFolder:
        return GraphFolder(self._project_folder(ref.project) / (re.sub(r"[^\w-]", "_", ref.location) or "_"))

    def _patch(self, contents: Contents, live: GraphRef, fence: int) -> GraphRef | None:
        """None if too much has changed."""
        patch = _small_patch(contents, self._folder(live))
        draft = self._expected.pop((live, fence), None)
        if patch is None:
            if draft:
                draft.discard()
            return None
        draft = draft or self._copy_of(live, fence)
        with self._writing(draft) as engine:
            encoded = msgspec.msgpack.encode((live.project, patch))
            engine.send("writer.patch", encoded)
            if patch.node_count <= _MAX_REPLAYED:
                draft.folder.write_patch(self._folder(live), encoded)
            _finish(draft, contents)
        return GraphRef(live.project, draft.folder.path.name)

    def _begin(self, project: str, pieces: Mapping[str, Piece], prefix: str) -> _Draft:
        draft = self._draft(self._new_folder(project, prefix))
        draft.engine.send("writer.create", draft.folder.database)
        _begin_load(draft.engine, project, pieces)
        return draft

    def _load(self, contents: Contents, draft: _Draft) -> GraphRef:
        with self._writing(draft) as engine:
            _finish_load(engine, contents.graph)
            engine.send("writer.index")
            _finish(draft, contents)
            if contents.graph.node_count > _LARGE_GRAPH:
                engine.stop()
                self._pool.warm()
        return GraphRef(contents.graph.project, draft.folder.path.name)

    def _copy_of(self, live: GraphRef, fence: int) -> _Draft:
        draft = self._draft(self._new_folder(live.project, str(fence)))
        draft.engine.send("writer.open_copy", str(self._folder(live).path), str(draft.folder.path))
        return draft

    def _new_folder(self, project: str, prefix: str) -> GraphFolder:
        return self._folder(GraphRef(project, f"{prefix}-{os.urandom(6).hex()}"))

    def _draft(self, folder: GraphFolder) -> _Draft:
        try:
            folder.path.mkdir(parents=True)
            return _Draft(folder, self._pool.take())
        except OSError as error:
            raise self._unwritable(error) from error

    def _discard_expected(self) -> None:
        with suppress(KeyError):
            while True:
                self._expected.popitem()[1].discard()

    @contextmanager
    def _writing(self, draft: _Draft) -> Iterator[EngineProcess]:
        """The folder is removed again if filling it fails."""
        try:
            yield draft.engine
        except BaseException as error:
            draft.discard()
            if isinstance(error, OSError | EngineError):
                raise self._unwritable(error) from error
            raise
        self._pool.give_back(draft.engine)

    def _unwritable(self, error: Exception) -> StoreUnavailable:
        return StoreUnavailable(f"The graph cannot be written under {self._root}: {_advised(error)}")

    def _ask(self, refs: Sequence[GraphRef], operation: str, *arguments: Any, timeout: float | None = None) -> Any:
        folder = self._folder(refs[0]) if len(refs) == 1 else self._combined(sorted(refs))
        try:
            with self._pool.borrow() as engine:
                # Apart from the query, so that starting a process does not count towards its deadline.
                engine.call("reader.open", folder.database)
                value = engine.call(operation, folder.database, *arguments, timeout=timeout)
        except EngineError as error:
            if error.kind == "Unreadable":
                folder.remove()
                raise gone(refs[0]) from error
            self._require(refs)
            raise QueryFailed(f"The graph engine could not run the query: {_advised(error)}") from None
        except (UnicodeEncodeError, OverflowError, TypeError) as error:
            raise QueryFailed(f"The query or a parameter holds a value that cannot be sent: {error}.") from None
        # The engine checked the files before the query. Since then they can only have been taken away.
        self._require([ref for ref in refs if not self._folder(ref).is_stamped()])
        return value

    def _require(self, refs: Sequence[GraphRef]) -> None:
        for ref in refs:
            if not self.has(ref):
                raise gone(ref)

    def _combined(self, refs: list[GraphRef]) -> GraphFolder:
        """One database that holds all these graphs: a copy of the largest, with the others loaded into it."""
        from filelock import FileLock

        self._require(refs)
        folder = GraphFolder(self._root / "combined" / short_hash(repr(refs)))
        if not folder.stamp():
            with FileLock(self._root / "combined.lock"):
                if not folder.stamp():
                    self._remove_combined(keep=MAX_COMBINED_DATABASES - 1)
                    self._combine(refs, folder)
        with suppress(OSError):
            os.utime(folder.path)
        return folder

    def _combine(self, refs: list[GraphRef], folder: GraphFolder) -> None:
        try:
            with self._writing(self._draft(folder)) as engine:
                largest, *others = sorted(refs, key=lambda ref: -self._folder(ref).size())
                folder.copy_database_from(self._folder(largest))
                # A process has one handle a path, and this one may have read an earlier database of this name.
                engine.send("reader.close", folder.database)
                engine.send("writer.open", folder.database)
                for ref in others:
                    _begin_load(engine, ref.project, {})
                    _finish_load(engine, Packed.of(self.load(ref)))
                engine.call("writer.close")
                self._require(refs)
                folder.seal(members=refs)
        except StoreUnavailable:
            self._require(refs)
            raise

    def _prune_combined(self) -> None:
        if folders_in(self._root / "combined"):
            from filelock import FileLock

            with FileLock(self._root / "combined.lock"):
                self._remove_combined(keep=MAX_COMBINED_DATABASES)

    def _remove_combined(self, *, keep: int) -> None:
        """Keep only the most lately used of those whose graphs all still exist. Needs the lock."""
        folders = folders_in(self._root / "combined")
        current = [folder for folder in folders if (stamp := folder.stamp()) and all(map(self.has, stamp.members))]
        current.sort(key=lambda folder: folder.path.stat().st_mtime, reverse=True)
        for folder in folders:
            if folder not in current[:keep]:
                folder.remove()


def _small_patch(contents: Contents, base: GraphFolder) -> Patch | None:
    graph, old = contents.graph, base.digest()
    limit = max(50, graph.node_count // _PATCH_SHARE)
    if old is None or sum(graph.pieces[path].count for path in graph.changed_since(old.keys)) > limit:
        return None
    patch = contents.patch_from(old)
    return patch if patch.node_count <= limit else None


def _identity(project: str, pieces: Mapping[str, Piece]) -> Hashable:
    return project, frozenset(piece.key for piece in pieces.values())


def _begin_load(engine: EngineProcess, project: str, pieces: Mapping[str, Piece]) -> None:
    engine.send("writer.begin_load", project, msgspec.msgpack.encode(pieces), MAX_BULK_EDGE_BYTES)


def _finish_load(engine: EngineProcess, graph: Packed) -> None:
    loose = Graph(graph.project, graph.loose.nodes, graph.loose.edges)
    engine.send("writer.finish_load", msgspec.msgpack.encode((loose, graph.additions)))


def _finish(draft: _Draft, contents: Contents) -> None:
    draft.folder.write_digest(contents.digest)
    draft.engine.call("writer.close")
    draft.engine.call("writer.seal", str(draft.folder.path))


def _fence_of(location: str) -> int:
    prefix = location.partition("-")[0]
    return int(prefix) if prefix.isdecimal() else 0


def _is_spent(folder: GraphFolder, newest_fence: int) -> bool:
    """False for what a later claim of the project, or a replay, may still be writing or about to use."""
    if not folder.path.name.startswith("aside-"):
        return _fence_of(folder.path.name) <= newest_fence
    try:
        return time.time() - folder.path.stat().st_mtime > ASIDE_SECONDS
    except FileNotFoundError:
        return False


def _advised(error: Exception) -> str:
    if isinstance(error, EngineError) and error.kind == "OutOfMemoryError":
        return "it ran out of memory. Raise CODEWITNESS_GRAPH_MEMORY_MB."
    return str(error)

"""One job's read-only view of its snapshots."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse
from typing import TYPE_CHECKING, Any, TypeVar, cast

import msgspec

from codewitness import cypher as gate
from codewitness.answer import Evidence, Row, Steps
from codewitness.errors import SnapshotGone, UnknownProject
from codewitness.graph import attachments
from codewitness.graph.adjacency import Adjacency, decode_adjacency
from codewitness.graph.model import Graph
from codewitness.graph.packing import Packed
from codewitness.records import snapshots as stored
from codewitness.records.snapshots import Snapshot
from codewitness.settings import Settings
from codewitness.snapshot import querying
from codewitness.source.documentation import is_documentation

if TYPE_CHECKING:
    from codewitness.stores.backends import Backends

T = TypeVar("T")

_WARM_SNAPSHOT_SETS = 8
_warm: OrderedDict[str, dict[Hashable, Any]] = OrderedDict()
_warm_lock = threading.Lock()


class SnapshotReader:
    """Everything read through it comes from one snapshot of each project, and from no other project."""

    def __init__(
        self,
        backends: Backends,
        snapshots: Sequence[Snapshot],
        steps: Steps | None = None,
        settings: Settings | None = None,
        *,
        limited: bool = False,
        rebuilt: Mapping[str, Graph] | None = None,
        row_limit: int | None = None,
    ) -> None:
        """A `limited` caller may not see other branches, which may be other projects.

        `rebuilt` has, by project, the graphs that were made again for a replay.
        """
        self._rebuilt = rebuilt or {}
        self.limited = limited
        self.backends = backends
        self.settings = settings or backends.settings
        self.row_limit = row_limit or self.settings.max_result_rows
        self.snapshots = tuple(snapshots)
        self.steps = steps or Steps()
        self.limits = gate.Limits.from_settings(self.settings)
        self._which = " ".join(f"{snapshot.id} {snapshot.graph.location}" for snapshot in self.snapshots)
        self._refs = [snapshot.graph for snapshot in self.snapshots]

    def query(self, cypher: str, parameters: Mapping[str, Any] | None = None) -> list[Row]:
        """Run Cypher of our own: scoped and read-only, but with no limit on depth or rows."""
        return querying.run_trusted(
            self.backends.graph,
            self._refs,
            cypher,
            parameters or {},
            timeout=self.settings.query_timeout,
            steps=self.steps,
        )

    def about(self, project: str) -> SnapshotReader:
        """A reader of one of its projects alone."""
        return SnapshotReader(self.backends, [self.snapshot(project)], self.steps, self.settings, rebuilt=self._rebuilt)

    def check(
        self, cypher: str, parameters: Mapping[str, Any] | None = None, max_rows: int | None = None
    ) -> gate.Verdict:
        """Judge Cypher from a user or a model. Only a user's may have other `max_rows` than the settings allow."""
        limits = msgspec.structs.replace(self.limits, max_rows=max_rows or self.limits.max_rows)
        with self.steps.step("gate", input=cypher) as step:
            verdict = gate.check(cypher, limits=limits, parameters=parameters or {})
            step.update(verdict.to_dict())
        return verdict

    def run(self, verdict: gate.Verdict, parameters: Mapping[str, Any] | None = None) -> querying.Result:
        """Run what the gate accepted."""
        return querying.run_checked(
            self.backends.graph,
            self._refs,
            {snapshot.project: snapshot.commit for snapshot in self.snapshots},
            verdict,
            parameters or {},
            timeout=self.settings.query_timeout,
            steps=self.steps,
        )

    def snapshot(self, project: str) -> Snapshot:
        for snapshot in self.snapshots:
            if snapshot.project == project:
                return snapshot
        raise UnknownProject(f"The project {project[:100]!r} is not one of those asked about.")

    def evidence(self, project: str, path: str, start_line: int, end_line: int | None = None) -> Evidence:
        return Evidence(project, self.snapshot(project).commit, path, start_line, end_line or start_line)

    def attachment(self, project: str, name: str) -> attachments.ByPath:
        """One of those that `graph.attachments` lists."""
        snapshot = self.snapshot(project)
        if project in self._rebuilt:
            return attachments.ENCODERS[name](Packed.of(self._rebuilt[project]), ())
        data = stored.attachment(self.backends.db, snapshot, name)
        if data is None:
            raise SnapshotGone(f"A newer snapshot of {project} was published while this one was being read.")
        return data

    def paths(self, project: str) -> Collection[str]:
        """Of the stored files that bear on the graph, which are all but documentation."""
        stored_paths = self.stored_paths(project)
        return self.cached(("paths", project), lambda: dict.fromkeys(filterfalse(is_documentation, stored_paths)))

    def stored_paths(self, project: str) -> Collection[str]:
        return self._files(project).keys()

    def read_file(self, project: str, path: str) -> str:
        """An indexed file as it was at the snapshot's commit."""
        return stored.read_file(self.backends.db, self.snapshot(project), path)

    def texts(self, project: str, only: Iterable[str] | None = None) -> Iterator[tuple[str, str]]:
        """The path and text of every indexed file, or of only these, in no order."""
        paths: dict[str, list[str]] = {}
        for path, digest in self._chosen_files(project, only).items():
            paths.setdefault(digest, []).append(path)
        return ((path, text) for digest, text in stored.texts(self.backends.db, paths) for path in paths[digest])

    def _chosen_files(self, project: str, only: Iterable[str] | None) -> Mapping[str, str]:
        files = self._files(project)
        return files if only is None else {path: files[path] for path in sorted(files.keys() & only)}

    def _files(self, project: str) -> Mapping[str, str]:
        return self.cached(("files", project), lambda: stored.files(self.backends.db, self.snapshot(project).id))

    def adjacency(self, project: str) -> list[Adjacency]:
        with self.steps.step("adjacency", project=project):
            return decode_adjacency(self.attachment(project, "adjacency"))

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """A value derived from these snapshots, kept for later jobs. Use a fixed set of keys, and never change it."""
        with _warm_lock:
            values = _warm.setdefault(self._which, {})
            _warm.move_to_end(self._which)
            if len(_warm) > _WARM_SNAPSHOT_SETS:
                _warm.popitem(last=False)
        if key not in values:
            values[key] = make()
        return cast(T, values[key])

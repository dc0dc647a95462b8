"""The Python interface: index and ask in this process, leaving the same records as the service."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Self

import msgspec

from codewitness.answer import Limit, Record
from codewitness.errors import Conflict, InvalidInput, SourceError, error_for
from codewitness.indexing import IndexSummary, Progress, is_current
from codewitness.jobs.registration import register_local
from codewitness.jobs.runner import Runner
from codewitness.jobs.submit import Submitter
from codewitness.records import projects as registry
from codewitness.records import snapshots, views
from codewitness.records.callers import local_caller
from codewitness.records.jobs import Job
from codewitness.records.projects import Credential, Project
from codewitness.settings import Settings
from codewitness.stores.backends import Backends

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

Projects = str | Sequence[str] | None
"""One project's name, several, or None where only one is indexed."""


class Codewitness:
    """Indexes repositories and answers questions about them.

    A question that is understood but cannot be answered gives a record whose `outcome` says why. A failure raises
    a `CodewitnessError`, whose `record` is the audit record if a question was under way.
    """

    def __init__(self, settings: Settings | None = None, **overrides: Any) -> None:
        """Without `settings`, they come from the environment. Keyword arguments replace single ones."""
        self.settings = settings.replace(**overrides) if settings else Settings.load(**overrides)
        self.backends = Backends(self.settings)
        self._db = self.backends.db
        self._submitter = Submitter(self._db, local_caller())
        self._runner = Runner(self.backends)

    def index(
        self,
        source: str | os.PathLike[str],
        *,
        project: str | None = None,
        ref: str | None = None,
        vectors: bool = False,
        token: str | None = None,
        repoint: bool = False,
        progress: Progress | None = None,
    ) -> IndexSummary:
        """Index a folder or git URL, doing only what changed. `vectors` goes on to `embed`.

        A `project` that has another source is refused, unless `repoint` is set.
        """
        credential = Credential(token) if token else None
        earlier = registry.origins(self._db)
        name = register_local(
            self._db, self._submitter.caller, os.fspath(source), project, ref, credential, repoint=repoint
        )
        try:
            result = self._result(self._submitter.index(name, "local", vectors=False), progress)
        except (SourceError, InvalidInput):
            self._undo_registration(name, earlier.get(name))
            raise
        summary = msgspec.convert(result, IndexSummary)
        if name in earlier and earlier[name].ref not in (None, ref):
            moved = f"{name} followed {earlier[name].ref}, and now follows {ref or 'the default branch'}."
            summary = msgspec.structs.replace(summary, warnings=[*summary.warnings, moved])
        if vectors:
            self.embed(name, progress=progress)
        return summary

    def embed(self, project: str | None = None, *, progress: Progress | None = None) -> None:
        """Make the dense vectors that search by meaning uses. An interrupted run goes on where it stopped."""
        self._result(self._submitter.maintain("embed", self._snapshots(project)[0].project), progress)

    def ask(self, question: str, *, projects: Projects = None, limit: Limit | None = None) -> Record:
        """Answer a question in plain English."""
        return self._record(self._submitter.ask(question, _names(projects), limit=limit))

    def cypher(
        self,
        query: str,
        *,
        parameters: Mapping[str, Any] | None = None,
        projects: Projects = None,
        limit: Limit | None = None,
    ) -> Record:
        """Send Cypher through the gate and run it."""
        return self._record(self._submitter.cypher(query, parameters, _names(projects), limit=limit))

    def search(self, text: str, *, limit: Limit = 10, projects: Projects = None) -> Record:
        """Find code by what it does."""
        return self._record(self._submitter.search(text, _names(projects), limit))

    def analyse(self, name: str, /, *, projects: Projects = None, **arguments: Any) -> Record:
        """Run an analysis by its name. Every one takes `only` and `limit`."""
        return self._record(self._submitter.analyse(name, arguments, _names(projects)))

    def replay(self, record_id: str, *, latest: bool = False, limit: Limit | None = None) -> Record:
        """Run a record's query again at its commits, or with `latest` ask it again at today's."""
        return self._record(self._submitter.replay(record_id, latest=latest, limit=limit))

    def record(self, record_id: str) -> Record:
        """An earlier record."""
        return views.record_of(self._db, views.visible_query(self._db, self._submitter.caller, record_id))

    def projects(self) -> list[Project]:
        return registry.visible(self._db, self._submitter.caller)

    def delete(self, project: str) -> None:
        """Remove a project's graph, vectors and mirror. Its audit records stay."""
        self._result(self._submitter.delete_project(project), None)

    def erase(self, seq: int, reason: str) -> list[int]:
        """Erase the text of an audit event and of its replays from every store. Returns the events' numbers."""
        erased, scrubs = self._submitter.erase(seq, reason)
        self._clear_stores(scrubs)
        return erased

    def retain(self, days: float) -> int:
        """Erase the text of all older audit events from every store. Returns how many there were."""
        count, scrubs = self._submitter.retain(days)
        self._clear_stores(scrubs)
        return count

    def export(self, project: str | None = None) -> Iterator[bytes]:
        """The graph as JSON Lines, in a fixed order."""
        return self.backends.graph.load(self._snapshots(project, current=True)[0].graph).export()

    @contextmanager
    def session(self, projects: Projects = None) -> Iterator[SnapshotReader]:
        """The published snapshots as an analysis sees them. For work on codewitness itself: no record is left."""
        from codewitness.snapshot.reader import SnapshotReader

        yield SnapshotReader(self.backends, self._snapshots(projects, current=True))

    def close(self) -> None:
        self.backends.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _clear_stores(self, scrubs: Sequence[Job]) -> None:
        from codewitness.indexing import sweep_caches

        sweep_caches(self._db)
        for job in scrubs:
            self._run(job, None)
        # Only now, so that one failure does not keep the other projects from being cleared.
        for job in scrubs:
            self._result(job, None)

    def _undo_registration(self, name: str, earlier: registry.Origin | None) -> None:
        """A mistyped URL, ref or token must not leave a project behind, or spoil one that worked."""
        now = registry.find(self._db, name)
        if now and earlier is None and now.commit is None:
            self.delete(name)
        elif now and earlier and earlier != registry.origins(self._db).get(name):
            registry.restore(self._db, self._submitter.caller, name, earlier)

    def _snapshots(self, projects: Projects, *, current: bool = False) -> list[snapshots.Snapshot]:
        found = []
        for project in registry.choose(self._db, self._submitter.caller, _names(projects)):
            snapshot = snapshots.live(self._db, project.name)
            if current and snapshot and not is_current(self.backends, snapshot):
                self._result(self._submitter.maintain("rebuild", project.name), None)
                snapshot = snapshots.live(self._db, project.name)
            if snapshot:
                found.append(snapshot)
        return found

    def _run(self, job: Job, progress: Progress | None) -> Job:
        try:
            self._submitter.end_abandoned()
            return self._runner.run_to_end(job, progress)
        except (KeyboardInterrupt, SystemExit):
            # The job may be that of a push, which was waiting already. The service takes it up again.
            if job.caller == self._submitter.caller.id:
                with suppress(Conflict):
                    self._submitter.cancel(job.id)
            raise

    def _result(self, job: Job, progress: Progress | None) -> Any:
        report = views.report_of(self._db, self._run(job, progress))
        if report.error:
            raise error_for(report.error.code, report.error.message)
        return report.result

    def _record(self, job: Job) -> Record:
        return views.record_of(self._db, self._run(job, None)).or_raise()


def _names(projects: Projects) -> Sequence[str]:
    return [projects] if isinstance(projects, str) else projects or ()

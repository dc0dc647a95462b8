"""Runs a stored job, in a worker or in the process that asked."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from typing import Any

from codewitness import indexing
from codewitness.answer import Answer, Notice, SnapshotName, Steps
from codewitness.errors import (
    CodewitnessError,
    InvalidInput,
    LeaseLost,
    NotFound,
    StoreUnavailable,
    UnknownProject,
    error_for,
)
from codewitness.indexing import Progress
from codewitness.jobs.heartbeat import Heartbeat
from codewitness.jobs.logs import current_job
from codewitness.jobs.submit import Submitter
from codewitness.records import audit_log, erasure, jobs, projects, snapshots, views
from codewitness.records.callers import SCHEDULER, Caller
from codewitness.records.jobs import Ending, Job
from codewitness.records.projects import Project
from codewitness.records.waiting import Waiting
from codewitness.source.project_file import PROJECT_FILE, parse
from codewitness.stores.backends import Backends

log = logging.getLogger(__name__)

OUTAGE_PATIENCE = 15 * 60
"""For how many seconds after it was made a worker's job waits for a store to come back."""
_OUTAGE_PAUSE = 3


class Runner:
    def __init__(self, backends: Backends, enqueue: Callable[[Job], None] | None = None) -> None:
        """A worker gives `enqueue`. Without it a person is waiting, so an outage fails the job at once."""
        self.backends = backends
        self.db = backends.db
        self._enqueue = enqueue

    def run(self, job_id: str, progress: Progress | None = None) -> bool:
        """Run the job if it can be claimed. Delivering it twice does no harm."""
        job = jobs.claim(self.db, job_id)
        if job is None:
            return False
        token = current_job.set(job.id)
        try:
            with Heartbeat(self.db, job, progress) as heartbeat:
                ending = self._attempt(job, heartbeat)
            if ending and jobs.finish(self.db, job, ending):
                log.info("%s %s", job.kind, ending.outcome)
            self._wake_followers(job)
        finally:
            current_job.reset(token)
        return True

    def run_to_end(self, job: Job, progress: Progress | None = None) -> Job:
        """Run the job here, or wait while another process runs it or the job ahead of it."""
        while not self.run(job.id, progress):
            jobs.expire_dead_owners(self.db)
            if (ahead := jobs.ahead_of(self.db, job)) and not self.run(ahead.id, progress) and progress:
                progress("waiting for an earlier run", 0, 0)
            if (latest := Waiting(self.db).wait(job, 0.2)).ended:
                return latest
        latest = jobs.find(self.db, job.id) or job
        return latest if latest.ended else self.run_to_end(latest, progress)

    def _attempt(self, job: Job, heartbeat: Heartbeat) -> Ending | None:
        """The job's ending, or None if it is not this worker's to end."""
        if job.attempts > self.backends.settings.max_attempts:
            message = f"The worker died each of the {job.attempts - 1} times that it ran this job. See its log."
            return views.stopped(job, "failed", Notice("worker_died", message))
        steps = Steps(lambda stage: heartbeat.report(stage, 0, 0))
        try:
            if job.kind in jobs.QUERY_KINDS:
                from codewitness.answering.pipeline import answer_job

                return answer_job(self.backends, job, steps, self._rebuild)
            return views.project_ending(job, "succeeded", self._work_on_project(job, heartbeat.report))
        except LeaseLost:
            return None
        except CodewitnessError as error:
            is_outage = isinstance(error, StoreUnavailable) and error.is_worth_waiting
            if is_outage and self._enqueue and time.time() < job.created_at + OUTAGE_PATIENCE:
                log.warning("postponed: %s", error)
                jobs.postpone(self.db, job, _OUTAGE_PAUSE, str(error))
                return None
            failure = Notice(error.code, str(error))
        except Exception as error:
            log.exception("%s failed", job.kind)
            message = f"A fault in codewitness stopped the job ({type(error).__name__}). The log has the details."
            failure = Notice("internal_error", message)
        if job.kind not in jobs.QUERY_KINDS:
            return views.stopped(job, "failed", failure)
        read = [SnapshotName(each.project, each.commit) for each in snapshots.read_by(self.db, job.id)]
        return views.query_ending(job, "failed", Answer(error=failure), read, steps.items)

    def _work_on_project(self, job: Job, progress: Progress) -> Any:
        from codewitness import search

        name = job.projects[0]
        if job.kind == "delete":
            # By a second try, the name may belong to a new project.
            if projects.is_deleting(self.db, name):
                indexing.delete_project_data(self.backends, name)
                projects.remove(self.db, name)
            erasure.release(self.db)
            indexing.sweep_caches(self.db)
            return None
        project = projects.find(self.db, name)
        if project is None:
            raise UnknownProject(f"The project {name!r} was deleted.")
        if job.kind == "embed":
            search.embed_pending(self.backends, name, progress=progress)
            return None
        assert job.fence is not None
        if job.kind == "rebuild":
            return indexing.rebuild(self.backends, project, fence=job.fence, progress=progress)
        if job.kind == "scrub":
            self._scrub(job, project, job.fence, progress)
            return None
        summary = indexing.index_project(self.backends, project, fence=job.fence, progress=progress)
        projects.mark_checked(self.db, name)
        if self._enqueue:
            self._follow_up(job, project, summary)
        return summary

    def _scrub(self, job: Job, project: Project, fence: int, progress: Progress) -> None:
        from codewitness import search
        from codewitness.search.cache import forget_embeddings

        if project.name not in projects.with_remnants(self.db):
            return
        settings = self.backends.settings
        embeds_again = settings.embeddings and bool(self.backends.vectors.labels(project.name).get("space"))
        indexing.scrub(self.backends, project, fence=fence, progress=progress)
        if not embeds_again:
            forget_embeddings(settings, project.name)
        elif self._enqueue:
            self._embed_later(job, project.name)
        else:
            search.embed_pending(self.backends, project.name, progress=progress)

    def _follow_up(self, job: Job, project: Project, summary: indexing.IndexSummary) -> None:
        from codewitness.source.scanning import CONTENT_PREFIX

        is_idle_poll = summary.unchanged and job.request["trigger"] == "schedule"
        if job.request["vectors"] and not (is_idle_poll and self._was_embedded(project.name)):
            self._embed_later(job, project.name)
        if summary.previous_commit != summary.commit:
            submitter = Submitter(self.db, Caller(job.caller), self._enqueue)
            if summary.previous_commit and not summary.previous_commit.startswith(CONTENT_PREFIX):
                submitter.record_impact(project.name, summary.previous_commit, summary.commit)
            if self._has_rules(project.name):
                submitter.record_check(project.name)

    def _has_rules(self, project: str) -> bool:
        live = snapshots.live(self.db, project)
        try:
            return live is not None and bool(parse(snapshots.read_file(self.db, live, PROJECT_FILE)).rules)
        except NotFound:
            return False
        except InvalidInput:
            # The check then fails, and says why.
            return True

    def _was_embedded(self, project: str) -> bool:
        last = audit_log.page(self.db, SCHEDULER, audit_log.Filters(project=project, kind="embed"), limit=1).items
        return bool(last) and last[0].outcome == "succeeded"

    def _embed_later(self, job: Job, project: str) -> None:
        if self._enqueue and self.backends.settings.embeddings:
            Submitter(self.db, Caller(job.caller), self._enqueue).maintain("embed", project)

    def _rebuild(self, job: Job, project: str) -> None:
        """Make a project's derived data again, for a question that found it stale or missing."""
        rebuild = Submitter(self.db, Caller(job.caller)).maintain("rebuild", project)
        report = views.report_of(self.db, Runner(self.backends).run_to_end(rebuild))
        if report.error:
            raise error_for(report.error.code, report.error.message)
        self._embed_later(job, project)

    def _wake_followers(self, job: Job) -> None:
        if self._enqueue and job.kind not in jobs.QUERY_KINDS:
            for other in jobs.unfinished(self.db, *jobs.WRITER_KINDS, "embed"):
                if other.status == "queued" and (other.projects, other.queue) == (job.projects, job.queue):
                    self._enqueue(other)

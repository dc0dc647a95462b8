"""Answers a query job from one snapshot of each of its projects."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import msgspec

from codewitness import indexing
from codewitness.answer import Answer, Notice, SnapshotName, Steps
from codewitness.answering import neighbours, replay
from codewitness.answering.dispatch import answer_request
from codewitness.errors import SnapshotGone
from codewitness.records import audit, jobs, projects, snapshots, views
from codewitness.records.database import Database
from codewitness.records.jobs import Ending, Job
from codewitness.records.snapshots import Snapshot
from codewitness.settings import Settings
from codewitness.snapshot.reader import SnapshotReader
from codewitness.stores.backends import Backends

Rebuild = Callable[[Job, str], None]
_TRIES = 4


def answer_job(backends: Backends, job: Job, steps: Steps, rebuild: Rebuild) -> Ending:
    settings = backends.settings
    if job.request["limited"]:
        # The gate cannot confine a procedure to the caller's projects.
        settings = settings.replace(allowed_procedures=())
    comparison: dict[str, Any] = {}
    if job.kind != "replay":
        answer, read = _answer_now(backends, settings, job, job.kind, job.request, steps, rebuild)
    elif job.request["latest"]:
        original, kind, request = replay.original_of(backends.db, job)
        answer, read = _answer_now(backends, settings, job, kind, request, steps, rebuild)
        comparison = replay.ANOTHER_LIMIT if "limit" in job.request else replay.compare(original, answer)
    else:
        answer, read, comparison = replay.reproduce(backends, settings, job, steps)
    if job.request["limited"] or job.is_about_a_project:
        # This caveat shows that there are other projects.
        answer.caveats = [each for each in answer.caveats if each.code != "other_users"]
    if answer.outcome == "answered" and answer.total is None and not answer.truncated:
        answer.total = len(answer.rows)
    names = [SnapshotName(snapshot.project, snapshot.commit) for snapshot in read]
    ending = views.query_ending(job, "succeeded", answer, names, steps.items, **comparison)
    return msgspec.structs.replace(ending, also_about=list(_projects_shown(backends.db, job, steps)))


def _projects_shown(db: Database, job: Job, steps: Steps) -> Iterator[str]:
    """A key for all projects may compare with any branch, which may be another project. A replay shows the same."""
    is_asked_freely = not job.request["limited"] and not job.is_about_a_project
    if is_asked_freely and any(step["stage"] == "compare" for step in steps.items):
        yield from projects.of_same_source(db, job.project_ids)
    if job.kind == "replay" and (original := jobs.find(db, job.request["replay_of"])) and original.event_seq:
        yield from audit.filed_under(db, original.event_seq)


def _answer_now(
    backends: Backends,
    settings: Settings,
    job: Job,
    kind: str,
    request: Mapping[str, Any],
    steps: Steps,
    rebuild: Rebuild,
) -> tuple[Answer, list[Snapshot]]:
    """Answer from the published snapshots. If one goes away meanwhile, all of the work starts again."""
    gone = SnapshotGone("Workers of different versions keep rebuilding the graph. Upgrade them all.")
    for _ in range(_TRIES):
        with steps.step("snapshots", **replay.limits_of(settings)):
            held = snapshots.hold_live(backends.db, job.id, job.project_ids)
        if all(snapshot.indexer == indexing.indexer_version() for snapshot in held):
            backends.graph.expect_read([snapshot.graph for snapshot in held])
            try:
                reader = SnapshotReader(
                    backends, held, steps, settings, limited=job.request["limited"], row_limit=request.get("limit")
                )
                answer = answer_request(reader, kind, request)
            except SnapshotGone as error:
                gone = error
            else:
                answer.caveats = [*answer.caveats, *_freshness_caveats(backends, held)]
                answer.caveats += list(neighbours.caveats(reader, job, answer))
                if stale := list(_failed_updates(backends, held)):
                    answer.caveats += stale
                    answer.complete = None if answer.route in ("search", "agent") else False
                return answer, held
        # A rebuild waits for the readers of the old graph, and this job is one.
        snapshots.release(backends.db, job.id)
        for name in job.projects:
            if (live := snapshots.live(backends.db, name)) and not _is_whole(backends, live):
                with steps.step("rebuild", project=name):
                    rebuild(job, name)
    raise gone


def _is_whole(backends: Backends, snapshot: Snapshot) -> bool:
    from codewitness import search

    return indexing.is_current(backends, snapshot) and search.is_indexed(backends, snapshot.project, snapshot.commit)


def _failed_updates(backends: Backends, held: Sequence[Snapshot]) -> Iterator[Notice]:
    for snapshot in held:
        project = projects.find(backends.db, snapshot.project)
        if project and project.failed_job and (job := jobs.find(backends.db, project.failed_job)):
            report = views.report_of(backends.db, job)
            cause = f" {report.error.message}" if report.error else ""
            yield Notice(
                "update_failed",
                f"This is from {snapshot.project} at {snapshot.commit[:12]}, which may be out of date: "
                f"its last update failed at {report.finished_at}.{cause}",
            )


def _freshness_caveats(backends: Backends, held: Sequence[Snapshot]) -> Iterator[Notice]:
    updating = {job.projects[0] for job in jobs.unfinished(backends.db, "index")}
    for snapshot in held:
        if snapshot.project in updating:
            yield Notice("newer_commit", f"{snapshot.project} is being reindexed, so a newer commit may be waiting.")

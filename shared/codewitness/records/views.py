"""Jobs as callers see them, and as their audit events keep them."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any

import msgspec

from codewitness.answer import Answer, Notice, Record, SnapshotName, Status
from codewitness.errors import NotFound
from codewitness.records import audit, jobs, long_records, shares
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from codewitness.records.encoding import optional_timestamp, timestamp
from codewitness.records.jobs import Ending, Job

ERASED = Notice("erased", "The text of this record was erased. The audit log says by whom and why.")


class JobReport(msgspec.Struct, kw_only=True):
    """The state of a job. For an index run, `result` is its summary."""

    id: str
    kind: str
    status: Status
    projects: list[str]
    caller: str
    created_at: str
    finished_at: str | None = None
    progress: dict[str, Any] | None = None
    result: dict[str, Any] | None = None
    skipped: list[dict[str, Any]] = []
    error: Notice | None = None


def visible_job(db: Database, caller: Caller, job_id: str) -> Job:
    """A job that the caller may not see is reported exactly as one that does not exist."""
    job = jobs.find(db, job_id)
    if job and _may_read(db, caller, job):
        return job
    raise NotFound(f"There is no job or record with the id {job_id[:64]!r}.")


def visible_query(db: Database, caller: Caller, job_id: str) -> Job:
    job = jobs.find(db, job_id)
    if job is None or not _may_read(db, caller, job):
        raise NotFound(
            f"There is no record with the id {job_id[:64]!r} that you may read. If it is someone else's, "
            "ask them to share it, and use a key that covers all of its projects."
        )
    if job.kind not in jobs.QUERY_KINDS:
        raise NotFound(f"{job.id} is no question but a job of the kind {job.kind}.")
    return job


def _may_read(db: Database, caller: Caller, job: Job) -> bool:
    if job.is_about_a_project:
        return caller.covers(job.project_ids)
    if caller.projects is not None and job.event_seq and not caller.covers(audit.filed_under(db, job.event_seq)):
        return False
    return caller.sees_record(job.caller, job.project_ids) or shares.is_shared_with(db, caller, job)


def record_of(db: Database, job: Job) -> Record:
    if not job.ended:
        return _record(job, job.status, None)
    payload = jobs.payload_of(db, job)
    if payload is None:
        outcome, route = jobs.outcome_of(db, job)
        kept = {"outcome": outcome if job.status == "succeeded" else None, "route": route}
        return _record(job, job.status, job.finished_at, caveats=[ERASED], **kept)
    return long_records.whole_of(db, msgspec.convert(payload["record"], Record))


def request_of(db: Database, job: Job) -> dict[str, Any] | None:
    """What was asked, unless that was erased."""
    return (jobs.payload_of(db, job) or {}).get("request") if job.ended else job.request


def report_of(db: Database, job: Job) -> JobReport:
    payload = (jobs.payload_of(db, job) if job.ended else None) or {}
    error = payload.get("record", payload).get("error")
    return JobReport(
        id=job.id,
        kind=job.kind,
        status=job.status,
        projects=job.projects,
        caller=job.caller,
        created_at=timestamp(job.created_at),
        finished_at=optional_timestamp(job.finished_at),
        progress=job.progress,
        result=payload.get("result"),
        skipped=(payload.get("result") or {}).get("skipped", []),
        error=Notice(**error) if error else None,
    )


def _record(job: Job, status: Status, finished_at: float | None, **fields: Any) -> Record:
    return Record(
        id=job.id,
        question=job.request.get("text", ""),
        status=status,
        caller=job.caller,
        created_at=timestamp(job.created_at),
        finished_at=optional_timestamp(finished_at),
        replay_of=job.request.get("replay_of"),
        **fields,
    )


def query_ending(
    job: Job,
    status: Status,
    answer: Answer,
    snapshots: Sequence[SnapshotName] = (),
    steps: Sequence[dict[str, Any]] = (),
    **more: Any,
) -> Ending:
    fields = msgspec.structs.asdict(answer) | more
    record = _record(job, status, time.time(), snapshots=list(snapshots), steps=list(steps), **fields)
    logged, whole = long_records.split(record)
    return Ending(
        status=status,
        summary=record.question,
        payload={"request": job.request, "record": logged},
        whole_record=whole,
        outcome=answer.outcome or status,
        route=answer.route,
        tokens=sum((step.get("prompt_tokens") or 0) + (step.get("completion_tokens") or 0) for step in steps),
    )


def project_ending(job: Job, status: Status, result: Any = None, error: Notice | None = None) -> Ending:
    summary = f"{job.kind.capitalize()} {job.projects[0]}" + (f": {error.message}" if error else "")
    payload = {"request": job.request, "result": result, "error": error}
    return Ending(status=status, summary=summary, payload=payload, outcome=status)


def stopped(job: Job, status: Status, error: Notice) -> Ending:
    """The ending of a job that gave no result."""
    if job.kind in jobs.QUERY_KINDS:
        return query_ending(job, status, Answer(error=error))
    return project_ending(job, status, error=error)

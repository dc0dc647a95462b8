"""Sharing a record with the keys that cover its projects.

The log is the only place that says so: a record is shared while its latest `share` event has the outcome `shared`.
"""

from __future__ import annotations

import re

import msgspec
from sqlalchemy import select

from codewitness.records import audit, jobs, keys
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from codewitness.records.encoding import timestamp
from codewitness.records.jobs import Job
from codewitness.records.tables import audit_events as events

# A subquery's CALL is followed by a bracket.
_PROCEDURE = re.compile(r"\bCALL\b(?!\s*[({])", re.IGNORECASE)


class Share(msgspec.Struct, frozen=True):
    caller: str
    """Who shared the record."""
    caller_name: str | None
    at: str
    with_limited_keys: bool
    """False if the record may show more than its projects. Only keys for all projects can then read it."""


def find(db: Database, job: Job) -> Share | None:
    query = select(events.c.caller, keys.name_of(events.c.caller).label("name"), events.c.at, events.c.outcome)
    query = query.where(events.c.subject == job.id, events.c.kind == audit.SHARE).order_by(events.c.seq.desc())
    with db.read() as connection:
        latest = connection.execute(query.limit(1)).first()
    if latest is None or latest.outcome != "shared":
        return None
    return Share(latest.caller, latest.name, timestamp(latest.at), _stays_in_its_projects(db, job))


def is_shared_with(db: Database, caller: Caller, job: Job) -> bool:
    share = find(db, job) if caller.covers(job.project_ids) else None
    return share is not None and (share.with_limited_keys or caller.projects is None)


def may_share(caller: Caller, job: Job) -> bool:
    """An auditor may not, since it could hand out any record by sharing its own replay of it."""
    return caller.role == "admin" or (caller.role == "member" and job.caller == caller.id)


def log(db: Database, caller: Caller, job: Job, *, is_shared: bool) -> None:
    """Start or stop sharing. The event holds none of the record's text, so an erasure has no copy to find."""
    outcome, verb = ("shared", "Shared") if is_shared else ("unshared", "Stopped sharing")
    summary = f"{verb} the record of event {job.event_seq}"
    with db.write() as connection:
        payload = {"event": job.event_seq}
        audit.append(
            connection, audit.SHARE, caller.id, job.id, summary, payload, project_ids=job.project_ids, outcome=outcome
        )


def _stays_in_its_projects(db: Database, job: Job) -> bool:
    """A key for all projects can compare with any branch, which may be another project, and can call procedures."""
    payload = jobs.payload_of(db, job)
    # A replay repeats what the first caller was allowed to do.
    if payload is None or (payload["request"]["limited"] and job.kind != "replay"):
        return True
    return not any(
        step["stage"] == "compare" or (step["stage"] == "gate" and _PROCEDURE.search(step["input"] or ""))
        for step in payload["record"]["steps"]
    )

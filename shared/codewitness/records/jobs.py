"""The job table. A job is claimed under a lease, and ends once, in the transaction that writes its audit event."""

from __future__ import annotations

import time
import uuid
from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Update,
    and_,
    bindparam,
    case,
    exc,
    func,
    insert,
    or_,
    select,
    update,
)

from codewitness.answer import Status
from codewitness.errors import LeaseLost
from codewitness.records import audit, identities, leases, long_records
from codewitness.records.database import Database
from codewitness.records.encoding import from_json, storable, to_json
from codewitness.records.tables import audit_events, installation, jobs, projects

FOLLOW_UP_KINDS = ("impact", "check", "review")
"""Analyses that nobody waits for: what a push changed, whether it keeps the rules, and what a pull request changes."""
QUERY_KINDS = ("question", "cypher", "search", "analysis", "replay", *FOLLOW_UP_KINDS)
"""These end in an answer record."""
WRITER_KINDS = ("index", "rebuild", "scrub", "delete")
"""These change a project's graph, so one of them runs at a time."""
UNFINISHED = ("queued", "running")
QUEUES = ("questions", "indexing", "embedding")

# SQLAlchemy takes longer to build a statement than a database to run it, so those of every question are built once.
_IS_UNFINISHED = or_(*(jobs.c.status == status for status in UNFINISHED))
_IS_CLAIMABLE = or_(jobs.c.status == "queued", and_(jobs.c.status == "running", jobs.c.lease_until <= bindparam("now")))
_ADD = insert(jobs).returning(jobs)
_FIND = select(jobs).where(jobs.c.id == bindparam("job_id"))
_CHANGE = update(jobs).where(jobs.c.id == bindparam("job_id"))
_TAKE = _CHANGE.where(_IS_CLAIMABLE).values(attempts=jobs.c.attempts + 1).returning(jobs)
_CLOSE = _CHANGE.where(_IS_UNFINISHED).returning(jobs.c.fence)
_CLOSE_OWN = _CLOSE.where(jobs.c.lease_owner == bindparam("owner"))
_OF_KINDS = select(jobs).where(_IS_UNFINISHED, jobs.c.kind.in_(bindparam("kinds"))).order_by(jobs.c.created_at)
_STILL_UNFINISHED = select(jobs.c.id).where(_IS_UNFINISHED, jobs.c.id.in_(bindparam("ids")))
_PAYLOAD = select(audit_events.c.payload).where(audit_events.c.seq == bindparam("seq"))
_LOAD = select(
    select(func.count()).where(_IS_UNFINISHED, jobs.c.lease_owner.is_(None)).scalar_subquery(),
    select(func.count())
    .where(jobs.c.caller == bindparam("caller"), jobs.c.created_at > bindparam("since"))
    .scalar_subquery(),
)


class Job(msgspec.Struct, frozen=True):
    id: str
    kind: str
    status: Status
    caller: str
    projects: list[str]
    project_ids: list[str]
    request: dict[str, Any]
    """Empty once the job has ended."""
    progress: dict[str, Any] | None
    attempts: int
    lease_owner: str | None
    fence: int | None
    created_at: float
    finished_at: float | None
    event_seq: int | None

    @property
    def ended(self) -> bool:
        return self.status not in UNFINISHED

    @property
    def queue(self) -> str:
        return queue_of(self.kind)

    @property
    def is_about_a_project(self) -> bool:
        """Any key of its project may read such a job, whoever started it."""
        return self.queue != "questions"


class Ending(msgspec.Struct, frozen=True, kw_only=True):
    """How a job ended: what goes into its audit event."""

    status: Status
    summary: str
    payload: dict[str, Any]
    outcome: str
    route: str | None = None
    tokens: int = 0
    whole_record: bytes | None = None
    """If the payload has only its beginning."""
    also_about: Sequence[str] = ()
    """The identities of further projects whose code the record may show. A reader must cover those too."""


def queue_of(kind: str) -> str:
    if kind in (*WRITER_KINDS, *FOLLOW_UP_KINDS):
        return "indexing"
    return "questions" if kind in QUERY_KINDS else "embedding"


def _job(row: Row[Any]) -> Job:
    values = {name: row._mapping[name] for name in Job.__struct_fields__}
    values |= {name: from_json(values[name]) for name in ("projects", "project_ids", "progress")}
    values["request"] = from_json(row.request) or {}
    return Job(**values)


def _one(connection: Connection, *conditions: ColumnElement[bool]) -> Job | None:
    row = connection.execute(select(jobs).where(*conditions)).first()
    return _job(row) if row else None


def _lane(kind: str, names: Sequence[str]) -> str | None:
    """What a job holds to itself while it runs."""
    return None if kind in QUERY_KINDS else f"{queue_of(kind)}:{names[0]}"


def find(db: Database, job_id: str) -> Job | None:
    with db.read() as connection:
        row = connection.execute(_FIND, {"job_id": storable(job_id)}).first()
    return _job(row) if row else None


def find_by_key(db: Database, idempotency_key: str) -> Job | None:
    with db.read() as connection:
        return _one(connection, jobs.c.idempotency_key == idempotency_key)


def unfinished(db: Database, *kinds: str) -> list[Job]:
    """Oldest first."""
    with db.read() as connection:
        return [_job(row) for row in connection.execute(_OF_KINDS, {"kinds": kinds})]


def payload_of(db: Database, job: Job) -> dict[str, Any] | None:
    """What an ended job left in its audit event, unless that was erased."""
    with db.read() as connection:
        text = connection.scalar(_PAYLOAD, {"seq": job.event_seq})
    return None if text is None else dict(from_json(text))


def outcome_of(db: Database, job: Job) -> tuple[str, str | None]:
    """An ended job's outcome and route, which its event keeps through an erasure."""
    query = select(audit_events.c.outcome, audit_events.c.route).where(audit_events.c.seq == job.event_seq)
    with db.read() as connection:
        outcome, route = connection.execute(query).one()
    return outcome, route


def ended_among(db: Database, job_ids: Collection[str]) -> set[str]:
    with db.read() as connection:
        return set(job_ids) - set(connection.scalars(_STILL_UNFINISHED, {"ids": list(job_ids)}))


def add(
    connection: Connection,
    db: Database,
    caller: str,
    kind: str,
    names: Sequence[str],
    request: dict[str, Any],
    idempotency_key: str | None = None,
) -> Job:
    """Store a job. An earlier one is returned instead if it has the same key, or is the same work and still waits.

    A replay is about the projects of its original, whoever has their names now.
    """
    original = _one(connection, jobs.c.id == request["replay_of"]) if "replay_of" in request else None
    now = time.time()
    waiting_key = None if kind in QUERY_KINDS else f"{kind}:{names[0]}"
    row = {
        "id": uuid.uuid4().hex,
        "kind": kind,
        "status": "queued",
        "caller": storable(caller),
        "projects": to_json(names),
        "project_ids": to_json(original.project_ids if original else identities.of(connection, names)),
        "replay_of": original and original.id,
        "request": to_json(request),
        "attempts": 0,
        "waiting_key": waiting_key,
        "idempotency_key": idempotency_key,
        "created_at": now,
        "enqueued_at": now,
    }
    if not (waiting_key or idempotency_key):
        return _job(connection.execute(_ADD, row).one())
    twin = jobs.c.waiting_key == waiting_key if waiting_key else jobs.c.idempotency_key == idempotency_key
    while True:
        connection.execute(db.insert_new(jobs), row)
        # The twin may have been claimed between these two statements.
        if job := _one(connection, twin):
            return job


def load(db: Database, caller: str) -> tuple[int, int]:
    """How many jobs wait, for a worker or for a store, and how many this caller made in the last minute."""
    with db.read() as connection:
        depth, rate = connection.execute(_LOAD, {"caller": caller, "since": time.time() - 60}).one()
    return depth, rate


def jobless_requests(db: Database, caller: str) -> int:
    """How many events this caller added in the last minute without making a job."""
    theirs = audit_events.c.caller == caller, audit_events.c.outcome.in_(("refused", "shared", "unshared"))
    with db.read() as connection:
        return connection.execute(
            select(func.count()).where(*theirs, audit_events.c.at > time.time() - 60)
        ).scalar_one()


def claim(db: Database, job_id: str) -> Job | None:
    """Take a job. None if it has ended, is under a live lease, or must wait for another job of its project."""
    now = time.time()
    lease = {"lease_owner": leases.new_owner(), "lease_until": now + db.settings.lease_seconds}
    taken = {"job_id": job_id, "now": now, "status": "running", "waiting_key": None, **lease}
    try:
        with db.write() as connection:
            row = connection.execute(_TAKE, taken).first()
            if row is None:
                return None
            job = _job(row)
            if job.kind in QUERY_KINDS:
                return job
            connection.execute(_CHANGE, {"job_id": job_id, "running_key": _lane(job.kind, job.projects)})
            if job.kind in WRITER_KINDS:
                job = msgspec.structs.replace(job, fence=_fence_off(connection, job.projects[0]))
                connection.execute(_CHANGE, {"job_id": job_id, "fence": job.fence})
            return job
    except exc.IntegrityError:
        return None


def _fence_off(connection: Connection, project: str) -> int:
    """Give the project a new fencing token, so that no earlier writer can publish."""
    # The clock keeps tokens growing after a backup is restored, while the graph server remembers later ones.
    clock, following = int(time.time() * 1000), installation.c.last_fence + 1
    advance = update(installation).values(last_fence=case((following > clock, following), else_=clock))
    fence = connection.execute(advance.returning(installation.c.last_fence)).scalar_one()
    connection.execute(update(projects).where(projects.c.name == project).values(fence=fence))
    return int(fence)


def _ours(job: Job) -> ColumnElement[bool]:
    return and_(jobs.c.id == job.id, jobs.c.status == "running", jobs.c.lease_owner == job.lease_owner)


def renew(db: Database, job: Job, progress: dict[str, Any] | None) -> None:
    values = {"lease_until": time.time() + db.settings.lease_seconds, "progress": to_json(progress)}
    with db.write() as connection:
        if not connection.execute(update(jobs).where(_ours(job)).values(values)).rowcount:
            raise LeaseLost("The job was cancelled, or given to another worker.")


def postpone(db: Database, job: Job, seconds: float, reason: str) -> None:
    """Give a job back after an outage. It keeps its place, and the try does not count."""
    values = {
        "lease_owner": None,
        "lease_until": time.time() + seconds,
        "enqueued_at": 0,
        "attempts": job.attempts - 1,
        "progress": to_json({"stage": "waiting", "reason": reason}),
    }
    with db.write() as connection:
        connection.execute(update(jobs).where(_ours(job)).values(values))


def finish(db: Database, job: Job, ending: Ending) -> bool:
    """End a job that this worker holds. False if it no longer does."""
    with db.write() as connection:
        return _end(connection, job, ending, _CLOSE_OWN, owner=job.lease_owner)


def cancel(db: Database, job: Job, ending: Ending) -> bool:
    """End a job whoever holds it. False if it had ended."""
    with db.write() as connection:
        return _end(connection, job, ending, _CLOSE)


def _end(connection: Connection, job: Job, ending: Ending, close: Update, **conditions: Any) -> bool:
    now = time.time()
    cleared = dict.fromkeys(("request", "progress", "lease_owner", "lease_until", "waiting_key", "running_key"))
    closed = {"job_id": job.id, "status": ending.status, "finished_at": now, **cleared}
    row = connection.execute(close, closed | conditions).first()
    if row is None:
        return False
    if row.fence is not None and ending.status == "cancelled":
        _fence_off(connection, job.projects[0])
    if job.kind == "index":
        failed_job = None if ending.status == "succeeded" else job.id
        connection.execute(update(projects).where(projects.c.id == job.project_ids[0]).values(failed_job=failed_job))
    if ending.whole_record:
        long_records.keep(connection, job.id, ending.whole_record)
    seq = audit.append(
        connection,
        job.kind,
        job.caller,
        job.id,
        ending.summary,
        ending.payload,
        project_ids=[*job.project_ids, *ending.also_about],
        outcome=ending.outcome,
        route=ending.route,
        duration_ms=round((now - job.created_at) * 1000),
        tokens=ending.tokens,
    )
    connection.execute(_CHANGE, {"job_id": job.id, "event_seq": seq})
    return True


def ahead_of(db: Database, job: Job) -> Job | None:
    """The running job for which this one waits."""
    if (lane := _lane(job.kind, job.projects)) is None:
        return None
    with db.read() as connection:
        return _one(connection, jobs.c.running_key == lane, jobs.c.id != job.id)


def expire_dead_owners(db: Database) -> None:
    """End at once the leases of processes on this machine that are gone."""
    held = select(jobs.c.lease_owner).where(jobs.c.status == "running", jobs.c.lease_owner.is_not(None))
    with db.read() as connection:
        dead = [owner for owner in connection.scalars(held) if leases.is_dead(owner)]
    if dead:
        freed = {"lease_owner": None, "lease_until": 0, "enqueued_at": 0}
        with db.write() as connection:
            connection.execute(update(jobs).where(jobs.c.lease_owner.in_(dead)).values(freed))


def abandoned(db: Database) -> list[Job]:
    """The questions that a local command or program was running itself when it died."""
    expire_dead_owners(db)
    now = time.time()
    is_local = or_(jobs.c.caller == "local", jobs.c.caller.startswith("local:"))
    is_late = or_(jobs.c.status == "running", jobs.c.created_at < now - db.settings.lease_seconds)
    query = select(jobs).where(
        _IS_CLAIMABLE, is_late, is_local, jobs.c.kind.in_(QUERY_KINDS), jobs.c.kind.not_in(FOLLOW_UP_KINDS)
    )
    with db.read() as connection:
        return [_job(row) for row in connection.execute(query, {"now": now})]


def take_overdue(db: Database, patience: float) -> list[Job]:
    """The jobs that could run but were last sent over `patience` seconds ago. The caller sends them again."""
    now = time.time()
    overdue = _IS_CLAIMABLE, jobs.c.enqueued_at <= now - patience
    with db.read() as connection:
        if connection.scalar(select(jobs.c.id).where(*overdue).limit(1), {"now": now}) is None:
            return []
    with db.write() as connection:
        rows = connection.execute(update(jobs).where(*overdue).values(enqueued_at=now).returning(jobs), {"now": now})
        return sorted(map(_job, rows), key=lambda job: job.created_at)

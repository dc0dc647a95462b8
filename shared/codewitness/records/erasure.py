"""Erasing the text of events, with its copies and the stored source that only it needed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Select, delete, func, select, update

from codewitness.answer import Notice
from codewitness.errors import Conflict, InvalidInput, NotFound, about_field
from codewitness.records import audit, blobs, jobs, snapshots, tables, views
from codewitness.records.audit import ERASURE, SHARE
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from codewitness.records.encoding import timestamp
from codewitness.records.tables import audit_events as events
from codewitness.records.tables import job_snapshots, long_records

_BATCH = 500
_ORIGINAL_ERASED = Notice("cancelled", "The text of the record that this replays was erased.")


def erase(db: Database, caller: Caller, seq: int, reason: str) -> list[int]:
    """Erase the text of an event and of its replays, and return the numbers of those that still had any.

    Who acted, when and with what outcome stay.
    """
    caller.require("erase records", "admin")
    if not reason.strip():
        with about_field("reason"):
            raise InvalidInput("Give a reason for the erasure: it is kept in the log.")
    with db.read() as connection:
        row = connection.execute(select(events.c.kind, events.c.caller).where(events.c.seq == min(seq, 2**62))).first()
    ids = audit.filed_under(db, seq) if row else []
    if row is None or not caller.sees_record(row.caller, ids):
        raise NotFound(f"There is no audit event {seq}.")
    if row.kind == ERASURE:
        raise Conflict("An erasure cannot be erased: it is what shows that the other text was removed on purpose.")
    erased = _erase_with_replays(db, caller, [seq], reason, ids)
    release(db)
    return erased


def erase_before(db: Database, caller: Caller, before: float) -> int:
    """Retention: erase the text of every event older than `before`, and of its replays. Returns how many there were."""
    old = events.c.at < before, events.c.payload.is_not(None), events.c.kind != ERASURE
    count, last = 0, 0
    while True:
        with db.read() as connection:
            batch = select(events.c.seq).where(*old, events.c.seq > last).order_by(events.c.seq).limit(_BATCH)
            numbers = list(connection.scalars(batch))
        if not numbers:
            break
        count += len(_erase_with_replays(db, caller, numbers, f"Retention: older than {timestamp(before)}", ()))
        last = numbers[-1]
    release(db)
    return count


def release(db: Database) -> None:
    """Remove the stored source that no project and no record needs any more."""
    with db.read() as connection:
        names = list(connection.scalars(select(tables.snapshots.c.project).distinct()))
    for name in names:
        snapshots.prune(db, name)
    blobs.discard(db)
    db.forget_old_pages()


def newest(db: Database) -> int:
    """The number of the last event after which caches may hold what nothing needs, or 0."""
    with db.read() as connection:
        last = select(func.max(events.c.seq))
        return max(connection.scalar(last.where(events.c.kind == kind)) or 0 for kind in (ERASURE, "delete", "scrub"))


def _erase_with_replays(
    db: Database, caller: Caller, numbers: list[int], reason: str, project_ids: Sequence[str]
) -> list[int]:
    # The prompt's history repeats the questions that were typed on this machine.
    (db.settings.home / "history").unlink(missing_ok=True)
    while True:
        with db.write() as connection:
            replays = _replays_of(connection, numbers)
            unfinished = [job_id for job_id, seq in replays.items() if seq is None]
            if not unfinished:
                return _erase(connection, caller, [*numbers, *filter(None, replays.values())], reason, project_ids)
        # Its text is in the job table. Ending it moves that to an event.
        for job in filter(None, (jobs.find(db, job_id) for job_id in unfinished)):
            jobs.cancel(db, job, views.stopped(job, "cancelled", _ORIGINAL_ERASED))


def _jobs_of(numbers: list[int]) -> Select[Any]:
    """A `share` event names a job too, but is not that job's record."""
    return select(events.c.subject).where(events.c.seq.in_(numbers), events.c.kind != SHARE)


def _replays_of(connection: Connection, numbers: list[int]) -> dict[str, int | None]:
    """The jobs that replay these events or their replays, each with its own event if it has ended."""
    found: dict[str, int | None] = {}
    originals = list(connection.scalars(_jobs_of(numbers)))
    while originals:
        batch, originals = originals[:_BATCH], originals[_BATCH:]
        query = select(tables.jobs.c.id, tables.jobs.c.event_seq).where(tables.jobs.c.replay_of.in_(batch))
        replays = dict(connection.execute(query).all())
        originals += replays.keys() - found.keys()
        found |= replays
    return found


def _erase(
    connection: Connection, caller: Caller, numbers: list[int], reason: str, project_ids: Sequence[str]
) -> list[int]:
    erased: list[int] = []
    for start in range(0, len(numbers), _BATCH):
        batch = numbers[start : start + _BATCH]
        with_text = events.c.seq.in_(batch), events.c.payload.is_not(None)
        blank = update(events).where(*with_text).values(summary=None, payload=None, salt=None)
        erased += connection.scalars(blank.returning(events.c.seq))
        for table in (job_snapshots, long_records):
            connection.execute(delete(table).where(table.c.job_id.in_(_jobs_of(batch))))
    erased.sort()
    if erased:
        span = str(erased[0]) if len(erased) == 1 else f"{erased[0]}-{erased[-1]}"
        what = f"event {span}" if len(erased) == 1 else f"{len(erased)} events in {span}"
        summary, payload = f"Erased the text of {what}: {reason}", {"events": erased, "reason": reason}
        audit.append(connection, ERASURE, caller.id, span, summary, payload, project_ids=project_ids)
    return erased

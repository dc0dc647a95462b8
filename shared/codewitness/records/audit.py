"""The audit chain: appending to it, checking it, and erasing text from it."""

from __future__ import annotations

import hashlib
import json
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, RowMapping, delete, insert, select, update

from codewitness.errors import Conflict, InvalidInput, NotFound
from codewitness.records import identities, snapshots
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from codewitness.records.encoding import from_json, storable, timestamp, to_json
from codewitness.records.tables import audit_events as events
from codewitness.records.tables import audit_head, audit_projects, job_snapshots
from codewitness.records.tables import snapshots as snapshots_table

GENESIS = "0" * 64
ERASURE = "erasure"
_CHAINED = ("seq", "at", "kind", "caller", "subject", "projects", "route", "outcome", "duration_ms", "tokens", "digest")
_BATCH = 500


def append(
    connection: Connection,
    kind: str,
    caller: str,
    subject: str,
    summary: str,
    payload: Any,
    *,
    projects: Sequence[str] = (),
    project_ids: Sequence[str] = (),
    outcome: str = "done",
    route: str | None = None,
    duration_ms: int = 0,
    tokens: int = 0,
) -> int:
    """Add an event in the caller's transaction, and return its number.

    It is filed under the projects that now have the names in `projects`, and under those with `project_ids`.
    This locks the chain's head until the commit, so call it after the transaction's other locks are taken.
    """
    filed = {identities.name_in(each): each for each in (*identities.of(connection, projects), *project_ids)}
    row: dict[str, Any] = {
        "kind": kind,
        "caller": storable(caller),
        "subject": storable(subject),
        "projects": to_json(sorted(filed)),
        "route": route,
        "outcome": outcome,
        "duration_ms": duration_ms,
        "tokens": tokens,
        "summary": storable(summary[:2000]),
        "payload": to_json(payload),
        "salt": secrets.token_hex(16),
    }
    row["digest"] = content_digest(row)
    advance = update(audit_head).values(seq=audit_head.c.seq + 1).returning(audit_head.c.seq, audit_head.c.hash)
    row["seq"], previous = connection.execute(advance).one()
    row["at"] = round(time.time(), 3)
    row["hash"] = link(previous, row)
    connection.execute(insert(events), row)
    connection.execute(update(audit_head).values(hash=row["hash"]))
    for name, project_id in filed.items():
        connection.execute(insert(audit_projects), {"project": name, "project_id": project_id, "seq": row["seq"]})
    return int(row["seq"])


def content_digest(row: Mapping[Any, Any]) -> str:
    return _sha256([row["salt"], row["summary"], row["payload"]])


def link(previous: str, row: Mapping[Any, Any]) -> str:
    return _sha256([previous, *(row[column] for column in _CHAINED)])


def _sha256(values: list[Any]) -> str:
    return hashlib.sha256(json.dumps(values, separators=(",", ":"), default=repr).encode()).hexdigest()


class Verification(msgspec.Struct):
    intact: bool
    events: int
    """How many were found sound."""
    erased: int
    head: str
    """`NUMBER:HASH` of the last sound event. Keep it elsewhere, and pass it back to catch a cut tail."""
    first_bad: int | None = None
    problem: str | None = None


def verify(db: Database, kept_head: str | None = None) -> Verification:
    """Check every event, and that the chain still passes through `kept_head`."""
    with db.read() as connection:
        stored_seq, stored_hash = connection.execute(select(audit_head.c.seq, audit_head.c.hash)).one()
    anchors = [(stored_seq, stored_hash, "the database's head")]
    if kept_head is not None:
        anchors.append((*_parse_head(kept_head), "the head that you kept"))
    seq, previous, erased = 0, GENESIS, 0
    unexplained: set[int] = set()

    def broken(at: int, problem: str) -> Verification:
        return Verification(False, seq, erased, f"{seq}:{previous}", at, f"Event {at} {problem}.")

    for row, listed in _all_events(db):
        if row["seq"] != seq + 1:
            return broken(seq + 1, "was removed")
        if problem := _fault(row, previous, listed):
            return broken(row["seq"], problem)
        for anchor_seq, anchor_hash, name in anchors:
            if anchor_seq == row["seq"] and anchor_hash != row["hash"]:
                return broken(row["seq"], f"differs from {name}, so it or an earlier one was rewritten")
        if row["payload"] is None:
            erased += 1
            unexplained.add(row["seq"])
        elif row["kind"] == ERASURE:
            unexplained.difference_update(from_json(row["payload"])["events"])
        seq, previous = row["seq"], row["hash"]
    if unexplained:
        return broken(min(unexplained), "lost its text, and no erasure accounts for that")
    for anchor_seq, _, name in anchors:
        if anchor_seq > seq:
            return broken(seq + 1, f"was removed: {name} is event {anchor_seq}")
    return Verification(True, seq, erased, f"{seq}:{previous}")


def _fault(row: RowMapping, previous: str, listed: set[str]) -> str | None:
    if link(previous, row) != row["hash"]:
        return "was altered or moved"
    is_erased = row["payload"] is None and row["summary"] is None
    if not is_erased and content_digest(row) != row["digest"]:
        return "was altered: its text does not match its digest"
    if listed != set(from_json(row["projects"])):
        return "was altered: it is filed under other projects than its own"
    return None


def _all_events(db: Database) -> Iterator[tuple[RowMapping, set[str]]]:
    """Each event with the projects that it is filed under, in batches so that memory stays flat."""
    page = select(events).order_by(events.c.seq).limit(_BATCH)
    query = page
    while True:
        listed: dict[int, set[str]] = {}
        with db.read() as connection:
            rows = connection.execute(query).mappings().all()
            if not rows:
                return
            span = audit_projects.c.seq.between(rows[0]["seq"], rows[-1]["seq"])
            for project, seq in connection.execute(select(audit_projects.c.project, audit_projects.c.seq).where(span)):
                listed.setdefault(seq, set()).add(project)
        yield from ((row, listed.get(row["seq"], set())) for row in rows)
        query = page.where(events.c.seq > rows[-1]["seq"])


def _parse_head(head: str) -> tuple[int, str]:
    number, _, digest = head.strip().partition(":")
    if not (number.isascii() and number.isdigit() and len(number) < 19 and len(digest) == len(GENESIS)):
        raise InvalidInput("A head is NUMBER:HASH, as `codewitness audit verify` prints it.")
    return int(number), digest.lower()


def erase(db: Database, caller: Caller, seq: int, reason: str) -> None:
    """Erase one event's text. Who acted, when and with what outcome stay."""
    caller.require("erase records", "admin")
    if not reason.strip():
        raise InvalidInput("Give a reason for the erasure: it is kept in the log.")
    with db.write() as connection:
        row = connection.execute(select(events).where(events.c.seq == seq)).first() if 0 < seq < 2**63 else None
        ids = connection.scalars(select(audit_projects.c.project_id).filter_by(seq=row.seq)).all() if row else []
        if row is None or not caller.sees_record(row.caller, ids):
            raise NotFound(f"There is no audit event {seq}.")
        if row.kind == ERASURE:
            raise Conflict("An erasure cannot be erased: it is what shows that the other text was removed on purpose.")
        if row.payload is not None:
            _erase(connection, caller, [seq], reason, ids)
    _release(db)


def erase_before(db: Database, caller: Caller, before: float) -> int:
    """Retention: erase the text of every event older than `before`. Returns how many there were."""
    old = events.c.at < before, events.c.payload.is_not(None), events.c.kind != ERASURE
    count, last = 0, 0
    while True:
        with db.write() as connection:
            batch = select(events.c.seq).where(*old, events.c.seq > last).order_by(events.c.seq).limit(_BATCH)
            numbers = list(connection.scalars(batch))
            if not numbers:
                break
            _erase(connection, caller, numbers, f"Retention: older than {timestamp(before)}", ())
        count, last = count + len(numbers), numbers[-1]
    _release(db)
    return count


def _release(db: Database) -> None:
    """Remove the stored source that only erased records had held on to."""
    with db.read() as connection:
        names = list(connection.scalars(select(snapshots_table.c.project).distinct()))
    for name in names:
        snapshots.prune(db, name)
    db.forget_old_pages()


def _erase(connection: Connection, caller: Caller, numbers: list[int], reason: str, projects: Sequence[str]) -> None:
    chosen = events.c.seq.in_(numbers)
    connection.execute(update(events).where(chosen).values(summary=None, payload=None, salt=None))
    connection.execute(delete(job_snapshots).where(job_snapshots.c.job_id.in_(select(events.c.subject).where(chosen))))
    span = str(numbers[0]) if len(numbers) == 1 else f"{numbers[0]}-{numbers[-1]}"
    payload = {"events": numbers, "reason": reason}
    append(connection, ERASURE, caller.id, span, f"Erased the text of {span}: {reason}", payload, project_ids=projects)

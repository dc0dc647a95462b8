"""The audit chain: appending to it, and checking it."""

from __future__ import annotations

import hashlib
import json
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, RowMapping, func, insert, select, update

from codewitness.errors import DamagedSource, InvalidInput
from codewitness.records import blobs, identities
from codewitness.records.database import Database
from codewitness.records.encoding import from_json, storable, to_json
from codewitness.records.tables import GENESIS, audit_head, audit_projects
from codewitness.records.tables import audit_events as events

ERASURE = "erasure"
SHARE = "share"
_CHAINED = ("seq", "at", "kind", "caller", "subject", "projects", "route", "outcome", "duration_ms", "tokens", "digest")
_ADVANCE = update(audit_head).values(seq=audit_head.c.seq + 1).returning(audit_head.c.seq, audit_head.c.hash)
_BATCH = 500
_BATCH_CHARACTERS = 4_000_000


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
    row["seq"], previous = connection.execute(_ADVANCE).one()
    row["at"] = round(time.time(), 3)
    row["hash"] = link(previous, row)
    connection.execute(insert(events), row)
    connection.execute(update(audit_head), {"hash": row["hash"]})
    for name, project_id in filed.items():
        connection.execute(insert(audit_projects), {"project": name, "project_id": project_id, "seq": row["seq"]})
    return int(row["seq"])


def filed_under(db: Database, seq: int) -> Sequence[str]:
    """The identities of an event's projects."""
    with db.read() as connection:
        return connection.scalars(select(audit_projects.c.project_id).filter_by(seq=seq)).all()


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
    """Check every event, that the chain still passes through `kept_head`, and the stored source."""
    result = _verify_chain(db, kept_head)
    if result.intact:
        try:
            blobs.check(db, blobs.digests(db))
        except DamagedSource as error:
            result.intact, result.problem = False, str(error)
    return result


def _verify_chain(db: Database, kept_head: str | None) -> Verification:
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
        if problem := _fault(row, previous, listed) or _departure(row, anchors):
            return broken(row["seq"], problem)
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


def _departure(row: RowMapping, anchors: list[tuple[int, str, str]]) -> str | None:
    for seq, digest, name in anchors:
        if seq == row["seq"] and digest != row["hash"]:
            return f"differs from {name}, so it or an earlier one was rewritten"
    return None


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
    sizes = select(events.c.seq, func.length(events.c.payload)).order_by(events.c.seq).limit(_BATCH)
    query = sizes
    while True:
        with db.read() as connection:
            page = connection.execute(query).all()
        if not page:
            return
        for numbers in batches_by_size((seq, size) for seq, size in page):
            listed: dict[int, set[str]] = {}
            with db.read() as connection:
                chosen = select(events).where(events.c.seq.in_(numbers)).order_by(events.c.seq)
                rows = connection.execute(chosen).mappings().all()
                filed = select(audit_projects.c.project, audit_projects.c.seq).where(audit_projects.c.seq.in_(numbers))
                for project, seq in connection.execute(filed):
                    listed.setdefault(seq, set()).add(project)
            yield from ((row, listed.get(row["seq"], set())) for row in rows)
        query = sizes.where(events.c.seq > page[-1].seq)


def batches_by_size(sizes: Iterable[tuple[int, int | None]]) -> Iterator[list[int]]:
    """Given events' numbers with the lengths of their payloads, runs of them that are small enough to load at once."""
    batch: list[int] = []
    total = 0
    for seq, size in sizes:
        batch.append(seq)
        total += size or 0
        if total >= _BATCH_CHARACTERS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _parse_head(head: str) -> tuple[int, str]:
    number, _, digest = head.strip().partition(":")
    if not (number.isascii() and number.isdigit() and len(number) < 19 and len(digest) == len(GENESIS)):
        raise InvalidInput("A head is NUMBER:HASH, as `codewitness audit verify` prints it.")
    return int(number), digest.lower()

"""Reading the audit log: filters, pages and streams, within what a caller may see."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, Select, exists, func, literal_column, or_, select

from codewitness.errors import InvalidInput, NotFound
from codewitness.records import audit, identities, keys
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from codewitness.records.encoding import from_json, storable, timestamp
from codewitness.records.tables import audit_events as events
from codewitness.records.tables import audit_projects

MAX_PAGE = 500
_LARGEST = 2**63 - 1
_MOST_CHARACTERS = 2000
_MOST_WALKS = 20
_CLOCK_SLACK = 5000
"""By how many events the order of times may differ from the order of numbers, since writers' clocks differ."""


class Filters(msgspec.Struct, frozen=True, kw_only=True):
    project: str | None = None
    caller: str | None = None
    """As events give it, or a key's name."""
    kind: str | None = None
    route: str | None = None
    outcome: str | None = None
    since: str | None = None
    """An ISO 8601 date or time, in UTC unless it says otherwise."""
    until: str | None = None
    """Not included."""
    text: str | None = None
    """Words that the question or summary holds."""


class Event(msgspec.Struct, frozen=True):
    seq: int
    id: str
    """The job, project or key that the event is about."""
    at: str
    kind: str
    caller: str
    projects: list[str]
    route: str | None
    outcome: str
    duration_ms: int
    tokens: int
    summary: str | None
    """The question, or what happened. Null once erased."""
    hash: str
    caller_name: str | None
    """The name of the caller's key, if it has one."""
    payload: Any | msgspec.UnsetType = msgspec.UNSET


class Page(msgspec.Struct, frozen=True):
    items: list[Event]
    next: str | None
    """The cursor of the following page."""


def page(
    db: Database,
    caller: Caller,
    filters: Filters,
    cursor: str | None = None,
    limit: int = 50,
    *,
    payloads: bool = False,
) -> Page:
    """Newest first."""
    if not 1 <= limit <= MAX_PAGE:
        raise InvalidInput(f"A page holds from 1 to {MAX_PAGE} events.")
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
        raise InvalidInput("The cursor must be the `next` of an earlier page.")
    query = _select(payloads).where(*conditions(db, caller, filters))
    found: dict[int, Row[Any]] = {}
    with db.read() as connection:
        bounds = [int(cursor)] if cursor else []
        if filters.until:
            bounds.append(_last_before(connection, parse_time(filters.until)) + 1)
        for walk, order in _walks(query, caller, filters.project):
            bounded = walk.where(order < min(bounds), events.c.seq < min(bounds)) if bounds else walk
            found |= {row.seq: row for row in connection.execute(bounded.order_by(order.desc()).limit(limit + 1))}
    rows = [found[seq] for seq in sorted(found, reverse=True)]
    return Page([_event(row) for row in rows[:limit]], str(rows[limit - 1].seq) if len(rows) > limit else None)


def _walks(query: Select[Any], caller: Caller, project: str | None) -> list[tuple[Select[Any], ColumnElement[int]]]:
    """Queries that together cover the page, each with its order. A project's own index finds a quiet one at once."""

    def through(name: str) -> tuple[Select[Any], ColumnElement[int]]:
        return query.join(audit_projects).where(audit_projects.c.project == storable(name)), audit_projects.c.seq

    names = None if caller.project_ids is None else [identities.name_in(each) for each in caller.project_ids]
    if project:
        return [through(project)] if names is None or project in names else []
    if caller.role == "member" or names is None or len(names) > _MOST_WALKS:
        return [(query, events.c.seq)]
    return [*map(through, names), (query.where(events.c.caller == caller.id), events.c.seq)]


def _last_before(connection: Connection, moment: float) -> int:
    """Where a walk back from that time begins. The planner would begin at the newest event of all."""
    latest = select(events.c.seq).where(events.c.at < moment).order_by(events.c.at.desc()).limit(_CLOCK_SLACK)
    return int(connection.scalar(select(func.max(latest.subquery().c.seq))) or 0)


def stream(db: Database, caller: Caller, filters: Filters, *, payloads: bool = True) -> Iterator[Event]:
    """Every matching event, newest first, in flat memory. Bad filters are refused before the first is taken."""

    def walk(current: Page) -> Iterator[Event]:
        while True:
            yield from _with_payloads(db, current.items) if payloads else current.items
            if not current.next:
                return
            current = page(db, caller, filters, current.next, 200)

    return walk(page(db, caller, filters, None, 200))


def _with_payloads(db: Database, bare: list[Event]) -> Iterator[Event]:
    measure = select(events.c.seq, func.length(events.c.payload)).where(events.c.seq.in_([each.seq for each in bare]))
    with db.read() as connection:
        sizes = dict(connection.execute(measure).all())
    for numbers in audit.batches_by_size((each.seq, sizes[each.seq]) for each in bare):
        with db.read() as connection:
            rows = {row.seq: row for row in connection.execute(_select(True).where(events.c.seq.in_(numbers)))}
        yield from (_event(rows[seq]) for seq in numbers)


def event(db: Database, caller: Caller, seq: int) -> Event:
    """One event with its payload."""
    query = _select(True).where(events.c.seq == max(0, min(seq, _LARGEST)), *conditions(db, caller, Filters()))
    with db.read() as connection:
        row = connection.execute(query).first()
    if row is None:
        raise NotFound(f"There is no audit event {seq}.")
    return _event(row)


def newest(db: Database) -> int:
    """The number of the last event."""
    with db.read() as connection:
        return int(connection.scalar(select(func.max(events.c.seq))) or 0)


def after(db: Database, seq: int) -> Iterator[Event]:
    """Every later event with its payload, oldest first, whoever it belongs to."""
    while True:
        with db.read() as connection:
            rows = connection.execute(_select(False).where(events.c.seq > seq).order_by(events.c.seq).limit(200)).all()
        if not rows:
            return
        yield from _with_payloads(db, list(map(_event, rows)))
        seq = rows[-1].seq


def conditions(db: Database, caller: Caller, filters: Filters) -> list[ColumnElement[bool]]:
    """What `Caller.sees_record` says, as SQL, with every filter but the project."""
    found: list[ColumnElement[bool]] = []
    own = events.c.caller == caller.id
    if caller.role == "member":
        found.append(own)
    if caller.project_ids is not None:
        filed = audit_projects.alias()
        found.append(~exists().where(filed.c.seq == events.c.seq, filed.c.project_id.not_in(caller.project_ids)))
        found.append(or_(own, events.c.projects != "[]"))
    if filters.caller:
        found.append(events.c.caller.in_([storable(filters.caller), *keys.callers_named(db, filters.caller)]))
    for name in ("kind", "route", "outcome"):
        if value := getattr(filters, name):
            found.append(events.c[name] == storable(value))
    if filters.since:
        found.append(events.c.at >= parse_time(filters.since))
    if filters.until:
        found.append(events.c.at < parse_time(filters.until))
    if filters.text and filters.text.strip():
        if len(filters.text) > _MOST_CHARACTERS:
            raise InvalidInput(f"The text to look for may have up to {_MOST_CHARACTERS:,} characters.")
        found.extend(_holds_words(db, storable(filters.text)))
    return found


def _holds_words(db: Database, text: str) -> list[ColumnElement[bool]]:
    if db.is_sqlite:
        return [events.c.summary.icontains(word, autoescape=True) for word in text.split()[:20]]
    simple: ColumnElement[str] = literal_column("'simple'")
    return [func.to_tsvector(simple, events.c.summary).bool_op("@@")(func.plainto_tsquery(simple, text))]


def parse_time(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text.strip())
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        raise InvalidInput(f"{text[:40]!r} is not a time such as 2026-01-31 or 2026-01-31T09:00:00Z.") from None


def _select(payloads: bool) -> Select[Any]:
    left_out = ("salt", "digest") if payloads else ("salt", "digest", "payload")
    columns = [column for column in events.c if column.name not in left_out]
    return select(*columns, keys.name_of(events.c.caller).label("caller_name"))


def _event(row: Row[Any]) -> Event:
    return Event(
        row.seq,
        row.subject,
        timestamp(row.at),
        row.kind,
        row.caller,
        from_json(row.projects),
        row.route,
        row.outcome,
        row.duration_ms,
        row.tokens,
        row.summary,
        row.hash,
        row.caller_name,
        from_json(row.payload) if "payload" in row._fields else msgspec.UNSET,
    )

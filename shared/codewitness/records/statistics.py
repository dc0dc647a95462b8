"""Totals over the questions in the audit log, within what a caller may see."""

from __future__ import annotations

from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Subquery, case, func, literal, select

from codewitness.records import audit_log
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from codewitness.records.encoding import storable
from codewitness.records.tables import audit_events as events
from codewitness.records.tables import audit_projects

_ASKED = ("question", "cypher", "search", "analysis", "replay")
_UNANSWERED = ("unanswerable", "not_found", "rejected", "failed")
_MOST_UNANSWERED = 10


class Totals(msgspec.Struct, frozen=True):
    requests: int = 0
    answered: int = 0
    rejected: int = 0
    """By the gate."""
    refused: int = 0
    """For their input, before any job was made."""
    tokens: int = 0
    with_model: int = 0
    """Of the answered questions in English."""
    without_model: int = 0
    median_ms: int | None = None
    slow_ms: int | None = None
    """The 95th percentile."""


class Unanswered(msgspec.Struct, frozen=True):
    question: str
    times: int
    last_seq: int


class Statistics(msgspec.Struct, frozen=True):
    whole: Totals
    periods: list[Totals]
    """Oldest first."""
    unanswered: list[Unanswered]


def gather(db: Database, caller: Caller, project: str | None, start: float, seconds: int, periods: int) -> Statistics:
    """The totals of so many periods, each of so many seconds."""
    chosen = audit_log.conditions(db, caller, audit_log.Filters())
    chosen += [events.c.kind.in_(_ASKED), events.c.at >= start, events.c.at < start + seconds * periods]
    if project:
        chosen.append(events.c.seq.in_(select(audit_projects.c.seq).filter_by(project=storable(project))))
    with db.read() as connection:
        whole = _totals(connection, _rows(literal(0), chosen))
        parts = _totals(connection, _rows(func.floor((events.c.at - start) / seconds), chosen))
        unanswered = _unanswered(connection, chosen)
    return Statistics(whole.get(0, Totals()), [parts.get(each, Totals()) for each in range(periods)], unanswered)


def _rows(period: ColumnElement[Any], chosen: list[ColumnElement[bool]]) -> Subquery:
    columns = events.c["kind", "route", "outcome", "duration_ms", "tokens"]
    rows = select(period.label("period"), *columns).where(*chosen).subquery()
    # A refused request took no time, so it is ranked apart and left out of the percentiles.
    rank = func.cume_dist().over(partition_by=[rows.c.period, rows.c.outcome == "refused"], order_by=rows.c.duration_ms)
    return select(rows, rank.label("rank")).subquery()


def _totals(connection: Connection, rows: Subquery) -> dict[int, Totals]:
    def count(condition: ColumnElement[bool]) -> ColumnElement[int]:
        return func.count(case((condition, 1)))

    def percentile(share: float) -> ColumnElement[Any]:
        return func.min(case(((rows.c.rank >= share) & (rows.c.outcome != "refused"), rows.c.duration_ms)))

    in_english = (rows.c.kind == "question") & (rows.c.outcome == "answered")
    query = select(
        rows.c.period,
        func.count(),
        *(count(rows.c.outcome == outcome) for outcome in ("answered", "rejected", "refused")),
        func.sum(rows.c.tokens),
        count(in_english & rows.c.route.in_(("cypher", "agent"))),
        count(in_english & rows.c.route.in_(("analysis", "search"))),
        percentile(0.5),
        percentile(0.95),
    )
    found = connection.execute(query.group_by(rows.c.period))
    return {int(period): Totals(*(each and int(each) for each in values)) for period, *values in found}


def _unanswered(connection: Connection, chosen: list[ColumnElement[bool]]) -> list[Unanswered]:
    times, last = func.count(), func.max(events.c.seq)
    query = (
        select(func.min(events.c.summary), times, last)
        .where(*chosen, events.c.kind == "question", events.c.outcome.in_(_UNANSWERED), events.c.summary.is_not(None))
        .group_by(func.lower(func.trim(events.c.summary)))
        .order_by(times.desc(), last.desc())
    )
    return [Unanswered(*row) for row in connection.execute(query.limit(_MOST_UNANSWERED))]

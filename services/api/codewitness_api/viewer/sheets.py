"""An answer's rows a page at a time, sorted and filtered, and as CSV."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from flask import Response, request, url_for

from codewitness.answer import Record, Row, rows_beyond
from codewitness.errors import Conflict
from codewitness.records import views
from codewitness.records.jobs import UNFINISHED, Job
from codewitness.text.formatting import format_rows
from codewitness_api.context import MAX_WAIT_SECONDS, caller, service
from codewitness_api.viewer.following import PATIENCE, unlimited_job
from codewitness_api.viewer.presenting import Presenter
from codewitness_api.viewer.site import pages
from codewitness_api.viewer.tables import Table, columns_of, with_columns

_PAGE_SIZE = 50


class View(NamedTuple):
    """What the address asks for."""

    filter: str
    sort: str
    """A column, after a minus sign if the largest come first."""
    page: int

    @classmethod
    def requested(cls) -> View:
        given = request.args
        return cls(given.get("filter", "").strip(), given.get("sort", ""), max(1, given.get("page", 1, type=int)))

    def url(self, record_id: str, **changes: Any) -> str:
        wanted: dict[str, Any] = {name: value for name, value in (self._asdict() | changes).items() if value}
        return url_for("viewer.answer", id=record_id, _anchor="rows", **wanted)


class Sheet(NamedTuple):
    view: View
    table: Table
    start: int
    matching: int | None
    """None if there are more rows, and nobody knows how many."""
    has_next: bool
    is_partial: bool
    """Whether it was sorted, filtered and paged with some of the rows only."""
    is_waiting: bool
    problem: str | None


def sheet_of(job: Job, record: Record) -> Sheet:
    """The page that the address asks for. Rows beyond the record's own are fetched once they are needed."""
    view, size, rest = View.requested(), min(_PAGE_SIZE, len(record.rows)), None
    is_deferred = _can_fetch_rest(record)
    if is_deferred and (view.filter or view.sort or view.page * size > len(record.rows)):
        rest, is_deferred = _fetch_rest(job, PATIENCE), False
    whole = _joined(record, rest)
    columns = columns_of(whole, whole.rows)
    rows = _arranged(whole.rows, columns, view)
    matching = record.total if is_deferred else len(rows)
    last_page = max(1, math.ceil(matching / size)) if matching is not None else view.page + 1
    view = view._replace(page=min(view.page, last_page))
    start = (view.page - 1) * size
    return Sheet(
        view,
        with_columns(Presenter(whole), rows[start : start + size], columns),
        start,
        matching,
        has_next=view.page < last_page,
        is_partial=whole.truncated and not is_deferred,
        is_waiting=rest is not None and rest.status in UNFINISHED,
        problem=rest.error.message if rest and rest.error else None,
    )


@pages.get("/answers/<id>/rows.csv")
def download_rows(id: str) -> Response:
    """Every column of the rows that the filter keeps. The file's name says so if there are more."""
    job = views.visible_query(service().db, caller(), id)
    record = views.record_of(service().db, job)
    rest = _fetch_rest(job, MAX_WAIT_SECONDS).or_raise() if _can_fetch_rest(record) else None
    if not job.ended or (rest and rest.status in UNFINISHED):
        raise Conflict("The rows are still being fetched. Load this page again in a moment.")
    whole = _joined(record, rest)
    rows = _arranged(whole.rows, columns_of(whole, whole.rows), View.requested())
    name = f"answer-{job.id[:8]}" + (f"-first-{len(whole.rows)}-rows" if whole.truncated else "")
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return Response(format_rows(rows, "csv") + "\n", headers=headers, mimetype="text/csv")


def _can_fetch_rest(record: Record) -> bool:
    """A search cannot be replayed, and a model's Cypher keeps its limit."""
    is_own_cypher = record.route == "cypher" and all(step["stage"] != "model" for step in record.steps)
    return record.truncated and (record.route == "analysis" or is_own_cypher)


def _fetch_rest(job: Job, seconds: float) -> Record:
    return views.record_of(service().db, service().wait(unlimited_job(job), seconds))


def _joined(record: Record, rest: Record | None) -> Record:
    """The record's own rows stay first, so that its first pages do not change."""
    if rest is None or rest.outcome != "answered":
        return record
    rows = [*record.rows, *rows_beyond(rest.rows, record.rows, record.columns())]
    return msgspec.structs.replace(
        record, rows=rows, truncated=rest.truncated, evidence=[*record.evidence, *rest.evidence]
    )


def _arranged(rows: list[Row], columns: Sequence[str], view: View) -> list[Row]:
    if words := view.filter.casefold().split():
        texts = (_searched_text(row, columns) for row in rows)
        rows = [row for row, text in zip(rows, texts, strict=True) if all(word in text for word in words)]
    if (column := view.sort.removeprefix("-")) not in columns:
        return rows
    filled = [row for row in rows if row.get(column) is not None]
    filled.sort(key=lambda row: _rank(row, column), reverse=view.sort.startswith("-"))
    return filled + [row for row in rows if row.get(column) is None]


def _searched_text(row: Row, columns: Sequence[str]) -> str:
    values = (row.get(column) for column in columns if column != "chain")
    return " ".join(str(value) for value in values if value is not None).casefold()


def _rank(row: Row, column: str) -> tuple[bool, float, str]:
    """Numbers come before texts, and a path's lines in their order."""
    value = row[column]
    if isinstance(value, list) and value:
        value = len(value) if column == "chain" else value[0]
    if isinstance(value, int | float):
        return False, value, ""
    line = row.get("start_line") if column == "path" else ""
    return True, 0, f"{str(value).casefold()} {line!s:>9}"

"""An answer's rows as a table that pages, sorts and filters, and as CSV."""

from __future__ import annotations

import json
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
from codewitness_api.viewer.wording import counted

_PAGE_SIZE = 50
_LONG_TEXT = 32
_KINDS_OF_COLUMNS = {"table": "table", "topic": "topic", "variable": "envvar"}


class Cell(NamedTuple):
    text: str
    style: str = ""
    url: str | None = None
    whole: Any = None
    """A value that the text only sums up."""
    steps: Sequence[tuple[Row, str | None]] = ()
    """The edges of a chain, each with the address of its line."""


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[Cell]]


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
    columns = _columns(whole, whole.rows)
    rows = _arranged(whole.rows, columns, view)
    matching = record.total if is_deferred else len(rows)
    last_page = max(1, math.ceil(matching / size)) if matching is not None else view.page + 1
    view = view._replace(page=min(view.page, last_page))
    start = (view.page - 1) * size
    return Sheet(
        view,
        _table(Presenter(whole), rows[start : start + size], columns),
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
    rows = _arranged(whole.rows, _columns(whole, whole.rows), View.requested())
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
        texts = (" ".join(str(row.get(each) or "") for each in columns if each != "chain").casefold() for row in rows)
        rows = [row for row, text in zip(rows, texts, strict=True) if all(word in text for word in words)]
    if (column := view.sort.removeprefix("-")) not in columns:
        return rows
    filled = [row for row in rows if row.get(column) is not None]
    filled.sort(key=lambda row: _rank(row, column), reverse=view.sort.startswith("-"))
    return filled + [row for row in rows if row.get(column) is None]


def _rank(row: Row, column: str) -> tuple[bool, float, str]:
    """Numbers come before texts, and a path's lines in their order."""
    value = row[column]
    if isinstance(value, list) and value:
        value = len(value) if column == "chain" else value[0]
    if isinstance(value, int | float):
        return False, value, ""
    line = row.get("start_line") if column == "path" else ""
    return True, 0, f"{str(value).casefold()} {line!s:>9}"


def _is_tidied(record: Record) -> bool:
    """An analysis's rows are. Those of a Cypher query keep the columns that it asked for."""
    return record.route in ("analysis", "search")


def _columns(record: Record, rows: Sequence[Row]) -> list[str]:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    if not (_is_tidied(record) and "qualified_name" in columns):
        return columns
    hidden = {"name", "start_line", "end_line", "from_line", "to_line"}
    if len(record.snapshots) == 1:
        hidden |= {"project", "from_project", "to_project"}
    if "chain" in columns and "depth" in columns:
        # It is the summary of the chain's cell.
        hidden.add("via")
    return [each for each in columns if each not in hidden and any(row.get(each) not in (None, "", []) for row in rows)]


@pages.app_template_global()
def table_of(presenter: Presenter, rows: Sequence[Row], *, is_linked: bool = True) -> Table:
    table = _table(presenter, rows, _columns(presenter.record, rows))
    if is_linked:
        return table
    return table._replace(rows=[[cell._replace(url=None, steps=()) for cell in row] for row in table.rows])


def _table(presenter: Presenter, rows: Sequence[Row], columns: list[str]) -> Table:
    return Table(columns, [[_cell(presenter, row, column) for column in columns] for row in rows])


def _cell(presenter: Presenter, row: Row, column: str) -> Cell:
    value = row.get(column)
    if _is_tidied(presenter.record) and column == "chain" and value is not None:
        text = row["via"] if "depth" in row else counted(len(value), "step")
        return Cell(text or "–", "long", steps=[(edge, presenter.url_of_edge(edge)) for edge in value])
    if _is_tidied(presenter.record) and column in ("at_lines", "line") and value:
        lines = value if isinstance(value, list) else [value]
        return Cell(", ".join(map(str, lines)), "mono", presenter.url_of_lines(row, lines))
    if isinstance(value, dict):
        return Cell(_summary(value), "mono", presenter.page_of(value) or presenter.url_of(value), value)
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        return Cell(f"list of {len(value)}", "mono", None, value)
    if isinstance(value, list):
        return Cell(", ".join(map(str, value)), "mono")
    if isinstance(value, str):
        return _text_cell(presenter, row, column)
    return Cell("–", "muted") if value is None else Cell(json.dumps(value), "number")


def _text_cell(presenter: Presenter, row: Row, column: str) -> Cell:
    text, is_tidied = row[column], _is_tidied(presenter.record)
    wrapping = " long" if len(text) > _LONG_TEXT else ""
    if column.endswith("path"):
        stem = column.removesuffix("path")
        line = is_tidied and (row.get(f"{stem}start_line") or row.get(f"{stem}line"))
        return Cell(f"{text}:{line}" if line else text, f"mono{wrapping}", presenter.url_of(row, stem))
    if column.endswith("name"):
        stem = column.removesuffix("name").removesuffix("qualified_")
        own = {name.removeprefix(stem): value for name, value in row.items() if name.startswith(stem)}
        return Cell(text, f"mono{wrapping}", presenter.page_of(own))
    if is_tidied and (kind := _KINDS_OF_COLUMNS.get(column)):
        resource = {"qualified_name": text, "kind": kind, "project": row.get("project")}
        return Cell(text, f"mono{wrapping}", presenter.page_of(resource))
    return Cell(text, wrapping)


def _summary(value: Row) -> str:
    if "relationships" in value and isinstance(nodes := value.get("nodes"), list):
        return " – ".join(str(node.get("name")) for node in nodes if isinstance(node, dict)) or "path"
    name = value.get("qualified_name") or value.get("name") or value.get("label")
    return str(name) if name else f"map of {len(value)}"

"""Rows as a table: which columns it has, and the text and link of each cell."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from codewitness.answer import Record, Row
from codewitness_api.viewer.presenting import Presenter
from codewitness_api.viewer.site import pages
from codewitness_api.viewer.wording import counted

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


def _is_tidied(record: Record) -> bool:
    """An analysis's rows are. Those of a Cypher query keep the columns that it asked for."""
    return record.route in ("analysis", "search")


def columns_of(record: Record, rows: Sequence[Row]) -> list[str]:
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
    table = with_columns(presenter, rows, columns_of(presenter.record, rows))
    if is_linked:
        return table
    return table._replace(rows=[[cell._replace(url=None, steps=()) for cell in row] for row in table.rows])


def with_columns(presenter: Presenter, rows: Sequence[Row], columns: list[str]) -> Table:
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

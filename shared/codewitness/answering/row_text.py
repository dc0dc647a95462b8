"""Puts rows into words, with no model."""

from __future__ import annotations

from collections.abc import Sequence

from codewitness.answer import Row
from codewitness.text.formatting import one_line

ROWS_LISTED = 10

_VALUE_LENGTH = 120


def plain(rows: Sequence[Row], truncated: bool = False) -> str:
    """The rows in a sentence, with `path:line` for those that have a place."""
    if not rows:
        return "The query found no rows."
    opening = f"{how_many(rows, truncated)}. The first" if truncated else how_many(rows, truncated)
    return f"{opening}: {listed([describe_row(row) for row in rows])}."


def how_many(rows: Sequence[Row], truncated: bool) -> str:
    count = "1 row" if len(rows) == 1 else f"{len(rows)} rows"
    return f"Found more than {count}" if truncated else f"Found {count}"


def listed(items: Sequence[str]) -> str:
    rest = [f"and {len(items) - ROWS_LISTED} more"] if len(items) > ROWS_LISTED else []
    return "; ".join([*items[:ROWS_LISTED], *rest])


def describe_row(row: Row) -> str:
    values = list(row.values())
    if len(values) == 1 and isinstance(values[0], dict) and "name" in values[0]:
        return describe_row(values[0])
    fields = _without_owner(row)
    name = fields.pop("qualified_name", None) or fields.get("name")
    if not isinstance(name, str):
        return ", ".join(f"{one_line(column)} = {_value(value)}" for column, value in row.items())
    path, line = fields.pop("path", None), fields.pop("start_line", None)
    details = [f"{_value(path)}:{line}" if line else _value(path)] if path else []
    if not {"id", "label"} <= fields.keys():
        details += [f"{one_line(column)} = {_value(value)}" for column, value in fields.items() if column != "name"]
    return _value(name) + (f" ({', '.join(details)})" if details else "")


def _without_owner(row: Row) -> Row:
    """A column of `RETURN f.name` is called `f.name`. With columns of two nodes, neither speaks for the row."""
    owners = {column.partition(".")[0] + "." for column in row if "." in column}
    prefix = owners.pop() if len(owners) == 1 else ""
    return {column.removeprefix(prefix): value for column, value in row.items()}


def _value(value: object) -> str:
    if isinstance(value, dict) and "name" in value:
        return describe_row(value)
    text = "null" if value is None else one_line(value)
    return text if len(text) <= _VALUE_LENGTH else text[:_VALUE_LENGTH] + "…"

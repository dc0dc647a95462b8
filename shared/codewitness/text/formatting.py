"""Rows as Markdown, CSV, JSON or a text table. What a cell holds is never read as markup, a formula or a control."""

from __future__ import annotations

import csv
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from codewitness.errors import InvalidInput

Rows = Sequence[Mapping[str, Any]]

# Terminal controls, line separators, overrides of the writing direction, and surrogates, which no stream can encode.
_INVISIBLE = r"\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_UNSAFE_IN_JSON = re.compile(f"[{_INVISIBLE}]")
_UNSAFE_IN_LINE = re.compile(rf"[\x00-\x1f{_INVISIBLE}]")
_UNSAFE_IN_CSV = re.compile(rf"[\x00-\x08\x0b\x0c\x0e-\x1f{_INVISIBLE}]|\r(?!\n)")
# Underscores inside a word make no emphasis, so snake_case stays readable.
_MARKUP = re.compile(r"(?P<word>(?<=[^\W_])_+(?=[^\W_]))|[\\`*_\[\]<>|~&$]")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def format_rows(rows: Iterable[Mapping[str, Any]], format: str = "markdown") -> str:
    """The rows as `markdown`, `csv`, `json` or `text`, with no final line end. No rows give an empty string."""
    if format not in FORMATS:
        raise InvalidInput(f"There is no format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    listed = list(rows)
    if not all(isinstance(row, Mapping) for row in listed):
        raise InvalidInput("Each row must map column names to values, as the `rows` of a record do.")
    return _WRITERS[format](listed) if listed else ""


def one_line(value: Any) -> str:
    """A value as one line that is safe to print: control characters show as escapes such as `\\n`."""
    return _UNSAFE_IN_LINE.sub(_escape, _cell(value))


def _cell(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _escape(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()


def _table(rows: Rows, show: Callable[[Any], str]) -> list[list[str]]:
    """The header and then the rows, with a cell for every column that any row has."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return [[show(column) for column in columns], *([show(row.get(column)) for column in columns] for row in rows)]


def _markdown(rows: Rows) -> str:
    header, *body = _table(rows, _markdown_cell)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *body))


def _markdown_cell(value: Any) -> str:
    lines = (one_line(line) for line in re.split(r"\r\n|\r|\n", _cell(value)))
    return "<br>".join(_MARKUP.sub(lambda match: match["word"] or "\\" + match[0], line) for line in lines)


def _csv(rows: Rows) -> str:
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(_table(rows, csv_cell))
    return output.getvalue().removesuffix("\n")


def csv_cell(value: Any) -> str:
    """A value as text that a spreadsheet will not run as a formula."""
    text = _UNSAFE_IN_CSV.sub(_escape, _cell(value))
    return "'" + text if isinstance(value, str) and _FORMULA.match(text) else text


def _json(rows: Rows) -> str:
    text = json.dumps([dict(row) for row in rows], indent=2, ensure_ascii=False, default=str)
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _text(rows: Rows) -> str:
    header, *body = table = _table(rows, one_line)
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    return "\n".join(
        "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True)).rstrip()
        for cells in (header, ["-" * width for width in widths], *body)
    )


def _width(text: str) -> int:
    """The columns that a terminal gives to the text."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text if not unicodedata.combining(char))


_WRITERS: dict[str, Callable[[Rows], str]] = {"markdown": _markdown, "csv": _csv, "json": _json, "text": _text}
FORMATS = tuple(_WRITERS)

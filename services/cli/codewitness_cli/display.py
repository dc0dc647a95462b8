"""A record as a person reads it in a terminal. All of its text is shown as text, never as markup or escapes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text

from codewitness.answer import Record, Row
from codewitness.formatting import one_line

_PLACE = ("path", "start_line", "end_line")
_HIDDEN_FOR_SYMBOLS = ("id", "name", "label", "question", "symbol")


def print_record(record: Record, sources: Mapping[str, str]) -> None:
    """`sources` gives each project's source. A local one makes its `path:line` a link."""
    console = _console()
    if record.interpretation:
        _line(console, f"Understood as: {record.interpretation}", "dim")
    for line in (record.answer or "").splitlines():
        _line(console, line, "bold" if record.outcome == "answered" else "yellow")
    if rows := record.rows or record.candidates:
        console.print(Padding(_table(record, rows, sources), (1, 0), expand=False))
    for suggestion in record.suggestions:
        _line(console, f"  Try: {suggestion}")
    _notes(console, record)
    if record.cypher:
        _line(console, "Cypher:", "dim")
        for line in record.cypher.splitlines():
            _line(console, f"  {line}", "cyan")
    if record.parameters:
        _line(console, f"  with {one_line(record.parameters)[:400]}", "cyan")
    read = ", ".join(f"{snapshot.project} at {snapshot.commit[:20]}" for snapshot in record.snapshots)
    _line(console, f"Record {record.id}" + (f", from {read}" if read else ""), "dim")


def print_notes(record: Record) -> None:
    """What must not be lost when only the rows go to standard output."""
    console = _console(stderr=True)
    if record.outcome != "answered" or not record.rows:
        _line(console, record.answer or "")
    _notes(console, record)


def _console(stderr: bool = False) -> Console:
    console = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = 10_000
    return console


def _line(console: Console, text: str, style: str = "") -> None:
    indent = text[: len(text) - len(text.lstrip(" "))]
    console.print(Text(indent + one_line(text.lstrip(" ")), style), soft_wrap=True)


def _notes(console: Console, record: Record) -> None:
    if record.truncated:
        _line(console, f"Note: only the first {len(record.rows)} rows are shown.", "yellow")
    for caveat in record.caveats:
        _line(console, f"Note: {caveat.message}", "yellow")
    if record.replay_of:
        verdict = {True: "Reproduced.", False: "Not the same.", None: "Cannot be compared."}[record.reproduced]
        _line(console, f"{verdict} {record.reproduced_reason or ''}", "bold")
        for change, sign, style in (("added", "+", "green"), ("removed", "-", "red")):
            for row in (record.difference or {}).get(change, ()):
                _line(console, f"  {sign} {one_line(row.get('qualified_name') or row)}", style)


def _table(record: Record, rows: Sequence[Row], sources: Mapping[str, str]) -> Table:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    has_place = "path" in columns and "start_line" in columns
    hidden = set(_PLACE[1:] if has_place else ())
    if record.route in ("analysis", "search") and "qualified_name" in columns:
        hidden.update(_HIDDEN_FOR_SYMBOLS, ["project"] * (len(record.snapshots) == 1))
        hidden.update(column for column in columns if all(row.get(column) in (None, "", []) for row in rows))
    columns = [column for column in columns if column not in hidden]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(Text(one_line(column)), overflow="fold")
    only_project = record.snapshots[0].project if len(record.snapshots) == 1 else None
    for row in rows:
        cells = {column: Text(one_line(row.get(column))) for column in columns}
        if has_place and "path" in cells and isinstance(row.get("path"), str):
            cells["path"] = _place(row, sources.get(str(row.get("project") or only_project)))
        table.add_row(*cells.values())
    return table


def _place(row: Row, source: str | None) -> Text:
    folder = Path(source) if source and Path(source).is_absolute() else None
    label = one_line(f"{row['path']}:{row['start_line']}" if row.get("start_line") else row["path"])
    return Text(label, Style(color="blue", link=(folder / row["path"]).as_uri() if folder else None))

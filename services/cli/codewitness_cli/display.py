"""A record as a person reads it in a terminal. All of its text is shown as text, never as markup or escapes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text

from codewitness.answer import Record, Row
from codewitness.text.formatting import one_line

_PLACE = ("path", "start_line", "end_line")
_HIDDEN_FOR_SYMBOLS = ("id", "name", "label", "question", "symbol", "chain")
_CITATION = re.compile(r"\S+:\d+")
_MORE_ROWS = re.compile(r"- and \d+ more in the rows")


def print_record(record: Record, sources: Mapping[str, str]) -> None:
    """`sources` gives each project's source. A local one makes its `path:line` a link."""
    console = _console()
    if record.interpretation:
        _line(console, f"Understood as: {record.interpretation}", "dim")
    before, rows, after = _without_repeats(record)
    for line in before:
        _line(console, line, "bold" if record.outcome == "answered" else "yellow")
    if rows := rows or record.candidates:
        console.print(Padding(_table(record, rows, sources), (1, 0), expand=False))
    for line in after:
        _line(console, line)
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


def _without_repeats(record: Record) -> tuple[list[str], list[Row], list[str]]:
    """The prose before and after its list of the rows, and the rows with the places that only that list gave."""
    lines, rows = (record.answer or "").splitlines(), [dict(row) for row in record.rows]
    if record.route != "analysis":
        return lines, rows, []
    count = len(lines)
    for row in rows:
        place = f"{row['path']}:{row.get('start_line')}" if row.get("path") else "outside the project"
        start = f"- `{row.get('qualified_name')}` ({place})"
        if line := next((line for line in lines if line.startswith(start)), None):
            lines.remove(line)
            rest = line.removeprefix(start).strip()
            if set(_CITATION.findall(rest)) - {f"{row['path']}:{number}" for number in row.get("at_lines") or ()}:
                row["evidence"] = rest.replace("`", "")
    if len(lines) == count:
        return lines, rows, []
    return lines[:1], rows, [line for line in lines[1:] if not _MORE_ROWS.fullmatch(line)]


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
        of = f" of {record.total}" if record.total else ""
        advice = " `--limit all` gives the rest." if record.analysis else ""
        _line(console, f"Note: only the first {len(record.rows)}{of} rows are shown.{advice}", "yellow")
    for caveat in record.caveats:
        _line(console, f"Note: {caveat.message}", "yellow")
    if record.replay_of:
        verdict = {True: "Reproduced.", False: "Not the same.", None: "Cannot be compared."}[record.reproduced]
        _line(console, f"{verdict} {record.reproduced_reason or ''}", "bold")
        for change, sign, style in (("added", "+", "green"), ("removed", "-", "red"), ("moved", "~", "dim")):
            for row in (record.difference or {}).get(change, ()):
                _line(console, f"  {sign} {one_line(row.get('qualified_name') or row)}", style)


def _columns(record: Record, rows: Sequence[Row]) -> list[str]:
    """Those worth the width: the lines go with the path, and a column that says nothing is left out."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    hidden = set(_PLACE[1:] if "path" in columns and "start_line" in columns else ())
    if record.route in ("analysis", "search") and "qualified_name" in columns:
        hidden.update(_HIDDEN_FOR_SYMBOLS)
        hidden.update(column for column in columns if all(row.get(column) in (None, "", []) for row in rows))
        if len(record.snapshots) == 1:
            hidden.add("project")
    return [column for column in columns if column not in hidden]


def _table(record: Record, rows: Sequence[Row], sources: Mapping[str, str]) -> Table:
    columns = _columns(record, rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(Text(one_line(column)), overflow="fold")
    only_project = record.snapshots[0].project if len(record.snapshots) == 1 else None
    for row in rows:
        cells = {column: Text(one_line(row.get(column))) for column in columns}
        if "start_line" in row and "path" in cells and isinstance(row.get("path"), str):
            source = sources.get(str(row.get("project") or only_project))
            cells["path"] = _place(row["path"], row.get("start_line"), source)
            if record.route == "analysis" and row.get("at_lines"):
                cells["at_lines"] = Text(", ").join(_place(row["path"], line, source) for line in row["at_lines"])
        table.add_row(*cells.values())
    return table


def _place(path: str, line: object, source: str | None) -> Text:
    folder = Path(source) if source and Path(source).is_absolute() else None
    label = one_line(f"{path}:{line}" if line else path)
    return Text(label, Style(color="blue", link=(folder / path).as_uri() if folder else None))

"""A record as a person reads it in a terminal. All of its text is shown as text, never as markup or escapes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console
from rich.style import Style
from rich.text import Text

from codewitness.answer import Record, Row
from codewitness.text.formatting import one_line

_PLACE = ("path", "start_line", "end_line")
_HIDDEN_FOR_SYMBOLS = ("id", "name", "label", "question", "symbol", "chain")
_UNLABELLED = {"qualified_name": "bold", "kind": "dim", "path": ""}
"""The columns that start an entry of a list, with their styles."""
_PROSE = ("detail", "via", "evidence", "next", "text", "signature", "docstring")
_GAP = "   "
_MOST_CYPHER_LINES = 10
_MOST_OF_PARAMETERS = 400
_WORD = re.compile(r"[^ ]+ *")
_CITATION = re.compile(r"\S+:\d+")
_MORE_ROWS = re.compile(r"- and \d+ more in the rows")

Cells = dict[str, Text]


def print_record(record: Record, sources: Mapping[str, str]) -> None:
    """`sources` gives each project's source. A local one makes its `path:line` a link."""
    console = _console()
    if record.interpretation:
        _line(console, f"Understood as: {record.interpretation}", "dim")
    before, rows, after = _without_repeats(record)
    for line in before:
        _line(console, line, "bold" if record.outcome == "answered" else "yellow")
    if rows := rows or record.candidates:
        _rows(console, record, rows, sources)
    for line in after:
        _line(console, line)
    for suggestion in record.suggestions:
        _line(console, f"  Try: {suggestion}")
    _notes(console, record)
    _cypher(console, record)
    read = ", ".join(f"{snapshot.project} at {snapshot.commit[:20]}" for snapshot in record.snapshots)
    _line(console, f"Record {record.id}" + (f", from {read}" if read else ""), "dim")


def _without_repeats(record: Record) -> tuple[list[str], list[Row], list[str]]:
    """The prose before and after its list of the rows, and the rows with the places that only that list gave."""
    notes = {caveat.message for caveat in record.caveats}
    lines = [line for line in (record.answer or "").splitlines() if line not in notes]
    rows = [dict(row) for row in record.rows]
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
    return Console(stderr=stderr, highlight=False, markup=False, emoji=False, soft_wrap=True)


def _line(console: Console, text: str, style: str = "") -> None:
    """An indented line is code or a question, and stays whole for copying."""
    line = Text(one_line(text.expandtabs(4)), style)
    if console.is_terminal and not text[:1].isspace():
        _print(console, _wrapped(line, console.width, hanging="  " if text.startswith("- ") else ""))
    else:
        _print(console, [line])


def _print(console: Console, lines: Iterable[Text]) -> None:
    for line in lines:
        line.rstrip()
        console.print(line)


def _wrapped(text: Text, width: int, indent: str = "", hanging: str = "") -> list[Text]:
    """Breaks only at spaces, so that a name or a path can be copied. Lines after the first start with `hanging`."""
    starts, used = [], len(indent)
    for word in _WORD.finditer(text.plain):
        if word.start() and used + cell_len(word[0].rstrip()) > width:
            starts.append(word.start())
            used = len(hanging)
        used += cell_len(word[0])
    first, *rest = text.divide(starts)
    return [Text(indent) + first, *(Text(hanging) + line for line in rest)]


def _cypher(console: Console, record: Record) -> None:
    """A terminal is spared an analysis's long query. One that a model or the user wrote must be seen."""
    is_built_in = record.analysis is not None or record.route == "search"
    query, given = (record.cypher or "").splitlines(), one_line(record.parameters or None)
    if is_built_in and len(given) > _MOST_OF_PARAMETERS:
        given = f"{given[:_MOST_OF_PARAMETERS]}…"
    lines = [f"  {line}" for line in ([*query, f"with {given}"] if given else query)]
    is_long = len(lines) > _MOST_CYPHER_LINES or any(len(line) > console.width for line in lines)
    if is_built_in and is_long and console.is_terminal:
        _line(console, "Cypher: too long to show here. Add `--json`, or pipe the output, to see it.", "dim")
    elif lines:
        _line(console, "Cypher:", "dim")
        for line in lines:
            _line(console, line, "cyan")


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
            hidden.update(("project", "from_project", "to_project"))
    return [column for column in columns if column not in hidden]


def _rows(console: Console, record: Record, rows: Sequence[Row], sources: Mapping[str, str]) -> None:
    """As a table, or as a list on a terminal that is too narrow for that."""
    columns = _columns(record, rows)
    body = [_cells(record, row, columns, sources) for row in rows]
    lines = _table(columns, body)
    if console.is_terminal and any(line.cell_len > console.width for line in lines):
        shown = map(_telling, body) if record.route in ("analysis", "search") else body
        lines = [line for cells in shown for line in _entry(cells, console.width)]
    _print(console, [Text(), *lines, Text()])


def _cells(record: Record, row: Row, columns: Sequence[str], sources: Mapping[str, str]) -> Cells:
    cells = {column: Text(one_line(row.get(column))) for column in columns}
    if "start_line" in row and "path" in cells and isinstance(row.get("path"), str):
        only_project = record.snapshots[0].project if len(record.snapshots) == 1 else None
        source = sources.get(str(row.get("project") or only_project))
        cells["path"] = _place(row["path"], row.get("start_line"), source)
        if record.route == "analysis" and row.get("at_lines"):
            path = _file_of_sites(record, row)
            cells["at_lines"] = Text(", ").join(_place(path, line, source) for line in row["at_lines"])
    return cells


def _file_of_sites(record: Record, row: Row) -> str:
    """The file that `at_lines` are in, which need not be the symbol's own."""
    if record.analysis and record.analysis.name == "outline":
        return str(record.analysis.arguments["path"])
    return str(row.get("at_path") or row["path"])


def _table(columns: Sequence[str], body: Sequence[Cells]) -> list[Text]:
    header = {column: Text(one_line(column), "bold") for column in columns}
    widths = {column: max(cells[column].cell_len for cells in (header, *body)) for column in columns}

    def line(cells: Cells) -> Text:
        return Text(_GAP).join(cell + " " * (widths[column] - cell.cell_len) for column, cell in cells.items())

    heading = line(header)
    return [heading, Text("─" * heading.cell_len), *map(line, body)]


def _telling(cells: Cells) -> Cells:
    """Without the values that are empty or false, or that the row says in another way."""
    said = ["depth"] if "via" in cells else []
    if "kind" in cells and cells["kind"].plain == "route":
        said += ["method", "url"]
    return {name: cell for name, cell in cells.items() if name not in said and cell.plain not in ("", "[]", "false")}


def _entry(cells: Cells, width: int) -> Iterator[Text]:
    """A row's name, place and short values, with its prose beneath."""
    prose = [column for column, cell in cells.items() if column in _PROSE and " " in cell.plain]
    values = [Text.assemble(cells[column], style=style) for column, style in _UNLABELLED.items() if column in cells]
    for column, cell in cells.items():
        if column not in (*_UNLABELLED, *prose):
            values.append(Text.assemble((f"{one_line(column)}=", "dim"), cell))
    yield from _wrapped(Text("  ").join(values), width, hanging="  ")
    for column in prose:
        yield from _wrapped(cells[column], width, indent="    ", hanging="    ")


def _place(path: str, line: object, source: str | None) -> Text:
    folder = Path(source) if source and Path(source).is_absolute() else None
    label = one_line(f"{path}:{line}" if line else path)
    return Text(label, Style(color="blue", link=(folder / path).as_uri() if folder else None))

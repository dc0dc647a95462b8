"""A record as compact text, a page at a time. A coding agent pays for every character that it reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from codewitness.answer import Record, Row
from codewitness.graph.vocabulary import LABELS
from codewitness.records.encoding import to_json
from codewitness.text.formatting import one_line

PAGE_LENGTH = 9000

_PROSE_LENGTH = 5000
_NOTES_LENGTH = 2000
_NOTE_LENGTH = 500
_ROW_LENGTH = 1000
_CANDIDATES = 10
_PLACE_COLUMNS = ("name", "qualified_name", "kind", "path", "start_line", "end_line", "project")
_SAID_ELSEWHERE = ("chain", "docstring", "signature", "decorators", "source")
"""Of an analysis's rows: `via` has the chain, and the prose has the source with the others."""
_IN_A_MODULE = {kind for label in LABELS.values() for kind in label.kinds}
_COMPLETENESS = {True: "complete", False: "NOT complete", None: "completeness unknown"}


def first_page(record: Record) -> str:
    prose = record.answer or ""
    if len(prose) > _PROSE_LENGTH:
        prose = f"{prose[:_PROSE_LENGTH]}…\n{_next(record, 'answer', _PROSE_LENGTH)}"
    reading = f"Read as: {_cut(one_line(record.interpretation), _NOTE_LENGTH)}" if record.interpretation else ""
    opening = "\n".join(filter(None, [_heading(record), reading, prose, *_notes(record)]))
    return _with_rows(opening, record, record.rows, 0, record.truncated)


def page_of_rows(record: Record, rows: Sequence[Row], offset: int, has_more: bool) -> str:
    """`has_more` says that there are rows beyond all of `rows`."""
    return _with_rows(_heading(record), record, rows, offset, has_more)


def page_of_text(record: Record, part: str, offset: int) -> str:
    """The prose, the caveats or the proof, from a character on."""
    if part == "answer":
        text = record.answer or ""
    elif part == "caveats":
        text = "\n".join(f"{each.code}: {each.message}" for each in record.caveats)
    else:
        places = [f"{each.path}:{each.start_line}-{each.end_line}" for each in record.evidence if each.path]
        text = f"Evidence: {', '.join(places)}\nCypher: {record.cypher}\nParameters: {to_json(record.parameters)}"
    end = offset + PAGE_LENGTH
    return "\n".join([_heading(record), text[offset:end], _next(record, part, end) if end < len(text) else ""]).rstrip()


def _heading(record: Record) -> str:
    facts = [str(record.outcome)]
    if record.outcome == "answered":
        total = f"over {len(record.rows)}" if record.total is None else record.total
        facts += [_COMPLETENESS[record.complete], f"total {total}"]
    commits = ", ".join(f"{each.project}@{each.commit[:16]}" for each in record.snapshots)
    return " | ".join([*facts, _cut(commits, _NOTE_LENGTH), f"id {record.id}"])


def _notes(record: Record) -> Iterator[str]:
    notes = [
        *(f"Ask instead: {each.get('question') or _line(record, each)}" for each in record.candidates[:_CANDIDATES]),
        *(f"Try: {question}" for question in record.suggestions),
        *(f"Caveat: {each.message}" for each in record.caveats),
    ]
    short = [_cut(one_line(note), _NOTE_LENGTH) for note in notes]
    shown = _fitting(short, _NOTES_LENGTH)
    yield from shown
    if len(record.candidates) > _CANDIDATES:
        yield f"There are {len(record.candidates)} candidates in all."
    if record.caveats and (len(shown) < len(notes) or any(note.endswith("…") for note in shown)):
        yield _next(record, "caveats", 0)


def _with_rows(opening: str, record: Record, rows: Sequence[Row], offset: int, has_more: bool) -> str:
    lines = [_cut(_line(record, row), _ROW_LENGTH) for row in rows[offset : offset + PAGE_LENGTH]]
    shown = _fitting(lines, max(PAGE_LENGTH - len(opening), _ROW_LENGTH + 1))
    end = offset + len(shown)
    if not shown:
        return f"{opening}\nNo more rows can be had." if offset else opening
    ending = [_next(record, "rows", end)] if end < len(rows) or has_more else []
    return "\n".join([opening, f"Rows {offset + 1}-{end}:", *shown, *ending])


def _line(record: Record, row: Row) -> str:
    if record.route not in ("analysis", "search") or not row.get("qualified_name"):
        return one_line(to_json(row))
    project = f"[{row['project']}]" if len(record.snapshots) > 1 and row.get("project") else None
    lines = "-".join(dict.fromkeys(str(row[end]) for end in ("start_line", "end_line") if row.get(end)))
    place = ":".join(filter(None, (row.get("path"), lines)))
    others = {column: value for column, value in row.items() if column not in (*_PLACE_COLUMNS, *_SAID_ELSEWHERE)}
    details = [f"{column}={one_line(value)}" for column, value in others.items() if _says_something(value)]
    return one_line(" ".join(filter(None, [project, place, row.get("kind"), _name(row), *details])))


def _name(row: Row) -> str:
    """Without the module, which the path has just said."""
    name: str = row["qualified_name"]
    if row.get("kind") not in _IN_A_MODULE or not row.get("path"):
        return name
    return f".{name}".partition(f".{PurePosixPath(row['path']).stem}.")[2] or name


def _says_something(value: object) -> bool:
    return value is not False and value not in (None, "", [])


def _next(record: Record, part: str, offset: int) -> str:
    return f"More: record({to_json({'id': record.id, 'part': part, 'offset': offset})})"


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _fitting(lines: list[str], length: int) -> list[str]:
    for count, line in enumerate(lines):
        length -= len(line) + 1
        if length < 0:
            return lines[:count]
    return lines

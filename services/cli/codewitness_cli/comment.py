"""A review or a check as a short comment for a pull request.

A repository's text stands only in code spans, where a host makes no markup, link or mention of it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from codewitness.answer import Notice, Record, Row
from codewitness.text.formatting import one_line

_EDITS = ("removed", "renamed", "moved", "altered", "added")
_MOST_ITEMS, _MOST_CHARACTERS = 10, 400
_OF_THE_RECORD = ("other_commit", "not_repeatable")
_OF_TESTS = ("all_tests", "wider_tests")


def comment(record: Record) -> str:
    edits = [row for row in record.rows if row.get("change") in _EDITS]
    sections = {**_problems(record.rows), **_changes(edits), **_reach(record.rows), **_notes(record.caveats)}
    lists = (line for title, items in sections.items() if items for line in _section(title, items))
    return "\n".join(["### codewitness", "", _summary(record, edits), *lists])


def _problems(rows: Sequence[Row]) -> dict[str, list[str]]:
    users = sorted((row for row in rows if row.get("still_uses")), key=lambda row: row["change"] == "test")
    return {
        "Rules broken": [f"{_code(row['rule'])}: {_item(row)}" for row in rows if row["rule"]],
        "Gone, but still used": [f"{_code(row['still_uses'])} by {_item(row)}" for row in users],
    }


def _changes(edits: Sequence[Row]) -> dict[str, list[str]]:
    interface = [row for row in edits if row["is_interface"]]
    interface.sort(key=lambda row: (row["change"] != "removed", row["kind"] not in ("route", "topic", "table")))
    return {
        "Interface": [f"{row['change']} {row['kind']} {_item(row)}" for row in interface],
        "Dependencies": [f"{row['change']} {_item(row)}" for row in edits if row["kind"] == "package"],
        "Other files": [f"{row['change']} {_item(row)}" for row in edits if row["kind"] == "file"],
    }


def _reach(rows: Sequence[Row]) -> dict[str, list[str]]:
    files = Counter(row["path"] for row in rows if row.get("change") == "test")
    return {
        "Routes that reach the changes": [_item(row) for row in rows if row.get("change") == "route"],
        "Changed, and no test is seen to reach it": [_item(row) for row in rows if row.get("untested")],
        "Tests that reach the changes": [f"{_code(path)} ({count})" for path, count in files.items()],
    }


def _notes(caveats: Sequence[Notice]) -> dict[str, list[str]]:
    return {
        "More tests to run": [_code(each.message) for each in caveats if each.code in _OF_TESTS],
        "Notes": [_code(each.message) for each in caveats if each.code not in _OF_TESTS + _OF_THE_RECORD],
    }


def _summary(record: Record, edits: Sequence[Row]) -> str:
    if record.analysis and record.analysis.name == "check":
        summary = "Some rules are broken." if record.rows else "No rule is broken."
    else:
        changes = Counter(row["change"] for row in edits)
        counts = ", ".join(f"{changes[change]} {change}" for change in _EDITS if changes[change])
        if affected := sum(row["change"] == "affected" for row in record.rows):
            counts += f"; {affected} more may be affected"
        summary = f"{counts}." if edits else "Nothing changed."
    if record.truncated:
        summary += f" Only {len(record.rows)} of {record.total} rows are counted."
    return summary if record.complete else f"{summary} **This is not complete:** see the notes."


def _section(title: str, items: Sequence[str]) -> Iterator[str]:
    yield from ("", f"**{title}**", "")
    yield from (f"- {item}" for item in items[:_MOST_ITEMS])
    if len(items) > _MOST_ITEMS:
        yield f"- and {len(items) - _MOST_ITEMS} more"


def _item(row: Row) -> str:
    text = _code(row["qualified_name"])
    if row["path"] and row["path"] != row["qualified_name"]:
        line = next(iter(row["at_lines"]), row["start_line"])
        text += " at " + _code(f"{row['path']}:{line}" if line else row["path"])
    return f"{text}: {_code(row['detail'])}" if row["detail"] else text


def _code(value: object) -> str:
    text = one_line(value)
    text = text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text or not text else f"{fence}{text}{fence}"

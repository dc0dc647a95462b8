"""A review or a check as a SARIF 2.1.0 log."""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from codewitness.answer import Record, Row
from codewitness.text.formatting import one_line

_Json = dict[str, Any]

_KINDS = {
    "rule": ("error", "A rule of .codewitness.toml is broken."),
    "still-used": ("warning", "Code still uses something that was removed, renamed or moved."),
    "untested": ("note", "No test is seen to reach changed code."),
    "unfollowed": ("note", "A changed file cannot be followed."),
}


def sarif(record: Record) -> _Json:
    arguments = record.analysis.arguments if record.analysis else {}
    project = arguments.get("repository") or record.snapshots[0].project
    results = [_result(kind, text, row, project) for row in record.rows for kind, text in _problems(row)]
    rules = [
        {"id": kind, "shortDescription": {"text": text}, "defaultConfiguration": {"level": level}}
        for kind, (level, text) in _KINDS.items()
    ]
    notes = [{"level": "warning", "message": _message(each.message)} for each in record.caveats]
    run = {
        "tool": {"driver": {"name": "codewitness", "version": version("codewitness"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": results,
        "properties": {"record": record.id, "complete": record.complete, "truncated": record.truncated},
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _problems(row: Row) -> Iterator[tuple[str, str]]:
    name, detail = row["qualified_name"], row["detail"] or ""
    if row["kind"] == "rule":
        yield "rule", f"The rule “{row['rule']}” {detail}"
    elif row["rule"]:
        yield "rule", f"{name} breaks the rule “{row['rule']}”. {detail}".strip()
    if row.get("still_uses"):
        yield "still-used", f"{name} in {row['project']} still uses {row['still_uses']}, which is gone."
    if row.get("untested"):
        yield "untested", f"No test is seen to reach {name}."
    if detail.startswith("cannot be followed"):
        yield "unfollowed", f"{name} {detail}."


def _result(kind: str, text: str, row: Row, project: str) -> _Json:
    result: _Json = {"ruleId": kind, "level": _KINDS[kind][0], "message": _message(text)}
    # A path of another project would be looked for in this one.
    if row["path"] and row["project"] == project:
        first, *others = row["at_lines"] or [row["start_line"] or 1]
        result["locations"] = [_location(row["path"], first)]
        result["relatedLocations"] = [_location(row["path"], line) for line in dict.fromkeys(others)]
    return result


def _location(path: str, line: int) -> _Json:
    return {"physicalLocation": {"artifactLocation": {"uri": quote(path)}, "region": {"startLine": line}}}


def _message(text: str) -> _Json:
    """In SARIF's plain text, square brackets make a link and braces a placeholder."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", one_line(text)).replace("{", "{{").replace("}", "}}")}

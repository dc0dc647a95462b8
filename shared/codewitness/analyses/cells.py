"""Says in which cell of a notebook an answer's lines are. The lines themselves are those of the stored script."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from codewitness.answer import Answer, Row

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader


def with_cells(reader: SnapshotReader, answer: Answer) -> Answer:
    rows = [row for row in answer.rows if str(row.get("path")).lower().endswith(".ipynb")]
    for project in (snapshot.project for snapshot in reader.snapshots if rows):
        own = [row for row in rows if row.get("project") == project]
        for path, script in reader.texts(project, {row["path"] for row in own}):
            for row in (each for each in own if each["path"] == path):
                row["cells"] = [_cell(script, line) for line in _lines_of(row)]
            answer.answer = answer.answer and _cited_by_cell(answer.answer, path, script)
    return answer


def _lines_of(row: Row) -> list[int]:
    return [line for line in row.get("at_lines") or [row.get("start_line")] if line]


def _cited_by_cell(prose: str, path: str, script: str) -> str:
    citation = re.compile(rf"(?<![\w./-]){re.escape(path)}:(\d+)(?:-\d+)?")
    return citation.sub(lambda found: f"{found[0]} [{_cell(script, int(found[1]))}]", prose)


def _cell(script: str, line: int) -> str:
    from codewitness.text.notebooks import place_of

    place = place_of(script, line)
    return f"cell {place.cell}, line {place.line}" if place else "no cell"

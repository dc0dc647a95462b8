"""Analyses that show source, as it was at the snapshot's commit."""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING

from codewitness.analyses.impact.results import Hit, answer_with
from codewitness.analyses.lookup.linking import DEFINITIONS, link
from codewitness.answer import Answer, Notice
from codewitness.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

MOST_LINES = 400
_MOST_CHARACTERS = 100_000


def source(reader: SnapshotReader, symbol: str) -> Answer:
    target = link(reader, symbol, DEFINITIONS)
    hits, parts, caveats = [], [], list(target.caveats)
    for each in target.symbols[: reader.settings.max_result_rows]:
        text, last, cut = _excerpt(reader, each.project, each.path or "", each.start_line or 1, each.end_line)
        hits.append(Hit(each, {}))
        parts.append((f"{each.place}-{last}", text))
        caveats += cut
    prose = "\n\n".join(f"{place}\n{text}" for place, text in parts)
    return answer_with(reader, hits, len(target.symbols), prose, caveats)


def read_file(reader: SnapshotReader, path: str, start_line: int = 1, end_line: int | None = None) -> Answer:
    path = posixpath.normpath(path.replace("\\", "/"))
    holders = [each.project for each in reader.snapshots if path in reader.paths(each.project)]
    if not holders:
        raise NotFound(f"{path!r} is not an indexed file. Give its path from the project's root.")
    if len(holders) > 1:
        raise InvalidInput(f"{path} is in several projects: {', '.join(holders)}. Name one.")
    text, last, caveats = _excerpt(reader, holders[0], path, start_line, end_line)
    if last < start_line:
        raise InvalidInput(f"{path} has no such lines.")
    row = {"name": posixpath.basename(path), "qualified_name": path, "path": path, "start_line": start_line}
    return Answer(
        outcome="answered",
        answer=f"{path}:{start_line}-{last}\n{text}",
        rows=[{**row, "end_line": last, "project": holders[0]}],
        evidence=[reader.evidence(holders[0], path, start_line, last)],
        caveats=caveats,
    )


def _excerpt(
    reader: SnapshotReader, project: str, path: str, first: int, last: int | None
) -> tuple[str, int, list[Notice]]:
    """The text, the number of its last line, and a caveat if it was cut."""
    wanted = reader.read_file(project, path).removesuffix("\n").split("\n")[first - 1 : last]
    text = "\n".join(wanted[:MOST_LINES])[:_MOST_CHARACTERS]
    end = first + text.count("\n") if wanted else first - 1
    if text == "\n".join(wanted):
        return text, end, []
    return text, end, [Notice("source_cut", f"{path} is shown up to line {end}. `read_file` gives the rest.")]

"""The hidden column of sources, read as evidence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from codewitness.answer import Evidence, Notice
from codewitness.cypher.execution.provenance import LEFT_OUT

MAX_EVIDENCE = 1000

_INCOMPLETE = Notice(
    "evidence_incomplete",
    "Not every line behind these rows is cited, since an aggregate hides them or they are too many. "
    "The snapshot is cited in their place.",
)


def evidence_of(sources: Iterable[Any], commits: Mapping[str, str]) -> tuple[list[Evidence], list[Notice]]:
    """The lines behind the rows, row by row. Where there are none or some are missing, the snapshots are cited."""
    cited: dict[Evidence, None] = {}
    is_whole = True
    for row in sources:
        places = list(_flattened(row))
        is_whole &= LEFT_OUT not in places
        cited |= dict.fromkeys(sorted(lines for place in places for lines in _lines(place, commits)))
    is_whole &= len(cited) <= MAX_EVIDENCE
    snapshots = [] if cited and is_whole else [Evidence(project, commit) for project, commit in commits.items()]
    return [*list(cited)[:MAX_EVIDENCE], *snapshots], [] if is_whole else [_INCOMPLETE]


def _flattened(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _flattened(item)
    else:
        yield value


def _lines(place: Any, commits: Mapping[str, str]) -> Iterator[Evidence]:
    if not isinstance(place, dict) or not place.get("path") or place.get("project") not in commits:
        return
    spans = [(line, line) for line in place.get("lines") or ()]
    if start := place.get("start_line"):
        spans.append((start, place.get("end_line") or start))
    for span in spans:
        yield Evidence(place["project"], commits[place["project"]], place["path"], *span)

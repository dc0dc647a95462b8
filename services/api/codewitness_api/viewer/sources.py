"""A file as it was at a commit, and the evidence that points into it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from flask import Response, request, url_for

from codewitness.answer import Evidence
from codewitness.errors import InvalidInput, NotFound
from codewitness.records import projects, snapshots, views
from codewitness_api.context import caller, service
from codewitness_api.viewer.highlighting import source_lines
from codewitness_api.viewer.site import page, pages

Span = tuple[int, int]

_MOST_SPANS = 100
_FILES_QUOTED = 12
_LONGEST_QUOTE = 200
_SPAN = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")


class Cited(NamedTuple):
    lines: str
    url: str
    quote: str


class CitedFile(NamedTuple):
    project: str
    commit: str
    path: str
    url: str
    """Opens the file with all of its cited lines marked."""
    places: list[Cited]
    is_quoted: bool


def source_url(project: str, commit: str, path: str, spans: Iterable[Span], answer: str) -> str:
    marked = sorted(spans)[:_MOST_SPANS]
    lines, anchor = ",".join(map(_written, marked)) or None, f"L{marked[0][0]}" if marked else None
    return url_for(
        "viewer.source", project=project, commit=commit, path=path, lines=lines, answer=answer, _anchor=anchor
    )


def cited_files(evidence: Iterable[Evidence], answer: str) -> list[CitedFile]:
    """The evidence by file. In the first few, each place comes with its first line."""
    by_file: dict[tuple[str, str, str], set[Span]] = defaultdict(set)
    for each in evidence:
        if each.path:
            spans = by_file[each.project, each.commit, each.path]
            if each.start_line:
                spans.add((each.start_line, each.end_line or each.start_line))
    files = []
    for number, (file, spans) in enumerate(by_file.items()):
        lines = _lines_if_stored(*file) if number < _FILES_QUOTED else []
        places = [
            Cited(_written(span), source_url(*file, [span], answer), _quote(lines, span)) for span in sorted(spans)
        ]
        files.append(CitedFile(*file, source_url(*file, spans, answer), places, bool(lines)))
    return files


@pages.get("/source/<project>/<commit>")
def source(project: str, commit: str) -> Response:
    path, spans = request.args.get("path", ""), _spans(request.args.get("lines", ""))
    snapshot = _snapshot(project, commit)
    lines = source_lines(snapshots.read_file(service().db, snapshot, path), path)
    marked = {number for first, last in spans for number in range(first, min(last, len(lines)) + 1)}
    today = projects.find(service().db, project) if caller().sees_project(project) else None
    return page(
        "source.html",
        snapshot=snapshot,
        path=path,
        lines=lines,
        marked=marked,
        pinpointed={first for first, last in spans if first == last},
        places=[(span[0], _written(span)) for span in spans],
        today=today,
        answer=_answer_to_return_to(),
    )


def _snapshot(project: str, commit: str) -> snapshots.Snapshot:
    if found := snapshots.find(service().db, project, commit, caller().project_ids):
        return found
    raise NotFound(
        f"No source of {project[:100]!r} is stored at {commit[:40]!r}. "
        "A commit's source is kept while it is the newest, or while an answer was read from it."
    )


def _answer_to_return_to() -> str | None:
    try:
        return views.visible_query(service().db, caller(), request.args.get("answer", "")).id
    except NotFound:
        return None


def _lines_if_stored(project: str, commit: str, path: str) -> list[str]:
    try:
        return snapshots.read_file(service().db, _snapshot(project, commit), path).split("\n")
    except NotFound:
        return []


def _quote(lines: list[str], span: Span) -> str:
    return lines[span[0] - 1].strip()[:_LONGEST_QUOTE] if 0 < span[0] <= len(lines) else ""


def _written(span: Span) -> str:
    return str(span[0]) if span[0] == span[1] else f"{span[0]}-{span[1]}"


def _spans(text: str) -> list[Span]:
    found = [_SPAN.fullmatch(part) for part in text.split(",")] if text else []
    if len(found) > _MOST_SPANS or not all(found):
        raise InvalidInput(f"Write the lines as in 7-9,12, with at most {_MOST_SPANS} ranges.")
    return [(int(each[1]), int(each[2] or each[1])) for each in found if each]

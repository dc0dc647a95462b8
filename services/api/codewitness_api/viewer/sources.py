"""A file as it was at a commit, with its names linked, and the evidence that points into it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from flask import Response, request

from codewitness.answer import Record, Row
from codewitness.errors import InvalidInput, NotFound, TooBusy
from codewitness.records import projects, snapshots, views
from codewitness.records.jobs import Job
from codewitness_api.context import caller, service
from codewitness_api.viewer.addresses import MOST_SPANS, Span, source_url, symbol_url, written
from codewitness_api.viewer.choosing import indexed_projects
from codewitness_api.viewer.following import PATIENCE, analysis_job, is_deliberate
from codewitness_api.viewer.highlighting import Anchor, source_lines
from codewitness_api.viewer.site import page, pages

_FILES_QUOTED = 12
_LONGEST_QUOTE = 200
_LONGEST_HEADING = 12
"""Decorators and modifiers can put so many lines between a definition's start and its name."""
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


@pages.app_template_global()
def cited_files(record: Record) -> list[CitedFile]:
    """The evidence by file. In the first few, each place comes with its first line."""
    by_file: dict[tuple[str, str, str], set[Span]] = defaultdict(set)
    for each in record.evidence:
        if each.path:
            spans = by_file[each.project, each.commit, each.path]
            if each.start_line:
                spans.add((each.start_line, each.end_line or each.start_line))
    files = []
    for number, (file, spans) in enumerate(by_file.items()):
        text = text_if_stored(*file) if number < _FILES_QUOTED else ""
        lines = text.split("\n")
        places = [
            Cited(written(span), source_url(*file, [span], record.id), _quote(lines, span)) for span in sorted(spans)
        ]
        files.append(CitedFile(*file, source_url(*file, spans, record.id), places, bool(text)))
    return files


@pages.get("/source/<project>/<commit>")
def source(project: str, commit: str) -> Response:
    path, spans = request.args.get("path", ""), _spans(request.args.get("lines", ""))
    snapshot, origin = _snapshot(project, commit), _answer_to_return_to()
    text = snapshots.read_file(service().db, snapshot, path)
    today = projects.find(service().db, project) if caller().sees_project(project) else None
    chosen = origin.projects if origin and project in origin.projects else [project]
    outline = _outline(snapshot, path) if today and today.commit == snapshot.commit else None
    lines = source_lines(text, path, _anchors(text.split("\n"), outline.rows if outline else [], chosen))
    return page(
        "source.html",
        snapshot=snapshot,
        path=path,
        lines=lines,
        marked={number for first, last in spans for number in range(first, min(last, len(lines)) + 1)},
        pinpointed={first for first, last in spans if first == last},
        places=[(span[0], written(span)) for span in spans],
        today=today,
        origin=origin,
        outline=outline,
        indexed=indexed_projects(),
        chosen=chosen,
    )


def _outline(snapshot: snapshots.Snapshot, path: str) -> Record | None:
    """The source is worth showing without it."""
    if caller().role == "auditor" or not is_deliberate():
        return None
    try:
        job = analysis_job("outline", {"path": path, "limit": "all"}, [snapshot.project])
    except (InvalidInput, TooBusy):
        return None
    record = views.record_of(service().db, service().wait(job, PATIENCE))
    return record if all(each.commit == snapshot.commit for each in record.snapshots) else None


def _anchors(lines: list[str], outline: list[Row], names: list[str]) -> dict[int, list[Anchor]]:
    """By line number. The graph knows lines and no columns, so a word that could be two things leads to neither."""
    found: dict[tuple[int, int, int], set[tuple[str, str]]] = defaultdict(set)
    for row in outline:
        if url := symbol_url(row, names):
            for place in _mentions(lines, row):
                found[place].add((url, row["qualified_name"]))
    anchors = defaultdict(list)
    for (number, start, end), targets in sorted(found.items()):
        if len(targets) == 1:
            anchors[number].append(Anchor(start, end, *targets.pop()))
    return anchors


def _mentions(lines: list[str], row: Row) -> Iterator[tuple[int, int, int]]:
    """The line, start and end of each word that stands for the row's symbol."""
    word = re.compile(rf"(?<![\w$]){re.escape(row['name'])}(?![\w$])")
    for first in row["at_lines"]:
        last = min(row["end_line"], first + _LONGEST_HEADING) if row["role"] == "defined" else first
        for number, line in enumerate(lines[first - 1 : last], first):
            matches = list(word.finditer(line))
            fits = [each for each in matches if line.startswith("(", each.end())] or matches
            if len(fits) == 1 or (fits and row["role"] == "defined"):
                yield number, *fits[0].span()
                break


def _snapshot(project: str, commit: str) -> snapshots.Snapshot:
    if found := snapshots.find(service().db, project, commit, caller().project_ids):
        return found
    raise NotFound(
        f"No source of {project[:100]!r} is stored at {commit[:40]!r}. "
        "A commit's source is kept while it is the newest, or while an answer was read from it."
    )


def _answer_to_return_to() -> Job | None:
    try:
        return views.visible_query(service().db, caller(), request.args.get("answer", ""))
    except NotFound:
        return None


def text_if_stored(project: str, commit: str, path: str) -> str:
    try:
        return snapshots.read_file(service().db, _snapshot(project, commit), path)
    except NotFound:
        return ""


def _quote(lines: list[str], span: Span) -> str:
    return lines[span[0] - 1].strip()[:_LONGEST_QUOTE] if 0 < span[0] <= len(lines) else ""


def _spans(text: str) -> list[Span]:
    found = [_SPAN.fullmatch(part) for part in text.split(",")] if text else []
    if len(found) > MOST_SPANS or not all(found):
        raise InvalidInput(f"Write the lines as in 7-9,12, with at most {MOST_SPANS} ranges.")
    return [(int(each[1]), int(each[2] or each[1])) for each in found if each]

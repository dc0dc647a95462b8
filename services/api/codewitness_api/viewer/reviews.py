"""A project's reviews and rules: their list, and the parts of their pages."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import msgspec
from flask import request
from werkzeug import Response

from codewitness.analyses.review.findings import EDITS
from codewitness.answer import Record, Row
from codewitness.errors import InvalidInput
from codewitness.records import audit_log, projects
from codewitness.source.project_file import PROJECT_FILE, Rule, parse
from codewitness_api.context import caller, service
from codewitness_api.viewer.choosing import indexed_projects, usual_projects
from codewitness_api.viewer.managing import events_of
from codewitness_api.viewer.site import go_to, page, pages
from codewitness_api.viewer.sources import text_if_stored

_MOST_REVIEWS = 25
_STATES = {"no violation": "kept", "no violation, but the answer is not complete": "kept, as far as is known"}
_PARTS: dict[str, Callable[[Row], object]] = {
    "Rules broken": lambda row: row["change"] == "violation",
    "Still using what is gone": lambda row: row.get("still_uses"),
    "Changed": lambda row: row["change"] in EDITS,
    "Routes that may run it": lambda row: row["change"] == "route",
    "Tests that may run it": lambda row: row["change"] == "test",
    "Also affected": lambda row: row["change"] == "affected" and not row.get("still_uses"),
}


class Review(NamedTuple):
    event: audit_log.Event
    record: Record | None
    """None once erased."""


class Verdict(NamedTuple):
    rule: Rule
    state: str
    reading: str
    """How it was understood, or why it was not."""
    violations: list[Row]
    total: int
    """How many violations there are before the row limit."""


@pages.get("/reviews")
def reviews() -> Response:
    if not (names := request.args.getlist("project") or usual_projects()):
        return go_to("home")
    project = projects.get(service().db, caller(), names[0])
    try:
        rules, error = _rules(project.name, project.commit or ""), None
    except InvalidInput as problem:
        rules, error = [], str(problem)
    found = [*_latest(project, "impact", _MOST_REVIEWS), *_latest(project, "review", _MOST_REVIEWS)]
    return page(
        "reviews.html",
        indexed=indexed_projects(),
        chosen=[project.name],
        reviews=sorted(found, key=lambda each: each.event.seq, reverse=True)[:_MOST_REVIEWS],
        checks=_latest(project, "check", 1),
        rules=rules,
        error=error,
    )


def _latest(project: projects.Project, kind: str, limit: int) -> list[Review]:
    # Every key of a project may read the records of its pushes and pull requests, whoever set them off.
    reader = msgspec.structs.replace(caller(), role="auditor")
    return [
        Review(event, msgspec.convert(event.payload["record"], Record) if isinstance(event.payload, dict) else None)
        for event in events_of(project, kind, limit, reader)
    ]


def _rules(project: str, commit: str) -> list[Rule]:
    return parse(text_if_stored(project, commit, PROJECT_FILE)).rules


@pages.app_template_global()
def parts_of_review(rows: list[Row]) -> dict[str, list[Row]]:
    """By title, the gravest first."""
    parts = {title: list(filter(belongs, rows)) for title, belongs in _PARTS.items()}
    return {title: own for title, own in parts.items() if own}


@pages.app_template_global()
def verdicts_of(record: Record) -> list[Verdict]:
    """One for each rule of the commit that was checked. Only the prose has the rules that are kept."""
    rules = _rules(record.snapshots[0].project, record.snapshots[0].commit)
    unread = record.answer or ""
    verdicts = []
    for rule in rules:
        # They are read in their order, since one rule's name may begin with another's.
        unread = unread.partition(f"\n- {rule.name}: ")[2]
        sentence = unread.partition("\n- ")[0]
        result, _, reading = sentence.partition(". ")
        number = result.partition(" ")[0]
        count = int(number) if number.isdecimal() else 0
        rows = [row for row in record.rows if row["rule"] == rule.name and count]
        verdicts.append(Verdict(rule, "broken" if count else _STATES.get(result, result), reading, rows, count))
    return verdicts

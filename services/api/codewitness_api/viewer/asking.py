"""The question box, and asking again."""

from __future__ import annotations

import json
from typing import Any

from flask import request
from werkzeug import Response

from codewitness.errors import InvalidInput, NotFound, TooBusy
from codewitness.records import audit_log, views
from codewitness.records.jobs import Job
from codewitness_api import problems
from codewitness_api.context import caller, service, submitter
from codewitness_api.viewer.choosing import indexed_projects, usual_projects
from codewitness_api.viewer.following import PATIENCE
from codewitness_api.viewer.site import field, go_to, page, pages

EXAMPLES = (
    "Give an overview of the project.",
    "Which functions have the most callers?",
    "What are the 10 longest functions?",
    "List the routes.",
    "Are there import cycles?",
    "Is there dead code?",
)
_RECENT = 6


@pages.get("/")
def home() -> Response:
    if caller().role == "auditor":
        return go_to("audit")
    given = request.args
    typed = {"text": given.get("q", ""), "mode": given.get("mode"), "parameters": given.get("parameters", "")}
    return _ask_page(200, chosen=given.getlist("project"), **typed)


@pages.post("/ask")
def ask() -> Response:
    """An example, a suggestion or one of several namesakes comes as `offered`, and is always in English."""
    text, mode = (field("offered"), "question") if field("offered") else (field("text"), field("mode"))
    names = request.form.getlist("project")
    try:
        if mode == "cypher":
            return _show(submitter().cypher(text, _parameters(), names))
        return _show(submitter().search(text, names) if mode == "search" else submitter().ask(text, names))
    except (InvalidInput, NotFound, TooBusy) as error:
        problem = problems.describe(error)
        given = {"text": text, "mode": mode, "parameters": field("parameters")}
        return _ask_page(problem.status, chosen=names, error=problem.detail, **given)


@pages.post("/answers/<id>/replay")
def replay(id: str) -> Response:
    return _show(submitter().replay(id, latest=bool(field("latest"))))


@pages.post("/answers/<id>/cancel")
def cancel(id: str) -> Response:
    job = views.visible_query(service().db, caller(), id)
    return go_to("answer", id=(job if job.ended else submitter().cancel(job.id)).id)


def _show(job: Job) -> Response:
    return go_to("answer", id=service().wait(job, PATIENCE).id)


def _ask_page(status: int = 200, *, chosen: list[str], **values: Any) -> Response:
    own = audit_log.Filters(caller=caller().id, kind="question")
    events = audit_log.page(service().db, caller(), own, limit=5 * _RECENT).items
    recent: dict[str, audit_log.Event] = {}
    for event in events:
        if event.id and event.summary:
            recent.setdefault(event.summary, event)
    latest = list(recent.values())[:_RECENT]
    chosen = chosen or usual_projects()
    return page(
        "ask.html", status, indexed=indexed_projects(), chosen=chosen, examples=EXAMPLES, recent=latest, **values
    )


def _parameters() -> dict[str, Any]:
    try:
        parameters = json.loads(field("parameters") or "{}")
    except (ValueError, RecursionError):
        parameters = None
    if not isinstance(parameters, dict):
        raise InvalidInput('The parameters must be a JSON object, such as {"name": "checkout"}.')
    return parameters

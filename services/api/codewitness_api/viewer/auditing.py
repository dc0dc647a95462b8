"""The audit log: its list, and a permanent page for each event."""

from __future__ import annotations

from typing import get_args

import msgspec
from flask import request
from werkzeug import Response

from codewitness.answer import Outcome, Record, Route
from codewitness.errors import InvalidInput
from codewitness.records import audit as chain
from codewitness.records import audit_export, audit_log, jobs, keys, projects
from codewitness.records.audit_log import Filters
from codewitness_api.audit import download
from codewitness_api.context import caller, service, submitter
from codewitness_api.routing import reply
from codewitness_api.viewer.presenting import Presenter
from codewitness_api.viewer.site import field, go_to, page, pages
from codewitness_api.viewer.wording import spaced

_WORDS = {
    "kind": (*jobs.QUERY_KINDS, *jobs.WRITER_KINDS, "embed", "webhook", "project", "key", chain.SHARE, chain.ERASURE),
    "route": get_args(Route),
    "outcome": (
        *get_args(Outcome),
        *("refused", "failed", "cancelled", "succeeded"),
        *("queued", "duplicate", "ignored", "created", "changed", "deleted", "revoked", "shared", "unshared"),
    ),
}
_CHOICES = {name: {word: spaced(word) for word in words} for name, words in _WORDS.items()}


@pages.get("/audit")
def audit() -> Response:
    given, cursor = _given_filters(), request.args.get("cursor")
    try:
        found, error = audit_log.page(service().db, caller(), Filters(**given), cursor), None
    except InvalidInput as problem:
        found, error = audit_log.Page([], None), str(problem)
    choices = {"project": _project_labels(), **_CHOICES}
    values = {"found": found, "given": given, "cursor": cursor, "choices": choices, "callers": _callers(found)}
    return page("audit.html", 422 if error else 200, error=error, **values)


@pages.get("/audit/export.<any(jsonl, csv):form>")
def export(form: audit_export.Format) -> Response:
    return download(Filters(**_given_filters()), form)


@pages.get("/audit/<int:seq>")
def event(seq: int) -> Response:
    return _event_page(seq)


@pages.get("/audit/<int:seq>.json")
def event_json(seq: int) -> Response:
    return reply(audit_log.event(service().db, caller(), seq))


@pages.post("/audit/<int:seq>/erase")
def erase(seq: int) -> Response:
    try:
        submitter().erase(seq, field("reason")[:1000])
    except InvalidInput as error:
        return _event_page(seq, error)
    return go_to("event", seq=seq)


def _event_page(seq: int, mistake: InvalidInput | None = None) -> Response:
    found = audit_log.event(service().db, caller(), seq)
    payload = found.payload if isinstance(found.payload, dict) else {}
    record = msgspec.convert(payload["record"], Record) if "record" in payload else None
    presenter = record and Presenter(record)
    values = {"event": found, "payload": payload, "record": record, "presenter": presenter, "mistake": mistake}
    return page("event.html", 422 if mistake else 200, **values)


def _given_filters() -> dict[str, str]:
    return {name: value for name in Filters.__struct_fields__ if (value := request.args.get(name, "").strip())}


@pages.app_template_filter()
def as_deleted(project: str) -> str:
    return f"{project} (deleted)"


def _project_labels() -> dict[str, str]:
    living = {project.name: project.name for project in projects.visible(service().db, caller())}
    return living | {name: as_deleted(name) for name in projects.deleted_names(service().db, caller())}


def _callers(found: audit_log.Page) -> list[str]:
    """What the filter suggests. A member has only itself to find."""
    if caller().role == "member":
        return []
    on_the_page = {event.caller_name or event.caller for event in found.items}
    return sorted(on_the_page | keys.names_within(service().db, caller()), key=str.casefold)

"""The audit log: its list, and a permanent page for each event."""

from __future__ import annotations

from typing import get_args

import msgspec
from flask import g, request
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

_CHOICES = {
    "kind": (*jobs.QUERY_KINDS, *jobs.WRITER_KINDS, "embed", "webhook", "project", "key", chain.ERASURE),
    "route": get_args(Route),
    "outcome": (
        *get_args(Outcome),
        *("refused", "failed", "cancelled", "succeeded"),
        *("queued", "duplicate", "ignored", "created", "changed", "deleted", "revoked"),
    ),
}


@pages.get("/audit")
def audit() -> Response:
    given, cursor = _given_filters(), request.args.get("cursor")
    try:
        found, error = audit_log.page(service().db, caller(), Filters(**given), cursor), None
    except InvalidInput as problem:
        found, error = audit_log.Page([], None), str(problem)
    choices = {"project": [project.name for project in projects.visible(service().db, caller())], **_CHOICES}
    values = {"found": found, "given": given, "cursor": cursor, "choices": choices, "callers": _caller_names()}
    return page("audit.html", 422 if error else 200, error=error, **values)


@pages.get("/audit/export.<any(jsonl, csv):form>")
def export(form: audit_export.Format) -> Response:
    return download(Filters(**_given_filters()), form)


@pages.get("/audit/<int:seq>")
def event(seq: int) -> Response:
    found = audit_log.event(service().db, caller(), seq)
    payload = found.payload if isinstance(found.payload, dict) else {}
    record = msgspec.convert(payload["record"], Record) if "record" in payload else None
    presenter = record and Presenter(record)
    return page("event.html", event=found, payload=payload, record=record, presenter=presenter, callers=_caller_names())


@pages.get("/audit/<int:seq>.json")
def event_json(seq: int) -> Response:
    return reply(audit_log.event(service().db, caller(), seq))


@pages.post("/audit/<int:seq>/erase")
def erase(seq: int) -> Response:
    submitter().erase(seq, field("reason")[:1000])
    return go_to("event", seq=seq)


def _given_filters() -> dict[str, str]:
    return {name: value for name in Filters.__struct_fields__ if (value := request.args.get(name, "").strip())}


def _caller_names() -> dict[str, str]:
    """The names of the keys that this caller may know of."""
    known = keys.visible(service().db, caller()) if caller().role == "admin" else [g.key]
    return {key.caller.id: key.name for key in known if key.name}

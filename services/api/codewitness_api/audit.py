"""Routes for the audit log."""

from __future__ import annotations

from typing import Annotated

import msgspec
from flask import Response

from codewitness.records import audit_export, audit_log
from codewitness.records.audit_log import Event, Filters, Page
from codewitness_api.context import caller, service, submitter
from codewitness_api.routing import Routes, reply

routes = Routes("audit")


class PageQuery(Filters, frozen=True, kw_only=True):
    cursor: str | None = None
    limit: Annotated[int, msgspec.Meta(ge=1, le=audit_log.MAX_PAGE)] = 50


class ExportQuery(Filters, frozen=True, kw_only=True):
    format: audit_export.Format = "jsonl"


class Erasure(msgspec.Struct, forbid_unknown_fields=True):
    reason: Annotated[str, msgspec.Meta(max_length=1000)]


@routes.add("GET", "/api/audit", {200: Page})
def list_events(query: PageQuery) -> Response:
    """List audit events, newest first. Pass `next` back as `cursor`."""
    return reply(audit_log.page(service().db, caller(), query, query.cursor, query.limit))


@routes.add("GET", "/api/audit/export", {200: tuple(audit_export.MEDIA_TYPES.values())})
def export_events(query: ExportQuery) -> Response:
    """Stream the matching events as JSON Lines or CSV."""
    return download(query, query.format)


def download(filters: Filters, form: audit_export.Format) -> Response:
    lines = audit_export.export(service().db, caller(), filters, form)
    headers = {"Content-Disposition": f"attachment; filename=audit.{form}"}
    return Response(lines, headers=headers, mimetype=audit_export.MEDIA_TYPES[form])


@routes.add("GET", "/api/audit/<int:seq>", {200: Event})
def get_event(seq: int) -> Response:
    """Show one event with its payload."""
    return reply(audit_log.event(service().db, caller(), seq))


@routes.add("POST", "/api/audit/<int:seq>/erase", {200: Event})
def erase_event(seq: int, body: Erasure) -> Response:
    """Erase the text of an event and of its replays. The erasure is logged, and the chain still verifies."""
    submitter().erase(seq, body.reason)
    return get_event(seq)

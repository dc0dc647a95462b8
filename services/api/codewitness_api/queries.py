"""Routes that ask, poll, cancel and replay."""

from __future__ import annotations

import re
from typing import Annotated, Any

import msgspec
from flask import Response, request, url_for

from codewitness import analyses
from codewitness.answer import Limit, Record, Row, rows_beyond
from codewitness.errors import Conflict, InvalidInput
from codewitness.records import shares, views
from codewitness.records.jobs import Job
from codewitness_api.context import MAX_WAIT_SECONDS, caller, service, submitter
from codewitness_api.openapi import parameter
from codewitness_api.routing import Routes, no_content, reply

routes = Routes("queries")

_LARGEST_PAGE = 10_000

_PREFER = parameter("Prefer", "header", f"`wait=N` waits up to N seconds (at most {MAX_WAIT_SECONDS}) for the end.")
_IDEMPOTENCY = parameter("Idempotency-Key", "header", "A repeat with the same key returns the first job.")
_PROJECT = parameter("project", "query", "Needed if the key sees several.", type="array", items={"type": "string"})
_LIMIT = parameter("limit", "query", "The most rows to give: a number, or `all`.")
_SYMBOL = parameter("symbol", "query", "Most analyses take one. `GET /api/analysis` lists the other arguments.")


class Query(msgspec.Struct, forbid_unknown_fields=True):
    """Give one of `question`, `cypher` and `search`."""

    question: str | None = None
    cypher: str | None = None
    search: str | None = None
    parameters: dict[str, Any] | None = None
    limit: Limit | None = None
    projects: list[str] | None = None


class ReplayOptions(msgspec.Struct):
    latest: bool = False
    limit: str | None = None


class PageOptions(msgspec.Struct):
    cursor: Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,9}(\.[0-9a-f]+)?\Z")] = "0"
    limit: Annotated[int, msgspec.Meta(ge=1, le=_LARGEST_PAGE)] = 100


class Page(msgspec.Struct):
    items: list[Row]
    next: str | None
    truncated: bool = False
    """On the last page: whether a limit that paging cannot lift, as on a model's Cypher, left rows out."""


class Sharing(msgspec.Struct):
    """`share` is null while the record is not shared."""

    share: shares.Share | None


class AnalysisInfo(msgspec.Struct):
    name: str
    description: str
    parameters: list[dict[str, Any]]


class Analyses(msgspec.Struct):
    items: list[AnalysisInfo]


@routes.add("POST", "/api/query", {200: Record, 202: Record}, _PREFER, _IDEMPOTENCY)
def submit_query(body: Query) -> Response:
    """Ask a question, run Cypher or search."""
    if [body.question, body.cypher, body.search].count(None) != 2:
        raise InvalidInput("Give exactly one of `question`, `cypher` and `search`.")
    if body.parameters and body.cypher is None:
        raise InvalidInput("`parameters` go with `cypher` only.")
    names, key = body.projects or (), request.headers.get("Idempotency-Key")
    if body.cypher is not None:
        return _accepted(submitter().cypher(body.cypher, body.parameters, names, limit=body.limit, idempotency_key=key))
    if body.search is not None:
        return _accepted(
            submitter().search(body.search, names, 10 if body.limit is None else body.limit, idempotency_key=key)
        )
    return _accepted(submitter().ask(body.question or "", names, limit=body.limit, idempotency_key=key))


@routes.add("GET", "/api/query/<id>", {200: Record}, _PREFER)
def get_query(id: str) -> Response:
    """Poll a question."""
    job = service().wait(views.visible_query(service().db, caller(), id), _preferred_wait() or 0)
    return reply(views.record_of(service().db, job))


@routes.add("GET", "/api/query/<id>/rows", {200: Page, 202: Page}, _PREFER)
def get_rows(id: str, query: PageOptions) -> Response:
    """Page through all the rows of an answer, from the snapshots that it read.

    The record's own rows come first. The rest come from one replay with no row limit, which the cursor then names.
    With 202 that replay has not ended: ask again with `next`.
    """
    record = views.record_of(service().db, views.visible_query(service().db, caller(), id))
    if record.status != "succeeded":
        raise Conflict(f"That question has no rows, since its status is {record.status}.")
    offset, _, replay_id = query.cursor.partition(".")
    start, rows = int(offset), record.rows
    has_rest = record.truncated and record.route != "search"
    is_cut = record.truncated
    if has_rest and start >= len(rows):
        job = (
            views.visible_query(service().db, caller(), replay_id) if replay_id else submitter().replay(id, limit="all")
        )
        wait = _preferred_wait()
        whole = views.record_of(service().db, service().wait(job, MAX_WAIT_SECONDS if wait is None else wait))
        if whole.replay_of != id:
            raise InvalidInput("That cursor belongs to another record.")
        if whole.or_raise().status != "succeeded":
            return reply(Page([], f"{start}.{job.id}"), 202)
        rows, replay_id, has_rest = [*rows, *rows_beyond(whole.rows, rows, record.columns())], job.id, False
        is_cut = whole.truncated
    end = min(start + query.limit, len(rows))
    following = f"{end}.{replay_id}".removesuffix(".") if has_rest or end < len(rows) else None
    return reply(Page(rows[start:end], following, truncated=is_cut and following is None))


@routes.add("DELETE", "/api/query/<id>", {200: Record})
def cancel_query(id: str) -> Response:
    """Cancel a question that has not ended. Its record stays."""
    job = views.visible_query(service().db, caller(), id)
    return reply(views.record_of(service().db, submitter().cancel(job.id)))


@routes.add("POST", "/api/query/<id>/replay", {200: Record, 202: Record}, _PREFER)
def replay_query(id: str, query: ReplayOptions) -> Response:
    """Run a record's query again at its commits.

    With `latest`, ask the question again at today's commits. Either way the new record holds the difference.
    """
    return _accepted(submitter().replay(id, latest=query.latest, limit=query.limit))


@routes.add("GET", "/api/query/<id>/share", {200: Sharing})
def get_share(id: str) -> Response:
    """Show whether a record is shared, and by whom."""
    return reply(Sharing(shares.find(service().db, views.visible_query(service().db, caller(), id))))


@routes.add("PUT", "/api/query/<id>/share", {200: Sharing})
def share_query(id: str) -> Response:
    """Let the keys that cover a record's projects read and replay it. This is logged."""
    return reply(Sharing(submitter().share(id)))


@routes.add("DELETE", "/api/query/<id>/share", {204: None})
def unshare_query(id: str) -> Response:
    """Stop sharing a record. This is logged."""
    submitter().share(id, is_shared=False)
    return no_content()


@routes.add("GET", "/api/analysis", {200: Analyses})
def list_analyses() -> Response:
    """List the analyses, each with its parameters."""
    return reply(Analyses([AnalysisInfo(**each.to_dict()) for each in analyses.catalog()]))


@routes.add("GET", "/api/analysis/<name>", {200: Record, 202: Record}, _PROJECT, _SYMBOL, _LIMIT, _PREFER)
def run_analysis(name: str) -> Response:
    """Run an analysis and wait for its record."""
    arguments = {key: value for key, value in request.args.items() if key != "project" and value}
    job = submitter().analyse(name, arguments, [project for project in request.args.getlist("project") if project])
    return _accepted(job, MAX_WAIT_SECONDS)


def _accepted(job: Job, default_wait: int = 0) -> Response:
    preferred = _preferred_wait()
    job = service().wait(job, default_wait if preferred is None else preferred)
    location = url_for("queries.get_query", id=job.id)
    return reply(views.record_of(service().db, job), 200 if job.ended else 202, location)


def _preferred_wait() -> int | None:
    found = re.search(r'(?:^|[,;])\s*wait\s*=\s*"?([0-9]{1,9})', request.headers.get("Prefer", ""), re.IGNORECASE)
    return int(found[1]) if found else None

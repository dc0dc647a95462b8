"""Failures as RFC 9457 problem documents."""

from __future__ import annotations

import logging
from http import HTTPStatus

import msgspec
from flask import Response
from werkzeug.exceptions import HTTPException

from codewitness import errors

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
_STATUSES: dict[type[errors.CodewitnessError], int] = {
    errors.InvalidInput: 422,
    errors.SourceError: 422,
    errors.NotFound: 404,
    errors.Forbidden: 403,
    errors.Conflict: 409,
    errors.TooBusy: 429,
    errors.StoreUnavailable: 503,
    errors.SecretKeyLost: 503,
}


class Problem(msgspec.Struct):
    type: str
    title: str
    status: int
    detail: str
    code: str
    field: str | msgspec.UnsetType = msgspec.UNSET
    """The field of the body that is at fault, where that is known."""


def describe(error: Exception) -> Problem:
    if isinstance(error, errors.CodewitnessError):
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
        code, detail = error.code, str(error)
    elif isinstance(error, HTTPException):
        status = error.code or 500
        code, detail = error.name.lower().replace(" ", "_"), error.description or error.name
    else:
        log.error("a request failed", exc_info=error)
        status, code, detail = 500, "internal_error", "A fault in codewitness stopped the request. See its log."
    if status == 503 and not isinstance(error, errors.SecretKeyLost):
        # The cause names hosts, and this caller may not have shown a key yet.
        log.warning("%s", detail)
        detail = "A store is down, so the request was not accepted. Try again shortly; /readyz names what is down."
    field = error.field if isinstance(error, errors.CodewitnessError) else None
    detail = detail.encode("utf-8", "replace").decode()
    return Problem("about:blank", HTTPStatus(status).phrase, status, detail, code, field or msgspec.UNSET)


def respond(error: Exception) -> Response:
    problem = describe(error)
    response = Response(msgspec.json.encode(problem), problem.status, mimetype=MEDIA_TYPE)
    return with_headers(response, error)


def with_headers(response: Response, error: Exception) -> Response:
    """Add the headers that go with a failure, such as `Allow`."""
    if isinstance(error, HTTPException):
        response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if response.status_code in (429, 503):
        response.headers["Retry-After"] = "5"
    return response

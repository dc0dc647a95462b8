"""What all pages share: the blueprint, its static files, its headers and its error page."""

from __future__ import annotations

import hashlib
from functools import cache
from pathlib import Path

from flask import Blueprint, Response, make_response, render_template, request, send_from_directory, url_for
from werkzeug import Response as Redirect
from werkzeug.utils import redirect

from codewitness_api import problems

pages = Blueprint("viewer", __name__, template_folder="templates")

_STATIC = Path(__file__).with_name("static")
_YEAR = 365 * 86400
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


def page(template: str, status: int = 200, /, **values: object) -> Response:
    return make_response(render_template(template, **values), status)


def go_to(endpoint: str, /, **values: str | int | None) -> Redirect:
    return redirect(url_for(f"viewer.{endpoint}", **values), 303)  # type: ignore[arg-type]


def field(name: str) -> str:
    """A form's value. Browsers send every line end as CRLF."""
    return request.form.get(name, "").replace("\r\n", "\n").strip()


@pages.get("/static/<name>")
def static_file(name: str) -> Response:
    return send_from_directory(_STATIC, name, max_age=_YEAR)


@pages.app_template_global()
def asset(name: str) -> str:
    """A static file's URL, which changes when the file does."""
    return url_for("viewer.static_file", name=name, v=_fingerprint(name))


@cache
def _fingerprint(name: str) -> str:
    return hashlib.sha256((_STATIC / name).read_bytes()).hexdigest()[:10]


def _is_for_a_page() -> bool:
    """Whether the request is the viewer's, or a browser's for an address that does not exist."""
    if request.blueprint:
        return request.blueprint == pages.name
    return not request.path.startswith("/api/") and "text/html" in request.headers.get("Accept", "")


@pages.after_app_request
def _protect(response: Response) -> Response:
    if _is_for_a_page():
        response.headers.update(_HEADERS)
    return response


@pages.app_errorhandler(Exception)
def _explain(error: Exception) -> Response:
    if not _is_for_a_page():
        return problems.respond(error)
    problem = problems.describe(error)
    return problems.with_headers(page("error.html", problem.status, problem=problem), error)

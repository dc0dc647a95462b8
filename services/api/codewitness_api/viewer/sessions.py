"""Signing in and out, the session cookie, and the defence against forged forms."""

from __future__ import annotations

import hmac
import re
import secrets
from typing import Any
from urllib.parse import quote, urlencode

from flask import g, request, url_for
from werkzeug import Response
from werkzeug.exceptions import Forbidden
from werkzeug.utils import redirect

from codewitness.records import keys, sign_ins
from codewitness_api.context import service
from codewitness_api.viewer.site import field, go_to, page, pages

SESSION_COOKIE = "codewitness_session"
VISIT_COOKIE = "codewitness_visit"
"""Stands in for the session as the root of the sign-in form's token."""

_SIGNING_IN = ("viewer.sign_in_form", "viewer.sign_in", "viewer.use_link")
# Browsers read a backslash as a slash, and drop tabs and line ends, so any of these could lead to another host.
_OWN_ADDRESS = re.compile(r"/(?!/)[!-\[\]-~]*")
_STALE_FORM = "That form was out of date, or came from another site. Go back, reload the page and send it again."


@pages.before_request
def _admit() -> Response | None:
    if request.endpoint == "viewer.static_file":
        return None
    if request.endpoint in _SIGNING_IN:
        g.secret = request.cookies.get(VISIT_COOKIE) or secrets.token_urlsafe(32)
    else:
        g.secret = request.cookies.get(SESSION_COOKIE, "")
        key = sign_ins.session_key(service().db, g.secret) if g.secret else None
        if key is None:
            return go_to("sign_in_form", next=_this_address())
        g.key, g.caller = key, key.caller
    if request.method == "POST":
        is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if is_foreign or not hmac.compare_digest(field("csrf").encode(), csrf_token().encode()):
            raise Forbidden(_STALE_FORM)
    return None


@pages.app_template_global()
def csrf_token() -> str:
    """Derived from a cookie that no script can read, so nothing need be stored and any API process can check it."""
    return hmac.new(g.secret.encode("utf-8", "replace"), b"csrf", "sha256").hexdigest()


def is_https() -> bool:
    """Waitress drops a proxy's forwarding headers, so the browser's own word on its address counts too."""
    headers = request.headers
    return (
        request.is_secure
        or headers.get("X-Forwarded-Proto") == "https"
        or headers.get("Origin", "").startswith("https://")
        or headers.get("Referer", "").startswith(f"https://{request.host}/")
    )


def own_scheme() -> str:
    return "https" if is_https() else "http"


@pages.get("/sign-in")
def sign_in_form() -> Response:
    return _form()


@pages.post("/sign-in")
def sign_in() -> Response:
    key = keys.authenticate(service().db, field("key"))
    if key is None:
        return _form(403, "That key is unknown, or was revoked. Paste the whole key, which begins with `cw_`.")
    return _open_session(key)


@pages.get("/sign-in/<token>")
def use_link(token: str) -> Response:
    if request.method == "HEAD":
        return _form()
    if key := sign_ins.spend(service().db, "link", token):
        return _open_session(key)
    if sign_ins.session_key(service().db, request.cookies.get(SESSION_COOKIE, "")):
        return go_to("home")
    return _form(410, "That link was used, or is over 15 minutes old. Paste a key, or start `codewitness serve` again.")


@pages.post("/sign-out")
def sign_out() -> Response:
    sign_ins.spend(service().db, "session", g.secret)
    response = go_to("sign_in_form")
    response.delete_cookie(SESSION_COOKIE)
    return response


def _form(status: int = 200, error: str | None = None) -> Response:
    response = page("sign_in.html", status, error=error, destination=_destination())
    response.set_cookie(VISIT_COOKIE, g.secret, httponly=True, samesite="Lax", secure=is_https())
    return response


def _open_session(key: keys.Key) -> Response:
    db = service().db
    if earlier := request.cookies.get(SESSION_COOKIE):
        sign_ins.spend(db, "session", earlier)
    token, lifetime = sign_ins.issue(db, "session", key.id), sign_ins.LIFETIMES["session"]
    response = redirect(_destination(), 303)
    response.set_cookie(SESSION_COOKIE, token, lifetime, httponly=True, samesite="Lax", secure=is_https())
    return response


def _this_address() -> str | None:
    """Where to come back to after signing in."""
    if request.endpoint == "viewer.ask":
        # The question goes back into the box, and is not sent: a form from before the sign-in proves nothing.
        typed = {"q": field("text"), "mode": field("mode"), "parameters": field("parameters")}
        given: dict[str, Any] = {name: value for name, value in typed.items() if value}
        return url_for("viewer.home", project=request.form.getlist("project"), **given)
    if request.method != "GET" or request.full_path == "/?":
        return None
    query = urlencode(list(request.args.items(multi=True)))
    return quote(request.script_root + request.path) + (f"?{query}" if query else "")


def _destination() -> str:
    wanted = request.values.get("next", "")
    return wanted if _OWN_ADDRESS.fullmatch(wanted) else url_for("viewer.home")

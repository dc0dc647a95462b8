"""Requests by a client that no other reader knows, or whose type is not known, and addresses that the code names."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from codewitness.frameworks.clients.reader import VERBS, Sent, base_set_elsewhere, method_of, sent
from codewitness.frameworks.outside.passing import place_of
from codewitness.frameworks.outside.provenance import described
from codewitness.frameworks.outside.spelling import literal, spelled, under
from codewitness.frameworks.terms import Term, calls_in
from codewitness.graph.facts import Op
from codewitness.graph.links.mentions import host_in
from codewitness.graph.ports import Blank, Mention
from codewitness.resolve.model import File


class _Opener(NamedTuple):
    """A call of a platform's own that starts a request."""

    source: str
    """A pattern for where the callee comes from."""
    url: int | None
    """The place of the argument. With none, it is the receiver."""
    method: str | int
    """Or the place of the argument that gives it. Empty if it is set later."""


_SCRIPTS = {
    "open": _Opener("XMLHttpRequest", 1, 0),
    "sendBeacon": _Opener("navigator", 0, "POST"),
    "EventSource": _Opener("", 0, "GET"),
    "WebSocket": _Opener("", 0, "WS"),
    "get": _Opener(r"^(node:)?https?\.get$", 0, "GET"),
    "request": _Opener(r"^(node:)?https?\.request$", 0, ""),
}
_JVM = {"openConnection": _Opener(r"\bURL\b", None, ""), "openStream": _Opener(r"\bURL\b", None, "GET")}
_OPENERS = {
    "javascript": _SCRIPTS,
    "typescript": _SCRIPTS,
    "java": _JVM,
    "kotlin": _JVM,
    "go": {"NewSingleHostReverseProxy": _Opener("httputil", 0, "")},
    "swift": {"dataTask": _Opener("", 0, "")},
    "ruby": {"start": _Opener(r"Net\W+HTTP", 0, "")},
}
_METHODS = {name: verb for verb in VERBS for name in (verb, verb.title(), f"{verb.title()}Async")}
_METHODS |= {"fetch": "get", "file_get_contents": "get", "post_form": "post"}
_CLIENT = re.compile(r"(?!.*(cache|redis|s3|db|store)).*(http|client|session|axios)|\$api", re.IGNORECASE)
_PATH = re.compile(r"\0?/[A-Za-z]")


def read(file: File, lines_read: Container[int]) -> Iterator[Sent | Mention]:
    """Tests are left out, since there such calls mostly set up mocks."""
    if file.policy.is_test_file(file):
        return
    exprs = file.exprs
    addresses = [at for at in file.facts.by_op[Op.STRING] if ":" in exprs[at].text]
    yield from (Mention(place_of(Term(file, at)), host) for at in addresses if (host := host_in(exprs[at].text)))
    has_urls = any(exprs[at].text.startswith(("http://", "https://")) for at in addresses)
    openers = _OPENERS.get(file.language, {})
    for call in calls_in(file, _METHODS.keys() | openers.keys()):
        if call.expr.line not in lines_read and not call.site.functions and not call.site.classes:
            found = _opened(call, openers[call.method]) if call.method in openers else None
            if found := found or _guessed(call, has_urls):
                yield found


def _opened(call: Term, opener: _Opener) -> Sent | None:
    if not re.search(opener.source, described(call.part(0)) or call.file.dotted(call.receiver.origin().at)):
        return None
    url = call.receiver if opener.url is None else call.argument(opener.url)
    method = opener.method if isinstance(opener.method, str) else method_of(call.argument(opener.method))
    return sent(call, method, spelled(url))


def _guessed(call: Term, has_urls: bool) -> Sent | None:
    """A method named like a verb, which is given a whole URL, or else a path on something named like a client."""
    is_client = bool(_CLIENT.fullmatch(call.receiver.expr.text))
    if call.method not in _METHODS or not (is_client or has_urls):
        return None
    url = spelled(call.argument(0, "url"))
    if literal(url).startswith(("http://", "https://")):
        return sent(call, _METHODS[call.method], url)
    if not is_client or not url:
        return None
    if literal(url).startswith("/") and _PATH.match(literal(url)):
        return sent(call, _METHODS[call.method], under(base_set_elsewhere(call.receiver), url))
    is_named_url = isinstance(url[0], Blank) and url[0].name.lower().endswith(("url", "uri"))
    return sent(call, _METHODS[call.method], url) if is_named_url or _PATH.match(literal(url)) else None

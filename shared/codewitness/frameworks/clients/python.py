"""requests, httpx, aiohttp, urllib, and the clients that OpenAPI Generator writes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codewitness.frameworks.clients.reader import VERBS, Sent, method_of, sent
from codewitness.frameworks.outside.provenance import calls_behind, described
from codewitness.frameworks.outside.spelling import spelled, under
from codewitness.frameworks.terms import Term, calls_in
from codewitness.graph.ports import Blank, Text, concatenated
from codewitness.resolve.model import File

_CALLEES = VERBS | {"request", "build_request", "stream", "urlopen", "Request", "param_serialize"}
_CLIENT = re.compile(
    r"(requests|httpx|aiohttp|urllib3|http\.client)(\.[a-z_]+)*"
    r"(\.(\w*Session|\w*Client|PoolManager|HTTPS?Connection))?(\(\))?"
)


def read(file: File) -> Iterator[Sent]:
    for call in calls_in(file, _CALLEES):
        name = call.method
        if name == "param_serialize" and (path := call.argument(None, "resource_path")):
            yield sent(call, method_of(call.argument(None, "method")), under((Blank(),), spelled(path)))
        elif name in ("urlopen", "Request"):
            yield from _urllib(call)
        elif not call.site.functions and _CLIENT.fullmatch(described(call.part(0)).rpartition(".")[0]):
            url = call.argument(0 if name in VERBS else 1, "url")
            if url is not None and (base := _base(call.receiver)) is not None:
                method = name if name in VERBS else method_of(call.argument(0, "method"))
                yield sent(call, method, under(base, spelled(url)))


def _urllib(call: Term) -> Iterator[Sent]:
    url = call.argument(0, "url")
    if url and described(call.part(0)).startswith("urllib.request.") and url.origin().method != "Request":
        given = call.argument(None, "method")
        method = method_of(given) if given else "POST" if call.argument(1, "data") else "GET"
        yield sent(call, method, spelled(url))


def _base(client: Term) -> Text | None:
    """None for a client that calls an application in its own process."""
    for made in calls_behind(client):
        if made.argument(None, "app", "transport") and made.file.policy.is_test_file(made.file):
            return None
        if base := made.argument(0 if made.method == "ClientSession" else None, "base_url"):
            return spelled(base)
        if made.method in ("HTTPConnection", "HTTPSConnection"):
            return concatenated(["http://"], spelled(made.argument(0, "host")))
    return ()

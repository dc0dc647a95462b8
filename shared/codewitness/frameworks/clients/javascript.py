"""fetch, axios and their like, Angular's and jQuery's clients, and generated OpenAPI clients."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codewitness.frameworks.clients.reader import ANY_CLIENT, VERBS, Sent, base_setting, sent
from codewitness.frameworks.outside.passing import Passed, assignments
from codewitness.frameworks.outside.provenance import calls_behind, described
from codewitness.frameworks.outside.spelling import literal, spelled, under
from codewitness.frameworks.terms import Term, calls_in
from codewitness.graph.facts import Op
from codewitness.graph.ports import Blank, Text
from codewitness.resolve.model import File

_FUNCTIONS = re.compile(
    r"((window|globalThis|undici)\.)?fetch|(node|cross|isomorphic|isomorphic-un)-?fetch|ofetch(\.\w+)?|undici\.request"
)
_CLIENTS = re.compile(
    r"(axios|ky|got|superagent|needle|request(-promise(-native)?)?|openapi-fetch|jquery)"
    r"(\.(default|create|extend|defaults|got|Axios|AxiosInstance)|\(\))*"
    r"|@angular/common/http\.HttpClient|@nestjs/(axios|common)\.HttpService(\.axiosRef)?"
)
_GLOBALS = frozenset({"$http", "$", "jQuery", "axios", "$axios"})
"""Clients that a page or a framework supplies by name."""
_GLOBAL_FUNCTIONS = frozenset({"$http", "axios", "$fetch", "useFetch"})
_METHODS = {verb: verb for verb in VERBS} | {verb.upper(): verb for verb in VERBS} | {"del": "delete", "getJSON": "get"}
_GENERATED_BASE = (Blank("base", owner=ANY_CLIENT),)
_SENDER = re.compile("request|fetch|http|api|client", re.IGNORECASE)
_BASES = ("baseURL", "baseUrl", "prefixUrl")


def read(file: File) -> Iterator[Sent | Passed]:
    for call in calls_in(file):
        if not call.arguments:
            continue
        is_bound = bool(call.site.functions)
        if found := (None if is_bound else _by_library(call)) or _by_options(call):
            yield found
    yield from _typescript_axios(file)
    for target, value in assignments(file):
        if target.dotted.endswith((".defaults.baseURL", "OpenAPI.BASE")):
            yield base_setting(target, ANY_CLIENT, spelled(value))


def _by_library(call: Term) -> Sent | None:
    if (client := _client_of(call)) is None:
        return None
    first, source = call.arguments[0], described(client)
    if source.startswith("@angular") and call.method == "request":
        return sent(call, spelled(first), spelled(call.argument(1)))
    url = first.entry("url") or first.entry("uri")
    method = _METHODS.get(call.method) or _method(first if url else call.argument(1))
    text = spelled(url or first)
    base = _base(client, source)
    if not base and source.startswith("axios") and literal(text).startswith("/"):
        # `axios.defaults.baseURL` may be set in any file.
        base = (Blank("base", (".",), owner=ANY_CLIENT),)
    return sent(call, method, under(base, text))


def _client_of(call: Term) -> Term | None:
    """The client whose method this calls, or that is itself called."""
    name, receiver, callee = call.method, call.receiver, call.part(0)
    if receiver.at and (name in _METHODS or name in ("request", "ajax")):
        is_global = receiver.expr.text in _GLOBALS and not receiver.function()
        return receiver if is_global or _CLIENTS.fullmatch(described(receiver)) else None
    if receiver.at and name not in ("fetch", "$http"):
        return None
    source = described(callee)
    is_imported = _FUNCTIONS.fullmatch(source) or (_CLIENTS.fullmatch(source) and source != "jquery")
    return callee if is_imported or name in _GLOBAL_FUNCTIONS else None


def _by_options(call: Term) -> Sent | None:
    """Generated clients each bring their own sender, and hand it `{ method, url }`."""
    for given in call.arguments[:2]:
        if given.op != Op.CAST or not (url := given.entry("url") or given.entry("path")) or given.entry("handler"):
            continue
        method, text = _METHODS.get(call.method) or literal(spelled(given.entry("method"))).lower(), spelled(url)
        is_sender = call.method not in ("route", "inject", "intercept", "exclude", "forRoutes")
        if not method and given.entry("url") and _SENDER.search(call.method):
            method = "get"
        if method in VERBS and is_sender and literal(text).startswith("/"):
            return sent(call, method, under(_GENERATED_BASE, text))
    return None


def _typescript_axios(file: File) -> Iterator[Sent]:
    """OpenAPI Generator's template for axios puts the path and the method in two variables."""
    for scope in file.scopes:
        if "localVarPath" in scope.names and "localVarRequestOptions" in scope.names:
            path, options = (Term(file, scope.names[n][0].value) for n in ("localVarPath", "localVarRequestOptions"))
            yield sent(path, _method(options), under(_GENERATED_BASE, spelled(path)))


def _method(options: Term | None) -> Text:
    if options is None:
        return ("GET",)
    if given := options.entry("method") or options.entry("type"):
        return spelled(given)
    origin = options.origin()
    written = origin.part(0) if origin.op == Op.CAST else origin
    # What an object spreads counts among its bases.
    if written.op == Op.DEFINITION and not written.defined.definition.bases:
        return ("GET",)
    return (Blank("method", owner=options.caller_id),)


def _base(client: Term, source: str) -> Text:
    for made in calls_behind(client):
        for settings in made.arguments[:1]:
            if base := next(filter(None, map(settings.entry, _BASES)), None):
                return spelled(base)
    if source.endswith("AxiosInstance"):
        return (Blank(client.expr.text),)
    return ()

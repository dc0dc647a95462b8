"""HttpClient, with the base addresses that `AddHttpClient` gives it, and Refit."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codewitness.frameworks.classes import decorator
from codewitness.frameworks.clients.reader import (
    ANY_CLIENT,
    VERBS,
    Sent,
    base_set_elsewhere,
    base_setting,
    method_of,
    named_client,
    sent,
)
from codewitness.frameworks.outside.passing import Passed, assignments
from codewitness.frameworks.outside.provenance import calls_behind, class_around, described, type_arguments
from codewitness.frameworks.outside.spelling import literal, spelled, under
from codewitness.frameworks.terms import Term, calls_in
from codewitness.graph.facts import Op
from codewitness.graph.ports import Blank, Place, Text
from codewitness.resolve.model import File, scopes_around

_FORMS = ("", "String", "Stream", "ByteArray", "FromJson", "AsJson")
_SENDERS = {f"{verb.title()}{form}Async": verb for verb in VERBS for form in _FORMS}
_REGISTRATIONS = frozenset({"AddHttpClient", "ConfigureHttpClient"})
_CLIENT = re.compile(r"\bHttpClient\b|\bIHttpClientFactory\.CreateClient\b")


def read(file: File) -> Iterator[Sent | Passed]:
    for call in calls_in(file):
        name = call.method
        if name in _SENDERS and call.arguments and _is_client(call.receiver):
            yield sent(call, _SENDERS[name], _under_base(call.receiver, spelled(call.arguments[0])))
        elif name == "HttpRequestMessage" or (call.op == Op.NEW and not name and _is_method(call.argument(0))):
            url = spelled(call.argument(1, "RequestUri", "requestUri")) or (Blank(),)
            yield sent(call, method_of(call.argument(0, "Method", "method")), _under_base(call, url))
    yield from _base_addresses(file)
    for method in file.symbols:
        owner = method.owner
        if owner and owner.definition.kind == "interface" and (verb := decorator(method, *map(str.title, VERBS))):
            base = (Blank("base", (Blank(owner.name),), owner=owner.id),)
            found = sent(verb, verb.method, under(base, spelled(verb.argument(0) if verb.is_call else None)))
            yield Sent(Place(method.id, file.path, verb.expr.line), found.url, found.method, found.is_test)


def _is_method(term: Term | None) -> bool:
    """An `HttpMethod` as its first argument shows that a bare `new(...)` makes a request."""
    return term is not None and term.dotted.startswith("HttpMethod.")


def _is_client(term: Term) -> bool:
    return bool(_CLIENT.search(described(term))) or term.origin().method == "CreateClient"


def _under_base(client: Term, url: Text) -> Text:
    first = url[0] if url else ""
    if "://" in literal(url) or isinstance(first, Blank):
        return url
    for made in calls_behind(client):
        if made.method == "CreateClient" and made.arguments:
            name = literal(spelled(made.arguments[0]))
            return under((Blank("base", (Blank(name),), owner=named_client(name)),), url)
    return under(base_set_elsewhere(client), url)


def _base_addresses(file: File) -> Iterator[Passed]:
    """One that is set in the lambda of a registration is for what that registers, and any other for its own class."""
    for target, value in assignments(file):
        if target.expr.text == "BaseAddress":
            function = next((each.symbol for each in scopes_around(target.scope) if each.symbol), None)
            call, around = Term(file, function.definition.context if function else 0), class_around(target)
            owners = _registered(call) if call.method in _REGISTRATIONS else [around.id if around else ANY_CLIENT]
            yield from (base_setting(target, owner, spelled(value)) for owner in owners)


def _registered(call: Term) -> list[str]:
    """The classes, or the name, that a client is registered for."""
    first = next((each for each in calls_behind(call) if each.method.startswith("Add")), call)
    classes = [symbol.id for each in type_arguments(first) if (symbol := each.symbol)]
    names = [named_client(literal(spelled(each))) for each in first.arguments[:1] if each.op != Op.DEFINITION]
    return classes + names or [ANY_CLIENT]

"""Spring's clients, Feign and its like, java.net.http, Apache HttpClient and OkHttp, in Java and Kotlin."""

from __future__ import annotations

import re
from collections.abc import Iterator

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
from codewitness.frameworks.outside.passing import Passed
from codewitness.frameworks.outside.provenance import annotation, chain, class_around, described, elements, site_of
from codewitness.frameworks.outside.spelling import literal, spelled, under, with_settings
from codewitness.frameworks.terms import Term, calls_in
from codewitness.graph.facts import Op
from codewitness.graph.ports import Blank, Place, Text, concatenated
from codewitness.resolve.model import File, Symbol

_TEMPLATE_METHODS = {f"{verb}For{what}": verb for verb in VERBS for what in ("Object", "Entity", "Location")}
_TEMPLATE_METHODS |= {"put": "put", "delete": "delete", "exchange": "", "execute": ""}
_TEMPLATE = re.compile(r"\b(OAuth2)?Rest(Template|Operations)(Builder)?\b")
_FLUENT = re.compile(r"\b(Web|Rest)Client\b")
_APACHE = {f"Http{verb.title()}": verb for verb in VERBS}
_BASES = frozenset({"baseUrl", "rootUri", "create"})
_CALLEES = frozenset({*_TEMPLATE_METHODS, *_APACHE, *_BASES, "uri", "build"})
_MAPPINGS = {f"{verb.title()}{kind}": verb for verb in VERBS for kind in ("Mapping", "Exchange")}
_MAPPINGS |= {verb.upper(): verb for verb in VERBS}


def read(file: File) -> Iterator[Sent | Passed]:
    for call in calls_in(file, _CALLEES):
        if not site_of(call).functions:
            yield from _read_call(call)
    for method in file.symbols:
        if method.definition.decorators and method.owner and method.owner.definition.kind == "interface":
            yield from _read_declared(method, method.owner)


def _read_call(call: Term) -> Iterator[Sent | Passed]:
    name, first = call.method, call.argument(0)
    if name == "build":
        yield from _read_builder(call)
    elif first is None:
        return
    elif name in _APACHE and call.op == Op.NEW:
        yield sent(call, _APACHE[name], spelled(first))
    elif name in _TEMPLATE_METHODS and _TEMPLATE.search(described(call.receiver)):
        method = _TEMPLATE_METHODS[name] or method_of(call.argument(1))
        yield sent(call, method, _under_base(call.receiver, spelled(first)))
    elif name == "uri" and _FLUENT.search(_client_type(call.receiver)):
        verb = call.receiver.origin()
        function = first.file.symbols[first.expr.parts[0]] if first.op == Op.DEFINITION else None
        url = Term(first.file, function.definition.returns[-1]) if function and function.definition.returns else first
        method = verb.method if verb.method in VERBS else method_of(verb.argument(0))
        yield sent(call, method, _under_base(verb.receiver, spelled(url)))
    elif name in _BASES and re.search("WebClient|RestClient|RestTemplate", _client_type(call.receiver)):
        yield from _read_base(call, spelled(first))


def _client_type(term: Term) -> str:
    return " ".join(
        [described(term), *(f"{described(each.receiver)} {each.receiver.expr.text}" for each in chain(term))]
    )


def _under_base(client: Term, url: Text) -> Text:
    for made in chain(client):
        if made.method in _BASES and made.arguments:
            return under(spelled(made.arguments[0]), url)
    first = url[0] if url else ""
    is_relative = isinstance(first, str) or (len(url) == 1 and bool(first.owner or first.choices))
    return under(base_set_elsewhere(client), url) if is_relative else url


def _read_base(call: Term, url: Text) -> Iterator[Passed]:
    holder, owner = call.file.scope_of(call.at).holder, class_around(call)
    if holder is not None and annotation(holder, "Bean"):
        yield base_setting(call, named_client(holder.name), url)
        yield base_setting(call, ANY_CLIENT, url)
    elif owner is not None:
        yield base_setting(call, owner.id, url)


def _read_builder(call: Term) -> Iterator[Sent]:
    """`HttpRequest.newBuilder().uri(...).POST(...).build()`, and OkHttp's like."""
    steps = list(chain(call.receiver))
    url = next((each for each in steps if each.method in ("uri", "url", "newBuilder") and each.arguments), None)
    if url and re.search(r"\b(HttpRequest|okhttp3\.Request)\b", _client_type(call.receiver)):
        verb = next((each for each in steps if each.method.lower() in VERBS | {"method"}), None)
        method = "GET" if verb is None else method_of(verb.argument(0)) if verb.method == "method" else verb.method
        yield sent(call, method, spelled(url.arguments[0]))


def _read_declared(method: Symbol, interface: Symbol) -> Iterator[Sent]:
    """A method of a Feign, Retrofit or `@HttpExchange` interface is the sender."""
    mapping = annotation(method, *_MAPPINGS, "RequestMapping")
    if mapping is None:
        return
    file, name = method.file, method.file.dotted(mapping.at).rpartition(".")[2]
    if feign := annotation(interface, "FeignClient"):
        base = under(_feign_address(feign), _given(feign, None, "path"))
    elif name.endswith("Exchange") or (name.isupper() and mapping.arguments):
        base = (Blank("base", (Blank(interface.name),), owner=ANY_CLIENT),)
    else:
        return
    base = under(base, _given(annotation(interface, "RequestMapping", "HttpExchange"), 0, "value", "path", "url"))
    listed = mapping.argument(None, "method") if mapping.is_call else None
    verb = (_MAPPINGS[name],) if name in _MAPPINGS else method_of(elements(listed)[0] if listed else None)
    found = sent(mapping, verb, under(base, _given(mapping, 0, "value", "path", "url")))
    yield Sent(Place(method.id, file.path, mapping.expr.line), found.url, found.method, found.is_test)


def _feign_address(feign: Term) -> Text:
    """Its URL, and where no setting gives that, the service of its name."""
    named = concatenated(["http://"], _given(feign, 0, "name", "value"))
    url = _given(feign, None, "url")
    if len(url) == 1 and isinstance(url[0], Blank) and not url[0].default:
        return (Blank(url[0].name, named, is_setting=True),)
    if url and isinstance(url[0], str) and "://" not in literal(url):
        return concatenated(["http://"], url)
    return url or named


def _given(marker: Term | None, place: int | None, *names: str) -> Text:
    given = marker.argument(place, *names) if marker and marker.is_call else None
    return with_settings(spelled(next(iter(elements(given)), None))) if given else ()

"""Spring's clients, Feign and its like, java.net.http, Apache HttpClient and OkHttp, in Java and Kotlin."""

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
from codewitness.frameworks.outside.passing import Passed
from codewitness.frameworks.outside.provenance import calls_behind, class_around, described, elements
from codewitness.frameworks.outside.spelling import literal, spelled, under, with_settings
from codewitness.frameworks.terms import Term, calls_in, lineage, qualified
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
_MAPPINGS |= {name: verb for verb in VERBS for name in (verb.upper(), verb.title())}


def read(file: File) -> Iterator[Sent | Passed]:
    for call in calls_in(file, _CALLEES):
        if not call.site.functions:
            yield from _read_call(call)
    for symbol in file.symbols:
        if symbol.definition.kind == "interface":
            yield from _read_interface(symbol)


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
        if entity := next((each for each in calls_behind(first) if each.receiver.expr.text == "RequestEntity"), None):
            method, first = entity.method, entity.part(1)
        yield sent(call, method, _under_base(call.receiver, spelled(first)))
    elif name == "uri" and _FLUENT.search(_client_type(call.receiver)):
        verb = call.receiver.origin()
        function = first.defined if first.op == Op.DEFINITION else None
        url = Term(first.file, function.definition.returns[-1]) if function and function.definition.returns else first
        method = verb.method if verb.method in VERBS else method_of(verb.argument(0))
        yield sent(call, method, _under_base(verb.receiver, spelled(url)))
    elif name in _BASES and re.search("WebClient|RestClient|RestTemplate", _client_type(call.receiver)):
        yield from _read_base(call, spelled(first))


def _client_type(term: Term) -> str:
    return " ".join(
        [described(term), *(f"{described(each.receiver)} {each.receiver.expr.text}" for each in calls_behind(term))]
    )


def _under_base(client: Term, url: Text) -> Text:
    for made in calls_behind(client):
        if made.method in _BASES and made.arguments:
            return under(spelled(made.arguments[0]), url)
    first = url[0] if url else ""
    is_relative = isinstance(first, str) or (len(url) == 1 and bool(first.owner or first.choices))
    return under(base_set_elsewhere(client), url) if is_relative else url


def _read_base(call: Term, url: Text) -> Iterator[Passed]:
    holder, owner = call.scope.holder, class_around(call)
    if holder is not None and decorator(holder, "Bean"):
        yield base_setting(call, named_client(holder.name), url)
        yield base_setting(call, ANY_CLIENT, url)
    elif owner is not None:
        yield base_setting(call, owner.id, url)


def _read_builder(call: Term) -> Iterator[Sent]:
    """`HttpRequest.newBuilder().uri(...).POST(...).build()`, and OkHttp's like."""
    steps = list(calls_behind(call.receiver))
    url = next((each for each in steps if each.method in ("uri", "url", "newBuilder") and each.arguments), None)
    if url and re.search(r"\b(HttpRequest|okhttp3\.Request)\b", _client_type(call.receiver)):
        verb = next((each for each in steps if each.method.lower() in VERBS | {"method"}), None)
        method = "GET" if verb is None else method_of(verb.argument(0)) if verb.method == "method" else verb.method
        yield sent(call, method, spelled(url.arguments[0]))


def _read_interface(interface: Symbol) -> Iterator[Sent]:
    """A method of a declared client is the sender. For an inherited one, which a server may share, the client is."""
    base, file = _address_of(interface), interface.file
    for owner in lineage(interface) if base else [interface]:
        prefix = _given(decorator(owner, "RequestMapping", "HttpExchange", "Path"), 0, "value", "path", "url")
        for method in (each for each in owner.file.symbols if each.owner is owner and each.definition.decorators):
            mapping = decorator(method, *_MAPPINGS, "RequestMapping", "RequestLine")
            if mapping is not None and (base or _is_only_for_clients(mapping)):
                verb, path = _declared(method, mapping)
                anywhere = (Blank("base", (Blank(interface.name),), owner=ANY_CLIENT),)
                found = sent(mapping, verb, under(under(base or anywhere, prefix), path))
                place = Place(method.id, file.path, mapping.expr.line)
                if owner is not interface:
                    place = Place(interface.id, file.path, interface.definition.start_line)
                yield Sent(place, found.url, found.method, file.policy.is_test_file(file))
    if base and interface.definition.bases and len(lineage(interface)) == 1:
        place = Place(interface.id, file.path, interface.definition.start_line)
        yield Sent(place, under(base, (Blank(),)), (), file.policy.is_test_file(file))


def _is_only_for_clients(mapping: Term) -> bool:
    """Retrofit's verbs take a path, and those of JAX-RS do not."""
    name = mapping.last_name
    return name.endswith(("Exchange", "Line")) or (name.isupper() and bool(mapping.arguments))


def _declared(method: Symbol, mapping: Term) -> tuple[Text, Text]:
    """The verb and the path."""
    name = mapping.last_name
    path = _given(mapping, 0, "value", "path", "url", "uri") or _given(decorator(method, "Path"), 0, "value")
    if name == "RequestLine":
        verb, _, rest = literal(path).partition(" ")
        return (verb,), (rest,)
    listed = mapping.argument(None, "method") if mapping.is_call else None
    return (_MAPPINGS[name],) if name in _MAPPINGS else method_of(elements(listed)[0] if listed else None), path


def _address_of(interface: Symbol) -> Text:
    """That of a client of Spring Cloud's Feign, Micronaut or MicroProfile. Empty for any other interface."""
    if feign := decorator(interface, "FeignClient"):
        return under(_feign_address(feign), _given(feign, None, "path"))
    if client := decorator(interface, "Client"):
        given = _given(client, 0, "value", "id")
        address = concatenated(["http://"], given) if re.fullmatch(r"[\w-]+", literal(given)) else given
        return under(address, _given(client, None, "path"))
    if client := decorator(interface, "RegisterRestClient"):
        key = literal(_given(client, None, "configKey")) or qualified(interface)
        standard = Blank(f"{key}/mp-rest/url", _given(client, None, "baseUri"), is_setting=True)
        return (Blank(f"quarkus.rest-client.{key}.url", (standard,), is_setting=True),)
    return ()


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

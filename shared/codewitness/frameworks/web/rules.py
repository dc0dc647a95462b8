"""The kinds of method that routers have. A framework's table gives each of its methods one of these."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from codewitness.frameworks.terms import HOLE, Term, returned
from codewitness.frameworks.web.findings import VERBS, Middleware
from codewitness.frameworks.web.middleware import below, decorating, items_of, passed, wrapping
from codewitness.frameworks.web.reader import RouterPart, handler_of, methods_in, url_of
from codewitness.frameworks.web.routers import RouterReader, Rule, looks_like_route
from codewitness.graph.facts import Op
from codewitness.resolve.model import Symbol

SAME = Rule()
_MAX_WRAPPERS = 5
HOOK_OPTIONS = ("onRequest", "preParsing", "preValidation", "preHandler")
"""Fastify takes a route's middleware among its options."""
_METHOD_FIRST = re.compile(r"([A-Z]+)[ \t]+(.*)", re.DOTALL)


@dataclass(frozen=True)
class Serve(Rule):
    """Adds a route: `get(url, ..., handler)`, or with no method of its own, `handle(method, url, ..., handler)`."""

    method: str = ""
    handler_at: int = -1
    """Its place among the arguments after the URL."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        methods, urls, rest = self._split(call, on)
        # jQuery's `$.get(url, callback)` looks just like a route.
        if not rest or not urls or call.receiver.expr.text == "$":
            return
        last = rest[self.handler_at].items()[-1:] or rest
        handler = last[0].method_entry("handler") or handler_of(last[0].entry("handler") or last[0])
        has_route_parts = handler is not None and all("/" in each or each == "*" for each in urls)
        if not (on.framework or has_route_parts or looks_like_route(call)):
            return
        others = rest[1:] if self.handler_at == 0 else [*rest[:-1], *rest[-1].items()[:-1]]
        middleware = passed(reader.file, [*others, *map(rest[0].entry, HOOK_OPTIONS)])
        middleware += wrapping(reader.file, last[0], handler)
        for url in urls:
            named = _METHOD_FIRST.fullmatch(url)
            verbs, path = ([named[1]], named[2]) if named else (methods, url)
            reader.endpoint(call, on, verbs, path, handler, middleware=middleware)

    def _split(self, call: Term, on: RouterPart) -> tuple[list[str], list[str], list[Term]]:
        given = call.arguments
        methods = [self.method]
        if not self.method and given:
            methods, given = methods_in(given[0]), given[1:]
        if on.path is not None and given and not is_url(given[0]):
            return methods, [on.path], given
        if len(given) > 2 and given[1].op == Op.STRING and given[1].text().startswith("/"):
            # Koa takes the route's name first.
            given = given[1:]
        urls = [url_of(each) if each.at else HOLE for each in given[0].items()] if given else []
        return methods, urls, given[1:]

    def result(self, call: Term, on: RouterPart) -> RouterPart:
        urls = self._split(call, on)[1]
        return on._replace(path=urls[0]) if urls else on


def verbs(spell: Callable[[str], str], handler_at: int = -1) -> dict[str, Rule]:
    return {spell(verb): Serve(verb.upper(), handler_at) for verb in VERBS}


@dataclass(frozen=True)
class Decorates(Rule):
    """Makes a route of the Python function that it decorates. With no method of its own, it takes `methods`."""

    method: str = ""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        function = reader.decorated.get(call.at) or reader.applied_to(call)
        if function is not None and function.label == "Function":
            methods = [self.method] if self.method else methods_in(call.argument(None, "methods")) or ["GET"]
            url, middleware = url_of(call.argument(0, "rule", "path")), self.middleware(reader, call, function)
            reader.endpoint(call, on, methods, url, function, middleware=middleware)
        elif on.framework:
            reader.unread(call, on)

    def middleware(self, reader: RouterReader, call: Term, function: Symbol) -> tuple[Middleware, ...]:
        return decorating(reader.file, (each for each in below(call, function) if not reader.router(each.receiver)))


@dataclass(frozen=True)
class Group(Rule):
    """Gives the part of a router under a prefix, and hands it to the callback if there is one."""

    prefix_at: int | None = 0
    callback_at: int | None = None
    """With none, the arguments after the prefix are middleware."""
    makes_group = True

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        callback, group = call.argument(self.callback_at), reader.router(call) or self.result(call, on)
        if self.callback_at is None:
            reader.attach(call, group, passed(reader.file, call.arguments[0 if self.prefix_at is None else 1 :]))
        elif callback is not None and callback.at and not reader.hand_over(call, group, callback):
            reader.unread(call, on)

    def result(self, call: Term, on: RouterPart) -> RouterPart:
        return on.under(url_of(call.argument(self.prefix_at)))


class Path(Rule):
    """Gives a router whose routes all have one URL: `route("/a").get(handler)`."""

    def result(self, call: Term, on: RouterPart) -> RouterPart:
        return on._replace(path=url_of(call.argument(0)))

    def fits(self, call: Term) -> bool:
        return len(call.arguments) == 1 and is_url(call.part(1))


def _middleware(reader: RouterReader, given: list[Term]) -> tuple[Middleware, ...]:
    return passed(reader.file, (each for each in items_of(given) if not _is_known(router_within(reader, each))))


@dataclass(frozen=True)
class Use(Rule):
    """Adds middleware."""

    is_ordered: bool = True
    """Whether it runs only for the routes that are added later."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        given = call.arguments
        if len(given) > 1 and is_url(given[0]):
            on, given = on.under(url_of(given[0])), given[1:]
        reader.attach(call, on, _middleware(reader, given), is_ordered=self.is_ordered)


@dataclass(frozen=True)
class Mounts(Rule):
    """Mounts the routers among its arguments, under the prefix that may come first. The others are middleware."""

    keywords: tuple[str, ...] = ()
    """Those by which the arguments may be passed, in order."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        given = [*call.arguments, *filter(None, (call.argument(None, each) for each in self.keywords))]
        has_prefix = len(given) > 1 and is_url(given[0]) and not _is_known(reader.router(given[0]))
        prefixes = [url_of(each) for each in given[0].items()] if has_prefix else [""]
        given = given[1:] if has_prefix else given
        for prefix in prefixes:
            reader.attach(call, on.under(prefix), _middleware(reader, given))
        for argument in given:
            for child in filter(None, (router_within(reader, each) for each in argument.items())):
                for prefix in prefixes:
                    reader.mount(call, on, child.key, prefix)


def _is_known(found: RouterPart | None) -> bool:
    return found is not None and bool(found.framework)


def router_within(reader: RouterReader, term: Term, depth: int = 0) -> RouterPart | None:
    """The router itself or, in Go, the one that middleware is wrapped around."""
    found = reader.router(term.part(0) if term.op == Op.SPREAD else term)
    call = term.origin()
    if found is not None or call.op != Op.CALL or term.file.language != "go" or depth > _MAX_WRAPPERS:
        return found
    inner = [*(call.arguments if len(call.arguments) == 1 else ()), *filter(None, [returned(call)])]
    routers = (router_within(reader, each, depth + 1) for each in inner if each.at)
    return next(filter(_is_known, routers), None)


def is_url(term: Term) -> bool:
    """Whether an argument is a URL, even one that is not known, and not a handler or middleware."""
    first = (term.items() or [term])[0]
    found = first.origin()
    if found.op in (Op.STRING, Op.TEMPLATE, Op.BINARY, Op.LITERAL) or first.text() != HOLE:
        return True
    if found.is_call or found.op in (Op.DEFINITION, Op.SPREAD) or first.function() is not None:
        return False
    return bool(re.search(r"path|url|prefix|base|route$|root|api|version", first.dotted, re.IGNORECASE))

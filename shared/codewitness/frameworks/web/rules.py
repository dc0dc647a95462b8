"""The kinds of method that routers have. A framework's table gives each of its methods one of these."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from codewitness.frameworks.terms import HOLE, Term, returned
from codewitness.frameworks.web.findings import VERBS, Middleware
from codewitness.frameworks.web.reader import RouterPart, handler_of, methods_in, url_of
from codewitness.frameworks.web.routers import RouterReader, Rule, looks_like_route
from codewitness.graph.facts import Op

SAME = Rule()
_MAX_WRAPPERS = 5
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
        uses = _middleware(rest[1:] if self.handler_at == 0 else rest[:-1])
        for url in urls:
            named = _METHOD_FIRST.fullmatch(url)
            reader.endpoint(call, on, [named[1]] if named else methods, named[2] if named else url, handler, uses=uses)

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
        return (
            methods,
            [url_of(each) or ("" if each.at else HOLE) for each in given[0].items()] if given else [],
            given[1:],
        )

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
            reader.endpoint(call, on, methods, url_of(call.argument(0, "rule", "path")), function)
        elif on.framework:
            reader.unread(call, on)


@dataclass(frozen=True)
class Group(Rule):
    """Gives the part of a router under a prefix, and hands it to the callback if there is one."""

    prefix_at: int | None = 0
    callback_at: int | None = None

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        callback = call.argument(self.callback_at)
        if callback is not None and callback.at and not reader.hand_over(call, self.result(call, on), callback):
            reader.unread(call, on)

    def result(self, call: Term, on: RouterPart) -> RouterPart:
        return on.under(url_of(call.argument(self.prefix_at)))


class Path(Rule):
    """Gives a router whose routes all have one URL: `route("/a").get(handler)`."""

    def result(self, call: Term, on: RouterPart) -> RouterPart:
        return on._replace(path=url_of(call.argument(0)))

    def fits(self, call: Term) -> bool:
        return len(call.arguments) == 1 and is_url(call.part(1))


def _middleware(given: list[Term]) -> tuple[str, ...]:
    """The ids of the project's functions among some arguments. A factory stands for the middleware that it makes."""
    items = (item for each in given for item in each.items())
    found = (item.function() or (item.part(0).function() if item.op == Op.CALL else None) for item in items)
    return tuple(each.id for each in found if each)


def _add_middleware(reader: RouterReader, call: Term, on: RouterPart, given: list[Term]) -> None:
    if uses := _middleware([each for each in given if not _is_known(router_within(reader, each))]):
        reader.add(Middleware(on.key, on.prefix, uses, reader.place(call)))


class Use(Rule):
    """Adds middleware."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        given = call.arguments
        has_prefix = len(given) > 1 and is_url(given[0])
        _add_middleware(reader, call, on.under(url_of(given[0]).rstrip("*")) if has_prefix else on, given)


@dataclass(frozen=True)
class Mounts(Rule):
    """Mounts the routers among its arguments, under the prefix that may come first. The others are middleware."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        given = call.arguments
        has_prefix = len(given) > 1 and is_url(given[0]) and not _is_known(reader.router(given[0]))
        prefixes = [url_of(each) for each in given[0].items()] if has_prefix else [""]
        for prefix in prefixes:
            _add_middleware(reader, call, on.under(prefix), given)
        for argument in given[1:] if has_prefix else given:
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
    return bool(re.search(r"path|url|prefix|base|route$|root|api|version", first.file.dotted(first.at), re.IGNORECASE))

"""What the readers of all web frameworks share: they declare routers, mount them and give them endpoints."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from codewitness.frameworks.terms import HOLE, Term, scope_key, terms_in
from codewitness.frameworks.web.findings import (
    ANY,
    Attached,
    Endpoint,
    Filter,
    Finding,
    Framework,
    Middleware,
    Mount,
    Place,
    Router,
    Selector,
    Unread,
)
from codewitness.graph.facts import NAMING_OPS, Op, Role, ScopeKind
from codewitness.graph.url_patterns import joined
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Functions, Instance, Value

MAX_DEPTH = 12
"""How many wrappers, factories and mounts are followed."""
_METHODS = frozenset({"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT"})
_REQUEST_TYPES = (".Request", ".ResponseWriter", ".Context", ".Ctx")


class RouterPart(NamedTuple):
    """A router, or a part of one under a prefix."""

    key: str
    prefix: str = ""
    framework: str = ""
    """Empty for a parameter, which proves to be a router only when someone passes one for it."""
    path: str | None = None
    """The URL of the routes that are added without one, as after Express's `route("/a")`."""
    methods: tuple[str, ...] = ()
    groups: tuple[int, ...] = ()
    """The positions of the calls in this file that made it. Two groups with one prefix may differ in middleware."""

    def under(self, prefix: str) -> RouterPart:
        return self._replace(prefix=joined(self.prefix, prefix), path=None)


class RouteReader:
    def __init__(self, file: File) -> None:
        self.file = file
        self.inline: dict[Symbol, str] = {}
        """The handlers that have no name, each with the one to give it."""
        self._found: dict[Finding, None] = {}

    @property
    def findings(self) -> list[Finding]:
        return list(self._found)

    @property
    def has_endpoints(self) -> bool:
        return any(isinstance(each, Endpoint) for each in self._found)

    def add(self, finding: Finding) -> None:
        self._found[finding] = None

    def place(self, where: Term | Symbol | None) -> Place:
        """Of something in this file. None is the file itself."""
        file = self.file
        if isinstance(where, Term):
            scope, line, position = file.scope_of(where.at), where.expr.line, where.at
            # A decorator stands in a scope of the function that it decorates.
            if scope.kind == ScopeKind.BLOCK and scope.symbol and where.at in scope.symbol.definition.decorators:
                scope = scope.symbol.scope
        else:
            scope, line = (where.scope, where.definition.start_line) if where else (file.scope, 1)
            position = line
        in_test = file.policy.is_test_file(file) or _is_in_test(scope.holder)
        return Place(file.path, line, position, scope_key(scope), in_test)

    def chain_after(self, call: Term) -> Iterator[Term]:
        """The calls that are chained to a call of this file."""
        while (follower := self._followers.get(call.at)) is not None:
            call = follower.in_turn(call.turn)
            yield call

    @cached_property
    def _followers(self) -> dict[int, Term]:
        return {call.receiver.at: call for call in terms_in(self.file, Op.CALL)}

    def declare(self, key: str, framework: Framework, prefix: str = "", **details: Any) -> RouterPart:
        self.add(Router(key, framework, prefix, **details))
        return RouterPart(key, "", framework.name)

    def mount(
        self, where: Term | Symbol | None, parent: RouterPart, child: str, prefix: str = "", **details: Any
    ) -> None:
        if child != parent.key:
            prefix = joined(parent.prefix, prefix)
            self.add(Mount(parent.key, child, prefix, self.place(where), groups=parent.groups, **details))

    def attach(
        self, where: Term | Symbol, on: RouterPart, middleware: tuple[Middleware, ...], *, is_ordered: bool = True
    ) -> None:
        if middleware:
            self.add(Attached(on.key, middleware, self.place(where), on.prefix, on.groups, is_ordered))

    def unread_filter(self, where: Term | None) -> None:
        """Something guards routes that cannot be told."""
        self.add(Filter("", (), self.place(where), (Selector(url=HOLE),)))

    def unread(self, where: Term | Symbol, on: RouterPart) -> None:
        self.add(Unread(on.key, self.place(where)))

    def endpoint(
        self,
        where: Term | Symbol | None,
        on: RouterPart,
        methods: Iterable[str],
        url: str,
        handler: Symbol | None,
        **details: Any,
    ) -> None:
        place = self.place(where)
        if url == HOLE:
            self.add(Unread(on.key, place))
            return
        url = joined(on.prefix, url)
        facts = place.path, place.line, place.position, place.within, place.in_test
        for method in methods:
            if handler is not None and not handler.is_node and handler.file is self.file and not place.in_test:
                self.inline.setdefault(handler, f"<{method} /{url.lstrip('/').replace(HOLE, '{?}')}>")
            self.add(Endpoint(on.key, method, url, handler.id if handler else "", *facts, groups=on.groups, **details))


def _is_in_test(symbol: Symbol | None) -> bool:
    while symbol is not None and not symbol.file.policy.is_test(symbol):
        symbol = symbol.enclosing()
    return symbol is not None


def url_of(term: Term | None) -> str:
    return term.template() if term and term.at else ""


def methods_in(listed: Term | None) -> list[str]:
    """Strings, or constants such as `http.MethodGet` and `RequestMethod.GET`. One that is not known stands for any."""
    if listed is None or not listed.at:
        return []
    found = []
    for each in listed.items():
        name, origin = each.text().upper(), each.origin()
        if HOLE in name and origin.op in (*NAMING_OPS, Op.IMPORTED):
            name = origin.expr.text.upper().removeprefix("METHOD")
            name = name if name in _METHODS else ANY
        found.append(name if name.isalpha() and name != "ALL" else ANY)
    return [ANY] if ANY in found else found


def method_of(value: Value | None, name: str, file: File) -> Symbol | None:
    """The project's method of that name, of an instance or a class."""
    found = file.policy.member(value, name, Role.CALLEE) if value else None
    symbols = found.value.symbols if found and isinstance(found.value, Functions) else ()
    return next((each for each in symbols if each.is_node), None)


def function_of(term: Term) -> Symbol | None:
    """The project's function that an expression is, even one with no name."""
    origin = term.origin()
    if origin.op == Op.DEFINITION and (symbol := origin.defined).label == "Function":
        return symbol
    return term.function() or origin.function()


def handler_of(term: Term, depth: int = 0) -> Symbol | None:
    """The function itself, the one that wrappers are put around, or else the factory that makes it."""
    origin = term.origin()
    if (function := function_of(term)) is not None or depth > MAX_DEPTH:
        return function
    if origin.op == Op.CAST and len(origin.parts) == 2:
        return handler_of(origin.part(1), depth + 1)
    if origin.op == Op.CALL:
        return _made_by(origin, depth)
    return _serves_http(term)


def _made_by(call: Term, depth: int) -> Symbol | None:
    if call.method == "bind":
        return call.receiver.function()
    given = call.arguments
    # A wrapper that takes any number of middleware takes the handler first.
    wrapper = call.part(0).function()
    is_first = wrapper is not None and [each.variadic for each in wrapper.definition.parameters] == ["", "*"]
    likely = given[:1] if is_first else reversed(given[-3:])
    passed = (function_of(each) or (_wrapped(each, depth + 1) if each.is_call else None) for each in likely)
    return max(filter(None, passed), key=_takes_a_request, default=None) or _serves_http(call) or wrapper


def _takes_a_request(function: Symbol) -> bool:
    """In Go, that tells a handler from another function that is passed beside it."""
    types = (function.file.dotted(each.type) for each in function.definition.parameters)
    return function.file.language == "go" and any(each.endswith(_REQUEST_TYPES) for each in types)


def _serves_http(term: Term) -> Symbol | None:
    return method_of(term.value, "ServeHTTP", term.file) if isinstance(term.value, Instance) else None


def _wrapped(call: Term, depth: int) -> Symbol | None:
    """In `show(open_store())` the inner call makes no handler, which shows in Go by its type."""
    found = handler_of(call, depth)
    if found is None or found is not call.part(0).function() or found.file.language != "go":
        return found
    return found if "Handle" in found.definition.return_type or "func" in found.definition.return_type else None

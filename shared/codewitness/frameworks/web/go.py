"""Gin and net/http."""

from __future__ import annotations

import re

from codewitness.frameworks.terms import HOLE, Term, short, text_of
from codewitness.frameworks.web.findings import ANY, VERBS
from codewitness.frameworks.web.reader import RouteReader, RouterPart, handler_of
from codewitness.graph.facts import Op, Role
from codewitness.graph.url_patterns import joined
from codewitness.resolve.model import Symbol
from codewitness.resolve.values import Functions, Instance

_GIN_TYPES = frozenset({"gin.Engine", "gin.RouterGroup", "gin.IRouter", "gin.IRoutes"})
_TYPES = _GIN_TYPES | {"http.ServeMux"}
_MAKERS = frozenset({"gin.Default", "gin.New", "http.NewServeMux"})
_GIN_VERBS = {verb.upper(): verb.upper() for verb in VERBS} | {"Any": ANY}
_DEFAULT_MUX = "net/http.DefaultServeMux"
_PATTERN = re.compile(r"(?:([A-Z]+)[ \t]+)?[^/\0]*(.*)", re.DOTALL)


def _callees(call: Term) -> set[str]:
    return set(map(short, call.callee_names()))


class GoReader(RouteReader):
    callees = frozenset({*_GIN_VERBS, "Match", "Handle", "HandleFunc"})

    def read_call(self, call: Term) -> None:
        name, given = call.method, call.arguments
        if name in _GIN_VERBS and len(given) > 1:
            self._read_gin(call, [_GIN_VERBS[name]], given)
        elif name in ("Handle", "Match") and len(given) > 2:
            self._read_gin(call, [_method(each) for each in _listed(given[0])], given[1:])
        elif name in ("Handle", "HandleFunc") and len(given) == 2:
            self._read_mux(call, *given)

    def is_router_type(self, term: Term) -> bool:
        return isinstance(term.value, Instance) and not _TYPES.isdisjoint(term.types())

    def may_be_router(self, argument: int) -> bool:
        return isinstance(self.file.policy.value(self.file, argument), Instance | None) and self._is_router(
            Term(self.file, argument)
        )

    def _is_router(self, argument: Term) -> bool:
        if self.is_router_type(argument):
            return True
        origin = argument.origin() if argument.value in (None, Instance("")) else argument
        return origin.method == "Group" or not _MAKERS.isdisjoint(_callees(origin))

    def made(self, origin: Term, depth: int) -> RouterPart | None:
        if not _MAKERS.isdisjoint(_callees(origin)):
            return self.declare(self.key(origin), is_application=True)
        if origin.method in ("Group", "Use") and (on := self.router(origin.receiver, depth + 1)):
            return (
                RouterPart(on.key, joined(on.prefix, text_of(origin.argument(0)))) if origin.method == "Group" else on
            )
        return None

    def _read_gin(self, call: Term, methods: list[str], given: list[Term]) -> None:
        if on := self.router(call.receiver):
            known = [ANY if HOLE in method else method for method in methods]
            self.endpoint(call, on, known, given[0].text(), handler_of(given[-1]))

    def _read_mux(self, call: Term, pattern: Term, handler: Term) -> None:
        is_default = f"net/http.{call.method}" in call.callee_names()
        on = self.declare(_DEFAULT_MUX, is_application=True) if is_default else self.router(call.receiver)
        match = _PATTERN.fullmatch(pattern.text())
        if on is None or match is None or not match[2]:
            return
        inner, stripped = handler.origin(), ""
        if "net/http.StripPrefix" in inner.callee_names():
            inner, stripped = inner.part(2), inner.part(1).text()
        if self._is_router(inner) and (child := self.router(inner)):
            self.mount(call, on, child, stripped)
            return
        url = match[2].removesuffix("{$}")
        function = _serves(handler) or handler_of(handler)
        self.endpoint(call, on, [match[1] or ANY], url, function, subtree=match[2].endswith("/"))


def _listed(term: Term) -> list[Term]:
    found = term.origin() if term.op != Op.CAST else term
    return [Term(found.file, each) for each in found.expr.parts[1:]] if found.op == Op.CAST else [term]


def _method(term: Term) -> str:
    named = [name.removeprefix("net/http.Method") for name in term.names() if name.startswith("net/http.Method")]
    return (named[0] if named else term.text() or "GET").upper()


def _serves(handler: Term) -> Symbol | None:
    value = handler.value
    found = handler.file.policy.member(value, "ServeHTTP", Role.CALLEE) if isinstance(value, Instance) else None
    return found.symbol if found and isinstance(found.value, Functions) else None

"""What the readers of all web frameworks share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, NamedTuple

from codewitness.frameworks.terms import HOLE, Term, calls_in, returned, scope_key
from codewitness.frameworks.web.findings import Endpoint, Finding, Mount, Router
from codewitness.graph.facts import Op, ScopeKind
from codewitness.graph.url_patterns import joined
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Functions

MAX_DEPTH = 12
"""How many wrappers, factories and chained calls are followed."""


class RouterPart(NamedTuple):
    """A router, or a part of one under a prefix."""

    key: str
    prefix: str = ""


class RouteReader(ABC):
    callees: ClassVar[frozenset[str] | None] = None
    """The names of the calls that it reads, or None for all."""

    def __init__(self, file: File) -> None:
        self.file = file
        self._found: dict[Finding, None] = {}

    def read(self) -> list[Finding]:
        for call in calls_in(self.file, self.callees):
            self.read_call(call)
        for index, site in self.file.sites.items():
            if len(site.functions) == 1 and any(map(self.may_be_router, self.file.exprs[index].parts[1:])):
                self._pass_routers(Term(self.file, index), site.functions[0])
        return list(self._found)

    @abstractmethod
    def read_call(self, call: Term) -> None: ...

    def made(self, origin: Term, depth: int) -> RouterPart | None:
        """The router that an expression makes or derives, by the framework's own means."""
        return None

    def is_router_type(self, term: Term) -> bool:
        return False

    def router(self, term: Term, depth: int = 0) -> RouterPart | None:
        """A parameter gets a key too: whether it is a router shows when someone passes one for it."""
        if depth > MAX_DEPTH or not term.at:
            return None
        origin = term.origin()
        if (found := self.made(origin, depth)) is not None:
            return found
        if (result := returned(origin)) and (found := self.router(result, depth + 1)):
            return found
        key = self._key_of_unseen(origin)
        if self.is_router_type(term):
            return self.declare(key or self.key(origin))
        return RouterPart(key) if key else None

    @staticmethod
    def _key_of_unseen(origin: Term) -> str:
        if origin.op != Op.PARAMETER:
            return ""
        function = origin.file.symbols[origin.expr.parts[0]]
        return function.id and f"{function.id}/{function.definition.parameters[origin.expr.parts[1]].name}"

    @staticmethod
    def key(origin: Term) -> str:
        return origin.variable or f"{scope_key(origin.file.scope_of(origin.at))}/{origin.file.dotted(origin.at)}"

    def declare(self, key: str, prefix: str = "", *, is_application: bool = False) -> RouterPart:
        self._found[Router(key, prefix, is_application)] = None
        return RouterPart(key)

    def mount(self, call: Term, parent: RouterPart, child: RouterPart, prefix: str, *, replaces: bool = False) -> None:
        within = scope_key(self.file.scope_of(call.at))
        self._found[Mount(parent.key, child.key, joined(parent.prefix, prefix), replaces, within)] = None

    def _pass_routers(self, call: Term, function: Symbol) -> None:
        """A router that is handed to one of the project's functions is what that function's parameter stands for."""
        callee = call.part(0).value
        callee = callee if isinstance(callee, Functions) else Functions((function,), callee)
        for parameter, index in self.file.policy.pair_arguments(function, callee, self.file, call.expr):
            if self.may_be_router(index) and (given := self.router(Term(self.file, index))) is not None:
                self.mount(call, given, RouterPart(f"{function.id}/{parameter.name}"), "")

    def may_be_router(self, argument: int) -> bool:
        """A quick first look, since it is taken at every argument of every call."""
        return False

    def endpoint(
        self,
        call: Term,
        on: RouterPart,
        methods: Iterable[str],
        url: str,
        handler: Symbol | None,
        *,
        subtree: bool = False,
    ) -> None:
        if url == HOLE:
            return
        file = self.file
        scope = file.scope_of(call.at)
        if handler is not None and scope.symbol is handler and scope.kind == ScopeKind.BLOCK:
            scope = handler.scope
        facts = file.path, call.expr.line, scope_key(scope), file.policy.is_test_file(file), subtree
        for method in methods:
            self._found[Endpoint(on.key, method, joined(on.prefix, url), handler.id if handler else "", *facts)] = None


def handler_of(term: Term, depth: int = 0) -> Symbol | None:
    """The function itself, the one that wrappers are put around, or else the factory that makes it."""
    if (function := term.function()) is not None or depth > MAX_DEPTH:
        return function
    call = term.origin()
    if call.op != Op.CALL:
        return None
    for argument in reversed(call.arguments[-3:]):
        if argument.op == Op.DEFINITION:
            return argument.function()
        if inner := argument.function() or (argument.is_call and handler_of(argument, depth + 1)):
            return inner
    return call.part(0).function()

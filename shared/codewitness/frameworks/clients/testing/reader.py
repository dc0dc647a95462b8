"""What the readers of all test clients share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container
from typing import ClassVar

from msgspec import Struct

from codewitness.frameworks.terms import HOLE, Term, calls_in, scope_key, text_of
from codewitness.graph.facts import Op, ScopeKind
from codewitness.resolve.model import File, scopes_around


class LocalRequest(Struct, array_like=True, tag=True, frozen=True):
    caller: str
    method: str
    url: str
    path: str
    line: int
    within: tuple[str, ...]
    """The keys of the functions around it, from the inside out."""
    is_test_client: bool
    """Or else a real client, with which a test calls this machine."""
    application: str
    """The key of the router that a test client was made for, if known."""
    name: str = ""
    """The name of the route, where the test asks the framework for its URL."""


class ClientReader(ABC):
    callees: ClassVar[frozenset[str] | None] = None
    """The names of the calls that it reads, or None for all."""

    def __init__(self, file: File) -> None:
        self.file = file
        self._found: dict[LocalRequest, None] = {}

    def read(self) -> list[LocalRequest]:
        for call in calls_in(self.file, self.callees):
            self.read_call(call)
        return list(self._found)

    @abstractmethod
    def read_call(self, call: Term) -> None: ...

    def request(self, call: Term, method: str, url: str, *, to: str = "") -> None:
        if "/" in url or HOLE in url:
            self._add(call, method, url, to, "")

    def request_by_name(self, call: Term, method: str, name: str) -> None:
        self._add(call, method, HOLE, "", name)

    def _add(self, call: Term, method: str, url: str, application: str, name: str) -> None:
        caller, place = call.caller_id, (self.file.path, call.expr.line, functions_around(call))
        self._found[LocalRequest(caller, method.upper(), url, *place, True, application, name)] = None


def route_name(url: Term, helpers: Container[str]) -> str:
    """The name in `reverse("name")` or its like, to which a query may have been added."""
    found = url.origin()
    if found.op in (Op.BINARY, Op.TEMPLATE) and found.part(1).text().startswith(("?", HOLE)):
        found = found.part(0).origin()
    name = text_of(found.argument(0, "viewname")) if found.method in helpers else ""
    return "" if HOLE in name else name


def functions_around(term: Term) -> tuple[str, ...]:
    return tuple(scope_key(scope) for scope in scopes_around(term.scope) if scope.kind == ScopeKind.FUNCTION)

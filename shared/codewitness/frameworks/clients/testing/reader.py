"""What the readers of all test clients share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

from msgspec import Struct

from codewitness.frameworks.terms import HOLE, Term, calls_in, scope_key
from codewitness.graph.facts import ScopeKind
from codewitness.resolve.model import File, Scope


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
        caller = self.file.caller_id(call.at)
        if "/" in url and HOLE not in method:
            place = self.file.path, call.expr.line, functions_around(call)
            self._found[LocalRequest(caller, method.upper(), url, *place, is_test_client=True, application=to)] = None


def functions_around(term: Term) -> tuple[str, ...]:
    around = []
    scope: Scope | None = term.file.scope_of(term.at)
    while scope is not None:
        if scope.kind == ScopeKind.FUNCTION:
            around.append(scope_key(scope))
        scope = scope.parent
    return tuple(around)

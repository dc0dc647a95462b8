"""What the readers of all HTTP clients share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

from msgspec import Struct

from codewitness.frameworks.terms import HOLE, Term, calls_in, scope_key
from codewitness.graph.facts import ScopeKind
from codewitness.graph.url_patterns import joined
from codewitness.resolve.model import File, Scope


class Request(Struct, array_like=True, tag=True, frozen=True):
    caller: str
    method: str
    url: str
    path: str
    within: tuple[str, ...]
    """The keys of the functions around it, from the inside out."""
    is_test_client: bool
    application: str
    """The key of the router that a test client was made for, if known."""


class ClientReader(ABC):
    callees: ClassVar[frozenset[str] | None] = None
    """The names of the calls that it reads, or None for all."""

    def __init__(self, file: File) -> None:
        self.file = file
        self._found: dict[Request, None] = {}

    def read(self) -> list[Request]:
        for call in calls_in(self.file, self.callees):
            self.read_call(call)
        return list(self._found)

    @abstractmethod
    def read_call(self, call: Term) -> None: ...

    def request(self, call: Term, method: str, url: str, *, test: bool = False, to: str = "") -> None:
        caller = self.file.caller_id(call.at)
        if not caller.startswith("Function:") or "/" not in url or HOLE in method:
            return
        around = []
        scope: Scope | None = self.file.scope_of(call.at)
        while scope is not None:
            if scope.kind == ScopeKind.FUNCTION:
                around.append(scope_key(scope))
            scope = scope.parent
        found = Request(caller, method.upper(), url, self.file.path, tuple(around), test, to)
        self._found[found] = None


def under_base(base: str, url: str) -> str:
    """A client's URL, which may be relative to its base."""
    return url if "://" in url else joined(base, url)

"""The types of a standard library's well-known members, through which a project's own types flow.

    sorted: (Iterable<T>) -> list<T>
    list<T>, deque<T>:
        @element @index: T
        pop popleft: () -> T
        map: ((T) -> R) -> list<R>

A line that ends in a colon opens the members of some types. A single capital is a type variable, `Self` the receiver,
`Type<T>` the type T itself, and `?` unknown. `@element`, `@index` and `@await` say what a loop, a subscript and `await`
give. A parameter such as `Iterable<T>` takes T from the elements of whatever is passed.
"""

from __future__ import annotations

import re
from collections import deque
from functools import cached_property

from codewitness.resolve.values import (
    SELF,
    Instance,
    Signature,
    Substitution,
    Type,
    TypeVariable,
    Value,
    join,
    substitute,
)

_TOKEN = re.compile(r"->|[(),<>|]|[^\s(),<>|]+")
_Members = dict[str, Value | None]


class Library:
    def __init__(self, text: str = "") -> None:
        self._text = text

    def has_type(self, name: str) -> bool:
        return name in self._types

    def declared(self, name: str) -> Value | None:
        """The type of a function or variable that is no member."""
        return self._types[""][1].get(name)

    def member(self, receiver: Instance, name: str) -> Value | None:
        entry = self._types.get(receiver.of) if receiver.of and isinstance(receiver.of, str) else None
        if entry is None or (declared := entry[1].get(name)) is None:
            return None
        known: Substitution = dict.fromkeys(entry[0])
        known.update(zip(entry[0], receiver.arguments, strict=False))
        known[SELF] = receiver
        return substitute(declared, known)

    @cached_property
    def _types(self) -> dict[str, tuple[tuple[str, ...], _Members]]:
        types: dict[str, tuple[tuple[str, ...], _Members]] = {"": ((), {})}
        lines = [line for line in self._text.splitlines() if line.strip()]
        margin = min((len(line) - len(line.lstrip()) for line in lines), default=0)
        current: list[_Members] = []
        for line in (line[margin:].rstrip() for line in lines):
            if line.endswith(":"):
                headers = re.findall(r"([^\s,<]+)(?:<([^>]*)>)?", line[:-1])
                current = [types.setdefault(name, (tuple(re.findall(r"\w+", own)), {}))[1] for name, own in headers]
                continue
            names, _, text = line.partition(": ")
            declared = _union(deque(_TOKEN.findall(text)))
            for members in current if line[0].isspace() else [types[""][1]]:
                members.update(dict.fromkeys(names.split(), declared))
        return types


def _union(tokens: deque[str]) -> Value | None:
    found = [_single(tokens)]
    while tokens and tokens[0] == "|":
        tokens.popleft()
        found.append(_single(tokens))
    return join(found)


def _single(tokens: deque[str]) -> Value | None:
    token = tokens.popleft()
    if token == "(":
        parameters = _listed(tokens, ")")
        tokens.popleft()
        return Signature(parameters, _union(tokens))
    if token == "?":
        return None
    if token == SELF or (len(token) == 1 and token.isupper()):
        return TypeVariable(token)
    arguments = _listed(tokens, ">") if tokens and tokens[0] == "<" and tokens.popleft() else ()
    return Type(arguments[0]) if token == "Type" else Instance(token, arguments)


def _listed(tokens: deque[str], closer: str) -> tuple[Value | None, ...]:
    found = []
    while tokens[0] != closer:
        found.append(_union(tokens))
        if tokens[0] == ",":
            tokens.popleft()
    tokens.popleft()
    return tuple(found)

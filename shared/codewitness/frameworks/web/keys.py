"""Names routers, so that all files agree on the name and an edit that only moves a router keeps it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from codewitness.frameworks.terms import Term, scope_key
from codewitness.graph.facts import Op
from codewitness.resolve.model import File, Symbol


class Keys:
    def __init__(self) -> None:
        self._held: dict[File, dict[int | Symbol, str]] = {}

    def of_new(self, call: Term) -> str:
        """Of the router that a call makes."""
        return self._holders(call.file).get(call.at) or f"{call.file.id}@{call.at}"

    def of_parameter(self, function: Symbol, place: int) -> str:
        key = function.id or self._holders(function.file).get(function)
        return f"{key or f'{function.file.id}@{function.definition.body}'}/{place}"

    def of_unseen(self, origin: Term) -> str:
        """Of a router that is known by its type alone."""
        scope = origin.scope
        if origin.op == Op.PARAMETER:
            return self.of_parameter(origin.defined, origin.expr.parts[1])
        if (symbol := origin.symbol) is not None and symbol.label == "Variable" and symbol.id:
            return symbol.id
        if origin.is_call and (function := origin.part(0).function()) is not None:
            return f"{function.id}/result"
        if origin.op == Op.SELF and scope.holder and scope.holder.owner:
            return scope.holder.owner.id
        return origin.variable or f"{scope_key(scope)}/{origin.dotted}"

    def _holders(self, file: File) -> dict[int | Symbol, str]:
        """The variable or result that each call and unnamed function ends up in. Other files have no other way in."""
        if file not in self._held:
            found: dict[int | Symbol, str] = {}
            seen = Counter[str]()
            for name, value in _values(file):
                seen[name] += 1
                for held in _held_by(Term(file, value)):
                    found.setdefault(held, f"{name}#{seen[name]}")
            self._held[file] = found
        return self._held[file]


def _values(file: File) -> Iterator[tuple[str, int]]:
    for binding in file.facts.bindings:
        if file.exprs[binding.value].op in (Op.CALL, Op.NEW, Op.DEFINITION, Op.AWAIT):
            yield f"{scope_key(file.scopes[binding.scope])}/{binding.name}", binding.value
    for function in file.symbols:
        if function.id:
            results = (*function.definition.returns, *function.definition.yields)
            yield from ((f"{function.id}/result", each) for each in results)


def _held_by(value: Term) -> Iterator[int | Symbol]:
    """The function that a value is or wraps, and the call with which its chain of calls starts."""
    value = value.part(0) if value.op == Op.AWAIT else value
    if value.op == Op.DEFINITION:
        yield value.defined
    elif value.is_call and value.part(1).op == Op.DEFINITION:
        yield value.file.symbols[value.part(1).expr.parts[0]]
    while value.is_call and value.receiver.is_call:
        value = value.receiver
    if value.is_call:
        yield value.at

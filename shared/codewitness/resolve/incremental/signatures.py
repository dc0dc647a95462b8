"""The outward face of a top-level name: all that other files can learn through it.

It has no lines and nothing that stays within a function. Two versions with equal faces look the same from outside.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

import msgspec

from codewitness.graph.facts import END, Binding, Op, ScopeKind
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import Meaning, Namespace

EVERYTHING = "*"
"""Stands for what others may use without naming it."""


class Face(NamedTuple):
    shape: list[Any]
    own: set[str]
    """The top-level names of its own file that it depends on."""
    foreign: set[str]
    """The names that it may take from any file."""


class _Nameless(Exception):
    """A value holds something of another file that has no top-level name."""


def faces(file: File, reached: Collection[str]) -> dict[str, Face]:
    """`reached` has the ids of the functions whose results others have read as expressions."""
    file.policy.start_file()
    found = {name: _Tracer(file, reached).trace(bindings) for name, bindings in file.scope.names.items()}
    tracer = _Tracer(file, reached)
    unnamed = [(each.exported, tracer.expr(each.target)) for each in file.facts.imports if each.wildcard]
    attached = [tracer.symbol(symbol) for symbol in file.symbols if symbol.definition.receiver]
    found[EVERYTHING] = tracer.trace(())
    found[EVERYTHING].shape.append((unnamed, attached, file.facts.package, file.policy.outward_notes(file)))
    for name, local in file.policy.export_names(file).items():
        face = found.setdefault(name, Face([], set(), set()))
        face.shape.append(local)
        face.own.add(local)
    return found


class _Tracer:
    """Lists all that can be reached from some bindings, numbered in the order of discovery."""

    def __init__(self, file: File, reached: Collection[str]) -> None:
        self.file = file
        self.reached = reached
        self.numbers: dict[tuple[str, int], int] = {}
        self.queue: list[tuple[Callable[[Any], Any], Any]] = []
        self.face = Face([], set(), set())

    def trace(self, bindings: Iterable[Binding]) -> Face:
        self.face.shape.extend([self.binding(each) for each in bindings])
        # The queue grows while it is read.
        self.face.shape.extend([describe(item) for describe, item in self.queue])
        self.queue.clear()
        return self.face

    def _number(self, key: tuple[str, int], describe: Callable[[Any], Any], item: Any) -> int:
        if key not in self.numbers:
            self.numbers[key] = len(self.numbers)
            self.queue.append((describe, item))
        return self.numbers[key]

    def expr(self, index: int) -> int:
        return self._number(("expr", index), self._describe_expr, index) if index else -1

    def symbol(self, symbol: Symbol) -> int:
        return self._number(("symbol", id(symbol)), self._describe_symbol, symbol)

    def scope(self, scope: Scope | None) -> int:
        return self._number(("scope", id(scope)), self._describe_scope, scope) if scope and scope.parent else -1

    def binding(self, binding: Binding) -> int:
        return self._number(("binding", id(binding)), self._describe_binding, binding)

    def _describe_expr(self, index: int) -> Any:
        expr = self.file.exprs[index]
        self._mention(expr.op, expr.text, expr.parts)
        if expr.op in (Op.DEFINITION, Op.PARAMETER):
            parts = [self.symbol(self.file.symbols[expr.parts[0]]), *expr.parts[1:]]
        else:
            parts = [self.expr(part) for part in expr.parts]
        scope = self.file.scopes[expr.scope]
        seen = self._in_sight(scope, expr.text, index) if expr.op in (Op.NAME, Op.IMPORTED) else None
        return expr.op, expr.text, expr.role, parts, self.scope(scope), seen

    def _mention(self, op: int, text: str, parts: tuple[int, ...]) -> None:
        file = self.file
        if op == Op.NAME:
            self.face.own.add(text)
            if text not in file.scope.names or file.scope.wildcards:
                self.face.foreign.add(text)
        elif op == Op.PARAMETER:
            # A parameter may get its value by name, as from a fixture.
            self.face.foreign.add(file.facts.definitions[parts[0]].parameters[parts[1]].name)
        else:
            self.face.foreign.add(text)

    def _result(self, index: int) -> Any:
        """What a function returns. Callers see the value alone, so an edit that keeps it need not concern them."""
        self.file.policy.meaning(self.file, index)
        settled = self.file.meanings[index]
        if type(settled) is Meaning:
            try:
                return "value", self._value(settled.value)
            except _Nameless:
                pass
        return self.expr(index)

    def _value(self, value: object) -> Any:
        if isinstance(value, Symbol):
            if value.file is self.file:
                return "own", self.symbol(value)
            if value.definition.scope or not value.is_node or value.name not in value.file.scope.names:
                raise _Nameless
            self.face.foreign.add(value.name)
            return value.id
        if isinstance(value, Namespace):
            raise _Nameless
        if isinstance(value, msgspec.Struct):
            return type(value).__name__, self._value(msgspec.structs.astuple(value))
        return [self._value(each) for each in value] if isinstance(value, tuple) else value

    def _in_sight(self, scope: Scope | None, name: str, position: int) -> list[Any]:
        """The bindings of a name around a place, and how each stands to that place."""
        found = []
        while scope is not None:
            for each in scope.names.get(name, ()):
                number = self.binding(each) if scope.parent else -1
                found.append((number, each.position <= position, position < each.until, position < each.reach))
            scope = scope.parent
        return found

    def _describe_binding(self, binding: Binding) -> Any:
        scope = self.file.scopes[binding.scope]
        symbol = self.symbol(self.file.symbols[binding.definition]) if binding.definition >= 0 else -1
        flow = binding.until == 0, binding.until == END, binding.reach == END, binding.exported
        before = [self._in_sight(scope, binding.name, at) for at in (0, binding.position) if binding.narrows]
        return binding.name, self.scope(scope), self.expr(binding.value), self.expr(binding.type), symbol, flow, before

    def _describe_scope(self, scope: Scope) -> Any:
        is_open = scope.kind == ScopeKind.CLASS or (scope.symbol and scope.symbol.definition.kind == "namespace")
        # Of a function's own names, only those that stand for its receiver are read without being mentioned.
        names = [name for name in scope.names if is_open or name.partition(" ")[0] == "this"]
        members = [self.binding(each) for name in names for each in scope.names[name]]
        return scope.kind, self.scope(scope.parent), scope.symbol and self.symbol(scope.symbol), members

    def _describe_symbol(self, symbol: Symbol) -> Any:
        own = symbol.definition
        parameters = [
            (each.name, self.expr(each.type), self.expr(each.default), each.optional, each.variadic)
            for each in own.parameters
        ]
        groups = own.bases, own.interfaces, own.decorators, (own.type, own.receiver, own.context)
        exprs = [[self.expr(index) for index in group] for group in groups]
        result = self.expr if symbol.id in self.reached else self._result
        returns = own.returns if symbol.id in self.reached or not own.type else ()
        exprs += [list(map(result, returns)), list(map(result, own.yields))]
        variables = [self._in_sight(symbol.body, name, END - 1) for name in own.type_parameters]
        scopes = self.scope(symbol.scope), self.scope(symbol.body)
        return symbol.id, own.kind, own.name, own.modifiers, own.type_parameters, variables, parameters, exprs, scopes

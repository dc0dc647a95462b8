"""Which files an edit can affect.

Whatever one file gets from another, it gets by mentioning a top-level name, or a name whose definition mentions it,
and so on. So an edit affects the files that mention a name whose outward face has changed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import msgspec

from codewitness.facts import END, Binding, Op, ScopeKind
from codewitness.resolve.model import File, Scope, Symbol

EVERYTHING = "*"
"""Stands for what others may use without naming it."""
_MAX_NAMES = 200
"""Past this many changed names, linking everything again is as quick as finding out what they affect."""


class Face(NamedTuple):
    """All that other files can learn through one name: no lines, and nothing that stays within a function."""

    shape: list[Any]
    mentions: set[str]


def affected(
    edits: Iterable[tuple[File, File]], encoded: Mapping[str, bytes], load: Callable[[str], File]
) -> set[str] | None:
    """The paths to link again after some files went from one version to another, or None for all."""
    found: dict[str, dict[str, Face]] = {}
    pending: set[str] = set()
    for old, new in edits:
        before, after = faces(old), found.setdefault(new.path, faces(new))
        pending |= {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    changed: set[str] = set()
    while pending:
        changed |= pending
        if EVERYTHING in changed or len(changed) > _MAX_NAMES:
            return None
        spellings = [msgspec.msgpack.encode(name) for name in pending]
        mentioning = [path for path, data in encoded.items() if path not in found and any(map(data.count, spellings))]
        if len(found) + len(mentioning) > max(len(encoded) // 4, 20):
            return None
        found.update({path: faces(load(path)) for path in mentioning})
        users = (
            name for each in found.values() for name, face in each.items() if not pending.isdisjoint(face.mentions)
        )
        pending = set(users) - changed
    return set(found)


def faces(file: File) -> dict[str, Face]:
    found = {}
    for name, bindings in file.scope.names.items():
        found[name] = _Tracer(file).trace(bindings)
    for name, local in file.policy.export_names(file).items():
        own = found.get(name, Face([], set()))
        found[name] = Face([*own.shape, local], own.mentions | {local})
    tracer = _Tracer(file)
    unnamed = [(each.exported, tracer.expr(each.target)) for each in file.facts.imports if each.wildcard]
    attached = [tracer.symbol(symbol) for symbol in file.symbols if symbol.definition.receiver]
    rest, own = tracer.trace(()), found.get(EVERYTHING, Face([], set()))
    shape = [own.shape, rest.shape, unnamed, attached, file.facts.package, file.policy.outward_notes(file)]
    return found | {EVERYTHING: Face(shape, own.mentions | rest.mentions)}


class _Tracer:
    """Lists all that can be reached from some bindings, numbered in the order of discovery."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.numbers: dict[tuple[str, int], int] = {}
        self.queue: list[tuple[Callable[[Any], Any], Any]] = []
        self.mentions: set[str] = set()

    def trace(self, bindings: Iterable[Binding]) -> Face:
        shape: list[Any] = [self.binding(each) for each in bindings]
        # The queue grows while it is read.
        shape += [describe(item) for describe, item in self.queue]
        return Face(shape, self.mentions)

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
        self.mentions.add(expr.text)
        if expr.op in (Op.DEFINITION, Op.PARAMETER):
            parts = [self.symbol(self.file.symbols[expr.parts[0]]), *expr.parts[1:]]
        else:
            parts = [self.expr(part) for part in expr.parts]
        scope = self.file.scopes[expr.scope]
        seen = self._in_sight(scope, expr.text, index) if expr.op in (Op.NAME, Op.IMPORTED) else None
        return expr.op, expr.text, expr.role, parts, self.scope(scope), seen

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
        before = self._in_sight(scope, binding.name, binding.position - 1) if binding.narrows else None
        return binding.name, self.scope(scope), self.expr(binding.value), self.expr(binding.type), symbol, flow, before

    def _describe_scope(self, scope: Scope) -> Any:
        is_open = scope.kind == ScopeKind.CLASS or (scope.symbol and scope.symbol.definition.kind == "namespace")
        # Of a function's own names, only those that stand for its receiver are read without being mentioned.
        names = [name for name in scope.names if is_open or name.partition(".")[0] == "this"]
        members = [self.binding(each) for name in names for each in scope.names[name]]
        return scope.kind, self.scope(scope.parent), scope.symbol and self.symbol(scope.symbol), members

    def _describe_symbol(self, symbol: Symbol) -> Any:
        own = symbol.definition
        self.mentions.update(each.name for each in own.parameters)
        parameters = [
            (each.name, self.expr(each.type), self.expr(each.default), each.optional, each.variadic)
            for each in own.parameters
        ]
        groups = (
            own.bases,
            own.interfaces,
            own.returns,
            own.yields,
            own.decorators,
            (own.type, own.receiver, own.context),
        )
        exprs = [[self.expr(index) for index in group] for group in groups]
        variables = [self._in_sight(symbol.body, name, END - 1) for name in own.type_parameters]
        scopes = self.scope(symbol.scope), self.scope(symbol.body)
        return symbol.id, own.kind, own.name, own.modifiers, own.type_parameters, variables, parameters, exprs, scopes

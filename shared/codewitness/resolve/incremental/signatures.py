"""The outward face of a top-level name: all that other files can learn through it.

It has no lines and nothing that stays within a function. Two versions with equal faces look the same from outside.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from codewitness.graph.facts import END, NAMING_OPS, Binding, Import, Op, ScopeKind
from codewitness.resolve.incremental.uses import EVERYTHING, Name, homes_of, member_name, offering, words_of
from codewitness.resolve.model import File, Scope, Symbol, scopes_around
from codewitness.resolve.values import Functions, Meaning, Namespace, Type, class_of


@dataclass
class Face:
    shape: list[Any] = field(default_factory=list)
    uses: set[Name] = field(default_factory=set, compare=False)
    """The names that it depends on."""
    is_shared: bool = False
    """Whether others may come upon it without going through its file."""
    members: dict[str, list[Any]] = field(default_factory=dict, compare=False)
    """Of a class, the shapes of those that are always spelled. `shape` leaves them out."""


class _Nameless(Exception):
    """A value holds something of another file that has no top-level name."""


def faces(file: File, reached: Collection[str]) -> dict[Name, Face]:
    """`reached` has the ids of the functions whose results others have read as expressions."""
    policy = file.policy
    policy.start_file()
    tracers: dict[str, _Tracer] = defaultdict(lambda: _Tracer(file, reached))
    extensions: dict[Name, _Tracer] = defaultdict(lambda: _Tracer(file, reached))
    shares_names = policy.shares_names(file)
    for scope in filter(_is_top, file.scopes):
        for name, bindings in scope.names.items():
            is_own = any(each.exported or not policy.is_import(file, each) for each in bindings)
            tracers[name].add([tracers[name].binding(each) for each in bindings], is_shared=shares_names and is_own)
        for imported in (file.facts.imports[index] for index in scope.wildcards):
            for name, source in _brought_in(scope, imported):
                shape = source, imported.exported, tracers[name].expr(imported.target)
                tracers[name].add(shape, is_shared=shares_names and imported.exported)
    for symbol in file.symbols:
        for name in policy.other_names(symbol):
            tracers[name].add(tracers[name].symbol(symbol), is_shared=True)
        if (extended := policy.extended_class(symbol)) is not None:
            is_own = extended.file is file
            tracer = tracers[extended.name] if is_own else extensions[Name(extended.file.path, extended.name)]
            tracer.add_extension(symbol)
    for name, local in policy.export_names(file).items():
        tracers[name].add(local)
        tracers[name].face.uses.add(Name(file.path, local))
    for name, note in policy.outward_notes(file).items():
        tracers[name].add(note)
    for name, note in policy.shared_notes(file).items():
        tracers[name].add(note, is_shared=True)
    by_name = extensions | {Name(file.path, name): tracer for name, tracer in tracers.items()}
    return {name: tracer.finish() for name, tracer in by_name.items()}


def _is_top(scope: Scope) -> bool:
    return scope.parent is None or (scope.symbol is not None and scope.symbol.definition.kind == "namespace")


def _brought_in(scope: Scope, imported: Import) -> Iterator[tuple[str, object]]:
    """The names that a wildcard import may bring in, each with where from."""
    policy = scope.file.policy
    source = policy.source_at(scope.file, imported.target)
    body = of.body if isinstance(source, Type) and (of := class_of(source)) else None
    scopes = offering(*source.scopes) if isinstance(source, Namespace) else [body] if body else []
    if imported.exported and source is not None and not scopes:
        yield EVERYTHING, len(scope.wildcards)
    yield from ((name, each.file.path) for each in scopes for name in policy.wildcard_names(each))


def _identity(named: Symbol | Namespace) -> Any:
    return named.name if isinstance(named, Namespace) else named.id or (named.file.path, named.nested_name)


def comparable(value: object, describe: Callable[[Symbol | Namespace], Any] = _identity) -> Any:
    """A value in a form that can be compared with one of another run."""
    if isinstance(value, Symbol | Namespace):
        return describe(value)
    if isinstance(value, msgspec.Struct):
        return type(value).__name__, comparable(msgspec.structs.astuple(value), describe)
    return [comparable(each, describe) for each in value] if isinstance(value, tuple) else value


class _Tracer:
    """Lists all that can be reached from some bindings, numbered in the order of discovery."""

    def __init__(self, file: File, reached: Collection[str]) -> None:
        self.file = file
        self.reached = reached
        self.numbers: dict[tuple[str, int], int] = {}
        self.queue: list[tuple[Callable[[Any], Any], Any]] = []
        self.face = Face()

    def add(self, shape: object, *, is_shared: bool = False) -> None:
        self.face.shape.append(shape)
        self.face.is_shared |= is_shared

    def add_extension(self, symbol: Symbol) -> None:
        if not self.file.policy.is_always_spelled(symbol):
            self.add(self.symbol(symbol))
            return
        apart = _Tracer(self.file, self.reached)
        apart.add(apart.symbol(symbol))
        self.face.members.setdefault(symbol.name, []).append(apart.finish().shape)
        self.face.uses |= apart.face.uses

    def finish(self) -> Face:
        file, policy = self.file, self.file.policy
        if self.face.shape:
            place = file.facts.package, policy.module_name(file), policy.is_test_file(file), file.outline.notes
            # The queue grows while it is read.
            self.face.shape += [place, *(describe(item) for describe, item in self.queue)]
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
        file, expr = self.file, self.file.exprs[index]
        if words := words_of(file, index):
            self.face.uses.update(Name(home, word) for home in {file.path, *homes_of(file, index)} for word in words)
        if expr.op == Op.ATTRIBUTE and isinstance(named := file.policy.value(file, index), Functions):
            methods = filter(file.policy.is_always_spelled, named.symbols)
            self.face.uses.update(member_name(each.file.path, each.name) for each in methods)
        if expr.op in (Op.DEFINITION, Op.PARAMETER):
            parts = [self.symbol(file.symbols[expr.parts[0]]), *expr.parts[1:]]
        else:
            parts = [self.expr(part) for part in expr.parts]
        scope = file.scopes[expr.scope]
        seen = self._in_sight(scope, expr.text, index) if expr.op in (Op.NAME, Op.IMPORTED) else None
        note = file.policy.expression_note(file, index)
        return expr.op, expr.text, expr.role, parts, self.scope(scope), seen, self._meaning(index), note

    def _meaning(self, index: int) -> Any:
        """The same name may mean something else once an import has changed, or leads elsewhere."""
        file, op = self.file, self.file.exprs[index].op
        if op in (Op.IMPORT, Op.IMPORTED):
            source = file.policy.source_at(file, index)
            paths = [each.path for each in source.files] if isinstance(source, Namespace) else []
            return comparable((file.policy.meaning(file, index), source)), paths
        return comparable(file.policy.meaning(file, index)) if op in NAMING_OPS or op == Op.PARAMETER else None

    def _result(self, index: int) -> Any:
        """What a function returns. Callers see the value alone, so an edit that keeps it need not concern them."""
        self.file.policy.meaning(self.file, index)
        settled = self.file.meanings[index]
        if type(settled) is Meaning:
            try:
                return "value", comparable(settled.value, self._follow)
            except _Nameless:
                pass
        return self.expr(index)

    def _follow(self, named: Symbol | Namespace) -> Any:
        if isinstance(named, Namespace):
            raise _Nameless
        if named.file is self.file:
            return "own", self.symbol(named)
        if named.definition.scope or not named.is_node or named.name not in named.file.scope.names:
            raise _Nameless
        self.face.uses.add(Name(named.file.path, named.name))
        return named.id

    def _in_sight(self, start: Scope | None, name: str, position: int) -> list[Any]:
        """The bindings of a name around a place, and how each stands to that place."""
        found = []
        for scope in scopes_around(start):
            for each in scope.names.get(name, ()):
                number = -1 if _is_top(scope) else self.binding(each)
                found.append((number, each.position <= position, position < each.until, position < each.reach))
        return found

    def _describe_binding(self, binding: Binding) -> Any:
        scope = self.file.scopes[binding.scope]
        symbol = self.symbol(self.file.symbols[binding.definition]) if binding.definition >= 0 else -1
        flow = binding.until == 0, binding.until == END, binding.reach == END, binding.exported
        before = [self._in_sight(scope, binding.name, at) for at in (0, binding.position) if binding.narrows]
        return binding.name, self.scope(scope), self.expr(binding.value), self.expr(binding.type), symbol, flow, before

    def _describe_scope(self, scope: Scope) -> Any:
        # Of a function's own names, only those that stand for its receiver are read without being mentioned.
        names = [name for name in scope.names if scope.kind == ScopeKind.CLASS or name.partition(" ")[0] == "this"]
        members = [self.binding(each) for name in names for each in scope.names[name] if not self._is_apart(each)]
        return scope.kind, self.scope(scope.parent), scope.symbol and self.symbol(scope.symbol), members

    def _is_apart(self, binding: Binding) -> bool:
        return binding.definition >= 0 and self.file.policy.is_always_spelled(self.file.symbols[binding.definition])

    def _describe_symbol(self, symbol: Symbol) -> Any:
        own = symbol.definition
        if symbol.label == "Class" or own.kind == "namespace":
            # Another file may add to it.
            self.face.uses.add(Name(self.file.path, symbol.name))
        parameters = [
            (each.name, self.expr(each.type), self.expr(each.default), each.optional, each.variadic)
            for each in own.parameters
        ]
        groups = own.bases, own.interfaces, own.decorators, (own.type, own.receiver, own.context)
        exprs = [[self.expr(index) for index in group] for group in groups]
        result = self.expr if symbol.id in self.reached else self._result
        is_declared = own.type and symbol.label == "Function" and symbol.id not in self.reached
        exprs += [list(map(result, () if is_declared else own.returns)), list(map(result, own.yields))]
        variables = [self._in_sight(symbol.body, name, END - 1) for name in own.type_parameters]
        scopes = self.scope(symbol.scope), self.scope(symbol.body)
        return symbol.id, own.kind, own.name, own.modifiers, own.type_parameters, variables, parameters, exprs, scopes

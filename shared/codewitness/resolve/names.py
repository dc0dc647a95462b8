"""What a name means in a scope or a module: the second layer of a policy."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from codewitness.graph.facts import END, Binding, Op, Role, ScopeKind
from codewitness.resolve.expressions import Expressions
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import (
    UNKNOWN,
    External,
    Functions,
    Instance,
    Meaning,
    Namespace,
    Type,
    TypeVariable,
    Value,
    join,
)

_MAX_ASSIGNMENTS = 12
"""A name that more assignments than this may reach is not followed."""
_MAX_BINDINGS = 300
"""Nor is one that a scope binds more often than this, since each use would read them all."""


class Names(Expressions):
    builtins: ClassVar[frozenset[str]] = frozenset()
    implicit_this: ClassVar[bool] = False
    """Whether a bare name may mean a member of a class around it."""

    def __init__(self) -> None:
        super().__init__()
        self._modules: dict[Scope, Namespace] = {}
        self._exported: dict[tuple[Namespace, str, int], Meaning | None] = {}
        self._imported: dict[tuple[File, int, int], Meaning] = {}
        self._symbols: dict[Symbol, Meaning] = {}
        self._top_level: dict[tuple[Scope, str, int], Meaning | None] = {}

    def start_file(self) -> None:
        super().start_file()
        self._top_level.clear()

    def lookup(self, scope: Scope, name: str, role: int, position: int) -> Meaning | None:
        """Seeks a name from the inside out. Past a function's edge, the code around it may already have ended."""
        inline = True
        while scope.parent is not None:
            kind, bindings, found = scope.kind, scope.names.get(name), None
            if bindings and len(bindings) > _MAX_BINDINGS:
                return UNKNOWN
            if kind == ScopeKind.CLASS:
                found = self.in_class(scope, name, role, position, inline)
            elif bindings:
                found = self.in_scope(scope, name, role, position, inline)
            if found is None and scope.wildcards:
                found = self.in_wildcards(scope, name, role)
            if found is not None:
                return found
            if kind == ScopeKind.FUNCTION:
                inline = False
            scope = scope.parent
        bindings = scope.names.get(name)
        if bindings and (inline or len(bindings) > 1 or bindings[0].narrows):
            return self._at_top_level(scope, name, role, position, inline)
        # Wherever else the file uses this name, it means the same.
        key = scope, name, role
        return self._top_level.get(key) or self.keep_if_settled(
            self._top_level, key, partial(self._at_top_level, scope, name, role, position, inline)
        )

    def _at_top_level(self, scope: Scope, name: str, role: int, position: int, inline: bool) -> Meaning | None:
        bindings = scope.names.get(name, ())
        if len(bindings) > _MAX_BINDINGS:
            return UNKNOWN
        found = self.in_scope(scope, name, role, position, inline) if bindings else None
        return found or self.beyond_file(scope.file, name, role)

    def in_scope(self, scope: Scope, name: str, role: int, position: int, inline: bool) -> Meaning | None:
        """A name that the scope itself binds. A local variable hides others from its declaration on."""
        bindings = self.in_role(scope, scope.names[name], role)
        if scope.kind in (ScopeKind.FUNCTION, ScopeKind.BLOCK):
            variables = [each for each in bindings if each.definition < 0 and not self.is_import(scope.file, each)]
            if variables:
                declared = [each for each in variables if each.position <= position < each.reach]
                bindings = declared[-1:] or [each for each in bindings if each not in variables]
        return self.meaning_of(scope, bindings, role)

    def in_class(self, scope: Scope, name: str, role: int, position: int, inline: bool) -> Meaning | None:
        """A bare name within a class: a type parameter, or a member where `this` is implicit."""
        own = scope.names.get(name)
        if own and own[0].definition >= 0:
            symbol = scope.file.symbols[own[0].definition]
            if symbol.definition.kind == "type_parameter":
                return self.symbol_meaning(symbol)
        if self.implicit_this and (receiver := self.this(scope)) is not None:
            found = self.member(receiver, name, role)
            # An outside base may have any member, which must not hide the names further out.
            if found is not None and (found.symbol is not None or not isinstance(found.value, External)):
                return found
        return None

    def beyond_file(self, file: File, name: str, role: int) -> Meaning | None:
        """A name that no scope of the file binds."""
        package = self.package_of(file)
        found = self.namespace_member(package, name, role) if package else None
        return found or self.in_wildcards(file.scope, name, role) or self.fallback(file, name, role)

    def package_of(self, file: File) -> Namespace | None:
        """The namespace whose names a file sees without importing them."""
        return None

    def fallback(self, file: File, name: str, role: int) -> Meaning | None:
        """A name that nothing in the project declares."""
        return Meaning(self.external(name)) if name in self.builtins else None

    def external(self, name: str) -> Value | None:
        """The value of an outside name. A language may fold its spellings into one."""
        return External(name)

    def in_wildcards(self, scope: Scope, name: str, role: int, exported: bool = False) -> Meaning | None:
        """A name that a wildcard import of the project's own code brings in. An outside one could bring in any."""
        file = scope.file
        for index in self.wildcards_offering(scope, name):
            imported = file.facts.imports[index]
            if exported and not imported.exported:
                continue
            source = self.value(file, imported.target)
            if isinstance(source, Namespace | Type) and self.wildcard_takes(source, name):
                found = self.member(source, name, role)
                if found is not None:
                    return found
        return None

    def wildcards_offering(self, scope: Scope, name: str) -> Sequence[int]:
        """A language may leave out the wildcard imports that it knows to lack the name."""
        return scope.wildcards

    def wildcard_takes(self, source: Namespace | Type, name: str) -> bool:
        return True

    def module(self, scope: Scope, name: str = "") -> Namespace:
        """The namespace that consists of one scope."""
        found = self._modules.get(scope)
        if found is None:
            found = self._modules[scope] = Namespace(name, [scope])
        return found

    def namespace_member(self, namespace: Namespace, name: str, role: int) -> Meaning | None:
        key = namespace, name, role
        found = self._exported.get(key)
        if type(found) is Meaning:
            return found
        return self.once(self._exported, key, lambda: self.exported(namespace, name, role), None)

    def exported(self, namespace: Namespace, name: str, role: int) -> Meaning | None:
        """What a namespace offers to other files under a name."""
        for scope in namespace.scopes:
            if name in scope.names:
                offered = [each for each in scope.names[name] if each.exported or not self.is_import(scope.file, each)]
                if (found := self.meaning_of(scope, self.in_role(scope, offered, role), role)) is not None:
                    return found
        for scope in namespace.scopes:
            if scope.wildcards and (found := self.in_wildcards(scope, name, role, exported=True)) is not None:
                return found
        return self.submodule(namespace, name)

    def submodule(self, namespace: Namespace, name: str) -> Meaning | None:
        return None

    def imported(self, file: File, index: int, role: int) -> Meaning:
        """What an IMPORTED expression means in a role."""
        found = self._imported.get((file, index, role))
        if type(found) is Meaning:
            return found
        return self.once(self._imported, (file, index, role), lambda: self.import_meaning(file, index, role), UNKNOWN)

    def import_meaning(self, file: File, index: int, role: int) -> Meaning:
        expr = file.exprs[index]
        source = self.value(file, expr.parts[0])
        return (source and self.member(source, expr.text, role)) or UNKNOWN

    @staticmethod
    def is_import(file: File, binding: Binding) -> bool:
        return file.exprs[binding.value].op in (Op.IMPORT, Op.IMPORTED)

    def in_role(self, scope: Scope, bindings: Sequence[Binding], role: int) -> Sequence[Binding]:
        """The bindings that fit a use. A variable or function is never a type; otherwise the role only breaks ties."""
        if len(bindings) == 1 and role != Role.TYPE:
            return bindings
        file = scope.file
        wanted = "Function" if role == Role.CALLEE else "Variable" if role == Role.VALUE else "Class"
        fitting = []
        for binding in bindings:
            if binding.definition >= 0:
                label = file.symbols[binding.definition].label or "Class"
            else:
                label = wanted if self.is_import(file, binding) else "Variable"
            if label == wanted:
                fitting.append(binding)
        return fitting if fitting or role == Role.TYPE else bindings

    def meaning_of(self, scope: Scope, bindings: Sequence[Binding], role: int) -> Meaning | None:
        """What a name means, given the bindings that may be in force."""
        file = scope.file
        if len(bindings) == 1:
            return self.binding_meaning(file, bindings[0], role)
        if not bindings:
            return None
        symbols = tuple([file.symbols[each.definition] for each in bindings if each.definition >= 0])
        if len(symbols) == len(bindings) and all(symbol.label == "Function" for symbol in symbols):
            return Meaning(Functions(symbols), next((each for each in symbols if each.is_node), None))
        if len(bindings) > _MAX_ASSIGNMENTS:
            return Meaning(None, symbols[0] if symbols else None)
        return self._any_of([self.binding_meaning(file, binding, role) for binding in bindings])

    @staticmethod
    def _any_of(found: Sequence[Meaning]) -> Meaning:
        symbol = next((each.symbol for each in found if each.symbol), None)
        return Meaning(join([each.value for each in found]), symbol, any(each.inferred for each in found))

    def binding_meaning(self, file: File, binding: Binding, role: int) -> Meaning:
        symbol = file.symbols[binding.definition] if binding.definition >= 0 else None
        if symbol is not None and symbol.label != "Variable":
            return self.symbol_meaning(symbol)
        if binding.type:
            return Meaning(self.type_at(file, binding.type), symbol)
        op = file.exprs[binding.value].op
        if op == Op.IMPORTED:
            return self.imported(file, binding.value, role)
        found = self.meaning(file, binding.value)
        if op == Op.PARAMETER or op == Op.IMPORT:
            return found
        return Meaning(found.value, symbol, True)

    def symbol_meaning(self, symbol: Symbol) -> Meaning:
        """What the name of a class, function, alias, type parameter or namespace means."""
        found = self._symbols.get(symbol)
        if type(found) is Meaning:
            return found
        return self.once(
            self._symbols, symbol, lambda: Meaning(self.symbol_value(symbol), symbol), Meaning(None, symbol)
        )

    def symbol_value(self, symbol: Symbol) -> Value | None:
        definition = symbol.definition
        if symbol.label == "Function":
            return Functions((symbol,))
        if definition.kind == "type_parameter":
            return Type(TypeVariable(symbol.name, self.type_at(symbol.file, definition.type)))
        if definition.kind == "alias" and definition.type:
            return Type(self.type_at(symbol.file, definition.type))
        if definition.kind == "namespace":
            return self.module(body, symbol.name) if (body := symbol.body) else None
        return Type(Instance(symbol))


def reaching(bindings: Sequence[Binding], position: int = END - 1) -> list[Binding]:
    """Where names are assigned again and again: the last binding that has certainly run, and those that may have."""
    found = []
    for binding in reversed(bindings):
        if binding.position <= position < binding.reach:
            found.append(binding)
            if position < binding.until:
                break
    found.reverse()
    return found

"""Rust's rules for names: modules, `use`, shadowing, and separate namespaces for types and values."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

import msgspec

from codewitness.graph.facts import Binding, Expr, Import, Op, Role, ScopeKind
from codewitness.languages.rust.attributes import holds_usually
from codewitness.languages.rust.crates import Crates, Module
from codewitness.languages.rust.forms import ANNOTATION, CONDITIONS
from codewitness.languages.rust.library import PRELUDE, STANDARD, canonical
from codewitness.languages.rust.sketches import Sketches, sketch_of
from codewitness.resolve.model import File, Outline, Scope, Symbol
from codewitness.resolve.policy import Policy
from codewitness.resolve.values import (
    SELF,
    UNKNOWN,
    External,
    Functions,
    Instance,
    Meaning,
    Namespace,
    Type,
    TypeVariable,
    Value,
    class_of,
)

_TEST_PATH = re.compile(r"(^|/)(tests?|benches|testdata)/|(^|/)tests?\.rs$")
_TYPE_KINDS = frozenset({"struct", "enum", "trait", "alias", "namespace", "type_parameter", "associated"})


class RustScoping(Policy):
    separator: ClassVar[str] = "::"

    def __init__(self, manifests: Mapping[str, str]) -> None:
        super().__init__(manifests)
        self._globs: dict[Scope, list[Import]] = {}

    def outline(self, file: File) -> Outline:
        return Outline(details=msgspec.msgpack.encode(sketch_of(file.peek())))

    def prepare(self) -> None:
        self.sketches = Sketches(self.files.values())
        self.crates = Crates(self.sketches.of, self.manifests)

    def module_name(self, file: File) -> str:
        return self.crates.of_file[file].name

    def qualified_name(self, symbol: Symbol) -> str:
        """A method is named after its type, wherever its impl block stands."""
        inner, names = symbol, [symbol.name]
        seen = {symbol}
        while (outer := inner.owner or inner.enclosing()) is not None and outer not in seen:
            seen.add(inner := outer)
            names.append(outer.name)
        return "::".join([self.module_name(inner.file), *filter(None, reversed(names))])

    def is_test_file(self, file: File) -> bool:
        return self.crates.of_file[file].is_test or bool(_TEST_PATH.search(file.path))

    def lookup(self, scope: Scope, name: str, role: int, position: int) -> Meaning | None:
        if role == ANNOTATION:
            return None
        if name == SELF:
            own = self.own_type(scope)
            struct = class_of(own)
            return Meaning(Type(own) if role == Role.TYPE or struct is None else self.constructor(struct, own))
        if role != Role.TYPE and (local := self.local(scope, name, position)) is not None:
            return self.binding_meaning(scope.file, local, role)
        return self.item_in_sight(scope, name, role) or self._beyond_module(scope, name, role)

    def local(self, scope: Scope, name: str, position: int) -> Binding | None:
        """The variable or named closure that a name means. A nested `fn` does not see those around it."""
        while scope.parent is not None and scope.kind in (ScopeKind.BLOCK, ScopeKind.FUNCTION):
            for binding in reversed(scope.names.get(name, ())):
                if not self._is_local(scope.file, binding):
                    return None
                if binding.position <= position:
                    return binding
            if scope.symbol is not None and not scope.symbol.has("closure"):
                break
            scope = scope.parent
        return None

    def _is_local(self, file: File, binding: Binding) -> bool:
        if binding.definition >= 0:
            return file.symbols[binding.definition].has("closure")
        return not self.is_import(file, binding)

    def item_in_sight(self, scope: Scope, name: str, role: int, globs: bool = True) -> Meaning | None:
        """An item or import of the blocks around a place, or of its module."""
        while scope.kind != ScopeKind.MODULE and scope.parent is not None:
            if scope.kind == ScopeKind.CLASS:
                found = self.in_class(scope, name, role, 0, True)
            else:
                found = self._declared(scope, scope.names[name], role) if name in scope.names else None
            if found is None and globs and scope.wildcards:
                found = self._globbed(scope, name, role, set())
            if found is not None:
                return found
            scope = scope.parent
        if globs:
            return self.namespace_member(self.crates.modules[scope], name, role)
        return self._declared(scope, scope.names.get(name, ()), role)

    def _beyond_module(self, scope: Scope, name: str, role: int) -> Meaning | None:
        module = self.crates.module_of(scope)
        if name.startswith("::"):
            at_root = module.package.edition in ("2015", "") and self.namespace_member(module.root, name[2:], role)
            return at_root or (Meaning(self._crate(module, name[2:])) if role == Role.TYPE else None)
        if name in PRELUDE:
            return Meaning(Instance("Option", (None,)) if name == "None" else External(name))
        if role != Role.TYPE or not name[:1].islower():
            return None
        root = module.root.scopes[0]
        renamed = [each for each in root.names.get(name, ()) if root.file.exprs[each.value].text.startswith("extern ")]
        return self._declared(root, renamed, role) or Meaning(self._crate(module, name))

    def _crate(self, user: Module, name: str) -> Value | None:
        return user.root if name == "self" else self.crates.library(user, name) or self.external(name)

    def external(self, name: str) -> Value | None:
        return External(canonical(name))

    def exported(self, namespace: Namespace, name: str, role: int) -> Meaning | None:
        scope = namespace.scopes[0]
        if role == Role.TYPE and name in ("self", "super", "crate"):
            module = self.crates.modules[scope]
            return Meaning({"self": module, "super": module.parent, "crate": module.root}[name])
        return self._declared(scope, scope.names.get(name, ()), role) or self._globbed(scope, name, role, {scope})

    def _declared(self, scope: Scope, bindings: Sequence[Binding], role: int) -> Meaning | None:
        """What the usual build compiles comes first, then items before imports. A function comes with its twins."""
        file = scope.file
        if len(bindings) > 1:
            bindings = sorted(
                bindings, key=lambda each: (not self._is_usual(scope, each.position, each.name), each.definition < 0)
            )
        items = [each for each in bindings if not self._is_local(file, each)]
        for binding in items:
            if binding.definition < 0:
                found = self.imported(file, binding.value, role)
                if found.value is not None or found.symbol is not None:
                    return found
            elif (symbol := file.symbols[binding.definition]).label != "Function":
                if (named := self.item_meaning(symbol, role)) is not None:
                    return named
            elif role != Role.TYPE:
                twins = [file.symbols[each.definition] for each in items if each.definition >= 0]
                return Meaning(Functions(tuple([each for each in twins if each.label == "Function"])), symbol)
        return None

    def _is_usual(self, scope: Scope, place: int, name: str) -> bool:
        conditions = scope.file.facts.notes.get(CONDITIONS.format(place, name), ())
        features = self.crates.module_of(scope).package.features
        return all(holds_usually(each, features) for each in conditions)

    def _taken_from(self, source: Module, name: str, role: int, seen: set[Scope], taker: Module) -> Meaning | None:
        scope = source.scopes[0]
        offered = [each for each in scope.names.get(name, ()) if each.exported or taker.is_within(source)]
        return self._declared(scope, offered, role) or self._globbed(scope, name, role, seen, taker)

    def _globs_of(self, scope: Scope) -> list[Import]:
        """Those of the usual configuration come first."""
        if scope not in self._globs:
            places = sorted(scope.wildcards, key=lambda place: not self._is_usual(scope, place, "*"))
            self._globs[scope] = [scope.file.facts.imports[place] for place in places]
        return self._globs[scope]

    def _globbed(
        self, scope: Scope, name: str, role: int, seen: set[Scope], user: Module | None = None
    ) -> Meaning | None:
        """A name that `use ...::*` brings in. Private names reach only the modules within their own."""
        if not scope.wildcards:
            return None
        module = self.crates.module_of(scope)
        for imported in self._globs_of(scope):
            if user is not None and not imported.exported and not user.is_within(module):
                continue
            source, found = self.imported(scope.file, imported.target, Role.TYPE).value, None
            if isinstance(source, Type) and (enum := class_of(source)) is not None:
                found = self.variant(enum, name, role)
            elif isinstance(source, Module) and (other := source.scopes[0]) not in seen:
                seen.add(other)
                taker = user if user is not None and module.is_within(source) else module
                found = self._taken_from(source, name, role, seen, taker)
            if found is not None:
                return found
        return None

    def item_meaning(self, symbol: Symbol, role: int) -> Meaning | None:
        """What an item's name means, if it is in the namespace of that role."""
        kind = symbol.definition.kind
        if symbol.has("variant") and symbol.owner is not None:
            enum = Instance(symbol.owner)
            return Meaning(Type(enum) if role == Role.TYPE else self.constructor(symbol, enum), symbol)
        if role == Role.TYPE:
            return self.symbol_meaning(symbol) if kind in _TYPE_KINDS else None
        if kind == "struct" and not symbol.has("record"):
            return Meaning(self.constructor(symbol, Instance(symbol)), symbol)
        if kind in ("constant", "variable"):
            declared = self.type_at(symbol.file, symbol.definition.type)
            return Meaning(Instance("LocalKey", (declared,)) if symbol.has("thread_local") else declared, symbol)
        return None

    def variant(self, enum: Symbol, name: str, role: int) -> Meaning | None:
        found = self.named_in(enum.body, name) if enum.definition.kind == "enum" else ()
        return self.item_meaning(found[0], role) if found else None

    @staticmethod
    def constructor(symbol: Symbol, made: Value | None) -> Value | None:
        """A struct or variant as a value."""
        return Functions((symbol,), Type(made)) if symbol.has("tuple") else made

    @staticmethod
    def named_in(body: Scope | None, name: str) -> list[Symbol]:
        """The members of that name in a type, trait or impl block."""
        if body is None or name not in body.names:
            return []
        found = [body.file.symbols[each.definition] for each in body.names[name] if each.definition >= 0]
        return [symbol for symbol in found if symbol.definition.kind != "type_parameter"]

    def symbol_value(self, symbol: Symbol) -> Value | None:
        if symbol.definition.kind == "namespace":
            return self.crates.declared.get(symbol)
        if symbol.definition.kind == "type_parameter":
            return Type(TypeVariable(symbol.name))
        return super().symbol_value(symbol)

    def own_type(self, scope: Scope) -> Value | None:
        """What `Self` means."""
        while scope.parent is not None:
            symbol = scope.symbol
            if symbol is not None and symbol.definition.kind == "extension":
                return self.type_at(symbol.file, symbol.definition.receiver)
            if symbol is not None and symbol.label == "Class":
                own = self.generic_instance(symbol)
                return TypeVariable(SELF, own) if symbol.definition.kind == "trait" else own
            scope = scope.parent
        return None

    @staticmethod
    def generic_instance(symbol: Symbol) -> Instance:
        return Instance(symbol, tuple(map(TypeVariable, symbol.definition.type_parameters)))

    def locate(self, file: File, module: Expr) -> Value | None:
        return self._first_segment(file, module, Role.TYPE).value

    def _first_segment(self, file: File, expr: Expr, role: int) -> Meaning:
        """Where a `use` path starts: at the crate's root in the 2015 edition, and later where it stands."""
        scope, name = file.scopes[expr.scope], expr.text
        module = self.crates.module_of(scope)
        if name.startswith("extern "):
            return Meaning(self._crate(module, name.removeprefix("extern "))) if role == Role.TYPE else UNKNOWN
        if name in STANDARD and name not in module.scopes[0].names:
            return Meaning(self.external(name))
        is_relative = name in ("self", "super", "crate") or name.startswith("::")
        if module.package.edition == "2015" and not is_relative:
            name = f"::{name}"
        found = self.lookup(scope, name, role, 0) or UNKNOWN
        if not module.package.edition and isinstance(found.value, External) and not is_relative:
            return self.item_in_sight(module.root.scopes[0], name, role, globs=False) or found
        return found

    def import_meaning(self, file: File, index: int, role: int) -> Meaning:
        expr = file.exprs[index]
        if expr.op == Op.IMPORT:
            return self._first_segment(file, expr, role)
        head = file.exprs[expr.parts[0]]
        namesakes = file.scopes[expr.scope].names.get(head.text, ()) if head.op == Op.IMPORT else ()
        if role == Role.TYPE and [each.value for each in namesakes] == [index]:
            # In `use anyhow::anyhow`, the first name is not the one being imported.
            return UNKNOWN
        source = self.imported(file, expr.parts[0], Role.TYPE).value
        if isinstance(source, External):
            return Meaning(self.external(f"{source.name}::{expr.text}"))
        if isinstance(source, Namespace):
            return self.namespace_member(source, expr.text, role) or UNKNOWN
        return ((enum := class_of(source)) and self.variant(enum, expr.text, role)) or UNKNOWN

    def import_targets(self, file: File, imported: Import) -> Iterable[File | str]:
        """The module that is named, or else the one that the name is taken from."""
        index = imported.target
        while file.exprs[index].op == Op.IMPORTED:
            if isinstance(found := self.imported(file, index, Role.TYPE).value, Namespace):
                return found.files
            source = self.imported(file, file.exprs[index].parts[0], Role.TYPE).value
            if isinstance(source, External):
                return [self._outside_module(file, index)]
            if isinstance(source, Namespace):
                return source.files
            index = file.exprs[index].parts[0]
        return self.homes(self.imported(file, index, Role.TYPE).value)

    @staticmethod
    def _outside_module(file: File, index: int) -> str:
        """The path as written, up to the first name that is surely no module."""
        expr = file.exprs[index]
        names = [expr.text]
        while expr.parts:
            expr = file.exprs[expr.parts[0]]
            names.insert(0, expr.text.lstrip(":"))
        end = next((place for place, name in enumerate(names) if place and name[:1].isupper()), len(names))
        return "::".join(names[:end])

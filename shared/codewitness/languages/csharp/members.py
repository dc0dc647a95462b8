"""The fields, properties, methods and nested types of C# classes, and the methods that extend them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from codewitness.graph.facts import Role
from codewitness.languages.csharp.dotnet import CATALOG, OBJECT, instances, is_opaque, is_tuple, kind_of
from codewitness.languages.csharp.hierarchy import CSharpHierarchy
from codewitness.languages.csharp.projects import Project
from codewitness.languages.csharp.scoping import namespace_of, spellings
from codewitness.resolve.catalog import CONSTRUCTOR, Method
from codewitness.resolve.model import Scope, Symbol
from codewitness.resolve.nominal import OUTSIDE, holds_own
from codewitness.resolve.values import (
    External,
    Functions,
    Instance,
    Meaning,
    Namespace,
    Type,
    TypeVariable,
    Value,
    substitute,
)

_EXPRESSION = "System.Linq.Expressions.Expression`1"


class _Extender(NamedTuple):
    namespace: str
    holder: Symbol | str | None
    method: Method


def has_same_parameters(one: Method, other: Method) -> bool:
    if len(one.parameters) != len(other.parameters) or len(one.variables) != len(other.variables):
        return False
    renamed = other.filled(dict(zip(other.variables, map(TypeVariable, one.variables), strict=True)))
    return all(map(is_same_type, one.parameters, renamed.parameters))


def is_same_type(one: Value | None, other: Value | None) -> bool:
    """An unknown type may be any."""
    if isinstance(one, Instance) and isinstance(other, Instance):
        if is_opaque(one) and is_opaque(other):
            is_alike = str(one.of).rpartition(".")[2] == str(other.of).rpartition(".")[2]
        else:
            is_alike = one.of == other.of or (is_tuple(one) and is_tuple(other))
        return is_alike and all(map(is_same_type, one.arguments, other.arguments))
    if isinstance(one, TypeVariable) and isinstance(other, TypeVariable):
        return one.name == other.name
    return one is None or other is None


def _is_method(symbol: Symbol) -> bool:
    return symbol.label == "Function" and not symbol.has("property")


class CSharpMembers(CSharpHierarchy):
    def prepare(self) -> None:
        super().prepare()
        self._groups: dict[tuple[Instance, str], list[list[Method]]] = {}

    def own_symbols(self, of: Symbol | str, key: str) -> list[Symbol]:
        found = [(scope, each) for scope in self.member_scopes(of) for each in scope.names.get(key, ())]
        return [scope.file.symbols[binding.definition] for scope, binding in found if binding.definition >= 0]

    def own_methods(self, instance: Instance, name: str) -> list[Method]:
        """The constructor that a class's header stands for, and a delegate's `Invoke`, have the class for an origin."""
        of = instance.of
        if isinstance(of, str):
            found = listed.methods.get(name, []) if (listed := CATALOG.find(of)) else []
        else:
            found = [self.declared(each) for each in self.own_symbols(of, name) if _is_method(each)]
            if name == ("Invoke" if of.has("delegate") else CONSTRUCTOR):
                parts = [scope.symbol for scope in self.member_scopes(of) if scope.symbol]
                found += [self.declared(part) for part in parts if part.has("primary_constructor")]
        known = self.arguments_of(instance) if found else None
        return [method.filled(known) for method in found] if known else found

    def method_groups(self, instance: Instance, name: str) -> list[list[Method]]:
        """A type's methods of one name, by the class that first declares them, the most derived first."""
        return self.once(self._groups, (instance, name), lambda: self._find_groups(instance, name), [])

    def _find_groups(self, instance: Instance, name: str) -> list[list[Method]]:
        groups: list[list[Method]] = []
        overrides: list[Method] = []
        for ancestor in self._searched(instance):
            group = []
            for method in self.own_methods(ancestor, name):
                replacement = next((each for each in overrides if has_same_parameters(each, method)), None)
                if isinstance(method.origin, Symbol) and method.origin.has("override"):
                    overrides += [] if replacement else [method]
                    continue
                if replacement is not None:
                    overrides.remove(replacement)
                group.append(replacement or method)
            groups.append(group)
        return [group for group in (*groups, overrides) if group]

    def _searched(self, instance: Instance) -> list[Instance]:
        """A class does not have the members of its interfaces: it implements them, perhaps explicitly."""
        line = self.ancestors(instance)
        if kind_of(instance.of) != "interface":
            line = [ancestor for ancestor in line if kind_of(ancestor.of) != "interface"]
        return line if instance == OBJECT else [*line, OBJECT]

    def extension_groups(self, scope: Scope, name: str) -> Iterator[list[Method]]:
        """The extension methods that a scope sees, the nearest first."""
        homes = self._extenders(self.project_of[scope.file], name)
        for level in self.levels(scope) if homes else ():
            statics = [each.of for static in level.statics for each in instances(self.type_at(*static))]
            inside = [each.method for each in homes if each.namespace == level.namespace]
            imported = [each.method for each in homes if each.namespace in level.usings or each.holder in statics]
            yield from filter(None, (inside, imported))

    def _extenders(self, project: Project, name: str) -> list[_Extender]:
        symbols = (each for file in self.homes_of.get(f".{name}", ()) for each in file.symbols)
        declared = [each for each in symbols if each.name == name and each.has("extension")]
        own = [each for each in declared if self.reaches(project, each.file)] or declared
        found = [_Extender(namespace_of(each.scope), each.owner, self.declared(each)) for each in own]
        for holder in CATALOG.extenders.get(name, ()):
            methods = [each for each in self.own_methods(Instance(holder), name) if each.is_extension]
            found += [_Extender(holder.rpartition(".")[0], holder, method) for method in methods]
        return found

    def invoked(self, value: Value | None) -> Method | None:
        """What a delegate takes and gives, or the delegate that an expression tree describes."""
        for instance in instances(value):
            if instance.of == _EXPRESSION:
                return self.invoked(instance.arguments[0]) if instance.arguments else None
            if kind_of(instance.of) == "delegate":
                return next(iter(self.own_methods(instance, "Invoke")), None)
        return None

    def member(self, receiver: Value, name: str, role: int) -> Meaning | None:
        if isinstance(receiver, External):
            return Meaning(External(f"{receiver.name}.{name}") if receiver.name else receiver)
        for key, plain_role in spellings(name, role):
            if isinstance(receiver, Namespace):
                found = self.namespace_member(receiver, key, Role.TYPE)
            else:
                found = self.known_member(receiver, key, plain_role)
            if found is not None:
                return found
        if isinstance(receiver, Namespace):
            return Meaning(External(f"{receiver.name}.{name}".removeprefix(".")))
        return self._unlisted_member(receiver, name, role)

    def known_member(self, receiver: Value, name: str, role: int) -> Meaning | None:
        for instance in instances(receiver.instance if isinstance(receiver, Type) else receiver):
            if is_tuple(instance) and (found := _tuple_element(instance, name)) is not None:
                return found
            # A base may be one of the class's own nested types.
            line = [instance] if role == Role.TYPE and self.own_symbols(instance.of, name) else self._searched(instance)
            for ancestor in line:
                found = self._own_member(ancestor, receiver, name, role)
                if found is not None and (ancestor is line[0] or not (found.symbol and found.symbol.has("private"))):
                    return found if role != Role.CALLEE or self._is_invocable(found.value) else None
        return None

    def _is_invocable(self, value: Value | None) -> bool:
        """`list.Count()` passes over the property."""
        return not isinstance(value, Instance) or is_opaque(value) or kind_of(value.of) == "delegate"

    def _own_member(self, holder: Instance, receiver: Value, name: str, role: int) -> Meaning | None:
        if isinstance(holder.of, str):
            return self._listed_member(holder, receiver, name, role)
        symbols = self.own_symbols(holder.of, name)
        first = next((each for each in symbols if role != Role.TYPE or each.label == "Class"), None)
        if first is None:
            is_anonymous = not holder.of.name and role != Role.TYPE
            return self.own_member(holder.of, name, role) if is_anonymous else None
        if first.label == "Class":
            return self.symbol_meaning(first)
        if _is_method(first):
            is_plain = len(symbols) == 1 and role == Role.VALUE
            return Meaning(Functions(tuple(symbols), receiver), first if is_plain else None)
        if kind_of(holder.of) == "enum":
            return Meaning(holder, first)
        return Meaning(substitute(self.type_at(first.file, first.definition.type), self.arguments_of(holder)), first)

    def _listed_member(self, holder: Instance, receiver: Value, name: str, role: int) -> Meaning | None:
        listed = CATALOG.find(holder.of)
        if listed is None:
            return None
        if CATALOG.has_class(nested := f"{holder.of}.{name}"):
            return Meaning(Type(Instance(nested, holder.arguments)))
        if role != Role.TYPE and name in listed.fields:
            return Meaning(substitute(listed.fields[name], self.arguments_of(holder)))
        if role != Role.TYPE and name in listed.methods:
            seen_as = next(iter(instances(receiver.instance if isinstance(receiver, Type) else receiver)))
            return Meaning(External(f"{holder.of}.{name}", seen_as))
        return None

    def _unlisted_member(self, receiver: Value, name: str, role: int) -> Meaning | None:
        """The code compiles, so what is not declared is an outside member, or an extension."""
        holders = instances(receiver.instance if isinstance(receiver, Type) else receiver)
        if not holders:
            return None
        outside = [up for each in holders for up in self._searched(each) if isinstance(up.of, str) and up != OBJECT]
        if role == Role.VALUE:
            return _unlisted_field(receiver, holders[0], outside, name)
        named = f"{outside[0].of}.{name}" if outside and outside[0].of and not is_tuple(outside[0]) else ""
        return Meaning(External(named, holders[0] if role == Role.CALLEE else None))

    def overridden(self, method: Symbol) -> Iterator[Symbol]:
        owner = method.owner
        if owner is None or method.definition.kind != "method":
            return
        explicit = [
            each for base in method.definition.interfaces for each in instances(self.type_at(method.file, base))
        ]
        if explicit:
            yield from self._replaced(method, explicit[0])
            return
        if method.has("override"):
            bases = self._searched(self.superclass(owner))
            yield from next(filter(None, (self._replaced(method, base) for base in bases)), ())
        if method.has("public") and kind_of(owner) != "interface":
            for interface in self._own_interfaces(owner):
                yield from (each for each in self._replaced(method, interface) if not self._is_explicit(owner, each))

    def _own_interfaces(self, symbol: Symbol) -> list[Instance]:
        listed = [base for base in self.bases(symbol) if kind_of(base.of) == "interface"]
        return self.linearize([self.ancestors(base) for base in listed])

    def _is_explicit(self, owner: Symbol, wanted: Symbol) -> bool:
        """Whether a class implements an interface's method explicitly, so that a public namesake does not."""
        return any(wanted in self.overridden(each) for each in self.own_symbols(owner, f".{wanted.name}"))

    def _replaced(self, method: Symbol, base: Instance) -> list[Symbol]:
        own, known = self.declared(method), self.arguments_of(base)
        return [
            other
            for other in self.own_symbols(base.of, method.name)
            if other.label == "Function" and has_same_parameters(own, self.declared(other).filled(known))
        ]


def _unlisted_field(receiver: Value, holder: Instance, outside: list[Instance], name: str) -> Meaning | None:
    """A constant of an enum, the `Value` of what was declared as `T?`, or some field of an outside class."""
    kind = kind_of(holder.of)
    if (kind == "enum" and isinstance(receiver, Type)) or (name == "Value" and kind in ("struct", "enum")):
        return Meaning(holder)
    return Meaning(OUTSIDE) if outside and not any(map(holds_own, outside)) else None


def _tuple_element(instance: Instance, name: str) -> Meaning | None:
    names = str(instance.of).strip("()").split(",")
    for place, (written, value) in enumerate(zip(names, instance.arguments, strict=False), 1):
        if name in (written, f"Item{place}"):
            return Meaning(value)
    return None

"""The fields, methods and nested types of Java classes: declared, inherited, or written by the compiler or Lombok."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from codewitness.graph.facts import Role
from codewitness.languages.java.hierarchy import VOID, JavaHierarchy, erasure, instances, is_interface, is_opaque
from codewitness.languages.java.jdk import JDK, OBJECT
from codewitness.languages.java.libraries import builder_of
from codewitness.resolve.catalog import ARRAY, CONSTRUCTOR, Method
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.nominal import OUTSIDE, filled, holds_own
from codewitness.resolve.values import (
    External,
    Functions,
    Instance,
    Meaning,
    Namespace,
    Signature,
    Type,
    Value,
    substitute,
)

_ACCESSOR = re.compile(r"(get|is|set)([A-Z])(\w*)")
_LOMBOK = {"get": {"Getter", "Data", "Value"}, "is": {"Getter", "Data", "Value"}, "set": {"Setter", "Data"}}


def has_same_parameters(one: Method, other: Method) -> bool:
    return len(one.parameters) == len(other.parameters) and all(map(_erases_alike, one.parameters, other.parameters))


def _erases_alike(one: Value | None, other: Value | None) -> bool:
    one, other = erasure(one), erasure(other)
    if isinstance(one, Instance) and isinstance(other, Instance):
        return one.of == other.of and all(map(_erases_alike, one.arguments, other.arguments))
    return True


class JavaMembers(JavaHierarchy):
    def prepare(self) -> None:
        super().prepare()
        self._methods: dict[tuple[Instance, str], list[Method]] = {}

    def own_methods(self, instance: Instance, name: str) -> list[Method]:
        of = instance.of
        if isinstance(of, str):
            found = declared.methods.get(name, []) if (declared := JDK.find(of)) else []
            if of == ARRAY and name == "clone":
                return [Method(f"{OBJECT.of}.clone", (), instance)]
        else:
            found = [self.declared(symbol) for symbol in self._own_symbols(of, name)]
            found += [each for each in self._written(of, name) if not any(has_same_parameters(each, m) for m in found)]
        known = self.arguments_of(instance) if found else None
        return [method.filled(known) for method in found] if known else found

    def _own_symbols(self, of: Symbol, name: str) -> list[Symbol]:
        body = of.body
        bindings = self.in_role(body, body.names[name], Role.CALLEE) if body and name in body.names else ()
        return [of.file.symbols[binding.definition] for binding in bindings]

    def _written(self, of: Symbol, name: str) -> Iterator[Method]:
        """The methods that have no source. An accessor has its field for an origin."""
        if name == CONSTRUCTOR and of.has("record"):
            yield self.declared(of)._replace(origin="")
        elif of.definition.kind == "enum" and name == "values":
            yield Method("", (), Instance(ARRAY, (Instance(of),)), is_static=True)
        elif of.definition.kind == "enum" and name == "valueOf":
            yield Method("", (Instance(self.string_type),), Instance(of), is_static=True)
        elif of.has("record") and (field := self.own_member(of, name, Role.VALUE)) and field.symbol:
            yield Method(field.symbol, (), field.value)
        else:
            yield from self._written_by_lombok(of, name)

    def _written_by_lombok(self, of: Symbol, name: str) -> Iterator[Method]:
        if name in ("builder", "toBuilder") and self.lombok(of) & {"Builder", "SuperBuilder"}:
            yield Method("", (), builder_of(Instance(of)), is_static=name == "builder")
        elif match := _ACCESSOR.fullmatch(name):
            field = self.own_member(of, match[2].lower() + match[3], Role.VALUE)
            if field and field.symbol and _LOMBOK[match[1]] & (self.lombok(of) | self.lombok(field.symbol)):
                is_setter = match[1] == "set"
                yield Method(field.symbol, (field.value,), VOID) if is_setter else Method(field.symbol, (), field.value)

    def lombok(self, symbol: Symbol) -> set[str]:
        """The simple names of the Lombok annotations on a class or field."""
        file = symbol.file
        if not any(file.exprs[each.target].text.startswith("lombok") for each in file.facts.imports):
            return set()
        return {file.dotted(each).rpartition(".")[2] for each in symbol.definition.decorators}

    def methods_of(self, instance: Instance, name: str) -> list[Method]:
        """The overloads that a type declares or inherits, without those that they override."""
        return self.once(self._methods, (instance, name), lambda: self._find_methods(instance, name), [])

    def _find_methods(self, instance: Instance, name: str) -> list[Method]:
        found = list(self.own_methods(instance, name))
        for ancestor in [*self.ancestors(instance)[1:], OBJECT]:
            for method in self.own_methods(ancestor, name):
                if _is_inherited(method, ancestor):
                    self._inherit(found, method)
        return found

    @staticmethod
    def _inherit(found: list[Method], method: Method) -> None:
        """Where the project and the JDK both leave a method abstract, the language allows either."""
        place = next((place for place, other in enumerate(found) if has_same_parameters(method, other)), None)
        if place is None:
            found.append(method)
        elif found[place].is_abstract and isinstance(found[place].origin, str) and isinstance(method.origin, Symbol):
            found[place] = method

    def inherited(self, order: Sequence[Instance], name: str, role: int) -> Meaning | None:
        for place, ancestor in enumerate(order):
            found = self.own_member(ancestor.of, name, role)
            if found is not None and not (place and found.symbol and found.symbol.has("private")):
                return found
        return None

    def member(self, receiver: Value, name: str, role: int) -> Meaning | None:
        if isinstance(receiver, Namespace):
            return self.namespace_member(receiver, name, Role.TYPE)
        if isinstance(receiver, External):
            return Meaning(self.external(f"{receiver.name}.{name}") if receiver.name else receiver)
        holders = instances(receiver.instance if isinstance(receiver, Type) else receiver)
        for each_role in (role, Role.TYPE) if role == Role.VALUE and isinstance(receiver, Type) else (role,):
            for instance in holders:
                if (found := self.known_member(instance, receiver, name, each_role)) is not None:
                    return found
        return next(filter(None, (self.opaque_member(instance, name, role) for instance in holders)), None)

    def known_member(self, instance: Instance, receiver: Value, name: str, role: int) -> Meaning | None:
        if role not in (Role.VALUE, Role.TYPE):
            return self._method_meaning(instance, receiver, name)
        if isinstance(instance.of, Symbol) and (found := self.class_member(instance.of, name, role)) is not None:
            return self.bound(found, instance, name) if role == Role.VALUE else found
        if role == Role.VALUE and instance.of == ARRAY:
            return Meaning(Instance("int"))
        return self._library_member(instance, name, role)

    def _library_member(self, instance: Instance, name: str, role: int) -> Meaning | None:
        """A field or nested type that comes from the JDK, or the logger that Lombok adds."""
        for ancestor in self.ancestors(instance):
            if (declared := JDK.find(ancestor.of)) is None:
                continue
            if role == Role.TYPE and JDK.has_class(nested := f"{ancestor.of}.{name}"):
                return Meaning(Type(Instance(nested)))
            if role == Role.VALUE and name in declared.fields:
                return Meaning(substitute(declared.fields[name], self.arguments_of(ancestor)))
        if role == Role.VALUE and name == "log" and isinstance(instance.of, Symbol):
            return Meaning(Instance("org.slf4j.Logger")) if "Slf4j" in self.lombok(instance.of) else None
        return None

    def _method_meaning(self, instance: Instance, receiver: Value, name: str) -> Meaning | None:
        """It names no method, since only the arguments settle which overload is meant."""
        methods = self.methods_of(instance, name)
        origins = [method.origin for method in methods]
        if not methods or is_opaque(instance):
            return None
        if symbols := tuple([each for each in origins if isinstance(each, Symbol) and each.label == "Function"]):
            return Meaning(Functions(symbols, receiver))
        first = origins[0]
        if isinstance(first, str) and first:
            return Meaning(External(first, instance))
        written = methods[0]
        return Meaning(Signature(written.parameters, written.result), first if isinstance(first, Symbol) else None)

    def opaque_member(self, instance: Instance, name: str, role: int) -> Meaning | None:
        """A member that can only come from an outside class of which nothing is known."""
        outside = [ancestor for ancestor in self.ancestors(instance) if is_opaque(ancestor)]
        if not outside:
            return None
        if role == Role.VALUE:
            return None if any(map(holds_own, outside)) else Meaning(OUTSIDE)
        dotted = f"{outside[0].of}.{name}" if outside[0].of else ""
        return Meaning(External(dotted, None if role == Role.TYPE else outside[0]))

    def functional_method(self, value: Value | None) -> Method | None:
        """The one abstract method of an interface, which a lambda implements."""
        for instance in instances(value):
            if is_interface(instance.of):
                names = dict.fromkeys(name for each in self.ancestors(instance) for name in _abstract_names(each.of))
                found = [
                    method
                    for name in names
                    for method in self.methods_of(instance, name)
                    if method.is_abstract
                    and not any(has_same_parameters(method, m) for m in self.own_methods(OBJECT, name))
                ]
                if len(found) == 1:
                    return found[0]
        return None

    def overridden(self, method: Symbol) -> Iterator[Symbol]:
        if method.owner and method.definition.kind == "method" and not method.has("static"):
            yield from self._overridden(method, self.self_type(method.owner), set())

    def _overridden(self, symbol: Symbol, of: Instance, seen: set[Symbol]) -> Iterator[Symbol]:
        """The nearest along each line of bases."""
        if isinstance(of.of, str) or of.of in seen:
            return
        seen.add(of.of)
        method, name, file = self.declared(symbol), symbol.name, symbol.file
        for base in filled(self.bases(of.of), self.arguments_of(of)):
            found = [
                other.origin
                for other in self.own_methods(base, name)
                if _is_inherited(other, base) and is_visible(other, file) and has_same_parameters(method, other)
            ]
            yield from (each for each in found if isinstance(each, Symbol) and each.label == "Function")
            if not found:
                yield from self._overridden(symbol, base, seen)


def is_visible(method: Method, file: File) -> bool:
    symbol = method.origin
    if isinstance(symbol, str) or symbol.file is file or symbol.has("public") or symbol.has("protected"):
        return True
    return not symbol.has("private") and symbol.file.facts.package == file.facts.package


def _is_inherited(method: Method, holder: Instance) -> bool:
    is_private = (
        isinstance(method.origin, Symbol) and method.origin.label == "Function" and method.origin.has("private")
    )
    return not is_private and not (method.is_static and is_interface(holder.of))


def _abstract_names(of: Symbol | str) -> list[str]:
    if isinstance(of, Symbol):
        return list(of.body.names) if of.body else []
    declared = JDK.find(of)
    return [name for name, found in declared.methods.items() if any(m.is_abstract for m in found)] if declared else []

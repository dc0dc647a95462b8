"""What Java's expressions give, and which edges its calls make."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from codewitness.graph.facts import Expr, Op, Role, ScopeKind
from codewitness.languages.java.expressions import LABEL_ROLE
from codewitness.languages.java.hierarchy import NUMBERS, instances, is_interface, unboxed
from codewitness.languages.java.inference import JavaInference
from codewitness.languages.java.jdk import OBJECT
from codewitness.languages.java.libraries import library_result
from codewitness.resolve.catalog import ARRAY
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.nominal import OUTSIDE, holds_own
from codewitness.resolve.values import (
    UNBOUND,
    UNKNOWN,
    External,
    Functions,
    Instance,
    Meaning,
    Site,
    Type,
    Value,
    class_of,
    instance_of,
    substitute,
)

if TYPE_CHECKING:
    from codewitness.resolve.builder import GraphBuilder


class JavaPolicy(JavaInference):
    string_type: ClassVar[str] = "java.lang.String"

    def lookup(self, scope: Scope, name: str, role: int, position: int) -> Meaning | None:
        """A name that is no variable may be a type, and one that is no type a package."""
        file = scope.file
        if role == LABEL_ROLE:
            subject, role = self.value(file, file.exprs[position].parts[0]), Role.VALUE
            if subject is not None and (enum := class_of(subject)) and enum.definition.kind == "enum":
                return self.member(subject, name, role)
        found = super().lookup(scope, name, role, position)
        if found is None and role == Role.VALUE:
            found = super().lookup(scope, name, Role.TYPE, position)
        if found is not None:
            return found
        found = self.undeclared_name(file, name, role)
        inherited = (
            next(self._opaque_members(scope, name, role), None) if found is None or role == Role.CALLEE else None
        )
        if found is not None and inherited is not None:
            return Meaning(External(""))
        return found or inherited

    def _opaque_members(self, scope: Scope | None, name: str, role: int) -> Iterator[Meaning]:
        while scope is not None:
            if scope.kind == ScopeKind.CLASS and scope.symbol is not None:
                yield from filter(None, [self.opaque_member(self.self_type(scope.symbol), name, role)])
            scope = scope.parent

    def special(self, file: File, expr: Expr, index: int) -> Meaning:
        if expr.text == "common":
            found = [self.meaning(file, part) for part in expr.parts]
            return Meaning(self.common([each.value for each in found]), None, any(each.inferred for each in found))
        named = self.value(file, expr.parts[0]) if expr.parts else self.this(file.scopes[expr.scope])
        holder = named.instance if isinstance(named, Type) else instance_of(named) or named
        of = class_of(holder)
        if of is None or expr.text == "as":
            return Meaning(holder)
        if expr.parts and expr.text == "super" and is_interface(of):
            return Meaning(self.view(self.this(file.scopes[expr.scope]), of))
        instance = self.self_type(of) if expr.text.startswith("this") else self.superclass(of)
        return Meaning(Type(instance) if expr.text.endswith("()") else instance)

    def element(self, iterable: Value) -> Value | None:
        seen = self.view(iterable, ARRAY) or self.view(iterable, "java.lang.Iterable")
        if seen is None:
            return None if holds_own(iterable) else OUTSIDE
        return next(iter(seen.arguments), None)

    def item(self, source: Value, place: int) -> Value | None:
        """A component of a record."""
        record = class_of(source)
        components = self.declared(record).parameters[place:] if record else ()
        return substitute(components[0], self.arguments_of(instances(source)[0])) if components else None

    def operate(self, file: File, expr: Expr) -> Value | None:
        operands = [unboxed(self.value(file, part)) for part in expr.parts]
        names = [each.of if isinstance(each, Instance) else "" for each in operands]
        if expr.text == "+" and self.string_type in names:
            return Instance(self.string_type)
        if "boolean" in names:
            return Instance("boolean")
        if expr.text in ("<<", ">>", ">>>"):
            del names[1]
        if not all(name in NUMBERS or name == "char" for name in names):
            return OUTSIDE
        return Instance(next((name for name in ("double", "float", "long") if name in names), "int"))

    def call_meaning(self, file: File, expr: Expr, index: int) -> Meaning:
        callee = self.meaning(file, expr.parts[0])
        if (choice := self.choice(file, index)) is not None:
            return Meaning(self.result(file, index, choice), None, callee.inferred)
        if expr.op == Op.NEW:
            return Meaning(instance_of(callee.value))
        if not isinstance(callee.value, External):
            return UNKNOWN
        receiver = callee.value.receiver
        if receiver and (known := library_result(receiver, file.facts.callee_name(index), len(expr.parts) - 1)):
            return Meaning(known, None, callee.inferred)
        # Outside code can give one of the project's types only by being generic.
        given = [self.value(file, each) for each in expr.parts[1:]]
        given += [callee.value.receiver or OUTSIDE, *callee.value.arguments]
        return UNKNOWN if any(map(holds_own, given)) else Meaning(OUTSIDE, None, callee.inferred)

    def site(self, file: File, index: int) -> Site | None:
        call = file.exprs[index]
        if call.op == Op.CALL and file.exprs[call.parts[0]].role == Role.TYPE:
            return None
        callee, choice = self.meaning(file, call.parts[0]), self.choice(file, index)
        made = class_of(callee.value) if call.op == Op.NEW else None
        classes = (made,) if made else ()
        if choice is None:
            return Site(classes=classes) if made else self._outside_site(callee, file.facts.callee_name(index))
        origin, is_inferred = choice.method.origin, callee.inferred or not choice.is_certain
        if isinstance(origin, Symbol) and origin.label == "Function":
            return Site((origin,), classes, (), is_inferred)
        if isinstance(origin, Symbol) or not origin or (origin == OBJECT.of and call.op == Op.CALL):
            return Site(classes=classes) if made else None
        return Site(externals=(origin,), inferred=is_inferred)

    def _outside_site(self, callee: Meaning, name: str) -> Site:
        value = callee.value
        if isinstance(value, Functions):
            members = (self.opaque_member(each, name, Role.CALLEE) for each in instances(value.receiver))
            value = next((found.value for found in members if found), None)
        if isinstance(value, Type) and isinstance(value.instance, Instance) and isinstance(value.instance.of, str):
            value = External(value.instance.of)
        return Site(externals=(value.name,), inferred=callee.inferred) if isinstance(value, External) else UNBOUND

    def link_more(self, graph: GraphBuilder, file: File) -> None:
        """A method reference uses the overload that its place asks for."""
        for reference in (symbol for symbol in file.symbols if symbol.has("reference")):
            method = self.referenced(reference, self.asked_of(reference))
            if method is not None and isinstance(method.origin, Symbol):
                target = reference.definition.returns[0]
                graph.edge("REFERENCES", file.caller_id(target), method.origin.id, file.exprs[target].line)

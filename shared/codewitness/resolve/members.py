"""Classes, their ancestors and their members: the third layer of a policy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from codewitness.graph.facts import Binding, ScopeKind
from codewitness.resolve.model import Scope, Symbol
from codewitness.resolve.names import Names
from codewitness.resolve.values import (
    SELF,
    External,
    Functions,
    Instance,
    Meaning,
    Namespace,
    Signature,
    Substitution,
    Super,
    Type,
    TypeVariable,
    Union,
    Value,
    concrete,
    is_generic,
    join,
    options,
    substitute,
)


class Members(Names):
    root_type: ClassVar[str] = "Object"
    root_members: ClassVar[frozenset[str]] = frozenset()
    """What every object has, though no class of the project declares it."""
    separator: ClassVar[str] = "."
    """Joins the parts of a qualified name."""

    def __init__(self) -> None:
        super().__init__()
        self.foreign_scopes: dict[str, list[Scope]] = {}
        """Members that the project adds to outside types."""
        self.conclusions: dict[tuple[object, Symbol], Any] = {}
        """A table for `once`, where the frameworks keep what they have worked out about a definition."""
        self._bases: dict[Symbol, list[Instance]] = {}
        self._orders: dict[Symbol, list[Instance]] = {}
        self._members: dict[tuple[Symbol, str, int], Meaning | None] = {}

    def attach(self, symbol: Symbol) -> None:
        """Gives a method or an extension block, declared apart from its type and not bound there, to that type."""
        target = concrete(self.type_at(symbol.file, symbol.definition.receiver))
        if isinstance(target, Instance):
            self.attach_to(target.of, symbol)

    def attach_to(self, target: Symbol | str, symbol: Symbol) -> None:
        self._attributes.clear()
        scope = symbol.body if symbol.definition.kind == "extension" else None
        if scope is None:
            scope = Scope(symbol.file, ScopeKind.CLASS, symbol.scope, None)
            index = symbol.file.symbols.index(symbol)
            scope.names[symbol.name] = [Binding(symbol.definition.scope, symbol.name, 0, definition=index)]
        if isinstance(target, str):
            self.foreign_scopes.setdefault(target, []).append(scope)
            return
        target.attached += (scope,)
        self._members.clear()
        for member in self.declared_in(scope):
            member.owner = target

    @staticmethod
    def declared_in(scope: Scope) -> list[Symbol]:
        indices = [binding.definition for bindings in scope.names.values() for binding in bindings]
        return [scope.file.symbols[index] for index in dict.fromkeys(indices) if index >= 0]

    def member_scopes(self, of: Symbol | str) -> Sequence[Scope]:
        """The scopes that hold a type's own members."""
        if isinstance(of, str):
            return self.foreign_scopes.get(of, ())
        return (body, *of.attached) if (body := of.body) else of.attached

    def type_parameters(self, symbol: Symbol) -> tuple[str, ...]:
        return symbol.definition.type_parameters

    def self_type(self, symbol: Symbol) -> Value | None:
        """The receiver within a class, an extension block or a method that names its receiver."""
        if symbol.definition.receiver:
            return TypeVariable(SELF, self.type_at(symbol.file, symbol.definition.receiver))
        return TypeVariable(SELF, Instance(symbol, tuple(map(TypeVariable, self.type_parameters(symbol)))))

    def this(self, scope: Scope) -> Value | None:
        current: Scope | None = scope
        while current is not None:
            symbol = current.symbol
            if symbol is not None and (current.kind == ScopeKind.CLASS or symbol.definition.receiver):
                return self.self_type(symbol)
            current = current.parent
        return None

    def declared_bases(self, symbol: Symbol) -> Iterator[tuple[str, Symbol, int]]:
        """The edge that each base of a class makes, with the definition that names it and the expression there."""
        for part in (symbol, *(scope.symbol for scope in symbol.attached if scope.symbol)):
            yield from (("INHERITS_FROM", part, base) for base in part.definition.bases)
            yield from (("IMPLEMENTS", part, base) for base in part.definition.interfaces)

    def bases(self, symbol: Symbol) -> list[Instance]:
        """The direct bases from which a class takes members."""
        return self.once(self._bases, symbol, lambda: self._find_bases(symbol), [])

    def _find_bases(self, symbol: Symbol) -> list[Instance]:
        found = [self.type_at(part.file, base) for _, part, base in self.declared_bases(symbol)]
        return [
            base for value in found for base in options(value) if isinstance(base, Instance) and base.of is not symbol
        ]

    def order(self, symbol: Symbol) -> list[Instance]:
        """The class and its ancestors, in the order in which members are sought, in terms of its type parameters."""
        found = self._orders.get(symbol)
        if type(found) is list:
            return found
        return self.once(self._orders, symbol, lambda: self.find_order(symbol), [Instance(symbol)])

    def find_order(self, symbol: Symbol) -> list[Instance]:
        lines = [[each for each in self.ancestors(base) if each.of is not symbol] for base in self.bases(symbol)]
        return [Instance(symbol, tuple(map(TypeVariable, self.type_parameters(symbol)))), *self.linearize(lines)]

    def linearize(self, lines: list[list[Instance]]) -> list[Instance]:
        """Merges the orders of the direct bases: depth first, unless the language says otherwise."""
        found: dict[Symbol | str, Instance] = {}
        for line in lines:
            for ancestor in line:
                found.setdefault(ancestor.of, ancestor)
        return list(found.values())

    def ancestors(self, instance: Instance) -> list[Instance]:
        """The order of an instance's class, with its type arguments filled in."""
        if isinstance(instance.of, str):
            return [instance]
        order = self.order(instance.of)
        if not order[0].arguments:
            return order
        known = self.arguments_of(instance)
        return [Instance(each.of, tuple([substitute(part, known) for part in each.arguments])) for each in order]

    def arguments_of(self, instance: Instance) -> Substitution:
        names = () if isinstance(instance.of, str) else self.type_parameters(instance.of)
        known: Substitution = dict.fromkeys(names)
        known.update(zip(names, instance.arguments, strict=False))
        return known

    def view(self, value: Value | None, of: Symbol | str) -> Instance | None:
        """A value as an instance of one of its ancestors, or None if that is not one."""
        instance = concrete(value)
        if not isinstance(instance, Instance):
            return None
        return instance if instance.of == of else next((up for up in self.ancestors(instance) if up.of == of), None)

    def narrowed(self, before: Value | None, tested: Value | None) -> Value | None:
        """A value that passed a type test. It keeps what was known of it where that says more."""
        found: list[Value | None] = []
        for wanted in options(tested):
            kept = [each for each in options(before) if isinstance(wanted, Instance) and self.view(each, wanted.of)]
            found += kept or [wanted]
        return join(found)

    def member(self, receiver: Value, name: str, role: int) -> Meaning | None:
        """What `receiver.name` means, or None if the receiver is not known to have such a member."""
        value = concrete(receiver)
        if isinstance(value, Instance):
            return self.instance_member(value, receiver, name, role)
        if isinstance(value, Namespace):
            return self.namespace_member(value, name, role)
        if isinstance(value, External):
            return self.external_member(value, name)
        if isinstance(value, Type):
            return self.static_member(value, name, role)
        if isinstance(value, Super):
            return self.bound(self.inherited(self.order(value.of)[1:], name, role), value.receiver, name)
        if isinstance(value, Union):
            found = [each for option in value.options if (each := self.member(option, name, role))]
            symbol = next((each.symbol for each in found if each.symbol), None)
            inferred = any(each.inferred for each in found)
            return Meaning(join([each.value for each in found]), symbol, inferred) if found else None
        return None

    def instance_member(self, instance: Instance, receiver: Value, name: str, role: int) -> Meaning | None:
        if isinstance(instance.of, str):
            found = self.own_member(instance.of, name, role) if self.foreign_scopes else None
            return self.bound(found, receiver, name) if found else self.foreign_member(instance, name)
        return self.bound(self.class_member(instance.of, name, role), receiver, name)

    def static_member(self, of: Type, name: str, role: int) -> Meaning | None:
        """A member reached through a type, not through a value of it."""
        instance = concrete(of.instance)
        if isinstance(instance, Union):
            return self.member(Union(tuple(map(Type, instance.options))), name, role)
        return self.instance_member(instance, of, name, role) if isinstance(instance, Instance) else None

    def external_member(self, value: External, name: str) -> Meaning | None:
        if value.receiver is not None:
            # A field of an outside object may hold anything, the project's own objects too.
            return None
        dotted = f"{value.name}{self.separator}{name}" if value.name else ""
        declared = self.library.declared(dotted)
        return Meaning(self.external(dotted) if declared is None or isinstance(declared, Signature) else declared)

    def foreign_member(self, instance: Instance, name: str) -> Meaning | None:
        """A member of an outside type."""
        declared = self.library.member(instance, name)
        if declared is not None and not isinstance(declared, Signature):
            return Meaning(declared)
        return Meaning(External(f"{instance.of}{self.separator}{name}" if instance.of else "", instance))

    def class_member(self, symbol: Symbol, name: str, role: int) -> Meaning | None:
        """A member that the project declares for a class or its ancestors, not yet bound to a receiver."""
        key = symbol, name, role
        found = self._members.get(key)
        if type(found) is Meaning:
            return found
        return self.once(self._members, key, lambda: self.inherited(self.order(symbol), name, role), None)

    def inherited(self, order: Sequence[Instance], name: str, role: int) -> Meaning | None:
        """The first member of that name along an order of classes."""
        for ancestor in order:
            if (found := self.own_member(ancestor.of, name, role)) is not None:
                return found
        return None

    def own_member(self, of: Symbol | str, name: str, role: int) -> Meaning | None:
        found: Meaning | None = None
        for scope in self.member_scopes(of):
            if name in scope.names:
                more = self.meaning_of(scope, self.member_bindings(scope, scope.names[name], role), role)
                if found is None:
                    found = more
                elif more and isinstance(found.value, Functions) and isinstance(more.value, Functions):
                    found = Meaning(Functions(found.value.symbols + more.value.symbols), found.symbol)
        return found

    def member_bindings(self, scope: Scope, bindings: Sequence[Binding], role: int) -> Sequence[Binding]:
        return self.in_role(scope, bindings, role)

    def bound(self, found: Meaning | None, receiver: Value | None, name: str) -> Meaning | None:
        """A class's member as seen through a receiver. One that the project does not declare may be an outside one."""
        if found is None:
            return self.undeclared_member(receiver, name)
        value = found.value
        if isinstance(value, Functions):
            first = value.symbols[0]
            if "property" in first.definition.modifiers:
                return self.property_meaning(first, receiver)
            if first.owner is not None and value.receiver is None:
                return Meaning(Functions(value.symbols, receiver), found.symbol, found.inferred)
        elif found.symbol is not None and is_generic(value):
            return Meaning(substitute(value, self.seen_through(found.symbol, receiver)), found.symbol, found.inferred)
        return found

    def undeclared_member(self, receiver: Value | None, name: str) -> Meaning | None:
        instance = concrete(receiver.instance if isinstance(receiver, Type) else receiver)
        if not isinstance(instance, Instance):
            return None
        outside = [ancestor for ancestor in self.ancestors(instance) if isinstance(ancestor.of, str)]
        if outside:
            return self.foreign_member(next((up for up in outside if self.library.member(up, name)), outside[0]), name)
        return self.foreign_member(Instance(self.root_type), name) if name in self.root_members else None

    def property_meaning(self, getter: Symbol, receiver: Value | None) -> Meaning:
        result = self.result_of(getter)
        value = result.value
        if is_generic(value):
            value = substitute(value, self.seen_through(getter, receiver))
        return Meaning(value, getter, result.inferred)

    def seen_through(self, member: Symbol, receiver: Value | None) -> Substitution:
        """What `Self` and the type parameters of a member's class stand for, given the receiver."""
        instance = receiver.instance if isinstance(receiver, Type) else receiver
        if instance is None:
            return {}
        known: Substitution = {}
        apart = member if member.definition.receiver else member.scope.symbol
        if apart is not None and apart.definition.receiver:
            pattern = self.type_at(apart.file, apart.definition.receiver)
            self.unify(pattern, instance, known)
        elif member.owner is not None and (seen := self.view(instance, member.owner)):
            known = self.arguments_of(seen)
        known[SELF] = instance
        return known

    def unify(self, pattern: Value | None, actual: Value | None, known: Substitution) -> None:
        """Learns what the type variables in `pattern` stand for, from a value that fits it."""
        if pattern is None or actual is None or self.is_too_deep():
            return
        self.depth += 1
        if isinstance(pattern, TypeVariable):
            if known.get(pattern.name) is None:
                known[pattern.name] = actual
        elif isinstance(pattern, Union):
            # A bare variable would take the whole value from a more telling option.
            for option in sorted(pattern.options, key=lambda each: isinstance(each, TypeVariable)):
                self.unify(option, actual, known)
        elif isinstance(pattern, Type):
            self.unify(pattern.instance, Instance(actual.name) if isinstance(actual, External) else None, known)
            self.unify(pattern.instance, actual.instance if isinstance(actual, Type) else None, known)
        elif is_generic(pattern):
            for option in options(actual):
                self._unify_parts(pattern, option, known)
        self.depth -= 1

    def _unify_parts(self, pattern: Value, actual: Value, known: Substitution) -> None:
        if isinstance(pattern, Instance) and (seen := self.view(actual, pattern.of)):
            for part, given in zip(pattern.arguments, seen.arguments, strict=False):
                self.unify(part, given, known)
        elif (wanted := self.signature_of(pattern)) is not None:
            if is_generic(wanted.result):
                self.unify(wanted.result, self.returned_by(actual), known)
        elif isinstance(pattern, Instance) and isinstance(pattern.of, str):
            if len(pattern.arguments) == 1:
                self.unify(pattern.arguments[0], self.element(actual) or self.well_known(actual, "@await"), known)
            elif isinstance(actual, Instance) and len(actual.arguments) == len(pattern.arguments):
                for part, given in zip(pattern.arguments, actual.arguments, strict=True):
                    self.unify(part, given, known)

    def signature_of(self, value: Value | None) -> Signature | None:
        """A type as the type of a function, as a lambda passed for it sees it. The library calls this `@call`."""
        for option in options(concrete(value)):
            found = option if isinstance(option, Signature) else self.well_known(option, "@call")
            if isinstance(found, Signature):
                return found
        return None

    def result_of(self, function: Symbol) -> Meaning:
        """What a function returns, in terms of its type variables."""
        definition = function.definition
        if definition.type:
            return Meaning(self.type_at(function.file, definition.type))
        return Meaning(join([self.value(function.file, each) for each in definition.returns]), None, True)

    def returned_by(self, callee: Value) -> Value | None:
        """What calling a value gives, whatever the arguments."""
        if isinstance(callee, Functions):
            function = callee.symbols[0]
            return substitute(self.result_of(function).value, self.seen_through(function, callee.receiver))
        if isinstance(callee, Type):
            return callee.instance
        return signature.result if (signature := self.signature_of(callee)) else None

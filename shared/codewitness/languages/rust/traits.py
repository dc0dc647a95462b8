"""Impl blocks, bounds and associated types.

A type variable carries no bounds of its own: as in the compiler, they are those in force where it is used.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

from codewitness.graph.facts import Role
from codewitness.languages.rust.forms import ALL_OF, EQUALS, HIDDEN, QUALIFIED, WHERE
from codewitness.languages.rust.library import ADAPTORS, ITERATORS, LIBRARY, MARKERS, full_name, last_name
from codewitness.languages.rust.scoping import RustScoping
from codewitness.languages.rust.types import OUTSIDE, Solution, arguments_in, fits, is_outside, is_trait, merge, plain
from codewitness.resolve.library import Library
from codewitness.resolve.model import Scope, Symbol
from codewitness.resolve.values import (
    SELF,
    TUPLE,
    Functions,
    Instance,
    Meaning,
    Signature,
    Type,
    TypeVariable,
    Value,
    class_of,
    is_generic,
    substitute,
)

_MAX_DEPTH = 8
"""How far types, dereferences and the conditions of impl blocks are followed."""
_MAX_TRAITS = 64


class Impl(NamedTuple):
    block: Symbol
    body: Scope
    target: Value
    trait: Instance | None


class RustTraits(RustScoping):
    library: ClassVar[Library] = LIBRARY
    _nesting = 0

    # This layer and the next know no impl blocks, until `RustImpls` overrides the methods that find them.

    def impl_of(self, block: Symbol | None) -> Impl | None:
        return None

    def impls_of(self, of: Symbol | str) -> Sequence[Impl]:
        """The blocks for a type, whatever its arguments."""
        return ()

    def blankets(self, name: str) -> Sequence[Impl]:
        """At least those for any type whose trait, or one of whose members, has this name."""
        return ()

    def base_edges(self, symbol: Symbol) -> Iterator[tuple[str, Symbol | str]]:
        for label, part, index in self.declared_bases(symbol):
            base = self.type_at(part.file, index)
            if isinstance(base, Instance) and not part.has("overload"):
                if isinstance(base.of, str):
                    yield label, full_name(base.of)
                elif base.of is not symbol and is_trait(base):
                    yield label, base.of

    def overridden(self, method: Symbol) -> Iterator[Symbol]:
        impl = self.impl_of(method.scope.symbol)
        if impl is not None and impl.trait is not None and isinstance(impl.trait.of, Symbol):
            declared = self.named_in(impl.trait.of.body, method.name)
            yield from (each for each in declared if each.label == "Function" and each.is_node)

    def apply(self, generic: Meaning, arguments: tuple[Value | None, ...]) -> Value | None:
        """Arguments that are left out take their defaults."""
        symbol = generic.symbol
        if symbol is not None and symbol.label == "Class" and (body := symbol.body) is not None:
            for name in symbol.definition.type_parameters[len(arguments) :]:
                default = symbol.file.symbols[body.names[name][0].definition].definition.type
                known = dict(zip(symbol.definition.type_parameters, arguments, strict=False))
                arguments += (substitute(self.type_at(symbol.file, default), known),)
        return super().apply(generic, arguments)

    def bounds(self, name: str, scope: Scope | None) -> list[Value | None]:
        found, key = [], WHERE + name
        while scope is not None:
            found += [self.type_at(scope.file, each.type) for each in scope.names.get(key, ())]
            scope = scope.parent
        return found

    def traits_of(self, value: Value | None, scope: Scope) -> list[Instance | Signature]:
        """The traits that a type variable, `dyn` or `impl` type stands for, with their supertraits."""
        pending: list[Value | None] = [value]
        if isinstance(value, TypeVariable):
            pending = [*self.bounds(value.name, scope), value.bound]
        found: list[Instance | Signature] = []
        while pending and len(found) < _MAX_TRAITS:
            each = pending.pop(0)
            if isinstance(each, Instance) and each.of in (ALL_OF, HIDDEN):
                pending += each.arguments if each.of == ALL_OF else ()
            elif isinstance(each, Instance | Signature) and each not in found:
                found.append(each)
                if isinstance(each, Instance) and isinstance(trait := each.of, Symbol):
                    known = self.arguments_of(each) | {SELF: value}
                    above = [self.type_at(trait.file, base) for base in trait.definition.bases]
                    pending += [substitute(base, known) for base in above + self.bounds(SELF, trait.body)]
        return found

    def impls_for(self, value: Value) -> list[Impl]:
        """The blocks that are written for a type, blanket ones aside."""
        if not isinstance(value, Instance):
            return []
        return [impl for impl in self.impls_of(value.of) if fits(impl.target, value)]

    def derives(self, value: Value, trait: Symbol | str) -> bool:
        of = value.of if isinstance(value, Instance) else ""
        derived = [self.type_at(of.file, each) for each in of.definition.interfaces] if isinstance(of, Symbol) else ()
        return Instance(trait) in derived

    def solve_impl(self, impl: Impl, value: Value, scope: Scope) -> Solution:
        solution = Solution({SELF: value}, impl.body, scope)
        self.learn(impl.target, value, solution)
        return solution

    def applies(self, impl: Impl, value: Value, scope: Scope) -> bool | None:
        """Whether a type meets the bounds of a block. None where that cannot be told."""
        if self._nesting > 2:
            return None
        self._nesting += 1
        known = self.solve_impl(impl, value, scope).known
        verdicts = [
            self._satisfies(known.get(name), bound, scope)
            for name in impl.block.definition.type_parameters
            for listed in self.bounds(name, impl.body)
            for bound in (listed.arguments if isinstance(listed, Instance) and listed.of == ALL_OF else (listed,))
        ]
        self._nesting -= 1
        return False if False in verdicts else None if None in verdicts else True

    def _satisfies(self, value: Value | None, bound: Value | None, scope: Scope) -> bool | None:
        if value is None or bound is None:
            return None
        if not isinstance(bound, Instance):
            is_callable = isinstance(value, Functions) or self.call_signature(value, scope) is not None
            return is_callable or (None if value == OUTSIDE else False)
        if bound.of in MARKERS or self.as_trait(value, bound.of, scope) or self.derives(value, bound.of):
            return True
        if isinstance(bound.of, str):
            return (bound.of in ("Iterator", "IntoIterator") and self.is_iterator(value, scope)) or None
        return self._has_by_blanket(value, bound.of, scope)

    def _has_by_blanket(self, value: Value, trait: Symbol, scope: Scope) -> bool | None:
        blankets = [each for each in self.blankets(trait.name) if each.trait and each.trait.of is trait]
        verdicts = [self.applies(each, value, scope) for each in blankets]
        if True in verdicts:
            return True
        return None if None in verdicts else False

    def as_trait(self, value: Value, trait: Symbol | str, scope: Scope) -> Instance | None:
        """A trait with the type arguments that it has for a type, if the type is known to have it."""
        if is_trait(value):
            return next(
                (up for up in self.traits_of(value, scope) if isinstance(up, Instance) and up.of == trait), None
            )
        found = [impl for impl in self.impls_for(value) if impl.trait and impl.trait.of == trait]
        if len(found) == 1 and found[0].trait and found[0].trait.arguments and self._nesting <= _MAX_DEPTH:
            self._nesting += 1
            filled = self.fill(found[0].trait, self.solve_impl(found[0], value, scope))
            self._nesting -= 1
            return filled if isinstance(filled, Instance) else None
        return Instance(trait) if found else None

    def is_iterator(self, value: Value, scope: Scope) -> bool:
        traits = [*self.traits_of(value, scope), *(impl.trait for impl in self.impls_for(value))]
        return any(
            isinstance(up, Instance) and isinstance(up.of, str) and last_name(up.of) in ITERATORS for up in traits
        )

    def associated(self, value: Value | None, name: str, scope: Scope) -> Value | None:
        """The type `value::name`."""
        if value is None or self._nesting > _MAX_DEPTH:
            return None
        trait = None
        if isinstance(value, Instance) and value.of == QUALIFIED:
            value, trait = value.arguments
        self._nesting += 1
        value = plain(value)
        if value is None:
            found = None
        elif name == "IntoIter" and not any(name in impl.body.names for impl in self.impls_for(value)):
            found = self.iterator_of(value, scope)
        elif is_trait(value):
            found = self._of_bounds(value, name, scope)
        else:
            found = self._of_impls(value, name, trait, scope) or self._of_outside(value, name, scope)
        self._nesting -= 1
        return found

    def _of_bounds(self, value: Value, name: str, scope: Scope) -> Value | None:
        declared = None
        for trait in self.traits_of(value, scope):
            if not isinstance(trait, Instance):
                continue
            if (given := _bound_to(trait, name)) is not None:
                return given
            for symbol in self.named_in(trait.of.body, name) if isinstance(trait.of, Symbol) else ():
                solution = Solution(self.arguments_of(trait) | {SELF: value}, None, scope)
                declared = declared or self.fill(self.type_at(symbol.file, symbol.definition.type), solution)
        if isinstance(value, TypeVariable):
            return TypeVariable(f"{value.name}::{name}", declared)
        return declared

    def _of_impls(self, value: Value, name: str, trait: Value | None, scope: Scope) -> Value | None:
        impls = [impl for impl in self.impls_for(value) if name in impl.body.names]
        impls = impls or [
            each for each in self.blankets(name) if self.named_in(each.body, name) and self.applies(each, value, scope)
        ]
        found = [
            self.fill(self.type_at(symbol.file, symbol.definition.type), self.solve_impl(impl, value, scope))
            for impl in impls
            if not isinstance(trait, Instance) or (impl.trait and impl.trait.of == trait.of)
            for symbol in self.named_in(impl.body, name)
        ]
        return found[0] if found and all(each == found[0] for each in found) else None

    def _of_outside(self, value: Value, name: str, scope: Scope) -> Value | None:
        if not isinstance(value, Instance) or not isinstance(value.of, str):
            return None
        if (given := _bound_to(value, name)) is not None:
            return given
        kind, arguments = last_name(value.of), arguments_in(value)
        if kind == "SmallVec" and arguments:
            arguments = (self.associated(arguments[0], "Item", scope),)
        if (declared := self.library.member(Instance(kind, arguments), f"@{name}")) is not None:
            return declared
        if name != "Item" or not arguments:
            return None
        return self._item_of(value.of, arguments, scope)

    def _item_of(self, iterator: str, arguments: tuple[Value | None, ...], scope: Scope) -> Value | None:
        """What one of the standard library's iterators yields."""
        kind = last_name(iterator)
        if kind in ("Iter", "IterMut", "IntoIter", "Drain"):
            return Instance(TUPLE, arguments[:2]) if "map" in iterator and arguments[1:] else arguments[0]
        first = self.associated(arguments[0], "Item", scope)
        if kind == "Enumerate":
            return Instance(TUPLE, (Instance("usize"), first))
        if kind == "Zip":
            return Instance(TUPLE, (first, self.associated(arguments[-1], "Item", scope)))
        if kind == "Flatten":
            return self.associated(first, "Item", scope)
        return first if kind in ADAPTORS or kind in ("Box", "Rc", "Arc") else None

    def dereferenced(self, value: Value, scope: Scope) -> Value | None:
        if is_outside(value) or self.as_trait(value, "Deref", scope) or self.as_trait(value, "DerefMut", scope):
            return plain(self.associated(value, "Target", scope))
        return None

    def steps(self, value: Value | None, scope: Scope) -> Iterator[Value]:
        """A type and all that it dereferences to."""
        value = plain(value)
        for _ in range(_MAX_DEPTH):
            if value is None:
                return
            yield value
            value = self.dereferenced(value, scope)

    def item_of(self, iterable: Value | None, scope: Scope) -> Value | None:
        """What a loop or a slice pattern takes from a value."""
        return next(filter(None, (self.associated(step, "Item", scope) for step in self.steps(iterable, scope))), None)

    def iterator_of(self, iterable: Value, scope: Scope) -> Value:
        """What `into_iter` gives."""
        is_own = class_of(iterable) is not None and self.is_iterator(iterable, scope)
        return iterable if is_own else Instance("Iterator", (self.item_of(iterable, scope),))

    def call_signature(self, value: Value | None, scope: Scope) -> Signature | None:
        """The `Fn` type that a value has, behind any pointers."""
        traits = (trait for step in self.steps(value, scope) for trait in self.traits_of(step, scope))
        return next((each for each in traits if isinstance(each, Signature)), None)

    def result_of_calling(self, value: Value, scope: Scope) -> Value | None:
        signature = self.call_signature(value, scope)
        return signature.result if signature else None

    def fill(self, value: Value | None, solution: Solution, depth: int = 0) -> Value | None:
        """A declared type with its variables replaced by what they stand for. The others become unknown."""
        if depth > _MAX_DEPTH:
            return None
        if isinstance(value, TypeVariable):
            base, _, name = value.name.rpartition("::")
            whole = self.fill(TypeVariable(base), solution, depth + 1) if base else None
            return self.associated(whole, name, solution.scope) or solution.known.get(value.name)
        if isinstance(value, Instance) and value.arguments:
            return Instance(value.of, tuple([self.fill(each, solution, depth + 1) for each in value.arguments]))
        if isinstance(value, Signature):
            result, *parameters = [self.fill(each, solution, depth + 1) for each in (value.result, *value.parameters)]
            return Signature(tuple(parameters), result)
        return value

    def learn(self, pattern: Value | None, actual: Value | None, solution: Solution) -> None:
        """Learns what the variables of a declared type stand for, from a value of that type."""
        if actual is None or self._nesting > _MAX_DEPTH or not is_generic(pattern):
            return
        self._nesting += 1
        if isinstance(pattern, TypeVariable):
            before = solution.known.get(pattern.name)
            solution.known[pattern.name] = merge(before, actual)
            for bound in self.bounds(pattern.name, solution.home) if before is None else ():
                self.learn(bound, actual, solution)
        elif isinstance(pattern, Signature) and is_generic(pattern.result):
            # A closure's body is inferred in its own right, whatever led to it.
            nesting, self._nesting = self._nesting, 0
            result = self.result_of_calling(actual, solution.scope)
            self._nesting = nesting
            self.learn(pattern.result, result, solution)
        elif isinstance(pattern, Instance):
            for part, given in self._corresponding(pattern, actual, solution.scope):
                self.learn(part, given, solution)
        self._nesting -= 1

    def _corresponding(
        self, pattern: Instance, actual: Value, scope: Scope
    ) -> Iterator[tuple[Value | None, Value | None]]:
        if pattern.of == ALL_OF:
            yield from ((each, actual) for each in pattern.arguments)
            return
        for each in pattern.arguments:
            if isinstance(each, Instance) and isinstance(each.of, str) and each.of.startswith(EQUALS):
                yield each.arguments[0], self.associated(actual, each.of[1:], scope)
        if not (arguments := arguments_in(pattern)):
            return
        if pattern.of in ("IntoIterator", "Future"):
            yield arguments[0], self.associated(actual, "Output" if pattern.of == "Future" else "Item", scope)
            return
        for step in self.steps(actual, scope):
            is_same = isinstance(step, Instance) and step.of == pattern.of
            if isinstance(seen := step if is_same else self.as_trait(step, pattern.of, scope), Instance):
                yield from zip(arguments, arguments_in(seen), strict=False)
                return

    def type_member(self, head: Type, name: str, scope: Scope, is_self: bool) -> Meaning | None:
        """`Type::name` in the role of a type: a variant with named fields, or an associated type."""
        value = head.instance
        if (enum := class_of(value)) is not None and (variant := self.variant(enum, name, Role.TYPE)) is not None:
            return variant
        impl = self.impl_around(scope) if is_self else None
        for symbol in self.named_in(impl.body, name) if impl else ():
            return Meaning(Type(self.type_at(symbol.file, symbol.definition.type)))
        return Meaning(Type(self.associated(value, name, scope)))

    def impl_around(self, scope: Scope | None) -> Impl | None:
        while scope is not None and not (scope.symbol and scope.symbol.definition.receiver):
            scope = scope.parent
        return self.impl_of(scope.symbol) if scope else None


def _bound_to(trait: Instance, name: str) -> Value | None:
    """The X of `Trait<name = X>`."""
    given = (each for each in trait.arguments if isinstance(each, Instance) and each.of == EQUALS + name)
    return next((each.arguments[0] for each in given), None)

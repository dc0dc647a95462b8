"""What `value.name` and `Type::name` mean: at each dereference inherent methods come first, then those of traits."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from codewitness.graph.facts import Expr, Op, Role
from codewitness.languages.rust.forms import QUALIFIED
from codewitness.languages.rust.library import ANY, DERIVED_METHODS, PRELUDE_TRAITS, PRIMITIVES, last_name
from codewitness.languages.rust.traits import Impl, RustTraits
from codewitness.languages.rust.types import (
    OUTSIDE,
    Solution,
    arguments_in,
    fits,
    is_foreign,
    is_outside,
    is_trait,
    name_of,
    plain,
)
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import (
    SELF,
    TUPLE,
    UNKNOWN,
    External,
    Functions,
    Instance,
    Meaning,
    Namespace,
    Type,
    Value,
    class_of,
)


def takes_self(function: Symbol) -> bool:
    return any(each.name == "self" for each in function.definition.parameters[:1])


class RustMethods(RustTraits):
    def __init__(self, manifests: Mapping[str, str]) -> None:
        super().__init__(manifests)
        self._offering: dict[tuple[Symbol | str, str, bool], list[Impl]] = {}

    def _attribute(self, file: File, expr: Expr, index: int) -> Meaning:
        head, scope = file.exprs[expr.parts[0]], file.scopes[expr.scope]
        source = self.meaning(file, expr.parts[0])
        if head.role == Role.TYPE and source.symbol is not None and source.symbol.definition.kind == "alias":
            source = Meaning(self.apply(source, (None,) * len(source.symbol.definition.type_parameters)))
        if source.value is None:
            return UNKNOWN
        if head.role == Role.TYPE:
            found = self._in_path(source.value, expr, scope, head.op == Op.NAME and head.text == SELF)
        elif expr.role == Role.CALLEE:
            found = self.method(source.value, expr.text, scope)
        else:
            found = self.field(source.value, expr.text, scope)
        return Meaning(found.value, found.symbol, source.inferred) if found else UNKNOWN

    def _in_path(self, head: Value, expr: Expr, scope: Scope, is_self: bool) -> Meaning | None:
        name = expr.text
        if isinstance(head, Namespace):
            return self.namespace_member(head, name, expr.role)
        if isinstance(head, External):
            is_type = head.name in PRIMITIVES or last_name(head.name)[:1].isupper()
            if not head.arguments and (not is_type or expr.role == Role.TYPE):
                return Meaning(self.external(f"{head.name}::{name}"))
            head = Type(Instance(head.name, head.arguments))
        if not isinstance(head, Type) or (value := head.instance) is None:
            return None
        if expr.role == Role.TYPE:
            return self.type_member(head, name, scope, is_self)
        if isinstance(value, Instance) and value.of == QUALIFIED:
            return self.through_trait(value.arguments[0], value.arguments[1], name, scope)
        if (enum := class_of(value)) is not None and (variant := self.variant(enum, name, Role.VALUE)) is not None:
            return Meaning(self.constructor(variant.symbol or enum, value), variant.symbol)
        return self._on(value, name, scope, is_path=True) or self._otherwise([value], name, scope, is_path=True)

    def field(self, value: Value, name: str, scope: Scope) -> Meaning | None:
        for step in self.steps(value, scope):
            if not isinstance(step, Instance):
                continue
            if step.of == TUPLE and name.isdecimal():
                return Meaning(self.item(step, int(name)) if len(name) < 4 else None)
            struct = step.of
            if isinstance(struct, Symbol):
                for declared in struct.definition.parameters:
                    if declared.name == name:
                        solution = Solution(self.arguments_of(step), None, scope)
                        node = next(iter(self.named_in(struct.body, name)), None)
                        return Meaning(self.fill(self.type_at(struct.file, declared.type), solution), node)
            elif last_name(struct).startswith("Range") and step.arguments:
                return Meaning(step.arguments[0])
        return Meaning(OUTSIDE) if is_foreign(value) else None

    def method(self, value: Value, name: str, scope: Scope) -> Meaning | None:
        steps = []
        for step in self.steps(value, scope):
            if (found := self._on(step, name, scope, is_path=False)) is not None:
                return found
            steps.append(step)
        return self._otherwise(steps, name, scope, is_path=False) if steps else None

    def through_trait(self, value: Value | None, trait: Value | None, name: str, scope: Scope) -> Meaning | None:
        """`<Type as Trait>::name`."""
        if not isinstance(trait, Instance):
            return None
        if value is not None and not is_trait(value):
            impls = self._impls_of_trait(value, trait, scope)
            if found := [member for each in impls for member in self._offered(each, name, is_path=True)]:
                return self._bound(found, value, scope, is_path=True)
        if isinstance(trait.of, str):
            return Meaning(External(f"{trait.of}::{name}" if trait.of else ""))
        found = self.named_in(trait.of.body, name)
        return self._bound(found, value or trait, scope, is_path=True) if found else None

    def _impls_of_trait(self, value: Value, trait: Instance, scope: Scope) -> list[Impl]:
        """The type's own, or else the blanket ones. One with just these type arguments wins."""

        def of_trait(impls: Iterable[Impl]) -> list[Impl]:
            return [each for each in impls if each.trait and each.trait.of == trait.of]

        impls = [each for each in of_trait(self.impls_for(value)) if fits(each.trait, trait)]
        if not impls:
            blankets = of_trait(self.blankets(name_of(trait.of)))
            impls = [each for each in blankets if self.applies(each, value, scope) is not False]
        exact = [each for each in impls if trait.arguments and each.trait == trait]
        return exact or impls

    def _on(self, value: Value, name: str, scope: Scope, is_path: bool) -> Meaning | None:
        """A member of the type itself, with no dereference."""
        bounds = self.traits_of(value, scope) if is_trait(value) else []
        views: list[Value] = [each for each in bounds if isinstance(each, Instance)] or [value]
        impls = [impl for view in views for impl in self._impls_with(view, name, is_path)]
        if found := self._inherent(impls, bounds, name, is_path):
            return self._bound(found, value, scope, is_path)
        known = None if is_path else self._in_library(views, value, name, scope)
        return (
            (known if is_outside(value) else None)
            or self._among(impls, value, name, scope, is_path)
            or known
            or (None if is_path else self._standard_derived(views, value, name))
            or self._of_blanket(value, name, scope, is_path)
        )

    def _impls_with(self, value: Value, name: str, is_path: bool) -> list[Impl]:
        """A type such as `Vec` may have hundreds of blocks, of which few offer any one name."""
        if not isinstance(value, Instance):
            return []
        key = value.of, name, is_path
        if key not in self._offering:
            self._offering[key] = [impl for impl in self.impls_of(value.of) if self._offered(impl, name, is_path)]
        return [impl for impl in self._offering[key] if fits(impl.target, value)]

    def _standard_derived(self, views: list[Value], value: Value, name: str) -> Meaning | None:
        """`clone` and its kin. The guard of a lock has none, and leaves the call to what it points to."""
        trait = DERIVED_METHODS.get(name, "")
        names = [view.of for view in views if isinstance(view, Instance) and isinstance(view.of, str)]
        has_it = trait in names or (is_outside(value) and not names[0].endswith(("Guard", "Ref", "RefMut")))
        return self._outside(trait, name, value, is_path=False) if trait and has_it else None

    def _of_blanket(self, value: Value, name: str, scope: Scope, is_path: bool) -> Meaning | None:
        blankets = [impl for impl in self._blankets_with(name, scope, is_path) if self.applies(impl, value, scope)]
        return self._among(blankets, value, name, scope, is_path) if blankets else None

    def _inherent(self, impls: list[Impl], bounds: Iterable[Value], name: str, is_path: bool) -> list[Symbol]:
        """The members of blocks with no trait. For a trait object, those of its traits count as such."""
        found = [member for impl in impls if impl.trait is None for member in self._offered(impl, name, is_path)]
        for trait in filter(None, map(class_of, bounds)):
            found = found or self._callable(trait.body, name, is_path)
        return found

    def _among(self, impls: list[Impl], value: Value, name: str, scope: Scope, is_path: bool) -> Meaning | None:
        """Picks from the blocks of traits, and from `derive`, by which of the traits are in scope."""
        derived = DERIVED_METHODS.get(name, "")
        visible = [each for each in impls if each.trait and self._is_visible(each.trait.of, scope)]
        if derived and not visible and self.derives(value, derived):
            return self._outside(derived, name, value, is_path)
        is_own = class_of(value) is not None
        return self._from_impls(impls if is_own and not visible else visible, value, name, scope, is_path)

    def _from_impls(self, impls: list[Impl], value: Value, name: str, scope: Scope, is_path: bool) -> Meaning | None:
        fitting = [each for each in impls if self.applies(each, value, scope) is not False]
        found = [member for impl in fitting for member in self._offered(impl, name, is_path)]
        if found == [scope.holder] and class_of(value) is None and not is_trait(value) and is_foreign(value):
            # A trait's method that calls its own name on an outside type hands over to an inherent method.
            return None
        return self._bound(found, value, scope, is_path) if found else None

    def _otherwise(self, steps: list[Value], name: str, scope: Scope, is_path: bool) -> Meaning | None:
        """A member that no step surely has: that of a blanket impl, or an outside one."""
        last = steps[-1]
        if isinstance(last, Instance) and not self._is_known_to_the_end(last):
            return self._outside(last.of, name, last, is_path) if is_path and isinstance(last.of, str) else None
        if last == OUTSIDE and (self.extends_outside_types(name) or self._blankets_with(name, scope, is_path)):
            return None
        for step in reversed(steps):
            blankets = self._blankets_with(name, scope, is_path)
            if (found := self._among(blankets, step, name, scope, is_path)) is not None and found.symbol is not None:
                return found
        return self._of_a_library(steps, name, scope, is_path)

    def _of_a_library(self, steps: list[Value], name: str, scope: Scope, is_path: bool) -> Meaning | None:
        last = steps[-1]
        if name == "into_iter" and not is_path:
            return self._outside("IntoIterator", name, self.iterator_of(steps[0], scope), is_path)
        if isinstance(last, Instance) and isinstance(last.of, str) and not is_trait(last):
            return self._outside(last.of, name, last if is_path or steps[1:] else steps[0], is_path)
        traits = self.traits_of(last, scope) if is_trait(last) else [each.trait for each in self.impls_for(last)]
        may_be_provided = any(isinstance(each, Instance) and isinstance(each.of, str) for each in traits)
        if self.library.member(Instance(ANY), f"::{name}" if is_path else name) or (may_be_provided and is_trait(last)):
            return self._outside("", name, last, is_path)
        return None

    def _is_known_to_the_end(self, last: Instance) -> bool:
        """False for a pointer to something unknown."""
        if isinstance(last.of, Symbol):
            return True
        return self.library.member(Instance(last_name(last.of), (OUTSIDE,)), "@Target") != OUTSIDE

    @staticmethod
    def _outside(owner: Symbol | str, name: str, value: Value, is_path: bool) -> Meaning:
        """An outside member that no entry of the library is known to declare. Its receiver wraps the type."""
        return Meaning(External(f"{owner}::{name}", Instance("::" if is_path else ANY, (value,))))

    def _in_library(self, views: list[Value], value: Value, name: str, scope: Scope) -> Meaning | None:
        """A method that the library declares for an outside type, for outside traits, or for iterators."""
        for view in views:
            if isinstance(view, Instance) and isinstance(view.of, str) and view.of != "Iterator":
                arguments = arguments_in(view)
                for kind in dict.fromkeys((view.of, last_name(view.of))):
                    if self.library.member(Instance(kind), name) is not None:
                        return Meaning(External(f"{view.of}::{name}", Instance(kind, arguments), ()))
        if self.library.member(Instance("Iterator"), name) is not None and self.is_iterator(value, scope):
            return Meaning(External(f"Iterator::{name}", Instance("Iterator", (self.item_of(value, scope),))))
        return None

    def _offered(self, impl: Impl, name: str, is_path: bool) -> list[Symbol]:
        """A block's own member, or else the default of its trait."""
        trait = impl.trait.of if impl.trait else ""
        own = self._callable(impl.body, name, is_path)
        return own or (self._callable(trait.body, name, is_path) if isinstance(trait, Symbol) else [])

    def _callable(self, body: Scope | None, name: str, is_path: bool) -> list[Symbol]:
        return [each for each in self.named_in(body, name) if each.label and (is_path or takes_self(each))]

    def _blankets_with(self, name: str, scope: Scope, is_path: bool) -> list[Impl]:
        offering = [each for each in self.blankets(name) if self._offered(each, name, is_path)]
        return [each for each in offering if each.trait and self._is_visible(each.trait.of, scope)]

    def _bound(self, members: list[Symbol], value: Value, scope: Scope, is_path: bool) -> Meaning:
        first = members[0]
        if first.label == "Function":
            symbols = tuple(dict.fromkeys(members))
            return Meaning(Functions(symbols, Type(value) if is_path else value), first if len(symbols) == 1 else None)
        declared = self.type_at(first.file, first.definition.type)
        return Meaning(self.fill(declared, self.solve_member(first, value, scope)), first)

    def solve_member(self, member: Symbol, value: Value | None, scope: Scope) -> Solution:
        """What `Self` and the type parameters around a member stand for, given the type that it was reached through."""
        solution, holder = Solution({SELF: value}, member.body or member.scope, scope), member.scope.symbol
        if (impl := self.impl_of(holder)) is not None:
            self.learn(impl.target, value, solution)
        elif holder is not None and (value := plain(value)) is not None and holder.definition.kind == "trait":
            solution.known.update(self.arguments_of(self.as_trait(value, holder, scope) or OUTSIDE))
        return solution

    def _is_visible(self, trait: Symbol | str, scope: Scope) -> bool:
        """Whether a trait's methods can be called from a place."""
        around = self.impl_around(scope)
        if trait in PRELUDE_TRAITS or (around and around.trait and around.trait.of == trait):
            return True
        found = self.item_in_sight(scope, name_of(trait), Role.TYPE)
        is_in_sight = found is not None and (found.symbol is trait or found.value == External(str(trait)))
        return is_in_sight or self.first_renamer(trait) is not None

    def first_renamer(self, named: Symbol | str) -> File | None:
        """The first file that imports something under another name, as in `use Trait as _`."""
        return None

    def extends_outside_types(self, method: str) -> bool:
        """Whether one of the project's traits gives outside types a method of this name."""
        return False

"""What Java and C# have in common: every type is declared, and a catalog lists those of the platform."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import ClassVar, Final

from codewitness.resolve.catalog import ARRAY, Catalog, Method
from codewitness.resolve.model import Symbol
from codewitness.resolve.policy import Policy
from codewitness.resolve.values import (
    External,
    Instance,
    Substitution,
    TypeVariable,
    Value,
    instance_of,
    options,
    substitute,
)

NULL: Final = Instance("null")
OUTSIDE: Final = Instance("")
"""A value of some type that is not the project's."""


class Fit(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


def instances(value: Value | None, root: Instance) -> list[Instance]:
    """The classes whose members a value has: several for a type variable with several bounds."""
    if isinstance(value, Instance):
        return [value]
    if isinstance(value, TypeVariable):
        return instances(value.bound, root) or [root]
    return [each for option in options(value) if option is not value for each in instances(option, root)]


def holds_own(value: Value | None) -> bool:
    """Whether one of the project's types may be part of a value's type."""
    if isinstance(value, Instance):
        return isinstance(value.of, Symbol) or any(map(holds_own, value.arguments))
    return not isinstance(value, External)


def is_open(value: Value | None) -> bool:
    """Whether a type is a variable that a call has yet to settle."""
    return isinstance(value, TypeVariable) and value.name.startswith("?")


def open_names(value: Value | None) -> list[str]:
    """The variables in a type that a call has yet to settle."""
    if isinstance(value, TypeVariable):
        return [value.name] if is_open(value) else []
    return [name for each in value.arguments for name in open_names(each)] if isinstance(value, Instance) else []


def settled(value: Value | None, known: Substitution) -> Value | None:
    """A variable that nothing settles stands for its bound."""
    for _ in range(2):
        if names := open_names(value):
            value = substitute(value, dict.fromkeys(names) | known)
    return value


def filled(types: Sequence[Instance], known: Substitution) -> list[Instance]:
    return [Instance(each.of, tuple([substitute(part, known) for part in each.arguments])) for each in types]


class NominalPolicy(Policy):
    """The extractor puts the type parameters of a class into a scope around its body."""

    catalog: ClassVar[Catalog]
    root: ClassVar[Instance]
    """The class that all others extend."""
    rest_type: ClassVar[str] = ARRAY
    links_files_apart: ClassVar[bool] = True

    def prepare(self) -> None:
        self.reached.update(self.files)
        self._self_types: dict[Symbol, Instance] = {}
        self._listed_orders: dict[str, list[Instance]] = {}
        self._declared: dict[Symbol, Method] = {}

    def variables_of(self, symbol: Symbol) -> list[TypeVariable]:
        """The type parameters of a class or method, with their bounds."""
        body = symbol.body
        if body is None or not symbol.definition.type_parameters:
            return []
        scope = body.parent if symbol.label == "Class" and body.parent else body
        declared = [each for each in self.declared_in(scope) if each.definition.kind == "type_parameter"]
        found = [instance_of(self.symbol_meaning(each).value) for each in declared]
        return [
            value if isinstance(value, TypeVariable) else TypeVariable(each.name)
            for each, value in zip(declared, found, strict=True)
        ]

    def open_variables(self, symbol: Symbol) -> Substitution:
        """Marks type parameters as those that a call settles, so that they cannot clash with the caller's."""
        variables = self.variables_of(symbol)
        plain: Substitution = {each.name: TypeVariable(f"?{each.name}") for each in variables}
        return {each.name: TypeVariable(f"?{each.name}", substitute(each.bound, plain)) for each in variables}

    def self_type(self, symbol: Symbol) -> Instance:
        return self.once(
            self._self_types, symbol, lambda: Instance(symbol, tuple(self.variables_of(symbol))), Instance(symbol)
        )

    def arguments_of(self, instance: Instance) -> Substitution:
        listed = self.catalog.find(instance.of)
        if listed is None:
            return super().arguments_of(instance)
        return dict.fromkeys(listed.variables) | dict(zip(listed.variables, instance.arguments, strict=False))

    def ancestors(self, instance: Instance) -> list[Instance]:
        listed = self.catalog.find(instance.of)
        if listed is None or isinstance(instance.of, Symbol):
            return super().ancestors(instance)
        if instance.of not in self._listed_orders:
            self._listed_orders[instance.of] = self.linearize([self.ancestors(base) for base in listed.bases])
        above = self._listed_orders[instance.of]
        return [instance, *(filled(above, self.arguments_of(instance)) if listed.variables else above)]

    def view(self, value: Value | None, of: Symbol | str) -> Instance | None:
        return next((up for each in instances(value, self.root) for up in self.ancestors(each) if up.of == of), None)

    def declared(self, symbol: Symbol) -> Method:
        """A method, a constructor, or what the parameters in the header of a class stand for."""
        return self.once(self._declared, symbol, lambda: self._find_declared(symbol), Method(symbol, (), None))

    def _find_declared(self, symbol: Symbol) -> Method:
        definition, file = symbol.definition, symbol.file
        types = [self.type_at(file, each.type) for each in definition.parameters]
        is_variadic = any(each.variadic for each in definition.parameters[-1:])
        if is_variadic:
            types[-1] = Instance(ARRAY, (types[-1],))
        own = self.open_variables(symbol) if symbol.label == "Function" else {}
        method = Method(
            symbol,
            tuple(types),
            self.type_at(file, definition.type),
            is_variadic or symbol.has("params"),
            is_static=symbol.has("static"),
            is_abstract=symbol.has("abstract"),
            is_extension=symbol.has("extension"),
            optional=sum(each.optional for each in definition.parameters),
            variables=tuple([f"?{name}" for name in own]),
        )
        return method.filled(own) if own else method

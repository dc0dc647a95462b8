"""What an expression may evaluate to. None stands for a value about which nothing is known."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Final, TypeAlias

from msgspec import Struct

from codewitness.resolve.model import File, Scope, Symbol

SELF: Final = "Self"
"""The type variable that stands for a method's receiver."""
TUPLE: Final = "tuple"
_MAX_OPTIONS = 8
_MAX_TYPE_DEPTH = 6


class Instance(Struct, frozen=True):
    """A value of a project's class, or of the outside type of that name. "" is some outside type."""

    of: Symbol | str
    arguments: tuple[Value | None, ...] = ()


class Type(Struct, frozen=True):
    """A type itself, which is what the name of a class evaluates to."""

    instance: Value | None


class External(Struct, frozen=True):
    """Something outside the project, by its dotted name. With no name, a member of some outside type."""

    name: str
    receiver: Instance | None = None
    arguments: tuple[Value | None, ...] = ()
    """Explicit type arguments."""


class Functions(Struct, frozen=True):
    """The overloads of a function, with the value or type that they were reached through."""

    symbols: tuple[Symbol, ...]
    receiver: Value | None = None
    arguments: tuple[Value | None, ...] = ()
    """Explicit type arguments."""


class Signature(Struct, frozen=True):
    """Some function, known by its type alone."""

    parameters: tuple[Value | None, ...]
    result: Value | None


class TypeVariable(Struct, frozen=True):
    name: str
    bound: Value | None = None


class Union(Struct, frozen=True):
    options: tuple[Value, ...]


class Super(Struct, frozen=True):
    """A receiver whose members are sought after the class `of`."""

    of: Symbol
    receiver: Value | None


class Namespace:
    """A module, package or namespace of the project. A policy makes one object for each."""

    __slots__ = ("name", "scopes")

    def __init__(self, name: str, scopes: Iterable[Scope] = ()) -> None:
        self.name = name
        self.scopes = list(scopes)

    @property
    def files(self) -> list[File]:
        return list(dict.fromkeys(scope.file for scope in self.scopes))

    def __repr__(self) -> str:
        return f"<namespace {self.name}>"


Value: TypeAlias = Instance | Type | External | Functions | Signature | TypeVariable | Union | Super | Namespace
Substitution: TypeAlias = dict[str, Value | None]


class Meaning(Struct, frozen=True):
    value: Value | None
    symbol: Symbol | None = None
    """The definition that the expression names."""
    inferred: bool = False
    """Whether the value was found by following assignments, as opposed to scopes and declared types."""


class Site(Struct, frozen=True):
    """What a call is bound to."""

    functions: tuple[Symbol, ...] = ()
    classes: tuple[Symbol, ...] = ()
    """Those that it constructs."""
    externals: tuple[str, ...] = ()
    """An empty name counts as external but makes no edge."""
    inferred: bool = False


UNKNOWN: Final = Meaning(None)
UNBOUND: Final = Site()


def options(value: Value | None) -> tuple[Value, ...]:
    if value is None:
        return ()
    return value.options if isinstance(value, Union) else (value,)


def join(values: Iterable[Value | None]) -> Value | None:
    """A value that may be any of the known ones."""
    found: list[Value] = []
    for value in values:
        for option in options(value):
            if option not in found:
                found.append(option)
    if len(found) == 1:
        return found[0]
    return Union(tuple(found)) if 0 < len(found) <= _MAX_OPTIONS else None


def concrete(value: Value | None) -> Value | None:
    """The value with a type variable replaced by its bound."""
    while isinstance(value, TypeVariable):
        value = value.bound
    return value


def class_of(value: Value | None) -> Symbol | None:
    """The project's class that a value is, or is an instance of."""
    value = concrete(value)
    if isinstance(value, Type):
        value = concrete(value.instance)
    return value.of if isinstance(value, Instance) and isinstance(value.of, Symbol) else None


def instance_of(value: Value | None) -> Value | None:
    """What a type annotation stands for, given what it evaluates to."""
    if isinstance(value, Type):
        return value.instance
    if isinstance(value, External):
        return Instance(value.name, value.arguments)
    if isinstance(value, Union):
        return join(instance_of(option) for option in value.options)
    return None


def substitute(value: Value | None, known: Mapping[str, Value | None], depth: int = 0) -> Value | None:
    """The value with its type variables filled in. Types that grow without end are cut off."""
    if isinstance(value, TypeVariable):
        return (known[value.name] or value.bound) if value.name in known else value
    if value is None or depth > _MAX_TYPE_DEPTH:
        return None
    depth += 1
    if isinstance(value, Instance):
        if not value.arguments:
            return value
        return Instance(value.of, tuple([substitute(each, known, depth) for each in value.arguments]))
    if isinstance(value, Union):
        return join([substitute(option, known, depth) for option in value.options])
    if isinstance(value, Type):
        return Type(substitute(value.instance, known, depth))
    if isinstance(value, Signature):
        parameters = tuple([substitute(each, known, depth) for each in value.parameters])
        return Signature(parameters, substitute(value.result, known, depth))
    return value


def is_generic(value: Value | None, depth: int = 0) -> bool:
    """Whether a type variable occurs in the value."""
    if isinstance(value, TypeVariable):
        return True
    if isinstance(value, Instance):
        parts = value.arguments
    elif isinstance(value, Union):
        parts = value.options
    elif isinstance(value, Type):
        parts = (value.instance,)
    elif isinstance(value, Signature):
        parts = (value.result, *value.parameters)
    else:
        return False
    return bool(parts) and depth <= _MAX_TYPE_DEPTH and any(is_generic(part, depth + 1) for part in parts)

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
_MAX_PARTS = 200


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
        if isinstance(value, Union):
            found += [option for option in value.options if option not in found]
        elif value is not None and value not in found:
            found.append(value)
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


def substitute(value: Value | None, known: Mapping[str, Value | None]) -> Value | None:
    """The value with its type variables filled in."""
    return bounded(_filled(value, known))


def _filled(value: Value | None, known: Mapping[str, Value | None]) -> Value | None:
    if isinstance(value, TypeVariable):
        return (known[value.name] or value.bound) if value.name in known else value
    if isinstance(value, Instance) and value.arguments:
        return Instance(value.of, tuple([_filled(each, known) for each in value.arguments]))
    if isinstance(value, Union):
        return join([_filled(option, known) for option in value.options])
    if isinstance(value, Type):
        return Type(_filled(value.instance, known))
    if isinstance(value, Signature):
        return Signature(tuple([_filled(each, known) for each in value.parameters]), _filled(value.result, known))
    return value


def _parts(value: Value | None) -> tuple[Value | None, ...]:
    if isinstance(value, (Instance, External)):
        return value.arguments
    if isinstance(value, Union):
        return value.options
    if isinstance(value, Type):
        return (value.instance,)
    return (value.result, *value.parameters) if isinstance(value, Signature) else ()


def is_generic(value: Value | None) -> bool:
    """Whether a type variable occurs in the value."""
    parts = _parts(value)
    return any(map(is_generic, parts)) if parts else isinstance(value, TypeVariable)


def bounded(value: Value | None) -> Value | None:
    """The value, or its outline if it is too large. A type made of other types can double in size at each step."""
    parts = list(_parts(value))
    for part in parts:
        parts += _parts(part)
        if len(parts) > _MAX_PARTS:
            return _outline(value)
    return value


def _outline(value: Value | None) -> Value | None:
    if isinstance(value, Type):
        return Type(_outline(value.instance))
    if isinstance(value, Union):
        return join(map(_outline, value.options))
    if isinstance(value, Instance):
        return Instance(value.of)
    return None if _parts(value) else value

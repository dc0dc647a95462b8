"""Comparing and combining Rust types, in which None is a part that is not known."""

from __future__ import annotations

from itertools import zip_longest
from typing import Final, NamedTuple

from codewitness.languages.rust.forms import ALL_OF, EQUALS, HIDDEN
from codewitness.languages.rust.library import last_name
from codewitness.resolve.model import Scope, Symbol
from codewitness.resolve.values import External, Instance, Substitution, TypeVariable, Union, Value

OUTSIDE: Final = Instance("")
"""Some type that has none of the project's in it."""
_MAX_DEPTH = 8


class Solution(NamedTuple):
    """What the type variables of a declaration stand for in one use of it."""

    known: Substitution
    home: Scope | None
    """Where the bounds of the declaration's variables are."""
    scope: Scope
    """Where it is used."""


def plain(value: Value | None) -> Value | None:
    """The items of a literal array all have one type, and an outside constant has an outside one."""
    if isinstance(value, Union):
        return plain(merge(value.options[0], value.options[1]))
    return OUTSIDE if isinstance(value, External) else value


def name_of(named: Symbol | str) -> str:
    return last_name(named) if isinstance(named, str) else named.name


def is_trait(value: Value | None) -> bool:
    """Whether all that is known of a type is which of the project's traits, or which bounds, it has."""
    if isinstance(value, Instance):
        return value.of.definition.kind == "trait" if isinstance(value.of, Symbol) else value.of == ALL_OF
    return isinstance(value, TypeVariable)


def is_outside(value: Value | None) -> bool:
    return isinstance(value, Instance) and isinstance(value.of, str) and value.of != ALL_OF


def hiding(bounds: Value | None, hidden: Value | None) -> Value | None:
    """An `impl Trait` with the type that is behind it."""
    return Instance(ALL_OF, (bounds, Instance(HIDDEN, (revealed(hidden),)))) if hidden and is_trait(bounds) else bounds


def revealed(value: Value | None) -> Value | None:
    """The type behind an `impl Trait`, if it is known, or else the value itself."""
    last = value.arguments[-1] if isinstance(value, Instance) and value.of == ALL_OF and value.arguments else None
    return (last.arguments[0] or value) if isinstance(last, Instance) and last.of == HIDDEN else value


def arguments_in(instance: Instance) -> tuple[Value | None, ...]:
    """The type arguments, without those of the form `Item = X`."""
    return tuple([each for each in instance.arguments if not str(getattr(each, "of", "")).startswith(EQUALS)])


def merge(first: Value | None, second: Value | None, depth: int = 0) -> Value | None:
    """Two descriptions of one type. The second fills the holes of the first."""
    if first is None or (first == OUTSIDE and isinstance(second, Instance) and isinstance(second.of, str)):
        return second
    if isinstance(first, Instance) and isinstance(second, Instance) and first.of == second.of and depth < _MAX_DEPTH:
        pairs = zip_longest(first.arguments, second.arguments)
        return Instance(first.of, tuple([merge(one, other, depth + 1) for one, other in pairs]))
    return first


def has_holes(value: Value | None, depth: int = 0) -> bool:
    if not isinstance(value, Instance) or depth > _MAX_DEPTH:
        return value is None
    if isinstance(value.of, Symbol) and len(value.arguments) < len(value.of.definition.type_parameters):
        return True
    return any(has_holes(each, depth + 1) for each in value.arguments[: 1 if value.of == "Result" else None])


def is_foreign(value: Value | None, depth: int = 0) -> bool:
    """Whether none of the project's types can be part of a type."""
    if not isinstance(value, Instance) or isinstance(value.of, Symbol) or depth > _MAX_DEPTH:
        return isinstance(value, External)
    return all(is_foreign(each, depth + 1) for each in value.arguments)


def fits(pattern: Value | None, actual: Value | None, depth: int = 0) -> bool:
    """Whether a value may have a declared type, as far as both are known."""
    if not isinstance(pattern, Instance) or actual is None or depth > _MAX_DEPTH:
        return True
    actual = plain(actual)
    if not isinstance(actual, Instance):
        return is_trait(pattern)
    if isinstance(pattern.of, str) and isinstance(actual.of, str):
        if not actual.of or last_name(pattern.of) != last_name(actual.of):
            return not actual.of
    elif pattern.of is not actual.of:
        return is_trait(pattern)
    return all(fits(part, given, depth + 1) for part, given in zip(pattern.arguments, actual.arguments, strict=False))

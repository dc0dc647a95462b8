"""What an expression may hold."""

from __future__ import annotations

from typing import Final, TypeAlias

from msgspec import Struct, msgpack

from codewitness.resolve.flow.summary import Reach


class _Value(Struct, frozen=True, cache_hash=True, gc=False, array_like=True, tag=True):
    pass


class Object(_Value, frozen=True):
    """An instance of a class of the project, or the class itself."""

    of: str
    reach: str
    is_class: bool = False


class Function(_Value, frozen=True):
    id: str
    receiver: Object | None = None
    name: str = ""
    """The name under which a subclass of the receiver may override it."""
    is_reflected: bool = False
    """It is one of those that a computed name may pick. It takes the call's arguments, but gets no edge."""

    @property
    def member_name(self) -> str:
        return self.name or self.id.rpartition(".")[2]


class Box(_Value, frozen=True):
    """The containers made at one place."""

    place: str
    kind: int
    """Step.LIST, Step.TUPLE or Step.DICT."""


class BoxMethod(_Value, frozen=True):
    box: Box
    name: str


class Mark(_Value, frozen=True):
    name: str


UNSEEN: Final = Mark("unseen")
"""Whatever callers that are not known may pass, and the values that a full slot has no room for."""

Value: TypeAlias = Object | Function | Box | BoxMethod | Mark | str
"""A string is the id of a class, in the slot that lists the classes with some attribute."""
Values: TypeAlias = frozenset[Value]
NOTHING: Final[Values] = frozenset()
ONLY_UNSEEN: Final[Values] = frozenset({UNSEEN})


def rank(value: Value) -> tuple[object, ...]:
    """Decides which values a slot takes if too many come at once."""
    if type(value) is Object:
        return 0, value.reach == Reach.EXACT, value.of, value.reach, value.is_class
    kind = 1 if type(value) is Function else 2
    return kind, msgpack.encode(value)

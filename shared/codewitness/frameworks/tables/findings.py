"""What each file says of tables. The join step puts these together."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, TypeAlias, TypeVar

import msgspec

TABLE = "table"
"""Takes the place of a library's name in the key of a table that is named outright."""
ANY_ACCESS = ("READS", "WRITES")
RELATES_TO = "RELATES_TO"
ANY_MODEL = "*"
"""The target of a polymorphic relation."""

_T = TypeVar("_T")


def key_of(orm: str, name: str) -> str:
    """The key of a model that code refers to by name. Otherwise a model's key is the id of its class."""
    return f"{orm}:{name}"


def table_key(name: str) -> str:
    return key_of(TABLE, name)


def table_in(key: str) -> str:
    """The name in the key of a table. Empty for any other key."""
    orm, _, name = key.partition(":")
    return name if orm == TABLE else ""


def all_of(kind: type[_T], findings: Iterable[Finding]) -> list[_T]:
    return [each for each in findings if isinstance(each, kind)]


class _Finding(msgspec.Struct, array_like=True, tag=True, frozen=True):
    pass


class Model(_Finding, frozen=True):
    """A class, or a call, that describes the rows of a table."""

    orm: str
    key: str
    name: str
    path: str
    line: int
    table: str = ""
    """As the model names it. With none, its library's naming rules apply."""
    bases: tuple[str, ...] = ()
    """The keys of its ancestors, whose relations it has too."""
    mapping: Literal["own", "none", "inherited", "own_unless_base", "own_unless_derived"] = "own"
    """
    own                 It has a table of its own.
    none                It is abstract.
    inherited           It shares the table of a base.
    own_unless_base     It is abstract if another model derives from it.
    own_unless_derived  It shares a table if it derives from another model.
    """
    columns: tuple[str, ...] = ()
    """Of one that has no fields to show them. A HOLE stands for those that are not known."""


class Alias(_Finding, frozen=True):
    """Something that stands for a model, such as its manager."""

    key: str
    model: str
    is_default: bool = False
    """Any other alias with that key replaces it."""


Side: TypeAlias = Literal["key", "reverse", "many_to_many", "either", "derived"]
"""
key           The model holds a key of the target.
reverse       The target holds a key of the model.
many_to_many  A third table holds a key of each.
either        Some other declaration should tell which holds the key.
derived       It leads to rows, but adds no key between the two, as when it only follows other relations.
"""


class Relation(_Finding, frozen=True):
    """A way from a model's rows to those of another."""

    orm: str
    model: str
    """The key of a model, or of a base or mixin whose heirs have it. Empty if that is not known, as is `target`."""
    name: str
    """Empty for a bare key."""
    target: str
    side: Side
    path: str
    line: int
    inverse: str = ""
    """The name that leads back."""
    join_table: str | None = None
    """The table in between, if the library keeps one that has no model. If it is empty, the library's rule names it."""
    join_model: str | None = None
    """The key of the model in between, if there is one. Empty if it is not known which that is."""
    through: tuple[str, ...] = ()
    """The model's relation that it follows, and then the names that the next one may have."""
    is_default: bool = False
    """It is a guess by convention: none if its target is no model, or if the model has another of that name."""


class Scope(_Finding, frozen=True):
    """A name that narrows a model's rows, and leads to no others."""

    model: str
    name: str


class Option(_Finding, frozen=True):
    """A setting of a library that bears on its table names."""

    orm: str
    name: str
    value: str


class Access(_Finding, frozen=True):
    """A place where code reads or writes rows."""

    orm: str
    label: str
    """READS or WRITES."""
    holder: str
    """The id of the node whose code does it."""
    path: str
    line: int
    subject: str
    """A model's key, or empty where the receiver is not known."""
    steps: tuple[str, ...] = ()
    """The relations that lead from the subject to what is touched."""
    is_sure: bool = False
    """Whether it touches some table, so that there is a gap if that table is not found."""
    only_links: bool = False
    """As with `post.tags.add(tag)`: of a many-to-many relation it writes the join table, and no other."""
    is_sql: bool = False
    """The subject is a name in SQL. Unless a model has that name, it is a table's."""


class Change(_Finding, frozen=True):
    """A statement of a schema or a migration. It creates `new`, drops `old`, or with both renames a table."""

    path: str
    line: int
    old: str = ""
    new: str = ""
    is_conditional: bool = True
    """Whether it is allowed to find no table `old`."""
    step: str = ""
    """Names the part of its file that runs as one. What one part creates, another drops only to take it back."""


class Column(_Finding, frozen=True):
    """Like a `Change`, for a column of a table. A HOLE in `new` stands for whatever was not understood."""

    path: str
    line: int
    table: str
    new: str = ""
    old: str = ""
    target: str = ""
    """The table that it is a key to."""
    constraint: str = ""
    """The name of that key. With no `target`, the key is dropped."""


class Creation(_Finding, frozen=True):
    """A migration that creates whatever table a model has."""

    model: str
    path: str


class Statement(_Finding, frozen=True):
    """A method whose SQL a MyBatis file may hold."""

    name: str
    """The interface's qualified name, a dot and its own."""
    holder: str
    path: str
    line: int


Finding: TypeAlias = Model | Alias | Relation | Scope | Option | Access | Change | Column | Creation | Statement

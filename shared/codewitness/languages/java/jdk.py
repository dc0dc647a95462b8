"""The names and types of the JDK's common classes, through which a project's own types flow.

`jdk.txt` has a line for each class (name, kind, type parameters, bases), then an indented one for each member.
`'T` is a type parameter of the class, `?T` one of the method, and `?` is unknown.
"""

from __future__ import annotations

import re
from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Final, NamedTuple

from codewitness.resolve.model import Symbol
from codewitness.resolve.values import Instance, TypeVariable, Value

ARRAY: Final = "[]"
CONSTRUCTOR: Final = "new"
"""The name that constructors are found under. No method can have it."""
OBJECT: Final = Instance("java.lang.Object")
_CLASS = re.compile(r"^(java\S+) (.*(?:\n .*)*)", re.MULTILINE)
_TOKEN = re.compile(r"[(),<>]|\[]|[^(),<>\[]+")


class Method(NamedTuple):
    """A method or constructor as a caller sees it. The names of its own type variables start with `?`."""

    origin: Symbol | str
    """Its definition, or its outside name. One that the compiler writes has neither."""
    parameters: tuple[Value | None, ...]
    result: Value | None
    is_variadic: bool = False
    """The last parameter is then an array."""
    is_static: bool = False
    is_abstract: bool = False


@dataclass
class JdkClass:
    is_interface: bool
    variables: tuple[str, ...]
    bases: list[Instance]
    fields: dict[str, Value | None] = field(default_factory=dict)
    methods: dict[str, list[Method]] = field(default_factory=dict)


@cache
def _sections() -> dict[str, str]:
    return dict(_CLASS.findall(files(__package__).joinpath("jdk.txt").read_text(encoding="utf-8")))


@cache
def _full_names() -> dict[str, str]:
    """The table writes a class by its simple name where no other has it."""
    found = defaultdict(list)
    for name in _sections():
        found[name.rpartition(".")[2]].append(name)
    return {simple: names[0] for simple, names in found.items() if len(names) == 1}


@cache
def _packages() -> frozenset[str]:
    return frozenset(name.rpartition(".")[0] for name in _sections())


def has_class(name: str) -> bool:
    return name in _sections()


def has_package(name: str) -> bool:
    """Whether the table lists all that is in a package."""
    return name in _packages()


def find(name: Symbol | str) -> JdkClass | None:
    return _read(name) if isinstance(name, str) and name in _sections() else None


@cache
def _read(name: str) -> JdkClass:
    header, *members = _sections()[name].splitlines()
    kind, variables, *bases = header.split()
    found = JdkClass(
        kind == "interface",
        tuple(re.findall(r"\w+", variables)),
        [base for base in map(_type, bases) if isinstance(base, Instance)],
    )
    for member, shape, *rest in map(str.split, members):
        if not rest:
            found.fields[member] = _type(shape)
            continue
        tokens = deque(_TOKEN.findall(shape.replace("...", ARRAY)))
        origin = name if member == CONSTRUCTOR else f"{name}.{member}"
        method = Method(origin, _listed(tokens), _type(rest[0]), "..." in shape, "static" in rest, "abstract" in rest)
        found.methods.setdefault(member, []).append(method)
    return found


def _type(text: str) -> Value | None:
    return _single(deque(_TOKEN.findall(text)))


def _single(tokens: deque[str]) -> Value | None:
    token = tokens.popleft()
    found: Value | None
    if token[0] in "'?":
        found = None if token == "?" else TypeVariable(token.removeprefix("'"))
    else:
        found = Instance(_full_names().get(token, token), _listed(tokens) if tokens and tokens[0] == "<" else ())
    while tokens and tokens[0] == ARRAY:
        found = Instance(tokens.popleft(), (found,))
    return found


def _listed(tokens: deque[str]) -> tuple[Value | None, ...]:
    found = []
    while tokens.popleft() not in ">)":
        if tokens[0] != ")":
            found.append(_single(tokens))
    return tuple(found)

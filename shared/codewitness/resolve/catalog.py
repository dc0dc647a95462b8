"""The classes of a platform with their bases and overloads, for languages that choose among overloads by type.

    java.util.List interface <E> Collection<'E>
     get (int) 'E abstract
     of (?E...) List<?E> static

A class has a line (name, kind, type parameters, bases), then an indented one for each field or method. `'T` is a type
parameter of the class, `?T` one of the method, and `?` is unknown. A class whose simple name no other has is written by
that. After its result a method may be `static`, `abstract` or an `extension`, have `optional=N` last parameters, and be
`generic=N`, with the type parameters `?0`, `?1` and so on.
"""

from __future__ import annotations

import re
from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from typing import Final, NamedTuple

from codewitness.resolve.model import Symbol
from codewitness.resolve.values import Instance, Substitution, TypeVariable, Value, substitute

ARRAY: Final = "[]"
CONSTRUCTOR: Final = "new"
"""The name that constructors are found under. No method can have it."""
_CLASS = re.compile(r"^(\w\S+) (.*(?:\n .*)*)", re.MULTILINE)
_EXTENSION = re.compile(r"^ (\w+) \S+ \S+ extension", re.MULTILINE)
_TOKEN = re.compile(r"[(),<>]|\[]|[^(),<>\[]+")


class Method(NamedTuple):
    """A method or constructor as a caller sees it. The names of its own type variables start with `?`."""

    origin: Symbol | str
    """Its definition, or its outside name. One that the compiler writes has neither."""
    parameters: tuple[Value | None, ...]
    result: Value | None
    is_variadic: bool = False
    """The last parameter is then an array, or in C# any collection."""
    is_static: bool = False
    is_abstract: bool = False
    is_extension: bool = False
    optional: int = 0
    """How many parameters have defaults."""
    variables: tuple[str, ...] = ()
    """Its own type variables in their order, if that is known."""

    def filled(self, known: Substitution) -> Method:
        parameters = tuple([substitute(each, known) for each in self.parameters])
        return self._replace(parameters=parameters, result=substitute(self.result, known))


@dataclass
class ListedClass:
    kind: str
    variables: tuple[str, ...]
    bases: list[Instance]
    fields: dict[str, Value | None] = field(default_factory=dict)
    methods: dict[str, list[Method]] = field(default_factory=dict)


class Catalog:
    """Reads its files when first asked, and each class when that is."""

    def __init__(self, package: str, *names: str) -> None:
        self._files = [files(package).joinpath(name) for name in names]
        self._classes: dict[str, ListedClass] = {}

    @cached_property
    def _sections(self) -> dict[str, str]:
        return {name: text for file in self._files for name, text in _CLASS.findall(file.read_text(encoding="utf-8"))}

    @cached_property
    def _full_names(self) -> dict[str, str]:
        """The first file has the say, as it was written without knowledge of the others."""
        return {name.rpartition(".")[2]: name for name in reversed(self._sections)}

    @cached_property
    def packages(self) -> frozenset[str]:
        return frozenset(name.rpartition(".")[0] for name in self._sections)

    @cached_property
    def extenders(self) -> dict[str, list[str]]:
        """By the name of an extension method, the classes that declare one."""
        found = defaultdict(list)
        for name, text in self._sections.items():
            for method in dict.fromkeys(_EXTENSION.findall(text)):
                found[method].append(name)
        return dict(found)

    def has_class(self, name: str) -> bool:
        return name in self._sections

    def find(self, name: Symbol | str) -> ListedClass | None:
        if not isinstance(name, str) or name not in self._sections:
            return None
        if name not in self._classes:
            self._classes[name] = self._read(name)
        return self._classes[name]

    def _read(self, name: str) -> ListedClass:
        header, *members = self._sections[name].splitlines()
        kind, variables, *written = header.split()
        bases = [base for base in map(self._type, written) if isinstance(base, Instance)]
        found = ListedClass(kind, tuple(re.findall(r"\w+", variables)), bases)
        for member, shape, *rest in map(str.split, members):
            if rest:
                origin = name if member == CONSTRUCTOR else f"{name}.{member}"
                found.methods.setdefault(member, []).append(self._method(origin, shape, *rest))
            else:
                found.fields[member] = self._type(shape)
        return found

    def _method(self, origin: str, shape: str, result: str, *words: str) -> Method:
        counts = {word: int(count) for word, _, count in (each.partition("=") for each in words) if count}
        return Method(
            origin,
            self._listed(deque(_TOKEN.findall(shape.replace("...", ARRAY)))),
            self._type(result),
            is_variadic="..." in shape,
            is_static="static" in words or "extension" in words,
            is_abstract="abstract" in words,
            is_extension="extension" in words,
            optional=counts.get("optional", 0),
            variables=tuple([f"?{place}" for place in range(counts.get("generic", 0))]),
        )

    def _type(self, text: str) -> Value | None:
        return self._single(deque(_TOKEN.findall(text)))

    def _single(self, tokens: deque[str]) -> Value | None:
        token = tokens.popleft()
        found: Value | None
        if token[0] in "'?":
            found = None if token == "?" else TypeVariable(token.removeprefix("'"))
        else:
            arguments = self._listed(tokens) if tokens and tokens[0] == "<" else ()
            found = Instance(self._full_names.get(token, token), arguments)
        while tokens and tokens[0] == ARRAY:
            found = Instance(tokens.popleft(), (found,))
        return found

    def _listed(self, tokens: deque[str]) -> tuple[Value | None, ...]:
        found = []
        while tokens.popleft() not in ">)":
            if tokens[0] != ")":
                found.append(self._single(tokens))
        return tuple(found)

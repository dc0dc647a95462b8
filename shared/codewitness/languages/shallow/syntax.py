"""What a query cannot say about a language's source."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Final

from codewitness.languages.shallow import imports

CONSTRUCTOR: Final = "<init>"
"""The name under which a constructor is bound where the source names it after its class."""
_ANGLES = re.compile(r"<[^<>]*>")


@dataclass(frozen=True)
class Syntax:
    read_import: imports.Reader
    queries: tuple[str, ...] = ()
    """Other languages whose queries also apply."""
    self_words: tuple[str, ...] = ("this",)
    super_word: str = "super"
    type_arguments: re.Pattern[str] = _ANGLES
    public: re.Pattern[str] | None = None
    """What a public definition starts with, where one is otherwise private."""
    private_prefix: str | None = None
    new_method: str = ""
    """The method whose call constructs its receiver."""
    suffixes: tuple[str, ...] = ()
    """Node types that the grammar lists after the expression that they belong to, instead of around it."""
    detached_body: str = ""
    """The node type of a body that the grammar may put after its definition."""
    has_trailing_lambdas: bool = False
    reads_values: bool = False
    """Whether `values.py` knows its grammar. Otherwise only the number and the labels of arguments are kept."""


SYNTAX = {
    "c": Syntax(imports.include, self_words=(), super_word=""),
    "cpp": Syntax(imports.cpp, queries=("c",), super_word=""),
    "php": Syntax(imports.php, self_words=("$this", "self", "static"), super_word="parent", reads_values=True),
    "ruby": Syntax(imports.ruby, self_words=("self",), new_method="new", reads_values=True),
    "kotlin": Syntax(imports.kotlin, has_trailing_lambdas=True, reads_values=True),
    "scala": Syntax(imports.scala, type_arguments=re.compile(r"\[[^\[\]]*\]"), detached_body="block"),
    "swift": Syntax(
        imports.swift, self_words=("self", "Self"), public=re.compile(r"\b(public|open)\b"), has_trailing_lambdas=True
    ),
    "dart": Syntax(
        imports.dart,
        private_prefix="_",
        suffixes=("selector", "unconditional_assignable_selector"),
        detached_body="function_body",
    ),
    "lua": Syntax(imports.lua, self_words=("self",), super_word=""),
}

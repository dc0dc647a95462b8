"""The languages that are read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Language:
    name: str
    """The value of the property `language`."""
    names: tuple[str, ...]
    """What people call it. Answers use the first."""
    depth: Literal["full", "shallow"]
    """In a shallow language a callback makes no edge, and an override may make none."""


_LANGUAGES = (
    Language("python", ("Python", "py"), "full"),
    Language("typescript", ("TypeScript", "ts"), "full"),
    Language("javascript", ("JavaScript", "js"), "full"),
    Language("go", ("Go", "golang"), "full"),
    Language("java", ("Java",), "full"),
    Language("rust", ("Rust",), "full"),
    Language("csharp", ("C#", "csharp", "c sharp"), "full"),
    Language("c", ("C",), "shallow"),
    Language("cpp", ("C++", "cpp"), "shallow"),
    Language("php", ("PHP",), "shallow"),
    Language("ruby", ("Ruby",), "shallow"),
    Language("kotlin", ("Kotlin",), "shallow"),
    Language("scala", ("Scala",), "shallow"),
    Language("swift", ("Swift",), "shallow"),
    Language("dart", ("Dart",), "shallow"),
    Language("lua", ("Lua",), "shallow"),
)

LANGUAGES = {language.name: language for language in _LANGUAGES}
FULLY_READ = frozenset(each.name for each in _LANGUAGES if each.depth == "full")

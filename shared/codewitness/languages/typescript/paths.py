"""What tsconfig files and `package.json` have in common: settings, relative paths and patterns with a star."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from posixpath import dirname, join, normpath
from typing import Any


def table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    """A setting that is one string or a list of them."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def best_match(patterns: Mapping[str, Any], specifier: str) -> tuple[Any, str]:
    """The value of the exact pattern, or else of the one with the longest prefix, and what its star stands for."""
    if specifier in patterns:
        return patterns[specifier], "*"
    for pattern in sorted(patterns, key=lambda each: (-each.find("*"), -len(each))):
        prefix, star, suffix = pattern.partition("*")
        if star and specifier.startswith(prefix) and specifier[len(prefix) :].endswith(suffix):
            return patterns[pattern], specifier[len(prefix) : len(specifier) - len(suffix)]
    return None, ""


def resolved(folder: str, relative: str) -> str:
    path = normpath(join(folder, relative))
    return "" if path == "." else path


def upwards(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = dirname(folder)
    yield ""


def package_of(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])

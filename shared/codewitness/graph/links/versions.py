"""Whether the version of a package that was indexed is one that a consumer accepts."""

from __future__ import annotations

import re

from codewitness.graph.ports import Package

_SIMPLE = re.compile(r"(\^|~|=)?v?(\d+(?:\.\d+)*)(?:[-+][\w.-]+)?")


def rules_out(required: Package, provided: Package) -> bool:
    """False also where that cannot be told: a range of an unusual form, or a Go module, which states no version."""
    if not required.version or not (indexed := _SIMPLE.fullmatch(provided.version)):
        return False
    wanted = _SIMPLE.fullmatch(required.version)
    if wanted is None:
        return required.ecosystem == "pypi" and _outside_specifier(required.version, provided.version)
    low, have = _numbers(wanted[2]), _numbers(indexed[2])
    operator = wanted[1] or ("^" if required.ecosystem == "cargo" else "=")
    if operator == "=":
        return low != have
    # A caret fixes all up to the first number that is not zero, and a tilde the first two.
    fixed = next((place + 1 for place, number in enumerate(low) if number), 3) if operator == "^" else 2
    return have < low or have[:fixed] != low[:fixed]


def _numbers(version: str) -> list[int]:
    return [*map(int, version.split(".")), 0, 0, 0][:4]


def _outside_specifier(specifier: str, version: str) -> bool:
    from packaging.specifiers import SpecifierSet

    try:
        return not SpecifierSet(specifier).contains(version, prereleases=True)
    except ValueError:
        return False

"""Which known name an unknown one stands for."""

from __future__ import annotations

import re
from collections.abc import Collection


def folded(name: str) -> str:
    """The name without case or separators."""
    return re.sub(r"[_\s-]", "", name).lower()


def respelled(name: str, known: Collection[str]) -> str | None:
    """The one known name that differs only by case, separators, number or a slip of the keyboard."""
    word = folded(name)
    for is_same in (str.__eq__, _differ_in_number, _differ_by_a_slip):
        if found := [candidate for candidate in known if is_same(word, folded(candidate))]:
            return found[0] if len(found) == 1 else None
    return None


def _plurals(word: str) -> set[str]:
    return {word + "s", word + "es", word.removesuffix("y") + "ies"}


def _differ_in_number(word: str, other: str) -> bool:
    return word in _plurals(other) or other in _plurals(word)


def _differ_by_a_slip(word: str, other: str) -> bool:
    from rapidfuzz.distance import OSA

    # Another first letter tends to make another word: EXPORTS is no misspelt IMPORTS, nor `mind` a `kind`.
    starts_alike = word[:1] == other[:1] or word[:2] == other[1::-1] or word == other[1:]
    allowed = 2 if len(other) >= 8 else 1 if len(other) >= 4 else 0
    return starts_alike and OSA.distance(word, other) <= allowed


def suggestion(name: str, known: Collection[str], plural: str) -> str:
    """A sentence that names the nearest known name, or else all of them."""
    from rapidfuzz import fuzz, process

    nearest = process.extractOne(name, sorted(known), scorer=fuzz.ratio, processor=folded, score_cutoff=70)
    if nearest:
        return f"Did you mean `{nearest[0]}`?"
    return f"The {plural} are: {', '.join(known)}." if known else f"There are no {plural}."

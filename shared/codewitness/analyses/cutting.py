"""Which rows to show when there are more than the limit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Standing(NamedTuple):
    project: str
    is_test: bool = False
    group: Hashable = None
    """The cut drops no group while another keeps two."""


def cut(items: Sequence[T], most: int, standing_of: Callable[[T], Standing]) -> list[T]:
    """At most so many items. A list that is cut has one of every project, and source before tests."""
    if len(items) <= most:
        return list(items)
    standings = [standing_of(item) for item in items]
    source_first = sorted(range(len(items)), key=lambda at: standings[at].is_test)
    of_project, of_group = Counter[str](), Counter[Standing]()
    ranks = {}
    for at in source_first:
        standing = standings[at]
        ranks[at] = (of_project[standing.project] > 0, standing.is_test, of_group[standing], at)
        of_project[standing.project] += 1
        of_group[standing] += 1
    chosen = set(sorted(ranks, key=ranks.__getitem__)[:most])
    return [items[at] for at in source_first if at in chosen]

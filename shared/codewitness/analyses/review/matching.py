"""Which symbol of one revision is which of the other, across renames and moves."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from difflib import SequenceMatcher
from functools import cache
from itertools import product
from posixpath import dirname

from codewitness.graph.packing import FILE_LABELS
from codewitness.snapshot.comparison import RESOURCES, Revision

_TOKEN = re.compile(r"\w+|[^\w\s]")
_FEWEST_WORDS = 3
"""With fewer, as in `def f(): pass`, two symbols are alike by chance."""
_LIKENESS_IF_MOVED, _LIKENESS_IF_RENAMED = 0.5, 0.85
_MOST_PAIRS, _MOST_TOKENS = 400, 3000

_Key = Callable[[Revision, int], Hashable]


class Matching:
    def __init__(self, old: Revision, new: Revision) -> None:
        self._old, self._new = old, new
        self._tokens = cache(_tokens)
        self.later: dict[int, int] = {}
        """For the old vertices whose id is gone, the new one that each became."""
        self.displaced: set[int] = set()
        """The old vertices that were renamed or moved themselves, and not only with what defines them."""
        self.removed = _only_in(old, new)
        self.added = _only_in(new, old)
        for label in FILE_LABELS:
            self._pair_alike(label, self._tokens, 1.0)
            self._pair_alike(label, _name, _LIKENESS_IF_MOVED)
            self._pair_alike(label, _surroundings, _LIKENESS_IF_RENAMED)
        for label in RESOURCES:
            for olds, news in self._groups(label, _name):
                for earlier, later in zip(olds, news, strict=False):
                    self._pair(earlier, later)
        self.removed.update(filter(self._is_no_longer_declared, old.network.labelled("Table")))

    def in_new(self, number: int) -> int | None:
        """What an old vertex of any project is in the new revision."""
        if number in self.later:
            return self.later[number]
        return self._new.network.number(self._old.network.project(number), self._old.vertex(number).id)

    def _is_no_longer_declared(self, table: int) -> bool:
        """A query alone keeps a table in the graph."""
        kept = self.in_new(table) if self._old.is_own(table) else None
        return kept is not None and _is_only_queried(self._new, kept) and not _is_only_queried(self._old, table)

    def _groups(self, label: str, key: _Key) -> Iterator[tuple[list[int], list[int]]]:
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, (revision, numbers) in enumerate(((self._old, self.removed), (self._new, self.added))):
            for number in sorted(numbers):
                if revision.vertex(number).label == label:
                    groups[key(revision, number)][side].append(number)
        return iter(groups.values())

    def _pair_alike(self, label: str, key: _Key, least: float) -> None:
        """Only where each is the other's one candidate."""
        for olds, news in self._groups(label, key):
            if len(olds) * len(news) > _MOST_PAIRS:
                continue
            alike = [pair for pair in product(olds, news) if self._are_alike(*pair, least)]
            for earlier, later in alike:
                is_alone = sum(earlier == one or later == other for one, other in alike) == 1
                if is_alone and earlier in self.removed and later in self.added:
                    self.displaced.add(earlier)
                    self._pair(earlier, later)

    def _are_alike(self, earlier: int, later: int, least: float) -> bool:
        before, after = self._tokens(self._old, earlier), self._tokens(self._new, later)
        is_namesake = self._old.vertex(earlier).name == self._new.vertex(later).name
        if not is_namesake and sum(token.isalnum() for token in before) < _FEWEST_WORDS:
            return False
        if before == after:
            return True
        matcher = SequenceMatcher(None, before[:_MOST_TOKENS], after[:_MOST_TOKENS], autojunk=False)
        return matcher.quick_ratio() >= least and matcher.ratio() >= least

    def _pair(self, earlier: int, later: int) -> None:
        """Their members of the same name go with them. A constructor may be named after its class."""
        self.later[earlier] = later
        self.removed.remove(earlier)
        self.added.remove(later)
        waiting = defaultdict(list)
        for member in self._new.members(later):
            if member in self.added:
                waiting[_member_key(self._new, member)].append(member)
        for member in self._old.members(earlier):
            if member in self.removed and (namesakes := waiting[_member_key(self._old, member)]):
                self._pair(member, namesakes.pop(0))


def _only_in(one: Revision, other: Revision) -> set[int]:
    candidates = (*one.differing_from(other), *one.resources)
    return {number for number in candidates if other.number(one.vertex(number).id) is None}


def _is_only_queried(revision: Revision, table: int) -> bool:
    """A table that nothing declares has the place of a query."""
    place = revision.vertex(table).path, revision.vertex(table).start_line
    queries = revision.network.incoming(table, "READS", "WRITES")
    is_at_a_query = any((revision.vertex(arc.source).path, line) == place for arc in queries for line in arc.lines)
    return is_at_a_query and not any(revision.network.incoming(table, "MAPS_TO"))


def _tokens(revision: Revision, number: int) -> tuple[str, ...]:
    """A symbol's text apart from its layout and its own name."""
    name = revision.vertex(number).name
    return tuple("" if token == name else token for token in _TOKEN.findall(revision.text(number)))


def _name(revision: Revision, number: int) -> str:
    return revision.vertex(number).name


def _member_key(revision: Revision, number: int) -> tuple[str, str]:
    vertex = revision.vertex(number)
    return vertex.label, "" if vertex.kind == "constructor" else vertex.name


def _surroundings(revision: Revision, number: int) -> str:
    owner = revision.network.owner(number)
    return dirname(revision.vertex(number).path or "") if owner is None else revision.vertex(owner).id

"""A small parser for ambiguous grammars. It finds the cheapest readings of the whole input, or none.

A rule is a line of items. `name` is another rule, and `NAME` is a class of the lexicon or a scanner; each gives the
rule's action one argument. `{the (a|b) [c]}` is a choice of words, and gives none, nor does a class of small words.
`?` and `*` follow an item.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

NOISE = "NOISE"
"""The class of words that may stand anywhere and mean nothing. The value of each is the cost of passing over it."""

_KEPT_FOR_A_SPAN = 6
_ITEM = re.compile(r"(\{[^}]*\}|\w+)([?*]?)")


class Rule(NamedTuple):
    symbol: str
    items: str
    action: Callable[..., Any] = lambda value: value
    """Makes the meaning of the whole from those of the parts, or None where they do not fit."""
    cost: float = 0


class Match(NamedTuple):
    end: int
    value: Any
    cost: float


Lexicon = Mapping[str, Mapping[str, Hashable]]
"""For each class of words, the meaning of each pattern."""
Scanner = Callable[[int], Iterable[Match]]
Wordings = Sequence[Sequence[tuple[str, float]]]
"""For each token, the words that it may be read as, each with a cost."""


@dataclass
class _Branch:
    following: dict[str, _Branch] = field(default_factory=dict)
    values: list[Hashable] = field(default_factory=list)

    def add(self, pattern: str, value: Hashable) -> None:
        for phrase in phrases(pattern):
            branch = self
            for word in phrase:
                branch = branch.following.get(word) or branch.following.setdefault(word, _Branch())
            branch.values.append(value)


def phrases(pattern: str) -> list[tuple[str, ...]]:
    """Every run of words that a pattern allows. A backslash makes a bracket an ordinary mark."""
    return _choices(iter(re.findall(r"\\.|[][()|]|[^][()|\s]+", pattern)))


def _choices(pieces: Iterator[str]) -> list[tuple[str, ...]]:
    done: list[tuple[str, ...]] = []
    growing: list[tuple[str, ...]] = [()]
    for piece in pieces:
        if piece in ")]":
            break
        if piece == "|":
            done, growing = done + growing, [()]
            continue
        endings = _choices(pieces) + [()] * (piece == "[") if piece in "([" else [(piece.removeprefix("\\"),)]
        growing = [start + ending for start in growing for ending in endings]
    return done + growing


class Grammar:
    def __init__(self, rules: Iterable[Rule], lexicon: Lexicon, small_words: Lexicon) -> None:
        self.rules: dict[str, list[tuple[Rule, list[tuple[str, str]]]]] = defaultdict(list)
        self._entries = {**lexicon, **small_words}
        self.silent = set(small_words)
        for rule in rules:
            items = _ITEM.findall(rule.items)
            self.rules[rule.symbol].append((rule, items))
            self._entries |= {item: {item[1:-1]: True} for item, _ in items if item[0] == "{"}
        self.silent |= {name for name in self._entries if name[0] == "{"}
        patterns = " ".join(pattern for entries in self._entries.values() for pattern in entries)
        self.vocabulary = frozenset(re.findall(r"[a-z]+", patterns))
        self.words = cache(self._words)

    def _words(self, word_class: str) -> _Branch:
        root = _Branch()
        for pattern, value in self._entries[word_class].items():
            root.add(pattern, value)
        return root


class Chart:
    """The readings of each stretch of one input, worked out when first needed."""

    def __init__(self, grammar: Grammar, wordings: Wordings, scanners: Mapping[str, Scanner]) -> None:
        self._grammar = grammar
        self._wordings = wordings
        self._scanners = scanners
        self._found: dict[tuple[str, int], list[Match]] = {}
        self._after_noise: dict[int, dict[int, float]] = {}
        self.furthest = 0
        """How many tokens the most successful attempt took in."""

    def readings(self, symbol: str) -> list[Match]:
        """The meanings of the whole input, cheapest first."""
        size = len(self._wordings)
        whole = [
            match._replace(cost=match.cost + self._starts(match.end)[size])
            for match in self._matches(symbol, 0)
            if size in self._starts(match.end)
        ]
        return sorted(whole, key=lambda match: match.cost)

    def _matches(self, symbol: str, start: int) -> list[Match]:
        found = self._found.get((symbol, start))
        if found is None:
            found = self._found[symbol, start] = _cheapest(self._derive(symbol, start))
        return found

    def _derive(self, symbol: str, start: int) -> Iterator[Match]:
        if symbol in self._grammar.rules:
            for rule, items in self._grammar.rules[symbol]:
                for end, values, cost in self._sequence(items, start):
                    if (value := rule.action(*values)) is not None:
                        yield Match(end, value, cost + rule.cost)
        elif symbol in self._scanners:
            for position, skipped in self._starts(start).items():
                yield from (Match(end, value, cost + skipped) for end, value, cost in self._scanners[symbol](position))
        else:
            for match in self._phrases(self._grammar.words(symbol), start, 0, through_noise=True):
                self.furthest = max(self.furthest, match.end)
                yield match

    def _sequence(self, items: Sequence[tuple[str, str]], start: int) -> list[Match]:
        partial = [Match(start, (), 0)]
        for symbol, repeat in items:
            is_silent = symbol in self._grammar.silent
            grown = []
            for end, values, cost in partial:
                options = self._repeated(symbol, end) if repeat == "*" else self._matches(symbol, end)
                if repeat == "?":
                    options = [*options, Match(end, None, 0)]
                for further, value, more in options:
                    grown.append(Match(further, values if is_silent else (*values, value), cost + more))
            if not grown:
                return []
            partial = _cheapest(grown) if len(grown) > _KEPT_FOR_A_SPAN else grown
        return partial

    def _repeated(self, symbol: str, start: int) -> list[Match]:
        found = self._found.get((symbol + "*", start))
        if found is None:
            runs = [
                Match(end, (first.value, *values), first.cost + cost)
                for first in self._matches(symbol, start)
                if first.end > start
                for end, values, cost in self._repeated(symbol, first.end)
            ]
            found = self._found[symbol + "*", start] = _cheapest([Match(start, (), 0), *runs])
        return found

    def _phrases(self, branch: _Branch, start: int, cost: float, *, through_noise: bool) -> Iterator[Match]:
        yield from (Match(start, value, cost) for value in branch.values)
        if not branch.following:
            return
        for position, skipped in (self._starts(start) if through_noise else {start: 0.0}).items():
            for word, price in self._wordings[position] if position < len(self._wordings) else ():
                if reached := branch.following.get(word):
                    yield from self._phrases(reached, position + 1, cost + skipped + price, through_noise=through_noise)

    def _starts(self, position: int) -> dict[int, float]:
        """The position itself, and those that only noise lies before."""
        if position not in self._after_noise:
            reachable = {position: 0.0}
            for noise in self._phrases(self._grammar.words(NOISE), position, 0, through_noise=False):
                for end, further in self._starts(noise.end).items():
                    cost = noise.value + noise.cost + further
                    reachable[end] = min(reachable.get(end, cost), cost)
            self._after_noise[position] = reachable
        return self._after_noise[position]


def _cheapest(matches: Iterable[Match]) -> list[Match]:
    by_end: dict[int, dict[Hashable, Match]] = defaultdict(dict)
    for match in sorted(matches, key=lambda match: match.cost):
        kept = by_end[match.end]
        if len(kept) < _KEPT_FOR_A_SPAN:
            kept.setdefault(match.value, match)
    return [match for kept in by_end.values() for match in kept.values()]

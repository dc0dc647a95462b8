"""A small parser for ambiguous grammars. It finds the cheapest readings of the whole input, or none.

A rule is a line of items. `name` is another rule, and `NAME` is a class of the lexicon or a scanner; each gives the
rule's action one argument. `{the (a|b) [c]}` is a pattern of words, and gives none, nor does a class of small words.
An item that `?` follows may be left out, and one that `*` follows may also be repeated.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from operator import itemgetter
from typing import Any, NamedTuple

from codewitness.english.costs import RARE, TIE_BREAK, UNUSUAL
from codewitness.english.patterns import Branch, WordClass

NOISE = "NOISE"
"""The class of words that may stand anywhere and mean nothing. The value of each is the cost of passing over it."""
_BARRED = {
    "UNBROKEN": {*",;:.?!-()", "...", "and", "the", "their", "its"},
    "SAME_SENTENCE": {*";.?!"},
    "NOT_ALL": {"all", "every"},
    "SAME_QUESTION": {"who"},
}
"""Items that take no words, and hold unless one of these comes next."""
_SOLID = {"NOUN"}
"""No noise stands inside a phrase of these classes: `the class, all methods` holds no `class methods`."""
_PAUSES = {",": UNUSUAL} | dict.fromkeys(";:.?!-()", RARE)
"""What these marks cost as noise inside a phrase."""
_AFTER_A_PAUSE = {"opening", "core", "sequel", "modifier", "reach"}
"""A pause costs nothing before one of these, or at the end."""

_MOST_KEPT_PER_SPAN = 6
_MOST_ATTEMPTS = 30_000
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


class TooTangled(Exception):
    """The input has too many readings to weigh."""


_RuleItems = tuple[Rule, list[tuple[str, str]]]
"""A rule and its items, each with the `?` or `*` that follows it."""


class Grammar:
    def __init__(self, rules: Iterable[Rule], lexicon: Lexicon, small_words: Lexicon) -> None:
        self.rules: dict[str, list[_RuleItems]] = defaultdict(list)
        choices: dict[str, Mapping[str, Hashable]] = {}
        for rule in rules:
            items = _ITEM.findall(rule.items)
            self.rules[rule.symbol].append((rule, items))
            choices |= {item: {item[1:-1]: True} for item, _ in items if item[0] == "{"}
        self.classes = {name: WordClass(entries) for name, entries in {**lexicon, **small_words, **choices}.items()}
        self.silent = {*small_words, *choices, *_BARRED}
        """The items that give an action no argument."""
        words = set().union(*(each.words for each in self.classes.values()))
        self.vocabulary = frozenset(re.findall(r"[a-z]+[#+]*", " ".join(words)))


class Chart:
    """The readings of each stretch of one input, worked out when first needed."""

    def __init__(self, grammar: Grammar, wordings: Wordings, scanners: Mapping[str, Scanner]) -> None:
        self._grammar = grammar
        self._wordings = wordings
        self._scanners = scanners
        self._found: dict[tuple[str, int], list[Match]] = {}
        self._after_noise: dict[int, dict[int, float]] = {}
        words = [readings[0][0] if readings else "" for readings in wordings]
        self._paused = [0.0, *accumulate(map(_pause, words, [*words[1:], ""]))]
        """The cost of all the pauses before each position."""
        self._present = {word for readings in wordings for word, _ in readings}
        self._rules: dict[str, list[_RuleItems]] = {}
        self._possible: dict[str, bool] = {}
        self._attempts = 0
        self.furthest = 0
        """How many tokens the most successful attempt took in."""

    def readings(self, symbol: str) -> list[Match]:
        """The meanings of the whole input, cheapest first. Raises `TooTangled`."""
        size = len(self._wordings)
        whole = [
            match._replace(cost=match.cost + self._after_pauses(match.end)[size])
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
            yield from self._by_rules(symbol, start)
        elif symbol in _BARRED:
            if self._is_open(symbol, start):
                yield Match(start, True, 0)
        elif symbol in self._scanners:
            for position, skipped in self._starts(start).items():
                if position < len(self._wordings):
                    yield from (each._replace(cost=each.cost + skipped) for each in self._scanners[symbol](position))
        else:
            words, is_solid = self._grammar.classes[symbol], symbol in _SOLID
            for position, skipped in (self._starts(start) if is_solid else {start: 0.0}).items():
                for match in self._phrases(words, position, skipped, through_noise=not is_solid):
                    self.furthest = max(self.furthest, match.end)
                    yield match

    def _is_open(self, bar: str, start: int) -> bool:
        # A pause is itself noise, so only `NOT_ALL` looks past noise.
        ahead = [at for at in (self._starts(start) if bar == "NOT_ALL" else [start]) if at < len(self._wordings)]
        return bool(ahead) and _BARRED[bar].isdisjoint(word for at in ahead for word, _ in self._wordings[at])

    def _by_rules(self, symbol: str, start: int) -> Iterator[Match]:
        starts = self._after_pauses(start) if symbol in _AFTER_A_PAUSE else {start: 0.0}
        if symbol == "core":
            # All before it was understood, even if that ends in a name.
            self.furthest = max(self.furthest, *starts)
        for rule, items in self._possible_rules(symbol):
            for end, values, cost in self._sequence(items, starts):
                self._attempts += 1
                if self._attempts > _MOST_ATTEMPTS:
                    raise TooTangled
                if (value := rule.action(*values)) is not None:
                    yield Match(end, value, cost + rule.cost)

    def _possible_rules(self, symbol: str) -> list[_RuleItems]:
        """Most rules need a word that the input lacks, and are not worth trying at each position."""
        if symbol not in self._rules:
            self._rules[symbol] = [
                (rule, items)
                for rule, items in self._grammar.rules[symbol]
                if all(repeat or self._may_match(item) for item, repeat in items)
            ]
        return self._rules[symbol]

    def _may_match(self, item: str) -> bool:
        if item not in self._possible:
            # A rule may lead back to its own symbol, which is then given the benefit of the doubt.
            self._possible[item] = True
            if item in self._grammar.rules:
                self._possible[item] = bool(self._possible_rules(item))
            elif item not in _BARRED and item not in self._scanners:
                self._possible[item] = self._grammar.classes[item].may_be_among(self._present)
        return self._possible[item]

    def _sequence(self, items: Sequence[tuple[str, str]], starts: Mapping[int, float]) -> list[Match]:
        partial = [Match(start, (), cost) for start, cost in starts.items()]
        for symbol, repeat in items:
            # Nothing is dropped after the last item, since the rule's action may yet refuse the cheapest.
            partial = _cheapest(partial) if len(partial) > _MOST_KEPT_PER_SPAN else partial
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
            partial = grown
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

    def _phrases(self, words: WordClass | Branch, start: int, cost: float, *, through_noise: bool) -> Iterator[Match]:
        for position, skipped in (self._starts(start) if through_noise else {start: 0.0}).items():
            for word, price in self._wordings[position] if position < len(self._wordings) else ():
                if reached := words.after(word):
                    so_far = cost + skipped + price
                    yield from (Match(position + 1, value, so_far) for value in reached.values)
                    if reached.next_words:
                        yield from self._phrases(reached, position + 1, so_far, through_noise=through_noise)

    def _after_pauses(self, position: int) -> dict[int, float]:
        """As `_starts`, but only those at the end or just after a pause, and with the pauses free."""
        paused, size = self._paused, len(self._wordings)
        return {
            end: cost - (paused[end] - paused[position])
            for end, cost in self._starts(position).items()
            if end in (position, size) or paused[end] > paused[end - 1]
        }

    def _starts(self, position: int) -> dict[int, float]:
        """The position itself, and those that only noise lies before."""
        if position not in self._after_noise:
            reachable = {position: 0.0}
            for noise in self._phrases(self._grammar.classes[NOISE], position, 0, through_noise=False):
                for end, further in self._starts(noise.end).items():
                    cost = noise.value + noise.cost + self._paused[noise.end] - self._paused[position] + further
                    reachable[end] = min(reachable.get(end, cost), cost)
            self._after_noise[position] = reachable
        return self._after_noise[position]


def _pause(word: str, following: str) -> float:
    """Some words bridge a pause within a sentence, as in `A (but not B)`."""
    is_bridged = word in (",", ";", "-", "(", ")") and following in ("and", "or", "but", "nor", "yet", "of")
    return TIE_BREAK if is_bridged else _PAUSES.get(word, 0)


def _cheapest(matches: Iterable[Match]) -> list[Match]:
    ordered = sorted(matches, key=itemgetter(2))
    if len(ordered) < 2:
        return ordered
    by_end: dict[int, dict[Hashable, Match]] = defaultdict(dict)
    for match in ordered:
        kept = by_end[match.end]
        if len(kept) < _MOST_KEPT_PER_SPAN:
            kept.setdefault(match.value, match)
    return [match for kept in by_end.values() for match in kept.values()]

"""Ranks symbols by points for their words, meaning, neighbours and kind. Having every word of the search is worth 1."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from codewitness.search.documents import Document

DEPTH = 100
"""How many symbols each of the two methods puts forward at least."""

# The weights are rounded from a logistic regression on the benchmarks' searches that are not held out.
_MEANING, _KEYWORDS_FOR_MEANING, _NAME, _QUOTATION, _EXACT_NAME = 2, 1, 1, 1, 4
_CALLER, _PART = 0.22, 0.14
_BY_LABEL = {"Variable": -0.1, "Module": -0.7}
_MINOR, _WANTED_TEST, _NESTED, _ONLY_DECLARES = -0.8, 0.3, -0.3, -0.25
_PER_LOG_OF_NAMESAKES, _PER_LOG_OF_LINES, _PER_LOG_OF_COMPLEXITY = -0.1, 0.08, 0.07
_MAX_LINES, _MAX_COMPLEXITY = 30, 20

_LEAST_POINTS, _LEAST_LEAD, _RIVAL = 1, 0.5, 10
"""Of the searches of applications that reach these, about one in thirty misses. Of the rest, about one in three."""

_QUOTED = re.compile(r"""(?<!\w)(["'`])(?P<text>.{4,}?)\1(?!\w)""")
_ASKS_FOR_TESTS = re.compile(r"(?i)\b(?:tests? (?:for|of|that|which|class|case)|(?:which|what) tests?|tested)\b")


class Candidate(NamedTuple):
    project: str
    symbol: Document
    keywords: float
    """The share of the search's words that it has."""
    name: float
    """How nearly the words of its name are those of the search, from 0 to 1."""
    meaning: float | None
    """None if the symbol is not embedded."""
    callers: Collection[str] = ()
    """The ids of the nodes of its project that call or construct it."""
    parts: Collection[str] = ()
    """Those that it defines, refers to or overrides."""


def rank(candidates: Sequence[Candidate], text: str) -> list[tuple[Candidate, float]]:
    """The candidates with their points, best first. Of a symbol's overloads only the best stays."""
    scored = zip(candidates, _points(candidates, text), strict=True)
    best: dict[tuple[str, ...], tuple[Candidate, float]] = {}
    for candidate, points in sorted(scored, key=lambda pair: (-pair[1], pair[0].project, pair[0].symbol.node)):
        best.setdefault(_row(candidate), (candidate, points))
    return list(best.values())


def score_of(points: float) -> float:
    """From 0 to 1."""
    return 1 / (1 + math.exp(1 - points))


def is_clear_match(ranked: Sequence[tuple[Candidate, float]]) -> bool:
    """Whether the best is good, and well ahead of the eleventh. Where many are about as good, their order is chance."""
    best = ranked[0][1]
    return best >= _LEAST_POINTS and (len(ranked) <= _RIVAL or best - ranked[_RIVAL][1] >= _LEAST_LEAD)


def _points(candidates: Sequence[Candidate], text: str) -> list[float]:
    likeness = _likeness(candidates)
    highest = max([0, *likeness.values()]) or 1
    # A name that many share, such as `run` or a constructor's, says little, and would fill the rows.
    namesakes = Counter({_row(each): each.symbol.name for each in candidates}.values())
    wants_tests = bool(_ASKS_FOR_TESTS.search(text))
    quotations = [found["text"] for found in _QUOTED.finditer(text)]

    def best_of(nodes: Collection[str], candidate: Candidate) -> float:
        others = (likeness.get((candidate.project, node), 0) for node in nodes if node != candidate.symbol.node)
        return max([0, *others]) / highest

    def points(candidate: Candidate) -> float:
        symbol = candidate.symbol
        return (
            likeness[candidate.project, symbol.node]
            + _NAME * candidate.name**2
            + _EXACT_NAME * _is_named(symbol, text)
            + _QUOTATION * any(quotation in symbol.code for quotation in quotations)
            # A caller or a test often says what a function is for in words that it lacks.
            + _CALLER * best_of(candidate.callers, candidate)
            + _PART * best_of(candidate.parts, candidate)
            + _PER_LOG_OF_NAMESAKES * math.log(namesakes[symbol.name])
            + _prior(symbol, wants_tests)
        )

    return list(map(points, candidates))


def _likeness(candidates: Sequence[Candidate]) -> dict[tuple[str, str], float]:
    """By project and node. Each model has its own range of cosines, so they count from the last of the nearest."""
    nearest = sorted((each.meaning for each in candidates if each.meaning is not None), reverse=True)[:DEPTH]

    def points_for_meaning(candidate: Candidate) -> float:
        if candidate.meaning is None:
            return _KEYWORDS_FOR_MEANING * candidate.keywords
        return _MEANING * max(-1, (candidate.meaning - nearest[-1]) / max(1 - nearest[-1], 0.01))

    return {(each.project, each.symbol.node): each.keywords + points_for_meaning(each) for each in candidates}


def _prior(symbol: Document, wants_tests: bool) -> float:
    """People mostly look for the code that does a thing, not for what names, declares or tests it."""
    points = _BY_LABEL.get(symbol.label, 0)
    points += _PER_LOG_OF_LINES * math.log(min(symbol.lines, _MAX_LINES) / _MAX_LINES)
    points += _PER_LOG_OF_COMPLEXITY * math.log(min(symbol.complexity, _MAX_COMPLEXITY))
    if symbol.is_minor:
        points += _WANTED_TEST if wants_tests else _MINOR
    if symbol.is_nested:
        points += _NESTED
    if symbol.only_declares:
        points += _ONLY_DECLARES
    return points


def _is_named(symbol: Document, text: str) -> bool:
    """Whether the text is just the symbol's name, as in `total` or `Cart.total()`."""
    return text.strip("`'\"").removesuffix("()").replace("::", ".") in (symbol.name, f"{symbol.owner}.{symbol.name}")


def _row(candidate: Candidate) -> tuple[str, ...]:
    """The same for a symbol's overloads."""
    symbol = candidate.symbol
    return candidate.project, symbol.path, symbol.label, symbol.owner, symbol.name

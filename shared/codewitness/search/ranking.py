"""One score, from 0 to 1, out of a symbol's keyword and dense scores, those of its callers, and its kind.

The score is a sum of points, in which having every word of the search is worth 1.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from codewitness.search.documents import Document

DEPTH = 100
"""How many symbols each of the two methods puts forward at least."""

# The weights are rounded from a logistic regression on the searches of the benchmark that are not held out.
_MEANING, _KEYWORDS_FOR_MEANING, _NAME, _CALLER = 2.3, 1, 1, 0.27
_BY_LABEL = {"Variable": -0.25, "Module": -0.6}
_MINOR, _NESTED, _EXAMPLE = -1, -0.6, -0.45
_PER_LOG_OF_NAMESAKES, _PER_LOG_OF_LINES, _PER_LOG_OF_COMPLEXITY = -0.15, 0.12, 0.05
_MAX_LINES, _MAX_COMPLEXITY = 30, 20

_SHARE_OF_EXACT_NAME = 0.6

_EXAMPLE_FOLDER = re.compile(r"(?:^|/)_?(?:examples?|samples?|demos?|docs|benchmarks?)/")
_ASKS_FOR_TESTS = re.compile(r"\btests? (?:for|of|that|which)\b|\b(?:which|what) tests?\b|\btested\b", re.IGNORECASE)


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


def rank(candidates: Sequence[Candidate], text: str) -> list[tuple[Candidate, float]]:
    """The candidates with their scores, best first. Of a symbol's overloads only the best stays."""
    scores = [1 / (1 + math.exp(-2 * (points - 1))) for points in _points(candidates, text)]
    if any(named := [_is_named(candidate.symbol, text) for candidate in candidates]):
        bonuses = [_SHARE_OF_EXACT_NAME if is_it else 0 for is_it in named]
        scores = [bonus + (1 - _SHARE_OF_EXACT_NAME) * score for bonus, score in zip(bonuses, scores, strict=True)]
    best: dict[tuple[str, ...], tuple[Candidate, float]] = {}
    for candidate, score in sorted(zip(candidates, scores, strict=True), key=_best_first):
        best.setdefault(_row(candidate), (candidate, score))
    return list(best.values())


def _points(candidates: Sequence[Candidate], text: str) -> list[float]:
    likeness = _likeness(candidates)
    highest = max([0, *likeness.values()]) or 1
    # A name that many share, such as `run` or a constructor's, says little, and would fill the rows.
    namesakes = Counter({_row(each): each.symbol.name for each in candidates}.values())
    wants_tests = bool(_ASKS_FOR_TESTS.search(text))

    def points(candidate: Candidate) -> float:
        project, symbol = candidate.project, candidate.symbol
        # A caller or a test often says what a function is for in words that it lacks.
        callers = [likeness.get((project, node), 0) for node in candidate.callers if node != symbol.node]
        return (
            likeness[project, symbol.node]
            + _NAME * candidate.name**2
            + _CALLER * max([0, *callers]) / highest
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
    """People mostly look for the code that does a thing, not for what names, declares, shows or tests it."""
    points = _BY_LABEL.get(symbol.label, 0)
    points += _PER_LOG_OF_LINES * math.log(min(symbol.lines, _MAX_LINES) / _MAX_LINES)
    points += _PER_LOG_OF_COMPLEXITY * math.log(min(symbol.complexity, _MAX_COMPLEXITY))
    if symbol.is_minor != wants_tests:
        points += _MINOR
    if symbol.is_nested:
        points += _NESTED
    if _EXAMPLE_FOLDER.search(symbol.path):
        points += _EXAMPLE
    return points


def _is_named(symbol: Document, text: str) -> bool:
    """Whether the text is just the symbol's name, as in `total` or `Cart.total()`."""
    return text.strip("`'\"").removesuffix("()").replace("::", ".") in (symbol.name, f"{symbol.owner}.{symbol.name}")


def _row(candidate: Candidate) -> tuple[str, ...]:
    """The same for a symbol's overloads."""
    symbol = candidate.symbol
    return candidate.project, symbol.path, symbol.label, symbol.owner, symbol.name


def _best_first(scored: tuple[Candidate, float]) -> tuple[float, str, str]:
    candidate, score = scored
    return -score, candidate.project, candidate.symbol.node

"""One score, from 0 to 1, out of a symbol's keyword and dense scores, those of its callers, and its kind."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from codewitness.search.documents import Document

DEPTH = 100
"""How many symbols each of the two methods puts forward at least."""

_SHARE_OF_MEANING = 0.63
# Without a second opinion a symbol must not outrank those on which both methods agree.
_NOT_EMBEDDED = 0.8
_NAMED = 0.6
_CALLER = 0.1

_BY_LABEL = {"Variable": 0.75, "Module": 0.7}
_MINOR, _SPECIAL_METHOD, _EXAMPLE = 0.6, 0.75, 0.85
_FULL_SIZE, _SIZE_EXPONENT = 2000, 0.06

_EXAMPLE_FOLDER = re.compile(r"(?:^|/)_?(?:examples?|samples?|demos?|docs|benchmarks?)/")
_ASKS_FOR_TESTS = re.compile(r"\btests? (?:for|of|that|which)\b|\b(?:which|what) tests?\b|\btested\b", re.IGNORECASE)


class Candidate(NamedTuple):
    project: str
    symbol: Document
    keywords: float
    meaning: float | None
    """None if the symbol is not embedded."""
    callers: Collection[str] = ()
    """The ids of the nodes of its project that call or construct it."""


def rank(candidates: Sequence[Candidate], text: str) -> list[tuple[Candidate, float]]:
    """The candidates with their scores, best first. Of a symbol's overloads only the best stays."""
    likeness = _with_callers(_likeness(candidates), candidates)
    wants_tests = bool(_ASKS_FOR_TESTS.search(text))
    scores = [likeness(candidate) * _prior(candidate.symbol, wants_tests) for candidate in candidates]
    if any(named := [_is_named(candidate.symbol, text) for candidate in candidates]):
        bonuses = [_NAMED if is_it else 0 for is_it in named]
        scores = [bonus + (1 - _NAMED) * score for bonus, score in zip(bonuses, scores, strict=True)]
    best: dict[tuple[str, ...], tuple[Candidate, float]] = {}
    for candidate, score in sorted(zip(candidates, scores, strict=True), key=_best_first):
        symbol = candidate.symbol
        best.setdefault((candidate.project, symbol.path, symbol.label, symbol.owner, symbol.name), (candidate, score))
    return list(best.values())


def _is_named(symbol: Document, text: str) -> bool:
    """Whether the text is just the symbol's name, as in `total` or `Cart.total()`."""
    return text.strip("`'\"").removesuffix("()").replace("::", ".") in (symbol.name, f"{symbol.owner}.{symbol.name}")


def _likeness(candidates: Sequence[Candidate]) -> Callable[[Candidate], float]:
    """Both scores count relative to the other candidates', since each model has its own range of cosines."""
    most_keywords = max((candidate.keywords for candidate in candidates), default=0) or 1
    nearest = sorted((each.meaning for each in candidates if each.meaning is not None), reverse=True)[:DEPTH]

    def likeness(candidate: Candidate) -> float:
        keywords = candidate.keywords / most_keywords
        if candidate.meaning is None:
            return keywords * (_NOT_EMBEDDED if nearest else 1)
        spread = nearest[0] - nearest[-1]
        meaning = max(0, candidate.meaning - nearest[-1]) / spread if spread else 1
        return _SHARE_OF_MEANING * meaning + (1 - _SHARE_OF_MEANING) * keywords

    return likeness


def _with_callers(
    likeness: Callable[[Candidate], float], candidates: Sequence[Candidate]
) -> Callable[[Candidate], float]:
    """A caller or a test often says what a function is for in words that it lacks. The best of each counts."""
    by_node = {(each.project, each.symbol.node): each for each in candidates}

    def widened(candidate: Candidate) -> float:
        keys = ((candidate.project, node) for node in candidate.callers if node != candidate.symbol.node)
        callers = [by_node[key] for key in keys if key in by_node]
        in_source = max((likeness(each) for each in callers if not each.symbol.is_minor), default=0)
        in_tests = max((likeness(each) for each in callers if each.symbol.is_minor), default=0)
        return (likeness(candidate) + _CALLER * (in_source + in_tests)) / (1 + 2 * _CALLER)

    return widened


def _prior(symbol: Document, wants_tests: bool) -> float:
    """People mostly look for the code that does a thing, not for what names, declares, shows or tests it."""
    prior: float = min(1, (len(symbol.code) + 20) / _FULL_SIZE) ** _SIZE_EXPONENT * _BY_LABEL.get(symbol.label, 1)
    if symbol.is_minor != wants_tests:
        prior *= _MINOR
    if symbol.label == "Function" and symbol.name.startswith("__") and symbol.name.endswith("__"):
        prior *= _SPECIAL_METHOD
    if _EXAMPLE_FOLDER.search(symbol.path):
        prior *= _EXAMPLE
    return prior


def _best_first(scored: tuple[Candidate, float]) -> tuple[float, str, str]:
    candidate, score = scored
    return -score, candidate.project, candidate.symbol.node

"""Chooses the cheapest reading of a question that accounts for every word and fits the index."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING

from codewitness.analyses.lookup import names
from codewitness.analyses.query.basic import DEFAULT_LIMIT, call_for
from codewitness.analyses.query.form import MEANINGS, Condition, Form, Order, Related, from_json, to_json
from codewitness.answer import AnalysisCall
from codewitness.english import not_understood
from codewitness.english.emphasis import require_heeded
from codewitness.english.lexicon import LEXICON
from codewitness.english.loosening import LOOSE_WORDS, loosened
from codewitness.english.meanings import Asked, Claim, Noun, Request
from codewitness.english.naming import Misfit, Naming
from codewitness.english.parser import Chart, Grammar, Match, TooTangled
from codewitness.english.rules import RULES, loose
from codewitness.english.scanning import Scanning, names_in, split_compounds
from codewitness.english.small_words import SMALL_WORDS
from codewitness.english.tokens import Token, holds_a_name, tokenize
from codewitness.english.type_check import Fitting
from codewitness.errors import InvalidInput

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

MAX_TOKENS = 70

_MOST_READINGS_TRIED = 16
_GREATEST_SAVING = 1.0
"""The most that fitting can take off a reading's cost."""
_PLAIN_COST = 1.7
"""A dearer reading is too strained to report an unknown word as a missing name."""
_ONLY_THE_TOP = re.compile(r"\b(?:top|most|least|(?!test|rest)[a-z]{2,}est)\b(?! first| level)")
_TIE, _LOOSE_TIE = 0.005, 0.1
_TWO_WAYS = "It can be read in two ways. Ask it in other words."
_FREE_COST = 0.5
_CONFIDENCE_PER_COST = 0.04


@dataclass(frozen=True)
class Reading:
    """What a question was taken to ask."""

    call: AnalysisCall | None = None
    confidence: float = 0.0
    """1 for a plain reading. Each typo, preamble and word taken for a name lowers it."""
    is_loose: bool = False
    """Whether the call comes from the second try. The fields below then say what to do without it."""
    search: str | None = None
    """The text to search for, where the question describes code instead of naming it."""
    is_open: bool = False
    """Whether it asks how or why."""
    reason: str | None = None
    """What was not understood."""
    suggestions: list[str] = field(default_factory=list)


@cache
def grammar() -> Grammar:
    return Grammar(RULES, LEXICON, SMALL_WORDS)


@cache
def _loose_grammar() -> Grammar:
    return Grammar([*RULES, *loose.RULES], LEXICON, LOOSE_WORDS)


def understand(reader: SnapshotReader, question: str) -> Reading:
    tokens = tokenize(question)
    if len(tokens) <= MAX_TOKENS:
        with suppress(TooTangled, RecursionError):
            return _read(reader, question, tokens)
    return Reading(
        is_open=not_understood.is_open(tokens), reason="It is too long or too involved. Ask it in shorter parts."
    )


def _read(reader: SnapshotReader, question: str, tokens: Sequence[Token]) -> Reading:
    known = _known_words(reader, tokens)
    projects = {snapshot.project.lower() for snapshot in reader.snapshots}
    tokens = split_compounds(tokens, grammar().vocabulary | projects, known)
    scanning = Scanning(tokens, grammar().vocabulary, known, projects)
    chart = Chart(grammar(), scanning.wordings, scanning.scanners)
    best, misfit = _best_fit(reader, chart.readings("question"), tokens, known, is_loose=False)
    if best:
        return Reading(best.value, _confidence(best))
    is_for_agent = not_understood.is_open(tokens) and reader.settings.llm_model is not None
    failure = Reading(
        search=question.strip() if not_understood.is_vague(tokens, known) and not is_for_agent else None,
        is_open=not_understood.is_open(tokens),
        reason=not_understood.reason(tokens, scanning.unknown_words(), misfit, chart.furthest),
        suggestions=not_understood.suggestions(reader, tokens, grammar().vocabulary),
    )
    if misfit != _TWO_WAYS and not_understood.is_about_structure(tokens, known):
        scanning = Scanning(tokens, _loose_grammar().vocabulary, known, projects)
        chart = Chart(_loose_grammar(), loosened(scanning.wordings), scanning.scanners)
        with suppress(TooTangled):
            if best := _best_fit(reader, chart.readings("question"), tokens, known, is_loose=True)[0]:
                return replace(failure, call=best.value, confidence=_confidence(best), is_loose=True)
    return failure


def _confidence(fit: Match) -> float:
    return round(1 - _CONFIDENCE_PER_COST * min(max(0, fit.cost - _FREE_COST), 25), 2)


def _known_words(reader: SnapshotReader, tokens: Sequence[Token]) -> set[str]:
    found = {name for name, symbols in names.look_up(reader, names_in(tokens)).items() if symbols}
    folders = names.folders(reader)
    return found | {folder.name for folder in folders} | {folder.path or "" for folder in folders}


def _best_fit(
    reader: SnapshotReader,
    readings: Sequence[Match],
    tokens: Sequence[Token],
    known: Collection[str],
    *,
    is_loose: bool,
) -> tuple[Match | None, str]:
    """The cheapest call, or else why the cheapest reading does not fit."""
    plain_words = {token.text for token in tokens if token.kind == "word" and "/" not in token.text}
    has_name = holds_a_name(tokens, known)
    wants_few = bool(_ONLY_THE_TOP.search(" ".join(token.text.lower() for token in tokens if token.kind == "word")))
    fits: list[Match] = []
    misfit = ""
    for end, asked, cost in readings[:_MOST_READINGS_TRIED]:
        if fits and cost - _GREATEST_SAVING >= min(fit.cost for fit in fits):
            break
        fitting = Fitting(reader, Naming(reader, plain_words, cost > _PLAIN_COST, has_name, is_loose))
        try:
            require_heeded(asked, tokens, known)
            call = _call(fitting, asked, wants_few)
        except (Misfit, InvalidInput) as problem:
            misfit = misfit or str(problem)
            continue
        fits.append(Match(end, call, cost + fitting.cost))
    best = min(fits, key=lambda fit: fit.cost, default=None)
    tie = _LOOSE_TIE if is_loose else _TIE
    if best and any(fit.cost - best.cost < tie and _gist(fit.value) != _gist(best.value) for fit in fits):
        return None, _TWO_WAYS
    return best, misfit


def _gist(call: AnalysisCall) -> tuple[str, list[str]]:
    """What two calls share if they differ only in the order of their conditions."""
    return call.name, sorted(re.findall(r"\w+", repr(call.arguments)))


def _call(fitting: Fitting, asked: Asked, wants_few: bool) -> AnalysisCall:
    if isinstance(asked, Request):
        arguments = {
            name: fitting.naming.spelling(value) if isinstance(value, Form) else value
            for name, value in asked.arguments
        }
        return AnalysisCall(asked.analysis, arguments)
    if isinstance(asked, Claim):
        form = fitting.claim(asked.subject, asked.conditions)
    else:
        form = fitting.question(_with_limit(asked, wants_few))
    if form.count == "sites" and not any(map(_has_sites, form.where)):
        raise Misfit("Only the direct calls, constructions and imports of something named can be counted by site.")
    return call_for(from_json(to_json(form)))


def _has_sites(condition: Condition) -> bool:
    match condition:
        case Related("calls" | "instantiates" | "imports", Form(symbol=str()), 1):
            return True
    return False


def _with_limit(asked: Noun, wants_few: bool) -> Form:
    """`the longest function` is one, and `the longest functions` are a few. To sort is to leave none out."""
    form = asked.form
    if form.order is None:
        if form.limit == 1:
            raise Misfit("The question does not say which one.")
        return form
    if form.kind == "function" and form.order == Order("used_by"):
        form = form.but(order=Order("called_by"))
    if asked.is_plural and not wants_few:
        if form.limit is None and form.order and form.order.by in MEANINGS:
            raise Misfit("To rank by a relation, say how many are wanted.")
        return form
    return form.but(limit=form.limit or (DEFAULT_LIMIT if asked.is_plural else 1))

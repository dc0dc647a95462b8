"""Chooses the cheapest reading of a question that accounts for every word and fits the index."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from codewitness.analyses.lookup.linking import meanings
from codewitness.answer import AnalysisCall
from codewitness.english import not_understood
from codewitness.english.choosing import choose
from codewitness.english.costs import LAST_RESORT, RARE, TIE_BREAK, UNUSUAL
from codewitness.english.from_files import sought_text
from codewitness.english.index_words import IndexWords, symbol_names
from codewitness.english.lexicon import LEXICON
from codewitness.english.looseness import is_loose
from codewitness.english.naming import BY_MARKS, Misfit, Naming, Unknowable
from codewitness.english.parser import Chart, Grammar, Match, TooTangled
from codewitness.english.parts import Noun
from codewitness.english.rules import RULES
from codewitness.english.scanning import Scanning, split_compounds
from codewitness.english.small_words import SMALL_WORDS
from codewitness.english.tokens import Token, holds_a_name, tokenize
from codewitness.english.vetoes import require_heeded
from codewitness.errors import InvalidInput
from codewitness.snapshot.reader import SnapshotReader

MAX_TOKENS = 70

_MOST_READINGS_TRIED = 16
_GREATEST_SAVING = RARE
"""The most that fitting can take off a reading's cost."""
_ONLY_THE_TOP = re.compile(
    r"\b(?:top|(?<!\bat )(?:most|least)|(?:long|lengthi|larg|bigg|great|high|short|small|tini|simpl|few|low)est)\b"
    r"(?! first| level)"
)
"""`the longest` asks for a few rows. `longest first` only sorts them, and `at least` compares."""
_CONFIDENCE_PER_COST = 0.04


@dataclass(frozen=True)
class Reading:
    """What a question was taken to ask."""

    call: AnalysisCall | None = None
    cost: float = 0.0
    is_loose: bool = False
    """Whether, if it finds nothing, a misreading is the likelier cause."""
    doubt: str | None = None
    """Why the rows of its call may not be all that was asked for."""
    description: str | None = None
    """What to search for, if it describes code to be found instead of naming it."""
    is_question: bool = False
    is_open: bool = False
    """Whether it asks how or why."""
    reason: str | None = None
    """What was not understood."""
    suggestions: list[str] = field(default_factory=list)

    @property
    def confidence(self) -> float:
        """1 for a plain reading. Each typo, preamble and word taken for a name lowers it."""
        if self.call is None:
            return 0.0
        strain = max(0, self.cost - 2 * UNUSUAL)
        return round(max(0, 1 - _CONFIDENCE_PER_COST * strain), 2)


@cache
def grammar() -> Grammar:
    return Grammar(RULES, LEXICON, SMALL_WORDS)


def understand(reader: SnapshotReader, question: str) -> Reading:
    tokens = tokenize(question)
    if len(tokens) <= MAX_TOKENS:
        with suppress(TooTangled, RecursionError):
            return _read(reader, question, [_as_indexed(reader, token, question) for token in tokens])
    return Reading(
        is_open=not_understood.is_open(tokens), reason="It is too long or too involved. Ask it in shorter parts."
    )


def _read(reader: SnapshotReader, question: str, tokens: Sequence[Token]) -> Reading:
    index_words, vocabulary = IndexWords(reader, tokens), grammar().vocabulary
    known = index_words.known
    tokens = split_compounds(tokens, vocabulary, {*known, *index_words.projects.values()})
    scanning = Scanning(tokens, vocabulary, index_words)
    chart = Chart(grammar(), scanning.wordings, scanning.scanners)
    best, misfit = _best_fit(reader, chart.readings("question"), tokens, known)
    if not best and not isinstance(misfit, Unknowable) and (sought := sought_text(reader, tokens)):
        best, _ = _best_fit(reader, [Match(len(tokens), Noun(sought), LAST_RESORT)], [], known)
        best = best and replace(best, doubt=BY_MARKS, is_loose=True)
    is_question, unknown = not_understood.is_question(tokens), scanning.unknown_words()
    may_search = is_question or not isinstance(misfit, Unknowable)
    is_description = may_search and not_understood.is_description(tokens, known, bool(unknown))
    description = not_understood.subject_of(question) if is_description else None
    if best:
        return replace(best, description=description, is_question=is_question)
    return Reading(
        description=description,
        is_question=is_question,
        is_open=not_understood.is_open(tokens),
        reason=not_understood.reason(tokens, unknown, misfit, chart.furthest),
        suggestions=not_understood.suggestions(reader, tokens, vocabulary),
    )


def _as_indexed(reader: SnapshotReader, token: Token, question: str) -> Token:
    """A URL may lack its first slash, and Unicode has several encodings of one name."""
    if re.match(r"[\w-]+/[^.]*$", token.text) and meanings(reader, f"/{token.text}", ("Route",)):
        is_other = "render" in question or meanings(reader, token.text, ("Module", "Folder", "External"))
        return token if is_other else Token(f"/{token.text}", "code")
    if token.text.isascii():
        return token
    others = (token._replace(text=unicodedata.normalize(form, token.text)) for form in ("NFC", "NFD", "NFKC"))
    return max(token, *others, key=lambda each: len(symbol_names(reader, [each])))


def _best_fit(
    reader: SnapshotReader, readings: Sequence[Match], tokens: Sequence[Token], known: Collection[str]
) -> tuple[Reading | None, Exception | None]:
    """The cheapest call, or else why the cheapest reading does not fit."""
    plain_words = {token.text for token in tokens if token.kind == "word" and "/" not in token.text}
    has_name = holds_a_name(tokens, known)
    wants_few = bool(_ONLY_THE_TOP.search(" ".join(token.text.lower() for token in tokens if token.kind == "word")))
    fits: list[Reading] = []
    misfit: Exception | None = None
    for _, asked, cost in readings[:_MOST_READINGS_TRIED]:
        if any(cost - fit.cost >= _GREATEST_SAVING for fit in fits):
            break
        naming = Naming(reader, plain_words, is_strained=cost > LAST_RESORT, has_name=has_name)
        try:
            require_heeded(asked, tokens, known)
            call = choose(naming, asked, wants_few)
        except (Misfit, InvalidInput) as problem:
            if isinstance(problem, Unknowable) and not fits:
                return None, problem
            misfit = misfit or problem
            continue
        fits.append(Reading(call, cost + naming.cost, is_loose(naming, asked), naming.doubt))
    best = min(fits, key=lambda fit: fit.cost, default=None)
    if best and any(fit.cost - best.cost < TIE_BREAK / 2 and _gist(fit) != _gist(best) for fit in fits):
        return None, Unknowable("It can be read in two ways. Ask it in other words.")
    return best, misfit


def _gist(reading: Reading) -> list[str]:
    """What two calls share if they differ only in the order of their conditions."""
    return sorted(re.findall(r"\w+", repr(reading.call)))

"""Words such as `only` and `themselves` mostly change nothing, and are passed over. This tells where they matter."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from codewitness.analyses.query.form import Not, Related, parts_of
from codewitness.english.meanings import Asked, Claim, Noun
from codewitness.english.naming import Misfit
from codewitness.english.tokens import Token

_DONE = "(?:called|invoked|used|imported|instantiated|referenced|read|written)"
_DOES = "(?:call|invoke|use|import|instantiate|reference|read|write)s?"
_EXCLUSIVE = re.compile(
    rf"\b(?:only (?:ever )?{_DONE}|{_DONE} only) (?:to )?(?:by|from|in)\b|"
    rf"\b(?:that|which|who|[a-z]+s) (?:only {_DOES}|{_DOES} only) (?!direct|indirect)|\bwhose only\b"
)
_ARGUMENTS = re.compile(r"\bcall\w* (?:to )?\S+ (?:with|without) (?:\S+ ){0,4}(?:arg|argument|param|parameter)s?\b")
_REFLEXIVE = re.compile(rf"\b(?:{_DOES}|calling|{_DONE} by) (?:itself|themselves)\b")


def require_heeded(asked: Asked, tokens: Sequence[Token], known: Collection[str]) -> None:
    """Raises `Misfit` if the reading has passed over a word that carries the question."""
    words = [token.text.lower() for token in tokens]
    text = " ".join(words)
    if _EXCLUSIVE.search(text) or (isinstance(asked, Claim) and not {"only", "else"}.isdisjoint(words)):
        raise Misfit("`only` and `else` are not understood here. Ask for the whole list, or say what to leave out.")
    if _ARGUMENTS.search(text):
        raise Misfit("The index does not hold the arguments of a call.")
    if not isinstance(asked, Noun):
        return
    parts = list(parts_of(asked.form))
    is_reflexive = any(isinstance(part, Related) and part.scope == "itself" for part in parts)
    if _REFLEXIVE.search(text) and not (is_reflexive or re.search(r"\b(?:does|do)\b", text)):
        raise Misfit("It is not clear what `itself` or `themselves` stands for.")
    if _points_back(tokens, known) and not any(isinstance(part, Not) for part in parts):
        raise Misfit("It is not clear what `else` leaves out. Name it after `except`.")


def _points_back(tokens: Sequence[Token], known: Collection[str]) -> bool:
    """Whether two names come before an `else`: the one asked about, and one that the asker has already found."""
    seen: set[str] = set()
    for before, token in zip((None, *tokens), tokens, strict=False):
        if token.text.lower() == "else" and before and before.text.lower() != "nothing":
            return len(seen) > 1
        if token.kind == "code" or token.text in known:
            seen.add(token.text)
    return False

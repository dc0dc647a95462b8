"""`only` and `else` mostly change nothing, and are passed over. This tells where they carry the question."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from codewitness.analyses.query.form import Not, parts_of
from codewitness.english.meanings import Asked, Claim, Noun
from codewitness.english.naming import Misfit
from codewitness.english.tokens import Token

_DONE = "(?:called|invoked|used|imported|instantiated|referenced)"
_DOES = "(?:call|invoke|use|import|instantiate|reference)s?"
_EXCLUSIVE = re.compile(
    rf"\b(?:only (?:ever )?{_DONE}|{_DONE} only) (?:by|from|in)\b|"
    rf"\b(?:that|which|who) (?:only {_DOES}|{_DOES} only) (?!direct|indirect)|\bwhose only\b"
)


def require_heeded(asked: Asked, tokens: Sequence[Token], known: Collection[str]) -> None:
    """Raises `Misfit` if the reading has passed over an `only` or an `else` that matters."""
    words = [token.text.lower() for token in tokens]
    if _EXCLUSIVE.search(" ".join(words)) or (isinstance(asked, Claim) and not {"only", "else"}.isdisjoint(words)):
        raise Misfit("`only` and `else` are not understood here. Ask for the whole list, or say what to leave out.")
    is_whole_list = isinstance(asked, Noun) and not any(isinstance(part, Not) for part in parts_of(asked.form))
    if is_whole_list and _points_back(tokens, known):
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

"""What to make of a question that the grammar cannot read: a search, an open question, and what to ask instead."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from codewitness.analyses.lookup.linking import DEFINITIONS, meanings
from codewitness.english.tokens import Token, holds_a_name

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_COURTESY = r"(?:(?:hey|hi|please|so|ok|,|(?:can|could|would) you|tell me|show me|i (?:want|need) to know) )*"
_OPEN = re.compile(
    _COURTESY + r"(?:why|how (?!many|much|often|long)|explain|describe|summari[sz]e|walk me|should|what happens|"
    r"what (?:is|are) the (?:purpose|point|role|difference|reason|idea)|what (?:does|do) .* (?:do|mean)\b|"
    r"what (?:is|are) .* for\b|help me understand)"
)
_SEEKING = re.compile(
    _COURTESY + r"(?:(?:find|locate|search|look|where)\b|(?:which|what) (?:code|part|function|method|class|file) )"
)
_QUESTION = re.compile(
    _COURTESY + r"(?:who|whose|what|which|when|where|why|how|is|are|does|do|did|can|could|should|will|would|was|were|"
    r"has|have|if|any)\b|.*\? $"
)
_LISTING = re.compile(_COURTESY + r"(?:list|show|give|count|get|all|every|top|rank|compare)\b")
_STRUCTURAL = re.compile(
    r"\b(?:callers?|callees?|subclass\w*|superclass\w*|inherit\w*|overrid\w*|importers?|instantiat\w*|decorated|"
    r"functions|methods|classes|modules|files|routes|endpoints|tables|topics|services|dependencies|"
    r"how many|most|never|unused)\b"
)
_RELATION = re.compile(r"\b(?:call\w*|invok\w*|import\w*|extend\w*|implement\w*|use[sd]?)\b")
_QUESTIONS = {
    "Function": ("Who calls `{}`?", "What does `{}` call?", "What is the blast radius of `{}`?"),
    "Class": ("What methods does `{}` have?", "Which classes inherit from `{}`?", "Where is `{}` instantiated?"),
    "Module": ("Who imports `{}`?", "What does `{}` import?", "Which functions are in `{}`?"),
    "Variable": ("Who uses `{}`?", "Where is `{}` defined?"),
}
_GENERAL = ("Give me an overview.", "What are the most called functions?", "What are the 5 longest functions?")


def is_open(tokens: Sequence[Token]) -> bool:
    return bool(_OPEN.match(_text(tokens)))


def is_question(tokens: Sequence[Token]) -> bool:
    return bool(_QUESTION.match(_text(tokens)))


def is_description(tokens: Sequence[Token], known: Collection[str]) -> bool:
    """Whether it describes code by what it does. A search would drop the conditions of a structural question."""
    text = _text(tokens)
    if all(token.kind == "mark" for token in tokens) or _STRUCTURAL.search(text) or is_open(tokens):
        return False
    if holds_a_name(tokens[1:], known) and (_RELATION.search(text) or is_question(tokens)):
        return False
    return bool(_SEEKING.match(text)) or not (is_question(tokens) or _LISTING.match(text))


def reason(tokens: Sequence[Token], unknown_words: Sequence[str], misfit: str, furthest: int) -> str:
    if unknown_words:
        return f"These words were not understood: {', '.join(dict.fromkeys(unknown_words))}."
    if misfit:
        return misfit
    rest = " ".join(token.text for token in tokens[furthest:]).strip(" ?.!")
    return f"The question was not understood from `{rest}` on." if rest else "The words make no question that is known."


def suggestions(reader: SnapshotReader, tokens: Sequence[Token], vocabulary: Collection[str]) -> list[str]:
    """Questions that work, about the symbol that this one most likely names."""
    words = [token for token in tokens if token.kind == "code" or token.text.lower() not in vocabulary]
    for token in sorted(words, key=lambda token: (token.kind != "code", token.text.islower())):
        if token.kind != "mark" and len(groups := meanings(reader, token.text, DEFINITIONS)) == 1:
            return [question.format(token.text) for question in _QUESTIONS[groups[0][0].label]]
    return list(_GENERAL)


def _text(tokens: Sequence[Token]) -> str:
    return " ".join("<name>" if token.kind == "code" else token.text.lower() for token in tokens) + " "

"""Cuts a question into words, numbers, marks and pieces of code."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

_TOKEN = re.compile(
    r"""
      `+(?P<ticked>[^`]+)`+(?:\(\)|e?s\b)?
    | (?<![\w)`])(?P<quote>["'])(?P<quoted>[^"'\s][^"']*)(?P=quote)(?!\w)
    | (?P<possessive>(?<=[\w)`])'s?\b|(?<=s)'(?!\w))
    | (?P<contraction>[A-Za-z]+'(?:t|m|re|ve|d|ll)\b|(?i:(?:what|who|where|that|there|it|how|let|here)'s\b))
    | (?P<abbreviation>(?i:(?:incl|excl|etc|e\.g|i\.e|vs|no(?=\.\ of))\.|w/o\b|w/(?=\s)))
    | (?P<ending>\*\w*(?:\.\w+)+|(?<!\S)\.(?:spec|test)\.\w+)
    | (?P<run>
        (?:\(\*?\w+\)\.|\#\[|[@#*/]|\.{1,2}/|\.(?<!\S\.))?[\w$]+
        (?:<[\w,?\ ]+>|(?:::?|->|\.\.\.?(?=v?\d|HEAD)|[-./\\#@$~^]|/@|/\.|\.\#|\.?\(\*?\w+\)\.)[\w$]+)*
        (?:/\*{0,2}|\*|\]|\((?:[^()]|\(\))*\))?)
    | (?P<mark>[<>]=|-+>|--+|\.\.\.|\S)
    """,
    re.VERBOSE,
)
_SECOND_THOUGHT = re.compile(
    r"\b(?:no,? wait|wait,? no|scratch that|never ?mind that)\b|\.\.\. ?(?:well|no|sorry),", re.IGNORECASE
)
_EXTENSION = re.compile(r"\.(?:py|ts|js|go|java|rs)")
_PLAIN_QUOTES = str.maketrans("‘’“”–—→", "''\"\"--›")
_ENDINGS = {"m": "am", "re": "are", "ve": "have", "d": "would", "ll": "will", "s": "is"}
_SHORT_FORMS = {
    "can't": "can not",
    "won't": "will not",
    "let's": "let us",
    "cannot": "can not",
    "cant": "can not",
    "dont": "do not",
    "doesnt": "does not",
    "isnt": "is not",
    "arent": "are not",
    "havent": "have not",
    "whats": "what is",
    "whos": "who is",
    "wheres": "where is",
    "thats": "that is",
    "im": "i am",
    "ie": "namely",
    "w/": "with",
    "w/o": "without",
    "incl.": "including",
    "excl.": "excluding",
    "no.": "number",
    "i.e.": "namely",
    "&": "and",
    "›": "->",
    "≥": ">=",
    "≤": "<=",
}
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_NUMBERS = {word: value for value, word in enumerate(_NUMBER_WORDS.split())} | {
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "hundred": 100,
    "dozen": 12,
}


class Token(NamedTuple):
    text: str
    kind: Literal["word", "code", "mark"]
    """A word may still be a name, but a piece of code is always one."""

    @property
    def number(self) -> int | None:
        is_digits = self.text.isascii() and self.text.isdigit() and len(self.text) <= 6
        return int(self.text) if is_digits else _NUMBERS.get(self.text.lower()) if self.kind == "word" else None


def tokenize(question: str) -> list[Token]:
    text = unicodedata.normalize("NFC", question).translate(_PLAIN_QUOTES).replace("…", "...")
    text = re.sub(r"\*\*(\S[^*]*)\*\*", r"\1", text)
    text = "".join(each for each in text if unicodedata.category(each) != "So")
    text = "".join(each if each.isprintable() else " " * each.isspace() for each in text)
    text = re.sub(r"(?<![\w/])`?\*?(\.(?:py|ts|js|go|java|rs))`?(?= )", r"\1", text)
    text = _SECOND_THOUGHT.split(text)[-1]
    tokens = []
    for found in _TOKEN.finditer(text):
        piece = found[0]
        if inner := (found["ticked"] or found["quoted"] or "").strip():
            tokens += _code(inner)
        elif found["possessive"]:
            tokens.append(Token("'s", "mark"))
        elif piece.lower() in _SHORT_FORMS:
            tokens += [
                Token(each, "word" if each.isalpha() else "mark") for each in _SHORT_FORMS[piece.lower()].split()
            ]
        elif found["contraction"]:
            stem, _, ending = piece.lower().partition("'")
            words = (stem.removesuffix("n"), "not") if ending == "t" else (stem, _ENDINGS[ending])
            tokens += [Token(word, "word") for word in words]
        elif found["ending"]:
            tokens.append(Token(piece, "code"))
        elif found["run"]:
            tokens += _run(piece)
        else:
            tokens.append(Token("-" if set(piece) == {"-"} else piece, "word" if found["abbreviation"] else "mark"))
    return tokens


def holds_a_name(tokens: Iterable[Token], known: Collection[str]) -> bool:
    """Whether one is written as code, or is a capitalised name that the index has."""
    return any(token.kind == "code" or (token.text in known and token.text[0].isupper()) for token in tokens)


def _code(text: str) -> list[Token]:
    """A quoted statement says what is done as well as to what."""
    if found := re.fullmatch(
        r"(import|new|extends|implements) +([^\s(]+)(?:\(.*\))?;?|from +(\S+) +(import)(?: +(?:\*|\.\.\.))?", text
    ):
        return [Token(found[1] or found[4], "word"), Token(found[2] or found[3], "code")]
    if text in ("async def", "async fn", "pub fn"):
        return [Token(text.split()[0], "word")]
    return [Token(text, "code")]


def _run(piece: str) -> list[Token]:
    if found := re.fullmatch(r"(\d+)-([a-z]+)|(top)-?(\d+)|(depth)-(\d+)", piece, re.IGNORECASE):
        return [Token(part, "word") for part in found.groups() if part]
    if found := re.fullmatch(r"(.+)-(decorated|annotated|wrapped|derived)", piece):
        return [*_run(found[1]), Token(found[2], "word")]
    if found := re.fullmatch(r"(callers|callees|subclasses|importers|overrides|methods)(?::(\w.*)|\((.+)\))", piece):
        return [Token(found[1], "word"), Token("of", "word"), Token(found[2] or found[3], "code")]
    if _EXTENSION.fullmatch(piece):
        return [Token(piece, "mark")]
    if found := re.fullmatch(r"([a-z]+)\((e?s)\)", piece):
        return [Token(found[1] + found[2], "word")]
    is_word = re.fullmatch(r"[A-Za-z][a-z]*(?:[-/][a-z]+)*|[A-Z]+|\d+|[12](?:st|nd)", piece)
    return [Token(piece, "word" if is_word else "code")]

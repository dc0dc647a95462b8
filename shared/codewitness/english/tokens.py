"""Cuts a question into words, numbers, marks and pieces of code."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

# `\w` leaves out the vowel signs of many scripts. `_plain` has already removed all other non-ASCII marks.
_LETTER = r"(?:[A-Za-z0-9_$]|[^\x00-\x7f])"
_RECEIVER = r"\(\*?\w+\)\."
_JOINT = rf"(?:::?|->|\.\.\.?(?=v?\d|HEAD)|[-./\\#@$~^]|/@|/\.|\.\#|\.?{_RECEIVER})"
_SEGMENT = rf"(?:{_LETTER}|[-.@+:*]|\([\w.-]+\)|\[+[\w.]+\]+|\{{[^}}\s]*\}}|<[^>\s]*>)*"
_TOKEN = re.compile(
    rf"""
      `+(?P<ticked>[^`]+)`+(?:\(\)|e?s\b)?
    | (?<![\w)`])(?P<quote>["'])(?P<quoted>[^"'\s][^"']*)(?P=quote)(?!\w)
    | (?P<possessive>(?<=[^\s(])'s\b|(?<=s)'(?!\w))
    | (?P<contraction>[A-Za-z]+'(?:t|m|re|ve|d|ll)\b|(?i:(?:what|who|where|that|there|it|how|let|here)'s\b))
    | (?P<abbreviation>(?i:(?:incl|excl|etc|e\.g|i\.e|vs|no(?=\.\ of))\.|w/o\b|w/(?=\s)|c(?:\#|\+\+)(?!\w)))
    | (?P<ending>\*\w*(?:\.\w+)+|(?<!\S)\.(?:spec|test)\.\w+)
    | (?P<path>(?=/[\w:]|[\w./-]*/(?:\(\w|[\[{{<+]))[\w.-]*(?:/{_SEGMENT})+(?<![.:]))
    | (?P<run>
        (?:{_RECEIVER}|\#\[|[@#*]|\.{{1,2}}/|\.(?<!\S\.))?{_LETTER}+
        (?:<[\w,?\ ]+>|{_JOINT}{_LETTER}+)*
        (?:/\*{{0,2}}|\*\w*|\]|\((?:[^()]|\(\))*\))?)
    | (?P<mark>[<>]=|-+>|--+|\.\.\.|\S)
    """,
    re.VERBOSE,
)
_SECOND_THOUGHT = re.compile(
    r"\b(?:no,? wait|wait,? no|scratch that|never ?mind that)\b|\.\.\. ?(?:well|no|sorry),", re.IGNORECASE
)
_EXTENSION = r"\.(?:py|ts|js|go|java|rs)"
_PLAIN_MARKS = {
    **dict.fromkeys("‘’‚‛‹›ʼ´′", "'"),
    **dict.fromkeys("“”„‟«»「」『』〝〞″", '"'),
    **dict.fromkeys("。｡।۔", ". "),
    **dict.fromkeys("、､،", ", "),
    "؟": "?",
    "؛": ";",
    "…": "...",
    "—": " - ",
    "→": " -> ",
    "≥": ">=",
    "≤": "<=",
    "\ufe0f": "",
}
_BRANDS = ("TypeScript", "JavaScript", "gRPC", "FastAPI", "RabbitMQ", "NuGet", "JSDoc", "NestJS", "TypeORM")
_ENDINGS = {"m": "am", "re": "are", "ve": "have", "d": "would", "ll": "will", "s": "is"}
_SHORT_FORMS = {
    "can't": "can not",
    "won't": "will not",
    "let's": "let us",
    "cannot": "can not",
    "cant": "can not",
    **{f"{verb}nt": f"{verb} not" for verb in ("do", "does", "is", "are", "have")},
    **{f"{word}s": f"{word} is" for word in ("what", "who", "where", "that")},
    "im": "i am",
    "ie": "namely",
    "w/": "with",
    "w/o": "without",
    "incl.": "including",
    "excl.": "excluding",
    "no.": "number",
    "i.e.": "namely",
    "&": "and",
    ".net": "dotnet",
}
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_NUMBERS = {word: value for value, word in enumerate(_NUMBER_WORDS.split())}
_NUMBERS |= {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "hundred": 100, "dozen": 12}


class Token(NamedTuple):
    text: str
    kind: Literal["word", "code", "mark"]
    """A word may still be a name, but a piece of code is always one."""

    @property
    def number(self) -> int | None:
        if re.fullmatch("[0-9]{1,6}", self.text):
            return int(self.text)
        return _NUMBERS.get(self.text.lower()) if self.kind == "word" else None


def tokenize(question: str) -> list[Token]:
    text = "".join(map(_plain, question))
    text = re.sub(r"\*\*(\S[^*]*)\*\*", r"\1", text)
    text = re.sub(rf"(?<![\w/])`?\*?({_EXTENSION})`?(?= )", r"\1", text)
    text = re.sub(r"(?<!\S)\[([A-Z]\w+)\]", r"@\1", text)  # An attribute of C#.
    text = re.sub(r"(?<!\S)<([A-Z][\w.]*) ?/?>", r"`\1`", text)  # An element of JSX.
    text = re.sub(r"(?<!\S)[@~]/(?=\w)", "", text)  # A bundler's alias of the root.
    text = re.sub(r"`?\*{1,2}(kwargs|args)\b`?", r"a `\1` parameter", text)
    text = _SECOND_THOUGHT.split(text)[-1]
    return [token for found in _TOKEN.finditer(text) for token in _tokens(found)]


def _plain(character: str) -> str:
    """A full-width or typographic character in ASCII. Letters stay as they are, since a name must match the index."""
    category = unicodedata.category(character)
    if character in _PLAIN_MARKS:
        return _PLAIN_MARKS[character]
    if character.isspace():
        return " "
    if unicodedata.east_asian_width(character) == "F":
        return unicodedata.normalize("NFKC", character)
    if not character.isprintable():
        return ""
    if character.isascii() or category[0] in "LMN":
        return character
    return "-" if category == "Pd" else " "


def _tokens(found: re.Match[str]) -> list[Token]:
    piece = found[0]
    if inner := (found["ticked"] or found["quoted"] or "").strip():
        return _code(inner)
    if long_form := _SHORT_FORMS.get(piece.lower()):
        return [Token(word, "word") for word in long_form.split()]
    if found["contraction"]:
        stem, _, ending = piece.lower().partition("'")
        words = (stem.removesuffix("n"), "not") if ending == "t" else (stem, _ENDINGS[ending])
        return [Token(word, "word") for word in words]
    if found["possessive"]:
        return [Token("'s", "mark")]
    if found["ending"] or found["path"]:
        return [Token(piece, "code")]
    if found["run"]:
        return _run(piece)
    return [Token("-" if set(piece) == {"-"} else piece, "word" if found["abbreviation"] else "mark")]


def holds_a_name(tokens: Iterable[Token], known: Collection[str]) -> bool:
    """Whether one is written as code, or is a capitalised name that the index has."""
    return any(token.kind == "code" or (token.text in known and token.text[0].isupper()) for token in tokens)


def masked(tokens: Iterable[Token]) -> str:
    """In lower case, with `<name>` for each piece of code and a space after each token."""
    return "".join("<name> " if token.kind == "code" else f"{token.text.lower()} " for token in tokens)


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
    if re.fullmatch(_EXTENSION, piece):
        return [Token(piece, "mark")]
    if found := re.fullmatch(r"([a-z]+)\((e?s)\)", piece):
        return [Token(found[1] + found[2], "word")]
    is_word = piece in _BRANDS or re.fullmatch(r"[A-Za-z][a-z]*(?:[-/][a-z]+)*|[A-Z]+s?|\d+|[12](?:st|nd)", piece)
    return [Token(piece, "word" if is_word else "code")]

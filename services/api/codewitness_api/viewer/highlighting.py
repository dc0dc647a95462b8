"""Code as escaped HTML, coloured by Pygments."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup, escape
from pygments import lexers
from pygments.lexer import Lexer, inherit
from pygments.lexers.graph import CypherLexer
from pygments.token import Token, is_token_subtype
from pygments.util import ClassNotFound

_MOST_CHARACTERS = 300_000
_LONGEST_LINE = 2000
_MOST_WORDS_COMPARED = 1500
_WORD = re.compile(r"\w+|\S")
# These would hide code, or show it in another order than the one that it runs in.
_DECEPTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]")
_STYLES = (
    (Token.Comment, "c"),
    (Token.Keyword, "k"),
    (Token.Operator.Word, "k"),
    (Token.String, "s"),
    (Token.Number, "n"),
    (Token.Name.Function, "f"),
    (Token.Name.Class, "f"),
    (Token.Name.Decorator, "f"),
    (Token.Name.Tag, "f"),
    (Token.Name.Label, "f"),
    (Token.Name.Builtin, "n"),
)


class Anchor(NamedTuple):
    """A part of a line that is a link."""

    start: int
    end: int
    url: str
    title: str


class _Cypher(CypherLexer):
    """Pygments's own takes `$limit` and `n.end` for keywords, and knows no labels or string tests."""

    tokens = {  # noqa: RUF012
        "root": [
            (r"\$\w+", Token.Name.Builtin),
            (r"(?<=\w)\.[^\W\d]\w*", Token.Name),
            (r"(?<=[:|])[^\W\d]\w*", Token.Name.Label),
            (r"(?:contains|detach|starts|ends|optional|exists)\b", Token.Keyword),
            inherit,
        ]
    }


def highlight(text: str, language: str) -> Markup:
    return Markup("").join(_span(style, piece) for style, piece in _pieces(text, _lexer_named(language)))


def source_lines(text: str, path: str, anchors: Mapping[int, Sequence[Anchor]] | None = None) -> list[Markup]:
    """`anchors` go by the number of their line, and from left to right."""
    lines: list[list[tuple[str, str]]] = [[]]
    for style, piece in _pieces(text, _lexer_for(path.rpartition(".")[2].lower())):
        for number, part in enumerate(piece.split("\n")):
            if number:
                lines.append([])
            lines[-1].append((style, part))
    numbered = enumerate(lines[:-1] if text.endswith("\n") else lines, 1)
    return [Markup("").join(_linked(line, (anchors or {}).get(number, ()))) for number, line in numbered]


def _linked(pieces: list[tuple[str, str]], anchors: Sequence[Anchor]) -> Iterator[Markup]:
    """An anchor that does not lie within one piece is passed over."""
    offset = 0
    for style, piece in pieces:
        done = 0
        for anchor in anchors:
            start, end = anchor.start - offset, anchor.end - offset
            if done <= start and end <= len(piece):
                yield _span(style, piece[done:start])
                yield Markup('<a href="{}" title="{}">{}</a>').format(
                    anchor.url, anchor.title, _span(style, piece[start:end])
                )
                done = end
        yield _span(style, piece[done:])
        offset += len(piece)


def compare_cypher(before: str, after: str) -> tuple[Markup, Markup]:
    """Both queries, with the words that differ marked. Layout does not count."""
    old, new = list(_WORD.finditer(before)), list(_WORD.finditer(after))
    gone: set[int] = set()
    come: set[int] = set()
    if max(len(old), len(new)) <= _MOST_WORDS_COMPARED:
        matcher = SequenceMatcher(None, [word[0] for word in old], [word[0] for word in new], autojunk=False)
        for change, old_from, old_to, new_from, new_to in matcher.get_opcodes():
            if change in ("replace", "delete"):
                gone.update(range(old[old_from].start(), old[old_to - 1].end()))
            if change in ("replace", "insert"):
                come.update(range(new[new_from].start(), new[new_to - 1].end()))
    return _marked(before, gone, "del"), _marked(after, come, "ins")


def _marked(text: str, places: Collection[int], tag: str) -> Markup:
    styles = [style for style, piece in _pieces(text, _lexer_named("cypher")) for _ in piece]
    parts = []
    for is_marked, run in groupby(range(len(text)), places.__contains__):
        spans = (_span(style, "".join(text[at] for at in same)) for style, same in groupby(run, styles.__getitem__))
        inner = Markup("").join(spans)
        parts.append(Markup("<{0}>{1}</{0}>").format(tag, inner) if is_marked else inner)
    return Markup("").join(parts)


def _pieces(text: str, lexer: Lexer | None) -> Iterator[tuple[str, str]]:
    """(style, text) pairs that spell out the text exactly, whatever the lexer makes of it."""
    is_too_dear = len(text) > _MOST_CHARACTERS or max(map(len, text.split("\n"))) > _LONGEST_LINE
    tokens = [] if lexer is None or is_too_dear else list(lexer.get_tokens_unprocessed(text))
    if "".join(piece for _, _, piece in tokens) != text:
        yield "", text
        return
    for _, kind, piece in tokens:
        yield next((style for family, style in _STYLES if is_token_subtype(kind, family)), ""), piece


def _span(style: str, text: str) -> Markup:
    shown = escape(_DECEPTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text))
    return Markup(f'<span class="{style}">{shown}</span>') if style and text else shown


@lru_cache
def _lexer_named(language: str) -> Lexer:
    return _Cypher() if language == "cypher" else lexers.get_lexer_by_name(language)


@lru_cache
def _lexer_for(extension: str) -> Lexer | None:
    try:
        return lexers.get_lexer_for_filename(f"file.{extension}")
    except ClassNotFound:
        return None

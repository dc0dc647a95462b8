"""The texts of a symbol that are embedded, and how their vectors are joined.

A model reads little at a time and averages what it reads, so a long symbol is also embedded piece by piece.
Code is given as its words alone, which rank as well as its full text and take half the time.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from codewitness.search.documents import Document, split_words

if TYPE_CHECKING:
    from codewitness.search.embedders import Vectors

VIEWS = "4"
"""Raise this when the texts or their blend change: every symbol is then embedded again."""

_SHARE_OF_PLACE, _SHARE_OF_OVERVIEW, _SHARE_OF_PIECE = 0.12, 0.38, 0.5
_SUMMARY_WORDS, _PROSE_WORDS, _CODE_WORDS, _PIECES = 40, 45, 50, 4
_MAX_CHARACTERS = 900

_COMMENT = re.compile(r"(?:#|//) ?(.*)")
_END_OF_SUMMARY = re.compile(r"\n[ \t]*(?:[:@]\w|Args:|\.\. |>>>)")
_SYNTAX = frozenset(
    """an and any as async await bool boolean catch class cls const def elif else err except export false final finally
    for from func function get if import in int interface is let namespace new nil none not null of or override package
    private protected public raise readonly return self static str string the this throw to true try type using var
    void while with""".split()  # noqa: SIM905
)


def views_of(document: Document) -> list[str]:
    """Where the symbol is, an overview of it, and then pieces of its prose and of the rest of its code."""
    place = " ".join(split_words(" ".join(document.path.rpartition(".")[0].split("/")[-2:]))) or document.path
    title = " ".join(split_words(f"{document.owner} {document.name}")) or document.name
    summary = _END_OF_SUMMARY.split(document.docstring, maxsplit=1)[0].split()[:_SUMMARY_WORDS]
    code = _code_words(document.code)
    prose = " ".join([document.docstring, *_COMMENT.findall(document.code)]).split()
    pieces = [summary + code[:_CODE_WORDS]]
    pieces += [prose[start : start + _PROSE_WORDS] for start in range(0, len(prose), _PROSE_WORDS - 5)[:_PIECES]]
    pieces += [code[start : start + _CODE_WORDS] for start in range(0, len(code), _CODE_WORDS)[1:_PIECES]]
    return [place, *(f"{title}: {' '.join(piece)}"[:_MAX_CHARACTERS] for piece in pieces)]


def blend(views: Sequence[Vectors]) -> list[list[float]]:
    """Mix place and overview into each vector, so that the store's best match weighs them and the nearest piece."""
    whole = _SHARE_OF_PLACE * views[0] + _SHARE_OF_OVERVIEW * views[1]
    return [(whole + _SHARE_OF_PIECE * view).tolist() for view in views[1:]]


def _code_words(code: str) -> list[str]:
    """Without the language's own words, and with each pair of neighbours only once."""
    words = [word for word in split_words(code) if len(word) > 1 and word not in _SYNTAX and not word.isdigit()]
    return [word for _, word in dict.fromkeys(pairwise(["", *words]))]

"""The texts of a symbol that are embedded, and how their vectors are joined.

A model reads little at a time and averages what it reads, so a long symbol is also embedded piece by piece.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from codewitness.search.documents import Document, split_words

if TYPE_CHECKING:
    from codewitness.search.embedders import Vectors

VIEWS = "3"
"""Raise this when the texts or their blend change: every symbol is then embedded again."""

_SHARE_OF_OVERVIEW = 0.6
_SUMMARY_WORDS, _PROSE_WORDS, _CODE_CHARACTERS, _PIECES = 40, 45, 450, 4
_MAX_CHARACTERS = 900

_COMMENT = re.compile(r"(?:#|//) ?(.*)")
_END_OF_SUMMARY = re.compile(r"\n[ \t]*(?:[:@]\w|Args:|\.\. |>>>)")


def views_of(document: Document) -> list[str]:
    """An overview of the symbol, then pieces of its prose and of the rest of its code."""
    summary = _END_OF_SUMMARY.split(document.docstring, maxsplit=1)[0].split()[:_SUMMARY_WORDS]
    title = " ".join(split_words(f"{document.owner} {document.name}")) or document.name
    if document.is_minor:
        # A test's name says what it is about. Its code would be most of a project's time to embed.
        return [" ".join([title, *summary])[:_MAX_CHARACTERS]]
    overview = f"{document.owner} {' '.join(summary)} {document.code[:500]}".strip() or document.name
    pieces = _prose_pieces(document) + _code_pieces(document.code)
    return [text[:_MAX_CHARACTERS] for text in (overview, *(f"{title}: {piece}" for piece in pieces))]


def blend(views: Sequence[Vectors]) -> list[list[float]]:
    """Mix the overview into each vector, so that the store's best match weighs the whole and its nearest piece."""
    return [(_SHARE_OF_OVERVIEW * views[0] + (1 - _SHARE_OF_OVERVIEW) * view).tolist() for view in views]


def _prose_pieces(document: Document) -> list[str]:
    words = " ".join([document.docstring, *_COMMENT.findall(document.code)]).split()
    return [" ".join(words[start : start + _PROSE_WORDS]) for start in range(0, len(words), _PROSE_WORDS - 5)[:_PIECES]]


def _code_pieces(code: str) -> list[str]:
    return [code[start : start + _CODE_CHARACTERS] for start in range(0, len(code), _CODE_CHARACTERS)[1:_PIECES]]

"""The texts of a symbol that are embedded. It scores by the one nearest to the query."""

from __future__ import annotations

from codewitness.search.documents import Document
from codewitness.search.keywords import split_words

VIEWS = "1"
"""Raise this when the texts change: every symbol is then embedded again."""


def views_of(document: Document) -> list[str]:
    title = " ".join(split_words(f"{document.owner} {document.name}")) or document.name
    return [title, f"{title}: {' '.join(document.docstring.split()[:60])} {' '.join(split_words(document.code)[:60])}"]


def view_of_query(text: str) -> str:
    return text

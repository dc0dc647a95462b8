"""Keyword vectors: BM25 over the stemmed words of identifiers and prose, weighted by where they stand."""

from __future__ import annotations

import re
import string
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import qdrant_edge as edge

from codewitness.search.documents import Document
from codewitness.stores.vectors import Keywords

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation.replace("_", ""), " "))
_FILLER = frozenset(
    """a an and are as at be been being by can code def do does for from func has have how i if in into is it its me
    my of on or our self so that the their them then there these they this to was we were what when where which
    who will with you""".split()  # noqa: SIM905
)

_SATURATION = 1.6
_NAME, _OWNER, _PATH, _DOCSTRING, _CODE = 3.0, 1.0, 0.7, 1.3, 0.6
_USUAL_DOCSTRING, _USUAL_CODE = 25, 60


def split_words(text: str) -> list[str]:
    """`parseHTTPHeader_v2` gives parse, http, header, v and 2."""
    return [word.lower() for word in _WORD.findall(text)]


class Vocabulary(dict[str, tuple[int, ...]]):
    """The terms of each identifier met so far: its stemmed words and, if they are several, the whole of it."""

    def __init__(self) -> None:
        self._stemmer = edge.Bm25(edge.Bm25Config(stopwords=edge.StopwordsSet(), ascii_folding=True))

    def __missing__(self, identifier: str) -> tuple[int, ...]:
        words = split_words(identifier)
        if words == [identifier]:
            is_noise = identifier in _FILLER or (len(identifier) == 1 and identifier.isascii())
            terms = () if is_noise else tuple(self._stemmer.embed_query(identifier).indices)
        else:
            terms = tuple(chain.from_iterable(self[word] for word in words))
            if len(words) > 1:
                terms += (zlib.crc32("".join(words).encode()),)
        self[identifier] = terms
        return terms

    def terms(self, text: str) -> Iterator[int]:
        return chain.from_iterable(map(self.__getitem__, text.translate(_PUNCTUATION).split()))

    def of_query(self, text: str) -> Keywords:
        terms = sorted(set(self.terms(text)))
        return Keywords(terms, [1.0] * len(terms))

    def of_document(self, document: Document) -> Keywords:
        frequencies = self._damped(document.code, _CODE, _USUAL_CODE)
        if document.docstring:
            for term, frequency in self._damped(document.docstring, _DOCSTRING, _USUAL_DOCSTRING).items():
                frequencies[term] = frequencies.get(term, 0) + frequency
        place = document.path.rpartition(".")[0]
        for text, weight in ((document.name, _NAME), (document.owner, _OWNER), (place, _PATH)):
            for term in set(self.terms(text)):
                frequencies[term] = frequencies.get(term, 0) + weight
        return Keywords(list(frequencies), [count / (count + _SATURATION) for count in frequencies.values()])

    def _damped(self, text: str, weight: float, usual_length: int) -> dict[int, float]:
        """Each term's count, worth less in a long text."""
        counts = Counter(self.terms(text))
        scale = weight / (0.4 + 0.6 * counts.total() / usual_length)
        return {term: count * scale for term, count in counts.items()}

"""Keyword vectors: BM25 over the stemmed words of identifiers and prose, weighted by where they stand."""

from __future__ import annotations

import string
import zlib
from collections.abc import Iterator
from importlib.resources import files
from itertools import chain

import qdrant_edge as edge

from codewitness.search.documents import Document, split_words
from codewitness.stores.vector.interface import Keywords

_PUNCTUATION = string.punctuation.replace("_", "").encode()
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_FILLER = frozenset(
    """a an and are as at be been being by can code def do does for from func has have how i if in into is it its me
    my of on or our self so that the their them then there these they this to was we were what when where which
    who will with you""".split()  # noqa: SIM905
)

_SATURATION = 1.2
_SYNONYM = 0.5
_NAME, _OWNER, _PATH, _DOCSTRING, _CODE = 3.0, 1.0, 0.7, 1.3, 0.6
_USUAL_DOCSTRING, _USUAL_CODE = 25, 100


class Vocabulary(dict[bytes, tuple[int, ...]]):
    """The terms of each identifier met so far: its stemmed words and, if they are several, the whole of it."""

    def __init__(self) -> None:
        self._stemmer = edge.Bm25(edge.Bm25Config(stopwords=edge.StopwordsSet(), ascii_folding=True))
        self._repeated: dict[str, tuple[int, ...]] = {}
        """The terms of paths and owners, each of which many symbols share."""

    def __missing__(self, identifier: bytes) -> tuple[int, ...]:
        text = identifier.decode()
        words = split_words(text)
        if words == [text]:
            is_noise = text in _FILLER or len(identifier) == 1
            terms = () if is_noise else tuple(self._stemmer.embed_query(text).indices)
        else:
            terms = tuple(chain.from_iterable(map(self.__getitem__, map(str.encode, words))))
            if len(words) > 1:
                terms += (zlib.crc32("".join(words).encode()),)
        self[identifier] = terms
        return terms

    def terms(self, text: str) -> Iterator[int]:
        # Bytes are translated and split several times faster than text.
        return chain.from_iterable(map(self.__getitem__, text.encode().translate(_TO_SPACES).split()))

    def of_query(self, text: str) -> Keywords:
        """The text's terms and, for less, the other words that programmers use for them."""
        asked = set(self.terms(text))
        weights = dict.fromkeys(asked, 1.0)
        for line in files(__package__).joinpath("synonyms.txt").read_text(encoding="utf-8").splitlines():
            if not asked.isdisjoint(synonyms := list(self.terms(line))):
                weights = dict.fromkeys(synonyms, _SYNONYM) | weights
        return Keywords(list(weights), list(weights.values()))

    def of_document(self, document: Document) -> Keywords:
        frequencies = self._damped(document.code, _CODE, _USUAL_CODE)
        known = frequencies.get
        if document.docstring:
            for term, frequency in self._damped(document.docstring, _DOCSTRING, _USUAL_DOCSTRING).items():
                frequencies[term] = known(term, 0) + frequency
        place = document.path.rpartition(".")[0]
        name, owner = self.terms(document.name), self._repeated_terms(document.owner)
        for terms, weight in ((name, _NAME), (owner, _OWNER), (self._repeated_terms(place), _PATH)):
            for term in terms:
                frequencies[term] = known(term, 0) + weight
        return Keywords(list(frequencies), [count / (count + _SATURATION) for count in frequencies.values()])

    def _repeated_terms(self, text: str) -> tuple[int, ...]:
        if text not in self._repeated:
            self._repeated[text] = tuple(self.terms(text))
        return self._repeated[text]

    def _damped(self, text: str, weight: float, usual_length: int) -> dict[int, float]:
        """Each term's count, worth less in a long text."""
        terms = list(self.terms(text))
        each = weight / (0.4 + 0.6 * len(terms) / usual_length)
        frequencies = dict.fromkeys(terms, 0.0)
        for term in terms:
            frequencies[term] += each
        return frequencies

"""Keyword vectors: BM25 over the stemmed words of identifiers and prose, weighted by where they stand."""

from __future__ import annotations

import string
import zlib
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from itertools import chain

import qdrant_edge as edge

from codewitness.search.documents import Document, split_words
from codewitness.stores.vectors import Keywords

_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation.replace("_", ""), " "))
_FILLER = frozenset(
    """a an and are as at be been being by can code def do does for from func has have how i if in into is it its me
    my of on or our self so that the their them then there these they this to was we were what when where which
    who will with you""".split()  # noqa: SIM905
)

_SATURATION = 1.2
_SYNONYM = 0.5
_NAME, _OWNER, _PATH, _DOCSTRING, _CODE = 3.0, 1.0, 0.7, 1.3, 0.6
_USUAL_DOCSTRING, _USUAL_CODE = 25, 100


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
        """The text's terms and, for less, the other words that programmers use for them."""
        asked = set(self.terms(text))
        weights = dict.fromkeys(asked, 1.0)
        for line in files(__package__).joinpath("synonyms.txt").read_text(encoding="utf-8").splitlines():
            if not asked.isdisjoint(synonyms := list(self.terms(line))):
                weights = dict.fromkeys(synonyms, _SYNONYM) | weights
        return Keywords(list(weights), list(weights.values()))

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

"""Keywords: the stemmed words of identifiers and prose. That a symbol has a word counts, and not how often."""

from __future__ import annotations

import math
import re
import string
import zlib
from collections.abc import Mapping
from importlib.resources import files
from itertools import chain, pairwise

import qdrant_edge as edge

from codewitness.search.documents import Document, split_words
from codewitness.stores.vector.interface import Keywords, VectorCollection

_PUNCTUATION = string.punctuation.replace("_", "").encode()
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_FILLER = frozenset(
    """a actually an and anything are as at be been being by can code could def did do does doesn don exactly for
    from func has have how i if in into is isn it its logic me my of on or our really self should so something that the
    their them then there these they this to was we were what when where whether which who why will with would
    you""".split()  # noqa: SIM905
)
_PARTICLES = frozenset({"in", "out", "up", "down", "back", "off"})
_ENDING = re.compile(r"(?:s|g?ed|g?ing)$")

_SYNONYM = 0.9
_LONG_TEXT = 200
"""Among this many terms, each counts half."""


class Vocabulary(dict[bytes, tuple[int, ...]]):
    """The terms of each identifier met so far: its stemmed words and, if they are several, the whole of it."""

    def __init__(self) -> None:
        self._stemmer = edge.Bm25(edge.Bm25Config(stopwords=edge.StopwordsSet(), ascii_folding=True))
        self._places: dict[tuple[str, str], dict[int, float]] = {}
        """The terms of each path and owner, which many symbols share."""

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

    def terms(self, text: str) -> set[int]:
        # Bytes are translated and split several times faster than text.
        return set().union(*map(self.__getitem__, text.encode().translate(_TO_SPACES).split()))

    def spellings(self, words: str) -> set[int]:
        """With the terms of the identifiers that spell a word in parts, as `signOut` does."""
        return self.terms(words).union(map(zlib.crc32, words.encode().split()))

    def weights(self, document: Document) -> dict[int, float]:
        """Of each of a symbol's terms, up to 1."""
        weights = self._damped(document.code)
        if document.docstring:
            weights |= self._damped(document.docstring)
        place = document.path, document.owner
        if place not in self._places:
            self._places[place] = dict.fromkeys(self.terms(f"{document.path.rpartition('.')[0]} {document.owner}"), 1.0)
        weights |= self._places[place]
        weights |= dict.fromkeys(self.terms(document.name), 1.0)
        return weights

    def _damped(self, text: str) -> dict[int, float]:
        terms = self.terms(text)
        return dict.fromkeys(terms, _LONG_TEXT / (_LONG_TEXT + len(terms)))


class KeywordQuery:
    """The terms of a search, each with the other words that programmers use for it."""

    def __init__(self, text: str) -> None:
        self._vocabulary = vocabulary = Vocabulary()
        lines = files(__package__).joinpath("synonyms.txt").read_text(encoding="utf-8").splitlines()
        groups = list(map(vocabulary.spellings, lines))
        self._alternatives: dict[int, dict[int, float]] = {term: {term: 1.0} for term in vocabulary.terms(text)}
        words = split_words(text)
        # "Logs out" may be spelled `logout`.
        joined = [(pair, _ENDING.sub("", pair[0]) + pair[1]) for pair in pairwise(words) if pair[1] in _PARTICLES]
        for parts, word in [((word,), word) for word in words] + joined:
            spellings = vocabulary.spellings(word)
            synonyms = {term: _SYNONYM for group in groups if group & spellings for term in group}
            for term in vocabulary.terms(" ".join(parts)) & self._alternatives.keys():
                self._alternatives[term] = synonyms | self._alternatives[term] | dict.fromkeys(spellings, 1.0)

    def vector(self) -> Keywords:
        """For the store to put candidates forward. It adds synonyms up, so they count for less here."""
        synonyms = chain.from_iterable(self._alternatives.values())
        return Keywords.of(dict.fromkeys(synonyms, _SYNONYM / 2) | dict.fromkeys(self._alternatives, 1.0))

    def rarities(self, collection: VectorCollection) -> dict[int, float]:
        """The store tells a term's rarity only through the score of the symbol that has it most."""
        unheard_of = math.log(2 * collection.count() + 2)
        return {
            term: max(collection.by_keywords(Keywords([term], [1]), 1).values(), default=unheard_of)
            for term in self._alternatives
        }

    def rarity_of(self, word: str, rarities: Mapping[int, float]) -> float:
        return max((rarities[term] for term in self._vocabulary.terms(word) if term in rarities), default=0)

    def coverage(self, document: Document, rarities: Mapping[int, float]) -> float:
        """The share of the search's terms that a symbol has. A term counts once, however many synonyms match."""
        weights = self._vocabulary.weights(document)
        found = sum(
            rarities[term] * max(worth * weights.get(each, 0) for each, worth in alternatives.items())
            for term, alternatives in self._alternatives.items()
        )
        return found / (sum(rarities.values()) or 1)

    def overlap(self, name: str) -> float:
        """The share of the terms of the search and of a name that are in both."""
        terms = self._vocabulary.terms(" ".join(split_words(name)))
        return len(terms.intersection(self._alternatives)) / (len(terms.union(self._alternatives)) or 1)

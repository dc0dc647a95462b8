"""Fetch each project's candidates for a text, with both scores of each."""

from __future__ import annotations

from typing import TYPE_CHECKING

from codewitness.answer import Notice
from codewitness.errors import ModelError, SnapshotGone
from codewitness.search.asking import without_asking
from codewitness.search.backfill import space_of
from codewitness.search.documents import Document
from codewitness.search.index import RECIPE, unembedded
from codewitness.search.ranking import Candidate
from codewitness.settings import Settings
from codewitness.stores.vector.interface import VectorCollection, VectorStore

if TYPE_CHECKING:
    from codewitness.records.snapshots import Snapshot
    from codewitness.search.embedders import EmbeddedWords


class Retrieval:
    """The candidates of one search, and what kept it from being complete."""

    def __init__(self, store: VectorStore, settings: Settings, text: str, depth: int) -> None:
        from codewitness.search.keywords import KeywordQuery

        self.candidates: list[Candidate] = []
        self.caveats: list[Notice] = []
        self.used_meaning = False
        self._store = store
        self._settings = settings
        self._text = without_asking(text)
        self._depth = depth
        self._keywords = KeywordQuery(self._text)
        self._space = space_of(settings)
        self._embedded: EmbeddedWords | ModelError | None = None

    def add(self, snapshot: Snapshot) -> None:
        """Search one project."""
        project = snapshot.project
        # The model can take a while, and must not run while the collection is held.
        if self._embedded is None and self._store.labels(project).get("space") == self._space:
            self._embedded = self._embed()
        with self._store.open(project) as collection:
            if collection is None or (labels := collection.labels()).get("recipe") != RECIPE:
                raise SnapshotGone(f"The search index of {project} is missing. Index the project again.")
            if labels.get("commit") != snapshot.commit:
                self._note("stale_search_index", f"The search index of {project} is not at the commit that was read.")
            rarities = self._keywords.rarities(collection)
            ids = set(collection.by_keywords(self._keywords.vector(), self._depth) if rarities else ())
            meanings: dict[int, float] = {}
            if words := self._comparable_words(collection, project):
                # A word that the whole project uses tells no symbol from another. One that it lacks needs the model.
                vector = words.weighted(lambda word: self._keywords.rarity_of(word, rarities))
                meanings = collection.by_meaning(self._space, vector, self._depth)
                if rest := list(ids.difference(meanings)):
                    meanings |= collection.by_meaning(self._space, vector, len(rest), among=rest)
            texts = collection.texts(sorted(ids.union(meanings)))
        for id, text in texts.items():
            symbol = Document.decode(text)
            keywords, name = self._keywords.coverage(symbol, rarities), self._keywords.overlap(symbol.name)
            self.candidates.append(Candidate(project, symbol, keywords, name, meanings.get(id)))

    def _embed(self) -> EmbeddedWords | ModelError:
        from codewitness.search.embedders import open_embedder

        try:
            return open_embedder(self._settings, for_query=True).embed_words(self._text)
        except ModelError as error:
            return error

    def _comparable_words(self, collection: VectorCollection, project: str) -> EmbeddedWords | None:
        """The embedded words, if the collection has vectors to compare with theirs. Notes what is lacking."""
        labels, embedded = collection.labels(), self._embedded
        if labels.get("embedded") and not labels.get("space"):
            reason = "It has only tests and generated code, which are not embedded."
        elif embedded is None or labels.get("space") != self._space:
            reason = "It has no embeddings yet: they are made by indexing it without --no-vectors."
        elif isinstance(embedded, ModelError):
            reason = str(embedded)
        elif str(embedded.vectors.shape[1]) != labels["dimensions"]:
            reason = "Its embeddings come from another model of the same name."
        else:
            if lacking := len(unembedded(collection, self._space)):
                share = f"{lacking} of the {collection.count()} symbols of {project}"
                self._note("partly_embedded", f"{share} are not embedded yet, and were searched by keywords only.")
            self.used_meaning = True
            return embedded
        self._note("keywords_only", f"{project} was searched by keywords only. {reason}")
        return None

    def _note(self, code: str, message: str) -> None:
        self.caveats.append(Notice(code, message))

"""Fetch each project's candidates for a text, with both scores of each."""

from __future__ import annotations

from typing import TYPE_CHECKING

from codewitness.answer import Notice
from codewitness.errors import ModelError, SnapshotGone
from codewitness.search.asking import without_asking
from codewitness.search.backfill import space_of
from codewitness.search.documents import Document
from codewitness.search.index import RECIPE
from codewitness.search.ranking import Candidate
from codewitness.settings import Settings
from codewitness.stores.vector.interface import Vector, VectorCollection

if TYPE_CHECKING:
    from codewitness.records.snapshots import Snapshot
    from codewitness.stores.vector.interface import VectorStore


class Retrieval:
    """The candidates of one search, and what kept it from being complete."""

    def __init__(self, store: VectorStore, settings: Settings, text: str, depth: int) -> None:
        from codewitness.search.keywords import Vocabulary

        self.candidates: list[Candidate] = []
        self.caveats: list[Notice] = []
        self.used_meaning = False
        self._store = store
        self._settings = settings
        self._text = without_asking(text)
        self._depth = depth
        self._keywords = Vocabulary().of_query(self._text)
        self._space = space_of(settings)
        self._embedded: Vector | ModelError | None = None

    def add(self, snapshot: Snapshot) -> None:
        """Search one project."""
        project = snapshot.project
        # The model can take a while, and must not run while the collection is held.
        vector = self._vector() if self._store.labels(project).get("space") == self._space else None
        with self._store.open(project) as collection:
            if collection is None or (labels := collection.labels()).get("recipe") != RECIPE:
                raise SnapshotGone(f"The search index of {project} is missing. Index the project again.")
            if labels.get("commit") != snapshot.commit:
                self._note("stale_search_index", f"The search index of {project} is not at the commit that was read.")
            usable = self._check_meaning(collection, project, vector)
            self.candidates += self._candidates(collection, project, usable)

    def _vector(self) -> Vector | ModelError:
        from codewitness.search.embedders import open_embedder

        if self._embedded is None:
            try:
                embedder = open_embedder(self._settings, for_query=True)
                self._embedded = embedder.embed([self._text])[0].tolist()
            except ModelError as error:
                self._embedded = error
        return self._embedded

    def _check_meaning(
        self, collection: VectorCollection, project: str, vector: Vector | ModelError | None
    ) -> Vector | None:
        """The query's vector if the collection has any to compare with it. Notes what is lacking."""
        labels = collection.labels()
        if vector is None or labels.get("space") != self._space:
            reason = "It has no embeddings yet: they are made by indexing it without --no-vectors."
        elif isinstance(vector, ModelError):
            reason = str(vector)
        elif str(len(vector)) != labels["dimensions"]:
            reason = "Its embeddings come from another model of the same name."
        else:
            if lacking := collection.count(lacking=self._space):
                share = f"{lacking} of the {collection.count()} symbols of {project}"
                self._note("partly_embedded", f"{share} are not embedded yet, and were searched by keywords only.")
            self.used_meaning = True
            return vector
        self._note("keywords_only", f"{project} was searched by keywords only. {reason}")
        return None

    def _candidates(self, collection: VectorCollection, project: str, vector: Vector | None) -> list[Candidate]:
        has_words = bool(self._keywords.terms)
        by_keywords = collection.by_keywords(self._keywords, self._depth) if has_words else {}
        by_meaning: dict[int, float] = {}
        if vector is not None:
            by_meaning = collection.by_meaning(self._space, vector, self._depth)
            if rest := list(by_keywords.keys() - by_meaning):
                by_meaning |= collection.by_meaning(self._space, vector, len(rest), among=rest)
            if has_words and (rest := list(by_meaning.keys() - by_keywords)):
                by_keywords |= collection.by_keywords(self._keywords, len(rest), among=rest)
        return [
            Candidate(project, Document.decode(text), by_keywords.get(id, 0), by_meaning.get(id))
            for id, text in collection.texts(sorted(by_keywords.keys() | by_meaning)).items()
        ]

    def _note(self, code: str, message: str) -> None:
        self.caveats.append(Notice(code, message))

"""Keeping the keyword vectors in step with the graph."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewitness import Codewitness, indexing, search
from codewitness.records import snapshots
from codewitness.search.documents import Document
from codewitness.search.keywords import Vocabulary
from tests.search.helpers import caveats, names
from tests.support import write_tree


def live(witness):
    return snapshots.live(witness.backends.db, "library")


def points(witness, project="library"):
    with witness.backends.vectors.open(project) as collection:
        return collection.texts(sorted(collection.ids()))


def test_an_update_equals_a_fresh_index(library, folder):
    (folder / "library/post.py").rename(folder / "library/letters.py")
    write_tree(folder, "--- library/loans.py\ndef waive_fee(): ...\n")
    library.index(folder, project="library")
    assert names(library.search("fee"))[0] == "waive_fee"
    assert names(library.search("renew")) == []
    library.index(folder, project="fresh")
    assert points(library) == points(library, "fresh")


def test_an_update_restores_a_point_that_was_lost(library, folder):
    with library.backends.vectors.open("library") as collection:
        collection.remove([min(collection.ids())])
    write_tree(folder, "--- library/fees.py\ndef waive_fee(): ...\n")
    library.index(folder, project="library")
    library.index(folder, project="fresh")
    assert points(library) == points(library, "fresh")


def test_only_changed_files_are_read(library, folder):
    graph = indexing.graph_of(library.backends, live(library))
    hashes = {node.properties["path"]: "1" for node in graph.nodes if node.label == "Module"}
    read = []

    def read_text(path):
        read.append(path)
        return (folder / path).read_text()

    search.update_index(library.backends, graph, read_text, hashes)
    read.clear()
    search.update_index(library.backends, graph, read_text, hashes | {"library/post.py": "2"})
    assert read == ["library/post.py"]


def test_an_interrupted_update_is_admitted_and_then_finished(library, folder):
    snapshot, before = live(library), points(library)
    graph = indexing.graph_of(library.backends, snapshot)
    hashes = {node.properties["path"]: "other" for node in graph.nodes if node.label == "Module"}
    with pytest.raises(KeyError):
        search.update_index(library.backends, graph, {}.__getitem__, hashes)
    assert not search.is_indexed(library.backends, "library", snapshot.commit)
    assert "stale_search_index" in caveats(library.search("fee"))
    library.index(folder, project="library")
    assert search.is_indexed(library.backends, "library", snapshot.commit)
    assert points(library) == before


def test_rows_come_from_the_snapshot_when_the_vectors_are_ahead(library):
    graph = indexing.graph_of(library.backends, live(library))
    for node in graph.nodes:
        if node.label == "Project":
            node.properties["commit"] = "next"
        elif node.properties["name"] == "send_reminder":
            node.id += "_later"
    search.update_index(library.backends, graph, lambda path: "inbox\n" * 20)
    record = library.search("inbox")
    assert "overdue_fee" in names(record)
    assert "send_reminder" not in names(record)
    assert "stale_search_index" in caveats(record)


def lose(witness):
    shutil.rmtree(witness.settings.home / "vectors")


def damage(witness):
    for file in (witness.settings.home / "vectors").glob("*/shard/**/*.json"):
        file.write_text("{")


def age(witness):
    with witness.backends.vectors.open("library") as collection:
        collection.label(recipe="0")


@pytest.mark.parametrize("spoil", [lose, damage, age])
def test_a_search_rebuilds_vectors_that_it_cannot_use(library, spoil):
    before = library.search("fee").rows
    spoil(library)
    assert library.search("fee").rows == before


def test_dropping_a_project_leaves_none_of_its_text(library):
    library.backends.vectors.drop("library")
    assert not search.is_indexed(library.backends, "library", live(library).commit)
    assert [path for path in (library.settings.home / "vectors").iterdir() if path.suffix != ".lock"] == []


def test_a_qdrant_url_gives_the_same_rows(library, folder, tmp_path):
    with Codewitness(library.settings, home=tmp_path / "other", vector_url=(tmp_path / "qdrant").as_uri()) as other:
        for witness in (library, other):
            witness.index(folder, project="library", vectors=True)
        edge, qdrant = (witness.search("penalty for a late book", limit=3) for witness in (library, other))
    assert names(edge) == names(qdrant)
    assert [row["score"] for row in edge.rows] == pytest.approx([row["score"] for row in qdrant.rows], abs=0.01)


def test_stored_terms_keep_their_numbers():
    """If an upgrade of the stemmer breaks this, raise `RECIPE`."""
    assert Vocabulary().terms("Signing signed") == {1622730881}


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(), st.text())
def test_any_text_gives_a_sparse_vector_that_the_stores_accept(name, code):
    weights = Vocabulary().weights(Document("id", "Function", name, "", "a.py", code, code, is_minor=False))
    assert all(0 <= term < 2**32 for term in weights)
    assert all(0 < weight <= 1 for weight in weights.values())


def test_odd_files_are_indexed_and_embedded(library, folder):
    (folder / "windows.py").write_bytes(
        'def stamp():\r\n    """Ink the card."""\r\n    return due\r\n'.encode("utf-16")
    )
    (folder / "escapes.py").write_text('def _():\n    "\\ud800 \\0 ledger"\n\f\nclass One: x = 1\n')
    (folder / "empty.py").touch()
    assert library.index(folder, project="library", vectors=True).warnings == []
    assert [names(library.search(text))[0] for text in ("ink", "due", "ledger")] == ["stamp", "stamp", "_"]

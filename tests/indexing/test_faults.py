import gc
import shutil
from pathlib import Path

import pytest
from sqlalchemy import update

from codewitness import Codewitness, indexing, search
from codewitness.errors import LeaseLost, SourceError
from codewitness.jobs.submit import Submitter
from codewitness.records import jobs, projects, snapshots, tables
from codewitness.records.callers import local_caller
from tests.indexing.helpers import CAKE, count, exported, fresh_export, ignore, live, nodes
from tests.support import commit, write_tree


def claim_index(witness):
    db = witness.backends.db
    return jobs.claim(db, Submitter(db, local_caller()).index("bakery", "local", vectors=False).id)


def run(witness, fence, progress=ignore):
    project = projects.find(witness.backends.db, "bakery")
    return indexing.index_project(witness.backends, project, fence=fence, progress=progress)


def test_a_run_stopped_at_any_stage_leaves_the_last_snapshot(stack, root):
    stack.index(root)
    before = exported(stack), live(stack), count(stack, tables.blobs)
    fence = claim_index(stack).fence
    write_tree(root, CAKE)
    for stop in [("read", 1), ("parse", 0), ("resolve", 1), ("write", 0), ("write", 1)]:

        def progress(stage, done, total, stop=stop):
            if stage == stop[0] and (done == total) == bool(stop[1]):
                raise LeaseLost("Cancelled.")

        with pytest.raises(LeaseLost):
            run(stack, fence, progress)
        assert (exported(stack), live(stack), count(stack, tables.blobs)) == before
        assert search.is_indexed(stack.backends, "bakery", before[1].commit)
        assert gc.isenabled()
    assert run(stack, fence).files == 3
    assert "ice" in nodes(stack, "Function")


def test_a_worker_with_an_old_fence_cannot_publish(stack, root):
    stack.index(root)
    before = exported(stack)
    fence = claim_index(stack).fence
    write_tree(root, CAKE)
    with pytest.raises(LeaseLost):
        run(stack, fence - 1)
    assert exported(stack) == before


def test_a_source_that_is_gone_leaves_the_last_snapshot(witness, root):
    witness.index(root.as_uri())
    before = exported(witness)
    shutil.rmtree(root)
    with pytest.raises(SourceError, match="cannot be read"):
        witness.index(root.as_uri())
    assert exported(witness) == before


def test_a_running_question_keeps_its_graph(stack, root):
    stack.index(root)
    db, store, before = stack.backends.db, stack.backends.graph, exported(stack)
    submitter = Submitter(db, local_caller())
    reader = jobs.claim(db, submitter.ask("who calls heat?", ["bakery"]).id)
    (held,) = snapshots.hold_live(db, reader.id, ["bakery"])
    stack.index(write_tree(root, CAKE))
    seen = []

    def finish_reading(stage, done, total):
        # Neo4j has two slots, so there the third snapshot must wait for the reader.
        if not seen and (stage == "wait" or (stage, done) == ("write", 1)):
            seen.append(b"".join(store.load(held.graph).export()))
            submitter.cancel(reader.id)

    write_tree(root, "--- pie.py\n")
    run(stack, claim_index(stack).fence, finish_reading)
    assert seen == [before]
    assert not store.has(held.graph)


@pytest.mark.parametrize("part", ["graphs", "vectors", "cache"])
def test_lost_derived_data_is_made_again(settings, root, part):
    with Codewitness(settings) as witness:
        witness.index(root)
        before = exported(witness)
    shutil.rmtree(settings.home / part)
    with Codewitness(settings) as witness:
        summary = witness.index(root)
        assert indexing.is_current(witness.backends, live(witness))
        assert search.is_indexed(witness.backends, "bakery", summary.commit)
        assert exported(witness) == before


def test_another_indexers_graph_is_rebuilt_from_stored_source(stack, root):
    (root / "link.py").symlink_to("oven.py")
    stack.index(root)
    before = exported(stack)
    with stack.backends.db.write() as connection:
        connection.execute(update(tables.snapshots).values(indexer="older"))
    shutil.rmtree(root)
    shutil.rmtree(stack.settings.home / "cache")
    assert not indexing.is_current(stack.backends, live(stack))
    assert exported(stack) == before
    assert live(stack).indexer == indexing.indexer_version()
    assert [each["path"] for each in live(stack).summary["skipped"]] == ["link.py"]


def test_another_indexers_database_is_not_patched_since_it_may_lack_a_type(witness, root):
    def patches():
        return list(witness.settings.home.glob("graphs/*/*/patch-from-*"))

    witness.index(root)
    commit(root, "# one\n")
    witness.index(root)
    assert patches()
    with witness.backends.db.write() as connection:
        connection.execute(update(tables.snapshots).values(indexer="older"))
    commit(root, "# two\n")
    witness.index(root)
    assert not patches()


def test_a_question_that_rebuilds_another_indexers_graph_does_not_wait_for_itself(witness, root, monkeypatch):
    witness.index(root)
    with witness.backends.db.write() as connection:
        connection.execute(update(tables.snapshots).values(indexer="older"))
    readers = []

    def note_readers(backends, live, _progress):
        readers.append(snapshots.in_use(backends.db, live.project))

    monkeypatch.setattr("codewitness.indexing.publishing._wait_for_readers", note_readers)
    assert witness.analyse("overview").outcome == "answered"
    assert readers == [[]]


def test_a_corrupt_cache_is_made_again(witness, root):
    witness.index(root)
    for file in filter(Path.is_file, witness.settings.home.glob("cache/**/*")):
        file.write_bytes(file.read_bytes()[:90] + b"damaged" * 1000)
    commit(root, "")
    assert witness.index(root).parsed == 2
    assert set(nodes(witness, "Function")) == {"bake", "heat"}
    assert witness.index(root, project="twin").parsed == 0


def test_an_update_that_needs_facts_which_are_lost_parses_their_files_again(witness, root, tmp_path):
    witness.index(root)
    shutil.rmtree(witness.settings.home / "cache" / "facts")
    witness.index(write_tree(root, "--- pie.py\nfrom oven import heat\nheat()\n"))
    assert exported(witness) == fresh_export(witness.settings, root, tmp_path / "fresh")


def test_a_vector_failure_keeps_the_graph_and_is_mended_by_the_next_run(settings, root):
    settings.home.mkdir()
    (settings.home / "vectors").write_text("a file in the folder's place")
    with Codewitness(settings) as witness:
        summary = witness.index(root)
        assert "next index run tries again" in summary.warnings[0]
        assert set(nodes(witness, "Function")) == {"bake", "heat"}
        (settings.home / "vectors").unlink()
        assert witness.index(root).warnings == []
        assert search.is_indexed(witness.backends, "bakery", summary.commit)


def test_deleting_a_project_removes_its_data_and_no_other(stack, root, tmp_path):
    stack.index(write_tree(tmp_path / "other", "--- tea.py\ndef brew(): ...\n"))
    commit_id = stack.index(root.as_uri()).commit
    graph = live(stack).graph
    stack.delete("bakery")
    assert not stack.backends.graph.has(graph)
    assert not search.is_indexed(stack.backends, "bakery", commit_id)
    assert not list(stack.settings.home.glob("mirrors/*/*.git"))
    assert count(stack, tables.blobs) == 1
    assert set(nodes(stack, "Function", "other")) == {"brew"}
    assert stack.index(root).parsed == 2
    stack.delete("other")

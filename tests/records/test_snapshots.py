import random
import zlib

import pytest
from sqlalchemy import func, select, update

from codewitness.errors import Conflict, DamagedSource, SourceError
from codewitness.graph.model import GraphRef
from codewitness.records import audit, blobs, jobs, projects, snapshots, tables
from codewitness.records.callers import Caller
from codewitness.source.scanning import digest_of
from tests.support import write_tree

APP = "--- a.py\ndef f(): pass\ndef g(): f()\n"


def publish(db, texts, *, is_asked_about, attached=None, kept=frozenset()):
    manifest = {path: digest_of(text) for path, text in texts.items()}
    blobs.store(db, {manifest[path]: text for path, text in texts.items()})
    fields = {"fence": 0, "commit": "c", "indexer": "1", "summary": {}, "kept": kept}
    fields["attached"] = {"keys": {"": random.randbytes(100_000)}, "calls": attached or {}}
    assert snapshots.publish(db, GraphRef("p", "here"), manifest=manifest, **fields)
    if is_asked_about:
        with db.write() as connection:
            job = jobs.add(connection, db, "ann", "question", ["p"], {})
        snapshots.hold_live(db, job.id, ["p"])
    snapshots.prune(db, "p")
    return snapshots.live(db, "p").id, manifest


def test_each_kept_snapshot_has_its_own_files_and_no_other_text_stays(db):
    rng = random.Random(3)
    projects.create(db, Caller("admin"), "p", "/p")
    kept = {}
    for _ in range(25):
        texts = {path: f"{path} {rng.randrange(3)}" for path in "abcde" if rng.random() < 0.8}
        is_asked_about = rng.random() < 0.2
        snapshot_id, manifest = publish(db, texts, is_asked_about=is_asked_about)
        expected = kept | {snapshot_id: manifest}
        assert {each: snapshots.files(db, each) for each in expected} == expected
        assert blobs.digests(db) == {digest for files in expected.values() for digest in files.values()}
        if is_asked_about:
            kept = expected


def test_an_edit_of_a_large_project_costs_a_few_rows(witness):
    db = witness.backends.db

    def used_bytes():
        with db.read() as connection:
            pages, free, size = (
                connection.exec_driver_sql(f"PRAGMA {name}").scalar()
                for name in ("page_count", "freelist_count", "page_size")
            )
        return (pages - free) * size

    projects.create(db, Caller("admin"), "p", "/p")
    texts = {f"src/package/module_{number}.py": f"x = {number}" for number in range(3000)}
    sizes = []
    for edit in range(4):
        publish(db, texts | {"hot.py": f"y = {edit}"}, is_asked_about=True)
        sizes.append(used_bytes())
    assert (sizes[-1] - sizes[0]) / 3 < 20_000
    with db.read() as connection:
        assert connection.scalar(select(func.count()).select_from(tables.attachments)) == 1


def test_a_snapshot_has_all_its_attachments_while_it_is_read_and_then_none(db):
    projects.create(db, Caller("admin"), "p", "/p")
    publish(db, {}, is_asked_about=False, attached={"a": b"1", "b": b"1", "c": b"1"})
    first = snapshots.live(db, "p")
    with db.write() as connection:
        reader = jobs.add(connection, db, "ann", "question", ["p"], {})
    jobs.claim(db, reader.id)
    snapshots.hold_live(db, reader.id, ["p"])
    publish(db, {}, is_asked_about=False, attached={"b": b"2"}, kept={"a"})
    second = snapshots.live(db, "p")
    assert snapshots.attachment(db, first, "calls") == {"a": b"1", "b": b"1", "c": b"1"}
    assert snapshots.attachment(db, second, "calls") == {"a": b"1", "b": b"2"}

    with db.write() as connection:
        connection.execute(update(tables.jobs).values(lease_until=0))
    snapshots.prune(db, "p")
    assert snapshots.attachment(db, first, "calls") is None
    assert snapshots.attachment(db, second, "calls") == {"a": b"1", "b": b"2"}


def test_altered_source_is_never_served_and_a_new_index_mends_it(witness, tmp_path):
    db, root = witness.backends.db, write_tree(tmp_path / "app", APP)
    witness.index(root)
    record = witness.ask("who calls f?")
    with db.write() as connection:
        connection.execute(update(tables.blobs).values(data=zlib.compress(b"def forged(): pass\n")))
    for read in (lambda: witness.analyse("read_file", path="a.py"), lambda: witness.replay(record.id)):
        with pytest.raises(DamagedSource):
            read()
    result = audit.verify(db)
    assert not result.intact and "altered" in result.problem
    witness.delete("app")
    witness.index(root)
    assert audit.verify(db).intact


def test_answers_admit_a_failed_update_until_one_succeeds(witness, tmp_path):
    root = write_tree(tmp_path / "app", APP)
    witness.index(root)
    with pytest.raises(SourceError):
        witness.index(root, project="app", ref="nowhere")
    stale = witness.ask("who calls f?")
    assert "update_failed" in [caveat.code for caveat in stale.caveats]
    assert stale.rows and stale.complete is False
    witness.index(root)
    assert witness.ask("who calls f?").caveats == []

    other = write_tree(tmp_path / "blog", "--- b.py\n")
    with pytest.raises(Conflict, match="another source"):
        witness.index(other, project="app")
    assert [project.source for project in witness.projects()] == [str(root)]
    witness.index(other, project="app", repoint=True)
    assert [project.source for project in witness.projects()] == [str(other)]

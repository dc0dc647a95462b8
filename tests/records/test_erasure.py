"""After an erasure or a deletion, no store keeps what only the erased needed."""

import hashlib
import sqlite3
import zlib
from contextlib import closing

import pytest
from sqlalchemy import func, select, update

from codewitness import Codewitness
from codewitness.errors import Conflict
from codewitness.jobs.submit import Submitter
from codewitness.records import audit, audit_log, blobs, jobs, snapshots, tables
from codewitness.records.callers import local_caller
from tests.search.helpers import EmbeddingServer
from tests.support import write_tree

SECRET = "tangerine77walrus"
LEAKY = f'''
--- vault.py
PASSWORD = "{SECRET}"
def unlock(code="{SECRET}"):
    """Opens with {SECRET}."""
--- door.py
def knock(): pass
'''
MENDED = "--- vault.py\ndef unlock(code): pass\n"


def holders(home):
    """The files that hold the secret, and the database if its compressed source does."""
    found = [path for path in home.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]
    with closing(sqlite3.connect(home / "records.db")) as database:
        stored = [zlib.decompress(data) for (data,) in database.execute("SELECT data FROM blobs")]
    return found + [text for text in stored if SECRET.encode() in text]


def seq_of(witness, record):
    return jobs.find(witness.backends.db, record.id).event_seq


@pytest.fixture
def root(tmp_path):
    return write_tree(tmp_path / "bank", LEAKY)


def test_source_that_was_removed_goes_with_the_last_record_of_it(witness, root):
    witness.index(root)
    record = witness.cypher("MATCH (f:Function) RETURN f.docstring")
    witness.index(write_tree(root, MENDED))
    assert holders(witness.settings.home)
    witness.erase(seq_of(witness, record), "It showed a password.")
    assert holders(witness.settings.home) == []
    assert witness.search("knock").rows[0]["name"] == "knock"
    assert witness.retain(0) and audit.verify(witness.backends.db).intact
    assert len(audit_log.page(witness.backends.db, local_caller(), audit_log.Filters(kind="scrub")).items) == 1


def test_a_deleted_project_leaves_neither_old_source_nor_that_of_a_run_that_died(witness, root):
    witness.index(root)
    witness.index(write_tree(root, MENDED))
    blobs.store(witness.backends.db, {"0" * 64: SECRET})
    witness.delete("bank")
    assert holders(witness.settings.home) == []


def test_embeddings_stay_only_for_text_that_a_project_still_has(settings, root):
    def cached():
        [path] = (settings.home / "embeddings").iterdir()
        with closing(sqlite3.connect(path)) as database:
            return {key for (key,) in database.execute("SELECT key FROM vectors")}

    with (
        closing(EmbeddingServer()) as server,
        Codewitness(settings, embedding_base_url=server.url, embedding_model="topics") as witness,
    ):
        witness.index(root, vectors=True)
        leaky = {hashlib.sha256(text.encode()).digest()[:16] for text in server.take_texts() if SECRET in text}
        witness.index(write_tree(root, MENDED), vectors=True)
        assert leaky and leaky < cached()
        server.take_texts()
        witness.retain(0)
        assert cached() and not leaky & cached() and server.take_texts() == []
        assert [step["mode"] for step in witness.search("knock").steps if step["stage"] == "search"] == ["hybrid"]
        witness.delete("bank")
        assert cached() == set()


def test_an_interrupted_run_stores_nothing(witness, root):
    def interrupt(stage, done, _total):
        if (stage, done) == ("write", 1):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        witness.index(root, progress=interrupt)
    assert blobs.digests(witness.backends.db) == set()
    witness.retain(0)
    assert holders(witness.settings.home) == []


def test_an_erasure_in_the_middle_of_a_run_does_not_fail_it(witness, root):
    def discard(stage, done, _total):
        if (stage, done) == ("write", 1):
            blobs.discard(witness.backends.db)

    witness.index(root, progress=discard)
    assert "knock" in snapshots.read_file(witness.backends.db, snapshots.live(witness.backends.db, "bank"), "door.py")


def test_erasure_covers_replays_and_questions_whose_process_died(sql_settings, tmp_path):
    with Codewitness(sql_settings) as witness:
        db = witness.backends.db
        submitter = Submitter(db, local_caller())
        witness.index(write_tree(tmp_path / "bank", MENDED))
        first = witness.cypher(f"RETURN '{SECRET}' AS word")
        (sql_settings.home / "history").write_text(SECRET)
        second = witness.replay(first.id)
        third = witness.replay(second.id, latest=True)
        waiting = submitter.replay(third.id)
        assert len(witness.erase(seq_of(witness, first), "It held a password.")) == 4
        assert {witness.record(each.id).question for each in (second, third, waiting)} == {""}
        with pytest.raises(Conflict, match="erased"):
            witness.replay(third.id)

        killed = jobs.claim(db, submitter.ask(f"who calls {SECRET}?").id)
        with db.write() as connection:
            connection.execute(update(tables.jobs).where(tables.jobs.c.id == killed.id).values(lease_until=0))
        witness.retain(0)
        assert witness.record(killed.id).status == "cancelled"
        with db.read() as connection:
            assert connection.scalar(select(func.count(tables.jobs.c.request))) == 0
        assert SECRET not in repr(list(audit_log.after(db, 0)))
        assert audit.verify(db).intact
        if db.is_sqlite:
            assert holders(sql_settings.home) == []

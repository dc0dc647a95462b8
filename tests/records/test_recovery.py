import json

import pytest

from codewitness.answer import Notice
from codewitness.errors import Conflict, InvalidInput, SourceError
from codewitness.jobs.runner import Runner
from codewitness.jobs.submit import Submitter
from codewitness.records import jobs, projects, snapshots, views
from codewitness.records.callers import Caller
from tests.support import commit, write_tree

ADMIN = Caller("admin")
SOURCE = "--- a.py\ndef f(): ...\n"


def test_a_deletion_that_failed_can_be_repeated(witness, tmp_path):
    db = witness.backends.db
    projects.create(db, ADMIN, "p", str(tmp_path))
    job = jobs.claim(db, Submitter(db, ADMIN).delete_project("p").id)
    jobs.finish(db, job, views.stopped(job, "failed", Notice("store_unavailable", "The graph store is down.")))
    with pytest.raises(Conflict, match="delete it again"):
        projects.create(db, ADMIN, "p", str(tmp_path))
    witness.delete("p")
    projects.create(db, ADMIN, "p", str(tmp_path))


def test_a_late_deletion_spares_a_new_project_of_that_name(witness, tmp_path):
    db = witness.backends.db
    witness.index(write_tree(tmp_path / "p", SOURCE))
    with db.write() as connection:
        late = jobs.add(connection, db, ADMIN.id, "delete", ["p"], {})
    assert Runner(witness.backends).run(late.id)
    assert witness.backends.graph.has(snapshots.live(db, "p").graph)


def test_a_mistyped_source_or_token_leaves_the_stored_credential(witness, tmp_path):
    db, url = witness.backends.db, (tmp_path / "p").as_uri()
    commit(tmp_path / "p", SOURCE)
    projects.create(db, ADMIN, "p", url, credential=projects.Credential("right"))
    for token in (None, "wrong"):
        with pytest.raises(SourceError):
            witness.index(url + "-typo", project="p", token=token, repoint=True)
        assert (projects.find(db, "p").source, projects.credential(db, "p").token) == (url, "right")


def test_deeply_nested_parameters_never_reach_the_engine(shop):
    nested = {depth: json.loads("[" * depth + "]" * depth) for depth in (32, 33)}
    assert shop.cypher("RETURN $p AS p", parameters={"p": nested[32]}).rows == [{"p": nested[32]}]
    with pytest.raises(InvalidInput, match="32 deep"):
        shop.cypher("RETURN $p AS p", parameters={"p": nested[33]})

"""A project that takes a deleted one's name shares nothing with it."""

import pytest

from codewitness.errors import Conflict, NotFound
from codewitness.jobs.submit import Submitter
from codewitness.records import audit_log, keys, projects, snapshots, views
from codewitness.records.callers import Caller
from tests.support import write_tree

ADMIN = Caller("admin")


def test_a_key_follows_its_project_and_not_the_name(witness, tmp_path):
    db = witness.backends.db

    def caller_of(secret):
        return keys.authenticate(db, secret).caller

    def seen_by(caller):
        return {event.id for event in audit_log.stream(db, caller, audit_log.Filters(project="app"))}

    old_commit = witness.index(write_tree(tmp_path / "old", "--- a.py\ndef payroll(): pass\n"), project="app").commit
    old_key, old_secret = keys.create(db, ADMIN, "admin", ["app"])
    old_record = witness.cypher("MATCH (f:Function) RETURN f.name")
    witness.delete("app")
    witness.index(write_tree(tmp_path / "new", "--- a.py\ndef blog(): pass\n"), project="app")
    _, new_secret = keys.create(db, ADMIN, "admin", ["app"])
    new_record, replay = witness.cypher("MATCH (f:Function) RETURN f.name"), witness.replay(old_record.id)
    old, new = caller_of(old_secret), caller_of(new_secret)

    assert seen_by(old) >= {old_record.id, replay.id} and new_record.id in seen_by(new)
    assert seen_by(old) & seen_by(new) == {"app"}
    for caller, record in ((new, old_record), (new, replay), (old, new_record)):
        with pytest.raises(NotFound):
            views.visible_job(db, caller, record.id)
    assert snapshots.find(db, "app", old_commit, old.project_ids)
    assert snapshots.find(db, "app", old_commit, new.project_ids) is None
    assert old_key.id not in [key.id for key in keys.visible(db, new)]
    assert projects.visible(db, old) == []
    with pytest.raises(NotFound):
        Submitter(db, old).ask("who calls blog?", ["app"])
    with pytest.raises(Conflict, match="another has its name"):
        witness.replay(old_record.id, latest=True)
    with pytest.raises(Exception, match=old_commit[:12]) as caught:
        witness.analyse("changes", base=old_commit)
    assert "payroll" not in repr(caught.value.record)


def test_a_key_for_a_project_that_does_not_exist_is_warned_of_and_covers_the_next(db):
    key, secret = keys.create(db, ADMIN, "member", ["later"])
    assert "no project named 'later'" in keys.warnings_for(db, key)[0]
    projects.create(db, ADMIN, "later", "/later")
    assert keys.warnings_for(db, key) == []
    assert projects.get(db, keys.authenticate(db, secret).caller, "later")


def test_a_refused_request_is_filed_under_the_projects_that_its_caller_may_see(db):
    for name in ("mine", "theirs"):
        projects.create(db, ADMIN, name, f"/{name}")
    submitter = Submitter(db, Caller("ann", "member", ("mine",)))
    for names in (["mine"], [], ["mine", "theirs"]):
        with pytest.raises((ValueError, NotFound)):
            submitter.ask(" ", names)
    refused = audit_log.page(db, ADMIN, audit_log.Filters(outcome="refused")).items
    assert [event.projects for event in refused] == [["mine"]] * 3

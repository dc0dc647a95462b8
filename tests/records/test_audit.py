import csv
import io
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from codewitness.errors import Conflict, Forbidden, InvalidInput, NotFound
from codewitness.records import audit, audit_export, audit_log, erasure, keys
from codewitness.records.audit_log import Filters
from codewitness.records.callers import Caller

ADMIN = Caller("admin")


def note(db, summary="who calls main?", caller="ann", **fields):
    with db.write() as connection:
        return audit.append(connection, "question", caller, "job", summary, {"text": summary}, **fields)


def tamper(db, *statements):
    with db.write() as connection:
        for statement in statements:
            connection.execute(text(statement))


def numbers(db, caller=ADMIN, /, **filters):
    return [event.seq for event in audit_log.stream(db, caller, Filters(**filters))]


def test_concurrent_writers_make_one_unbroken_chain(db):
    with ThreadPoolExecutor(8) as pool:
        written = list(pool.map(lambda n: note(db, f"question {n} \0 \ud800 é"), range(80)))
    assert sorted(written) == list(range(1, 81))
    result = audit.verify(db)
    assert (result.intact, result.events) == (True, 80)


@pytest.mark.parametrize(
    ("statements", "first_bad", "problem"),
    [
        (["UPDATE audit_events SET payload = '{}' WHERE seq = 2"], 2, "altered"),
        (["UPDATE audit_events SET summary = 'harmless' WHERE seq = 3"], 3, "altered"),
        (["UPDATE audit_events SET caller = 'bob' WHERE seq >= 2"], 2, "altered"),
        (["UPDATE audit_events SET at = at - 60 WHERE seq = 1"], 1, "altered"),
        (["DELETE FROM audit_events WHERE seq = 2"], 2, "removed"),
        (["DELETE FROM audit_events WHERE seq = 4"], 4, "removed"),
        (["INSERT INTO audit_projects VALUES ('other', 3, 'other')"], 3, "other projects"),
        (["UPDATE audit_events SET payload = NULL, summary = NULL, salt = NULL WHERE seq = 2"], 2, "no erasure"),
        ([f"UPDATE audit_events SET seq = {to} WHERE seq = {at}" for at, to in ((2, 9), (3, 2), (9, 3))], 2, "moved"),
    ],
)
def test_verification_names_the_first_bad_event(db, statements, first_bad, problem):
    for _ in range(4):
        note(db)
    tamper(db, *statements)
    result = audit.verify(db)
    assert (result.intact, result.first_bad) == (False, first_bad)
    assert problem in result.problem


def test_a_kept_head_catches_a_tail_that_was_cut_and_written_again(db):
    note(db)
    first = audit.verify(db).head
    note(db)
    kept = audit.verify(db).head
    tamper(db, "DELETE FROM audit_events WHERE seq = 2", f"UPDATE audit_head SET seq = 1, hash = '{first[2:]}'")
    assert audit.verify(db).intact
    assert audit.verify(db, first).intact
    assert audit.verify(db, kept).first_bad == 2
    note(db, "something else")
    assert "rewritten" in audit.verify(db, kept).problem
    with pytest.raises(InvalidInput):
        audit.verify(db, "yesterday")


def test_erasure_is_logged_and_leaves_the_chain_whole(db):
    note(db, "my password is swordfish")
    with pytest.raises(Forbidden):
        erasure.erase(db, Caller("ann", "auditor"), 1, "no")
    erasure.erase(db, ADMIN, 1, "It held a secret.")
    result = audit.verify(db)
    assert (result.intact, result.events, result.erased) == (True, 2, 1)
    assert b"swordfish" not in b"".join(audit_export.export(db, ADMIN, Filters(), "jsonl"))
    assert audit_log.event(db, ADMIN, 2).payload == {"events": [1], "reason": "It held a secret."}
    with pytest.raises(Conflict):
        erasure.erase(db, ADMIN, 2, "Cover the tracks.")
    with pytest.raises(NotFound):
        erasure.erase(db, ADMIN, 10**30, "There is none.")


def test_erased_text_does_not_linger_in_the_sqlite_files(witness):
    db = witness.backends.db
    note(db, "my password is swordfish")
    erasure.erase(db, ADMIN, 1, "It held a secret.")
    assert not any(b"swordfish" in file.read_bytes() for file in witness.settings.home.glob("records.db*"))


def test_retention_erases_only_older_events(db):
    note(db), note(db)
    time.sleep(0.01)
    cutoff = time.time()
    time.sleep(0.01)
    note(db, "recent")
    assert erasure.erase_before(db, ADMIN, cutoff) == 2
    assert erasure.erase_before(db, ADMIN, cutoff) == 0
    assert [audit_log.event(db, ADMIN, seq).summary for seq in (1, 2, 3)] == [None, None, "recent"]
    assert audit.verify(db).intact


def test_filters_and_pages(db):
    note(db, "who calls save_user?", projects=["a"], route="analysis", outcome="answered")
    note(db, "100% of the classes", "bob", projects=["a", "b"], route="cypher", outcome="rejected")
    note(db, "Who imports json", projects=["b"], route="analysis", outcome="not_found")
    assert numbers(db, project="a") == [2, 1]
    assert numbers(db, route="analysis", project="b") == [3]
    assert numbers(db, outcome="rejected") == [2]
    assert numbers(db, text="who") == [3, 1]
    assert numbers(db, text="save_user calls") == [1]
    assert numbers(db, since="2020-01-01", until="2020-01-02T00:00Z") == []
    assert [event.seq for event in audit_log.page(db, ADMIN, Filters(caller="bob")).items] == [2]
    first = audit_log.page(db, ADMIN, Filters(), limit=2)
    note(db)
    second = audit_log.page(db, ADMIN, Filters(), first.next, 2)
    assert ([event.seq for event in first.items + second.items], second.next) == ([3, 2, 1], None)
    with pytest.raises(InvalidInput, match="not a time"):
        numbers(db, since="last week")


def test_the_log_shows_each_caller_exactly_what_its_role_and_projects_allow(db):
    events = [(owner, names) for owner in ("ann", "bob") for names in ([], ["a"], ["b"], ["a", "b"])]
    for owner, names in events:
        note(db, caller=owner, projects=names)
    assert numbers(db, Caller("ann", "member")) == [4, 3, 2, 1]
    assert numbers(db, Caller("cat", "auditor", ("a",))) == [6, 2]
    for role in ("admin", "member", "auditor"):
        for allowed in (None, (), ("a",), ("a", "b")):
            caller = Caller("ann", role, allowed)
            expected = [seq for seq, event in enumerate(events, 1) if caller.sees_record(*event)]
            assert numbers(db, caller) == expected[::-1]


def test_exports_keep_text_as_text(db):
    question = '=HYPERLINK("x"), and\nmore'
    note(db, question)
    table = list(csv.DictReader(io.StringIO(b"".join(audit_export.export(db, ADMIN, Filters(), "csv")).decode())))
    assert [row["summary"] for row in table] == ["'" + question]
    (line,) = audit_export.export(db, ADMIN, Filters(), "jsonl")
    assert json.loads(line)["payload"] == {"text": question}


def test_events_carry_their_keys_names_and_are_found_by_them(db):
    ada, again, nameless = (keys.create(db, ADMIN, "member", name=name)[0].caller.id for name in ("Åda", "åda", None))
    first, second, third, _ = (
        note(db, caller=each, projects=["a"]) for each in (ada, again, nameless, ada.replace("key:", "cli:"))
    )
    hidden = note(db, caller=ada, projects=["b"])
    auditor = Caller("cat", "auditor", ("a",))
    assert [event.caller_name for event in audit_log.stream(db, auditor, Filters())] == [None, None, "åda", "Åda"]
    assert numbers(db, auditor, caller="ÅDA") == [second, first]
    assert numbers(db, caller=ada) == [hidden, first]
    assert numbers(db, auditor, caller=nameless) == [third]


def test_csv_has_names_and_commits(db):
    key, _ = keys.create(db, ADMIN, "member", name="=bot")
    read = [{"project": "b", "commit": "bbb"}, {"project": "a", "commit": "aaa"}]
    with db.write() as connection:
        audit.append(connection, "index", "scheduler", "", "", {"result": {"commit": "aaa"}}, projects=["a"])
        audit.append(connection, "question", key.caller.id, "", "", {"record": {"snapshots": read}})
    table = csv.DictReader(io.StringIO(b"".join(audit_export.export(db, ADMIN, Filters(), "csv")).decode()))
    assert [(row["caller_name"], row["commits"]) for row in table] == [("'=bot", "aaa bbb"), ("", "aaa"), ("", "")]

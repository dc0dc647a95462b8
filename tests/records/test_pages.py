import time

import pytest

from codewitness import InvalidInput
from codewitness.records import audit, audit_log
from codewitness.records.audit_log import Filters
from codewitness.records.callers import Caller
from codewitness.records.encoding import timestamp

EVENTS = [(who, names) for names in (["a"], ["b"], ["c"], ["a", "b"], ["a", "c"], []) for who in ("me", "other")] * 2


def log(db, events):
    with db.write() as connection:
        return [audit.append(connection, "question", who, "", "text", {}, projects=names) for who, names in events]


def paged(db, caller, **filters):
    numbers, cursor = [], None
    while True:
        page = audit_log.page(db, caller, Filters(**filters), cursor, limit=3)
        numbers += [event.seq for event in page.items]
        if not (cursor := page.next):
            return numbers


def test_pages_hold_each_event_that_a_caller_may_see_once(db):
    logged = list(zip(log(db, EVENTS), EVENTS, strict=True))[::-1]
    for role in ("auditor", "member"):
        for projects in (None, (), ("a",), ("a", "b"), ("a", *map(str, range(30)))):
            caller = Caller("me", role, projects)
            seen = [(seq, names) for seq, (who, names) in logged if caller.sees_record(who, names)]
            assert paged(db, caller) == [seq for seq, _ in seen]
            assert paged(db, caller, project="b") == [seq for seq, names in seen if "b" in names]


def test_until_pages_through_all_earlier_events(db):
    early = log(db, EVENTS)
    time.sleep(0.01)
    until = timestamp(time.time())
    time.sleep(0.01)
    log(db, EVENTS)
    assert paged(db, Caller("me"), until=until) == early[::-1]
    assert paged(db, Caller("me"), until="2001-01-01") == []


def test_an_overlong_text_filter_is_refused(db):
    with pytest.raises(InvalidInput, match="2,000"):
        audit_log.page(db, Caller("me"), Filters(text="x" * 60_000))

from contextlib import closing

from sqlalchemy import update

from codewitness.records import audit, statistics
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from codewitness.records.statistics import Totals
from codewitness.records.tables import audit_events

EVENTS = [
    # at, kind, route, outcome, milliseconds, tokens, project, summary
    (999, "question", "analysis", "answered", 5, 0, "a", "too early"),
    (1000, "question", "analysis", "answered", 10, 0, "a", "one"),
    (1001, "question", "cypher", "answered", 900, 120, "a", "two"),
    (1059.9, "cypher", "cypher", "rejected", 20, 0, "b", "CREATE (n)"),
    (1030, "question", None, "refused", 0, 0, "a", ""),
    (1030, "index", None, "succeeded", 9000, 0, "a", "Index a"),
    (1120, "question", None, "unanswerable", 30, 0, "a", "Why?"),
    (1121, "question", None, "unanswerable", 40, 0, "b", " why?"),
    (1122, "question", "analysis", "not_found", 50, 0, "a", "Who calls x?"),
]


def test_totals_by_period_project_and_caller(sql_settings):
    with closing(Database(sql_settings)) as db:
        with db.write() as connection:
            for at, kind, route, outcome, took, tokens, project, summary in EVENTS:
                fields = {"route": route, "outcome": outcome, "duration_ms": took, "tokens": tokens}
                seq = audit.append(connection, kind, "someone", "", summary, {}, projects=[project], **fields)
                connection.execute(update(audit_events).where(audit_events.c.seq == seq).values(at=at))

        def gather(caller, project=None):
            return statistics.gather(db, caller, project, 1000, 60, 3)

        found = gather(Caller("admin"))
        assert found.whole == Totals(7, 2, 1, 1, 120, 1, 1, median_ms=30, slow_ms=900)
        assert found.periods == [Totals(4, 2, 1, 1, 120, 1, 1, 20, 900), Totals(), Totals(3, median_ms=40, slow_ms=50)]
        assert [(each.question.strip().lower(), each.times) for each in found.unanswered] == [
            ("why?", 2),
            ("who calls x?", 1),
        ]
        assert gather(Caller("admin"), "b").whole.requests == 2
        assert gather(Caller("admin", projects=("b",))) == gather(Caller("admin"), "b")
        assert gather(Caller("other", "member")).whole == Totals()

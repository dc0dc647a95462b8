"""Filtered pages of an audit log of a million events, on the PostgreSQL that `deploy/servers env` names."""

from __future__ import annotations

import tempfile
import time
from pathlib import Path

from benchmarks.common import percentile, report
from codewitness import Settings
from codewitness.records import audit_log
from codewitness.records.audit_log import Filters
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from tests.conftest import new_postgres_database
from tests.support import server_url

# The events are made in bulk, so their hashes do not chain. One project and one outcome are rare.
_FILL = (
    """INSERT INTO audit_events SELECT n, 1735689600 + n * 30, 'question', 'key:' || mod(n, 97), md5(n::text),
        '["' || CASE WHEN mod(n, 20011) = 0 THEN 'quiet' ELSE 'p' || mod(n, 19) END || '"]',
        (ARRAY['analysis', 'analysis', 'analysis', 'cypher', 'search'])[mod(n, 5) + 1],
        CASE WHEN mod(n, 1009) = 0 THEN 'rejected' WHEN mod(n, 7) = 0 THEN 'not_found' ELSE 'answered' END, 40, 0,
        'who calls name' || mod(n, 50021) || '?', '"' || repeat(md5(n::text), 10) || '"', '', md5(n::text), md5(n::text)
    FROM generate_series(1, 1000000) AS n""",
    "INSERT INTO audit_projects SELECT projects::json ->> 0, seq, projects::json ->> 0 FROM audit_events",
    "ANALYZE",
)
_AUDITOR = Caller("key:auditor", "auditor")
_PAGES = {
    "No filter": (_AUDITOR, Filters(), None),
    "A deep cursor": (_AUDITOR, Filters(), "1000"),
    "A busy project": (_AUDITOR, Filters(project="p3"), None),
    "A quiet project": (_AUDITOR, Filters(project="quiet"), None),
    "Caller and route": (_AUDITOR, Filters(caller="key:5", route="cypher"), None),
    "A rare outcome in one project": (_AUDITOR, Filters(project="p3", outcome="rejected"), None),
    "One early day": (_AUDITOR, Filters(since="2025-01-10", until="2025-01-11"), None),
    "All before an early day": (_AUDITOR, Filters(until="2025-02-01"), None),
    "A common word": (_AUDITOR, Filters(text="calls"), None),
    "A rare word": (_AUDITOR, Filters(text="name4711"), None),
    "A word that is nowhere": (_AUDITOR, Filters(text="absent"), None),
    "A member's own": (Caller("key:5", "member", ("p1", "p2")), Filters(), None),
    "An auditor of the quiet project": (Caller("key:x", "auditor", ("quiet",)), Filters(), None),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as home, new_postgres_database(server_url("DATABASE")) as url:
        db = Database(Settings(home=Path(home), database_url=url))
        for statement in _FILL:
            with db.write() as connection:
                connection.exec_driver_sql(statement)
        for name, (caller, filters, cursor) in _PAGES.items():
            times = []
            for _ in range(15):
                start = time.perf_counter()
                page = audit_log.page(db, caller, filters, cursor)
                times.append((time.perf_counter() - start) * 1000)
            report(name, f"median {percentile(times, 0.5):.1f} ms, worst {max(times):.1f} ms, {len(page.items)} events")
        db.close()


if __name__ == "__main__":
    main()

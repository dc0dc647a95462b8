import tracemalloc

import pytest
from sqlalchemy import delete, func, select

from codewitness import Codewitness
from codewitness.errors import TooLarge
from codewitness.records import audit, audit_log, jobs, long_records, tables
from codewitness.records.callers import Caller
from tests.support import write_tree


def rows_of(count, doublings):
    return f"UNWIND range(1, {count}) AS i RETURN i, reduce(s = 'x', j IN range(1, {doublings}) | s + s) AS text"


def test_the_log_stays_small_while_the_asker_gets_every_row(sql_settings, tmp_path):
    with Codewitness(sql_settings) as witness:
        db = witness.backends.db
        witness.index(write_tree(tmp_path / "app", "--- a.py\ndef f(): pass\n"))
        with pytest.raises(TooLarge, match="A row of the result has 262,1"):
            witness.cypher(rows_of(2, 18))

        record = witness.cypher(rows_of(40, 16))
        assert (len(record.rows), record.truncated) == (40, False)
        assert witness.replay(record.id).reproduced
        with db.write() as connection:
            assert connection.scalar(select(func.max(func.length(tables.audit_events.c.payload)))) < 1_000_000
            connection.execute(delete(tables.long_records))

        logged = witness.record(record.id)
        assert logged.truncated and logged.rows == record.rows[: len(logged.rows)]
        assert logged.caveats[-1].code == "shortened"
        assert long_records.had_rows(logged, record.rows[1:]) is False
        again = witness.replay(record.id)
        assert again.reproduced and len(again.rows) == 40

        witness.erase(jobs.find(db, record.id).event_seq, "Too long.")
        with db.read() as connection:
            assert connection.scalar(select(func.count()).select_from(tables.long_records)) == 0


def test_verifying_and_exporting_do_not_hold_the_log_in_memory(db):
    with db.write() as connection:
        for _ in range(40):
            audit.append(connection, "cypher", "ann", "", "large", "x" * 1_000_000)
    tracemalloc.start()
    try:
        assert audit.verify(db).events == 40
        assert sum(len(event.payload) for event in audit_log.stream(db, Caller("ann"), audit_log.Filters())) == 4e7
        assert tracemalloc.get_traced_memory()[1] < 25_000_000
    finally:
        tracemalloc.stop()

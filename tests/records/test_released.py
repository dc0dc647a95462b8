"""A database as each release wrote it must open, whole, in every later one. Never edit a dump: add the next."""

import json
import sqlite3
from contextlib import closing, contextmanager

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, delete, insert, select

from codewitness import Codewitness
from codewitness.errors import Conflict
from codewitness.jobs.submit import Submitter
from codewitness.records import audit, audit_log, erasure, jobs, keys, projects, snapshots
from codewitness.records.callers import Caller
from codewitness.records.database import Database, migrations_folder
from tests.support import SHOP

DUMPS = sorted(SHOP.parent.glob("records-*.sql"))
EXAMPLE_KEY = "cw_de930538e86a_353b2c35dfbf81825f701d425ca451e6e0ac08e968e8ef6e0cf710ceb159f516"


@contextmanager
def loading(dump, settings):
    """Put a dump into the settings' database at its own revision. Yields a transaction on it, and its tables."""
    settings.home.mkdir()
    with closing(sqlite3.connect(":memory:")) as source, closing(Database(settings)) as db, db.engine.begin() as writer:
        source.executescript(dump.read_text(encoding="utf-8"))
        config = Config(attributes={"connection": writer})
        config.set_main_option("script_location", str(migrations_folder()))
        command.upgrade(config, dump.stem.removeprefix("records-"))
        released = MetaData()
        released.reflect(writer)
        with create_engine("sqlite://", creator=lambda: source).connect() as reader:
            for table in released.sorted_tables:
                writer.execute(delete(table))
                for row in reader.execute(select(table)).mappings():
                    writer.execute(insert(table), dict(row))
        yield writer, released.tables


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)
def test_a_released_database_verifies_answers_and_replays(dump, sql_settings):
    with loading(dump, sql_settings):
        pass
    with Codewitness(sql_settings, secret_key="a test key") as witness:
        db = witness.backends.db
        chain = audit.verify(db)
        assert (chain.intact, chain.events, chain.erased) == (True, 8, 1)
        member = keys.authenticate(db, EXAMPLE_KEY).caller
        assert [project.name for project in projects.visible(db, member)] == ["example"]
        assert projects.webhook_secret(db, "example") == "an example secret"
        for seq in (3, 4):
            record = witness.record(audit_log.event(db, Caller("test", "auditor", ("example",)), seq).id)
            assert record.rows and witness.replay(record.id).reproduced
        assert [row["name"] for row in witness.ask("who calls target?").rows] == ["first"]


def test_the_first_migration_tells_namesakes_apart_and_finds_replays(sql_settings):
    """After the dump, its project is deleted and another takes the name. Then an old record is replayed."""
    with loading(DUMPS[0], sql_settings) as (writer, old):

        def copy(table, where, **changes):
            row = writer.execute(select(old[table]).filter_by(**where)).mappings().first()
            writer.execute(insert(old[table]), {**row, **changes})
            return row

        def log(seq, like, **changes):
            copy("audit_events", {"seq": like}, seq=seq, at=2e9 + seq, **changes)
            copy("audit_projects", {"seq": like}, seq=seq)

        log(9, 1, outcome="deleted")
        log(10, 1)
        original = copy("jobs", {"event_seq": 3}, id="replay", kind="replay", created_at=2e9 + 11, event_seq=11)["id"]
        log(11, 3, kind="replay", subject="replay", payload=json.dumps({"request": {"replay_of": original}}))
        copy("jobs", {"event_seq": 3}, id="question", created_at=2e9 + 12, event_seq=12)
        log(12, 3, subject="question")
        copy("api_keys", {}, id="newer", digest=keys.digest_of("newer"), role="auditor", created_at=2e9 + 12)
        first = copy("snapshots", {}, id="second", created_at=2e9 + 12)["id"]
        copy("snapshots", {}, id="third", created_at=2e9 + 13)
        for snapshot, path in (("second", "b.py"), ("second", "c.py"), ("third", "c.py"), ("third", "d.py")):
            copy("snapshot_files", {}, snapshot_id=snapshot, path=path)
        writer.execute(old["projects"].update().values(snapshot_id="third"))
        writer.execute(old["audit_head"].update().values(seq=12))

    with closing(Database(sql_settings)) as db:
        older, newer = (keys.authenticate(db, secret).caller for secret in (EXAMPLE_KEY, "newer"))
        assert (projects.visible(db, older), len(projects.visible(db, newer))) == ([], 1)
        assert [event.seq for event in audit_log.stream(db, newer, audit_log.Filters())] == [12, 10]
        assert [newer.covers(jobs.find(db, job).project_ids) for job in ("replay", "question")] == [False, True]
        files = [sorted(snapshots.files(db, snapshot)) for snapshot in (first, "second", "third")]
        assert files == [["a.py"], ["b.py", "c.py"], ["c.py", "d.py"]]
        with db.write() as connection:
            connection.exec_driver_sql("UPDATE audit_events SET payload = NULL, summary = NULL WHERE seq = 3")
        with pytest.raises(Conflict, match="erased"):
            Submitter(db, Caller("test")).replay("replay")
        assert erasure.erase(db, Caller("test"), 3, "Its replay was left.") == [11]

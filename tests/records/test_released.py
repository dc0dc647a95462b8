"""A database as each release wrote it must open, whole, in every later one. Never edit a dump: add the next."""

import sqlite3
from contextlib import closing

import pytest

from codewitness import Codewitness
from codewitness.records import audit, audit_log, keys, projects
from codewitness.records.callers import Caller
from tests.support import SHOP

DUMPS = sorted(SHOP.parent.glob("records-*.sql"))
EXAMPLE_KEY = "cw_de930538e86a_353b2c35dfbf81825f701d425ca451e6e0ac08e968e8ef6e0cf710ceb159f516"


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)
def test_a_released_database_verifies_answers_and_replays(dump, settings):
    settings.home.mkdir()
    with closing(sqlite3.connect(settings.home / "records.db")) as connection:
        connection.executescript(dump.read_text(encoding="utf-8"))
    with Codewitness(settings, secret_key="a test key") as witness:
        db = witness.backends.db
        chain = audit.verify(db)
        assert (chain.intact, chain.events, chain.erased) == (True, 8, 1)
        assert keys.authenticate(db, EXAMPLE_KEY).projects == ["example"]
        assert projects.webhook_secret(db, "example") == "an example secret"
        for seq in (3, 4):
            record = witness.record(audit_log.event(db, Caller("test"), seq).id)
            assert record.rows and witness.replay(record.id).reproduced
        assert [row["name"] for row in witness.ask("who calls target?").rows] == ["first"]

import logging
import sqlite3
from contextlib import closing

import pytest

from codewitness.errors import CodewitnessError, Conflict, InvalidSettings, NotFound, SecretKeyLost
from codewitness.records import audit, blobs, keys, projects, transfer
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from codewitness.source.scanning import digest_of

ADMIN = Caller("admin")


def install(db):
    """Fill a database, and return what must survive."""
    projects.create(db, ADMIN, "p", "/é", webhook_secret="a webhook secret")
    blobs.store(db, {digest_of("x = 1"): "x = 1"})
    keys.create(db, ADMIN, "member", ["p"])
    return contents(db)


def contents(db):
    chain = audit.verify(db)
    assert chain.intact
    return chain.head, db.installation, keys.visible(db, ADMIN), projects.visible(db, ADMIN), blobs.digests(db)


def test_a_backup_restores_whole_and_says_when_the_secret_key_is_missing(db, tmp_path):
    before, file = install(db), tmp_path / "copy?.db"
    transfer.back_up(db.settings, file)
    assert file.stat().st_mode & 0o077 == 0
    elsewhere = db.settings.replace(home=tmp_path / "other", database_url=None)
    assert transfer.restore(elsewhere, file).head == before[0]
    with closing(Database(elsewhere)) as restored:
        assert contents(restored) == before
        for use in (lambda: projects.check_secrets(restored), lambda: projects.webhook_secret(restored, "p")):
            with pytest.raises(SecretKeyLost, match=r"secret\.key"):
                use()
        assert not (elsewhere.home / "secret.key").exists()
        (elsewhere.home / "secret.key").write_bytes((db.settings.home / "secret.key").read_bytes())
        assert projects.webhook_secret(restored, "p") == "a webhook secret"


def test_nothing_is_overwritten_and_no_empty_backup_is_written(db, tmp_path):
    file = tmp_path / "copy.db"
    with pytest.raises(NotFound, match="nothing to back up"):
        transfer.back_up(db.settings, file)
    assert not file.exists()
    install(db)
    transfer.back_up(db.settings, file)
    keys.create(db, ADMIN, "auditor")
    later = contents(db)
    for overwrite in (transfer.back_up, transfer.restore):
        with pytest.raises(Conflict):
            overwrite(db.settings, file)
    assert contents(db) == later


@pytest.mark.parametrize("content", [None, b"", b"not a database, " * 100])
def test_what_is_no_backup_is_refused(settings, tmp_path, content):
    file = tmp_path / "copy.db"
    if content is not None:
        file.write_bytes(content)
    with pytest.raises(CodewitnessError, match=r"copy\.db"):
        transfer.restore(settings, file)
    assert not (settings.home / "records.db").exists()


def test_an_embedded_installation_moves_whole_and_is_not_left_behind_unnoticed(sql_settings, tmp_path):
    embedded = sql_settings.replace(database_url=None)
    target = sql_settings.replace(database_url=sql_settings.database_url or f"sqlite:///{tmp_path / 'target.db'}")
    with closing(Database(embedded)) as db:
        before = install(db)
        with pytest.raises(Conflict, match="Stop every"):
            transfer.move(target)
    with closing(Database(target)) as db:
        with pytest.raises(InvalidSettings, match="move-database"):
            db.ping()
        assert transfer.move(target).intact
        assert contents(db) == before
        assert projects.webhook_secret(db, "p") == "a webhook secret"
        keys.create(db, ADMIN, "auditor")
        assert audit.verify(db, before[0]).intact
    with pytest.raises(InvalidSettings, match="was moved"):
        Database(embedded).ping()


def test_a_used_folder_that_lost_its_database_is_warned_of(settings, caplog):
    (settings.home / "cache").mkdir(parents=True)
    with closing(Database(settings)) as db, caplog.at_level(logging.WARNING):
        db.ping()
    assert "empty audit log" in caplog.text


def test_a_backup_leaves_an_older_database_as_it_is(settings, tmp_path):
    with closing(Database(settings)) as db, db.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '0001'")
    transfer.back_up(settings, tmp_path / "copy.db")
    for file in (tmp_path / "copy.db", settings.home / "records.db"):
        with closing(sqlite3.connect(file)) as connection:
            assert connection.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]

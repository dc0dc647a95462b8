import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine, inspect, text

from codewitness.errors import InvalidSettings, StoreUnavailable
from codewitness.records import tables
from codewitness.records.database import Database, migrations_folder, run_migrations
from tests.support import free_port


def test_the_migrations_build_exactly_the_declared_tables(db):
    with db.read() as connection:
        differences = compare_metadata(MigrationContext.configure(connection), tables.metadata)
    # The index of words is PostgreSQL's alone, so the shared tables do not declare it.
    assert [change for change in differences if getattr(change[1], "name", "") != "audit_words"] == []


def test_a_new_embedded_database_is_what_the_migrations_would_build(settings):
    def rows(connection):
        # The installation's id is random.
        connection.execute(text("UPDATE installation SET id = length(id)"))
        names = inspect(connection).get_table_names()
        return {name: connection.execute(text(f"SELECT * FROM {name}")).all() for name in names}

    with create_engine("sqlite://").begin() as migrated, closing(Database(settings)) as new, new.write() as created:
        run_migrations(migrated)
        assert compare_metadata(MigrationContext.configure(migrated), tables.metadata) == []
        assert rows(created) == rows(migrated)


def test_the_known_revision_is_the_newest_migration():
    assert ScriptDirectory(str(migrations_folder())).get_current_head() == tables.REVISION


def test_several_processes_may_start_on_a_new_database(sql_settings):
    code = (
        "from codewitness import Settings; from codewitness.records.database import Database;"
        "print(Database(Settings.load()).installation)"
    )
    command, environment = [sys.executable, "-c", code], sql_settings.as_environment()
    processes = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for _ in range(3)]
    assert len({process.communicate()[0] for process in processes}) == 1
    assert [process.returncode for process in processes] == [0, 0, 0]


def test_a_database_from_a_newer_release_is_left_alone(db):
    with db.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InvalidSettings, match="newer codewitness"):
        Database(db.settings).migrate()


def test_an_outage_is_named_without_the_password(settings):
    url = f"postgresql://user:hunter2@127.0.0.1:{free_port()}/none"
    with pytest.raises(StoreUnavailable, match=r"127\.0\.0\.1") as caught:
        Database(settings.replace(database_url=url)).ping()
    assert "hunter2" not in str(caught.value)


def test_a_damaged_file_is_named(settings):
    settings.home.mkdir()
    (settings.home / "records.db").write_bytes(b"not a database, " * 100)
    with pytest.raises(StoreUnavailable, match=r"records\.db"):
        Database(settings).ping()


@pytest.mark.parametrize("url", ["mysql://host/db", "nonsense", "sqlite://"])
def test_other_urls_are_refused(settings, url):
    with pytest.raises(InvalidSettings, match="DATABASE_URL"):
        Database(settings.replace(database_url=url))


@pytest.mark.parametrize("sql_settings", [pytest.param("postgres", marks=pytest.mark.servers)], indirect=True)
def test_no_statement_is_prepared_since_a_pooler_shares_sessions(db):
    with db.write() as connection:
        for _ in range(10):
            connection.execute(text("SELECT seq FROM audit_head WHERE id = :id"), {"id": 1})
        assert connection.scalar(text("SELECT count(*) FROM pg_prepared_statements")) == 0

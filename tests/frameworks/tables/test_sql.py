import pytest

from codewitness.frameworks.tables import ddl, sql
from codewitness.source.classify import as_shown
from tests.frameworks.tables.helpers import check_tables
from tests.resolve.helpers import build


@pytest.mark.parametrize(
    ("text", "reads", "writes"),
    [
        ("select * from `a` x join b on x.i = b.i where c = ? and d in :list", "a b", ""),
        ("WITH gone AS (DELETE FROM a RETURNING *) INSERT INTO b SELECT * FROM gone", "", "a b"),
        ("insert or replace into a (x) select x from b where y = %(y)s", "b", "a"),
        ("DELETE x FROM a x JOIN b ON x.i = b.i", "b", "a"),
        ("UPDATE a SET x = (SELECT max(x) FROM a) FROM b WHERE y = $1", "a b", "a"),
        ("SELECT extract(year FROM born) FROM a FOR UPDATE", "a", ""),
        ("-- name: Wipe :exec\nTRUNCATE TABLE a, b", "", "a b"),
    ],
)
def test_a_statement_reads_and_writes(text, reads, writes):
    assert sql.is_statement(text)
    assert sql.tables_in(text) == (set(reads.split()), set(writes.split()), True)


def test_sql_counts_where_it_is_used_and_prose_does_not():
    check_tables(
        """
        --- queries.py
        RECENT = "SELECT * FROM public.orders"
        --- work.py
        from queries import RECENT
        def work(cursor, name, request):
            cursor.execute(RECENT)  # tables: reads orders
            cursor.execute(f"DELETE FROM lines WHERE id = {name}")  # tables: writes lines
            cursor.execute(f"DELETE FROM {name}")  # tables: gap
            cursor.execute(request.sql)  # tables: gap
            cursor.execute("SELECT * FROM orders WHERE ((")  # tables: reads orders, gap
            cursor.execute("SELECT * FROM sqlite_master")
            print("Select a file from disk", "delete from cart", "update orders later")
        """,
        "orders lines",
    )


def test_migrations_run_in_order_and_are_not_taken_back():
    check_tables(
        """
        --- db/V2__second.sql
        CREATE TABLE IF NOT EXISTS "public"."draft" (id int); /* CREATE TABLE never (id int); */
        CREATE TABLE scrap (id int);
        CREATE TEMPORARY TABLE brief (id int);
        --- db/V10__tenth.sql
        -- +goose Up
        ALTER TABLE draft RENAME TO final;
        DROP TABLE IF EXISTS scrap;
        -- +goose Down
        DROP TABLE final;
        --- db/11_undo.down.sql
        DROP TABLE final;
        --- scripts/reset.sql
        DROP TABLE final;
        --- alembic/versions/a_drop.py
        def upgrade():
            op.drop_table("early")
        --- alembic/versions/b_create.py
        def upgrade():
            op.create_table("early")
            op.create_table("kept")
        def downgrade():
            op.drop_table("kept")
        --- site/db/schema.rb
        create_table "current"
        --- site/db/migrate/001_old.rb
        create_table :forgotten
        """,
        "final kept current",
    )


def test_a_name_that_only_a_run_would_tell_is_a_gap():
    graph = build({"a.py": "from db import Base, prefix\nclass A(Base):\n    __tablename__ = prefix() + 'a'\n"})
    assert [(gap.line, "Table" in gap.hides) for gap in graph.gaps] == [(2, True)]


def test_the_schema_settles_how_a_models_words_are_parted():
    check_tables(
        """
        --- db/schema.rb
        create_table "github_users"
        --- app/user.rb
        class GitHubUser < ApplicationRecord
        end
        GitHubUser.first  # tables: reads github_users
        """,
        "github_users",
    )


def test_a_model_that_something_unseen_names_is_a_gap():
    graph = build("""
        --- a.py
        from sqlalchemy.orm import declarative_base
        Base = declarative_base(cls=Naming)
        class Incident(Base):
            id = Column(primary_key=True)
    """)
    assert [gap.line for gap in graph.gaps if "Table" in gap.hides] == [3]


def test_an_sql_file_is_stored_without_its_values():
    text = (
        "-- it's the start\nCREATE USER a PASSWORD 'sec''ret';\nCREATE USER b IDENTIFIED BY \"secret\";\n"
        "INSERT INTO t VALUES ('secret\nsecret', '\\', 'it\\'s secret');\nCOPY t FROM stdin;\nsecret\n\\.\n"
        'CREATE TABLE "last" (id int);\n'
    )
    kept = as_shown("db/dump.sql", text)
    assert as_shown("db/dump.sql", kept) == kept
    assert "sec" not in kept
    assert [(each.line, each.new) for each in ddl.changes_in("db/dump.sql", kept)] == [(9, "last"), (9, "id")]


def test_a_drop_that_takes_a_migration_back_leaves_the_table():
    check_tables(
        """
        --- postgrator/001.do.a.sql
        CREATE TABLE a (id int);
        --- postgrator/001.undo.a.sql
        DROP TABLE a;
        --- sqlite/001-b.sql
        -- Up
        CREATE TABLE b (id int);
        -- Down
        DROP TABLE b;
        --- shop/migrations/0001_c.py
        class Migration:
            operations = [RunSQL("CREATE TABLE c (id int)", "DROP TABLE c")]
        --- bun/001_d.go
        package bun
        func init() {
            Register(func(db DB) {
                db.Exec("CREATE TABLE d (id int)")
                db.Exec("CREATE TABLE brief (id int)")
                if true { db.Exec("DROP TABLE brief") }
            }, func(db DB) { db.Exec("DROP TABLE d") })
        }
        --- store.py
        def start(db): db.execute("CREATE TABLE e (id int)")
        def reset(db): db.execute("DROP TABLE e")
        """,
        "a b c d e",
    )


def test_one_file_may_hold_all_migrations():
    check_tables(
        """
        --- migrations.py
        def first(db): db.execute("CREATE TABLE kept (id int); CREATE TABLE gone (id int)")
        def second(db): db.execute("UPDATE gone SET id = 1")
        def third(db): db.execute("DROP TABLE gone")
        def rollback(db): db.execute("DROP TABLE kept")
        """,
        "kept",
    )


def test_a_schema_may_be_a_list_of_statements():
    check_tables(
        """
        --- schema.py
        STEPS = ["CREATE TABLE a (id int)", "CREATE TABLE b (id int)"]
        TABLES["c"] = "CREATE TABLE c (id int)"
        --- schema.go
        package schema
        var steps = []string{"CREATE TABLE d (id int)"}
        """,
        "a b c d",
    )


def test_a_migration_may_call_its_builder_anything_and_a_name_from_configuration_is_a_gap():
    check_tables(
        """
        --- migrations/1-a.js
        export const up = ({ context }) => context.createTable("a");
        --- migrations/2-b.ts
        export class B { up(runner) { runner.createTable(new Table({ name: "b" })); } }
        --- database/migrations/3_roles.php
        <?php Schema::create(config('permission.roles'), function ($table) {});  // tables: gap
        """,
        "a b",
    )


def test_a_declarative_base_or_a_mixin_has_no_table():
    check_tables(
        """
        --- a.py
        from sqlalchemy.orm import DeclarativeBase
        class Base(DeclarativeBase):
            id = Column(primary_key=True)
        --- b.py
        from flask_sqlalchemy import Model
        class CrudMixin(Model):
            def save(self): ...
        """,
        "",
    )

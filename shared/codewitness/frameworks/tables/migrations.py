"""Migrations that are written as calls: those of Alembic, Rails, Laravel, Knex, Sequelize and Entity Framework."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Literal

from msgspec.structs import replace

from codewitness.frameworks import classes
from codewitness.frameworks.tables import columns, schemas
from codewitness.frameworks.tables.expressions import properties, start_of
from codewitness.frameworks.tables.findings import Change, Column
from codewitness.frameworks.tables.orm import words
from codewitness.frameworks.terms import HOLE, Term, calls_in, scope_key, text_of
from codewitness.resolve.model import File, scopes_around

_Verbs = dict[str, Literal["create", "drop", "rename", "alter"]]
_SNAKE: _Verbs = {"create_table": "create", "drop_table": "drop", "rename_table": "rename"}
_ALEMBIC: _Verbs = dict.fromkeys(
    words("batch_alter_table add_column drop_column alter_column create_foreign_key"), "alter"
)
_RAILS: _Verbs = dict.fromkeys(
    words(
        """change_table add_column remove_column remove_columns rename_column add_reference remove_reference
        add_foreign_key remove_foreign_key add_timestamps"""
    ),
    "alter",
)
_LARAVEL: _Verbs = {"create": "create", "drop": "drop", "dropIfExists": "drop", "rename": "rename", "table": "alter"}
_OF_ONE_COLUMN = ("addColumn", "changeColumn", "removeColumn", "renameColumn")
_CAMEL: _Verbs = {
    **dict.fromkeys(("createTable", "createTableIfNotExists"), "create"),
    **dict.fromkeys(("dropTable", "dropTableIfExists"), "drop"),
    **dict.fromkeys(("alterTable", "table", *_OF_ONE_COLUMN, "addConstraint"), "alter"),
    "renameTable": "rename",
}
_BY_LANGUAGE: dict[str, tuple[str, _Verbs]] = {
    "python": ("op", _SNAKE | _ALEMBIC),
    "ruby": ("", _SNAKE | _RAILS | {"create_virtual_table": "create"}),
    "php": (r"Schema|\$schema", _LARAVEL),
    "javascript": ("schema|queryInterface|queryRunner|pgm", _CAMEL),
    "typescript": ("schema|queryInterface|queryRunner|pgm", _CAMEL),
    "csharp": ("migrationBuilder", {"CreateTable": "create", "DropTable": "drop", "RenameTable": "rename"}),
}
"""The customary names of what the calls are made on, which has no declared type in most of them, and the calls."""
_UNDOING = frozenset({"down", "downgrade", "Down", "rollback", "Rollback", "revert", "undo"})
_WHOLE_SERIES = re.compile(r"(?i)(db_?)?migrat(e|ions?)")
"""The name of a file that holds all migrations, one after the other."""


def placed(changes: Iterable[Change | Column], place: Term, given: Term) -> Iterator[Change | Column]:
    """The changes that a call makes, unless it stands in a test or in the part of a migration that takes it back."""
    file, scope = place.file, place.scope
    if file.policy.is_test_file(file) or (scope.holder is not None and scope.holder.name in _UNDOING):
        return
    # Outside a function, each text is a step, as are the two of Django's `RunSQL`.
    is_in_function = any(each.symbol and each.symbol.label == "Function" for each in scopes_around(scope))
    step = scope_key(scope) if is_in_function else str(given.at)
    if _WHOLE_SERIES.fullmatch(file.stem):
        step = ""
    yield from (replace(each, step=step) if isinstance(each, Change) else each for each in changes)


def read_migration(file: File) -> Iterator[Change | Column]:
    if file.language not in _BY_LANGUAGE:
        return
    receivers, verbs = _BY_LANGUAGE[file.language]
    blocks = cache(partial(columns.calls_by_block, file))
    for call in calls_in(file, verbs):
        # That call starts with the name of the key.
        given = call.argument(1 if call.method == "create_foreign_key" else 0, "name", "table_name", "old_table_name")
        is_customary = re.fullmatch(receivers, start_of(call).receiver.expr.text)
        if given is None or not (is_customary or (verbs is _CAMEL and schemas.is_migration(file.path))):
            continue
        # TypeORM takes `new Table({name: "orders"})`.
        name = text_of(given.origin().part(1).entry("name") if given.origin().method == "Table" else given) or HOLE
        verb, place = verbs[call.method], (file.path, call.expr.line)
        if verb in ("create", "alter"):
            created = [Change(*place, new=name)] if verb == "create" else []
            yield from placed([*created, *_columns(call, name, verb, blocks().get(call.at, []))], call, given)
        elif name != HOLE:
            new = text_of(call.argument(1, "newName", "new_table_name")) if verb == "rename" else ""
            change = Change(*place, old=name, new=new, is_conditional=file.language != "python")
            yield from placed([change], call, given)


def _columns(call: Term, table: str, verb: str, block: list[Term]) -> Iterator[Column]:
    place, language = (call.file.path, call.expr.line, table), call.file.language
    if language == "python":
        # Alembic's changes come in no order, so they cannot be applied.
        yield from columns.of_alembic(table, call) if verb == "create" else [Column(*place, HOLE)]
    elif call.method in ("addColumn", "changeColumn"):
        yield from columns.of_attributes(table, call, {call.part(2).text(): call.part(3)})
    elif call.method in (*_RAILS, *_OF_ONE_COLUMN) and call.method != "change_table":
        # After the name, `remove_column` takes the type that would bring the column back.
        given = call.arguments[1:2] if call.method == "remove_column" else call.arguments[1:]
        yield from columns.of_builder(table, call, given)
    elif call.method == "addConstraint" and "references" in classes.entries(call.part(-1)):
        yield Column(*place, HOLE)
    elif call.method == "createTable" and len(call.arguments) > 1 and not block:
        yield from columns.of_attributes(table, call, properties(call.part(2)))
    elif (language, verb) == ("ruby", "create") and classes.flag(call.argument(None, "id")) is not False:
        key = call.argument(None, "primary_key")
        yield from (Column(*place, name) for name in (map(text_of, key.items()) if key else ["id"]))
    # Entity Framework's functions have another shape, and its models say the same.
    if language != "csharp":
        for last in block:
            yield from columns.of_builder(table, last, start_of(last).arguments)

"""Migrations that are written as calls: those of Alembic, Rails, Laravel, Knex, Sequelize and Entity Framework."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from codewitness.frameworks.tables import schemas
from codewitness.frameworks.tables.findings import Change
from codewitness.frameworks.terms import HOLE, Term, calls_in, scope_key, text_of
from codewitness.resolve.model import File, scopes_around

_Verbs = dict[str, Literal["create", "drop", "rename"]]
_SNAKE: _Verbs = {"create_table": "create", "drop_table": "drop", "rename_table": "rename"}
_CAMEL: _Verbs = {
    "createTable": "create",
    "createTableIfNotExists": "create",
    "dropTable": "drop",
    "dropTableIfExists": "drop",
    "renameTable": "rename",
}
_BY_LANGUAGE: dict[str, tuple[str, _Verbs]] = {
    "python": ("op", _SNAKE),
    "ruby": ("", _SNAKE | {"create_virtual_table": "create"}),
    "php": (r"Schema|\$schema", {"create": "create", "drop": "drop", "dropIfExists": "drop", "rename": "rename"}),
    "javascript": ("schema|queryInterface|queryRunner|pgm", _CAMEL),
    "typescript": ("schema|queryInterface|queryRunner|pgm", _CAMEL),
    "csharp": ("migrationBuilder", {"CreateTable": "create", "DropTable": "drop", "RenameTable": "rename"}),
}
"""The customary names of what the calls are made on, which has no declared type in most of them, and the calls."""
_UNDOING = frozenset({"down", "downgrade", "Down", "rollback", "Rollback", "revert", "undo"})
_WHOLE_SERIES = re.compile(r"(?i)(db_?)?migrat(e|ions?)")
"""The name of a file that holds all migrations, one after the other."""


def changes_at(place: Term, given: Term, old: str, new: str, *, is_conditional: bool = True) -> Iterator[Change]:
    """The change that code makes, unless it stands in a test or in the part of a migration that takes it back."""
    file, scope = place.file, place.file.scope_of(place.at)
    if file.policy.is_test_file(file) or (scope.holder is not None and scope.holder.name in _UNDOING):
        return
    # Outside a function, each text is a step, as are the two of Django's `RunSQL`.
    is_in_function = any(each.symbol and each.symbol.label == "Function" for each in scopes_around(scope))
    step = "" if _WHOLE_SERIES.fullmatch(file.stem) else scope_key(scope) if is_in_function else str(given.at)
    yield Change(file.path, place.expr.line, old, new, is_conditional, step)


def read_migration(file: File) -> Iterator[Change]:
    receivers, verbs = _BY_LANGUAGE.get(file.language, ("", {}))
    for call in calls_in(file, verbs) if verbs else ():
        receiver, verb = call.receiver, verbs[call.method]
        while receiver.is_call:
            receiver = receiver.receiver
        given = call.argument(0, "name", "table_name", "old_table_name")
        is_customary = re.fullmatch(receivers, receiver.expr.text)
        if given is None or not (is_customary or (verbs is _CAMEL and schemas.is_migration(file.path))):
            continue
        # TypeORM takes `new Table({name: "orders"})`.
        name = text_of(given.origin().part(1).entry("name") if given.origin().method == "Table" else given) or HOLE
        if verb == "create":
            yield from changes_at(call, given, "", name)
        elif name != HOLE:
            new = text_of(call.argument(1, "newName", "new_table_name")) if verb == "rename" else ""
            yield from changes_at(call, given, name, new, is_conditional=file.language != "python")

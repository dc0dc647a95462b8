"""Migrations that are written as calls: those of Alembic, Rails, Laravel, Knex, Sequelize and Entity Framework."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from codewitness.frameworks.tables.findings import Change
from codewitness.frameworks.tables.statements import is_undoing
from codewitness.frameworks.terms import HOLE, calls_in, text_of
from codewitness.resolve.model import File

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


def read_migration(file: File) -> Iterator[Change]:
    receivers, verbs = _BY_LANGUAGE.get(file.language, ("", {}))
    for call in calls_in(file, verbs) if verbs and not file.policy.is_test_file(file) else ():
        receiver, verb = call.receiver, verbs[call.method]
        while receiver.is_call:
            receiver = receiver.receiver
        name = text_of(call.argument(0, "name", "table_name", "old_table_name"))
        if not re.fullmatch(receivers, receiver.expr.text) or is_undoing(call) or name in ("", HOLE):
            continue
        if verb == "create":
            yield Change(file.path, call.expr.line, new=name)
        else:
            new = text_of(call.argument(1, "newName", "new_table_name")) if verb == "rename" else ""
            yield Change(file.path, call.expr.line, name, new, is_conditional=file.language != "python")

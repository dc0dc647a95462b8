"""Applies the changes of schema files and migrations in their order, to find the tables that are left."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from codewitness.frameworks.tables.findings import Change, Column
from codewitness.frameworks.terms import HOLE

_VERSIONED = re.compile(r"(?:^|/)(?:V?\d[^/]*(?:/|$)|(?<=versions/))")
_MIGRATIONS = re.compile(r"(?i)(?:^|/)(?:migrate|\w*migrations?|alembic)/|(?:^|/)versions/[^/]+\.py$")
_BOOKKEEPING = re.compile(r"id|(creat|updat)ed(_?at)?")
_RAILS_SCHEMAS = ("db/schema.rb", "db/structure.sql")


@dataclass
class Table:
    origin: Change
    """What gave it its name."""
    columns: dict[str, str] = field(default_factory=dict)
    """The name of each, by that in lower case. With none they were not read, and with a HOLE not all were."""
    keys: list[Column] = field(default_factory=list)

    @property
    def is_join(self) -> bool:
        """Whether it holds two keys and next to nothing else."""
        keys = {key.new.lower() for key in self.keys}
        return len(keys) == 2 and all(name in keys or _BOOKKEEPING.fullmatch(name) for name in self.columns)

    def alter(self, change: Column) -> None:
        old = change.old.lower()
        if change.constraint and not change.target:
            self._drop_key(change.constraint.lower())
        if old:
            self.columns.pop(old, None)
            renamed = (replace(key, new=change.new) if key.new.lower() == old else key for key in self.keys)
            self.keys = [key for key in renamed if key.new]
        if change.new:
            self.columns.setdefault(change.new.lower(), change.new)
        if change.target:
            self.keys.append(change)

    def _drop_key(self, name: str) -> None:
        """A key that was given no name has one that is made of its column's, as in `posts_user_id_fkey`."""
        named = [key for key in self.keys if key.constraint.lower() == name]
        is_key = re.search(r"fk|foreign", name)
        fitting = [key for key in self.keys if is_key and f"_{key.new.lower()}_" in f"_{name}_"]
        dropped = named or [key for key in fitting if len(key.new) == max(len(each.new) for each in fitting)]
        self.keys = [key for key in self.keys if key not in dropped]
        if is_key and not dropped and any(not key.constraint for key in self.keys):
            self.columns[HOLE] = HOLE


def is_migration(path: str) -> bool:
    return bool(_MIGRATIONS.search(path) or (path.endswith(".sql") and _VERSIONED.search(path)))


def surviving(changes: Iterable[Change | Column]) -> list[Table]:
    series: dict[str, list[Change | Column]] = defaultdict(list)
    for change in changes:
        version = _VERSIONED.search(change.path)
        series[change.path[: version.start()] if version else change.path].append(change)
    # Rails keeps the outcome of its migrations, and the old ones may have been deleted.
    settled = tuple(path.rpartition("/")[0] + "/" for path in series if path.endswith(_RAILS_SCHEMAS))
    series = {
        path: each for path, each in series.items() if not (path.startswith(settled) and is_migration(f"{path}/"))
    }
    strays: dict[str, list[Column]] = defaultdict(list)
    tables = [each for _, listed in sorted(series.items()) for each in _applied(sorted(listed, key=in_order), strays)]
    for table in tables:
        for change in strays.get(table.origin.new.lower(), ()):
            table.alter(change)
    return tables


def in_order(change: Change | Column) -> tuple[list[str], int]:
    parts = re.findall(r"\d+|[a-zA-Z]+", change.path)
    return [part.zfill(20) if part.isdigit() else part for part in parts], change.line


def _applied(changes: list[Change | Column], strays: dict[str, list[Column]]) -> Iterable[Table]:
    """Alembic's file names are in no order. A plain drop of a table that is not there yet has come too early.

    `strays` gets the changes to tables that something else creates.
    """
    tables: dict[str, Table] = {}
    later_names: dict[str, str] = {}
    early: Counter[str] = Counter()
    for change in changes:
        if isinstance(change, Column):
            name = change.table.lower()
            (tables[name].alter if name in tables else strays[name].append)(change)
            continue
        old, new = change.old.lower(), change.new.lower()
        if (made := tables.get(old)) and made.origin.path == change.path and made.origin.step != change.step:
            continue
        if old and tables.pop(old, None) is None and not change.is_conditional:
            early[old] += 1
        later_names[old] = change.new
        if early[new]:
            early[new] -= 1
        elif new:
            tables.setdefault(new, Table(change, made.columns, made.keys) if made else Table(change))
    for table in tables.values():
        # A key follows its target to a new name, unless another table has taken the old one.
        moved = {
            key: later_names.get(name, key.target) for key in table.keys if (name := key.target.lower()) not in tables
        }
        table.keys = [replace(key, target=moved.get(key, key.target)) for key in table.keys if moved.get(key) != ""]
    return tables.values()

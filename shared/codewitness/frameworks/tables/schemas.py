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
    def name(self) -> str:
        return self.origin.new

    @property
    def place(self) -> tuple[str, int]:
        return self.origin.path, self.origin.line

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
        dropped = [key for key in self.keys if key.constraint.lower() == name]
        if not dropped and re.search(r"fk|foreign", name):
            fitting = [key for key in self.keys if f"_{key.new.lower()}_" in f"_{name}_"]
            longest = max((len(key.new) for key in fitting), default=0)
            dropped = [key for key in fitting if len(key.new) == longest]
            if not dropped and any(not key.constraint for key in self.keys):
                # It may have been any of those.
                self.columns[HOLE] = HOLE
        self.keys = [key for key in self.keys if key not in dropped]


def is_migration(path: str) -> bool:
    return bool(_MIGRATIONS.search(path) or (path.endswith(".sql") and _VERSIONED.search(path)))


def surviving(changes: Iterable[Change | Column]) -> list[Table]:
    """The migrations of one folder are a series, and any other file is one by itself."""
    series: dict[str, list[Change | Column]] = defaultdict(list)
    for change in changes:
        version = _VERSIONED.search(change.path)
        series[change.path[: version.start()] if version else change.path].append(change)
    # Rails keeps the outcome of its migrations, and the old ones may have been deleted.
    settled = tuple(path.rpartition("/")[0] + "/" for path in series if path.endswith(_RAILS_SCHEMAS))
    strays: dict[str, list[Column]] = defaultdict(list)
    tables: list[Table] = []
    for path in sorted(series):
        if not (path.startswith(settled) and is_migration(f"{path}/")):
            tables += _applied(sorted(series[path], key=in_order), strays)
    for table in tables:
        for change in strays.get(table.name.lower(), ()):
            table.alter(change)
    return tables


def in_order(change: Change | Column) -> tuple[list[str], int]:
    parts = re.findall(r"\d+|[a-zA-Z]+", change.path)
    return [part.zfill(20) if part.isdigit() else part for part in parts], change.line


def _applied(changes: list[Change | Column], strays: dict[str, list[Column]]) -> Iterable[Table]:
    """The tables that one series leaves. `strays` gets its changes to tables that something else creates."""
    tables: dict[str, Table] = {}
    later_names: dict[str, str] = {}
    # Alembic's file names are in no order, so a table may be dropped before it is created.
    dropped_early: Counter[str] = Counter()
    for change in changes:
        if isinstance(change, Column):
            if table := tables.get(change.table.lower()):
                table.alter(change)
            else:
                strays[change.table.lower()].append(change)
            continue
        old, new = change.old.lower(), change.new.lower()
        if (made := tables.get(old)) and made.origin.path == change.path and made.origin.step != change.step:
            # This is the part of a migration that takes the other back.
            continue
        if old and tables.pop(old, None) is None and not change.is_conditional:
            dropped_early[old] += 1
        later_names[old] = change.new
        if dropped_early[new]:
            dropped_early[new] -= 1
        elif new:
            tables.setdefault(new, Table(change, made.columns, made.keys) if made else Table(change))
    for table in tables.values():
        table.keys = _following_targets(table.keys, tables, later_names)
    return tables.values()


def _following_targets(keys: list[Column], tables: dict[str, Table], later_names: dict[str, str]) -> list[Column]:
    """A key is renamed or dropped with its target, unless another table has taken the old name."""
    kept = []
    for key in keys:
        name = key.target.lower()
        if target := key.target if name in tables else later_names.get(name, key.target):
            kept.append(replace(key, target=target))
    return kept

"""The tables that schema files and migrations create, rename and drop."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from codewitness.frameworks.tables.findings import Change
from codewitness.text.sql import without_comments

_PART = r"""(?:"[^"\n]+"|`[^`\n]+`|'[^'\n]+'|\[[^\]\n]+\]|[\w$\0{}]+)"""
_NAME = rf"{_PART}(?:\.{_PART})*"
# Dialects differ most in how they define columns, and a dump can be huge, so only the heads of statements are read.
_CHANGE = re.compile(
    rf"""\bcreate\s+(?:or\s+replace\s+)?(?:(?:unlogged|virtual|foreign|cached|memory)\s+)?table\s+
        (?:if\s+not\s+exists\s+)?(?P<created>{_NAME})\s*(?:\(|as\b|using\b|like\b|of\b)
    | \bdrop\s+table\s+(?:if\s+exists\s+)?(?P<dropped>{_NAME}(?:\s*,\s*{_NAME})*)
    | \b(?:alter\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?(?P<altered>{_NAME})\s+rename
        | rename\s+table\s+(?P<old>{_NAME})) \s+to\s+(?P<new>{_NAME})""",
    re.IGNORECASE | re.VERBOSE,
)
_UNDO_PART = re.compile(
    r"^(?:--|\#)[ \t-]*(?:\+goose down|\+migrate down|migrate:down|!downs|//@undo|create above|down\s*$)",
    re.IGNORECASE | re.MULTILINE,
)
_UNDO_FILE = re.compile(
    r"(?:^|[/._-])(?:down|undo|rollback)\.sql$|\d\.undo\.|/revert/|(?:^|/)U\d[^/]*__", re.IGNORECASE
)
_VERSIONED = re.compile(r"(?:^|/)(?:V?\d[^/]*(?:/|$)|(?<=versions/))")
_MIGRATIONS = re.compile(r"(?i)(?:^|/)(?:migrate|\w*migrations?|alembic)/|(?:^|/)versions/[^/]+\.py$")
_RAILS_SCHEMAS = ("db/schema.rb", "db/structure.sql")


def bare(name: str) -> str:
    """Without quotes, and without the schema that holds the table."""
    return name.rpartition(".")[2].strip("\\\"`'[]")


def changes_in(text: str) -> Iterator[tuple[int, str, str]]:
    """The line of each change, with the table's name before and after it."""
    text = without_comments(text)
    line, position = 1, 0
    for found in _CHANGE.finditer(text):
        line, position = line + text.count("\n", position, found.start()), found.start()
        if found["dropped"]:
            yield from ((line, bare(name), "") for name in re.findall(_NAME, found["dropped"]))
        else:
            yield line, bare(found["altered"] or found["old"] or ""), bare(found["created"] or found["new"])


def read_file(path: str, text: str) -> list[Change]:
    if _UNDO_FILE.search(path):
        return []
    return [Change(path, line, old, new) for line, old, new in changes_in(_UNDO_PART.split(text, maxsplit=1)[0])]


def is_migration(path: str) -> bool:
    return bool(_MIGRATIONS.search(path) or (path.endswith(".sql") and _VERSIONED.search(path)))


def surviving(changes: Iterable[Change]) -> list[Change]:
    """The change that gave each table its name, for the tables that are left in the end."""
    series: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        version = _VERSIONED.search(change.path)
        series[change.path[: version.start()] if version else change.path].append(change)
    for path in list(series):
        # Rails keeps the outcome of its migrations, and the old ones may have been deleted.
        if path.endswith(_RAILS_SCHEMAS):
            series.pop(path.rpartition("/")[0] + "/migrate", None)
    return [change for _, listed in sorted(series.items()) for change in _applied(sorted(listed, key=_in_order))]


def _in_order(change: Change) -> tuple[list[str], int]:
    return [
        part.zfill(20) if part.isdigit() else part for part in re.findall(r"\d+|[a-zA-Z]+", change.path)
    ], change.line


def _applied(changes: list[Change]) -> Iterable[Change]:
    """Alembic's file names are in no order. A plain drop of a table that is not there yet has come too early."""
    tables: dict[str, Change] = {}
    early: Counter[str] = Counter()
    for change in changes:
        old, new = change.old.lower(), change.new.lower()
        if (made := tables.get(old)) and made.path == change.path and made.step != change.step:
            continue
        if old and tables.pop(old, None) is None and not change.is_conditional:
            early[old] += 1
        if early[new]:
            early[new] -= 1
        elif new:
            tables.setdefault(new, change)
    return tables.values()

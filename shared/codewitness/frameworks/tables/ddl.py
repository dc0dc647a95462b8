"""Reads the SQL statements that create, alter and drop tables.

Dialects differ most in how they define columns, and a dump can be huge, so only names are picked out, with no parser.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from codewitness.frameworks.tables.findings import Change, Column
from codewitness.frameworks.terms import HOLE
from codewitness.text.sql import without_comments

_PART = r"""(?:"[^"\n]+"|`[^`\n]+`|'[^'\n]+'|\[[^\]\n]+\]|[\w$\0{}]+)"""
_NAME = rf"{_PART}(?:\.{_PART})*"
_STATEMENT = re.compile(
    rf"""\bcreate\s+(?:or\s+replace\s+)?(?:(?:unlogged|virtual|foreign|cached|memory)\s+)?table\s+
        (?:if\s+not\s+exists\s+)?(?P<created>{_NAME})\s*(?:(?P<listed>\()|as\b|using\b|like\b|of\b)
    | \bdrop\s+table\s+(?:if\s+exists\s+)?(?P<dropped>{_NAME}(?:\s*,\s*{_NAME})*)
    | \balter\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?(?P<altered>{_NAME})(?:\s+rename\s+to\s+(?P<as>{_NAME}))?
    | \brename\s+table\s+(?P<renamed>{_NAME})\s+to\s+(?P<to>{_NAME})""",
    re.IGNORECASE | re.VERBOSE,
)
_PUNCTUATION = re.compile(r"""(?i)'[^'\n]*'|"[^"\n]*"|[(),;]|\b(?=(?:alter|create|drop)\s+table\s)|\Z""")
_DEFINITION = re.compile(
    rf"""(?:constraint\s+(?P<constraint>{_PART})\s*)?
    (?: foreign\s+key\s*(?:{_PART}\s*)?\(\s*(?P<key>{_PART})
      | primary\s+key | (?:unique|check|exclude|fulltext|spatial|default)\b | period\s+for\b
      | (?:key|index)\s*(?:{_PART}\s*)?(?:using\s+\w+\s*)?\(\s*+(?!\d|max\))
      | (?P<like>like\s) | (?P<new>{_PART}) )""",
    re.IGNORECASE | re.VERBOSE,
)
_ADDITION = re.compile(r"(?i)(?:with\s+\w+\s+)?add\s+(?:column\s+)?(?:if\s+not\s+exists\s+)?")
_ALTERATION = re.compile(
    rf"""drop\s+(?:constraint|foreign\s+key)\s+(?:if\s+exists\s+)?(?P<constraint>{_PART})
    | (?:drop|rename)\s+(?:index|key|primary|check|constraint)\s
    | (?:drop|rename|change)\s+(?:column\s+)?(?:if\s+exists\s+)?(?P<old>{_PART})
        (?:\s+(?:to\s+)?(?!cascade\b|restrict\b)(?P<new>{_PART}))?""",
    re.IGNORECASE | re.VERBOSE,
)
_REFERENCE = re.compile(rf"(?i)(?:\bconstraint\s+({_PART})\s+)?\breferences\s+({_NAME})")
_UNDO_PART = re.compile(
    r"^(?:--|\#)[ \t-]*(?:\+goose down|\+migrate down|migrate:down|!downs|//@undo|create above|down\s*$)",
    re.IGNORECASE | re.MULTILINE,
)
_UNDO_FILE = re.compile(
    r"(?:^|[/._-])(?:down|undo|rollback)\.sql$|\d\.undo\.|/revert/|(?:^|/)U\d[^/]*__", re.IGNORECASE
)


def bare(name: str | None) -> str:
    """Without quotes, and without the schema that holds the table."""
    return (name or "").rpartition(".")[2].strip("\\\"`'[]")


def read_file(path: str, text: str) -> Iterator[Change | Column]:
    """Without what takes a migration back."""
    if not _UNDO_FILE.search(path):
        yield from changes_in(path, _UNDO_PART.split(text, maxsplit=1)[0])


def changes_in(path: str, text: str) -> Iterator[Change | Column]:
    text = without_comments(text)
    line, position = 1, 0
    for found in _STATEMENT.finditer(text):
        line, position = line + text.count("\n", position, found.start()), found.start()
        table = bare(found["created"] or found["altered"] or found["renamed"])
        for name in re.findall(_NAME, found["dropped"] or ""):
            yield Change(path, line, old=bare(name))
        if new := bare(found["as"] or found["to"]):
            yield Change(path, line, old=table, new=new)
        elif found["created"]:
            yield Change(path, line, new=table)
        if found["listed"] or (found["altered"] and not new):
            read = _defined if found["listed"] else _altered
            for start, item in _items(text, found.end()):
                yield from read(path, line + text.count("\n", position, start), table, item)


def _items(text: str, start: int) -> Iterator[tuple[int, str]]:
    """What commas part, up to the end of the statement or of the parenthesis, each with where it starts."""
    depth = 0
    for mark in _PUNCTUATION.finditer(text, start):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        is_last = depth < 0 or mark[0] in (";", "")
        if is_last or (mark[0] == "," and not depth):
            item = text[start : mark.start()].lstrip()
            yield mark.start() - len(item), item
            start = mark.end()
        if is_last:
            return


def _altered(path: str, line: int, table: str, item: str) -> Iterator[Column]:
    if added := _ADDITION.match(item):
        yield from _defined(path, line, table, item[added.end() :])
    elif altered := _ALTERATION.match(item):
        old, new, constraint = map(bare, altered.group("old", "new", "constraint"))
        yield Column(path, line, table, new=new, old=old, constraint=constraint)


def _defined(path: str, line: int, table: str, item: str) -> Iterator[Column]:
    found, reference = _DEFINITION.match(item), _REFERENCE.search(item)
    if item and (found is None or found["like"]):
        yield Column(path, line, table, HOLE)
    elif found and (name := bare(found["new"] or found["key"])):
        constraint, target = reference.groups() if reference else ("", "")
        yield Column(path, line, table, name, target=bare(target), constraint=bare(found["constraint"] or constraint))

"""The tables that a piece of SQL reads and writes."""

from __future__ import annotations

import logging
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from codewitness.frameworks.terms import HOLE
from codewitness.text.sql import COMMENT

if TYPE_CHECKING:
    from sqlglot import exp

_NAME = r"[^\s(),;]++"
_STATEMENT = re.compile(
    rf"""(?:[\s(]|{COMMENT})*+
    ( select\s.*?\bfrom\s | with\s+(?:recursive\s+)?{_NAME}\s*(?:\([^)]*\))?\s*as\s*[\w\s]*\(
    | (?:insert|replace|merge)\s+(?:or\s+\w+\s+|ignore\s+)?into\s | delete\s+(?:\w+\s+)?from\s
    | update\s+{_NAME}\s+(?:(?:\S+\s+){{0,2}}?set|.*?\bjoin)\s
    | truncate\s+(?:table\s|{_NAME}\s*(?:;|cascade|restart|$)) )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_DIALECTS = ("postgres", "mysql", "sqlite", "tsql")
_UNKNOWN = "__unknown__"
_REWRITES = (
    (re.compile(r"\{\{[^{}]*\}\}|[#$]\{[^{}]*\}|\?\d*|%\(\w+\)s|%[sd]|(?<![:\w]):[#\w]\w*|\$\d+|\{\w*\}"), HOLE),
    (re.compile(r"(?i)^\s*(?:replace|insert\s+or\s+\w+|insert\s+ignore)\s+into"), "INSERT INTO"),
    (re.compile(r"(?i)\bin\s+(?=\0)\0"), "IN (0)"),
)
"""Placeholders and spellings that some dialect has and the parser lacks."""
_TARGET = re.compile(r"(?i)\b(delete\s+from|into|(?<!for )(?<!key )(?<!do )update|from|join)\s+([^\s(),;]+)")


class Use(NamedTuple):
    reads: frozenset[str]
    writes: frozenset[str]
    is_parsed: bool
    """If not, the names are merely the words that stand where tables do."""


def is_statement(text: str) -> bool:
    return bool(_STATEMENT.match(text))


@lru_cache(maxsize=4096)
def tables_in(text: str) -> Use:
    """A name has a HOLE where only a run would tell it."""
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    statements = _parse(text)
    if statements is None:
        uses = likely_tables(text)
    else:
        uses = [pair for statement in statements for pair in _uses(statement)]
    reads, writes = (frozenset(name for name, each in uses if each == is_write) for is_write in (False, True))
    return Use(reads, writes, statements is not None)


def likely_tables(text: str) -> list[tuple[str, bool]]:
    """The words that stand where tables do, and whether each would be written."""
    return [(name, keyword.lower() not in ("from", "join")) for keyword, name in _TARGET.findall(text)]


def _parse(text: str) -> list[exp.Expr] | None:
    import sqlglot

    # It warns of each statement that it cannot read, which is a gap here.
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    for dialect in _DIALECTS:
        try:
            return [each for each in sqlglot.parse(text.replace(HOLE, _UNKNOWN), read=dialect) if each]
        except sqlglot.errors.ParseError as error:
            if any(map(_is_at_unknown_clause, error.errors)):
                break
        except (sqlglot.errors.SqlglotError, RecursionError):
            continue
    return None


def _is_at_unknown_clause(error: Mapping[str, str]) -> bool:
    """A hole that starts a line and makes no sense as a value is a clause, which no other dialect can read either."""
    return error["highlight"] == _UNKNOWN and error["start_context"].rstrip(" \t").endswith("\n")


def _uses(statement: exp.Expr) -> list[tuple[str, bool]]:
    """Each table's name, and whether it is written."""
    from sqlglot import exp

    tables = [each for each in statement.find_all(exp.Table) if each.name]
    local = {each.alias.lower() for each in statement.find_all(exp.CTE)}
    aliases = {each.alias.lower(): each for each in tables if each.alias and each.alias.lower() != each.name.lower()}
    written = set()
    for write in statement.find_all(exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.TruncateTable, exp.Into):
        for target in write.args.get("tables") or ([write.this] if write.this else write.expressions):
            if (table := target.find(exp.Table)) is not None:
                written.add(id(aliases.get(table.name.lower(), table)))
    return [
        (".".join(filter(None, (each.db, each.name))).replace(_UNKNOWN, HOLE), id(each) in written)
        for each in tables
        if each.name.lower() not in local and each.name.lower() not in aliases
    ]

"""The database tables, with their models, columns or migrations."""

from __future__ import annotations

from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.listing import answer_from_query
from codewitness.analyses.query.form import Form, Is, Text
from codewitness.analyses.symbols import counted, listed
from codewitness.answer import Answer, Row

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_TABLES = """{match}WITH t, n ORDER BY abs(n.start_line - t.start_line), n.path, n.start_line
WITH t, collect(n) AS models
WITH t, head([each IN models WHERE each.path = t.path] + models) AS n
RETURN t.name AS table, coalesce(n.name, t.model, t.name) AS name,
  coalesce(n.qualified_name, t.name) AS qualified_name, coalesce(n.kind, 'table') AS kind,
  coalesce(n.path, t.path) AS path, coalesce(n.start_line, t.start_line) AS start_line,
  coalesce(n.end_line, t.start_line) AS end_line, t.project AS project
ORDER BY table, project"""
"""Of the models that share a table, the row has the one that declares it."""
_COLUMNS = """{match}UNWIND t.columns AS column
RETURN t.name AS table, column AS name, t.name + '.' + column AS qualified_name, 'column' AS kind, t.path AS path,
  t.start_line AS start_line, t.start_line AS end_line, t.project AS project"""
_MIGRATIONS = """{match}WITH t WHERE t.migration IS NOT NULL
RETURN t.name AS table, last(split(t.migration, '/')) AS name, t.migration AS qualified_name, 'migration' AS kind,
  t.migration AS path, 1 AS start_line, 1 AS end_line, t.project AS project
ORDER BY path, table, project"""


class Tables(Arguments, frozen=True):
    table: Annotated[Text | None, Meta(description="A table's name.")] = None
    show: Annotated[
        Literal["columns", "migrations"] | None,
        Meta(description="`columns`, or the `migrations` that create the tables, instead of their models."),
    ] = None


def tables(reader: SnapshotReader, asked: Tables) -> Answer:
    form = Form("table", asked.table, (Is(asked.only),) if asked.only else ()) if asked.table else asked.only
    only = Filter(reader, form)
    if only.allows("Table"):
        where = only.where("t", ("Table",))
        match = f"MATCH (t:Table)\n{where.cypher}"
        if not asked.show:
            match += "OPTIONAL MATCH (t)<-[:MAPS_TO]-(n:Class)\n"
    else:
        where = only.where("n", ("Class",))
        match = f"MATCH (t:Table)<-[:MAPS_TO]-(n:Class)\n{where.cypher}"
        if asked.show:
            match += "WITH DISTINCT t\n"
    cypher = {None: _TABLES, "columns": _COLUMNS, "migrations": _MIGRATIONS}[asked.show].format(match=match)
    answer = answer_from_query(reader, cypher, where.parameters, partial(_prose, asked), only.caveats)
    facts = ("Table", asked.show or "MAPS_TO")
    if asked.table:
        return only.gap_check().into_named(facts, {asked.table, *(row["table"] for row in answer.rows)}).qualify(answer)
    return only.gap_check().all_of(facts).qualify(answer)


def _prose(asked: Tables, rows: list[Row]) -> str:
    if not rows:
        return _nothing(asked)
    if asked.show == "migrations":
        return listed((f"`{row['table']}` is created by {row['path']}" for row in rows), 50) + "."
    if asked.show == "columns":
        lines = []
        for table, columns in groupby(rows, _table_with_place):
            names = [f"`{row['name']}`" for row in columns]
            lines.append(f"{table} has {counted(len(names), 'column')}: {listed(names, 50)}.")
        return "\n".join(lines)
    return f"{counted(len(rows), 'table')}: {listed(map(_table_with_place, rows), 50)}."


def _nothing(asked: Tables) -> str:
    table = f"`{asked.table}`" if asked.table else "a table"
    if asked.show == "columns":
        question = f"columns of {asked.table or 'TABLE'}"
        return f"No schema was found that lists the columns of {table}. For a model's fields, ask “{question}”."
    return f"No migration was found that creates {table}." if asked.show else "No database table was found."


def _table_with_place(row: Row) -> str:
    return f"`{row['table']}` ({row['path']}:{row['start_line']})"


def _question(asked: Tables) -> str:
    table = f"the table `{asked.table}`" if asked.table else "the tables"
    if asked.show == "migrations":
        return f"Which migration creates {table}?" if asked.table else "Which tables do the migrations create?"
    return f"List the columns of {table}." if asked.show else f"List {table}."


TABLES = Analysis("tables", "The database tables and their models.", Tables, tables, _question)

"""The database tables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.listing import answer_from_query
from codewitness.analyses.symbols import counted, listed
from codewitness.answer import Answer, Row

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_TABLES = """{match}WITH t, n ORDER BY abs(n.start_line - t.start_line), n.path, n.start_line
WITH t, collect(n) AS models
WITH t, head([each IN models WHERE each.path = t.path] + models) AS n
RETURN t.name AS table, coalesce(n.name, t.name) AS name, coalesce(n.qualified_name, t.name) AS qualified_name,
  coalesce(n.kind, 'table') AS kind, coalesce(n.path, t.path) AS path,
  coalesce(n.start_line, t.start_line) AS start_line, coalesce(n.end_line, t.start_line) AS end_line,
  t.project AS project
ORDER BY table, project"""
"""Of the models that share a table, the row has the one that declares it."""


def tables(reader: SnapshotReader, arguments: Arguments) -> Answer:
    def prose(rows: list[Row]) -> str:
        each = (f"`{row['table']}` ({row['path']}:{row['start_line']})" for row in rows)
        return f"{counted(len(rows), 'table')}: {listed(each, 50)}." if rows else "No database table was found."

    only = Filter(reader, arguments.only)
    if only.allows("Table"):
        where = only.where("t", ("Table",))
        match = f"MATCH (t:Table)\n{where.cypher}OPTIONAL MATCH (t)<-[:MAPS_TO]-(n:Class)\n"
    else:
        where = only.where("n", ("Class",))
        match = f"MATCH (t:Table)<-[:MAPS_TO]-(n:Class)\n{where.cypher}"
    answer = answer_from_query(reader, _TABLES.format(match=match), where.parameters, prose, only.caveats)
    return only.gap_check().all_of(("Table", "MAPS_TO")).qualify(answer)


TABLES = Analysis("tables", "The database tables and their models.", Arguments, tables, lambda _: "List the tables.")

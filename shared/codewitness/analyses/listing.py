"""Answers whose rows are those of one query."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from codewitness.analyses.cutting import Standing, cut
from codewitness.analyses.symbols import definition_evidence
from codewitness.answer import Answer, Notice, Row
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

SYMBOL_ITEMS = (
    "n.name AS name, n.qualified_name AS qualified_name, coalesce(n.kind, 'module') AS kind, n.path AS path, "
    "n.start_line AS start_line, n.end_line AS end_line, n.project AS project"
)


def answer_from_query(
    reader: SnapshotReader, cypher: str, parameters: Row, prose: Callable[[list[Row]], str], caveats: Iterable[Notice]
) -> Answer:
    """The query has no limit, and `prose` sees all its rows. A row needs the symbol columns."""
    rows = reader.query(cypher, parameters)
    shown = first_rows(reader, rows)
    return Answer(
        outcome="answered",
        answer=prose(rows),
        cypher=cypher,
        parameters=parameters,
        rows=shown,
        total=len(rows),
        truncated=len(shown) < len(rows),
        evidence=list(dict.fromkeys(definition_evidence(reader, shown))),
        caveats=list(caveats),
    )


def first_rows(reader: SnapshotReader, rows: list[Row]) -> list[Row]:
    """Those that the row limit lets through. A row with no `is_test` goes by its file."""

    def standing(row: Row) -> Standing:
        network = network_of(reader)
        module = network.number(row["project"], f"Module:{row['path']}")
        is_in_test = module is not None and network.vertices[module].is_test
        return Standing(row["project"], row.get("is_test", is_in_test))

    return cut(rows, reader.row_limit, standing)

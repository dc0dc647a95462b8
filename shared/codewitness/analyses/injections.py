"""What is injected into a class or function."""

from __future__ import annotations

from typing import TYPE_CHECKING

from codewitness.analyses.analysis import AboutSymbol, Analysis
from codewitness.analyses.filtering import Filter
from codewitness.analyses.listing import answer_from_query
from codewitness.analyses.lookup.linking import link
from codewitness.analyses.symbols import column_values, listed, vertices_of
from codewitness.analyses.walking import step
from codewitness.answer import Answer, Row
from codewitness.graph.vocabulary import RELATIONSHIPS
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_GIVEN = """MATCH (r:Class|Function)-[e:INJECTS]->(n) WHERE r.id IN $ids AND r.project = $project
{where}UNWIND e.slots AS slot
RETURN {symbol}, n.project AS project, slot, r.path AS at_path, e.lines AS at_lines
ORDER BY slot"""


def injections(reader: SnapshotReader, arguments: AboutSymbol) -> Answer:
    target, only = link(reader, arguments.symbol, ("Class", "Function")), Filter(reader, arguments.only)

    def prose(rows: list[Row]) -> str:
        slots = listed((f"`{row['slot']}` ({row['at_path']}:{row['at_lines'][0]})" for row in rows), 30)
        return f"`{target.title}` is given {slots}." if rows else f"No injection into `{target.title}` was found."

    # FastAPI fills the constructor of a class.
    members = (hop.reached for hop in step(reader, target.symbols, ("DEFINES",)))
    constructors = [each for each in members if each.kind == "constructor"]
    owners = step(reader, (each for each in target.symbols if each.kind == "constructor"), ("DEFINES",), backwards=True)
    receivers = [*target.symbols, *constructors, *(hop.reached for hop in owners)]
    labels = RELATIONSHIPS["INJECTS"].targets
    where, symbol = (
        only.where("n", labels),
        ", ".join(f"{value} AS {name}" for name, value in column_values(labels).items()),
    )
    parameters = {"ids": sorted(each.id for each in receivers), "project": target.first.project, **where.parameters}
    cypher, caveats = _GIVEN.format(where=where.cypher, symbol=symbol), [*target.caveats, *only.caveats]
    answer = answer_from_query(reader, cypher, parameters, prose, caveats)
    return only.gap_check().out_of(("INJECTS",), vertices_of(network_of(reader), receivers)).qualify(answer)


INJECTIONS = Analysis(
    "injections",
    "What is injected into a class or function.",
    AboutSymbol,
    injections,
    lambda asked: f"What is injected into `{asked.symbol}`?",
)

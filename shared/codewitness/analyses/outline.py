"""The symbols that a file defines and uses, with their lines in it."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import ChainEdge, Hit, answer_with
from codewitness.analyses.query.form import Text
from codewitness.analyses.symbols import Symbol, counted
from codewitness.answer import Answer
from codewitness.errors import InvalidInput
from codewitness.graph.vocabulary import USES
from codewitness.snapshot.network import Arc, network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_MENTIONS = (*USES, "IMPORTS")


class OfFile(Arguments, frozen=True):
    path: Annotated[Text, Meta(description="The file's path from the project's root.")]


def outline(reader: SnapshotReader, arguments: OfFile) -> Answer:
    if len(reader.snapshots) != 1:
        raise InvalidInput("A file belongs to one project. Name only that one.")
    network, only = network_of(reader), Filter(reader, arguments.only)
    module = network.number(reader.snapshots[0].project, f"Module:{arguments.path}")
    if module is None:
        return Answer(outcome="not_found", answer=f"`{arguments.path}` is no file of indexed code.")
    # A Go method may lie in another file than its type, so nesting does not find all of a file's symbols.
    inside = [each for each, vertex in enumerate(network.vertices) if vertex.path == arguments.path and vertex.language]
    uses: dict[int, list[Arc]] = defaultdict(list)
    for arc in (arc for vertex in inside for arc in network.outgoing(vertex, *_MENTIONS)):
        if network.vertices[arc.target].label != "External" and only.keeps(arc.target):
            uses[arc.target].append(arc)

    defined = [Symbol.from_vertex(network, vertex) for vertex in inside if vertex != module and only.keeps(vertex)]
    hits = [Hit(symbol, {"role": "defined", "at_lines": [symbol.start_line]}, []) for symbol in defined]
    for target, arcs in uses.items():
        # A base class has no line of its own, and stands at its subclass's.
        lines = {line for arc in arcs for line in arc.lines or [network.vertices[arc.source].start_line or 1]}
        columns = {"role": "used", "at_lines": sorted(lines)}
        hits.append(Hit(Symbol.from_vertex(network, target), columns, [ChainEdge.of(network, arcs[0])]))
    hits.sort(key=lambda hit: (hit.columns["role"], hit.columns["at_lines"], hit.symbol.id))
    prose = f"`{arguments.path}` defines {counted(len(defined), 'symbol')} and uses {len(uses)} from this project."
    answer = answer_with(reader, hits[: reader.row_limit], len(hits), prose, only.caveats)
    return only.gap_check().out_of(_MENTIONS, inside).qualify(answer)


OUTLINE = Analysis(
    "outline",
    "The symbols that a file defines, and those of the project that it uses, with their lines in it.",
    OfFile,
    outline,
    lambda asked: f"Outline `{asked.path}`.",
    by_name_only=True,
)

"""Dead code: the functions and classes that no entry point leads to."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import Hit, answer_with, first_vertices
from codewitness.analyses.impact.liveness import unused_symbols
from codewitness.analyses.symbols import Symbol, counted, in_order, listed, vertices_of
from codewitness.answer import Answer, Notice
from codewitness.graph.vocabulary import USES
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader


class Publicity(Arguments, frozen=True):
    public: Annotated[bool, Meta(description="Also list exported symbols that the project itself never uses.")] = False


def dead_code(reader: SnapshotReader, arguments: Publicity) -> Answer:
    network, only = network_of(reader), Filter(reader, arguments.only)
    both = reader.cached("dead", partial(unused_symbols, reader))
    unused, without_exports = (set(filter(only.keeps, each)) for each in both)
    dead = in_order(Symbol.from_vertex(network, node) for node in (unused if arguments.public else without_exports))
    names = listed(f"`{symbol.name}` ({symbol.place})" for symbol in dead)
    found = f"Found {counted(len(dead), 'symbol')} that no entry point leads to: {names}."
    prose = found if dead else "No dead code was found."
    caveats = list(only.caveats)
    if not arguments.public and (exported := len(unused - without_exports)):
        message = f"{counted(exported, 'more symbol')} would be dead if nothing were exported."
        caveats.append(Notice("exports_spared", f"{message} Pass public=true to include exports."))
    shown = first_vertices(reader, network, vertices_of(network, dead))
    hits = [Hit(Symbol.from_vertex(network, node), {}) for node in shown]
    check = only.gap_check().all_of(("Function", "Class"), only.covers).into(USES, vertices_of(network, dead))
    return check.qualify(answer_with(reader, hits, len(dead), prose, caveats))


DEAD_CODE = Analysis(
    "dead_code",
    "The functions and classes that no entry point leads to.",
    Publicity,
    dead_code,
    lambda _: "Is there dead code?",
)

"""A well-connected thing of each kind, to give examples with a project's own names."""

from __future__ import annotations

from collections import Counter
from posixpath import basename
from typing import TYPE_CHECKING

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import Hit, answer_with
from codewitness.analyses.lookup.linking import ANYTHING, meanings, unique_spelling
from codewitness.analyses.symbols import Symbol, listed
from codewitness.answer import Answer
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_ROLES = {
    "function": ("Function", ("CALLS",)),
    "class": ("Class", ("INSTANTIATES", "REFERENCES")),
    "base": ("Class", ("INHERITS_FROM", "IMPLEMENTS")),
    "module": ("Module", ("IMPORTS",)),
    "route": ("Route", ("HANDLES", "REQUESTS")),
    "table": ("Table", ("READS", "WRITES")),
    "topic": ("Topic", ("PUBLISHES", "CONSUMES")),
    "setting": ("EnvVar", ("READS_ENV",)),
}
"""Each role goes to the node of that label which the most such edges reach."""


def landmarks(reader: SnapshotReader, arguments: Arguments) -> Answer:
    network, only = network_of(reader), Filter(reader, arguments.only)
    hits = []
    for role, (label, types) in _ROLES.items():
        users = Counter[int]()
        for vertex, sources in network.ends(*types, backwards=True).items():
            found = network.vertices[vertex]
            if found.label == label and found.kind != "constructor" and not found.is_test and only.keeps(vertex):
                users[vertex] = sum(not network.vertices[source].is_test for source in sources)
        for vertex, count in (+users).most_common(1):
            symbol = Symbol.from_vertex(network, vertex)
            short_name = network.short_name(vertex)
            spelling = _shortest_spelling(reader, symbol, basename(short_name) if label == "Module" else short_name)
            hits.append(Hit(symbol, {"role": role, "symbol": spelling, "count": count}))
    names = listed(f"the {hit.columns['role']} `{hit.columns['symbol']}`" for hit in hits)
    prose = f"The most used of each kind: {names}." if hits else "Nothing in the code uses anything else in it."
    answer = answer_with(reader, hits[: reader.row_limit], len(hits), prose, only.caveats)
    return only.gap_check().all_of([name for _, types in _ROLES.values() for name in types]).qualify(answer)


def _shortest_spelling(reader: SnapshotReader, symbol: Symbol, short_name: str) -> str:
    labels = ANYTHING if symbol.label in ANYTHING else (symbol.label,)
    fits = [group[0].identity for group in meanings(reader, short_name, labels)]
    return short_name if symbol.path is None or fits == [symbol.identity] else unique_spelling(reader, symbol)


LANDMARKS = Analysis(
    "landmarks",
    "The most used function, class, base, module, route, table, topic and setting, outside tests.",
    Arguments,
    landmarks,
    lambda _: "List the most used thing of each kind.",
    by_name_only=True,
)

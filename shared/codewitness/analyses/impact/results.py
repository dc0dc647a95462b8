"""Turns what a walk found into an answer, whose rows are read from the graph by the Cypher that it shows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from codewitness.analyses.impact.reach import Reach
from codewitness.analyses.symbols import Symbol, definition_evidence
from codewitness.answer import Answer, Evidence, Notice, Row

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

T = TypeVar("T")

_COLUMNS = {
    "Route": "n.name AS qualified_name, 'route' AS kind, n.path AS path, n.start_line AS start_line, "
    "n.start_line AS end_line",
    "External": "n.qualified_name AS qualified_name, 'external' AS kind, null AS path, null AS start_line, "
    "null AS end_line",
}
_SYMBOL_COLUMNS = (
    "n.qualified_name AS qualified_name, {kind} AS kind, n.path AS path, n.start_line AS start_line, "
    "n.end_line AS end_line"
)


class Hit(NamedTuple):
    symbol: Symbol
    columns: Row
    """What the walk learnt of it. Every hit of an answer has the same keys."""
    evidence: Sequence[Evidence] = ()


def answer_with(
    reader: SnapshotReader, hits: Sequence[Hit], total: int, prose: str, caveats: Iterable[Notice]
) -> Answer:
    """`hits` need be only the first `max_result_rows` of the `total`."""
    shown = hits[: reader.settings.max_result_rows]
    cypher, parameters = _query(shown)
    rows = reader.query(cypher, parameters)
    return Answer(
        outcome="answered",
        answer=prose,
        cypher=cypher,
        parameters=parameters,
        rows=rows,
        truncated=total > len(shown),
        evidence=list(dict.fromkeys(chain(definition_evidence(reader, rows), *(hit.evidence for hit in shown)))),
        caveats=list(dict.fromkeys(caveats)),
    )


def hit_of(reader: SnapshotReader, reach: Reach, node: int, **more: object) -> Hit:
    """A node with its way to the origin, and the line of each step as evidence."""
    evidence = []
    for step in reach.way_from(node):
        place = reach.web.places[step.node]
        if place.path and (line := step.line or place.start_line):
            evidence.append(reader.evidence(reach.web.project, place.path, line))
    return Hit(reach.web.symbol(node), {**more, "depth": reach.depths[node], "via": reach.describe(node)}, evidence)


def fair_share(items: Sequence[T], group_of: Callable[[T], Hashable], most: int) -> list[T]:
    """At most so many items, in their order, chosen so that the cut drops no group while another keeps two."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for at, item in enumerate(items):
        groups[group_of(item)].append(at)
    turns = [at for turn in zip_longest(*groups.values()) for at in turn if at is not None]
    return [items[at] for at in sorted(turns[:most])]


def _query(hits: Sequence[Hit]) -> tuple[str, Row]:
    """A branch for each label, since only a labelled node is found by its id quickly."""
    parameters: dict[str, list[Row]] = {} if hits else {"function_hits": []}
    for rank, hit in enumerate(hits):
        entry = {"rank": rank, "project": hit.symbol.project, "id": hit.symbol.id, **hit.columns}
        parameters.setdefault(f"{hit.symbol.label.lower()}_hits", []).append(entry)
    branches = []
    for name in parameters:
        label = name.removesuffix("_hits").capitalize()
        columns = _COLUMNS.get(label) or _SYMBOL_COLUMNS.format(kind="'module'" if label == "Module" else "n.kind")
        match = f"UNWIND ${name} AS hit MATCH (n:{label} {{id: hit.id}}) WHERE n.project = hit.project"
        branches.append(f"  {match}\n  RETURN hit, n.name AS name, {columns}")
    extra = "".join(f", hit.{column} AS {column}" for column in (hits[0].columns if hits else ()))
    body = "\n  UNION ALL\n".join(branches)
    listed = f"name, qualified_name, kind, path, start_line, end_line, hit.project AS project{extra}"
    return f"CALL {{\n{body}\n}}\nRETURN {listed}\nORDER BY hit.rank", dict(parameters)

"""Breadth-first walks over the graph, one query a level, so that a dense graph cannot make them explode."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from codewitness.analyses.symbols import Symbol, symbol_columns

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader


class Hop(NamedTuple):
    """One edge of a walk, from the symbol already reached to the next."""

    origin: Symbol
    reached: Symbol
    type: str
    backwards: bool
    lines: tuple[int, ...]
    depth: int

    @property
    def source(self) -> Symbol:
        """The end that holds the lines: the caller, importer or subclass."""
        return self.reached if self.backwards else self.origin

    @property
    def target(self) -> Symbol:
        return self.origin if self.backwards else self.reached


def step(
    reader: SnapshotReader, origins: Iterable[Symbol], types: Sequence[str], *, backwards: bool = False, depth: int = 1
) -> list[Hop]:
    """The edges of these types that leave the symbols, or reach them if `backwards`, in a fixed order."""
    by_label: dict[str, dict[tuple[str, str], Symbol]] = defaultdict(dict)
    for symbol in origins:
        by_label[symbol.label][symbol.project, symbol.id] = symbol
    edge = f"[edge:{'|'.join(types)}]"
    arrow = f"<-{edge}-" if backwards else f"-{edge}->"
    hops = []
    for label, known in sorted(by_label.items()):
        rows = reader.query(
            f"UNWIND $ids AS origin_id MATCH (origin:{label} {{id: origin_id}}){arrow}(reached) "
            "RETURN origin_id, type(edge) AS type, edge.lines AS lines, " + symbol_columns("reached"),
            {"ids": sorted({identifier for _, identifier in known})},
        )
        for row in rows:
            if origin := known.get((row["project"], row["origin_id"])):
                lines = tuple(row["lines"] or ())
                hops.append(Hop(origin, Symbol.from_row(row), row["type"], backwards, lines, depth))
    return sorted(hops, key=lambda hop: (hop.reached.project, hop.reached.id, hop.origin.id, hop.type))


def walk(
    reader: SnapshotReader,
    origins: Iterable[Symbol],
    types: Sequence[str],
    *,
    backwards: bool = False,
    depth: int | None = None,
) -> list[Hop]:
    """Every edge within `depth` steps of the symbols, nearest first. With no depth, it goes on to the end."""
    frontier = set(origins)
    seen = set(frontier)
    hops: list[Hop] = []
    level = 0
    while frontier and (depth is None or level < depth):
        level += 1
        found = step(reader, frontier, types, backwards=backwards, depth=level)
        hops += found
        frontier = {hop.reached for hop in found} - seen
        seen |= frontier
    return hops

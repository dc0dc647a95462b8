"""What a model may say about rows. A claim only points at rows and columns; its sentence is written here."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from codewitness.analyses.query.terms import MEANINGS
from codewitness.analyses.query.wording import third_person
from codewitness.answer import Row
from codewitness.answering.row_text import ROWS_LISTED, describe_row, listed
from codewitness.graph.vocabulary import RELATIONSHIPS
from codewitness.snapshot.network import Arc, Network, network_of
from codewitness.text.formatting import one_line

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

RELATIONS = tuple(each.relation for each in RELATIONSHIPS.values())


class FalseClaim(Exception):
    """The rows or the graph do not bear a claim out."""


class _Claim(msgspec.Struct, tag_field="say", forbid_unknown_fields=True):
    pass


class _AboutRows(_Claim, kw_only=True):
    rows: Annotated[list[int], msgspec.Meta(min_length=1)] | Literal["all"] = "all"


class Listing(_AboutRows, tag="rows"):
    pass


class Relation(_AboutRows, tag="relation"):
    """Each end is a column, or a name that holds for all the rows."""

    subject: str
    relation: str
    object: str


class Largest(_Claim, tag="largest"):
    column: str


class Smallest(_Claim, tag="smallest"):
    column: str


Claim = Listing | Relation | Largest | Smallest


class Claims(msgspec.Struct, forbid_unknown_fields=True):
    claims: Annotated[list[Claim], msgspec.Meta(min_length=1, max_length=5)]


class Sentences:
    """Words the claims about one answer's rows."""

    def __init__(self, reader: SnapshotReader, rows: Sequence[Row]) -> None:
        self._reader = reader
        self._rows = rows

    def of(self, claim: Claim) -> str:
        """Raises `FalseClaim`."""
        if isinstance(claim, Largest | Smallest):
            return self._extreme(claim)
        rows = self._pointed_at(claim)
        opening = "Among them: " if len(rows) < len(self._rows) else ""
        if isinstance(claim, Listing):
            return f"{opening}{listed([describe_row(row) for row in rows])}."
        if claim.relation not in RELATIONS:
            raise FalseClaim(f"There is no relation {claim.relation!r:.60}.")
        arcs = dict.fromkeys(self._edge_of(claim, row) for row in rows)
        return f"{opening}{listed([self._worded(claim, arc) for arc in arcs])}."

    def _pointed_at(self, claim: _AboutRows) -> Sequence[Row]:
        if claim.rows == "all":
            return self._rows
        if missing := [number for number in claim.rows if not 1 <= number <= len(self._rows)]:
            raise FalseClaim(f"There is no row {missing[0]}.")
        return [self._rows[number - 1] for number in sorted(set(claim.rows))]

    def _extreme(self, claim: Largest | Smallest) -> str:
        values = [row.get(claim.column) for row in self._rows]
        numbers = [value for value in values if isinstance(value, int | float) and not isinstance(value, bool)]
        if not numbers:
            raise FalseClaim(f"The column {claim.column!r:.60} holds no number.")
        word, best = ("largest", max(numbers)) if isinstance(claim, Largest) else ("smallest", min(numbers))
        holders = [describe_row(row) for row in self._rows if row.get(claim.column) == best]
        return f"The {word} `{one_line(claim.column)}` in these rows: {listed(holders)}."

    def _edge_of(self, claim: Relation, row: Row) -> Arc:
        if claim.subject not in row and claim.object not in row:
            raise FalseClaim("Neither end of a relation is a column.")
        targets = set(self._vertices(claim.object, row))
        for source in self._vertices(claim.subject, row):
            for arc in self._network.outgoing(source, *MEANINGS[claim.relation].types):
                if arc.target in targets:
                    return arc
        ends = [f"{row.get(end, end)!r:.80}" for end in (claim.subject, claim.object)]
        raise FalseClaim(f"The graph has no edge `{claim.relation}` from {ends[0]} to {ends[1]}.")

    def _vertices(self, end: str, row: Row) -> list[int]:
        """Of namesakes, those in a file that the row names, if there are any."""
        value = row.get(end, end)
        name = value.get("qualified_name") or value.get("name") if isinstance(value, dict) else value
        namesakes = self._by_name.get(name, []) if isinstance(name, str) else []
        texts = set(_texts(row)) if end in row else set()
        return [each for each in namesakes if self._network.vertices[each].path in texts] or namesakes

    def _worded(self, claim: Relation, arc: Arc) -> str:
        source, target = (one_line(self._network.short_name(each)) for each in (arc.source, arc.target))
        sentence = f"`{source}` {third_person(MEANINGS[claim.relation].verb)} `{target}`"
        holder = self._network.vertices[arc.target if arc.type == "DEFINES" else arc.source]
        lines = ", ".join(map(str, arc.lines[:ROWS_LISTED] or [holder.start_line]))
        return f"{sentence} ({one_line(holder.path)}:{lines})" if holder.path and holder.start_line else sentence

    @cached_property
    def _network(self) -> Network:
        return network_of(self._reader)

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, vertex in enumerate(self._network.vertices):
            for name in {vertex.name, vertex.qualified_name, ".".join(vertex.qualified_name.split(".")[-2:])}:
                found[name].append(number)
            if vertex.label == "Module" and vertex.path:
                found[vertex.path].append(number)
        return found


def _texts(row: Row) -> Iterator[str]:
    for value in row.values():
        if isinstance(value, dict):
            yield from _texts(value)
        elif isinstance(value, str):
            yield value

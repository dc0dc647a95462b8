"""A logical form as the filter of an analysis."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from codewitness.analyses.completeness import GapCheck
from codewitness.analyses.query.blind_spots import check_plan, where_of
from codewitness.analyses.query.form import Form
from codewitness.analyses.query.plan import links_of
from codewitness.analyses.query.planner import Planner
from codewitness.analyses.query.to_cypher import Compiler, Statement
from codewitness.analyses.symbols import Symbol
from codewitness.graph.gaps import Gap
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader


class Filter:
    """With no form it keeps everything."""

    def __init__(self, reader: SnapshotReader, form: Form | None) -> None:
        self._reader = reader
        self._planner = Planner(reader)
        self._selection = self._planner.plan(form) if form else None
        self.caveats = self._planner.caveats
        """On how its names were read."""

    def keeps(self, vertex: int) -> bool:
        """Of a vertex of the reader's network."""
        return self._selection is None or vertex in self._members

    def keeps_symbol(self, symbol: Symbol) -> bool:
        return self._selection is None or network_of(self._reader).number(symbol.project, symbol.id) in self._members

    def allows(self, label: str) -> bool:
        return self._selection is None or label in self._selection.labels

    def where(self, node: str, labels: Sequence[str]) -> Statement:
        """A Cypher clause on a node of these labels, or nothing. It ends in a line break."""
        if self._selection is None:
            return Statement("", {})
        condition = Compiler(self._reader).condition(self._selection, node, labels)
        return condition._replace(cypher=f"WITH * WHERE {condition.cypher}\n")

    def covers(self, project: str, gap: Gap) -> bool:
        """Whether the code in a gap might be kept."""
        return self._selection is None or where_of(network_of(self._reader), self._selection.tests)(project, gap)

    def gap_check(self) -> GapCheck:
        """One to go on with, which knows the gaps that could change what the filter's own relations keep."""
        if self._selection and any(links_of(self._selection)):
            return check_plan(self._planner, self._selection, None)
        return GapCheck(self._reader)

    @cached_property
    def _members(self) -> set[int]:
        return set(self._planner.vertices(self._selection)) if self._selection else set()

"""Which facts a plan rests on, and in which part of the code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from codewitness.analyses.completeness import GapCheck, Where
from codewitness.analyses.query.form import Has, Order
from codewitness.analyses.query.plan import (
    Group,
    Holding,
    Link,
    Negation,
    SameFile,
    Selection,
    Test,
    Within,
    leaves_of,
    links_of,
)
from codewitness.analyses.query.terms import MEANINGS
from codewitness.analyses.symbols import vertices_of
from codewitness.graph.gaps import Gap
from codewitness.snapshot.network import Network

if TYPE_CHECKING:
    from codewitness.analyses.query.planner import Planner


def check_plan(planner: Planner, selection: Selection, order: Order | None) -> GapCheck:
    plan = _PlanCheck(planner)
    plan.selection(selection, ())
    if order and order.by in MEANINGS:
        meaning = MEANINGS[order.by]
        ranked = planner.vertices(selection)
        plan.edges_at(ranked, meaning.types, meaning.backwards)
        if len(planner.reader.snapshots) > 1:
            plan.counts(ranked, meaning.types, meaning.backwards)
    return plan


def only_grows(selection: Selection) -> bool:
    """Whether a hidden fact could add a row, but never remove one."""
    return all(holds and (not link.times or link.times.test in (">", ">=")) for link, holds in links_of(selection))


def where_of(network: Network, tests: Sequence[Test]) -> Where:
    """A gap matters unless its place surely fails one of the tests."""
    return lambda project, gap: all(_holds(network, test, project, gap) is not False for test in tests)


class _PlanCheck(GapCheck):
    def __init__(self, planner: Planner) -> None:
        super().__init__(planner.reader)
        self._planner = planner

    def selection(self, selection: Selection, outer: Sequence[Test]) -> None:
        """`outer` are tests of the same files."""
        tests = [*outer, *selection.tests]
        where = where_of(self._network, tests)
        if selection.own_name:
            self.into_named(selection.labels, [str(selection.own_name.value)], where)
        elif not selection.is_narrow:
            self.all_of(selection.labels, where)
        for test, holds in leaves_of(selection):
            if isinstance(test, SameFile):
                self.selection(test.far, tests)
            elif isinstance(test, Link):
                self._link(test, selection, where, holds)
            elif isinstance(test, Holding):
                for each in test.outside_code:
                    self._add(each.project, [Gap("unread_file", each.path, each.line, "it holds the text")], where)

    def edges_at(self, vertices: Sequence[int], types: Sequence[str], backwards: bool) -> None:
        if backwards:
            self.into(types, vertices)
        else:
            self.out_of(types, vertices)

    def counts(self, vertices: Sequence[int], types: Sequence[str], backwards: bool) -> None:
        """The engine does the counting, and it has only the stored edges."""
        network = self._network
        for arc in (arc for vertex in vertices for arc in network.arcs(vertex, types, backwards) if arc.joined):
            path, line = network.vertices[arc.source].path or "", min(arc.lines, default=0)
            gap = Gap("uncounted_link", path, line, "links between projects are not counted")
            self._add(network.project(arc.source), [gap])

    def _link(self, link: Link, near: Selection, where: Where, holds: bool) -> None:
        if link.far.tests or link.origins:
            self.selection(link.far, ())
        if "RUNS_BEFORE" in link.types:
            self.all_of(("Middleware",))
        walked = vertices_of(self._network, link.walked)
        if link.relation == "calls" and link.far.named:
            self.into(("REQUESTS",), (arc.target for each in walked for arc in self._network.outgoing(each, "HANDLES")))
        if link.relation == "reached_by" and not holds:
            # A request reaches nothing if the route that it asks for was not read.
            self.all_of(("Route", "HANDLES"))
        if (link.times or link.scope in ("every", "mutual")) and len(self._reader.snapshots) > 1:
            self.counts(self._planner.vertices(_without_links(near)), link.types, link.backwards)
        if link.scope == "mutual":
            self.edges_at(walked, link.types, link.backwards)
        if not (link.far.tests or link.origins):
            # A hidden edge can only remove a row that was chosen for having none.
            wanted = near if not holds and not link.times else _without_links(near)
            self.edges_at(self._planner.vertices(wanted), link.types, link.backwards)
        elif link.backwards:
            self.out_of(link.types, walked, with_externals="External" in near.labels)
        elif len(link.walked) > len(link.origins):
            self.into(link.types, walked)
        else:
            self.into(link.types, walked, where)


def _without_links(selection: Selection) -> Selection:
    return replace(selection, tests=[test for test in selection.tests if not any(links_of(test))])


def _holds(network: Network, test: Test, project: str, gap: Gap) -> bool | None:
    """Whether the code in a gap passes a test. None if that cannot be told."""
    match test:
        case Within(place):
            return project == place.project and (not place.path or f"{gap.path}/".startswith(f"{place.path}/"))
        case Has():
            return _has(network, test, project, gap)
        case Negation(inner):
            verdict = _holds(network, inner, project, gap)
            return None if verdict is None else not verdict
        case Group(tests, needs_all):
            verdicts = {_holds(network, each, project, gap) for each in tests}
            deciding = not needs_all
            if deciding in verdicts:
                return deciding
            return None if None in verdicts else needs_all
    return None


def _has(network: Network, test: Has, project: str, gap: Gap) -> bool | None:
    if (test.property, test.test) == ("project", "="):
        return project == test.value
    if (test.property, test.test) == ("language", "="):
        return gap.language == test.value if gap.language or gap.cause == "unread_file" else None
    if test.property == "is_test":
        holder = network.number(project, gap.holder or f"Module:{gap.path}")
        return None if holder is None else network.vertices[holder].is_test
    return None

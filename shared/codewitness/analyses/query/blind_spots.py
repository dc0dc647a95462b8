"""Which facts a plan rests on, and in which part of the code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from codewitness.analyses.completeness import GapCheck, Where
from codewitness.analyses.query.form import Has, Order
from codewitness.analyses.query.plan import Group, Link, Negation, SameFile, Selection, Test, Within, links_of
from codewitness.analyses.query.terms import MEANINGS
from codewitness.analyses.symbols import vertices_of
from codewitness.graph.gaps import Gap
from codewitness.snapshot.network import Network, network_of

if TYPE_CHECKING:
    from codewitness.analyses.query.planner import Planner


def check_plan(planner: Planner, selection: Selection, order: Order | None) -> GapCheck:
    plan = _PlanCheck(planner)
    plan.selection(selection, ())
    if order and order.by in MEANINGS:
        meaning = MEANINGS[order.by]
        plan.edges_at(planner.vertices(selection), meaning.types, meaning.backwards)
    return plan.check


def only_grows(selection: Selection) -> bool:
    """Whether a hidden fact could add a row, but never remove one."""
    return all(holds and (not link.times or link.times.test in (">", ">=")) for link, holds in links_of(selection))


def where_of(network: Network, tests: Sequence[Test]) -> Where:
    """A gap matters unless its place surely fails one of the tests."""
    return lambda project, gap: all(_holds(network, test, project, gap) is not False for test in tests)


class _PlanCheck:
    def __init__(self, planner: Planner) -> None:
        self.check = GapCheck(planner.reader)
        self._planner = planner
        self._network = network_of(planner.reader)

    def selection(self, selection: Selection, outer: Sequence[Test]) -> None:
        """`outer` are tests of the same files."""
        tests = [*outer, *selection.tests]
        where = where_of(self._network, tests)
        if selection.own_name:
            self.check.into_named(selection.labels, [str(selection.own_name.value)], where)
        elif not selection.is_narrow:
            self.check.all_of(selection.labels, where)
        for test, holds in _leaves(selection):
            if isinstance(test, SameFile):
                self.selection(test.far, tests)
            elif isinstance(test, Link):
                self._link(test, selection, where, holds)

    def edges_at(self, vertices: Sequence[int], types: Sequence[str], backwards: bool) -> None:
        if backwards:
            self.check.into(types, vertices)
        else:
            self.check.out_of(types, vertices)

    def _link(self, link: Link, near: Selection, where: Where, holds: bool) -> None:
        if link.far.tests or link.origins:
            self.selection(link.far, ())
        walked = vertices_of(self._network, link.walked)
        if link.scope == "mutual":
            self.edges_at(walked, link.types, link.backwards)
        if not (link.far.tests or link.origins):
            # A hidden edge can only remove a row that was chosen for having none.
            wanted = near if not holds and not link.times else _without_links(near)
            self.edges_at(self._planner.vertices(wanted), link.types, link.backwards)
        elif link.backwards:
            self.check.out_of(link.types, walked, with_externals="External" in near.labels)
        elif len(link.walked) > len(link.origins):
            self.check.into(link.types, walked)
        else:
            self.check.into(link.types, walked, where)


def _leaves(test: Test, holds: bool = True) -> Iterator[tuple[Test, bool]]:
    """The tests of a selection's own nodes, each with whether it must hold or must fail."""
    match test:
        case Negation(inner):
            yield from _leaves(inner, not holds)
        case Selection(tests=tests) | Group(tests):
            for each in tests:
                yield from _leaves(each, holds)
        case _:
            yield test, holds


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

"""What follows from the edits: the routes and tests that may run them, and the code that they may affect."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from codewitness.analyses.impact.finding_tests import is_test_case, is_tested, towards_tests
from codewitness.analyses.impact.radius import DEFAULT_DEPTH
from codewitness.analyses.review.files import Account
from codewitness.analyses.review.findings import Finding
from codewitness.analyses.review.leftovers import leftovers
from codewitness.analyses.review.matching import Matching
from codewitness.snapshot.comparison import Pair, Revision
from codewitness.snapshot.dependents import blast
from codewitness.snapshot.network import Network
from codewitness.snapshot.traversal import Step, Walk, step_back, with_contents

MOST_SYMBOLS = 5000
"""Nobody reads a longer list of routes and tests. The test files to run are chosen without this limit."""


class Consequences:
    """What used a symbol that is gone shows only in the old graph, so both are searched."""

    def __init__(self, pair: Pair, matching: Matching, edits: list[Finding], account: Account) -> None:
        self._old, self._new, self._matching = pair.old, pair.new, matching
        self._rows = {each.vertex: each for each in edits if each.revision is self._new and each.vertex is not None}
        self._tests: dict[int, Finding] = {}
        self.findings: list[Finding] = []
        self.reached: list[int] = []
        """All in the new revision that was changed, or may run what was, the nearest first."""
        self.is_cut = False
        """Whether routes and tests may lie beyond the symbols that were followed."""
        displaced = with_contents(self._old.network, matching.displaced)
        self.gone = {*matching.removed, *displaced} | account.externals[self._old]
        """In the old revision."""
        self._follow(self._new, self._rows.keys() | account.externals[self._new])
        self._follow(self._old, self.gone)
        self._mark_leftovers()
        self._mark_untested(edits)

    def _follow(self, revision: Revision, origins: Collection[int]) -> None:
        network = revision.network
        far, near = _walk_to_tests(network, origins), blast(network, sorted(origins), DEFAULT_DEPTH)
        self.is_cut |= far.is_cut
        for number in far.depths:
            if is_test_case(network, number):
                self._add("test", revision, far, number)
            elif network.vertices[number].label == "Route":
                self._add("route", revision, far, number)
        for number in near.steps:
            self._add("test" if is_test_case(network, number) else "affected", revision, near, number)
        numbers = dict.fromkeys([*(number for number, depth in near.depths.items() if depth <= 1), *far.depths])
        self.reached.extend(n for number in numbers if (n := self._in_new(revision, number)) is not None)

    def _in_new(self, revision: Revision, number: int) -> int | None:
        return number if revision is self._new else self._matching.in_new(number)

    def _add(self, change: str, revision: Revision, walk: Walk, number: int) -> None:
        """A symbol has one row, but a test that was edited is also a test to run."""
        later, known = self._in_new(revision, number), self._tests if change == "test" else self._rows
        if later is not None and later not in known:
            finding = known[later] = Finding.of(change, self._new, later)
            finding.way = walk, number
            self._rows.setdefault(later, finding)
            self.findings.append(finding)

    def _mark_leftovers(self) -> None:
        for user, name, lines in leftovers(self._old, self._new, self._matching):
            if user not in self._rows:
                self._rows[user] = Finding.of("affected", self._new, user)
                self.findings.append(self._rows[user])
            row = self._rows[user]
            row.still_uses = ", ".join(dict.fromkeys([*(row.still_uses or "").split(", "), name])).strip(", ")
            row.at_lines = tuple(sorted({*row.at_lines, *lines}))
            self.reached.append(user)

    def _mark_untested(self, edits: list[Finding]) -> None:
        for each in edits:
            is_edited = each.revision is self._new and each.change != "affected"
            if is_edited and each.symbol.label == "Function" and each.vertex is not None:
                each.untested = not is_tested(self._new.network, each.vertex)


def _walk_to_tests(network: Network, origins: Collection[int]) -> Walk:
    """To name a class runs none of it, but it is enough to depend on one that changed."""
    onward, walk = towards_tests(network), Walk(network, sorted(origins))

    def rule(number: int) -> Iterator[Step]:
        if len(walk.steps) > MOST_SYMBOLS and number not in origins:
            walk.is_cut = True
            return
        yield from onward(number)
        if number in origins:
            yield from map(step_back, network.incoming(number, "REFERENCES", "RAISES", "CATCHES"))

    return walk.spread(rule)

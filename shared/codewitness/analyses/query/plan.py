"""A logical form with its names linked and its depths measured, ready to be written as Cypher."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from codewitness.analyses.query.form import Has, Relation, Times
from codewitness.analyses.symbols import Symbol
from codewitness.analyses.walking import Hop


@dataclass
class Selection:
    """The nodes of these labels and kinds that pass every test; if any are named, only those."""

    labels: tuple[str, ...]
    kinds: tuple[str, ...] = ()
    named: tuple[Symbol, ...] = ()
    tests: list[Test] = field(default_factory=list)

    @property
    def is_narrow(self) -> bool:
        """Whether it can be found from an index, with no scan of the graph."""
        return bool(self.named) or self.own_name is not None or self.anchor is not None

    @property
    def own_name(self) -> Has | None:
        wanted = ("name", "=")
        return next(
            (test for test in self.tests if isinstance(test, Has) and (test.property, test.test) == wanted), None
        )

    @property
    def anchor(self) -> Link | SameFile | None:
        """The test from whose far end a query should start. A deep one is the dearest to check, so it goes first."""
        links = [test for test in self.tests if isinstance(test, Link) and not test.times and test.far.is_narrow]
        files = (test for test in self.tests if isinstance(test, SameFile) and test.far.is_narrow)
        best = max(links, key=lambda link: (link.types != ("DEFINES",), link.depth), default=None)
        return best or next(files, None)


@dataclass
class Link:
    """Is joined by edges of these types to a node of `far`. If `backwards`, the edges point from there to here."""

    relation: Relation
    types: tuple[str, ...]
    backwards: bool
    far: Selection
    depth: int = 1
    least: int = 1
    times: Times | None = None
    origins: tuple[Symbol, ...] = ()
    """The nodes of `far`, unless it is open to anything."""
    hops: list[Hop] = field(default_factory=list)
    """The edges met on the way from them."""
    walked: tuple[Symbol, ...] = ()
    """The nodes whose edges were followed: the origins, and those reached before the last step."""
    bases: tuple[Symbol, ...] = ()
    """The methods that a named method overrides, whose callers may reach it. They are among `far.named`."""
    super_callers: tuple[Symbol, ...] = ()
    """Those that call a base's own body, and so never the override."""

    @cached_property
    def nearest(self) -> dict[Symbol, list[Hop]]:
        """For each node reached, its direct edges, or else the last edge of one shortest way."""
        found: dict[Symbol, list[Hop]] = {}
        for hop in self.hops:
            if hop.depth == 1 or hop.reached not in found:
                found.setdefault(hop.reached, []).append(hop)
        return found

    @cached_property
    def paths(self) -> int:
        """At most how many paths of up to `depth` edges leave the origins."""
        ways, total = Counter(self.origins), 0
        for _ in range(self.depth):
            before, ways = ways, Counter()
            for hop in self.hops:
                ways[hop.reached] += before[hop.origin]
            total += ways.total()
        return total


@dataclass
class SameFile:
    """Lies in the same file as a node of `far`."""

    far: Selection


@dataclass
class Within:
    """Lies in this file or under this folder."""

    place: Symbol


@dataclass
class Negation:
    test: Test


@dataclass
class Group:
    tests: list[Test]
    needs_all: bool


Test = Link | SameFile | Within | Has | Negation | Group | Selection


def own_links(test: Test) -> Iterator[Link]:
    """The links that hold of the selected nodes themselves, or of the code in a selected file."""
    match test:
        case Link():
            yield test
        case SameFile(far):
            yield from own_links(far)
        case Selection(tests=tests) | Group(tests):
            for each in tests:
                yield from own_links(each)


def links_of(test: Test, holds: bool = True) -> Iterator[tuple[Link, bool]]:
    """Every link in a plan, each with whether it must hold or must fail."""
    match test:
        case Link(far=far):
            yield test, holds
            yield from links_of(far, holds)
        case SameFile(far):
            yield from links_of(far, holds)
        case Negation(inner):
            yield from links_of(inner, not holds)
        case Selection(tests=tests) | Group(tests):
            for each in tests:
                yield from links_of(each, holds)

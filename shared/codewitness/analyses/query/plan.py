"""A logical form with its names linked and its depths measured, ready to be written as Cypher."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from codewitness.analyses.lookup.texts import Occurrence
from codewitness.analyses.query.form import Has, Relation, Times
from codewitness.analyses.symbols import Symbol
from codewitness.snapshot.network import Arc
from codewitness.snapshot.traversal import Step

TREE_TYPES = frozenset({"INHERITS_FROM", "IMPLEMENTS", "OVERRIDES", "DEFINES"})
"""Few paths run along these, so a pattern of variable length is cheap."""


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
        links = [test for test in self.tests if isinstance(test, Link) and test.can_lead]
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
    scope: str = "any"
    origins: tuple[Symbol, ...] = ()
    """The nodes of `far`, unless it is open to anything."""
    ways: dict[int, list[list[Step]]] = field(default_factory=dict)
    """For each vertex reached from them: all its ways of one step, or else one shortest way."""
    walked: tuple[Symbol, ...] = ()
    """The nodes whose edges were followed: the origins, and those reached before the last step."""
    bases: tuple[Symbol, ...] = ()
    """The methods that a named method overrides, whose callers may reach it. They are among `far.named`."""
    overrides: dict[int, list[Arc]] = field(default_factory=dict)
    """For the vertex of each base, the edges that lead there."""
    fits_a_pattern: bool = True
    """Whether Cypher can follow it. If not, a query takes the nodes that the walk reached."""
    wants_chains: bool = False
    """Whether a row alone does not show how it was reached."""

    @property
    def can_lead(self) -> bool:
        """Whether a query can start from its far end."""
        is_plain = self.scope == "any" and not self.times
        return not self.fits_a_pattern or (is_plain and self.far.is_narrow)


@dataclass
class Among:
    """Is one of these."""

    symbols: tuple[Symbol, ...]


@dataclass
class Holding(Among):
    """Has a text in its own lines."""

    holders: dict[Occurrence, Symbol]
    outside_code: list[Occurrence]
    """Where the text is in a template, a setting or another file that has no symbols."""


@dataclass
class SameFile:
    """Lies in the same file as a node of `far`."""

    far: Selection


@dataclass
class Within:
    """Lies in this file, folder, service or project."""

    place: Symbol


@dataclass
class Negation:
    test: Test


@dataclass
class Group:
    tests: list[Test]
    needs_all: bool


Test = Link | Among | SameFile | Within | Has | Negation | Group | Selection


def leaves_of(test: Test, holds: bool = True) -> Iterator[tuple[Test, bool]]:
    """The tests of a selection's own nodes, each with whether it must hold or must fail."""
    match test:
        case Negation(inner):
            yield from leaves_of(inner, not holds)
        case Selection(tests=tests) | Group(tests):
            for each in tests:
                yield from leaves_of(each, holds)
        case _:
            yield test, holds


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
    for leaf, must_hold in leaves_of(test, holds):
        if isinstance(leaf, Link):
            yield leaf, must_hold
        if isinstance(leaf, Link | SameFile):
            yield from links_of(leaf.far, must_hold)

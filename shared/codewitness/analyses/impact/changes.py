"""What a range of commits changes: the symbols, what depends on them, the routes touched and the tests to run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Annotated, NamedTuple

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.cutting import Standing, cut
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import Hit, answer_with, hit_of, with_route_columns
from codewitness.analyses.impact.finding_tests import is_test_case, walk_to_tests
from codewitness.analyses.impact.radius import DEFAULT_DEPTH
from codewitness.analyses.query.form import Text, to_json
from codewitness.analyses.symbols import Symbol, counted, listed, vertices_of
from codewitness.answer import AnalysisCall, Answer, Evidence, Notice
from codewitness.errors import InvalidInput
from codewitness.graph.vocabulary import USES
from codewitness.snapshot.dependents import blast
from codewitness.snapshot.network import Network, network_of
from codewitness.snapshot.traversal import Walk

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_CODE = ("Module", "Class", "Function", "Variable")
_ORDER = ("removed", "altered", "added", "route", "test", "affected")


class Range(Arguments, frozen=True):
    base: Annotated[Text, Meta(description="The earlier commit, tag or branch.")]
    head: Annotated[Text | None, Meta(description="The later one. The default is the indexed commit.")] = None


@dataclass(frozen=True)
class _Revision:
    project: str
    commit: str
    network: Network
    lines: Callable[[str], list[str]]

    def number(self, node_id: str) -> int | None:
        return self.network.number(self.project, node_id)

    def own_text(self, number: int) -> list[str]:
        """A symbol's lines without those of the symbols inside it, and without blank ones."""
        vertex = self.network.vertices[number]
        own = set(range(vertex.start_line or 1, (vertex.end_line or 0) + 1))
        for inner in (self.network.vertices[arc.target] for arc in self.network.outgoing(number, "DEFINES")):
            if inner.path == vertex.path and (inner.start_line != vertex.start_line or vertex.label == "Module"):
                own -= set(range(inner.start_line or 0, (inner.end_line or 0) + 1))
        text = self.lines(vertex.path or "")
        return [line for at in sorted(own) if at <= len(text) and (line := text[at - 1].rstrip())]

    def uses(self, number: int) -> set[str]:
        arcs = self.network.outgoing(number, *USES, "HANDLES")
        return {self.network.vertices[arc.target].id for arc in arcs if not arc.joined}


class _Finding(NamedTuple):
    change: str
    revision: _Revision
    vertex: int
    walk: Walk | None = None

    @property
    def symbol(self) -> Symbol:
        return Symbol.from_vertex(self.revision.network, self.vertex)

    def rank(self) -> tuple[int, int]:
        return _ORDER.index(self.change), self.walk.depths[self.vertex] if self.walk else 0

    def standing(self) -> Standing:
        """The tests to run are part of the answer, so they are not the first to be cut."""
        return Standing(self.revision.project, group=self.symbol.path if self.change == "test" else self.change)

    def hit(self) -> Hit:
        way = self.walk.way_to(self.vertex) if self.walk else []
        return hit_of(self.revision.network, self.vertex, way, change=self.change)

    def evidence(self) -> Evidence:
        symbol = self.symbol
        return Evidence(symbol.project, self.revision.commit, symbol.path, symbol.start_line, symbol.end_line)


def changes(reader: SnapshotReader, arguments: Range) -> Answer:
    if len(reader.snapshots) != 1:
        raise InvalidInput("Commits belong to one project. Name only that one.")
    (snapshot,) = reader.snapshots
    only = Filter(reader, arguments.only)
    old, new = _revision(reader, arguments.base), _revision(reader, arguments.head or snapshot.commit)
    edits = list(_edits(old, new))
    findings = [each for each in (*edits, *_consequences(old, new, edits)) if _is_kept(reader, only, each.symbol)]
    findings.sort(key=_Finding.rank)
    shown = cut(findings, reader.row_limit, _Finding.standing)

    # Only what the published graph holds can be read from it. The rest comes from the two revisions' source.
    in_graph = [each.hit() for each in shown if each.revision.commit == snapshot.commit]
    answer = answer_with(reader, in_graph, len(findings), _prose(old, new, findings), only.caveats)
    if len(in_graph) < len(shown):
        answer.rows = [hit.row() for hit in with_route_columns([each.hit() for each in shown])]
        message = "Rows of another commit than the published one come from its source, so the Cypher leaves them out."
        answer.caveats.append(Notice("other_commit", message))
    answer.truncated = len(shown) < len(findings)
    answer.evidence = list(dict.fromkeys(each.evidence() for each in shown))
    # A branch moves, and a replay must compare the same two commits.
    filtered = {"only": to_json(arguments.only)} if arguments.only else {}
    answer.analysis = AnalysisCall("changes", {"base": old.commit, "head": new.commit, **filtered})
    # Gaps are kept for the published commit only, but their names hold for a near one too.
    published = vertices_of(network_of(reader), (each.symbol for each in findings))
    return only.gap_check().into_walk(published).qualify(answer)


def _is_kept(reader: SnapshotReader, only: Filter, symbol: Symbol) -> bool:
    """A filter reads the published graph, so it cannot judge a symbol that is no longer there."""
    return only.keeps_symbol(symbol) or network_of(reader).number(symbol.project, symbol.id) is None


def _revision(reader: SnapshotReader, name: str) -> _Revision:
    (snapshot,) = reader.snapshots
    read: Callable[[str], str]
    if name == snapshot.commit:
        commit, network, read = name, network_of(reader), partial(reader.read_file, snapshot.project)
    else:
        commit, adjacency, read = reader.revision(snapshot.project, name)
        network = Network({snapshot.project: adjacency})
    return _Revision(snapshot.project, commit, network, cache(lambda path: read(path).split("\n")))


def _edits(old: _Revision, new: _Revision) -> Iterator[_Finding]:
    is_same = cache(lambda path: old.lines(path) == new.lines(path))
    for number in old.network.labelled(*_CODE):
        if new.number(old.network.vertices[number].id) is None:
            yield _Finding("removed", old, number)
    for number in new.network.labelled(*_CODE):
        vertex = new.network.vertices[number]
        earlier = old.number(vertex.id)
        if earlier is None:
            yield _Finding("added", new, number)
        elif not is_same(vertex.path) and old.own_text(earlier) != new.own_text(number):
            yield _Finding("altered", new, number)
        elif not is_same(vertex.path) and old.uses(earlier) != new.uses(number):
            # Its lines are the same, but an import or a definition beside it gave its names another meaning.
            yield _Finding("affected", new, number)


def _consequences(old: _Revision, new: _Revision, edits: list[_Finding]) -> Iterator[_Finding]:
    """What used a removed symbol shows only in the old graph, so both are searched."""
    seen = {(each.symbol.id, "affected") for each in edits}
    for revision in (new, old):
        for finding in _dependents(revision, [each.vertex for each in edits if each.revision is revision]):
            node_id = finding.symbol.id
            if (node_id, finding.change) not in seen and (new.number(node_id) is not None or finding.change == "route"):
                seen.add((node_id, finding.change))
                yield finding


def _dependents(revision: _Revision, origins: list[int]) -> list[_Finding]:
    network = revision.network
    near, far = blast(network, origins, DEFAULT_DEPTH), walk_to_tests(network, origins)
    found = [_Finding("test", revision, each, far) for each in far.depths if is_test_case(network, each)]
    found += [_Finding("route", revision, each, far) for each in far.steps if network.vertices[each].label == "Route"]
    named = {each.vertex for each in found}
    return found + [_Finding("affected", revision, each, near) for each in near.steps if each not in named]


def _prose(old: _Revision, new: _Revision, findings: list[_Finding]) -> str:
    span = f"From {old.commit[:12]} to {new.commit[:12]}"
    if not findings:
        return f"{span}, no indexed symbol changed."
    counts = Counter(each.change for each in findings)
    routes = [f"`{each.symbol.name}`" for each in findings if each.change == "route"]
    files = dict.fromkeys(str(each.symbol.path) for each in findings if each.change == "test")
    tests = f"{counts['test']} in {listed(files, 200)}" if files else "none found"
    return (
        f"{span}, {counted(counts['added'], 'symbol')} added, {counts['altered']} altered and {counts['removed']} "
        f"removed. {counts['affected']} more may be affected within {DEFAULT_DEPTH} steps. "
        f"Routes touched: {listed(routes, 30) or 'none'}. "
        f"Tests to run: {tests}."
    )


def _question(asked: Range) -> str:
    return f"What changed between {asked.base} and {asked.head}?" if asked.head else f"What changed since {asked.base}?"


CHANGES = Analysis(
    "changes",
    "The symbols that a range of commits changes, what they affect, and the tests to run.",
    Range,
    changes,
    _question,
)

"""What a range of commits changes: the symbols, what depends on them, the routes touched and the tests to run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from codewitness.analyses.impact import reach as ways
from codewitness.analyses.impact.radius import blind_spots
from codewitness.analyses.impact.results import Hit, answer_with, fair_share
from codewitness.analyses.impact.web import Web, web_of
from codewitness.analyses.symbols import Symbol, counted, listed
from codewitness.answer import AnalysisCall, Answer, Evidence, Notice
from codewitness.errors import InvalidInput

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_DEPTH = 5
_CODE = ("Module", "Class", "Function", "Variable")
_USES = ("CALLS", "INSTANTIATES", "REFERENCES", "INHERITS_FROM", "IMPLEMENTS", "HANDLES")
_ORDER = ("removed", "altered", "added", "route", "test", "affected")


@dataclass(frozen=True)
class _Revision:
    commit: str
    web: Web
    lines: Callable[[str], list[str]]

    def own_text(self, node: int) -> list[str]:
        """A symbol's lines without those of the symbols inside it, and without blank ones."""
        place = self.web.places[node]
        numbers = set(range(place.start_line or 1, (place.end_line or 0) + 1))
        for inner in (self.web.places[link.other] for link in self.web.targets(node, "DEFINES")):
            if inner.path == place.path and (inner.start_line != place.start_line or place.label == "Module"):
                numbers -= set(range(inner.start_line or 0, (inner.end_line or 0) + 1))
        text = self.lines(place.path or "")
        return [line for number in sorted(numbers) if number <= len(text) and (line := text[number - 1].rstrip())]

    def uses(self, node: int) -> set[str]:
        return {self.web.places[link.other].id for link in self.web.targets(node, *_USES)}


class _Finding(NamedTuple):
    change: str
    revision: _Revision
    node: int
    reach: ways.Reach | None = None

    @property
    def symbol(self) -> Symbol:
        return self.revision.web.symbol(self.node)

    def hit(self) -> Hit:
        depth, via = (self.reach.depths[self.node], self.reach.describe(self.node)) if self.reach else (0, "")
        return Hit(self.symbol, {"change": self.change, "depth": depth, "via": via})

    def evidence(self) -> Evidence:
        symbol = self.symbol
        return Evidence(symbol.project, self.revision.commit, symbol.path, symbol.start_line, symbol.end_line)


def changes(reader: SnapshotReader, base: str, head: str | None = None) -> Answer:
    if len(reader.snapshots) != 1:
        raise InvalidInput("Commits belong to one project. Name only that one.")
    (snapshot,) = reader.snapshots
    old, new = _revision(reader, base), _revision(reader, head or snapshot.commit)
    findings = list(_edits(old, new))
    findings += _consequences(old, new, findings)
    findings.sort(key=lambda each: (_ORDER.index(each.change), each.reach.depths[each.node] if each.reach else 0))
    shown = fair_share(findings, _group, reader.settings.max_result_rows)

    # Only what the published graph holds can be read from it. The rest comes from the two revisions' source.
    in_graph = [each.hit() for each in shown if each.revision.commit == snapshot.commit]
    # Unresolved calls are kept for the published commit only, but their names hold for a near one too.
    reaches = [ways.Reach(it.web, (each.node for each in findings if each.revision is it)) for it in (old, new)]
    answer = answer_with(reader, in_graph, len(in_graph), _prose(old, new, findings), blind_spots(reader, reaches))
    if len(in_graph) < len(shown):
        answer.rows = [each.symbol.row() | each.hit().columns for each in shown]
        message = "Rows of another commit than the published one come from its source, so the Cypher leaves them out."
        answer.caveats.append(Notice("other_commit", message))
    answer.truncated = len(shown) < len(findings)
    answer.evidence = list(dict.fromkeys(each.evidence() for each in shown))
    # A branch moves, and a replay must compare the same two commits.
    answer.analysis = AnalysisCall("changes", {"base": old.commit, "head": new.commit})
    return answer


def _group(finding: _Finding) -> object:
    return finding.symbol.path if finding.change == "test" else finding.change


def _revision(reader: SnapshotReader, name: str) -> _Revision:
    (snapshot,) = reader.snapshots
    read: Callable[[str], str]
    if name == snapshot.commit:
        commit, web, read = name, web_of(reader, snapshot.project), partial(reader.read_file, snapshot.project)
    else:
        commit, outline, read = reader.revision(snapshot.project, name)
        web = Web(snapshot.project, outline, read)
    return _Revision(commit, web, cache(lambda path: read(path).split("\n")))


def _edits(old: _Revision, new: _Revision) -> Iterator[_Finding]:
    is_same = cache(lambda path: old.lines(path) == new.lines(path))
    for node, place in enumerate(old.web.places):
        if place.label in _CODE and place.id not in new.web.numbers:
            yield _Finding("removed", old, node)
    for node, place in enumerate(new.web.places):
        if place.label in _CODE:
            earlier = old.web.numbers.get(place.id)
            if earlier is None:
                yield _Finding("added", new, node)
            elif not is_same(place.path) and old.own_text(earlier) != new.own_text(node):
                yield _Finding("altered", new, node)
            elif not is_same(place.path) and old.uses(earlier) != new.uses(node):
                # Its lines are the same, but an import or a definition beside it gave its names another meaning.
                yield _Finding("affected", new, node)


def _consequences(old: _Revision, new: _Revision, edits: list[_Finding]) -> Iterator[_Finding]:
    """What used a removed symbol shows only in the old graph, so both are searched."""
    seen = {(each.symbol.id, "affected") for each in edits}
    for revision in (new, old):
        origins = [each.node for each in edits if each.revision is revision]
        near, far = ways.blast(revision.web, origins, _DEPTH), ways.tests_of(revision.web, origins)
        found = [("test", far, node) for node in far.depths if ways.is_test_case(revision.web, node)]
        found += [("route", far, node) for node in far.steps if revision.web.places[node].label == "Route"]
        named = {node for _, _, node in found}
        found += [("affected", near, node) for node in near.steps if node not in named]
        for change, reach, node in found:
            identifier = revision.web.places[node].id
            if (identifier, change) not in seen and (identifier in new.web.numbers or change == "route"):
                seen.add((identifier, change))
                yield _Finding(change, revision, node, reach)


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
        f"removed. {counts['affected']} more may be affected within {_DEPTH} steps. "
        f"Routes touched: {listed(routes, 30) or 'none'}. "
        f"Tests to run: {tests}."
    )

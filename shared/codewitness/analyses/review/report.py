"""Puts the parts of a review together, as an answer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from codewitness.analyses.completeness import GapCheck
from codewitness.analyses.cutting import cut
from codewitness.analyses.filtering import Filter
from codewitness.analyses.hits import answer_with, with_route_columns
from codewitness.analyses.review import prose
from codewitness.analyses.review.consequences import MOST_SYMBOLS, Consequences
from codewitness.analyses.review.edits import edits
from codewitness.analyses.review.files import Account
from codewitness.analyses.review.findings import Finding
from codewitness.analyses.review.matching import Matching
from codewitness.analyses.review.rules import Ask, Verdict
from codewitness.analyses.review.selection import Selection
from codewitness.analyses.review.violations import added_violations, verdicts_at_head
from codewitness.analyses.symbols import counted, listed
from codewitness.answer import Answer, Notice, Row
from codewitness.graph.gaps import Gap
from codewitness.records import snapshots
from codewitness.snapshot.comparison import Pair
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_CHECKED_AT_ONCE = 50
_UNLISTED = "files that are not indexed could not be compared without git's history"


class Report:
    def __init__(self, reader: SnapshotReader, pair: Pair, only: Filter) -> None:
        self._reader, self._pair, self._only = reader, pair, only
        self._matching = matching = Matching(pair.old, pair.new)
        edited = edits(pair.old, pair.new, matching)
        moved_from = {pair.old.vertex(number).path for number in matching.later}
        self._account = Account(pair, {each.symbol.path for each in edited} | moved_from)
        self._consequences = Consequences(pair, matching, edited, self._account)
        self._findings = [*edited, *self._account.findings, *self._consequences.findings]
        doubts = [f"{path} cannot be followed ({why})" for path, why in self._account.unfollowed.items()]
        if pair.files is None:
            doubts.append(_UNLISTED)
        numbers = [each.vertex for each in edited if each.revision is pair.new and each.vertex is not None]
        self._selection = Selection(pair.new, numbers, self._consequences.reached, doubts)
        if (gone := self._consequences.gone) and not self._selection.reasons:
            self._selection.include(Selection(pair.old, matching.removed | matching.displaced, gone, ()))
        self._verdicts: list[Verdict] = []

    def judge(self, project_file: str, ask: Ask | None) -> None:
        self._verdicts = verdicts_at_head(self._pair, project_file, ask)
        self._findings += added_violations(self._pair, self._matching, self._verdicts, ask)

    def answer(self, *, only_test_files: bool) -> Answer:
        new = self._pair.new
        findings = sorted(filter(self._is_kept, self._findings), key=Finding.rank)
        doubts = list(self._doubts())
        text = prose.prose(self._pair, findings, self._selection, [clause for clause, _ in doubts])
        caveats = [*(each for _, notices in doubts for each in notices), *prose.wider_tests(findings, self._selection)]
        caveats += self._other_users()
        if only_test_files:
            files = (Finding.of("test", new, new.modules[path]) for path in self._selection.files)
            findings = list(filter(self._is_kept, files))
        answer = self._with_rows(findings, text, [*caveats, *self._only.caveats])
        answer = self._gap_check().qualify(answer)
        answer.complete = answer.complete and not doubts
        return answer

    def _other_users(self) -> Iterator[Notice]:
        """What is gone joins to nothing, so the published snapshots cannot tell that others use it."""
        reader = self._reader
        is_lost = any(each.is_interface and each.change in ("removed", "renamed", "moved") for each in self._findings)
        if is_lost and not reader.limited and len(snapshots.all_live(reader.backends.db)) > len(reader.snapshots):
            message = "Other projects may use what is gone, and were not looked at. Review with --all-projects."
            yield Notice("other_users", message)

    def _is_kept(self, finding: Finding) -> bool:
        """A filter reads the published graph, so it cannot judge what is not there."""
        symbol = finding.symbol
        return self._only.keeps_symbol(symbol) or network_of(self._reader).number(symbol.project, symbol.id) is None

    def _with_rows(self, findings: Sequence[Finding], text: str, caveats: list[Notice]) -> Answer:
        """Only what the published graph holds can be read from it. The rest comes from the two revisions' source."""
        shown = _first(findings, self._reader.row_limit)
        hits = with_route_columns([each.hit() for each in shown])
        published = [side for side in (self._pair.old, self._pair.new) if side.reader is self._reader]
        is_stored = [any(map(each.is_in, published)) for each in shown]
        stored = [hit for hit, is_there in zip(hits, is_stored, strict=True) if is_there]
        answer = answer_with(self._reader, stored, len(findings), text, caveats)
        proven = set(map(_key, answer.rows))
        rows = ((hit.row(), is_there) for hit, is_there in zip(hits, is_stored, strict=True))
        answer.rows = [row for row, is_there in rows if not is_there or _key(row) in proven]
        answer.truncated = len(shown) < len(findings)
        answer.evidence = list(dict.fromkeys(each.evidence() for each in shown))
        if len(stored) < len(shown):
            message = "The Cypher gives only the rows that the published graph holds. The others come from the source."
            answer.caveats.append(Notice("other_commit", message))
        if self._pair.is_of_working_tree and (self._account.findings or self._pair.new.commit.startswith("content-")):
            message = "A replay of this review will miss any uncommitted edits to files that are not indexed."
            answer.caveats.append(Notice("not_repeatable", message))
        return answer

    def _doubts(self) -> Iterator[tuple[str, list[Notice]]]:
        """Each as a clause for the prose, with its caveats."""
        if unfollowed := self._account.unfollowed:
            clause = f"{counted(len(unfollowed), 'changed file')} cannot be followed"
            places = listed((f"{path} ({why})" for path, why in unfollowed.items()), 20)
            yield clause, [Notice("unfollowed_files", f"{clause}: {places}.")]
        if self._pair.files is None:
            yield _UNLISTED, [Notice("no_history", f"{_UNLISTED.capitalize()}.")]
        if self._consequences.is_cut:
            clause = f"routes and tests were sought among only the nearest {MOST_SYMBOLS:,} symbols"
            yield clause, [Notice("far_reaching", f"{clause.capitalize()}. The list of test files to run is whole.")]
        if unsure := [each for each in self._verdicts if not each.is_complete]:
            caveats = [caveat for each in unsure for caveat in each.caveats()]
            yield f"{counted(len(unsure), 'rule')} could not be judged in full", caveats
        if paths := self._unfollowed_requests():
            clause = f"{counted(len(paths), 'test file')} may request an affected route in ways that were not matched"
            yield clause, [Notice("unmatched_requests", f"{clause}: {listed(paths)}.")]

    def _unfollowed_requests(self) -> list[str]:
        """A request for a route that is gone matches nothing, and is a row already."""
        if not any(each.symbol.label == "Route" for each in self._findings):
            return []
        known = {each.symbol.path for each in self._findings if each.still_uses}
        return sorted(gap.path for gap in self._selection.hidden.unfollowed_requests if gap.path not in known)

    def _gap_check(self) -> GapCheck:
        old, new = self._pair.old, self._pair.new
        known = {each.symbol.id for each in self._findings if each.still_uses}

        def is_no_row(project: str, gap: Gap) -> bool:
            return gap.holder not in known

        gone = {old.vertex(number).name for number in self._matching.removed | self._matching.displaced}
        check = self._only.gap_check() if new.reader is self._reader else GapCheck(new.reader)
        reached = self._consequences.reached
        # A change that reaches most of a large project meets most of its gaps, and the nearest say enough.
        for start in range(0, len(reached), _CHECKED_AT_ONCE):
            if check.into_walk(reached[start : start + _CHECKED_AT_ONCE]).is_blind:
                break
        return check.into_named(("CALLS", "REFERENCES"), gone, is_no_row)


def _first(findings: Sequence[Finding], most: int) -> list[Finding]:
    """What changed and what it breaks come before all that it may affect."""
    own = cut([each for each in findings if each.is_central], most, Finding.standing)
    others = cut([each for each in findings if not each.is_central], most - len(own), Finding.standing)
    return sorted([*own, *others], key=Finding.rank)


def _key(row: Row) -> tuple[object, ...]:
    return row["project"], row["qualified_name"], row["path"], row["start_line"], row["change"]

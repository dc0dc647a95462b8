"""The analyses that compare two revisions: `changes` for a range, and `review` for a branch since its merge base."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.filtering import Filter
from codewitness.analyses.query.form import Text, to_json
from codewitness.analyses.review.rules import Ask
from codewitness.answer import AnalysisCall, Answer
from codewitness.errors import InvalidInput

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader
    from codewitness.source.comparing import Span


class _Compared(Arguments, frozen=True, kw_only=True):
    tests: Annotated[bool, Meta(description="Give only the test files to run, one row each.")] = False
    repository: Annotated[Text | None, Meta(description="Of several projects, the one whose commits these are.")] = None


class Range(_Compared, frozen=True):
    base: Annotated[Text, Meta(description="The earlier commit, tag or branch, or a range such as `main...HEAD`.")]
    head: Annotated[Text | None, Meta(description="The later one. The default is the indexed commit.")] = None
    rules: Annotated[Text | None, Meta(description="A revision whose rules the range must not break.")] = None


class Branch(_Compared, frozen=True):
    base: Annotated[Text | None, Meta(description="The branch to merge into. By default, the default branch.")] = None
    head: Annotated[Text | None, Meta(description="The branch. The default is the indexed working tree.")] = None


def compare(ask: Ask | None, reader: SnapshotReader, arguments: Range | Branch) -> Answer:
    # Every analysis is imported with the catalog, and few questions are about changes.
    from codewitness.analyses.review.report import Report
    from codewitness.snapshot.comparison import open_pair

    if arguments.repository is None and len(reader.snapshots) != 1:
        raise InvalidInput("Commits belong to one project. Name only that one, or give it as `repository`.")
    snapshot = reader.snapshot(arguments.repository or reader.snapshots[0].project)
    pair = open_pair(reader, snapshot.project, _span(arguments, snapshot.commit))
    report = Report(reader, pair, Filter(reader, arguments.only))
    rules = arguments.rules if isinstance(arguments, Range) else pair.base_tip
    rules_commit = None
    if rules and not arguments.tests:
        rules_commit, project_file = pair.project_file_at(rules)
        report.judge(project_file, ask)
    answer = report.answer(only_test_files=arguments.tests)
    # A branch moves, and a replay must compare the same commits.
    pinned = {
        "base": pair.old.commit,
        "head": pair.new.commit,
        "rules": rules_commit,
        "tests": arguments.tests,
        "repository": arguments.repository,
        "only": arguments.only and to_json(arguments.only),
    }
    answer.analysis = AnalysisCall("changes", {name: value for name, value in pinned.items() if value})
    return answer


def _span(arguments: Range | Branch, indexed: str) -> Span:
    """`a...b` starts at the merge base, as in `git diff`."""
    from codewitness.source.comparing import Span
    from codewitness.source.scanning import CONTENT_PREFIX

    base, head, is_branch = arguments.base, arguments.head, isinstance(arguments, Branch)
    from_merge_base = is_branch
    if base and ".." in base:
        if head:
            raise InvalidInput(f"{base!r} is a range already, so `head` must be left out.")
        from_merge_base = is_branch or "..." in base
        base, _, head = base.replace("...", "..").partition("..")
        base = base or "HEAD"
    with_edits = not head and (is_branch or indexed.startswith(CONTENT_PREFIX))
    return Span(base, head or indexed, from_merge_base, with_edits)


def _range_question(asked: Range) -> str:
    if asked.head:
        return f"What changed between {asked.base} and {asked.head}?"
    return f"What changed in {asked.base}?" if ".." in asked.base else f"What changed since {asked.base}?"


def _branch_question(asked: Branch) -> str:
    if asked.head:
        return f"What changed in {asked.base or 'HEAD'}...{asked.head}?"
    return f"What does this branch change since {asked.base}?" if asked.base else "What does this branch change?"


def analyses(ask: Ask | None) -> list[Analysis]:
    of_a_range = "The symbols that a range of commits changes, what they affect, and the tests to run."
    of_a_branch = "What a branch changes, uncommitted edits included: symbols, routes, tests to run and broken rules."
    return [
        Analysis("changes", of_a_range, Range, partial(compare, ask), _range_question),
        Analysis("review", of_a_branch, Branch, partial(compare, ask), _branch_question),
    ]

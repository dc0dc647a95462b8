"""Finds an analysis by name, checks its arguments and runs it."""

from __future__ import annotations

from collections.abc import Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from codewitness.analyses import (
    dependents,
    entry_points,
    injections,
    inventory,
    landmarks,
    occurrences,
    outline,
    overview,
    package_map,
    reading,
    system_map,
    systems,
    tables,
    templates,
    topics,
)
from codewitness.analyses.analysis import Analysis
from codewitness.analyses.cells import with_cells
from codewitness.analyses.impact import cycles, dead, explain, radius
from codewitness.analyses.lookup.linking import Unlinked
from codewitness.analyses.query import basic
from codewitness.analyses.query.wording import Wording
from codewitness.analyses.review import changes, rules
from codewitness.answer import AnalysisCall, Answer
from codewitness.errors import NotFound

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader


def catalog(ask: rules.Ask | None = None) -> list[Analysis]:
    """Every analysis. Rules are written in English, so those that judge them need `ask` in order to run."""
    return [
        *basic.ANALYSES,
        radius.BLAST_RADIUS,
        radius.CALL_PATH,
        radius.TESTS,
        *changes.analyses(ask),
        rules.analysis(ask),
        dead.DEAD_CODE,
        cycles.IMPORT_CYCLES,
        overview.OVERVIEW,
        inventory.ROUTES,
        entry_points.ENTRY_POINTS,
        injections.INJECTIONS,
        templates.TEMPLATES,
        templates.TEMPLATE_USERS,
        tables.TABLES,
        inventory.ENV_VARS,
        inventory.DEPENDENCY_USERS,
        explain.EXPLAIN,
        systems.SERVICE_LINKS,
        topics.TOPICS,
        dependents.DEPENDENTS,
        dependents.REQUIREMENTS,
        occurrences.OCCURRENCES,
        reading.SOURCE,
        reading.READ_FILE,
        outline.OUTLINE,
        system_map.SYSTEM_MAP,
        package_map.PACKAGE_MAP,
        landmarks.LANDMARKS,
    ]


def check_arguments(name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments in their own types. Raises `NotFound` for the name, or `InvalidInput` for an argument."""
    return _named(name).check(arguments)


def takes(name: str, argument: str) -> bool:
    return any(each.name == argument for each in _named(name).parameters)


def run(reader: SnapshotReader, name: str, arguments: Mapping[str, Any], ask: rules.Ask | None = None) -> Answer:
    """Run an analysis. A name that fits several symbols, or none, gives an answer that says so."""
    analysis = _named(name, ask)
    checked = analysis.check(arguments)
    asked = analysis.read(checked)
    try:
        answer = analysis.answer(reader, asked)
    except Unlinked as problem:
        answer = _ask_again(analysis, checked, problem)
    # An analysis that words its own question has the filter in its prose too.
    if asked.only and answer.outcome == "answered" and not (answer.rows or answer.interpretation):
        answer.answer = f"This answer is limited to {Wording().things(asked.only)}. {answer.answer}"
    answer.route = "analysis"
    answer.interpretation = answer.interpretation or analysis.question(**checked)
    answer.analysis = answer.analysis or AnalysisCall(name, checked)
    return with_cells(reader, answer)


def _named(name: str, ask: rules.Ask | None = None) -> Analysis:
    analyses = {analysis.name: analysis for analysis in catalog(ask)}
    if name in analyses:
        return analyses[name]
    near = get_close_matches(name[:100], analyses, n=1)
    advice = f"Did you mean `{near[0]}`?" if near else f"The analyses are: {', '.join(analyses)}."
    raise NotFound(f"There is no analysis named {name!r:.60}. {advice}")


def _ask_again(analysis: Analysis, arguments: dict[str, Any], problem: Unlinked) -> Answer:
    candidates = [
        {**row, "question": analysis.question(**_respelled(arguments, problem.spelling, row["symbol"]))}
        for row in problem.candidates
    ]
    return Answer(
        outcome=problem.outcome,
        answer=str(problem),
        candidates=candidates,
        evidence=problem.evidence,
    )


def _respelled(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        keywords = ("kind", "op", "relation", "property", "test", "by", "scope", "per")
        return {key: item if key in keywords else _respelled(item, old, new) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_respelled(item, old, new) for item in value]
    return new if value == old else value

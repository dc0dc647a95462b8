"""The rules of `.codewitness.toml`. Each is a question in English that must have no rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from codewitness.analyses.analysis import Analysis, Arguments
from codewitness.analyses.cutting import Standing, cut
from codewitness.analyses.query.form import Form, to_json
from codewitness.analyses.symbols import SYMBOL_COLUMNS, counted
from codewitness.answer import ALL_ROWS, AnalysisCall, Answer, Evidence, Notice, Row
from codewitness.errors import InvalidInput, NotFound
from codewitness.snapshot.network import network_of
from codewitness.source.project_file import PROJECT_FILE, Rule, parse

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

Ask = Callable[["SnapshotReader", str], AnalysisCall | str]
"""Gives the call that a question in English asks for, or else why it was not understood."""

_FOUND_BY_FRAMEWORKS = ("route", "table", "topic")
_NO_RULES = ("check", "changes", "review")


@dataclass
class Verdict:
    rule: Rule
    problem: str | None = None
    """Why the rule could not be judged. Such a rule fails."""
    answer: Answer = field(default_factory=Answer)

    def rows(self, project: str) -> Iterator[Row]:
        """One for each violation."""
        if self.problem:
            place = {"name": self.rule.name, "qualified_name": self.rule.name, "kind": "rule", "path": PROJECT_FILE}
            yield self._row({**place, "project": project}, f"cannot be judged: {self.problem}", [])
            return
        sites: dict[str | None, set[int]] = {}
        for each in self.answer.evidence:
            if each.start_line and each.start_line == each.end_line:
                sites.setdefault(each.path, set()).add(each.start_line)
        for row in self.answer.rows:
            first, last = row.get("start_line") or 0, row.get("end_line") or 0
            inside = (line for line in sites.get(row.get("path"), ()) if first <= line <= last)
            yield self._row(row, row.get("via") or None, row.get("at_lines") or sorted(inside))

    def _row(self, row: Mapping[str, object], detail: str | None, lines: list[int]) -> Row:
        columns = {name: row.get(name) for name in SYMBOL_COLUMNS}
        return {**columns, "rule": self.rule.name, "at_lines": lines, "detail": detail}

    def caveats(self) -> list[Notice]:
        return [Notice(each.code, f"Rule “{self.rule.name}”: {each.message}") for each in self.answer.caveats]

    @property
    def is_complete(self) -> bool:
        return self.problem is None and bool(self.answer.complete)


def judge(
    reader: SnapshotReader, project: str, rules: Sequence[Rule], ask: Ask | None, only: Form | None
) -> list[Verdict]:
    """The reader may be of any revision. A rule sees only its own project."""
    from codewitness.snapshot.revisions import queryable

    if not rules:
        return []
    with queryable(reader, project) as alone:
        alone.row_limit = ALL_ROWS
        return [_verdict(alone, rule, ask, only) for rule in rules]


def _verdict(reader: SnapshotReader, rule: Rule, ask: Ask | None, only: Form | None) -> Verdict:
    from codewitness.analyses import registry

    call = ask(reader, rule.never) if ask else "English is not read here."
    if isinstance(call, str):
        return Verdict(rule, call)
    if call.name in _NO_RULES:
        return Verdict(rule, "It must ask about the code, and not about changes or rules.")
    if only and "only" in call.arguments:
        return Verdict(rule, "It has a filter of its own, so it cannot take another.")
    arguments = {**call.arguments, "only": to_json(only)} if only else call.arguments
    try:
        with reader.steps.step("rule", rule=rule.name, name=call.name, arguments=arguments):
            answer = registry.run(reader, call.name, arguments)
    except InvalidInput as error:
        return Verdict(rule, str(error))
    if answer.outcome != "answered":
        return Verdict(rule, answer.answer)
    if not all("name" in row for row in answer.rows):
        return Verdict(rule, "It must ask for things, and not for a number or a summary.")
    kind = call.arguments.get("form", {}).get("kind", "")
    if kind in _FOUND_BY_FRAMEWORKS and not network_of(reader).labelled(kind.capitalize()):
        return Verdict(rule, f"It is about {kind}s, and none was found in the project.")
    return Verdict(rule, answer=answer)


def check(ask: Ask | None, reader: SnapshotReader, arguments: Arguments) -> Answer:
    if len(reader.snapshots) != 1:
        raise InvalidInput("Rules belong to one project. Name only that one.")
    (snapshot,) = reader.snapshots
    project = snapshot.project
    rules = parse(reader.read_file(project, PROJECT_FILE)).rules if PROJECT_FILE in reader.paths(project) else []
    if not rules:
        raise NotFound(f"{project} has no rules. Add `[[rules]]` with a `name` and a `never` to {PROJECT_FILE}.")
    verdicts = judge(reader, project, rules, ask, arguments.only)
    rows = [row for verdict in verdicts for row in verdict.rows(project)]
    shown = cut(rows, reader.row_limit, lambda row: Standing(project, group=row["rule"]))
    cited = (Evidence(project, snapshot.commit, row["path"], line, line) for row in shown for line in _lines(row))
    return Answer(
        outcome="answered",
        answer="\n".join([_opening(verdicts), *map(_sentence, verdicts)]),
        rows=shown,
        total=len(rows),
        truncated=len(shown) < len(rows),
        complete=all(each.is_complete for each in verdicts),
        evidence=list(dict.fromkeys(cited)) or [Evidence(project, snapshot.commit)],
        caveats=[caveat for each in verdicts for caveat in each.caveats()],
    )


def _lines(row: Row) -> list[int]:
    return list(row["at_lines"] or filter(None, [row["start_line"]])) if row["path"] else []


def _opening(verdicts: Sequence[Verdict]) -> str:
    failed = sum(1 for each in verdicts if each.problem or each.answer.rows)
    opening = f"{failed} of {counted(len(verdicts), 'rule')} failed." if failed else "No rule is broken."
    if any(not each.is_complete and not each.problem for each in verdicts):
        return f"{opening} This may not be all: see the rules that are not complete."
    return opening


def _sentence(verdict: Verdict) -> str:
    if verdict.problem:
        return f"- {verdict.rule.name}: cannot be judged. {verdict.problem}"
    result = counted(len(verdict.answer.rows), "violation") if verdict.answer.rows else "no violation"
    doubt = "" if verdict.is_complete else ", but the answer is not complete"
    return f"- {verdict.rule.name}: {result}{doubt}. Read as: {verdict.answer.interpretation}"


def analysis(ask: Ask | None) -> Analysis:
    description = f"The violations of the rules in {PROJECT_FILE}."
    return Analysis("check", description, Arguments, partial(check, ask), lambda _: "Are the rules kept?")

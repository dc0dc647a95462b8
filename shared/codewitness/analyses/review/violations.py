"""The violations of the base's rules that a change adds."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from codewitness.analyses.review.findings import Finding
from codewitness.analyses.review.matching import Matching
from codewitness.analyses.review.rules import Ask, Verdict, judge
from codewitness.analyses.symbols import SYMBOL_COLUMNS, Symbol
from codewitness.answer import Row
from codewitness.errors import InvalidInput
from codewitness.snapshot.comparison import Pair, Revision
from codewitness.source.project_file import PROJECT_FILE, Rule, parse


def verdicts_at_head(pair: Pair, project_file: str, ask: Ask | None) -> list[Verdict]:
    """The branch's own rules are not run, but must be readable, or merging it would break every later review."""
    verdicts = []
    try:
        verdicts += judge(pair.new.reader, pair.new.project, parse(project_file).rules, ask, None)
        parse("\n".join(pair.new.lines(PROJECT_FILE)))
    except InvalidInput as error:
        verdicts.append(Verdict(Rule(PROJECT_FILE, ""), str(error)))
    return verdicts


def added_violations(pair: Pair, matching: Matching, verdicts: Sequence[Verdict], ask: Ask | None) -> Iterator[Finding]:
    """A symbol that broke a rule already counts again if it now does so on more lines."""
    new = pair.new
    before = _earlier_violations(pair, matching, [verdict.rule for verdict in verdicts if verdict.answer.rows], ask)
    for row in (row for verdict in verdicts for row in verdict.rows(new.project)):
        known, sites = before.get((row["rule"], row["path"], row["qualified_name"])), _sites(new, row)
        if known is None or len(sites) > known.total():
            lines = tuple(line for line, text in sites.items() if not known or text not in known) or tuple(sites)
            symbol = Symbol("", label="", **{name: row[name] for name in SYMBOL_COLUMNS})
            yield Finding("violation", new, symbol, detail=row["detail"], rule=row["rule"], at_lines=lines)


def _earlier_violations(
    pair: Pair, matching: Matching, rules: Sequence[Rule], ask: Ask | None
) -> dict[tuple[object, ...], Counter[str]]:
    """The text of their lines, by the rule and by the path and name that the symbol has now."""
    old = pair.old
    became = {_place(old, earlier): _place(pair.new, later) for earlier, later in matching.later.items()}
    found: dict[tuple[object, ...], Counter[str]] = defaultdict(Counter)
    for verdict in judge(old.reader, old.project, rules, ask, None):
        for row in () if verdict.problem else verdict.rows(old.project):
            place = row["path"], row["qualified_name"]
            found[row["rule"], *became.get(place, place)].update(_sites(old, row).values())
    return found


def _place(revision: Revision, number: int) -> tuple[str | None, str]:
    return revision.vertex(number).path, revision.vertex(number).qualified_name


def _sites(revision: Revision, row: Row) -> dict[int, str]:
    return {line: revision.line(row["path"], line) for line in row["at_lines"]}

"""A review in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from codewitness.analyses.impact.radius import DEFAULT_DEPTH
from codewitness.analyses.review.findings import EDITS, Finding
from codewitness.analyses.review.selection import Selection
from codewitness.analyses.symbols import counted, listed
from codewitness.answer import Notice
from codewitness.snapshot.comparison import Pair


def prose(pair: Pair, findings: Sequence[Finding], selection: Selection, doubts: Sequence[str]) -> str:
    head = "the working tree" if pair.is_of_working_tree else pair.new.commit[:12]
    opening = f"From {pair.old.commit[:12]} to {head}, {_counts(findings)}."
    if doubts:
        opening += f" This is not complete: {'; '.join(doubts)}."
    return "\n".join([opening, *_lists(findings), _tests(selection)] if findings else [opening])


def _tests(selection: Selection) -> str:
    chosen, known = len(selection.files), len(selection.every_file)
    if not known:
        return "The index has no test files."
    if not chosen:
        return f"Test files to run: none of {known}."
    return f"Test files to run, {chosen} of {known}: {'all' if selection.reasons else listed(selection.files, 200)}."


def _counts(findings: Sequence[Finding]) -> str:
    edits = [each for each in findings if each.change in EDITS]
    changes = Counter(each.change for each in edits if each.vertex is not None)
    counts = ", ".join(f"{changes[change]} {change}" for change in EDITS if changes[change])
    clauses = [f"{counted(changes.total(), 'symbol')} changed ({counts})" if changes else "no indexed symbol changed"]
    for kind, noun in (("package", "dependency"), ("file", "other file")):
        if names := {each.symbol.qualified_name for each in edits if each.symbol.kind == kind}:
            clauses.append(f"{counted(len(names), noun)} changed")
    if affected := sum(each.change == "affected" for each in findings):
        clauses.append(f"{affected} more may be affected within {DEFAULT_DEPTH} steps")
    return "; ".join(clauses)


def _lists(findings: Sequence[Finding]) -> Iterator[str]:
    users = sorted((each for each in findings if each.still_uses), key=lambda each: each.change == "test")
    routes = [(each.change, f"`{each.symbol.name}`") for each in findings if each.symbol.label == "Route"]
    groups = {
        "Rules broken": [f"{each.rule} ({each.place})" for each in findings if each.rule],
        "Still in use though gone": [f"`{each.still_uses}` ({each.place})" for each in users],
        "Routes removed": [name for change, name in routes if change == "removed"],
        "Routes added": [name for change, name in routes if change == "added"],
        "Routes touched": [name for change, name in routes if change not in ("removed", "added")],
        "Changed, and no test is seen to reach it": [f"`{each.symbol.name}`" for each in findings if each.untested],
    }
    return (f"{title}: {listed(dict.fromkeys(items), 20)}." for title, items in groups.items() if items)


def wider_tests(findings: Sequence[Finding], selection: Selection) -> Iterator[Notice]:
    """Says why there are more files to run than hold a test that is seen to reach a change."""
    seen = {each.symbol.path for each in findings if each.change == "test"}
    more = [path for path in selection.files if path not in seen]
    if selection.reasons:
        yield Notice("all_tests", f"Run every test, because {listed(dict.fromkeys(selection.reasons), 3)}.")
    elif more:
        places = listed((f"{path}:{line}" if line else path for path, line in selection.widened_by), 5)
        gaps = f", or reach it through code that could not be followed ({places})" if places else ""
        files = f"{counted(len(more), 'more test file')} ({listed(more, 5)})"
        yield Notice("wider_tests", f"Run {files}, which may load changed code{gaps}.")

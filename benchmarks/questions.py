"""Questions in English, asked with no model. Their wording is model-labelled.

`data/questions.jsonl` asks about libraries, and its answers are computed from the compilers' truth and Python's `ast`.
`data/application_questions.jsonl` asks about applications. A model that had not seen Codewitness wrote it, and worked
out the answers from the source. Each line has one thing to `expect`:

  symbols, paths  The rows are exactly these. Here and for `among`, a route stands for its handler.
  count           The one row is this count, or else the total of the rows is.
  among           One of these symbols is in the first five rows.
  mentions        The rows hold each of these texts, in any case, and none of those under `lacks`.
  ambiguous, not_found, decline
                  The record says so.

Otherwise `ambiguous` and `unanswerable` are unanswered, whatever rows come with them, and so is a part of the answer
that is not called complete. `not_found` is right only where nothing is expected.

A search is judged by its first five rows, and can be right for `among` and `mentions`. It is unanswered if they hold
all the expected symbols or paths, since it does not tell these from the rest. Any other search is wrong.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from benchmarks.common import report
from benchmarks.corpora import CORPORA, DATA, Row, chosen, indexed, read_rows, source_of, title
from codewitness import Record

Verdict = Literal["right", "wrong", "unanswered"]

_FIRST_ROWS = 5
_FIGURES = (
    "{right} right, {wrong} wrong ({misled} by search), {unanswered} unanswered; "
    "{complete} right answers called complete"
)


def grade(expect: Row, record: Record, routes: Sequence[Row] = ()) -> Verdict:
    """`routes` are the rows of that analysis, which name the handlers."""
    if expect.keys() & {"decline", "ambiguous", "not_found"}:
        return _grade_refusal(expect, record)
    if record.outcome == "not_found":
        return "right" if expect in ({"symbols": []}, {"paths": []}, {"count": 0}) else "wrong"
    if record.outcome != "answered":
        return "unanswered"
    if record.route == "search":
        return _grade_search(expect, record.rows[:_FIRST_ROWS])
    handlers = {(row["method"], row["url"]): row for row in routes if expect.keys() & {"symbols", "among"}}
    rows = [
        handlers.get((row.get("method"), row.get("url")), row) if row.get("kind") == "route" else row
        for row in record.rows
    ]
    is_whole, is_part = _compare(expect, rows, record.total)
    if is_whole:
        return "right"
    return "unanswered" if is_part and record.complete is False else "wrong"


def _grade_refusal(expect: Row, record: Record) -> Verdict:
    is_answer = record.outcome == "answered" and record.route != "search"
    if expect.get("decline"):
        return "wrong" if is_answer or record.outcome == "not_found" else "right"
    if expect.get(record.outcome):
        return "right"
    return "wrong" if is_answer else "unanswered"


def _grade_search(expect: Row, rows: Sequence[Row]) -> Verdict:
    if "among" in expect or "mentions" in expect:
        is_whole, _ = _compare(expect, rows, None)
        return "right" if is_whole else "wrong"
    if "count" in expect:
        return "wrong"
    given, wanted = _places(expect, rows)
    return "unanswered" if wanted and wanted <= given else "wrong"


def _compare(expect: Row, rows: Sequence[Row], total: int | None) -> tuple[bool, bool]:
    """Whether the rows are the whole answer, and whether they are a part of it."""
    if "count" in expect:
        is_count = len(rows) == 1 and rows[0].keys() == {"count"}
        count = rows[0]["count"] if is_count else total or len(rows)
        return count == expect["count"], count < expect["count"]
    if "mentions" in expect:
        text = json.dumps([list(row.values()) for row in rows], ensure_ascii=False).lower()
        held = [each.lower() in text for each in expect["mentions"]]
        is_other = any(each.lower() in text for each in expect.get("lacks", ()))
        return all(held) and not is_other, (any(held) or not rows) and not is_other
    if "among" in expect:
        given, wanted = _places(expect, rows[:_FIRST_ROWS])
        return bool(given & wanted), not rows
    given, wanted = _places(expect, rows)
    return given == wanted, given < wanted


def _places(expect: Row, rows: Sequence[Row]) -> tuple[set[object], set[object]]:
    """The files or symbols that were given, and those that are wanted."""
    if "paths" in expect:
        return {row.get("path") for row in rows}, set(expect["paths"])
    wanted = expect["among"] if "among" in expect else expect["symbols"]
    return {(row.get("path"), row.get("name")) for row in rows}, set(map(tuple, wanted))


def _score(name: str, cases: Sequence[Row], list_misses: bool) -> Counter[str]:
    counts = Counter[str]()
    may_search = any("among" in case["expect"] for case in cases)
    with indexed(source_of(name), vectors=may_search) as witness:
        routes = witness.analyse("routes").rows
        for case in cases:
            record = witness.ask(case["question"])
            verdict = grade(case["expect"], record, routes)
            counts[verdict] += 1
            if verdict == "right" and record.outcome == "answered" and record.complete:
                counts["complete"] += 1
            if verdict == "wrong" and record.route == "search":
                counts["misled"] += 1
            if verdict != "right" and list_misses:
                print(f"  {verdict}: {case['question']!r} was {record.outcome}, as {record.interpretation!r}")
    return counts


def main() -> None:
    libraries, applications = (read_rows(DATA / f"{name}.jsonl") for name in ("questions", "application_questions"))
    cases = libraries + applications
    names, list_misses = chosen(__doc__, {case["corpus"] for case in cases})
    totals: dict[str, Counter[str]] = {}
    for name in names:
        counts = _score(name, [case for case in cases if case["corpus"] == name], list_misses)
        report(title(name), _FIGURES.format_map(counts))
        if any(case["corpus"] == name for case in libraries):
            group = "Libraries"
        else:
            group = "Applications (held out)" if CORPORA[name].get("held_out") else "Applications"
        totals.setdefault(group, Counter()).update(counts)
    for group, counts in totals.items():
        report(group, _FIGURES.format_map(counts))


if __name__ == "__main__":
    main()

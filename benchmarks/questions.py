"""Questions in English, asked with no model. Their wording is model-labelled.

Each line of `data/questions.jsonl` has what to `expect`: exactly these `symbols` or this `count`, computed from the
compilers' truth and Python's `ast`; or that the question is `ambiguous`, is `not_found` or must be declined.
"""

from __future__ import annotations

from collections import Counter

from benchmarks.common import report
from benchmarks.corpora import DATA, Row, chosen, indexed, read_rows, source_of, title
from codewitness import Record

_FIGURES = "{right} right, {wrong} wrong, {unanswered} unanswered; {complete} right answers called complete"


def grade(expect: Row, record: Record) -> str:
    """A false answer is wrong. No answer, or a part that is not called complete, misleads nobody and is unanswered."""
    is_answer = record.outcome == "answered" and record.route != "search"
    if expect.get("decline"):
        return "wrong" if is_answer or record.outcome == "not_found" else "right"
    if expect.get("ambiguous") or expect.get("not_found"):
        if expect.get(record.outcome):
            return "right"
        return "wrong" if is_answer else "unanswered"
    if not is_answer:
        return "wrong" if record.outcome == "not_found" else "unanswered"
    if "count" in expect:
        return "right" if record.rows == [{"count": expect["count"]}] else "wrong"
    given, wanted = {(row.get("path"), row.get("name")) for row in record.rows}, set(map(tuple, expect["symbols"]))
    if given == wanted:
        return "right"
    return "unanswered" if given < wanted and record.complete is False else "wrong"


def main() -> None:
    cases, total = read_rows(DATA / "questions.jsonl"), Counter[str]()
    names, list_misses = chosen(__doc__, {case["corpus"] for case in cases})
    for name in names:
        counts = Counter[str]()
        with indexed(source_of(name)) as witness:
            for case in (case for case in cases if case["corpus"] == name):
                record = witness.ask(case["question"])
                verdict = grade(case["expect"], record)
                counts[verdict] += 1
                if verdict == "right" and record.outcome == "answered" and record.complete:
                    counts["complete"] += 1
                if verdict != "right" and list_misses:
                    print(f"  {verdict}: {case['question']!r} was {record.outcome}, as {record.interpretation!r}")
        report(title(name), _FIGURES.format_map(counts))
        total += counts
    report("In all", _FIGURES.format_map(total))


if __name__ == "__main__":
    main()

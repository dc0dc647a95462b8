"""How often a search has a relevant symbol among its first five rows. Questions and relevance are model-labelled."""

from __future__ import annotations

from collections import defaultdict

from benchmarks.common import report
from benchmarks.corpora import CORPORA, DATA, Row, chosen, indexed, read_rows, source_of, title
from codewitness import Codewitness


def is_hit(witness: Codewitness, case: Row) -> bool:
    rows = witness.search(case["question"], limit=5).rows
    return any([row["path"], row["name"]] in case["relevant"] for row in rows)


def main() -> None:
    cases = read_rows(DATA / "search.jsonl")
    names, list_misses = chosen(__doc__, {case["corpus"] for case in cases})
    groups: dict[str, list[bool]] = defaultdict(list)
    for name in names:
        with indexed(source_of(name), vectors=True) as witness:
            hits = {case["question"]: is_hit(witness, case) for case in cases if case["corpus"] == name}
        report(title(name), f"{sum(hits.values())} of {len(hits)}")
        for question, hit in hits.items():
            if list_misses and not hit:
                print(f"  missing: {question}")
        groups["All held out" if CORPORA[name].get("held_out") else "All others"] += hits.values()
    for group, outcomes in groups.items():
        report(group, f"{sum(outcomes)} of {len(outcomes)}")


if __name__ == "__main__":
    main()

"""How often a search has a relevant symbol among its first five rows. Questions and relevance are model-labelled."""

from __future__ import annotations

from benchmarks.common import report
from benchmarks.corpora import DATA, chosen, indexed, read_rows, source_of, title


def main() -> None:
    cases = read_rows(DATA / "search.jsonl")
    names, list_misses = chosen(__doc__, {case["corpus"] for case in cases})
    for name in names:
        own, hits = [case for case in cases if case["corpus"] == name], 0
        with indexed(source_of(name), vectors=True) as witness:
            for case in own:
                rows = witness.search(case["question"], limit=5).rows
                if any([row["path"], row["name"]] in case["relevant"] for row in rows):
                    hits += 1
                elif list_misses:
                    print(f"  missing: {case['question']}")
        report(title(name), f"{hits} of {len(own)}")


if __name__ == "__main__":
    main()

"""Real applications, against the routes that they serve, their tables and the links between their services.

The `method` of each line of `data/applications.jsonl` and `data/links.jsonl` says how its lists were made. `live` is
model-labelled code that is in use though nothing names it. Unused functions are planted in each application, so that
reporting no dead code does not score well.
"""

from __future__ import annotations

import re
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.common import report
from benchmarks.corpora import CORPORA, DATA, Row, chosen, indexed, read_rows, source_of, title
from codewitness import Codewitness

_PARAMETER = re.compile(
    r"""\((?:[^()]|\([^()]*\))*\)  # a group of a regular expression
    | <[^>]*> | \{[^/]*?\}+ | \[+[^\]]*\]+ | :\w+\?? | (?<=/)\*\w*""",
    re.VERBOSE,
)
_FIGURES = "{found} of {expected} found, {wrong} wrong, {silent} missed in an answer called complete"


class Score(NamedTuple):
    expected: set[Any]
    missing: set[Any]
    wrong: set[Any]


def plain(url: str) -> str:
    """Without parameter names, case or a trailing slash. A prefix that is known only at run time counts as empty."""
    bare = _PARAMETER.sub("{}", url.removeprefix("/{?}"))
    return "/" + re.sub(r"[\\^$?]", "", bare).strip("/").lower()


def routes(case: Row, rows: list[Row]) -> Score:
    def comparable(pairs: list[list[str]]) -> set[tuple[str, str]]:
        return {(method.replace("ANY", "*"), plain(url)) for method, url in pairs if method not in ("HEAD", "OPTIONS")}

    def unmatched(these: set[tuple[str, str]], others: set[tuple[str, str]]) -> set[tuple[str, str]]:
        return {
            (method, url)
            for method, url in these
            if not any(url == other_url and (method == other or "*" in (method, other)) for other, other_url in others)
        }

    own = [row for row in rows if row["path"].startswith(tuple(case["routes_under"])) and not row.get("is_test")]
    given, expected = comparable([[row["method"], row["url"]] for row in own]), comparable(case["routes"])
    return Score(expected, unmatched(expected, given), unmatched(given, expected))


def tables(case: Row, rows: list[Row]) -> Score:
    """Some lists leave out join tables and those of libraries, and there no table is judged wrong."""
    given, expected = {row["table"].lower() for row in rows}, set(case["tables"])
    return Score(expected, expected - given, given - expected if case.get("lists_every_table") else set())


def dead_code(case: Row, rows: list[Row]) -> Score:
    given, planted = {(row["path"], row["name"]) for row in rows}, set(map(tuple, case["dead"]))
    return Score(planted, planted - given, given & set(map(tuple, case["live"])))


def service_links(case: Row, rows: list[Row]) -> Score:
    """A link is an ordered pair of services. One that is labelled `doubtful` is neither right nor wrong."""

    def service_of(path: str | None) -> str:
        return max((folder for folder in case["services"] if (path or "").startswith(folder)), key=len, default="")

    over_network = [row for row in rows if row["via"] in ("http", "grpc", "queue")]
    pairs = {(service_of(row["from_path"]), service_of(row["to_path"])) for row in over_network}
    given = {(sender, receiver) for sender, receiver in pairs if sender and receiver and sender != receiver}
    given -= {(sender, receiver) for sender, receiver, *_ in case["doubtful"]}
    expected = {(sender, receiver) for sender, receiver, *_ in case["links"]}
    return Score(expected, expected - given, given - expected)


def scores(case: Row, witness: Codewitness) -> Iterator[tuple[str, Score, bool]]:
    """Each scorer has the name of the analysis that it judges. The flag is whether the answer was called complete."""
    for scorer in (service_links,) if "links" in case else (routes, tables, dead_code):
        answer = witness.analyse(scorer.__name__, limit="all")
        yield scorer.__name__, scorer(case, answer.rows), bool(answer.complete)


def plant(case: Row, root: Path) -> None:
    for path, text in case.get("plant", {}).items():
        with (root / path).open("a", encoding="utf-8") as file:
            file.write(text)


def main() -> None:
    cases = read_rows(DATA / "applications.jsonl") + read_rows(DATA / "links.jsonl")
    names, list_misses = chosen(__doc__, {case["corpus"] for case in cases})
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for case in (case for case in cases if case["corpus"] in names):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(shutil.copytree(source_of(case["corpus"]), Path(scratch) / "source", symlinks=True))
            plant(case, root)
            with indexed(root) as witness:
                results = list(scores(case, witness))
        group = "Held out" if CORPORA[case["corpus"]].get("held_out") else "Used in development"
        for analysis, (expected, missing, wrong), is_complete in results:
            counts = Counter(expected=len(expected), found=len(expected - missing), wrong=len(wrong))
            counts["silent"] = len(missing) if is_complete else 0
            totals[f"{group}: {analysis}"] += counts
            report(f"{title(case['corpus'])}: {analysis}", _FIGURES.format_map(counts))
            if list_misses and (missing or wrong):
                print(f"  missing: {sorted(missing)}\n  wrong: {sorted(wrong)}")
    for name, counts in sorted(totals.items()):
        report(name, _FIGURES.format_map(counts))


if __name__ == "__main__":
    main()

"""The call graph against the calls that Python projects' own tests really make, as `tracer.py` recorded them.

A site is one name called by one function. It is found if an edge leads to what ran there, or to a method that this
overrides, and wrong if its edges all lead elsewhere. Further edges at a site that is found are not judged.
"""

from __future__ import annotations

from collections import defaultdict

from benchmarks.common import report
from benchmarks.corpora import CORPORA, DATA, Row, chosen, graph_of, reachable, read_rows, title


def score(calls: list[Row], nodes: dict[str, Row], edges: list[Row]) -> dict[str, list[str]]:
    """The sites that are `found`, `wrong` and `missing`."""
    functions, targets = defaultdict(list), defaultdict(lambda: defaultdict(set))
    for node in nodes.values():
        if node["label"] == "Function":
            functions[node["path"], node["name"]].append(node)
    for edge in edges:
        targets[edge["label"]][edge["from"]].add(edge["to"])

    def function_at(path: str, name: str, line: int) -> str:
        around = [each for each in functions[path, name] if each["start_line"] <= line <= each["end_line"]]
        return max(around, key=lambda each: each["start_line"])["id"] if around else f"{path}:{line}"

    ran = defaultdict(set)
    for call in calls:
        _, name, _ = call["callee"]
        ran[function_at(*call["caller"]), name] |= reachable(targets["OVERRIDES"], function_at(*call["callee"]))

    sites: dict[str, list[str]] = {"found": [], "wrong": [], "missing": []}
    for (caller, name), accepted in ran.items():
        bound = {callee for callee in targets["CALLS"][caller] if nodes[callee]["name"] == name}
        verdict = "found" if bound & accepted else "wrong" if bound else "missing"
        sites[verdict].append(f"{caller} -> {name}")
    return sites


def main() -> None:
    names, list_misses = chosen(__doc__, [name for name, entry in CORPORA.items() if "suite" in entry])
    for name in names:
        sites = score(read_rows(DATA / f"{name}.ran.jsonl.gz"), *graph_of(name))
        found, wrong, total = len(sites["found"]), len(sites["wrong"]), sum(map(len, sites.values()))
        report(title(name), f"{total} sites, precision {found / (found + wrong):.1%}, recall {found / total:.1%}")
        if list_misses:
            for verdict in ("missing", "wrong"):
                for site in sites[verdict]:
                    print(f"  {verdict}: {site}")


if __name__ == "__main__":
    main()

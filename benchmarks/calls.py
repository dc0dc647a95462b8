"""The call graph against what a compiler binds, as distinct pairs of caller and callee.

A compiler that shares no code with codewitness made each `data/NAME.truth.jsonl.gz`: pyright's and rust-analyzer's
go-to-definition, TypeScript's compiler API, go/types, javac's Tree API, or `roslyn/Oracle.cs`. Its lines are:

    {"t": "file", "path": "a.py"}
    {"t": "def", "id": 17, "kind": "function", "name": "run", "path": "a.py", "line": 12, "start": 11, "end": 30,
     "owner": 9}
    {"t": "call", "path": "a.py", "line": 14, "name": "parse", "caller": 17, "targets": [21]}
    {"t": "inherits", "from": 9, "to": 3}
    {"t": "overrides", "from": 17, "to": 5}

`targets` is empty for a call of outside code, and null where the compiler cannot tell. A call in a Python decorator or
default also has `header_of`, and either function may be its caller. A `scope` keeps apart the members of object
literals and anonymous classes. Only the listed files are judged; for Go and Java, those leave out the tests.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from benchmarks.common import report
from benchmarks.corpora import CORPORA, DATA, Row, chosen, graph_of, reachable, read_rows, title

Unit = int | str
"""One end of a call: a definition's id, or a path for a file's top-level code. A constructor counts as its class."""
Pair = tuple[Unit, Unit]

_CONSTRUCTORS = {".py": ("__init__", "__new__"), ".ts": ("constructor",), ".tsx": ("constructor",)}


class Truth:
    def __init__(self, rows: list[Row]) -> None:
        self.files = {row["path"] for row in rows if row["t"] == "file"}
        self.definitions = {row["id"]: row for row in rows if row["t"] == "def"}
        self._in_file: dict[str, list[Row]] = defaultdict(list)
        self._first_overload: dict[int, int] = {}
        self._constructors: dict[int, dict[str, int]] = defaultdict(dict)
        self._read_definitions()
        self._bases = self._links(row for row in rows if row["t"] == "inherits" and not row.get("implicit"))
        self.overridden = self._links(row for row in rows if row["t"] == "overrides")

        self.pairs: set[Pair] = set()
        self.found_by: dict[Pair, set[Pair]] = defaultdict(set)
        """The pairs that an edge between two units finds."""
        self.found_by_inherited: dict[Pair, set[Pair]] = defaultdict(set)
        """The constructions that an edge to an inherited constructor finds."""
        self.sites: dict[tuple[Unit, str], list[Row]] = defaultdict(list)
        for row in rows:
            if row["t"] == "call":
                self._add_site(row)

    def _read_definitions(self) -> None:
        first: dict[tuple[object, ...], int] = {}
        for number, row in self.definitions.items():
            self._in_file[row["path"]].append(row)
            owner = self._first_overload.get(row["owner"], row["owner"])
            key = row["path"], owner, row.get("scope"), row["kind"], row["name"]
            self._first_overload[number] = first.setdefault(key, number)
            if self._is_constructor(row):
                self._constructors[owner][row["name"]] = self._first_overload[number]

    def _links(self, rows: Iterator[Row]) -> dict[int, set[int]]:
        links = defaultdict(set)
        for row in rows:
            links[self._first_overload[row["from"]]].add(self._first_overload[row["to"]])
        return links

    def _is_constructor(self, row: Row) -> bool:
        owner = self.definitions.get(row["owner"])
        if row["kind"] != "function" or not owner or owner["kind"] != "class" or "scope" in row:
            return False
        suffix = PurePath(row["path"]).suffix
        return row["name"] == owner["name"] if suffix == ".java" else row["name"] in _CONSTRUCTORS.get(suffix, ())

    def _inherited_constructors(self, number: int, hidden: frozenset[str] = frozenset()) -> Iterator[int]:
        if PurePath(self.definitions[number]["path"]).suffix in _CONSTRUCTORS:
            hidden = hidden.union(self._constructors[number])
            for base in self._bases[number] - {number}:
                yield from (each for name, each in self._constructors[base].items() if name not in hidden)
                yield from self._inherited_constructors(base, hidden)

    def _add_site(self, site: Row) -> None:
        caller = site["path"] if site["caller"] is None else self.unit(site["caller"])
        for accepted in {caller, self.unit(site["header_of"])} if "header_of" in site else {caller}:
            self.sites[accepted, site["name"]].append(site)
            for target in map(self.unit, site["targets"] or ()):
                self.pairs.add((caller, target))
                self.found_by[accepted, target].add((caller, target))
                for constructor in self._inherited_constructors(target):
                    self.found_by_inherited[accepted, constructor].add((caller, target))

    def unit(self, number: int) -> int:
        row = self.definitions[number]
        return self._first_overload[row["owner"] if self._is_constructor(row) else number]

    def match(self, node: Row) -> int | None:
        """The definition with a node's path, kind and name whose lines overlap the node's most exactly."""
        start, end = node["start_line"], node["end_line"]
        distances = [
            (min(abs(start - row["start"]), abs(start - row["line"])) + abs(end - row["end"]), row["id"])
            for row in self._in_file[node["path"]]
            if (row["kind"], row["name"]) == (node["label"].lower(), node["name"])
            if start <= row["end"] and row["start"] <= end
        ]
        return self._first_overload[min(distances)[1]] if distances else None

    def caller(self, node: Row) -> Unit:
        """A node that the compiler has no definition for counts as the code around it."""
        if (number := self.match(node)) is not None:
            return self.unit(number)
        start, end = node["start_line"], node["end_line"]
        around = [row for row in self._in_file[node["path"]] if row["start"] <= start and end <= row["end"]]
        if node["label"] == "Module" or not around:
            return str(node["path"])
        return self.unit(min(around, key=lambda row: (row["end"] - row["start"], -row["id"]))["id"])

    def describe(self, unit: Unit) -> str:
        return unit if isinstance(unit, str) else "{name} ({path}:{line})".format_map(self.definitions[unit])


class Score(NamedTuple):
    found: set[Pair]
    wrong: set[Pair]
    """The caller has calls of that name, and the compiler bound them all to something else."""
    unjudged: set[Pair]
    """The compiler could not bind some call of that name, or saw none."""


def score(truth: Truth, nodes: dict[str, Row], edges: list[Row]) -> Score:
    found, right, wrong, unjudged = set(), set(), set(), set()
    for edge in edges:
        source, target = nodes[edge["from"]], nodes[edge["to"]]
        paths = {source.get("path"), target.get("path")}
        if edge["label"] not in ("CALLS", "INSTANTIATES") or not paths <= truth.files:
            continue
        caller, callee = truth.caller(source), truth.match(target)
        pair = caller, target["id"] if callee is None else truth.unit(callee)
        names = {target["name"], truth.definitions.get(pair[1], target)["name"]}
        sites = [site for name in names for site in truth.sites[caller, name]]
        if credited := truth.found_by.get(pair, set()) | truth.found_by_inherited[caller, callee]:
            found |= credited
            right.add(pair)
        elif any((caller, base) in truth.found_by for base in reachable(truth.overridden, callee)):
            continue  # An override of what the compiler bound may run, so it is neither right nor wrong.
        elif sites and all(site["targets"] is not None for site in sites):
            wrong.add(pair)
        else:
            unjudged.add(pair)
    return Score(found, wrong - right, unjudged - right - wrong)


def main() -> None:
    names, list_misses = chosen(__doc__, [name for name, entry in CORPORA.items() if "compiler" in entry])
    for name in names:
        truth = Truth(read_rows(DATA / f"{name}.truth.jsonl.gz"))
        found, wrong, unjudged = score(truth, *graph_of(name))
        precision, recall = len(found) / (len(found) + len(wrong)), len(found) / len(truth.pairs)
        figures = f"precision {precision:.1%}, recall {recall:.1%}, {len(unjudged)} unjudged"
        report(title(name), f"{len(truth.pairs)} pairs, {figures}")
        if list_misses:
            for verdict, pairs in (("missing", truth.pairs - found), ("wrong", wrong)):
                for call in sorted(" -> ".join(map(truth.describe, pair)) for pair in pairs):
                    print(f"  {verdict}: {call}")


if __name__ == "__main__":
    main()

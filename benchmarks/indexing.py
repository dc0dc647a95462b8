"""Indexing and one-shot commands on Django, in bare parses, beside the peers that are installed.

Set CODEWITNESS_GRAPH_URL to measure on Neo4j. `--codegraph` and `--code-graph-rag` name those tools' commands.
"""

from __future__ import annotations

import argparse
import compileall
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from benchmarks.common import CODEWITNESS, DJANGO, FLASK, Cost, bare_parse, corpus, measure, report
from codewitness import Codewitness

QUESTION = "who calls get_object_or_404?"
_EDITED = "django/utils/text.py"
_NO_TELEMETRY = {"DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0"}


class Run:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.root = Path(shutil.copytree(corpus(DJANGO), scratch / "django"))
        self.unit = bare_parse(self.root)
        self._edits = 0
        report("A bare parse", f"{self.unit:.2f} s")

    def show(self, name: str, *costs: Cost, memory: bool = False) -> None:
        seconds = statistics.median(cost.seconds for cost in costs)
        peak = f", {max(cost.peak_mb for cost in costs):.0f} MB" if memory else ""
        report(name, f"{seconds / self.unit:.2f} bare parses ({seconds:.2f} s{peak})")

    def after_edits(self, reindex: Callable[[], Cost]) -> list[Cost]:
        """Each edit adds one line, with a call, inside a function."""
        costs = []
        for _ in range(3):
            self._edits += 1
            file, anchor = self.root / _EDITED, "    value = str(value)\n"
            assert anchor in file.read_text()
            file.write_text(file.read_text().replace(anchor, f"{anchor}    capfirst('{self._edits}')\n", 1))
            costs.append(reindex())
        return costs

    def codewitness(self, home: str, *arguments: object) -> Cost:
        return measure([*CODEWITNESS, *arguments], {"CODEWITNESS_HOME": str(self.scratch / home)})


def timed(work: Callable[[], object]) -> Cost:
    start = time.perf_counter()
    work()
    return Cost(time.perf_counter() - start, 0)


def ours(run: Run) -> None:
    def thrice(*arguments: object) -> list[Cost]:
        return [run.codewitness("home", *arguments) for _ in range(3)]

    index = "index", run.root, "--no-vectors"
    run.show(
        "Cold index to the first answer", run.codewitness("home", "ask", QUESTION, "--repo", run.root), memory=True
    )
    run.show("Reindex with nothing changed", *thrice(*index))
    run.show("Reindex after a one-line edit", *run.after_edits(lambda: run.codewitness("home", *index)))
    run.show("ask, whole process", *thrice("ask", QUESTION))
    run.show("--help", *thrice("--help"))
    with Codewitness(home=run.scratch / "home") as witness:
        run.show("The same edit in a running process", *run.after_edits(lambda: timed(lambda: witness.index(run.root))))
        run.show("Nothing changed, in a running process", timed(lambda: witness.index(run.root)))
        (top,) = witness.analyse("most_called", limit=1).rows
        symbol = f"{top['path']}:{top['start_line']}"
        for name, work in (
            (f"Blast radius of {top['name']}", lambda: witness.analyse("blast_radius", symbol=symbol, depth=5)),
            ("Dead code", lambda: witness.analyse("dead_code")),
        ):
            run.show(f"{name}, first on this commit", timed(work))
            run.show(f"{name}, again", timed(work))
        witness.delete("django")
    flask = run.codewitness("flask-home", "ask", "who calls get_debug_flag?", "--repo", corpus(FLASK))
    run.show("A first ask --repo on flask", flask)


def tenfold(run: Run) -> None:
    """Ten copies, each under its own package name so that no import crosses to another."""
    for copy in range(10):
        for file in run.root.rglob("*.py"):
            renamed = str(file.relative_to(run.root)).replace("django", f"django{copy}")
            target = run.scratch / "tenfold" / f"copy{copy}" / renamed
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file.read_bytes().replace(b"django", b"django%d" % copy))
    cost = run.codewitness("tenfold-home", "index", run.scratch / "tenfold", "--no-vectors")
    run.show("Ten times Django", cost, memory=True)


def codegraph(run: Run, command: str) -> None:
    run.show("codegraph: cold index", measure([command, "init", run.root], _NO_TELEMETRY), memory=True)
    run.show("codegraph: one-line edit", *run.after_edits(lambda: measure([command, "sync", run.root], _NO_TELEMETRY)))


def code_graph_rag(run: Run, command: str) -> None:
    """Its offline index, which writes a file and loads no database."""
    arguments = [command, "index", "--repo-path", run.root, "-o", run.scratch / "code-graph-rag"]
    run.show("code-graph-rag: cold index", measure(arguments, _NO_TELEMETRY, run.scratch), memory=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--codegraph", metavar="COMMAND")
    parser.add_argument("--code-graph-rag", metavar="COMMAND")
    parser.add_argument("--tenfold", action="store_true", help="also index ten times Django")
    options = parser.parse_args()
    # As an installer does. A checkout that may not write bytecode would compile itself in every process.
    for package in ("codewitness", "codewitness_cli"):
        compileall.compile_dir(Path(import_module(package).__path__[0]), quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(Path(scratch))
        ours(run)
        if options.codegraph:
            codegraph(run, options.codegraph)
        if options.tenfold:
            tenfold(run)
        if options.code_graph_rag:
            code_graph_rag(run, options.code_graph_rag)


if __name__ == "__main__":
    main()

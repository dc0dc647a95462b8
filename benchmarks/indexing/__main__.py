"""The time of codewitness over that of codegraph, with the seconds and the peak memory of each.

Set CODEWITNESS_GRAPH_URL to measure on Neo4j.
"""

from __future__ import annotations

import argparse
import compileall
import tempfile
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from operator import attrgetter
from pathlib import Path

from benchmarks.common import Cost, report
from benchmarks.indexing import corpora
from benchmarks.indexing.tools import Costs, Tools, index

_TURNS = range(3)
_RATIO = attrgetter("ratio")


def median(measured: Iterable[Costs]) -> Costs:
    ordered = sorted(measured, key=_RATIO)
    return ordered[len(ordered) // 2]


def measure_corpus(language: str, tools: Tools) -> Cost:
    """Gives the cost of our cold index."""
    cold = tools.index()
    report(f"{language}: cold index", str(cold))
    report(f"{language}: nothing changed", str(median(tools.update(lambda root: None) for _ in _TURNS)))
    for addition in corpora.ADDITIONS[language]:
        updates = (tools.update(partial(addition.apply, number=turn)) for turn in _TURNS)
        report(f"{language}: {addition.name}", str(median(updates)))
    if language == "python":
        report("python: who calls a function", str(median(tools.callers("get_object_or_404") for _ in _TURNS)))
    return cold.ours


def measure_tenfold(root: Path, django: Cost) -> None:
    corpora.copy_tenfold_django(root)
    cost = index(root)
    times = cost.seconds / django.seconds
    report("Ten times Django, over Django", f"{times:.1f} ({cost.seconds:.0f} s, {cost.peak_mb:.0f} MB)")


def measure_commits(root: Path, count: int, codegraph: str) -> None:
    """The last commits of the checked-out branch, one after the other. A merge counts as one."""

    def check_out(commit: str, folder: Path) -> None:
        corpora.git(folder, "checkout", "--quiet", commit)

    first, *commits = corpora.git(root, "rev-list", "--first-parent", "--reverse", f"-{count + 1}", "HEAD").split()
    check_out(first, root)
    tools = Tools(root, codegraph)
    tools.index()
    updates = {commit: tools.update(partial(check_out, commit)) for commit in commits}
    worst = max(updates, key=lambda commit: updates[commit].ratio)
    report(f"{len(updates)} commits: the median", str(median(updates.values())))
    report(f"{len(updates)} commits: the worst, {worst[:10]}", str(updates[worst]))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--codegraph", metavar="COMMAND", default="codegraph")
    parser.add_argument("--corpus", nargs="*", choices=corpora.ADDITIONS, default=list(corpora.ADDITIONS))
    parser.add_argument("--umami", metavar="REPOSITORY", default=corpora.UMAMI, help="the TypeScript corpus")
    parser.add_argument("--tenfold", action="store_true", help="also index ten times Django")
    parser.add_argument("--history", metavar="REPOSITORY", help="also update through this repository's last commits")
    parser.add_argument("--commits", metavar="COUNT", type=int, default=50)
    options = parser.parse_args()
    if options.tenfold and "python" not in options.corpus:
        parser.error("--tenfold is compared with the python corpus, so --corpus must name it.")
    return options


def main() -> None:
    options = parse_options()
    # As an installer does. A checkout that may not write bytecode would compile itself in every process.
    for package in ("codewitness", "codewitness_cli"):
        compileall.compile_dir(Path(import_module(package).__path__[0]), quiet=1)
    copy_umami = partial(corpora.copy_umami, repository=options.umami)
    copiers = {"python": corpora.copy_django, "go": corpora.copy_go, "typescript": copy_umami}
    for language in options.corpus:
        with tempfile.TemporaryDirectory() as scratch:
            copiers[language](root := Path(scratch) / language)
            cold = measure_corpus(language, Tools(root, options.codegraph))
            if options.tenfold and language == "python":
                measure_tenfold(Path(scratch) / "tenfold", cold)
    if options.history:
        with tempfile.TemporaryDirectory() as scratch:
            corpora.clone(options.history, root := Path(scratch) / "history")
            measure_commits(root, options.commits, options.codegraph)


if __name__ == "__main__":
    main()

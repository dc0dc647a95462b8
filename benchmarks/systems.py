"""A blast radius over many small repositories, joined by a library, HTTP requests and topics.

Making a graph for each takes most of a first run, so they are kept for the next.
"""

from __future__ import annotations

import argparse
import statistics
import time
from pathlib import Path

from benchmarks.common import CACHE, CODEWITNESS, measure, report
from codewitness import Codewitness
from tests.support import write_tree

LIBRARY = """
    --- pyproject.toml
    [project]
    name = "money"
    --- money/__init__.py
    def round_cents(amount): ...
    def format_price(amount): ...
"""
SERVICE = """
    --- requirements.txt
    flask
    money
    --- app.py
    import money, redis, requests
    from flask import Flask
    app = Flask(__name__)
    @app.get("/totals/<id>")
    def total_{number}(id):
        requests.get(f"http://service-{upstream}/totals/{{id}}")
        return money.{used}(id)
    def announce(): redis.Redis().publish("totals.{number}", "")
    def listen(): redis.Redis().pubsub().subscribe("totals.{upstream}")
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repositories", type=int, default=200)
    count = parser.parse_args().repositories
    root = CACHE / f"systems-{count}"
    (root / "service-1" / "more.py").unlink(missing_ok=True)
    with Codewitness(home=root / "home", embeddings=False) as witness:
        witness.index(write_tree(root / "money", LIBRARY))
        for number in range(1, count):
            used = "round_cents" if number % 20 == 0 else "format_price"
            text = SERVICE.format(number=number, upstream=number // 2, used=used)
            witness.index(write_tree(root / f"service-{number}", text))
        for analysis in ("blast_radius", "callers"):
            for symbol in ("round_cents", "format_price"):
                _ask(witness, analysis, symbol)
        _push(witness, root)
    command = [*CODEWITNESS, "analysis", "blast_radius", "symbol=round_cents", "--all-projects"]
    cost = measure(command, {"CODEWITNESS_HOME": str(root / "home"), "CODEWITNESS_EMBEDDINGS": "false"})
    report("blast_radius of round_cents, as a one-shot command", f"{cost.seconds:.2f} s")
    report("Combined databases built", str(len(list((root / "home" / "graphs").glob("combined/*")))))


def _ask(witness: Codewitness, analysis: str, symbol: str) -> None:
    times = []
    for _ in range(4):
        start = time.perf_counter()
        record = witness.analyse(analysis, symbol=symbol, projects="*")
        times.append(time.perf_counter() - start)
    shown = len({row["project"] for row in record.rows})
    report(
        f"{analysis} of {symbol}",
        f"first {times[0]:.2f} s, then {statistics.median(times[1:]):.2f} s; {record.total} rows, shown from {shown}",
    )


def _push(witness: Codewitness, root: Path) -> None:
    before = {project.name: project.commit for project in witness.projects()}
    write_tree(root / "service-1", "--- more.py\nimport money\ndef more(): money.round_cents(1)\n")
    witness.index(root / "service-1")
    changed = [project.name for project in witness.projects() if project.commit != before[project.name]]
    start = time.perf_counter()
    witness.analyse("blast_radius", symbol="round_cents", projects="*")
    report(
        "After a change to one", f"{len(changed)} reindexed; the next answer took {time.perf_counter() - start:.2f} s"
    )


if __name__ == "__main__":
    main()

"""How well `tests` names the test files that really run a function, by per-test coverage of flask's own suite."""

from __future__ import annotations

import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from benchmarks.common import CACHE, FLASK, corpus, report
from codewitness import Codewitness, analyses

FLASK_TEST_REQUIREMENTS = (
    "pytest==8.3.3 pytest-cov werkzeug==3.1.3 jinja2==3.1.4 itsdangerous==2.2.0 click==8.1.7 blinker==1.9.0 "
    "asgiref==3.8.1 python-dotenv==1.0.1"
)
_FUNCTIONS = """MATCH (f:Function) WHERE f.path STARTS WITH 'src/'
RETURN f.name AS name, f.path AS path, f.start_line AS first, f.end_line AS last"""


def coverage_file() -> Path:
    """Runs flask's suite once, in an environment of its own."""
    folder = CACHE / "flask-coverage"
    if not (folder / ".coverage").exists():
        shutil.copytree(corpus(FLASK), folder, dirs_exist_ok=True)
        subprocess.run(["uv", "venv", "--quiet", "--clear", "env"], cwd=folder, check=True)
        install = ["uv", "pip", "install", "--quiet", "--python", "env", "-e", ".", *FLASK_TEST_REQUIREMENTS.split()]
        subprocess.run(install, cwd=folder, check=True)
        options = ["-q", "-W", "ignore", "--cov=src/flask", "--cov-context=test", "--cov-report="]
        subprocess.run([folder / "env" / "bin" / "pytest", *options], cwd=folder, check=True)
    return folder / ".coverage"


def files_that_ran() -> dict[tuple[str, int], set[str]]:
    """For each function, by its path and first line, the test files that entered it."""
    # Coverage records entering a function as an arc from the negative of its first line.
    query = """SELECT file.path, -arc.fromno, context.context FROM arc JOIN file ON file.id = arc.file_id
        JOIN context ON context.id = arc.context_id WHERE arc.fromno < 0 AND context.context <> ''"""
    ran: dict[tuple[str, int], set[str]] = defaultdict(set)
    with closing(sqlite3.connect(coverage_file())) as database:
        for path, line, test in database.execute(query):
            ran["src/" + path.rpartition("/src/")[2], line].add(test.partition("::")[0])
    return ran


def main() -> None:
    ran = files_that_ran()
    functions = wanted = right = named = whole = 0
    verbose = "-v" in sys.argv
    with tempfile.TemporaryDirectory() as home, Codewitness(home=home) as witness:
        witness.index(corpus(FLASK), project="flask")
        with witness.session() as session:
            for function in session.query(_FUNCTIONS):
                if truth := ran.get((function["path"], function["first"])):
                    answer = analyses.run(session, "tests", {"symbol": f"{function['path']}:{function['first']}"})
                    # The examples have suites of their own, which are not run.
                    ours = {row["path"] for row in answer.rows if row["path"].startswith("tests/")}
                    if verbose and truth - ours:
                        print(f"{len(truth - ours)} missed: {function}")
                    functions, whole = functions + 1, whole + (truth <= ours)
                    wanted, right, named = wanted + len(truth), right + len(truth & ours), named + len(ours)
    report("Functions that some test runs", str(functions))
    report("Test files named, of those that run the function", f"{right} of {wanted} ({right / wanted:.1%})")
    report("Test files named needlessly", f"{named - right} of {named} ({1 - right / named:.1%})")
    report("Functions with all their test files named", f"{whole} ({whole / functions:.1%})")


if __name__ == "__main__":
    main()

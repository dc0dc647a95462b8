"""Whether `review --tests` names every test file that a broken function fails, and how much of the suite it names.

Each function is broken by making it raise at once. A miss can only be among the files that were not chosen, so only
those are run, unless `--whole` is given.
"""

from __future__ import annotations

import argparse
import ast
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import CACHE, FLASK, corpus, report
from benchmarks.reach import FLASK_TEST_REQUIREMENTS
from codewitness import Codewitness

_HEALTHCHECKS, _HEALTHCHECKS_TAG = "https://github.com/healthchecks/healthchecks", "v3.9"
_DJANGO_SETTINGS = """from hc.settings import *
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
BLOCKING_EMAILS, EMAIL_HOST = True, "example.org"
"""
"""What healthchecks' own test runner sets."""
_IDENTITY = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "commit.gpgsign=false")
_COLLECTED = re.compile(r"^(\S+?\.py)::", re.MULTILINE)
_FAILED = re.compile(r"^(?:FAILED|ERROR) (\S+?\.py)", re.MULTILINE)
_SOME_FAILED = 1


class Subject(NamedTuple):
    distribution: str | None
    code: str
    tests: str
    requirements: str
    pytest_options: str = ""


_SUBJECTS = {
    "flask": Subject(FLASK, "src", "tests", f". {FLASK_TEST_REQUIREMENTS}"),
    "healthchecks": Subject(
        None, "hc", "hc", "-r requirements.txt pytest==8.3.3 pytest-django==4.9.0", "--ds=runner_settings"
    ),
    "oauthlib": Subject(
        "oauthlib==3.2.2", "oauthlib", "tests", "pytest==8.3.3 blinker==1.9.0 cryptography==43.0.3 pyjwt==2.9.0"
    ),
}


class Function(NamedTuple):
    path: str
    name: str
    line: int
    """That of its first statement after any docstring."""
    indent: int


def functions_in(folder: Path, root: Path) -> Iterator[Function]:
    for file in sorted(folder.rglob("*.py")):
        path = file.relative_to(root).as_posix()
        if "/test" in path.replace("/testing.py", "") or "/migrations/" in path:
            continue
        lines = file.read_text().split("\n")
        for node in ast.walk(ast.parse("\n".join(lines))):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                body = node.body[1:] if ast.get_docstring(node) else node.body
                if body and not lines[body[0].lineno - 1][: body[0].col_offset].strip():
                    first = min(each.lineno for each in (body[0], *getattr(body[0], "decorator_list", ())))
                    yield Function(path, node.name, first, body[0].col_offset)


def insert(root: Path, function: Function, statement: str) -> None:
    lines = (root / function.path).read_text().split("\n")
    lines.insert(function.line - 1, " " * function.indent + statement)
    (root / function.path).write_text("\n".join(lines))


def git(folder: Path, *arguments: str) -> None:
    subprocess.run(["git", "-C", folder, *_IDENTITY, *arguments], check=True, capture_output=True)


def commit_all(folder: Path) -> None:
    for command in ("init --initial-branch main", "add --all --force", "commit -m Start"):
        git(folder, *command.split())


def source_of(subject: Subject, healthchecks: str) -> Path:
    if subject.distribution:
        return corpus(subject.distribution)
    folder = CACHE / f"healthchecks-{_HEALTHCHECKS_TAG}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        git(CACHE, "clone", "--branch", _HEALTHCHECKS_TAG, healthchecks, str(folder))
        shutil.rmtree(folder / ".git")
    return folder


class Suite:
    """Runs a repository's tests on its working tree."""

    def __init__(self, subject: Subject, repository: Path, environment: Path) -> None:
        self._subject, self._repository, self._environment = subject, repository, environment
        subprocess.run(["uv", "venv", "--quiet", environment], check=True)
        install = ["uv", "pip", "install", "--quiet", "--python", str(environment), *subject.requirements.split()]
        subprocess.run(install, cwd=repository, check=True)
        (environment / "runner_settings.py").write_text(_DJANGO_SETTINGS)

    def files(self) -> set[str]:
        return set(_COLLECTED.findall(self._pytest("--collect-only", "--verbosity=-1", self._subject.tests).stdout))

    def failing(self, files: set[str]) -> set[str]:
        if not files:
            return set()
        run = self._pytest("-rfE", "--continue-on-collection-errors", *sorted(files))
        if run.returncode == 0:
            return set()
        named = set(_FAILED.findall(run.stdout))
        # Otherwise pytest could not even start.
        return named if named and run.returncode == _SOME_FAILED else files

    def _pytest(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        options = ["--tb=no", "-W", "ignore", *self._subject.pytest_options.split(), *arguments]
        command = [str(self._environment / "bin/python"), "-m", "pytest", *options]
        # The working tree comes before the installed copy, which is there for its metadata.
        folders = (self._repository / "src", self._repository, self._environment)
        variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
        return subprocess.run(command, cwd=self._repository, env=variables, capture_output=True, text=True)


def measure(name: str, options: argparse.Namespace, scratch: Path) -> None:
    subject = _SUBJECTS[name]
    repository = Path(shutil.copytree(source_of(subject, options.healthchecks), scratch / name))
    commit_all(repository)
    functions = list(functions_in(repository / subject.code, repository))
    with Codewitness(home=scratch / "home", embeddings=False, query_timeout=120) as witness:
        witness.index(repository)
        suite = Suite(subject, repository, scratch / "environment")
        files = suite.files()
        passing = files - suite.failing(files)
        report(f"{name}: test files that pass unbroken", f"{len(passing)} of {len(files)}")
        if not passing:
            raise SystemExit(f"The suite of {name} does not run here.")
        missed, failed, shares = 0, 0, []
        for function in random.Random(options.seed).sample(functions, options.functions):
            insert(repository, function, "raise RuntimeError('broken')")
            git(repository, "commit", "-m", "Break a function", function.path)
            record = witness.analyse("review", base="HEAD~1", head="HEAD", tests=True, limit="all")
            chosen = files.intersection(row["path"] for row in record.rows)
            failing = suite.failing(passing if options.whole else passing - chosen)
            git(repository, "reset", "--hard", "HEAD~1")
            missed, failed = missed + len(failing - chosen), failed + len(failing)
            shares.append(len(chosen) / len(files))
            if options.verbose:
                print(function.path, function.name, len(chosen), sorted(failing - chosen), flush=True)
    report("Failing test files that were missed", f"{missed} of {failed}" if options.whole else str(missed))
    report("Share of the suite chosen: mean, median", f"{statistics.mean(shares):.0%}, {statistics.median(shares):.0%}")
    report("Breaks for which every file was chosen", f"{shares.count(1)} of {len(shares)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(_SUBJECTS))
    parser.add_argument("--functions", type=int, default=50)
    parser.add_argument("--whole", action="store_true", help="Run the chosen files too, to count all that fail.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--healthchecks", default=_HEALTHCHECKS, help="Where to clone it from.")
    parser.add_argument("-v", "--verbose", action="store_true")
    options = parser.parse_args()
    for name in [options.only] if options.only else _SUBJECTS:
        with tempfile.TemporaryDirectory() as scratch:
            measure(name, options, Path(scratch))


if __name__ == "__main__":
    main()

"""Whether `review --tests` names every test file that a broken function would fail, and how much of the suite it names.

One run of a project's suite tells which test files enter each function. A function is broken by making it raise at
once, so only those files can fail. The first few are also really broken, and the suite is run again for each.
"""

from __future__ import annotations

import argparse
import ast
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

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


class Subject(NamedTuple):
    code: str
    tests: str
    requirements: str
    pytest_options: str = ""


_SUBJECTS = {
    "flask": Subject("src", "tests", f"-e . {FLASK_TEST_REQUIREMENTS}"),
    "healthchecks": Subject(
        "hc", "hc", "-r requirements.txt pytest==8.3.3 pytest-django==4.9.0", "--ds=probe_settings"
    ),
}


class Function(NamedTuple):
    path: str
    name: str
    line: int
    """That of its first statement after any docstring."""
    indent: int

    @property
    def id(self) -> str:
        return f"{self.path}:{self.line}"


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


def source_of(name: str, healthchecks: str) -> Path:
    if name == "flask":
        return corpus(FLASK)
    folder = CACHE / f"healthchecks-{_HEALTHCHECKS_TAG}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        git(CACHE, "clone", "--branch", _HEALTHCHECKS_TAG, healthchecks, str(folder))
        shutil.rmtree(folder / ".git")
    return folder


class Suite:
    """A copy of a project in which every function tells the probe that it was entered. Its runs are kept."""

    def __init__(self, name: str, source: Path, functions: list[Function]) -> None:
        self._subject, self._folder = _SUBJECTS[name], CACHE / f"{name}-probed"
        if (self._folder / "selection_probe.py").exists():
            return
        shutil.copytree(source, self._folder, dirs_exist_ok=True)
        for function in sorted(functions, key=lambda each: -each.line):
            insert(self._folder, function, f"__import__('selection_probe').enter({function.id!r})")
        (self._folder / "probe_settings.py").write_text(_DJANGO_SETTINGS)
        subprocess.run(["uv", "venv", "--quiet", "--clear", "env"], cwd=self._folder, check=True)
        install = ["uv", "pip", "install", "--quiet", "--python", "env", *self._subject.requirements.split()]
        subprocess.run(install, cwd=self._folder, check=True)
        shutil.copy(Path(__file__).with_name("selection_probe.py"), self._folder)

    def run(self, broken: str = "") -> dict[str, Any]:
        output = self._folder / f"run-{broken.replace('/', '-')}.json"
        if not output.exists():
            options = ["-q", "--tb=no", "-W", "ignore", "--continue-on-collection-errors", "-p", "selection_probe"]
            command = ["env/bin/python", "-m", "pytest", *options, *self._subject.pytest_options.split()]
            variables = {"PROBE_OUTPUT": str(output), "PROBE_BROKEN": broken, "PYTHONPATH": str(self._folder)}
            subprocess.run(
                [*command, self._subject.tests], cwd=self._folder, env=os.environ | variables, capture_output=True
            )
        # With no output, pytest could not even start, so every file fails.
        return (
            dict(json.loads(output.read_text())) if broken == "" or output.exists() else {"failed": self.run()["files"]}
        )


def chosen_for(witness: Codewitness, repository: Path, function: Function) -> set[str]:
    insert(repository, function, "raise RuntimeError('broken')")
    git(repository, "commit", "-am", "Break a function")
    record = witness.analyse("review", base="HEAD~1", head="HEAD", tests=True, limit="all")
    git(repository, "reset", "--hard", "HEAD~1")
    return {row["path"] for row in record.rows}


def measure(name: str, options: argparse.Namespace, scratch: Path) -> None:
    source = source_of(name, options.healthchecks)
    functions = list(functions_in(source / _SUBJECTS[name].code, source))
    suite = Suite(name, source, functions)
    traced = suite.run()
    files, failing_anyway = set(traced["files"]), set(traced["failed"])
    entered = [each for each in functions if each.id in traced["entered"]]
    sample = random.Random(options.seed).sample(entered, options.functions)

    repository = Path(shutil.copytree(source, scratch / name))
    commit_all(repository)
    needed = missed = really_failed = really_missed = 0
    shares = []
    with Codewitness(home=scratch / "home", embeddings=False, query_timeout=120) as witness:
        witness.index(repository)
        for number, function in enumerate(sample):
            chosen = chosen_for(witness, repository, function) & files
            entering = set(traced["entered"][function.id])
            # What runs while modules are loaded belongs to no one file, so only a real run tells what it fails.
            if number < options.confirm or ("" in entering and chosen != files):
                failed = set(suite.run(function.id)["failed"]) - failing_anyway
                really_failed, really_missed = really_failed + len(failed), really_missed + len(failed - chosen)
                entering |= failed
            entering &= files
            needed, missed = needed + len(entering), missed + len(entering - chosen)
            shares.append(len(chosen) / len(files))
            if options.verbose:
                print(function.id, function.name, len(entering), len(chosen), sorted(entering - chosen)[:3], flush=True)
    report(f"{name}: test files, and those that fail unbroken", f"{len(files)}, {len(failing_anyway)}")
    report("Functions broken, of those that the suite enters", f"{len(sample)} of {len(entered)}")
    report("Test files missed, of those that enter the function", f"{missed} of {needed}")
    report("Test files missed, of those that failed in real runs", f"{really_missed} of {really_failed}")
    report("Share of the suite that enters the function, mean", f"{needed / len(files) / len(sample):.0%}")
    report("Share chosen: mean, median", f"{statistics.mean(shares):.0%}, {statistics.median(shares):.0%}")
    report("Functions for which every file was chosen", str(shares.count(1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(_SUBJECTS))
    parser.add_argument("--functions", type=int, default=50)
    parser.add_argument("--confirm", type=int, default=3, help="How many of them to break in a real run.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--healthchecks", default=_HEALTHCHECKS, help="Where to clone it from.")
    parser.add_argument("-v", "--verbose", action="store_true")
    options = parser.parse_args()
    for name in [options.only] if options.only else _SUBJECTS:
        with tempfile.TemporaryDirectory() as scratch:
            measure(name, options, Path(scratch))


if __name__ == "__main__":
    main()

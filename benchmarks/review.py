"""Reviewing a branch that edits ten files of an indexed Django, as a share of its cold index."""

from __future__ import annotations

import random
import shutil
import tempfile
from pathlib import Path

from benchmarks.common import CODEWITNESS, DJANGO, corpus, measure, report
from benchmarks.selection import commit_all, functions_in, git, insert

_FILES = 10


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(corpus(DJANGO), Path(scratch) / "django"))
        commit_all(root)
        variables = {"CODEWITNESS_HOME": f"{scratch}/home", "CODEWITNESS_EMBEDDINGS": "false"}
        cold = measure([*CODEWITNESS, "index", root], variables).seconds
        report("Cold index", f"{cold:.1f} s")

        last_in_file = {each.path: each for each in functions_in(root / "django", root)}
        git(root, "checkout", "-b", "work")
        for function in random.Random(1).sample(list(last_in_file.values()), _FILES):
            insert(root, function, "print('entered')")
        git(root, "commit", "-am", "Edit ten files")
        for name, options in (("review, which indexes the branch", ()), ("review --tests, after it", ("--tests",))):
            seconds = measure([*CODEWITNESS, "review", "--repo", root, "--base", "main", *options], variables).seconds
            report(name, f"{seconds / cold:.0%} of the cold index ({seconds:.1f} s)")


if __name__ == "__main__":
    main()

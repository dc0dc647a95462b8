"""The projects that are indexed, and the edits that are made to them."""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import DJANGO, corpus

UMAMI = "https://github.com/umami-software/umami"
_UMAMI_COMMIT = "c0ea3aefbee7a3429ee2f824b06dc4a9dbe0b7e1"
_GO_PACKAGES = ("net", "crypto", "go", "runtime", "encoding", "os", "syscall")


class Addition(NamedTuple):
    """Text for the end of a file, which need not exist. NUMBER, in either, is another one each time."""

    name: str
    path: str
    text: str

    def apply(self, root: Path, number: int) -> None:
        with (root / self.path.replace("NUMBER", str(number))).open("a") as file:
            file.write(self.text.replace("NUMBER", str(number)))


ADDITIONS = {
    "python": (
        Addition("add a function", "django/utils/text.py", "\n\ndef addedNUMBER(text):\n    return capfirst(text)\n"),
        Addition(
            "add a file",
            "django/utils/addedNUMBER.py",
            "from django.utils.text import capfirst\n\n\ndef titleNUMBER(text):\n    return capfirst(text)\n",
        ),
        Addition(
            "add a function that passes an object",
            "django/utils/text.py",
            "\n\ndef passingNUMBER(text):\n    return capfirst(Truncator(text))\n",
        ),
    ),
    "go": (
        Addition(
            "add a function", "net/url/url.go", "\nfunc AddedNUMBER(text string) string { return QueryEscape(text) }\n"
        ),
        Addition(
            "add a file",
            "net/url/addedNUMBER.go",
            "package url\n\nfunc EscapeNUMBER(text string) string { return QueryEscape(text) }\n",
        ),
    ),
    "typescript": (
        Addition(
            "add a function",
            "src/lib/format.ts",
            "\nexport function addedNUMBER(value: number) {\n  return formatTime(value);\n}\n",
        ),
        Addition(
            "add a file",
            "src/lib/addedNUMBER.ts",
            "import { formatTime } from './format';\n\nexport const timeNUMBER = (n: number) => formatTime(n);\n",
        ),
    ),
}


def copy_django(target: Path) -> None:
    shutil.copytree(corpus(DJANGO), target)


def copy_go(target: Path) -> None:
    """Seven packages of the installed standard library."""
    source = Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip()) / "src"
    for package in _GO_PACKAGES:
        shutil.copytree(source / package, target / package, copy_function=shutil.copyfile)


def copy_umami(target: Path, repository: str) -> None:
    clone(repository, target)
    git(target, "checkout", "--quiet", _UMAMI_COMMIT)


def copy_tenfold_django(target: Path) -> None:
    """Ten copies, each under its own package name so that no import crosses to another."""
    source = corpus(DJANGO)
    for copy in range(10):
        for file in source.rglob("*.py"):
            renamed = target / f"copy{copy}" / str(file.relative_to(source)).replace("django", f"django{copy}")
            renamed.parent.mkdir(parents=True, exist_ok=True)
            renamed.write_bytes(file.read_bytes().replace(b"django", b"django%d" % copy))


def clone(repository: str, target: Path) -> None:
    subprocess.run(["git", "clone", "--quiet", "--", repository, target], check=True)


def git(folder: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", folder, *arguments], text=True)

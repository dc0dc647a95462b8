"""The projects of `data/corpora.toml`, and the data files that say what is true of them."""

from __future__ import annotations

import argparse
import gzip
import json
import shlex
import subprocess
import tempfile
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.common import CACHE, corpus
from codewitness import Codewitness

Row = dict[str, Any]

DATA = Path(__file__).with_name("data")
CORPORA = tomllib.loads((DATA / "corpora.toml").read_text(encoding="utf-8"))


def read_rows(file: Path) -> list[Row]:
    content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    return [json.loads(line) for line in content.splitlines()]


def chosen(description: str | None, available: Collection[str]) -> tuple[list[str], bool]:
    """The corpora that the command line names, or else all that are available, and whether it asks for the misses."""
    names = [name for name in CORPORA if name in available]
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--misses", action="store_true", help="list what was missing or wrong")
    arguments = parser.parse_args()
    return arguments.only, arguments.misses


def title(name: str) -> str:
    return f"{name} (held out)" if CORPORA[name].get("held_out") else name


def source_of(name: str) -> Path:
    """A corpus's folder, downloaded once. Copy it before changing it."""
    entry = CORPORA[name]
    if "pip" in entry:
        return corpus(entry["pip"])
    folder = CACHE / name
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            command = entry.get("fetch") or _checkout(entry["git"], entry["commit"])
            subprocess.run(command, shell=True, cwd=scratch, stdout=subprocess.DEVNULL, check=True)
            Path(scratch, entry.get("root", "source")).rename(folder)
    return folder


def _checkout(url: str, commit: str) -> str:
    fetch = f"git fetch -q --depth 1 {shlex.join([url, commit])}"
    return f"git init -q && {fetch} && mkdir source && git --work-tree=source checkout -q FETCH_HEAD"


@contextmanager
def indexed(root: Path, *, vectors: bool = False) -> Iterator[Codewitness]:
    """A folder as the only project of a new data folder, with no language model."""
    with tempfile.TemporaryDirectory() as home, Codewitness(home=home, llm_model=None, embeddings=vectors) as witness:
        witness.index(root, project="corpus", vectors=vectors)
        yield witness


def graph_of(name: str) -> tuple[dict[str, Row], list[Row]]:
    """A corpus's nodes by their ids, and its edges."""
    with indexed(source_of(name)) as witness:
        rows = [json.loads(line) for line in witness.export()]
    return {row["id"]: row for row in rows if row["type"] == "node"}, [row for row in rows if row["type"] == "edge"]


def reachable(links: dict[Any, set[Any]], start: Any) -> set[Any]:
    """The start, and all that the links lead to from it."""
    found, waiting = set(), [start]
    while waiting:
        if (current := waiting.pop()) not in found:
            found.add(current)
            waiting += links.get(current, ())
    return found

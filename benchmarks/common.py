"""Corpora, and the measuring of a command."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

CACHE = platformdirs.user_cache_path("codewitness") / "benchmarks"
CODEWITNESS = [str(Path(sys.executable).with_name("codewitness"))]
DJANGO, FLASK = "django==5.2", "flask==3.1.0"


def corpus(requirement: str) -> Path:
    """A Python package's source distribution, downloaded once. Copy it before changing it."""
    folder = CACHE / requirement
    if not folder.exists():
        with tempfile.TemporaryDirectory() as scratch:
            options = ["--quiet", "--no-deps", "--no-binary", requirement.partition("=")[0], "--dest", scratch]
            subprocess.run(["uvx", "pip", "download", *options, requirement], check=True)
            with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
                archive.extractall(Path(scratch) / "unpacked", filter="data")
            CACHE.mkdir(parents=True, exist_ok=True)
            shutil.move(next((Path(scratch) / "unpacked").iterdir()), folder)
    return folder


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float
    """The most that the command and all its children held at once."""


def measure(command: Sequence[object], variables: Mapping[str, str], folder: Path | None = None) -> Cost:
    start, peak = time.perf_counter(), 0.0
    with tempfile.TemporaryFile() as output:
        arguments = [str(part) for part in command]
        process = subprocess.Popen(
            arguments, env=os.environ | variables, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        sampled_at = start
        while process.poll() is None:
            time.sleep(0.003)
            if time.perf_counter() - sampled_at > 0.05:
                peak, sampled_at = max(peak, resident_mb(process.pid)), time.perf_counter()
        seconds = time.perf_counter() - start
        if process.returncode:
            output.seek(0)
            sys.exit(f"{arguments} failed:\n{output.read().decode(errors='replace')[-2000:]}")
    return Cost(seconds, peak)


def resident_mb(pid: int) -> float:
    """The resident memory of a process and its descendants, on Linux. Shared pages count once for each."""
    total = 0.0
    with suppress(OSError):
        total += int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(resident_mb(int(child)) for child in children.read_text().split())
    return total


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]


def report(name: str, figure: str) -> None:
    print(f"{name:<58}{figure}", flush=True)

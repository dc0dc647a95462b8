"""A pytest plugin for `benchmarks.selection`, which has put a call of `enter` at the start of every function."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from pathlib import Path
from typing import Any

_BROKEN = os.environ.get("PROBE_BROKEN")
_running = [""]
"""The test file that runs now, which is empty while modules are loaded."""
_entered: dict[str, set[str]] = defaultdict(set)
_files: set[str] = set()
_failed: set[str] = set()


def enter(function: str) -> None:
    _entered[function].add(_running[0])
    if function == _BROKEN:
        raise RuntimeError("broken")


def pytest_runtest_logstart(nodeid: str) -> None:
    _running[0] = nodeid.partition("::")[0]
    _files.add(_running[0])


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed:
        _failed.add(report.nodeid.partition("::")[0])


def pytest_collectreport(report: Any) -> None:
    pytest_runtest_logreport(report)


def pytest_sessionfinish() -> None:
    outcome = {"entered": _entered, "files": _files, "failed": _failed}
    Path(os.environ["PROBE_OUTPUT"]).write_text(json.dumps(outcome, default=sorted))

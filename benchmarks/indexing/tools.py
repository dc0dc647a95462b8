"""codewitness and codegraph, each on its own copy of one project."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import CODEWITNESS, Cost, measure

_NO_TELEMETRY = {"DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0"}


class Costs(NamedTuple):
    ours: Cost
    peers: Cost

    @property
    def ratio(self) -> float:
        return self.ours.seconds / self.peers.seconds

    def __str__(self) -> str:
        ours, peers = (f"{cost.seconds:.2f} s, {cost.peak_mb:.0f} MB" for cost in self)
        return f"{self.ratio:.2f} ({ours}; codegraph {peers})"


class Tools:
    """Every measure is of a whole process, and the two tools take turns."""

    def __init__(self, root: Path, codegraph: str) -> None:
        self._root = root
        self._peers_root = Path(shutil.copytree(root, f"{root}-codegraph", symlinks=True))
        self._codegraph = codegraph

    def index(self) -> Costs:
        return Costs(index(self._root), self._peer("init", self._peers_root))

    def update(self, change: Callable[[Path], object]) -> Costs:
        change(self._root)
        change(self._peers_root)
        return Costs(index(self._root), self._peer("sync", self._peers_root))

    def callers(self, name: str) -> Costs:
        ours = _codewitness(self._root, "ask", f"who calls {name}?")
        return Costs(ours, self._peer("callers", name, "--path", self._peers_root))

    def _peer(self, *arguments: object) -> Cost:
        return measure([self._codegraph, *arguments], _NO_TELEMETRY)


def index(root: Path) -> Cost:
    return _codewitness(root, "index", root, "--no-vectors")


def _codewitness(root: Path, *arguments: object) -> Cost:
    return measure([*CODEWITNESS, *arguments], {"CODEWITNESS_HOME": f"{root}-home"})

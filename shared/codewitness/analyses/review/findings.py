"""One row of a review."""

from __future__ import annotations

from dataclasses import dataclass

from codewitness.analyses.cutting import Standing
from codewitness.analyses.hits import Hit, chain_of
from codewitness.analyses.symbols import Symbol
from codewitness.answer import Evidence
from codewitness.snapshot.comparison import RESOURCES, Revision
from codewitness.snapshot.traversal import Walk, describe

EDITS = ("removed", "renamed", "moved", "altered", "added")
_ORDER = ("violation", *EDITS, "route", "test", "affected")


@dataclass
class Finding:
    change: str
    revision: Revision
    """The one in which `symbol` has its lines."""
    symbol: Symbol
    vertex: int | None = None
    """None for what the graph does not hold, such as a data file."""
    way: tuple[Walk, int] | None = None
    """The walk that found it, which may be through the other revision, and its number there."""
    detail: str | None = None
    still_uses: str | None = None
    untested: bool = False
    rule: str | None = None
    at_lines: tuple[int, ...] = ()

    @classmethod
    def of(cls, change: str, revision: Revision, vertex: int, detail: str | None = None) -> Finding:
        return cls(change, revision, Symbol.from_vertex(revision.network, vertex), vertex, detail=detail)

    @classmethod
    def of_file(cls, change: str, revision: Revision, path: str, detail: str, package: str = "") -> Finding:
        name, kind = (package, "package") if package else (path.rpartition("/")[2], "file")
        symbol = Symbol("", revision.project, kind.capitalize(), name, package or path, kind, path)
        return cls(change, revision, symbol, detail=detail)

    @property
    def is_interface(self) -> bool:
        """Whether other code may rely on it by name: a route, topic, table or public symbol."""
        if self.vertex is None:
            return False
        vertex, owner = self.revision.vertex(self.vertex), self.revision.network.owner(self.vertex)
        is_local = owner is not None and self.revision.vertex(owner).label == "Function"
        return not (vertex.is_test or is_local) and (vertex.is_public or vertex.label in RESOURCES)

    @property
    def place(self) -> str:
        return f"{self.symbol.path}:{self.at_lines[0]}" if self.at_lines else self.symbol.place

    @property
    def is_central(self) -> bool:
        return self.change in ("violation", *EDITS) or bool(self.still_uses)

    def is_in(self, revision: Revision) -> bool:
        """Whether that revision's graph holds it and its whole chain."""
        has_chain_there = self.way is None or self.way[0].network is revision.network
        return self.vertex is not None and self.revision is revision and has_chain_there

    def rank(self) -> tuple[int, bool, int, str, int]:
        depth = self.way[0].depths[self.way[1]] if self.way else 0
        return (
            _ORDER.index(self.change),
            not self.still_uses,
            depth,
            self.symbol.path or "",
            self.symbol.start_line or 0,
        )

    def standing(self) -> Standing:
        """The tests to run are part of the answer, so they are not the first to be cut."""
        return Standing(self.symbol.project, group=self.symbol.path if self.change == "test" else self.change)

    def hit(self) -> Hit:
        network = self.way[0].network if self.way else self.revision.network
        way = self.way[0].way_to(self.way[1]) if self.way else []
        columns = {
            "change": self.change,
            "detail": self.detail,
            "is_interface": self.is_interface,
            "still_uses": self.still_uses,
            "untested": self.untested,
            "rule": self.rule,
            "at_lines": list(self.at_lines),
            "depth": len(way),
            "via": describe(network, way),
        }
        return Hit(self.symbol, columns, chain_of(network, way))

    def evidence(self) -> Evidence:
        symbol = self.symbol
        commit = self.revision.reader.snapshot(symbol.project).commit
        if symbol.start_line is None:
            return Evidence(symbol.project, commit)
        return Evidence(symbol.project, commit, symbol.path, symbol.start_line, symbol.end_line)

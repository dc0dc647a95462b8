"""What an index run reports."""

from __future__ import annotations

from collections.abc import Callable

import msgspec

from codewitness.graph.model import CallCounts

Progress = Callable[[str, int, int], None]
"""Takes a stage, the work done and the total. It may raise `LeaseLost` to stop the run."""


class SkippedFile(msgspec.Struct, frozen=True):
    path: str
    """A file, or a folder that was skipped whole."""
    reason: str


class IndexSummary(msgspec.Struct, frozen=True, kw_only=True):
    project: str
    commit: str
    previous_commit: str | None = None
    unchanged: bool = False
    """The published snapshot was already up to date."""
    files: int = 0
    """Source files in the graph."""
    parsed: int = 0
    """Those of them that this run had to parse."""
    symbols: int = 0
    """Classes, functions and variables."""
    languages: dict[str, int] = {}
    """Files, by language."""
    unread: dict[str, int] = {}
    """Files of code and templates that no parser reads, by suffix."""
    calls: CallCounts = msgspec.field(default_factory=CallCounts)
    skipped: list[SkippedFile] = []
    syntax_errors: list[str] = []
    """Files that were indexed apart from a piece that could not be parsed."""
    warnings: list[str] = []

"""The answer record, which the CLI, REST, the viewer and MCP all show."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import msgspec

from codewitness.errors import error_for

Row = dict[str, Any]
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
Outcome = Literal["answered", "ambiguous", "not_found", "unanswerable", "rejected"]
Route = Literal["analysis", "cypher", "search", "agent"]
Limit = int | Literal["all"]

ALL_ROWS = 1_000_000
"""The row limit that `all` stands for."""


class Evidence(msgspec.Struct, frozen=True, order=True):
    """Lines that support a fact. Where no lines stand behind it, the path is null and the snapshot is cited."""

    project: str
    commit: str
    path: str | None = None
    start_line: int | None = None
    end_line: int | None = None


class Notice(msgspec.Struct, frozen=True):
    """A caveat or an error."""

    code: str
    message: str


class SnapshotName(msgspec.Struct, frozen=True):
    project: str
    commit: str


class AnalysisCall(msgspec.Struct, frozen=True):
    """An analysis and its JSON arguments: all that is needed to run it again."""

    name: str
    arguments: dict[str, Any] = {}


class Answer(msgspec.Struct, kw_only=True):
    """What a route makes of a question."""

    outcome: Outcome | None = None
    route: Route | None = None
    interpretation: str | None = None
    answer: str | None = None
    cypher: str | None = None
    parameters: dict[str, Any] = {}
    rows: list[Row] = []
    truncated: bool = False
    total: int | None = None
    """How many rows there are before the limit. Null where Cypher of the user's or a model's was cut."""
    complete: bool | None = None
    """Whether no known gap could add or remove a row. Null for a search and for the agent."""
    evidence: list[Evidence] = []
    caveats: list[Notice] = []
    candidates: list[Row] = []
    """The namesakes when `ambiguous`, or the near names when `not_found`. `question` in one asks about it alone."""
    suggestions: list[str] = []
    """Near questions that work, when `unanswerable`."""
    analysis: AnalysisCall | None = None
    error: Notice | None = None

    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))


class Record(Answer, kw_only=True):
    """An answer with the job behind it."""

    id: str
    question: str
    status: Status
    caller: str
    snapshots: list[SnapshotName] = []
    steps: list[dict[str, Any]] = []
    created_at: str
    finished_at: str | None = None
    replay_of: str | None = None
    reproduced: bool | None = None
    reproduced_reason: str | None = None
    difference: dict[str, list[Row]] | None = None
    """For a replay: the rows `added` and `removed`, against the record replayed, and any that only `moved`."""

    def to_dict(self) -> dict[str, Any]:
        """The record as plain JSON values."""
        return dict(msgspec.to_builtins(self))

    def or_raise(self) -> Record:
        """This record, unless its job failed or was cancelled: then the typed error, which carries the record."""
        if self.status in ("failed", "cancelled") and self.error:
            error = error_for(self.error.code, self.error.message)
            error.record = self
            raise error
        return self


def rows_beyond(rows: Sequence[Row], others: Sequence[Row], columns: Sequence[str]) -> list[Row]:
    """The rows that have no match among the others, going by these columns. Each of the others matches once."""

    def key(row: Row) -> bytes:
        return msgspec.json.encode([row.get(column) for column in columns], order="sorted")

    spare = Counter(map(key, others))
    kept = []
    for row in rows:
        spare[key(row)] -= 1
        if spare[key(row)] < 0:
            kept.append(row)
    return kept


class Steps:
    """The timeline of a job: `{stage, duration_ms, ...}` for each stage, in the order they began.

    A step that called a model has the stage `model`, with `model`, `messages`, `reply`, `prompt_tokens` and
    `completion_tokens`. `gate` has `input`, `verdict`, `cypher`, `repairs` and `errors`. `query` has `cypher`,
    `parameters` and `rows` (a count).
    """

    def __init__(self, on_stage: Callable[[str], None] | None = None) -> None:
        """`on_stage` hears of each stage before it begins, and may stop the job by raising."""
        self.items: list[dict[str, Any]] = []
        self._on_stage = on_stage

    @contextmanager
    def step(self, stage: str, **detail: Any) -> Iterator[dict[str, Any]]:
        """Time a stage. Add JSON values to the yielded step; a failure is noted in it."""
        if self._on_stage:
            self._on_stage(stage)
        item: dict[str, Any] = {"stage": stage, "duration_ms": 0.0, **detail}
        self.items.append(item)
        start = time.perf_counter()
        try:
            yield item
        except Exception as error:
            item["error"] = str(error)
            raise
        finally:
            item["duration_ms"] = round((time.perf_counter() - start) * 1000, 1)

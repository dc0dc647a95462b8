"""Runs a recorded query again at its recorded commits, and compares the rows."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import msgspec

from codewitness import indexing
from codewitness.answer import ALL_ROWS, Answer, Notice, Record, Row, Steps, rows_beyond
from codewitness.answering.dispatch import answer_cypher, run_analysis
from codewitness.errors import Conflict, SnapshotGone
from codewitness.records import blobs, jobs, long_records, snapshots, views
from codewitness.records.database import Database
from codewitness.records.jobs import Job
from codewitness.records.snapshots import Snapshot
from codewitness.settings import Settings
from codewitness.snapshot.reader import SnapshotReader
from codewitness.stores.backends import Backends

ANOTHER_LIMIT = {
    "reproduced": None,
    "reproduced_reason": "It ran with another row limit, so its rows are not compared.",
}

_LIMITS = ("max_depth", "max_result_rows")
_CHANGES = {"added": "added", "removed": "gone", "moved": "that only moved to other lines"}
_LINE_NUMBERS = re.compile(r"(.*[._])?(line|at_lines|cells)")


def limits_of(settings: Settings) -> dict[str, int]:
    """The settings that decide which rows come back. A record keeps them, so that its replay can use the same."""
    return {name: getattr(settings, name) for name in _LIMITS}


def original_of(db: Database, job: Job) -> tuple[Record, str, dict[str, Any]]:
    """The record that a job replays, with the kind and request of the question that began the chain of replays.

    The request has the row limit of the latest job that gave one.
    """
    record, limit = None, None
    request: dict[str, Any] | None = job.request
    while request is not None and job.kind == "replay":
        limit = limit or request.get("limit")
        earlier = jobs.find(db, request["replay_of"])
        assert earlier is not None
        job, request = earlier, views.request_of(db, earlier)
        record = record or views.record_of(db, earlier)
    if record is None or request is None:
        raise Conflict("The text of that record was erased, so it cannot be replayed.")
    return record, job.kind, {**request, "limit": limit} if limit else request


def reproduce(
    backends: Backends, settings: Settings, job: Job, steps: Steps
) -> tuple[Answer, list[Snapshot], dict[str, Any]]:
    """The answer at the recorded commits, the snapshots read, and the fields that compare it with the record."""
    original, kind, request = original_of(backends.db, job)
    recorded = snapshots.read_by(backends.db, original.id)
    if reason := _why_not_replayable(original):
        answer = Answer(outcome="unanswerable", route=original.route, answer=reason)
        return answer, recorded, {"reproduced": None, "reproduced_reason": reason}
    snapshots.hold(backends.db, job.id, recorded)
    for snapshot in recorded:
        # The graph may come from cached facts, which would hide that its source was altered.
        blobs.check(backends.db, snapshots.files(backends.db, snapshot.id).values())
    then = next(step for step in original.steps if step["stage"] == "snapshots")
    settings = settings.replace(**{name: then[name] for name in _LIMITS})
    if kind == "cypher" and "limit" in job.request:
        # The recorded text ends in the limit of its day.
        original.cypher = request["text"]
    # A model's Cypher keeps the limit of the settings.
    row_limit = request.get("limit") if original.analysis or kind == "cypher" else None
    # An analysis is pinned to the commits that it was allowed. An agent's calls are repeated, refused ones too.
    limited = original.route == "agent" and job.request["limited"]
    run = partial(_run_at, backends, settings, original, recorded, steps, limited=limited)
    answer = _run_again(run, original, row_limit)
    if "limit" in job.request:
        comparison: dict[str, Any] = dict(ANOTHER_LIMIT)
    elif original.route == "agent":
        comparison = _compare_tools(original, answer, steps)
    else:
        comparison = compare(original, answer)
    if any(snapshot.indexer != indexing.indexer_version() for snapshot in recorded):
        message = "The indexer has changed since the record was made, so the same source may give another graph."
        answer.caveats = [*answer.caveats, Notice("indexer_changed", message)]
        comparison["reproduced_reason"] += f" {message}"
    return answer, recorded, comparison


def _run_again(run: Callable[..., Answer], original: Record, row_limit: int | None) -> Answer:
    # A record with no `total` was cut by an earlier rule, so its rows are looked for among all.
    was_cut_otherwise = original.analysis and original.truncated and original.total is None and not row_limit
    if was_cut_otherwise:
        row_limit = ALL_ROWS
    try:
        answer = run(row_limit, use_live=True)
    except SnapshotGone:
        answer = run(row_limit, use_live=False)
    if was_cut_otherwise:
        beyond = {id(row) for row in rows_beyond(answer.rows, original.rows, original.columns())}
        answer.rows, answer.truncated = [row for row in answer.rows if id(row) not in beyond], bool(beyond)
    return answer


def _why_not_replayable(original: Record) -> str | None:
    if original.route == "search":
        return "A search ranks by the vectors of its day, which are not kept, so its rows cannot be compared."
    if original.route == "agent":
        return None if _tool_calls(original.steps) else "The agent ran no query, so there are no rows to compare."
    if original.outcome == "rejected" or not (original.analysis or original.cypher):
        return "No query ran for that record, so there are no rows to compare."
    return None


def _run_at(
    backends: Backends,
    settings: Settings,
    original: Record,
    recorded: Sequence[Snapshot],
    steps: Steps,
    row_limit: int | None,
    *,
    limited: bool,
    use_live: bool,
) -> Answer:
    with ExitStack() as cleanup:
        readable, rebuilt = [], {}
        with steps.step("snapshots", **limits_of(settings), rebuilt=[]) as step:
            for snapshot in recorded:
                live = snapshots.live(backends.db, snapshot.project) if use_live else None
                if not (live and live.id == snapshot.id and indexing.is_current(backends, live)):
                    rebuilt[snapshot.project] = indexing.graph_of(backends, snapshot)
                    aside = backends.graph.write_aside(rebuilt[snapshot.project])
                    cleanup.callback(backends.graph.drop, aside)
                    snapshot = msgspec.structs.replace(snapshot, graph=aside)
                    step["rebuilt"].append(snapshot.project)
                readable.append(snapshot)
        reader = SnapshotReader(
            backends, readable, steps, settings, limited=limited, rebuilt=rebuilt, row_limit=row_limit
        )
        if original.route == "agent":
            return _repeat_tools(reader, original)
        if original.analysis:
            return run_analysis(reader, original.analysis.name, original.analysis.arguments)
        return answer_cypher(reader, original.cypher or "", original.parameters)


def _tool_calls(steps: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    return [step for step in steps if step["stage"] == "tool" and step["name"] != "semantic_search"]


def _repeat_tools(reader: SnapshotReader, original: Record) -> Answer:
    """An agent's queries and reads, in their order. Its prose and its searches are not replayed."""
    from codewitness.answering.tools import Toolbox
    from codewitness.llm.replies import ToolCall

    toolbox = Toolbox(reader)
    for step in _tool_calls(original.steps):
        toolbox.call(ToolCall("replay", step["name"], step["arguments"]))
    answer = toolbox.last_query or Answer(outcome="answered")
    answer.route, answer.answer = "agent", "The agent's queries and reads were run again. Its prose was not."
    return answer


def _compare_tools(original: Record, answer: Answer, steps: Steps) -> dict[str, Any]:
    before = _tool_calls(original.steps)
    after = _tool_calls(steps.items)[-len(before) :]
    changed = sum(old.get("output") != new.get("output") for old, new in zip(before, after, strict=True))
    reason = f"Of the agent's {len(before)} queries and reads, {changed or 'none'} gave another result."
    difference = compare(original, answer).get("difference") if changed else {"added": [], "removed": []}
    return {"reproduced": not changed, "reproduced_reason": reason, "difference": difference}


def compare(original: Record, answer: Answer) -> dict[str, Any]:
    """The record fields `reproduced`, `reproduced_reason` and `difference`. The order of rows does not count."""
    if original.outcome is None:
        return {"reproduced": None, "reproduced_reason": "The first run gave no answer to compare with."}
    is_sample = any(caveat.code == "not_repeatable" for caveat in (*original.caveats, *answer.caveats))
    if (matches := long_records.had_rows(original, answer.rows)) is not None:
        reason = f"The rows {'match' if matches else 'differ from'} the digest that the log keeps of this long record."
        return {"reproduced": None if is_sample and not matches else matches, "reproduced_reason": reason}
    # An analysis may have gained columns since.
    columns = original.columns()
    added, removed = rows_beyond(answer.rows, original.rows, columns), rows_beyond(original.rows, answer.rows, columns)
    difference = _difference(added, removed, columns)
    same: bool | None
    if answer.outcome != original.outcome:
        same, reason = False, f"The outcome was {original.outcome} and is now {answer.outcome}."
    elif is_sample and any(difference.values()):
        same, reason = None, "Too many rows match to sort them, so each run may return others."
    elif any(difference.values()):
        counts = (f"Rows {_CHANGES[change]}: {len(rows)}." for change, rows in difference.items() if rows)
        same, reason = False, " ".join(counts)
    else:
        same, reason = True, "The rows are the same."
    return {"reproduced": same, "reproduced_reason": reason, "difference": difference}


def _difference(added: list[Row], removed: list[Row], columns: Sequence[str]) -> dict[str, list[Row]]:
    """A row that differs from one that is gone by its line numbers alone has moved, and is neither."""
    telling = [column for column in columns if not _LINE_NUMBERS.fullmatch(column)]

    def unmatched(rows: list[Row], others: list[Row]) -> list[Row]:
        bare = _without_lines(rows)
        left = set(map(id, rows_beyond(bare, _without_lines(others), telling)))
        return [row for row, copy in zip(rows, bare, strict=True) if id(copy) in left or not telling]

    new, gone = unmatched(added, removed), unmatched(removed, added)
    moved = rows_beyond(added, new, columns)
    return {"added": new, "removed": gone} | ({"moved": moved} if moved else {})


def _without_lines(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_lines(item) for name, item in value.items() if not _LINE_NUMBERS.fullmatch(name)}
    return list(map(_without_lines, value)) if isinstance(value, list) else value

"""The audit log as a stream of JSON Lines or CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Literal

import msgspec

from codewitness.records import audit_log
from codewitness.records.audit_log import Event, Filters
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from codewitness.text.formatting import csv_cell

Format = Literal["jsonl", "csv"]
MEDIA_TYPES: dict[Format, str] = {"jsonl": "application/x-ndjson", "csv": "text/csv"}
_COLUMNS = [name for name in Event.__struct_fields__ if name != "payload"]


def export(db: Database, caller: Caller, filters: Filters, form: Format) -> Iterator[bytes]:
    """JSON Lines carry each event's payload. CSV has the columns of the list, and the commits."""
    events = audit_log.stream(db, caller, filters)
    if form == "jsonl":
        return (msgspec.json.encode(event) + b"\n" for event in events)
    return map(_csv_line, chain([[*_COLUMNS, "commits"]], map(_cells, events)))


def _cells(event: Event) -> list[str]:
    return [*(csv_cell(getattr(event, column)) for column in _COLUMNS), csv_cell(" ".join(_commits(event)))]


def _commits(event: Event) -> list[str]:
    """What a question read, in the order of its projects, or what a run indexed."""
    match event.payload:
        case {"record": {"snapshots": snapshots}}:
            return [each["commit"] for each in sorted(snapshots, key=lambda each: each["project"])]
        case {"result": {"commit": commit}}:
            return [commit]
    return []


def _csv_line(cells: Iterable[str]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().encode()

"""Bounds on the size of a record.

The audit log is kept for good, so it gets only the beginning of a long record, with digests of the whole. The whole
is kept aside for a day, for whoever asked.
"""

from __future__ import annotations

import hashlib
import time
import zlib
from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec
from sqlalchemy import Connection, delete, func, insert, select

from codewitness.answer import Notice, Record, Row
from codewitness.errors import TooLarge
from codewitness.records.database import Database
from codewitness.records.encoding import to_json
from codewitness.records.tables import long_records

MAX_CYPHER_ROW_BYTES = 250_000
MAX_RECORD_BYTES = 256_000_000
MAX_LOGGED_BYTES = 2_000_000
_KEEP_SECONDS = 86400
_MAX_BYTES_ASIDE = 256_000_000
_PART_BYTES = MAX_LOGGED_BYTES // 20
_STAGE = "shortened"

T = TypeVar("T")


def split(record: Record) -> tuple[Record, bytes | None]:
    """What to log, and the whole record if that is less. Raises `TooLarge`."""
    if record.route in ("cypher", "agent"):
        _check_rows(record.rows)
    whole = to_json(record).encode()
    if len(whole) <= MAX_LOGGED_BYTES:
        return record, None
    if len(whole) > MAX_RECORD_BYTES:
        raise TooLarge(f"The answer has {len(whole):,} bytes, and the limit is {MAX_RECORD_BYTES:,}. Ask for less.")
    return _shortened(record, hashlib.sha256(whole).hexdigest()), zlib.compress(whole, 1)


def keep(connection: Connection, job_id: str, data: bytes) -> None:
    """The oldest make room for it."""
    room, now = _MAX_BYTES_ASIDE - len(data), time.time()
    kept = select(long_records.c.job_id, long_records.c.expires_at, func.length(long_records.c.data))
    for other, expires_at, size in connection.execute(kept.order_by(long_records.c.expires_at.desc())).all():
        room -= size
        if room < 0 or expires_at < now:
            connection.execute(delete(long_records).where(long_records.c.job_id == other))
    connection.execute(insert(long_records), {"job_id": job_id, "data": data, "expires_at": now + _KEEP_SECONDS})


def whole_of(db: Database, logged: Record) -> Record:
    """The whole record while it is kept, or else the logged one."""
    if digests := _digests_in(logged):
        with db.read() as connection:
            data = connection.scalar(select(long_records.c.data).where(long_records.c.job_id == logged.id))
        if data and hashlib.sha256(whole := zlib.decompress(data)).hexdigest() == digests["digest"]:
            return msgspec.json.decode(whole, type=Record)
    return logged


def had_rows(record: Record, rows: Sequence[Row]) -> bool | None:
    """Whether a shortened record had just these rows, in any order. None for a whole one."""
    digests = _digests_in(record)
    return digests["rows_digest"] == _digest_of_rows(rows) if digests else None


def _check_rows(rows: Sequence[Row]) -> None:
    for row in rows:
        if (size := _size(row)) > MAX_CYPHER_ROW_BYTES:
            raise TooLarge(
                f"A row of the result has {size:,} bytes, and the limit is {MAX_CYPHER_ROW_BYTES:,}. "
                "Return less in each row: many rows, say, in place of one collected list."
            )


def _shortened(record: Record, digest: str) -> Record:
    rows = _beginning(record.rows, 4 * _PART_BYTES)
    steps = [{name: _if_small(value) for name, value in step.items()} for step in record.steps]
    digests = {"stage": _STAGE, "duration_ms": 0.0, "digest": digest, "rows_digest": _digest_of_rows(record.rows)}
    notice = Notice(
        _STAGE,
        f"The log keeps only the beginning of this long record, with {len(rows):,} of its {len(record.rows):,} rows. "
        "Replay it to get all of them.",
    )
    return msgspec.structs.replace(
        record,
        answer=record.answer and record.answer[: _PART_BYTES // 4],
        # An analysis is replayed from its arguments. Its parameters can list every row.
        parameters={} if record.analysis and _size(record.parameters) > _PART_BYTES else record.parameters,
        rows=rows,
        truncated=record.truncated or len(rows) < len(record.rows),
        evidence=_beginning(record.evidence, _PART_BYTES),
        candidates=_beginning(record.candidates, _PART_BYTES),
        caveats=[*_beginning(record.caveats, _PART_BYTES), notice],
        difference=record.difference and {side: _beginning(of, _PART_BYTES) for side, of in record.difference.items()},
        steps=[*_beginning(steps, 8 * _PART_BYTES), digests],
    )


def _beginning(items: Sequence[T], room: int) -> list[T]:
    for count, item in enumerate(items):
        room -= _size(item) + 1
        if room < 0:
            return list(items[:count])
    return list(items)


def _if_small(value: Any) -> Any:
    return value if _size(value) <= _PART_BYTES else None


def _size(value: Any) -> int:
    return len(to_json(value).encode())


def _digests_in(record: Record) -> dict[str, Any] | None:
    return next((step for step in record.steps if step["stage"] == _STAGE), None)


def _digest_of_rows(rows: Sequence[Row]) -> str:
    return hashlib.sha256(b"\n".join(sorted(msgspec.json.encode(row, order="sorted") for row in rows))).hexdigest()

"""Keeps a running job's lease alive and its progress visible."""

from __future__ import annotations

import threading
import time
from typing import Any, Self

from codewitness.errors import LeaseLost, StoreUnavailable
from codewitness.indexing import Progress
from codewitness.records import jobs
from codewitness.records.database import Database

_BEAT_SECONDS = 0.5


class Heartbeat:
    def __init__(self, db: Database, job: jobs.Job, listener: Progress | None) -> None:
        self._db = db
        self._job = job
        self._listener = listener
        self._progress: dict[str, Any] | None = None
        self._lost: LeaseLost | None = None
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._beat, name=f"heartbeat-{job.id[:8]}", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def report(self, stage: str, done: int, total: int) -> None:
        """Note progress. Raises `LeaseLost` if the job is no longer this worker's."""
        if self._lost:
            raise self._lost
        self._progress = {"stage": stage, "done": done, "total": total}
        if self._listener:
            self._listener(stage, done, total)

    def _beat(self) -> None:
        interval = self._db.settings.lease_seconds / 4
        written, renewed_at = None, time.monotonic()
        while not self._done.wait(min(_BEAT_SECONDS, interval)):
            progress = self._progress
            if progress == written and time.monotonic() - renewed_at < interval:
                continue
            try:
                jobs.renew(self._db, self._job, progress)
            except LeaseLost as lost:
                self._lost = lost
                return
            except StoreUnavailable:
                continue
            written, renewed_at = progress, time.monotonic()

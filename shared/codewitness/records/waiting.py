"""Waiting for jobs to end, by asking the database."""

from __future__ import annotations

import threading
import time

from codewitness.records import jobs
from codewitness.records.database import Database

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.008, 0.25
_PAUSE_PER_WAITER = 0.001


class Waiting:
    """Threads that wait through the same one share their queries, so that many cost little more than one."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._lock = threading.Lock()
        self._awaited: list[str] = []
        self._ended: set[str] = set()
        self._asked_at = 0.0

    def wait(self, job: jobs.Job, seconds: float) -> jobs.Job:
        """The job once it has ended, or as it stands when the time is up."""
        self._awaited.append(job.id)
        start = time.monotonic()
        try:
            while (waited := time.monotonic() - start) < seconds:
                pause = max(_SHORTEST_PAUSE + waited / 8, _PAUSE_PER_WAITER * len(self._awaited))
                time.sleep(min(pause, _LONGEST_PAUSE, seconds - waited))
                if job.id in self._ended_jobs(asked_after=start + waited):
                    break
        finally:
            self._awaited.remove(job.id)
        return jobs.find(self._db, job.id) or job

    def _ended_jobs(self, asked_after: float) -> set[str]:
        with self._lock:
            if self._asked_at <= asked_after:
                self._asked_at = time.monotonic()
                self._ended = jobs.ended_among(self._db, set(self._awaited))
            return self._ended

"""Celery beat, with its schedule in the database: it starts due index runs and sends overdue jobs again."""

from __future__ import annotations

import logging
import time
from pathlib import Path
from typing import Any

from celery import beat

from codewitness.errors import StoreUnavailable, UnknownProject
from codewitness.jobs.broker import Broker
from codewitness.jobs.submit import Submitter
from codewitness.records import health, jobs, projects
from codewitness.records.callers import SCHEDULER
from codewitness.records.database import Database
from codewitness.settings import Settings

log = logging.getLogger(__name__)

_TICK_SECONDS = 1
_PRUNE_SECONDS = 60


class Upkeep:
    """One round of the scheduler's work. Two schedulers would only repeat each other, which does no harm."""

    def __init__(self, db: Database, broker: Broker, alive_file: Path | None) -> None:
        self._alive_file = alive_file
        self._db = db
        self._broker = broker
        self._patience = 0.0
        self._reported_at = self._pruned_at = 0.0

    def __call__(self) -> None:
        now = time.time()
        self._start_due_runs(now)
        self._resend()
        if now - self._reported_at >= health.REPORT_SECONDS:
            health.report(self._db, {"scheduler": None}, self._alive_file)
            self._reported_at = now
        if now - self._pruned_at >= _PRUNE_SECONDS:
            self._broker.prune()
            self._pruned_at = now

    def _start_due_runs(self, now: float) -> None:
        submitter = Submitter(self._db, SCHEDULER, self._broker.enqueue)
        for project in projects.due(self._db, now):
            try:
                submitter.index(project.name, "schedule")
            except UnknownProject:
                continue
            projects.advance_schedule(self._db, project, now)

    def _resend(self) -> None:
        jobs.expire_dead_owners(self._db)
        # The first round sends everything: what the last run had fetched from the broker died with it.
        for job in jobs.take_overdue(self._db, self._patience):
            self._broker.enqueue(job)
        self._patience = self._db.settings.lease_seconds / 2


class _DatabaseScheduler(beat.Scheduler):  # type: ignore[misc]
    """Does the upkeep in beat's own process, so that it goes on while the broker is down or the workers are busy."""

    def setup_schedule(self) -> None:
        self._upkeep: Upkeep = self.app.upkeep

    def tick(self, *_args: Any, **_options: Any) -> float:
        try:
            self._upkeep()
        except StoreUnavailable as error:
            log.warning("%s", error)
        except Exception:
            log.exception("the scheduler's round failed")
        return _TICK_SECONDS


def run_scheduler(settings: Settings, alive_file: Path | None = None) -> None:
    """Run until the process ends."""
    db = Database(settings)
    broker = Broker(settings, db.installation)
    broker.app.upkeep = Upkeep(db, broker, alive_file)
    beat.Service(broker.app, max_interval=_TICK_SECONDS, scheduler_cls=_DatabaseScheduler).start()

"""What every request handler reaches: the database, the broker and the caller."""

from __future__ import annotations

import threading

from flask import current_app, g

from codewitness.jobs.broker import Broker
from codewitness.jobs.submit import Submitter
from codewitness.records import jobs
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from codewitness.records.waiting import Waiting
from codewitness.settings import Settings

THREADS = 96
MAX_WAIT_SECONDS = 60
_WAITING_THREADS = 64


class Service:
    def __init__(self, settings: Settings, db: Database, broker: Broker) -> None:
        self.settings, self.db, self.broker = settings, db, broker
        self._waiting = Waiting(db)
        self._waiters = threading.Semaphore(_WAITING_THREADS)

    def wait(self, job: jobs.Job, seconds: float) -> jobs.Job:
        """The job once it has ended or the time is up. Waiting never takes the threads that polls and pushes need."""
        if job.ended or seconds <= 0 or not self._waiters.acquire(blocking=False):
            return job
        try:
            return self._waiting.wait(job, min(seconds, MAX_WAIT_SECONDS))
        finally:
            self._waiters.release()


def service() -> Service:
    found: Service = current_app.extensions["codewitness"]
    return found


def caller() -> Caller:
    """Set by the API's key check, or by the viewer's session check."""
    found: Caller = g.caller
    return found


def submitter() -> Submitter:
    return Submitter(service().db, caller(), service().broker.enqueue)

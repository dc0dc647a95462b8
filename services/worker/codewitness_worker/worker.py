"""The Celery worker. Its one task only connects a job to the library."""

from __future__ import annotations

import logging
import socket
import threading
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from celery import signals

from codewitness import indexing
from codewitness.errors import CodewitnessError, StoreUnavailable
from codewitness.jobs.broker import RUN_JOB, Broker
from codewitness.jobs.runner import Runner
from codewitness.records import erasure, health
from codewitness.settings import Settings
from codewitness.stores.backends import Backends

log = logging.getLogger(__name__)

_QUESTION_THREADS = 8


def run_worker(
    settings: Settings, queues: Sequence[str], concurrency: int | None = None, alive_file: Path | None = None
) -> int:
    """Work until stopped, and return the exit status."""
    backends = Backends(settings)
    broker = Broker(settings, backends.db.installation)
    runner = Runner(backends, broker.enqueue)
    answers_questions = "questions" in queues

    def run_job(job_id: str) -> None:
        try:
            runner.run(job_id)
        except StoreUnavailable as error:
            log.warning("job %s will be sent again: %s", job_id, error)

    # A long job is acknowledged late and none is held in reserve, so the next one goes to an idle worker.
    broker.app.task(name=RUN_JOB, acks_late=not answers_questions, shared=False)(run_job)
    broker.app.conf.worker_prefetch_multiplier = 16 if answers_questions else 1
    if not settings.broker_url:
        # The transport takes this as an attribute only. As an option it reaches `create_engine` and fails.
        import_module("kombu.transport.sqlalchemy").Transport.polling_interval = 0.04 if answers_questions else 0.2
    if answers_questions:
        import_module("codewitness.answering.pipeline")
        import_module("codewitness.english")
    # Celery's advice, to pass --uid, does not fit this command. The deployment image runs as an ordinary user.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    # Celery leaves logging alone once this signal has a receiver.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_ready.connect(lambda **_: log.info("worker ready: %s", ", ".join(queues)), weak=False)
    threading.Thread(target=_report_health, args=(backends, queues, alive_file), name="health", daemon=True).start()
    threading.Thread(target=_sweep_after_erasures, args=(backends,), name="sweeping", daemon=True).start()
    # Threads, since prefork children may not start processes and the embedded engine does not survive a fork.
    worker = broker.app.Worker(
        queues=list(queues),
        pool="threads",
        concurrency=concurrency or (_QUESTION_THREADS if answers_questions else len(queues)),
        hostname=f"{'+'.join(queues)}@{socket.gethostname()}",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    try:
        worker.start()
    finally:
        backends.close()
    return int(worker.exitcode or 0)


def _sweep_after_erasures(backends: Backends) -> None:
    """Each machine has caches of its own, which no job can be sure to reach."""
    swept = 0
    while True:
        try:
            if (newest := erasure.newest(backends.db)) != swept:
                indexing.sweep_caches(backends.db)
                swept = newest
        except CodewitnessError as error:
            log.debug("the caches will be swept later: %s", error)
        time.sleep(health.REPORT_SECONDS)


def _report_health(backends: Backends, queues: Sequence[str], alive_file: Path | None) -> None:
    while True:
        problems: dict[str, str | None] = {f"worker:{queue}": None for queue in queues}
        if "questions" in queues:
            problems["graph"] = health.problem_of(lambda: backends.graph.ping())
            problems["vectors"] = health.problem_of(lambda: backends.vectors.ping())
        with suppress(StoreUnavailable):
            health.report(backends.db, problems, alive_file)
        time.sleep(health.REPORT_SECONDS)

"""Prometheus metrics, read from the job table and the audit log so that they cover every worker."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from codewitness.records import audit_log, jobs, projects
from codewitness.records.callers import Caller
from codewitness.records.database import Database

_BUCKETS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600)


class Metrics:
    """Counters start at 0 with this process, and catch up with the log on each scrape."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._lock = threading.Lock()
        self._counted = audit_log.newest(db)
        self._registry = registry = CollectorRegistry()
        self._jobs = Counter("codewitness_jobs", "Jobs ended", ["kind", "route", "outcome"], registry=registry)
        self._verdicts = Counter("codewitness_gate_verdicts", "Verdicts of the gate", ["verdict"], registry=registry)
        self._tokens = Counter("codewitness_model_tokens", "Tokens sent to and from the model", registry=registry)
        self._latency = Histogram(
            "codewitness_job_seconds", "From submission to the end", ["kind"], buckets=_BUCKETS, registry=registry
        )
        self._stages = Histogram(
            "codewitness_stage_seconds", "Stages of questions", ["stage"], buckets=_BUCKETS, registry=registry
        )

    def render(self, caller: Caller) -> bytes:
        with self._lock:
            for event in audit_log.after(self._db, self._counted):
                self._count(event)
                self._counted = event.seq
        return generate_latest(self._registry) + generate_latest(_Backlog(self._db, caller))

    def _count(self, event: audit_log.Event) -> None:
        if event.kind not in (*jobs.QUERY_KINDS, *jobs.WRITER_KINDS, "embed"):
            return
        self._jobs.labels(event.kind, event.route or "none", event.outcome).inc()
        self._latency.labels(event.kind).observe(event.duration_ms / 1000)
        self._tokens.inc(max(0, event.tokens))
        payload: Any = event.payload or {}
        for step in payload.get("record", {}).get("steps", ()):
            self._stages.labels(step["stage"]).observe(step["duration_ms"] / 1000)
            if step["stage"] == "gate" and "verdict" in step:
                self._verdicts.labels(step["verdict"]).inc()


class _Backlog(Collector):
    def __init__(self, db: Database, caller: Caller) -> None:
        self._db = db
        self._caller = caller

    def collect(self) -> Iterator[GaugeMetricFamily]:
        now = time.time()
        unfinished = jobs.unfinished(self._db, *jobs.QUERY_KINDS, *jobs.WRITER_KINDS, "embed")
        depth = GaugeMetricFamily("codewitness_queue_depth", "Jobs waiting", labels=["queue"])
        age = GaugeMetricFamily("codewitness_queue_age_seconds", "The wait of the oldest job", labels=["queue"])
        for queue in jobs.QUEUES:
            waits = [now - job.created_at for job in unfinished if job.queue == queue and not job.lease_owner]
            depth.add_metric([queue], len(waits))
            age.add_metric([queue], max(waits, default=0))
        lag = GaugeMetricFamily("codewitness_index_lag_seconds", "The age of an unmet update", labels=["project"])
        checked = GaugeMetricFamily("codewitness_index_age_seconds", "Since the last good run", labels=["project"])
        for project in projects.visible(self._db, self._caller):
            runs = [job for job in unfinished if job.kind == "index" and job.projects == [project.name]]
            lag.add_metric([project.name], max((now - job.created_at for job in runs), default=0))
            checked.add_metric([project.name], now - (project.checked_at or project.created_at))
        yield from (depth, age, lag, checked)

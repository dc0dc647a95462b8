"""The Celery application. The broker only wakes workers: a job that it loses is sent again from the job table."""

from __future__ import annotations

import logging
import sqlite3
from contextlib import closing
from typing import Any
from urllib.parse import parse_qsl, urlencode

from celery import Celery
from filelock import FileLock

from codewitness.errors import InvalidSettings, StoreUnavailable
from codewitness.records.database import make_home
from codewitness.records.jobs import QUEUES, Job
from codewitness.settings import Settings
from codewitness.text.redaction import redact

log = logging.getLogger(__name__)

RUN_JOB = "codewitness.run_job"
_SOCKET_SECONDS = 2


class Broker:
    def __init__(self, settings: Settings, namespace: str) -> None:
        """`namespace` keeps apart the queues of installations that share one Redis."""
        self._file = None if settings.broker_url else settings.home / "broker.db"
        self._url = _verifying(settings.broker_url) if settings.broker_url else f"sqla+sqlite:///{self._file}"
        if settings.broker_url and not self._url.startswith(("redis://", "rediss://")):
            raise InvalidSettings(
                "CODEWITNESS_BROKER_URL must be redis://[:PASSWORD@]HOST[:PORT][/NUMBER], or rediss://."
            )
        if self._file and "?" in str(self._file):
            raise InvalidSettings("The embedded broker cannot work under a path with `?`. Move CODEWITNESS_HOME.")
        self.app = Celery("codewitness", set_as_current=False, fixups=[])
        self.app.conf.update(
            broker_read_url=self._url,
            broker_write_url=self._url,
            broker_transport_options=self._transport_options(namespace),
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            task_default_queue=QUEUES[0],
            task_ignore_result=True,
            task_publish_retry=False,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            worker_redirect_stdouts=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
        )
        if self._file:
            self._prepare_file(settings)

    def enqueue(self, job: Job) -> None:
        """Wake a worker. If the broker is down the job still runs, once it is back."""
        try:
            with self.app.producer_or_acquire() as producer:
                producer.connection.ensure_connection(max_retries=0)
                self.app.send_task(RUN_JOB, (job.id,), queue=job.queue, producer=producer, ignore_result=True)
        except Exception as error:
            log.warning("job %s was stored but not sent, and will be sent again: %s", job.id, redact(str(error)))

    def ping(self) -> str:
        try:
            with self.app.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
                return "sqlite" if self._file else f"redis {connection.default_channel.client.info()['redis_version']}"
        except Exception as error:
            raise StoreUnavailable(redact(f"The broker at {self._url} cannot be reached: {error}")) from None

    def prune(self) -> None:
        """The SQLite transport keeps consumed messages for good."""
        if self._file:
            with closing(sqlite3.connect(self._file, timeout=30)) as connection, connection:
                connection.execute("DELETE FROM kombu_message WHERE NOT visible")

    def close(self) -> None:
        self.app.close()

    def _transport_options(self, namespace: str) -> dict[str, Any]:
        if self._file:
            return {"connect_args": {"timeout": 30}}
        return {
            "global_keyprefix": f"codewitness:{namespace}:",
            "socket_connect_timeout": _SOCKET_SECONDS,
            "socket_timeout": 5 * _SOCKET_SECONDS,
            "socket_keepalive": True,
        }

    def _prepare_file(self, settings: Settings) -> None:
        """Kombu makes its tables and queue rows with no lock, and several processes may start at once."""
        make_home(settings)
        with FileLock(settings.home / "broker.lock"):
            with closing(sqlite3.connect(str(self._file), timeout=30)) as database:
                database.execute("PRAGMA journal_mode=WAL")
            with self.app.connection_for_write() as connection:
                for queue in QUEUES:
                    self.app.amqp.queues[queue](connection.default_channel).declare()


def _verifying(url: str) -> str:
    """Unless it is told to check, kombu takes any certificate."""
    if not url.startswith("rediss://"):
        return url
    address, _, query = url.partition("?")
    options = {"ssl_cert_reqs": "required"} | dict(parse_qsl(query))
    return f"{address}?{urlencode(options)}"

"""Logs for a running service, as text or as JSON lines, each with the id of its job."""

from __future__ import annotations

import json
import logging
from contextvars import ContextVar

from codewitness.records.encoding import timestamp
from codewitness.text.redaction import redact

current_job: ContextVar[str | None] = ContextVar("current_job", default=None)

logging.getLogger("codewitness").addHandler(logging.NullHandler())


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time, job, message = timestamp(record.created), current_job.get(), redact(super().format(record))
        if self._as_json:
            entry = {"time": time, "level": record.levelname, "logger": record.name, "job_id": job, "message": message}
            return json.dumps(entry)
        return f"{time} {record.levelname} {f'[{job}] ' if job else ''}{message}"


def configure(log_format: str, level: int = logging.INFO) -> None:
    """Send this project's messages from `level` up, and the warnings of libraries, to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(log_format == "json"))
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("codewitness", "codewitness_api", "codewitness_worker", "codewitness_cli"):
        logging.getLogger(package).setLevel(level)

"""Links that run a job: which requests may start one, and how a repeated click is given the record of the first."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from flask import abort, request

from codewitness.jobs.submit import ALL_PROJECTS
from codewitness.records import projects, views
from codewitness.records.jobs import Job
from codewitness_api.context import caller, service, submitter
from codewitness_api.viewer.site import page

PATIENCE = 1.5
"""Most answers come within so many seconds, and then no waiting page flashes by."""
_REUSE_SECONDS = 3600
_FAILURE_SECONDS = 10
"""A failure stands for so long, so that a page which waits for the job gets to show it."""


def is_deliberate() -> bool:
    """Whether the user followed one of our links, or typed the address. A job goes into the log under their name."""
    headers = request.headers
    if request.method != "GET" or "prefetch" in headers.get("Sec-Purpose", ""):
        return False
    if site := headers.get("Sec-Fetch-Site"):
        return site in ("same-origin", "none")
    # Browsers send that header only to HTTPS hosts and to localhost.
    return headers.get("Referer", "").partition("://")[2].startswith(f"{request.host}/")


def analysis_job(name: str, arguments: Mapping[str, Any], names: Sequence[str]) -> Job:
    """An analysis of the projects as they are now."""
    known = projects.visible(service().db, caller())
    states = [
        (each.id, each.commit, each.failed_job)
        for each in known
        if each.name in names or ALL_PROJECTS in names or not names
    ]
    return _once(
        [name, arguments, names, states], lambda key: submitter().analyse(name, arguments, names, idempotency_key=key)
    )


def unlimited_job(job: Job) -> Job:
    """The replay of a record with no limit on its rows."""
    return _once(job.id, lambda key: submitter().replay(job.id, limit="all", idempotency_key=key))


def _once(what: Any, submit: Callable[[str], Job]) -> Job:
    if not is_deliberate():
        abort(page("open.html"))
    key = json.dumps(["viewer", what, time.time() // _REUSE_SECONDS], sort_keys=True)
    job = submit(key)
    while _is_spent(job):
        job = submit(key + job.id)
    return job


def _is_spent(job: Job) -> bool:
    if job.finished_at is None:
        return False
    if job.status != "succeeded":
        return time.time() > job.finished_at + _FAILURE_SECONDS
    return views.request_of(service().db, job) is None

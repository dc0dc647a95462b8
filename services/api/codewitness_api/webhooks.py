"""The route that git hosts call on a push or a pull request."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, Literal

import msgspec
from flask import Response, current_app, request
from werkzeug.exceptions import BadRequest, Unauthorized

from codewitness.jobs.submit import Submitter
from codewitness.records import deliveries, jobs, projects, views
from codewitness.records.callers import Caller
from codewitness.records.jobs import Job
from codewitness.records.projects import Project
from codewitness.records.views import JobReport
from codewitness_api.context import service
from codewitness_api.hosts import Delivery, Push
from codewitness_api.pull_requests import PullRequest
from codewitness_api.routing import Routes, read_body, reply

routes = Routes("webhooks")

MAX_BODY_BYTES = 25 * 1024 * 1024
"""The most that a host sends."""
_REFUSAL_LOG_SECONDS = 10
_MALFORMED = "The payload is not a push or a pull request in JSON."


class Receipt(msgspec.Struct):
    outcome: Literal["queued", "duplicate", "ignored"]
    reason: str
    job: JobReport | None = None


@routes.add("POST", "/api/webhooks/<name>", {202: Receipt}, is_open=True)
def receive_push(name: str) -> Response:
    """Take a push or a pull request from GitHub, GitLab, Bitbucket, Gitea or Forgejo, signed with the secret."""
    db = service().db
    is_form = request.mimetype == "application/x-www-form-urlencoded"
    delivery = Delivery(request.headers, read_body(MAX_BODY_BYTES), is_form)
    project, secret = projects.find(db, name), projects.webhook_secret(db, name)
    if not (project and secret and delivery.is_signed_with(secret)):
        if project:
            _log_refusal(project, delivery)
        raise Unauthorized("The signature is missing or wrong. Give the host this project's webhook secret.")
    try:
        pushes, pull_request = delivery.pushes(), delivery.pull_request()
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        _log(project, delivery, "refused", _MALFORMED)
        raise BadRequest(f"{_MALFORMED.removesuffix('.')}: {error}.") from None
    detail: dict[str, Any] = {}
    if pull_request:
        receipt = _review(project, delivery, pull_request)
        detail = {"pull_request": pull_request.number, "ref": pull_request.head}
    elif push := min(pushes, key=lambda push: push.why_ignored(project.ref) is not None, default=None):
        receipt = _update(project, delivery, push)
        detail = {"ref": push.ref[:300], "before": push.before, "after": push.after}
    else:
        is_ping = delivery.event in ("ping", "diagnostics:ping")
        receipt = Receipt("ignored", "The webhook works." if is_ping else "The event is not a push or a pull request.")
    _log(project, delivery, receipt.outcome, receipt.reason, receipt.job.id if receipt.job else None, **detail)
    return reply(receipt, 202)


def _update(project: Project, delivery: Delivery, push: Push) -> Receipt:
    if push.deletes(project.ref):
        Submitter(service().db, _caller(delivery)).fail_update(project.name, f"The ref {project.ref} was deleted.")
    if reason := push.why_ignored(project.ref):
        return Receipt("ignored", reason)
    promise = "The project will be brought up to date."
    return _queue_once(project, delivery, promise, lambda submitter: submitter.index(project.name, "push"))


def _review(project: Project, delivery: Delivery, asked: PullRequest) -> Receipt:
    reason = asked.why_ignored(project.ref) if project.commit else "The project has not been indexed yet."
    if reason:
        return Receipt("ignored", reason)
    return _queue_once(
        project,
        delivery,
        "The pull request will be reviewed.",
        lambda submitter: submitter.record_review(project.name, asked.number, f"refs/heads/{asked.base}", asked.head),
    )


def _queue_once(project: Project, delivery: Delivery, promise: str, submit: Callable[[Submitter], Job]) -> Receipt:
    db = service().db
    earlier = jobs.find(db, deliveries.job_of(db, project.name, delivery.id) or "") if delivery.id else None
    # People redeliver in order to try again, so only a delivery that came to something counts.
    if earlier and earlier.status not in ("failed", "cancelled"):
        return Receipt("duplicate", "This delivery was taken before.", views.report_of(db, earlier))
    job = submit(Submitter(db, _caller(delivery), service().broker.enqueue))
    return Receipt("queued", promise, views.report_of(db, job))


def _caller(delivery: Delivery) -> Caller:
    return Caller(f"webhook:{delivery.host or 'unknown'}")


def _log(
    project: Project, delivery: Delivery, outcome: str, reason: str, job_id: str | None = None, **detail: Any
) -> None:
    detail |= {"host": delivery.host, "event": delivery.event, "reason": reason}
    deliveries.record(service().db, _caller(delivery), project.name, delivery.id, job_id, outcome, detail)


def _log_refusal(project: Project, delivery: Delivery) -> None:
    """Anyone can send a bad signature, so not every one may grow the log."""
    logged_at: dict[str, float] = current_app.extensions.setdefault("webhook_refusals", {})
    if time.time() - logged_at.get(project.name, 0) > _REFUSAL_LOG_SECONDS:
        logged_at[project.name] = time.time()
        _log(project, delivery, "refused", "The signature was missing or wrong.")

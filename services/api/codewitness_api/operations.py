"""Routes for those who run the service."""

from __future__ import annotations

from typing import Any

import msgspec
from flask import Response, current_app
from prometheus_client import CONTENT_TYPE_LATEST

from codewitness.records import health, jobs, projects
from codewitness_api.context import caller, service
from codewitness_api.routing import Routes, reply

routes = Routes("operations")

_REPORTED = ("graph", "vectors", "scheduler", *(f"worker:{queue}" for queue in jobs.QUEUES))


class Liveness(msgspec.Struct):
    status: str


class Readiness(msgspec.Struct):
    """Each component is `ok`, `down`, or `unknown` while the database that holds its report is down."""

    ready: bool
    down: list[str]
    components: dict[str, str]


@routes.add("GET", "/healthz", {200: Liveness}, is_open=True)
def healthz() -> Response:
    """Whether this process is alive."""
    return reply(Liveness("ok"))


@routes.add("GET", "/readyz", {200: Readiness, 503: Readiness}, is_open=True)
def readyz() -> Response:
    """Which components are down. This route needs no key, so it gives no causes: `codewitness doctor` does."""
    problems = {"database": health.problem_of(service().db.ping), "broker": health.problem_of(service().broker.ping)}
    if problems["database"] is None:
        problems["database"] = health.problem_of(lambda: problems.update(health.problems(service().db, _REPORTED)))
    if problems["database"] is None:
        problems["secrets"] = health.problem_of(lambda: projects.check_secrets(service().db))
    down = [name for name, problem in problems.items() if problem]
    states = {name: "down" if problem else "ok" for name, problem in problems.items()}
    return reply(
        Readiness(not down, down, dict.fromkeys((*_REPORTED, "secrets"), "unknown") | states), 503 if down else 200
    )


@routes.add("GET", "/metrics", {200: "text/plain"})
def metrics() -> Response:
    """Prometheus metrics."""
    return Response(current_app.extensions["metrics"].render(caller()), content_type=CONTENT_TYPE_LATEST)


@routes.add("GET", "/openapi.json", {200: dict[str, Any]}, is_open=True)
def openapi() -> Response:
    """This document."""
    return reply(current_app.extensions["openapi"])

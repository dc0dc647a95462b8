"""Routes for projects and their jobs."""

from __future__ import annotations

from typing import Any

import msgspec
from flask import Response, url_for

from codewitness.records import projects, views
from codewitness.records.encoding import optional_timestamp, timestamp
from codewitness.records.jobs import Job
from codewitness.records.views import JobReport
from codewitness_api import management
from codewitness_api.context import caller, service, submitter
from codewitness_api.management import NewProject, ProjectChanges
from codewitness_api.routing import Routes, reply

routes = Routes("projects")


class Project(msgspec.Struct, kw_only=True):
    """Answers now come from `commit`. `job` and `webhook_secret` come only with the change that made them."""

    name: str
    source: str
    ref: str | None
    schedule: str | None
    next_run_at: str | None
    has_credential: bool
    commit: str | None
    created_at: str
    checked_at: str | None
    id: str
    failed_job: str | None
    job: JobReport | msgspec.UnsetType = msgspec.UNSET
    webhook_secret: str | msgspec.UnsetType = msgspec.UNSET


class Projects(msgspec.Struct):
    items: list[Project]


@routes.add("POST", "/api/projects", {201: Project})
def create_project(body: NewProject) -> Response:
    """Register a project and start its first index run. The webhook secret is shown only here."""
    secret, job = management.create_project(body)
    location = url_for("projects.get_project", name=body.name)
    return reply(_named(body.name, job, webhook_secret=secret), 201, location)


@routes.add("GET", "/api/projects", {200: Projects})
def list_projects() -> Response:
    """List the projects that the key may see."""
    return reply(Projects([_shown(project) for project in projects.visible(service().db, caller())]))


@routes.add("GET", "/api/projects/<name>", {200: Project})
def get_project(name: str) -> Response:
    """Show a project."""
    return reply(_named(name))


@routes.add("PATCH", "/api/projects/<name>", {200: Project})
def change_project(name: str, body: ProjectChanges) -> Response:
    """Change a project's source, ref, schedule, credential or webhook secret."""
    return reply(_named(name, management.change_project(name, body)))


@routes.add("DELETE", "/api/projects/<name>", {202: JobReport})
def delete_project(name: str) -> Response:
    """Delete a project. A job removes its graph, vectors and mirror. Its audit records stay."""
    return _accepted(submitter().delete_project(name))


@routes.add("POST", "/api/projects/<name>/index", {202: JobReport})
def index_project(name: str) -> Response:
    """Bring a project up to date."""
    return _accepted(submitter().index(name, "request"))


@routes.add("GET", "/api/jobs/<id>", {200: JobReport})
def get_job(id: str) -> Response:
    """Show a job's status and progress, and the files that it skipped."""
    return reply(views.report_of(service().db, views.visible_job(service().db, caller(), id)))


def _accepted(job: Job) -> Response:
    return reply(views.report_of(service().db, job), 202, url_for("projects.get_job", id=job.id))


def _named(name: str, job: Job | None = None, **more: Any) -> Project:
    if job:
        more["job"] = views.report_of(service().db, job)
    return _shown(projects.get(service().db, caller(), name), **more)


def _shown(project: projects.Project, **more: Any) -> Project:
    times: dict[str, Any] = {
        "next_run_at": optional_timestamp(project.next_run_at),
        "created_at": timestamp(project.created_at),
        "checked_at": optional_timestamp(project.checked_at),
    }
    return Project(**msgspec.structs.asdict(project) | times | more)

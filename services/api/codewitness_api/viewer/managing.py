"""The list of projects, and the page of one."""

from __future__ import annotations

import time
from typing import Any, NamedTuple

import msgspec
from flask import request, url_for
from werkzeug import Response

from codewitness.answer import Record
from codewitness.errors import MISTAKES, InvalidInput
from codewitness.records import audit_log, jobs, projects, snapshots, views
from codewitness.records.audit_log import Event
from codewitness.records.callers import Caller
from codewitness.records.encoding import timestamp
from codewitness.source import urls
from codewitness.text.redaction import redact
from codewitness_api import management, problems
from codewitness_api.context import caller, service, submitter
from codewitness_api.viewer.forms import checked
from codewitness_api.viewer.presenting import Presenter
from codewitness_api.viewer.sessions import own_scheme
from codewitness_api.viewer.site import field, go_to, page, pages

_CREDENTIAL = ("token", "username", "deploy_key")
_WORK = ("index", "rebuild", "embed")
_SHOWN = 8


class Standing(NamedTuple):
    project: projects.Project
    summary: dict[str, Any]
    """Of the published snapshot. Empty if there is none."""
    work: list[jobs.Job]
    failure: str | None
    """Why the last index run did not succeed."""

    @property
    def behind_since(self) -> float | None:
        return next((job.created_at for job in self.work if job.kind == "index"), None)


@pages.get("/projects")
def project_list() -> Response:
    return _list_page()


@pages.post("/projects")
def add_project() -> Response:
    caller().require("add projects", "admin")
    given = {name: _secret_or_text(name) for name in management.NewProject.__struct_fields__}
    try:
        given["name"] = given["name"] or (given["source"] and urls.default_project_name(given["source"]))
        secret, _ = management.create_project(checked(given, management.NewProject))
    except MISTAKES as error:
        return _list_page(problems.describe(error).status, mistake=error)
    return _project_page(given["name"], 201, secret=secret)


@pages.get("/projects/<name>")
def project(name: str) -> Response:
    if name in projects.deleted_names(service().db, caller()):
        return page("deleted.html", 404, name=name)
    return _project_page(name, saved=request.args.get("saved"))


@pages.post("/projects/<name>/index")
def index_now(name: str) -> Response:
    submitter().index(name, "request")
    return go_to("project", name=name)


@pages.post("/projects/<name>/settings")
def change_project(name: str) -> Response:
    caller().require("change projects", "admin")
    current = projects.get(service().db, caller(), name)
    texts = [each for each in ("source", "ref", "schedule") if each in request.form]
    # Only what was edited is saved, so that an older tab cannot undo a newer one's change.
    shown = {each: request.form.get(f"shown_{each}", getattr(current, each) or "") for each in texts}
    given = {each: field(each) for each in texts if field(each) != shown[each]}
    given |= {each: _secret_or_text(each) for each in _CREDENTIAL if field(each)}
    try:
        run = management.change_project(name, checked(given, management.ProjectChanges))
    except MISTAKES as error:
        return _project_page(name, problems.describe(error).status, mistake=error)
    if run:
        # Only the run can tell whether the change works, and its state stands at the top of the page.
        return go_to("project", name=name, saved="source")
    return go_to("project", name=name, saved="schedule", _anchor="settings")


@pages.post("/projects/<name>/secret")
def renew_secret(name: str) -> Response:
    secret = projects.new_webhook_secret()
    management.change_project(name, management.ProjectChanges(webhook_secret=secret))
    return _project_page(name, secret=secret)


@pages.post("/projects/<name>/delete")
def delete_project(name: str) -> Response:
    caller().require("delete projects", "admin")
    if field("confirm") != name:
        mistake = InvalidInput("That is not the project's name, so nothing was deleted.")
        mistake.field = "confirm"
        return _project_page(name, 422, mistake=mistake)
    submitter().delete_project(name)
    return go_to("project_list")


def _secret_or_text(name: str) -> str:
    # OpenSSH refuses a key whose last line has no end.
    text = field(name)
    return f"{text}\n" if text and name == "deploy_key" else text


def events_of(project: projects.Project, kind: str, limit: int, reader: Caller) -> list[Event]:
    """The latest, with their payloads. Not those of a deleted project that had its name."""
    filters = audit_log.Filters(project=project.name, kind=kind, since=timestamp(project.created_at))
    return audit_log.page(service().db, reader, filters, limit=limit, payloads=True).items


def _standing(project: projects.Project, unfinished: list[jobs.Job]) -> Standing:
    """Read `unfinished` before the project. A run that ends in between then still makes the page look again."""
    live = snapshots.live(service().db, project.name) if project.commit else None
    work = [job for job in unfinished if job.projects == [project.name]]
    return Standing(project, live.summary if live else {}, work, _failure(project))


def _failure(project: projects.Project) -> str | None:
    """From the job and not the log, so that a member sees it too."""
    job = jobs.find(service().db, project.failed_job) if project.failed_job else None
    if job is None:
        return None
    return (views.report_of(service().db, job).error or views.ERASED).message


def _list_page(status: int = 200, **values: Any) -> Response:
    db = service().db
    unfinished = jobs.unfinished(db, *_WORK)
    standings = [_standing(each, unfinished) for each in projects.visible(db, caller())]
    # A URL may hold a password, which must not come back in the page.
    values |= {"source": redact(field("source")), "deleted": projects.deleted_names(db, caller())}
    return page("projects.html", status, standings=standings, settings=service().settings, **values)


def _project_page(name: str, status: int = 200, **values: Any) -> Response:
    db = service().db
    unfinished = jobs.unfinished(db, *_WORK, "impact")
    found = projects.get(db, caller(), name)
    standing = _standing(found, unfinished)
    pushes = [
        each.payload["record"] for each in events_of(found, "impact", 1, caller()) if isinstance(each.payload, dict)
    ]
    impact = msgspec.convert(pushes[0], Record) if pushes else None
    return page(
        "project.html",
        status,
        standing=standing,
        source=redact(request.form.get("source", found.source)),
        runs=events_of(found, "index", _SHOWN, caller()),
        deliveries=events_of(found, "webhook", _SHOWN, caller()),
        now=time.time(),
        impact=impact,
        presenter=impact and Presenter(impact),
        hook=url_for("webhooks.receive_push", name=name, _external=True, _scheme=own_scheme()),
        **values,
    )

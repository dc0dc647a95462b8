"""What a visitor may do with a record: replay it, ask it again, and share it."""

from __future__ import annotations

from typing import NamedTuple

from flask import url_for
from werkzeug import Response

from codewitness.records import jobs, projects, shares, views
from codewitness_api.context import caller, service, submitter
from codewitness_api.viewer.sessions import own_scheme
from codewitness_api.viewer.site import field, go_to, pages


class Options(NamedTuple):
    address: str
    projects: list[str]
    sees_event: bool
    why_not_again: str | None
    """Why this visitor cannot ask the question again, if it cannot."""
    may_share: bool
    share: shares.Share | None


@pages.post("/answers/<id>/share")
def share_answer(id: str) -> Response:
    submitter().share(id, is_shared=not field("stop"))
    return go_to("answer", id=id)


@pages.app_template_global()
def options_for(record_id: str) -> Options:
    job = views.visible_query(service().db, caller(), record_id)
    return Options(
        address=url_for("viewer.answer", id=job.id, _external=True, _scheme=own_scheme()),
        projects=job.projects,
        sees_event=caller().sees_record(job.caller, job.project_ids),
        why_not_again=_why_not_again(job),
        may_share=shares.may_share(caller(), job) and not job.is_about_a_project,
        share=shares.find(service().db, job),
    )


def _why_not_again(job: jobs.Job) -> str | None:
    if caller().role == "auditor":
        return "Only members and admins may ask again."
    if not {project.id for project in projects.visible(service().db, caller())}.issuperset(job.project_ids):
        return "Its project was deleted, so it cannot be asked again."
    return None

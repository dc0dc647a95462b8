"""The way in to the maps, and the address at which a link runs an analysis."""

from __future__ import annotations

from flask import request
from werkzeug import Response

from codewitness_api.context import service
from codewitness_api.viewer.choosing import indexed_projects, usual_projects
from codewitness_api.viewer.following import PATIENCE, analysis_job
from codewitness_api.viewer.site import go_to, pages


@pages.get("/explore")
def start_exploring() -> Response:
    if not indexed_projects():
        return go_to("home")
    return go_to("explore", name="system_map", limit="all")


@pages.get("/explore/<name>")
def explore(name: str) -> Response:
    arguments = {key: value for key, value in request.args.items() if key != "project" and value}
    job = analysis_job(name, arguments, request.args.getlist("project") or usual_projects()[:1])
    return go_to("answer", id=service().wait(job, PATIENCE).id)

"""The page on which an admin makes, lists and revokes keys."""

from __future__ import annotations

from flask import request
from werkzeug import Response

from codewitness.errors import MISTAKES, InvalidInput, about_field
from codewitness.records import identities, keys, projects
from codewitness_api import problems
from codewitness_api.access import NewKey, new_key
from codewitness_api.context import caller, service
from codewitness_api.viewer.forms import checked
from codewitness_api.viewer.site import field, go_to, page, pages


@pages.get("/keys")
def key_list() -> Response:
    return _keys_page(revoked=request.args.get("revoked"))


@pages.post("/keys")
def make_key() -> Response:
    caller().require("make keys", "admin")
    try:
        made = new_key(checked({"name": field("name") or None, "role": field("role"), "projects": _chosen()}, NewKey))
    except MISTAKES as error:
        return _keys_page(problems.describe(error).status, mistake=error)
    return _keys_page(201, made=made)


@pages.post("/keys/<id>/revoke")
def revoke_key(id: str) -> Response:
    keys.revoke(service().db, caller(), id)
    return go_to("key_list", revoked=id)


@pages.app_template_filter()
def deleted_projects(key: keys.Key) -> list[str]:
    return [name for name in map(identities.name_in, key.project_ids or ()) if name not in (key.projects or ())]


def _chosen() -> list[str] | None:
    """A key for all projects has to be asked for, so that a forgotten tick never makes one."""
    names, wants_all = request.form.getlist("projects"), bool(field("all_projects"))
    if bool(names) == wants_all:
        with about_field("projects"):
            raise InvalidInput("Tick either “All projects” or the projects that the key is for.")
    return names or None


def _keys_page(status: int = 200, **values: object) -> Response:
    known = keys.visible(service().db, caller())[::-1]
    names = [project.name for project in projects.visible(service().db, caller())]
    return page("keys.html", status, keys=known, names=names, **values)

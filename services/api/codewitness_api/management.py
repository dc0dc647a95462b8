"""Making and changing projects over HTTP. The REST routes and the viewer share these rules."""

from __future__ import annotations

import time
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, UnsetType

from codewitness.errors import Forbidden, InvalidInput, about_field
from codewitness.jobs.registration import source_fields
from codewitness.records import projects, schedules
from codewitness.records.jobs import Job
from codewitness.records.projects import Credential
from codewitness.source import urls
from codewitness_api.context import caller, service, submitter

Secret = Annotated[str, msgspec.Meta(max_length=20_000)]


class NewProject(msgspec.Struct, forbid_unknown_fields=True):
    """A private repository needs a `token` (HTTPS, with `username` if the host wants one) or a `deploy_key` (SSH)."""

    name: str
    source: str
    ref: str | None = None
    schedule: str | None = None
    token: Secret | None = None
    username: Secret | None = None
    deploy_key: Secret | None = None


class ProjectChanges(msgspec.Struct, forbid_unknown_fields=True):
    """What is left out stays, and null clears. A new `source` clears the credential."""

    source: str | UnsetType = UNSET
    ref: str | UnsetType | None = UNSET
    schedule: str | UnsetType | None = UNSET
    token: Secret | UnsetType | None = UNSET
    username: Secret | UnsetType | None = UNSET
    deploy_key: Secret | UnsetType | None = UNSET
    webhook_secret: Annotated[str, msgspec.Meta(min_length=16, max_length=500)] | UnsetType = UNSET


def create_project(new: NewProject) -> tuple[str, Job]:
    """Register a project. Returns its webhook secret and its first index job."""
    caller().require("add projects", "admin")
    fields = _fields({name: value for name, value in msgspec.structs.asdict(new).items() if value or name == "source"})
    secret = projects.new_webhook_secret()
    with about_field("name"):
        if not caller().sees_project(new.name):
            raise Forbidden("This key is limited to other project names.")
        projects.create(service().db, caller(), new.name, **fields, webhook_secret=secret)
    return secret, submitter().index(new.name, "request")


def change_project(name: str, changes: ProjectChanges) -> Job | None:
    """Returns the index job that a new source, ref or credential starts."""
    caller().require("change projects", "admin")
    projects.get(service().db, caller(), name)
    fields = _fields({key: value for key, value in msgspec.structs.asdict(changes).items() if value is not UNSET})
    projects.change(service().db, caller(), name, **fields)
    return submitter().index(name, "request") if fields.keys() & {"source", "ref", "credential"} else None


def _fields(given: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {
        name: given[name] or None for name in ("ref", "schedule", "webhook_secret") if name in given
    }
    if fields.get("ref"):
        with about_field("ref"):
            urls.check_ref(given["ref"])
    if fields.get("schedule"):
        with about_field("schedule"):
            schedules.next_run(given["schedule"], time.time())
    if "source" in given:
        with about_field("source"):
            urls.check_remote_source(given["source"], service().settings)
            fields |= source_fields(given["source"])
    token, username, deploy_key = (given.get(name) or None for name in ("token", "username", "deploy_key"))
    if (token and deploy_key) or (username and not token):
        with about_field("token"):
            raise InvalidInput("Give a token, with a username if the host needs one, or else a deploy key.")
    if token or deploy_key:
        fields["credential"] = Credential(token and token.strip(), username, deploy_key)
    elif given.keys() & {"token", "deploy_key"}:
        fields.setdefault("credential", None)
    return fields

"""Routes for API keys."""

from __future__ import annotations

from typing import Annotated

import msgspec
from flask import Response

from codewitness.records import keys
from codewitness.records.callers import Role
from codewitness_api.context import caller, service
from codewitness_api.routing import Routes, no_content, reply

routes = Routes("keys")


class NewKey(msgspec.Struct, forbid_unknown_fields=True):
    """Without `projects`, the key sees every project."""

    role: Role
    projects: list[str] | None = None
    name: Annotated[str, msgspec.Meta(max_length=200)] | None = None


class CreatedKey(keys.Key, frozen=True):
    key: str
    warnings: list[str]


class Keys(msgspec.Struct):
    items: list[keys.Key]


@routes.add("POST", "/api/keys", {201: CreatedKey})
def create_key(body: NewKey) -> Response:
    """Make a key. It is shown only here."""
    return reply(new_key(body), 201)


def new_key(wanted: NewKey) -> CreatedKey:
    key, secret = keys.create(service().db, caller(), wanted.role, wanted.projects, wanted.name)
    return CreatedKey(**msgspec.structs.asdict(key), key=secret, warnings=keys.warnings_for(service().db, key))


@routes.add("GET", "/api/keys", {200: Keys})
def list_keys() -> Response:
    """List the keys."""
    return reply(Keys(keys.visible(service().db, caller())))


@routes.add("DELETE", "/api/keys/<id>", {204: None})
def revoke_key(id: str) -> Response:
    """Revoke a key, and with it the viewer sessions that it opened."""
    keys.revoke(service().db, caller(), id)
    return no_content()

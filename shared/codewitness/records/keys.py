"""API keys. Only a digest of each is stored."""

from __future__ import annotations

import hashlib
import secrets
import time
from collections.abc import Sequence
from typing import Any, get_args

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, ScalarSelect, Select, bindparam, func, insert, select, update

from codewitness.errors import Conflict, Forbidden, InvalidInput, NotFound
from codewitness.records import audit, identities
from codewitness.records.callers import Caller, Role
from codewitness.records.database import Database
from codewitness.records.encoding import from_json, optional_timestamp, storable, timestamp, to_json
from codewitness.records.projects import check_name, find, is_deleting
from codewitness.records.tables import api_keys

_LIVE = select(api_keys).where(api_keys.c.revoked_at.is_(None))
_BY_DIGEST = _LIVE.where(api_keys.c.digest == bindparam("wanted"))
_BY_ID = _LIVE.where(api_keys.c.id == bindparam("wanted"))


class Key(msgspec.Struct, frozen=True):
    id: str
    name: str | None
    role: Role
    projects: list[str] | None
    """Null means every project. One that was deleted is left out, since a later one of its name is not covered."""
    project_ids: list[str] | None
    """The identities of its projects, deleted ones too, whose records it can still read."""
    created_at: str
    revoked_at: str | None

    @property
    def caller(self) -> Caller:
        if self.projects is None or self.project_ids is None:
            return Caller(f"key:{self.id}", self.role)
        return Caller(f"key:{self.id}", self.role, tuple(self.projects), tuple(self.project_ids))


def _key(connection: Connection, row: Row[Any]) -> Key:
    names, ids = from_json(row.projects), from_json(row.project_ids)
    if names:
        names = [identities.name_in(each) for each in identities.of(connection, names) if each in ids]
    return Key(row.id, row.name, row.role, names, ids, timestamp(row.created_at), optional_timestamp(row.revoked_at))


def digest_of(secret: str) -> str:
    # A secret is 256 random bits, so a fast hash is as safe as a slow one.
    return hashlib.sha256(secret.encode("utf-8", "replace")).hexdigest()


def create(
    db: Database, caller: Caller, role: Role, projects: Sequence[str] | None = None, name: str | None = None
) -> tuple[Key, str]:
    """A new key, and its secret, which cannot be had again."""
    caller.require("make keys", "admin")
    if role not in get_args(Role):
        raise InvalidInput(f"A role is one of {', '.join(get_args(Role))}.")
    names = None if projects is None else sorted(set(projects))
    for project in names or ():
        check_name(project)
        if caller.sees_project(project) and is_deleting(db, project):
            raise Conflict(f"The project {project!r} is being deleted. Make the key when that has ended.")
    with db.read() as connection:
        ids = None if names is None else identities.of(connection, names)
    if not _is_within(caller, ids):
        raise Forbidden("A key that is limited to some projects can only make keys for those projects.")
    key_id = secrets.token_hex(6)
    secret = f"cw_{key_id}_{secrets.token_hex(32)}"
    values = {
        "id": key_id,
        "name": name and storable(name),
        "digest": digest_of(secret),
        "role": role,
        "projects": None if names is None else to_json(names),
        "project_ids": None if ids is None else to_json(ids),
        "created_at": time.time(),
    }
    with db.write() as connection:
        key = _key(connection, connection.execute(insert(api_keys).values(values).returning(api_keys)).one())
        summary = f"{_title(key)} made for the role {role}"
        audit.append(connection, "key", caller.id, key.id, summary, key, project_ids=ids or (), outcome="created")
    return key, secret


def warnings_for(db: Database, key: Key) -> list[str]:
    """For whoever has just made the key."""
    return [
        f"There is no project named {name!r}. The key will cover the next project that takes that name."
        for name in key.projects or ()
        if find(db, name) is None
    ]


def visible(db: Database, caller: Caller) -> list[Key]:
    caller.require("manage keys", "admin")
    with db.read() as connection:
        rows = connection.execute(select(api_keys).order_by(api_keys.c.created_at)).all()
        return [_key(connection, row) for row in rows if _is_within(caller, from_json(row.project_ids))]


def name_of(caller_id: ColumnElement[str]) -> ScalarSelect[Any]:
    """As SQL, the name of the key behind a caller, if it has one."""
    is_its_key = caller_id.startswith("key:"), api_keys.c.id == func.substr(caller_id, len("key:") + 1)
    return select(api_keys.c.name).where(*is_its_key).scalar_subquery()


def callers_named(db: Database, name: str) -> list[str]:
    """The callers whose keys have that name, in any case of letters."""
    with db.read() as connection:
        named = connection.execute(select(api_keys.c.id, api_keys.c.name).where(api_keys.c.name.is_not(None))).all()
    return [f"key:{key.id}" for key in named if key.name.casefold() == name.casefold()]


def names_within(db: Database, caller: Caller) -> set[str]:
    """The names of the keys that reach no further than the caller's."""
    with db.read() as connection:
        rows = connection.execute(select(api_keys.c.name, api_keys.c.project_ids)).all()
    return {row.name for row in rows if row.name and _is_within(caller, from_json(row.project_ids))}


def revoke(db: Database, caller: Caller, key_id: str) -> None:
    key = next((key for key in visible(db, caller) if key.id == key_id), None)
    if key is None:
        raise NotFound(f"There is no key with the id {key_id[:16]!r}. `codewitness keys list` shows the ids.")
    live = update(api_keys).where(api_keys.c.id == key.id, api_keys.c.revoked_at.is_(None))
    with db.write() as connection:
        if connection.execute(live.values(revoked_at=time.time())).rowcount:
            summary, ids = f"{_title(key)} revoked", key.project_ids or ()
            audit.append(connection, "key", caller.id, key.id, summary, key, project_ids=ids, outcome="revoked")


def authenticate(db: Database, secret: str) -> Key | None:
    return _live(db, _BY_DIGEST, digest_of(secret))


def find_live(db: Database, key_id: str) -> Key | None:
    return _live(db, _BY_ID, key_id)


def _live(db: Database, query: Select[Any], wanted: str) -> Key | None:
    with db.read() as connection:
        row = connection.execute(query, {"wanted": wanted}).first()
        return _key(connection, row) if row else None


def _title(key: Key) -> str:
    return f"Key {key.id} ({key.name})" if key.name else f"Key {key.id}"


def _is_within(caller: Caller, project_ids: Sequence[str] | None) -> bool:
    return caller.projects is None if project_ids is None else caller.covers(project_ids)

"""The registry of projects."""

from __future__ import annotations

import re
import secrets
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, exc, insert, select, update
from sqlalchemy import delete as delete_from

from codewitness.errors import Conflict, InvalidInput, SecretKeyLost, UnknownProject
from codewitness.records import audit, identities
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from codewitness.records.encoding import storable, to_json
from codewitness.records.schedules import next_run
from codewitness.records.secrets import ADVICE, can_unseal, seal, unseal
from codewitness.records.tables import projects, snapshots

NAME_PATTERN = r"\w[\w.@+-]{0,99}"


class Credential(msgspec.Struct, frozen=True):
    """A token for HTTPS, or a private key for SSH."""

    token: str | None = None
    username: str | None = None
    deploy_key: str | None = None

    def __repr__(self) -> str:
        return "Credential(...)"


class Project(msgspec.Struct, frozen=True):
    name: str
    source: str
    """An absolute path, or a git URL with no password in it."""
    ref: str | None = None
    schedule: str | None = None
    next_run_at: float | None = None
    has_credential: bool = False
    commit: str | None = None
    """The commit that answers now come from."""
    created_at: float = 0
    checked_at: float | None = None
    """When an index run last found the project up to date, or made it so."""
    id: str = ""
    """Unlike its name, this is never another project's."""
    failed_job: str | None = None
    """The last index job, if it failed or was cancelled."""


class Origin(NamedTuple):
    """Where a project is fetched from, as it is stored."""

    source: str
    ref: str | None
    credential: str | None
    """Still encrypted."""


_SELECT = (
    select(
        projects.c.name,
        projects.c.source,
        projects.c.ref,
        projects.c.schedule,
        projects.c.next_run_at,
        projects.c.credential.is_not(None),
        snapshots.c.commit,
        projects.c.created_at,
        projects.c.checked_at,
        projects.c.id,
        projects.c.failed_job,
    )
    .select_from(projects.outerjoin(snapshots, projects.c.snapshot_id == snapshots.c.id))
    .where(~projects.c.deleting)
    .order_by(projects.c.name)
)
_BY_NAME = _SELECT.where(projects.c.name == bindparam("name"))


def visible(db: Database, caller: Caller) -> list[Project]:
    with db.read() as connection:
        return [Project(*row) for row in connection.execute(_SELECT) if caller.sees_project(row.name)]


def deleted_names(db: Database, caller: Caller) -> list[str]:
    """The names of the caller's deleted projects, but for those that it knows a later project by."""
    with db.read() as connection:
        ids = [*identities.deleted(connection), *connection.scalars(select(projects.c.id).where(projects.c.deleting))]
    names = {identities.name_in(each) for each in ids if caller.covers([each])}
    return sorted(names - {project.name for project in visible(db, caller)})


def of_same_source(db: Database, project_ids: Sequence[str]) -> Sequence[str]:
    """The identities of these projects, and of those that follow another branch of one's repository."""
    sources = select(projects.c.source).where(projects.c.id.in_(project_ids))
    with db.read() as connection:
        return connection.scalars(select(projects.c.id).where(projects.c.source.in_(sources))).all()


def find(db: Database, name: str) -> Project | None:
    with db.read() as connection:
        row = connection.execute(_BY_NAME, {"name": storable(name)}).first()
    return Project(*row) if row else None


def get(db: Database, caller: Caller, name: str) -> Project:
    """A project that the caller may not see is reported exactly as one that does not exist."""
    if caller.sees_project(name) and (project := find(db, name)):
        return project
    raise UnknownProject(f"There is no project named {name[:100]!r}. {_choices(visible(db, caller))}")


def choose(db: Database, caller: Caller, names: Sequence[str]) -> list[Project]:
    """The indexed projects that a question is about: those named, or else the only one."""
    if names:
        chosen = [get(db, caller, name) for name in sorted(set(names))]
    else:
        known = visible(db, caller)
        chosen = [project for project in known if project.commit] or known
        if not chosen:
            raise UnknownProject(_choices(chosen))
        if len(chosen) > 1:
            raise InvalidInput(f"Say which project is meant. {_choices(chosen)}")
    for project in chosen:
        if project.commit is None:
            raise UnknownProject(f"The project {project.name!r} has not been indexed yet. See its index job.")
    return chosen


def _choices(known: Sequence[Project]) -> str:
    if not known:
        return "No project is indexed yet: run `codewitness index SOURCE`, or ask with --repo."
    more = ", ..." if len(known) > 20 else ""
    return f"The projects are: {', '.join(project.name for project in known[:20])}{more}."


def check_name(name: str) -> None:
    if not re.fullmatch(NAME_PATTERN, name):
        raise InvalidInput(
            f"{name[:100]!r} cannot name a project. Use up to 100 letters, digits and . _ - @ +, "
            "beginning with a letter or digit."
        )


def create(db: Database, caller: Caller, name: str, source: str, **fields: Any) -> None:
    """Register a project. `fields` are those of `change`."""
    check_name(name)
    values = _columns(db, {"source": source, **fields})
    try:
        with db.write() as connection:
            row = {"name": name, "fence": 0, "writes": 0, "deleting": False, "created_at": time.time(), **values}
            connection.execute(insert(projects), {"id": "", **row})
            # Read after the insert, which waits for the removal of an earlier project of this name.
            [project_id] = identities.of(connection, [name])
            connection.execute(update(projects).where(projects.c.name == name).values(id=project_id))
            _log(connection, caller, name, "created", values)
    except exc.IntegrityError:
        if is_deleting(db, name):
            raise Conflict(f"The project {name!r} is still being deleted. If that failed, delete it again.") from None
        raise Conflict(f"A project named {name!r} exists.") from None


def change(db: Database, caller: Caller, name: str, **fields: Any) -> None:
    """Set `source`, `ref`, `schedule`, `credential` or `webhook_secret`."""
    current = get(db, caller, name)
    if fields.get("source", current.source) != current.source and current.has_credential:
        # A credential must never be sent to another server than the one that it was given for.
        fields.setdefault("credential", None)
    if values := _columns(db, fields):
        with db.write() as connection:
            connection.execute(update(projects).where(projects.c.name == name).values(values))
            _log(connection, caller, name, "changed", values)


def origins(db: Database) -> dict[str, Origin]:
    query = select(projects.c.name, projects.c.source, projects.c.ref, projects.c.credential)
    with db.read() as connection:
        return {name: Origin(*rest) for name, *rest in connection.execute(query.where(~projects.c.deleting))}


def restore(db: Database, caller: Caller, name: str, origin: Origin) -> None:
    """Put back what `origins` gave."""
    with db.write() as connection:
        connection.execute(update(projects).where(projects.c.name == name).values(origin._asdict()))
        _log(connection, caller, name, "changed", origin._asdict())


def mark_deleting(connection: Connection, caller: Caller, name: str) -> None:
    """Hide the project and forget its secrets at once. A job removes its data, and then calls `remove`."""
    values = {"deleting": True, "credential": None, "webhook_secret": None, "next_run_at": None}
    connection.execute(update(projects).where(projects.c.name == name).values(values))
    _log(connection, caller, name, "deleted", {})


def is_deleting(db: Database, name: str) -> bool:
    with db.read() as connection:
        return bool(connection.scalar(select(projects.c.deleting).where(projects.c.name == storable(name))))


def remove(db: Database, name: str) -> None:
    with db.write() as connection:
        if connection.execute(delete_from(projects).where(projects.c.name == name, projects.c.deleting)).rowcount:
            identities.retire(connection, name)


def mark_checked(db: Database, name: str) -> None:
    with db.write() as connection:
        connection.execute(update(projects).where(projects.c.name == name).values(checked_at=time.time()))


def count_write(db: Database, name: str) -> None:
    """Note that the project's graph and vectors are about to be written."""
    with db.write() as connection:
        connection.execute(update(projects).where(projects.c.name == name).values(writes=projects.c.writes + 1))


def mark_scrubbed(db: Database, project: Project) -> None:
    with db.write() as connection:
        connection.execute(
            update(projects).where(projects.c.id == project.id).values(writes=1 if project.commit else 0)
        )


def with_remnants(db: Database) -> list[str]:
    """The projects whose graph or vectors may hold text of source other than the published."""
    unpublished = projects.c.snapshot_id.is_(None) & (projects.c.writes > 0)
    query = select(projects.c.name).where(~projects.c.deleting, unpublished | (projects.c.writes > 1))
    with db.read() as connection:
        return sorted(connection.scalars(query))


def due(db: Database, now: float) -> list[Project]:
    """The projects whose schedule has fired."""
    with db.read() as connection:
        return [Project(*row) for row in connection.execute(_SELECT.where(projects.c.next_run_at <= now))]


def advance_schedule(db: Database, project: Project, now: float) -> None:
    """Move on to the next firing, unless the schedule was edited meanwhile."""
    unedited = projects.c.name == project.name, projects.c.next_run_at == project.next_run_at
    following = next_run(project.schedule, now) if project.schedule else None
    with db.write() as connection:
        connection.execute(update(projects).where(*unedited).values(next_run_at=following))


def credential(db: Database, name: str) -> Credential | None:
    text = _secret(db, name, "credential")
    return msgspec.json.decode(text, type=Credential) if text else None


def webhook_secret(db: Database, name: str) -> str | None:
    return _secret(db, name, "webhook_secret")


def check_secrets(db: Database) -> str:
    """Raise `SecretKeyLost` unless every stored secret can be decrypted."""
    with db.read() as connection:
        rows = connection.execute(select(projects.c.name, projects.c.credential, projects.c.webhook_secret)).all()
    sealed = [(name, each) for name, *values in rows for each in values if each]
    if lost := sorted({name for name, each in sealed if not can_unseal(db.settings, each)}):
        raise SecretKeyLost(f"The secrets of {', '.join(lost[:20])} cannot be decrypted. {ADVICE}")
    return f"Stored secrets, all of which can be decrypted: {len(sealed)}."


def new_webhook_secret() -> str:
    return secrets.token_hex(24)


def _secret(db: Database, name: str, column: str) -> str | None:
    with db.read() as connection:
        sealed = connection.scalar(select(projects.c[column]).where(projects.c.name == storable(name)))
    return unseal(db.settings, sealed) if sealed else None


def _columns(db: Database, fields: dict[str, Any]) -> dict[str, Any]:
    values = dict(fields)
    if "schedule" in values:
        values["next_run_at"] = next_run(values["schedule"], time.time()) if values["schedule"] else None
    if values.get("credential"):
        values["credential"] = seal(db.settings, to_json(values["credential"]))
    if values.get("webhook_secret"):
        values["webhook_secret"] = seal(db.settings, values["webhook_secret"])
    return values


def _log(connection: Connection, caller: Caller, name: str, action: str, values: dict[str, Any]) -> None:
    shown: dict[str, Any] = {key: values[key] for key in ("source", "ref", "schedule") if key in values}
    shown |= {key: "set" if values[key] else None for key in ("credential", "webhook_secret") if key in values}
    summary = f"Project {name} {action}"
    audit.append(connection, "project", caller.id, name, summary, shown, projects=[name], outcome=action)

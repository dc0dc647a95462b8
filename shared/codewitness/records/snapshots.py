"""Snapshots: the source of a project at one commit, and the pointer to the published one."""

from __future__ import annotations

import re
import time
import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from typing import Any

import msgspec
from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    Table,
    bindparam,
    case,
    delete,
    exc,
    exists,
    func,
    insert,
    or_,
    select,
    update,
)

from codewitness.errors import LeaseLost, NotFound, UnknownProject
from codewitness.graph.model import GraphRef
from codewitness.records import blobs, identities, tables
from codewitness.records.database import Database
from codewitness.records.encoding import from_json, storable, to_json
from codewitness.records.tables import attachments, job_snapshots, jobs, projects, snapshots
from codewitness.source.classify import as_shown

_ABBREVIATION = re.compile(r"[0-9a-f]{7,}|content-[0-9a-f]{4,}")


class Snapshot(msgspec.Struct, frozen=True):
    id: str
    project: str
    commit: str
    indexer: str
    """The version of the indexer that made the graph."""
    graph: GraphRef
    """Good only while this is the published snapshot, or a running job holds it."""
    summary: dict[str, Any]
    """The index summary; `skipped` lists `{path, reason}`."""
    created_at: float
    project_id: str


_SELECT = select(snapshots)
_LIVE = _SELECT.join(projects, projects.c.snapshot_id == snapshots.c.id)
_ALL_LIVE = _LIVE.where(~projects.c.deleting).order_by(projects.c.name)
_IS_CHOSEN = projects.c.id.in_(bindparam("ids"))
_CHOSEN_LIVE = _ALL_LIVE.where(_IS_CHOSEN)
_LOCK_CHOSEN = select(projects.c.name).where(_IS_CHOSEN).order_by(projects.c.name).with_for_update(read=True)
_RELEASE = delete(job_snapshots).where(job_snapshots.c.job_id == bindparam("job"))
_FILES = tables.files.c
_ATTACHED = attachments.c


def _holds(table: Table) -> ColumnElement[bool]:
    """Whether a snapshot has a row of a table that snapshots share."""
    number, row = snapshots.c.number, table.c
    is_in_range = (number >= row.since) & or_(row.until.is_(None), number < row.until)
    return (snapshots.c.project_id == row.project_id) & is_in_range


_HOLDS_FILE, _HOLDS_ATTACHMENT = _holds(tables.files), _holds(attachments)


def _snapshot(row: Row[Any]) -> Snapshot:
    graph = GraphRef(row.project, row.location)
    summary = from_json(row.summary)
    return Snapshot(row.id, row.project, row.commit, row.indexer, graph, summary, row.created_at, row.project_id)


def _all(db: Database, query: Select[Any]) -> list[Snapshot]:
    with db.read() as connection:
        return [_snapshot(row) for row in connection.execute(query)]


def live(db: Database, project: str) -> Snapshot | None:
    """The published snapshot."""
    return next(iter(_all(db, _LIVE.where(projects.c.name == project))), None)


def all_live(db: Database) -> list[Snapshot]:
    return _all(db, _ALL_LIVE)


def find(db: Database, project: str, commit: str, among: Collection[str] | None) -> Snapshot | None:
    """The newest stored snapshot of that commit, which may be abbreviated if that leaves no doubt.

    `among` holds the identities that count. With None, every project that ever had the name does.
    """
    column = snapshots.c.commit
    named = column.startswith(commit) if _ABBREVIATION.fullmatch(commit) else column == storable(commit)
    query = _SELECT.where(snapshots.c.project == storable(project), named).order_by(snapshots.c.created_at.desc())
    found = [each for each in _all(db, query) if among is None or each.project_id in among]
    return found[0] if len({each.commit for each in found}) == 1 else None


def read_by(db: Database, job_id: str) -> list[Snapshot]:
    """The snapshots that a job read."""
    return _all(db, _SELECT.join(job_snapshots).where(job_snapshots.c.job_id == job_id).order_by(snapshots.c.project))


def in_use(db: Database, project: str) -> list[Snapshot]:
    """The project's snapshots that running jobs are reading."""
    return _all(db, _SELECT.where(snapshots.c.project == project, snapshots.c.id.in_(_being_read())))


def hold_live(db: Database, job_id: str, project_ids: Sequence[str]) -> list[Snapshot]:
    """The published snapshots of these projects, noted as read by the job so that they are never pruned."""
    with db.write() as connection:
        chosen = {"ids": list(project_ids)}
        # Locked apart: after waiting for a publish, PostgreSQL would join the new pointer to the old snapshot.
        connection.execute(_LOCK_CHOSEN, chosen)
        found = [_snapshot(row) for row in connection.execute(_CHOSEN_LIVE, chosen)]
        if missing := sorted(set(project_ids) - {snapshot.project_id for snapshot in found}):
            raise UnknownProject(
                f"The project {identities.name_in(missing[0])!r} was deleted, or has not been indexed yet."
            )
        _hold(connection, job_id, found)
    return found


def hold(db: Database, job_id: str, held: Sequence[Snapshot]) -> None:
    with db.write() as connection:
        _hold(connection, job_id, held)


def release(db: Database, job_id: str) -> None:
    with db.write() as connection:
        connection.execute(_RELEASE, {"job": job_id})


def _hold(connection: Connection, job_id: str, held: Sequence[Snapshot]) -> None:
    connection.execute(_RELEASE, {"job": job_id})
    connection.execute(insert(job_snapshots), [{"job_id": job_id, "snapshot_id": each.id} for each in held])


def files(db: Database, snapshot_id: str) -> dict[str, str]:
    """The manifest: each path with the digest of its text."""
    query = select(_FILES.path, _FILES.digest).where(snapshots.c.id == snapshot_id, _HOLDS_FILE)
    with db.read() as connection:
        return dict(connection.execute(query).all())


def read_file(db: Database, snapshot: Snapshot, path: str) -> str:
    query = select(_FILES.digest).where(snapshots.c.id == snapshot.id, _FILES.path == storable(path), _HOLDS_FILE)
    with db.read() as connection:
        digests = connection.scalars(query).all()
    for _, text in blobs.read(db, digests):
        # An earlier release stored manifests with their credentials.
        return as_shown(path, text)
    raise NotFound(f"{path[:200]!r} is not an indexed file of {snapshot.project} at {snapshot.commit[:12]}.")


def texts(db: Database, digests: Collection[str]) -> Iterator[tuple[str, str]]:
    """(digest, text) for each of the stored ones."""
    return blobs.read(db, digests)


def attachment(db: Database, snapshot: Snapshot, name: str) -> dict[str, bytes] | None:
    """One of those that `graph.attachments` lists, by path. None once the snapshot's graph can no longer be read."""
    ours = select(_ATTACHED.path, _ATTACHED.data).where(snapshots.c.id == snapshot.id, _HOLDS_ATTACHMENT)
    with db.read() as connection:
        found = dict(connection.execute(ours.where(_ATTACHED.name == name)).all())
        # No other snapshot shares the keys, so they are among the first rows that this one loses.
        is_whole = connection.scalar(select(ours.where(_ATTACHED.name == "keys").exists()))
    return found if is_whole else None


def publish(
    db: Database,
    graph: GraphRef,
    *,
    fence: int,
    commit: str,
    indexer: str,
    summary: Any,
    manifest: Mapping[str, str],
    attached: Mapping[str, Mapping[str, bytes]],
    kept: Set[str] = frozenset(),
) -> bool:
    """Make a new snapshot the one that answers come from. False, with nothing done, if a text is not stored.

    It has the attachments of the last snapshot at the `kept` paths, and those that are `attached`, by name and path.
    """
    ours = projects.c.name == graph.project, projects.c.fence == fence, ~projects.c.deleting
    snapshot_id = uuid.uuid4().hex
    try:
        with db.write() as connection:
            project_id = connection.scalar(select(projects.c.id).where(*ours).with_for_update())
            if project_id is None:
                raise LeaseLost(f"Another job has taken over {graph.project}, so this one publishes nothing.")
            last = connection.scalar(select(func.max(snapshots.c.number)).where(snapshots.c.project_id == project_id))
            number = (last or 0) + 1
            row = {
                "id": snapshot_id,
                "project": graph.project,
                "project_id": project_id,
                "number": number,
                "commit": commit,
                "indexer": indexer,
                "location": graph.location,
                "summary": to_json(summary),
                "created_at": time.time(),
            }
            connection.execute(insert(snapshots), row)
            _store_changes(connection, project_id, number, manifest)
            connection.execute(update(projects).where(*ours).values(snapshot_id=snapshot_id))
            _attach(connection, project_id, number, attached, kept)
    except exc.IntegrityError:
        return False
    return True


def _store_changes(connection: Connection, project_id: str, number: int, manifest: Mapping[str, str]) -> None:
    is_open = _FILES.project_id == project_id, _FILES.until.is_(None)
    before = dict(connection.execute(select(_FILES.path, _FILES.digest).where(*is_open)).all())
    if gone := [{"gone": path} for path, digest in before.items() if manifest.get(path) != digest]:
        close = update(tables.files).where(*is_open, _FILES.path == bindparam("gone")).values(until=number)
        connection.execute(close, gone)
    if new := [{"path": path, "digest": digest} for path, digest in manifest.items() if before.get(path) != digest]:
        connection.execute(insert(tables.files).values(project_id=project_id, since=number), new)


def _attach(
    connection: Connection, project_id: str, number: int, attached: Mapping[str, Mapping[str, bytes]], kept: Set[str]
) -> None:
    is_open = _ATTACHED.project_id == project_id, _ATTACHED.until.is_(None)
    before = connection.execute(select(_ATTACHED.name, _ATTACHED.path).where(*is_open)).all()
    if gone := [{"kind": name, "gone": path} for name, path in before if path not in kept]:
        is_gone = _ATTACHED.name == bindparam("kind"), _ATTACHED.path == bindparam("gone")
        connection.execute(update(attachments).where(*is_open, *is_gone).values(until=number), gone)
    new = [{"name": name, "path": path, "data": data} for name in attached for path, data in attached[name].items()]
    if new:
        connection.execute(insert(attachments).values(project_id=project_id, since=number), new)


def set_summary(db: Database, snapshot_id: str, summary: Any) -> None:
    """The files that were skipped can change while those that were indexed stay the same."""
    with db.write() as connection:
        connection.execute(update(snapshots).where(snapshots.c.id == snapshot_id).values(summary=to_json(summary)))


def prune(db: Database, project: str) -> None:
    """Remove the project's snapshots that are not published and that no record names, and the texts only they had.

    Attachments stay only with the graphs that can still be read.
    """
    unnamed = ~exists().where(job_snapshots.c.snapshot_id == snapshots.c.id)
    # A job may take hold of one of them meanwhile. Then the next run prunes the rest.
    with suppress(exc.IntegrityError), db.write() as connection:
        _drop_attachments(connection, project)
        owners = connection.scalars(
            delete(snapshots).where(_is_unpublished(project), unnamed).returning(snapshots.c.project_id)
        )
        if project_ids := set(owners):
            unheld = delete(tables.files).where(_FILES.project_id.in_(project_ids), ~exists().where(_HOLDS_FILE))
            blobs.delete_unused(connection, set(connection.scalars(unheld.returning(_FILES.digest))))


def _drop_attachments(connection: Connection, project: str) -> None:
    """Those that are older than any snapshot which can still be read."""
    is_readable = ~_is_unpublished(project) | snapshots.c.id.in_(_being_read())
    oldest = func.min(case((is_readable, snapshots.c.number)))
    query = select(snapshots.c.project_id, oldest).where(snapshots.c.project == project)
    for project_id, number in connection.execute(query.group_by(snapshots.c.project_id)).all():
        ours = delete(attachments).where(_ATTACHED.project_id == project_id)
        connection.execute(ours if number is None else ours.where(_ATTACHED.until <= number))


def _is_unpublished(project: str) -> ColumnElement[bool]:
    return (snapshots.c.project == project) & ~exists().where(projects.c.snapshot_id == snapshots.c.id)


def _being_read() -> Select[Any]:
    readers = select(job_snapshots.c.snapshot_id).join(jobs)
    return readers.where(jobs.c.status == "running", jobs.c.lease_until > time.time())

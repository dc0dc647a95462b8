"""Snapshots: the source of a project at one commit, and the pointer to the published one."""

from __future__ import annotations

import re
import time
import uuid
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, Select, delete, exc, exists, insert, select, update

from codewitness.errors import LeaseLost, NotFound, StoreUnavailable, UnknownProject
from codewitness.graph.model import GraphRef, UnresolvedCall
from codewitness.records.database import Database
from codewitness.records.encoding import from_json, storable, to_json
from codewitness.records.tables import blobs, job_snapshots, jobs, projects, snapshot_files, snapshots

_BATCH = 500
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


_SELECT = select(*(column for column in snapshots.c if column.name != "unresolved"))
_LIVE = _SELECT.join(projects, projects.c.snapshot_id == snapshots.c.id)


def _snapshot(row: Row[Any]) -> Snapshot:
    graph = GraphRef(row.project, row.location)
    return Snapshot(row.id, row.project, row.commit, row.indexer, graph, from_json(row.summary), row.created_at)


def _all(db: Database, query: Select[Any]) -> list[Snapshot]:
    with db.read() as connection:
        return [_snapshot(row) for row in connection.execute(query)]


def live(db: Database, project: str) -> Snapshot | None:
    """The published snapshot."""
    return next(iter(_all(db, _LIVE.where(projects.c.name == project))), None)


def find(db: Database, project: str, commit: str) -> Snapshot | None:
    """The newest stored snapshot of that commit, which may be abbreviated if that leaves no doubt."""
    column = snapshots.c.commit
    named = column.startswith(commit) if _ABBREVIATION.fullmatch(commit) else column == storable(commit)
    query = _SELECT.where(snapshots.c.project == storable(project), named).order_by(snapshots.c.created_at.desc())
    found = _all(db, query)
    return found[0] if len({each.commit for each in found}) == 1 else None


def read_by(db: Database, job_id: str) -> list[Snapshot]:
    """The snapshots that a job read."""
    return _all(db, _SELECT.join(job_snapshots).where(job_snapshots.c.job_id == job_id).order_by(snapshots.c.project))


def in_use(db: Database, project: str) -> list[Snapshot]:
    """The project's snapshots that running jobs are reading."""
    readers = select(job_snapshots.c.snapshot_id).join(jobs)
    readers = readers.where(jobs.c.status == "running", jobs.c.lease_until > time.time())
    return _all(db, _SELECT.where(snapshots.c.project == project, snapshots.c.id.in_(readers)))


def hold_live(db: Database, job_id: str, names: Sequence[str]) -> list[Snapshot]:
    """The published snapshots of these projects, noted as read by the job so that they are never pruned."""
    with db.write() as connection:
        chosen = projects.c.name.in_(names), ~projects.c.deleting
        # Locked apart: after waiting for a publish, PostgreSQL would join the new pointer to the old snapshot.
        connection.execute(select(projects.c.name).where(*chosen).order_by(projects.c.name).with_for_update(read=True))
        found = [_snapshot(row) for row in connection.execute(_LIVE.where(*chosen).order_by(projects.c.name))]
        if missing := sorted(set(names) - {snapshot.project for snapshot in found}):
            raise UnknownProject(f"The project {missing[0]!r} was deleted, or has not been indexed yet.")
        _hold(connection, job_id, found)
    return found


def hold(db: Database, job_id: str, held: Sequence[Snapshot]) -> None:
    with db.write() as connection:
        _hold(connection, job_id, held)


def _hold(connection: Connection, job_id: str, held: Sequence[Snapshot]) -> None:
    connection.execute(delete(job_snapshots).where(job_snapshots.c.job_id == job_id))
    connection.execute(insert(job_snapshots), [{"job_id": job_id, "snapshot_id": each.id} for each in held])


def files(db: Database, snapshot_id: str) -> dict[str, str]:
    """The manifest: each path with the digest of its text."""
    query = select(snapshot_files.c.path, snapshot_files.c.digest).where(snapshot_files.c.snapshot_id == snapshot_id)
    with db.read() as connection:
        return dict(connection.execute(query).all())


def read_file(db: Database, snapshot: Snapshot, path: str) -> str:
    chosen = snapshot_files.c.snapshot_id == snapshot.id, snapshot_files.c.path == storable(path)
    with db.read() as connection:
        data = connection.scalar(select(blobs.c.data).join(snapshot_files).where(*chosen))
    if data is None:
        raise NotFound(f"{path[:200]!r} is not an indexed file of {snapshot.project} at {snapshot.commit[:12]}.")
    return zlib.decompress(data).decode()


def texts(db: Database, digests: Collection[str]) -> Iterator[tuple[str, str]]:
    """(digest, text) for each of the stored ones."""
    for batch in _batches(digests):
        with db.read() as connection:
            rows = connection.execute(select(blobs).where(blobs.c.digest.in_(batch))).all()
        yield from ((digest, zlib.decompress(data).decode()) for digest, data in rows)


def unresolved(db: Database, snapshot_id: str) -> list[UnresolvedCall]:
    with db.read() as connection:
        data = connection.execute(select(snapshots.c.unresolved).where(snapshots.c.id == snapshot_id)).scalar_one()
    return msgspec.msgpack.decode(zlib.decompress(data), type=list[UnresolvedCall])


def encode_unresolved(calls: Sequence[UnresolvedCall]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(calls), 1)


def store_texts(db: Database, digests: Collection[str], text_of: Callable[[str], str]) -> None:
    """Store the texts that are not stored yet, in short transactions that keep no question waiting."""
    for batch in _batches(digests):
        with db.read() as connection:
            missing = set(batch) - set(connection.scalars(select(blobs.c.digest).where(blobs.c.digest.in_(batch))))
        if rows := [{"digest": each, "data": zlib.compress(text_of(each).encode(), 3)} for each in sorted(missing)]:
            with db.write() as connection:
                connection.execute(db.insert_new(blobs), rows)


def publish(
    db: Database,
    graph: GraphRef,
    *,
    fence: int,
    commit: str,
    indexer: str,
    summary: Any,
    manifest: Mapping[str, str],
    unresolved: bytes,
) -> None:
    """Make a new snapshot the one that answers come from. Its texts must be stored already.

    `unresolved` comes from `encode_unresolved`.
    """
    row = {
        "id": uuid.uuid4().hex,
        "project": graph.project,
        "commit": commit,
        "indexer": indexer,
        "location": graph.location,
        "summary": to_json(summary),
        "unresolved": unresolved,
        "created_at": time.time(),
    }
    entries = [{"snapshot_id": row["id"], "path": path, "digest": digest} for path, digest in manifest.items()]
    ours = projects.c.name == graph.project, projects.c.fence == fence, ~projects.c.deleting
    try:
        with db.write() as connection:
            connection.execute(insert(snapshots), row)
            if entries:
                connection.execute(insert(snapshot_files), entries)
            if not connection.execute(update(projects).where(*ours).values(snapshot_id=row["id"])).rowcount:
                raise LeaseLost(f"Another job has taken over {graph.project}, so this one publishes nothing.")
    except exc.IntegrityError:
        raise StoreUnavailable("Stored source was pruned while it was being published. Index again.") from None


def set_summary(db: Database, snapshot_id: str, summary: Any) -> None:
    """The files that were skipped can change while those that were indexed stay the same."""
    with db.write() as connection:
        connection.execute(update(snapshots).where(snapshots.c.id == snapshot_id).values(summary=to_json(summary)))


def prune(db: Database, project: str) -> None:
    """Remove the project's snapshots that are not published and that no record names, and the texts only they had."""
    unused = (
        snapshots.c.project == project,
        ~exists().where(projects.c.snapshot_id == snapshots.c.id),
        ~exists().where(job_snapshots.c.snapshot_id == snapshots.c.id),
    )
    digest, holder = select(snapshot_files.c.digest), snapshot_files.c.snapshot_id
    their_digests = digest.where(holder.in_(select(snapshots.c.id).where(*unused)))
    live_digests = digest.where(holder.in_(select(projects.c.snapshot_id).where(projects.c.name == project)))
    try:
        with db.write() as connection:
            digests = set(connection.scalars(their_digests.except_(live_digests)))
            connection.execute(delete(snapshots).where(*unused))
            _delete_orphans(connection, digests)
    except exc.IntegrityError:
        # A job took hold of one of them meanwhile. The next run prunes the rest.
        return


def discard_texts(db: Database, digests: Collection[str]) -> None:
    """Remove those of these texts that no snapshot has, after a run that stored them failed."""
    with suppress(exc.IntegrityError), db.write() as connection:
        _delete_orphans(connection, digests)


def _delete_orphans(connection: Connection, digests: Collection[str]) -> None:
    orphan = ~exists().where(snapshot_files.c.digest == blobs.c.digest)
    for batch in _batches(digests):
        connection.execute(delete(blobs).where(blobs.c.digest.in_(batch), orphan))


def _batches(digests: Collection[str]) -> Iterator[list[str]]:
    ordered = sorted(set(digests))
    return (ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH))

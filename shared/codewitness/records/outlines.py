"""The outline of each project's newest graph. It is derived data, kept here so that every worker can reach it."""

from __future__ import annotations

from contextlib import suppress

from sqlalchemy import delete, exc, select

from codewitness.graph.adjacency import Adjacency
from codewitness.graph.model import GraphRef
from codewitness.records.database import Database
from codewitness.records.tables import outlines


def keep(db: Database, graph: GraphRef, data: bytes) -> None:
    """Store an encoded outline in place of the project's last. Nothing is kept for a project that was deleted."""
    with suppress(exc.IntegrityError), db.write() as connection:
        connection.execute(delete(outlines).where(outlines.c.project == graph.project))
        connection.execute(db.insert_new(outlines), {**graph._asdict(), "data": data})


def find(db: Database, graph: GraphRef) -> Adjacency | None:
    data = find_encoded(db, graph)
    return None if data is None else Adjacency.decode(data)


def find_encoded(db: Database, graph: GraphRef) -> bytes | None:
    same = outlines.c.project == graph.project, outlines.c.location == graph.location
    with db.read() as connection:
        data: bytes | None = connection.scalar(select(outlines.c.data).where(*same))
    return data

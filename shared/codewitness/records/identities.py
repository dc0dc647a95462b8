"""A project's identity, which access follows. A name is free again once its project is deleted; an identity never is.

The first project of a name has that name as its identity, and a later one adds how many went before, as in `shop#1`.
So the identity of a project that is yet to be made is known too.
"""

from __future__ import annotations

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, insert, select, update

from codewitness.records.database import Database
from codewitness.records.tables import retired_names

_TIMES_RETIRED = select(retired_names.c.name, retired_names.c.times).where(retired_names.c.name.in_(bindparam("names")))


def of(connection: Connection, names: Sequence[str]) -> list[str]:
    """For each name, the identity of the project that has it, or else of the next to take it."""
    if not names:
        return []
    retired = dict(connection.execute(_TIMES_RETIRED, {"names": list(names)}).all())
    return [_identity(name, retired.get(name, 0)) for name in names]


def deleted(connection: Connection) -> list[str]:
    """The identities of the projects that are gone."""
    retired = connection.execute(select(retired_names.c.name, retired_names.c.times))
    return [_identity(name, earlier) for name, times in retired for earlier in range(times)]


def _identity(name: str, earlier: int) -> str:
    return f"{name}#{earlier}" if earlier else name


def name_in(project_id: str) -> str:
    return project_id.partition("#")[0]


def retired(db: Database) -> set[str]:
    """The names that deleted projects had."""
    with db.read() as connection:
        return set(connection.scalars(select(retired_names.c.name)))


def retire(connection: Connection, name: str) -> None:
    """Call this as a project's row is removed."""
    again = update(retired_names).where(retired_names.c.name == name).values(times=retired_names.c.times + 1)
    if not connection.execute(again).rowcount:
        connection.execute(insert(retired_names), {"name": name, "times": 1})

"""The texts of source files, stored once each under their SHA-256 digest, and checked against it on every read."""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from sqlalchemy import Connection, delete, exc, exists, select, update

from codewitness.errors import DamagedSource
from codewitness.records.database import Database
from codewitness.records.tables import blobs, files

_BATCH = 200
_UNUSED = ~exists().where(files.c.digest == blobs.c.digest)


def read(db: Database, digests: Collection[str]) -> Iterator[tuple[str, str]]:
    """(digest, text) for each of the stored ones."""
    for batch in _batches(digests):
        for digest, data in _stored(db, batch).items():
            text = _text(digest, data)
            if text is None:
                raise DamagedSource(
                    f"The stored source with the digest {digest[:12]} was altered or damaged. "
                    "Restore the database from a backup, or delete the project and index it again."
                )
            yield digest, text


def check(db: Database, digests: Collection[str]) -> None:
    """Raise `DamagedSource` if any of them is not what was stored."""
    for _ in read(db, digests):
        pass


def digests(db: Database) -> set[str]:
    with db.read() as connection:
        return set(connection.scalars(select(blobs.c.digest)))


def store(db: Database, texts: Mapping[str, str]) -> None:
    """Store texts by digest, over any damaged copy, in short transactions that keep no question waiting."""
    for batch in _batches(texts):
        stored = _stored(db, batch)
        needed = [each for each in batch if each not in stored or _text(each, stored[each]) is None]
        if rows := [{"digest": each, "data": zlib.compress(texts[each].encode(), 3)} for each in needed]:
            with db.write() as connection:
                connection.execute(db.insert_new(blobs), rows)
                for row in rows:
                    if row["digest"] in stored:
                        connection.execute(update(blobs).where(blobs.c.digest == row["digest"]).values(row))


def discard(db: Database, digests: Collection[str] | None = None) -> None:
    """Remove those of these texts, or of all, that no snapshot has. A run that did not end well leaves such."""
    if digests is None:
        with db.read() as connection:
            digests = connection.scalars(select(blobs.c.digest).where(_UNUSED)).all()
    for batch in _batches(digests):
        with suppress(exc.IntegrityError), db.write() as connection:
            delete_unused(connection, batch)


def delete_unused(connection: Connection, digests: Collection[str]) -> None:
    for batch in _batches(digests):
        connection.execute(delete(blobs).where(blobs.c.digest.in_(batch), _UNUSED))


def _stored(db: Database, batch: list[str]) -> dict[str, bytes]:
    with db.read() as connection:
        return dict(connection.execute(select(blobs).where(blobs.c.digest.in_(batch))).all())


def _text(digest: str, data: bytes) -> str | None:
    try:
        content = zlib.decompress(data)
    except (zlib.error, TypeError):
        return None
    return content.decode() if hashlib.sha256(content).hexdigest() == digest else None


def _batches(digests: Collection[str]) -> Iterator[list[str]]:
    ordered = sorted(set(digests))
    return (ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH))

"""One-time sign-in links and viewer sessions. Each stands for an API key, and ends when that key is revoked."""

from __future__ import annotations

import secrets
import time
from typing import Literal

from sqlalchemy import delete, insert, select

from codewitness.records import keys
from codewitness.records.database import Database
from codewitness.records.tables import sign_ins

Kind = Literal["link", "session"]
LIFETIMES: dict[Kind, int] = {"link": 15 * 60, "session": 12 * 3600}


def issue(db: Database, kind: Kind, key_id: str) -> str:
    token, now = secrets.token_urlsafe(32), time.time()
    row = {"digest": keys.digest_of(token), "kind": kind, "key_id": key_id, "expires_at": now + LIFETIMES[kind]}
    with db.write() as connection:
        connection.execute(delete(sign_ins).where(sign_ins.c.expires_at < now))
        connection.execute(insert(sign_ins), row)
    return token


def session_key(db: Database, token: str) -> keys.Key | None:
    valid = sign_ins.c.digest == keys.digest_of(token), sign_ins.c.expires_at > time.time()
    with db.read() as connection:
        key_id = connection.scalar(select(sign_ins.c.key_id).where(*valid, sign_ins.c.kind == "session"))
    return keys.find_live(db, key_id) if key_id else None


def spend(db: Database, kind: Kind, token: str) -> keys.Key | None:
    """Use up a link or end a session. Returns its key if it was still good."""
    this = delete(sign_ins).where(sign_ins.c.digest == keys.digest_of(token), sign_ins.c.kind == kind)
    with db.write() as connection:
        row = connection.execute(this.returning(sign_ins.c.key_id, sign_ins.c.expires_at)).first()
    return keys.find_live(db, row.key_id) if row and row.expires_at > time.time() else None

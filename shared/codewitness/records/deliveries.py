"""Webhook deliveries: their audit events, and the ids by which a redelivery is known."""

from __future__ import annotations

import time
from typing import Any

from sqlalchemy import delete, select

from codewitness.records import audit
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from codewitness.records.encoding import storable
from codewitness.records.tables import deliveries

_REMEMBERED_SECONDS = 7 * 86400


def job_of(db: Database, project: str, delivery_id: str) -> str | None:
    same = deliveries.c.project == project, deliveries.c.id == storable(delivery_id)
    with db.read() as connection:
        job_id: str | None = connection.scalar(select(deliveries.c.job_id).where(*same))
    return job_id


def record(
    db: Database,
    caller: Caller,
    project: str,
    delivery_id: str | None,
    job_id: str | None,
    outcome: str,
    detail: dict[str, Any],
) -> None:
    now = time.time()
    summary = f"{detail['event'] or 'A request'} {detail.get('ref', '')}".strip() + f": {detail['reason']}"
    payload = {"delivery": delivery_id, "job": job_id, **detail}
    with db.write() as connection:
        if delivery_id and job_id:
            row = {"project": project, "id": storable(delivery_id), "job_id": job_id, "received_at": now}
            outdated = (deliveries.c.id == row["id"]) | (deliveries.c.received_at < now - _REMEMBERED_SECONDS)
            connection.execute(delete(deliveries).where(deliveries.c.project == project, outdated))
            connection.execute(db.insert_new(deliveries), row)
        audit.append(connection, "webhook", caller.id, project, summary, payload, projects=[project], outcome=outcome)

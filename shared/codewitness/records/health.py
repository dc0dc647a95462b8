"""What workers last found of themselves and of the stores, which the API may not open itself."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from sqlalchemy import select, update

from codewitness.errors import CodewitnessError
from codewitness.records.database import Database
from codewitness.records.tables import health

REPORT_SECONDS = 3
_STALE_SECONDS = 30


def problem_of(probe: Callable[[], object]) -> str | None:
    """Why a probe fails, or None if it does not."""
    try:
        probe()
    except CodewitnessError as error:
        return str(error)
    return None


def report(db: Database, problems: Mapping[str, str | None], alive_file: Path | None = None) -> None:
    """Note each component's problem, or None if it is well. Then touch `alive_file`, for a container's health check."""
    with db.write() as connection:
        for component, problem in sorted(problems.items()):
            values = {"problem": problem, "checked_at": time.time()}
            if not connection.execute(update(health).where(health.c.component == component).values(values)).rowcount:
                connection.execute(db.insert_new(health), {"component": component, **values})
    if alive_file:
        alive_file.touch()


def problems(db: Database, components: Iterable[str]) -> dict[str, str | None]:
    with db.read() as connection:
        fresh = select(health).where(health.c.checked_at > time.time() - _STALE_SECONDS)
        reported = {row.component: row.problem for row in connection.execute(fresh)}
    silent = f"No process has reported on it in the last {_STALE_SECONDS} seconds."
    return {component: reported.get(component, silent) for component in components}

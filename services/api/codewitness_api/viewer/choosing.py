"""Which projects a page offers, and which it starts with."""

from __future__ import annotations

from codewitness.records import audit_log, projects
from codewitness_api.context import caller, service


def indexed_projects() -> list[projects.Project]:
    return [project for project in projects.visible(service().db, caller()) if project.commit]


def usual_projects() -> list[str]:
    """Those that the caller last asked about or explored, or else the first."""
    names = [project.name for project in indexed_projects()]
    filters = (audit_log.Filters(caller=caller().id, kind=kind) for kind in ("question", "analysis"))
    events = [event for each in filters for event in audit_log.page(service().db, caller(), each, limit=1).items]
    last = max(events, key=lambda event: event.seq).projects if events else []
    return [name for name in names if name in last] or names[:1]

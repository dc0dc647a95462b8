"""The addresses of source files, analyses and symbols."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import Any

from flask import url_for

from codewitness.answer import Row
from codewitness_api.context import caller
from codewitness_api.viewer.site import pages

Span = tuple[int, int]

MOST_SPANS = 100
_WITHOUT_PAGE = ("file", "rule", "project", "port")


def source_url(project: str, commit: str, path: str, spans: Iterable[Span], answer: str | None) -> str:
    marked = sorted(spans)[:MOST_SPANS]
    lines, anchor = ",".join(map(written, marked)) or None, f"L{marked[0][0]}" if marked else None
    return url_for(
        "viewer.source", project=project, commit=commit, path=path, lines=lines, answer=answer, _anchor=anchor
    )


def written(span: Span) -> str:
    return str(span[0]) if span[0] == span[1] else f"{span[0]}-{span[1]}"


@pages.app_template_global()
def analysis_url(name: str, projects: Sequence[str], /, **arguments: Any) -> str | None:
    """None for a key that may not ask."""
    if caller().role == "auditor":
        return None
    given: dict[str, Any] = {
        key: value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        for key, value in arguments.items()
    }
    return url_for("viewer.explore", name=name, project=projects, **given)


def related(kind: str, relation: str, other: Row, **more: Any) -> Row:
    """The logical form for the things of a kind that stand in a relation to another form's."""
    return {"kind": kind, "where": [{"op": "related", "relation": relation, "to": other, **more}]}


def spelling_of(row: Row, projects: Sequence[str]) -> str:
    """A name for the row's symbol alone. It has no line, which a later commit would give to another."""
    name, kind, path = str(row.get("qualified_name") or row["name"]), row.get("kind"), row.get("path")
    if kind == "external":
        return f"external:{name}"
    if path and kind != "table":
        name = path if kind in ("module", "folder") else f"{path}:{name}"
    return f"{name}@{row['project']}" if len(projects) > 1 and row.get("project") else name


def symbol_url(row: Row, projects: Sequence[str]) -> str | None:
    """The page of what a row stands for. A row needs a name, and may have a kind, a path and a project."""
    name, spelling = row.get("qualified_name") or row["name"], spelling_of(row, projects)
    match kind := row.get("kind"):
        case "route":
            form = related("code", "reached_by", {"kind": kind, "symbol": spelling}, depth="any")
            return analysis_url("find", projects, form=form)
        case "table" | "envvar":
            return analysis_url("find", projects, form=related("code", "uses", {"kind": kind, "symbol": spelling}))
        case "topic":
            return analysis_url("topics", projects, topic=name)
        case "package":
            return analysis_url("dependency_users", projects, symbol=name)
        case "service":
            return analysis_url("system_map", projects, limit="all")
        case "folder":
            home = [row["project"]] if row.get("project") else projects
            return analysis_url("package_map", home, folder=row.get("path") or ".", limit="all")
    return None if kind in _WITHOUT_PAGE else analysis_url("explain", projects, symbol=spelling)

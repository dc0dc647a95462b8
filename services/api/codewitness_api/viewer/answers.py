"""The page of an answer. Some analyses have a page of their own, such as a symbol's or a map."""

from __future__ import annotations

import json

from werkzeug import Response

from codewitness.answer import Record
from codewitness.records import views
from codewitness.records.jobs import Job
from codewitness_api.context import caller, service
from codewitness_api.viewer.choosing import indexed_projects
from codewitness_api.viewer.layout import lay_out
from codewitness_api.viewer.package_map import package_graph
from codewitness_api.viewer.presenting import Presenter
from codewitness_api.viewer.row_graphs import graph_of
from codewitness_api.viewer.sheets import sheet_of
from codewitness_api.viewer.site import page, pages
from codewitness_api.viewer.system_map import system_graph

_TEMPLATES = {
    "explain": "symbol.html",
    "system_map": "system_map.html",
    "package_map": "package_map.html",
    "landmarks": "guide.html",
    "changes": "review.html",
    "check": "rules.html",
}
_GRAPHS = {"system_map": system_graph, "package_map": package_graph}


@pages.get("/answers/<id>")
def answer(id: str) -> Response:
    job = views.visible_query(service().db, caller(), id)
    record = views.record_of(service().db, job)
    presenter = Presenter(record)
    name = _plain_analysis(presenter)
    return page(
        _TEMPLATES.get(name, "answer.html"),
        job=job,
        record=record,
        title=_title(record),
        presenter=presenter,
        drawing=lay_out(_GRAPHS.get(name, graph_of)(presenter)),
        sheet=sheet_of(job, record) if record.rows and record.outcome == "answered" else None,
        indexed=indexed_projects(),
        chosen=job.projects,
        **_question_box(job, record),
    )


def _plain_analysis(presenter: Presenter) -> str:
    """The name of the analysis that is the whole answer. Its own page would hide a model's prose, and a filter."""
    record = presenter.record
    if record.analysis is None or "only" in record.analysis.arguments or presenter.is_composed:
        return ""
    return record.analysis.name if (record.route, record.outcome) == ("analysis", "answered") else ""


def _title(record: Record) -> str:
    """An analysis that was asked for by name is logged as a call, such as `callers(symbol=save)`."""
    is_call = record.analysis and record.question.startswith(f"{record.analysis.name}(")
    return record.interpretation if is_call and record.interpretation else record.question


def _question_box(job: Job, record: Record) -> dict[str, str]:
    """Cypher stays in the box to be edited, and so does a question that got no answer."""
    if job.kind not in ("question", "cypher", "search"):
        return {}
    is_kept = job.kind == "cypher" or (job.ended and record.outcome != "answered")
    parameters = (views.request_of(service().db, job) or {}).get("parameters")
    return {
        "mode": job.kind,
        "text": record.question if is_kept else "",
        "parameters": json.dumps(parameters, ensure_ascii=False) if parameters else "",
    }

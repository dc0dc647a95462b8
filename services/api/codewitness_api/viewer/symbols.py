"""A symbol's page, from the rows of `explain`."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from markupsafe import Markup

from codewitness.answer import Row
from codewitness_api.viewer.addresses import analysis_url, related, spelling_of
from codewitness_api.viewer.graphs import is_test
from codewitness_api.viewer.highlighting import source_lines
from codewitness_api.viewer.presenting import Presenter
from codewitness_api.viewer.site import pages
from codewitness_api.viewer.sources import text_if_stored

_MOST_LINES = 120
_FUNCTIONS = ("function", "method", "constructor")
_VARIABLES = ("constant", "variable", "field")
_TITLES = {"caller": "Callers", "callee": "Callees", "route": "Routes", "table": "Tables", "test": "Tests"}


class Neighbours(NamedTuple):
    title: str
    rows: list[Row]
    may_be_cut: bool
    url: str | None


class SymbolPage(NamedTuple):
    subject: Row
    links: dict[str, str | None]
    lines: list[Markup]
    neighbours: list[Neighbours]


@pages.app_template_global()
def symbol_page(presenter: Presenter) -> SymbolPage:
    record = presenter.record
    subject, sizes = record.rows[0], Counter(row["role"] for row in record.rows)
    links = _links(subject, presenter.projects)
    neighbours = []
    for role, title in _TITLES.items():
        # The cut takes from the longest lists, until they are as long as the others.
        may_be_cut = record.truncated and sizes[role] >= max(sizes.values()) - 1
        rows = sorted((row for row in record.rows if row["role"] == role), key=is_test)
        neighbours.append(Neighbours(title, rows, may_be_cut, links.get(title)))
    commit = next(each.commit for each in record.snapshots if each.project == subject["project"])
    return SymbolPage(subject, links, _excerpt(subject, commit), neighbours)


def _links(subject: Row, projects: list[str]) -> dict[str, str | None]:
    """The questions that make sense of its kind."""
    kind, symbol = subject["kind"], spelling_of(subject, projects)

    def about(name: str) -> str | None:
        return analysis_url(name, projects, symbol=symbol)

    def found(wanted: str, relation: str, **more: str) -> str | None:
        return analysis_url("find", projects, form=related(wanted, relation, {"symbol": symbol}, **more))

    impact = {"Blast radius": about("blast_radius"), "Tests": about("tests")}
    if kind == "external":
        return {"Callers": about("callers"), **impact}
    if kind in _VARIABLES:
        return {"Users": found("code", "uses"), **impact}
    reach = {"Routes": found("route", "reaches", depth="any"), "Tables": found("table", "reached_by", depth="any")}
    if kind in _FUNCTIONS:
        return {"Callers": about("callers"), "Callees": about("callees"), **impact, **reach}
    if kind == "module":
        return {"Members": about("members"), "Importers": about("importers"), **impact, **reach}
    own = {"Members": about("members"), "Subclasses": about("subclasses"), "Users": found("code", "uses")}
    return own | impact | reach


def _excerpt(subject: Row, commit: str) -> list[Markup]:
    text = subject["path"] and text_if_stored(subject["project"], commit, subject["path"])
    if not text:
        return []
    return source_lines(text, subject["path"])[(subject["start_line"] or 1) - 1 : subject["end_line"]][:_MOST_LINES]

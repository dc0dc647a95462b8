"""The overview: charts of the log, and the state of its chain."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import NamedTuple

from flask import Response, current_app, request

from codewitness.errors import Forbidden, InvalidInput
from codewitness.records import audit, audit_log, projects, statistics
from codewitness.records.statistics import Totals
from codewitness_api.context import caller, service
from codewitness_api.viewer.charts import Chart, bar_chart
from codewitness_api.viewer.site import field, page, pages
from codewitness_api.viewer.wording import duration, moment, thousands

_VERIFIED_ON_SIGHT = 2000
"""A log of up to so many events is verified whenever the page is opened."""


class Window(NamedTuple):
    title: str
    seconds: int
    periods: int
    format: str


_WINDOWS = {
    "hour": Window("Hour", 120, 30, "%H:%M"),
    "day": Window("Day", 3600, 24, "%a %H:%M"),
    "week": Window("Week", 6 * 3600, 28, "%d %b %H:%M"),
    "month": Window("Month", 86400, 30, "%d %b"),
}


class Check(NamedTuple):
    result: audit.Verification
    at: float


@pages.get("/overview")
def overview() -> Response:
    is_small = _sees_whole_log() and audit_log.newest(service().db) <= _VERIFIED_ON_SIGHT
    return _overview_page(_verify(None) if is_small else current_app.extensions.get("chain_check"))


@pages.post("/overview/verify")
def verify() -> Response:
    if not _sees_whole_log():
        raise Forbidden("Only an admin's or auditor's key for all projects may verify the chain.")
    try:
        return _overview_page(_verify(field("head") or None))
    except InvalidInput as error:
        return _overview_page(None, 422, str(error))


def _sees_whole_log() -> bool:
    return caller().role != "member" and caller().projects is None


def _verify(kept_head: str | None) -> Check:
    check = Check(audit.verify(service().db, kept_head), time.time())
    # A mistyped head must not make the chain look broken to everyone else.
    if kept_head is None:
        current_app.extensions["chain_check"] = check
    return check


def _overview_page(check: Check | None, status: int = 200, error: str | None = None) -> Response:
    db, span = service().db, request.args.get("window", "")
    span = span if span in _WINDOWS else "day"
    window, project = _WINDOWS[span], request.args.get("project") or None
    start = (time.time() // window.seconds + 1 - window.periods) * window.seconds
    found = statistics.gather(db, caller(), project, start, window.seconds, window.periods)
    periods = [moment(start + each * window.seconds).strftime(window.format) for each in range(window.periods)]
    return page(
        "overview.html",
        status,
        windows=_WINDOWS,
        span=span,
        project=project,
        names=[each.name for each in projects.visible(db, caller())],
        found=found,
        charts=_charts(periods, found.periods),
        sees_chain=_sees_whole_log(),
        check=check,
        error=error,
    )


def _charts(periods: list[str], totals: list[Totals]) -> list[Chart]:
    def of(value: Callable[[Totals], float | None]) -> list[float]:
        return [value(each) or 0 for each in totals]

    def percent(value: Callable[[Totals], int]) -> list[float]:
        return of(lambda each: value(each) and 100 * value(each) / (each.with_model + each.without_model))

    volume = {
        "Answered": of(lambda each: each.answered),
        "Not answered": of(lambda each: each.requests - each.answered),
    }
    latency = {"Median": of(lambda each: each.median_ms), "95th percentile": of(lambda each: each.slow_ms)}
    unaided = {"No model": percent(lambda each: each.without_model)}
    refusals = {"By the gate": of(lambda each: each.rejected), "For their input": of(lambda each: each.refused)}
    return [
        bar_chart("Volume", periods, volume, thousands),
        bar_chart("Latency", periods, latency, duration, is_stacked=False),
        bar_chart("Answered with no model", periods, unaided, "{:.0f}%".format, least_top=100),
        bar_chart("Rejections", periods, refusals, thousands),
        bar_chart("Tokens", periods, {"Prompt and reply": of(lambda each: each.tokens)}, thousands),
    ]

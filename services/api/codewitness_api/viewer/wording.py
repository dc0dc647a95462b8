"""The filters with which templates put values into words."""

from __future__ import annotations

import json
import time
from datetime import UTC, datetime
from typing import Any

import msgspec

from codewitness_api.viewer.highlighting import compare_cypher, highlight
from codewitness_api.viewer.site import pages

_UNITS = ((86400, "day"), (3600, "hour"), (60, "minute"), (1, "second"))
_A_MOMENT = 5
_TONES = {
    "good": ("answered", "succeeded", "accept", "created", "added"),
    "warn": ("ambiguous", "not_found", "unanswerable", "repair", "altered"),
    "bad": ("rejected", "reject", "failed", "refused", "removed"),
    "busy": ("queued", "running"),
}

pages.add_app_template_filter(highlight)
pages.add_app_template_global(compare_cypher)


@pages.app_template_filter()
def moment(value: str | float) -> datetime:
    return datetime.fromisoformat(value) if isinstance(value, str) else datetime.fromtimestamp(value, UTC)


@pages.app_template_filter()
def age(value: str | float) -> str:
    """How long it is since then, or until then."""
    seconds = abs(time.time() - moment(value).timestamp())
    size, unit = next((each for each in _UNITS if seconds >= each[0]), _UNITS[-1])
    return counted(int(seconds // size), unit)


@pages.app_template_filter()
def since(value: str | float) -> str:
    return "just now" if time.time() - moment(value).timestamp() < _A_MOMENT else f"{age(value)} ago"


@pages.app_template_filter()
def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@pages.app_template_filter()
def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return "–"
    if milliseconds < 1000:
        return f"{milliseconds:.{0 if milliseconds >= 10 else 1}f} ms".replace(".0 ", " ")
    if milliseconds < 120_000:
        return f"{milliseconds / 1000:.1f} s".replace(".0 ", " ")
    return f"{milliseconds / 60_000:.0f} min"


@pages.app_template_filter()
def thousands(number: float) -> str:
    return f"{number:,.0f}"


@pages.app_template_filter()
def share(part: int, whole: int) -> str:
    """Never 0% or 100% unless that is exact."""
    if not whole:
        return "–"
    percent = round(100 * part / whole)
    if 0 < part < whole:
        percent = min(max(percent, 1), 99)
    return f"{percent}%"


@pages.app_template_filter()
def short(commit: str) -> str:
    return commit[: 15 if commit.startswith("content-") else 8]


@pages.app_template_filter()
def tone(word: str) -> str:
    return next((name for name, words in _TONES.items() if word in words), "plain")


@pages.app_template_filter()
def spaced(name: str) -> str:
    return name.replace("_", " ")


@pages.app_template_filter()
def pretty(value: Any) -> str:
    return json.dumps(msgspec.to_builtins(value), indent=2, ensure_ascii=False)

"""How long to wait before a request is sent again."""

from __future__ import annotations

import random
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

LONGEST_WAIT = 60.0

_FIRST_WAIT = 0.25
# Rates are counted by the minute, so a second's pause would only use up an attempt.
_FIRST_WAIT_WHEN_LIMITED = 15.0
_NUMBER = re.compile(r"\d+(\.\d+)?", re.ASCII)
_GEMINI_DELAY = re.compile(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', re.ASCII)


def backoff(earlier_failures: int, is_rate_limited: bool) -> float:
    """Seconds, where the server named none. They vary a little, so that workers do not all return at once."""
    first = _FIRST_WAIT_WHEN_LIMITED if is_rate_limited else _FIRST_WAIT
    return min(first * 2.0 ** min(earlier_failures, 10) * random.uniform(1, 1.25), LONGEST_WAIT)


def wait_asked_for(headers: Mapping[str, str], body: str) -> float | None:
    """The seconds that a server's refusal names, if it names any."""
    milliseconds, after = headers.get("retry-after-ms", ""), headers.get("retry-after", "")
    if _NUMBER.fullmatch(milliseconds):
        return float(milliseconds) / 1000
    if _NUMBER.fullmatch(after):
        return float(after)
    if (date := parsedate_tz(after)) and date[0] < 10_000:
        return max(mktime_tz(date) - time.time(), 0)
    return float(delay[1]) if (delay := _GEMINI_DELAY.search(body)) else None

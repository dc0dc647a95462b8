"""Cron lines."""

from __future__ import annotations

import re
from datetime import UTC, datetime

from codewitness.errors import InvalidInput

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_NUMBERS = {name: number for number, name in (*enumerate(_MONTHS, 1), *enumerate(_DAYS))}


def next_run(schedule: str, after: float) -> float:
    """When a cron line, read in UTC, next fires."""
    from croniter import croniter

    try:
        if len(schedule.split()) > 5 or not (schedule.isascii() and schedule.isprintable()):
            raise ValueError("it must have five fields")
        return float(croniter(_plain_ranges(schedule), datetime.fromtimestamp(after, UTC)).get_next(float))
    except (ValueError, KeyError):
        raise InvalidInput(
            f"{schedule[:100]!r} is not a cron line that ever fires. Give the minute, hour, day, month and weekday, "
            "as in `30 2 * * *`."
        ) from None


def _plain_ranges(schedule: str) -> str:
    """croniter reads a range of one value, such as `5-5`, or `59/5` in the minutes, as the whole cycle."""

    def number(word: str) -> int | str:
        return int(word) if word.isdigit() else _NUMBERS.get(word.lower(), word)

    def plain(item: str, highest: int) -> str:
        match = re.fullmatch(r"(\w+)(?:-(\w+))?(?:/0*[1-9]\d*)?", item)
        return match[1] if match and number(match[1]) == number(match[2] or str(highest)) else item

    fields = zip(schedule.split(), (59, 23, 31, 12, 6), strict=False)
    return " ".join(",".join(plain(item, highest) for item in field.split(",")) for field, highest in fields)

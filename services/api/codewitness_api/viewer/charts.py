"""The geometry of bar charts. Widths are percentages, so that a chart fits any screen and its text keeps its size."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

HEIGHT = 120
_GAP = 0.22


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    series: int


class Column(NamedTuple):
    period: str
    values: list[str]
    bars: list[Bar]


class Chart(NamedTuple):
    title: str
    series: list[str]
    columns: list[Column]
    ticks: list[tuple[int, str]]
    """The height and label of each grid line."""

    @property
    def is_empty(self) -> bool:
        return not any(column.bars for column in self.columns)


def bar_chart(
    title: str,
    periods: Sequence[str],
    series: Mapping[str, Sequence[float]],
    say: Callable[[float], str],
    *,
    is_stacked: bool = True,
    least_top: float = 2,
) -> Chart:
    """Bars that are not stacked stand one before another, so each series must be no smaller than the one before."""
    by_period = list(zip(*series.values(), strict=True))
    top = _round_up(max(least_top, *(sum(values) if is_stacked else max(values) for values in by_period)))
    slot = 100 / len(periods)
    columns = []
    for number, (period, values) in enumerate(zip(periods, by_period, strict=True)):
        bars, base = [], 0.0
        for at, value in enumerate(values):
            reach = base + value if is_stacked else value
            if reach > base:
                x, y = slot * (number + _GAP / 2), HEIGHT * (1 - reach / top)
                height = max(HEIGHT * (reach - base) / top, 1)
                bars.append(Bar(round(x, 2), round(y, 1), round(slot * (1 - _GAP), 2), round(height, 1), at))
            base = reach
        columns.append(Column(period, [say(value) for value in values], bars))
    return Chart(title, list(series), columns, [(0, say(top)), (HEIGHT // 2, say(top / 2)), (HEIGHT, "0")])


def _round_up(value: float) -> float:
    """A round number whose half is whole."""
    scale = 10 ** math.floor(math.log10(value))
    return float(next(step * scale for step in (1, 2, 4, 6, 8, 10) if step * scale >= value))

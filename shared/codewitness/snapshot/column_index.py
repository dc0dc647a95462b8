"""Finds the places of a value in a long list."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

_SCANS = 12
"""Grouping a column costs about as much as scanning it this often, and most questions look up fewer values."""


class ColumnIndex:
    def __init__(self, column: Sequence[Hashable]) -> None:
        self._column = column
        self._scanned: dict[Hashable, Sequence[int]] = {}

    def positions(self, value: Hashable) -> Sequence[int]:
        if len(self._scanned) >= _SCANS:
            return self._grouped.get(value, ())
        if value not in self._scanned:
            self._scanned[value] = self._scan(value)
        return self._scanned[value]

    def _scan(self, value: Hashable) -> list[int]:
        found, at = [], -1
        with suppress(ValueError):
            while True:
                at = self._column.index(value, at + 1)
                found.append(at)
        return found

    @cached_property
    def _grouped(self) -> Mapping[Hashable, Sequence[int]]:
        grouped = defaultdict(list)
        for at, value in enumerate(self._column):
            grouped[value].append(at)
        return grouped

"""Evaluates each thing once, survives cycles, and keeps what one file gets from depending on the files before it.

What comes out of a cycle depends on where the cycle was entered. Such a result is unsettled: it lasts only while the
current file is linked, as does every result that used it. All other results are the same in any order.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, TypeVar

from msgspec import Struct

MAX_DEPTH: Final = 250
"""How many evaluations may wait on each other. What lies deeper is unknown."""
SETTLED: Final = 1_000_000
_FOR_THIS_FILE: Final = SETTLED - 1
_MAX_RETRIES = 48
"""The members of a cycle are evaluated again once its first is known, unless they are more than this."""
_MISSING: Any = object()

_Key = TypeVar("_Key")
_Result = TypeVar("_Result")


class Unsettled(Struct):
    result: Any
    waits_for: int
    """The depth of the outermost unfinished evaluation that it has seen."""


class Memo:
    # Every evaluation reads and writes these.
    __slots__ = ("_for_this_file", "_in_cycle", "depth", "waits_for", "went_too_deep")

    def __init__(self) -> None:
        self.depth = 0
        self.waits_for = SETTLED
        self.went_too_deep = False
        """Whether the limit was met, which does depend on what was known before."""
        self._in_cycle: list[tuple[Any, Any]] = []
        self._for_this_file: list[tuple[Any, Any]] = []

    def once(self, table: dict[_Key, Any], key: _Key, compute: Callable[[], _Result], meanwhile: _Result) -> _Result:
        """The result kept in `table`, or computed now. A computation that needs itself gets `meanwhile`."""
        kept = table.get(key, _MISSING)
        if kept is not _MISSING:
            known: _Result = self.recall(kept) if type(kept) is Unsettled else kept
            return known
        if self.depth > MAX_DEPTH and self.is_too_deep():
            return meanwhile
        outer, self.waits_for = self.waits_for, SETTLED
        self.depth += 1
        table[key] = Unsettled(meanwhile, self.depth)
        found = table[key] = compute()
        if self.waits_for == SETTLED:
            self.waits_for = outer
        else:
            self.unsettle(table, key, outer)
        self.depth -= 1
        return found

    def keep_if_settled(self, table: dict[_Key, _Result], key: _Key, compute: Callable[[], _Result]) -> _Result:
        """For a short cut past evaluations that guard against cycles themselves. The caller looks in `table` first."""
        outer, self.waits_for = self.waits_for, SETTLED
        found = compute()
        if self.waits_for == SETTLED:
            table[key] = found
        self.waits_for = min(self.waits_for, outer)
        return found

    def is_too_deep(self) -> bool:
        if self.depth <= MAX_DEPTH:
            return False
        self.went_too_deep = True
        self.waits_for = min(self.waits_for, _FOR_THIS_FILE)
        return True

    def recall(self, entry: Unsettled) -> Any:
        if entry.waits_for < self.waits_for:
            self.waits_for = entry.waits_for
        return entry.result

    def unsettle(self, table: Any, key: Any, outer: int) -> None:
        """Marks the result that the evaluation at the current depth has just stored."""
        if self.waits_for < self.depth:
            self._in_cycle.append((table, key))
        else:
            self._close_cycle()
            self.waits_for = _FOR_THIS_FILE
            self._for_this_file.append((table, key))
        table[key] = Unsettled(table[key], self.waits_for)
        self.waits_for = min(self.waits_for, outer)

    def _close_cycle(self) -> None:
        members = []
        while self._in_cycle and self._in_cycle[-1][0][self._in_cycle[-1][1]].waits_for >= self.depth:
            members.append(self._in_cycle.pop())
        if len(members) <= _MAX_RETRIES:
            _forget(members)
            return
        for table, key in members:
            table[key].waits_for = _FOR_THIS_FILE
        self._for_this_file += members

    def start_file(self) -> None:
        _forget(self._in_cycle + self._for_this_file)
        self._in_cycle, self._for_this_file = [], []
        self.waits_for = SETTLED


def _forget(entries: list[tuple[Any, Any]]) -> None:
    for table, key in entries:
        if isinstance(table, list):
            table[key] = None
        else:
            table.pop(key, None)

"""Sets of values that grow, and tell those who watch them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from codewitness.resolve.flow.values import NOTHING, Value, Values

Listener: TypeAlias = Callable[[Values], None]


class Cell:
    __slots__ = ("listeners", "values")

    def __init__(self) -> None:
        self.values = NOTHING
        self.listeners: list[Listener] = []

    def add(self, values: Values) -> None:
        if self.values:
            values -= self.values
            if not values:
                return
            self.values |= values
        elif values:
            self.values = values
        else:
            return
        for listener in self.listeners[:]:
            listener(values)

    def watch(self, listener: Listener) -> None:
        """The listener gets each value once, whether it is here already or comes later."""
        self.listeners.append(listener)
        if self.values:
            listener(self.values)

    def include(self, source: Cell) -> None:
        source.watch(self.add)


class Constant(Cell):
    __slots__ = ()

    def __init__(self, value: Value) -> None:
        self.values = frozenset((value,))

    def watch(self, listener: Listener) -> None:
        listener(self.values)

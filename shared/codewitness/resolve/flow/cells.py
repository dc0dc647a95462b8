"""Sets of values that flow into each other. A cell is filled only once something asks for it."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Final, TypeAlias

from msgspec import Struct

from codewitness.resolve.flow.summary import Reach

MAX_VALUES: Final = 64
"""A cell that more would reach keeps the first ones, and UNSEEN for the rest."""


class Object(Struct, frozen=True, gc=False):
    """An instance of a class of the project, or the class itself."""

    of: str
    reach: str
    is_class: bool = False


class Function(Struct, frozen=True, gc=False):
    id: str
    receiver: Object | None = None
    name: str = ""
    """The name under which a subclass of the receiver may override it."""
    is_reflected: bool = False
    """It is one of those that a computed name may pick. It takes the call's arguments, but gets no edge."""


class Box(Struct, frozen=True, gc=False):
    """The containers made at one place."""

    place: Hashable
    kind: str


class BoxMethod(Struct, frozen=True, gc=False):
    box: Box
    name: str


class Unseen:
    """Whatever callers that are not known may pass."""


UNSEEN: Final = Unseen()

Value: TypeAlias = Object | Function | Box | BoxMethod | Unseen
Key: TypeAlias = tuple[Any, ...]
"""The function that fills a cell, and its arguments after the cell."""


class Cell:
    __slots__ = ("is_stored", "listeners", "sent", "targets", "values")

    def __init__(self) -> None:
        self.values: dict[Value, None] = {}
        """In the order of arrival, so that the outcome is the same in every process."""
        self.sent: list[Value] = []
        self.targets: dict[Cell, None] = {}
        self.listeners: list[Callable[[Value], None]] = []
        self.is_stored = False
        """Whether its values outlive the call that they came from, and so are no longer anyone's `self`."""


class Cells:
    def __init__(self) -> None:
        self._cells: dict[Key, Cell] = {}
        self._waiting: dict[Key, list[Key]] = defaultdict(list)
        self._unfilled: deque[tuple[Key, Cell]] = deque()
        self._changed: deque[Cell] = deque()

    def cell(self, key: Key) -> Cell:
        found = self._cells.get(key)
        if found is None:
            found = self._cells[key] = Cell()
            self._unfilled.append((key, found))
        return found

    def add(self, cell: Cell, values: Iterable[Value]) -> None:
        held = cell.values
        before = len(held)
        if before > MAX_VALUES:
            return
        for value in values:
            if cell.is_stored and type(value) is Object and value.reach == Reach.SELF:
                held[Object(value.of, Reach.BELOW, value.is_class)] = None
            else:
                held[value] = None
            if len(held) >= MAX_VALUES:
                held[UNSEEN] = None
                if len(held) > MAX_VALUES:
                    break
        if before == len(cell.sent) < len(held):
            self._changed.append(cell)

    def include(self, cell: Cell, source: Key) -> None:
        origin = self.cell(source)
        if cell not in origin.targets:
            origin.targets[cell] = None
            if origin.sent:
                self.add(cell, origin.sent)

    def feed(self, target: Key, source: Key) -> None:
        """Like `include`, but asks for the source only when the target is asked for."""
        if (cell := self._cells.get(target)) is None:
            self._waiting[target].append(source)
        else:
            self.include(cell, source)

    def watch(self, key: Key, listener: Callable[[Value], None]) -> None:
        cell = self.cell(key)
        cell.listeners.append(listener)
        for value in cell.sent:
            listener(value)

    def settle(self) -> None:
        while self._unfilled or self._changed:
            if self._unfilled:
                key, cell = self._unfilled.popleft()
                key[0](cell, *key[1:])
                for source in self._waiting.pop(key, ()):
                    self.include(cell, source)
            else:
                self._send(self._changed.popleft())

    def _send(self, cell: Cell) -> None:
        fresh = list(cell.values)[len(cell.sent) :]
        cell.sent += fresh
        for target in cell.targets:
            self.add(target, fresh)
        for listener in tuple(cell.listeners):
            for value in fresh:
                listener(value)

    def just(self, cell: Cell, value: Value) -> None:
        self.add(cell, (value,))

    def stored(self, cell: Cell, *name: Hashable) -> None:
        """A variable, which holds what is fed to it."""
        cell.is_stored = True

    def close(self) -> None:
        """Breaks the cycles among the cells, so that their memory is free at once."""
        for cell in self._cells.values():
            del cell.targets, cell.listeners
        vars(self).clear()

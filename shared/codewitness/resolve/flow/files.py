"""One file's cells, and its use of the slots."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from functools import partial
from typing import TypeAlias

from codewitness.resolve.flow.cells import Cell, Constant, Listener
from codewitness.resolve.flow.slots import Slot, Slots
from codewitness.resolve.flow.summary import SELF_RESULT, Name

Source: TypeAlias = int | Callable[[], Cell]
"""A cell that is made only if something wants its values: the number of a node, or what makes it."""


class FileCells(ABC):
    """Its cells have no limit, so what they hold follows from the slots alone, however late the file is woken."""

    def __init__(self, number: int, slots: Slots) -> None:
        self.slot_ids: set[int] = set()
        """Those that it reads or may feed."""
        self.watched: list[Cell] = []
        """The cells at whose values it has looked, as opposed to passing them on."""
        self.number = number
        self._slots = slots
        self._derived: dict[Hashable, Cell] = {}

    @abstractmethod
    def node(self, number: int) -> Cell: ...

    def cell(self, source: Source) -> Cell:
        return self.node(source) if isinstance(source, int) else source()

    def watch(self, cell: Cell, listener: Listener) -> None:
        self.watched.append(cell)
        cell.watch(listener)

    def derived(self, rule: Callable[..., None], source: Cell, *details: Hashable) -> Cell:
        """The cell that `rule(cell, *details, values)` fills from the values of a source."""
        key = rule, source.values if type(source) is Constant else source, details
        cell = self._derived.get(key)
        if cell is None:
            cell = self._derived[key] = Cell()
            self.watched.append(source)
            source.watch(partial(rule, cell, *details))
        return cell

    def read(self, name: Name) -> Cell:
        slot = self._slots[name]
        self.slot_ids.add(slot.id)
        if not slot.taken:
            self._slots.want(slot, self.number)
        return slot

    def feed(self, name: Name, source: Source) -> None:
        slot = self._slots[name]
        self.slot_ids.add(slot.id)
        if slot.taken:
            self._connect(slot, name[1] == SELF_RESULT, source)
        else:
            slot.waiting.append(partial(self._connect, slot, name[1] == SELF_RESULT, source))

    def _connect(self, slot: Slot, keeps_self: bool, source: Source) -> None:
        self.cell(source).watch(partial(self._slots.offer, slot, self.number, keeps_self))

"""One file's cells, and its use of the slots."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from functools import partial
from typing import TypeAlias

from msgspec import Struct

from codewitness.resolve.flow.cells import Cell, Listener
from codewitness.resolve.flow.slots import Slot, Slots
from codewitness.resolve.flow.summary import SELF_RESULT, Name, Reach
from codewitness.resolve.flow.values import Object, Values

Source: TypeAlias = int | Callable[[], Cell]
"""A cell that is made only if something wants its values: the number of a node, or what makes it."""


class _Feed(Struct):
    """Offers a source's values to a slot."""

    file: FileCells
    slot: Slot
    source: Source
    keeps_self: bool

    def start(self) -> None:
        self.file.cell(self.source).watch(self._offer)

    def _offer(self, values: Values) -> None:
        slot = self.slot
        if len(slot.values) < slot.limit:
            for value in values - slot.values:
                if type(value) is Object and value.reach == Reach.SELF and not self.keeps_self:
                    # It outlives the call that it came from, and so is no longer anyone's `self`.
                    value = Object(value.of, Reach.BELOW, value.is_class)
                slot.offers[value] = self.file.number
            self.file.slots.offered[slot] = None


class FileCells(ABC):
    """Its cells have no limit, so what they hold follows from the slots alone, however late the file is woken."""

    def __init__(self, number: int, slots: Slots) -> None:
        self.slot_ids: set[int] = set()
        """Those that it reads or may feed."""
        self.watched: list[Cell] = []
        """The cells at whose values it has looked, as opposed to passing them on."""
        self.number = number
        self.slots = slots
        self._derived: dict[Hashable, Cell] = {}

    @abstractmethod
    def node(self, number: int) -> Cell: ...

    def cell(self, source: Source) -> Cell:
        return self.node(source) if isinstance(source, int) else source()

    def watch(self, cell: Cell, listener: Listener) -> None:
        self.watched.append(cell)
        cell.watch(listener)

    def derived(self, rule: Callable[..., None], source: Cell, *details: object) -> Cell:
        """A cell that `rule(cell, *details, values)` fills from the values of a source."""
        cell = Cell()
        self.watched.append(source)
        source.watch(partial(rule, cell, *details))
        return cell

    def derived_once(self, rule: Callable[..., None], name: Name, *details: Hashable) -> Cell:
        """The same for a slot, where the rule may lead back to that slot."""
        key = rule, name, details
        cell = self._derived.get(key)
        if cell is None:
            cell = self._derived[key] = Cell()
            self.watch(self.read(name), partial(rule, cell, *details))
        return cell

    def read(self, name: Name) -> Cell:
        """A slot is filled only once some file reads it."""
        slot = self.slots[name]
        self.slot_ids.add(slot.id)
        if not slot.taken:
            self.slots.want(slot, self.number)
        return slot

    def feed(self, name: Name, source: Source) -> None:
        slot = self.slots[name]
        self.slot_ids.add(slot.id)
        feed = _Feed(self, slot, source, keeps_self=name[1] == SELF_RESULT)
        if slot.taken:
            feed.start()
        else:
            slot.waiting.append(feed.start)

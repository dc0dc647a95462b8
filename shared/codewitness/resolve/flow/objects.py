"""What the attributes of objects hold: the members of their classes, and all that is assigned to them anywhere."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

from codewitness.resolve.flow.cells import Cell, Constant
from codewitness.resolve.flow.containers import Containers
from codewitness.resolve.flow.files import Source
from codewitness.resolve.flow.members import LookUp, Members
from codewitness.resolve.flow.program import Program
from codewitness.resolve.flow.slots import Slots
from codewitness.resolve.flow.summary import ANY_MEMBER, HOLDERS, SOME_KEY, Reach, Step
from codewitness.resolve.flow.values import Box, Object, Values


class Objects(Containers):
    def __init__(self, number: int, slots: Slots, program: Program) -> None:
        super().__init__(number, slots)
        self.program = program
        self.looked_up: list[tuple[Values, str]] = []
        """Receivers, and the name of a member."""

    @abstractmethod
    def results(self, cell: Cell, callees: Values) -> None:
        """Adds what a call of any of these gives."""

    def assign(self, targets: Source, name: str, source: Source) -> None:
        """`target.name = source`. The targets are worked out only once some file reads an attribute of that name."""
        self.feed((HOLDERS, name), lambda: self.derived(self._assign_to, self.cell(targets), name, source))

    def _assign_to(self, holders: Cell, name: str, source: Source, targets: Values) -> None:
        classes = frozenset([target.of for target in targets if type(target) is Object])
        for of in classes - holders.values:
            self.feed((of, f".{name}"), source)
        holders.add(classes)

    def members(self, cell: Cell, name: str, receivers: Values) -> None:
        self.looked_up.append((receivers, name))
        if name == "__mro__":
            cell.add(frozenset(self._mro(each) for each in receivers if type(each) is Object))
        self._add_members(cell, name, self.program.members(receivers, name))

    def _mro(self, receiver: Object) -> Box:
        box = Box(f"{receiver.of}.__mro__", Step.LIST)
        self.put(box, SOME_KEY, partial(Constant, Object(receiver.of, Reach.EXACT, is_class=True)))
        return box

    def super_members(self, cell: Cell, name: str, receivers: Values) -> None:
        self.looked_up.append((receivers, name))
        look_up = LookUp(self.program, name)
        for receiver in receivers:
            if type(receiver) is Object:
                look_up.of_super(receiver)
        self._add_members(cell, name, look_up.found())

    def _add_members(self, cell: Cell, name: str, members: Members) -> None:
        if members.values:
            cell.add(members.values)
        if members.holders:
            self.read((HOLDERS, name)).watch(partial(self._add_assigned, cell, name, members.holders))
        if members.getters:
            self.results(cell, members.getters)
        for slot, receivers in members.bound:
            self.watch(self.read(slot), partial(self._bind, cell, receivers))
        for slot in members.delegates:
            cell.include(self.derived_once(self.members, slot, name))

    def _add_assigned(self, cell: Cell, name: str, relatives: Sequence[frozenset[str]], holders: Values) -> None:
        for of in set[str]().union(*[each & holders for each in relatives]):
            cell.include(self.read((of, f".{name}")))

    def _bind(self, cell: Cell, receivers: list[Object], values: Values) -> None:
        look_up = LookUp(self.program, "")
        for value in values:
            look_up.bind(value, receivers)
        self._add_members(cell, "", look_up.found())

    def methods(self, cell: Cell, start: str, receivers: Values) -> None:
        """Those among which a computed name picks, as in `getattr(self, "visit_" + kind)`."""
        self.looked_up.append((receivers, ANY_MEMBER))
        for receiver in receivers:
            if type(receiver) is Object and not receiver.is_class:
                cell.add(frozenset(self.program.methods(receiver, start)))

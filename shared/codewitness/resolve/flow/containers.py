"""What lists, tuples and dicts hold."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

from codewitness.resolve.flow.cells import Cell, Constant
from codewitness.resolve.flow.files import FileCells, Source
from codewitness.resolve.flow.members import ADDERS, TAKERS
from codewitness.resolve.flow.summary import KEYS, SOME_KEY, Step
from codewitness.resolve.flow.values import Box, BoxMethod, Values

_EVERY_KEY = "<all>"


class Containers(FileCells):
    @abstractmethod
    def elements(self, cell: Cell, iterables: Values) -> None:
        """Adds what a loop over any of these gives."""

    def put(self, box: Box, key: str, source: Source) -> None:
        """A list's places shift, so it keeps all its values in one slot."""
        if box.kind != Step.LIST:
            self.feed((box.place, key), source)
        if key != KEYS:
            self.feed((box.place, _EVERY_KEY), source)

    def add_entry(self, cell: Cell, box: Box, key: str) -> None:
        if key == SOME_KEY or box.kind == Step.LIST:
            cell.include(self.read((box.place, _EVERY_KEY)))
        else:
            cell.include(self.read((box.place, key)))
            # What was put under an unknown key may be under this one.
            cell.include(self.read((box.place, SOME_KEY)))

    def add_element(self, cell: Cell, box: Box) -> None:
        cell.include(self.read((box.place, KEYS if box.kind == Step.DICT else _EVERY_KEY)))

    def apply_box_method(self, method: BoxMethod, arguments: Sequence[Source]) -> None:
        """What calling a container's method adds to it."""
        box, place = method.box, ADDERS.get(method.name)
        if place is not None and place < len(arguments):
            self.put(box, SOME_KEY, arguments[place])
        elif arguments and method.name in ("extend", "update"):
            rule = self._dict_values if box.kind == Step.DICT else self.elements
            self.put(box, SOME_KEY, lambda: self.derived(rule, self.cell(arguments[0])))

    def _dict_values(self, cell: Cell, sources: Values) -> None:
        """`update` takes a dict, or else pairs."""
        for source in sources:
            if type(source) is Box and source.kind == Step.DICT:
                self.add_entry(cell, source, SOME_KEY)
            else:
                cell.include(self.derived(self._second_items, self.derived(self.elements, Constant(source))))

    def _second_items(self, cell: Cell, pairs: Values) -> None:
        for pair in pairs:
            if type(pair) is Box:
                self.add_entry(cell, pair, "1")

    def add_box_result(self, cell: Cell, method: BoxMethod, key: str, arguments: Sequence[Source]) -> None:
        """What calling a container's method gives. `@contextmanager` makes a context of what a function yields."""
        box, name = method.box, method.name
        if name in TAKERS or name == "__enter__":
            self.add_entry(cell, box, key)
            for default in arguments[1:]:
                cell.include(self.cell(default))
        elif name == "copy":
            cell.include(Constant(box))
        elif name in ("keys", "values", "items"):
            cell.include(Constant(self._view(box, name)))

    def _view(self, box: Box, name: str) -> Box:
        view = Box(f"{box.place}.{name}()", Step.LIST)
        keys, values = partial(self.read, (box.place, KEYS)), partial(self.read, (box.place, _EVERY_KEY))
        if name == "items":
            pair = Box(f"{view.place}[]", Step.TUPLE)
            self.put(pair, "0", keys)
            self.put(pair, "1", values)
            self.put(view, SOME_KEY, partial(Constant, pair))
        else:
            self.put(view, SOME_KEY, keys if name == "keys" else values)
        return view

"""What lists, tuples and dicts hold."""

from __future__ import annotations

from collections.abc import Sequence

from codewitness.resolve.flow.cells import Box, BoxMethod, Cell, Cells, Key, Value
from codewitness.resolve.flow.summary import DICT, KEYS, LIST, SOME_KEY

_ADDERS = {"append": 0, "appendleft": 0, "add": 0, "insert": 1, "setdefault": 1}
"""With the place of the argument that each adds."""
_TAKERS = ("get", "pop", "popleft", "setdefault")
BOX_METHODS = frozenset({*_ADDERS, *_TAKERS, "extend", "update", "copy", "keys", "values", "items", "__enter__"})
_EVERY_KEY = "<all>"


class Containers(Cells):
    def put(self, box: Box, key: str, source: Key) -> None:
        self.feed((self.stored, box, key), source)
        if key != KEYS:
            self.feed((self.stored, box, _EVERY_KEY), source)

    def entry(self, cell: Cell, box: Box, key: str) -> None:
        for each in (_EVERY_KEY,) if key == SOME_KEY else (key, SOME_KEY):
            self.include(cell, (self.stored, box, each))

    def element(self, cell: Cell, iterable: Value) -> None:
        if type(iterable) is Box:
            self.include(cell, (self.stored, iterable, KEYS if iterable.kind == DICT else _EVERY_KEY))

    def elements(self, cell: Cell, iterables: Key) -> None:
        self.watch(iterables, lambda each: self.element(cell, each))

    def change(self, method: BoxMethod, arguments: Sequence[Key]) -> None:
        """What calling a container's method adds to it."""
        box, place = method.box, _ADDERS.get(method.name)
        if place is not None and place < len(arguments):
            self.put(box, SOME_KEY, arguments[place])
        elif arguments and method.name in ("extend", "update"):
            self.put(box, SOME_KEY, (self._values if box.kind == DICT else self.elements, arguments[0]))

    def _values(self, cell: Cell, sources: Key) -> None:
        """Those of a dict, or of a list of pairs."""

        def take_second(pair: Value) -> None:
            if type(pair) is Box:
                self.entry(cell, pair, "1")

        def take(source: Value) -> None:
            if type(source) is Box and source.kind == DICT:
                self.entry(cell, source, SOME_KEY)
            else:
                self.watch((self.element, source), take_second)

        self.watch(sources, take)

    def take(self, cell: Cell, method: BoxMethod, key: str, arguments: Sequence[Key]) -> None:
        """What calling a container's method gives. `@contextmanager` makes a context of what a function yields."""
        box, name = method.box, method.name
        if name in _TAKERS or name == "__enter__":
            self.entry(cell, box, key)
            for default in arguments[1:]:
                self.include(cell, default)
        elif name == "copy":
            self.just(cell, box)
        elif name in ("keys", "values", "items"):
            self.include(cell, (self._view, box, name))

    def _view(self, cell: Cell, box: Box, name: str) -> None:
        view, keys, values = Box((box.place, name), LIST), (self.stored, box, KEYS), (self.stored, box, _EVERY_KEY)
        if name == "items":
            pair = Box((box.place, "pair"), LIST)
            self.put(pair, "0", keys)
            self.put(pair, "1", values)
            self.put(view, SOME_KEY, (self.just, pair))
        else:
            self.put(view, SOME_KEY, keys if name == "keys" else values)
        self.just(cell, view)

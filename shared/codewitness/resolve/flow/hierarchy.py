"""The classes of all files, and which of them may supply a member."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from codewitness.resolve.flow.summary import ClassFlow, Flows


class Hierarchy:
    def __init__(self, files: Sequence[Flows]) -> None:
        self.classes: dict[str, ClassFlow] = {}
        self.homes: dict[str, int] = {}
        """The number of each class's file."""
        self.definers: dict[str, set[str]] = defaultdict(set)
        """By name, the classes whose bodies bind it."""
        self._subclasses: dict[str, list[str]] = defaultdict(list)
        self._families: dict[str, frozenset[str]] = {}
        self._below: dict[tuple[str, str], list[str]] = {}
        for number, flows in enumerate(files):
            for each in flows.classes:
                self.classes[each.id], self.homes[each.id] = each, number
                for name in each.members:
                    self.definers[name].add(each.id)
                for base in each.order[1:]:
                    self._subclasses[base].append(each.id)

    def order(self, of: str) -> tuple[str, ...]:
        return self.classes[of].order if of in self.classes else ()

    def family(self, of: str) -> frozenset[str]:
        """A class, its subclasses, and all that any of them inherits from."""
        if of not in self._families:
            self._families[of] = frozenset(self.order(of)).union(*map(self.order, self._subclasses.get(of, ())))
        return self._families[of]

    def first(self, order: Iterable[str], name: str) -> str:
        """The first of these classes that binds a name, or ""."""
        definers = self.definers.get(name, ())
        for each in order:
            if each in definers:
                return each
        return ""

    def below(self, of: str, name: str) -> list[str]:
        """Where the subclasses of a class get a member, if not where it does."""
        if of not in self._subclasses:
            return []
        if (of, name) not in self._below:
            self._below[of, name] = self._find_below(of, name)
        return self._below[of, name]

    def _find_below(self, of: str, name: str) -> list[str]:
        if self.family(of).intersection(self.definers.get(name, ())).issubset(self.order(of)):
            return []
        found = dict.fromkeys(self.first(self.order(each), name) for each in self._subclasses[of])
        return [each for each in found if each and each not in self.order(of)]

    def after(self, of: str, name: str) -> list[str]:
        """Where `super()` in a class finds a member: in its own ancestors, or else in those of its subclasses."""
        if own := self.first(self.order(of)[1:], name):
            return [own]
        orders = map(self.order, self._subclasses.get(of, ()))
        return list(filter(None, dict.fromkeys(self.first(order[order.index(of) + 1 :], name) for order in orders)))

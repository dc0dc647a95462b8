"""What the attributes of objects hold: the members of their classes, and all that is assigned to them anywhere."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from codewitness.resolve.flow.cells import UNSEEN, Box, BoxMethod, Cell, Function, Key, Object, Value
from codewitness.resolve.flow.containers import BOX_METHODS, Containers
from codewitness.resolve.flow.hierarchy import Hierarchy
from codewitness.resolve.flow.summary import LIST, SOME_KEY, Flows, FunctionFlow, Hints, Reach, Step


class Objects(Containers, ABC):
    def __init__(self, files: Sequence[Flows]) -> None:
        super().__init__()
        self.files = files
        self.hierarchy = Hierarchy(files)
        self.functions = {each.id: (number, each) for number, flows in enumerate(files) for each in flows.functions}
        self.hinted_results: dict[str, Object] = {}
        self._delegates: dict[str, list[Key]] = defaultdict(list)
        self._unread_stores: dict[str, list[tuple[Key, Key]]] = defaultdict(list)
        self._holders: dict[str, set[str]] = defaultdict(set)
        """By name, the classes whose objects are assigned that attribute."""
        self._readers: dict[str, list[tuple[Object, Cell]]] = {}
        for each in self.hierarchy.classes.values():
            if each.delegate:
                self._delegates[each.id].append((self.node, self.hierarchy.homes[each.id], each.delegate))

    @abstractmethod
    def node(self, cell: Cell, file: int, number: int) -> None: ...

    @abstractmethod
    def result(self, cell: Cell, callee: Value) -> None: ...

    def take_hints(self, hints: Hints) -> None:
        ids = {each.qualified_name: each.id for each in self.hierarchy.classes.values()}

        def named(text: str) -> Object | None:
            inner = text.removeprefix("type[").removesuffix("]")
            of = ids.get(inner.removesuffix("+"))
            return Object(of, Reach.BELOW if inner.endswith("+") else Reach.EXACT, inner != text) if of else None

        for (owner, name), text in hints.attributes.items():
            if owner in ids and (value := named(text)):
                self.store((self.just, named(owner)), name, (self.just, value))
        for (owner, name), text in hints.results.items():
            if (method := self.method(ids.get(owner, ""), name)) and (value := named(text)):
                self.hinted_results[method.id] = value
        for owner, text in hints.delegates.items():
            if owner in ids and (value := named(text)):
                self._delegates[ids[owner]].append((self.just, value))

    def method(self, of: str, name: str) -> FunctionFlow | None:
        """The function that a class's own body defines under a name."""
        number = self.hierarchy.classes[of].members.get(name, 0) if of else 0
        node = self.files[self.hierarchy.homes[of]].nodes[number] if number else None
        return (
            self.functions[node.text][1]
            if node and node.step == Step.FUNCTION and node.text in self.functions
            else None
        )

    def inherited_method(self, of: str, name: str) -> FunctionFlow | None:
        return self.method(self.hierarchy.first(self.hierarchy.order(of), name), name)

    def may_be_member(self, name: str) -> bool:
        known = self.hierarchy.definers, self._unread_stores, self._readers, BOX_METHODS
        return any(name in names for names in known)

    def store(self, targets: Key, name: str, source: Key) -> None:
        if name in self._readers:
            self.watch(targets, partial(self._assign, name, source))
        else:
            self._unread_stores[name].append((targets, source))

    def _assign(self, name: str, source: Key, target: Value) -> None:
        if type(target) is not Object:
            return
        field = (self.stored, target.of, name)
        self.feed(field, source)
        if target.of not in self._holders[name]:
            self._holders[name].add(target.of)
            for reader, cell in self._readers[name]:
                if target.of in self._relatives(reader):
                    self.include(cell, field)

    def _relatives(self, value: Object) -> frozenset[str] | tuple[str, ...]:
        return self.hierarchy.order(value.of) if value.reach == Reach.EXACT else self.hierarchy.family(value.of)

    def _read_assigned(self, cell: Cell, receiver: Object, name: str) -> None:
        if name not in self._readers:
            self._readers[name] = []
            for targets, source in self._unread_stores.pop(name, ()):
                self.store(targets, name, source)
        self._readers[name].append((receiver, cell))
        for holder in sorted(self._holders[name].intersection(self._relatives(receiver))):
            self.include(cell, (self.stored, holder, name))

    def read(self, cell: Cell, name: str, receiver: Value) -> None:
        if type(receiver) is Object:
            self.include(cell, (self.member, receiver, name))
        elif receiver is UNSEEN:
            self.just(cell, receiver)
        elif type(receiver) is Box and name in BOX_METHODS:
            self.just(cell, BoxMethod(receiver, name))

    def member(self, cell: Cell, receiver: Object, name: str) -> None:
        order = self.hierarchy.order(receiver.of)
        definer = self.hierarchy.first(order, name)
        if method := self.method(definer, name):
            self._bind(cell, receiver, "" if receiver.reach == Reach.EXACT else name, Function(method.id))
            return
        if name == "__mro__":
            ancestors = Box(receiver, LIST)
            self.put(ancestors, SOME_KEY, (self.just, Object(receiver.of, Reach.EXACT, is_class=True)))
            self.just(cell, ancestors)
            return
        below = [] if receiver.reach == Reach.EXACT else self.hierarchy.below(receiver.of, name)
        for each in filter(None, (definer, *below)):
            self._read_defined(cell, receiver, each, name)
        self._read_assigned(cell, receiver, name)
        if not definer:
            self._read_elsewhere(cell, receiver, name)

    def methods(self, cell: Cell, start: str, receiver: Value) -> None:
        if type(receiver) is not Object or receiver.is_class:
            return
        for of in sorted(self._relatives(receiver)):
            for name in self.hierarchy.classes[of].members if of in self.hierarchy.classes else ():
                if name.startswith(start) and (method := self.method(of, name)):
                    self.just(cell, Function(method.id, receiver, is_reflected=True))

    def super_member(self, cell: Cell, of: str, name: str) -> None:
        receiver, definers = Object(of, Reach.SELF), self.hierarchy.after(of, name)
        for each in definers:
            self._read_defined(cell, receiver, each, name)
        if not definers:
            self._read_elsewhere(cell, receiver, name)

    def _read_defined(self, cell: Cell, receiver: Object, definer: str, name: str) -> None:
        if number := self.hierarchy.classes[definer].members[name]:
            self.watch((self.node, self.hierarchy.homes[definer], number), partial(self._bind, cell, receiver, ""))

    def _read_elsewhere(self, cell: Cell, receiver: Object, name: str) -> None:
        if (box := self.box_of(receiver)) is not None:
            self.read(cell, name, box)
        for each in self.hierarchy.order(receiver.of):
            for delegate in self._delegates.get(each, ()):
                self.watch(delegate, partial(self.read, cell, name))

    def box_of(self, value: Object) -> Box | None:
        """What an instance of a subclass of `list` or `dict` holds."""
        of = self.hierarchy.classes.get(value.of)
        return Box(of.id, of.container) if of and of.container and not value.is_class else None

    def _bind(self, cell: Cell, receiver: Object, overridable_as: str, value: Value) -> None:
        """A member of a class, as seen through a receiver."""
        if type(value) is Function and value.receiver is None and value.id in self.functions:
            modifiers = self.functions[value.id][1].modifiers
            if "property" in modifiers:
                self.include(cell, (self.result, Function(value.id, receiver, overridable_as)))
            elif "static" in modifiers or (receiver.is_class and "class" not in modifiers):
                self.just(cell, value)
            else:
                self.just(cell, Function(value.id, receiver, overridable_as))
        elif type(value) is Object and not value.is_class and (get := self.inherited_method(value.of, "__get__")):
            self.include(cell, (self.result, Function(get.id, value)))
        else:
            self.just(cell, value)

    def mixed_in(self, callee: Function) -> Iterator[FunctionFlow]:
        """What runs in place of a method without overriding it, since a subclass lists another base first."""
        if callee.receiver is not None and callee.name:
            hierarchy, of = self.hierarchy, callee.receiver.of
            definer = hierarchy.first(hierarchy.order(of), callee.name)
            for each in hierarchy.below(of, callee.name):
                if definer not in hierarchy.order(each) and (method := self.method(each, callee.name)):
                    yield method

    def bodies(self, callee: Function) -> Iterator[str]:
        """The ids of a function and of the overrides that may run in its place."""
        yield callee.id
        if callee.receiver is not None and callee.name:
            for each in self.hierarchy.below(callee.receiver.of, callee.name):
                if method := self.method(each, callee.name):
                    yield method.id

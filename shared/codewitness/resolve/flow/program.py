"""What the declarations alone say about a value. The answers are shared by all files."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache

from msgspec import Struct

from codewitness.resolve.flow.hierarchy import Hierarchy, first_binder
from codewitness.resolve.flow.members import LookUp, Members
from codewitness.resolve.flow.summary import SELF_RESULT, Name, Reach, Signature, Summary
from codewitness.resolve.flow.values import NOTHING, ONLY_UNSEEN, BoxMethod, Function, Object, Value, Values

SPECIAL_METHODS = frozenset({"__new__", "__init__", "__call__", "__get__", "__getitem__", "__iter__", "__next__"})
"""All that are looked up where the source does not name them."""


class Calls(Struct, gc=False):
    """What happens when any of some values is called."""

    values: Values
    """The results that need no function."""
    results: tuple[tuple[Name, Object | None], ...]
    """Slots, each with the receiver that its `self` stands for, if it may hold one."""
    bodies: tuple[tuple[Signature, bool], ...]
    """The functions that take the arguments, each with whether the receiver fills its first parameter."""
    box_methods: tuple[BoxMethod, ...]


class Program(Hierarchy):
    def __init__(self, summaries: Mapping[str, Summary]) -> None:
        super().__init__(summaries)
        self.members = cache(self._members)
        self.called = cache(self._called)
        self.calls = cache(self._calls)

    def _members(self, receivers: Values, name: str) -> Members:
        look_up = LookUp(self, name)
        for receiver in receivers:
            look_up.of(receiver)
        return look_up.found()

    def methods(self, receiver: Object, start: str) -> Iterator[Function]:
        for of in self.relatives(receiver.of, receiver.reach == Reach.EXACT):
            for each in self.order(of)[:1]:
                for name in each.members:
                    if name.startswith(start) and (method := self.method(each, name)):
                        yield Function(method.id, receiver, is_reflected=True)

    def special(self, value: Object, name: str) -> Function | None:
        """One of an instance's SPECIAL_METHODS."""
        method = None if value.is_class else self.inherited_method(value.of, name)
        if method is None:
            return None
        return Function(method.id, value, name="" if value.reach == Reach.EXACT else name)

    def _called(self, callee: Value) -> Function | None:
        """The function that takes the arguments when a value is called."""
        if type(callee) is Object:
            return self.special(Object(callee.of, callee.reach), "__init__" if callee.is_class else "__call__")
        return callee if type(callee) is Function and self.function(callee.id) else None

    def _calls(self, callees: Values) -> Calls:
        values, results = set(callees & ONLY_UNSEEN), set()
        bodies: dict[tuple[str, bool], Signature] = {}
        for callee in callees:
            # They differ for a class: `__init__` takes the arguments, and `__new__` may give the result.
            giver = taker = self.called(callee)
            if type(callee) is Object and callee.is_class:
                instance = Object(callee.of, callee.reach)
                values.add(instance)
                giver = self.special(instance, "__new__")
            if taker:
                bodies |= {(body.id, taker.receiver is not None): body for body in self._bodies(taker)}
            if giver:
                for body in self._bodies(giver):
                    slot = body.id, body.result
                    results.add((slot, giver.receiver if body.result == SELF_RESULT else None))
        return Calls(
            frozenset(values) if values else NOTHING,
            tuple(results),
            tuple([(body, is_bound) for (_, is_bound), body in bodies.items()]),
            tuple([each for each in callees if type(each) is BoxMethod]),
        )

    def _bodies(self, callee: Function) -> list[Signature]:
        """A function and the overrides that may run in its place."""
        below = self.binders_below(callee.receiver.of, callee.name) if callee.receiver and callee.name else []
        return list(filter(None, [self.function(callee.id), *[self.method(each, callee.name) for each in below]]))

    def mixed_in(self, callee: Function) -> Iterator[Signature]:
        """What runs in place of a method without overriding it, since a subclass lists another base first."""
        if callee.receiver is not None and callee.name:
            binder = first_binder(self.order(callee.receiver.of), callee.name)
            for each in self.binders_below(callee.receiver.of, callee.name):
                if not (binder and binder.id in each.bases) and (method := self.method(each, callee.name)):
                    yield method

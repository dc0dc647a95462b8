"""Where to find a member, as far as the declarations tell."""

from __future__ import annotations

from msgspec import Struct

from codewitness.resolve.flow.hierarchy import Hierarchy, first_binder
from codewitness.resolve.flow.summary import DELEGATE, SELF_RESULT, VALUE, Class, Name, Reach, Signature
from codewitness.resolve.flow.values import NOTHING, UNSEEN, Box, BoxMethod, Function, Object, Value, Values

ADDERS = {"append": 0, "appendleft": 0, "add": 0, "insert": 1, "setdefault": 1}
"""With the place of the argument that each adds."""
TAKERS = ("get", "pop", "popleft", "setdefault")
BOX_METHODS = frozenset({*ADDERS, *TAKERS, "extend", "update", "copy", "keys", "values", "items", "__enter__"})


class Members(Struct, gc=False):
    """Those of one name, of any number of receivers."""

    values: Values
    getters: Values
    """Properties and descriptors, whose results count."""
    bound: tuple[tuple[Name, list[Object]], ...]
    """Slots that hold what class bodies bind, each with the receivers through which it is seen."""
    holders: tuple[frozenset[str], ...]
    """An assignment to an object of one of these classes counts."""
    delegates: tuple[Name, ...]
    """Slots with the objects that supply what the receivers lack."""


class LookUp:
    """Gathers the `Members` of one name, receiver by receiver."""

    def __init__(self, hierarchy: Hierarchy, name: str) -> None:
        self._hierarchy = hierarchy
        self._name = name
        self._values: set[Value] = set()
        self._getters: set[Value] = set()
        self._bound: dict[Name, list[Object]] = {}
        self._holders: list[frozenset[str]] = []
        self._delegates: set[Name] = set()

    def found(self) -> Members:
        values, getters = frozenset(self._values), frozenset(self._getters) if self._getters else NOTHING
        return Members(values, getters, tuple(self._bound.items()), tuple(self._holders), tuple(self._delegates))

    def of(self, receiver: Value) -> None:
        hierarchy, name = self._hierarchy, self._name
        if type(receiver) is not Object:
            if type(receiver) is Box and name in BOX_METHODS:
                self._values.add(BoxMethod(receiver, name))
            elif receiver == UNSEEN:
                self._values.add(UNSEEN)
            return
        binder = first_binder(hierarchy.order(receiver.of), name)
        is_exact = receiver.reach == Reach.EXACT
        below = () if is_exact else hierarchy.binders_below(receiver.of, name)
        if binder and (method := hierarchy.method(binder, name)):
            if below:
                self._add_method(method, receiver, overridable_as=name)
            else:
                self._add_defined(receiver, binder)
            return
        self._holders.append(hierarchy.relatives(receiver.of, is_exact))
        for each in below:
            self._add_defined(receiver, each)
        if binder:
            self._add_defined(receiver, binder)
        else:
            self._add_missing(receiver)

    def of_super(self, receiver: Object) -> None:
        binders = self._hierarchy.binders_after(receiver.of, self._name)
        for each in binders:
            self._add_defined(receiver, each)
        if not binders:
            self._add_missing(receiver)

    def _add_defined(self, receiver: Object, binder: Class) -> None:
        if method := self._hierarchy.method(binder, self._name):
            if method.result != SELF_RESULT:
                # Where the receiver makes no difference, a method is one value for all of them.
                receiver = Object(binder.id, Reach.EXACT, receiver.is_class)
            self._add_method(method, receiver)
        elif binder.members[self._name] == VALUE:
            self._bound.setdefault((binder.id, self._name), []).append(receiver)

    def _add_missing(self, receiver: Object) -> None:
        if box := self._hierarchy.box_of(receiver):
            self.of(box)
        for each in self._hierarchy.order(receiver.of):
            if each.has_delegate:
                self._delegates.add((each.id, DELEGATE))

    def _add_method(self, method: Signature, receiver: Object, overridable_as: str = "") -> None:
        if "property" in method.modifiers:
            self._getters.add(Function(method.id, receiver, overridable_as))
        elif "static" in method.modifiers or (receiver.is_class and "class" not in method.modifiers):
            self._values.add(Function(method.id))
        else:
            self._values.add(Function(method.id, receiver, overridable_as))

    def bind(self, value: Value, receivers: list[Object]) -> None:
        """Adds a value from one of the `bound` slots."""
        hierarchy = self._hierarchy
        if type(value) is Function and value.receiver is None and (method := hierarchy.function(value.id)):
            for receiver in receivers:
                self._add_method(method, receiver)
        elif type(value) is Object and not value.is_class and (get := hierarchy.inherited_method(value.of, "__get__")):
            self._getters.add(Function(get.id, value))
        else:
            self._values.add(value)

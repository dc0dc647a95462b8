"""Which declarations a file's solving relied on, and which of them an edit has changed.

Both are sets of topics: the fingerprint of a function, of a class, of one member of a class, or of whether any object
has a member. A class has a second set of topics for the objects that may be of any subclass. The topic of a pair, such
as an object and a member's name, is the `^` of their fingerprints.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache

from msgspec.structs import replace

from codewitness.resolve.flow.hierarchy import Hierarchy
from codewitness.resolve.flow.program import SPECIAL_METHODS
from codewitness.resolve.flow.slots import fingerprint
from codewitness.resolve.flow.summary import ANY_MEMBER, Class, Declarations, Reach, Signature
from codewitness.resolve.flow.values import Function, Object, Value, Values

_SUBCLASSES = fingerprint("and its subclasses")


class Topics:
    """Those of what a file has looked at."""

    def __init__(self) -> None:
        self._topic = cache(fingerprint)
        self.of_value = cache(self._of_value)
        self.of_members = cache(self._of_members)
        self.of_name = cache(_of_name)

    def _of_object(self, value: Object) -> int:
        return self._topic(value.of) ^ (0 if value.reach == Reach.EXACT else _SUBCLASSES)

    def _of_value(self, value: Value) -> tuple[int, ...]:
        """Those of all that may be asked about a value, other than an object's members."""
        if type(value) is not Function:
            return (self._of_object(value),) if type(value) is Object else ()
        if value.receiver is None:
            return (self._topic(value.id),)
        receiver = self._of_object(value.receiver)
        return self._topic(value.id), receiver, receiver ^ self._topic(value.member_name)

    def _of_members(self, receivers: Values, name: str) -> list[int]:
        member = self._topic(name)
        return [self._of_object(each) ^ member for each in receivers if type(each) is Object]


def _of_name(name: str, is_known: bool) -> int:
    return fingerprint(f"{'some' if is_known else 'no'} object has {name}")


def changed_topics(old: Collection[Declarations], new: Collection[Declarations], hierarchy: Hierarchy) -> set[int]:
    """`old` and `new` are those of the edited files, and the hierarchy is today's."""
    old_functions = {each.id: each for file in old for each in file.functions}
    new_functions = {each.id: each for file in new for each in file.functions}
    old_classes = {each.id: each for file in old for each in file.classes}
    new_classes = {each.id: each for file in new for each in file.classes}
    functions = {key for key in old_functions | new_functions if old_functions.get(key) != new_functions.get(key)}
    topics = set(map(fingerprint, functions))
    topics.update(_of_name(name, is_known=False) for file in new for name in file.member_names())
    topics.update(
        _of_name(name, is_known=True) for file in old for name in file.member_names() - hierarchy.member_names
    )
    for of in old_classes | new_classes:
        before, now = old_classes.get(of), new_classes.get(of)
        old_members, new_members = _members(before, old_functions), _members(now, new_functions)
        names = {name for name in old_members | new_members if old_members.get(name) != new_members.get(name)}
        objects = set(_objects_affected(of, before.bases if before else (), hierarchy))
        if names & SPECIAL_METHODS or not _keeps_shape(before, now, hierarchy):
            topics |= objects
        elif names:
            topics.update(each ^ member for member in map(fingerprint, (*names, ANY_MEMBER)) for each in objects)
        if not (before and now):
            topics.update((fingerprint(of), fingerprint(of) ^ _SUBCLASSES))
    return topics


def _members(of: Class | None, functions: dict[str, Signature]) -> dict[str, Signature | str]:
    return {name: functions.get(member, member) for name, member in of.members.items()} if of else {}


def _objects_affected(of: str, old_bases: tuple[str, ...], hierarchy: Hierarchy) -> Iterator[int]:
    """The topics of the objects that may get a member from a class."""
    yield fingerprint(of)
    yield from (fingerprint(each.id) for each in hierarchy.subclasses(of))
    yield from (fingerprint(each) ^ _SUBCLASSES for each in {of, *old_bases, *hierarchy.relatives(of, False)})


def _keeps_shape(before: Class | None, now: Class | None, hierarchy: Hierarchy) -> bool:
    """Whether other classes can tell the change by its members alone."""
    if before and now:
        return replace(before, members=now.members) == now
    bases = next(each.bases for each in (before, now) if each)
    # A class with several parents makes these relatives of each other.
    return not bases or bases == tuple(each.id for each in hierarchy.order(bases[0]))

"""The classes and functions of all files, and which of them may supply a member."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from codewitness.graph.packing import paths_in
from codewitness.resolve.flow.summary import VALUE, Class, Declarations, Signature, Summary, unpacked
from codewitness.resolve.flow.values import Box, Object, Value


class Hierarchy:
    """It unpacks a file's declarations when they are first needed, since an update needs few."""

    def __init__(self, summaries: Mapping[str, Summary]) -> None:
        self.member_names = set(" ".join([summary.member_names for summary in summaries.values()]).split())
        self._packed = {path: summary.declarations for path, summary in summaries.items()}
        self._classes: dict[str, Class] = {}
        self._functions: dict[str, Signature] = {}
        self._heirs: dict[str, list[Class]] = defaultdict(list)
        self._paths_of_heirs: dict[str, list[str]] = defaultdict(list)
        for path, summary in summaries.items():
            for base in summary.bases:
                self._paths_of_heirs[base].append(path)
        self.order = cache(self._order)
        self.relatives = cache(self._relatives)
        self.binders_below = cache(self._binders_below)
        self._members_below = cache(self._find_members_below)

    def unpack(self, paths: Iterable[str]) -> None:
        """Of two declarations with one id, the first stands."""
        for path in filter(self._packed.__contains__, paths):
            declared = unpacked(self._packed.pop(path), Declarations)
            for function in declared.functions:
                self._functions.setdefault(function.id, function)
            for each in declared.classes:
                if self._classes.setdefault(each.id, each) is each:
                    for base in each.bases:
                        self._heirs[base].append(each)

    def function(self, function_id: str) -> Signature | None:
        if function_id not in self._functions:
            self.unpack(paths_in(function_id))
        return self._functions.get(function_id)

    def _class(self, of: str) -> Class | None:
        if of not in self._classes:
            self.unpack(paths_in(of))
        return self._classes.get(of)

    def _order(self, of: str) -> list[Class]:
        """A class and its ancestors."""
        own = self._class(of)
        return [own, *filter(None, map(self._class, own.bases))] if own else []

    def subclasses(self, of: str) -> list[Class]:
        self.unpack(self._paths_of_heirs.pop(of, ()))
        return self._heirs.get(of, [])

    def _relatives(self, of: str, is_exact: bool) -> frozenset[str]:
        """The class and its ancestors. If it is not exact, also its subclasses and all that they inherit from."""
        lowest = self.order(of)[:1] + ([] if is_exact else self.subclasses(of))
        return frozenset([each.id for each in lowest]).union(*[each.bases for each in lowest])

    def box_of(self, value: Value) -> Box | None:
        """A box itself, or what an instance of a subclass of `list` or `dict` holds."""
        if type(value) is not Object:
            return value if type(value) is Box else None
        of = self._class(value.of)
        return Box(f"{of.id}[]", of.container) if of and of.container and not value.is_class else None

    def method(self, of: Class | None, name: str) -> Signature | None:
        """The function that a class's own body defines under a name."""
        member = of.members[name] if of else ""
        return self.function(member) if member and member != VALUE else None

    def inherited_method(self, of: str, name: str) -> Signature | None:
        return self.method(first_binder(self.order(of), name), name)

    def _binders_below(self, of: str, name: str) -> list[Class]:
        """Where the subclasses of a class get a member, if not where it does."""
        binders = self._members_below(of).get(name, ())
        return [each for each in binders if self._supplies(each, name, of)]

    def _find_members_below(self, of: str) -> dict[str, list[Class]]:
        found = defaultdict(list)
        for each in filter(None, map(self._class, self.relatives(of, False) - self.relatives(of, True))):
            for name in each.members:
                found[name].append(each)
        return found

    def _supplies(self, binder: Class, name: str, of: str) -> bool:
        """Whether some subclass of a class gets a member from the binder."""
        if of in binder.bases:
            return True
        return any(
            of in each.bases and first_binder(self.order(each.id), name) is binder
            for each in self.subclasses(binder.id)
        )

    def binders_after(self, of: str, name: str) -> list[Class]:
        """Where `super()` in a class finds a member: in its own ancestors, or else in those of its subclasses."""
        if own := first_binder(self.order(of)[1:], name):
            return [own]
        later_bases = {each.bases[each.bases.index(of) + 1 :] for each in self.subclasses(of)}
        binders = (first_binder(filter(None, map(self._class, ids)), name) for ids in later_bases)
        return [each for each in binders if each]


def first_binder(classes: Iterable[Class], name: str) -> Class | None:
    """The first of these classes that binds a name."""
    for each in classes:
        if name in each.members:
            return each
    return None

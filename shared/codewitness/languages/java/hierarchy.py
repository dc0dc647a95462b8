"""Java's types: what extends what, and what converts to what."""

from __future__ import annotations

from collections.abc import Sequence

from codewitness.languages.java.jdk import JDK, OBJECT
from codewitness.languages.java.scoping import JavaScoping
from codewitness.resolve import nominal
from codewitness.resolve.catalog import ARRAY
from codewitness.resolve.model import Symbol
from codewitness.resolve.nominal import NULL, OUTSIDE, Fit
from codewitness.resolve.values import (
    Instance,
    Value,
    concrete,
)

VOID = Instance("void")
NUMBERS = ("byte", "short", "int", "long", "float", "double")
"""Each widens to those after it."""
_BOXES = {name: f"java.lang.{name.title()}" for name in (*NUMBERS, "boolean")} | {
    "int": "java.lang.Integer",
    "char": "java.lang.Character",
}
_PRIMITIVES = {box: name for name, box in _BOXES.items()}
_ARRAY_BASES = [Instance("java.lang.Cloneable"), Instance("java.io.Serializable")]


def is_primitive(value: Value | None) -> bool:
    return isinstance(value, Instance) and value.of in _BOXES


def boxed(value: Value | None) -> Value | None:
    return Instance(_BOXES[str(value.of)]) if isinstance(value, Instance) and value.of in _BOXES else value


def unboxed(value: Value | None) -> Value | None:
    plain = concrete(value)
    return Instance(_PRIMITIVES[str(plain.of)]) if isinstance(plain, Instance) and plain.of in _PRIMITIVES else value


def is_opaque(instance: Instance) -> bool:
    """Whether nothing is known of a type's bases and members."""
    of = instance.of
    return isinstance(of, str) and not JDK.has_class(of) and of not in _BOXES and of not in (ARRAY, "null", "void")


def is_interface(of: Symbol | str) -> bool:
    if isinstance(of, Symbol):
        return of.definition.kind == "interface"
    return (known := JDK.find(of)) is not None and known.kind == "interface"


def instances(value: Value | None) -> list[Instance]:
    return nominal.instances(value, OBJECT)


def erasure(value: Value | None) -> Value | None:
    first = next(iter(instances(value)), None)
    return first and Instance(first.of, tuple(map(erasure, first.arguments)) if first.of == ARRAY else ())


class JavaHierarchy(JavaScoping):
    def bases(self, symbol: Symbol) -> list[Instance]:
        found = super().bases(symbol)
        if symbol.definition.kind == "enum":
            return [Instance("java.lang.Enum", (Instance(symbol),)), *found]
        return [Instance("java.lang.Record"), *found] if symbol.has("record") else found

    def superclass(self, symbol: Symbol) -> Instance:
        has_one = symbol.definition.bases or symbol.definition.kind == "enum" or symbol.has("record")
        return next((base for base in self.bases(symbol)[:1] if has_one and not is_interface(base.of)), OBJECT)

    def linearize(self, lines: list[list[Instance]]) -> list[Instance]:
        """Classes come before interfaces, and each interface before those that it extends. Object is left out."""
        found: dict[Symbol | str, Instance] = {}
        for ancestor in (each for line in lines for each in line if each.of != OBJECT.of):
            found[ancestor.of] = found.pop(ancestor.of, ancestor)
        return sorted(found.values(), key=lambda each: is_interface(each.of))

    def ancestors(self, instance: Instance) -> list[Instance]:
        return [instance, *_ARRAY_BASES] if instance.of == ARRAY else super().ancestors(instance)

    def converts(self, given: Value | None, wanted: Value | None, *, boxing: bool = False) -> Fit:
        """Whether a value may be passed for a type, going by classes alone and not by their type arguments."""
        targets, sources = instances(wanted), instances(given)
        if not targets or not sources:
            return Fit.MAYBE
        return min(max(self._converts(source, target, boxing) for source in sources) for target in targets)

    def _converts(self, given: Instance, wanted: Instance, boxing: bool) -> Fit:
        if given.of == "":
            return Fit.YES if wanted.of == OBJECT.of else Fit.MAYBE
        if is_primitive(given) != is_primitive(wanted):
            changed = boxed(given) if is_primitive(given) else unboxed(given)
            return self.converts(changed, wanted) if boxing and changed is not given else Fit.NO
        if is_primitive(given):
            return Fit.YES if _widens(str(given.of), str(wanted.of)) else Fit.NO
        return self._reference_converts(given, wanted)

    def _reference_converts(self, given: Instance, wanted: Instance) -> Fit:
        if given == NULL or wanted.of == OBJECT.of:
            return Fit.YES
        if given.of == wanted.of == ARRAY:
            source, target = given.arguments[0], wanted.arguments[0]
            if is_primitive(source) and is_primitive(target):
                return Fit.YES if source == target else Fit.NO
            return self.converts(source, target)
        line = self.ancestors(given)
        if any(ancestor.of == wanted.of for ancestor in line):
            return Fit.YES
        if isinstance(wanted.of, Symbol) or wanted.of in (ARRAY, self.string_type):
            return Fit.NO
        is_unlisted = is_opaque(wanted) and str(wanted.of).startswith("java") and isinstance(line[-1].of, str)
        return Fit.MAYBE if is_unlisted or any(map(is_opaque, line)) else Fit.NO

    def common(self, values: Sequence[Value | None]) -> Value | None:
        """The most specific type that all of the known values have."""
        known = list(dict.fromkeys(value for value in values if value != NULL and instances(value)))
        if len(known) < 2:
            return next(iter(known), None)
        if all(is_primitive(unboxed(value)) for value in known) and any(map(is_primitive, known)):
            known = [unboxed(value) for value in known]
            return next((each for each in known if all(self.converts(other, each) for other in known)), None)
        return self._common_ancestor([boxed(value) for value in known if value != OUTSIDE])

    def _common_ancestor(self, known: Sequence[Value | None]) -> Value | None:
        for ancestor in self.ancestors(instances(known[0])[0]):
            views = [self.view(value, ancestor.of) for value in known]
            if all(views):
                return max(views, key=lambda each: sum(map(bool, each.arguments)) if each else 0)
        return OBJECT


def _widens(given: str, wanted: str) -> bool:
    start = "int" if given == "char" else given
    return given == wanted or (start in NUMBERS and wanted in NUMBERS[NUMBERS.index(start) :])

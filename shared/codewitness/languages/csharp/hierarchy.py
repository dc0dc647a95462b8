"""C#'s types: what extends what, and what converts to what."""

from __future__ import annotations

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence

from codewitness.languages.csharp.dotnet import (
    CATALOG,
    CONVERSION,
    KEYWORDS,
    OBJECT,
    STRING,
    instances,
    is_opaque,
    is_span,
    is_tuple,
    kind_of,
    without_arity,
)
from codewitness.languages.csharp.scoping import PARTIAL, CSharpScoping
from codewitness.resolve.catalog import ARRAY, Method
from codewitness.resolve.model import Scope, Symbol, scopes_around
from codewitness.resolve.nominal import NULL, OUTSIDE, Fit, is_open
from codewitness.resolve.values import Instance, Meaning, TypeVariable, Value

_WIDER = {
    KEYWORDS[narrow]: {KEYWORDS[each] for each in f"{wider} float double decimal".split()}
    for narrow, wider in {
        "sbyte": "short int long",
        "byte": "short ushort int uint long ulong",
        "short": "int long",
        "ushort": "int uint long ulong",
        "char": "ushort int uint long ulong",
        "int": "long",
        "uint": "long ulong",
        "long": "",
        "ulong": "",
    }.items()
} | {KEYWORDS["float"]: {KEYWORDS["double"]}}
_IMPLIED_BASES = {"enum": "System.Enum", "struct": "System.ValueType", "delegate": "System.MulticastDelegate"}
_ARRAY_INTERFACES = ("System.Collections.Generic.IList`1", "System.Collections.Generic.IReadOnlyList`1")


class CSharpHierarchy(CSharpScoping):
    def prepare(self) -> None:
        super().prepare()
        self._wholes: dict[Symbol, Symbol] = {}

    def attach_members(self) -> None:
        """A partial class has one node: the part in the file of its name, or else the first."""
        groups = defaultdict(list)
        for file in (each for each in self.files.values() if PARTIAL in each.outline.notes):
            for symbol in file.symbols:
                if symbol.label == "Class" and symbol.has("partial"):
                    key = self.project_of[file], ".".join(symbol.nesting()), len(symbol.definition.type_parameters)
                    groups[key].append(symbol)
        for parts in groups.values():
            whole = next((part for part in parts if part.file.stem == part.name), parts[0])
            for part in parts:
                if part is not whole:
                    self._merge(part, whole)

    def _merge(self, part: Symbol, whole: Symbol) -> None:
        self._wholes[part] = whole
        part.is_node = False
        for scope in part.file.scopes:
            if scope.holder is part:
                scope.holder = whole if whole.file is part.file else None
        if part.body is not None:
            whole.attached += (part.body,)
            for member in self.declared_in(part.body):
                member.owner = whole

    def symbol_meaning(self, symbol: Symbol) -> Meaning:
        return super().symbol_meaning(self._wholes.get(symbol, symbol))

    def self_type(self, symbol: Symbol) -> Instance:
        return super().self_type(self._wholes.get(symbol, symbol))

    def classes_around(self, scope: Scope) -> list[Symbol]:
        found = [each.symbol for each in scopes_around(scope) if each.symbol and each.symbol.label == "Class"]
        return [self._wholes.get(each, each) for each in found]

    def bases(self, symbol: Symbol) -> list[Instance]:
        implied = _IMPLIED_BASES.get(kind_of(symbol))
        return [Instance(implied), *super().bases(symbol)] if implied else super().bases(symbol)

    def superclass(self, symbol: Symbol) -> Instance:
        return next((base for base in self.bases(symbol) if kind_of(base.of) != "interface"), OBJECT)

    def base_edges(self, symbol: Symbol) -> Iterator[tuple[str, Symbol | str]]:
        for _, base in super().base_edges(symbol):
            implements = kind_of(base) == "interface" and kind_of(symbol) != "interface"
            yield (
                "IMPLEMENTS" if implements else "INHERITS_FROM",
                without_arity(base) if isinstance(base, str) else base,
            )

    def linearize(self, lines: list[list[Instance]]) -> list[Instance]:
        """Classes come first, and each interface before those that it extends, once for each set of arguments."""
        backwards = dict.fromkeys(each for line in reversed(lines) for each in reversed(line) if each != OBJECT)
        found = list(reversed(backwards))
        return sorted(found, key=lambda each: kind_of(each.of) == "interface")

    def ancestors(self, instance: Instance) -> list[Instance]:
        if instance.of != ARRAY:
            return super().ancestors(instance)
        bases = [Instance("System.Array"), *(Instance(each, instance.arguments) for each in _ARRAY_INTERFACES)]
        return [instance, *self.linearize([self.ancestors(base) for base in bases])]

    @abstractmethod
    def own_methods(self, instance: Instance, name: str) -> list[Method]: ...

    def converts(self, given: Value | None, wanted: Value | None, *, by_operator: bool = True) -> Fit:
        """Whether a value may be passed for a type. `T?` counts as `T`."""
        sources = instances(given)
        if given == wanted and given is not None:
            return Fit.YES
        if wanted == OBJECT or is_open(wanted):
            return self._meets_bounds(given, wanted)
        if wanted is None or not sources:
            return Fit.MAYBE
        if isinstance(wanted, TypeVariable):
            if isinstance(given, TypeVariable):
                return Fit.YES if given.name == wanted.name else Fit.MAYBE if given.bound else Fit.NO
            return Fit.MAYBE if given in (NULL, OUTSIDE) else Fit.NO
        fits = [max(self._converts(source, target) for source in sources) for target in instances(wanted)]
        found = min(fits, default=Fit.MAYBE)
        return self._by_operator(given, wanted) if found == Fit.NO and by_operator else found

    def _meets_bounds(self, given: Value | None, wanted: Value | None) -> Fit:
        """The arguments of a bound are not compared, since they may name the variables of its class."""
        if is_span(given):
            return Fit.NO
        bounds = [Instance(each.of) for each in instances(wanted) if each != OBJECT]
        return min((self.converts(given, bound, by_operator=False) for bound in bounds), default=Fit.YES)

    def _converts(self, given: Instance, wanted: Instance) -> Fit:
        if given == NULL:
            return Fit.MAYBE if kind_of(wanted.of) in ("struct", "enum") else Fit.YES
        if wanted.of in _WIDER.get(str(given.of), ()):
            return Fit.YES
        if is_tuple(given) or is_tuple(wanted):
            return self._tuple_converts(given, wanted)
        line = self.ancestors(given)
        views = [ancestor for ancestor in line if ancestor.of == wanted.of]
        if views:
            return max(self._arguments_convert(view, wanted) for view in views)
        return Fit.MAYBE if OUTSIDE in (given, wanted) else self._by_unlisted_base(line, wanted)

    def _by_unlisted_base(self, line: list[Instance], wanted: Instance) -> Fit:
        """Whether a type whose known ancestors are `line` may have `wanted` for another."""
        if isinstance(wanted.of, Symbol) or wanted.of in (ARRAY, STRING.of) or kind_of(wanted.of) in ("struct", "enum"):
            return Fit.NO
        is_unlisted = is_opaque(wanted) and any(self._may_have_unlisted_bases(ancestor) for ancestor in line)
        return Fit.MAYBE if is_unlisted or any(map(is_opaque, line)) else Fit.NO

    @staticmethod
    def _may_have_unlisted_bases(instance: Instance) -> bool:
        return isinstance(instance.of, str) and CATALOG.has_class(instance.of) and not instance.of.startswith("System.")

    def _tuple_converts(self, given: Instance, wanted: Instance) -> Fit:
        are_tuples = all(is_tuple(each) or str(each.of).startswith("System.ValueTuple") for each in (given, wanted))
        if not are_tuples or len(given.arguments) != len(wanted.arguments):
            return Fit.MAYBE if given == OUTSIDE else Fit.NO
        return min(map(self.converts, given.arguments, wanted.arguments))

    def _arguments_convert(self, given: Instance, wanted: Instance) -> Fit:
        """The variance of a type parameter is not known, so where one is allowed, either direction may do."""
        may_vary = given.of == ARRAY or kind_of(given.of) in ("interface", "delegate")
        found = Fit.YES
        for source, target in zip(given.arguments, wanted.arguments, strict=False):
            fit = self.converts(source, target, by_operator=False)
            if isinstance(source, Instance) and isinstance(target, Instance) and source.of != target.of:
                is_known = OUTSIDE not in (source, target) and not is_tuple(source)
                if is_known and (not may_vary or kind_of(source.of) in ("struct", "enum")):
                    return Fit.NO
                if fit == Fit.NO and given.of != ARRAY and self.converts(target, source, by_operator=False):
                    fit = Fit.MAYBE
            found = min(found, fit)
        return found

    def _by_operator(self, given: Value | None, wanted: Value | None) -> Fit:
        for holder in (*instances(given), *instances(wanted)):
            for operator in (each for up in self.ancestors(holder) for each in self.own_methods(up, CONVERSION)):
                steps = zip((given, operator.result), (*operator.parameters, wanted), strict=False)
                if fit := min(self.converts(*step, by_operator=False) for step in steps):
                    return fit
        return Fit.NO

    def common(self, values: Sequence[Value | None]) -> Value | None:
        """The one of some types that all the others convert to."""
        known = list(dict.fromkeys(value for value in values if value != NULL and instances(value)))
        if len(known) > 1:
            known = [value for value in known if value != OUTSIDE]
        return next((each for each in known if all(self.converts(other, each) for other in known)), None)

"""Which method a C# call means: the best that applies in the nearest class, or else the nearest extension."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codewitness.graph.facts import Expr, Op
from codewitness.languages.csharp.conversions import CSharpConversions
from codewitness.languages.csharp.dotnet import INDEXER, instances, is_opaque, is_span, kind_of
from codewitness.resolve.catalog import CONSTRUCTOR, Method
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.nominal import OUTSIDE, Fit, is_open, open_names
from codewitness.resolve.values import Functions, Instance, Type, Value


class Choice(NamedTuple):
    method: Method
    arguments: tuple[int, ...]
    """Without their names, and after the receiver of an extension method."""
    parameters: tuple[Value | None, ...]
    """One for each argument."""
    is_expanded: bool = False
    """Whether the last arguments fill a `params` array."""
    is_certain: bool = True
    rivals: tuple[Symbol | str, ...] = ()
    """The other methods that fit as well, for all that is known of the arguments."""


class Group(NamedTuple):
    """Methods that compete with each other."""

    methods: list[Method]
    receiver: int = 0
    """The first argument, if they extend it."""


class CSharpOverloads(CSharpConversions):
    def prepare(self) -> None:
        super().prepare()
        self._choices: dict[tuple[File, int], Choice | None] = {}

    def choice(self, file: File, index: int) -> Choice | None:
        """What a CALL, NEW or SUBSCRIPT goes to, if the project or the catalog declares something that applies."""
        return self.once(self._choices, (file, index), lambda: self._choose(file, index), None)

    def _choose(self, file: File, index: int) -> Choice | None:
        call = file.exprs[index]
        fallback: list[Choice] = []
        for group in self._groups_for(file, call):
            forms = [each for method in group.methods for each in self._forms(method, file, call, group.receiver)]
            rated = [(each, fits) for each in forms if all(fits := self._fits(each, file, bool(group.receiver)))]
            if rated:
                return self._best(rated, file)
            if not group.receiver:
                fallback += forms
        # The code compiles, so an argument was misjudged, unless a package may declare what it calls.
        is_only = len({each.method.origin for each in fallback}) == 1 and not self._may_be_unlisted(file, call)
        return fallback[0]._replace(is_certain=False) if is_only else None

    def _may_be_unlisted(self, file: File, call: Expr) -> bool:
        callee = self.value(file, call.parts[0])
        receivers = instances(callee.receiver) if isinstance(callee, Functions) else []
        return any(isinstance(up.of, str) for each in receivers for up in self.ancestors(each))

    def _groups_for(self, file: File, call: Expr) -> Iterator[Group]:
        callee, scope = self.value(file, call.parts[0]), file.scopes[call.scope]
        if call.op == Op.SUBSCRIPT:
            yield from (Group(each) for held in instances(callee) for each in self.method_groups(held, INDEXER))
            return
        if isinstance(callee, Type):
            yield from (Group(self._constructors(made)) for made in instances(callee.instance)[:1])
            return
        if (invoked := self.invoked(callee)) is not None:
            yield Group([invoked._replace(origin="")])
            return
        named, type_arguments = file.exprs[call.parts[0]], []
        if named.op == Op.APPLY:
            named, type_arguments = file.exprs[named.parts[0]], [self.type_at(file, each) for each in named.parts[1:]]
        receiver = named.parts[0] if named.op == Op.ATTRIBUTE else 0
        holder = self.value(file, receiver)
        for methods in self.overloads(callee, named.text, holder):
            yield Group(self._usable(methods, scope, type_arguments))
        if holder != OUTSIDE and instances(holder):
            for methods in self.extension_groups(scope, named.text):
                yield Group(self._usable(methods, scope, type_arguments), receiver)

    def _constructors(self, made: Instance) -> list[Method]:
        return [method._replace(result=made) for method in self.own_methods(made, CONSTRUCTOR)]

    def _usable(self, methods: list[Method], scope: Scope, type_arguments: Sequence[Value | None]) -> list[Method]:
        found = [method for method in methods if self._is_accessible(method.origin, scope)]
        if not type_arguments:
            return [method for method in found if _can_infer(method)]
        return [
            method.filled(dict(zip(method.variables, type_arguments, strict=True)))
            for method in found
            if len(method.variables) == len(type_arguments)
        ]

    def _is_accessible(self, origin: Symbol | str, scope: Scope) -> bool:
        if isinstance(origin, str) or origin.owner is None or origin.has("public") or origin.has("internal"):
            return True
        around = self.classes_around(scope)
        if origin.has("protected"):
            return any(self.view(Instance(each), origin.owner) for each in around)
        return origin.owner in around

    def _forms(self, method: Method, file: File, call: Expr, receiver: int) -> Iterator[Choice]:
        """The ways in which the arguments can fill a method's parameters, whatever their types."""
        given = [receiver, *call.parts[1:]] if receiver else list(call.parts[1:])
        places = _places(method, [file.exprs[each] for each in given])
        if places is None:
            return
        plain = tuple([file.exprs[each].parts[0] if file.exprs[each].op == Op.KEYWORD else each for each in given])
        # The catalog has no names, so it cannot say which type a named argument has to have.
        is_placed = [isinstance(method.origin, Symbol) or file.exprs[each].op != Op.KEYWORD for each in given]
        for types, is_expanded in self._parameter_lists(method, places):
            wanted = [types[place] if is_known else None for place, is_known in zip(places, is_placed, strict=True)]
            yield Choice(method, plain, tuple(wanted), is_expanded)

    def _parameter_lists(self, method: Method, places: list[int]) -> Iterator[tuple[list[Value | None], bool]]:
        """A method's parameters as they are declared, and with `params` expanded."""
        types, last = list(method.parameters), max(places, default=-1)
        if last == len(types) - 1 or (last < len(types) and not method.is_variadic):
            yield types, False
        if method.is_variadic:
            element = types[-1] and self.element(types[-1])
            yield types[:-1] + [element] * len(places), True

    def _fits(self, choice: Choice, file: File, is_extension: bool) -> list[Fit]:
        found = [self.argument_fit(file, *pair) for pair in zip(choice.arguments, choice.parameters, strict=True)]
        if is_extension:
            receiver, wanted = self.value(file, choice.arguments[0]), choice.parameters[0]
            found[0] = self.converts(receiver, wanted, by_operator=is_span(wanted))
            # Any class of a package might be one that the platform extends, and might as well have such a method.
            if found[0] == Fit.MAYBE and not self._may_extend(choice.method, receiver):
                found[0] = Fit.NO
        return found

    def _may_extend(self, method: Method, receiver: Value | None) -> bool:
        wanted = instances(method.parameters[0])
        if all(self.view(receiver, each.of) for each in wanted):
            return True
        return isinstance(method.origin, Symbol) and all(
            is_opaque(each) or kind_of(each.of) == "interface" for each in wanted
        )

    def _best(self, rated: list[tuple[Choice, list[Fit]]], file: File) -> Choice:
        top = max(sum(fits) for _, fits in rated)
        close = [choice for choice, fits in rated if sum(fits) == top]
        found = close[0]
        for other in close[1:]:
            if self._is_better(other, found, file):
                found = other
        tied = [each.method.origin for each in close if not self._is_better(found, each, file)]
        rivals = tuple([origin for origin in tied if origin != found.method.origin])
        is_sure = len({each.method.origin for each, _ in rated}) == 1 or top == Fit.YES * len(found.arguments)
        return found._replace(is_certain=is_sure and not rivals, rivals=rivals)

    def _is_better(self, one: Choice, other: Choice, file: File) -> bool:
        triples = zip(one.arguments, one.parameters, other.parameters, strict=True)
        votes = {self.preference(file, *triple) for triple in triples} - {0}
        return votes == {1} if votes else _tie_break(one) < _tie_break(other)


def _places(method: Method, arguments: list[Expr]) -> list[int] | None:
    """The parameter that each argument is for. None if one is named that is not there, or one that is needed lacks."""
    places = list(range(len(arguments)))
    if isinstance(method.origin, Symbol):
        names = [parameter.name for parameter in method.origin.definition.parameters]
        for position, argument in enumerate(arguments):
            if argument.op == Op.KEYWORD:
                places[position] = names.index(argument.text) if argument.text in names else -1
    fixed = len(method.parameters) - 1 if method.is_variadic else len(method.parameters)
    is_complete = set(places).issuperset(range(fixed - method.optional))
    return places if is_complete and -1 not in places and len(set(places)) == len(places) else None


def _can_infer(method: Method) -> bool:
    """Whether a call can leave out the type arguments. An unknown type may hold any of them."""
    if not method.variables or any(map(_has_unknown, method.parameters)):
        return True
    return {name for each in method.parameters for name in open_names(each)}.issuperset(method.variables)


def _has_unknown(value: Value | None) -> bool:
    return value is None or (isinstance(value, Instance) and any(map(_has_unknown, value.arguments)))


def _tie_break(choice: Choice) -> tuple[bool, bool, bool, int, int]:
    """Among equals the plainest wins: not generic, not expanded, with no default left to fill, the most specific."""
    method = choice.method
    uses_defaults = not choice.is_expanded and len(method.parameters) > len(choice.arguments)
    vagueness = sum(map(is_open, choice.parameters))
    return bool(method.variables), choice.is_expanded, uses_defaults, vagueness, -len(method.parameters)

"""Which overload a Java call means: those that apply without boxing, then with it, then with variable arity."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codewitness.graph.facts import Expr, Op
from codewitness.languages.java.hierarchy import VOID, instances, is_opaque, is_primitive
from codewitness.languages.java.members import JavaMembers, is_visible
from codewitness.resolve.catalog import ARRAY, CONSTRUCTOR, Method
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.nominal import Fit, is_open, open_names
from codewitness.resolve.values import (
    External,
    Functions,
    Instance,
    Signature,
    Type,
    TypeVariable,
    Value,
    instance_of,
)


class Choice(NamedTuple):
    method: Method
    parameters: tuple[Value | None, ...]
    """One for each argument."""
    is_certain: bool = True


class JavaOverloads(JavaMembers):
    def prepare(self) -> None:
        super().prepare()
        self._choices: dict[tuple[File, int], Choice | None] = {}

    @abstractmethod
    def argument_type(self, file: File, index: int) -> Value | None:
        """The class of an argument, found without looking into its lambdas."""

    def choice(self, file: File, index: int) -> Choice | None:
        """The method or constructor that a call goes to, if the project or the JDK declares one that applies."""
        return self.once(self._choices, (file, index), lambda: self._choose(file, index), None)

    def _candidates(self, file: File, index: int) -> list[Method]:
        callee = self.value(file, file.exprs[index].parts[0])
        if isinstance(callee, Type):
            found = self.constructors_of(callee.instance)
        else:
            found = self._overloads(callee, file.facts.callee_name(index))
        return [method for method in found if is_visible(method, file)] or found

    def _overloads(self, callee: Value | None, name: str) -> list[Method]:
        if isinstance(callee, Signature):
            return [Method("", callee.parameters, callee.result)]
        if isinstance(callee, Functions) and callee.receiver is None:
            return [self.declared(symbol) for symbol in callee.symbols]
        if not isinstance(callee, Functions | External) or callee.receiver is None:
            return []
        receiver = callee.receiver.instance if isinstance(callee.receiver, Type) else callee.receiver
        found = [method for instance in instances(receiver) for method in self.methods_of(instance, name)]
        return [self._applied(method, callee.arguments) for method in found] if callee.arguments else found

    def _applied(self, method: Method, arguments: Sequence[Value | None]) -> Method:
        """A method with explicit type arguments. The JDK's table has no order for them, so there only one counts."""
        if isinstance(method.origin, Symbol):
            names = [f"?{name}" for name in method.origin.definition.type_parameters]
        else:
            names = list(dict.fromkeys(open_names(method.result)))
        return method.filled(dict(zip(names, arguments, strict=True))) if len(names) == len(arguments) else method

    def constructors_of(self, made: Value | None) -> list[Method]:
        """Without type arguments, those of the class are left for the call to settle."""
        if not isinstance(made, Instance) or is_opaque(made):
            return []
        if not made.arguments:
            own = self.open_variables(made.of) if isinstance(made.of, Symbol) else {}
            made = Instance(
                made.of, tuple([own.get(name, TypeVariable(f"?{name}")) for name in self.arguments_of(made)])
            )
        found = self.own_methods(made, CONSTRUCTOR) or [Method(made.of if isinstance(made.of, str) else "", (), None)]
        return [method._replace(result=made) for method in found]

    def _choose(self, file: File, index: int) -> Choice | None:
        call, methods = file.exprs[index], self._candidates(file, index)
        arguments = call.parts[1:]
        fixed = [Choice(method, method.parameters) for method in methods if len(method.parameters) == len(arguments)]
        spread = [
            Choice(method, _spread(method, len(arguments)))
            for method in methods
            if method.is_variadic and len(method.parameters) <= len(arguments) + 1
        ]
        may_be_outside = self._may_be_outside(file, call)
        if len(fixed) + len(spread) == 1 and not may_be_outside:
            return (fixed + spread)[0]
        for choices, boxing in ((fixed, False), (fixed, True), (spread, True)):
            rated = [
                (choice, fits)
                for choice in choices
                if all(
                    fits := [self._fit(file, *pair, boxing) for pair in zip(arguments, choice.parameters, strict=True)]
                )
            ]
            if rated:
                return self._most_specific(rated, file, arguments)
        return None if may_be_outside else next((each._replace(is_certain=False) for each in fixed + spread), None)

    def _may_be_outside(self, file: File, call: Expr) -> bool:
        """Whether an outside base of which nothing is known may hold further overloads."""
        callee = self.value(file, call.parts[0])
        receivers = instances(callee.receiver) if isinstance(callee, Functions) else []
        return any(is_opaque(ancestor) for each in receivers for ancestor in self.ancestors(each))

    def _fit(self, file: File, argument: int, wanted: Value | None, boxing: bool) -> Fit:
        expr = file.exprs[argument]
        if expr.op == Op.DEFINITION:
            return self._function_fit(file.symbols[expr.parts[0]], wanted)
        return self.converts(self.argument_type(file, argument), wanted, boxing=boxing)

    def _function_fit(self, function: Symbol, wanted: Value | None) -> Fit:
        method = self.functional_method(wanted)
        if method is None:
            is_unknown = any(is_opaque(up) for each in instances(wanted) for up in self.ancestors(each))
            return Fit.MAYBE if wanted is None or is_unknown else Fit.NO
        if function.has("reference"):
            target = self.referenced(function, method)
            if target is None:
                return Fit.NO if self._referable(function) else Fit.MAYBE
            return Fit.NO if target.result == VOID and method.result != VOID else Fit.YES
        has_shape = function.has("void" if method.result == VOID else "value")
        return Fit.YES if has_shape and len(method.parameters) == len(function.definition.parameters) else Fit.NO

    def _most_specific(self, rated: list[tuple[Choice, list[Fit]]], file: File, arguments: Sequence[int]) -> Choice:
        best = max(sum(fits) for _, fits in rated)
        choices = [choice for choice, fits in rated if sum(fits) == best]
        is_certain = len(rated) == 1 or best == Fit.YES * len(arguments)
        return self._narrowest(choices, file, arguments)._replace(is_certain=is_certain)

    def _narrowest(self, choices: list[Choice], file: File, arguments: Sequence[int] = ()) -> Choice:
        found = choices[0]
        for other in choices[1:]:
            if self._is_narrower(other, found, file, arguments) and not self._is_narrower(
                found, other, file, arguments
            ):
                found = other
        return found

    def _is_narrower(self, one: Choice, other: Choice, file: File, arguments: Sequence[int]) -> bool:
        pairs = list(zip(one.parameters, other.parameters, strict=True))
        if one.method.is_variadic and other.method.is_variadic:
            pairs.append((_element(one.method), _element(other.method)))
        for place, (narrow, wide) in enumerate(pairs):
            if self.converts(narrow, wide) != Fit.YES and narrow is not None and wide is not None:
                is_function = place < len(arguments) and file.exprs[arguments[place]].op == Op.DEFINITION
                first, second = (self.functional_method(each) if is_function else None for each in (narrow, wide))
                if first is None or second is None or first.result == VOID or is_primitive(first.result):
                    return False
        return True

    def _referable(self, reference: Symbol) -> list[Method]:
        file, target = reference.file, reference.definition.returns[0]
        if reference.has("new"):
            return self.constructors_of(instance_of(self.value(file, target)))
        return self._overloads(self.value(file, target), file.exprs[target].text)

    def referenced(self, reference: Symbol, wanted: Method | None) -> Method | None:
        """The method that `Type::name` means where a function of that shape is asked for."""
        methods = self._referable(reference)
        if wanted is None:
            return methods[0] if len(methods) == 1 else None
        rated = list(self._rated_references(reference, methods, wanted))
        best = max((fit for _, fit in rated), default=Fit.NO)
        choices = [choice for choice, fit in rated if fit == best]
        alike = [each for each in choices if len(each.parameters) == len(choices[0].parameters)]
        return self._narrowest(alike, reference.file).method if alike else None

    def _rated_references(
        self, reference: Symbol, methods: Sequence[Method], wanted: Method
    ) -> Iterator[tuple[Choice, Fit]]:
        for method in methods:
            if (given := self._arguments_left(reference, method, wanted)) is None:
                continue
            is_fixed = len(method.parameters) == len(given)
            if is_fixed or (method.is_variadic and len(method.parameters) <= len(given) + 1):
                parameters = method.parameters if is_fixed and not method.is_variadic else _spread(method, len(given))
                fits = [self.converts(*pair, boxing=True) for pair in zip(given, parameters, strict=True)]
                if all(fits) or (is_fixed and len(methods) == 1):
                    yield Choice(method, parameters), min(fits, default=Fit.YES)

    def _arguments_left(self, reference: Symbol, method: Method, wanted: Method) -> list[Value | None] | None:
        """In `Type::name` of an instance method, the first argument is the receiver. None if it cannot be."""
        given = [_if_settled(each) for each in wanted.parameters]
        file = reference.file
        if reference.has("new") or method.is_static:
            return given
        owner = file.exprs[reference.definition.returns[0]].parts[0]
        if not isinstance(self.value(file, owner), Type):
            return given
        return given[1:] if given and self.converts(given[0], self.type_at(file, owner), boxing=True) else None


def _if_settled(value: Value | None) -> Value | None:
    return None if is_open(value) else value


def _element(variadic: Method) -> Value | None:
    rest = variadic.parameters[-1]
    return rest.arguments[0] if isinstance(rest, Instance) and rest.of == ARRAY else None


def _spread(variadic: Method, count: int) -> tuple[Value | None, ...]:
    """Its parameters for that many arguments."""
    fixed = variadic.parameters[:-1]
    return (*fixed, *[_element(variadic)] * (count - len(fixed)))

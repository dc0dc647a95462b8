"""How well an argument suits a parameter. Lambdas, method names and `new()` have no type until they meet one."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.graph.facts import Expr, Op
from codewitness.languages.csharp.dotnet import KEYWORDS, OBJECT, STRING, VOID, instances, is_opaque, kind_of
from codewitness.languages.csharp.members import CSharpMembers, is_same_type
from codewitness.resolve.catalog import Method
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.nominal import Fit, is_open, open_names
from codewitness.resolve.values import External, Functions, Instance, Type, Value

_ANY_FUNCTION = (
    OBJECT.of,
    "System.Delegate",
    "System.Linq.Expressions.Expression",
    "System.Linq.Expressions.LambdaExpression",
)
_INTEGERS = {KEYWORDS[each] for each in ("sbyte", "byte", "short", "ushort", "uint", "ulong", "nint", "nuint")}


def is_task(value: Value | None) -> bool:
    return isinstance(value, Instance) and str(value.of).startswith("System.Threading.Tasks.")


def is_method(value: Value | None) -> bool:
    return isinstance(value, Functions) or (isinstance(value, External) and value.receiver is not None)


def is_untyped_collection(expr: Expr) -> bool:
    return expr.op == Op.COLLECTION and not expr.text


def lambda_at(file: File, index: int) -> Symbol | None:
    expr = file.exprs[index]
    return file.symbols[expr.parts[0]] if expr.op == Op.DEFINITION else None


class CSharpConversions(CSharpMembers):
    def overloads(self, callee: Value | None, name: str, holder: Value | None) -> Iterator[list[Method]]:
        """The methods that a name stands for. `holder` is what stands before its dot."""
        if isinstance(callee, Functions) and callee.receiver is None:
            yield [self.declared(symbol) for symbol in callee.symbols]
        elif isinstance(callee, Functions | External):
            receiver = holder or callee.receiver
            for instance in instances(receiver.instance if isinstance(receiver, Type) else receiver):
                for group in self.method_groups(instance, name):
                    yield [each for each in group if each.is_static or not isinstance(holder, Type)]

    def named_method(self, file: File, index: int, wanted: Method | None) -> Method | None:
        """The overload that a method's name means where a delegate of that shape is asked for."""
        expr = file.exprs[index]
        expr = file.exprs[expr.parts[0]] if expr.op == Op.APPLY else expr
        holder = self.value(file, expr.parts[0]) if expr.op == Op.ATTRIBUTE else None
        methods = [each for group in self.overloads(self.value(file, index), expr.text, holder) for each in group]
        if wanted is None:
            return methods[0] if len(methods) == 1 else None
        given = [None if open_names(each) else each for each in wanted.parameters]
        fitting = [
            method
            for method in methods
            if len(method.parameters) == len(given) and all(map(self.converts, given, method.parameters))
        ]
        exact = (method for method in fitting if all(map(is_same_type, given, method.parameters)))
        return next(exact, fitting[0] if fitting else None)

    def argument_fit(self, file: File, index: int, wanted: Value | None) -> Fit:
        expr = file.exprs[index]
        if (function := lambda_at(file, index)) is not None:
            return self._lambda_fit(function, wanted)
        if self.takes_any_type(file, index):
            return Fit.MAYBE
        if is_untyped_collection(expr):
            is_collection = wanted is None or (wanted != STRING and self.element(wanted) is not None)
            return Fit.MAYBE if is_collection else Fit.NO
        given = self.value(file, index)
        if is_method(given):
            return self._method_fit(file, index, wanted)
        fit = self.converts(given, wanted)
        return Fit.MAYBE if fit == Fit.NO and self._literal_converts(expr.op, given, wanted) else fit

    @staticmethod
    def takes_any_type(file: File, index: int) -> bool:
        expr = file.exprs[index]
        form = file.exprs[expr.parts[0]] if expr.op == Op.NEW else expr
        return form.op == Op.SPECIAL and form.text in ("new", "asked")

    @staticmethod
    def _literal_converts(op: int, given: Value | None, wanted: Value | None) -> bool:
        """A constant fits any integer type that can hold it, and an interpolated string its handlers."""
        if not isinstance(wanted, Instance):
            return False
        if op == Op.TEMPLATE:
            return "Formatt" in str(wanted.of) or "InterpolatedString" in str(wanted.of)
        return op == Op.LITERAL and given == Instance(KEYWORDS["int"]) and wanted.of in _INTEGERS

    def _function_fit(self, wanted: Value | None) -> Fit:
        """For a parameter that is not known to be a delegate."""
        may_be = [
            each.of in _ANY_FUNCTION or (is_opaque(each) and kind_of(each.of) == "class") for each in instances(wanted)
        ]
        return Fit.MAYBE if all(may_be) else Fit.NO

    def _method_fit(self, file: File, index: int, wanted: Value | None) -> Fit:
        invoked = self.invoked(wanted)
        if invoked is None:
            return self._function_fit(wanted)
        method = self.named_method(file, index, invoked)
        if method is None or (method.result == VOID) != (invoked.result == VOID):
            return Fit.NO
        return Fit.YES if open_names(method.result) else self.converts(method.result, invoked.result)

    def _lambda_fit(self, function: Symbol, wanted: Value | None) -> Fit:
        invoked, definition = self.invoked(wanted), function.definition
        if invoked is None:
            return self._function_fit(wanted)
        if len(invoked.parameters) != len(definition.parameters) and not function.has("any_parameters"):
            return Fit.NO
        for given, parameter in zip(invoked.parameters, definition.parameters, strict=False):
            if not open_names(given) and not is_same_type(given, self.type_at(function.file, parameter.type)):
                return Fit.NO
        if not function.has("async") or invoked.result == VOID:
            return self._result_fit(function, invoked.result)
        task = invoked.result
        if not isinstance(task, Instance):
            return Fit.YES
        return self._result_fit(function, next(iter(task.arguments), VOID)) if is_task(task) else Fit.NO

    def _result_fit(self, function: Symbol, wanted: Value | None) -> Fit:
        """The body can be looked into only if no parameter waits for its type from this very call."""
        definition = function.definition
        if not function.has("void" if wanted == VOID else "value"):
            return Fit.NO
        if wanted == VOID or not all(parameter.type for parameter in definition.parameters):
            return Fit.YES
        given = [each for each in definition.returns[:1] if not lambda_at(function.file, each)]
        if given and not self.takes_any_type(function.file, given[0]) and self.value(function.file, given[0]) == VOID:
            return Fit.NO
        return Fit.YES if all(self.argument_fit(function.file, each, wanted) for each in given) else Fit.NO

    def preference(self, file: File, index: int, one: Value | None, other: Value | None) -> int:
        """1 if an argument prefers the first of two types that it fits, -1 if the second, and otherwise 0."""
        if one == other:
            return 0
        if lambda_at(file, index) is not None:
            return _sign(self._lambda_rank(file, index, one), self._lambda_rank(file, index, other))
        is_untyped = self.takes_any_type(file, index) or is_untyped_collection(file.exprs[index])
        given = None if is_untyped else self.value(file, index)
        if instances(given) and (_is_exactly(given, one) or _is_exactly(given, other)):
            return _sign(_is_exactly(given, one), _is_exactly(given, other))
        return _sign(self.converts(one, other) == Fit.YES, self.converts(other, one) == Fit.YES)

    def _lambda_rank(self, file: File, index: int, wanted: Value | None) -> int:
        """A delegate that keeps the lambda's result beats one that drops it, and one for a task suits `async` best."""
        invoked, function = self.invoked(wanted), lambda_at(file, index)
        if invoked is None or function is None or invoked.result == VOID:
            return 0 if invoked is None else 1
        if is_task(invoked.result):
            return 4 if function.has("async") else 2
        return 3


def _sign(one: int, other: int) -> int:
    if one == other:
        return 0
    return 1 if one > other else -1


def _is_exactly(given: Value | None, wanted: Value | None) -> bool:
    """Whether a type is the parameter's, once the call has settled its variables."""
    if isinstance(given, Instance) and isinstance(wanted, Instance):
        return given.of == wanted.of and all(map(_is_exactly, given.arguments, wanted.arguments))
    return is_open(wanted) or (wanted is not None and is_same_type(given, wanted))

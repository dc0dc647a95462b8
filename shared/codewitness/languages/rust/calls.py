"""What a call takes and gives."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from codewitness.graph.facts import Expr, Op
from codewitness.languages.rust.forms import HIDDEN, POINTER
from codewitness.languages.rust.impls import RustImpls
from codewitness.languages.rust.library import ANY, STANDARD, full_name, last_name
from codewitness.languages.rust.types import (
    OUTSIDE,
    Solution,
    arguments_in,
    has_holes,
    hiding,
    is_foreign,
    is_trait,
    revealed,
)
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import (
    UNKNOWN,
    External,
    Functions,
    Instance,
    Meaning,
    Signature,
    Type,
    TypeVariable,
    Value,
    class_of,
    is_generic,
)

_PLACES = (TypeVariable("0"), TypeVariable("1"))
"""Stand for an outside type's arguments, so that a user's `T` is never taken for the library's."""


class Declared(NamedTuple):
    """A callee's types, with what is known of their variables. With no solution they need no filling in."""

    parameters: dict[str, Value | None]
    result: Value | None
    solution: Solution | None = None


class RustCalls(RustImpls):
    @abstractmethod
    def wanted(self, file: File, index: int) -> Value | None:
        """The type that an expression's surroundings ask of it."""

    @abstractmethod
    def callee(self, file: File, index: int) -> Value | None:
        """What a call calls, once its arguments or its expected result have picked the impl."""

    def declared(self, callee: Value | None, scope: Scope) -> Declared | None:
        if isinstance(callee, Functions):
            return self.declared_function(callee.symbols[0], callee, scope)
        if isinstance(callee, External):
            return self._declared_outside(callee, scope)
        signature = self.call_signature(callee, scope)
        return Declared(_numbered(signature.parameters), signature.result) if signature else None

    def declared_function(self, function: Symbol, callee: Functions, scope: Scope) -> Declared:
        file, definition = function.file, function.definition
        is_path = callee.receiver is None or isinstance(callee.receiver, Type)
        receiver = callee.receiver.instance if isinstance(callee.receiver, Type) else callee.receiver
        if function.label != "Function":
            return self.declared_fields(function, receiver, scope)
        parameters = _numbered([self.type_at(file, each.type) for each in definition.parameters[0 if is_path else 1 :]])
        result = self.type_at(file, definition.type)
        if function.has("closure"):
            return Declared(parameters, result)
        solution = self.solve_member(function, receiver, scope)
        solution.known.update(zip(definition.type_parameters, callee.arguments, strict=False))
        return Declared(parameters, Instance("Future", (result,)) if function.has("async") else result, solution)

    def declared_fields(self, maker: Symbol, made: Value | None, scope: Scope) -> Declared:
        """A struct or a variant, as a function from its fields."""
        owner = maker.owner if maker.has("variant") and maker.owner else maker
        fields = {each.name: self.type_at(maker.file, each.type) for each in maker.definition.parameters}
        declared = Declared(fields, self.generic_instance(owner), solution := Solution({}, owner.body, scope))
        self.learn(declared.result, made, solution)
        return declared

    def _declared_outside(self, callee: External, scope: Scope) -> Declared | None:
        """The receiver of an External names its entry in the library, or wraps a type that may have none."""
        name, through = last_name(callee.name), callee.receiver
        solution = Solution({"X": callee.arguments[0] if callee.arguments else None}, None, scope)
        if through is None:
            found = self.library.declared(callee.name)
        elif through.of in ("::", ANY):
            key, receiver = f"::{name}" if through.of == "::" else name, through.arguments[0]
            solution.known["S"], found = receiver, None
            if isinstance(receiver, Instance) and isinstance(receiver.of, str) and through.of == "::":
                found = self._in_entry(receiver, last_name(receiver.of), key, solution)
            found = found or self.library.member(Instance(ANY), key)
            if found is None and through.of == "::" and name == "new" and is_foreign(receiver):
                found = Signature((), receiver)
        else:
            found = self._in_entry(through, str(through.of), name, solution)
        return Declared(_numbered(found.parameters), found.result, solution) if isinstance(found, Signature) else None

    def _in_entry(self, receiver: Instance, kind: str, key: str, solution: Solution) -> Value | None:
        solution.known.update(zip("01", arguments_in(receiver), strict=False))
        found = self.library.member(Instance(kind, _PLACES[: _arity(kind)]), key)
        if isinstance(found, Signature) and isinstance(found.result, Instance) and found.result.of == kind:
            return Signature(found.parameters, Instance(receiver.of, found.result.arguments))
        return found

    def declared_for(self, file: File, index: int, *, by_arguments: bool = True) -> Declared | None:
        """The types of a call's callee or of a struct literal."""
        call, scope = file.exprs[index], file.scope_of(index)
        named = self.meaning(file, call.parts[0])
        if call.op == Op.NEW:
            return self.declared_by_path(named, scope)
        callee = self.callee(file, index) if by_arguments else named.value
        if isinstance(named.value, Functions) and len(named.value.symbols) > 1 and not (by_arguments and callee):
            # Whichever impl it is, `Type::from` gives the type.
            each = [self.declared_function(function, named.value, scope) for function in named.value.symbols]
            return each[0]._replace(parameters={}) if all(one.result == each[0].result for one in each) else None
        return self.declared(callee, scope)

    def declared_by_path(self, named: Meaning, scope: Scope) -> Declared | None:
        """The fields of the struct or variant that the path of a literal or pattern names."""
        if not isinstance(named.value, Type):
            return self.declared(named.value, scope)
        maker = named.symbol if named.symbol and named.symbol.has("variant") else class_of(named.value)
        return self.declared_fields(maker, named.value.instance, scope) if maker else None

    @staticmethod
    def arguments(file: File, call: Expr) -> dict[str, int]:
        """By place, or by the name of the field."""
        if call.op == Op.NEW:
            return {file.exprs[each].text: file.exprs[each].parts[0] for each in call.parts[1:]}
        return {str(place): each for place, each in enumerate(call.parts[1:])}

    def learn_arguments(self, declared: Declared, file: File, call: Expr, before: int) -> None:
        """Closures from the position `before` on are left out, since their parameters depend on the outcome."""
        if declared.solution is None:
            return
        given = self.arguments(file, call).items()
        for key, argument in sorted(given, key=lambda pair: file.exprs[pair[1]].op == Op.DEFINITION):
            pattern = declared.parameters.get(key)
            if is_generic(pattern) and (argument < before or not file.facts.definitions_in(argument)):
                self.learn(pattern, self.value(file, argument), declared.solution)

    def call_meaning(self, file: File, expr: Expr, index: int) -> Meaning:
        named = self.meaning(file, expr.parts[0])
        if named.value is None:
            return UNKNOWN
        declared = self.declared_for(file, index)
        if declared is None:
            return Meaning(self._undeclared_result(named.value, file, expr), None, named.inferred)
        if declared.solution is None:
            result = declared.result or self.result_of_calling(named.value, file.scope_of(index))
            return Meaning(result, None, named.inferred)
        if isinstance(named.value, Functions) and named.value.symbols[0].definition.return_type.startswith("impl "):
            declared = self._revealing(declared, named.value.symbols[0], file, expr)
        if declared.solution is None or not is_generic(declared.result):
            return Meaning(declared.result, None, named.inferred)
        self.learn_arguments(declared, file, expr, index)
        result = self.fill(declared.result, declared.solution)
        if has_holes(result):
            self.learn(declared.result, self.wanted(file, index), declared.solution)
            result = self.fill(declared.result, declared.solution)
        if isinstance(named.value, External) and named.value.name == "Iterator::collect":
            result = _gathered(result, declared.solution.known.get("0"))
        return Meaning(result, None, named.inferred)

    def _revealing(self, declared: Declared, function: Symbol, file: File, call: Expr) -> Declared:
        """The body settles which impl is behind `-> impl Trait`, and may hand an `impl Trait` parameter through."""
        if declared.solution is None or not is_trait(declared.result) or not function.definition.returns:
            return declared
        names = reversed([each.name for each in function.definition.parameters])
        for name, argument in zip(names, reversed(call.parts[1:]), strict=False):
            declared.solution.known[HIDDEN + name] = revealed(self.value(file, argument))
        hidden = self.value(function.file, self.result_expressions(function)[-1])
        return declared._replace(result=hiding(declared.result, hidden))

    def _undeclared_result(self, callee: Value, file: File, call: Expr) -> Value | None:
        """The standard library can give one of the project's types only if it was handed one."""
        if call.op == Op.NEW:
            return Instance(callee.name, callee.arguments) if isinstance(callee, External) else None
        if not isinstance(callee, External) or full_name(callee.name).partition("::")[0] not in {*STANDARD, ""}:
            return None
        given = [callee.receiver or OUTSIDE, *callee.arguments, *(self.value(file, each) for each in call.parts[1:])]
        is_generic_in_result = last_name(callee.name) in ("collect", "parse", "sum", "zeroed", "transmute", "default")
        return OUTSIDE if all(map(is_foreign, given)) and not is_generic_in_result else None

    def result_of_calling(self, value: Value, scope: Scope) -> Value | None:
        if isinstance(value, Functions) and value.symbols[0].has("closure"):
            closure = value.symbols[0]
            found = (self.value(closure.file, each) for each in reversed(closure.definition.returns))
            return self.type_at(closure.file, closure.definition.type) or next(filter(None, found), None)
        declared = self.declared(value, scope)
        if declared is None or declared.solution is None:
            return declared.result if declared else None
        return self.fill(declared.result, declared.solution)


def _arity(kind: str) -> int:
    """How many type arguments an entry of the library has."""
    return 0 if kind in ("String", "str") else 2 if kind.endswith(("Map", "Entry", "Result", POINTER)) else 1


def _numbered(types: Sequence[Value | None]) -> dict[str, Value | None]:
    return {str(place): each for place, each in enumerate(types)}


def _gathered(collection: Value | None, item: Value | None) -> Value | None:
    """The type that `collect` makes, with each `_` filled in from the items."""
    if not isinstance(collection, Instance) or isinstance(collection.of, Symbol) or not collection.arguments:
        return collection
    first, *rest = collection.arguments
    parts = item.arguments if isinstance(item, Instance) else ()
    if collection.of in ("Result", "Option"):
        return Instance(collection.of, (_gathered(first, parts[0] if parts else None), *rest))
    if rest and len(parts) == 2:
        return Instance(collection.of, (first or parts[0], rest[0] or parts[1]))
    return Instance(collection.of, (first or item, *rest))

"""What C#'s expressions give, and which edges its calls and usings make."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from codewitness.graph.facts import NAMING_OPS, Expr, Import, Op, Role
from codewitness.languages.csharp.dotnet import (
    CATALOG,
    ENUMERABLE,
    KEYWORDS,
    OBJECT,
    STRING,
    instances,
    is_opaque,
    is_tuple,
    without_arity,
)
from codewitness.languages.csharp.expressions import ATTRIBUTE_ROLE
from codewitness.languages.csharp.inference import CSharpInference
from codewitness.languages.csharp.overloads import Choice
from codewitness.languages.csharp.scoping import GLOBAL_USINGS, namespace_of
from codewitness.resolve.catalog import ARRAY, CONSTRUCTOR, Method
from codewitness.resolve.incremental.rules import ROOT, Surroundings
from codewitness.resolve.model import File, Specifier, Symbol
from codewitness.resolve.nominal import OUTSIDE, holds_own
from codewitness.resolve.values import (
    UNBOUND,
    UNKNOWN,
    External,
    Functions,
    Instance,
    Meaning,
    Site,
    Type,
    Value,
    bounded,
    class_of,
    instance_of,
)

if TYPE_CHECKING:
    from codewitness.resolve.builder import GraphBuilder

_ASYNC_ENUMERABLE = "System.Collections.Generic.IAsyncEnumerable`1"
_RANGE = Instance("System.Range")
_NUMBERS = [KEYWORDS[each] for each in ("decimal", "double", "float", "ulong", "long", "uint", "int")]
"""Arithmetic gives the first of these that an operand has."""


class CSharpPolicy(CSharpInference):
    def special(self, file: File, expr: Expr, index: int) -> Meaning:
        match expr.text:
            case "common":
                found = [self.meaning(file, each) for each in expr.parts if not self.takes_any_type(file, each)]
                return Meaning(self.common([each.value for each in found]), None, any(each.inferred for each in found))
            case "new":
                return Meaning(Type(made)) if (made := self.target(file, index + 1)) else UNKNOWN
            case "asked":
                return Meaning(self.target(file, index))
            case "using":
                named = self.value(file, expr.parts[0])
                return Meaning(named, class_of(named))
            case "global":
                return Meaning(self.namespace("", self.project_of[file]))
            case "base" | "base()" | "this()" if of := class_of(self.this(file.scopes[expr.scope])):
                instance = self.self_type(of) if expr.text == "this()" else self.superclass(of)
                return Meaning(instance if expr.text == "base" else Type(instance))
        if expr.text.startswith("("):
            return Meaning(bounded(Instance(expr.text, tuple([self.value(file, each) for each in expr.parts]))))
        return UNKNOWN

    def _plain_value(self, file: File, expr: Expr) -> Value | None:
        """A keyword such as `string` names a listed class, and the elements of an array have one type."""
        if expr.op == Op.BUILTIN:
            return Type(Instance(expr.text))
        if expr.op == Op.COLLECTION:
            given = [each for each in expr.parts[:8] if not self.takes_any_type(file, each)]
            return Instance(expr.text or ARRAY, (self.common([self.value(file, each) for each in given]),))
        return super()._plain_value(file, expr)

    def _called(self, value: Value | None, name: str) -> Method | None:
        """A method that the compiler calls with no arguments."""
        methods = (each for held in instances(value) for group in self.method_groups(held, name) for each in group)
        return next((method for method in methods if len(method.parameters) == method.optional), None)

    def _result_of(self, value: Value | None, name: str) -> Value | None:
        return method.result if (method := self._called(value, name)) else None

    def element(self, iterable: Value) -> Value | None:
        seen = self.view(iterable, ENUMERABLE) or self.view(iterable, _ASYNC_ENUMERABLE)
        if seen is not None:
            return next(iter(seen.arguments), None)
        enumerator = self._result_of(iterable, "GetEnumerator") or self._result_of(iterable, "GetAsyncEnumerator")
        current = self.known_member(enumerator, "Current", Role.VALUE) if enumerator else None
        return current.value if current else _outside_unless_own(iterable)

    def awaited(self, value: Value) -> Value | None:
        return self._result_of(self._result_of(value, "GetAwaiter"), "GetResult") or _outside_unless_own(value)

    def item(self, source: Value, place: int) -> Value | None:
        """A part of a tuple, of a record, or of what else has `Deconstruct`."""
        for instance in instances(source):
            if is_tuple(instance) or str(instance.of).startswith(("System.ValueTuple", "System.Tuple")):
                parts = instance.arguments
            else:
                methods = [each for group in self.method_groups(instance, "Deconstruct") for each in group]
                if not methods and isinstance(instance.of, Symbol) and instance.of.has("record"):
                    methods = self.own_methods(instance, CONSTRUCTOR)[-1:]
                parts = methods[0].parameters if len(methods) == 1 else ()
            return parts[place] if place < len(parts) else None
        return None

    def subscript(self, file: File, expr: Expr, index: int) -> Meaning:
        container = self.meaning(file, expr.parts[0])
        if container.value is None:
            return UNKNOWN
        if not self.takes_any_type(file, expr.parts[-1]) and self.value(file, expr.parts[-1]) == _RANGE:
            return Meaning(container.value, None, container.inferred)
        if (choice := self.choice(file, index)) is not None:
            return Meaning(choice.method.result, None, container.inferred)
        is_array = self.view(container.value, "System.Array") is not None
        found = self.element(container.value) if is_array else _outside_unless_own(container.value)
        return Meaning(found, None, container.inferred)

    def operate(self, file: File, expr: Expr) -> Value | None:
        if (operator := self._operator(file, expr)) is not None:
            return operator.result
        left, right = (self.value(file, part) for part in expr.parts)
        if STRING in (left, right):
            return STRING
        if left is None or right is None:
            return None
        widest = next((Instance(name) for name in _NUMBERS if Instance(name) in (left, right)), None)
        if widest is not None and all(self.converts(each, widest) for each in (left, right)):
            return widest
        return left if left == right and expr.text != "-" else _outside_unless_own(left)

    def _operator(self, file: File, expr: Expr) -> Method | None:
        operands = [self.value(file, part) for part in expr.parts]
        holders = [each for operand in operands for each in instances(operand) if isinstance(each.of, Symbol)]
        groups = [group for holder in holders for group in self.method_groups(holder, f"operator {expr.text}")]
        binary = (method for group in groups for method in group if len(method.parameters) == 2)
        return next((each for each in binary if all(map(self.converts, operands, each.parameters))), None)

    def call_meaning(self, file: File, expr: Expr, index: int) -> Meaning:
        callee = self.meaning(file, expr.parts[0])
        if expr.op == Op.NEW:
            return Meaning(instance_of(callee.value))
        if (choice := self.choice(file, index)) is not None:
            return Meaning(self.result(file, choice), None, callee.inferred or not choice.is_certain)
        if not isinstance(callee.value, External) or self._may_be_own_extension(file, index):
            return UNKNOWN
        receiver = callee.value.receiver
        if (
            receiver
            and file.facts.callee_name(index) == "GetValueOrDefault"
            and self.view(receiver, "System.ValueType")
        ):
            return Meaning(receiver, None, callee.inferred)
        # Outside code can give one of the project's types only by being generic.
        given = [self.value(file, each) for each in expr.parts[1:] if not self.takes_any_type(file, each)]
        given += [receiver or OUTSIDE, *callee.value.arguments]
        return UNKNOWN if any(map(holds_own, given)) else Meaning(OUTSIDE, None, callee.inferred)

    def _may_be_own_extension(self, file: File, index: int) -> bool:
        """Whether one of the project's extensions is in scope for a call whose receiver has no known type."""
        name = file.facts.callee_name(index)
        if f".{name}" not in self.homes_of:
            return False
        callee = self.value(file, file.exprs[index].parts[0])
        if isinstance(callee, External) and callee.receiver and not is_opaque(callee.receiver):
            return False
        groups = self.extension_groups(file.scope_of(index), name)
        return any(isinstance(method.origin, Symbol) for group in groups for method in group)

    def site(self, file: File, index: int) -> Site | None:
        call = file.exprs[index]
        named = file.exprs[call.parts[0]]
        if ATTRIBUTE_ROLE in (named.role, file.exprs[named.parts[0]].role if named.op == Op.APPLY else 0):
            return None
        callee, choice = self.meaning(file, call.parts[0]), self.choice(file, index)
        if isinstance(callee.value, Type):
            return self._construction(callee.value, choice, is_new=call.op == Op.NEW)
        origin = choice.method.origin if choice else ""
        is_inferred = callee.inferred or (choice is not None and not choice.is_certain)
        if isinstance(origin, Symbol):
            return Site(self._functions(choice), inferred=is_inferred)
        if not origin and isinstance(callee.value, External) and not self._may_be_own_extension(file, index):
            return Site(externals=(without_arity(callee.value.name),), inferred=is_inferred)
        return Site(externals=(without_arity(origin),), inferred=is_inferred) if origin else UNBOUND

    def _construction(self, made: Type, choice: Choice | None, *, is_new: bool) -> Site | None:
        if not isinstance(made.instance, Instance):
            return UNBOUND
        of = made.instance.of
        if isinstance(of, str):
            return None if made.instance == OBJECT and not is_new else Site(externals=(without_arity(of),))
        functions = self._functions(choice)
        if not functions and not is_new:
            return None
        return Site(functions, (of,) if is_new else (), (), choice is not None and not choice.is_certain)

    @staticmethod
    def _functions(choice: Choice | None) -> tuple[Symbol, ...]:
        """Each branch of an `#if` may declare the method, and so does each half of a partial one."""
        origins = (choice.method.origin, *choice.rivals) if choice else ()
        return tuple([each for each in origins if isinstance(each, Symbol) and each.label == "Function"])

    def import_targets(self, file: File, imported: Import) -> Iterable[File | str]:
        """A using goes to the files of its namespace whose types and extension methods are used."""
        target = file.exprs[imported.target]
        if target.op != Op.IMPORT:
            homes = self.homes(self.value(file, imported.target))
            return [without_arity(home) if isinstance(home, str) else home for home in homes]
        namespace = self.imported_namespace(file, target)
        declarers = [each for each in self.declarers.get(namespace, ()) if each.outline.package == namespace]
        outside = [namespace] if namespace not in self.declarers or namespace in CATALOG.packages else []
        if imported.exported:
            return [*outside, *(each for each in declarers if self.reaches(self.project_of[file], each))]
        return [*outside, *self._used_files(file).get(namespace, ())]

    def surroundings(self, file: File, modules: Sequence[Specifier]) -> Surroundings:
        usings = [each for each in file.facts.imports if each.exported] if GLOBAL_USINGS in file.outline.notes else []
        return Surroundings([ROOT], [list(map(str, self.import_targets(file, each))) for each in usings])

    def prepare(self) -> None:
        super().prepare()
        self._used: dict[File, dict[str, list[File]]] = {}

    def _used_files(self, file: File) -> dict[str, list[File]]:
        if file not in self._used:
            found: dict[str, list[File]] = {}
            for symbol in dict.fromkeys(self._imported_symbols(file)):
                found.setdefault(namespace_of(symbol.scope), []).append(symbol.file)
            self._used = {file: found}
        return self._used[file]

    def _imported_symbols(self, file: File) -> Iterator[Symbol]:
        for index, expr in enumerate(file.exprs):
            if expr.op == Op.NAME and (symbol := self.meaning(file, index).symbol) and symbol.label == "Class":
                yield symbol
            elif expr.op == Op.CALL and (choice := self.choice(file, index)) and choice.method.is_extension:
                yield from [choice.method.origin] if isinstance(choice.method.origin, Symbol) else []

    def link_more(self, graph: GraphBuilder, file: File) -> None:
        """The uses that name no one definition: of an indexer, an operator, or one of a method's overloads."""
        for index, expr in enumerate(file.exprs):
            method = self._implied(file, expr, index)
            if method is not None and isinstance(method.origin, Symbol) and method.origin.is_node:
                graph.edge("REFERENCES", file.caller_id(index), method.origin.id, expr.line)

    def _implied(self, file: File, expr: Expr, index: int) -> Method | None:
        if expr.op == Op.SUBSCRIPT:
            return choice.method if (choice := self.choice(file, index)) else None
        if expr.op == Op.BINARY:
            return self._operator(file, expr)
        if expr.op in NAMING_OPS and expr.role != Role.CALLEE:
            found = self.meaning(file, index)
            if isinstance(found.value, Functions) and found.symbol is None:
                return self.named_method(file, index, self.invoked(self.target(file, index)))
        return None


def _outside_unless_own(value: Value | None) -> Value | None:
    return None if holds_own(value) else OUTSIDE

"""Classes and calls, as far as scopes, imports and declared types settle them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import ClassVar

from codewitness.graph.facts import Expr, Op, Role
from codewitness.languages.shallow.scoping import ShallowScoping
from codewitness.languages.shallow.syntax import CONSTRUCTOR
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Functions, Instance, Meaning, Site, Type, Value, class_of

_TEST_PATH = re.compile(r"(^|/)(\w+[.])?[Tt]ests?/|(^|/)src/\w+Test/|\w(Tests?|Spec|Suite)\.\w+$")


class ShallowPolicy(ShallowScoping):
    constructor_name: ClassVar[str] = CONSTRUCTOR
    inherits_constructors: ClassVar[bool] = False
    has_overloads: ClassVar[bool] = True
    inherits_overloads: ClassVar[bool] = True
    has_namespaces: ClassVar[bool] = True
    """Whether a qualified name starts with the namespace. Otherwise it starts with the file."""

    def prepare(self) -> None:
        super().prepare()
        self._wholes: dict[Symbol, Symbol] = {}
        symbols = (each for file in self.files.values() for each in file.symbols)
        named = (each.name for each in symbols if each.label == "Class" or each.definition.kind == "namespace")
        self._declared_names = {step for name in named for step in name.split(".")}
        """Those of types and namespaces. A base that is spelled with any other is outside the project."""

    def qualified_name(self, symbol: Symbol) -> str:
        return symbol.nested_name if self.has_namespaces else super().qualified_name(symbol)

    def is_test_file(self, file: File) -> bool:
        return super().is_test_file(file) or bool(_TEST_PATH.search(file.path))

    def is_part(self, symbol: Symbol) -> bool:
        """Whether a class is one with all others of its name."""
        return False

    def attach_members(self) -> None:
        symbols = [symbol for file in self.files.values() for symbol in file.symbols]
        parts: dict[str, list[Symbol]] = defaultdict(list)
        for symbol in symbols:
            if symbol.label == "Class" and symbol.name and self.is_part(symbol):
                parts[".".join(symbol.nesting())].append(symbol)
        for group in parts.values():
            whole = max(group, key=_weight)
            whole.attached += tuple([body for each in group if each is not whole and (body := each.body)])
            self._wholes.update(dict.fromkeys(group, whole))
        for symbol in symbols:
            if symbol.definition.receiver and not symbol.has("extension"):
                self.attach(symbol)
        # What was worked out on the way did not yet see all members.
        for table in (self._bases, self._orders, self._members, self._exported):
            table.clear()

    def attach(self, symbol: Symbol) -> None:
        if (target := class_of(self.value(symbol.file, symbol.definition.receiver))) is not None:
            self.attach_to(target, symbol)

    def symbol_meaning(self, symbol: Symbol) -> Meaning:
        return super().symbol_meaning(self._wholes.get(symbol, symbol))

    def self_type(self, symbol: Symbol) -> Value | None:
        receiver = symbol.definition.receiver
        of = class_of(self.value(symbol.file, receiver)) if receiver else self._wholes.get(symbol, symbol)
        return Instance(of) if of else None

    def bases(self, symbol: Symbol) -> list[Instance]:
        """Mixins come before the base class, the last one first. Interfaces come after it."""
        found = [each for each in super().bases(self._wholes.get(symbol, symbol)) if isinstance(each.of, Symbol)]
        mixins = [each for each in reversed(found) if _kind(each) == "trait"]
        return mixins + sorted(
            (each for each in found if each not in mixins), key=lambda each: _kind(each) == "interface"
        )

    def inherited(self, order: Sequence[Instance], name: str, role: int) -> Meaning | None:
        """A method competes with the overloads that its class inherits and does not replace."""
        first = super().inherited(order, name, role)
        merges = self.has_overloads and self.inherits_overloads and name != self.constructor_name
        if first is None or not isinstance(first.value, Functions) or not merges:
            return first
        found: list[Symbol] = []
        for ancestor in order:
            own = self.own_member(ancestor.of, name, role)
            more = own.value.symbols if own and isinstance(own.value, Functions) else ()
            found += [other for other in more if not any(self._replaces(each, other) for each in found)]
        return Meaning(Functions(tuple(found)), first.symbol)

    def _replaces(self, method: Symbol, other: Symbol) -> bool:
        """The types may differ where the base is generic."""
        is_abstract = other.owner is not None and other.owner.definition.kind in ("interface", "trait")
        may_differ = (method.has("override") or is_abstract) and self.overrides(method, other)
        return may_differ or _parameter_types(method) == _parameter_types(other)

    def undeclared_member(self, receiver: Value | None, name: str) -> Meaning | None:
        """It may come from an outside base, an extension or a macro."""
        return None

    def base_edges(self, symbol: Symbol) -> Iterator[tuple[str, Symbol | str]]:
        for label, part, index in self.declared_bases(symbol):
            base = self.type_at(part.file, index)
            if isinstance(base, Instance):
                target = base.of
            elif not self._declared_names.issuperset(part.file.dotted(index).strip(":.").split(".")):
                target = part.file.dotted(index).strip(":.")
            else:
                continue
            if target is not symbol:
                yield self.base_label(symbol, label, target), target

    def base_label(self, symbol: Symbol, written: str, base: Symbol | str) -> str:
        """Several languages list a base class and interfaces alike."""
        if symbol.definition.kind == "interface":
            return "INHERITS_FROM"
        if isinstance(base, str):
            return written
        return "IMPLEMENTS" if base.definition.kind in ("interface", "trait") else written

    def overridden(self, method: Symbol) -> Iterator[Symbol]:
        found = list(super().overridden(method)) if not method.has("static") else []
        for other in found:
            is_only = sum(each.owner is other.owner for each in found) == 1
            if is_only or _parameter_types(method) == _parameter_types(other):
                yield other

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        if other is method or other.has("static") or other.has("private"):
            return False
        return not self.has_overloads or len(method.definition.parameters) == len(other.definition.parameters)

    def constructors(self, instance: Instance) -> Functions | None:
        """A class with parameters is a constructor too, though one with no node."""
        found, of = super().constructors(instance), instance.of
        if found is not None and isinstance(of, Symbol) and of.definition.parameters:
            return Functions((*found.symbols, of), instance)
        return found

    def site(self, file: File, index: int) -> Site | None:
        """An annotation with arguments has the form of a call, but calls nothing."""
        expr = file.exprs[index]
        is_annotation = expr.op == Op.CALL and file.exprs[expr.parts[0]].role == Role.TYPE
        return None if is_annotation else super().site(file, index)

    def candidates(self, callee: Functions, file: File, call: Expr) -> Sequence[Symbol]:
        if not self.has_overloads:
            return [each for each in callee.symbols if each.file is file] or callee.symbols
        return [each for each in callee.symbols if self.accepts(each, file, call)]

    def accepts(self, function: Symbol, file: File, call: Expr) -> bool:
        parameters, given = function.definition.parameters, len(call.parts) - 1
        needed = sum(not each.optional for each in parameters)
        return given >= needed - 1 if function.has("variadic") else needed <= given <= len(parameters)

    def implementations(self, callee: Functions, file: File, call: Expr) -> Sequence[Symbol]:
        """The types of arguments are not worked out, so overloads that take as many stay unknown."""
        found = self.candidates(callee, file, call)
        return found if len(found) == 1 and found[0].is_node and found[0].label == "Function" else ()

    def function_result(self, callee: Functions, file: File, call: Expr) -> Meaning:
        results = {self._result(each) for each in self.candidates(callee, file, call)}
        return Meaning(results.pop() if len(results) == 1 else None)

    def _result(self, function: Symbol) -> Value | None:
        if function.definition.kind == "constructor" and function.owner is not None:
            return Instance(function.owner)
        return self.type_at(function.file, function.definition.type)

    def callables(self, callee: Value, call: Expr) -> Sequence[Value]:
        is_object = isinstance(callee, Type) and (of := class_of(callee)) is not None and of.has("object")
        if is_object or (call.op == Op.NEW and isinstance(callee, Functions)):
            return ()
        return super().callables(callee, call) if isinstance(callee, Functions | Type) or not class_of(callee) else ()


def _kind(instance: Instance) -> str:
    return instance.of.definition.kind if isinstance(instance.of, Symbol) else ""


def _weight(part: Symbol) -> tuple[bool, int]:
    """The part that stands for a class is the one in the file of its name, or else the longest."""
    is_home = part.file.stem.replace("_", "").lower() == part.name.lower()
    return is_home, part.definition.end_line - part.definition.start_line


def _parameter_types(function: Symbol) -> list[str]:
    labels = [each for each in function.definition.modifiers if each.endswith(":")]
    return labels + [function.file.exprs[each.type].text for each in function.definition.parameters]

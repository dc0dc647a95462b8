"""The lazy, memoised evaluator: the first layer of a policy."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

from codewitness.graph.facts import Expr, Op, Role
from codewitness.resolve.library import Library
from codewitness.resolve.memo import MAX_DEPTH, SETTLED, Memo, Unsettled
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import (
    TUPLE,
    UNKNOWN,
    External,
    Functions,
    Instance,
    Meaning,
    Signature,
    Super,
    Type,
    Value,
    bounded,
    class_of,
    concrete,
    instance_of,
    join,
    options,
    substitute,
)

_SAMPLE = 4
"""A literal collection takes its element type from this many items."""

_UNFINISHED = [Unsettled(UNKNOWN, depth) for depth in range(MAX_DEPTH + 2)]

_Handler = Callable[[File, Expr, int], Meaning]


class Expressions(Memo, ABC):
    library: ClassVar[Library] = Library()
    string_type: ClassVar[str] = "string"

    def __init__(self) -> None:
        super().__init__()
        handlers: dict[int, _Handler] = {
            Op.NAME: self._name,
            Op.ATTRIBUTE: self._attribute,
            Op.CALL: self.call_meaning,
            Op.NEW: self.call_meaning,
            Op.KEYWORD: lambda file, expr, _: self.meaning(file, expr.parts[0]),
            Op.SUBSCRIPT: self.subscript,
            Op.ELEMENT: self._derived(self.element),
            Op.AWAIT: self._derived(self.awaited),
            Op.TYPE_OF: self._derived(Type),
            Op.ITEM: self._item,
            Op.EITHER: self._either,
            Op.NARROWED: self._narrowed,
            Op.IMPORTED: lambda file, _, index: self.imported(file, index, Role.VALUE),
            Op.DEFINITION: lambda file, expr, _: self.symbol_meaning(file.symbols[expr.parts[0]]),
            Op.PARAMETER: lambda file, expr, _: self.parameter(file.symbols[expr.parts[0]], expr.parts[1]),
            Op.SPECIAL: self.special,
        }
        self._handlers = [handlers.get(op, self._plain) for op in range(Op.SPECIAL + 1)]
        self._attributes: dict[tuple[Value, str, int], Meaning] = {}
        """What `member` has given for the current file, which asks for the same few again and again."""

    def start_file(self) -> None:
        super().start_file()
        self._attributes.clear()

    def meaning(self, file: File, index: int) -> Meaning:
        """Evaluates an expression. This is `once` written out, since it runs millions of times."""
        meanings = file.meanings
        found = meanings[index]
        if found is not None:
            return found if type(found) is Meaning else self.recall(found)  # type: ignore[arg-type]
        depth = self.depth
        if depth > MAX_DEPTH and self.is_too_deep():
            return UNKNOWN
        expr = file.exprs[index]
        outer, self.waits_for, self.depth = self.waits_for, SETTLED, depth + 1
        meanings[index] = _UNFINISHED[depth + 1]
        found = meanings[index] = self._handlers[expr.op](file, expr, index)
        if self.waits_for == SETTLED:
            self.waits_for = outer
        else:
            self.unsettle(meanings, index, outer)
        self.depth = depth
        return found

    def value(self, file: File, index: int) -> Value | None:
        return self.meaning(file, index).value

    def type_at(self, file: File, index: int) -> Value | None:
        """A value of the type that an expression names."""
        return instance_of(self.meaning(file, index).value) if index else None

    def _name(self, file: File, expr: Expr, index: int) -> Meaning:
        return self.lookup(file.scopes[expr.scope], expr.text, expr.role, index) or UNKNOWN

    def _attribute(self, file: File, expr: Expr, index: int) -> Meaning:
        receiver = self.meaning(file, expr.parts[0])
        if receiver.value is None:
            return UNKNOWN
        key = receiver.value, expr.text, expr.role
        found = self._attributes.get(key) or self.keep_if_settled(
            self._attributes, key, lambda: self.member(*key) or UNKNOWN
        )
        return Meaning(found.value, found.symbol, True) if receiver.inferred and not found.inferred else found

    def _derived(self, derive: Callable[[Value], Value | None]) -> _Handler:
        def handler(file: File, expr: Expr, index: int) -> Meaning:
            source = self.meaning(file, expr.parts[0])
            return Meaning(join([derive(option) for option in options(source.value)]), None, source.inferred)

        return handler

    def _item(self, file: File, expr: Expr, index: int) -> Meaning:
        source = self.meaning(file, expr.parts[0])
        return Meaning(join([self.item(each, int(expr.text)) for each in options(source.value)]), None, source.inferred)

    def _either(self, file: File, expr: Expr, index: int) -> Meaning:
        found = [self.meaning(file, part) for part in expr.parts]
        return Meaning(join([each.value for each in found]), None, any(each.inferred for each in found))

    def _narrowed(self, file: File, expr: Expr, index: int) -> Meaning:
        plain, tested = self.meaning(file, expr.parts[0]), self.value(file, expr.parts[1])
        return plain if tested is None else Meaning(self.narrowed(plain.value, tested), None, True)

    def _plain(self, file: File, expr: Expr, index: int) -> Meaning:
        value = self._plain_value(file, expr)
        return UNKNOWN if value is None else Meaning(bounded(value) if expr.parts else value)

    def _plain_value(self, file: File, expr: Expr) -> Value | None:
        parts = expr.parts
        match expr.op:
            case Op.STRING | Op.TEMPLATE:
                return Instance(self.string_type)
            case Op.LITERAL:
                return Instance(expr.text)
            case Op.COLLECTION if expr.text == TUPLE:
                return Instance(TUPLE, tuple([self.value(file, part) for part in parts]))
            case Op.COLLECTION:
                return Instance(expr.text, (self._common(file, parts),))
            case Op.MAPPING:
                return Instance(expr.text, (self._common(file, parts[::2]), self._common(file, parts[1::2])))
            case Op.SELF:
                return self.this(file.scopes[expr.scope])
            case Op.SUPER:
                receiver = self.this(file.scopes[expr.scope])
                return Super(of, receiver) if (of := class_of(receiver)) else None
            case Op.BINARY:
                return self.operate(file, expr)
            case Op.IMPORT:
                return self.locate(file, expr)
        return self._written_type(file, expr)

    def _written_type(self, file: File, expr: Expr) -> Value | None:
        parts = expr.parts
        match expr.op:
            case Op.CAST:
                return self.type_at(file, parts[0])
            case Op.BUILTIN:
                return External(expr.text)
            case Op.APPLY:
                return self.apply(self.meaning(file, parts[0]), tuple([self.type_at(file, each) for each in parts[1:]]))
            case Op.FUNCTION_TYPE:
                result, *parameters = [self.type_at(file, part) for part in parts]
                return Type(Signature(tuple(parameters), result))
        return None

    def _common(self, file: File, items: Sequence[int]) -> Value | None:
        found: list[Value | None] = []
        for item in items[:_SAMPLE]:
            if file.exprs[item].op == Op.SPREAD:
                found += [self.element(each) for each in options(self.value(file, file.exprs[item].parts[0]))]
            else:
                found.append(self.value(file, item))
        return join(found)

    def apply(self, generic: Meaning, arguments: tuple[Value | None, ...]) -> Value | None:
        """A generic type or function with its type arguments."""
        value = generic.value
        if generic.symbol and generic.symbol.definition.kind == "alias":
            return substitute(value, dict(zip(generic.symbol.definition.type_parameters, arguments, strict=False)))
        if isinstance(value, Type) and isinstance(value.instance, Instance):
            return Type(Instance(value.instance.of, arguments))
        if isinstance(value, External):
            return External(value.name, value.receiver, arguments)
        if isinstance(value, Functions):
            return Functions(value.symbols, value.receiver, arguments)
        return value

    def subscript(self, file: File, expr: Expr, index: int) -> Meaning:
        source = self.meaning(file, expr.parts[0])
        found = [self.indexed(option, file, expr.parts[1:]) for option in options(source.value)]
        return Meaning(join(found), None, source.inferred)

    def indexed(self, container: Value, file: File, keys: Sequence[int]) -> Value | None:
        """What `container[keys]` gives."""
        return self.well_known(container, "@index")

    def element(self, iterable: Value) -> Value | None:
        """What a loop over the value yields."""
        if isinstance(iterable, Instance) and iterable.of == TUPLE:
            return join(iterable.arguments)
        return self.well_known(iterable, "@element")

    def item(self, source: Value, place: int) -> Value | None:
        """One part of a destructured value."""
        if isinstance(source, Instance) and source.of == TUPLE:
            return source.arguments[place] if -len(source.arguments) <= place < len(source.arguments) else None
        return self.element(source)

    def awaited(self, value: Value) -> Value | None:
        """What `await` gives. An async function's result need not be wrapped, so anything else passes through."""
        return self.well_known(value, "@await") or value

    def well_known(self, value: Value, name: str) -> Value | None:
        """A member that the library declares for the value's type, or for an outside base of it."""
        instance = concrete(value)
        if isinstance(instance, Instance):
            for ancestor in self.ancestors(instance):
                if (found := self.library.member(ancestor, name)) is not None:
                    return found
        return None

    def operate(self, file: File, expr: Expr) -> Value | None:
        """The result of a binary operator."""
        left = self.value(file, expr.parts[0])
        return left if isinstance(left, Instance) and left.of == self.string_type else None

    def special(self, file: File, expr: Expr, index: int) -> Meaning:
        """Evaluates a form that only this language has."""
        return UNKNOWN

    @abstractmethod
    def locate(self, file: File, module: Expr) -> Value | None:
        """What an import names: usually a Namespace, or an External where it is not the project's."""

    @abstractmethod
    def lookup(self, scope: Scope, name: str, role: int, position: int) -> Meaning | None: ...

    @abstractmethod
    def imported(self, file: File, index: int, role: int) -> Meaning: ...

    @abstractmethod
    def symbol_meaning(self, symbol: Symbol) -> Meaning: ...

    @abstractmethod
    def member(self, receiver: Value, name: str, role: int) -> Meaning | None: ...

    @abstractmethod
    def ancestors(self, instance: Instance) -> list[Instance]: ...

    @abstractmethod
    def narrowed(self, before: Value | None, tested: Value | None) -> Value | None: ...

    @abstractmethod
    def this(self, scope: Scope) -> Value | None: ...

    @abstractmethod
    def call_meaning(self, file: File, expr: Expr, index: int) -> Meaning: ...

    @abstractmethod
    def parameter(self, function: Symbol, place: int) -> Meaning: ...

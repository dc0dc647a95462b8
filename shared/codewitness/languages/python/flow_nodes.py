"""Turns a file's expressions into nodes. What the resolver knows exactly becomes a constant."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from codewitness.graph.facts import Binding, Expr, Op, ScopeKind
from codewitness.languages.python.flow_library import result_of
from codewitness.languages.python.scoping import declared_type
from codewitness.resolve.flow.summary import KEYS, SOME_KEY, Declarations, Flows, Node, Reach, Step
from codewitness.resolve.memo import MAX_DEPTH
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.names import reaching
from codewitness.resolve.values import (
    SELF,
    External,
    Functions,
    Instance,
    Meaning,
    Super,
    Type,
    TypeVariable,
    Union,
    Value,
    class_of,
)

_PLAIN = frozenset({Op.UNKNOWN, Op.STRING, Op.TEMPLATE, Op.LITERAL, Op.IMPORT})
_HOLDERS = frozenset({Op.MAPPING, Op.COLLECTION, Op.KEYWORD})
_MAX_BINDINGS = 40
_METACLASSES = frozenset({"type", "ABCMeta"})


class Nodes:
    """Its methods give the number of a node. 0 is the node that holds nothing worth following."""

    def __init__(self, file: File) -> None:
        self.file, self.policy, self.exprs = file, file.policy, file.exprs
        self.flows = Flows([Node(Step.NOTHING)])
        self.declarations = Declarations()
        self._numbers: dict[Node, int] = {}
        self._heights = [0]
        """Of the nodes. The solver follows their parts by recursion."""
        self._of_expr: dict[int, int] = {}
        self._open: list[int] = []
        """The expressions that are being turned into nodes."""
        self._places = Counter[str]()
        """How many ids each holder has given out."""
        self._unnamed = {
            each: self._place_in(each.scope.holder) for each in file.symbols if each.label == "Function" and not each.id
        }
        self.own_functions = {self.function_id(each) for each in file.symbols if each.label == "Function"}

    def _place_in(self, holder: Symbol | None) -> str:
        """A new id, which edits outside the holder leave as it is."""
        holder_id = holder.id if holder else self.file.id
        self._places[holder_id] += 1
        return f"{holder_id}:{self._places[holder_id]}"

    def function_id(self, function: Symbol) -> str:
        return function.id or self._unnamed[function]

    def add(self, step: int, text: str = "", parts: tuple[int, ...] = (), labels: tuple[str, ...] = ()) -> int:
        """Equal nodes are one. A step from nothing gives nothing."""
        if parts and not parts[0]:
            return 0
        node = Node(step, text, parts, labels)
        number = self._numbers.get(node)
        if number is None:
            number = self._numbers[node] = self._append(node)
        return number

    def _append(self, node: Node) -> int:
        height = max(map(self._heights.__getitem__, node.parts)) + 1 if node.parts else 0
        if height > MAX_DEPTH:
            return 0
        self._heights.append(height)
        self.flows.nodes.append(node)
        return len(self._heights) - 1

    def either(self, nodes: Iterable[int]) -> int:
        found = tuple(dict.fromkeys(filter(None, nodes)))
        if len(found) > 1:
            return self.add(Step.EITHER, "", found)
        return found[0] if found else 0

    def box(self, step: int, entries: Iterable[tuple[str, int]], holder: Symbol | None = None) -> int:
        """A new container. One that no expression makes belongs to the given holder."""
        held = [entry for entry in entries if entry[1]]
        place = self._place_in(self.file.scope_of(self._open[-1]).holder if self._open else holder)
        return self._append(Node(step, place, tuple([node for _, node in held]), tuple([key for key, _ in held])))

    def element(self, iterable: int) -> int:
        return self.add(Step.ELEMENT, "", (iterable,))

    def call(self, callee: int, *arguments: int) -> int:
        return self.add(Step.CALL, "", (callee, *arguments), ("",) * len(arguments))

    def function(self, function: Symbol) -> int:
        return self.add(Step.FUNCTION, self.function_id(function))

    def parameter(self, function: Symbol, name: str) -> int:
        return self.add(Step.PARAMETER, self.function_id(function), (), (name,))

    def self_of(self, of: Symbol) -> int:
        return self.add(Step.INSTANCE, of.id, (), (Reach.SELF,))

    def classes_made_by(self, of: Symbol) -> int:
        """Those that name this class as their metaclass, if it is one."""
        bases = (self.exprs[base].text for base in of.definition.bases)
        return 0 if _METACLASSES.isdisjoint(bases) else self.add(Step.SHARED, of.id)

    def key(self, index: int) -> str:
        return self.exprs[index].text if self.exprs[index].op == Op.STRING else SOME_KEY

    def is_slice(self, expr: Expr) -> bool:
        key = self.exprs[expr.parts[-1] if expr.op == Op.SUBSCRIPT else 0]
        return key.op == Op.LITERAL and key.text == "slice"

    def constant(self, value: Value | None, step: int = Step.INSTANCE, reach: str = Reach.BELOW) -> int:
        if isinstance(value, Instance):
            return self.add(step, value.of.id, (), (reach,)) if isinstance(value.of, Symbol) and value.of.id else 0
        if isinstance(value, TypeVariable):
            return self.constant(value.bound, step, Reach.SELF if value.name == SELF else Reach.BELOW)
        if isinstance(value, Type):
            return self.constant(value.instance, Step.CLASS, Reach.EXACT)
        if isinstance(value, Functions):
            known = [each for each in value.symbols if each.is_node or each.file is self.file]
            return self.either(map(self.function, known)) if value.receiver is None else 0
        if isinstance(value, Union):
            return self.either([self.constant(each, step, reach) for each in value.options])
        return 0

    def of(self, index: int) -> int:
        """The node for an expression."""
        found = self._of_expr.get(index)
        if found is None:
            expr = self.exprs[index]
            if expr.op in _PLAIN or len(self._open) > MAX_DEPTH:
                return 0
            # A loop may define a name by itself.
            self._of_expr[index] = 0
            meaning = self.policy.meaning(self.file, index)
            self._open.append(index)
            found = self._of_expr[index] = self._followed(expr, index, meaning) or self.constant(meaning.value)
            self._open.pop()
        return found

    def _followed(self, expr: Expr, index: int, meaning: Meaning) -> int:
        op, symbol = expr.op, meaning.symbol
        is_exact = meaning.value is not None and not meaning.inferred
        if symbol is not None and symbol.label == "Variable" and symbol.owner is None and symbol.id:
            return self.add(Step.SHARED, symbol.id)
        if op == Op.NAME:
            return 0 if is_exact and symbol is not None else self._name(expr, index, meaning)
        if op == Op.ATTRIBUTE:
            return self._attribute(expr)
        if op == Op.CALL:
            return self._call(expr, meaning)
        if op == Op.PARAMETER:
            return self._parameter(self.file.symbols[expr.parts[0]], expr.parts[1], meaning)
        if op in (Op.COLLECTION, Op.MAPPING):
            return self._literal(expr)
        derived = self._derived(expr)
        return self.either([derived, self.constant(meaning.value)]) if is_exact and op != Op.EITHER else derived

    def _derived(self, expr: Expr) -> int:
        match expr.op:
            case Op.EITHER | Op.KEYWORD | Op.AWAIT | Op.SPREAD:
                return self.either(map(self.of, expr.parts))
            case Op.ELEMENT:
                return self.element(self.of(expr.parts[0]))
            case Op.ITEM:
                return self._entry(expr.parts[0], expr.text)
            case Op.SUBSCRIPT if self.is_slice(expr):
                return self.of(expr.parts[0])
            case Op.SUBSCRIPT if len(expr.parts) == 2:
                return self._entry(expr.parts[0], expr.text or self.key(expr.parts[1]))
            case Op.BINARY if expr.text == "+":
                return self.list_of(expr.parts)
            case Op.NARROWED if self.policy.value(self.file, expr.parts[1]) is None:
                return self.of(expr.parts[0])
            case Op.SPECIAL if expr.text == "with":
                return self.call(self.add(Step.MEMBER, "__enter__", (self.of(expr.parts[0]),)))
        return 0

    def _entry(self, container: int, key: str) -> int:
        return self.add(Step.ENTRY, SOME_KEY if key.startswith("-") else key, (self.of(container),))

    def list_of(self, iterables: Sequence[int]) -> int:
        elements = self.either([self.element(self.of(each)) for each in iterables])
        return elements and self.box(Step.LIST, [(SOME_KEY, elements)])

    def _literal(self, expr: Expr) -> int:
        parts = expr.parts
        if expr.op == Op.MAPPING:
            values = [(self.key(key), self.of(value)) for key, value in zip(parts[::2], parts[1::2], strict=False)]
            return self.box(Step.DICT, [*values, (KEYS, self.either(map(self.of, parts[::2])))])
        is_spread = [self.exprs[part].op == Op.SPREAD for part in parts]
        items = [self.element(self.of(part)) if is_spread[at] else self.of(part) for at, part in enumerate(parts)]
        if expr.text == "tuple" and not any(is_spread):
            return self.tuple_of(items)
        # Only a list that starts empty is likely to be given objects later.
        return self.box(Step.LIST, [(SOME_KEY, self.either(items))]) if any(items) or not items else 0

    def tuple_of(self, items: Sequence[int]) -> int:
        return self.box(Step.TUPLE, [(str(place), item) for place, item in enumerate(items)]) if any(items) else 0

    def _name(self, expr: Expr, index: int, meaning: Meaning) -> int:
        scope: Scope | None = self.file.scopes[expr.scope]
        # Code within a function runs later, so the order of the bindings around that function tells nothing.
        runs_in_place = True
        while scope is not None:
            bindings = scope.names.get(expr.text, ())
            if len(bindings) > _MAX_BINDINGS:
                return 0
            if bindings and (runs_in_place or scope.kind != ScopeKind.CLASS):
                real = [each for each in bindings if not each.narrows]
                is_tested = runs_in_place and len(real) < len(bindings) and self._has_passed_test(bindings, index)
                if is_tested or self._is_declared(real, meaning):
                    return self.constant(meaning.value)
                if real:
                    return self.bound(self._in_force(real, index) if runs_in_place and len(real) > 1 else real)
            runs_in_place = runs_in_place and scope.kind != ScopeKind.FUNCTION
            scope = scope.parent
        return 0

    @staticmethod
    def _in_force(bindings: Sequence[Binding], position: int) -> Sequence[Binding]:
        """In a loop that has assigned only None so far, any assignment may come first, as it may in a closure."""
        live = reaching(bindings, position)
        return live if any(each.value or each.definition >= 0 for each in live) else bindings

    def _is_declared(self, bindings: Sequence[Binding], meaning: Meaning) -> bool:
        if class_of(meaning.value) is None:
            return False
        return any(declared_type(self.file, each) for each in bindings)

    def _has_passed_test(self, bindings: Sequence[Binding], position: int) -> bool:
        live = reaching(bindings, position)
        return bool(live) and live[0].narrows and self.exprs[live[0].type].op != Op.SPECIAL

    def bound(self, bindings: Iterable[Binding]) -> int:
        """What any of these bindings gives its name."""
        found = []
        for binding in bindings:
            symbol = self.file.symbols[binding.definition] if binding.definition >= 0 else None
            if symbol is not None and symbol.label != "Variable":
                found.append(self.constant(self.policy.symbol_meaning(symbol).value))
            else:
                declared = binding.type and self.constant(self.policy.type_at(self.file, binding.type))
                found.append(declared or self.of(binding.value))
        return found[0] if len(found) == 1 else self.either(found)

    def _attribute(self, expr: Expr) -> int:
        receiver = self.policy.meaning(self.file, expr.parts[0]).value
        if isinstance(receiver, Super):
            return self.add(Step.SUPER, expr.text, (self.self_of(receiver.of),))
        if expr.text == "__class__":
            return self.add(Step.CLASS_OF, "", (self.of(expr.parts[0]),))
        return self.add(Step.MEMBER, expr.text, (self.of(expr.parts[0]),))

    def _parameter(self, function: Symbol, place: int, meaning: Meaning) -> int:
        if meaning.symbol is not None:
            # The parameter names a pytest fixture.
            result = self.call(self.constant(Functions((meaning.symbol,))))
            return self.either([self.constant(meaning.value), result])
        owner, parameter = function.owner, function.definition.parameters[place]
        if place == 0 and owner is not None and not function.has("static") and (made := self.classes_made_by(owner)):
            return self.either([self.constant(meaning.value), made])
        if meaning.value is None or (parameter.variadic and not parameter.type):
            return self.parameter(function, parameter.variadic + parameter.name)
        return 0

    def _call(self, call: Expr, meaning: Meaning) -> int:
        callee = self.policy.meaning(self.file, call.parts[0])
        if isinstance(callee.value, External):
            if callee.value.name.endswith(".__new__") and len(call.parts) > 1:
                return self.add(Step.INSTANCE_OF, "", (self.of(call.parts[1]),))
            if callee.value.receiver is None:
                return result_of(self, callee.value.name, call.parts[1:])
        made = self.plain_call(call)
        is_declared = class_of(meaning.value) and not meaning.inferred and not isinstance(callee.value, Type)
        return 0 if is_declared else made

    def plain_call(self, call: Expr) -> int:
        callee = self.of(call.parts[0])
        if not callee:
            return 0
        arguments = call.parts[1:]
        labels = tuple([self._label(self.exprs[each]) for each in arguments])
        key = self.key(arguments[0]) if arguments and self.exprs[call.parts[0]].text in ("get", "pop") else ""
        return self.add(Step.CALL, key, (callee, *map(self.argument, arguments)), labels)

    def argument(self, index: int) -> int:
        """A literal of plain data gets no node. Tests pass thousands."""
        return 0 if self._is_data(index) else self.of(index)

    def _is_data(self, index: int) -> bool:
        expr = self.exprs[index]
        if expr.op in _HOLDERS and expr.parts:
            return all(map(self._is_data, expr.parts))
        return expr.op in _PLAIN

    @staticmethod
    def _label(argument: Expr) -> str:
        return argument.text if argument.op in (Op.KEYWORD, Op.SPREAD) else ""

"""Go's rules for types, embedding and calls."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, takewhile
from typing import TYPE_CHECKING, ClassVar

from codewitness.graph.facts import Binding, Expr, Op, Role, ScopeKind
from codewitness.languages.go.expressions import KEY_ROLE
from codewitness.languages.go.interfaces import link_interfaces
from codewitness.languages.go.library import FUNCTIONS, GENERIC_PACKAGES, LIBRARY, is_interface
from codewitness.languages.go.method_sets import encode_types
from codewitness.languages.go.packages import is_standard
from codewitness.languages.go.scoping import GoScoping
from codewitness.languages.go.type_syntax import SLICE
from codewitness.resolve.library import Library
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import (
    TUPLE,
    UNKNOWN,
    External,
    Functions,
    Instance,
    Meaning,
    Signature,
    Site,
    Substitution,
    Type,
    TypeVariable,
    Value,
    class_of,
    concrete,
    substitute,
)

if TYPE_CHECKING:
    from codewitness.resolve.builder import GraphBuilder

_OUTSIDE = Instance("")
_MAX_RENAMINGS = 16
"""The longest chain of `type A B` that is followed."""


class GoPolicy(GoScoping):
    library: ClassVar[Library] = LIBRARY
    calling_constructs: ClassVar[bool] = False
    rest_type: ClassVar[str] = SLICE

    def prepare(self) -> None:
        super().prepare()
        self._admitted: set[str] = set()

    def attach_members(self) -> None:
        """`admit` does it, for only the folders that are read."""

    def admit(self, file: File) -> None:
        """Any file of a folder may declare a type's methods, so they are all read together."""
        if file.folder not in self._admitted:
            self._admitted.add(file.folder)
            for each in self.packages.files_in(file.folder):
                self._attach_methods(each)
                each.name_symbols()

    def _attach_methods(self, file: File) -> None:
        """One scope holds all the methods that a file gives a type, as generated clients have thousands."""
        scopes: dict[Symbol, Scope] = {}
        for index, method in enumerate(file.symbols):
            owner = self._receiver_type(file, method.definition.receiver) if method.definition.receiver else None
            if owner is None:
                continue
            if owner not in scopes:
                scopes[owner] = Scope(file, ScopeKind.CLASS, file.scope, None)
                owner.attached += (scopes[owner],)
            scopes[owner].names.setdefault(method.name, []).append(Binding(0, method.name, 0, definition=index))
            method.owner = owner

    def _receiver_type(self, file: File, index: int) -> Symbol | None:
        """It is always of the same package. Nothing is evaluated, since another evaluation may be under way."""
        for _ in range(_MAX_RENAMINGS):
            expr = file.exprs[index]
            expr = file.exprs[expr.parts[0]] if expr.op == Op.APPLY else expr
            scopes = chain([file.scope], self.package_of(file).scopes) if expr.op == Op.NAME else ()
            home = next((scope for scope in scopes if expr.text in scope.names), None)
            if home is None or (number := home.names[expr.text][0].definition) < 0:
                return None
            found = home.file.symbols[number]
            if found.definition.kind != "alias":
                return found if found.label == "Class" else None
            file, index = found.file, found.definition.type
        return None

    def underlying(self, value: Value | None) -> Value | None:
        """The struct, interface, collection, function or outside type that a type is made from."""
        value = concrete(value)
        for _ in range(_MAX_RENAMINGS):
            if not isinstance(value, Instance) or isinstance(value.of, str) or not value.of.definition.type:
                return value
            made_from = self.type_at(value.of.file, value.of.definition.type)
            value = concrete(substitute(made_from, self.arguments_of(value)))
        return None

    def _shape(self, symbol: Symbol) -> Symbol:
        """The definition that holds a type's fields: B, for `type A B`."""
        is_renamed = symbol.definition.kind == "class"
        return (class_of(self.underlying(Instance(symbol))) if is_renamed else None) or symbol

    def is_interface(self, symbol: Symbol) -> bool:
        shape = self.underlying(Instance(symbol))
        if isinstance(shape, Instance) and isinstance(shape.of, str):
            return is_interface(shape.of)
        return self._shape(symbol).definition.kind == "interface"

    def member_scopes(self, of: Symbol | str) -> Sequence[Scope]:
        if isinstance(of, str):
            return ()
        body = self._shape(of).body
        return (*of.attached, body) if body else of.attached

    def declared_bases(self, symbol: Symbol) -> Iterator[tuple[str, Symbol, int]]:
        shape = self._shape(symbol)
        return (("INHERITS_FROM", shape, base) for base in shape.definition.bases)

    def find_order(self, symbol: Symbol) -> list[Instance]:
        """Breadth first, as the shallowest embedded member wins."""
        own = Instance(symbol, tuple(map(TypeVariable, self.type_parameters(symbol))))
        found: dict[Symbol | str, Instance] = {symbol: own}
        pending = deque(self.bases(symbol))
        while pending:
            base = pending.popleft()
            if found.setdefault(base.of, base) is base and isinstance(base.of, Symbol):
                known = self.arguments_of(base)
                above = [substitute(each, known) for each in self.bases(base.of) if each.of not in found]
                pending += [each for each in above if isinstance(each, Instance)]
        return list(found.values())

    def inherited(self, order: Sequence[Instance], name: str, role: int) -> Meaning | None:
        """A member of an embedded standard type hides the project's deeper ones."""
        nearer = takewhile(lambda each: self.library.member(each, name) is None, order)
        return super().inherited(list(nearer), name, role)

    def overridden(self, method: Symbol) -> Iterator[Symbol]:
        """The embedded methods that a method hides. Those that it implements are linked in `finish`."""
        return super().overridden(method) if method.definition.receiver else iter(())

    def lookup(self, scope: Scope, name: str, role: int, position: int) -> Meaning | None:
        if role != KEY_ROLE:
            return super().lookup(scope, name, Role.VALUE, position)
        literal = self.value(scope.file, scope.file.exprs[position].parts[0])
        shape = self.underlying(literal)
        if isinstance(shape, Instance) and shape.of in (SLICE, "map"):
            return super().lookup(scope, name, Role.VALUE, position)
        return self.member(literal, name, Role.VALUE) if literal and class_of(shape) else None

    def member(self, receiver: Value, name: str, role: int) -> Meaning | None:
        if isinstance(receiver, Functions):
            # `var check Rule = func...` has the methods of Rule.
            function = receiver.symbols[0]
            declared = self.type_at(function.file, function.definition.context)
            return self.member(declared, name, role) if declared else None
        found = super().member(receiver, name, role)
        if found is None or not isinstance(found.value, External) or found.value.receiver is None:
            return found
        if role == Role.VALUE and self.external_signature(found.value) is None:
            return UNKNOWN if _holds_own(found.value.receiver) else Meaning(_OUTSIDE)
        return found

    def undeclared_member(self, receiver: Value | None, name: str) -> Meaning | None:
        instance = concrete(receiver.instance if isinstance(receiver, Type) else receiver)
        if not isinstance(instance, Instance):
            return None
        ancestors = self.ancestors(instance)
        shapes = [self.underlying(each) if isinstance(each.of, Symbol) else each for each in ancestors]
        outside = [each for each in shapes if isinstance(each, Instance) and isinstance(each.of, str)]
        likely = [each for each in outside if self.library.member(each, name)][:1] or outside
        return self.foreign_member(likely[0] if len(likely) == 1 else _OUTSIDE, name) if likely else None

    def well_known(self, value: Value, name: str) -> Value | None:
        shape = self.underlying(value)
        if isinstance(shape, Signature):
            return shape if name == "@call" else self._yielded(shape, name == "@element")
        if not isinstance(shape, Instance) or not isinstance(shape.of, str):
            return None
        found = self.library.member(shape, name)
        return _OUTSIDE if found is None and name != "@call" and not shape.arguments else found

    def _yielded(self, iterator: Signature, place: int) -> Value | None:
        """What a loop over a function gets: the parameters of the `yield` that it is handed."""
        receiver = self.underlying(iterator.parameters[0]) if iterator.parameters else None
        return receiver.parameters[place] if isinstance(receiver, Signature) and receiver.parameters[place:] else None

    def indexed(self, container: Value, file: File, keys: Sequence[int]) -> Value | None:
        if isinstance(container, Functions | Type):
            return self.apply(Meaning(container), tuple([self.type_at(file, key) for key in keys]))
        return _OUTSIDE if isinstance(container, External) else self.well_known(container, "@element")

    def apply(self, generic: Meaning, arguments: tuple[Value | None, ...]) -> Value | None:
        """Only what `name` means tells `name[key](x)` from `name[Type](x)`."""
        if isinstance(generic.value, Instance | TypeVariable):
            return self.well_known(generic.value, "@element")
        return super().apply(generic, arguments)

    def item(self, source: Value, place: int) -> Value | None:
        if isinstance(source, Instance) and source.of == TUPLE:
            return super().item(source, place)
        return _OUTSIDE if source == _OUTSIDE else None

    def operate(self, file: File, expr: Expr) -> Value | None:
        """An untyped constant takes the type of the other operand."""
        left, right = (self.value(file, part) for part in expr.parts)
        is_shift = expr.text in ("<<", ">>")
        found = right if not is_shift and class_of(right) and not class_of(left) else left
        return _OUTSIDE if isinstance(found, External) else found

    def special(self, file: File, expr: Expr, index: int) -> Meaning:
        """`key` is the first variable of a loop. Digits name the constraint of that parameter of a generic type."""
        source = self.meaning(file, expr.parts[0])
        if expr.text == "key":
            return Meaning(source.value and self.well_known(source.value, "@key"), None, source.inferred)
        generic = class_of(source.value)
        names = self.type_parameters(generic)[int(expr.text) :] if generic else ()
        found = (
            self.in_class(generic.body, names[0], Role.TYPE, 0, True) if generic and generic.body and names else None
        )
        variable = found.value.instance if found and isinstance(found.value, Type) else None
        return Meaning(Type(variable.bound)) if isinstance(variable, TypeVariable) else UNKNOWN

    def site(self, file: File, index: int) -> Site | None:
        expr = file.exprs[index]
        callee = self.value(file, expr.parts[0])
        if expr.op == Op.NEW:
            made = class_of(callee) if isinstance(callee, Type) else None
            return Site(classes=(made,)) if made and made.is_node else None
        return None if isinstance(callee, Type) else super().site(file, index)

    def choose(self, callee: Functions, file: File, call: Expr) -> Sequence[Symbol]:
        """Go has no overloads: these are twins, and each runs in the builds that it shares with the caller."""
        builds = self.packages.builds
        return [symbol for symbol in callee.symbols if builds[symbol.file] & builds[file]] or callee.symbols

    def infer(self, function: Symbol, callee: Functions, file: File, call: Expr, before: int = 0) -> Substitution:
        """In `[S ~[]E, E any]`, what is known of S settles E."""
        known = super().infer(function, callee, file, call, before)
        for name in self.type_parameters(function):
            if function.body and known.get(name) is not None:
                declared = function.file.symbols[function.body.names[name][0].definition]
                self.unify(self.type_at(function.file, declared.definition.type), known[name], known)
        return known

    def external_result(self, callee: External, file: File, call: Expr) -> Value | None:
        """Outside code can give one of the project's types only by being generic."""
        if call.op == Op.NEW or self.external_signature(callee) is not None:
            return super().external_result(callee, file, call)
        given: list[Value | None] = [callee.receiver, *callee.arguments]
        package = self.package_name(callee.name)
        may_be_generic = package in GENERIC_PACKAGES or callee.name in FUNCTIONS or not is_standard(package)
        if callee.receiver is None and may_be_generic:
            given += [self.value(file, argument) for argument in call.parts[1:]]
        return None if any(map(_holds_own, given)) else _OUTSIDE

    def contribute(self, file: File) -> bytes:
        return encode_types(self, file)

    def finish(self, graph: GraphBuilder, contributions: Mapping[str, bytes]) -> None:
        link_interfaces(self, graph, contributions)

    def link_more(self, graph: GraphBuilder, file: File) -> None:
        """A function that is put in a field, and the type of a conversion, are used without being called."""
        for symbol in file.symbols:
            if symbol.is_node and symbol.has("assigned"):
                holder = symbol.scope.holder
                graph.edge("REFERENCES", holder.id if holder else file.id, symbol.id, symbol.definition.start_line)
        for index, expr in enumerate(file.exprs):
            if expr.role == Role.CALLEE and (named := self.meaning(file, index).symbol) and named.label == "Class":
                graph.edge("REFERENCES", file.caller_id(index), named.id, expr.line)


def _holds_own(value: Value | None) -> bool:
    """Whether one of the project's types may be part of a value's type."""
    if isinstance(value, Instance):
        return isinstance(value.of, Symbol) or any(map(_holds_own, value.arguments))
    return isinstance(value, Functions | Signature | TypeVariable)

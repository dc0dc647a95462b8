"""TypeScript's and JavaScript's rules for classes, objects, prototypes and calls."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import ClassVar

from codewitness.graph.facts import END, Binding, Expr, Op, Role, ScopeKind
from codewitness.languages.typescript.front_ends import FrontEnds
from codewitness.languages.typescript.library import LIBRARY
from codewitness.resolve.library import Library
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import (
    TUPLE,
    UNKNOWN,
    External,
    Functions,
    Instance,
    Meaning,
    Namespace,
    Signature,
    Substitution,
    Type,
    Value,
    class_of,
    concrete,
    instance_of,
    join,
    options,
    substitute,
)

_SAME_MEMBERS = frozenset({"Partial", "Required", "Readonly", "NonNullable", "Omit", "Pick", "Exclude"})
_LAZY_COMPONENTS = frozenset({"react.lazy", "next/dynamic"})
_BY_ARGUMENTS = _LAZY_COMPONENTS | {"Promise.all"}


class TypeScriptPolicy(FrontEnds):
    library: ClassVar[Library] = LIBRARY
    string_type: ClassVar[str] = "String"
    root_members: ClassVar[frozenset[str]] = frozenset({"toString", "valueOf", "hasOwnProperty", "isPrototypeOf"})
    constructor_name: ClassVar[str] = "constructor"
    rest_type: ClassVar[str] = "Array"

    def type_at(self, file: File, index: int) -> Value | None:
        value = self.whole(self.value(file, index))
        if isinstance(value, Functions):
            return Instance(value.symbols[0])
        return instance_of(value)

    def apply(self, generic: Meaning, arguments: tuple[Value | None, ...]) -> Value | None:
        name, first = generic.value.name if isinstance(generic.value, External) else "", next(iter(arguments), None)
        if name in _SAME_MEMBERS:
            return Type(first)
        if name in ("ReturnType", "InstanceType", "Awaited"):
            return Type(first and (self.awaited(first) if name == "Awaited" else self.returned_by(first)))
        if len(options(generic.value)) > 1 and not (generic.symbol and generic.symbol.definition.kind == "alias"):
            return join([self.apply(Meaning(option), arguments) for option in options(generic.value)])
        return super().apply(Meaning(self.whole(generic.value), generic.symbol), arguments)

    def special(self, file: File, expr: Expr, index: int) -> Meaning:
        match expr.text:
            case "is":
                return Meaning(Type(Instance("Boolean", (self.type_at(file, expr.parts[0]),))))
            case "this":
                return Meaning(Type(Instance("this", (self.type_at(file, expr.parts[0]),))))
            case "each":
                collection = self.type_at(file, expr.parts[0])
                return Meaning(Type(join([self.element(each) for each in options(collection)])))
            case "guard":
                return Meaning(Type(self._guarded_type(self.value(file, expr.parts[0]))))
            case "exports":
                return Meaning(self.module(file.scope, file.path))
            case "component":
                return Meaning(self.own_component(file), None, True)
            case "import.meta":
                return Meaning(External(expr.text))
            case "local":
                return self.lookup(file.scope, file.exprs[expr.parts[0]].text, Role.VALUE, END - 1) or UNKNOWN
        return UNKNOWN

    def _guarded_type(self, guard: Value | None) -> Value | None:
        """The T of a function that returns `x is T`, which is kept as the type argument of its Boolean."""
        callee = self.external_signature(guard) if isinstance(guard, External) else guard
        result = callee and self.returned_by(callee)
        is_guard = isinstance(result, Instance) and result.of == "Boolean" and result.arguments
        return concrete(result.arguments[0]) if isinstance(result, Instance) and is_guard else None

    def attach(self, symbol: Symbol) -> None:
        """`A.prototype.f = ...` and `a.f = ...` add to a class, a function or one object literal, never to a type."""
        target = self._extended(symbol)
        if target is not None:
            self.attach_to(target, symbol)
            if target.file is not symbol.file:
                self._extending.add(symbol.file.path)

    def _extended(self, symbol: Symbol) -> Symbol | None:
        file, receiver = symbol.file, symbol.file.exprs[symbol.definition.receiver]
        is_prototype = receiver.op == Op.ATTRIBUTE
        value = self.whole(self.value(file, receiver.parts[0] if is_prototype else symbol.definition.receiver))
        if isinstance(value, Functions):
            return value.symbols[0]
        if isinstance(value, Namespace) and value.scopes[0] is file.scope and symbol.name:
            # The receiver is another name for `module.exports`.
            self._exports(file).setdefault(symbol.name, f"export {symbol.name}")
            binding = Binding(0, symbol.name, 0, definition=file.symbols.index(symbol))
            file.scope.names.setdefault(f"export {symbol.name}", []).append(binding)
        owner = class_of(value)
        return owner if owner and (isinstance(value, Type) or owner.definition.kind == "object") else None

    def member_scopes(self, of: Symbol | str) -> Sequence[Scope]:
        return of.attached if isinstance(of, Symbol) and of.label == "Function" else super().member_scopes(of)

    def own_member(self, of: Symbol | str, name: str, role: int) -> Meaning | None:
        found = super().own_member(of, name, role)
        if found is None and isinstance(of, Symbol) and of.label == "Function" and (body := of.body):
            return self.meaning_of(body, body.names.get(f"this {name}", ()), role)
        return found

    def inherited(self, order: Sequence[Instance], name: str, role: int) -> Meaning | None:
        """In an object literal, a spread replaces the properties that come before it."""
        of = order[0].of if order else ""
        if isinstance(of, Symbol) and of.definition.kind == "object" and of.body and name in of.body.names:
            for spread in of.definition.bases:
                source = class_of(self.type_at(of.file, spread)) if spread >= of.body.names[name][-1].position else None
                if source and (found := self.class_member(source, name, role)):
                    return found
        return super().inherited(order, name, role)

    def this(self, scope: Scope) -> Value | None:
        """An arrow function takes `this` from around it, even from around an object literal."""
        current: Scope | None = scope
        while current is not None:
            symbol = current.symbol
            if symbol is not None and current.kind == ScopeKind.FUNCTION and not symbol.has("arrow"):
                return self._receiver_in(symbol, current)
            if symbol is not None and symbol.has("static") and symbol.owner is not None:
                return Type(Instance(symbol.owner))
            if symbol is not None and current.kind == ScopeKind.CLASS and symbol.label == "Class":
                return self.self_type(symbol)
            current = current.parent
        return None

    def _receiver_in(self, function: Symbol, body: Scope) -> Value | None:
        file, owner = function.file, function.owner
        if "this" in body.names:
            return self.type_at(file, body.names["this"][0].type)
        expected = self.signature_of(self.expected(function))
        if expected and expected.parameters and (declared := self.view(expected.parameters[-1], "this")):
            return declared.arguments[0]
        if owner is not None and owner.definition.kind == "object" and (instance := self.instance_around(owner)):
            return instance
        if owner is not None and owner.definition.kind != "extension":
            return Type(Instance(owner)) if function.has("static") else self.self_type(owner)
        if function.definition.receiver:
            return self.value(file, function.definition.receiver)
        if function.has("exported") and not function.attached:
            return self.module(file.scope, file.path)
        return Instance(function) if function.attached or function.name[:1].isupper() else None

    def member(self, receiver: Value, name: str, role: int) -> Meaning | None:
        value = concrete(receiver)
        if name == "constructor" and isinstance(value, Instance):
            return Meaning(Type(receiver))
        if name == "prototype" and isinstance(value, Functions | Type | External):
            return Meaning(Instance(value.symbols[0]) if isinstance(value, Functions) else instance_of(value))
        if isinstance(value, Functions | Signature):
            return self._function_member(value, name, role)
        kind = value.of if isinstance(value, Instance) else ""
        if kind in ("Object", "Function") and name not in self.root_members:
            # Any object has these types, the project's own too.
            return self._function_member(Signature((), None), name, role) if name == "bind" else None
        return self._object_member(receiver, name, role)

    def _object_member(self, receiver: Value, name: str, role: int) -> Meaning | None:
        value = concrete(receiver)
        if isinstance(value, Instance) and value.of == "Record":
            return Meaning(self.well_known(value, "@index"))
        if isinstance(value, Instance) and value.of == "vue.Ref" and name != "value":
            # Templates and stores unwrap a ref.
            held = next(iter(value.arguments), None)
            return self.member(held, name, role) if held else None
        if isinstance(value, Instance) and value.of == TUPLE:
            receiver = Instance("Array", (join(value.arguments),))
        found = super().member(receiver, name, role)
        if found is None and name in ("call", "apply", "bind") and (signature := self.signature_of(value)):
            return self._function_member(signature, name, role)
        return found

    def _function_member(self, function: Functions | Signature, name: str, role: int) -> Meaning | None:
        if isinstance(function, Functions) and (own := self.own_member(function.symbols[0], name, role)):
            return own
        if name in ("call", "apply"):
            return Meaning(function, None, True)
        return self.foreign_member(Instance("Function", (function,)), name) if name == "bind" else None

    def member_bindings(self, scope: Scope, bindings: Sequence[Binding], role: int) -> Sequence[Binding]:
        """A method or a declared type settles what a property is. Otherwise any assignment may have set it."""
        if len(bindings) == 1:
            return bindings
        symbols = scope.file.symbols
        methods = [each for each in bindings if each.definition >= 0 and symbols[each.definition].label == "Function"]
        getters = [each for each in methods if symbols[each.definition].has("property")]
        return getters or methods or [each for each in bindings if each.type][:1] or bindings[:8]

    def bound(self, found: Meaning | None, receiver: Value | None, name: str) -> Meaning | None:
        if found is not None and isinstance(found.value, Functions) and len(found.value.symbols) > 1:
            fitting = tuple([each for each in found.value.symbols if each.has("static") == isinstance(receiver, Type)])
            if fitting and len(fitting) < len(found.value.symbols):
                found = Meaning(Functions(fitting), next((each for each in fitting if each.is_node), None))
        return super().bound(found, receiver, name)

    def indexed(self, container: Value, file: File, keys: Sequence[int]) -> Value | None:
        key = file.exprs[keys[0]]
        name = key.text if key.op == Op.STRING else f"[{key.text}]" if key.op == Op.NAME and class_of(container) else ""
        found = self.member(container, name, Role.VALUE) if name else None
        if found is not None and not isinstance(found.value, External):
            return found.value
        return self.well_known(container, "@index") or self.element(container)

    def element(self, iterable: Value) -> Value | None:
        if isinstance(iterable, Instance) and iterable.of == "vue.Ref" and iterable.arguments:
            return iterable.arguments[0] and self.element(iterable.arguments[0])
        return super().element(iterable)

    def subscript(self, file: File, expr: Expr, index: int) -> Meaning:
        source = self.meaning(file, expr.parts[0])
        if expr.text and isinstance(source.value, Instance) and source.value.of == TUPLE:
            return Meaning(self.item(source.value, int(expr.text[:4])), None, source.inferred)
        return super().subscript(file, expr, index)

    def well_known(self, value: Value, name: str) -> Value | None:
        """An index signature, a call signature or an iterator of the project's own comes before the library's."""
        symbol = class_of(value) if not isinstance(value, Type) else None
        key = "[Symbol.iterator]" if name == "@element" else name
        found = self.class_member(symbol, key, Role.VALUE) if symbol else None
        if found is None or symbol is None:
            return super().well_known(value, name)
        if not isinstance(found.value, Functions):
            instance = concrete(value)
            return substitute(found.value, self.arguments_of(instance)) if isinstance(instance, Instance) else None
        method = Functions(found.value.symbols, value)
        if name != "@element":
            return self._as_signature(method)
        iterator = self.returned_by(method)
        return iterator and super().well_known(iterator, name)

    def result_of(self, function: Symbol) -> Meaning:
        found, definition = super().result_of(function), function.definition
        if definition.type:
            return found
        if definition.yields:
            yielded = join([self.value(function.file, each) for each in definition.yields])
            return Meaning(Instance("Generator", (yielded,)), None, True)
        if "async" in definition.modifiers:
            return Meaning(Instance("Promise", (self._settled(found.value),)), None, True)
        return found

    def callables(self, callee: Value, call: Expr) -> Sequence[Value]:
        value = self.whole(callee)
        if call.op == Op.NEW and isinstance(value, Instance):
            return options(self.well_known(value, "@new"))
        return super().callables(value, call) if value else ()

    def function_result(self, callee: Functions, file: File, call: Expr) -> Meaning:
        return (
            Meaning(Instance(callee.symbols[0])) if call.op == Op.NEW else super().function_result(callee, file, call)
        )

    def infer(self, function: Symbol, callee: Functions, file: File, call: Expr, before: int = 0) -> Substitution:
        """A type parameter that nothing settles takes its default."""
        known = super().infer(function, callee, file, call, before)
        for name in function.definition.type_parameters:
            if known[name] is None and (body := function.body):
                default = function.file.symbols[body.names[name][0].definition].definition.returns
                known[name] = self.type_at(function.file, default[0]) if default else None
        return known

    def external_result(self, callee: External, file: File, call: Expr) -> Value | None:
        return self.store_made_by(callee, file, call) or self._library_result(callee, file, call)

    def _library_result(self, callee: External, file: File, call: Expr) -> Value | None:
        first = self.value(file, call.parts[1]) if callee.name in _BY_ARGUMENTS and call.parts[1:] else None
        if callee.name == "Object.assign":
            return join([self.value(file, each) for each in call.parts[1:]])
        if callee.name == "Promise.all" and isinstance(first, Instance) and first.of == TUPLE:
            return Instance("Promise", (Instance(TUPLE, tuple(map(self._settled, first.arguments))),))
        if callee.name in _LAZY_COMPONENTS and first is not None:
            loaded = self._settled(self.returned_by(first))
            default = loaded and self.member(loaded, "default", Role.VALUE)
            return default.value if default else None
        signature = self.external_signature(callee)
        if signature is not None and callee.arguments and call.op == Op.CALL and callee.receiver is None:
            return substitute(signature.result, {"T": callee.arguments[0]})
        return super().external_result(callee, file, call)

    def _settled(self, value: Value | None) -> Value | None:
        return join(map(self.awaited, options(value)))

    def find_order(self, symbol: Symbol) -> list[Instance]:
        """In `extends Mixin(Base)`, the class that the project's function makes extends the one that it is given."""
        order, file = super().find_order(symbol), symbol.file
        base = file.exprs[next(iter(symbol.definition.bases), 0)]
        while base.op == Op.CALL and base.parts[1:] and isinstance(self.value(file, base.parts[0]), Functions):
            given = self.value(file, base.parts[1])
            if isinstance(given, Type) and isinstance(given.instance, Instance):
                order = self.linearize([order, self.ancestors(given.instance)])
            base = file.exprs[base.parts[1]]
        return order

    def parameter(self, function: Symbol, place: int) -> Meaning:
        found, parameter = super().parameter(function, place), function.definition.parameters[place]
        if found.value is None and not parameter.type and parameter.default:
            default = self.value(function.file, parameter.default)
            symbol = class_of(default)
            # A function given as a default is meant to be replaced, and `{}` says nothing.
            if isinstance(default, Instance) and (symbol is None or symbol.is_node):
                return Meaning(default, None, True)
        return found

    def expected(self, function: Symbol) -> Value | None:
        """The members of an object literal take their types from the type that is asked of the object."""
        owner = function.owner
        if function.definition.context or owner is None or owner.definition.kind != "object":
            return super().expected(function)
        whole = self._settled(self.expected(owner))
        found = self.member(whole, function.name, Role.VALUE) if whole else None
        return self._as_signature(found.value) if found else None

    def _as_signature(self, value: Value | None) -> Value | None:
        if not isinstance(value, Functions):
            return value
        function = value.symbols[0]
        parameters = tuple([self.type_at(function.file, each.type) for each in function.definition.parameters])
        signature = Signature(parameters, self.result_of(function).value)
        return substitute(signature, self.seen_through(function, value.receiver))

    def unify(self, pattern: Value | None, actual: Value | None, known: Substitution) -> None:
        if isinstance(pattern, Instance) and pattern.of == "Record" and actual and class_of(actual):
            actual = Instance("Record", (None, self.well_known(actual, "@index")))
        super().unify(pattern, actual, known)

    def base_edges(self, symbol: Symbol) -> Iterator[tuple[str, Symbol | str]]:
        """An edge goes to the type that the clause names, even if that is an alias."""
        for label, part, base in self.declared_bases(symbol):
            expr = part.file.exprs[base]
            named = self.meaning(part.file, expr.parts[0] if expr.op == Op.APPLY else base)
            if named.symbol is not None and named.symbol.label == "Class":
                targets: list[Symbol | str] = [named.symbol]
            elif isinstance(named.value, External):
                targets = [named.value.name]
            else:
                targets = [each.of for each in options(self.type_at(part.file, base)) if isinstance(each, Instance)]
            yield from ((label, to) for to in targets if isinstance(to, str) or (to.label == "Class" and to != symbol))

    def overridden(self, method: Symbol) -> Iterator[Symbol]:
        return super().overridden(method) if method.owner and method.owner.label == "Class" else iter(())

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        return method is not other and method.has("static") == other.has("static") and method.name[0] != "#"

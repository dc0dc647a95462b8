"""Python's rules for classes, annotations and calls."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import ClassVar

from codewitness.graph.facts import NAMING_OPS, Binding, Expr, Op, Parameter, Role
from codewitness.languages.python.fixtures import PytestFixtures
from codewitness.languages.python.flow_summary import summarise
from codewitness.languages.python.library import LIBRARY, surely_has
from codewitness.languages.python.literals import is_added_later, literal_entry
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.flow.summary import Summary
from codewitness.resolve.library import Library
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.names import reaching
from codewitness.resolve.values import (
    TUPLE,
    UNKNOWN,
    External,
    Functions,
    Instance,
    Meaning,
    Signature,
    Site,
    Super,
    Type,
    TypeVariable,
    Value,
    bounded,
    class_of,
    instance_of,
    join,
    options,
)

_OPEN_TUPLE = "tuple..."
_WRAPPERS = {f"typing.{name}" for name in ("Final", "ClassVar", "Annotated", "Required", "NotRequired", "ReadOnly")}
_WRAPPERS |= {"dataclasses.InitVar", "sqlalchemy.orm.Mapped"}
_MARKERS = {"object", "typing.Generic", "typing.Protocol", "abc.ABC"}
"""Bases that bring no members."""
_UNTYPED = {"typing.Any", "object", "typing.Final", "typing.ClassVar", "typing.Callable", "type"}
_GENERATORS = ("typing.Generator", "typing.AsyncGenerator")
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "%": "mod", "|": "or", "&": "and", "@": "matmul"}
_OF_FIRST_ARGUMENT = {"typing.cast", "typing.TypeVar", "typing.NewType", "type", "functools.partial", "staticmethod"}
"""Their results depend on the argument itself, which the library's notation cannot say."""
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


class PythonPolicy(PytestFixtures):
    library: ClassVar[Library] = LIBRARY
    string_type: ClassVar[str] = "str"
    root_type: ClassVar[str] = "object"
    root_members: ClassVar[frozenset[str]] = frozenset(
        f"__{name}__"
        for name in "init new init_subclass repr str eq ne hash setattr getattribute delattr reduce subclasses".split()  # noqa: SIM905
    )
    constructor_name: ClassVar[str] = "__init__"
    rest_type: ClassVar[str] = _OPEN_TUPLE

    def prepare(self) -> None:
        super().prepare()
        self._type_parameters: dict[Symbol, tuple[str, ...]] = {}

    def summarise(self, file: File) -> Summary:
        return summarise(file)

    def link_more(self, graph: GraphBuilder, file: File) -> None:
        """`raise Oops` makes an Oops, as `raise Oops()` does."""
        super().link_more(graph, file)
        for index in file.facts.raised:
            raised, expr = self.meaning(file, index), file.exprs[index]
            if expr.op in NAMING_OPS and isinstance(raised.value, Type) and (made := class_of(raised.value)):
                constructors = self.constructors(Instance(made))
                site = Site(constructors.symbols if constructors else (), (made,), inferred=raised.inferred)
                graph.link(file, index, site)

    def type_at(self, file: File, index: int) -> Value | None:
        value = self.meaning(file, index).value
        if isinstance(value, External):
            if value.name == "typing.Self":
                return self.this(file.scope_of(index))
            if value.name in _UNTYPED:
                return None
        return instance_of(value)

    def binding_meaning(self, file: File, binding: Binding, role: int) -> Meaning:
        found = super().binding_meaning(file, binding, role)
        if binding.type and binding.value and file.exprs[binding.type].text in ("Final", "ClassVar"):
            return Meaning(self.value(file, binding.value), found.symbol, True)
        return found

    def subscript(self, file: File, expr: Expr, index: int) -> Meaning:
        generic = self.meaning(file, expr.parts[0])
        value, keys = generic.value, expr.parts[1:]
        if isinstance(value, Type) and not self._is_enum(value):
            return Meaning(bounded(self.apply(generic, tuple([self.type_at(file, key) for key in keys]))))
        if isinstance(value, External) and value.receiver is None:
            return Meaning(bounded(self._outside_generic(value.name, file, keys)))
        if expr.text and isinstance(value, Instance) and value.of == TUPLE:
            return Meaning(self.item(value, int(expr.text)), None, generic.inferred)
        return UNKNOWN if is_added_later(file, expr) else self._entry(file, expr, index, generic)

    def _entry(self, file: File, expr: Expr, index: int, container: Meaning) -> Meaning:
        value, keys = container.value, expr.parts[1:]
        found = super().subscript(file, expr, index)
        is_fixed = expr.text or (keys and file.exprs[keys[0]].op == Op.STRING)
        is_mixed = len(options(found.value)) > 1 and isinstance(value, Instance) and value.of in ("dict", "list")
        if (
            is_fixed
            and is_mixed
            and (container.inferred or file.exprs[expr.parts[0]].op in (Op.MAPPING, Op.COLLECTION))
        ):
            return Meaning(self.value(file, literal_entry(file, expr)), None, True)
        return found

    def _outside_generic(self, name: str, file: File, keys: Sequence[int]) -> Value | None:
        arguments = tuple([self.type_at(file, key) for key in keys])
        if not keys or name == "typing.Literal":
            return Type(self.value(file, keys[0])) if keys else None
        if name in ("typing.Union", "typing.Optional"):
            return Type(join(arguments))
        if name in _WRAPPERS:
            return Type(arguments[0])
        if name == "type":
            return Type(Type(arguments[0]))
        if name == "typing.Callable":
            listed = file.exprs[keys[0]]
            parameters = [self.type_at(file, each) for each in listed.parts] if listed.op == Op.COLLECTION else []
            return Type(Signature(tuple(parameters), arguments[-1]))
        if name == TUPLE and file.exprs[keys[-1]].op == Op.SPECIAL:
            return Type(Instance(_OPEN_TUPLE, arguments[:1]))
        last = name.rpartition(".")[2]
        return (
            External(name, None, arguments)
            if last[:1].isupper() or self.library.has_type(name) or name == TUPLE
            else None
        )

    def _is_enum(self, value: Type) -> bool:
        symbol = class_of(value)
        return symbol is not None and any(str(each.of).startswith("enum.") for each in self.order(symbol)[1:][-2:])

    def _protocol(self, value: Value, *names: str) -> Value | None:
        """What the first of these special methods gives, if the project defines it."""
        if class_of(value) is not None and not isinstance(value, Type):
            for name in names:
                found = self.member(value, name, Role.CALLEE)
                if found is not None and isinstance(found.value, Functions):
                    return self.returned_by(found.value)
        return None

    def indexed(self, container: Value, file: File, keys: Sequence[int]) -> Value | None:
        if isinstance(container, Type):
            return container.instance
        if keys and file.exprs[keys[0]].op == Op.LITERAL and file.exprs[keys[0]].text == "slice":
            return container
        return self._protocol(container, "__getitem__") or super().indexed(container, file, keys)

    def element(self, iterable: Value) -> Value | None:
        if isinstance(iterable, Type):
            return iterable.instance if self._is_enum(iterable) else None
        iterator = self._protocol(iterable, "__iter__", "__aiter__") or iterable
        return self._protocol(iterator, "__next__", "__anext__") or super().element(iterator)

    def item(self, source: Value, place: int) -> Value | None:
        symbol = class_of(source)
        if symbol and symbol.body and self.view(source, "typing.NamedTuple"):
            fields = [each[0].type for each in symbol.body.names.values() if each[0].type]
            return self.type_at(symbol.file, fields[place]) if -len(fields) <= place < len(fields) else None
        return super().item(source, place)

    def operate(self, file: File, expr: Expr) -> Value | None:
        left = self.value(file, expr.parts[0])
        if expr.text == "|" and isinstance(left, Type | External):
            return Type(join([self.type_at(file, part) for part in expr.parts]))
        if isinstance(left, Instance) and isinstance(left.of, str):
            return left if self.library.has_type(left.of) else None
        return left and self._protocol(left, f"__{_OPERATORS.get(expr.text)}__")

    def special(self, file: File, expr: Expr, index: int) -> Meaning:
        if expr.text == "sent":
            generator = self.type_at(file, expr.parts[0])
            if isinstance(generator, Instance) and generator.of in _GENERATORS and len(generator.arguments) > 1:
                return Meaning(generator.arguments[1])
        if expr.text != "with":
            return UNKNOWN
        manager = self.meaning(file, expr.parts[0])
        return Meaning(join([self._entered(each) for each in options(manager.value)]), None, manager.inferred)

    def _entered(self, manager: Value) -> Value | None:
        symbol = class_of(manager)
        if symbol and any(self.class_member(symbol, name, Role.CALLEE) for name in ("__enter__", "__aenter__")):
            return self._protocol(manager, "__enter__", "__aenter__")
        if isinstance(manager, Instance) and self.library.has_type(str(manager.of)) and manager.arguments:
            return self.well_known(manager, "@enter")
        # Outside context managers nearly always give themselves.
        return manager

    def type_parameters(self, symbol: Symbol) -> tuple[str, ...]:
        if symbol.label != "Class" or symbol.definition.type_parameters:
            return symbol.definition.type_parameters
        return self.once(self._type_parameters, symbol, lambda: self._variables_in_bases(symbol), ())

    def _variables_in_bases(self, symbol: Symbol) -> tuple[str, ...]:
        generic = [base for base in self.bases(symbol) if base.arguments]
        listed = [base for base in generic if base.of in _MARKERS] or generic
        names = [each.name for base in listed for each in base.arguments if isinstance(each, TypeVariable)]
        return tuple(dict.fromkeys(names))

    def ancestors(self, instance: Instance) -> list[Instance]:
        return [] if instance.of in _MARKERS else super().ancestors(instance)

    def linearize(self, lines: list[list[Instance]]) -> list[Instance]:
        """C3. Where the bases allow no such order, the first one wins."""
        lines = [line for line in lines if line]
        if len(lines) == 1:
            return lines[0]
        found = []
        while lines:
            later = {each.of for line in lines for each in line[1:]}
            head = next((line[0] for line in lines if line[0].of not in later), lines[0][0])
            found.append(head)
            lines = [rest for line in lines if (rest := [each for each in line if each.of != head.of])]
        return found

    def base_edges(self, symbol: Symbol) -> Iterator[tuple[str, Symbol | str]]:
        for label, base in super().base_edges(symbol) if not self._takes_base(symbol) else ():
            yield label, TUPLE if base == _OPEN_TUPLE else base

    def overridden(self, method: Symbol) -> Iterator[Symbol]:
        return iter(()) if method.owner and self._takes_base(method.owner) else super().overridden(method)

    @staticmethod
    def _takes_base(symbol: Symbol) -> bool:
        """Whether a class's only base is a parameter, whose type bounds the real base without being it."""
        bases, factory = symbol.definition.bases, symbol.scope.holder
        if len(bases) != 1 or factory is None:
            return False
        base = symbol.file.exprs[bases[0]]
        return base.op == Op.NAME and any(each.name == base.text for each in factory.definition.parameters)

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        name = method.name
        is_mangled = name.startswith("__") and not name.endswith("__")
        return name != "__new__" and not is_mangled and other.owner is not None and other.owner is not method.owner

    def member_bindings(self, scope: Scope, bindings: Sequence[Binding], role: int) -> Sequence[Binding]:
        """A method or a declared type settles what an attribute is. Otherwise any assignment may have set it."""
        if len(bindings) == 1:
            return bindings
        file = scope.file
        in_body = reaching([each for each in bindings if each.until])
        if in_body and in_body[-1].definition >= 0 and file.symbols[in_body[-1].definition].label != "Variable":
            return self.with_overloads(file, bindings, in_body)
        declared = [each for each in bindings if each.type]
        return (
            declared[:1] or (in_body + [each for each in bindings if not each.until and each.value])[:8] or bindings[:1]
        )

    def inherited(self, order: Sequence[Instance], name: str, role: int) -> Meaning | None:
        """An assignment in a subclass keeps the type that a base declares, and cannot replace its property."""
        first: Meaning | None = None
        for ancestor in order:
            if isinstance(ancestor.of, str) and surely_has(ancestor.of, name):
                break
            if isinstance(ancestor.of, str) or (body := ancestor.of.body) is None or name not in body.names:
                continue
            found = self.own_member(ancestor.of, name, role)
            if found is None:
                continue
            if not found.inferred:
                is_shadowed = first is not None and isinstance(first.value, Functions | Type)
                return first if is_shadowed else found
            if first is None or first.value is None:
                first = Meaning(found.value, (first or found).symbol, True)
        return first

    def foreign_member(self, instance: Instance, name: str) -> Meaning | None:
        if instance.of == _OPEN_TUPLE:
            instance = Instance(TUPLE)
        return super().foreign_member(instance, name)

    def member(self, receiver: Value, name: str, role: int) -> Meaning | None:
        if name == "__class__":
            return Meaning(Type(receiver))
        found = super().member(receiver, name, role)
        if found is None or found.symbol is None or found.symbol.label != "Variable" or found.symbol.owner is None:
            return found
        if isinstance(receiver, Type) and not name.startswith("_") and self._is_enum(receiver):
            return Meaning(receiver.instance, found.symbol)
        # Python looks `__get__` itself up without asking a descriptor.
        descriptor = class_of(found.value) if isinstance(found.value, Instance) and name != "__get__" else None
        if descriptor and found.value and self.class_member(descriptor, "__get__", Role.CALLEE):
            in_body = found.symbol.scope.names[name][0].until
            return Meaning(self._protocol(found.value, "__get__"), found.symbol, True) if in_body else found
        return found

    def result_of(self, function: Symbol) -> Meaning:
        definition = function.definition
        if definition.yields and not definition.type:
            yielded = join([self.value(function.file, each) for each in definition.yields])
            found = Meaning(Instance("typing.Iterator", (yielded,)), None, True)
        else:
            found = super().result_of(function)
        if "context" in definition.modifiers:
            entered = found.value and self.element(found.value)
            return Meaning(Instance("typing.ContextManager", (entered,)), None, found.inferred)
        return found

    def called_instance(self, instance: Instance) -> Value | None:
        found = self.member(instance, "__call__", Role.CALLEE) if class_of(instance) else None
        return found.value if found and isinstance(found.value, Functions) else self.signature_of(instance)

    def constructors(self, instance: Instance) -> Functions | None:
        found = super().constructors(instance)
        if found is None and isinstance(instance.of, Symbol):
            new = self.class_member(instance.of, "__new__", Role.CALLEE)
            return Functions(new.value.symbols, instance) if new and isinstance(new.value, Functions) else None
        return found

    def implementations(self, callee: Functions, file: File, call: Expr) -> Sequence[Symbol]:
        """Several definitions are in force only where a condition picks among them, so any may run."""
        return [symbol for symbol in callee.symbols if symbol.is_node]

    def passed_parameters(self, function: Symbol, callee: Functions) -> Sequence[Parameter]:
        unbound = callee.receiver is None or (isinstance(callee.receiver, Type) and not function.has("class"))
        return function.definition.parameters[not (unbound or function.has("static")) :]

    def infer(
        self, function: Symbol, callee: Functions, file: File, call: Expr, before: int = 0
    ) -> dict[str, Value | None]:
        known = super().infer(function, callee, file, call, before)
        parameters = function.definition.parameters
        if callee.receiver is not None and parameters and parameters[0].type and not function.has("static"):
            receiver = callee.receiver
            if function.has("class") and not isinstance(receiver, Type):
                receiver = Type(receiver)
            self.unify(self.type_at(function.file, parameters[0].type), receiver, known)
        return known

    def external_result(self, callee: External, file: File, call: Expr) -> Value | None:
        name, arguments = callee.name, call.parts[1:]
        if name == "super":
            receiver = self.this(file.scopes[call.scope])
            of = class_of(self.value(file, arguments[0]) if arguments else receiver)
            return Super(of, receiver if class_of(receiver) else Instance(of)) if of else None
        if arguments and (name in _OF_FIRST_ARGUMENT or name.endswith(".__new__")):
            return self._from_arguments(name, file, arguments)
        if callee.arguments:
            return instance_of(callee)
        if self.external_signature(callee) is None and callee.receiver is None:
            last = name.rpartition(".")[2]
            return Instance(name) if last[:1].isupper() and not last.isupper() else None
        return super().external_result(callee, file, call)

    def _from_arguments(self, name: str, file: File, arguments: Sequence[int]) -> Value | None:
        match name:
            case "typing.cast":
                return self.type_at(file, arguments[0])
            case "typing.TypeVar":
                bounds = [each for each in arguments if file.exprs[each].text == "bound"]
                bound = self.type_at(file, bounds[0]) if bounds else None
                return Type(TypeVariable(file.exprs[arguments[0]].text, bound))
            case "typing.NewType":
                return Type(self.type_at(file, arguments[-1]))
            case "type":
                return Type(self.value(file, arguments[0])) if len(arguments) == 1 else None
            case "functools.partial" | "staticmethod":
                return self.value(file, arguments[0])
        return instance_of(self.value(file, arguments[0]))

    def parameter(self, function: Symbol, place: int) -> Meaning:
        parameter = function.definition.parameters[place]
        if parameter.variadic == "**":
            return Meaning(Instance("dict", (Instance("str"), self.type_at(function.file, parameter.type))))
        if parameter.type or parameter.variadic:
            return super().parameter(function, place)
        if place == 0 and function.owner is not None and not function.has("static"):
            receiver = self.self_type(function.owner)
            return Meaning(
                Type(receiver) if function.has("class") or function.name in _IMPLICIT_CLASS_METHODS else receiver
            )
        if function.definition.context:
            return super().parameter(function, place)
        return self.fixture_value(function, parameter) or self._declared_by_base(function, place)

    def _declared_by_base(self, method: Symbol, place: int) -> Meaning:
        """An override with the same parameters as its base's method takes their types from it."""
        base = next(self.overridden(method), None)
        if base is None:
            return UNKNOWN
        own, inherited = ([each.name for each in symbol.definition.parameters] for symbol in (method, base))
        declared = base.definition.parameters[place].type if own == inherited else 0
        return Meaning(self.type_at(base.file, declared), None, True) if declared else UNKNOWN

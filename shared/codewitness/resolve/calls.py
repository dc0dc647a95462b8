"""What a call is bound to, what it gives, and what its lambdas take: the fourth layer of a policy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import ClassVar

from codewitness.graph.facts import CALLING_OPS, Expr, Op, Parameter, Role
from codewitness.resolve.members import Members
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import (
    UNBOUND,
    UNKNOWN,
    External,
    Functions,
    Instance,
    Meaning,
    Signature,
    Site,
    Substitution,
    Super,
    Type,
    Union,
    Value,
    bounded,
    concrete,
    instance_of,
    is_generic,
    join,
    options,
    substitute,
)


class Calls(Members):
    constructor_name: ClassVar[str] = ""
    """The name under which a class's scope binds its constructors."""
    inherits_constructors: ClassVar[bool] = True
    calling_constructs: ClassVar[bool] = True
    """Whether `T(x)` makes a T. Otherwise it converts x, and is no call."""
    rest_type: ClassVar[str] = ""
    """The collection that holds the arguments of a variadic parameter."""

    def site(self, file: File, index: int) -> Site | None:
        """Binds a CALL or NEW expression. None if it proves to be no call."""
        expr = file.exprs[index]
        callee = self.meaning(file, expr.parts[0])
        if callee.value is None:
            return UNBOUND
        functions: list[Symbol] = []
        classes: list[Symbol] = []
        externals: list[str] = []
        for target in self.callables(callee.value, expr):
            if isinstance(target, Functions):
                functions += self.implementations(target, file, expr)
            elif isinstance(target, External):
                externals.append(target.name)
            elif isinstance(target, Type) and isinstance(made := concrete(target.instance), Instance):
                if expr.op == Op.CALL and not self.calling_constructs:
                    return None
                if isinstance(made.of, str):
                    externals.append(made.of)
                    continue
                classes.append(made.of)
                if constructors := self.constructors(made):
                    functions += self.implementations(constructors, file, expr)
        return Site(tuple(functions), tuple(classes), tuple(externals), callee.inferred)

    def callables(self, callee: Value, call: Expr) -> Sequence[Value]:
        """What runs when a value is called: Functions, a Type to construct, an External or a Signature."""
        if isinstance(callee, (Functions, External)):
            return (callee,)
        found: list[Value] = []
        for option in options(concrete(callee)):
            if isinstance(option, Type) and isinstance(option.instance, Union):
                found += map(Type, option.instance.options)
            elif isinstance(option, Super):
                found += options(self.super_constructors(option))
            elif isinstance(option, Instance):
                found += options(self.called_instance(option))
            else:
                found.append(option)
        return found

    def called_instance(self, instance: Instance) -> Value | None:
        """What runs when an object is called."""
        return self.signature_of(instance)

    def super_constructors(self, receiver: Super) -> Value | None:
        base = next(iter(self.bases(receiver.of)), None)
        if base is None or isinstance(base.of, str):
            return External(str(base.of) if base else "")
        return self.constructors(base) or External("")

    def constructors(self, instance: Instance) -> Functions | None:
        if isinstance(instance.of, str):
            return None
        seek = self.class_member if self.inherits_constructors else self.own_member
        found = seek(instance.of, self.constructor_name, Role.CALLEE)
        return Functions(found.value.symbols, instance) if found and isinstance(found.value, Functions) else None

    def implementations(self, callee: Functions, file: File, call: Expr) -> Sequence[Symbol]:
        """The nodes that a call of these overloads goes to."""
        symbols = callee.symbols
        if len(symbols) == 1:
            return symbols if symbols[0].is_node else ()
        nodes = tuple([symbol for symbol in symbols if symbol.is_node])
        return self.choose(Functions(nodes, callee.receiver), file, call) if len(nodes) > 1 else nodes

    def choose(self, callee: Functions, file: File, call: Expr) -> Sequence[Symbol]:
        """The overload that fits the arguments best; of equals, the first."""
        if len(callee.symbols) == 1:
            return callee.symbols
        fitting = [symbol for symbol in callee.symbols if self.takes_count(symbol, callee, file, call)]
        if len(fitting) > 1:
            return [max(fitting, key=lambda symbol: self._score(symbol, callee, file, call))]
        return fitting or callee.symbols[:1]

    def takes_count(self, function: Symbol, callee: Functions, file: File, call: Expr) -> bool:
        arguments = call.parts[1:]
        if any(file.exprs[argument].op == Op.SPREAD for argument in arguments):
            return True
        given = [parameter for parameter, _ in self.pair_arguments(function, callee, file, call)]
        needed = [each for each in self.passed_parameters(function, callee) if not each.optional and not each.variadic]
        return len(given) == len(arguments) and all(any(each is one for one in given) for each in needed)

    def _score(self, function: Symbol, callee: Functions, file: File, call: Expr) -> tuple[bool, int, bool]:
        scores = [
            self.fit(self.type_at(function.file, parameter.type), self.value(file, argument))
            for parameter, argument in self.pair_arguments(function, callee, file, call)
        ]
        fixed = not any(parameter.variadic for parameter in function.definition.parameters)
        return min(scores, default=0) >= 0, sum(scores), fixed

    def fit(self, wanted: Value | None, given: Value | None) -> int:
        """How well an argument fits a parameter: below 0 not at all, 0 for all we know, then better and better."""
        wanted, given = concrete(wanted), concrete(given)
        if wanted is None or given is None:
            return 0
        if isinstance(wanted, Union):
            return max(self.fit(option, given) for option in wanted.options)
        if isinstance(given, Union):
            return max(self.fit(wanted, option) for option in given.options)
        if isinstance(given, Functions | Signature):
            return 2 if self.signature_of(wanted) else 0 if isinstance(wanted, Instance) and wanted.of else -1
        if not isinstance(wanted, Instance) or not isinstance(given, Instance):
            return int(type(wanted) is type(given))
        line = [ancestor.of for ancestor in self.ancestors(given)]
        if wanted.of in line:
            return max(2, 10 - line.index(wanted.of))
        # Nothing is known of how outside types relate to each other.
        return 0 if isinstance(wanted.of, str) else -1

    def passed_parameters(self, function: Symbol, callee: Functions) -> Sequence[Parameter]:
        """The parameters that a call's arguments fill: without the receiver, where a language lists it."""
        return function.definition.parameters

    def pair_arguments(
        self, function: Symbol, callee: Functions, file: File, call: Expr
    ) -> Iterator[tuple[Parameter, int]]:
        parameters = self.passed_parameters(function, callee)
        place = 0
        for argument in call.parts[1:]:
            expr = file.exprs[argument]
            if expr.op == Op.KEYWORD:
                named = (each for each in parameters if each.name == expr.text or each.variadic == "**")
                if (parameter := next(named, None)) is not None:
                    yield parameter, expr.parts[0]
            elif expr.op == Op.SPREAD:
                place = len(parameters)
            elif place < len(parameters) and parameters[place].variadic != "**":
                yield parameters[place], argument
                place += not parameters[place].variadic

    def call_meaning(self, file: File, expr: Expr, index: int) -> Meaning:
        callee = self.meaning(file, expr.parts[0])
        if callee.value is None:
            return UNKNOWN
        found = [self.call_result(target, file, expr) for target in self.callables(callee.value, expr)]
        inferred = callee.inferred or any(each.inferred for each in found)
        return Meaning(join([each.value for each in found]), None, inferred)

    def call_result(self, target: Value, file: File, call: Expr) -> Meaning:
        if isinstance(target, Functions):
            return self.function_result(target, file, call)
        if isinstance(target, Type):
            return Meaning(bounded(self.constructed(target, file, call)))
        if isinstance(target, External):
            return Meaning(self.external_result(target, file, call))
        return Meaning(target.result) if isinstance(target, Signature) else UNKNOWN

    def declared_overload(self, callee: Functions, file: File, call: Expr) -> Symbol:
        """The definition whose types a call sees."""
        signatures = tuple([each for each in callee.symbols if each.has("overload") or each.has("signature")])
        return self.choose(Functions(signatures, callee.receiver) if signatures else callee, file, call)[0]

    def function_result(self, callee: Functions, file: File, call: Expr) -> Meaning:
        function = self.declared_overload(callee, file, call)
        result = self.result_of(function)
        if not is_generic(result.value):
            return result
        return Meaning(substitute(result.value, self.infer(function, callee, file, call)), None, result.inferred)

    def infer(self, function: Symbol, callee: Functions, file: File, call: Expr, before: int = 0) -> Substitution:
        """What a function's type variables stand for in a call. With `before`, lambdas from there on are left out."""
        known = self.seen_through(function, callee.receiver)
        own = self.type_parameters(function)
        known.update(dict.fromkeys(own))
        known.update(zip(own, callee.arguments, strict=False))
        for parameter, argument in self.pair_arguments(function, callee, file, call):
            if before and argument >= before and file.facts.definitions_in(argument):
                continue
            wanted = self.type_at(function.file, parameter.type)
            if is_generic(wanted):
                self.unify(wanted, self.value(file, argument), known)
        return known

    def constructed(self, target: Type, file: File, call: Expr) -> Value | None:
        """The new instance, with the type arguments that the constructor's arguments reveal."""
        made = target.instance
        if not isinstance(made, Instance) or made.arguments or isinstance(made.of, str):
            return made
        names = self.type_parameters(made.of)
        if not names or (constructors := self.constructors(made)) is None:
            return made
        function = self.declared_overload(constructors, file, call)
        if function.owner is not made.of:
            return made
        known = self.infer(function, constructors, file, call)
        return Instance(made.of, tuple([known.get(name) for name in names]))

    def external_signature(self, callee: External) -> Signature | None:
        if callee.receiver is None:
            found = self.library.declared(callee.name)
        else:
            found = self.library.member(callee.receiver, callee.name.rpartition(self.separator)[2])
        return found if isinstance(found, Signature) else None

    def external_result(self, callee: External, file: File, call: Expr) -> Value | None:
        """What an outside function gives. Unless the library says, it could be anything that it was once handed."""
        if call.op == Op.NEW and callee.arguments:
            return instance_of(callee)
        signature = self.external_signature(callee)
        if signature is None:
            return instance_of(callee) if call.op == Op.NEW else None
        if not is_generic(signature.result):
            return signature.result
        return substitute(signature.result, self._infer_external(signature, file, call))

    def _infer_external(self, signature: Signature, file: File, call: Expr, before: int = 0) -> Substitution:
        known: Substitution = {}
        for wanted, argument in zip(signature.parameters, call.parts[1:], strict=False):
            is_pending = before and argument >= before and file.facts.definitions_in(argument)
            if file.exprs[argument].op != Op.KEYWORD and not is_pending and is_generic(wanted):
                self.unify(wanted, self.value(file, argument), known)
        return known

    def parameter(self, function: Symbol, place: int) -> Meaning:
        """The value of a parameter within its function."""
        parameter = function.definition.parameters[place]
        if parameter.type:
            declared = self.type_at(function.file, parameter.type)
            return Meaning(Instance(self.rest_type, (declared,)) if parameter.variadic else declared)
        expected = self.signature_of(self.expected(function))
        if expected is not None and place < len(expected.parameters) and not parameter.variadic:
            return Meaning(expected.parameters[place], None, True)
        return UNKNOWN

    def expected(self, function: Symbol) -> Value | None:
        """The type that a lambda's surroundings ask of it."""
        file, context = function.file, function.definition.context
        call = file.exprs[context]
        if call.op not in CALLING_OPS:
            return self.type_at(file, context)
        argument = next((each for each in self._plain_arguments(file, call) if self._is(file, each, function)), 0)
        callee = self.value(file, call.parts[0])
        for target in self.callables(callee, call) if callee and argument else ():
            if (found := self.expected_argument(target, file, call, argument)) is not None:
                return found
        return None

    @staticmethod
    def _plain_arguments(file: File, call: Expr) -> list[int]:
        return [file.exprs[each].parts[0] if file.exprs[each].op == Op.KEYWORD else each for each in call.parts[1:]]

    @staticmethod
    def _is(file: File, index: int, function: Symbol) -> bool:
        return any(file.symbols[each] is function for each in file.facts.definitions_in(index))

    def expected_argument(self, target: Value, file: File, call: Expr, argument: int) -> Value | None:
        """The type of the parameter that an argument fills, as far as the receiver and other arguments settle it."""
        callee: Value | None = target
        if isinstance(target, Type) and isinstance(target.instance, Instance):
            callee = self.constructors(target.instance)
        if isinstance(callee, Functions):
            function = self.declared_overload(callee, file, call)
            for parameter, given in self.pair_arguments(function, callee, file, call):
                if given == argument:
                    known = self.infer(function, callee, file, call, before=argument)
                    return substitute(self.type_at(function.file, parameter.type), known)
        signature = self.external_signature(callee) if isinstance(callee, External) else callee
        if isinstance(signature, Signature):
            for wanted, given in zip(signature.parameters, self._plain_arguments(file, call), strict=False):
                if given == argument:
                    return substitute(wanted, self._infer_external(signature, file, call, before=argument))
        return None

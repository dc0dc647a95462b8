"""What a Java call's type variables stand for: learnt from its arguments, its lambdas and the type asked of it."""

from __future__ import annotations

from codewitness.graph.facts import CALLING_OPS, Op
from codewitness.languages.java.hierarchy import VOID, boxed, instances, is_primitive
from codewitness.languages.java.jdk import OBJECT
from codewitness.languages.java.overloads import Choice, JavaOverloads
from codewitness.resolve.catalog import ARRAY, Method
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.nominal import NULL, OUTSIDE, open_names, settled
from codewitness.resolve.values import (
    UNKNOWN,
    Instance,
    Meaning,
    Substitution,
    TypeVariable,
    Value,
)


class JavaInference(JavaOverloads):
    def prepare(self) -> None:
        super().prepare()
        self._places: dict[File, tuple[dict[int, int], dict[Symbol, int]]] = {}
        self._targets: dict[tuple[File, int], Value | None] = {}

    def argument_type(self, file: File, index: int) -> Value | None:
        if file.exprs[index].op in CALLING_OPS and (choice := self.choice(file, index)) is not None:
            result = choice.method.result
            if isinstance(result, Instance) and result.of != ARRAY:
                return result
        return self.value(file, index)

    def result(self, file: File, index: int, choice: Choice) -> Value | None:
        result = choice.method.result
        wanted = open_names(result)
        if not wanted:
            return result
        known: Substitution = {}
        pairs = list(zip(choice.parameters, file.exprs[index].parts[1:], strict=True))
        for parameter, argument in sorted(pairs, key=lambda pair: file.exprs[pair[1]].op == Op.DEFINITION):
            self._learn_from(parameter, file, argument, known)
        if not all(name in known for name in wanted):
            self._learn_from_target(result, self.target(file, index), known)
        return settled(result, known)

    def _learn_from(self, parameter: Value | None, file: File, argument: int, known: Substitution) -> None:
        names, expr = open_names(parameter), file.exprs[argument]
        if expr.op != Op.DEFINITION:
            if names:
                self._learn(parameter, self.value(file, argument), known, widens=True)
        elif not all(name in known for name in names) and (wanted := self.functional_method(parameter)) is not None:
            self._learn_from_function(file.symbols[expr.parts[0]], wanted, known)

    def _learn_from_function(self, function: Symbol, wanted: Method, known: Substitution) -> None:
        file, definition = function.file, function.definition
        for pattern, parameter in zip(wanted.parameters, definition.parameters, strict=False):
            self._learn(pattern, self.type_at(file, parameter.type), known)
        if function.has("reference"):
            self._learn(wanted.result, self._reference_result(function, wanted, known), known)
        elif not all(name in known for name in open_names(wanted.result)):
            self._learn(wanted.result, self.common([self.value(file, each) for each in definition.returns]), known)

    def _reference_result(self, reference: Symbol, wanted: Method, known: Substitution) -> Value | None:
        given = [settled(each, known) for each in wanted.parameters]
        method = self.referenced(reference, wanted._replace(parameters=tuple(given)))
        file, target = reference.file, reference.definition.returns[0]
        if method is None or (reference.has("new") and not open_names(method.result)):
            return self.type_at(file, target) if reference.has("new") else None
        if len(given) == len(method.parameters) + 1 and not reference.has("new"):
            name, holder = file.exprs[target].text, self.type_at(file, file.exprs[target].parts[0])
            self._learn(wanted.parameters[0], holder, known)
            # `Map.Entry::getKey` takes its type arguments from the receiver that it is handed.
            seen = [each for receiver in instances(given.pop(0)) for each in self.methods_of(receiver, name)]
            method = next((each for each in seen if each.origin == method.origin), method)
        own: Substitution = {}
        for parameter, value in zip(method.parameters, given, strict=False):
            self._learn(parameter, value, own)
        return settled(method.result, own)

    def _learn(self, pattern: Value | None, given: Value | None, known: Substitution, *, widens: bool = False) -> None:
        """With `widens`, a variable that is met again becomes what both values have in common."""
        if given in (NULL, VOID) or not instances(given):
            return
        if isinstance(pattern, TypeVariable) and pattern.name.startswith("?"):
            if pattern.name not in known:
                known[pattern.name] = boxed(given)
                self._learn(pattern.bound, given, known)
            elif widens:
                known[pattern.name] = self.common([known[pattern.name], boxed(given)])
        elif isinstance(pattern, Instance) and pattern.arguments and (seen := self.view(given, pattern.of)):
            for part, value in zip(pattern.arguments, seen.arguments, strict=False):
                self._learn(part, value, known)

    def _learn_from_target(self, result: Value | None, target: Value | None, known: Substitution) -> None:
        if isinstance(result, TypeVariable):
            if target not in (OBJECT, OUTSIDE) and not is_primitive(target) and result.bound is None:
                self._learn(result, target, known)
        elif isinstance(target, Instance):
            self._learn(self.view(result, target.of), target, known)

    def _places_in(self, file: File) -> tuple[dict[int, int], dict[Symbol, int]]:
        """The expression that asks a type of each value, and the expression that each lambda is."""
        if file not in self._places:
            askers, functions = self._places[file] = {}, {}
            for index, expr in enumerate(file.exprs):
                if expr.op == Op.DEFINITION:
                    functions[file.symbols[expr.parts[0]]] = index
                    askers.update(dict.fromkeys(file.facts.definitions[expr.parts[0]].returns, index))
                elif expr.op in (Op.CALL, Op.NEW, Op.CAST):
                    askers.update(dict.fromkeys(expr.parts[1:], index))
                elif expr.op == Op.SPECIAL and expr.text in ("as", "common"):
                    askers.update(dict.fromkeys(expr.parts[:1] if expr.text == "as" else expr.parts, index))
        return self._places[file]

    def target(self, file: File, index: int) -> Value | None:
        """The type that an expression's surroundings ask of it."""
        return self.once(self._targets, (file, index), lambda: self._target(file, index), None)

    def _target(self, file: File, index: int) -> Value | None:
        asker = self._places_in(file)[0].get(index, 0)
        expr = file.exprs[asker]
        if expr.op in CALLING_OPS:
            return self._parameter_for(file, asker, index)
        if expr.op == Op.CAST:
            return self.value(file, asker)
        if expr.op == Op.DEFINITION:
            wanted = self.functional_method(self.target(file, asker))
            return wanted.result if wanted else None
        if expr.op == Op.SPECIAL:
            return self.value(file, expr.parts[1]) if expr.text == "as" else self.target(file, asker)
        return None

    def _parameter_for(self, file: File, call: int, argument: int) -> Value | None:
        """The type of the parameter that an argument fills, as far as all that does not depend on it settles it."""
        choice, arguments = self.choice(file, call), file.exprs[call].parts[1:]
        if choice is None:
            return None
        wanted = choice.parameters[arguments.index(argument)]
        names = open_names(wanted)
        if not names:
            return wanted
        known: Substitution = {}
        for parameter, other in zip(choice.parameters, arguments, strict=True):
            if other < argument or (other > argument and self._stands_alone(file, other)):
                self._learn_from(parameter, file, other, known)
        if not all(name in known for name in names):
            self._learn_from_target(choice.method.result, self.target(file, call), known)
        return settled(wanted, known)

    def _stands_alone(self, file: File, index: int) -> bool:
        """Whether an expression has its type whatever is asked of it."""
        expr = file.exprs[index]
        if expr.op in CALLING_OPS and (choice := self.choice(file, index)) is not None:
            has_lambda = any(file.exprs[each].op == Op.DEFINITION for each in expr.parts[1:])
            given = {name for each in choice.parameters for name in open_names(each)} if not has_lambda else set()
            return given.issuperset(open_names(choice.method.result))
        return expr.op != Op.DEFINITION or file.symbols[expr.parts[0]].has("reference")

    def asked_of(self, function: Symbol) -> Method | None:
        """The method that a lambda or method reference implements."""
        index = self._places_in(function.file)[1].get(function)
        return self.functional_method(self.target(function.file, index)) if index else None

    def parameter(self, function: Symbol, place: int) -> Meaning:
        if function.definition.parameters[place].type:
            return super().parameter(function, place)
        wanted = self.asked_of(function)
        return Meaning(wanted.parameters[place], None, True) if wanted and wanted.parameters[place:] else UNKNOWN

"""What a C# call's type variables stand for, and which type an expression's surroundings ask of it."""

from __future__ import annotations

from codewitness.graph.facts import Op
from codewitness.languages.csharp.conversions import is_method, is_task, lambda_at
from codewitness.languages.csharp.dotnet import VOID, instances, is_span, is_tuple
from codewitness.languages.csharp.overloads import Choice, CSharpOverloads
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.nominal import NULL, is_open, open_names, settled
from codewitness.resolve.values import (
    UNKNOWN,
    Instance,
    Meaning,
    Substitution,
    TypeVariable,
    Value,
)

_TASK = "System.Threading.Tasks.Task"
_ASKING_OPS = (Op.CALL, Op.NEW, Op.SUBSCRIPT, Op.CAST)


class CSharpInference(CSharpOverloads):
    def prepare(self) -> None:
        super().prepare()
        self._askers: dict[File, dict[int, int | Symbol]] = {}
        self._lambdas: dict[Symbol, int] = {}
        self._targets: dict[tuple[File, int], Value | None] = {}

    def result(self, file: File, choice: Choice) -> Value | None:
        return self._inferred(choice.method.result, file, choice)

    def _inferred(self, wanted: Value | None, file: File, choice: Choice, asking: int = 0) -> Value | None:
        """A type of the chosen method with its variables settled, by all that does not depend on `asking`."""
        names = open_names(wanted)
        if not names:
            return wanted
        known: Substitution = {}
        functions = []
        for argument, parameter in zip(choice.arguments, choice.parameters, strict=True):
            if argument == asking or not open_names(parameter) or self.takes_any_type(file, argument):
                continue
            if self.invoked(parameter) and (lambda_at(file, argument) or is_method(self.value(file, argument))):
                functions.append((argument, parameter))
            elif not lambda_at(file, argument):
                self._learn(parameter, self.value(file, argument), known)
        for argument, parameter in functions:
            if not known.keys() >= set(names) and (not asking or argument < asking):
                self._learn_from_function(file, argument, parameter, known)
        return settled(wanted, known)

    def _learn_from_function(self, file: File, argument: int, parameter: Value | None, known: Substitution) -> None:
        wanted, function = self.invoked(parameter), lambda_at(file, argument)
        if wanted is None:
            return
        if function is not None:
            for pattern, declared in zip(wanted.parameters, function.definition.parameters, strict=False):
                self._learn(pattern, self.type_at(file, declared.type), known)
            if open_names(wanted.result):
                self._learn(wanted.result, self._lambda_result(function), known)
        elif (method := self.named_method(file, argument, wanted.filled(known))) is not None:
            own: Substitution = {}
            for pattern, given in zip(method.parameters, wanted.filled(known).parameters, strict=True):
                self._learn(pattern, None if open_names(given) else given, own)
            self._learn(wanted.result, settled(method.result, own), known)

    def _lambda_result(self, function: Symbol) -> Value | None:
        given = self.common([self.value(function.file, each) for each in function.definition.returns])
        if not function.has("async"):
            return given
        return Instance(_TASK) if given == VOID or not function.has("value") else Instance(f"{_TASK}`1", (given,))

    def _learn(self, pattern: Value | None, given: Value | None, known: Substitution) -> None:
        if given in (NULL, VOID) or not instances(given):
            return
        if isinstance(pattern, TypeVariable) and is_open(pattern):
            known[pattern.name] = self.common([known.get(pattern.name), given]) or known.get(pattern.name)
        elif isinstance(pattern, Instance) and pattern.arguments:
            seen = self.view(given, pattern.of)
            if seen is None and isinstance(given, Instance) and self._lines_up(pattern, given):
                seen = given
            for part, value in zip(pattern.arguments, seen.arguments if seen else (), strict=False):
                self._learn(part, value, known)

    @staticmethod
    def _lines_up(pattern: Instance, given: Instance) -> bool:
        """Whether two unrelated types have their arguments in common: tuples, tasks, or an array and its span."""
        return is_tuple(given) or (is_task(pattern) and is_task(given)) or is_span(pattern)

    def _askers_in(self, file: File) -> dict[int, int | Symbol]:
        """For each expression, the one that asks a type of it, or the function that returns it."""
        if file not in self._askers:
            askers = self._askers[file] = {}
            for index, expr in enumerate(file.exprs):
                if expr.op == Op.DEFINITION:
                    self._lambdas[file.symbols[expr.parts[0]]] = index
                elif expr.op in _ASKING_OPS or (expr.op == Op.SPECIAL and expr.text in ("=", "as")):
                    askers.update(dict.fromkeys(expr.parts[1:], index))
                elif expr.op in (Op.KEYWORD, Op.COLLECTION, Op.SPECIAL):
                    askers.update(dict.fromkeys(expr.parts, index))
            for symbol in file.symbols:
                askers.update(dict.fromkeys(symbol.definition.returns + symbol.definition.yields, symbol))
        return self._askers[file]

    def target(self, file: File, index: int) -> Value | None:
        """The type that an expression's surroundings ask of it."""
        return self.once(self._targets, (file, index), lambda: self._target(file, index), None)

    def _target(self, file: File, index: int) -> Value | None:
        askers = self._askers_in(file)
        asker = askers.get(index, 0)
        if isinstance(asker, int) and file.exprs[asker].op == Op.KEYWORD:
            asker = askers.get(asker, 0)
        if isinstance(asker, Symbol):
            return self._returned(asker, index)
        expr = file.exprs[asker]
        if expr.op == Op.CAST:
            return self.value(file, asker)
        if expr.op in _ASKING_OPS:
            choice = self.choice(file, asker)
            return choice and self._inferred(choice.parameters[choice.arguments.index(index)], file, choice, index)
        return self._target_within(file, asker, index) if asker else None

    def _target_within(self, file: File, holder: int, index: int) -> Value | None:
        expr = file.exprs[holder]
        if expr.text in ("=", "as"):
            return self.value(file, expr.parts[0])
        whole = self.target(file, holder)
        if expr.text == "common":
            others = [each for each in expr.parts if each != index and not self.takes_any_type(file, each)]
            return whole or self.common([self.value(file, each) for each in others if not lambda_at(file, each)])
        if whole is None:
            return None
        return self.item(whole, expr.parts.index(index)) if expr.text.startswith("(") else self.element(whole)

    def _returned(self, function: Symbol, index: int) -> Value | None:
        if function.has("lambda"):
            wanted = self.invoked(self.target(function.file, self._lambdas.get(function, 0)))
            declared = wanted.result if wanted else None
        else:
            declared = self.type_at(function.file, function.definition.type)
        if declared is not None and index in function.definition.yields:
            return self.element(declared)
        return self.awaited(declared) if declared is not None and function.has("async") else declared

    def parameter(self, function: Symbol, place: int) -> Meaning:
        if function.definition.parameters[place].type:
            return super().parameter(function, place)
        self._askers_in(function.file)
        wanted = self.invoked(self.target(function.file, self._lambdas.get(function, 0)))
        return Meaning(wanted.parameters[place], None, True) if wanted and wanted.parameters[place:] else UNKNOWN

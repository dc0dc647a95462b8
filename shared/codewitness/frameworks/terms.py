"""Follows an expression to where its value was written. The resolver knows a value's type; frameworks need more."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from typing import Final, NamedTuple

from codewitness.graph.facts import CALLING_OPS, Binding, Expr, Op, Role, ScopeKind
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import External, Functions, Instance, Namespace, Type, Value, concrete, options

HOLE: Final = "\0"
"""Stands in a text for a part that is not known."""
_MAX_STEPS = 24
_MAX_PIECES = 64
_FORMAT_FIELD = re.compile(r"%(?:\(\w+\))?[-+0-9.]*[sdvqr]|\{[^{}]*\}")
_FORMATTERS = frozenset({"fmt.Sprintf", "java.lang.String.format"})
_WITH_DEFAULT = frozenset({"os.getenv", "os.environ.get"})
_SAME_TEXT = frozenset({"java.net.URI", "java.net.URI.create", "URL", "str"})


class Term(NamedTuple):
    """An expression of some file."""

    file: File
    at: int
    variable: str = ""
    """Names, for the whole project, the variable through which it was reached."""

    @property
    def expr(self) -> Expr:
        return self.file.exprs[self.at]

    @property
    def op(self) -> int:
        return self.file.exprs[self.at].op

    @property
    def is_call(self) -> bool:
        return self.op in CALLING_OPS

    @property
    def value(self) -> Value | None:
        return self.file.policy.value(self.file, self.at)

    @property
    def symbol(self) -> Symbol | None:
        return self.file.policy.meaning(self.file, self.at).symbol

    def part(self, place: int) -> Term:
        """The unknown expression if there is no such part."""
        parts = self.expr.parts
        return Term(self.file, parts[place] if -len(parts) <= place < len(parts) else 0)

    @property
    def method(self) -> str:
        """The last name of what a call calls."""
        return self.file.callee_name(self.at) if self.is_call else ""

    @property
    def receiver(self) -> Term:
        """What a call's method is called on."""
        callee = self.part(0)
        callee = callee.part(0) if callee.op == Op.APPLY else callee
        return callee.part(0) if callee.op == Op.ATTRIBUTE else Term(self.file, 0)

    @property
    def arguments(self) -> list[Term]:
        """The positional ones."""
        return [Term(self.file, each) for each in self.expr.parts[1:] if self.file.exprs[each].op != Op.KEYWORD]

    def argument(self, place: int | None, *keywords: str) -> Term | None:
        for index in self.expr.parts[1:]:
            expr = self.file.exprs[index]
            if expr.op == Op.KEYWORD and expr.text in keywords:
                return Term(self.file, expr.parts[0])
        given = self.arguments
        return given[place] if place is not None and place < len(given) else None

    def entry(self, name: str) -> Term | None:
        """A property of a JavaScript object literal."""
        literal = self.origin()
        inner = literal.part(0) if literal.op == Op.CAST else literal
        body = inner.file.symbols[inner.expr.parts[0]].body if inner.op == Op.DEFINITION else None
        return Term(inner.file, body.names[name][-1].value) if body and name in body.names else None

    def items(self) -> list[Term]:
        """What a literal collection holds, or else the value itself."""
        found = self.origin()
        return [Term(found.file, each) for each in found.expr.parts] if found.op == Op.COLLECTION else [self]

    def turns(self) -> list[Term]:
        """What the variable of a loop over a literal collection is in turn, or else the value itself."""
        found = self.origin()
        return found.part(0).items() if found.op == Op.ELEMENT else [self]

    def names(self) -> set[str]:
        """The qualified names of the function or class that this is, be it the project's or not."""
        found = {qualified(symbol)} if (symbol := self.symbol) else set()
        for value in options(self.value):
            if isinstance(value, External):
                found.add(value.name)
            elif isinstance(value, Type) and isinstance(value.instance, Instance):
                found.add(qualified(value.instance.of))
        return found

    def callee_names(self) -> set[str]:
        return self.part(0).names() if self.is_call else set()

    def types(self) -> set[str]:
        """The short names of the value's class and of its ancestors."""
        return {
            short(qualified(ancestor.of))
            for value in options(concrete(self.value))
            if isinstance(value, Instance)
            for ancestor in self.file.policy.ancestors(value)
        }

    def function(self) -> Symbol | None:
        """The project's function that this is."""
        value = self.value
        if isinstance(value, Namespace):
            whole = self.file.policy.namespace_member(value, "=", Role.VALUE)
            value = whole.value if whole else None
        return next((each for each in value.symbols if each.is_node), None) if isinstance(value, Functions) else None

    def trail(self) -> Iterator[Term]:
        """This, then each expression that it takes its value from."""
        current: Term | None = self
        for _ in range(_MAX_STEPS):
            if current is None:
                return
            yield current
            source = _source(current)
            current = source and source._replace(variable=source.variable or current.variable)

    def origin(self) -> Term:
        *_, last = self.trail()
        return last

    def text(self) -> str:
        """The string that this is, with a HOLE for each part that only a run would tell."""
        return self.expr.text if self.op == Op.STRING else _Speller().spell(self)


def qualified(of: Symbol | str) -> str:
    return of if isinstance(of, str) else of.file.policy.qualified_name(of)


def short(name: str) -> str:
    """The package and the last name: `flask.Flask`, whichever of its modules that comes from."""
    parts = name.rpartition("/")[2].split(".")
    return f"{parts[0]}.{parts[-1]}"


def calls_in(file: File, names: Container[str] | None = None) -> list[Term]:
    """All calls, or those of a function or method with one of these names."""
    exprs = file.exprs
    return [Term(file, at) for at in file.sites if names is None or exprs[exprs[at].parts[0]].text in names]


def text_of(term: Term | None) -> str:
    return term.text() if term and term.at else ""


def comes_from(term: Term, holder: str) -> bool:
    """Among several outside wildcards, the resolver cannot tell which one brought a name in."""
    name = term.expr.text
    if f"{holder}.{name}" in term.names():
        return True
    imports = term.file.facts.imports
    is_open = any(each.wildcard and term.file.exprs[each.target].text == holder for each in imports)
    return is_open and term.symbol is None and term.names() <= {name, ""}


def _reads_environment(term: Term) -> bool:
    return any(name.startswith("process.env.") for name in term.names())


class _Speller:
    """Puts a string together. It has a budget, since constants made of constants can double at each step."""

    def __init__(self) -> None:
        self._pieces = 0

    def spell(self, term: Term) -> str:
        self._pieces += 1
        if self._pieces > _MAX_PIECES:
            return HOLE
        found = term.origin()
        expr = found.expr
        if expr.op == Op.STRING:
            return expr.text
        if expr.op == Op.TEMPLATE or (expr.op == Op.BINARY and expr.text == "+"):
            return "".join([self.spell(Term(found.file, each)) for each in expr.parts])
        if expr.op == Op.BINARY and expr.text == "%":
            return self._formatted(found.part(0), found.part(1).items())
        if expr.op == Op.EITHER and _reads_environment(found.part(0)):
            return self.spell(found.part(-1))
        return self._called(found) if found.is_call else HOLE

    def _called(self, call: Term) -> str:
        names, given = call.callee_names(), call.arguments
        if given and names & _FORMATTERS:
            return self._formatted(given[0], given[1:])
        if call.method in ("format", "formatted"):
            return self._formatted(call.receiver, given)
        if len(given) == 2 and names & _WITH_DEFAULT:
            return self.spell(given[1])
        return self.spell(given[0]) if len(given) == 1 and names & _SAME_TEXT else HOLE

    def _formatted(self, template: Term, values: list[Term]) -> str:
        remaining = iter(values)

        def fill(field: re.Match[str]) -> str:
            value = next(remaining, None) if len(field[0]) == 2 else None
            return self.spell(value) if value else HOLE

        return _FORMAT_FIELD.sub(fill, self.spell(template))


def _source(term: Term) -> Term | None:
    file, expr = term.file, term.expr
    if expr.op == Op.NAME and (local := _local(term)) is not None:
        return _assigned(*local)
    if expr.op in (Op.NAME, Op.ATTRIBUTE, Op.IMPORTED, Op.IMPORT, Op.SPECIAL):
        if expr.op == Op.SPECIAL and expr.text == "with":
            return term.part(0)
        return _variable(term)
    if expr.op == Op.PARAMETER:
        fixture = term.symbol
        return _result(fixture) if fixture else None
    if expr.op == Op.AWAIT or (expr.op == Op.ITEM and expr.text == "0" and file.language == "go"):
        return term.part(0)
    if expr.op == Op.ITEM and (whole := term.part(0)).op == Op.COLLECTION:
        is_spread = any(file.exprs[each].op == Op.SPREAD for each in whole.expr.parts)
        return None if is_spread else whole.part(int(expr.text))
    if expr.op == Op.CAST and len(expr.parts) == 2:
        return term.part(1)
    return None


def returned(call: Term) -> Term | None:
    """What a call of one of the project's functions gives, where that function has one result."""
    function = call.part(0).function() if call.op == Op.CALL else None
    return _result(function) if function else None


def _result(function: Symbol) -> Term | None:
    results = function.file.policy.result_expressions(function)
    return Term(function.file, results[-1]) if results else None


def _local(term: Term) -> tuple[Scope, list[Binding]] | None:
    """The bindings of a name that a function or block declares."""
    name = term.expr.text
    scope: Scope | None = term.file.scope_of(term.at)
    while scope is not None and scope.parent is not None:
        if scope.kind != ScopeKind.CLASS and name in scope.names:
            bindings = [each for each in scope.names[name] if not each.narrows]
            if bindings:
                earlier = [each for each in bindings if each.position <= term.at]
                # Past a branch that assigns it, a name may hold either value.
                certain = earlier[-1:] if earlier and term.at < earlier[-1].until else earlier
                return scope, certain or bindings
        scope = scope.parent
    return None


def _variable(term: Term) -> Term | None:
    symbol, value = term.symbol, term.value
    if symbol is None and isinstance(value, Namespace):
        # What a CommonJS module puts in place of its exports.
        whole = term.file.policy.namespace_member(value, "=", Role.VALUE)
        symbol = whole.symbol if whole else None
    if symbol is not None and symbol.label == "Variable":
        return _assigned(symbol.scope, symbol.scope.names.get(symbol.name, []))
    bindings = term.file.scope.names.get(term.expr.text) if term.op == Op.NAME and symbol is None else None
    return _assigned(term.file.scope, bindings) if bindings else None


def _assigned(scope: Scope, bindings: list[Binding]) -> Term | None:
    given = [each for each in bindings if each.value]
    if not given or (len(given) > 1 and scope.file.exprs[given[-1].value].op in (Op.STRING, Op.TEMPLATE, Op.BINARY)):
        return None
    return Term(scope.file, given[-1].value, f"{scope_key(scope)}/{given[-1].name}")


def scope_key(scope: Scope) -> str:
    """Names the innermost definition around a scope. No other file can see into an unnamed one, so its line serves."""
    current: Scope | None = scope
    while current is not None and current.symbol is None:
        current = current.parent
    symbol = current.symbol if current else None
    if symbol is None:
        return scope.file.id
    return symbol.id or f"{scope.file.id}@{symbol.definition.start_line}"

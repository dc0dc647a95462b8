"""Follows an expression to where its value was written. The resolver knows a value's type; frameworks need more."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from codewitness.graph.facts import CALLING_OPS, END, Binding, Expr, Op, Role, ScopeKind
from codewitness.graph.url_patterns import HOLE as HOLE
from codewitness.resolve.incremental.signatures import EVERYTHING
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import (
    External,
    Functions,
    Instance,
    Namespace,
    Type,
    Value,
    class_of,
    concrete,
    options,
)

_MAX_STEPS = 40
_MAX_PIECES = 64
_FORMAT_FIELD = re.compile(r"%(?:\(\w+\))?[-+0-9.]*[sdvqr]|\{[^{}]*\}")
_FORMATTERS = frozenset({"fmt.Sprintf", "java.lang.String.format"})
_READS_SETTING = re.compile(r"env|conf|setting|property", re.IGNORECASE)
_JOINERS = re.compile(r"(node:)?(path(/filepath|\.posix)?|posixpath|os\.path)\.(join|Join|resolve)")
_SAME_TEXT = frozenset({"java.net.URI", "java.net.URI.create", "URL", "str", "String"})
_KEEP_TEXT = frozenset({"to_string", "to_owned", "as_str", "into", "toString", "freeze", "strip", "trim"})
_LOOPS = frozenset({"forEach", "map"})
_DJANGO_SETTINGS = "django.conf.settings."


class Term(NamedTuple):
    """An expression of some file."""

    file: File
    at: int
    variable: str = ""
    """Names, for the whole project, the variable through which it was reached."""
    turn: int = -1
    """Which item the variable of a loop over a literal collection stands for. See `in_each_turn`."""

    def beside(self, at: int) -> Term:
        """Another expression of the same file."""
        return Term(self.file, at, "", self.turn)

    @property
    def parts(self) -> list[Term]:
        return [self.beside(each) for each in self.expr.parts]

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
        return self.beside(parts[place] if -len(parts) <= place < len(parts) else 0)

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
        return [each for each in self.parts[1:] if each.op != Op.KEYWORD]

    def argument(self, place: int | None, *keywords: str) -> Term | None:
        for index in self.expr.parts[1:]:
            expr = self.file.exprs[index]
            if expr.op == Op.KEYWORD and expr.text in keywords:
                return self.beside(expr.parts[0])
        given = self.arguments
        return given[place] if place is not None and place < len(given) else None

    def entry(self, name: str) -> Term | None:
        """A property of an object literal, the value for a string key of a mapping, or a field of a Go struct."""
        literal = self.origin()
        if literal.op == Op.MAPPING:
            return next((value for key, value in literal.pairs() if key.op == Op.STRING and key.text() == name), None)
        if literal.op == Op.NEW and literal.file.language == "go":
            return _struct_field(literal, name)
        body = literal._object_body()
        if body is None or name not in body.names:
            return None
        return literal.beside(body.names[name][-1].value)

    def entry_names(self) -> list[str]:
        """The properties of an object literal."""
        body = self.origin()._object_body()
        return list(body.names) if body else []

    def method_entry(self, name: str) -> Symbol | None:
        """A function that an object literal defines under that name."""
        body = self.origin()._object_body()
        index = body.names[name][-1].definition if body and name in body.names else -1
        return (
            body.file.symbols[index] if body and index >= 0 and body.file.symbols[index].label == "Function" else None
        )

    def _object_body(self) -> Scope | None:
        inner = self.part(0) if self.op == Op.CAST else self
        symbol = inner.file.symbols[inner.expr.parts[0]] if inner.op == Op.DEFINITION else None
        return symbol.body if symbol and symbol.label != "Function" else None

    def pairs(self) -> list[tuple[Term, Term]]:
        """The keys and values of a literal mapping."""
        found = self.origin()
        parts = found.parts if found.op == Op.MAPPING else []
        return list(zip(parts[::2], parts[1::2], strict=False))

    def listed(self) -> list[Term] | None:
        """What a literal collection holds. None for any other value."""
        for found in self.trail():
            if found.op == Op.COLLECTION:
                return found.parts
            if found.op == Op.CAST and found.file.language == "go" and found.part(0).op == Op.APPLY:
                return found.parts[1:]
        return None

    def items(self) -> list[Term]:
        """What a literal collection holds, or else the value itself."""
        listed = self.listed()
        return [self] if listed is None else listed

    def turns(self) -> list[Term]:
        """What the variable of a loop over a literal collection is in turn, or else the value itself."""
        found = self.origin()
        return found.part(0).items() if found.op == Op.ELEMENT else [self]

    def flag(self) -> bool | None:
        """None unless this is a literal true or false."""
        found = self.origin()
        spelling = found.part(0).expr.text or found.expr.text if found.op == Op.LITERAL else ""
        return {"true": True, "false": False}.get(spelling)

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

    def type_names(self) -> set[str]:
        """The qualified names of the value's class and of its ancestors."""
        return {
            qualified(ancestor.of)
            for value in options(concrete(self.value))
            if isinstance(value, Instance)
            for ancestor in self.file.policy.ancestors(value)
        }

    def types(self) -> set[str]:
        """The short names of the value's class and of its ancestors."""
        return set(map(short, self.type_names()))

    def function(self) -> Symbol | None:
        """The project's function that this is."""
        value = self.value
        if isinstance(value, Namespace):
            whole = self.file.policy.namespace_member(value, "=", Role.VALUE)
            value = whole.value if whole else None
        return next((each for each in value.symbols if each.is_node), None) if isinstance(value, Functions) else None

    def trail(self) -> Iterator[Term]:
        """This, then each expression that it takes its value from."""
        return _trail(self, iter(range(_MAX_STEPS)))

    def origin(self) -> Term:
        *_, last = self.trail()
        return last

    def text(self) -> str:
        """The string that this is, with a HOLE for each part that only a run would tell."""
        return self.expr.text if self.op == Op.STRING else _Speller().spell(self)

    def template(self) -> str:
        """Like `text`, with `${NAME}` for one of Django's settings, whose value only the join step knows."""
        return _Speller(names_settings=True).spell(self)


def qualified(of: Symbol | str) -> str:
    return of if isinstance(of, str) else of.file.policy.qualified_name(of)


def short(name: str) -> str:
    """The package and the last name: `flask.Flask`, whichever of its modules that comes from."""
    parts = name.rpartition("/")[2].split(".")
    return f"{parts[0]}.{parts[-1]}"


def calls_in(file: File, names: Container[str] | None = None) -> list[Term]:
    """All calls, or those of a function or method with one of these names."""
    exprs = file.exprs
    # Before a file is linked it has no sites.
    calls = file.sites or [at for at, expr in enumerate(exprs) if expr.op in CALLING_OPS]
    named = [at for at in calls if names is None or exprs[exprs[at].parts[0]].text in names]
    # An annotation with arguments, or a conversion, only looks like a call.
    return [Term(file, at) for at in named if file.sites or file.policy.site(file, at) is not None]


def decorators_of(symbol: Symbol) -> list[Term]:
    return [Term(symbol.file, each) for each in symbol.definition.decorators]


def lineage(symbol: Symbol) -> list[Symbol]:
    """A class and its ancestors within the project, the nearest first."""
    return [each.of for each in symbol.file.policy.ancestors(Instance(symbol)) if isinstance(each.of, Symbol)]


def django_setting(term: Term) -> str:
    """The name in `django.conf.settings.NAME`, or ""."""
    if term.op != Op.ATTRIBUTE or not term.expr.text.isupper():
        return ""
    return term.expr.text if _DJANGO_SETTINGS + term.expr.text in term.names() else ""


def in_each_turn(call: Term) -> list[Term]:
    """A call once for each item of the literal collection that its arguments loop over, or else just once."""
    loops, pending = {}, call.parts
    for term in pending:
        found = term.origin()
        if (iterable := _iterated(found)) is not None:
            loops[iterable.at] = iterable
        elif found.file is call.file and found.op not in (Op.DEFINITION, Op.PARAMETER) and len(pending) < _MAX_PIECES:
            pending += found.parts
    items = _looped_items(*loops.values()) if len(loops) == 1 else None
    return [call] if items is None else [call._replace(turn=turn) for turn in range(len(items))]


def _iterated(term: Term) -> Term | None:
    """The collection whose items a loop's variable, or the parameter of a `forEach`, stands for."""
    if term.op == Op.ELEMENT:
        return term.part(0)
    if term.op != Op.PARAMETER or term.expr.parts[1]:
        return None
    call = term.beside(term.file.symbols[term.expr.parts[0]].definition.context)
    return call.receiver if call.method in _LOOPS else None


def _looped_items(iterable: Term) -> list[Term] | None:
    items = iterable._replace(turn=-1).listed()
    return None if items is None or any(each.op == Op.SPREAD for each in items) else items


def _struct_field(literal: Term, name: str) -> Term | None:
    struct = class_of(literal.value)
    fields = list(struct.body.names) if struct and struct.body else []
    return literal.argument(fields.index(name) if name in fields else None, name)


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
    return bool(_READS_SETTING.search(term.file.dotted(term.at))) or any(
        "process.env." in each for each in term.names()
    )


class _Speller:
    """Puts a string together. It has a budget, since constants made of constants can double at each step."""

    def __init__(self, *, names_settings: bool = False) -> None:
        self._pieces = 0
        self._names_settings = names_settings

    def spell(self, term: Term) -> str:
        self._pieces += 1
        if self._pieces > _MAX_PIECES:
            return HOLE
        if self._names_settings and (default := self._unless_configured(term)) is not None:
            return default
        found = term.origin()
        expr = found.expr
        if expr.op == Op.STRING:
            return expr.text
        if expr.op == Op.TEMPLATE or (expr.op == Op.BINARY and expr.text == "+"):
            return "".join(map(self.spell, found.parts))
        if expr.op == Op.BINARY and expr.text == "%":
            return self._formatted(found.part(0), found.part(1).items())
        if expr.op == Op.SPECIAL and expr.text == "format!":
            return self._formatted(found.part(0), found.parts[1:])
        if expr.op == Op.EITHER and _reads_environment(found.part(0)):
            return self.spell(found.part(-1))
        if self._names_settings and (setting := django_setting(found)):
            return f"${{{setting}}}"
        return self._called(found) if found.is_call else HOLE

    def _unless_configured(self, term: Term) -> str | None:
        """The first value of a variable that only a branch replaces, with something that a run would tell."""
        bindings = term.file.scope.names.get(term.expr.text, []) if term.op == Op.NAME and not _local(term) else []
        if len(bindings) < 2 or bindings[0].until != END or any(each.until == END for each in bindings[1:]):
            return None
        first, *others = (term.beside(each.value) for each in bindings)
        return first.text() if first.op == Op.STRING and all(HOLE in self.spell(each) for each in others) else None

    def _called(self, call: Term) -> str:
        names, given = call.callee_names(), call.arguments
        if given and names & _FORMATTERS:
            return self._formatted(given[0], given[1:])
        if call.method in ("format", "formatted"):
            return self._formatted(call.receiver, given)
        if any(map(_JOINERS.fullmatch, names)):
            return re.sub("/+", "/", "/".join(filter(None, map(self.spell, given))))
        if (default := _default_of_setting(call)) is not None:
            return self.spell(default)
        if len(given) == 1 and names & _SAME_TEXT:
            return self.spell(given[0])
        if call.method in ("strip", "lstrip", "rstrip") and len(given) == 1:
            return str(getattr(self.spell(call.receiver), call.method)(self.spell(given[0])))
        if call.method in _KEEP_TEXT and not given:
            return self.spell(call.receiver)
        return self._only_result(call)

    def _only_result(self, call: Term) -> str:
        function = call.part(0).function() if call.op == Op.CALL else None
        results = function.file.policy.result_expressions(function) if function else ()
        return self.spell(Term(function.file, results[0])) if function and len(results) == 1 else HOLE

    def _formatted(self, template: Term, values: list[Term]) -> str:
        remaining = iter(values)

        def fill(field: re.Match[str]) -> str:
            value = next(remaining, None) if len(field[0]) == 2 else None
            return self.spell(value) if value else HOLE

        return _FORMAT_FIELD.sub(fill, self.spell(template))


def _default_of_setting(call: Term) -> Term | None:
    """The second argument of `os.getenv("A", "b")` and its like, or the default of a pydantic field."""
    if call.method == "Field":
        return call.argument(0, "default")
    name = call.argument(0)
    is_reader = _READS_SETTING.search(call.file.dotted(call.at)) or "os.getenv" in call.callee_names()
    if not is_reader or name is None or name.origin().op != Op.STRING or "/" in name.text():
        return None
    default = call.argument(1 if len(call.arguments) == 2 else None, "default")
    return None if default and default.entry_names() else default


def _trail(term: Term, steps: Iterator[int]) -> Iterator[Term]:
    """The steps are shared with the trails of the objects on the way, since `a = a.next` leads back to itself."""
    yield term
    current = term
    for _ in steps:
        source = _source(current) or _part_of_literal(current, steps)
        if source is None:
            return
        current = Term(source.file, source.at, source.variable or current.variable, term.turn)
        yield current


def _part_of_literal(term: Term, steps: Iterator[int]) -> Term | None:
    """A property of a JavaScript object, or a part of the item that a loop has come to."""
    is_property = term.op == Op.ATTRIBUTE and term.file.language in ("javascript", "typescript")
    if not is_property and (term.turn < 0 or term.op not in (Op.ATTRIBUTE, Op.ITEM)):
        return None
    *_, whole = _trail(term.part(0), steps)
    if term.op == Op.ITEM:
        return whole.part(int(term.expr.text)) if whole.op == Op.COLLECTION else None
    found = whole.entry(term.expr.text) if whole.op in (Op.CAST, Op.NEW) and not _source(whole) else None
    return found if found and found.at else None


def _source(term: Term) -> Term | None:
    file, expr = term.file, term.expr
    if term.turn >= 0 and (iterable := _iterated(term)) is not None:
        items = _looped_items(iterable) or []
        return items[term.turn] if term.turn < len(items) else None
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
    return _assigned(term.file.scope, bindings) if bindings else _exported(term)


def _exported(term: Term) -> Term | None:
    """What a JavaScript module exports with no variable of its own, as in `export default make()`."""
    is_member = term.op in (Op.IMPORTED, Op.ATTRIBUTE)
    source = term.part(0) if is_member else term
    module = source.file.policy.locate(source.file, source.expr) if source.op == Op.IMPORT else source.value
    if not isinstance(module, Namespace) or not module.scopes or term.symbol is not None:
        return None
    file = module.scopes[0].file
    bindings = export_bindings(file, term.expr.text if is_member else "default")
    return _assigned(file.scope, bindings) if bindings else None


def export_bindings(file: File, name: str) -> list[Binding] | None:
    """None unless a JavaScript module exports the name. What it exports as a whole counts as its default."""
    exports = file.policy.export_names(file)
    local = exports.get(name) or (exports.get(EVERYTHING) if name == "default" else None)
    return file.scope.names.get(local, []) if local else None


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

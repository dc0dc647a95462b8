"""An expression, with what frameworks ask of it."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct

from codewitness.frameworks.terms.origins import MAY_HAVE_A_SOURCE, trail
from codewitness.frameworks.terms.spelling import Speller
from codewitness.graph.facts import CALLING_OPS, Expr, Op, Role
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import (
    UNBOUND,
    External,
    Functions,
    Instance,
    Namespace,
    Site,
    Type,
    Value,
    class_of,
    concrete,
    options,
)


class Term(Struct, frozen=True):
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

    def elsewhere(self, file: File, at: int, variable: str = "") -> Term:
        return Term(file, at, variable, self.turn)

    def in_turn(self, turn: int) -> Term:
        """The same expression, in that turn of its loop."""
        return Term(self.file, self.at, self.variable, turn)

    @property
    def parts(self) -> list[Term]:
        return [Term(self.file, each, "", self.turn) for each in self.file.exprs[self.at].parts]

    @property
    def expr(self) -> Expr:
        return self.file.exprs[self.at]

    @property
    def op(self) -> int:
        return self.file.exprs[self.at].op

    @property
    def is_call(self) -> bool:
        return self.file.exprs[self.at].op in CALLING_OPS

    @property
    def value(self) -> Value | None:
        return self.file.policy.meaning(self.file, self.at).value

    @property
    def symbol(self) -> Symbol | None:
        return self.file.policy.meaning(self.file, self.at).symbol

    @property
    def scope(self) -> Scope:
        return self.file.scope_of(self.at)

    @property
    def caller_id(self) -> str:
        """The id of the node that holds it."""
        return self.file.caller_id(self.at)

    @property
    def site(self) -> Site:
        """What a call of the file being linked is bound to."""
        return self.file.sites.get(self.at, UNBOUND)

    @property
    def defined(self) -> Symbol:
        """The function or class that a DEFINITION writes in place, or the function whose PARAMETER this is."""
        return self.file.symbols[self.expr.parts[0]]

    @property
    def dotted(self) -> str:
        """As it is written, without arguments: `app.task` for `app.task(bind=True)`."""
        return self.file.dotted(self.at)

    @property
    def head(self) -> Term:
        """What a call calls, or else this itself. A decorator may come with or without parentheses."""
        return self.part(0) if self.is_call else self

    @property
    def last_name(self) -> str:
        """`task` for both `app.task` and `app.task()`."""
        return self.method or self.expr.text

    def part(self, place: int) -> Term:
        """The unknown expression if there is no such part."""
        parts = self.file.exprs[self.at].parts
        return Term(self.file, parts[place] if -len(parts) <= place < len(parts) else 0, "", self.turn)

    @property
    def method(self) -> str:
        """The last name of what a call calls."""
        return self.file.facts.callee_name(self.at) if self.file.exprs[self.at].op in CALLING_OPS else ""

    @property
    def receiver(self) -> Term:
        """What a call's method is called on."""
        exprs = self.file.exprs
        parts = exprs[self.at].parts
        callee = exprs[parts[0] if parts else 0]
        if callee.op == Op.APPLY:
            callee = exprs[callee.parts[0]]
        return Term(self.file, callee.parts[0], "", self.turn) if callee.op == Op.ATTRIBUTE else Term(self.file, 0)

    @property
    def arguments(self) -> list[Term]:
        """The positional ones."""
        exprs = self.file.exprs
        return [Term(self.file, at, "", self.turn) for at in exprs[self.at].parts[1:] if exprs[at].op != Op.KEYWORD]

    def argument(self, place: int | None, *keywords: str) -> Term | None:
        for index in self.expr.parts[1:]:
            expr = self.file.exprs[index]
            if expr.op == Op.KEYWORD and expr.text in keywords:
                return self.beside(expr.parts[0])
        return given[place] if place is not None and place < len(given := self.arguments) else None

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
        symbol = inner.defined if inner.op == Op.DEFINITION else None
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

    def trail(self) -> list[Term]:
        """This, then each expression that it takes its value from."""
        return trail(self)

    def origin(self) -> Term:
        return trail(self)[-1] if self.file.exprs[self.at].op in MAY_HAVE_A_SOURCE else self

    def text(self) -> str:
        """The string that this is, with a HOLE for each part that only a run would tell."""
        return self.expr.text if self.op == Op.STRING else Speller().spell(self)

    def template(self) -> str:
        """Like `text`, with `${NAME}` for one of Django's settings, whose value only the join step knows."""
        return Speller(names_settings=True).spell(self)


def qualified(of: Symbol | str) -> str:
    return of if isinstance(of, str) else of.file.policy.qualified_name(of)


def short(name: str) -> str:
    """The package and the last name: `flask.Flask`, whichever of its modules that comes from."""
    parts = name.rpartition("/")[2].split(".")
    return f"{parts[0]}.{parts[-1]}"


def calls_in(file: File, names: Iterable[str] | None = None) -> list[Term]:
    """All calls, or those of a function or method with one of these names."""
    by_name = file.facts.calls_by_name
    called = by_name.keys() if names is None else by_name.keys() & names
    named = sorted([at for name in called for at in by_name[name]])
    # An annotation with arguments, or a conversion, only looks like a call. Before a file is linked it has no sites.
    if file.sites:
        return [Term(file, at) for at in named if at in file.sites]
    return [Term(file, at) for at in named if file.policy.site(file, at) is not None]


def terms_in(file: File, *ops: int) -> list[Term]:
    """The expressions of these forms, one form after the other."""
    return [Term(file, at) for op in ops for at in file.facts.by_op[op]]


def imports(file: File, *prefixes: str) -> bool:
    """Whether the file imports a module whose name starts so."""
    return any(file.exprs[at].text.startswith(prefixes) for at in file.facts.by_op[Op.IMPORT])


def decorators_of(symbol: Symbol) -> list[Term]:
    return [Term(symbol.file, each) for each in symbol.definition.decorators]


def lineage(symbol: Symbol) -> list[Symbol]:
    """A class and its ancestors within the project, the nearest first."""
    return [each.of for each in symbol.file.policy.ancestors(Instance(symbol)) if isinstance(each.of, Symbol)]


def _struct_field(literal: Term, name: str) -> Term | None:
    struct = class_of(literal.value)
    fields = list(struct.body.names) if struct and struct.body else []
    return literal.argument(fields.index(name) if name in fields else None, name)


def text_of(term: Term | None) -> str:
    return term.text() if term and term.at else ""


def comes_from(term: Term, holder: str) -> bool:
    """Whether a name is imported from `holder`. If that is by a wildcard, any name that is otherwise unknown counts."""
    name = term.expr.text
    if f"{holder}.{name}" in term.names():
        return True
    imports = term.file.facts.imports
    is_open = any(each.wildcard and term.file.exprs[each.target].text == holder for each in imports)
    return is_open and term.symbol is None and term.names() <= {name, ""}

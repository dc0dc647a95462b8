"""How a value was got from a library. The resolver stops at the first call whose result it does not know."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from codewitness.frameworks.terms import Term, binding_scope, returned
from codewitness.graph.facts import CALLING_OPS, NAMING_OPS, Op, ScopeKind
from codewitness.graph.ports import CALL
from codewitness.resolve.model import Symbol, scopes_around
from codewitness.resolve.values import External, Instance, Type, Value, concrete, options

_MAX_STEPS = 12


class Provenance(NamedTuple):
    root: str
    """An outside name. A class stands for its instances too."""
    steps: tuple[str, ...] = ()

    def __str__(self) -> str:
        """As in `pika.BlockingConnection().channel()`."""
        return self.root + "".join(step if step == CALL else f".{step}" for step in self.steps)


def provenance(term: Term, depth: int = 0) -> Provenance | None:
    if not term.at or depth > _MAX_STEPS:
        return None
    if (value := term.value) is not None and (known := _known_as(value)):
        return Provenance(known) if isinstance(known, str) else None
    origin = term.origin()
    expr = origin.expr
    if expr.op in (Op.APPLY, Op.EITHER):
        return provenance(origin.part(0 if expr.op == Op.APPLY else -1), depth + 1)
    is_call = expr.op in CALLING_OPS
    if origin.file.language == "rust" and (inner := _unwrapped(origin)):
        return provenance(inner, depth + 1)
    if is_call and (result := returned(origin)):
        return provenance(result, depth + 1)
    if is_call or expr.op == Op.ATTRIBUTE:
        whole = provenance(origin.part(0), depth + 1)
        return whole and Provenance(whole.root, (*whole.steps, CALL if is_call else expr.text))
    return provenance(origin, depth + 1) if (origin.file, origin.at) != (term.file, term.at) else None


def _unwrapped(term: Term) -> Term | None:
    """In Rust, what `?`, `.await` or `.unwrap()` is applied to."""
    if term.op == Op.SPECIAL and term.expr.text in ("?", "await"):
        return term.part(0)
    return term.receiver if term.method in ("unwrap", "expect") else None


def _known_as(value: Value) -> Symbol | str:
    """The class or outside name that the resolver has for a value, if that says anything."""
    for each in options(concrete(value)):
        named = each.instance if isinstance(each, Type) else each
        if isinstance(named, External) and named.name:
            return named.name
        if isinstance(named, Instance) and named.of not in ("", "tuple", "None", "Promise"):
            return named.of
    return ""


def described(term: Term) -> str:
    """The provenance as text, or else the declared type as it is written."""
    found = provenance(term)
    return str(found) if found else written_type(term)


def written_type(term: Term) -> str:
    """It serves where a wildcard import hides which library a type is from."""
    if term.op not in NAMING_OPS:
        return ""
    name, symbol = term.expr.text, term.symbol
    for scope in scopes_around(symbol.scope if symbol else binding_scope(term)):
        if name in scope.names:
            return next((scope.file.dotted(each.type) for each in scope.names[name] if each.type), "")
    return ""


def calls_behind(term: Term) -> Iterator[Term]:
    """The calls that made a value, from the last to the first: `c()`, `b()`, `a()` for `a().b().c()`."""
    for _ in range(_MAX_STEPS):
        origin = term.origin()
        if origin.is_call:
            yield origin
            term = returned(origin) or origin.receiver
        elif origin.op == Op.ATTRIBUTE:
            term = origin.part(0)
        else:
            return


def named_part(term: Term | None, *names: str) -> Term | None:
    """A named part of a literal: an object, a struct or a dictionary."""
    if term is None:
        return None
    origin = term.origin()
    if origin.is_call:
        return origin.argument(None, *names)
    return next(filter(None, map(origin.entry, names)), None)


def elements(term: Term) -> list[Term]:
    """What a list holds, in whichever way the language writes one, or else the value itself."""
    origin = term.origin()
    if origin.method in ("of", "asList", "singletonList", "singleton", "listOf", "setOf", "arrayOf"):
        return origin.arguments
    return origin.parts if origin.op == Op.SPECIAL and origin.expr.text == "[]" else term.items()


def class_around(term: Term) -> Symbol | None:
    for scope in scopes_around(term.scope):
        if scope.symbol is not None and scope.kind == ScopeKind.CLASS and scope.symbol.is_node:
            return scope.symbol
        if scope.symbol is not None and scope.symbol.owner is not None and scope.symbol.owner.is_node:
            return scope.symbol.owner
    return None


def type_arguments(term: Term) -> list[Term]:
    """Those of a generic type, or of a call."""
    return term.head.parts[1:] if term.head.op == Op.APPLY else []

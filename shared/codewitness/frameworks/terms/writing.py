"""Writes an expression out again, in one notation for all languages. Facts hold no source text."""

from __future__ import annotations

from collections.abc import Iterable

from codewitness.frameworks.terms.term import Term
from codewitness.graph.facts import Op

_LEFT_OUT = "…"
_MAX_DEPTH = 5
_MAX_LENGTH = 200


def written(term: Term, without: Term | None = None) -> str:
    """A call leaves out the argument `without`."""
    if without is not None:
        others = _listed((each for each in term.parts[1:] if each.at != without.at), 1)
        text = _written(term.part(0), 0) + (f"({others})" if others else "")
    else:
        text = _written(term, 0)
    return text if len(text) <= _MAX_LENGTH else text[:_MAX_LENGTH] + _LEFT_OUT


def _listed(terms: Iterable[Term], depth: int) -> str:
    return ", ".join(_written(each, depth) for each in terms)


def _written(term: Term, depth: int) -> str:
    expr, deeper = term.expr, depth + 1
    match expr.op if depth < _MAX_DEPTH else Op.UNKNOWN:
        case Op.NAME | Op.IMPORTED | Op.IMPORT | Op.BUILTIN:
            return expr.text
        case Op.ATTRIBUTE:
            return f"{_written(term.part(0), depth)}.{expr.text}".removeprefix(f"{_LEFT_OUT}.")
        case Op.CALL | Op.NEW:
            return f"{_written(term.part(0), depth)}({_listed(term.parts[1:], deeper)})"
        case Op.APPLY | Op.SUBSCRIPT:
            return f"{_written(term.part(0), depth)}<{_listed(term.parts[1:], deeper)}>"
        case Op.STRING:
            return repr(expr.text)
        case Op.KEYWORD:
            return _option(expr.text, term.part(0), deeper)
        case Op.COLLECTION:
            return f"[{_listed(term.parts, deeper)}]"
        case Op.BINARY | Op.EITHER:
            return f" {expr.text or '|'} ".join(_written(each, deeper) for each in term.parts)
        case Op.CAST | Op.DEFINITION | Op.SPREAD | Op.LITERAL:
            return _literal(term, depth)
    return _LEFT_OUT


def _literal(term: Term, depth: int) -> str:
    """A flag, an object, or a function. Among arguments, a lambda is told by what it returns."""
    if term.op == Op.LITERAL:
        return _LEFT_OUT if term.flag() is None else str(term.flag()).lower()
    if names := term.entry_names():
        return "{" + ", ".join(_option(name, term.entry(name) or term.beside(0), depth + 1) for name in names) + "}"
    if term.op != Op.DEFINITION:
        return _written(term.part(-1), depth + 1)
    function = term.defined
    results = function.definition.returns if depth else ()
    return _written(term.beside(results[0]), depth + 1) if len(results) == 1 else function.name or "<function>"


def _option(name: str, value: Term, depth: int) -> str:
    is_secret = value.op == Op.STRING and any(each in name.lower() for each in ("secret", "key", "pass", "token"))
    return f"{name}={_LEFT_OUT if is_secret else _written(value, depth)}"

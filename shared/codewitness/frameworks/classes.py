"""What a definition says of itself: its ancestors, class attributes, decorators and struct tags."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codewitness.frameworks.terms import Term, decorators_of, lineage, once_per_symbol, short
from codewitness.graph.facts import Op
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Instance


def classes_in(file: File) -> list[Symbol]:
    return [symbol for symbol in file.symbols if symbol.label == "Class" and symbol.is_node]


@once_per_symbol
def outside_bases(symbol: Symbol) -> set[str]:
    """The short names of a class's ancestors outside the project, such as `django.Model`."""
    found = set()
    for base in written_bases(symbol):
        value = base.file.policy.type_at(base.file, base.at)
        name = value.of if isinstance(value, Instance) else base.dotted.strip(":.")
        if isinstance(name, str):
            found.add(short(name.partition("`")[0]))
    return found


def written_bases(symbol: Symbol) -> Iterator[Term]:
    """The bases of a class and of its ancestors, as they are written."""
    for each in lineage(symbol):
        yield from (Term(each.file, base) for base in each.definition.bases + each.definition.interfaces)


def members(symbol: Symbol) -> list[Symbol]:
    """What a class's own body defines."""
    body = symbol.body
    return symbol.file.policy.declared_in(body) if body else []


def member(symbol: Symbol, name: str) -> Symbol | None:
    """A class's own member, wherever it is declared."""
    for scope in symbol.file.policy.member_scopes(symbol):
        for binding in scope.names.get(name, ()):
            if binding.definition >= 0:
                return scope.file.symbols[binding.definition]
    return None


def attributes(symbol: Symbol) -> dict[str, Term]:
    """The values that a class's own body, or an object literal, gives to names."""
    names = symbol.body.names if symbol.body else {}
    return {name: Term(symbol.file, given[0].value) for name, given in names.items() if given[0].value}


def inherited_attribute(symbol: Symbol, name: str) -> Term | None:
    return next((found for each in lineage(symbol) if (found := attributes(each).get(name))), None)


def entries(literal: Term | None) -> dict[str, Term]:
    """What an object literal or a mapping holds, or the named arguments of a call."""
    found = literal.origin() if literal else None
    if found is None:
        return {}
    inner = found.part(0) if found.op == Op.CAST else found
    if inner.op == Op.DEFINITION:
        return attributes(inner.defined)
    if found.is_call:
        return {part.expr.text: part.part(0) for part in found.parts if part.op == Op.KEYWORD}
    return {key.text(): value for key, value in found.pairs()}


def lambda_result(given: Term | None) -> Term | None:
    """What a function that is written in place returns."""
    if given is None or given.op != Op.DEFINITION:
        return None
    results = given.file.policy.result_expressions(given.defined)
    return Term(given.file, results[0]) if results else None


def declared_type(field: Symbol) -> Term:
    bindings = field.scope.names.get(field.name, ())
    return Term(field.file, next((each.type for each in bindings if each.type), field.definition.type))


def decorator(symbol: Symbol, *names: str) -> Term | None:
    """The decorator or annotation with one of these last names."""
    return next((each for each in decorators_of(symbol) if each.last_name in names), None)


def option(call: Term | None, place: int | None, *keywords: str) -> Term | None:
    """An argument of a call. A decorator without parentheses has none."""
    return call.argument(place, *keywords) if call and call.is_call else None


def flag(term: Term | None) -> bool | None:
    return term.flag() if term else None


def struct_tag(field: Symbol, key: str) -> str | None:
    """What the tag of a Go field says under a key."""
    for index in field.definition.decorators:
        if found := re.search(rf'(?<![\w-]){key}:\\?"(.*?)\\?"', field.file.exprs[index].text):
            return found[1]
    return None

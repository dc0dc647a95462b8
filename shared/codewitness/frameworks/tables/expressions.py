"""What the readers ask of an expression: where its value comes from, and which classes it stands for."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.frameworks import classes
from codewitness.frameworks.terms import HOLE, Term, binding_scope, django_setting, lineage, returned
from codewitness.graph.facts import Op
from codewitness.resolve.model import Symbol
from codewitness.resolve.values import External, Instance, Super, Type, Value, concrete, instance_of, options

_MAX_LINKS = 32
_WRAPPERS = frozenset({Op.ATTRIBUTE, Op.ELEMENT, Op.SUBSCRIPT, Op.ITEM, Op.AWAIT, Op.EITHER, Op.COLLECTION, Op.SPREAD})


def before(term: Term) -> Term | None:
    """What a call is made on, what a variable was set to, or what a value is taken out of."""
    if term.is_call:
        found = term.receiver
    elif len(trail := term.trail()) > 1:
        found = trail[1]
    else:
        found = term.part(0) if term.op in _WRAPPERS else Term(term.file, 0)
    return found if found.at else None


def chain(term: Term) -> list[Term]:
    """A term and all that comes before it."""
    found = [term]
    while len(found) < _MAX_LINKS and (earlier := before(found[-1])):
        found.append(earlier)
    return found


def start_of(call: Term) -> Term:
    """The first call of a chain."""
    while call.receiver.is_call:
        call = call.receiver
    return call


def is_chosen(term: Term, depth: int = 4) -> bool:
    """Whether a run picks the value: by a condition, a setting, or one of several assignments or `return`s."""
    trail = term.trail()
    origin = trail[-1]
    if origin.op == Op.EITHER or django_setting(origin) or not depth or any(map(is_assigned_twice, trail)):
        return True
    function = origin.part(0).function() if origin.op == Op.CALL else None
    if function is None:
        # Text that a library's function gives is only a default, as in `getattr(settings, "MODEL", "shop.Order")`.
        return origin.is_call and HOLE not in origin.text()
    results = function.file.policy.result_expressions(function)
    return len(results) != 1 or is_chosen(Term(function.file, results[0]), depth - 1)


def is_assigned_twice(name: Term) -> bool:
    if (symbol := name.symbol) and symbol.label == "Variable":
        bindings = symbol.scope.names.get(symbol.name, [])
    elif scope := binding_scope(name):
        bindings = scope.names[name.expr.text]
    else:
        return False
    return sum(1 for each in bindings if each.value and not each.narrows) > 1


def is_call_of(call: Term, *packages: str) -> bool:
    """Whether what is called comes from one of these packages."""
    return any(name.startswith(packages) for name in call.callee_names())


def is_made_by(value: Term, *packages: str) -> bool:
    """Whether a value, or any that comes before it, has a type or a maker from one of these packages."""
    return any(name.startswith(packages) for link in chain(value) for name in link.types() | link.callee_names())


def holder_of(term: Term) -> Symbol | None:
    """The function or class in whose body it stands."""
    return term.scope.holder


def class_around(term: Term) -> Symbol | None:
    """The class in whose body or method it stands."""
    holder = holder_of(term)
    return holder and (holder if holder.label == "Class" else holder.owner)


def classes_of(value: Value | None, holders: frozenset[str] | None = None) -> Iterator[Symbol]:
    """The project's classes that a value is, is an instance of, or holds. `holders` limits the generic types."""
    for each in options(concrete(value)):
        if isinstance(each, Type):
            yield from classes_of(each.instance, holders)
        elif isinstance(each, External) and each.arguments:
            yield from classes_of(instance_of(each), holders)
        elif isinstance(each, Super):
            yield each.of
        elif isinstance(each, Instance):
            yield from _classes_in(each, holders)


def own_classes(value: Value | None) -> list[Symbol]:
    """The project's classes that a value is or is an instance of, without those that it holds."""
    return list(classes_of(value, frozenset()))


def _classes_in(instance: Instance, holders: frozenset[str] | None) -> Iterator[Symbol]:
    if isinstance(instance.of, Symbol):
        yield instance.of
        for base in instance.of.file.policy.ancestors(instance) if holders else ():
            if isinstance(base.of, str):
                yield from _classes_in(base, holders)
    elif holders is None or last_name(instance.of) in holders:
        for argument in instance.arguments if holders is None else instance.arguments[:1]:
            yield from classes_of(argument, holders)


def properties(given: Term, depth: int = 3) -> dict[str, Term]:
    """What an object literal holds, with what is spread into it. The name HOLE stands for all that is not known."""
    literal = (classes.lambda_result(given) or returned(given) or given).origin()
    inner = literal.part(0) if literal.op == Op.CAST else literal
    if inner.op != Op.DEFINITION or not depth:
        return {HOLE: Term(given.file, 0)}
    found: dict[str, Term] = {}
    for spread in inner.defined.definition.bases:
        found |= properties(inner.beside(spread).part(0), depth - 1)
    return found | classes.entries(literal)


def all_members(symbol: Symbol) -> list[Symbol]:
    """Of a class and of its ancestors."""
    return [member for each in lineage(symbol) for member in classes.members(each)]


def inherited_member(symbol: Symbol, name: str) -> Symbol | None:
    """That of the class itself, or else of the nearest ancestor that has one."""
    return next((found for each in lineage(symbol) if (found := classes.member(each, name))), None)


def last_name(name: str) -> str:
    """Without the number of type parameters that C# appends."""
    return name.partition("`")[0].rpartition(".")[2]

"""Which types satisfy which interfaces. Go declares neither, so method sets are compared."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from codewitness.languages.go.library import WELL_KNOWN_INTERFACES, is_interface, method_names
from codewitness.languages.go.type_syntax import SLICE
from codewitness.resolve.model import Symbol
from codewitness.resolve.values import Instance, Signature, Substitution, TypeVariable, Value, substitute

if TYPE_CHECKING:
    from codewitness.languages.go.policy import GoPolicy
    from codewitness.resolve.builder import GraphBuilder


class Method(NamedTuple):
    signature: Value | None
    symbols: tuple[Symbol, ...] = ()
    """Its twins for each platform. None are known of an outside type's method."""


class MethodSet(NamedTuple):
    methods: dict[str, Method]
    opaque: frozenset[str] = frozenset()
    """The embedded outside types whose methods are not known."""


def link_interfaces(policy: GoPolicy, graph: GraphBuilder) -> None:
    types = [
        symbol
        for file in policy.files.values()
        for symbol in file.symbols
        if symbol.is_node and symbol.label == "Class" and symbol.definition.kind != "alias"
    ]
    sets = {symbol: _method_set(policy, policy.order(symbol)) for symbol in types}
    having: dict[str, list[Symbol]] = defaultdict(list)
    for symbol in types:
        if not policy.is_interface(symbol):
            for name in sets[symbol].methods:
                having[name].append(symbol)
    builds = policy.packages.builds
    for interface, wanted in _interfaces(policy, sets):
        for symbol in min((having[name] for name in wanted.methods), key=len, default=[]):
            if not _satisfies(sets[symbol], wanted):
                continue
            if isinstance(interface, str):
                graph.edge("IMPLEMENTS", symbol.id, graph.external(symbol.file, interface))
            elif builds[symbol.file] & builds[interface.file]:
                graph.edge("IMPLEMENTS", symbol.id, interface.id)
                _link_methods(graph, sets[symbol], wanted)


def _interfaces(policy: GoPolicy, sets: dict[Symbol, MethodSet]) -> Iterator[tuple[Symbol | str, MethodSet]]:
    """The project's interfaces, and the well-known ones of the packages that it imports."""
    for symbol, wanted in sets.items():
        parts = [each.of for each in policy.order(symbol) if isinstance(each.of, Symbol)]
        if policy.is_interface(symbol) and not any(part.has("constraint") for part in parts):
            yield symbol, wanted
    for name in WELL_KNOWN_INTERFACES:
        if name == "error" or name.rpartition(".")[0] in policy.import_paths:
            yield name, _method_set(policy, [Instance(name)])


def _method_set(policy: GoPolicy, order: list[Instance]) -> MethodSet:
    """The methods of a pointer to a type, with those that embedding promotes and no field hides."""
    methods: dict[str, Method] = {}
    taken: set[str] = set()
    opaque = set()
    for ancestor in order:
        if (outside := _outside_source(policy, ancestor)) is not None:
            names = method_names(str(outside.of))
            if names is None:
                opaque.add(str(outside.of))
            for name in [name for name in names or () if name not in taken]:
                methods[name] = Method(policy.library.member(outside, name))
                taken.add(name)
        for name in [name for scope in policy.member_scopes(ancestor.of) for name in scope.names]:
            if name not in taken and (symbols := policy.methods(ancestor.of, name)):
                # A name in lower case belongs to its package.
                key = name if name[:1].isupper() else f"{symbols[0].file.folder}/{name}"
                methods[key] = Method(_signature(policy, symbols[0], ancestor), tuple(symbols))
            taken.add(name)
    return MethodSet(methods, frozenset(opaque))


def _outside_source(policy: GoPolicy, ancestor: Instance) -> Instance | None:
    """The outside type whose methods a type has: itself, or the interface that it gives a new name."""
    if isinstance(ancestor.of, str):
        return ancestor
    shape = policy.underlying(ancestor)
    return shape if isinstance(shape, Instance) and isinstance(shape.of, str) and is_interface(shape.of) else None


def _signature(policy: GoPolicy, method: Symbol, receiver: Instance) -> Value | None:
    parameters = []
    for parameter in method.definition.parameters:
        declared = policy.type_at(method.file, parameter.type)
        parameters.append(Instance(SLICE, (declared,)) if parameter.variadic else declared)
    signature = Signature(tuple(parameters), policy.result_of(method).value)
    return substitute(signature, policy.seen_through(method, receiver)) if receiver.arguments else signature


def _satisfies(own: MethodSet, wanted: MethodSet) -> bool:
    # An unknown embedded interface asks for more methods. The type must have room for them, and must match on
    # something more telling than standard methods such as Read.
    if unknown := wanted.opaque - own.opaque:
        has_room = own.opaque or len(own.methods) >= len(wanted.methods) + len(unknown)
        if not has_room or not any(method.symbols for method in wanted.methods.values()):
            return False
    known: Substitution = {}
    return all(
        name in own.methods and _is_same(method.signature, own.methods[name].signature, known)
        for name, method in wanted.methods.items()
    )


def _is_same(wanted: Value | None, given: Value | None, known: Substitution) -> bool:
    """Whether two types are identical, once the interface's type parameters are filled in."""
    if isinstance(wanted, TypeVariable):
        before = known.setdefault(wanted.name, given)
        if isinstance(before, TypeVariable) and isinstance(given, TypeVariable):
            return before.name == given.name
        return before == given
    if isinstance(wanted, Signature) and isinstance(given, Signature):
        left, right = (wanted.result, *wanted.parameters), (given.result, *given.parameters)
    elif isinstance(wanted, Instance) and isinstance(given, Instance):
        if wanted.of != given.of:
            return all(isinstance(of, Symbol) and not of.name for of in (wanted.of, given.of))
        left, right = wanted.arguments, given.arguments
    else:
        return wanted is None and given is None
    return len(left) == len(right) and all(_is_same(one, other, known) for one, other in zip(left, right, strict=True))


def _link_methods(graph: GraphBuilder, own: MethodSet, wanted: MethodSet) -> None:
    for name, method in wanted.methods.items():
        for declared in method.symbols:
            for implementation in own.methods[name].symbols:
                if implementation is not declared:
                    graph.edge("OVERRIDES", implementation.id, declared.id)

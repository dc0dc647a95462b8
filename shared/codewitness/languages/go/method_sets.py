"""The methods of each type, in a form that can be compared without reading the type's file."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import msgspec

from codewitness.languages.go.library import WELL_KNOWN_INTERFACES, is_interface, method_names
from codewitness.languages.go.type_syntax import SLICE
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Instance, Signature, TypeVariable, Value, substitute

if TYPE_CHECKING:
    from codewitness.languages.go.policy import GoPolicy

_WELL_KNOWN_PACKAGES = {name.rpartition(".")[0] for name in WELL_KNOWN_INTERFACES}


class Shape(msgspec.Struct, array_like=True, gc=False):
    """A type. A function's parts are its result and its parameters."""

    form: Literal["unknown", "variable", "function", "named", "unnamed", "other"]
    name: str = ""
    parts: tuple[Shape, ...] = ()


class Method(msgspec.Struct, array_like=True, gc=False):
    signature: Shape
    ids: list[str] = []
    """Of its twins for each platform. None are known of an outside type's method."""


class MethodSet(msgspec.Struct, array_like=True, gc=False):
    methods: dict[str, Method]
    opaque: list[str]
    """The embedded outside types whose methods are not known."""


class FileTypes(msgspec.Struct, array_like=True, gc=False):
    concrete: dict[str, MethodSet]
    interfaces: dict[str, MethodSet]
    """Both by id."""
    builds: str
    """The mask, in hexadecimal, as it is too long for a number."""
    imports: list[str]
    """Of packages with well-known interfaces."""


def encode_types(policy: GoPolicy, file: File) -> bytes:
    imports = [module.text for module in file.outline.modules if module.text in _WELL_KNOWN_PACKAGES]
    types = FileTypes({}, {}, f"{policy.packages.builds[file]:x}", imports)
    for symbol in file.symbols:
        if not symbol.is_node or symbol.label != "Class" or symbol.definition.kind == "alias":
            continue
        order = policy.order(symbol)
        if not (found := method_set(policy, order)).methods:
            continue
        if not policy.is_interface(symbol):
            types.concrete[symbol.id] = found
        elif not any(isinstance(each.of, Symbol) and each.of.has("constraint") for each in order):
            types.interfaces[symbol.id] = found
    return msgspec.msgpack.encode(types) if types.concrete or types.interfaces or imports else b""


def method_set(policy: GoPolicy, order: list[Instance]) -> MethodSet:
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
                methods[name] = Method(_shape(policy.library.member(outside, name)))
                taken.add(name)
        for name in [name for scope in policy.member_scopes(ancestor.of) for name in scope.names]:
            if name not in taken and (symbols := policy.methods(ancestor.of, name)):
                # A name in lower case belongs to its package.
                key = name if name[:1].isupper() else f"{symbols[0].file.folder}/{name}"
                methods[key] = Method(_shape(_signature(policy, symbols[0], ancestor)), [each.id for each in symbols])
            taken.add(name)
    return MethodSet(methods, sorted(opaque))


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


def _shape(value: Value | None) -> Shape:
    if isinstance(value, TypeVariable):
        return Shape("variable", value.name)
    if isinstance(value, Signature):
        return Shape("function", "", tuple(map(_shape, (value.result, *value.parameters))))
    if not isinstance(value, Instance):
        return Shape("unknown" if value is None else "other")
    if isinstance(value.of, Symbol) and not value.of.name:
        return Shape("unnamed")
    return Shape("named", value.of if isinstance(value.of, str) else value.of.id, tuple(map(_shape, value.arguments)))

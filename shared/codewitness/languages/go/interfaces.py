"""Which types satisfy which interfaces. Go declares neither, so method sets are compared."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import msgspec

from codewitness.languages.go.library import WELL_KNOWN_INTERFACES
from codewitness.languages.go.method_sets import FileTypes, MethodSet, Shape, method_set
from codewitness.resolve.values import Instance

if TYPE_CHECKING:
    from codewitness.languages.go.policy import GoPolicy
    from codewitness.resolve.builder import GraphBuilder


def link_interfaces(policy: GoPolicy, graph: GraphBuilder, encoded: Mapping[str, bytes]) -> None:
    decode = msgspec.msgpack.Decoder(FileTypes).decode
    files = {path: decode(data) for path, data in encoded.items()}
    having: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for path, types in files.items():
        for type_id, own in types.concrete.items():
            for name in own.methods:
                having[name].append((path, type_id))

    def satisfying(wanted: MethodSet) -> Iterator[tuple[str, str]]:
        fewest = min((having[name] for name in wanted.methods), key=len, default=[])
        return ((path, type_id) for path, type_id in fewest if _satisfies(files[path].concrete[type_id], wanted))

    for types in files.values():
        for interface, wanted in types.interfaces.items():
            for path, type_id in satisfying(wanted):
                if int(files[path].builds, 16) & int(types.builds, 16):
                    graph.edge("IMPLEMENTS", type_id, interface)
                    _link_methods(graph, files[path].concrete[type_id], wanted)
    imported = {package for types in files.values() for package in types.imports}
    for name in WELL_KNOWN_INTERFACES:
        if name == "error" or name.rpartition(".")[0] in imported:
            for path, type_id in satisfying(method_set(policy, [Instance(name)])):
                graph.edge("IMPLEMENTS", type_id, graph.external(policy.files[path], name))


def _satisfies(own: MethodSet, wanted: MethodSet) -> bool:
    if not wanted.methods.keys() <= own.methods.keys():
        return False
    # An unknown embedded interface asks for more methods. The type must have room for them, and must match on
    # something more telling than standard methods such as Read.
    if unknown := set(wanted.opaque).difference(own.opaque):
        has_room = own.opaque or len(own.methods) >= len(wanted.methods) + len(unknown)
        if not has_room or not any(method.ids for method in wanted.methods.values()):
            return False
    known: dict[str, Shape] = {}
    return all(_is_same(each.signature, own.methods[name].signature, known) for name, each in wanted.methods.items())


def _is_same(wanted: Shape, given: Shape, known: dict[str, Shape]) -> bool:
    """Whether two types are identical, once the interface's type parameters are filled in."""
    if wanted.form == "variable":
        return known.setdefault(wanted.name, given) == given
    if wanted.form == "other" or (wanted.form, wanted.name) != (given.form, given.name):
        return False
    pairs = zip(wanted.parts, given.parts, strict=True)
    return len(wanted.parts) == len(given.parts) and all(_is_same(one, other, known) for one, other in pairs)


def _link_methods(graph: GraphBuilder, own: MethodSet, wanted: MethodSet) -> None:
    for name, method in wanted.methods.items():
        for declared in method.ids:
            for implementation in own.methods[name].ids:
                if implementation != declared:
                    graph.edge("OVERRIDES", implementation, declared)

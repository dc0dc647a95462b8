"""A file's side of the library ports: the names that it offers, with what they return and inherit."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from codewitness.frameworks.outside.packages import specifiers
from codewitness.frameworks.outside.uses import is_standard, uses_in
from codewitness.frameworks.terms import SCRIPTS
from codewitness.graph.facts import Role
from codewitness.graph.links import libraries
from codewitness.graph.ports import CALL, FileSymbols
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import (
    External,
    Functions,
    Instance,
    Meaning,
    Namespace,
    Type,
    Value,
    concrete,
    options,
)

_WRAPPERS = re.compile(r"Promise|.*(Result|Task`1|Coroutine|Awaitable|Box|Arc)")
"""Types whose first argument is what the caller goes on with."""
_EXTENDED = re.compile(r"\(\s*this\s+(?:\w+\.)*(\w+)")


class Finding(Struct, array_like=True):
    path: str
    encoded: bytes
    modules: list[str]
    imported: list[str]


def find(graph: GraphBuilder, file: File) -> Iterator[Finding]:
    if file.language in libraries.ECOSYSTEMS:
        found = _symbols_of(file)
        modules = found.modules if libraries.ECOSYSTEMS[file.language] in ("pypi", "maven", "nuget") else []
        if file.language == "python":
            modules = [name.partition(".")[0] for name in modules]
        imported = {use.root for use in found.uses if use.relationship == "IMPORTS"}
        yield Finding(file.path, libraries.encode(found), modules, sorted(imported))


def join(graph: GraphBuilder, findings: list[Finding]) -> None:
    graph.ports = replace(
        graph.ports,
        modules=sorted({name for each in findings for name in each.modules}),
        imported={name: each.path for each in reversed(findings) for name in each.imported},
        symbols={each.path: each.encoded for each in findings},
    )


def _symbols_of(file: File) -> FileSymbols:
    found = FileSymbols(file.language)
    found.uses = uses_in(file)
    for imported in file.facts.imports:
        if imported.wildcard:
            source = file.policy.value(file, imported.target)
            if file.language == "csharp" or not isinstance(source, Namespace):
                found.opened.append(file.exprs[imported.target].text)
            if imported.exported or file.language == "python":
                found.bases.setdefault(file.id, []).extend(_ids(Meaning(source)))
    if not file.policy.is_test_file(file):
        _offer(file, found)
    return found


def _offer(file: File, found: FileSymbols) -> None:
    found.modules = _module_names(file)
    found.members[file.id] = _top_level(file)
    for symbol in file.symbols:
        if not symbol.is_node or (symbol.scope.holder is not None and symbol.owner is None):
            continue
        if symbol.label == "Class":
            ancestors = file.policy.order(symbol)[1:]
            found.bases[symbol.id] = [node for each in ancestors for node in _ids(Meaning(Type(each)))]
            if file.language == "go" and symbol.definition.kind == "interface":
                found.interfaces.append(symbol.id)
        elif result := _result(symbol):
            found.results[symbol.id] = result
        if file.language == "csharp" and (extended := _EXTENDED.search(symbol.definition.signature)):
            found.extensions[symbol.id] = extended[1]
        if symbol.owner is not None and symbol.owner.is_node:
            name = CALL if symbol.definition.kind == "constructor" else symbol.name
            for each in dict.fromkeys((name, symbol.name)):
                _add_member(found, found.members.setdefault(symbol.owner.id, {}).setdefault(each, []), symbol)


def _add_member(found: FileSymbols, namesakes: list[str], symbol: Symbol) -> None:
    """Only some languages have overloads. In the others a namesake is a setter, or another branch's."""
    has_overloads = symbol.file.language in ("java", "csharp", "kotlin", "scala")
    if has_overloads or not namesakes:
        namesakes.append(symbol.id)
    if has_overloads and symbol.label == "Function":
        found.arities[symbol.id] = len(symbol.definition.parameters)


def _module_names(file: File) -> list[str]:
    policy = file.policy
    if file.language in SCRIPTS:
        return specifiers(file)
    if file.language in ("python", "rust"):
        return [policy.module_name(file)]
    tops = (each for each in file.symbols if each.is_node and each.scope.holder is None)
    return sorted({policy.qualified_name(each).rpartition(".")[0] for each in tops if each.owner is None})


def _top_level(file: File) -> dict[str, list[str]]:
    policy = file.policy
    if file.language not in (*SCRIPTS, "python", "rust"):
        tops = (each for each in file.symbols if each.is_node and each.scope.holder is None and each.owner is None)
        return {each.name: [each.id] for each in tops}
    module, found = policy.module(file.scope), {}
    for name in dict.fromkeys([*file.scope.names, *policy.export_names(file)]):
        meanings = (policy.namespace_member(module, name, role) for role in (Role.VALUE, Role.TYPE) if name)
        if ids := next(filter(None, map(_ids, filter(None, meanings))), None):
            found["default" if name == "=" else name] = ids
    return found


def _ids(meaning: Meaning) -> list[str]:
    value = meaning.value
    named = value.instance if isinstance(value, Type) else None
    if isinstance(value, Functions):
        return [each.id for each in value.symbols if each.is_node]
    if isinstance(named, Instance):
        return [f"External:{named.of}" if isinstance(named.of, str) else named.of.id]
    if meaning.symbol is not None and meaning.symbol.is_node:
        return [meaning.symbol.id]
    if isinstance(value, Namespace):
        return [each.id for each in value.files]
    return [f"External:{value.name}"] if isinstance(value, External) and value.name else []


def _result(symbol: Symbol) -> str:
    policy = symbol.file.policy
    if symbol.label == "Function":
        value = policy.result_of(symbol).value
    else:
        meaning = policy.meaning_of(symbol.scope, symbol.scope.names.get(symbol.name, []), Role.VALUE)
        value = meaning.value if meaning else None
    classes = [each for option in options(value) if (each := _class_within(option, symbol.file.language))]
    if len(classes) != 1:
        return ""
    if isinstance(classes[0], Symbol):
        return classes[0].id
    return "" if is_standard(classes[0], symbol.file.language) else f"External:{classes[0]}"


def _class_within(value: Value | None, language: str) -> Symbol | str:
    instance = concrete(value)
    if not isinstance(instance, Instance) or instance.of in ("None", "null", "undefined"):
        return ""
    if isinstance(instance.of, str) and instance.arguments:
        is_first_of_two = language == "go" and instance.of == "tuple"
        if is_first_of_two or _WRAPPERS.fullmatch(instance.of):
            return _class_within(instance.arguments[0], language)
    return instance.of


EXTENSION = Extension(Finding, find, join, joins_in_place=True)

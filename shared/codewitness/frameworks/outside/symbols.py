"""A file's side of the library ports: the names that it offers, and its uses of names from outside."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator

from codewitness.frameworks.outside.packages import specifiers
from codewitness.frameworks.outside.provenance import Provenance, provenance
from codewitness.frameworks.terms import Term
from codewitness.graph.facts import NAMING_OPS, Op, Role
from codewitness.graph.ports import CALL, FileSymbols, Use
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

_STANDARD = {
    "python": re.compile(rf"({'|'.join(sorted(sys.stdlib_module_names))}|str|list|dict|set|bytes|int)\.|\w+$"),
    "go": re.compile(r"[^./]*(/|\.[A-Z]|$)"),
    "rust": re.compile(r"(std|core|alloc)::|[A-Z]|\w+$"),
    "javascript": re.compile(r"[A-Z]|node:|(console|window|document|process|Math)\b"),
    "typescript": re.compile(r"[A-Z]|node:|(console|window|document|process|Math)\b"),
}
_PLATFORM = re.compile(r"(java|javax|kotlin|scala|System)\.|[a-z]+$")
_WRAPPERS = re.compile(r"Promise|.*(Result|Task`1|Coroutine|Awaitable|Box|Arc)")
"""Types whose first argument is what the caller goes on with."""


def symbols_of(file: File) -> FileSymbols:
    found = FileSymbols(file.language)
    standard = _STANDARD.get(file.language, _PLATFORM)
    found.uses = sorted({use for use in _uses(file) if use.relationship == "IMPORTS" or not standard.match(use.root)})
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
        elif result := _result(symbol):
            found.results[symbol.id] = result
        if symbol.owner is not None and symbol.owner.is_node:
            name = CALL if symbol.definition.kind == "constructor" else symbol.name
            for each in {name, symbol.name}:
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
    if file.language in ("javascript", "typescript"):
        return specifiers(file)
    if file.language in ("python", "rust"):
        return [policy.module_name(file)]
    tops = (each for each in file.symbols if each.is_node and each.scope.holder is None)
    return sorted({policy.qualified_name(each).rpartition(".")[0] for each in tops if each.owner is None})


def _top_level(file: File) -> dict[str, list[str]]:
    policy = file.policy
    if file.language not in ("javascript", "typescript", "python", "rust"):
        tops = (each for each in file.symbols if each.is_node and each.scope.holder is None and each.owner is None)
        return {each.name: [each.id] for each in tops}
    module, found = policy.module(file.scope), {}
    for name in dict.fromkeys([*file.scope.names, *policy.export_names(file)]):
        meaning = policy.namespace_member(module, name, Role.VALUE) if name else None
        if meaning and (ids := _ids(meaning)):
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
    return "" if _STANDARD.get(symbol.file.language, _PLATFORM).match(classes[0]) else f"External:{classes[0]}"


def _class_within(value: Value | None, language: str) -> Symbol | str:
    instance = concrete(value)
    if not isinstance(instance, Instance) or instance.of in ("None", "null", "undefined"):
        return ""
    if isinstance(instance.of, str) and instance.arguments:
        is_first_of_two = language == "go" and instance.of == "tuple"
        if is_first_of_two or _WRAPPERS.fullmatch(instance.of):
            return _class_within(instance.arguments[0], language)
    return instance.of


def _uses(file: File) -> Iterator[Use]:
    policy, exprs = file.policy, file.exprs
    for index, site in file.sites.items():
        call = exprs[index]
        if not site.functions and (found := _callee(Term(file, index), site.externals, site.classes)):
            yield Use("CALLS", file.caller_id(index), call.line, *found, len(call.parts) - 1)
    for index, expr in enumerate(exprs):
        if expr.op in NAMING_OPS and expr.role != Role.CALLEE:
            value = policy.value(file, index)
            if isinstance(value, External) and value.name:
                yield Use("REFERENCES", file.caller_id(index), expr.line, value.name)
    for imported in file.facts.imports:
        for target in policy.import_targets(file, imported):
            if target and isinstance(target, str):
                yield Use("IMPORTS", file.id, exprs[imported.target].line, target)
    for symbol in file.symbols:
        if symbol.is_node:
            yield from _inherited(symbol)


def _callee(call: Term, externals: tuple[str, ...], classes: tuple[Symbol, ...]) -> Provenance | None:
    if classes:
        outside = [each.of for each in call.file.policy.order(classes[0]) if isinstance(each.of, str) and each.of]
        return Provenance(outside[0], ("__init__",)) if outside and call.file.language == "python" else None
    if externals and externals[0]:
        return Provenance(externals[0])
    return provenance(call.part(0)) if call.part(0).op in (Op.ATTRIBUTE, Op.APPLY) else None


def _inherited(symbol: Symbol) -> Iterator[Use]:
    policy, line = symbol.file.policy, symbol.definition.start_line
    if symbol.label == "Class":
        for relationship, base in policy.base_edges(symbol):
            if isinstance(base, str) and base:
                yield Use(relationship, symbol.id, line, base)
    elif symbol.definition.kind == "method" and symbol.owner is not None and not any(policy.overridden(symbol)):
        for ancestor in policy.order(symbol.owner):
            if isinstance(ancestor.of, str) and ancestor.of:
                yield Use("OVERRIDES", symbol.id, line, ancestor.of, (symbol.name,), len(symbol.definition.parameters))

"""A file's uses of names from outside the project, any of which may be another project's."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from functools import lru_cache

from codewitness.frameworks.outside.provenance import Provenance, provenance
from codewitness.frameworks.terms import Term, once_per_symbol
from codewitness.graph.facts import Op, Role
from codewitness.graph.ports import Use
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import External, Instance, Site, Super, class_of, concrete

_OF_PYTHON = sys.stdlib_module_names | {"str", "list", "dict", "set", "bytes", "int"}
_STANDARD = {
    "go": re.compile(r"[^./]*(/|\.[A-Z]|$)"),
    "rust": re.compile(r"(std|core|alloc)::|[A-Z]|\w+$"),
    "javascript": re.compile(r"[A-Z]|node:|(console|window|document|process|Math)\b"),
    "typescript": re.compile(r"[A-Z]|node:|(console|window|document|process|Math)\b"),
}
_PLATFORM = re.compile(r"(java|javax|kotlin|scala|System)\.|[a-z]+$")


@lru_cache(maxsize=1 << 14)
def is_standard(name: str, language: str) -> bool:
    if language == "python":
        return name.isidentifier() or name.partition(".")[0] in _OF_PYTHON
    return bool(_STANDARD.get(language, _PLATFORM).match(name))


def uses_in(file: File) -> list[Use]:
    found = {
        *_mentions(file),
        *(use for each in file.symbols if each.is_node for use in _inherited(each)),
    }
    return sorted(
        {use for use in found if not is_standard(use.root, file.language)}.union(_calls(file), _imports(file))
    )


def _imports(file: File) -> Iterator[Use]:
    for imported in file.facts.imports:
        for target in file.policy.import_targets(file, imported):
            if target and isinstance(target, str):
                yield Use("IMPORTS", file.id, file.exprs[imported.target].line, target)


def _calls(file: File) -> Iterator[Use]:
    for index, site in file.sites.items():
        if not site.functions:
            call = file.exprs[index]
            for callee in _callees(file, call.parts[0], site):
                # In C#, a library can add methods to a standard type.
                if file.language == "csharp" or not is_standard(callee.root, file.language):
                    yield Use("CALLS", file.caller_id(index), call.line, *callee, len(call.parts) - 1)


def _callees(file: File, at: int, site: Site) -> list[Provenance]:
    is_python = file.language == "python"
    if site.classes:
        return _members(site.classes[0], "__init__") if is_python else []
    expr, meaning = file.exprs[at], file.policy.meaning(file, at)
    if is_python and isinstance(value := concrete(meaning.value), Instance):
        return _members(value.of, "__call__")
    is_unknown_member = expr.op == Op.ATTRIBUTE and meaning.symbol is None
    receiver = file.policy.meaning(file, expr.parts[0]).value if is_unknown_member else None
    if receiver and (heir := receiver.of if isinstance(receiver, Super) else class_of(receiver)):
        # The resolver cannot tell which of several outside bases has the member.
        return _members(heir, expr.text)
    getter = Term(file, at).origin() if is_python and not is_unknown_member else None
    if getter and getter.method == "getattr" and getter.part(2).op == Op.STRING:
        heir = class_of(getter.part(1).value)
        return _members(heir, getter.part(2).expr.text) if heir else []
    if site.externals and site.externals[0]:
        return [Provenance(site.externals[0])]
    found = provenance(Term(file, at)) if expr.op in (Op.ATTRIBUTE, Op.APPLY) else None
    return [found] if found else []


def _members(of: Symbol | str, name: str) -> list[Provenance]:
    bases = [Provenance(of)] if isinstance(of, str) else _bases_from_libraries(of)
    return [Provenance(base.root, (*base.steps, name)) for base in bases if base.root]


@once_per_symbol
def _bases_from_libraries(of: Symbol) -> list[Provenance]:
    named = [Provenance(each.of) for each in of.file.policy.order(of) if isinstance(each.of, str)]
    return [base for base in named + _computed_bases(of) if not is_standard(base.root, of.file.language)]


def _computed_bases(of: Symbol) -> list[Provenance]:
    """Those that are got from a value, as `request.files.__class__` is."""
    policy = of.file.policy
    unknown = (each for each in of.definition.bases if not isinstance(policy.type_at(of.file, each), Instance))
    found = filter(None, (provenance(Term(of.file, each)) for each in unknown))
    return [Provenance(each.root, (*each.steps, "__class__")) for each in found]


def _mentions(file: File) -> Iterator[Use]:
    policy, written = file.policy, set(file.facts.written)
    for index in file.facts.by_op[Op.NAME] + file.facts.by_op[Op.ATTRIBUTE]:
        expr = file.exprs[index]
        if expr.role == Role.CALLEE:
            continue
        value = policy.meaning(file, index).value
        if isinstance(value, External) and value.name:
            if not is_standard(value.name, file.language):
                yield Use("REFERENCES", file.caller_id(index), expr.line, value.name)
            continue
        is_unknown = value is None and expr.op == Op.ATTRIBUTE and index not in written
        if is_unknown and (owner := provenance(Term(file, expr.parts[0]))):
            yield Use("REFERENCES", file.caller_id(index), expr.line, owner.root, (*owner.steps, expr.text))
    for relationship, listed in (("RAISES", file.facts.raised), ("CATCHES", file.facts.caught)):
        for index in listed:
            if (found := provenance(Term(file, index))) is not None:
                yield Use(relationship, file.caller_id(index), file.exprs[index].line, *found)


def _inherited(symbol: Symbol) -> Iterator[Use]:
    policy, line = symbol.file.policy, symbol.definition.start_line
    if symbol.label == "Class":
        for relationship, base in policy.base_edges(symbol):
            if isinstance(base, str) and base:
                yield Use(relationship, symbol.id, line, base)
        yield from (Use("INHERITS_FROM", symbol.id, line, *base) for base in _computed_bases(symbol))
    elif symbol.definition.kind == "method" and symbol.owner is not None:
        members = _members(symbol.owner, symbol.name)
        if members and not any(policy.overridden(symbol)):
            yield from (Use("OVERRIDES", symbol.id, line, *each, len(symbol.definition.parameters)) for each in members)

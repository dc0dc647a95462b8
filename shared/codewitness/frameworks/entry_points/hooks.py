"""Code that is used without being named: by a library that is handed it, or by the language's own rules."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codewitness.frameworks import classes
from codewitness.frameworks.terms import SCRIPTS
from codewitness.graph.facts import Op, ScopeKind
from codewitness.resolve.model import File, Symbol

_OPTION_CLASSES = frozenset({"Meta", "Media", "Config", "Params"})
_CODE_BEHIND = (".xaml.cs", ".axaml.cs", ".aspx.cs", ".ascx.cs", ".cshtml.cs")
"""Markup that is not kept names their methods."""
_ACCESSOR = re.compile(r"(?:get|set|is)([A-Z])(.*)")


def hooks_in(file: File) -> Iterator[Symbol]:
    if file.language in SCRIPTS:
        yield from _in_objects_handed_over(file)
    for symbol in file.symbols:
        if symbol.is_node and symbol.label != "Variable" and _is_hook(symbol):
            yield symbol


def _is_hook(symbol: Symbol) -> bool:
    language, owner = symbol.file.language, symbol.owner
    if symbol.has("ambient") or symbol.file.path.endswith((".d.ts", ".pyi")):
        return True
    if symbol.label == "Class":
        return _is_used_class(symbol)
    if owner is None:
        # A Ruby method that is defined in a block belongs to whatever runs the block.
        return language == "ruby" and symbol.scope.parent is not None
    if _has_unknown_base(owner):
        return True
    if symbol.has("override") and not any(symbol.file.policy.overridden(symbol)):
        return True
    if symbol.file.path.endswith(_CODE_BEHIND):
        return True
    if language == "go":
        # Even if nothing calls it, it decides which types implement the interface.
        return owner.definition.kind == "interface"
    is_annotation = classes.decorator(owner, "Retention") is not None
    return language == "java" and (is_annotation or _is_accessor(symbol, owner))


def _is_used_class(symbol: Symbol) -> bool:
    language, owner = symbol.file.language, symbol.owner
    if language == "python":
        is_options = owner is not None and (symbol.name in _OPTION_CLASSES or symbol.name.endswith("Meta"))
        return is_options or any(name.endswith("TestCase") for name in classes.outside_bases(symbol))
    # Extension methods are called without the name of what holds them.
    return language != "ruby" and any(each.has("extension") for each in classes.members(symbol))


def _has_unknown_base(owner: Symbol) -> bool:
    """As in `extends mixin(Base)`. In the other languages every base has an edge, which tells as much."""
    if owner.file.language not in ("python", *SCRIPTS) or owner.label != "Class":
        return False
    bases = (base for base in owner.definition.bases if owner.file.dotted(base) != "object")
    return any(owner.file.policy.type_at(owner.file, base) is None for base in bases)


def _is_accessor(method: Symbol, owner: Symbol) -> bool:
    """Serializers, templates and ORMs reach a bean's field through it."""
    found = _ACCESSOR.fullmatch(method.name)
    if found is None or method.has("private"):
        return False
    return bool(owner.definition.decorators or classes.member(owner, found[1].lower() + found[2]))


def _in_objects_handed_over(file: File) -> list[Symbol]:
    """The functions of each object literal, unless a variable holds it and is only used to pick a property."""
    functions = (each for each in file.symbols if each.is_node and each.label == "Function")
    members = [each for each in functions if each.owner and each.owner.definition.kind == "object"]
    kept = _objects_kept_at_hand(file) if members else set()
    return [each for each in members if each.owner not in kept]


def _objects_kept_at_hand(file: File) -> set[Symbol]:
    picked_from = {expr.parts[0] for expr in file.exprs if expr.op == Op.ATTRIBUTE}
    used_whole = {expr.text for at, expr in enumerate(file.exprs) if expr.op == Op.NAME and at not in picked_from}
    kept: set[Symbol] = set()
    for binding in file.facts.bindings:
        is_variable = file.scopes[binding.scope].kind != ScopeKind.CLASS and binding.name.isidentifier()
        if is_variable and not binding.type and binding.name not in used_whole:
            kept.update(file.symbols[each] for each in file.facts.definitions_in(binding.value))
    return kept

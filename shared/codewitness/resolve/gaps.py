"""What the resolver could not make out in a file."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.graph.facts import Op, Role
from codewitness.graph.gaps import Gap
from codewitness.graph.model import UnresolvedCall
from codewitness.resolve.model import File
from codewitness.resolve.values import External, class_of

_CALLS = ("CALLS", "INSTANTIATES")
_BASES = ("INHERITS_FROM", "IMPLEMENTS", "OVERRIDES")
FORWARDERS = ("__getattr__", "__call", "method_missing")
"""A class with one of these may hand an unknown member on to any other object."""


def unresolved_call(file: File, index: int) -> UnresolvedCall:
    call = file.exprs[index]
    callee = file.exprs[call.parts[0]]
    is_member = callee.op == Op.ATTRIBUTE and file.policy.meaning(file, call.parts[0]).symbol is None
    receiver = _class_id(file, callee.parts[0]) if is_member else ""
    return UnresolvedCall(
        file.facts.callee_name(index), file.path, call.line, file.caller_id(index), is_member, receiver
    )


def gaps_in(file: File) -> Iterator[Gap]:
    """All but the calls by name that were left unbound, which a framework may still bind."""
    if damage := file.facts.damage:
        reason = "part of the file could not be parsed"
        yield _naming(Gap("syntax_error", file.path, damage.line, reason, language=file.language), damage.names)
    if names := _members_of_unknown_objects(file):
        reason = "it is read from a value of unknown type"
        yield _naming(Gap("unresolved_uses", file.path, 0, reason, ("REFERENCES",), language=file.language), names)
    yield from _computed_callees(file)
    yield from _unknown_bases(file)


def _naming(gap: Gap, names: dict[str, int]) -> Gap:
    return gap.but(names=tuple(names), lines=tuple(names.values()))


def _class_id(file: File, index: int) -> str:
    policy = file.policy
    symbol = class_of(policy.value(file, index))
    if symbol is None or any(policy.class_member(symbol, name, Role.CALLEE) for name in FORWARDERS):
        return ""
    return symbol.id


def _members_of_unknown_objects(file: File) -> dict[str, int]:
    policy, found = file.policy, dict[str, int]()
    for index in file.facts.by_op[Op.ATTRIBUTE]:
        expr = file.exprs[index]
        is_new_read = expr.role != Role.CALLEE and expr.text not in found
        if is_new_read and policy.value(file, expr.parts[0]) is None and policy.meaning(file, index).symbol is None:
            found[expr.text] = expr.line
    return found


def _computed_callees(file: File) -> Iterator[Gap]:
    """Calls such as `steps[0]()`. They name nothing, so they matter only to what their holder calls."""
    for index, site in file.sites.items():
        if not (site.functions or site.classes or site.externals or file.facts.callee_name(index)):
            reason, line = "it calls a computed value", file.exprs[index].line
            yield Gap("runtime_value", file.path, line, reason, _CALLS, (), file.language, file.caller_id(index))


def _unknown_bases(file: File) -> Iterator[Gap]:
    for symbol in file.symbols:
        if not (symbol.is_node and symbol.label == "Class"):
            continue
        for base in (*symbol.definition.bases, *symbol.definition.interfaces):
            if file.policy.type_at(file, base) is None and not isinstance(file.policy.value(file, base), External):
                line, reason = symbol.definition.start_line, f"a base of `{symbol.name}` is not known"
                names = _names_in(file, base)
                yield Gap("runtime_value", file.path, line, reason, _BASES, names, file.language, symbol.id)


def _names_in(file: File, index: int) -> tuple[str, ...]:
    """The name of a base, or those in the call that makes it, as in `with_logging(Base)`."""
    expr = file.exprs[index]
    if expr.op in (Op.NAME, Op.ATTRIBUTE):
        return (expr.text,)
    if expr.op == Op.CALL:
        return tuple(name for part in expr.parts for name in _names_in(file, part))
    return _names_in(file, expr.parts[0]) if expr.op in (Op.APPLY, Op.SUBSCRIPT) else ()

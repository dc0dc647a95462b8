"""A class that is registered with .NET's container is constructed by it. The registration stands for that call."""

from __future__ import annotations

import re

from codewitness.frameworks.terms import Term, calls_in
from codewitness.graph.facts import Op, Role
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Functions, Instance, class_of

_SERVICE = re.compile(r"(Try)?Add(Keyed)?(Scoped|Singleton|Transient)|AddHostedService")
"""These take a factory or an instance in place of a class to construct."""
_ALWAYS_CONSTRUCTED = frozenset(
    """
    AddHttpClient AddHttpMessageHandler AddDbContext AddDbContextPool AddDbContextFactory AddExceptionHandler AddCheck
    AddScheme AddEndpointFilter ConfigureOptions UseMiddleware UseStartup MapHub AddBehavior AddOpenBehavior Decorate
    """.split()  # noqa: SIM905
)
_RUN_BY_NAME = {"UseMiddleware": ("Invoke", "InvokeAsync"), "UseStartup": ("Configure", "ConfigureServices")}


def link(graph: GraphBuilder, file: File) -> None:
    for call in calls_in(file):
        made = None if call.site.functions else _registered(call)
        if made is not None and made.is_node and made.definition.kind != "interface":
            caller, line = call.caller_id, call.expr.line
            graph.edge("INSTANTIATES", caller, made.id, line, "inferred")
            for function in _entered(made, _RUN_BY_NAME.get(call.method, ())):
                graph.edge("CALLS", caller, function.id, line, "inferred")


def _registered(call: Term) -> Symbol | None:
    """The implementation is the last type that the call names, as a type argument or with `typeof`."""
    is_service = _SERVICE.fullmatch(call.method) is not None
    if not is_service and call.method not in _ALWAYS_CONSTRUCTED:
        return None
    given = call.arguments
    by_typeof = [each.part(1) for each in given if each.op == Op.CAST and each.value == Instance("System.Type")]
    key_count = 1 if "Keyed" in call.method else 0
    if is_service and len(given) > len(by_typeof) + key_count:
        return None
    types = by_typeof or (call.part(0).parts[1:] if call.part(0).op == Op.APPLY else [])
    return class_of(types[-1].value) if types else None


def _entered(made: Symbol, names: tuple[str, ...]) -> list[Symbol]:
    policy = made.file.policy
    members = [member for scope in policy.member_scopes(made) for member in policy.declared_in(scope)]
    found = [each for each in members if each.definition.kind == "constructor" and each.definition.is_public]
    for name in names:
        method = policy.member(Instance(made), name, Role.CALLEE)
        if method is not None and isinstance(method.value, Functions):
            found += method.value.symbols
    return found

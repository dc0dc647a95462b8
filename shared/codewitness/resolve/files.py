"""Links one file: its nodes, and the edges that start in it."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.graph.facts import CALLING_OPS, NAMING_OPS, Op, Role
from codewitness.resolve import nodes
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.dispatch import skips_overrides
from codewitness.resolve.gaps import gaps_in
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import TUPLE, Instance, Value, instance_of, options


def link_file(graph: GraphBuilder, file: File, is_generated: bool) -> None:
    file.policy.start_file()
    nodes.add_file(graph, file, is_generated)
    _link_imports(graph, file)
    _link_definitions(graph, file)
    _link_expressions(graph, file)
    _link_exceptions(graph, file)
    file.policy.link_more(graph, file)
    for gap in gaps_in(file):
        graph.gap(gap)


def _link_imports(graph: GraphBuilder, file: File) -> None:
    deferred: dict[str, bool] = {}
    for imported in file.facts.imports:
        line = file.exprs[imported.target].line
        for target in file.policy.import_targets(file, imported):
            if target and target is not file:
                target_id = graph.external(file, target) if isinstance(target, str) else target.id
                graph.edge("IMPORTS", file.id, target_id, line)
                deferred[target_id] = imported.deferred and deferred.get(target_id, True)
    for target_id, is_deferred in deferred.items():
        graph.edges["IMPORTS", file.id, target_id].properties["is_deferred"] = is_deferred


def _link_definitions(graph: GraphBuilder, file: File) -> None:
    for symbol in file.symbols:
        if not symbol.is_node:
            continue
        if symbol.label == "Class":
            for label, base in file.policy.base_edges(symbol):
                if base.is_node if isinstance(base, Symbol) else base:
                    graph.edge(label, symbol.id, graph.external(file, base) if isinstance(base, str) else base.id)
        elif symbol.label == "Function" and symbol.owner is not None:
            for other in file.policy.overridden(symbol):
                graph.edge("OVERRIDES", symbol.id, other.id)


def _link_expressions(graph: GraphBuilder, file: File) -> None:
    policy, scopes = file.policy, file.scopes
    for index, expr in enumerate(file.exprs):
        op = expr.op
        if op in NAMING_OPS:
            symbol = policy.meaning(file, index).symbol
            # Calling what a variable holds reads the variable.
            if symbol is not None and symbol.is_node and (expr.role != Role.CALLEE or _is_read(symbol)):
                holder = scopes[expr.scope].holder
                if holder is not symbol:
                    source, is_fixed = holder.id if holder else file.id, skips_overrides(file, index, symbol)
                    graph.edge("REFERENCES", source, symbol.id, expr.line, skips_overrides=is_fixed)
        elif op in CALLING_OPS and (site := policy.site(file, index)) is not None:
            graph.bind(file, index, site)


def _link_exceptions(graph: GraphBuilder, file: File) -> None:
    for label, listed in (("RAISES", file.facts.raised), ("CATCHES", file.facts.caught)):
        for index in (each for whole in listed for each in _alternatives(file, whole)):
            for of in _classes(file.policy.value(file, index)):
                target = graph.external(file, of) if isinstance(of, str) else of.id
                graph.edge(label, file.caller_id(index), target, file.exprs[index].line)


def _alternatives(file: File, index: int) -> Iterator[int]:
    expr = file.exprs[index]
    if expr.op in (Op.EITHER, Op.COLLECTION):
        for part in expr.parts:
            yield from _alternatives(file, part)
    elif expr.line:
        yield index


def _classes(value: Value | None) -> Iterator[Symbol | str]:
    """The classes that a value is, or is an instance of. Go's `error` says nothing of what was made."""
    for option in options(value):
        for instance in options(instance_of(option) or option):
            if not isinstance(instance, Instance):
                continue
            if instance.of == TUPLE:
                yield from (of for item in instance.arguments for of in _classes(item))
            elif instance.of.is_node if isinstance(instance.of, Symbol) else instance.of not in ("", "error"):
                yield instance.of


def _is_read(symbol: Symbol) -> bool:
    return symbol.label == "Variable" or symbol.has("property")

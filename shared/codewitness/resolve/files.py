"""Links one file: its nodes, and the edges that start in it."""

from __future__ import annotations

from codewitness.graph.facts import CALLING_OPS, NAMING_OPS, Role
from codewitness.resolve import nodes
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Symbol


def link_file(graph: GraphBuilder, file: File, is_generated: bool) -> None:
    file.policy.start_file()
    nodes.add_file(graph, file, is_generated)
    _link_imports(graph, file)
    _link_definitions(graph, file)
    _link_expressions(graph, file)
    file.policy.link_more(graph, file)


def _link_imports(graph: GraphBuilder, file: File) -> None:
    for imported in file.facts.imports:
        line = file.exprs[imported.target].line
        for target in file.policy.import_targets(file, imported):
            if target and target is not file:
                target_id = graph.external(file, target) if isinstance(target, str) else target.id
                graph.edge("IMPORTS", file.id, target_id, line)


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
                    graph.edge("REFERENCES", holder.id if holder else file.id, symbol.id, expr.line)
        elif op in CALLING_OPS and (site := policy.site(file, index)) is not None:
            graph.bind(file, index, site)


def _is_read(symbol: Symbol) -> bool:
    return symbol.label == "Variable" or symbol.has("property")

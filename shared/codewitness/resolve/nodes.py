"""The nodes of folders, files and definitions, and the edges that nest them."""

from __future__ import annotations

from typing import Any

from codewitness.graph.model import Node
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Symbol


def add_file(graph: GraphBuilder, file: File, is_generated: bool) -> None:
    facts, policy = file.facts, file.policy
    common = {
        "project": graph.project,
        "path": file.path,
        "language": file.language,
        "is_test": policy.is_test_file(file),
    }
    properties = common | {
        "name": file.stem,
        "qualified_name": policy.module_name(file),
        "start_line": 1,
        "end_line": max(facts.lines, 1),
        "lines": facts.lines,
        "is_generated": is_generated,
    }
    if facts.docstring:
        properties["docstring"] = facts.docstring
    graph.nodes[file.id] = Node(file.id, "Module", properties)
    tests = set() if common["is_test"] else set(filter(policy.is_test, file.symbols))
    for symbol in file.symbols:
        if symbol.is_node:
            properties = common | _properties(symbol)
            if tests:
                properties["is_test"] = _is_within(symbol, tests)
            graph.nodes[symbol.id] = Node(symbol.id, symbol.label, properties)
            parent = symbol.owner if symbol.owner and symbol.owner.is_node else symbol.scope.holder
            graph.edge("DEFINES", parent.id if parent else file.id, symbol.id)


def add_folder(graph: GraphBuilder, path: str) -> str:
    if not path:
        return graph.project_id
    if f"Folder:{path}" not in graph.nodes:
        parent, _, name = path.rpartition("/")
        graph.edge("CONTAINS", add_folder(graph, parent), graph.node("Folder", path, name, path=path))
    return f"Folder:{path}"


def _is_within(symbol: Symbol, tests: set[Symbol]) -> bool:
    current: Symbol | None = symbol
    while current is not None and current not in tests:
        current = current.enclosing()
    return current is not None


def _properties(symbol: Symbol) -> dict[str, Any]:
    definition = symbol.definition
    properties: dict[str, Any] = {
        "name": symbol.name,
        "qualified_name": symbol.file.policy.qualified_name(symbol),
        "start_line": definition.start_line,
        "end_line": definition.end_line,
        "kind": definition.kind,
        "is_public": definition.is_public,
    }
    if symbol.label == "Variable":
        return properties
    properties["decorators"] = _decorator_names(symbol) if definition.decorators else []
    properties["lines"] = definition.end_line - definition.start_line + 1
    properties["is_hook"] = False
    if definition.docstring:
        properties["docstring"] = definition.docstring
    if symbol.label == "Class":
        properties["modifiers"] = [each for each in ("abstract", "static", "record") if symbol.has(each)]
    if symbol.label == "Function":
        properties["signature"] = definition.signature
        properties["parameters"] = [parameter.name for parameter in definition.parameters]
        properties["is_async"] = "async" in definition.modifiers
        properties["complexity"] = definition.complexity
        if definition.return_type:
            properties["return_type"] = definition.return_type
    return properties


def _decorator_names(symbol: Symbol) -> list[str]:
    """Each as it is written, and by its last name."""
    names = filter(None, map(symbol.file.dotted, symbol.definition.decorators))
    return list(dict.fromkeys(form for name in names for form in (name, name.rpartition(".")[2])))

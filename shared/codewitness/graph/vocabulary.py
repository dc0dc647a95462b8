"""The one definition of the graph. It feeds the stores, the model's prompt, the gate and the docs."""

from __future__ import annotations

from codewitness.schema import NodeType, PropertyType, RelationshipType, Schema


def _node(label: str, description: str, **properties: PropertyType) -> NodeType:
    return NodeType(label, {"id": "string", "project": "string", "name": "string", **properties}, description)


def _link(name: str, sources: str, targets: str, description: str, **properties: PropertyType) -> RelationshipType:
    endpoints = frozenset((source, target) for source in sources.split() for target in targets.split())
    return RelationshipType(name, endpoints, properties, description)


_SYMBOL: dict[str, PropertyType] = {
    "qualified_name": "string",
    "path": "string",
    "start_line": "integer",
    "end_line": "integer",
    "language": "string",
    "is_test": "boolean",
}
_DEFINITION: dict[str, PropertyType] = {
    **_SYMBOL,
    "kind": "string",
    "decorators": "string[]",
    "docstring": "string",
    "is_public": "boolean",
    "lines": "integer",
}
_CODE = "Module Class Function"

_NODES = (
    _node("Project", "An indexed repository.", commit="string"),
    _node("Folder", "A directory.", path="string"),
    _node(
        "Module",
        "A source file; name is its stem.",
        **_SYMBOL,
        docstring="string",
        lines="integer",
        is_generated="boolean",
    ),
    _node("Class", "A named type.", **_DEFINITION),
    _node(
        "Function",
        "A function, or a method if a Class DEFINES it.",
        **_DEFINITION,
        signature="string",
        parameters="string[]",
        return_type="string",
        is_async="boolean",
        complexity="integer",
    ),
    _node("Variable", "A module-level variable or a field.", **_SYMBOL, kind="string", is_public="boolean"),
    _node(
        "External",
        "A symbol or module outside the repository, such as subprocess.run.",
        qualified_name="string",
        package="string",
    ),
    _node("Package", "A declared dependency.", version="string", ecosystem="string"),
    _node(
        "Route",
        "An HTTP route that the project serves.",
        method="string",
        url="string",
        path="string",
        start_line="integer",
    ),
    _node("EnvVar", "An environment variable."),
)

_RELATIONSHIPS = (
    _link("CONTAINS", "Project Folder", "Folder Module", "The directory tree."),
    _link("DEFINES", _CODE, "Class Function Variable", "Direct nesting."),
    _link("IMPORTS", "Module", "Module External", "An import, at any depth in the file.", lines="integer[]"),
    _link("CALLS", _CODE, "Function External", "A call, as statically bound.", lines="integer[]", resolution="string"),
    _link("INSTANTIATES", _CODE, "Class", "A construction.", lines="integer[]", resolution="string"),
    _link("REFERENCES", _CODE, "Class Function Variable", "A use that is no call.", lines="integer[]"),
    _link("INHERITS_FROM", "Class", "Class External", "A direct base."),
    _link("IMPLEMENTS", "Class", "Class External", "An interface or trait."),
    _link("OVERRIDES", "Function", "Function", "From a method to the one that it replaces or implements."),
    _link("HANDLES", "Function", "Route", "The route's handler."),
    _link("REQUESTS", "Function", "Route", "An HTTP client call to one of the project's routes."),
    _link("READS_ENV", _CODE, "EnvVar", "A read of the environment."),
    _link("DEPENDS_ON", "Project", "Package", "A dependency in a manifest."),
)

SCHEMA = Schema(
    {node.label: node for node in _NODES},
    {link.name: link for link in _RELATIONSHIPS},
    {
        "Class": ("class", "interface", "struct", "enum", "trait", "alias"),
        "Function": ("function", "method", "constructor"),
        "Variable": ("constant", "variable", "field"),
    },
)

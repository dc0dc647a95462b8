"""The one definition of the graph. It feeds the stores, the model's prompt, the gate and the docs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

PropertyType = Literal["string", "integer", "boolean", "string[]", "integer[]"]


@dataclass(frozen=True)
class NodeType:
    label: str
    properties: Mapping[str, PropertyType] | None
    """None leaves the properties unchecked."""
    description: str = ""


@dataclass(frozen=True)
class RelationshipType:
    name: str
    endpoints: frozenset[tuple[str, str]]
    """The (from, to) labels that it may join."""
    properties: Mapping[str, PropertyType] | None = None
    description: str = ""


@dataclass(frozen=True)
class Schema:
    nodes: Mapping[str, NodeType]
    relationships: Mapping[str, RelationshipType]
    kinds: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The values of `kind`, by label."""

    @classmethod
    def from_triples(cls, triples: Iterable[tuple[str, str, str]]) -> Schema:
        """A schema of (from, type, to) triples alone, in which any property is allowed."""
        ends: dict[str, set[tuple[str, str]]] = {}
        for source, name, target in triples:
            ends.setdefault(name, set()).add((source, target))
        labels = sorted({label for pairs in ends.values() for pair in pairs for label in pair})
        return cls(
            {label: NodeType(label, None) for label in labels},
            {name: RelationshipType(name, frozenset(pairs)) for name, pairs in ends.items()},
        )

    def describe(self) -> str:
        """The schema as compact text, for a model to read."""
        lines = ["Nodes:"]
        for node in self.nodes.values():
            kinds = f" kind is one of: {', '.join(self.kinds[node.label])}." if node.label in self.kinds else ""
            lines.append(f"(:{node.label}{_listed(node.properties)}) {node.description}{kinds}".rstrip())
        lines.append("Relationships:")
        for link in self.relationships.values():
            sources, targets = (sorted({pair[side] for pair in link.endpoints}) for side in (0, 1))
            complete = len(sources) * len(targets) == len(link.endpoints)
            pairs = [("|".join(sources), "|".join(targets))] if complete else sorted(link.endpoints)
            for source, target in pairs:
                pattern = f"(:{source})-[:{link.name}{_listed(link.properties)}]->(:{target})"
                lines.append(f"{pattern} {link.description}".rstrip())
        return "\n".join(lines)


def _listed(properties: Mapping[str, PropertyType] | None) -> str:
    names = [name + "[]" * kind.endswith("[]") for name, kind in (properties or {}).items()]
    return " {" + ", ".join(names) + "}" if names else ""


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

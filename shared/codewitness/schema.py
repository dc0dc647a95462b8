"""The shape of a property graph. `graph.vocabulary` declares that of code."""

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
    names = [f"{name}[]" if kind.endswith("[]") else name for name, kind in (properties or {}).items()]
    return " {" + ", ".join(names) + "}" if names else ""

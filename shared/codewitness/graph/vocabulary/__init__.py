"""The one declaration of each label, relationship and language.

The stores, the gate, the model's prompt, the logical form, the lexicon and the traversal all read it, so whatever is
declared here can be asked about, filtered and drawn.
"""

from __future__ import annotations

from itertools import product

from codewitness.graph.vocabulary.labels import CODE, LABELS
from codewitness.graph.vocabulary.languages import FULLY_READ, LANGUAGES
from codewitness.graph.vocabulary.relationships import RELATIONSHIPS, USES, Change
from codewitness.schema import NodeType, PropertyType, RelationshipType, Schema

__all__ = ["CODE", "FULLY_READ", "LABELS", "LANGUAGES", "RELATIONSHIPS", "SCHEMA", "USES", "Change"]

_COMMON: dict[str, PropertyType] = {"id": "string", "project": "string", "name": "string"}

SCHEMA = Schema(
    {each.name: NodeType(each.name, _COMMON | each.properties, each.description) for each in LABELS.values()},
    {
        each.name: RelationshipType(
            each.name, frozenset(product(each.sources, each.targets)), each.properties, each.description
        )
        for each in RELATIONSHIPS.values()
    },
    {each.name: each.kinds for each in LABELS.values() if each.kinds},
)

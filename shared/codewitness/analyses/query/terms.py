"""The kinds, relations and properties that a logical form may name, in the graph's terms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from codewitness.graph.vocabulary import CODE, LABELS, RELATIONSHIPS, USES
from codewitness.schema import PropertyType

Kind = str
"""A key of `SORTS`."""
Relation = str
"""A key of `MEANINGS`."""
Property = str
"""A key of `PROPERTIES`."""

PLACES = ("Folder", "Service", "Project")
"""The labels that stand for all the files under a path."""


class Sort(NamedTuple):
    """The nodes that a kind stands for: these labels, and of them these values of `kind`, if any are given."""

    labels: tuple[str, ...]
    kinds: tuple[str, ...] = ()


SORTS: dict[Kind, Sort] = {
    **{kind: Sort((label.name,), (kind,)) for label in LABELS.values() for kind in label.kinds},
    **{name.lower(): Sort((name,)) for name in LABELS},
    "type": Sort(("Class",)),
    "class": Sort(("Class",), ("class", "interface", "struct", "enum", "trait")),
    "interface": Sort(("Class",), ("interface", "trait")),
    "method": Sort(("Function",), ("method", "constructor")),
    "definition": Sort(("Class", "Function")),
    "symbol": Sort(("Class", "Function", "Variable")),
    "code": Sort(CODE),
    "anything": Sort(tuple(name for name in LABELS if name not in (*PLACES, "Package", "Middleware"))),
}


class RelationEdges(NamedTuple):
    """A relation in the graph's terms: the types of edge, and the labels at the near and the far end."""

    types: tuple[str, ...]
    near: tuple[str, ...]
    far: tuple[str, ...]
    inverse: Relation
    verb: str
    """In the infinitive, with the near end as subject."""
    backwards: bool = False
    flag: str = ""
    """A property that its edges must have."""


def _both_ways(
    names: tuple[Relation, Relation],
    words: tuple[str, str],
    types: Sequence[str],
    more_sources: Sequence[str] = (),
    more_targets: Sequence[str] = (),
    flag: str = "",
) -> dict[Relation, RelationEdges]:
    (relation, inverse), (verb, passive) = names, words
    edges = [RELATIONSHIPS[name] for name in types]
    sources = tuple(dict.fromkeys([*(label for edge in edges for label in edge.sources), *more_sources]))
    targets = tuple(dict.fromkeys([*(label for edge in edges for label in edge.targets), *more_targets]))
    return {
        relation: RelationEdges(tuple(types), sources, targets, inverse, verb, flag=flag),
        inverse: RelationEdges(tuple(types), targets, sources, relation, f"be {passive}", backwards=True, flag=flag),
    }


def _meanings() -> dict[Relation, RelationEdges]:
    meanings: dict[Relation, RelationEdges] = {}
    for each in RELATIONSHIPS.values():
        # People say "inherit" and "implement" for either edge.
        types = _INHERITANCE if each.name in _INHERITANCE else (each.name,)
        meanings |= _both_ways((each.relation, each.inverse), (each.verbs[0], each.passive), types)
    return {
        **meanings,
        **_both_ways(("embeds", "embedded_by"), ("embed", "embedded by"), ("INHERITS_FROM",)),
        **_both_ways(("has_key_to", "keyed_by"), _KEY_WORDS, ("RELATES_TO",), flag="holds_key"),
        **_both_ways(("pairs_with", "paired_by"), _PAIR_WORDS, ("RELATES_TO",), flag="is_many_to_many"),
        **_both_ways(("uses", "used_by"), ("use", "used by"), USES),
        **_both_ways(
            ("contains", "within"), ("contain", "in"), ("DEFINES",), PLACES, ("Module", "Route", "Middleware")
        ),
        **_both_ways(("reaches", "reached_by"), ("reach", "reached by"), USES, ("Variable", "Route"), ("Module",)),
    }


_INHERITANCE = ("INHERITS_FROM", "IMPLEMENTS")
_KEY_WORDS = ("have a foreign key to", "pointed at by a foreign key of")
_PAIR_WORDS = ("have a many-to-many relation to", "the target of a many-to-many relation of")
MEANINGS = _meanings()
NESTING = ("contains", "within")
REACHING = ("reaches", "reached_by")
"""These follow the traversal's rule for what may run what, and no fixed types of edge."""

PROPERTIES: dict[Property, PropertyType] = {
    "name": "string",
    "project": "string",
    "text": "string",
    **{name: kind for label in LABELS.values() for name, kind in label.properties.items()},
    "parameter_count": "integer",
    "parameter_types": "string[]",
    **dict.fromkeys(("is_private", "is_dunder", "is_static", "is_abstract", "is_record"), "boolean"),
    **dict.fromkeys(("is_component", "is_react_hook"), "boolean"),
}

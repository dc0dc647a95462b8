"""Arrows: turn those that the schema allows only the other way, and refuse those that it allows neither way."""

from __future__ import annotations

from collections.abc import Collection

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.verdict import Review
from codewitness.schema import Schema

Labels = frozenset[str] | None

# Whoever writes (f)-[:CALLS]->(c:Class) means a construction, and not that the class calls the function.
_MISTAKEN_FOR = {"CALLS": "INSTANTIATES"}


def mend_directions(query: t.Query, review: Review) -> None:
    bindings = Bindings(query, review.schema)
    for path in t.find(query, t.Path):
        for place, edge in enumerate(path.parts):
            if isinstance(edge, t.EdgePattern):
                left, right = (bindings.type_of(path.parts[place + side]).names for side in (-1, 1))
                source, target = (right, left) if edge.direction == "left" else (left, right)
                _mend(edge, bindings.type_of(edge).names, source, target, review)


def _mend(edge: t.EdgePattern, types: Labels, source: Labels, target: Labels, review: Review) -> None:
    schema = review.schema
    if not _are_known(schema, types, source, target):
        return
    names = types or schema.relationships.keys()
    most = (edge.repeat.high or review.limits.max_depth) if edge.repeat else 1
    if (edge.repeat and edge.repeat.low == 0) or _joins(schema, names, source, target, most):
        return
    what = "|".join(sorted(types)) if types else "relationship"
    mistaken = edge.direction != "either" and _means_another(schema, types, source, target)
    if _joins(schema, names, target, source, most) and not mistaken:
        if edge.direction != "either":
            edge.direction = t.OPPOSITE[edge.direction]
            review.repaired(f"Reversed {what}, which runs from {_named(target)} to {_named(source)} and never back.")
    elif edge.repeat is None:
        message = f"No {what} runs from {_named(source)} to {_named(target)}. {_hint(schema, types, source, target)}"
        review.reject(edge, "wrong_endpoints", message.strip())
    elif edge.direction != "either":
        review.warn("impossible_path", f"No path of {what} runs from {_named(source)} to {_named(target)}.")


def _are_known(schema: Schema, types: Labels, source: Labels, target: Labels) -> bool:
    labels = {*(source or ()), *(target or ())}
    return (types or set()) <= schema.relationships.keys() and labels <= schema.nodes.keys()


def _means_another(schema: Schema, types: Labels, source: Labels, target: Labels) -> bool:
    """Whether the arrow, as it is, fits a type that these are often mistaken for."""
    meant = [_MISTAKEN_FOR[name] for name in types or () if _MISTAKEN_FOR.get(name) in schema.relationships]
    return _joins(schema, meant, source, target, 1)


def _joins(schema: Schema, types: Collection[str], source: Labels, target: Labels, most: int) -> bool:
    """Whether a path of 1 to `most` such edges can lead from one of the labels to one of the others."""
    pairs = {pair for name in types for pair in schema.relationships[name].endpoints}
    reached: Collection[str] = source or schema.nodes
    for _ in range(min(most, len(schema.nodes))):
        reached = {end for start, end in pairs if start in reached}
        if any(label in reached for label in target or schema.nodes):
            return True
    return False


def _named(labels: Labels) -> str:
    return " or ".join(sorted(labels)) if labels else "any node"


def _hint(schema: Schema, types: Labels, source: Labels, target: Labels) -> str:
    sentences = []
    for name in sorted(types or ()):
        starts, ends = (frozenset(pair[side] for pair in schema.relationships[name].endpoints) for side in (0, 1))
        sentences.append(f"{name} runs from {_named(starts)} to {_named(ends)}.")
    if others := [name for name in schema.relationships if _joins(schema, [name], source, target, 1)]:
        sentences.append(f"These do join them: {', '.join(others)}.")
    return " ".join(sentences)

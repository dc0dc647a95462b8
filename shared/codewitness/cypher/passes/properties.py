"""Properties: check each against the labels that its owner may have, and mend the misspelt ones."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.cypher import tree as t
from codewitness.cypher.binding import EDGE, NODE, Bindings, Type, declared_properties
from codewitness.cypher.passes.spelling import folded, respelled, suggestion
from codewitness.cypher.verdict import Review

_SYNONYMS = {
    "filepath": "path",
    "fullname": "qualified_name",
    "fqn": "qualified_name",
    "qualname": "qualified_name",
    "lineno": "start_line",
    "linenumber": "start_line",
    "linestart": "start_line",
    "lineend": "end_line",
    "linecount": "lines",
    "linesofcode": "lines",
    "doc": "docstring",
    "params": "parameters",
    "cyclomaticcomplexity": "complexity",
}
# Near in spelling or sense to a real property, but not the same thing. They are suggested and never mended.
_NEAR_MISSES = {
    "line": "start_line",
    "file": "path",
    "filename": "path",
    "issync": "is_async",
    "isprivate": "is_public",
    "type": "kind",
    "names": "name",
    "paths": "path",
}


def mend_properties(query: t.Query, review: Review) -> None:
    for owner, place in _accesses(query, Bindings(query, review.schema)):
        known = known_properties(owner, review)
        name = place.value if isinstance(place, t.Constant) else place.key
        if known is None or not isinstance(name, str) or name in known:
            continue
        mended = _mended(name, owner, known, review)
        if mended is None:
            review.reject(place, "unknown_property", _explained(name, owner, known))
            continue
        review.repaired(f"Read the property `{name}` as `{mended}`.")
        if isinstance(place, t.Constant):
            place.value = mended
        else:
            place.key = mended


def _accesses(query: t.Query, bindings: Bindings) -> Iterator[tuple[Type, t.Property | t.Entry | t.Constant]]:
    """Each place that names a property, with the type of its owner."""
    for node in t.walk(query):
        match node:
            case t.Property(subject):
                yield bindings.type_of(subject), node
            case t.Subscript(subject, t.Constant() as key):
                yield bindings.type_of(subject), key
            case t.MapProjection(subject, entries):
                yield from ((bindings.type_of(subject), entry) for entry in entries if entry.value is None)
            case t.NodePattern(properties=entries) | t.EdgePattern(properties=entries):
                yield from ((bindings.type_of(node), entry) for entry in entries)


def known_properties(owner: Type, review: Review) -> dict[str, str] | None:
    """None where they cannot be known."""
    tables = declared_properties(review.schema, owner) if owner.is_entity else [None]
    return None if None in tables else {name: kind for table in tables if table for name, kind in table.items()}


def _mended(name: str, owner: Type, known: dict[str, str], review: Review) -> str | None:
    word = folded(name)
    if _SYNONYMS.get(word) in known:
        # An edge's `lines` are places, and no synonym means those.
        return _SYNONYMS[word] if owner.kind == "node" else None
    elsewhere = {*(known_properties(NODE, review) or ()), *(known_properties(EDGE, review) or ())} - known.keys()
    return None if word in _NEAR_MISSES or word in map(folded, elsewhere) else respelled(name, known)


def _explained(name: str, owner: Type, known: dict[str, str]) -> str:
    near = _NEAR_MISSES.get(folded(name))
    hint = f"Did you mean `{near}`?" if near in known else suggestion(name, known, "properties")
    if owner.names is None:
        return f"No {'node' if owner.kind == 'node' else 'relationship'} has a property `{name}`. {hint}"
    return f"{' or '.join(sorted(owner.names))} has no property `{name}`. {hint}"

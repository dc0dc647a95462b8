"""The labels that Neo4j needs in order to enter a pattern through an index."""

from __future__ import annotations

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.execution.anchors import BOUND, selectivity
from codewitness.graph.vocabulary import SCHEMA


def label_anchors(query: t.Query, bindings: Bindings) -> None:
    """Neo4j's indexes go by label, and without one it would scan every project on the server."""
    for match in t.find(query, t.Match):
        for path in match.paths:
            nodes = [(place, node) for place, node in enumerate(path.parts) if isinstance(node, t.NodePattern)]
            ranks = [selectivity(node, match.where, bindings.scope_at(path)) for _, node in nodes]
            if max(ranks) < BOUND:
                place, node = nodes[ranks.index(max(ranks))]
                node.labels = node.labels or _implied_labels(path, place, bindings)


def _implied_labels(path: t.Path, place: int, bindings: Bindings) -> t.Labels | None:
    labels = set(bindings.type_of(path.parts[place]).names or SCHEMA.nodes)
    for beside, outward in ((place - 1, "left"), (place + 1, "right")):
        edge = path.parts[beside] if 0 <= beside < len(path.parts) else None
        if isinstance(edge, t.EdgePattern) and not edge.repeat and edge.direction != "either":
            types = [SCHEMA.relationships.get(name) for name in bindings.type_of(edge).names or SCHEMA.relationships]
            labels &= {pair[edge.direction != outward] for kind in types if kind for pair in kind.endpoints}
    options: list[t.Labels] = [t.Label(name) for name in sorted(labels)]
    return t.LabelOperation("|", options) if len(options) > 1 else next(iter(options), None)

"""The gaps that could change the rows of a user's or a model's Cypher."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from codewitness.analyses.completeness import GapCheck
from codewitness.cypher import tree as t
from codewitness.cypher.callees import named_callees
from codewitness.cypher.parser import parse
from codewitness.graph.vocabulary import CODE, LABELS, RELATIONSHIPS

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader


def check_cypher(reader: SnapshotReader, cypher: str, parameters: Mapping[str, Any] | None = None) -> GapCheck:
    """A query rests on all facts of the kinds that it matches, but on the calls only of the callees that it names."""
    check, facts = GapCheck(reader), _facts_matched(parse(cypher))
    if names := named_callees(cypher, parameters or {}):
        check.into_named(("CALLS",), names)
        facts -= {"CALLS", *CODE, "External"}
    return check.all_of(facts) if facts else check


def _facts_matched(query: t.Query) -> set[str]:
    facts = {label.name for label in t.find(query, t.Label) if label.name}
    if any(not _is_listed(edge.labels) for edge in t.find(query, t.EdgePattern)):
        facts |= RELATIONSHIPS.keys()
    if not facts and t.find(query, t.NodePattern):
        facts |= LABELS.keys()
    return facts


def _is_listed(labels: t.Labels | None) -> bool:
    """Whether a pattern names every type that it can match."""
    if isinstance(labels, t.LabelOperation):
        return labels.operator != "!" and all(map(_is_listed, labels.operands))
    return labels is not None and labels.name is not None

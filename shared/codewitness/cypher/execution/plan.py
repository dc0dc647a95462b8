"""A query as it is sent to an engine."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.columns import wrap_union
from codewitness.cypher.engines import arcadedb_anchors, arcadedb_regexes, arcadedb_rewrites, neo4j_labels
from codewitness.cypher.execution import normalise, order, provenance, scope, shortest
from codewitness.cypher.execution.names import Names
from codewitness.cypher.printer import show
from codewitness.graph.vocabulary import SCHEMA


class Plan(NamedTuple):
    cypher: str
    parameters: dict[str, Any]
    columns: dict[str, str]
    """The engine's name for each of the user's columns."""
    ordered: bool


def plan(
    query: t.Query,
    parameters: Mapping[str, Any],
    dialect: str,
    scopes: Sequence[str],
    *,
    ordered: bool = False,
    traced: bool = False,
) -> Plan:
    """Scope the query and fit it to the engine. `ordered` adds tie-breakers, and `traced` the column of sources."""
    query, names = t.clone(query), Names()

    def bindings() -> Bindings:
        return Bindings(query, SCHEMA)

    normalise.expand_stars(query, bindings(), names)
    if traced and len(query.branches) > 1:
        wrap_union(query, bindings())
    columns = normalise.name_columns(query, names)
    normalise.sort_by_aliases(query)
    arcadedb_rewrites.filter_after_limit(query, bindings())
    arcadedb_rewrites.patterns_to_subqueries(query, names)
    arcadedb_rewrites.aggregate_first(query, names)
    shortest.part_ends(query, names)
    if ordered or traced:
        shortest.choose_paths(query, bindings(), names)
    arcadedb_rewrites.group_filtered_hops(query)
    normalise.pad_groups(query)
    normalise.hoist_conditions(query)
    if ordered:
        order.break_ties(query, bindings(), names)
    if traced:
        normalise.split_return(query.branches[0])
    if dialect == "arcadedb":
        arcadedb_anchors.start_at_anchors(query, bindings(), names)
    if traced:
        provenance.add_provenance(query, bindings(), names)
    if dialect == "neo4j":
        neo4j_labels.label_anchors(query, bindings())
    else:
        arcadedb_rewrites.limit_after_grouping(query)
        arcadedb_rewrites.narrow_before_sorting(query, bindings())
        arcadedb_rewrites.carry_imports(query, bindings())
        arcadedb_regexes.guard_regexes(query, names)
    scope.hide_scope(query, bindings(), names)
    own = scope.confine(query, bindings(), names, scopes)
    return Plan(show(query), {**parameters, **own}, columns, ordered)

"""A query as it is sent to an engine."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.execution import normalise, scope
from codewitness.cypher.execution.names import Names
from codewitness.cypher.printer import show
from codewitness.schema import SCHEMA


class Plan(NamedTuple):
    cypher: str
    parameters: dict[str, Any]
    columns: dict[str, str]
    """The engine's name for each of the user's columns."""


def plan(query: t.Query, parameters: Mapping[str, Any], dialect: str, scopes: Sequence[str]) -> Plan:
    names = Names()
    normalise.expand_stars(query, Bindings(query, SCHEMA), names)
    columns = normalise.name_columns(query, names)
    normalise.sort_by_aliases(query)
    normalise.patterns_to_subqueries(query)
    normalise.hoist_conditions(query)
    bindings = Bindings(query, SCHEMA)
    own = scope.confine(query, bindings, names, scopes)
    scope.hide_scope(query, bindings, names)
    return Plan(show(query), {**parameters, **own}, columns)

"""Spell out what is implicit, so that later passes can add variables and columns without changing the rows."""

from __future__ import annotations

import re
from typing import Any

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.columns import column_name, results
from codewitness.cypher.execution.names import Names
from codewitness.cypher.functions import aggregates_in, merges_rows

Owner = t.Match | t.Group
"""What has patterns and a WHERE for them."""


def owners(query: t.Query) -> list[Owner]:
    return [node for node in t.walk(query) if isinstance(node, Owner)]


def paths_of(owner: Owner) -> list[t.Path]:
    return owner.paths if isinstance(owner, t.Match) else [owner.path]


def expand_stars(query: t.Query, bindings: Bindings, names: Names) -> None:
    for projection in t.find(query, t.Projection):
        projection.items[:0] = t.passing(bindings.starred(projection))
        projection.items = projection.items or [t.Item(t.Constant(1), names.new())]
        projection.star = False


def split_return(branch: t.Branch) -> None:
    """Do the work in a WITH, so that the RETURN can add columns for only the rows that are left."""
    if result := branch.result:
        result.keyword = "WITH"
        branch.clauses.append(t.Projection("RETURN", t.passing(item.name for item in result.items)))


def name_columns(query: t.Query, names: Names) -> dict[str, str]:
    """Give each column a plain alias. Returns the alias of each column, by the name that the user expects."""
    aliases: dict[str, str] = {}
    for result in results(query):
        for item in result.items:
            column = column_name(item)
            if column not in aliases:
                aliases[column] = item.name or names.new()
            if item.name is None:
                item.alias = aliases[column]
    for item in t.find(query, t.Item):
        item.alias = item.alias if item.name else names.new()
    plain = _rename_odd_variables(query, names)
    return {column: plain.get(alias, alias) for column, alias in aliases.items()}


def _rename_odd_variables(query: t.Query, names: Names) -> dict[str, str]:
    """Engines differ on names that need backticks."""
    odd = sorted(name for name in t.variable_names(query) if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII))
    plain = {name: names.new() for name in odd}
    for node in t.walk(query) if plain else ():
        for field in ("name",) if isinstance(node, t.Variable) else ("variable", "alias", "accumulator"):
            if (name := getattr(node, field, None)) in plain:
                setattr(node, field, plain[name])
    return plain


def sort_by_aliases(query: t.Query) -> None:
    """After DISTINCT or an aggregation, name a projected value by its alias and not by its expression."""
    for projection in t.find(query, t.Projection):
        if merges_rows(projection):
            _use_aliases(projection)


def _use_aliases(projection: t.Projection) -> None:
    rebound = {item.alias for item in projection.items if item.alias and item.value != t.Variable(item.alias)}

    def replace(tree: Any) -> Any:
        for item in projection.items:
            if item.name and tree == item.value and (aggregates_in(tree) or not t.variable_names(tree) & rebound):
                return t.Variable(item.name)
        if not isinstance(tree, t.Comprehension | t.Reduce):
            t.map_children(tree, replace)
        return tree

    for key in projection.order:
        key.value = replace(key.value)
    projection.where = projection.where and replace(projection.where)


def hoist_conditions(query: t.Query) -> None:
    """Move each WHERE inside a pattern to the pattern's own WHERE, where that means the same."""
    for owner in owners(query):
        for path in paths_of(owner):
            for part in path.parts if not path.function else ():
                if isinstance(part, t.NodePattern) or (isinstance(part, t.EdgePattern) and not part.repeat):
                    owner.where, part.where = t.all_of(owner.where, part.where), None


def pad_groups(query: t.Query) -> None:
    """Put a node on each side of a quantified pattern. Repeated no times, it matches a node that must be scoped too."""
    for path in t.find(query, t.Path):
        parts, path.parts = path.parts, []
        for part in parts:
            if isinstance(part, t.Group) and not (path.parts and isinstance(path.parts[-1], t.NodePattern)):
                path.parts.append(t.NodePattern())
            path.parts.append(part)
        if isinstance(parts[-1], t.Group):
            path.parts.append(t.NodePattern())

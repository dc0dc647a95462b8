"""The names of a query's columns, which Neo4j takes from the text as it was typed."""

from __future__ import annotations

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.printer import show


def column_name(item: t.Item) -> str:
    return item.name or show(item.value)


def column_names(projection: t.Projection, bindings: Bindings) -> list[str]:
    return bindings.starred(projection) + [column_name(item) for item in projection.items]


def results(query: t.Query) -> list[t.Projection]:
    """The RETURN of each branch."""
    return [branch.result for branch in query.branches if branch.result]


def keep_column_names(query: t.Query, text: str) -> None:
    """Give an alias to each column whose name printing would change."""
    for item in (item for result in results(query) for item in result.items):
        if item.name is None and (typed := text[item.at : item.end]) != show(item.value):
            item.alias = typed


def wrap_union(query: t.Query, bindings: Bindings) -> None:
    """Make a UNION the subquery of one RETURN, since a LIMIT binds only its own branch."""
    names = column_names(results(query)[0], bindings)
    for item in (item for result in results(query) for item in result.items):
        item.alias = item.alias if item.name else column_name(item)
    union = t.CallSubquery(t.Query(query.branches, query.union_all))
    query.branches = [t.Branch([union, t.Projection("RETURN", t.passing(names))])]
    query.union_all = False

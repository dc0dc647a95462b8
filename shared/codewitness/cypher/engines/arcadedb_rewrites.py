"""Other ways to say what ArcadeDB fails on or, worse, gets wrong in silence.

Both engines are given the same forms, so that they agree where Cypher leaves them a choice.
"""

from __future__ import annotations

from typing import Any

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.execution.names import Names
from codewitness.cypher.functions import aggregates_in, is_aggregate, is_grouping, merges_rows


def patterns_to_subqueries(query: t.Query, names: Names) -> None:
    """A subquery can be scoped and sorted. In a comprehension, ArcadeDB also lets a null variable match any node."""

    def counted(node: t.Tree) -> t.Tree | None:
        match node:
            case t.Call(name, [t.PatternComprehension(path, where)]) if name.lower() == "size":
                return t.Subquery("COUNT", t.Query([t.Branch([t.Match([path], where)])]))
        return None

    def others(node: t.Tree) -> t.Tree | None:
        match node:
            case t.PatternTest(path):
                return t.subquery_of("EXISTS", path)
            case t.PatternComprehension(path, where, value):
                result = t.Projection("RETURN", [t.Item(value, names.new())])
                return t.Subquery("COLLECT", t.Query([t.Branch([t.Match([path], where), result])]))
        return None

    t.rewrite(query, counted)
    t.rewrite(query, others)


def group_filtered_hops(query: t.Query) -> None:
    """ArcadeDB ignores the WHERE of a repeated relationship, but not that of a quantified pattern."""
    for path in t.find(query, t.Path):
        for place, edge in enumerate(path.parts):
            if isinstance(edge, t.EdgePattern) and edge.repeat and edge.where and not path.function:
                path.parts[place] = t.Group(t.Path([t.NodePattern(), edge, t.NodePattern()]), edge.where, edge.repeat)
                edge.where, edge.repeat, edge.quantified = None, None, False


def aggregate_first(query: t.Query, names: Names) -> None:
    """ArcadeDB misses aggregates inside some expressions, so compute each in a WITH of its own."""
    for branch in t.find(query, t.Branch):
        for place, clause in reversed(list(enumerate(branch.clauses))):
            if isinstance(clause, t.Projection) and any(_holds_aggregate(item.value) for item in clause.items):
                branch.clauses.insert(place, _grouping_of(clause, names))


def _holds_aggregate(value: t.Expression) -> bool:
    return not is_aggregate(value) and bool(aggregates_in(value))


def _grouping_of(projection: t.Projection, names: Names) -> t.Projection:
    """Take the keys and aggregates out of the projection, which is left to use them by name."""
    keys = [item.value for item in projection.items if not aggregates_in(item)]
    items: list[t.Item] = []

    def replace(tree: Any, local: frozenset[str | None] = frozenset()) -> Any:
        if is_aggregate(tree) or (tree in keys and not t.variable_names(tree) & local):
            item = next((item for item in items if item.value == tree), None)
            if item is None:
                items.append(item := t.Item(tree, None if isinstance(tree, t.Variable) else names.new()))
            return t.Variable(item.name or "")
        if not isinstance(tree, t.Subquery):
            local |= {getattr(tree, "variable", None), getattr(tree, "accumulator", None)}
            t.map_children(tree, lambda child: replace(child, local))
        return tree

    for item in projection.items:
        item.value = replace(item.value)
    return t.Projection("WITH", items)


def carry_imports(query: t.Query, bindings: Bindings) -> None:
    """ArcadeDB forgets a subquery's outer variables at the first WITH, where Neo4j keeps them throughout."""
    for branch in t.find(query, t.Branch):
        _carry_imports(branch, bindings)


def _carry_imports(branch: t.Branch, bindings: Bindings) -> None:
    needed: set[str] = set()
    for place, clause in reversed(list(enumerate(branch.clauses))):
        if isinstance(clause, t.Projection) and clause.keyword == "WITH" and not clause.star:
            kept = sorted((needed | t.variable_names(clause.where or t.Tree())) & bindings.imported_at(clause))
            if kept and all(map(aggregates_in, clause.items)):
                # A first grouping key would turn the one row of an empty aggregate into none.
                inner = t.Branch(branch.clauses[: place + 1])
                after = t.Projection(
                    "WITH", t.passing([*kept, *(item.name for item in clause.items)]), where=clause.where
                )
                clause.keyword, clause.where = "RETURN", None
                imports = [t.Variable(name) for name in sorted(bindings.imported_at(clause))]
                branch.clauses[: place + 1] = [t.CallSubquery(t.Query([inner]), imports), after]
                return _carry_imports(inner, bindings)
            clause.items += t.passing(kept)
        needed |= t.variable_names(clause)
    return None


def filter_after_limit(query: t.Query, bindings: Bindings) -> None:
    """ArcadeDB applies the WHERE of a WITH before its SKIP and LIMIT, and not after."""
    for branch in t.find(query, t.Branch):
        for place, clause in reversed(list(enumerate(branch.clauses))):
            if isinstance(clause, t.Projection) and clause.where and (clause.skip or clause.limit):
                projected = [item.name for item in clause.items if item.name]
                branch.clauses.insert(place + 1, t.Projection("WITH", t.passing(projected), where=clause.where))
                tested = t.variable_names(clause.where) & bindings.scope_at(clause).keys() - {*projected}
                if not merges_rows(clause):
                    clause.items += t.passing(sorted(tested))
                clause.where = None


def limit_after_grouping(query: t.Query) -> None:
    """ArcadeDB ignores the SKIP and LIMIT of a WITH that aggregates and does not sort."""
    for branch in t.find(query, t.Branch):
        for place, clause in reversed(list(enumerate(branch.clauses))):
            match clause:
                case t.Projection("WITH", order=[], skip=skip, limit=limit) if (skip or limit) and is_grouping(clause):
                    branch.clauses.insert(place + 1, t.Projection("WITH", [], star=True, skip=skip, limit=limit))
                    clause.skip = clause.limit = None


def narrow_before_sorting(query: t.Query, bindings: Bindings) -> None:
    """While it sorts, ArcadeDB keeps all earlier variables: after UNWIND, the whole list again for each item."""
    for branch in t.find(query, t.Branch):
        for place, clause in reversed(list(enumerate(branch.clauses))):
            follows_unwind = place > 0 and isinstance(branch.clauses[place - 1], t.Unwind)
            if follows_unwind and isinstance(clause, t.Projection) and clause.order and not clause.star:
                used = t.variable_names(clause) & bindings.scope_at(clause).keys()
                if used:
                    branch.clauses.insert(place, t.Projection("WITH", t.passing(sorted(used))))

"""The rules of Cypher that its grammar does not hold: scopes, aliases, columns and where aggregates may stand."""

from __future__ import annotations

from collections import Counter

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.columns import column_name, column_names, results
from codewitness.cypher.functions import aggregates_in, is_aggregate
from codewitness.cypher.passes.spelling import suggestion
from codewitness.cypher.printer import show
from codewitness.cypher.verdict import Review

_COMPOUND = ("node", "edge", "path", "map", "list")


def check_variables(query: t.Query, review: Review) -> None:
    bindings = Bindings(query, review.schema)
    for variable, scope in bindings.undefined[:20]:
        hint = suggestion(variable.name, scope, "variables here")
        review.reject(variable, "undefined_variable", f"The variable `{variable.name}` is not defined here. {hint}")
    for place, name in bindings.clashes:
        review.reject(place, "redeclared_variable", f"The variable `{name}` is already in use. Choose another name.")
    for call in t.find(query, t.Call):
        if t.is_call(call, "tostring") and call.arguments and bindings.type_of(call.arguments[0]).kind in _COMPOUND:
            review.reject(call, "wrong_arguments", "toString() takes a number, a boolean or a string.")


def check_columns(query: t.Query, review: Review) -> None:
    bindings = Bindings(query, review.schema)
    passed_on = {id(result) for call in t.find(query, t.CallSubquery) for result in results(call.query)}
    for projection in t.find(query, t.Projection):
        for item in projection.items:
            if item.name is None and (projection.keyword == "WITH" or id(projection) in passed_on):
                review.reject(item, "missing_alias", f"`{show(item)}` needs a name here. Add AS and one.")
        names = column_names(projection, bindings)
        for name in (name for name, count in Counter(names).items() if count > 1):
            review.reject(projection, "duplicate_column", f"Two columns are named `{name}`. Rename one with AS.")
        if not names and projection.keyword == "RETURN":
            review.reject(projection, "no_columns", "RETURN * has no variables to return.")
    _check_results(query, bindings, review)


def _check_results(query: t.Query, bindings: Bindings, review: Review) -> None:
    for union in t.find(query, t.Query):
        columns = [column_names(result, bindings) for result in results(union)]
        for result, names in zip(results(union), columns, strict=True):
            if set(names) != set(columns[0]):
                message = f"Each part of a UNION must return the same columns: {', '.join(columns[0])}. Use AS."
                review.reject(result, "union_columns", message)
    for subquery in t.find(query, t.Subquery):
        if subquery.kind == "COLLECT" and {len(result.items) for result in results(subquery.query)} != {1}:
            review.reject(subquery, "syntax", "COLLECT { } must end with a RETURN of one value.")


def check_aggregates(query: t.Query, review: Review) -> None:
    placed: set[int] = set()
    for projection in t.find(query, t.Projection):
        placed |= {id(aggregate) for aggregate in _rightly_placed(projection)}
        if any(map(aggregates_in, projection.items)):
            _check_grouping(projection, review)
    for node in t.walk(query):
        if isinstance(node, t.Comprehension | t.Reduce | t.PatternComprehension):
            repeated = (part for part in t.children(node) if part is not getattr(node, "source", None))
            placed -= {id(aggregate) for part in repeated for aggregate in aggregates_in(part)}
    for node in t.walk(query):
        if is_aggregate(node) and id(node) not in placed:
            message = f"`{show(node)}` cannot stand here. Compute it in WITH or RETURN, and use it by its alias."
            review.reject(node, "misplaced_aggregate", message)


def _rightly_placed(projection: t.Projection) -> list[t.Tree]:
    """The aggregates of its items, and those in its ORDER BY or WHERE that repeat a whole item."""
    later: list[t.Tree] = [*projection.order, projection.where or t.Tree()]
    whole = [item.value for item in projection.items]
    repeats = [same for tree in later for same in t.walk(tree) if same in whole]
    return [aggregate for tree in (*projection.items, *repeats) for aggregate in aggregates_in(tree)]


def _check_grouping(projection: t.Projection, review: Review) -> None:
    """Beside an aggregate, an expression may use only what the rows are grouped by."""
    keys = [item.value for item in projection.items if not aggregates_in(item)]
    for item in projection.items:
        if aggregates_in(item) and not projection.star and (loose := _ungrouped(item.value, keys)):
            message = (
                f"`{column_name(item)}` mixes an aggregate with `{loose[0].name}`, which the rows are not grouped by. "
                f"Aggregate first, as in WITH {loose[0].name}, count(...) AS total."
            )
            review.reject(loose[0], "implicit_grouping", message)


def _ungrouped(tree: t.Tree, keys: list[t.Expression]) -> list[t.Variable]:
    if is_aggregate(tree) or isinstance(tree, t.Subquery | t.PatternComprehension | t.PatternTest) or tree in keys:
        return []
    if isinstance(tree, t.Variable):
        return [tree]
    local = (getattr(tree, "variable", None), getattr(tree, "accumulator", None))
    return [name for child in t.children(tree) for name in _ungrouped(child, keys) if name.name not in local]

"""The functions that a query may call. None of them reads a file, opens a socket or runs text as Cypher."""

from __future__ import annotations

from codewitness.cypher import tree as t

# By the least and the most arguments that they take.
_BY_ARITY = {
    (0, 0): "e pi rand randomUUID timestamp",
    (0, 1): "date datetime",
    (1, 1): """avg collect count max min stDev stDevP sum
        elementId endNode id keys labels length nodes properties relationships startNode type valueType
        head isEmpty last reverse size tail char_length character_length
        lower toLower toUpper trim upper
        toBoolean toBooleanList toBooleanOrNull toFloat toFloatList toFloatOrNull
        toInteger toIntegerList toIntegerOrNull toString toStringList toStringOrNull
        abs acos asin atan ceil cos cot degrees exp floor isNaN log log10 radians sign sin sqrt tan""",
    (1, 2): "btrim ltrim rtrim",
    (1, 3): "round",
    (1, 100): "coalesce",
    (2, 2): "atan2 left nullIf percentileCont percentileDisc right split",
    (2, 3): "range substring",
    (3, 3): "replace",
}
ARITY = {name.lower(): arity for arity, names in _BY_ARITY.items() for name in names.split()}
AGGREGATES = ("avg", "collect", "count", "max", "min", "percentilecont", "percentiledisc", "stdev", "stdevp", "sum")
UNREPEATABLE = ("rand", "randomuuid", "timestamp", "date", "datetime", "id", "elementid")


def is_aggregate(tree: t.Tree) -> bool:
    return isinstance(tree, t.CountRows) or t.is_call(tree, *AGGREGATES)


def aggregates_in(tree: t.Tree) -> list[t.Tree]:
    """The outermost aggregates, leaving out those of subqueries."""
    if is_aggregate(tree):
        return [tree]
    if isinstance(tree, t.Subquery):
        return []
    return [found for child in t.children(tree) for found in aggregates_in(child)]


def is_grouping(projection: t.Projection) -> bool:
    return any(aggregates_in(item) for item in projection.items)


def merges_rows(projection: t.Projection) -> bool:
    """Whether several rows may become one, after which only the projected values can be named."""
    return projection.distinct or is_grouping(projection)

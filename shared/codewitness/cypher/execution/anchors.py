"""Where a pattern is best entered."""

from __future__ import annotations

from collections.abc import Collection

from codewitness.cypher import tree as t

BOUND, _NAMED, _MATCHED, _FEW, _FILTERED, _LABELLED = 100, 80, 40, 20, 10, 1
_NAMING = ("id", "name", "qualified_name", "path", "url", "package")
_NUMEROUS = frozenset({"Function", "Variable", "Class", "External", "Module"})


def selectivity(node: t.NodePattern, where: t.Expression | None, bound: Collection[str] = ()) -> int:
    """A rough rank, higher for a pattern that fewer nodes fit."""
    if node.variable in bound:
        return BOUND
    ranks = [_NAMED if entry.key in _NAMING else _FILTERED for entry in node.properties]
    if node.variable:
        ranks += [_rank(test, node.variable, bound) for test in t.conjuncts(t.all_of(where, node.where))]
    if isinstance(node.labels, t.Label) and node.labels.name not in _NUMEROUS:
        ranks.append(_FEW)
    rank = max(ranks, default=0)
    return rank if node.labels is None else rank + _LABELLED


def _rank(test: t.Expression, variable: str, bound: Collection[str]) -> int:
    if t.variable_names(test) - {*bound} != {variable}:
        return 0
    if isinstance(test, t.Operation):
        if test.operators[0] == "OR":
            return min(max(_rank(part, variable, bound) for part in t.conjuncts(option)) for option in test.operands)
        if any(found.key in _NAMING and found.subject == t.Variable(variable) for found in t.find(test, t.Property)):
            return {"=": _NAMED, "IN": _NAMED, "<>": 0}.get(test.operators[0], _MATCHED)
    return _FILTERED


def names_something(query: t.Query) -> bool:
    """Whether the query starts from named nodes, and so reads only a part of the graph."""
    return any(
        isinstance(node, t.NodePattern) and selectivity(node, match.where) >= _FEW
        for match in t.find(query, t.Match)
        for path in match.paths
        for node in path.parts
    )

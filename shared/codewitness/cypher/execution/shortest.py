"""Shortest paths that are the same on every engine.

Each engine picks its own among equally short paths. Neo4j finds the shortest path that passes the WHERE, where
ArcadeDB tests the shortest path and gives up, and ArcadeDB leaves the relationship's variable null.
"""

from __future__ import annotations

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.execution.names import Names


def part_ends(query: t.Query, names: Names) -> None:
    """Neo4j fails the whole query when a shortest path of one hop or more is asked to end where it starts."""
    for match in t.find(query, t.Match):
        for path in match.paths:
            match path.parts:
                case [t.NodePattern() as start, t.EdgePattern(repeat=repeat), t.NodePattern() as end] if path.function:
                    if repeat is None or repeat.low > 0:
                        match.where = t.all_of(match.where, t.Operation(["<>"], [names.of(start), names.of(end)]))


def choose_paths(query: t.Query, bindings: Bindings, names: Names) -> None:
    """Let the MATCH find only the pairs of ends, and a subquery the paths between each pair."""
    for branch in t.find(query, t.Branch):
        clauses, branch.clauses = branch.clauses, []
        for clause in clauses:
            shortest = [path for path in clause.paths if path.function] if isinstance(clause, t.Match) else []
            if not isinstance(clause, t.Match) or len(shortest) != 1:
                branch.clauses.append(clause)
            elif clause.optional:
                new = _declared(clause) - bindings.scope_at(clause).keys()
                clause.optional = False
                result = _returning(sorted(new | {names.of(shortest[0]).name}))
                branch.clauses.append(_subquery(_chosen(clause, shortest[0], names), result, optional=True))
            else:
                branch.clauses += _chosen(clause, shortest[0], names)
        # Only the body of EXISTS or COUNT can end without RETURN, and it may not end with CALL.
        if isinstance(branch.clauses[-1], t.CallSubquery):
            branch.clauses.append(t.Projection("RETURN", [t.Item(t.Constant(1), names.new())]))


def _declared(match: t.Match) -> set[str]:
    patterns = [*match.paths, *(part for path in match.paths for part in path.parts)]
    return {name for pattern in patterns if (name := getattr(pattern, "variable", None))}


def _chosen(match: t.Match, path: t.Path, names: Names) -> list[t.Clause]:
    start, edge, end = path.parts
    assert isinstance(start, t.NodePattern) and isinstance(edge, t.EdgePattern) and isinstance(end, t.NodePattern)
    is_single, name, hops = path.function == "shortestPath", names.of(path).name, edge.variable
    tests = [test for test in t.conjuncts(match.where) if t.variable_names(test) & {name, hops}]
    match.where = t.all_of(*(test for test in t.conjuncts(match.where) if test not in tests))
    between = t.Path([t.NodePattern(names.of(start).name), t.clone(edge), t.NodePattern(names.of(end).name)], name)
    search, result = t.Match([between], t.all_of(*tests)), _returning([name])
    length = t.Call("length", [t.Variable(name)])
    before: list[t.Clause] = []
    if not (tests or edge.where or edge.properties or hops):
        between.function = "allShortestPaths"
    elif not is_single:
        least = t.Item(t.Call("head", [_lengths(t.clone(search), t.clone(length), names)]), names.new())
        before.append(t.Projection("WITH", [least], star=True))
        search.where = t.all_of(search.where, t.Operation(["="], [t.clone(length), t.Variable(least.name or "")]))
    if hops:
        result.items.append(t.Item(t.Variable(hops)))
    if is_single:
        result.order, result.limit = [t.SortKey(length)], t.Constant(1)
    path.function, path.variable = "shortestPath", None
    edge.variable, edge.where, edge.properties = None, None, []
    return [match, *before, _subquery([search], result)]


def _lengths(search: t.Match, length: t.Expression, names: Names) -> t.Subquery:
    alias = names.new()
    result = t.Projection("RETURN", [t.Item(length, alias)], order=[t.SortKey(t.Variable(alias))], limit=t.Constant(1))
    return t.Subquery("COLLECT", t.Query([t.Branch([search, result])]))


def _returning(variables: list[str]) -> t.Projection:
    return t.Projection("RETURN", t.passing(variables))


def _subquery(clauses: list[t.Clause], result: t.Projection, *, optional: bool = False) -> t.CallSubquery:
    return t.CallSubquery(t.Query([t.Branch([*clauses, result])]), [], imports_all=True, optional=optional)

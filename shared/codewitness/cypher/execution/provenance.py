"""Carry the nodes and edges behind each row to a hidden column, without changing the rows."""

from __future__ import annotations

from codewitness.cypher import tree as t
from codewitness.cypher.binding import EDGE, NODE, PATH, SCALAR, Bindings, Type, list_of
from codewitness.cypher.execution.anchors import names_something
from codewitness.cypher.execution.names import Names
from codewitness.cypher.execution.normalise import split_return
from codewitness.cypher.execution.order import extend_order, identity
from codewitness.cypher.functions import aggregates_in, merges_rows
from codewitness.cypher.verdict import RESERVED_PREFIX

COLUMN = RESERVED_PREFIX + "_sources"
"""Holds nested lists of places: maps of `project`, `path`, and `start_line` and `end_line` or `lines`."""

LEFT_OUT = "left out"
"""Stands in that column for places that an aggregate hides."""

MAX_GROUP = 50

Carried = dict[str, Type]
"""The variables behind a row. A scalar among them holds finished places."""


def add_provenance(query: t.Query, bindings: Bindings, names: Names) -> None:
    """The query must be one branch whose RETURN was split off."""
    _Tracer(bindings, names, is_narrow=names_something(query)).branch(query.branches[0], COLUMN)


class _Tracer:
    def __init__(self, bindings: Bindings, names: Names, *, is_narrow: bool) -> None:
        self.bindings, self.names, self.is_narrow = bindings, names, is_narrow

    def branch(self, branch: t.Branch, column: str) -> None:
        carried: Carried = {}
        is_whole = True
        *clauses, result = branch.clauses
        branch.clauses = []
        while clauses:
            clause = clauses.pop(0)
            match clause:
                case t.Match():
                    carried |= self.matched(clause)
                case t.Unwind(source, variable) if self.bindings.type_of(source).item.is_entity:
                    carried[variable] = self.bindings.type_of(source).item
                case t.Projection(star=False):
                    carried, kept_all = self.projected(clause, carried)
                    is_whole &= kept_all
                case t.CallSubquery(query) if len(query.branches) == 1 or query.union_all:
                    carried[self.subquery(query)] = SCALAR
                case t.CallSubquery(query, optional=False) if not branch.clauses:
                    clauses.insert(0, _distinct_after(query))
                    carried[self.subquery(query)] = SCALAR
                case t.CallSubquery() | t.CallProcedure():
                    is_whole = False
            branch.clauses.append(clause)
        assert isinstance(result, t.Projection)
        places = [self.places(t.Variable(name), known) for name, known in carried.items()]
        result.items.append(t.Item(t.ListOf(places if is_whole else [*places, t.Constant(LEFT_OUT)]), column))
        branch.clauses.append(result)

    def subquery(self, query: t.Query) -> str:
        column = self.names.new()
        for branch in query.branches:
            split_return(branch)
            if len(branch.clauses) == 2:
                # A leading WITH of a subquery may only import.
                branch.clauses[:1] = [t.Unwind(t.ListOf([t.Constant(1)]), self.names.new()), branch.clauses[0]]
            self.branch(branch, column)
        return column

    def matched(self, match: t.Match) -> Carried:
        found: Carried = {}
        for path in match.paths:
            parts = [part for part in path.parts if not isinstance(part, t.Group)]
            repeats = len(parts) < len(path.parts) or any(getattr(part, "repeat", None) for part in parts)
            for part in parts:
                if isinstance(part, t.NodePattern):
                    found[self.names.of(part).name] = NODE
                elif not repeats:
                    found[self.names.of(part).name] = EDGE
            # A shortest path with no variable only finds the ends, and a subquery after it has the path itself.
            if repeats and (path.variable or not path.function):
                found[self.names.of(path).name] = PATH
        return found

    def projected(self, projection: t.Projection, carried: Carried) -> tuple[Carried, bool]:
        """Add the items that carry the variables on. Also says whether all of them were."""
        merges, has_aggregate = merges_rows(projection), False
        after = self._projected_entities(projection, carried)
        dropped = _dropped_by(projection, carried)
        wanted = dropped
        if merges and not self.is_narrow:
            # Gathering all that a count over the whole graph saw would take several times as long as the count.
            shown = {name for item in projection.items for name in _shown(item)}
            wanted = [name for name in dropped if name in shown or carried[name].kind in ("scalar", "list")]
        for name in wanted:
            alias, known = self.names.new(), carried[name]
            value: t.Expression = t.Variable(name)
            if merges and known.item.kind == "list":
                # Types are followed only a few lists deep, so make the places while it is known what these hold.
                value, known = self.places(value, known), SCALAR
            if merges:
                value = t.Slice(t.Call("collect", [value], distinct=True), None, t.Constant(MAX_GROUP + 1))
                known, has_aggregate = list_of(known), True
            elif projection.order and known.kind != "list" and known != SCALAR:
                extend_order(projection, identity(t.Variable(alias), known, self.names))
            projection.items.append(t.Item(value, alias))
            after[alias] = known
        projection.distinct &= not has_aggregate
        return after, len(wanted) == len(dropped)

    def _projected_entities(self, projection: t.Projection, carried: Carried) -> Carried:
        entities: Carried = {}
        for item in projection.items:
            known = carried.get(item.value.name) if isinstance(item.value, t.Variable) else None
            known = known or self.bindings.type_of(item.value)
            if item.name and (known.is_entity or known == PATH):
                entities[item.name] = known
        return entities

    def places(self, value: t.Expression, known: Type) -> t.Expression:
        match known.kind:
            case "node":
                return _fields(value, "project", "path", "start_line", "end_line")
            case "edge":
                place = _fields(t.Call("startNode", [value]), "project", "path")
                place.entries += _fields(value, "lines").entries
                return place
            case "path":
                nodes, edges = (t.Call(parts, [t.clone(value)]) for parts in ("nodes", "relationships"))
                return t.ListOf([self.each(edges, EDGE), self.each(nodes, NODE)])
            case "list":
                too_many = t.Operation([">"], [t.Call("size", [t.clone(value)]), t.Constant(MAX_GROUP)])
                return t.Case(None, [t.When(too_many, t.Constant(LEFT_OUT))], self.each(value, known.item))
        return value

    def each(self, values: t.Expression, known: Type) -> t.Expression:
        item = self.names.new()
        return t.Comprehension(item, values, None, self.places(t.Variable(item), known))


def _fields(subject: t.Expression, *keys: str) -> t.MapOf:
    return t.MapOf([t.Entry(key, t.Property(t.clone(subject), key)) for key in keys])


def _dropped_by(projection: t.Projection, carried: Carried) -> list[str]:
    passed = {item.value.name for item in projection.items if isinstance(item.value, t.Variable)}
    return [name for name, known in carried.items() if name not in passed or not (known.is_entity or known == PATH)]


def _shown(item: t.Item) -> set[str]:
    """The variables whose values the item shows, and does not only count or sum."""
    aggregates = aggregates_in(item)
    parts = [call for call in aggregates if t.is_call(call, "collect")] if aggregates else [item.value]
    return {name for part in parts for name in t.variable_names(part)}


def _distinct_after(union: t.Query) -> t.Projection:
    """Turn UNION into UNION ALL. Returns the clause that removes the duplicates in its place."""
    union.union_all = True
    result = union.branches[0].result
    assert result is not None
    return t.Projection("WITH", t.passing(item.name for item in result.items), distinct=True)

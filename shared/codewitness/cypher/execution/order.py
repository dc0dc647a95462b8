"""Break ties, so that a limit cuts the same rows, and a list has the same order, on each run and engine.

An order that the user set earlier in the query is never undone. Cypher does not promise to keep it, but engines do
and queries rely on it.
"""

from __future__ import annotations

from collections.abc import Iterable

from codewitness.cypher import tree as t
from codewitness.cypher.binding import UNKNOWN, Bindings, Type
from codewitness.cypher.execution.names import Names
from codewitness.cypher.functions import aggregates_in, is_grouping, merges_rows

Typed = tuple[t.Expression, Type]
Order = list[t.SortKey] | None
"""The keys that the rows are sorted by so far. None if they have an order that no key expresses."""


def break_ties(query: t.Query, bindings: Bindings, names: Names) -> None:
    whole = {id(query)} | {id(inner.query) for inner in t.find(query, t.Subquery) if inner.kind == "COLLECT"}
    sorter = _Sorter(bindings, names, whole)
    for each in t.find(query, t.Query):
        for branch in each.branches:
            sorter.branch(branch, is_shown=id(each) in whole)


def identity(value: t.Expression, known: Type, names: Names) -> list[t.Expression]:
    """Values that tell such things apart, and that every engine sorts alike."""
    match known.kind:
        case "node":
            return [t.Property(t.clone(value), key) for key in ("id", "project")]
        case "edge":
            ends = [t.Property(t.Call(end, [t.clone(value)]), "id") for end in ("startNode", "endNode")]
            return [*ends, t.Call("type", [t.clone(value)])]
        case "path":
            nodes, edges = (t.Call(parts, [t.clone(value)]) for parts in ("nodes", "relationships"))
            node, edge = names.new(), names.new()
            ids = t.Comprehension(node, nodes, None, t.Property(t.Variable(node), "id"))
            return [ids, t.Comprehension(edge, edges, None, t.Call("type", [t.Variable(edge)]))]
        case "list" if known.item.kind not in ("scalar", "unknown"):
            item = names.new()
            keys = identity(t.Variable(item), known.item, names)
            return [t.Comprehension(item, t.clone(value), None, t.ListOf(keys))]
        case "map":
            fields = known.fields or (("id", UNKNOWN),)
            return [key for name, field in fields for key in identity(t.Property(value, name), field, names)]
    return [t.clone(value)]


def extend_order(projection: t.Projection, values: Iterable[t.Expression]) -> None:
    for value in values:
        if all(value != key.value for key in projection.order):
            projection.order.append(t.SortKey(value))


class _Sorter:
    def __init__(self, bindings: Bindings, names: Names, shown: set[int]) -> None:
        self.bindings, self.names, self.shown = bindings, names, shown

    def branch(self, branch: t.Branch, *, is_shown: bool) -> None:
        """`is_shown` says that the order of the branch's rows can be seen in the result."""
        order: Order = []
        clauses, branch.clauses = branch.clauses, []
        for place, clause in enumerate(clauses):
            if isinstance(clause, t.Projection):
                if order is not None and place:
                    branch.clauses += self.before_collecting(clause, order)
                order = self.projection(clause, order, is_shown=is_shown and clause.keyword == "RETURN")
            elif _has_own_order(clause) and not _is_sorted_again(clauses[place:], is_shown):
                order = self.streamed(clause, clauses[place:], order, branch.clauses)
            branch.clauses.append(clause)

    def streamed(self, clause: t.Clause, later: list[t.Clause], order: Order, before: list[t.Clause]) -> Order:
        """For a clause that gives rows in an order of its own, add what sorts its input to the clauses `before`."""
        if isinstance(clause, t.CallSubquery):
            self.shown.add(id(clause.query))
        if order is None:
            return None
        scope = self.bindings.scope_at(clause)
        sorts = self.sorting(order, [(t.Variable(name), scope[name]) for name in sorted(scope)]) if before else []
        before += sorts
        if not (isinstance(clause, t.Unwind) and self.can_number(clause, later)):
            return None
        before.append(positions := self.numbered(clause))
        return [*(sorts[0].order if sorts else order), t.SortKey(t.Variable(positions.variable))]

    def can_number(self, unwind: t.Unwind, later: list[t.Clause]) -> bool:
        """Whether several rows may follow from one element of a list that is cheap to read again."""
        is_cheap = isinstance(unwind.source, t.Parameter | t.ListOf)
        return is_cheap and not self.bindings.type_of(unwind.source).item.is_entity and t.Match in map(type, later)

    def numbered(self, unwind: t.Unwind) -> t.Unwind:
        """Make the UNWIND take one element, by position. Returns the clause that gives the positions."""
        # Like UNWIND itself, this takes null for no elements, and any other single value for one.
        items = t.Call("coalesce", [t.joined("+", [t.ListOf([]), unwind.source]), t.ListOf([])])
        last = t.joined("-", [t.Call("size", [t.clone(items)]), t.Constant(1)])
        positions = t.Unwind(t.Call("range", [t.Constant(0), last]), self.names.new())
        unwind.source = t.ListOf([t.Subscript(items, t.Variable(positions.variable))])
        return positions

    def projection(self, projection: t.Projection, before: Order, *, is_shown: bool) -> Order:
        projection.order = [
            t.SortKey(value, key.descending)
            for key in projection.order
            for value in identity(key.value, self.bindings.type_of(key.value), self.names)
        ]
        inherited = _restated(before, projection)
        if inherited is None and (projection.order or is_grouping(projection)):
            inherited = []
        if inherited is None:
            return None
        if projection.order or projection.skip or projection.limit or is_shown:
            projection.order += [key for key in inherited if all(key.value != own.value for own in projection.order)]
            extend_order(projection, self.tie_breakers(projection))
            inherited = projection.order
        return inherited if _outlasts(inherited, projection) else None

    def tie_breakers(self, projection: t.Projection) -> list[t.Expression]:
        columns: list[Typed] = [
            (t.Variable(item.name), self.bindings.type_of(item.value))
            for item in projection.items
            if item.name and not aggregates_in(item)
        ]
        if not merges_rows(projection):
            named = {item.name for item in projection.items}
            scope = self.bindings.scope_at(projection)
            columns += [
                (t.Variable(name), scope[name]) for name in sorted(scope.keys() - named) if scope[name].is_entity
            ]
        return self.keys(columns)

    def keys(self, values: list[Typed]) -> list[t.Expression]:
        # Lists go last, since the order inside one may itself depend on the engine.
        ranked = sorted(values, key=lambda pair: pair[1].kind == "list")
        return [key for value, known in ranked for key in identity(value, known, self.names)]

    def before_collecting(self, projection: t.Projection, order: list[t.SortKey]) -> list[t.Projection]:
        scope = self.bindings.scope_at(projection)
        values: list[Typed] = []
        for call in (found for item in projection.items for found in aggregates_in(item)):
            if isinstance(call, t.Call) and t.is_call(call, "collect"):
                [value] = call.arguments
                if isinstance(value, t.Variable | t.Property):
                    values.append((value, self.bindings.type_of(value)))
                else:
                    values += [(t.Variable(name), scope[name]) for name in sorted(_free(value) & scope.keys())]
        return self.sorting(order, values)

    def sorting(self, order: list[t.SortKey], values: list[Typed]) -> list[t.Projection]:
        clause = t.Projection("WITH", [], star=True, order=[t.clone(key) for key in order])
        extend_order(clause, self.keys(values))
        return [clause] if values and clause.order else []


def _has_own_order(clause: t.Clause) -> bool:
    if isinstance(clause, t.CallSubquery):
        return len(clause.query.branches) > 1 or any(inner.order for inner in t.find(clause, t.Projection))
    return isinstance(clause, t.Unwind | t.CallProcedure)


def _is_sorted_again(later: list[t.Clause], is_shown: bool) -> bool:
    """Whether the order of the rows that these clauses get makes no difference."""
    for clause in later:
        if isinstance(clause, t.Projection):
            if any(t.is_call(call, "collect") for item in clause.items for call in aggregates_in(item)):
                return False
            if clause.order or is_grouping(clause):
                return True
            if clause.skip or clause.limit:
                return False
    return not is_shown


def _outlasts(order: list[t.SortKey], projection: t.Projection) -> bool:
    """Whether a later clause could sort by these keys again."""
    kept = {item.name for item in projection.items}
    return all(_free(key) <= kept and not _is_random(key) for key in order)


def _restated(order: Order, projection: t.Projection) -> Order:
    """The keys as the projection's ORDER BY can name them, or None if it cannot."""
    if order is None:
        return None
    kept = {item.name for item in projection.items if item.value == t.Variable(item.name or "")}
    shadowed = {item.name for item in projection.items} - kept
    keys = []
    for key in order:
        alias = next((item.name for item in projection.items if item.value == key.value), None)
        if alias:
            keys.append(t.SortKey(t.Variable(alias), key.descending))
        elif _free(key) <= kept or not (merges_rows(projection) or _free(key) & shadowed):
            keys.append(t.clone(key))
        else:
            return None
    return keys


def _free(tree: t.Tree) -> set[str]:
    """The variables that it needs from outside, and those of its patterns."""
    if isinstance(tree, t.Comprehension):
        inner = {name for part in (tree.where, tree.value) if part for name in _free(part)}
        return _free(tree.source) | inner - {tree.variable}
    own = tree.name if isinstance(tree, t.Variable) else getattr(tree, "variable", None)
    return {name for child in t.children(tree) for name in _free(child)} | ({own} if own else set())


def _is_random(key: t.SortKey) -> bool:
    return any(t.is_call(node, "rand", "randomuuid") for node in t.walk(key))

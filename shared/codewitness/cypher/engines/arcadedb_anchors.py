"""Turns and cuts patterns so that ArcadeDB enters each at its best node."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.columns import results
from codewitness.cypher.execution.anchors import selectivity
from codewitness.cypher.execution.names import Names

_MAX_SORTED_PATHS = 20
"""Sorting the paths of one MATCH takes cubic time."""


def start_at_anchors(query: t.Query, bindings: Bindings, names: Names) -> None:
    """ArcadeDB walks a pattern from the left, so put the bound or most selective node there."""
    for match in t.find(query, t.Match):
        paths = match.paths
        if len(paths) > _MAX_SORTED_PATHS or any(_refers_to_itself(path, paths) for path in paths):
            continue
        bound, waiting, ordered = set(bindings.scope_at(paths[0])), list(paths), []
        while waiting:
            ranked = [(path, *_anchor(path, match, bound)) for path in waiting]
            path, _, place = max(ranked, key=lambda entry: (not entry[0].function, entry[1]))
            waiting = [other for other in waiting if other is not path]
            bound |= t.variable_names(path)
            ordered += _entered_at(place, path, query, names)
        match.paths = ordered


def _refers_to_itself(path: t.Path, paths: list[t.Path]) -> bool:
    """Whether a condition inside the pattern reads one of its other variables, which must then be bound first."""
    declared = {part.variable for other in paths for part in other.parts if not isinstance(part, t.Group)}
    return any(
        variable.name in declared - {getattr(part, "variable", None)}
        for part in path.parts
        for variable in t.find(part, t.Variable)
    )


def _anchor(path: t.Path, match: t.Match, bound: set[str]) -> tuple[int, int]:
    """The rank and place of the best node. An end wins a tie, and the left end first."""
    last = len(path.parts) - 1
    places = [0, last, *range(1, last)]
    ranks = [
        (selectivity(node, match.where, bound), place)
        for place in places
        if isinstance(node := path.parts[place], t.NodePattern)
    ]
    return max(ranks, key=lambda pair: pair[0])


def _entered_at(place: int, path: t.Path, query: t.Query, names: Names) -> list[t.Path]:
    """The path, turned or cut in two so that it starts at the node in that place."""
    node, is_last = path.parts[place], place == len(path.parts) - 1
    if place == 0 or path.function or not isinstance(node, t.NodePattern):
        return [path]
    if not is_last and path.variable:
        return [path]
    head = path.parts[: place + 1]
    if not _mirror_uses([*_list_variables(head), *filter(None, [path.variable])], path, query):
        return [path]
    tail = [] if is_last else [t.Path([t.NodePattern(names.of(node).name), *path.parts[place + 1 :]])]
    path.parts = head
    _turn(path)
    return [path, *tail]


def _turn(path: t.Path) -> None:
    path.parts.reverse()
    for part in path.parts:
        if isinstance(part, t.EdgePattern):
            part.direction = t.OPPOSITE[part.direction]
        elif isinstance(part, t.Group):
            _turn(part.path)


def _list_variables(parts: list[t.NodePattern | t.EdgePattern | t.Group]) -> list[str]:
    """The variables that hold a list in the order of the walk."""
    repeated = [part for part in parts if isinstance(part, t.EdgePattern) and part.repeat]
    grouped = [inner for part in parts if isinstance(part, t.Group) for inner in part.path.parts]
    return [name for part in (*repeated, *grouped) if (name := getattr(part, "variable", None))]


def _mirror_uses(variables: list[str], path: t.Path, query: t.Query) -> bool:
    """Make each use of these lists, or of the path, read it backwards. If one cannot be, change none."""
    if not variables:
        return True
    if _declares_again(query, variables):
        return False
    shown = {id(item): result for result in results(query) for item in result.items}
    mirrors: dict[int, t.Tree] = {}
    for parent, use in _uses_outside(path, variables, query):
        is_path = use.name == path.variable
        if id(parent) in shown and isinstance(parent, t.Item):
            if shown[id(parent)].order:
                return False
            mirrors[id(parent)] = t.Item(_path_backwards(use) if is_path else _backwards(use), parent.name)
        elif _ignores_direction(parent):
            continue
        elif not is_path:
            mirrors[id(use)] = _backwards(use)
        elif isinstance(parent, t.Call) and t.is_call(parent, "nodes", "relationships"):
            mirrors[id(parent)] = _backwards(parent)
        else:
            return False
    t.rewrite(query, lambda node: mirrors.get(id(node)))
    return True


def _declares_again(query: t.Query, variables: list[str]) -> bool:
    declared = [getattr(node, field, None) for node in t.walk(query) for field in ("variable", "alias", "accumulator")]
    return any(declared.count(name) > 1 for name in variables)


def _uses_outside(path: t.Path, variables: list[str], query: t.Query) -> Iterator[tuple[t.Tree, t.Variable]]:
    """Each use of the variables, after the tree that holds it."""
    inside = {id(node) for node in t.walk(path)}
    for parent in t.walk(query):
        for use in t.children(parent):
            if id(parent) not in inside and isinstance(use, t.Variable) and use.name in variables:
                yield parent, use


def _ignores_direction(parent: t.Tree) -> bool:
    passes_on = isinstance(parent, t.CallSubquery) or (isinstance(parent, t.Item) and parent.alias is None)
    return passes_on or isinstance(parent, t.Postfix) or t.is_call(parent, "length", "size", "count")


def _backwards(items: t.Expression) -> t.Expression:
    return t.Call("reverse", [t.clone(items)])


def _path_backwards(path: t.Variable) -> t.Expression:
    """The map that a store makes of a path."""
    entries = [t.Entry(parts, _backwards(t.Call(parts, [path]))) for parts in ("nodes", "relationships")]
    return t.Case(None, [t.When(t.Postfix("IS NOT NULL", t.clone(path)), t.MapOf(entries))], None)

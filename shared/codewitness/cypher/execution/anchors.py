"""Where a pattern is best entered, and what each engine needs in order to enter it there."""

from __future__ import annotations

from collections.abc import Collection

from codewitness.cypher import tree as t
from codewitness.cypher.binding import Bindings
from codewitness.cypher.columns import results
from codewitness.cypher.execution.names import Names
from codewitness.graph.vocabulary import SCHEMA

_BOUND, _NAMED, _MATCHED, _FEW, _FILTERED, _LABELLED = 100, 80, 40, 20, 10, 1
_MAX_SORTED_PATHS = 20
"""Sorting the paths of one MATCH takes cubic time."""
_NAMING = ("id", "name", "qualified_name", "path", "url", "package")
_NUMEROUS = frozenset({"Function", "Variable", "Class", "External", "Module"})


def selectivity(node: t.NodePattern, where: t.Expression | None, bound: Collection[str] = ()) -> int:
    """A rough rank, higher for a pattern that fewer nodes fit."""
    if node.variable in bound:
        return _BOUND
    ranks = [_NAMED if entry.key in _NAMING else _FILTERED for entry in node.properties]
    if node.variable:
        ranks += [_rank(test, node.variable, bound) for test in t.conjuncts(t.all_of(where, node.where))]
    if isinstance(node.labels, t.Label) and node.labels.name not in _NUMEROUS:
        ranks.append(_FEW)
    return max(ranks, default=0) + _LABELLED * (node.labels is not None)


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


def label_anchors(query: t.Query, bindings: Bindings) -> None:
    """Neo4j's indexes go by label, and without one it would scan every project on the server."""
    for match in t.find(query, t.Match):
        for path in match.paths:
            nodes = [(place, node) for place, node in enumerate(path.parts) if isinstance(node, t.NodePattern)]
            ranks = [selectivity(node, match.where, bindings.scope_at(path)) for _, node in nodes]
            if max(ranks) < _BOUND:
                place, node = nodes[ranks.index(max(ranks))]
                node.labels = node.labels or _implied_labels(path, place, bindings)


def _implied_labels(path: t.Path, place: int, bindings: Bindings) -> t.Labels | None:
    labels = set(bindings.type_of(path.parts[place]).names or SCHEMA.nodes)
    for beside, outward in ((place - 1, "left"), (place + 1, "right")):
        edge = path.parts[beside] if 0 <= beside < len(path.parts) else None
        if isinstance(edge, t.EdgePattern) and not edge.repeat and edge.direction != "either":
            types = [SCHEMA.relationships.get(name) for name in bindings.type_of(edge).names or SCHEMA.relationships]
            labels &= {pair[edge.direction != outward] for kind in types if kind for pair in kind.endpoints}
    options: list[t.Labels] = [t.Label(name) for name in sorted(labels)]
    return t.LabelOperation("|", options) if len(options) > 1 else next(iter(options), None)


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
    nodes, inside = t.walk(query), {id(node) for node in t.walk(path)}
    declared = [getattr(node, field, None) for node in nodes for field in ("variable", "alias", "accumulator")]
    if any(declared.count(name) > 1 for name in variables):
        return False
    shown = {id(item): result for result in results(query) for item in result.items}
    mirrors: dict[int, t.Tree] = {}
    for parent in (node for node in nodes if id(node) not in inside):
        for use in t.children(parent):
            if not (isinstance(use, t.Variable) and use.name in variables):
                continue
            if id(parent) in shown and isinstance(parent, t.Item):
                if shown[id(parent)].order:
                    return False
                mirrored = _path_backwards(use) if use.name == path.variable else _backwards(use)
                mirrors[id(parent)] = t.Item(mirrored, parent.name)
            elif _ignores_direction(parent):
                continue
            elif use.name != path.variable:
                mirrors[id(use)] = _backwards(use)
            elif isinstance(parent, t.Call) and t.is_call(parent, "nodes", "relationships"):
                mirrors[id(parent)] = _backwards(parent)
            else:
                return False
    t.rewrite(query, lambda node: mirrors.get(id(node)))
    return True


def _ignores_direction(parent: t.Tree) -> bool:
    passes_on = isinstance(parent, t.CallSubquery) or (isinstance(parent, t.Item) and parent.alias is None)
    return passes_on or isinstance(parent, t.Postfix) or t.is_call(parent, "length", "size", "count")


def _backwards(items: t.Expression) -> t.Expression:
    return t.Call("reverse", [t.clone(items)])


def _path_backwards(path: t.Variable) -> t.Expression:
    """The map that a store makes of a path."""
    entries = [t.Entry(parts, _backwards(t.Call(parts, [path]))) for parts in ("nodes", "relationships")]
    return t.Case(None, [t.When(t.Postfix("IS NOT NULL", t.clone(path)), t.MapOf(entries))], None)

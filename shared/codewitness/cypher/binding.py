"""Which variables are in scope at each place, and what is known of their values."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from codewitness.cypher import tree as t
from codewitness.cypher.functions import merges_rows
from codewitness.schema import Schema


class Type(NamedTuple):
    kind: Literal["node", "edge", "path", "list", "map", "scalar", "unknown"]
    names: frozenset[str] | None = None
    """The labels of a node or the types of an edge, one of which it has. None is any."""
    element: Type | None = None
    fields: tuple[tuple[str, Type], ...] = ()
    """Those of a map that are known."""

    @property
    def item(self) -> Type:
        return self.element or UNKNOWN

    @property
    def is_entity(self) -> bool:
        return self.kind in ("node", "edge")


UNKNOWN, SCALAR, MAP = Type("unknown"), Type("scalar"), Type("map")
NODE, EDGE, PATH = Type("node"), Type("edge"), Type("path")
Scope = dict[str, Type]


def list_of(element: Type) -> Type:
    return Type("list", element=UNKNOWN if element.item.item.kind == "list" else element)


def _flat(known: Type) -> Type:
    """Without the fields of its maps. Maps that are nested clause by clause would otherwise grow exponentially."""
    return list_of(_flat(known.item)) if known.kind == "list" else known._replace(fields=())


_RESULTS = {
    **dict.fromkeys(("startnode", "endnode"), NODE),
    **dict.fromkeys(("keys", "labels", "range", "split"), list_of(SCALAR)),
    **dict.fromkeys(("tobooleanlist", "tofloatlist", "tointegerlist", "tostringlist"), list_of(SCALAR)),
    "nodes": list_of(NODE),
    "relationships": list_of(EDGE),
    "properties": MAP,
}


def _either(types: Iterable[Type]) -> Type:
    """What is known of a value that has one of these types."""
    options = set(types)
    if len(options) == 1:
        return options.pop()
    if len({option.kind for option in options}) != 1:
        return UNKNOWN
    kind = next(iter(options)).kind
    if kind == "list":
        return list_of(_either(option.item for option in options))
    names = [option.names for option in options if option.names is not None]
    return Type(kind, frozenset().union(*names) if len(names) == len(options) else None)


def _narrowed(known: Type, names: frozenset[str] | None) -> Type:
    if names is None or known.names is None:
        return known._replace(names=known.names or names)
    return known._replace(names=known.names & names or known.names | names)


def _names(labels: t.Labels | None, known: Collection[str]) -> frozenset[str] | None:
    if labels is None or isinstance(labels, t.Label):
        return frozenset([labels.name]) if labels and labels.name else None
    parts = [_names(operand, known) or frozenset(known) for operand in labels.operands]
    if labels.operator == "!":
        return frozenset(known) - parts[0] or None
    every = frozenset().union(*parts)
    return every if labels.operator == "|" else every.intersection(*parts) or every


class Bindings:
    """The result of one walk over a query. A pass that changes variables or labels makes it stale."""

    def __init__(self, query: t.Query, schema: Schema) -> None:
        self.undefined: list[tuple[t.Variable, Scope]] = []
        self.clashes: list[tuple[t.Tree, str]] = []
        """Variables that are declared again, or as another kind of thing."""
        self._schema = schema
        # Each entry keeps its tree alive, so that no later tree gets the same id.
        self._types: dict[int, tuple[t.Tree, Type]] = {}
        self._scopes: dict[int, tuple[t.Tree, Scope]] = {}
        self._stars: dict[int, list[str]] = {}
        self._imports: dict[int, set[str]] = {}
        self._query(query, {})

    def type_of(self, tree: t.Tree) -> Type:
        """The type of an expression, or of a node or edge pattern."""
        return self._types.get(id(tree), (tree, UNKNOWN))[1]

    def scope_at(self, tree: t.Clause | t.Path) -> Scope:
        """The variables that are bound before the clause or path."""
        return self._scopes[id(tree)][1]

    def imported_at(self, projection: t.Projection) -> set[str]:
        """The variables of an enclosing query, which stay visible though the projection does not name them."""
        return self._imports[id(projection)] - {item.name for item in projection.items}

    def starred(self, projection: t.Projection) -> list[str]:
        """The variables that the projection's `*` stands for."""
        return self._stars[id(projection)]

    def _query(self, query: t.Query, outer: Scope, importable: Scope | None = None) -> Scope:
        """`outer` stays visible throughout. `importable` is what a leading WITH may name."""
        results = []
        for branch in query.branches:
            first = branch.clauses[0]
            imports = importable if isinstance(first, t.Projection) and first.keyword == "WITH" else None
            scope = imports or outer
            for clause in branch.clauses:
                self._scopes[id(clause)] = clause, scope
                scope = self._clause(clause, scope, outer)
            results.append(scope)
        return {name: _either(result.get(name, UNKNOWN) for result in results) for name in results[0]}

    def _clause(self, clause: t.Clause, scope: Scope, outer: Scope) -> Scope:
        match clause:
            case t.Match(paths, where, optional):
                inner = self._match(paths, where, scope)
                return inner | scope if optional else inner
            case t.Unwind(source, variable):
                return self._declared(clause, scope, {variable: self._type(source, scope).item})
            case t.Projection():
                return self._projection(clause, scope, outer)
            case t.CallSubquery(query, None):
                return self._declared(clause, scope, self._query(query, {}, scope))
            case t.CallSubquery(query, imports, imports_all):
                imported = scope if imports_all else {name.name: self._type(name, scope) for name in imports or ()}
                return self._declared(clause, scope, self._query(query, imported))
            case t.CallProcedure(_, arguments, yields, where):
                self._each(arguments, scope)
                names = [field.value.name for field in yields if isinstance(field.value, t.Variable)]
                scope = self._declared(clause, scope, dict.fromkeys(names, UNKNOWN))
                self._each([where], scope)
        return scope

    def _declared(self, place: t.Tree, scope: Scope, new: Scope) -> Scope:
        self.clashes += [(place, name) for name in new if name in scope]
        return scope | new

    def _projection(self, projection: t.Projection, scope: Scope, outer: Scope) -> Scope:
        types = [(item.name, self._type(item.value, scope)) for item in projection.items]
        projected = {name: known for name, known in scope.items() if projection.star and name not in outer}
        self._imports[id(projection)] = set(outer)
        self._stars[id(projection)] = sorted(projected.keys() - {name for name, _ in types})
        projected |= {name: known for name, known in types if name}
        before = len(self.undefined)
        later = [*(key.value for key in projection.order), projection.where]
        self._each(later, scope | projected)
        if merges_rows(projection) and len(self.undefined) == before:
            gone = scope.keys() - projected.keys() - outer.keys()
            self.undefined += [(name, projected) for tree in later for name in _unprojected(tree, projection, gone)]
        self._each([projection.skip, projection.limit], {})
        return projected if projection.keyword == "RETURN" else outer | projected

    def _match(self, paths: list[t.Path], where: t.Expression | None, before: Scope) -> Scope:
        scope = dict(before)
        for path in paths:
            self._scopes[id(path)] = path, before
            self._declare_path(path, scope)
        for test in t.conjuncts(where):
            match test:
                case t.HasLabels(t.Variable(name), labels) if scope.get(name, UNKNOWN).kind == "node":
                    scope[name] = _narrowed(scope[name], _names(labels, self._schema.nodes))
        for part in (part for path in paths for part in path.parts):
            if isinstance(part, t.Group):
                own = t.variable_names(part.path) - before.keys()
                declared = {inner.variable for inner in part.path.parts if not isinstance(inner, t.Group)} & own
                self._match([part.path], part.where, {name: scope[name] for name in scope if name not in declared})
                continue
            known = scope[part.variable] if part.variable else self._pattern_type(part)
            known = known.item if known.kind == "list" else known
            self._types[id(part)] = part, known
            self._each([*part.properties, part.where], scope | ({part.variable: known} if part.variable else {}))
        self._each([where], scope)
        return scope

    def _declare_path(self, path: t.Path, scope: Scope, repeated: bool = False) -> None:
        if path.variable:
            scope |= self._declared(path, scope, {path.variable: PATH})
        for part in path.parts:
            if isinstance(part, t.Group):
                self._declare_path(part.path, scope, repeated=True)
            elif part.variable:
                own, known = self._pattern_type(part), scope.get(part.variable, UNKNOWN)
                if repeated or (isinstance(part, t.EdgePattern) and part.repeat):
                    own = list_of(own)
                if known.kind not in (own.kind, "unknown"):
                    self.clashes.append((part, part.variable))
                scope[part.variable] = _narrowed(known, own.names) if known.kind == own.kind else own

    def _pattern_type(self, pattern: t.NodePattern | t.EdgePattern) -> Type:
        if isinstance(pattern, t.NodePattern):
            return Type("node", _names(pattern.labels, self._schema.nodes))
        return Type("edge", _names(pattern.labels, self._schema.relationships))

    def _each(self, trees: Iterable[t.Tree | None], scope: Scope) -> None:
        for tree in trees:
            if tree is not None:
                self._type(tree, scope)

    def _type(self, tree: t.Tree, scope: Scope) -> Type:
        known = self._scoped_type(tree, scope)
        if known is None:
            self._each(t.children(tree), scope)
            known = self._plain_type(tree)
        self._types[id(tree)] = tree, known
        return known

    def _scoped_type(self, tree: t.Tree, scope: Scope) -> Type | None:
        """The type of an expression that reads or extends the scope."""
        match tree:
            case t.Variable(name):
                if name not in scope:
                    self.undefined.append((tree, scope))
                return scope.get(name, UNKNOWN)
            case t.Comprehension(variable, source, where, value, quantifier):
                inner = scope | {variable: self._type(source, scope).item}
                self._each([where], inner)
                return SCALAR if quantifier else list_of(self._type(value, inner) if value else inner[variable])
            case t.Reduce(accumulator, initial, variable, source, step):
                start = self._type(initial, scope)
                self._type(step, scope | {accumulator: UNKNOWN, variable: self._type(source, scope).item})
                return SCALAR if start == SCALAR else UNKNOWN
            case t.PatternTest(path):
                self._match([path], None, scope)
                return SCALAR
            case t.PatternComprehension(path, where, value):
                return list_of(self._type(value, self._match([path], where, scope)))
            case t.Subquery(kind, query):
                self._query(query, scope)
                results = [branch.result for branch in query.branches if branch.result]
                values = (self.type_of(item.value) for result in results for item in result.items)
                return list_of(_either(values)) if kind == "COLLECT" else SCALAR
        return None

    def _plain_type(self, tree: t.Tree) -> Type:
        of = self.type_of
        match tree:
            case t.Constant(None) | t.Parameter():
                return UNKNOWN
            case t.Property(subject, key):
                return self._property_type(of(subject), key)
            case t.Subscript(subject):
                return of(subject).item
            case t.Slice(subject):
                return list_of(of(subject).item)
            case t.ListOf(items):
                return list_of(_either(map(of, items)))
            case t.MapOf(entries) | t.MapProjection(_, entries):
                fields = {entry.key: _flat(of(entry.value)) if entry.value else UNKNOWN for entry in entries}
                return Type("map", fields=tuple(fields.items()))
            case t.Operation(operators, operands) if "+" in operators or "||" in operators:
                return _either(map(of, operands))
            case t.Case(_, branches, otherwise):
                return _either(map(of, _outcomes(branches, otherwise)))
            case t.Call(name, arguments):
                return _call_type(name.lower(), [of(argument) for argument in arguments] or [UNKNOWN])
        return SCALAR

    def _property_type(self, subject: Type, key: str) -> Type:
        if not subject.is_entity:
            return dict(subject.fields).get(key, UNKNOWN)
        declared = (properties.get(key) for properties in declared_properties(self._schema, subject) if properties)
        return _either(list_of(SCALAR) if kind.endswith("[]") else SCALAR for kind in declared if kind)


def declared_properties(schema: Schema, entity: Type) -> list[dict[str, str] | None]:
    """The properties, with their types, of each label or type that the node or edge may have."""
    table = schema.nodes if entity.kind == "node" else schema.relationships
    found = [table[name].properties if name in table else None for name in sorted(entity.names or table)]
    return [None if properties is None else dict(properties) for properties in found]


def _outcomes(branches: list[t.When], otherwise: t.Expression | None) -> list[t.Expression]:
    """What a CASE may give, other than null."""
    results = [*(branch.result for branch in branches), otherwise]
    return [result for result in results if result is not None and result != t.Constant(None)]


def _call_type(name: str, arguments: list[Type]) -> Type:
    if name == "collect":
        return list_of(arguments[0])
    if name in ("head", "last"):
        return arguments[0].item
    if name in ("tail", "reverse", "min", "max", "nullif"):
        return arguments[0]
    return _either(arguments) if name == "coalesce" else _RESULTS.get(name, SCALAR)


def _unprojected(tree: t.Tree | None, projection: t.Projection, gone: set[str]) -> list[t.Variable]:
    """The uses of variables that a DISTINCT or an aggregation has dropped, outside its own items."""
    if tree is None or any(tree == item.value for item in projection.items):
        return []
    if isinstance(tree, t.Variable):
        return [tree] if tree.name in gone else []
    gone = gone - {getattr(tree, "variable", None), getattr(tree, "accumulator", None)}
    return [name for child in t.children(tree) for name in _unprojected(child, projection, gone)]

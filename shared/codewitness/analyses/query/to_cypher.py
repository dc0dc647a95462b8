"""Writes a plan as parameterised Cypher that starts from its most selective node."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from codewitness.analyses.query.form import MEANINGS, Has, Order
from codewitness.analyses.query.plan import Group, Link, Negation, SameFile, Selection, Test, Within
from codewitness.analyses.symbols import Symbol, symbol_columns
from codewitness.graph.vocabulary import SCHEMA

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

MEASURES = {
    "lines": "lines",
    "complexity": "complexity",
    "parameter_count": "parameters",
    "calls": "callees",
    "called_by": "callers",
    "imported_by": "importers",
    "inherited_by": "subclasses",
    "defines": "members",
}
"""The column for what rows are ordered by, where it is not `count`."""

_SITE_TYPES = {"CALLS", "INSTANTIATES", "REFERENCES", "IMPORTS"}
_TREE_TYPES = {"INHERITS_FROM", "IMPLEMENTS", "OVERRIDES", "DEFINES"}
_MOST_PATHS = 2000
_OPERATORS = {"starts_with": "STARTS WITH", "ends_with": "ENDS WITH", "contains": "CONTAINS"}
_DERIVED = {
    "is_dunder": "{n}.name STARTS WITH '__' AND {n}.name ENDS WITH '__'",
    "is_static": "'staticmethod' IN {n}.decorators OR {n}.signature CONTAINS 'static '",
    "is_abstract": "'abstractmethod' IN {n}.decorators OR {n}.signature CONTAINS 'abstract '",
    "is_private": "NOT {n}.is_public AND CASE {n}.language WHEN 'python' THEN {n}.name STARTS WITH '_' "
    "WHEN 'java' THEN coalesce({n}.signature STARTS WITH 'private ', true) ELSE true END",
}
_IDENTITY = "n.name AS name, n.qualified_name AS qualified_name,\n  {kind} AS kind, n.path AS path"
_BY_PLACE = "project, path, start_line, qualified_name"


class Statement(NamedTuple):
    cypher: str
    parameters: dict[str, Any]


def site_link(selection: Selection) -> Link | None:
    """The link whose lines lie in the selected nodes themselves, if the query starts from one."""
    anchor = None if selection.named else selection.anchor
    is_direct = isinstance(anchor, Link) and anchor.depth == 1 and not anchor.backwards
    return anchor if isinstance(anchor, Link) and is_direct and set(anchor.types) <= _SITE_TYPES else None


class Compiler:
    """Writes one query."""

    def __init__(self, reader: SnapshotReader) -> None:
        self._several_projects = len(reader.snapshots) > 1
        self._max_depth = reader.settings.max_depth
        self._parameters: dict[str, Any] = {}
        self._taken: Counter[str] = Counter()

    def members(self, selection: Selection) -> Statement:
        return self._query([*self._match(selection, "n"), f"RETURN DISTINCT {symbol_columns('n')}"])

    def count(self, selection: Selection) -> Statement:
        path = "" if set(_possible_labels(selection)) == {"External"} else " n.path AS path,"
        distinct = f"WITH DISTINCT n.project AS project,{path} n.qualified_name AS qualified_name"
        return self._query([*self._match(selection, "n"), distinct, "RETURN count(*) AS count"])

    def count_sites(self, selection: Selection) -> Statement:
        """Needs a `site_link`."""
        lines = ["UNWIND site.lines AS line", "WITH DISTINCT n, line", "RETURN count(*) AS count"]
        return self._query([*self._match(selection, "n", "site"), *lines])

    def rows(self, selection: Selection, order: Order | None, limit: int) -> Statement:
        """One row for each symbol, with its overloads."""
        sites = None if order else site_link(selection)
        clauses = self._match(selection, "n", "site" if sites else "")
        identity = _IDENTITY.format(kind=_kind_of(selection))
        columns = [identity, "min(n.start_line) AS start_line, min(n.end_line) AS end_line, n.project AS project"]
        if set(_possible_labels(selection)) == {"External"}:
            columns = [identity.replace("n.path", "null"), "null AS start_line, null AS end_line, n.project AS project"]
            clauses += [] if order else ["WITH DISTINCT n"]
        sort = _BY_PLACE
        if order:
            column = MEASURES.get(order.by, "count")
            columns.append(f"{self._measure(order, clauses)} AS {column}")
            sort = f"{column}{'' if order.ascending else ' DESC'}, {sort}"
            if order.by not in MEANINGS:
                # Each overload has a size of its own.
                columns[1] = "n.start_line AS start_line, n.end_line AS end_line, n.project AS project"
        elif sites:
            kept = "n, line" + ", target" * bool(sites.bases)
            clauses += ["UNWIND site.lines AS line", f"WITH {kept} ORDER BY line"]
            columns.append("collect(DISTINCT line) AS at_lines")
            if sites.bases:
                bases = self._parameter("bases", _ids(sites.bases))
                columns.append(f"min(CASE WHEN target.id IN {bases} THEN target.qualified_name END) AS through")
        self._parameters["limit"] = limit
        return self._query([*clauses, "RETURN " + ",\n  ".join(columns), f"ORDER BY {sort}", "LIMIT $limit"])

    def _measure(self, order: Order, clauses: list[str]) -> str:
        if order.by == "parameter_count":
            return f"max({_parameter_count('n')})"
        if order.by == "lines" or order.by == "complexity":
            return f"max(n.{order.by})"
        meaning = MEANINGS[order.by]
        label = ":Function" if order.by in ("defines", "calls") else ""
        match = f"MATCH (n){_arrow(meaning.types, meaning.backwards)}(related{label})"
        clauses.append("OPTIONAL " * order.ascending + match)
        return "count(DISTINCT related)"

    def _query(self, clauses: Sequence[str]) -> Statement:
        return Statement("\n".join(clauses), self._parameters)

    def _fresh(self, name: str) -> str:
        self._taken[name] += 1
        return name if self._taken[name] == 1 else f"{name}{self._taken[name]}"

    def _parameter(self, name: str, value: Any) -> str:
        for known, held in self._parameters.items():
            if known.rstrip("0123456789") == name and held == value:
                return f"${known}"
        name = self._fresh(f"${name}")
        self._parameters[name[1:]] = value
        return name

    def _match(self, selection: Selection, node: str, edge: str = "") -> list[str]:
        """Clauses that bind `node` to each selected node, perhaps more than once."""
        anchor = None if selection.named else selection.anchor
        start = None if selection.named or anchor else selection.own_name
        rest = [test for test in selection.tests if test is not anchor and test is not start]
        if isinstance(anchor, Link):
            clauses, conditions = self._follow(anchor, selection, node, edge)
        elif isinstance(anchor, SameFile):
            other, files = self._fresh("other"), self._fresh("files")
            clauses = [*self._match(anchor.far, other), f"WITH collect(DISTINCT {self._file(other)}) AS {files}"]
            clauses.append(f"MATCH ({node}:{'|'.join(selection.labels)})")
            conditions = [f"{self._file(node)} IN {files}"]
        else:
            pattern, conditions = self._start(selection, node, start)
            clauses = [f"MATCH {pattern}"]
        conditions += self._kinds(selection, node) + [self._test(test, node, selection) for test in rest]
        return clauses + _where(conditions)

    def _start(self, selection: Selection, node: str, name: Has | None = None) -> tuple[str, list[str]]:
        head = f"{node}:{'|'.join(_possible_labels(selection))}"
        if name:
            return f"({head} {{name: {self._parameter('name', name.value)}}})", []
        if len(selection.named) == 1 and not self._several_projects:
            return f"({head} {{id: {self._parameter('symbol', selection.named[0].id)}}})", []
        return f"({head})", self._among(selection.named, node) if selection.named else []

    def _follow(self, link: Link, selection: Selection, node: str, edge: str) -> tuple[list[str], list[str]]:
        """Start at the far end of a link, and come along it to `node`."""
        far, depth = self._fresh("target"), link.depth
        if not self._fits_a_pattern(link):
            # The walk has found all that lies on the way, and one step from there is the whole answer.
            passed = {hop.origin for hop in link.hops} | set(link.origins)
            labels, each = "|".join(sorted({symbol.label for symbol in passed})), self._fresh("id")
            clauses = [f"UNWIND {self._parameter('on_the_way', _ids(passed))} AS {each}"]
            origin, conditions, depth = f"({far}:{labels} {{id: {each}}})", self._in_projects(passed, far), 1
        elif link.far.named and not link.far.tests:
            clauses, (origin, conditions) = [], self._start(link.far, far)
        else:
            clauses, origin, conditions = [*self._match(link.far, far), f"WITH DISTINCT {far}"], f"({far})", []
        arrow = _arrow(link.types, not link.backwards, link.least, depth, edge)
        end = _node(node, selection.labels, MEANINGS[link.relation].near)
        return [*clauses, f"MATCH {origin}{arrow}{end}"], conditions + self._not_super(link, node, far)

    def _fits_a_pattern(self, link: Link) -> bool:
        """A pattern of variable length meets every path, and the gate bounds its depth if a user pastes it."""
        return link.depth == 1 or (link.depth <= self._max_depth and not link.bases and link.paths <= _MOST_PATHS)

    def _not_super(self, link: Link, caller: str, callee: str) -> list[str]:
        if not link.super_callers:
            return []
        bases, callers = self._parameter("bases", _ids(link.bases)), _ids(link.super_callers)
        return [f"NOT ({callee}.id IN {bases} AND {caller}.id IN {self._parameter('super_callers', callers)})"]

    def _among(self, symbols: Sequence[Symbol], node: str, name: str = "symbols") -> list[str]:
        return [f"{node}.id IN {self._parameter(name, _ids(symbols))}", *self._in_projects(symbols, node)]

    def _in_projects(self, symbols: Iterable[Symbol], node: str) -> list[str]:
        """Two branches of one repository share their ids."""
        if not self._several_projects:
            return []
        keys = sorted({f"{symbol.project} {symbol.id}" for symbol in symbols})
        return [f"{node}.project + ' ' + {node}.id IN {self._parameter('in_projects', keys)}"]

    def _file(self, node: str) -> str:
        return f"{node}.project + ' ' + {node}.path" if self._several_projects else f"{node}.path"

    def _kinds(self, selection: Selection, node: str) -> list[str]:
        if not selection.kinds:
            return []
        left_out = [kind for kind in SCHEMA.kinds[selection.labels[0]] if kind not in selection.kinds]
        if len(selection.kinds) == 1:
            return [f"{node}.kind = '{selection.kinds[0]}'"]
        return [
            f"{node}.kind <> '{left_out[0]}'"
            if len(left_out) == 1 < len(selection.kinds) - 1
            else f"{node}.kind IN {list(selection.kinds)}"
        ]

    def _test(self, test: Test, node: str, owner: Selection) -> str:
        """An expression that is true or false, and never null."""
        match test:
            case Has():
                return self._has(test, node, _possible_labels(owner))
            case Within(place):
                return self._place(place, node)
            case Negation(inner):
                text = self._test(inner, node, owner)
                return f"NOT {text}" if text.startswith(("(", "EXISTS")) or " " not in text else f"NOT ({text})"
            case Group(tests, needs_all):
                return _joined([self._test(each, node, owner) for each in tests], "AND" if needs_all else "OR")
            case Selection():
                labels = [] if test.named else [_joined([f"{node}:{label}" for label in test.labels], "OR")]
                return _joined(labels + self._conditions(test, node), "AND")
            case SameFile(far):
                other = self._fresh("other")
                outer = self._match(far, other)
                return f"{self._file(node)} IN COLLECT {{ {' '.join(outer)} RETURN {self._file(other)} }}"
            case Link():
                return self._linked(test, node)

    def _conditions(self, selection: Selection, node: str) -> list[str]:
        named = self._among(selection.named, node) if selection.named else []
        return named + self._kinds(selection, node) + [self._test(test, node, selection) for test in selection.tests]

    def _linked(self, link: Link, node: str) -> str:
        if link.depth > 1 and not (self._fits_a_pattern(link) and set(link.types) <= _TREE_TYPES):
            reached = [hop.reached for hop in link.hops] + list(link.origins if link.least == 0 else ())
            return _joined(self._among(reached, node, "reached"), "AND")
        other = self._fresh("other")
        end = _node(other, link.far.labels, MEANINGS[link.relation].far)
        pattern = f"({node}){_arrow(link.types, link.backwards, link.least, link.depth)}{end}"
        conditions = self._conditions(link.far, other) + self._not_super(link, node, other)
        body = f"MATCH {pattern}" + (f" WHERE {' AND '.join(conditions)}" if conditions else "")
        if link.times:
            return f"COUNT {{ {body} }} {link.times.test} {self._parameter('times', link.times.value)}"
        return f"EXISTS {{ {body} }}"

    def _place(self, place: Symbol, node: str) -> str:
        if place.label == "Folder":
            conditions = [f"{node}.path STARTS WITH {self._parameter('folder', f'{place.path}/')}"]
        else:
            conditions = [f"{node}.path = {self._parameter('path', place.path)}"]
        if self._several_projects:
            conditions.append(f"{node}.project = {self._parameter('in_project', place.project)}")
        return _joined(conditions, "AND")

    def _has(self, test: Has, node: str, labels: Sequence[str]) -> str:
        if test.property in _DERIVED:
            return f"coalesce({_DERIVED[test.property].format(n=node)}, false)"
        name = "parameters" if test.property == "parameter_count" else test.property
        holders = [label for label in labels if name in (SCHEMA.nodes[label].properties or {})]
        if not holders:
            return "false"
        value, is_list = f"{node}.{name}", test.property in ("decorators", "parameters")
        if test.test == "present":
            text = value if name.startswith("is_") else f"size({value}) > 0"
        elif is_list:
            text = f"{self._parameter(name.removesuffix('s'), test.value)} IN {value}"
        else:
            value = _parameter_count(node) if test.property == "parameter_count" else value
            text = f"{value} {_OPERATORS.get(test.test, test.test)} {self._parameter(test.property, test.value)}"
        may_be_null = len(holders) < len(labels) or name in ("docstring", "signature", "return_type")
        return f"coalesce({text}, false)" if may_be_null else text


def _possible_labels(selection: Selection) -> Sequence[str]:
    """The selection's labels, less those that cannot have the edges that it asks for."""
    labels: Sequence[str] = selection.labels
    for test in selection.tests:
        if isinstance(test, Link) and not test.times:
            labels = [label for label in labels if label in MEANINGS[test.relation].near] or labels
    return labels


def _parameter_count(node: str) -> str:
    return f"size([each IN {node}.parameters WHERE NOT each IN ['self', 'cls']])"


def _kind_of(selection: Selection) -> str:
    labels = _possible_labels(selection)
    if set(labels) <= set(SCHEMA.kinds):
        return "n.kind"
    if len(labels) == 1:
        return f"'{labels[0].lower()}'"
    return "coalesce(n.kind, toLower(labels(n)[0]))"


def _node(name: str, wanted: Sequence[str], reachable: Sequence[str]) -> str:
    """A node's pattern, with no labels where the edge allows no others."""
    labels = [label for label in wanted if label in reachable] or wanted
    return f"({name})" if len(labels) == len(reachable) > 1 else f"({name}:{'|'.join(labels)})"


def _arrow(types: Sequence[str], backwards: bool, least: int = 1, most: int = 1, name: str = "") -> str:
    edge = f"[{name}:{'|'.join(types)}{'' if least == most == 1 else f'*{least}..{most}'}]"
    return f"<-{edge}-" if backwards else f"-{edge}->"


def _ids(symbols: Iterable[Symbol]) -> list[str]:
    return sorted({symbol.id for symbol in symbols})


def _joined(conditions: Sequence[str], operator: str) -> str:
    return conditions[0] if len(conditions) == 1 else "(" + f" {operator} ".join(conditions) + ")"


def _where(conditions: Sequence[str]) -> list[str]:
    return ["WHERE " + "\n  AND ".join(conditions)] if conditions else []

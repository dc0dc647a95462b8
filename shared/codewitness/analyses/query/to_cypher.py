"""Writes a plan as parameterised Cypher that starts from its most selective node."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from codewitness.analyses.query.form import Has, Order, Per
from codewitness.analyses.query.plan import TREE_TYPES, Among, Group, Link, Negation, SameFile, Selection, Test, Within
from codewitness.analyses.query.property_tests import never_null, parameter_count, property_test
from codewitness.analyses.query.terms import MEANINGS
from codewitness.analyses.symbols import Symbol, column_values, vertices_of
from codewitness.graph.vocabulary import RELATIONSHIPS, SCHEMA
from codewitness.snapshot.network import network_of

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

_SITE_TYPES = {name for name, each in RELATIONSHIPS.items() if "lines" in each.properties}
_OWN_COLUMNS: dict[tuple[str, ...], tuple[str, ...]] = {
    ("Route",): ("method", "url"),
    ("Package",): ("version", "ecosystem"),
}
_GROUP_COLUMNS: dict[Per, dict[str, str]] = {
    "file": {"path": "n.path", "project": "n.project"},
    "folder": {"path": "left(n.path, size(n.path) - size(last(split(n.path, '/'))))", "project": "n.project"},
    "class": {**column_values(("Class",), "owner"), "project": "owner.project"},
    "language": {"language": "n.language"},
    "method": {"method": "n.method"},
    "service": {"name": "service.name", "project": "n.project"},
    "project": {"project": "n.project"},
    "name": {"name": "n.name"},
    "package": {"name": "outside.package"},
}
_GROUP_MATCHES = {
    "class": "MATCH (owner:Class)-[:DEFINES]->(n)",
    "package": "MATCH (n)-->(outside:External)",
    "service": "MATCH (around:Service)\n"
    "WHERE around.project = n.project AND (around.path = '' OR n.path STARTS WITH around.path + '/')\n"
    "WITH n, around ORDER BY size(around.path) DESC\nWITH n, head(collect(around)) AS service",
}
_CLASS_OF_ROUTE = "MATCH (owner:Class)-[:DEFINES*0..1]->()-[:HANDLES]->(n)"
_SHORT_LIST = 100
_BY_PLACE = "project, path, start_line, qualified_name"


class Statement(NamedTuple):
    cypher: str
    parameters: dict[str, Any]


def site_link(selection: Selection) -> Link | None:
    """The link whose lines lie in the selected nodes themselves, if the query starts from one."""
    anchor = None if selection.named else selection.anchor
    return anchor if isinstance(anchor, Link) and anchor.fits_a_pattern and has_sites(anchor) else None


def has_sites(link: Link) -> bool:
    return link.depth == 1 and not link.backwards and set(link.types) <= _SITE_TYPES


class Compiler:
    """Writes one query."""

    def __init__(self, reader: SnapshotReader) -> None:
        self._reader = reader
        self._several_projects = len(reader.snapshots) > 1
        self._parameters: dict[str, Any] = {}
        self._taken: Counter[str] = Counter()

    def ids(self, selection: Selection) -> Statement:
        return self._query([*self._match(selection, "n"), "RETURN DISTINCT n.project AS project, n.id AS id"])

    def condition(self, selection: Selection, node: str, labels: Sequence[str]) -> Statement:
        """An expression that says whether a node of these labels is selected."""
        shared = tuple(label for label in selection.labels if label in labels)
        if not shared:
            return Statement("false", {})
        return self._query([self._test(replace(selection, labels=shared), node, Selection(tuple(labels)))])

    def count(self, selection: Selection) -> Statement:
        distinct = f"WITH DISTINCT {_identity(selection)}"
        return self._query([*self._match(selection, "n"), distinct, "RETURN count(*) AS count"])

    def count_sites(self, selection: Selection) -> Statement:
        """Needs a `site_link`."""
        lines = ["UNWIND site.lines AS line", "WITH DISTINCT n, line", "RETURN count(*) AS count"]
        return self._query([*self._match(selection, "n", "site"), *lines])

    def count_groups(self, selection: Selection, per: Per, limit: int | None, *, in_lines: bool) -> Statement:
        """A row for each group that has a member, the largest first."""
        columns = _GROUP_COLUMNS[per]
        clauses = self._match(selection, "n")
        if (per, selection.labels) == ("class", ("Route",)):
            clauses.append(_CLASS_OF_ROUTE)
        elif per in _GROUP_MATCHES:
            clauses.append(_GROUP_MATCHES[per])
        names = ", ".join(columns)
        clauses += [
            f"WITH DISTINCT {_identity(selection)}, {_items(columns)}{', n.lines AS lines' if in_lines else ''}",
            f"WHERE {next(iter(columns))} IS NOT NULL",
            f"RETURN {names}, {'sum(lines)' if in_lines else 'count(*)'} AS count",
            f"ORDER BY count DESC, {names}",
        ]
        return self._query([*clauses, *self._limit(limit)])

    def count_rows(self, selection: Selection, order: Order | None) -> Statement:
        clauses, columns = self._rows(selection, order)
        return self._query([*clauses, f"WITH {_items(columns)}", "RETURN count(*) AS count"])

    def rows(self, selection: Selection, order: Order | None, limit: int | None, last: Sequence[str] = ()) -> Statement:
        """One row for each symbol, with its overloads. Those with the qualified names of `last` come last."""
        clauses, columns = self._rows(selection, order)
        sort = _BY_PLACE
        if order:
            sort = f"{MEASURES.get(order.by, 'count')}{'' if order.ascending else ' DESC'}, {sort}"
        if last:
            sort = f"qualified_name IN {self._parameter('tests', list(last))}, {sort}"
        return self._query([*clauses, f"RETURN {_items(columns)}", f"ORDER BY {sort}", *self._limit(limit)])

    def _limit(self, limit: int | None) -> list[str]:
        return [f"LIMIT {self._parameter('limit', limit)}"] if limit else []

    def _rows(self, selection: Selection, order: Order | None) -> tuple[list[str], dict[str, str]]:
        """The clauses before RETURN, and its columns."""
        sites = None if order else site_link(selection)
        clauses = self._match(selection, "n", "site" if sites else "")
        labels = tuple(_possible_labels(selection))
        columns = {**column_values(labels), "project": "n.project"}
        columns |= {name: f"n.{name}" for name in _OWN_COLUMNS.get(labels, ())}
        if columns["start_line"] == "null":
            clauses += [] if order or sites else ["WITH DISTINCT n"]
        elif order is None or order.by in MEANINGS:
            # Ordered by size, each overload is a row with lines of its own.
            columns |= {name: f"min({columns[name]})" for name in ("start_line", "end_line")}
        if order:
            columns[MEASURES.get(order.by, "count")] = self._measure(order, clauses)
        elif sites:
            clauses += [
                "UNWIND coalesce(site.lines, [null]) AS line",
                f"WITH n, line{', target' if sites.bases else ''} ORDER BY line",
            ]
            columns["at_lines"] = "collect(DISTINCT line)"
            if sites.bases:
                bases = self._parameter("bases", _ids(sites.bases))
                columns["through"] = f"min(CASE WHEN target.id IN {bases} THEN target.qualified_name END)"
        return clauses, columns

    def _measure(self, order: Order, clauses: list[str]) -> str:
        if order.by == "parameter_count":
            return f"max({parameter_count('n')})"
        if order.by == "lines" or order.by == "complexity":
            return f"max(n.{order.by})"
        meaning = MEANINGS[order.by]
        label = ":Function" if order.by in ("defines", "calls") else ""
        match = f"MATCH (n){_arrow(order.by, meaning.backwards)}(related{label})"
        clauses.append(f"OPTIONAL {match}" if order.ascending else match)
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
        if not link.fits_a_pattern:
            reached = [symbol for symbol in self._reached(link) if symbol.label in selection.labels]
            clauses, conditions = self._look_up(reached, selection.labels[0], node), self._in_projects(reached, node)
            # A WHERE cannot follow a CALL.
            return [*clauses, f"WITH {node}"], conditions
        far = self._fresh("target")
        if link.far.named and not link.far.tests:
            clauses, (origin, conditions) = [], self._start(link.far, far)
        else:
            clauses, origin, conditions = [*self._match(link.far, far), f"WITH DISTINCT {far}"], f"({far})", []
        edge = edge or self._edge_name(link)
        arrow = _arrow(link.relation, not link.backwards, link.least, link.depth, edge)
        end = _node(node, selection.labels, _labels_at(link, is_far=False))
        return [*clauses, f"MATCH {origin}{arrow}{end}"], conditions + self._may_dispatch(link, edge, far)

    def _look_up(self, symbols: Sequence[Symbol], any_label: str, node: str) -> list[str]:
        """A branch for each label, since a pattern with several would scan the graph for every id."""
        branches = []
        for label in sorted({symbol.label for symbol in symbols}) or [any_label]:
            ids, each = _ids(symbol for symbol in symbols if symbol.label == label), self._fresh("id")
            branches.append(f"UNWIND {self._parameter('reached', ids)} AS {each} MATCH ({node}:{label} {{id: {each}}})")
        return ["CALL {", "\n  UNION ALL\n".join(f"  {branch} RETURN {node}" for branch in branches), "}"]

    def _reached(self, link: Link) -> list[Symbol]:
        network = network_of(self._reader)
        reached = [Symbol.from_vertex(network, vertex) for vertex in link.ways]
        return [*reached, *link.origins] if link.least == 0 else reached

    def _edge_name(self, link: Link) -> str:
        return self._fresh("call_site") if link.bases else ""

    def _may_dispatch(self, link: Link, edge: str, callee: str) -> list[str]:
        """A call of a base counts only if it may run an override."""
        if not link.bases:
            return []
        return [f"({edge}.skips_overrides IS NULL OR NOT {callee}.id IN {self._parameter('bases', _ids(link.bases))})"]

    def _among(self, symbols: Sequence[Symbol], node: str, name: str = "symbols") -> list[str]:
        return [self._one_of(f"{node}.id", name, _ids(symbols)), *self._in_projects(symbols, node)]

    def _one_of(self, value: str, name: str, options: list[str]) -> str:
        """The embedded engine scans a list for every row, but finds a key of a map at once."""
        if len(options) <= _SHORT_LIST:
            return f"{value} IN {self._parameter(name, options)}"
        return f"{self._parameter(name, dict.fromkeys(options, True))}[{value}] IS NOT NULL"

    def _in_projects(self, symbols: Iterable[Symbol], node: str) -> list[str]:
        """Two branches of one repository share their ids."""
        if not self._several_projects:
            return []
        keys = sorted({f"{symbol.project} {symbol.id}" for symbol in symbols})
        return [self._one_of(f"{node}.project + ' ' + {node}.id", "in_projects", keys)]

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
                return property_test(test, node, _possible_labels(owner), self._parameter)
            case Within(place):
                return self._place(place, node, _possible_labels(owner))
            case Among(symbols):
                return _joined(self._among(symbols, node), "AND")
            case Negation(inner):
                text = self._test(inner, node, owner)
                return f"NOT {text}" if text.startswith(("(", "EXISTS")) or " " not in text else f"NOT ({text})"
            case Group(tests, needs_all):
                return _joined([self._test(each, node, owner) for each in tests], "AND" if needs_all else "OR")
            case Selection():
                is_known = test.named or set(owner.labels) <= set(test.labels)
                labels = [] if is_known else [_joined([f"{node}:{label}" for label in test.labels], "OR")]
                return _joined(labels + self._conditions(test, node), "AND")
            case SameFile(far):
                other = self._fresh("other")
                outer = self._match(far, other)
                return f"{self._file(node)} IN COLLECT {{ {' '.join(outer)} RETURN {self._file(other)} }}"
            case Link() if not test.fits_a_pattern or (test.depth > 1 and not TREE_TYPES.issuperset(test.types)):
                return self._is_reached(test, node, owner.labels)
            case Link():
                return self._linked(test, node)

    def _conditions(self, selection: Selection, node: str) -> list[str]:
        named = self._among(selection.named, node) if selection.named else []
        return named + self._kinds(selection, node) + [self._test(test, node, selection) for test in selection.tests]

    def _is_reached(self, link: Link, node: str, labels: Sequence[str]) -> str:
        """Where a walk reached most nodes of these labels, the rest are listed, which keeps the record small."""
        reached = [symbol for symbol in self._reached(link) if symbol.label in labels]
        if len(reached) > _SHORT_LIST:
            network = network_of(self._reader)
            others = set(network.labelled(*labels)).difference(vertices_of(network, reached))
            if len(others) < len(reached):
                unreached = [Symbol.from_vertex(network, vertex) for vertex in others]
                return f"(NOT ({' AND '.join(self._among(unreached, node, 'unreached'))}))"
        return _joined(self._among(reached, node, "reached"), "AND")

    def _linked(self, link: Link, node: str) -> str:
        edge = self._edge_name(link)
        arrow = _arrow(link.relation, link.backwards, link.least, link.depth, edge)
        other = self._fresh("other")
        end = _node(other, link.far.labels, _labels_at(link, is_far=True))
        conditions = self._conditions(link.far, other) + self._may_dispatch(link, edge, other)
        if link.scope == "itself":
            conditions.append(f"{other}.id = {node}.id")
        elif link.scope == "mutual":
            back = f"({other}){_arrow(link.relation, link.backwards)}({node})"
            conditions += [f"{other}.id <> {node}.id", f"EXISTS {{ MATCH {back} }}"]
        body = f"MATCH ({node}){arrow}{end}" + (f" WHERE {' AND '.join(conditions)}" if conditions else "")
        if link.times is None:
            return f"EXISTS {{ {body} }}"
        if len(link.types) > 1:
            body += f" RETURN DISTINCT {other}.id"
        return f"COUNT {{ {body} }} {link.times.test} {self._parameter('times', link.times.value)}"

    def _place(self, place: Symbol, node: str, labels: Sequence[str]) -> str:
        conditions = []
        if place.label == "Module":
            conditions.append(f"{node}.path = {self._parameter('path', place.path)}")
        elif place.path:
            conditions.append(f"{node}.path STARTS WITH {self._parameter('folder', f'{place.path}/')}")
        if conditions:
            conditions = [never_null(conditions[0], "path", labels)]
        if self._several_projects:
            conditions.append(f"{node}.project = {self._parameter('in_project', place.project)}")
        return _joined(conditions, "AND")


def _labels_at(link: Link, is_far: bool) -> list[str]:
    """Those that its edges allow at one end."""
    edges = [RELATIONSHIPS[name] for name in link.types]
    ends = (edge.targets if is_far != link.backwards else edge.sources for edge in edges)
    itself = ("Module",) if link.least == 0 else ()
    return list(dict.fromkeys([*(label for labels in ends for label in labels), *itself]))


def _identity(selection: Selection) -> str:
    """What the overloads of one symbol share."""
    values = column_values(_possible_labels(selection))
    return f"n.project AS in_project, {values['path']} AS in_file, {values['qualified_name']} AS symbol"


def _items(columns: dict[str, str]) -> str:
    items = [f"{value} AS {name}" for name, value in columns.items()]
    return ",\n  ".join(", ".join(items[at : at + 3]) for at in range(0, len(items), 3))


def _possible_labels(selection: Selection) -> Sequence[str]:
    """The selection's labels, less those that cannot have the edges that it asks for."""
    labels: Sequence[str] = selection.labels
    for test in selection.tests:
        if isinstance(test, Link) and not test.times:
            labels = [label for label in labels if label in MEANINGS[test.relation].near] or labels
    return labels


def _node(name: str, wanted: Sequence[str], reachable: Sequence[str]) -> str:
    """A node's pattern, with no labels where the edge allows no others."""
    labels = [label for label in wanted if label in reachable] or wanted
    return f"({name})" if len(labels) == len(reachable) > 1 else f"({name}:{'|'.join(labels)})"


def _arrow(relation: str, backwards: bool, least: int = 1, most: int = 1, name: str = "") -> str:
    types, flag = MEANINGS[relation].types, MEANINGS[relation].flag
    length = "" if least == most == 1 else f"*{least}..{most}"
    edge = f"[{name}:{'|'.join(types)}{length}{f' {{{flag}: true}}' if flag else ''}]"
    return f"<-{edge}-" if backwards else f"-{edge}->"


def _ids(symbols: Iterable[Symbol]) -> list[str]:
    return sorted({symbol.id for symbol in symbols})


def _joined(conditions: Sequence[str], operator: str) -> str:
    if not conditions:
        return "true" if operator == "AND" else "false"
    return conditions[0] if len(conditions) == 1 else "(" + f" {operator} ".join(conditions) + ")"


def _where(conditions: Sequence[str]) -> list[str]:
    return ["WHERE " + "\n  AND ".join(conditions)] if conditions else []

"""Turns what a walk found into rows, through Cypher that matches every edge of each row's chain."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from codewitness.analyses.cutting import Standing, cut
from codewitness.analyses.symbols import Symbol, column_values, definition_evidence
from codewitness.answer import Answer, Evidence, Notice, Row
from codewitness.snapshot.network import Arc, Network
from codewitness.snapshot.traversal import Step, arcs_of, describe

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_HITS_IN_ONE_QUERY = 1000
_MOST_DATABASES = 4
"""The embedded engine has a database for each project, and takes over a tenth of a second to open one."""
_MISSING_EDGES = """\
  UNWIND ${group} AS edge
  OPTIONAL MATCH (a:{label} {{id: edge.source}})-[found:{type}]->(b)
  WHERE a.project = edge.project AND b.id = edge.target
  WITH edge, found WHERE found IS NULL
  RETURN edge.number AS number"""
_NODES = """\
  UNWIND ${group} AS hit MATCH (n:{label} {{id: hit.id}}) WHERE n.project = hit.project
  RETURN hit, n.name AS name, {qualified_name} AS qualified_name, {kind} AS kind,
    {path} AS path, {start_line} AS start_line, {end_line} AS end_line"""


class StoredEdge(NamedTuple):
    project: str
    source: str
    type: str
    target: str


class ChainEdge(NamedTuple):
    source: Symbol
    type: str
    target: Symbol
    path: str | None
    line: int | None
    stored: StoredEdge | None
    """What the store holds of it. An edge that joins two projects or services has at most its first half there."""

    @classmethod
    def of(cls, network: Network, arc: Arc) -> ChainEdge:
        source, target = Symbol.from_vertex(network, arc.source), Symbol.from_vertex(network, arc.target)
        place = target if arc.type == "DEFINES" else source
        end = arc.joined.stand_in if arc.joined else target.id
        stored = StoredEdge(source.project, source.id, arc.type, end) if end else None
        return cls(source, arc.type, target, place.path, arc.lines[0] if arc.lines else place.start_line, stored)

    def shown(self) -> Row:
        """As it stands in a row's `chain`. `project` holds `from` and the line."""
        shown: Row = {"from": self.source.qualified_name, "type": self.type, "to": self.target.qualified_name}
        shown |= {"path": self.path, "line": self.line, "project": self.source.project}
        if self.target.project != self.source.project:
            shown["to_project"] = self.target.project
        return shown


class Hit(NamedTuple):
    symbol: Symbol
    columns: Row
    """What the walk learnt of it. Every hit of an answer has the same keys."""
    chain: Sequence[ChainEdge] | None = None
    """The edges from the subject to it. None where the rows rest on no edge, as in dead code."""

    def row(self) -> Row:
        """What its Cypher would give."""
        chain = {} if self.chain is None else {"chain": [edge.shown() for edge in self.chain]}
        return self.symbol.row() | self.columns | chain


def chain_of(network: Network, way: Iterable[Step]) -> list[ChainEdge]:
    return [ChainEdge.of(network, arc) for arc in arcs_of(way)]


def hit_of(network: Network, vertex: int, way: Sequence[Step], **more: object) -> Hit:
    """A vertex with the way that led to it."""
    columns = {**more, "depth": len(way), "via": describe(network, way)}
    return Hit(Symbol.from_vertex(network, vertex), columns, chain_of(network, way))


def first_vertices(
    reader: SnapshotReader, network: Network, vertices: Sequence[int], group_of: Callable[[int], Hashable] | None = None
) -> list[int]:
    """Those that the row limit lets through."""

    def standing(vertex: int) -> Standing:
        return Standing(network.project(vertex), network.vertices[vertex].is_test, group_of and group_of(vertex))

    return cut(vertices, reader.row_limit, standing)


def answer_with(
    reader: SnapshotReader, hits: Sequence[Hit], total: int, prose: str, caveats: Iterable[Notice]
) -> Answer:
    """`hits` are those of the `total` that the row limit lets through."""
    hits = with_route_columns(hits)
    cypher, parameters = proof(hits)
    rows, unproved = _rows(reader, hits)
    return Answer(
        outcome="answered",
        answer=prose,
        cypher=cypher,
        parameters=parameters,
        rows=rows,
        total=total,
        truncated=total > len(hits),
        evidence=list(dict.fromkeys([*definition_evidence(reader, rows), *_chain_evidence(reader, hits)])),
        caveats=list(dict.fromkeys([*caveats, *unproved])),
    )


def _rows(reader: SnapshotReader, hits: Sequence[Hit]) -> tuple[list[Row], list[Notice]]:
    is_one_database = len(reader.snapshots) == 1 or reader.backends.graph.dialect == "neo4j"
    projects = {edge.source.project for hit in hits for edge in hit.chain or ()}
    if not is_one_database and len(projects) > _MOST_DATABASES:
        message = f"The rows lie in {len(projects)} projects, so they were read from the snapshots without the Cypher."
        return [hit.row() for hit in hits], [Notice("cypher_not_run", message)]
    rows: list[Row] = []
    # A time limit holds for each query, and must not stand between a user and all the rows.
    for start in range(0, len(hits), _HITS_IN_ONE_QUERY):
        some = hits[start : start + _HITS_IN_ONE_QUERY]
        rows += reader.query(*proof(some)) if is_one_database else _rows_by_project(reader, some)
    return rows, []


def _rows_by_project(reader: SnapshotReader, hits: Sequence[Hit]) -> list[Row]:
    """The rows that `proof` gives. Each stored edge is in one project, so no database needs to hold them all."""
    shares: dict[str, list[ChainEdge]] = defaultdict(list)
    for edge in dict.fromkeys(edge for hit in hits for edge in hit.chain or () if edge.stored):
        shares[edge.source.project].append(edge)
    missing = set()
    for project, edges in shares.items():
        branches, parameters = _edge_branches({edge: number for number, edge in enumerate(edges)})
        found = reader.about(project).query(f"{_union(branches)}\nRETURN number", parameters)
        missing |= {edges[row["number"]] for row in found}
    return [hit.row() for hit in hits if missing.isdisjoint(hit.chain or ())]


def proof(hits: Sequence[Hit]) -> tuple[str, Row]:
    """Cypher and its parameters, which give the row of each hit whose chain the graph holds whole.

    It has a branch for each label and type, since only a labelled node is found by its id quickly.
    """
    numbers: dict[ChainEdge, int] = {}
    nodes: dict[str, list[Row]] = defaultdict(list) if hits else {"Function": []}
    for rank, hit in enumerate(hits):
        entry = {"rank": rank, "project": hit.symbol.project, "id": hit.symbol.id, **hit.columns}
        if hit.chain is not None:
            entry["chain"] = [numbers.setdefault(edge, len(numbers)) for edge in hit.chain]
        nodes[hit.symbol.label].append(entry)
    edge_branches, parameters = _edge_branches(numbers)
    node_branches = []
    for label, entries in nodes.items():
        group = f"{label}_hits".lower()
        parameters[group] = entries
        node_branches.append(_NODES.format(group=group, label=label, **column_values([label])))

    clauses = [_union(node_branches)]
    if edge_branches:
        clauses = [_union(edge_branches), "WITH collect(number) AS missing", *clauses]
        clauses.append("WITH * WHERE none(step IN hit.chain WHERE step IN missing)")
    columns = ["name, qualified_name, kind, path, start_line, end_line, hit.project AS project"]
    columns += [f"hit.{column} AS {column}" for column in (hits[0].columns if hits else ())]
    if hits and hits[0].chain is not None:
        parameters["edges"] = [edge.shown() for edge in numbers]
        columns.append("[step IN hit.chain | $edges[step]] AS chain")
    return "\n".join([*clauses, "RETURN " + ",\n  ".join(columns), "ORDER BY hit.rank"]), parameters


def _edge_branches(numbers: Mapping[ChainEdge, int]) -> tuple[list[str], Row]:
    """Queries that give the number of each edge that the store lacks, and their parameters."""
    edges: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for edge, number in numbers.items():
        if stored := edge.stored:
            ends = {"number": number, "project": stored.project, "source": stored.source, "target": stored.target}
            edges[edge.source.label, edge.type].append(ends)
    branches, parameters = [], {}
    for (label, name), entries in edges.items():
        group = f"{label}_{name}".lower()
        parameters[group] = entries
        branches.append(_MISSING_EDGES.format(group=group, label=label, type=name))
    return branches, parameters


def _union(branches: Sequence[str]) -> str:
    return "CALL {\n" + "\n  UNION ALL\n".join(branches) + "\n}"


def with_route_columns(hits: Sequence[Hit]) -> list[Hit]:
    """Where a route is among the rows, they have `method` and `url`."""
    if not any(hit.symbol.label == "Route" for hit in hits):
        return list(hits)
    widened = []
    for hit in hits:
        method, _, url = hit.symbol.name.partition(" ") if hit.symbol.label == "Route" else (None, None, None)
        widened.append(hit._replace(columns={"method": method, "url": url, **hit.columns}))
    return widened


def _chain_evidence(reader: SnapshotReader, hits: Sequence[Hit]) -> list[Evidence]:
    edges = dict.fromkeys(edge for hit in hits for edge in hit.chain or ())
    return [reader.evidence(edge.source.project, edge.path, edge.line) for edge in edges if edge.path and edge.line]

"""The call or class graph that a record's rows state. No edge is drawn that the record does not vouch for."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any, NamedTuple

from codewitness.answer import AnalysisCall, Record, Row

Locate = Callable[[Row], str | None]

_STEP = re.compile(
    r" (?:(?:calls|refers to) \S+ and so |has instances that )?"
    "(may run|calls|instantiates|refers to|inherits from|overrides|imports|defines|requests"
    "|is handled by|is set up by) "
)
_RELATIONS = {
    "callers": "calls",
    "callees": "called_by",
    "members": "defined_by",
    "subclasses": "inherits",
    "importers": "imports",
}
_VERBS = {
    "calls": "called_by",
    "instantiates": "instantiated_by",
    "references": "referenced_by",
    "uses": "used_by",
    "imports": "imported_by",
    "inherits": "inherited_by",
    "implements": "implemented_by",
    "embeds": "embedded_by",
    "overrides": "overridden_by",
    "defines": "defined_by",
    "contains": "within",
}
"""Each relation of a logical form, with its passive."""
_MEMBERS = ("method", "constructor", "field")


class Node(NamedTuple):
    label: str
    detail: str = ""
    url: str | None = None
    is_subject: bool = False


class Edge(NamedTuple):
    source: Hashable
    target: Hashable
    verb: str
    is_direct: bool = True


@dataclass
class Graph:
    nodes: dict[Hashable, Node] = field(default_factory=dict)
    edges: dict[Edge, None] = field(default_factory=dict)
    """In the order of the rows."""

    def join(self, edge: Edge, source: Node, target: Node) -> None:
        self.nodes.setdefault(edge.source, source)
        self.nodes.setdefault(edge.target, target)
        self.edges[edge] = None


def graph_of(record: Record, locate: Locate) -> Graph:
    graph = Graph()
    if record.analysis is None:
        _add_relationships(graph, record.rows, locate)
        return graph
    rows = [row for row in record.rows if "qualified_name" in row]
    if record.analysis.name == "call_path":
        _add_chain(graph, rows, locate)
    elif record.analysis.name == "import_cycles":
        _add_loops(graph, rows, locate)
    elif any("via" in row for row in rows):
        _add_ways(graph, rows, locate)
    else:
        _add_stars(graph, rows, locate, list(_named_relations(record.analysis)))
    return graph


def _node(row: Row, locate: Locate) -> Node:
    name, path = str(row.get("name") or row.get("qualified_name") or row["id"]), row.get("path")
    if row.get("kind") in _MEMBERS:
        name = ".".join(re.split(r"\.|::", str(row.get("qualified_name", name)))[-2:])
    elif not path or row.get("kind") == "module":
        name = str(row.get("qualified_name") or name)
    place = f"{path}:{row['start_line']}" if path and row.get("start_line") else path
    return Node(name, str(place or ""), locate(row))


def _add_relationships(graph: Graph, rows: list[Row], locate: Locate) -> None:
    """Relationships and paths that a Cypher query returned."""
    found = list(_maps_in([list(row.values()) for row in rows]))
    nodes = {each["id"]: each for each in found if isinstance(each.get("id"), str) and "label" in each}
    for each in found:
        if all(isinstance(each.get(key), str) for key in ("from", "to", "label")):
            ends = [_node(nodes.get(end) or _from_id(end), locate) for end in (each["from"], each["to"])]
            verb = each["label"].lower().replace("_", " ")
            graph.join(Edge(each["from"], each["to"], verb, True), *ends)


def _from_id(identifier: str) -> Row:
    path, _, name = identifier.partition(":")[2].rpartition(":")
    return {"id": identifier, "name": name, "path": path}


def _maps_in(value: Any) -> Iterator[Row]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _maps_in(item)


def _add_chain(graph: Graph, rows: list[Row], locate: Locate) -> None:
    for step, (row, following) in enumerate(pairwise(rows)):
        verb = _STEP.match(f" {row['next']}")
        source, target = _node(row, locate), _node(following, locate)
        ends = source._replace(is_subject=step == 0), target._replace(is_subject=following is rows[-1])
        graph.join(Edge(step, step + 1, verb[1] if verb else "leads to"), *ends)


def _add_loops(graph: Graph, rows: list[Row], locate: Locate) -> None:
    """One loop of each group. All of a group's loops together are a tangle."""
    examples: dict[int, Row] = {}
    for row in rows:
        examples.setdefault(row["cycle"], row)
    for row in examples.values():
        for pair in pairwise(row["via"].split(" -> ")):
            ends = [Node(path.rpartition("/")[2], path, locate({"path": path})) for path in pair]
            graph.join(Edge((row["project"], pair[0]), (row["project"], pair[1]), "imports"), *ends)


def _add_ways(graph: Graph, rows: list[Row], locate: Locate) -> None:
    """Ways such as `a calls b, which calls c`. Short names can clash, so a node is known by the rest of its way."""
    for number, row in enumerate(sorted(rows, key=lambda row: row["depth"])):
        words = _STEP.split(row["via"].replace(", which ", " "))
        if len(words) != 2 * row["depth"] + 1 or not row["depth"]:
            continue
        keys: list[Hashable] = [tuple(words[at:]) for at in range(0, len(words), 2)]
        nodes = [Node(name) for name in words[::2]]
        nodes[0], nodes[-1] = _node(row, locate)._replace(label=words[0]), Node(words[-1], is_subject=True)
        if graph.nodes.get(keys[0], Node("")).detail:
            keys[0] = number
        graph.nodes[keys[0]] = nodes[0]
        for at in reversed(range(row["depth"])):
            graph.join(Edge(keys[at], keys[at + 1], words[2 * at + 1]), nodes[at], nodes[at + 1])


def _named_relations(call: AnalysisCall) -> Iterator[tuple[str, str, bool]]:
    """Each relation in which every row stands to a named symbol, and whether it is known to be a single step."""
    if call.name in _RELATIONS:
        depth = call.arguments.get("depth", "any" if call.name == "subclasses" else 1)
        yield _RELATIONS[call.name], call.arguments["symbol"], depth == 1
    elif call.name == "find":
        for condition in call.arguments["form"].get("where", ()):
            if condition["op"] == "related" and "symbol" in condition.get("to", {}) and not condition.get("times"):
                yield condition["relation"], condition["to"]["symbol"], condition.get("depth", 1) == 1


def _add_stars(graph: Graph, rows: list[Row], locate: Locate, relations: list[tuple[str, str, bool]]) -> None:
    for (number, row), (relation, symbol, is_direct) in product(enumerate(rows), relations):
        verb = next((active for active, passive in _VERBS.items() if passive == relation), relation)
        said = "inherits from" if verb == "inherits" else verb
        named, base = symbol, row.get("through")
        if base and len(relations) == 1:
            named = base
        elif base:
            # The row does not say which of the relations passes through a base method.
            is_direct = False
        node, subject = _node(row, locate), Node(named, is_subject=named == symbol)
        if verb == relation:
            graph.join(Edge(number, named, said, is_direct), node, subject)
        else:
            graph.join(Edge(named, number, said, is_direct), subject, node)

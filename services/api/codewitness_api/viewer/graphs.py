"""The call or class graph that a record's rows state. No edge is drawn that the record does not vouch for."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

from codewitness.analyses.query.terms import MEANINGS
from codewitness.analyses.query.wording import third_person
from codewitness.answer import AnalysisCall, Record, Row
from codewitness.graph.vocabulary import RELATIONSHIPS

Locate = Callable[[Row], str | None]
Key = tuple[str, str]
"""A project and a qualified name."""

_RELATIONS = {
    "callers": "calls",
    "callees": "called_by",
    "members": "defined_by",
    "subclasses": "inherits",
    "importers": "imports",
}
_TO_CODE = {name for name, each in RELATIONSHIPS.items() if {"Class", "Function"} & set(each.targets)}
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
    if any("chain" in row for row in rows):
        _add_chains(graph, rows, locate)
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
            graph.join(Edge(each["from"], each["to"], verb), *ends)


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


def _add_chains(graph: Graph, rows: list[Row], locate: Locate) -> None:
    known = {(row["project"], row["qualified_name"]): _node(row, locate) for row in rows}
    # One loop of each group of modules, since all of its loops together are a tangle.
    examples = {row.get("cycle", -number): row for number, row in reversed(list(enumerate(rows)))}
    for row in sorted(examples.values(), key=lambda row: len(row["chain"])):
        for edge in row["chain"]:
            source, target = _ends(edge)
            verb = third_person(RELATIONSHIPS[edge["type"]].verbs[0])
            place = {"project": edge["project"], "path": edge["path"], "start_line": edge["line"]}
            ends = (
                known.get(source) or Node(_short(edge["from"]), edge["path"] or "", locate(place)),
                known.get(target) or Node(_short(edge["to"]) if edge["type"] in _TO_CODE else edge["to"]),
            )
            graph.join(Edge(source, target, verb), *ends)
        if row["chain"] and "cycle" not in row:
            subject = _start_of_chain(row)
            graph.nodes[subject] = graph.nodes[subject]._replace(is_subject=True)


def _ends(edge: Row) -> tuple[Key, Key]:
    return (edge["project"], edge["from"]), (edge.get("to_project") or edge["project"], edge["to"])


def _start_of_chain(row: Row) -> Key:
    """Each edge keeps its own direction, so the chain is followed back from the row."""
    current = row["project"], row["qualified_name"]
    for source, target in map(_ends, reversed(row["chain"])):
        current = target if current == source else source
    return current


def _short(qualified_name: str) -> str:
    """The last part, after its class's if it seems to have one. A route's name has a space, and stays whole."""
    *owners, name = re.split(r"\.|::", qualified_name)
    if " " in qualified_name:
        return qualified_name
    return f"{owners[-1]}.{name}" if owners and owners[-1][:1].isupper() else name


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
        meaning = MEANINGS[relation]
        said = third_person(MEANINGS[meaning.inverse].verb if meaning.backwards else meaning.verb)
        named, base = symbol, row.get("through")
        if base and len(relations) == 1:
            named = base
        elif base:
            # The row does not say which of the relations passes through a base method.
            is_direct = False
        node, subject = _node(row, locate), Node(named, is_subject=named == symbol)
        if meaning.backwards:
            graph.join(Edge(named, number, said, is_direct), subject, node)
        else:
            graph.join(Edge(number, named, said, is_direct), node, subject)

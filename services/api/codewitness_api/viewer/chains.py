"""Draws the chains of edges that rows carry."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from codewitness.analyses.query.wording import third_person
from codewitness.answer import Row
from codewitness.graph.vocabulary import RELATIONSHIPS
from codewitness_api.viewer.graphs import Edge, Graph, Key, Link, Node, is_test, key_of, node_of
from codewitness_api.viewer.presenting import Presenter

_NEIGHBOURHOOD = 2
_AGAINST_THE_FLOW = ("HANDLES", "CONSUMES")
"""These are drawn from their target, so that a request or a message runs from left to right."""


def add_chains(graph: Graph, presenter: Presenter, rows: list[Row]) -> int:
    """Returns how many rows the graph then shows."""
    usual_homes = {key: home for row in reversed(rows) for key, home in _homes(row).items()}

    def identity(row: Row, key: Key) -> Hashable:
        return key, _homes(row).get(key) or usual_homes.get(key)

    known: dict[Hashable, Row] = {}
    for row in rows:
        for key, end in _chain_ends(row).items():
            known.setdefault(identity(row, key), {}).update(end)
    known |= {identity(row, key_of(row)): row for row in rows}
    subjects = {identity(row, start) for row in rows if (start := _start_of_chain(row)) != key_of(row)}

    def node(end: Hashable) -> Node:
        found = node_of(presenter, known[end])
        return found._replace(style="subject") if end in subjects else found

    def link(row: Row, edge: Row) -> Link:
        (source, target), words = (identity(row, key) for key in _ends(edge)), RELATIONSHIPS[edge["type"]]
        verb = third_person(words.verbs[0])
        if edge["type"] in _AGAINST_THE_FLOW:
            source, target, verb = target, source, f"is {words.passive}"
        return Edge(source, target, verb, url=presenter.url_of_edge(edge)), node(source), node(target)

    # One loop of each group of modules, since all of its loops together are a tangle.
    examples = {row.get("cycle", -number): row for number, row in reversed(list(enumerate(rows)))}
    for row in _in_turn([row for row in reversed(examples.values()) if _is_worth_drawing(row)]):
        if len(graph.nodes) < graph.most_nodes or identity(row, key_of(row)) in graph.nodes:
            graph.take([link(row, edge) for edge in row["chain"]])
    return sum(identity(row, key_of(row)) in graph.nodes for row in rows)


def _is_worth_drawing(row: Row) -> bool:
    """A symbol's own page, whose rows have a role, draws only the source that is near it."""
    return "role" not in row or (row["role"] != "test" and len(row["chain"]) <= _NEIGHBOURHOOD)


def _in_turn(rows: list[Row]) -> list[Row]:
    """Source before tests, and a row of each depth and role in turn, lest the nearest fill the drawing."""
    seen = Counter[tuple[object, ...]]()

    def turn(row: Row) -> tuple[bool, int, int]:
        group = is_test(row), len(row["chain"]), row.get("role")
        seen[group] += 1
        return is_test(row), seen[group], len(row["chain"])

    return sorted(rows, key=turn)


def _chain_ends(row: Row) -> dict[Key, Row]:
    """As much of a row as a chain's edges tell of each of their ends."""
    ends: dict[Key, Row] = {}
    for edge in row["chain"]:
        (source, target), words = _ends(edge), RELATIONSHIPS[edge["type"]]
        for key, labels in ((source, words.sources), (target, words.targets)):
            end = ends.setdefault(key, {"project": key[0], "qualified_name": key[1]})
            if len(labels) == 1:
                end["kind"] = labels[0].lower()
        ends[target if edge["type"] == "DEFINES" else source]["path"] = edge["path"]
    return ends


def _homes(row: Row) -> dict[Key, str | None]:
    """The files that tell namesakes apart, such as two services' `GET /health`. A route goes by its handler's."""
    homes = {key_of(row): row["path"]}
    for edge in row["chain"]:
        source, target = _ends(edge)
        for key in {"DEFINES": [target], "HANDLES": [source, target]}.get(edge["type"], [source]):
            homes[key] = edge["path"]
    return homes


def _ends(edge: Row) -> tuple[Key, Key]:
    return (edge["project"], edge["from"]), (edge.get("to_project") or edge["project"], edge["to"])


def _start_of_chain(row: Row) -> Key:
    """Each edge keeps its own direction, so the chain is followed back from the row."""
    current = key_of(row)
    for source, target in map(_ends, reversed(row["chain"])):
        current = target if current == source else source
    return current

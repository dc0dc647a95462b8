"""The graph that a record's rows state. No edge is drawn that the record does not vouch for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from codewitness.analyses.query.terms import MEANINGS
from codewitness.analyses.query.wording import third_person
from codewitness.answer import AnalysisCall, Row
from codewitness.graph.vocabulary import CODE
from codewitness_api.viewer.chains import add_chains
from codewitness_api.viewer.graphs import Edge, Graph, Link, Node, is_test, key_of, last_parts, node_of
from codewitness_api.viewer.presenting import Presenter

_RELATIONS = {
    "callers": "calls",
    "callees": "called_by",
    "members": "defined_by",
    "subclasses": "inherits",
    "importers": "imports",
}


def graph_of(presenter: Presenter) -> Graph:
    graph, record = Graph(), presenter.record
    if record.analysis is None:
        _add_relationships(graph, presenter)
        return graph
    rows = [row for row in record.rows if "qualified_name" in row]
    if any("chain" in row for row in rows):
        drawn = add_chains(graph, presenter, rows)
    else:
        relations = list(_named_relations(record.analysis))
        drawn = sum(graph.take(_star(presenter, row, relations)) for row in sorted(rows, key=is_test))
    if record.truncated and record.total is None:
        graph.left_out = f"The graph shows {drawn:,} of more than {len(rows):,} rows."
    elif (total := record.total or len(rows)) > drawn:
        graph.left_out = f"The graph shows {drawn:,} of the {total:,} rows."
    return graph


def _add_relationships(graph: Graph, presenter: Presenter) -> None:
    """Those that a Cypher query returned, alone or in paths."""
    found = list(_maps_in([list(row.values()) for row in presenter.record.rows]))
    nodes = {each["id"]: each for each in found if isinstance(each.get("id"), str) and "label" in each}
    edges = dict.fromkeys(
        Edge(each["from"], each["to"], each["label"].lower().replace("_", " "))
        for each in found
        if all(isinstance(each.get(key), str) for key in ("from", "to", "label"))
    )
    drawn = 0
    for edge in edges:
        source, target = (
            node_of(presenter, nodes.get(end) or _from_id(str(end))) for end in (edge.source, edge.target)
        )
        drawn += graph.take([(edge, source, target)])
    if drawn < len(edges) or presenter.record.truncated:
        cut = "the first rows" if presenter.record.truncated else "the rows"
        graph.left_out = f"The graph shows {drawn:,} of the {len(edges):,} relationships in {cut}."


def _from_id(identifier: str) -> Row:
    label, _, rest = identifier.partition(":")
    path, _, name = rest.rpartition(":")
    return {"id": identifier, "label": label, "name": name, "path": path}


def _maps_in(value: Any) -> Iterator[Row]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _maps_in(item)


def _named_relations(call: AnalysisCall) -> Iterator[tuple[str, str, bool]]:
    """Each relation in which every row stands to a named symbol, and whether it is known to be a single step."""
    if call.name in _RELATIONS:
        depth = call.arguments.get("depth", "any" if call.name == "subclasses" else 1)
        yield _RELATIONS[call.name], call.arguments["symbol"], depth == 1
    elif call.name == "find" and not call.arguments["form"].get("count"):
        for condition in call.arguments["form"].get("where", ()):
            is_named = condition["op"] == "related" and "symbol" in condition.get("to", {})
            if is_named and not condition.get("times") and condition["relation"] != "within":
                yield condition["relation"], condition["to"]["symbol"], condition.get("depth", 1) == 1


def _star(presenter: Presenter, row: Row, relations: list[tuple[str, str, bool]]) -> list[Link]:
    """A row with no chain is joined to each symbol that the question names."""
    links, own, base = [], (*key_of(row), row["path"]), row.get("through")
    for relation, symbol, is_direct in relations:
        meaning = MEANINGS[relation]
        verb = third_person(MEANINGS[meaning.inverse].verb if meaning.backwards else meaning.verb)
        named = base if base and len(relations) == 1 else symbol
        # The row does not say which of several relations passes through a base method.
        is_direct = is_direct and not (base and len(relations) > 1)
        is_code = {*CODE, "Variable", "External"}.issuperset(meaning.far)
        url = presenter.page_of({"qualified_name": named}) if is_code else None
        subject = Node(_without_place(named), url=url, style="subject" if named == symbol else "")
        if meaning.backwards:
            links.append((Edge(named, own, verb, is_direct), subject, node_of(presenter, row)))
        else:
            links.append((Edge(own, named, verb, is_direct), node_of(presenter, row), subject))
    return links


def _without_place(spelling: str) -> str:
    """`Cart.total` for `shop/cart.py:shop.cart.Cart.total`."""
    found = re.fullmatch(r"[^:]+\.\w+:([^:\d].*)", spelling)
    return last_parts(found[1]) if found else spelling

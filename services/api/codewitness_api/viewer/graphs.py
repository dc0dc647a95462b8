"""The graph that a record's rows state. No edge is drawn that the record does not vouch for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from posixpath import basename
from typing import Any, NamedTuple

from codewitness.analyses.query.terms import MEANINGS
from codewitness.analyses.query.wording import third_person
from codewitness.answer import AnalysisCall, Row
from codewitness.graph.vocabulary import CODE, RELATIONSHIPS
from codewitness_api.viewer.presenting import Presenter
from codewitness_api.viewer.site import pages

Key = tuple[str, str]
"""A project and a qualified name."""

_RELATIONS = {
    "callers": "calls",
    "callees": "called_by",
    "members": "defined_by",
    "subclasses": "inherits",
    "importers": "imports",
}
_NEIGHBOURHOOD = 2
"""A symbol's own page draws what is within so many steps."""
_MEMBERS = ("method", "constructor", "field")
_RESOURCES = ("route", "topic", "table", "envvar")
_AGAINST_THE_FLOW = ("HANDLES", "CONSUMES")
"""These are drawn from their target, so that a request or a message runs from left to right."""
# Rows do not say whether they are tests. A wrong guess only changes which of them come first.
_TEST_PATH = re.compile(r"(^|[/_.-])(conftest|tests?|specs?)[/_.-]|Tests?[/.]")


class Node(NamedTuple):
    label: str
    detail: str = ""
    url: str | None = None
    style: str = ""
    """`subject`, or the kind of what is no code."""


class Edge(NamedTuple):
    source: Hashable
    target: Hashable
    verb: str
    is_direct: bool = True
    url: str | None = None


Link = tuple[Edge, Node, Node]


@dataclass
class Graph:
    most_nodes: int = 18
    nodes: dict[Hashable, Node] = field(default_factory=dict)
    edges: dict[tuple[Hashable, Hashable], Edge] = field(default_factory=dict)
    left_out: str = ""
    """A sentence, if the graph does not show all."""

    def take(self, links: Sequence[Link]) -> bool:
        """Add all of these if there is room, and else none."""
        pairs = self.edges.keys() | {(edge.source, edge.target) for edge, _, _ in links}
        if len({end for pair in pairs for end in pair}) > self.most_nodes or len(pairs) > 2 * self.most_nodes:
            return False
        for edge, source, target in links:
            self.nodes.setdefault(edge.source, source)
            self.nodes.setdefault(edge.target, target)
            known = self.edges.setdefault((edge.source, edge.target), edge)
            if edge.verb not in known.verb.split(", "):
                self.edges[edge.source, edge.target] = known._replace(verb=f"{known.verb}, {edge.verb}")
        return True


def graph_of(presenter: Presenter) -> Graph:
    graph, record = Graph(), presenter.record
    if record.analysis is None:
        _add_relationships(graph, presenter)
        return graph
    rows = [row for row in record.rows if "qualified_name" in row]
    if any("chain" in row for row in rows):
        drawn = _add_chains(graph, presenter, rows, _NEIGHBOURHOOD if record.analysis.name == "explain" else None)
    else:
        relations = list(_named_relations(record.analysis))
        drawn = sum(graph.take(_star(presenter, row, relations)) for row in sorted(rows, key=is_test))
    if record.truncated and record.total is None:
        graph.left_out = f"It shows {drawn:,} of more than {len(rows):,} rows."
    elif (total := record.total or len(rows)) > drawn:
        graph.left_out = f"It shows {drawn:,} of the {total:,} rows, and leaves out {total - drawn:,}."
    return graph


def is_test(row: Row) -> bool:
    return bool(_TEST_PATH.search(row.get("path") or ""))


def _key(row: Row) -> Key:
    return row["project"], row["qualified_name"]


def _node(presenter: Presenter, row: Row) -> Node:
    file, kind = basename(str(row.get("path") or "")), str(row.get("kind") or row.get("label")).lower()
    place = f"{file}:{row['start_line']}" if file and row.get("start_line") else file
    url = presenter.page_of(row) or presenter.url_of(row)
    return Node(short_name(row), place, url, kind if kind in _RESOURCES else "")


@pages.app_template_filter()
def short_name(row: Row) -> str:
    """A member comes with its class, and a module or an external in full."""
    whole, kind = str(row.get("qualified_name") or row.get("name") or row["id"]), row.get("kind")
    name = str(row.get("name") or _last_parts(whole))
    if kind in _MEMBERS and (owners := re.findall(r"[^.:]+", whole.removesuffix(name))):
        return f"{owners[-1]}.{name}"
    return whole if kind in ("module", "external", *_RESOURCES) else name


def _last_parts(qualified_name: str) -> str:
    """The last part, after its class's if it seems to have one. A callback's name, in angle brackets, stays whole."""
    *owners, name = re.findall(r"<.*>|[^.:]+", qualified_name) or [""]
    return f"{owners[-1]}.{name}" if owners and owners[-1][:1].isupper() else name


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
        source, target = (_node(presenter, nodes.get(end) or _from_id(str(end))) for end in (edge.source, edge.target))
        drawn += graph.take([(edge, source, target)])
    if drawn < len(edges) or presenter.record.truncated:
        cut = "the first rows" if presenter.record.truncated else "the rows"
        graph.left_out = f"It shows {drawn:,} of the {len(edges):,} relationships in {cut}."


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


def _add_chains(graph: Graph, presenter: Presenter, rows: list[Row], longest: int | None) -> int:
    """Returns how many rows the graph then shows."""
    usual_homes = {key: home for row in reversed(rows) for key, home in _homes(row).items()}

    def identity(row: Row, key: Key) -> Hashable:
        return key, _homes(row).get(key) or usual_homes.get(key)

    known: dict[Hashable, Row] = {}
    for row in rows:
        for key, end in _chain_ends(row).items():
            known.setdefault(identity(row, key), {}).update(end)
    known |= {identity(row, _key(row)): row for row in rows}
    subjects = {identity(row, start) for row in rows if (start := _start_of_chain(row)) != _key(row)}

    def node(end: Hashable) -> Node:
        found = _node(presenter, known[end])
        return found._replace(style="subject") if end in subjects else found

    def link(row: Row, edge: Row) -> Link:
        (source, target), words = (identity(row, key) for key in _ends(edge)), RELATIONSHIPS[edge["type"]]
        verb = third_person(words.verbs[0])
        if edge["type"] in _AGAINST_THE_FLOW:
            source, target, verb = target, source, f"is {words.passive}"
        return Edge(source, target, verb, url=presenter.url_of_edge(edge)), node(source), node(target)

    # One loop of each group of modules, since all of its loops together are a tangle.
    examples = {row.get("cycle", -number): row for number, row in reversed(list(enumerate(rows)))}
    for row in _in_turn([row for row in reversed(examples.values()) if not longest or len(row["chain"]) <= longest]):
        if len(graph.nodes) < graph.most_nodes or identity(row, _key(row)) in graph.nodes:
            graph.take([link(row, edge) for edge in row["chain"]])
    return sum(identity(row, _key(row)) in graph.nodes for row in rows)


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
    homes = {_key(row): row["path"]}
    for edge in row["chain"]:
        source, target = _ends(edge)
        for key in {"DEFINES": [target], "HANDLES": [source, target]}.get(edge["type"], [source]):
            homes[key] = edge["path"]
    return homes


def _ends(edge: Row) -> tuple[Key, Key]:
    return (edge["project"], edge["from"]), (edge.get("to_project") or edge["project"], edge["to"])


def _start_of_chain(row: Row) -> Key:
    """Each edge keeps its own direction, so the chain is followed back from the row."""
    current = _key(row)
    for source, target in map(_ends, reversed(row["chain"])):
        current = target if current == source else source
    return current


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
    links, own, base = [], (*_key(row), row["path"]), row.get("through")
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
            links.append((Edge(named, own, verb, is_direct), subject, _node(presenter, row)))
        else:
            links.append((Edge(own, named, verb, is_direct), _node(presenter, row), subject))
    return links


def _without_place(spelling: str) -> str:
    """`Cart.total` for `shop/cart.py:shop.cart.Cart.total`."""
    found = re.fullmatch(r"[^:]+\.\w+:([^:\d].*)", spelling)
    return _last_parts(found[1]) if found else spelling

"""A graph to be drawn, and the node that stands for a row."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from posixpath import basename
from typing import NamedTuple

from codewitness.answer import Row
from codewitness_api.viewer.presenting import Presenter
from codewitness_api.viewer.site import pages

Key = tuple[str, str]
"""A project and a qualified name."""

_MEMBERS = ("method", "constructor", "field")
_RESOURCES = ("route", "topic", "table", "envvar")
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


def is_test(row: Row) -> bool:
    return bool(_TEST_PATH.search(row.get("path") or ""))


def key_of(row: Row) -> Key:
    return row["project"], row["qualified_name"]


def node_of(presenter: Presenter, row: Row) -> Node:
    file, kind = basename(str(row.get("path") or "")), str(row.get("kind") or row.get("label")).lower()
    place = f"{file}:{row['start_line']}" if file and row.get("start_line") else file
    url = presenter.page_of(row) or presenter.url_of(row)
    return Node(short_name(row), place, url, kind if kind in _RESOURCES else "")


@pages.app_template_filter()
def short_name(row: Row) -> str:
    """A member comes with its class, and a module or an external in full."""
    whole, kind = str(row.get("qualified_name") or row.get("name") or row["id"]), row.get("kind")
    name = str(row.get("name") or last_parts(whole))
    if kind in _MEMBERS and (owners := re.findall(r"[^.:]+", whole.removesuffix(name))):
        return f"{owners[-1]}.{name}"
    return whole if kind in ("module", "external", *_RESOURCES) else name


def last_parts(qualified_name: str) -> str:
    """The last part, after its class's if it seems to have one. A callback's name, in angle brackets, stays whole."""
    *owners, name = re.findall(r"<.*>|[^.:]+", qualified_name) or [""]
    return f"{owners[-1]}.{name}" if owners and owners[-1][:1].isupper() else name

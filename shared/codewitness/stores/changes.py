"""What differs between a graph and one written earlier, found without reading an engine back."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from typing import Any

import msgspec

from codewitness.graph import Edge, Graph, Node

INDEXED_PROPERTIES = ("id", "name", "qualified_name", "path")
MAX_INDEXED_LENGTH = 1500
"""Characters. Neo4j refuses an index key of about 8 KB, and a character takes up to four bytes."""

Digest = dict[str, dict[str, bytes]]
"""By label and id, a hash of each node together with the edges that leave it."""

_SURROGATE = re.compile("[\ud800-\udfff]")


class Link(msgspec.Struct, array_like=True, gc=False):
    """An edge, as seen from its source."""

    label: str
    target_label: str
    target: str
    properties: dict[str, Any]


class Change(msgspec.Struct, array_like=True, gc=False):
    """A new or altered node, with every edge that should leave it."""

    node: Node
    links: list[Link]


class Patch(msgspec.Struct):
    removed: dict[str, list[str]]
    """Ids by label."""
    changed: list[Change]

    def __len__(self) -> int:
        return len(self.changed) + sum(map(len, self.removed.values()))


class Contents:
    """A graph made fit for an engine, with its digest."""

    def __init__(self, graph: Graph) -> None:
        try:
            self._take(_mended(graph) if _has_overlong_keys(graph) else graph)
        except UnicodeEncodeError:
            self._take(_mended(graph))

    def _take(self, graph: Graph) -> None:
        self.graph = graph
        self._leaving: defaultdict[str, list[Edge]] = defaultdict(list)
        for edge in graph.edges:
            self._leaving[edge.source].append(edge)
        encode, leaving, sha = msgspec.msgpack.Encoder().encode, self._leaving.get, hashlib.sha256
        self.digest: Digest = defaultdict(dict)
        for node in graph.nodes:
            self.digest[node.label][node.id] = sha(encode((node.properties, leaving(node.id)))).digest()[:8]

    def patch_from(self, old: Digest) -> Patch:
        """What turns the graph of `old` into this one."""
        removed = {label: sorted(ids.keys() - self.digest.get(label, {}).keys()) for label, ids in old.items()}
        stale = {id for label, ids in self.digest.items() for id, _ in ids.items() - old.get(label, {}).items()}
        labels = {node.id: node.label for node in self.graph.nodes}
        # Removing a node takes its edges along, so one that came back under another label needs them again.
        if relabelled := {id for ids in removed.values() for id in ids if id in labels}:
            stale.update(edge.source for edge in self.graph.edges if edge.target in relabelled)
        changed = [
            Change(node, [Link(e.label, labels[e.target], e.target, e.properties) for e in self._leaving[node.id]])
            for node in self.graph.nodes
            if node.id in stale
        ]
        return Patch({label: ids for label, ids in removed.items() if ids}, changed)


def encode_digest(digest: Digest) -> bytes:
    return msgspec.msgpack.encode(digest)


def decode_digest(data: bytes) -> Digest:
    return msgspec.msgpack.decode(data, type=Digest)


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def _has_overlong_keys(graph: Graph) -> bool:
    if max((len(node.id) for node in graph.nodes), default=0) > MAX_INDEXED_LENGTH:
        return True
    return any(
        max([len(node.properties.get(name, "")) for node in graph.nodes], default=0) > MAX_INDEXED_LENGTH
        for name in INDEXED_PROPERTIES[1:]
    )


def _mended(graph: Graph) -> Graph:
    """A copy without lone surrogates or overlong index keys, either of which aborts a load."""

    def properties(values: dict[str, Any]) -> dict[str, Any]:
        return {name: _key(value) if name in INDEXED_PROPERTIES else _text(value) for name, value in values.items()}

    return Graph(
        graph.project,
        [Node(_id(node.id), node.label, properties(node.properties)) for node in graph.nodes],
        [Edge(edge.label, _id(edge.source), _id(edge.target), properties(edge.properties)) for edge in graph.edges],
    )


def _text(value: Any) -> Any:
    if isinstance(value, list):
        return [_text(item) for item in value]
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


def _key(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text[:MAX_INDEXED_LENGTH])


def _id(text: str) -> str:
    """As `_key`, but different ids stay different."""
    if (key := _key(text)) == text:
        return text
    return key[: MAX_INDEXED_LENGTH - 17] + "~" + short_hash(text)

"""What differs between a graph and one written earlier, found without reading an engine back."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any

import msgspec

from codewitness.graph import Edge, Graph, Node

INDEXED_PROPERTIES = ("id", "name", "qualified_name", "path")
MAX_INDEXED_LENGTH = 1500
"""Characters. Neo4j refuses an index key of about 8 KB, and a character takes up to four bytes."""

Digest = dict[str, dict[str, bytes]]
"""By label and id, a hash of each node together with the edges that leave it."""

_SOURCE = attrgetter("source")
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
        self.graph = graph if _is_storable(graph.nodes) else _mended(graph)

    @cached_property
    def digest(self) -> Digest:
        encode, sha = msgspec.msgpack.Encoder().encode, hashlib.sha256
        leaving = {
            source: sha(encode(list(edges))).digest()
            for source, edges in groupby(sorted(self.graph.edges, key=_SOURCE), _SOURCE)
        }
        digest: Digest = defaultdict(dict)
        for node in self.graph.nodes:
            digest[node.label][node.id] = sha(encode((node.properties, leaving.get(node.id)))).digest()[:8]
        return digest

    def patch_from(self, old: Digest) -> Patch:
        """What turns the graph of `old` into this one."""
        removed, stale = {}, set[str]()
        for label in old.keys() | self.digest.keys():
            before, after = old.get(label, {}), self.digest.get(label, {})
            stale.update([id for id, hashed in after.items() if before.get(id) != hashed])
            if ids := before.keys() - after.keys():
                removed[label] = sorted(ids)
        # Removing a node takes its edges along, so one that came back under another label needs them again.
        if relabelled := {id for ids in removed.values() for id in ids if id in stale}:
            stale.update(edge.source for edge in self.graph.edges if edge.target in relabelled)
        changes = {node.id: Change(node, []) for node in self.graph.nodes if node.id in stale}
        labels = {node.id: node.label for node in self.graph.nodes}
        for edge in self.graph.edges:
            if edge.source in stale:
                changes[edge.source].links.append(Link(edge.label, labels[edge.target], edge.target, edge.properties))
        return Patch(removed, list(changes.values()))


def encode_digest(digest: Digest) -> bytes:
    return msgspec.msgpack.encode(digest)


def decode_digest(data: bytes) -> Digest:
    return msgspec.msgpack.decode(data, type=Digest)


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def _is_storable(nodes: list[Node]) -> bool:
    encode = msgspec.msgpack.Encoder().encode
    try:
        large = [node for node in nodes if len(encode(node)) > MAX_INDEXED_LENGTH]
    except UnicodeEncodeError:
        return False
    keys = [{**node.properties, "id": node.id}.get(name, "") for node in large for name in INDEXED_PROPERTIES]
    return all(len(key) <= MAX_INDEXED_LENGTH for key in keys)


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

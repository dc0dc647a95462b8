"""What differs between a graph and one written earlier, found without reading an engine back."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any

import msgspec

from codewitness.graph.model import Edge, Graph, Node
from codewitness.graph.packing import Packed, Piece, unpack_ids

INDEXED_PROPERTIES = ("id", "name", "qualified_name", "path")
MAX_INDEXED_LENGTH = 1500
"""Characters. Neo4j refuses an index key of about 8 KB, and a character takes up to four bytes."""

_SOURCE = attrgetter("source")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Digest(msgspec.Struct, array_like=True):
    """What a store remembers of the graph that it holds."""

    keys: dict[str, bytes] = {}
    """Of the pieces, by path."""
    ids: dict[str, bytes] = {}
    """Of each piece's nodes, as the piece packs them."""
    loose: dict[str, dict[str, bytes]] = {}
    """By label and id, a hash of each other node together with the edges that leave it."""


class OutgoingEdge(msgspec.Struct, array_like=True, gc=False):
    """An edge, as seen from its source."""

    label: str
    target_label: str
    target: str
    properties: dict[str, Any]


class Change(msgspec.Struct, array_like=True, gc=False):
    """A new or altered node, with every edge that should leave it."""

    node: Node
    links: list[OutgoingEdge]


class Patch(msgspec.Struct):
    removed: dict[str, list[str]]
    """Ids by label."""
    changed: list[Change]

    @property
    def node_count(self) -> int:
        return len(self.changed) + sum(map(len, self.removed.values()))


class Contents:
    """A graph made fit for an engine, with its digest."""

    def __init__(self, graph: Graph | Packed) -> None:
        packed = Packed.of(graph)
        self.graph = packed if _is_storable(packed) else Packed.of(_mended(packed.unpacked()))

    @cached_property
    def digest(self) -> Digest:
        encode, sha = msgspec.msgpack.Encoder().encode, hashlib.sha256
        leaving = {
            source: sha(encode(list(edges))).digest()
            for source, edges in groupby(sorted(self.graph.loose.edges, key=_SOURCE), _SOURCE)
        }
        loose: dict[str, dict[str, bytes]] = defaultdict(dict)
        for node in self.graph.loose.nodes:
            loose[node.label][node.id] = sha(encode((node.properties, leaving.get(node.id)))).digest()[:8]
        return Digest(self.graph.keys, {path: piece.ids for path, piece in self.graph.pieces.items()}, loose)

    def patch_from(self, old: Digest) -> Patch:
        """What turns the graph of `old` into this one. A piece that changed is written whole."""
        graph = self.graph
        paths = graph.changed_since(old.keys)
        rewritten = {id for path in paths for id in unpack_ids(graph.pieces[path].ids)}
        removed, stale = self._removed(old, rewritten), rewritten | self._stale_loose(old)
        # Removing a node takes its edges along, so one that came back under another label needs them again.
        if relabelled := stale.intersection(removed):
            paths = list(graph.pieces)
            stale.update(edge.source for edge in graph.edges(paths) if edge.target in relabelled)
        changes = {node.id: Change(node, []) for node in graph.nodes(paths) if node.id in stale}
        for edge in graph.edges(paths):
            if edge.source in stale:
                link = OutgoingEdge(edge.label, self._label_of(edge.target), edge.target, edge.properties)
                changes[edge.source].links.append(link)
        by_label: dict[str, list[str]] = {}
        for id, label in sorted(removed.items()):
            by_label.setdefault(label, []).append(id)
        return Patch(by_label, list(changes.values()))

    def _removed(self, old: Digest, rewritten: set[str]) -> dict[str, str]:
        """The label of each node of `old` that this graph lacks, or has under another label."""
        gone = (old.ids[path] for path, key in old.keys.items() if self.graph.keys.get(path) != key)
        before = {id: label for label, hashes in old.loose.items() for id in hashes}
        before |= {id: _prefix(id) for ids in gone for id in unpack_ids(ids)}
        now = self._loose_labels | {id: _prefix(id) for id in rewritten}
        return {id: label for id, label in before.items() if now.get(id) != label}

    def _stale_loose(self, old: Digest) -> set[str]:
        stale: set[str] = set()
        for label, hashes in self.digest.loose.items():
            before = old.loose.get(label, {})
            stale.update([id for id, hashed in hashes.items() if before.get(id) != hashed])
        return stale

    def _label_of(self, id: str) -> str:
        return self._loose_labels.get(id) or _prefix(id)

    @cached_property
    def _loose_labels(self) -> dict[str, str]:
        return {node.id: node.label for node in self.graph.loose.nodes}


def encode_digest(digest: Digest) -> bytes:
    return msgspec.msgpack.encode(digest)


def decode_digest(data: bytes) -> Digest:
    return msgspec.msgpack.decode(data, type=Digest)


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def _prefix(id: str) -> str:
    return id.partition(":")[0]


def are_storable(pieces: Mapping[str, Piece]) -> bool:
    return all(piece.longest_name <= MAX_INDEXED_LENGTH for piece in pieces.values())


def _is_storable(graph: Packed) -> bool:
    if not are_storable(graph.pieces):
        return False
    encode = msgspec.msgpack.Encoder().encode
    try:
        large = [node for node in graph.loose.nodes if len(encode(node)) > MAX_INDEXED_LENGTH]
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

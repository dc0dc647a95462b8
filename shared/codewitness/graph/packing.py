"""A graph whose files stay encoded until they are needed, so that an update pays only for those that changed."""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate

import msgspec

from codewitness.graph.model import Edge, Graph, Node

_encode = msgspec.msgpack.Encoder().encode
_decode_ids = msgspec.msgpack.Decoder(list[str]).decode
_decode_nodes = msgspec.msgpack.Decoder(list[Node]).decode
_decode_edges = msgspec.msgpack.Decoder(list[Edge]).decode


class Piece(msgspec.Struct, array_like=True, gc=False):
    """One file's module and symbols, with edges that leave them."""

    key: bytes
    """A hash of the nodes and edges."""
    language: str
    count: int
    """Of the nodes."""
    longest_name: int
    """Of the ids and qualified names."""
    ids: bytes
    """Each is its node's label, a colon and the file's path, and for a symbol another colon and more."""
    nodes: bytes
    edges: bytes
    """All three are compressed, to a tenth: every update reads and writes all pieces."""

    @classmethod
    def of(cls, language: str, nodes: list[Node], edges: list[Edge]) -> Piece:
        ids = [node.id for node in nodes]
        longest = max(map(len, ids + [node.properties["qualified_name"] for node in nodes]))
        node_data, edge_data = _encode(nodes), _encode(edges)
        key = _hash(node_data + edge_data)
        packed_ids, packed_nodes, packed_edges = (
            zlib.compress(data, 1) for data in (_encode(ids), node_data, edge_data)
        )
        return cls(key, language, len(ids), longest, packed_ids, packed_nodes, packed_edges)


def unpack_ids(ids: bytes) -> list[str]:
    return _decode_ids(zlib.decompress(ids))


def unpack_nodes(nodes: bytes) -> list[Node]:
    return _decode_nodes(zlib.decompress(nodes))


def paths_in(id: str) -> Iterator[str]:
    """What the path in a symbol's id may be, as a path may have colons of its own."""
    return accumulate(id.split(":")[1:], "{}:{}".format)


class Homes:
    """Finds the piece that holds a node, unpacking only the ids of a piece whose path the node's id contains."""

    def __init__(self, pieces: Mapping[str, Piece]) -> None:
        self._pieces = pieces
        self._ids: dict[str, set[str]] = {}

    def get(self, id: str) -> str | None:
        for path in paths_in(id):
            if path in self._pieces:
                if path not in self._ids:
                    self._ids[path] = set(unpack_ids(self._pieces[path].ids))
                if id in self._ids[path]:
                    return path
        return None


class Packed:
    """The pieces by path, and the loose rest: nodes of no one file, and the edges that leave those."""

    def __init__(self, rest: Graph, pieces: Mapping[str, Piece]) -> None:
        """An edge of `rest` that leaves a piece's node joins that piece, unless the piece has it already."""
        self.project = rest.project
        self.pieces = pieces
        self.homes = Homes(pieces)
        self._nodes: dict[str, list[Node]] = {}
        self._joined: dict[str, list[Edge]] = {}
        loose: list[Edge] = []
        for edge in rest.edges:
            home = self.homes.get(edge.source)
            (loose if home is None else self._joined.setdefault(home, [])).append(edge)
        self.loose = msgspec.structs.replace(rest, edges=loose)
        self.keys = {path: piece.key for path, piece in pieces.items()}
        """A piece's key changes whenever its nodes do, or any edge that leaves them."""
        self.keys |= {path: _hash(self.keys[path] + _encode(edges)) for path, edges in self._joined.items()}

    @classmethod
    def of(cls, graph: Graph | Packed) -> Packed:
        """A plain graph is all loose."""
        return graph if isinstance(graph, Packed) else cls(graph, {})

    @property
    def node_count(self) -> int:
        return sum(piece.count for piece in self.pieces.values()) + len(self.loose.nodes)

    def changed_since(self, keys: Mapping[str, bytes]) -> list[str]:
        """The paths of the pieces that a graph with these keys did not have just so."""
        return [path for path, key in self.keys.items() if keys.get(path) != key]

    def nodes_of(self, path: str) -> list[Node]:
        """Unpacked once for the stores, the outline and search, so none of them may change what it is given."""
        if path not in self._nodes:
            self._nodes[path] = unpack_nodes(self.pieces[path].nodes)
        return self._nodes[path]

    def edges_of(self, path: str) -> list[Edge]:
        edges = _decode_edges(zlib.decompress(self.pieces[path].edges))
        if joined := self._joined.get(path):
            own = {(edge.label, edge.source, edge.target) for edge in edges}
            edges += [edge for edge in joined if (edge.label, edge.source, edge.target) not in own]
        return edges

    def nodes(self, paths: Iterable[str]) -> Iterator[Node]:
        """The loose ones, and those of these pieces."""
        yield from self.loose.nodes
        for path in paths:
            yield from self.nodes_of(path)

    def edges(self, paths: Iterable[str]) -> Iterator[Edge]:
        """The loose ones, and those of these pieces."""
        yield from self.loose.edges
        for path in paths:
            yield from self.edges_of(path)

    def unpacked(self) -> Graph:
        nodes, edges = list(self.nodes(self.pieces)), list(self.edges(self.pieces))
        return msgspec.structs.replace(self.loose, nodes=nodes, edges=edges)


def _hash(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:12]

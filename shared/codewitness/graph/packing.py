"""A graph whose files stay encoded until they are needed, so that an update pays only for those that changed."""

from __future__ import annotations

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate

import msgspec

from codewitness.graph.model import Edge, Graph, Node, UnresolvedCall

FILE_LABELS = ("Module", "Class", "Function", "Variable")
"""Of the nodes that are in pieces."""

_encode = msgspec.msgpack.Encoder().encode
_decode_ids = msgspec.msgpack.Decoder(list[str]).decode
_decode_nodes = msgspec.msgpack.Decoder(list[Node]).decode
_decode_edges = msgspec.msgpack.Decoder(list[Edge]).decode
_decode_calls = msgspec.msgpack.Decoder(list[UnresolvedCall]).decode


class Piece(msgspec.Struct, array_like=True, gc=False):
    """One file's module and symbols, with edges that leave them and the calls that it leaves unresolved."""

    key: bytes
    """A hash of all that it holds."""
    language: str
    count: int
    """Of the nodes."""
    longest_name: int
    """Of the ids and qualified names."""
    ids: bytes
    """Each is its node's label, a colon and the file's path, and for a symbol another colon and more."""
    nodes: bytes
    edges: bytes
    unresolved: bytes
    """All four are compressed, to a tenth."""

    @classmethod
    def of(cls, language: str, nodes: list[Node], edges: list[Edge], unresolved: list[UnresolvedCall]) -> Piece:
        ids = [node.id for node in nodes]
        longest = max(map(len, ids + [node.properties["qualified_name"] for node in nodes]))
        encoded = [_encode(each) for each in (ids, nodes, edges, unresolved)]
        return cls(_hash(b"".join(encoded)), language, len(ids), longest, *(zlib.compress(each, 1) for each in encoded))


OnPieces = Callable[[Mapping[str, Piece]], None]
"""Is given a graph's pieces, by path, before the rest of it is known."""


class Addition(msgspec.Struct, array_like=True, gc=False):
    """What a step of the join adds to one piece."""

    key: bytes
    edges: bytes
    unresolved: bytes

    @classmethod
    def of(cls, edges: list[Edge], unresolved: list[UnresolvedCall]) -> Addition:
        encoded = _encode(edges), _encode(unresolved)
        return cls(_hash(b"".join(encoded)), *(zlib.compress(each, 1) for each in encoded))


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
        self.pieces = pieces
        self._ids: dict[str, set[str]] = {}

    def get(self, id: str) -> str | None:
        for path in paths_in(id):
            if path in self.pieces:
                if path not in self._ids:
                    self._ids[path] = set(unpack_ids(self.pieces[path].ids))
                if id in self._ids[path]:
                    return path
        return None

    def of_known(self, id: str) -> str | None:
        """For a node that is known to exist. It unpacks nothing unless the id could be that of two files."""
        paths = [path for path in paths_in(id) if path in self.pieces] if id.startswith(FILE_LABELS) else []
        return paths[0] if len(paths) == 1 else self.get(id) if paths else None


class Packed:
    """The pieces by path, and the loose rest: nodes of no one file, and the edges that leave those."""

    def __init__(
        self, loose: Graph, pieces: Mapping[str, Piece], additions: Sequence[Mapping[str, Addition]] = ()
    ) -> None:
        """An added edge counts unless its piece, or an earlier addition, has it already."""
        self.project = loose.project
        self.loose = loose
        self.pieces = pieces
        self.additions = additions
        self.keys = {path: piece.key for path, piece in pieces.items()}
        """A piece's key changes whenever its nodes do, any edge that leaves them, or its unresolved calls."""
        self._nodes: dict[str, list[Node]] = {}
        self._additions: dict[str, list[Addition]] = defaultdict(list)
        for by_path in additions:
            for path, addition in by_path.items():
                self._additions[path].append(addition)
                self.keys[path] += addition.key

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
        own = _decode_edges(zlib.decompress(self.pieces[path].edges))
        return own + self._added_to(path, own)

    def added_edges(self) -> Iterator[Edge]:
        """Those that leave the pieces' nodes, and that the pieces do not hold themselves."""
        for path in self._additions:
            yield from self._added_to(path, _decode_edges(zlib.decompress(self.pieces[path].edges)))

    def _added_to(self, path: str, own: list[Edge]) -> list[Edge]:
        added: dict[tuple[str, str, str], Edge] = {}
        for addition in self._additions.get(path, ()):
            for edge in _decode_edges(zlib.decompress(addition.edges)):
                added.setdefault((edge.label, edge.source, edge.target), edge)
        for edge in own if added else ():
            added.pop((edge.label, edge.source, edge.target), None)
        return list(added.values())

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

    def unresolved(self, paths: Iterable[str]) -> Iterator[UnresolvedCall]:
        """The loose ones, and those of these pieces."""
        yield from self.loose.unresolved
        for path in paths:
            yield from _decode_calls(zlib.decompress(self.pieces[path].unresolved))
            for addition in self._additions.get(path, ()):
                yield from _decode_calls(zlib.decompress(addition.unresolved))

    def unpacked(self) -> Graph:
        nodes, edges = list(self.nodes(self.pieces)), list(self.edges(self.pieces))
        unresolved = sorted(self.unresolved(self.pieces))
        return msgspec.structs.replace(self.loose, nodes=nodes, edges=edges, unresolved=unresolved)


def _hash(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:12]

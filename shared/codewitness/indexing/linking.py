"""Hands each file's facts to its language's policy, and the frameworks to the resolver."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from codewitness.graph.facts import FileFacts
from codewitness.graph.model import Graph
from codewitness.graph.packing import OnPieces
from codewitness.languages import dialect_named, dialect_of, is_resource, needs_text
from codewitness.resolve.model import Reader

if TYPE_CHECKING:
    from codewitness.resolve.incremental.shards import Helpers, Shard
    from codewitness.resolve.incremental.state import EncodedState
    from codewitness.resolve.incremental.updates import Linked
    from codewitness.resolve.linker import Linker, Source

_VERSION = re.compile(r"""(?<=["'\s=<>~^:])(v?\d+)\.\d[\w.+-]*(?=["'\s,;<]|$)""")
"""Linking needs only the major number of a version. The rest is hidden, so that a new one links nothing again."""


class Encoded(NamedTuple):
    key: str
    """Changes whenever the facts do."""
    facts: bytes | None
    """None leaves them to be found by the key, if they are needed at all."""
    dialect: str = ""
    """Needed where neither the path nor `facts` can tell."""


class FactsGone(Exception):
    """Facts that were left to be found by their key are no longer at hand."""


def build_graph(
    project: str,
    commit: str,
    files: Mapping[str, FileFacts],
    manifests: Mapping[str, str],
    generated: Collection[str],
) -> Graph:
    readers = {path: partial(files.__getitem__, path) for path in files}
    sources = {path: _source(files[path].dialect, Reader(read, read)) for path, read in readers.items()}
    return _linker(project, manifests, generated).link_all(commit, sources)


def update_graph(
    project: str,
    commit: str,
    files: Mapping[str, Encoded],
    manifests: Mapping[str, str],
    generated: Collection[str],
    *,
    previous: EncodedState | None,
    earlier: Callable[[str], bytes | None],
    helpers: Helpers | None = None,
    on_pieces: OnPieces | None = None,
) -> Linked:
    """The graph that `build_graph` gives, reusing what it can of the `state` of a previous call for the project.

    `earlier` finds the encoded facts that have or had some key, if they are still at hand. `helpers` use `open_share`.
    """
    from codewitness.resolve.incremental.updates import Facts, Update

    @cache
    def encoded(path: str) -> bytes:
        key, given, _ = files[path]
        if (data := earlier(key) if given is None else given) is None:
            raise FactsGone(path)
        return data

    def source_of(path: str) -> Source:
        return _encoded_source(path, encoded, files[path].dialect)

    facts = Facts({path: each.key for path, each in files.items()}, encoded, earlier)
    return Update(_linker(project, manifests, generated), facts, helpers).run(commit, source_of, previous, on_pieces)


def open_share(encoded: msgspec.Raw) -> Shard:
    """A helper's side of `update_graph`."""
    from codewitness.resolve.incremental.shards import Shard, Share

    share = msgspec.msgpack.decode(encoded, type=Share)
    linker = _linker(share.project, share.manifests, share.generated)
    return Shard(linker, linker.open({path: _encoded_source(path, share.facts.__getitem__) for path in share.facts}))


def _encoded_source(path: str, encoded: Callable[[str], bytes], dialect: str = "") -> Source:
    reader = Reader.of(partial(encoded, path))
    return _source(dialect or (reader.head().dialect if needs_text(path) else dialect_of(path) or ""), reader)


def _source(dialect: str, reader: Reader) -> Source:
    from codewitness.resolve.linker import Source

    found = dialect_named(dialect)
    return Source(reader, found.language, found.policy)


def _linker(project: str, manifests: Mapping[str, str], generated: Collection[str]) -> Linker:
    from codewitness.frameworks import EXTENSIONS
    from codewitness.frameworks.wiring.django_internals import HINTS
    from codewitness.resolve.linker import Linker

    linked = {path: _VERSION.sub(r"\1.0", text) for path, text in manifests.items() if not is_resource(path)}
    return Linker(project, linked, manifests, generated, EXTENSIONS, HINTS)

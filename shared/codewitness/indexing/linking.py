"""Hands each file's facts to its language's policy, and the frameworks to the resolver."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from codewitness.graph.facts import FileFacts, decode
from codewitness.graph.model import Graph
from codewitness.languages import dialect_named, dialect_of, is_resource, needs_text

if TYPE_CHECKING:
    from codewitness.resolve.incremental.shards import Helpers, Shard
    from codewitness.resolve.incremental.updates import Encoded, Linked
    from codewitness.resolve.linker import Linker, Source

_VERSION = re.compile(r"""(?<=["'\s=<>~^:])(v?\d+)\.\d[\w.+-]*(?=["'\s,;<]|$)""")
"""Linking needs only the major number of a version. The rest is hidden, so that a new one links nothing again."""


def build_graph(
    project: str,
    commit: str,
    files: Mapping[str, FileFacts],
    manifests: Mapping[str, str],
    generated: Collection[str],
) -> Graph:
    sources = {path: _source(facts.dialect, partial(files.__getitem__, path)) for path, facts in files.items()}
    return _linker(project, manifests, generated).link_all(commit, sources)


def update_graph(
    project: str,
    commit: str,
    files: Mapping[str, Encoded],
    manifests: Mapping[str, str],
    generated: Collection[str],
    *,
    previous: bytes | None,
    earlier: Callable[[str], bytes | None],
    helpers: Helpers | None = None,
) -> Linked:
    """The graph that `build_graph` gives, reusing what it can of the `state` of a previous call.

    `earlier` finds the encoded facts that had some key then, if they are still at hand. `helpers` use `open_share`.
    """
    from codewitness.resolve.incremental.updates import Update

    sources = {path: _encoded_source(path, each.facts) for path, each in files.items()}
    return Update(_linker(project, manifests, generated), files, earlier, helpers).run(commit, sources, previous)


def open_share(encoded: msgspec.Raw) -> Shard:
    """A helper's side of `update_graph`."""
    from codewitness.resolve.incremental.shards import Shard, Share

    share = msgspec.msgpack.decode(encoded, type=Share)
    linker = _linker(share.project, share.manifests, share.generated)
    return Shard(linker, linker.open({path: _encoded_source(path, data) for path, data in share.facts.items()}))


def _encoded_source(path: str, data: bytes) -> Source:
    dialect = decode(data).dialect if needs_text(path) else dialect_of(path)
    return _source(dialect or "", partial(decode, data))


def _source(dialect: str, read: Callable[[], FileFacts]) -> Source:
    from codewitness.resolve.linker import Source

    return Source(read, dialect_named(dialect).language, dialect_named(dialect).policy)


def _linker(project: str, manifests: Mapping[str, str], generated: Collection[str]) -> Linker:
    from codewitness.frameworks import EXTENSIONS
    from codewitness.frameworks.wiring.django_internals import HINTS
    from codewitness.resolve.linker import Linker

    linked = {path: _VERSION.sub(r"\1.0", text) for path, text in manifests.items() if not is_resource(path)}
    return Linker(project, linked, manifests, generated, EXTENSIONS, HINTS)

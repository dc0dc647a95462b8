"""The languages: which files they claim, how a file becomes facts, and how facts become a graph."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from functools import cache, lru_cache, partial
from importlib import import_module
from typing import TYPE_CHECKING

import msgspec

from codewitness.facts import FileFacts, decode
from codewitness.graph import Graph

if TYPE_CHECKING:
    from codewitness.languages.dialect import Dialect
    from codewitness.resolve.linker import Linker, Source
    from codewitness.resolve.sharing import Helpers
    from codewitness.resolve.updates import Encoded, Linked

__all__ = ["Unparsable", "build_graph", "dialect_of", "extract", "is_manifest", "link_share", "update_graph"]

# Each dialect with the package whose DIALECTS holds it, and its extensions.
_REGISTRY = {
    "python": ("python", "py pyi pyw"),
    "typescript": ("typescript", "ts mts cts"),
    "tsx": ("typescript", "tsx"),
    "javascript": ("typescript", "js jsx mjs cjs"),
    "java": ("java", "java"),
    "go": ("go", "go"),
    "rust": ("rust", "rs"),
    "c": ("shallow", "c"),
    "cpp": ("shallow", "h cc cpp cxx hh hpp hxx"),
    "csharp": ("shallow", "cs"),
    "php": ("shallow", "php"),
    "ruby": ("shallow", "rb rake"),
    "kotlin": ("shallow", "kt kts"),
    "scala": ("shallow", "scala sc"),
    "swift": ("shallow", "swift"),
    "dart": ("shallow", "dart"),
    "lua": ("shallow", "lua"),
}
_DIALECTS = {extension: dialect for dialect, (_, extensions) in _REGISTRY.items() for extension in extensions.split()}
_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.cfg|Pipfile|[^/]*requirements[^/]*\.(txt|in)"
    r"|package\.json|[tj]sconfig[^/]*\.json|go\.mod|go\.work|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?"
    r"|composer\.json|Gemfile|pubspec\.yaml|[^/]+\.csproj"
)
_LIST = re.compile(r"[^/]+\.(txt|in)")


class Unparsable(Exception):
    """A file is past the time or nesting limit. The message is the reason."""


@lru_cache(maxsize=1 << 16)
def dialect_of(path: str) -> str | None:
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    dialect = _DIALECTS.get(extension) if stem else None
    return None if dialect is None or is_manifest(path) else dialect


def is_manifest(path: str) -> bool:
    """Whether a file declares dependencies or says where modules are found."""
    folder, _, name = path.rpartition("/")
    return bool(_MANIFEST.fullmatch(name) or (folder.rpartition("/")[2] == "requirements" and _LIST.fullmatch(name)))


@cache
def _dialect(name: str) -> Dialect:
    found: Dialect = import_module(f"{__name__}.{_REGISTRY[name][0]}").DIALECTS[name]
    return found


def extract(dialect: str, text: str, *, timeout: float) -> FileFacts:
    """The facts of one file, whose lines end in a line feed."""
    from codewitness.languages.parsing import parse

    language = _dialect(dialect)
    parsed = parse(language, text, timeout)
    facts = language.extract(parsed.root, parsed.source)
    facts.dialect = dialect
    facts.lines = text.count("\n") + (bool(text) and not text.endswith("\n"))
    facts.has_errors = parsed.has_errors
    return facts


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

    `earlier` finds the encoded facts that had some key then, if they are still at hand. `helpers` run `link_share`.
    """
    from codewitness.resolve.updates import Update

    sources = {path: _source(dialect_of(path) or "", partial(decode, each.facts)) for path, each in files.items()}
    return Update(_linker(project, manifests, generated), files, earlier, helpers).run(commit, sources, previous)


def link_share(request: bytes) -> bytes:
    """A helper's side of `update_graph`."""
    from codewitness.resolve import sharing

    share = msgspec.msgpack.decode(request, type=sharing.Share)
    family = {path: _source(dialect_of(path) or "", partial(decode, data)) for path, data in share.facts.items()}
    return sharing.link_share(_linker(share.project, share.manifests, share.generated), family, share.paths)


def _source(dialect: str, read: Callable[[], FileFacts]) -> Source:
    from codewitness.resolve.linker import Source

    return Source(read, _dialect(dialect).language, _dialect(dialect).policy)


def _linker(project: str, manifests: Mapping[str, str], generated: Collection[str]) -> Linker:
    from codewitness.frameworks import EXTENSIONS
    from codewitness.resolve.linker import Linker

    return Linker(project, manifests, generated, EXTENSIONS)

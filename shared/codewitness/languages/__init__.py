"""The languages: which files they claim, how a file becomes facts, and how facts become a graph."""

from __future__ import annotations

import gc
import re
from collections.abc import Collection, Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from codewitness.facts import FileFacts
from codewitness.graph import Graph

if TYPE_CHECKING:
    from codewitness.languages.dialect import Dialect

__all__ = ["Unparsable", "build_graph", "dialect_of", "extract", "is_manifest"]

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
    r"(^|/)(pyproject\.toml|setup\.cfg|Pipfile|[^/]*requirements[^/]*\.(txt|in)|requirements/[^/]+\.(txt|in)"
    r"|package\.json|[tj]sconfig[^/]*\.json|go\.mod|go\.work|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?"
    r"|composer\.json|Gemfile|pubspec\.yaml|[^/]+\.csproj)$"
)


class Unparsable(Exception):
    """A file is past the time or nesting limit. The message is the reason."""


def dialect_of(path: str) -> str | None:
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    dialect = _DIALECTS.get(extension) if stem and not is_manifest(path) else None
    return dialect if dialect and _has_landed(_REGISTRY[dialect][0]) else None


@cache
def _has_landed(package: str) -> bool:
    spec = find_spec(f"{__name__}.{package}")
    return spec is not None and spec.origin is not None


def is_manifest(path: str) -> bool:
    """Whether a file declares dependencies or says where modules are found."""
    return bool(_MANIFEST.search(path))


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
    from codewitness.resolve.linker import Source, link

    sources = {}
    for path, facts in files.items():
        dialect = _dialect(facts.dialect)
        sources[path] = Source(facts, dialect.language, dialect.policy)
    spec = find_spec("codewitness.frameworks")
    passes = import_module("codewitness.frameworks").PASSES if spec and spec.origin else ()
    # Linking makes millions of objects and frees almost none, so collecting meanwhile only costs time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return link(project, commit, sources, manifests, generated, passes)
    finally:
        if collecting:
            gc.enable()

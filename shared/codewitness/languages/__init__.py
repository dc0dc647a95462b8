"""The languages: which files they claim, and how a file becomes facts."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

from codewitness.graph.facts import Damage, FileFacts
from codewitness.text.names import NAME

if TYPE_CHECKING:
    from codewitness.languages.dialect import Dialect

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
    "csharp": ("csharp", "cs"),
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
_RESOURCES = (
    r"\.codewitness\.toml",
    r"[^/]+\.(sql|prisma)",
    r"[^/]+(Mapper|Dao|DAO)\.xml|(mappers?|mybatis|sqlmap)/.+\.xml",
    r"[^/]+\.proto",
)
"""Each matches the end of a path, from the start of a name."""
_RESOURCE = re.compile(rf"(^|/)({'|'.join(_RESOURCES)})$")
_DEPLOYMENT = re.compile(
    r"(?!pubspec\.|.*-lock\.).+\.ya?ml|(application|bootstrap)(-.+)?\.properties|(appsettings|ocelot)(\..+)?\.json"
    r"|(Docker|Container)file([.-][\w-]+)?|.+\.[Dd]ockerfile|\.env([.-][\w.-]+)?|.+\.env|env\.(example|sample|template)"
    r"|.+\.conf(\.template)?"
)
_LIST = re.compile(r"[^/]+\.(txt|in)")


class Unparsable(Exception):
    """A file is past the time or nesting limit. The message is the reason."""


@lru_cache(maxsize=1 << 16)
def dialect_of(path: str) -> str | None:
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    dialect = _DIALECTS.get(extension) if stem else None
    return None if dialect is None or is_manifest(path) else dialect


def language_of(path: str) -> str:
    """The value of the property `language`, or "" for a file that is not parsed."""
    dialect = dialect_of(path) or ""
    return "typescript" if dialect == "tsx" else dialect


def is_manifest(path: str) -> bool:
    """Whether a file declares dependencies, says where modules are found, or is a resource."""
    folder, _, name = path.rpartition("/")
    is_list = folder.rpartition("/")[2] == "requirements" and _LIST.fullmatch(name)
    return bool(_MANIFEST.fullmatch(name) or is_list) or is_resource(path)


def is_resource(path: str) -> bool:
    """Whether only the frameworks' join step reads a file, so that a change to it links no source again."""
    return bool(_RESOURCE.search(path)) or is_deployment_file(path)


def is_deployment_file(path: str) -> bool:
    """Whether a file may say where services are. Only its addresses are kept, since it may hold secrets too."""
    name = path.rpartition("/")[2]
    return bool(_DEPLOYMENT.fullmatch(name)) and name.rpartition(".")[2] not in _DIALECTS


@cache
def dialect_named(name: str) -> Dialect:
    found: Dialect = import_module(f"{__name__}.{_REGISTRY[name][0]}").DIALECTS[name]
    return found


def extract(dialect: str, text: str, *, timeout: float) -> FileFacts:
    """The facts of one file, whose lines end in a line feed."""
    from codewitness.languages.parsing import parse

    language = dialect_named(dialect)
    parsed = parse(language, text, timeout)
    facts = language.extract(parsed.root, parsed.source)
    facts.dialect = dialect
    facts.lines = text.count("\n") + (bool(text) and not text.endswith("\n"))
    facts.has_errors = parsed.has_errors
    if parsed.first_loss:
        facts.damage = Damage(parsed.first_loss, _unaccounted_names(text, facts))
    return facts


def _unaccounted_names(text: str, facts: FileFacts) -> dict[str, int]:
    """An error can make code look like a string far from where it is reported, so the whole file is gone through."""
    read = {(expr.text, expr.line) for expr in facts.exprs}
    read |= {(definition.name, definition.start_line) for definition in facts.definitions}
    found: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        for name in NAME.findall(line):
            if (name, number) not in read:
                found.setdefault(name, number)
    return found

"""The languages: which files they claim, and how a file becomes facts."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

from codewitness.graph.facts import Damage, FileFacts, Op
from codewitness.text.names import NAME

if TYPE_CHECKING:
    from codewitness.languages.dialect import Dialect

# Each dialect with the package whose DIALECTS holds it, and its extensions.
_REGISTRY = {
    "python": ("python", "py pyi pyw"),
    "typescript": ("typescript", "ts mts cts"),
    "tsx": ("typescript", "tsx"),
    "javascript": ("typescript", "js jsx mjs cjs"),
    "vue": ("components", "vue"),
    "vue-ts": ("components", ""),
    "vue-tsx": ("components", ""),
    "svelte": ("components", "svelte"),
    "svelte-ts": ("components", ""),
    "notebook": ("notebooks", "ipynb"),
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
_LANGUAGES = {"tsx": "typescript", "vue": "javascript", "svelte": "javascript", "notebook": "python"}
_SCRIPT_LANGUAGE = re.compile(
    r"""<script\s(?:[^>"']|"[^"]*+"|'[^']*+')*?\blang=["']?(?:(?P<tsx>tsx)|ts|typescript)\b"""
)
_INTERPRETERS = {
    "python": r"(python|pypy)[\d.]*|uv run",
    "typescript": "ts-node|tsx|deno|bun",
    "javascript": "node|nodejs|zx",
    "ruby": "j?ruby",
    "php": r"php[\d.]*",
    "lua": r"lua(jit|[\d.]*)",
}
_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.cfg|Pipfile|[^/]*requirements[^/]*\.(txt|in)"
    r"|package\.json|[tj]sconfig[^/]*\.json|go\.mod|go\.work|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?"
    r"|composer\.json|Gemfile|pubspec\.yaml|[^/]+\.csproj"
)
_RESOURCE = re.compile(r"\.codewitness\.toml|.+\.(sql|prisma|proto)|.+(Mapper|Dao|DAO)\.xml")
_IN_MAPPER_FOLDER = re.compile(r"(^|/)(mappers?|mybatis|sqlmap)/.")
_DEPLOYMENT = re.compile(
    r"(?!pubspec\.|.*-lock\.).+\.ya?ml|(application|bootstrap)(-.+)?\.properties|(appsettings|ocelot)(\..+)?\.json"
    r"|(Docker|Container)file([.-][\w-]+)?|.+\.[Dd]ockerfile|\.env([.-][\w.-]+)?|.+\.env|env\.(example|sample|template)"
    r"|.+\.conf(\.template)?"
)
_LIST = re.compile(r"[^/]+\.(txt|in)")


class Unparsable(Exception):
    """A file is past the time or nesting limit. The message is the reason."""


def dialect_of(path: str, text: str = "") -> str | None:
    """The text matters only where `needs_text` says so."""
    dialect = _dialect_by_name(path)
    if dialect in ("vue", "svelte") and (typed := _SCRIPT_LANGUAGE.search(text)):
        return "vue-tsx" if dialect == "vue" and typed["tsx"] else f"{dialect}-ts"
    if text.startswith("#!") and may_be_script(path):
        shebang = text[:200].partition("\n")[0]
        return next(
            (each for each, name in _INTERPRETERS.items() if re.search(rf"[!/\s]({name})(\s|$)", shebang)), None
        )
    return dialect


@lru_cache(maxsize=1 << 16)
def _dialect_by_name(path: str) -> str | None:
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    # To compilers, a capital C is C++.
    dialect = "cpp" if extension == "C" else _DIALECTS.get(extension.lower())
    return dialect if stem and not is_manifest(path) and not path.endswith(".blade.php") else None


def needs_text(path: str) -> bool:
    """Whether a file's dialect depends on what it holds."""
    return _dialect_by_name(path) in ("vue", "svelte") or may_be_script(path)


def may_be_script(path: str) -> bool:
    return "." not in path.rpartition("/")[2] and not is_manifest(path)


def may_be_base_config(path: str) -> bool:
    """A tsconfig may extend any JSON file. One with a name of its own is kept only if it has compiler options."""
    return path.endswith(".json") and not is_manifest(path)


def language_of(path: str) -> str:
    """The property `language` as far as a file's name tells it, or else ""."""
    dialect = _dialect_by_name(path) or ""
    return _LANGUAGES.get(dialect, dialect)


@lru_cache(maxsize=1 << 16)
def is_manifest(path: str) -> bool:
    """Whether a file declares dependencies, says where modules are found, or is a resource."""
    folder, _, name = path.rpartition("/")
    is_list = folder.rpartition("/")[2] == "requirements" and _LIST.fullmatch(name)
    return bool(_MANIFEST.fullmatch(name) or is_list) or is_resource(path)


def is_resource(path: str) -> bool:
    """Whether only the frameworks' join step reads a file, so that a change to it links no source again."""
    is_mapper = path.endswith(".xml") and _IN_MAPPER_FOLDER.search(path)
    return bool(is_mapper or _RESOURCE.fullmatch(path.rpartition("/")[2])) or is_deployment_file(path)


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
    facts.modules = tuple(dict.fromkeys([(each.text, each.role) for each in facts.exprs if each.op == Op.IMPORT]))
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

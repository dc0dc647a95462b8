"""Tells a project's own source from vendored, minified and generated code, and from configuration."""

from __future__ import annotations

import re
from collections.abc import Collection, Set

from codewitness.text.redaction import redact
from codewitness.text.sql import without_values

_ALWAYS_VENDORED = frozenset(
    {
        *("node_modules", "bower_components", "jspm_packages", ".yarn", ".pnpm-store"),
        *("site-packages", "dist-packages", "__pypackages__", ".eggs", ".tox", ".nox", ".venv"),
        *("_vendor", "_vendored", "vendored", ".dart_tool", ".pub-cache", "lua_modules", ".gradle"),
    }
)
_OFTEN_VENDORED = frozenset({"vendor", "third_party", "third-party", "thirdparty", "3rdparty"})
_ASSET_FOLDERS = frozenset({"static", "public", "wwwroot", "assets"})
_VENDORING_TOOL_FILES = frozenset({"modules.txt", "autoload.php", "vendor.json", "vendor.txt"})
_BUILD_FILES = frozenset({"go.mod", "composer.json", "Gemfile", "Cargo.toml", "package.json", "CMakeLists.txt"})
_ENVIRONMENT_FILES = frozenset({"pyvenv.cfg", "conda-meta"})
_TOOL_FOLDERS = {"Pods": "Manifest.lock", "Carthage": "Checkouts", ".build": "checkouts"}

_SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs")
_MINIFIED_NAME = re.compile(r"\.min\.[mc]?js$")
_LONG_LINE = 500

_GENERATED_NAME = re.compile(
    r"(_pb2(_grpc)?\.pyi?|\.pb(\.gw)?\.(go|cc|h|swift|dart)|_pb\.(js|rb|d\.ts)|\.(g|freezed)\.dart"
    r"|\.([Dd]esigner|g)\.cs|[._]generated\.\w+)$"
)
_HEADER = re.compile(
    r"""(?:\s+|<\?php|/\*.*?(?:\*/|\Z)|\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)|(?://|\#|--)[^\n]*)*+""", re.DOTALL
)
_GENERATED_NOTICE = re.compile(
    r"^\W*(?:@generated\b|<auto-?generated|code generated\b|(?-i:G)enerated (?:by|from|code|file)\b"
    r"|(?:auto[- ]?|automatically )generated(?: (?:by|from|with|using|code|file)\b| *[^\w\s]|$)"
    r"|(?:\w+: )?this (?:\w+ )?(?:file|code|class|module) (?:is|was|has been) "
    r"(?:auto[- ]?|automatically |machine.)?generated\b)"
    r"|^.*\bgenerated\b.*\bdo not (?:edit|modify)\b|^\W*do not (?:edit|modify)\b.*generated\b",
    re.IGNORECASE | re.MULTILINE,
)
_HEADER_LENGTH = 3000

_CONFIGURATION = re.compile(
    r"(?:^|/)(?:[^./]+|\.[^/]+|Dockerfile[^/]*|setup\.py)$"
    r"|\.(?:toml|cfg|ini|conf|config|txt|in|json\w?|ya?ml|xml|env|properties|mod|work|lock|gradle|kts|sbt|gemspec"
    r"|\w+proj|props|targets|prisma|sql|tf|tfvars|md)$"
)


def is_vendored(folder: str, siblings: Collection[str], names: Collection[str]) -> bool:
    """Whether a folder holds other people's code or a tool's cache, given the names beside it and in it.

    A shop's `vendor` package is its own code, so such a name counts only where tools and people put libraries.
    """
    *parents, name = folder.split("/")
    if name in _ALWAYS_VENDORED:
        return True
    if "CACHEDIR.TAG" in names or _TOOL_FOLDERS.get(name) in names:
        return True
    if _has_any(names, _ENVIRONMENT_FILES) and _has_any(names, {"bin", "Scripts", "lib", "Lib"}):
        return True
    if name.lower() not in _OFTEN_VENDORED:
        return False
    if _has_any(names, _VENDORING_TOOL_FILES):
        return True
    if "__init__.py" in names:
        return False
    return not parents or _has_any(siblings, _BUILD_FILES) or _has_any(parents, _ASSET_FOLDERS)


def has_minified_name(path: str) -> bool:
    return _MINIFIED_NAME.search(path) is not None


def is_minified(path: str, text: str) -> bool:
    """Whether a script is mostly very long lines of statements. A long line of data does not count."""
    if not path.endswith(_SCRIPT_SUFFIXES):
        return False
    long_lines = (line for line in text.split("\n") if len(line) > _LONG_LINE)
    dense = (line for line in long_lines if sum(map(line.count, ("){", "=>", ");", "),"))) > len(line) / 200)
    return sum(map(len, dense)) > len(text) / 2


def as_shown(path: str, text: str) -> str:
    """A file's text as it may be stored and shown. A program's own source is left as it is."""
    if path.endswith(".sql"):
        text = without_values(text)
    return redact(text) if _CONFIGURATION.search(path) else text


def is_lfs_pointer(text: str) -> bool:
    return text.startswith("version https://git-lfs.github.com/spec/")


def is_qt_translation(path: str, text: str) -> bool:
    """Qt keeps translations as XML under TypeScript's suffix."""
    return path.endswith(".ts") and text.startswith(("<?xml", "<!DOCTYPE TS"))


def has_generated_name(path: str) -> bool:
    return _GENERATED_NAME.search(path) is not None


def has_generated_notice(text: str) -> bool:
    """Whether the comments that open a file say that a tool wrote it."""
    header = _HEADER.match(text[:_HEADER_LENGTH])
    return bool(header and "generated" in header[0].lower() and _GENERATED_NOTICE.search(header[0]))


def _has_any(names: Collection[str], wanted: Set[str]) -> bool:
    return not wanted.isdisjoint(names)

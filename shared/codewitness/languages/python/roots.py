"""The source roots that a pyproject.toml names."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from posixpath import basename, dirname, join, normpath

_SETTINGS = (
    ("setuptools", "packages", "find", "where"),
    ("setuptools", "package-dir", ""),
    ("poetry", "packages", "from"),
    ("pdm", "build", "package-dir"),
    ("uv", "build-backend", "module-root"),
    ("maturin", "python-source"),
    ("pytest", "pythonpath"),
    ("pytest", "ini_options", "pythonpath"),
    ("pyright", "extraPaths"),
)


def listed_roots(manifests: Mapping[str, str]) -> Iterator[str]:
    for path, text in manifests.items():
        if basename(path) != "pyproject.toml":
            continue
        try:
            tools = tomllib.loads(text).get("tool")
        except (ValueError, RecursionError):
            continue
        folders = (normpath(join(dirname(path), each)) for keys in _SETTINGS for each in _strings(tools, keys))
        yield from (folder for folder in folders if folder != ".")


def _strings(value: object, keys: Sequence[str]) -> Iterator[str]:
    for each in value if isinstance(value, list) else [value]:
        if keys and isinstance(each, dict):
            yield from _strings(each.get(keys[0]), keys[1:])
        elif not keys and isinstance(each, str):
            yield each

"""Warns of manifests that are malformed, which the resolver passes over in silence."""

from __future__ import annotations

from collections.abc import Iterable

from codewitness import languages
from codewitness.errors import InvalidInput
from codewitness.indexing.sources import Sources
from codewitness.source import project_file

_MAX_WARNINGS = 5


def manifest_warnings(sources: Sources, paths: Iterable[str]) -> list[str]:
    """For the manifests among these paths."""
    warnings = [
        f"{path} is malformed, so its dependencies and module paths may be missing: {fault}."
        for path in sorted(filter(languages.is_manifest, paths))
        if not languages.is_resource(path) and (fault := _fault_in(path, sources.read(path)))
    ]
    if project_file.PROJECT_FILE in sources.files:
        try:
            project_file.parse(sources.read(project_file.PROJECT_FILE))
        except InvalidInput as error:
            warnings.insert(0, str(error))
    if len(warnings) > _MAX_WARNINGS:
        warnings[_MAX_WARNINGS:] = [f"Malformed manifests not listed: {len(warnings) - _MAX_WARNINGS}."]
    return warnings


def _fault_in(path: str, text: str) -> str | None:
    import json
    import tomllib
    from xml.etree import ElementTree

    name = path.rpartition("/")[2]
    try:
        if name.endswith(".toml") or name == "Pipfile":
            tomllib.loads(text)
        elif name in ("package.json", "composer.json"):
            json.loads(text)
        elif name.endswith((".xml", ".csproj")):
            ElementTree.fromstring(text.lstrip())
    except (ValueError, RecursionError, ElementTree.ParseError) as error:
        return str(error)[:200]
    return None

"""tsconfig and jsconfig files: what each inherits, and which of them compile a file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename, dirname, join
from typing import Any

from codewitness.languages.typescript.packages import Packages
from codewitness.languages.typescript.paths import best_match, package_of, resolved, strings, table, upwards
from codewitness.text.lenient_json import read_json

_NAME = re.compile(r"[tj]sconfig.*\.json")
_OWN_FOLDER = "${configDir}"
_FILE_LISTS = ("files", "include", "exclude")
_OPTIONS = ("baseUrl", "paths", "rootDir", "outDir")
_MAX_EXTENDS = 16

_Settings = dict[str, tuple[Any, str]]
"""Each value with the folder of the file that sets it, from which its paths start."""


def inheritable(text: str) -> str:
    """Only what a tsconfig could inherit from a JSON file of any name. The rest may be secret."""
    data = read_json(text)
    options = {key: value for key, value in table(data.get("compilerOptions")).items() if key in _OPTIONS}
    kept = {key: data[key] for key in ("extends", *_FILE_LISTS) if key in data and "compilerOptions" in data}
    return json.dumps(kept | {"compilerOptions": options}, indent=2) + "\n"


@dataclass(frozen=True, eq=False)
class Config:
    folder: str
    settings: _Settings

    def _place(self, path: str, start: str) -> str:
        if path.startswith(_OWN_FOLDER):
            return resolved(self.folder, "." + path.removeprefix(_OWN_FOLDER))
        return resolved(start, path)

    def places(self, key: str) -> list[str]:
        """The paths in a setting, from the root of the project."""
        value, start = self.settings.get(key, (None, ""))
        return [self._place(each, start) for each in strings(value)]

    def mapped(self, specifier: str) -> list[str]:
        """Where `paths` sends a specifier."""
        patterns, start = self.settings.get("paths", (None, ""))
        targets, middle = best_match(table(patterns), specifier)
        base = next(iter(self.places("baseUrl")), start)
        return [self._place(target.replace("*", middle), base) for target in strings(targets)]

    def holds(self, path: str) -> bool:
        files, included, excluded = self._lists
        return path in files or (_any_match(included, path) and not _any_match(excluded, path))

    @cached_property
    def _lists(self) -> tuple[list[str], list[str], list[str]]:
        is_listed = "files" in self.settings or "include" in self.settings
        return self.places("files"), self.places("include") if is_listed else [self.folder], self.places("exclude")


def _any_match(patterns: list[str], path: str) -> bool:
    return any(not pattern or _matches(pattern.split("/"), path.split("/")) for pattern in patterns)


def _matches(pattern: list[str], names: list[str]) -> bool:
    """Whether a pattern matches a path, or a folder that holds it."""
    reached = {0}
    for part in pattern:
        if not reached:
            break
        if part == "**":
            reached = set(range(min(reached, default=len(names)), len(names)))
        else:
            glob = part.replace("[", "[[]")
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], glob)}
    return bool(reached)


class Configs:
    def __init__(self, documents: Mapping[str, dict[str, Any]], packages: Packages) -> None:
        self._documents, self._packages = documents, packages
        self._by_folder: dict[str, list[Config]] = {}
        # The plain name comes first: `tsconfig.app.json` and the like only add to it.
        for path in sorted(documents, key=lambda path: (basename(path).count("."), path)):
            if _NAME.fullmatch(basename(path)):
                own = [Config(dirname(each), self._settings(each, set())) for each in (path, *self._references(path))]
                self._by_folder.setdefault(dirname(path), []).extend(own)

    def in_folder(self, folder: str) -> list[Config]:
        return [config for config in self._by_folder.get(folder, ()) if config.folder == folder]

    def of_file(self, path: str) -> tuple[Config, ...]:
        """The nearest that include a file. One that none includes is still compiled, if another imports it."""
        folders = [folder for folder in upwards(dirname(path)) if folder in self._by_folder]
        for folder in folders:
            if holding := tuple(config for config in self._by_folder[folder] if config.holds(path)):
                return holding
        return tuple(self.in_folder(folders[0])) if folders else ()

    def _references(self, path: str) -> Iterator[str]:
        listed = self._documents[path].get("references")
        for reference in listed if isinstance(listed, list) else ():
            for target in strings(table(reference).get("path")):
                if found := self._document_at(resolved(dirname(path), target)):
                    yield found

    def _settings(self, path: str, seen: set[str]) -> _Settings:
        data, folder = self._documents[path], dirname(path)
        seen.add(path)
        found: _Settings = {}
        for written in strings(data.get("extends")):
            parent = self._parent(folder, written)
            if parent and parent not in seen and len(seen) < _MAX_EXTENDS:
                found |= self._settings(parent, seen)
        options = table(data.get("compilerOptions"))
        found |= {key: (options[key], folder) for key in _OPTIONS if key in options}
        return found | {key: (data[key], folder) for key in _FILE_LISTS if key in data}

    def _parent(self, folder: str, written: str) -> str | None:
        if written.startswith("."):
            return self._document_at(resolved(folder, written))
        name = package_of(written)
        if (home := self._packages.home_of(name, folder)) is None:
            return None
        subpath = "." + written.removeprefix(name)
        targets = [*self._packages.exported(home, subpath, "require"), subpath]
        return next(filter(None, (self._document_at(resolved(home, target)) for target in targets)), None)

    def _document_at(self, path: str) -> str | None:
        candidates = (path, f"{path}.json", join(path, "tsconfig.json"))
        return next((each for each in candidates if each in self._documents), None)

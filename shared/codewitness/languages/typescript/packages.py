"""The packages of a workspace: which folder a dependency's name stands for, and which paths it offers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname
from typing import Any

from codewitness.languages.typescript.paths import best_match, resolved, strings, table, upwards

_LISTS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_FOLDER = re.compile(r"(?:file:|link:|portal:|(?:workspace:)?(?=\.\.?/))(.*)")
_ALIAS = re.compile(r"(?:workspace|npm):(@[^/@]+/[^@]+|[A-Za-z][^@]*)(?:@(.*))?")
_MAJOR = re.compile(r"[\^~=]?(\d+)[\w.+-]*")
_MAX_CONDITIONS = 8


class Packages:
    def __init__(self, documents: Mapping[str, dict[str, Any]]) -> None:
        self.by_folder = {dirname(path): data for path, data in documents.items() if basename(path) == "package.json"}
        self._by_name: dict[str, list[str]] = {}
        for folder, data in self.by_folder.items():
            if isinstance(data.get("name"), str):
                self._by_name.setdefault(data["name"], []).append(folder)

    def around(self, folder: str) -> str:
        return next((each for each in upwards(folder) if each in self.by_folder), "")

    def home_of(self, name: str, importer: str) -> str | None:
        """The folder that is installed under a name, as seen from another. None if the package is not the project's."""
        declarer, wanted = self._requirement(name, importer)
        if linked := _FOLDER.fullmatch(wanted):
            return resolved(declarer, linked[1])
        if alias := _ALIAS.fullmatch(wanted):
            name, wanted = alias[1], alias[2] or ""
        homes = self._by_name.get(name, [])
        if len(homes) > 1:
            homes = [each for each in upwards(importer) if each in homes]
        if not homes:
            return None
        major = _MAJOR.fullmatch(wanted)
        is_other_release = major and major[1] != str(self.by_folder[homes[0]].get("version")).partition(".")[0]
        return None if is_other_release else homes[0]

    def _requirement(self, name: str, importer: str) -> tuple[str, str]:
        """The nearest folder that declares a dependency, and what it asks for."""
        for folder in upwards(importer):
            for key in _LISTS:
                if name in (listed := table(self.by_folder.get(folder, {}).get(key))):
                    return folder, str(listed[name])
        return "", ""

    def field(self, home: str, key: str) -> Any:
        return self.by_folder.get(home, {}).get(key)

    def exported(self, home: str, subpath: str, condition: str) -> list[str]:
        """The targets of `.` or `./name`, best first. The condition is `import` or `require`."""
        exports = self.field(home, "exports")
        has_subpaths = any(key.startswith(".") for key in table(exports))
        return _targets(exports if has_subpaths else {".": exports}, subpath, condition)

    def imported(self, home: str, specifier: str, condition: str) -> list[str]:
        """The targets of `#name`, best first."""
        return _targets(table(self.field(home, "imports")), specifier, condition)


def _targets(patterns: Mapping[str, Any], specifier: str, condition: str) -> list[str]:
    value, middle = best_match(patterns, specifier)
    return [target.replace("*", middle) for target in _by_preference(value, condition, 0)]


def _by_preference(value: Any, condition: str, depth: int) -> Iterator[str]:
    """What Node would load comes first. If that is only built, another condition may name the source."""
    if depth > _MAX_CONDITIONS:
        return
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: (key not in (condition, "node", "default"), key == "types"))
        value = [value[key] for key in keys]
    if isinstance(value, list):
        for each in value:
            yield from _by_preference(each, condition, depth + 1)
    else:
        yield from strings(value)

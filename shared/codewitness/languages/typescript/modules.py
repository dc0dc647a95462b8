"""Which file a specifier names: relative paths, tsconfig's `paths` and `baseUrl`, and the packages of a workspace."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname, join, normpath, splitext
from typing import Any, NamedTuple

from codewitness.resolve.model import File

_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts")
_SOURCES = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_BUILT = re.compile(r"^(?:dist|lib|build|out|esm|cjs|es|types)/(?:(?:esm|cjs|es|types|src|lib)/)?")
_BUILT_EXTENSION = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[}}\]])")
_MAX_EXTENDS = 16
_USUAL_ALIASES = {"@": "src", "~": "src", "$lib": "src/lib"}
"""What bundlers are set to by convention, in code that cannot be read. No package can have these names."""
_MAJOR = re.compile(r"[\^~=]?(\d+)[\w.+-]*")


class _Options(NamedTuple):
    base_url: str | None = None
    paths: Mapping[str, Any] | None = None
    paths_folder: str = ""


def _read(text: str) -> dict[str, Any]:
    """JSON with comments and trailing commas. What cannot be read says nothing."""
    plain = _LAST_COMMA.sub(lambda match: match[1] or "", _COMMENT.sub(lambda match: match[1] or "", text))
    try:
        return _table(json.loads(plain, strict=False))
    except (ValueError, RecursionError):
        return {}


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: Any, depth: int = 0) -> Iterator[str]:
    """The paths in a setting, through lists and the conditions of `exports`."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict) and depth < 8:
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each, depth + 1)


def _mapped(patterns: Mapping[str, Any], specifier: str) -> list[str]:
    """The targets of the pattern that fits best: an exact one, or else the one with the longest prefix."""
    if specifier in patterns:
        return list(_strings(patterns[specifier]))
    for pattern in sorted(patterns, key=lambda each: -each.find("*")):
        prefix, star, suffix = pattern.partition("*")
        if star and specifier.startswith(prefix) and specifier[len(prefix) :].endswith(suffix):
            middle = specifier[len(prefix) : len(specifier) - len(suffix)]
            return [target.replace("*", middle) for target in _strings(patterns[pattern])]
    return []


def _path(folder: str, relative: str) -> str:
    path = normpath(join(folder, relative))
    return "" if path == "." else path


def _upwards(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = dirname(folder)
    yield ""


def package_of(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


class Modules:
    def __init__(self, files: Mapping[str, File], manifests: Mapping[str, str]) -> None:
        self._files = files
        self._json = {path: _read(text) for path, text in manifests.items() if path.endswith(".json")}
        self._packages = {dirname(path): data for path, data in self._json.items() if basename(path) == "package.json"}
        self._by_name: dict[str, list[str]] = {}
        for folder, data in self._packages.items():
            if isinstance(data.get("name"), str):
                self._by_name.setdefault(data["name"], []).append(folder)
        self._options: dict[str, list[_Options]] = {}
        # The plain name comes first: `tsconfig.app.json` and the like only add to it.
        for path in sorted(self._json, key=lambda path: (basename(path).count("."), path)):
            if basename(path) != "package.json":
                self._options.setdefault(dirname(path), []).append(self._compiler_options(path, set()))

    def _compiler_options(self, path: str, seen: set[str]) -> _Options:
        found, data, folder = _Options(), self._json.get(path, {}), dirname(path)
        seen.add(path)
        for parent in _strings(data.get("extends")):
            name = package_of(parent)
            homes = [folder] if parent.startswith(".") else self._by_name.get(name, [])[:1]
            for home in homes:
                target = _path(home, parent if parent.startswith(".") else "." + parent.removeprefix(name))
                candidates = (target, f"{target}.json", join(target, "tsconfig.json"))
                config = next((each for each in candidates if each in self._json and each not in seen), None)
                if config is not None and len(seen) < _MAX_EXTENDS:
                    found = _overlay(found, self._compiler_options(config, seen))
        own = _table(data.get("compilerOptions"))
        base_url = _path(folder, own["baseUrl"]) if isinstance(own.get("baseUrl"), str) else None
        return _overlay(found, _Options(base_url, _table(own["paths"]) if "paths" in own else None, folder))

    def find(self, folder: str, specifier: str) -> File | None:
        if specifier.startswith("."):
            return self._probe(_path(folder, specifier), folder_only=specifier.endswith(("/", ".")))
        configs = next((self._options[each] for each in _upwards(folder) if each in self._options), ())
        for options in configs:
            base = options.paths_folder if options.base_url is None else options.base_url
            targets = _mapped(options.paths or {}, specifier) + [specifier] * (options.base_url is not None)
            if found := next(filter(None, (self._probe(_path(base, target)) for target in targets)), None):
                return found
        if specifier.startswith("#"):
            home = next((each for each in _upwards(folder) if each in self._packages), "")
            return self._entry(home, _mapped(_table(self._packages.get(home, {}).get("imports")), specifier))
        alias, _, rest = specifier.partition("/")
        if alias in _USUAL_ALIASES and not any(_mapped(each.paths or {}, specifier) for each in configs):
            home = next((each for each in _upwards(folder) if each in self._packages), "")
            return self._probe(_path(home, join(_USUAL_ALIASES[alias], rest)))
        return self._in_workspace(folder, specifier)

    def _in_workspace(self, folder: str, specifier: str) -> File | None:
        name = package_of(specifier)
        homes = self._by_name.get(name, [])
        if len(homes) > 1:
            homes = [each for each in _upwards(folder) if each in homes][:1]
        if not homes or self._wants_other_release(folder, name, homes[0]):
            return None
        home, subpath = homes[0], "." + specifier.removeprefix(name)
        exports = self._packages[home].get("exports")
        by_path = _table(exports) if any(key.startswith(".") for key in _table(exports)) else {".": exports}
        found = self._entry(home, _mapped(by_path, subpath))
        return found or (self._main(home) if subpath == "." else self._entry(home, [subpath, f"src/{subpath}"]))

    def _wants_other_release(self, folder: str, name: str, home: str) -> bool:
        """Whether the importer asks for a major version that the project's package of that name does not have."""
        importers = (self._packages[each] for each in _upwards(folder) if each in self._packages)
        lists = (_table(each.get(key)) for each in importers for key in ("dependencies", "devDependencies"))
        wanted = _MAJOR.fullmatch(str(next((each[name] for each in lists if name in each), "")))
        return wanted is not None and wanted[1] != str(self._packages[home].get("version")).partition(".")[0]

    def _main(self, home: str) -> File | None:
        fields = [self._packages[home].get(key) for key in ("source", "module", "main", "types")]
        return self._entry(home, [*_strings(fields), "index", "src/index"])

    def _entry(self, home: str, targets: list[str]) -> File | None:
        """A package's entry point. It often names what a build makes, whose source is the better answer."""
        plain = [normpath(target) for target in targets]
        sources = [_BUILT_EXTENSION.sub("", _BUILT.sub("src/", target)) for target in plain if _BUILT.match(target)]
        paths = (_path(home, target) for target in [*self._compiled_from(home, plain), *sources, *plain])
        return next(filter(None, (self._file(path) or self._file(join(path, "index")) for path in paths)), None)

    def _compiled_from(self, home: str, targets: list[str]) -> Iterator[str]:
        """The sources of built files, by the `outDir` and `rootDir` of the package's own tsconfig."""
        own = _table(self._json.get(join(home, "tsconfig.json"), {}).get("compilerOptions"))
        built, root = normpath(str(own.get("outDir"))) + "/", str(own.get("rootDir", "."))
        for target in targets:
            if target.startswith(built):
                yield _BUILT_EXTENSION.sub("", join(root, target.removeprefix(built)))

    def _probe(self, path: str, folder_only: bool = False) -> File | None:
        found = None if folder_only else self._file(path)
        return found or (self._main(path) if path in self._packages else self._file(join(path, "index")))

    def _file(self, path: str) -> File | None:
        stem, extension = splitext(path)
        candidates = [stem + each for each in _SOURCES.get(extension, ())]
        candidates += [path, *(path + each for each in _EXTENSIONS), *[f"{stem}.d.ts"] * (extension == ".js")]
        return next((self._files[each] for each in candidates if each in self._files), None)


def _overlay(below: _Options, above: _Options) -> _Options:
    paths = below if above.paths is None else above
    return _Options(below.base_url if above.base_url is None else above.base_url, paths.paths, paths.paths_folder)

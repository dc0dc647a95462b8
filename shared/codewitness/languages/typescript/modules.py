"""Which file a specifier names: relative paths, tsconfig's `paths` and `baseUrl`, and the packages of a workspace."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache
from posixpath import join, normpath, splitext

from codewitness.languages.typescript.configs import Config, Configs
from codewitness.languages.typescript.packages import Packages
from codewitness.languages.typescript.paths import package_of, resolved, strings
from codewitness.resolve.model import File
from codewitness.text.lenient_json import read_json

_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".vue", ".svelte")
_SOURCES = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_BUILT = re.compile(r"^(?:dist|lib|build|out|esm|cjs|es|types)/(?:(?:esm|cjs|es|types|src|lib)/)?")
_BUILT_EXTENSION = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_USUAL_ALIASES = {"@": ("src", "app", "."), "~": ("src", "app", "."), "~~": (".",), "$lib": ("src/lib",)}
"""What bundlers and Nuxt are set to by convention, in code that cannot be read. No package can have these names."""


def place_of(path: str) -> str:
    """A path without its extensions, which is the same for all files that one specifier may mean there."""
    folder, slash, name = path.rpartition("/")
    return folder + slash + name.partition(".")[0]


class Modules:
    def __init__(self, files: Mapping[str, File], manifests: Mapping[str, str], reached: set[str]) -> None:
        documents = {path: read_json(text) for path, text in manifests.items() if path.endswith(".json")}
        self._files = files
        self._reached = reached
        self._packages = Packages(documents)
        self._configs = Configs(documents, self._packages)
        self._configs_of = cache(self._configs.of_file)
        self._mapped = cache(self._by_config)
        self._found: dict[tuple[str, str, str, tuple[Config, ...]], File | None] = {}

    def find(self, importer: File, specifier: str, condition: str) -> File | None:
        """The condition is `import` or `require`."""
        configs = () if specifier.startswith(".") else self._configs_of(importer.path)
        key = importer.folder, specifier, condition, configs
        if key not in self._found:
            self._found[key] = self._mapped(specifier, configs) or self._by_rule(*key)
        return self._found[key]

    def package_around(self, folder: str) -> tuple[str, object, object] | None:
        """The folder, the name and the exports of the nearest `package.json`."""
        home = self._packages.around(folder)
        data = self._packages.by_folder.get(home)
        return None if data is None else (home, data.get("name"), data.get("exports"))

    def _by_config(self, specifier: str, configs: tuple[Config, ...]) -> File | None:
        for config in configs:
            under_base = [resolved(base, specifier) for base in config.places("baseUrl")]
            if found := self._first([*config.mapped(specifier), *under_base]):
                return found
        return None

    def _by_rule(self, folder: str, specifier: str, condition: str, configs: tuple[Config, ...]) -> File | None:
        if specifier.startswith("."):
            return self._probe(resolved(folder, specifier), folder_only=specifier.endswith(("/", ".")))
        home = self._packages.around(folder)
        if specifier.startswith("#"):
            return self._entry(home, self._packages.imported(home, specifier, condition))
        alias, _, rest = specifier.partition("/")
        if alias in _USUAL_ALIASES and not any(config.mapped(specifier) for config in configs):
            return self._first([resolved(home, join(root, rest)) for root in _USUAL_ALIASES[alias]])
        return self._in_workspace(folder, specifier, condition)

    def _in_workspace(self, folder: str, specifier: str, condition: str) -> File | None:
        name = package_of(specifier)
        if (home := self._packages.home_of(name, folder)) is None:
            return None
        subpath = "." + specifier.removeprefix(name)
        found = self._entry(home, self._packages.exported(home, subpath, condition))
        return found or (self._main(home) if subpath == "." else self._entry(home, [subpath, f"src/{subpath}"]))

    def _main(self, home: str) -> File | None:
        fields = [self._packages.field(home, key) for key in ("source", "module", "main", "types")]
        return self._entry(home, [*strings(fields), "index", "src/index"])

    def _entry(self, home: str, targets: list[str]) -> File | None:
        """A package's entry point. It often names what a build makes, whose source is the better answer."""
        paths = [path for target in targets for path in self._sources_of(home, normpath(target))]
        paths += [resolved(home, target) for target in targets]
        return next(filter(None, (self._file(path) or self._file(join(path, "index")) for path in paths)), None)

    def _sources_of(self, home: str, target: str) -> Iterator[str]:
        """By the `outDir` and `rootDir` of the package's own tsconfig, or else by the usual names of those folders."""
        path = _BUILT_EXTENSION.sub("", resolved(home, target))
        for config in self._configs.in_folder(home):
            for built in config.places("outDir"):
                if path.startswith(built + "/"):
                    roots = config.places("rootDir") or [home, join(home, "src")]
                    yield from (join(root, path.removeprefix(built + "/")) for root in roots)
        if _BUILT.match(target):
            yield resolved(home, _BUILT_EXTENSION.sub("", _BUILT.sub("src/", target)))

    def _first(self, paths: list[str]) -> File | None:
        return next(filter(None, map(self._probe, paths)), None)

    def _probe(self, path: str, folder_only: bool = False) -> File | None:
        found = None if folder_only else self._file(path)
        return found or (self._main(path) if path in self._packages.by_folder else self._file(join(path, "index")))

    def _file(self, path: str) -> File | None:
        self._reached.add(place_of(path))
        stem, extension = splitext(path)
        candidates = [stem + each for each in _SOURCES.get(extension, ())]
        candidates += [path, *(path + each for each in _EXTENSIONS)]
        if extension == ".js":
            candidates.append(f"{stem}.d.ts")
        return next((self._files[each] for each in candidates if each in self._files), None)

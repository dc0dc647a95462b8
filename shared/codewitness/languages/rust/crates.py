"""Which crate and module each file is, from the Cargo manifests and the `mod` items."""

from __future__ import annotations

import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from codewitness.languages.rust.sketches import ModItem, Sketch
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import Namespace

_ROOT = re.compile(r"src/(lib|main)\.rs|build\.rs|(src/bin|tests|examples|benches)/[^/]+(/main)?\.rs")
_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")


@dataclass
class Package:
    folder: str
    name: str = ""
    """What code calls its library."""
    edition: str = ""
    library: str = ""
    roots: set[str] = field(default_factory=set)
    features: set[str] = field(default_factory=set)
    """Those that are on by default."""
    dependencies: dict[str, str] = field(default_factory=dict)
    """The folder of each dependency that is given by path."""


class Module(Namespace):
    """Its file stays unread until its scope is asked for."""

    def __init__(self, name: str, file: File, parent: Module | None, package: Package, folder: str) -> None:
        self.name = f"{parent.name}::{name}" if parent else name
        self.file = file
        self.place: int | None = None
        """Of an inline module, among its file's `mod` items."""
        self.parent = parent
        self.root: Module = parent.root if parent else self
        self.package = package
        self.folder = folder
        """Where the files of its submodules are."""
        self.is_test: bool = bool(parent and parent.is_test)

    @cached_property
    def scopes(self) -> list[Scope]:  # type: ignore[override]
        body = None if self.place is None else _mod_items(self.file)[self.place].body
        return [body or self.file.scope]

    @property
    def files(self) -> list[File]:
        return [self.file]

    def is_within(self, other: Module) -> bool:
        return self is other or (self.parent is not None and self.parent.is_within(other))


class Crates:
    def __init__(self, sketches: Mapping[File, Sketch], manifests: Mapping[str, str]) -> None:
        self._sketches = sketches
        self._files = files = {file.path: file for file in sketches}
        self.packages = _read_packages(tuple(manifests.items()))
        self.of_file: dict[File, Module] = {}
        self.submodules: dict[File, list[Module | None]] = {}
        """One for each `mod` item of a file. None where its file is missing."""
        self.modules: dict[Scope, Module] = {}
        self.declared: dict[Symbol, Module] = {}
        """These two are of the files that have been read."""
        self._by_folder: dict[str, Module] = {}
        roots = [file for file in files.values() if self._is_root(file)]
        # A file that nothing declares may be declared by a macro, and then belongs where its path says.
        rest = sorted(files.values(), key=lambda file: (len(file.path.removesuffix("/mod.rs").split("/")), file.path))
        for file in sorted(roots, key=lambda file: file.path != self._package_of(file).library):
            self._add_file(file, self._crate_name(file), None, file.folder)
        for file in rest:
            if file not in self.of_file:
                self._adopt(file)

    def admit(self, file: File) -> None:
        self.modules[file.scope] = self.of_file[file]
        for symbol, module in zip(_mod_items(file), self.submodules[file], strict=True):
            if module is not None:
                self.declared[symbol] = module
                if (body := symbol.body) is not None:
                    self.modules[body] = module

    def module_of(self, scope: Scope) -> Module:
        while scope not in self.modules and scope.parent is not None:
            scope = scope.parent
        return self.modules[scope]

    def library(self, user: Module, name: str) -> Module | None:
        """The project's crate that code in a module knows by this name."""
        package = user.package
        found = package if name == package.name else self.packages.get(package.dependencies.get(name, "/"))
        file = self._files.get(found.library) if found else None
        return self.of_file[file] if file else None

    def _package_of(self, file: File) -> Package:
        return next((self.packages[each] for each in _upward(file.folder) if each in self.packages), Package(""))

    def _is_root(self, file: File) -> bool:
        package = self._package_of(file)
        if not package.name:
            return file.stem in ("lib", "main")
        return file.path in package.roots or bool(_ROOT.fullmatch(file.path[len(package.folder) :].lstrip("/")))

    def _crate_name(self, file: File) -> str:
        package = self._package_of(file)
        inside = file.path[len(package.folder) :].lstrip("/").removesuffix(".rs").split("/")
        parts = [part for part in inside if part not in ("src", "lib", "main", "mod")]
        return "::".join([package.name or "crate", *([] if file.path == package.library else parts)])

    def _adopt(self, file: File) -> None:
        folder = file.folder if file.stem == "mod" else posixpath.join(file.folder, file.stem)
        above, name = posixpath.split(folder)
        if (parent := self._by_folder.get(above)) is not None:
            self._add_file(file, name, parent, folder)
        else:
            self._add_file(file, self._crate_name(file), None, file.folder)

    def _add_file(self, file: File, name: str, parent: Module | None, folder: str, is_test: bool = False) -> Module:
        if file in self.of_file:
            return self.of_file[file]
        sketch, package = self._sketches[file], parent.package if parent else self._package_of(file)
        module = self.of_file[file] = Module(name, file, parent, package, folder)
        module.is_test |= is_test or sketch.is_test
        if parent is not None or file.stem in ("lib", "main"):
            self._by_folder.setdefault(folder, module)
        declared = self.submodules[file] = []
        for item in sketch.mods:
            holder = None if item.within is None else declared[item.within]
            declared.append(self._declare(item, holder or module))
        return module

    def _declare(self, item: ModItem, parent: Module) -> Module | None:
        base = parent.file.folder if item.path and item.within is None else parent.folder
        place = _joined(base, item.path or item.name)
        if item.is_inline:
            module = Module(item.name, parent.file, parent, parent.package, place)
            module.place = len(self.submodules[parent.file])
            module.is_test |= item.is_test
            return module
        paths = [place] if item.path else [f"{place}.rs", f"{place}/mod.rs"]
        file = next((self._files[path] for path in paths if path in self._files), None)
        if file is None:
            return None
        return self._add_file(file, item.name, parent, file.folder if item.path else place, item.is_test)


def _mod_items(file: File) -> list[Symbol]:
    return [symbol for symbol in file.symbols if symbol.definition.kind == "namespace"]


def _upward(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def _joined(folder: str, path: object) -> str:
    found = posixpath.normpath(posixpath.join(folder, str(path)))
    return "" if found == "." else found


def _table(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _default_features(table: Mapping[str, Any]) -> set[str]:
    found, pending = set(), ["default"]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += map(str, table[name]) if isinstance(table.get(name), list) else ()
    return found


@lru_cache(maxsize=1)
def _read_packages(manifests: tuple[tuple[str, str], ...]) -> Mapping[str, Package]:
    """An update asks twice: for the files as they were, and as they are."""
    tables = {}
    for path, text in manifests:
        folder, name = posixpath.split(path)
        if name == "Cargo.toml":
            try:
                tables[folder] = tomllib.loads(text)
            except (tomllib.TOMLDecodeError, RecursionError):
                continue
    return {folder: _package(folder, tables) for folder, table in tables.items() if _table(table, "package")}


def _package(folder: str, tables: Mapping[str, dict[str, Any]]) -> Package:
    table = tables[folder]
    about, library = _table(table, "package"), _table(table, "lib")
    name = str(library.get("name") or about.get("name", "crate")).replace("-", "_")
    package = Package(
        folder, name, str(about.get("edition", "2015")), _joined(folder, library.get("path", "src/lib.rs"))
    )
    listed = [table[kind] for kind in ("bin", "test", "example", "bench") if isinstance(table.get(kind), list)]
    package.roots = {_joined(folder, _table(target).get("path", "")) for targets in listed for target in targets}
    package.roots.add(package.library)
    package.features = _default_features(_table(table, "features"))
    package.dependencies.update(_path_dependencies(folder, tables))
    return package


def _path_dependencies(folder: str, tables: Mapping[str, dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """The name under which code uses each crate of the repository, and that crate's folder."""
    table = tables[folder]
    workspace = next((each for each in _upward(folder) if _table(tables, each, "workspace")), "")
    for section in (table, *_table(table, "target").values()):
        for key, entry in (pair for kind in _DEPENDENCIES for pair in _table(section, kind).items()):
            is_shared = _table(entry).get("workspace")
            source = _table(tables, workspace, "workspace", "dependencies", key) if is_shared else _table(entry)
            patch = _table(tables, workspace, "patch", "crates-io", key)
            if path := source.get("path") or patch.get("path"):
                home = _joined(folder if "path" in source and not is_shared else workspace, path)
                own_name = None if "package" in source else _table(tables, home, "lib").get("name")
                yield str(own_name or key).replace("-", "_"), home

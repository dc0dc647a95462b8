"""Which crate and module each file is, from the Cargo manifests and the `mod` items."""

from __future__ import annotations

import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from codewitness.graph.facts import Op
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
    __slots__ = ("folder", "is_test", "package", "parent", "root")

    def __init__(self, name: str, scope: Scope, parent: Module | None, package: Package, folder: str) -> None:
        super().__init__(f"{parent.name}::{name}" if parent else name, [scope])
        self.parent = parent
        self.root: Module = parent.root if parent else self
        self.package = package
        self.folder = folder
        """Where the files of its submodules are."""
        self.is_test: bool = "test" in scope.file.facts.notes or bool(parent and parent.is_test)

    def is_within(self, other: Module) -> bool:
        return self is other or (self.parent is not None and self.parent.is_within(other))


class Crates:
    def __init__(self, files: Mapping[str, File], manifests: Mapping[str, str]) -> None:
        self._files = files
        self.packages = _read_packages(manifests)
        self.modules: dict[Scope, Module] = {}
        self.declared: dict[Symbol, Module] = {}
        self._by_folder: dict[str, Module] = {}
        roots = [file for file in files.values() if self._is_root(file)]
        # A file that nothing declares may be declared by a macro, and then belongs where its path says.
        rest = sorted(files.values(), key=lambda file: (len(file.path.removesuffix("/mod.rs").split("/")), file.path))
        for file in sorted(roots, key=lambda file: file.path != self._package_of(file).library):
            self._add_file(file, self._crate_name(file), None, file.folder)
        for file in rest:
            self._adopt(file)

    def module_of(self, scope: Scope) -> Module:
        while scope not in self.modules and scope.parent is not None:
            scope = scope.parent
        return self.modules[scope]

    def library(self, user: Module, name: str) -> Module | None:
        """The project's crate that code in a module knows by this name."""
        package = user.package
        found = package if name == package.name else self.packages.get(package.dependencies.get(name, "/"))
        file = self._files.get(found.library) if found else None
        return self.modules[file.scope] if file else None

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
        if file.scope in self.modules:
            return self.modules[file.scope]
        module = Module(name, file.scope, parent, parent.package if parent else self._package_of(file), folder)
        module.is_test |= is_test
        self.modules[file.scope] = module
        if parent is not None or file.stem in ("lib", "main"):
            self._by_folder.setdefault(folder, module)
        for symbol in file.symbols:
            if symbol.definition.kind == "namespace":
                self._declare(symbol)
        return module

    def _declare(self, symbol: Symbol) -> None:
        parent, given = self.module_of(symbol.scope), _path_attribute(symbol)
        base = symbol.file.folder if given and parent.scopes[0].parent is None else parent.folder
        place = _joined(base, given or symbol.name)
        if symbol.body is not None:
            module = Module(symbol.name, symbol.body, parent, parent.package, place)
            module.is_test |= symbol.has("test")
            self.modules[symbol.body] = self.declared[symbol] = module
            return
        paths = [place] if given else [f"{place}.rs", f"{place}/mod.rs"]
        if (file := next((self._files[path] for path in paths if path in self._files), None)) is not None:
            folder = file.folder if given else place
            self.declared[symbol] = self._add_file(file, symbol.name, parent, folder, symbol.has("test"))


def _path_attribute(symbol: Symbol) -> str:
    file = symbol.file
    for index in symbol.definition.decorators:
        if file.exprs[index].op == Op.CALL and file.dotted(index) == "path":
            return file.exprs[file.exprs[index].parts[1]].text
    return ""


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


def _read_packages(manifests: Mapping[str, str]) -> dict[str, Package]:
    tables = {}
    for path, text in manifests.items():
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

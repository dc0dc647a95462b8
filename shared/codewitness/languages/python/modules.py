"""Where Python finds a module, worked out from the layout alone."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from posixpath import dirname, join

from codewitness.languages.python.roots import listed_roots
from codewitness.resolve.model import File
from codewitness.resolve.values import Namespace


def _upwards(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def key_of(path: str) -> str:
    """A module is keyed by its path without the extension, a package by its folder."""
    folder, slash, name = path.rpartition("/")
    stem = name.rpartition(".")[0] or name
    return folder if stem == "__init__" else folder + slash + stem


class Modules:
    def __init__(self, files: Mapping[str, File], manifests: Mapping[str, str], reached: set[str]) -> None:
        self._reached = reached
        self._folders = {up for folder in {file.folder for file in files.values()} for up in _upwards(folder)}
        self._sources = self._by_key(files.values())
        self._namespaces: dict[str, Namespace] = {}
        self._keys: dict[tuple[str, tuple[str, ...], str], str | None] = {}
        self._packages = {file.folder for file in files.values() if file.stem == "__init__"}
        projects = {"", *(dirname(path) for path in manifests if path.endswith(("pyproject.toml", "setup.cfg")))}
        projects |= {file.folder for file in files.values() if file.basename == "setup.py"}
        self._declared = (projects | {join(project, "src") for project in projects}) - self._packages
        self._offering = self._declared | set(listed_roots(manifests))
        self._tops: dict[str, list[str]] = defaultdict(list)
        """For a top-level name, the folders that offer it to the whole project."""
        for key in sorted(self._sources):
            folder, _, name = key.rpartition("/")
            if folder in self._offering or (key in self._packages and not self._in_package(folder)):
                self._tops[name].append(folder)
        self.root_name = ""
        if "" in self._packages:
            self.root_name = self._guess_root_name(files.values())

    def _by_key(self, files: Collection[File]) -> dict[str, list[File]]:
        """A package hides a module of its name, and a stub only adds to its source file."""
        sources: dict[str, list[File]] = {}
        importable = [file for file in files if file.basename.lower().endswith((".py", ".pyi", ".pyw"))]
        for file in sorted(importable, key=lambda file: (file.stem != "__init__", file.path.endswith(".pyi"))):
            known = sources.setdefault(key_of(file.path), [])
            if not known or (file.path == known[0].path + "i"):
                known.append(file)
        for folder in sorted(self._folders):
            sources.setdefault(folder, [])
        return sources

    def _guess_root_name(self, files: Iterable[File]) -> str:
        """The indexed folder is itself a package, whose name shows only in how its files import each other."""
        votes: dict[str, int] = defaultdict(int)
        for file in files:
            for module in file.outline.modules:
                top, _, rest = module.text.partition(".")
                if top and rest and top not in sys.stdlib_module_names and top not in self._sources:
                    votes[top] += 1 if rest.replace(".", "/") in self._sources else -3
        best = max(sorted(votes), key=lambda name: votes[name], default="")
        return best if best and votes[best] > 0 else ""

    def _in_package(self, folder: str) -> bool:
        for each in _upwards(folder):
            if each in self._packages and each:
                return True
            if each in self._declared:
                return False
        return False

    def import_name(self, file: File) -> str:
        """From the source root that holds the file's outermost package, or else from the nearest declared root."""
        folders = []
        for folder in _upwards(file.folder):
            if folder in self._declared or not folder:
                root = folder
                break
            folders.append(folder)
        packages = [folder for folder in folders if folder in self._packages]
        if packages and not root.endswith("src") and "" not in self._packages:
            root = dirname(packages[-1])
        name = key_of(file.path).removeprefix(root).strip("/").replace("/", ".")
        return ".".join(filter(None, (self.root_name, name))) or file.stem

    def ground(self) -> object:
        return self._folders, self._packages, self._declared, self._offering, self._tops, self.root_name

    def paths(self, key: str) -> list[str]:
        return [file.path for file in self._sources[key]]

    def keys(self) -> Iterable[str]:
        return self._sources.keys()

    def namespace(self, key: str) -> Namespace:
        if key not in self._namespaces:
            self._namespaces[key] = Namespace(key, [file.scope for file in self._sources[key]])
            self._reached.update(self.paths(key))
        return self._namespaces[key]

    def child(self, package: Namespace, name: str) -> Namespace | None:
        key = join(package.name, name)
        self._reached.add(key)
        is_imported = self._namespaces.get(package.name) is package
        return self.namespace(key) if is_imported and key in self._sources else None

    def find(self, file: File, module: str) -> str | None:
        """The key of the module that an import names."""
        question = file.folder, file.outline.notes, module
        if question not in self._keys:
            places = self._places(file, module)
            self._reached.update(places)
            self._keys[question] = next((key for key in places if key in self._sources), None)
        return self._keys[question]

    def _places(self, file: File, module: str) -> list[str]:
        dotted = module.lstrip(".")
        path = dotted.replace(".", "/")
        if level := len(module) - len(dotted):
            return [join(folder, path).rstrip("/") for folder in list(_upwards(file.folder))[level - 1 : level]]
        top, _, rest = path.partition("/")
        if top == self.root_name:
            return [rest]
        keys = [join(root, path) for root in self._roots(file, top)]
        self._reached.update(keys)
        real = [key for key in keys if self._sources.get(key)]
        # A folder without `__init__.py` is a package only if nothing else has the name.
        return real if real or top in sys.stdlib_module_names else keys

    def _roots(self, file: File, top: str) -> list[str]:
        """The folders around the file that are no packages, then the project's source roots, nearest first."""
        around = [folder for folder in _upwards(file.folder) if not self._in_package(folder)]
        if top in sys.stdlib_module_names:
            # Only a script's own folder comes before the standard library.
            return [folder for folder in around if folder == file.folder and folder not in self._packages]
        added = [join(up, each) for each in file.outline.notes if each for up in _upwards(file.folder)]
        return added + around + self._nearest_offering(file, top)

    def _nearest_offering(self, file: File, top: str) -> list[str]:
        offered = self._tops.get(top, [])
        for folder in _upwards(file.folder):
            near = [root for root in offered if not folder or root == folder or root.startswith(folder + "/")]
            if near:
                declared = [root for root in near if root in self._offering]
                return declared or (near if len(near) == 1 else [])
        return []

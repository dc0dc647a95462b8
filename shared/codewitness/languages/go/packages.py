"""Which folder an import path names, and which of its files make up the package for a given reader."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from codewitness.graph.facts import Op
from codewitness.languages.go.builds import builds_of
from codewitness.resolve.model import File
from codewitness.resolve.values import Namespace

_MODULE = re.compile(r'^\W*?module[\s(]+"?([^\s"()]+)', re.MULTILINE)
_REPLACE = re.compile(r'^[ \t]*(?:replace[ \t]+)?"?([^\s"/][^\s"]*)"?(?:[ \t]+v\S+)?[ \t]*=>[ \t]*"?(\.[^\s"]*)', re.M)
_COMMENT = re.compile(r"//.*")
_VERSION = re.compile(r"[/.]v\d+$")
_STANDARD = re.compile(
    r"(archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|embed|encoding|errors|expvar|flag|fmt"
    r"|go|hash|html|image|index|io|iter|log|maps|math|mime|net|os|path|plugin|reflect|regexp|runtime|slices|sort"
    r"|strconv|strings|structs|sync|syscall|testing|text|time|unicode|unique|unsafe|weak|C)(/|$)"
)

_View = tuple[str, str, int, bool]
"""A package's folder and name, its reader's builds, and whether its tests count."""


def is_standard(path: str) -> bool:
    return bool(_STANDARD.match(path))


def is_test(file: File) -> bool:
    return file.stem.endswith("_test")


def likely_names(path: str) -> list[str]:
    """What an outside package may call itself, best first: `yaml` for `gopkg.in/yaml.v3`, `v1` for `api/core/v1`."""
    last = _VERSION.sub("", path).rpartition("/")[2]
    words = [word for word in re.split(r"[-.]", last) if word not in ("go", "golang")]
    return ["".join(words), path.rpartition("/")[2], last.replace("-", ""), *reversed(words), last.removeprefix("go")]


class Packages:
    def __init__(self, files: Mapping[str, File], manifests: Mapping[str, str]) -> None:
        self.builds = {file: builds_of(file.stem, file.outline.notes) for file in files.values()}
        self._folders: dict[str, list[File]] = defaultdict(list)
        for file in files.values():
            self._folders[file.folder].append(file)
        self.names = {folder: self._package_name(listed) for folder, listed in self._folders.items()}
        """Of the package that each folder offers."""
        self._declared = cache(_top_level_names)
        self._members: dict[_View, list[File]] = {}
        self._views: dict[_View, Namespace] = {}
        self._roots: dict[str, list[str]] = defaultdict(list)
        """The folders of each module path."""
        for path, text in manifests.items():
            if posixpath.basename(path) in ("go.mod", "go.work"):
                self._read_manifest(posixpath.dirname(path), _COMMENT.sub("", text))
        self._modules = {posixpath.dirname(path) for path in manifests if posixpath.basename(path) == "go.mod"}
        has_root = any("" in roots for roots in self._roots.values())
        self.inferred_root = ""
        if not has_root:
            self.inferred_root = self._root_path(files)
        if self.inferred_root:
            self._roots[self.inferred_root].append("")

    def _package_name(self, files: list[File]) -> str:
        """The package that a folder offers. Tests, generators and a file with a broken clause may name others."""
        names: Counter[str] = Counter()
        for file in files:
            if not is_test(file) and file.outline.package not in ("main", ""):
                names[file.outline.package] += 2 if self.builds[file] & 1 else 1
        return max(names, key=names.__getitem__, default="")

    def _read_manifest(self, folder: str, text: str) -> None:
        if module := _MODULE.search(text):
            self._roots[module[1]].append(folder)
        for name, target in _REPLACE.findall(text):
            self._roots[name].append(_joined(folder, target))

    def _root_path(self, files: Mapping[str, File]) -> str:
        """With no `go.mod` at the root: the path that most imports put before a folder that has what they use."""
        votes: Counter[str] = Counter()
        imported = {module.text for file in files.values() for module in file.outline.modules}
        likely = {path for path in imported if any(self.names.get(folder) for _, folder in _splits(path))}
        others = {path for path in likely if not is_standard(path)}
        for file in files.values():
            for path in (module.text for module in file.outline.modules):
                if path in others and self._folder(file, path) is None:
                    votes.update(prefix for prefix, folder in _splits(path) if self._serves(folder, file, path))
        return max(sorted(votes), key=votes.__getitem__, default="")

    def _serves(self, folder: str, reader: File, path: str) -> bool:
        name = self.names.get(folder)
        if not name or name not in likely_names(path) or self._in_module(folder) or self._in_module(reader.folder):
            return False
        if (folder, name) == (reader.folder, reader.outline.package):
            return False
        exprs = reader.peek().exprs
        used = {each.text for each in exprs if each.op == Op.ATTRIBUTE and exprs[each.parts[0]].text == name}
        return bool(used) and used <= set().union(*map(self._declared, self._built_with(folder, name, reader)))

    def _in_module(self, folder: str) -> bool:
        """A module states its path, so an import that only ends like one of its folders is of another."""
        return any(f"{folder}/".startswith(f"{each}/") for each in self._modules)

    def files_in(self, folder: str) -> list[File]:
        return self._folders[folder]

    def own(self, file: File) -> Namespace:
        return self._view(file.folder, file.outline.package, file)

    def find(self, reader: File, path: str) -> Namespace | None:
        folder = self._folder(reader, path)
        return self._view(folder, name, reader) if folder is not None and (name := self.names.get(folder)) else None

    def imported_files(self, reader: File, path: str) -> list[File]:
        """Those of the package that `find` gives, which stay unread."""
        folder = self._folder(reader, path)
        name = self.names.get(folder) if folder is not None else None
        return self._built_with(folder, name, reader) if folder is not None and name else []

    def _folder(self, reader: File, path: str) -> str | None:
        if path.startswith("."):
            return _joined(reader.folder, path)
        for module, rest in _splits(path):
            folders = [each for root in self._roots.get(module, ()) if (each := _joined(root, rest)) in self._folders]
            if module == self.inferred_root:
                folders = [each for each in folders if not self._in_module(each)]
            if folders:
                return max(folders, key=lambda each: len(posixpath.commonprefix([f"{each}/", reader.path])))
        if is_standard(path):
            return None
        return next((each for each in (f"vendor/{path}", f"src/{path}") if each in self._folders), None)

    def _key(self, folder: str, name: str, reader: File) -> _View:
        return folder, name, self.builds[reader], is_test(reader) and reader.folder == folder

    def _view(self, folder: str, name: str, reader: File) -> Namespace:
        key = self._key(folder, name, reader)
        if key not in self._views:
            # Reading the files attaches their methods, which may ask for this very view.
            scopes = [file.scope for file in self._built_with(folder, name, reader)]
            self._views.setdefault(key, Namespace(name, scopes))
        return self._views[key]

    def _built_with(self, folder: str, name: str, reader: File) -> list[File]:
        """The files that are compiled together with the reader, those of its plainest build first."""
        key = _, _, builds, with_tests = self._key(folder, name, reader)
        if key not in self._members:
            named = [file for file in self._folders[folder] if file.outline.package == name]
            files = [file for file in named if with_tests or not is_test(file)]
            files = [file for file in files if self.builds[file] & builds] or files
            self._members[key] = sorted(files, key=lambda file: (shared := self.builds[file] & builds) & -shared)
        return self._members[key]


def _top_level_names(file: File) -> set[str]:
    return {binding.name for binding in file.peek().bindings if binding.scope == 0}


def _splits(path: str) -> Iterator[tuple[str, str]]:
    """Each way to cut an import path into a module and a folder, the longest module first."""
    parts = path.split("/")
    for cut in range(len(parts), 0, -1):
        yield "/".join(parts[:cut]), "/".join(parts[cut:])


def _joined(folder: str, relative: str) -> str:
    found = posixpath.normpath(posixpath.join(folder, relative))
    return "" if found == "." else found

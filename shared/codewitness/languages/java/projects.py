"""Which class a qualified name means, where several of a repository's Maven or Gradle projects declare it."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping

from codewitness.resolve.model import File, Symbol

_NOT_OWN = re.compile(r"<(parent|dependencyManagement|build)>.*?</\1>|<!--.*?-->", re.DOTALL)
_ARTIFACT = re.compile(r"<artifactId>\s*([^<\s]+)")
_GRADLE_PROJECT = re.compile(r"""project\(\s*(?:path\s*[:=]\s*)?["'](?:[^"']*:)?([^"':]+)["']""")
_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts")


def source_root(file: File) -> str:
    """The folder that a file's package starts from."""
    return f"{file.folder}/".removesuffix(f"{file.facts.package.replace('.', '/')}/" if file.facts.package else "")


class Projects:
    def __init__(self, files: Mapping[str, File], manifests: Mapping[str, str]) -> None:
        self.classes: dict[str, list[Symbol]] = defaultdict(list)
        """The top-level classes, by qualified name."""
        self.packages: dict[str, list[File]] = defaultdict(list)
        """The files of each package. A prefix of one has an entry too."""
        for file in files.values():
            package = file.facts.package
            self.packages[package].append(file)
            for symbol in file.symbols:
                if symbol.label == "Class" and symbol.name and symbol.definition.scope == 0:
                    self.classes[f"{package}.{symbol.name}" if package else symbol.name].append(symbol)
            while package := package.rpartition(".")[0]:
                self.packages.setdefault(package, [])
        self._needs: dict[str, list[str]] = {}
        """By folder, the names of what each project depends on."""
        self._folders: dict[str, str] = {}
        for path, text in manifests.items():
            if posixpath.basename(path) in _BUILD_FILES:
                self._read(path, text)

    def _read(self, path: str, text: str) -> None:
        folder = posixpath.dirname(path)
        if path.endswith(".xml"):
            name, *needs = _ARTIFACT.findall(_NOT_OWN.sub("", text)) or [""]
        else:
            name, needs = posixpath.basename(folder), _GRADLE_PROJECT.findall(text)
        self._folders[name], self._needs[folder] = folder, needs

    def find(self, name: str, root: str) -> Symbol | None:
        """As seen from a source root: its own project comes first, then those that it depends on, then the nearest."""
        found = self.classes.get(name, [])
        if len(found) < 2:
            return next(iter(found), None)
        reached = self._reached(self._project_of(root))

        def distance(symbol: Symbol) -> tuple[int, int]:
            project, other = self._project_of(symbol.file.path), source_root(symbol.file)
            shared = posixpath.commonprefix([f"{root}$".split("/"), f"{other}$".split("/")])
            return reached.index(project) if project in reached else len(reached), -len(shared)

        return min(found, key=distance)

    def _project_of(self, path: str) -> str:
        while (path := posixpath.dirname(path)).strip("/") and path not in self._needs:
            pass
        return path

    def _reached(self, project: str) -> list[str]:
        found = [project]
        for each in found:
            folders = [self._folders[name] for name in self._needs.get(each, ()) if name in self._folders]
            found += [folder for folder in folders if folder not in found]
        return found

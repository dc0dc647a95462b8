"""Which class a qualified name means, where several of a repository's Maven or Gradle projects declare it."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping

from codewitness.graph.facts import CLASS_KINDS, Definition
from codewitness.resolve.model import File, Symbol

_NOT_OWN = re.compile(r"<(parent|dependencyManagement|build)>.*?</\1>|<!--.*?-->", re.DOTALL)
_ARTIFACT = re.compile(r"<artifactId>\s*([^<\s]+)")
_GRADLE_PROJECT = re.compile(r"""project\(\s*(?:path\s*[:=]\s*)?["'](?:[^"']*:)?([^"':]+)["']""")
_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts")


def source_root(file: File) -> str:
    """The folder that a file's package starts from."""
    return f"{file.folder}/".removesuffix(f"{file.outline.package.replace('.', '/')}/" if file.outline.package else "")


def is_top_class(definition: Definition) -> bool:
    return definition.kind in CLASS_KINDS and bool(definition.name) and definition.scope == 0


class Projects:
    def __init__(self, files: Mapping[str, File], manifests: Mapping[str, str]) -> None:
        self.classes: dict[str, list[File]] = defaultdict(list)
        """The files that declare each top-level class, by its qualified name."""
        self.packages: dict[str, list[File]] = defaultdict(list)
        """The files of each package. A prefix of one has an entry too."""
        for file in files.values():
            package = file.outline.package
            self.packages[package].append(file)
            for name in file.outline.declared:
                self.classes[f"{package}.{name}" if package else name].append(file)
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
        files = self.classes.get(name)
        if not files:
            return None
        file, simple = files[0] if len(files) == 1 else self._nearest(files, root), name.rpartition(".")[2]
        return next(each for each in file.symbols if each.name == simple and is_top_class(each.definition))

    def _nearest(self, files: list[File], root: str) -> File:
        reached = self._reached(self._project_of(root))

        def distance(file: File) -> tuple[int, int]:
            project, other = self._project_of(file.path), source_root(file)
            shared = posixpath.commonprefix([f"{root}$".split("/"), f"{other}$".split("/")])
            return reached.index(project) if project in reached else len(reached), -len(shared)

        return min(files, key=distance)

    def dependencies(self) -> tuple[tuple[str, ...], ...]:
        """Each project's folder, followed by those of the projects that it sees."""
        return tuple(tuple(self._reached(folder)) for folder in self._needs)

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

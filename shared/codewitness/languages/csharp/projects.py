"""Which types and namespaces a file can see, going by the `.csproj` above it."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, field
from xml.etree import ElementTree

_TEST_PACKAGE = re.compile(
    r"Microsoft\.NET\.Test\.Sdk|xunit(\.v3.*)?|NUnit|MSTest(\.Sdk.*|\.TestFramework)?", re.IGNORECASE
)
_USINGS = [
    "System",
    "System.Collections.Generic",
    "System.IO",
    "System.Linq",
    "System.Net.Http",
    "System.Threading",
    "System.Threading.Tasks",
]
_HOST_USINGS = [
    f"Microsoft.Extensions.{name}" for name in ("Configuration", "DependencyInjection", "Hosting", "Logging")
]
_WEB_USINGS = [
    "System.Net.Http.Json",
    *(f"Microsoft.AspNetCore.{name}" for name in ("Builder", "Hosting", "Http", "Routing")),
]


@dataclass(eq=False)
class Project:
    """Several `.csproj` files in one folder count as one."""

    folder: str | None = None
    usings: list[str] = field(default_factory=list)
    """Those that it declares for all of its files."""
    implicit_usings: list[str] = field(default_factory=lambda: list(_USINGS))
    """Those of its SDK. A file above the project may turn them on, so they are always tried, last."""
    references: list[str] = field(default_factory=list)
    """The folders of projects."""
    is_test: bool = False

    def read(self, folder: str, text: str) -> None:
        try:
            root = ElementTree.fromstring(text.lstrip())
        except ElementTree.ParseError:
            return
        sdk, items = root.get("Sdk", ""), defaultdict(list)
        for element in root.iter():
            if element.get("Include") and not element.get("Alias") and not element.get("Static"):
                items[element.tag.rpartition("}")[2]].append(element.attrib["Include"].replace("\\", "/"))
        if sdk.endswith((".Web", ".Worker", ".BlazorWebAssembly")):
            self.implicit_usings += _HOST_USINGS + _WEB_USINGS
        self.usings += items["Using"]
        self.references += [_folder_of(folder, path) for path in items["ProjectReference"]]
        self.is_test = self.is_test or any(map(_TEST_PACKAGE.fullmatch, [sdk, *items["PackageReference"]]))


def _folder_of(start: str, path: str) -> str:
    return posixpath.dirname(posixpath.normpath(posixpath.join(start, path)))


class Projects:
    def __init__(self, manifests: Mapping[str, str]) -> None:
        self.loose = Project(implicit_usings=_USINGS + _HOST_USINGS + _WEB_USINGS)
        """Holds the files that are under no project. They may be linked into any, so they see all and all see them."""
        self._by_folder: dict[str, Project] = {}
        self._reached: dict[Project, list[Project]] = {}
        for path, text in manifests.items():
            if path.endswith(".csproj"):
                folder = posixpath.dirname(path)
                self._by_folder.setdefault(folder, Project(folder)).read(folder, text)

    def settings(self) -> object:
        """All that was taken from the project files."""
        return [astuple(each) for each in self._by_folder.values()]

    def of(self, folder: str) -> Project:
        while folder and folder not in self._by_folder:
            folder = folder.rpartition("/")[0]
        return self._by_folder.get(folder, self.loose)

    def reached(self, project: Project) -> list[Project]:
        """The project and those that it references, directly or not, the nearest first."""
        if project not in self._reached:
            found = self._reached[project] = [project]
            for each in found:
                found += [other for other in self._referenced(each) if other not in found]
            found.append(self.loose)
        return self._reached[project]

    def _referenced(self, project: Project) -> Iterable[Project]:
        if project is self.loose:
            return self._by_folder.values()
        return [self._by_folder[folder] for folder in project.references if folder in self._by_folder]

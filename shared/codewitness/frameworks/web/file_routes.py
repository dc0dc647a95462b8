"""The frameworks whose URLs are the paths of files: Next.js, SvelteKit and Nuxt. Pages are not routes here."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from posixpath import dirname, join

from codewitness.frameworks.terms import Term, export_bindings, imports
from codewitness.frameworks.web.findings import ANY, VERBS, Framework, Root
from codewitness.frameworks.web.reader import RouteReader, handler_of
from codewitness.graph.facts import Role
from codewitness.graph.url_patterns import segments
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Functions

_SOURCE = r"\.[cm]?[jt]sx?"
_NO_SEGMENT = re.compile(r"\(.*\)|@.*")


@dataclass(frozen=True)
class FileRoutes:
    framework: Framework
    package: str
    files: str
    """Matches a path from the package's folder. It has the group `url`, and `method` if the name may give one."""
    exports_verbs: bool
    """Whether a file exports a function for each HTTP method. Otherwise its default export serves."""

    def read(self, reader: RouteReader) -> None:
        file = reader.file
        if not re.search(rf"(?:^|/){self.files}{_SOURCE}$", file.path) or re.search(r"\.(d|test|spec)$", file.stem):
            return
        home = _package_of(file.path, file.policy.manifests)
        if home is None or not file.policy.manifest_mentions(join(home, "package.json"), f'"{self.package}"'):
            return
        if match := re.fullmatch(self.files + _SOURCE, file.path.removeprefix(home).lstrip("/")):
            on = reader.declare(f"{self.framework.name} in {home}", self.framework, is_application=True)
            for name, method in self._exports(match).items():
                is_exported, handler = _exported(file, name)
                if is_exported:
                    where = handler if handler and handler.file is file else None
                    reader.endpoint(where, on, [method], self._url(match["url"]), handler)

    def _exports(self, match: re.Match[str]) -> dict[str, str]:
        """The names that the file may export, each with the HTTP method that it serves."""
        if self.exports_verbs:
            return {verb.upper(): verb.upper() for verb in sorted(VERBS)}
        return {"default": (match.groupdict().get("method") or ANY).upper()}

    def _url(self, path: str) -> str:
        steps = [each.replace("%5F", "_") for each in segments(path) if not _NO_SEGMENT.fullmatch(each)]
        is_index = not self.exports_verbs and steps[-1:] == ["index"]
        return "/" + "/".join(steps[:-1] if is_index else steps)


def _package_of(path: str, manifests: Mapping[str, str]) -> str | None:
    while path:
        path = dirname(path)
        if join(path, "package.json") in manifests:
            return path
    return None


def _exported(file: File, name: str) -> tuple[bool, Symbol | None]:
    """Whether a module exports a name, and the function that it stands for."""
    policy, bindings = file.policy, export_bindings(file, name)
    found = policy.namespace_member(policy.module(file.scope), name, Role.VALUE)
    if found is not None and isinstance(found.value, Functions):
        return True, found.value.symbols[0]
    return bindings is not None, handler_of(Term(file, bindings[-1].value)) if bindings else None


def read(reader: RouteReader) -> None:
    for routes in _FILE_ROUTES:
        routes.read(reader)
    _read_next_config(reader)
    file = reader.file
    if file.stem in ("middleware", "proxy") and imports(file, "next"):
        reader.unread_filter(None)


def _read_next_config(reader: RouteReader) -> None:
    file = reader.file
    if file.stem == "next.config":
        given = [
            each.value for each in file.facts.bindings if each.name in ("basePath", "export basePath") and each.value
        ]
        reader.add(Root(_NEXT.name, file.folder, Term(file, given[-1]).text() if given else ""))


_NEXT = Framework("Next.js", serves_head=True)
_NUXT_METHOD = rf"(?:\.(?P<method>{'|'.join(sorted(VERBS))}))?"
_FILE_ROUTES = (
    FileRoutes(_NEXT, "next", r"(?:src/)?app/(?P<url>(?:[^_/][^/]*/)*)route", exports_verbs=True),
    FileRoutes(_NEXT, "next", r"(?:src/)?pages/(?P<url>api/.+)", exports_verbs=False),
    FileRoutes(
        Framework("SvelteKit", serves_head=True), "@sveltejs/kit", r"src/routes/(?P<url>(?:.+/)?)\+server", True
    ),
    FileRoutes(Framework("Nuxt"), "nuxt", rf"(?:src/)?server/(?:routes/|(?=api/))(?P<url>.+?){_NUXT_METHOD}", False),
)

"""Joins the projects that depend on a package to the project that provides it."""

from __future__ import annotations

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from posixpath import dirname
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from codewitness.graph.gaps import Gap
from codewitness.graph.links.directory import words
from codewitness.graph.links.link import Doubt
from codewitness.graph.links.packages import Dependency, identity
from codewitness.graph.ports import CALL, FileSymbols, Package, Ports, Use
from codewitness.graph.vocabulary import RELATIONSHIPS

ECOSYSTEMS = {
    "python": "pypi", "javascript": "npm", "typescript": "npm", "go": "go", "java": "maven", "kotlin": "maven",
    "scala": "maven", "rust": "cargo", "csharp": "nuget",
}  # fmt: skip
_SEPARATOR = re.compile(r"::|\.")
_MAX_DEPTH = 16
_TO_EXTERNALS = ("CALLS", "IMPORTS", "INHERITS_FROM", "IMPLEMENTS")

Ref = tuple[str, str]
"""A project and the id of one of its nodes."""


class LibraryEdge(NamedTuple):
    relationship: str
    source: Ref
    target: Ref
    path: str
    use: Use
    is_inferred: bool = False
    """Whether the call may have further targets."""

    @property
    def stand_in(self) -> str:
        """The External to which the consumer's own graph has an edge of this type, if it has."""
        is_stored = self.relationship == self.use.relationship and self.relationship in _TO_EXTERNALS
        return f"External:{self.use.root}" if is_stored and not self.use.steps else ""


def encode(symbols: FileSymbols) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(symbols), 1)


class _Project:
    def __init__(self, ports: Ports, encoded: Mapping[str, bytes]) -> None:
        self.files = {
            path: msgspec.msgpack.decode(zlib.decompress(data), type=FileSymbols) for path, data in encoded.items()
        }
        self.inherited_calls = ports.inherited_calls
        self.members: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self.bases: dict[str, list[str]] = {}
        self.results: dict[str, str] = {}
        self.arities: dict[str, int] = {}
        self.modules: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        """The ids of the modules that have each name, for each package."""
        self.extensions: dict[str, dict[str, str]] = defaultdict(dict)
        """By their names."""
        packages = {(each.ecosystem, dirname(each.path)): each for each in reversed(ports.provided)}
        for path, file in self.files.items():
            for owner, members in file.members.items():
                self.members[owner] |= members
            self.bases |= file.bases
            self.results |= file.results
            self.arities |= file.arities
            for method, extended in file.extensions.items():
                self.extensions[_name(method)][method] = extended
            if package := _package_of(path, ECOSYSTEMS[file.language], packages):
                for name in _module_names(path, file, package):
                    self.modules[identity(package)][name].append(f"Module:{path}")


def _name(node: str) -> str:
    """The last one in an id, without the number of an overload."""
    return re.split("[.:]", node)[-1].partition("#")[0]


def _package_of(path: str, ecosystem: str, packages: Mapping[tuple[str, str], Package]) -> Package | None:
    folder = dirname(path)
    while folder and (ecosystem, folder) not in packages:
        folder = dirname(folder)
    return packages.get((ecosystem, folder))


def _module_names(path: str, file: FileSymbols, package: Package) -> list[str]:
    if file.language == "go" and file.modules:
        return [f"{package.name}/{dirname(path).removeprefix(dirname(package.path)).lstrip('/')}".rstrip("/")]
    return file.modules


class Libraries:
    def __init__(
        self, ports: Mapping[str, Ports], joined: list[Dependency], symbols: Callable[[str], Mapping[str, bytes]]
    ) -> None:
        self._direct: dict[str, list[Dependency]] = defaultdict(list)
        for dependency in joined:
            self._direct[dependency.consumer].append(dependency)
        involved = {project for each in joined for project in (each.consumer, each.provider)}
        self._projects = {project: _Project(ports[project], symbols(project)) for project in involved}
        self._visible = {project: self._modules_in_sight(project) for project in involved}
        self._found: dict[tuple[str, str, str], list[Ref]] = {}

    def _modules_in_sight(self, project: str) -> dict[tuple[str, str], list[Ref]]:
        """By ecosystem and name. A package also brings those that it depends on."""
        found: dict[tuple[str, str], list[Ref]] = {}
        pending = list(self._direct.get(project, ()))
        seen = set()
        for dependency in pending:
            package, provider = identity(dependency.provided), dependency.provider
            if package not in seen and provider != project:
                seen.add(package)
                pending += self._direct.get(provider, ())
                for name, ids in self._projects[provider].modules.get(package, {}).items():
                    found.setdefault((package[0], name), []).extend((provider, each) for each in ids)
        return found

    def edges(self) -> Iterator[LibraryEdge]:
        for project in sorted(self._direct):
            files = self._projects[project].files
            # A `global using` holds in every file.
            everywhere = sorted({name for file in files.values() if file.language == "csharp" for name in file.opened})
            for path, file in files.items():
                opened = everywhere if file.language == "csharp" else file.opened
                for use in file.uses:
                    for relationship, target in self._targets(project, ECOSYSTEMS[file.language], opened, use):
                        yield LibraryEdge(relationship, (project, use.holder), target, path, use)
            for call in self._projects[project].inherited_calls:
                use = Use("CALLS", call.holder, call.line, call.heir, (call.name,))
                for method in self._member((project, call.heir), "pypi", call.name, 0):
                    if method[1].startswith("Function:"):
                        yield LibraryEdge("CALLS", (project, call.holder), method, call.path, use, is_inferred=True)

    def doubts(self) -> Iterator[Doubt]:
        """The uses that only a compiler could confirm."""
        for project in sorted(self._direct):
            yield from self._unsure_extensions(project)
            yield from self._implicit_implementations(project)

    def _providers(self, project: str, ecosystem: str) -> list[str]:
        return sorted({each.provider for each in self._direct[project] if each.provided.ecosystem == ecosystem})

    def _extensions(self, project: str, use: Use) -> dict[Ref, bool]:
        """The extension methods that a call may mean, each with whether it is sure enough."""
        *owners, name = [step.partition("`")[0] for step in (*use.root.split("."), *use.steps)]
        # A name of several words is the library's own, unless the receiver is of a standard type.
        is_distinctive = len(words(name)) > 1 and not use.root.startswith("System.")
        return {
            (provider, method): is_distinctive or extended.lower() in map(str.lower, owners[-1:])
            for provider in (self._providers(project, "nuget") if owners and use.relationship == "CALLS" else ())
            for method, extended in self._projects[provider].extensions.get(name, {}).items()
        }

    def _unsure_extensions(self, project: str) -> Iterator[Doubt]:
        for path, file in self._projects[project].files.items():
            for use in file.uses if file.language == "csharp" else ():
                if (found := self._extensions(project, use)) and not any(found.values()):
                    names, reason = (_name(min(found)[1]),), "it may be a library's extension method"
                    gap = Gap("unresolved_calls", path, use.line, reason, ("CALLS",), names, "csharp", use.holder)
                    yield Doubt(project, gap)

    def _implicit_implementations(self, project: str) -> Iterator[Doubt]:
        """A type of Go that has all the methods of a library's interface may implement it."""
        types = [each for each in self._projects[project].members.items() if each[0].startswith("Class:")]
        for provider in map(self._projects.__getitem__, self._providers(project, "go")):
            for interface in (each for file in provider.files.values() for each in file.interfaces):
                methods = provider.members.get(interface, {}).keys()
                for node in (node for node, members in types if methods and methods <= members.keys()):
                    reason = f"`{_name(node)}` has the methods of `{_name(interface)}`"
                    names, hides = (_name(interface), *methods), ("IMPLEMENTS", "OVERRIDES")
                    yield Doubt(project, Gap("unread_link", node.split(":")[1], 0, reason, hides, names, "go"))

    def _targets(self, project: str, ecosystem: str, opened: list[str], use: Use) -> Iterator[tuple[str, Ref]]:
        spellings = (use.root, *(f"{name}.{use.root}" for name in opened))
        found = next(filter(None, (self._named(project, ecosystem, each, 0) for each in spellings)), [])
        for step in use.steps:
            found = [each for ref in found for each in self._step(ref, ecosystem, step, 0)]
        if not found and ecosystem == "nuget":
            found = [method for method, is_sure in self._extensions(project, use).items() if is_sure]
            use = replace(use, arguments=use.arguments + 1)
        if use.relationship == "IMPORTS":
            homes = {(owner, f"Module:{node.split(':')[1]}") for owner, node in found}
            yield from (("IMPORTS", home) for home in sorted(homes))
            return
        if use.relationship == "CALLS":
            found = [each for ref in found for each in self._called(ref, ecosystem)]
        for ref in self._overloads(found, use):
            if relationship := _relationship(use.relationship, ref[1].partition(":")[0]):
                yield relationship, ref

    def _called(self, ref: Ref, ecosystem: str) -> list[Ref]:
        if ref[1].startswith("Module:"):
            return [each for one in self._member(ref, ecosystem, "default", 0) for each in self._called(one, ecosystem)]
        return [ref, *self._member(ref, ecosystem, CALL, 0)] if ref[1].startswith("Class:") else [ref]

    def _overloads(self, found: list[Ref], use: Use) -> list[Ref]:
        arities = {ref: self._projects[ref[0]].arities.get(ref[1]) for ref in found}
        if use.arguments not in arities.values():
            return list(arities)
        return [ref for ref, arity in arities.items() if arity in (None, use.arguments)]

    def _named(self, project: str, ecosystem: str, name: str, depth: int) -> list[Ref]:
        """What an outside name means: the longest start of it that names a module, and then members."""
        key = project, ecosystem, name
        if key not in self._found and depth < _MAX_DEPTH:
            self._found[key] = []
            visible = self._visible[project]
            cuts = [len(name), *(match.start() for match in reversed(list(_SEPARATOR.finditer(name))))]
            cut = next((each for each in cuts if (ecosystem, name[:each]) in visible), None)
            found = [] if cut is None else visible[ecosystem, name[:cut]]
            for step in _SEPARATOR.split(name[cut:])[1:]:
                found = [each for ref in found for each in self._step(ref, ecosystem, step, depth + 1)]
            self._found[key] = found
        return self._found.get(key, [])

    def _step(self, ref: Ref, ecosystem: str, step: str, depth: int) -> list[Ref]:
        project, node = ref
        if node.startswith("Module:") and step == CALL:
            return [
                each for one in self._called(ref, ecosystem)[:1] for each in self._step(one, ecosystem, step, depth)
            ]
        values = [ref]
        if node.startswith(("Function:", "Variable:")):
            result = self._projects[project].results.get(node)
            values = self._resolved(project, ecosystem, [result], depth) if result else []
        if step in (CALL, "__class__"):
            return values
        return [each for value in values for each in self._member(value, ecosystem, step.partition("`")[0], depth)]

    def _member(self, ref: Ref, ecosystem: str, name: str, depth: int) -> list[Ref]:
        project, node = ref
        own = self._projects[project]
        if name in own.members.get(node, ()):
            return self._resolved(project, ecosystem, own.members[node][name], depth)
        bases = own.bases.get(node, []) if depth < _MAX_DEPTH else []
        # A class lists all its ancestors in order, so one of its own project is not searched beyond its members.
        for base in self._resolved(project, ecosystem, bases, depth):
            is_listed = base[0] == project and node.startswith("Class:")
            if found := self._member(base, ecosystem, name, _MAX_DEPTH if is_listed else depth + 1):
                return found
        return []

    def _resolved(self, project: str, ecosystem: str, ids: list[str], depth: int) -> list[Ref]:
        """A library may hand on what it has from a third."""
        found: list[Ref] = []
        for node in ids:
            label, _, name = node.partition(":")
            found += self._named(project, ecosystem, name, depth + 1) if label == "External" else [(project, node)]
        return found


def _relationship(used_as: str, label: str) -> str:
    """The edge that such a use of such a node makes, as it would within one project."""
    if label == "Module":
        return ""
    if used_as == "CALLS":
        return {"Function": "CALLS", "Class": "INSTANTIATES"}.get(label, "REFERENCES")
    return used_as if label in RELATIONSHIPS[used_as].targets else ""

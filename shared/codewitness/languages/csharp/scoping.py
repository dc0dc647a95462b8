"""C#'s rules for names: locals, then the classes around, then each namespace with its usings."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import ClassVar

from codewitness.graph.facts import Binding, Expr, Op, Role, ScopeKind
from codewitness.languages.csharp.dotnet import CATALOG, OBJECT, STRING, is_opaque, kind_of, with_arity
from codewitness.languages.csharp.expressions import ATTRIBUTE_ROLE, GENERIC_ROLE
from codewitness.languages.csharp.projects import Project, Projects
from codewitness.resolve.catalog import Catalog
from codewitness.resolve.incremental.uses import EVERYTHING, Name
from codewitness.resolve.model import File, Outline, Scope, Symbol, scopes_around
from codewitness.resolve.nominal import NominalPolicy, holds_own
from codewitness.resolve.values import UNKNOWN, External, Instance, Meaning, Namespace, Type, Value

_TEST_PATH = re.compile(r"(^|/)([Tt]ests?|[^/]*[.a-z]Tests?)/")
PARTIAL, GLOBAL_USINGS = "<partial>", "<global usings>"
"""In an outline's notes, which also list its namespaces."""


@dataclass
class Level:
    """One step of the search for a name outside the classes: a namespace, and then the usings written in it."""

    namespace: str
    aliases: dict[str, tuple[File, int]] = field(default_factory=dict)
    usings: list[str] = field(default_factory=list)
    statics: list[tuple[File, int]] = field(default_factory=list)


def within(namespace: str, name: str) -> str:
    return f"{namespace}.{name}" if namespace else name


def prefixes(dotted: str) -> Iterator[str]:
    while dotted:
        yield dotted
        dotted = dotted.rpartition(".")[0]


def spellings(name: str, role: int) -> list[tuple[str, int]]:
    """The keys and plain roles that a name may stand for, the likeliest first."""
    if role > GENERIC_ROLE:
        return [(with_arity(name, role - GENERIC_ROLE), Role.TYPE), (name, Role.CALLEE)]
    return [(f"{name}Attribute", Role.TYPE), (name, Role.TYPE)] if role == ATTRIBUTE_ROLE else [(name, role)]


def namespace_of(scope: Scope) -> str:
    around = [each.symbol for each in scopes_around(scope) if each.symbol]
    return ".".join(symbol.name for symbol in reversed(around) if symbol.definition.kind == "namespace")


def _is_namespace(scope: Scope) -> bool:
    return scope.parent is None or (scope.symbol is not None and scope.symbol.definition.kind == "namespace")


def _types_in(file: File) -> dict[str, list[Symbol]]:
    """The classes that are in no other, by full name with arity."""
    found: dict[str, list[Symbol]] = defaultdict(list)
    for scope in filter(_is_namespace, file.scopes):
        for key, bindings in scope.names.items():
            for symbol in (file.symbols[each.definition] for each in bindings if each.definition >= 0):
                if symbol.label == "Class":
                    found[within(namespace_of(scope), key)].append(symbol)
    return found


class CSharpScoping(NominalPolicy):
    catalog: ClassVar[Catalog] = CATALOG
    root: ClassVar[Instance] = OBJECT
    has_outlines: ClassVar[bool] = True
    manifest_endings: ClassVar[tuple[str, ...]] = (".csproj",)
    string_type: ClassVar[str] = str(STRING.of)

    def prepare(self) -> None:
        super().prepare()
        self._projects = Projects(self.manifests)
        self.project_of = {file: self._projects.of(file.folder) for file in self.files.values()}
        self.homes_of: dict[str, list[File]] = defaultdict(list)
        """The files that declare each class that is in no other, and after a dot each extension method."""
        self._types_in = cache(_types_in)
        self.declarers: dict[str, list[File]] = defaultdict(list)
        """The files that put something into each namespace, or into one within it."""
        self._listed_namespaces = {prefix for each in CATALOG.packages for prefix in prefixes(each)}
        self._global_levels: dict[Project, Level] = {}
        self._levels: dict[Scope, list[Level]] = {}
        self._namespaces: dict[tuple[str, Project], Namespace] = {}
        self._viewers: dict[Namespace, Project] = {}
        self._seen: dict[tuple[str, Project], bool] = {}
        for file in self.files.values():
            self._index(file)

    def outline(self, file: File) -> Outline:
        facts = file.facts
        flags = {
            PARTIAL: any("partial" in each.modifiers for each in facts.definitions),
            GLOBAL_USINGS: any(each.exported for each in facts.imports),
        }
        namespaces = dict.fromkeys(namespace_of(scope) for scope in filter(_is_namespace, file.scopes))
        extensions = dict.fromkeys(f".{each.name}" for each in file.symbols if each.has("extension"))
        notes = (*namespaces, *(flag for flag in flags if flags[flag]))
        return Outline(package=facts.package, notes=notes, declared=(*_types_in(file), *extensions))

    def _index(self, file: File) -> None:
        outline, project = file.outline, self.project_of[file]
        for namespace in (each for each in outline.notes if each not in (PARTIAL, GLOBAL_USINGS)):
            for prefix in prefixes(namespace):
                self.declarers[prefix].append(file)
        for name in outline.declared:
            self.homes_of[name].append(file)
        level = self._global_levels.setdefault(project, Level("", usings=list(project.usings)))
        if GLOBAL_USINGS in outline.notes:
            self._add_usings(level, file.scope, are_global=True)

    def layout(self) -> Mapping[Name, object]:
        found = defaultdict(set)
        for namespace, files in self.declarers.items():
            homes = frozenset(self.project_of[file].folder for file in files)
            found[Name(EVERYTHING, namespace.rpartition(".")[2])].add((namespace, homes))
        return {**found, Name(EVERYTHING, EVERYTHING): self._projects.settings()}

    def other_names(self, symbol: Symbol) -> Iterable[str]:
        """Source spells neither a class's arity nor the `Attribute` at its end, nor an extension method's class."""
        if symbol.label == "Class" and _is_namespace(symbol.scope):
            return {symbol.name, symbol.name.removesuffix("Attribute")}
        return [symbol.name] if symbol.has("extension") else []

    def qualified_name(self, symbol: Symbol) -> str:
        return symbol.nested_name

    def is_test_file(self, file: File) -> bool:
        return self.project_of[file].is_test or bool(_TEST_PATH.search(file.path))

    def package_name(self, external: str) -> str:
        return next(
            (each for each in prefixes(external) if each in self._listed_namespaces), external.partition(".")[0]
        )

    def _add_usings(self, level: Level, scope: Scope, *, are_global: bool) -> None:
        file = scope.file
        for imported in (file.facts.imports[index] for index in scope.wildcards):
            target = file.exprs[imported.target]
            if imported.exported == are_global and target.op == Op.IMPORT:
                level.usings.append(self.imported_namespace(file, target))
            elif imported.exported == are_global:
                level.statics.append((file, imported.target))
        for name, bindings in scope.names.items():
            for binding in bindings:
                if binding.definition < 0 and binding.exported == are_global:
                    level.aliases[name] = file, binding.value

    def imported_namespace(self, file: File, using: Expr) -> str:
        """Within a namespace, a using may name one relative to it."""
        first = using.text.partition(".")[0]
        around = prefixes(namespace_of(file.scopes[using.scope]))
        start = next((each for each in around if self._sees(within(each, first), self.project_of[file])), "")
        return within(start, using.text)

    def levels(self, scope: Scope) -> list[Level]:
        """Where the code in a scope seeks types and extension methods, from the inside out."""
        home = next(filter(_is_namespace, scopes_around(scope)))
        if home not in self._levels:
            self._levels[home] = self._find_levels(home)
        found = self._levels[home]
        if scope.symbol is not None and scope.symbol.definition.kind == "using":
            return [Level(found[0].namespace), *found[1:]]
        return found

    def _find_levels(self, scope: Scope) -> list[Level]:
        if scope.parent is None:
            project = self.project_of[scope.file]
            shared = self._global_levels[project]
            level = Level("", dict(shared.aliases), list(shared.usings), list(shared.statics))
            self._add_usings(level, scope, are_global=False)
            level.usings = list(dict.fromkeys(level.usings + project.implicit_usings))
            return [level]
        outer = self.levels(scope.parent)
        names = [name for name in prefixes(namespace_of(scope)) if len(name) > len(outer[0].namespace)]
        found = [*map(Level, names or [outer[0].namespace]), *outer]
        self._add_usings(found[0], scope, are_global=False)
        return found

    def _sees(self, namespace: str, project: Project) -> bool:
        if namespace not in self.declarers:
            return namespace in self._listed_namespaces
        if (namespace, project) not in self._seen:
            is_declared = any(self.reaches(project, file) for file in self.declarers[namespace])
            self._seen[namespace, project] = is_declared or namespace in self._listed_namespaces
        return self._seen[namespace, project]

    def reaches(self, project: Project, file: File) -> bool:
        return self.project_of[file] in self._projects.reached(project)

    def files_built_with(self, file: File) -> list[File]:
        return [each for each in self.files.values() if self.reaches(self.project_of[file], each)]

    def namespace(self, name: str, viewer: Project) -> Namespace:
        if (name, viewer) not in self._namespaces:
            made = self._namespaces[name, viewer] = Namespace(name)
            self._viewers[made] = viewer
        return self._namespaces[name, viewer]

    def locate(self, file: File, module: Expr) -> Value | None:
        return self.namespace(self.imported_namespace(file, module), self.project_of[file])

    def find_type(self, dotted: str, viewer: Project) -> Meaning | None:
        """A reference may be set in a file that is not read, so a type that only one project has always counts."""
        declared = [each for file in self.homes_of.get(dotted, ()) for each in self._types_in(file)[dotted]]
        for project in self._projects.reached(viewer) if declared else ():
            for symbol in declared:
                if self.project_of[symbol.file] is project:
                    return self.symbol_meaning(symbol)
        if CATALOG.has_class(dotted):
            return Meaning(Type(Instance(dotted)))
        if "." in dotted and len({self.project_of[each.file] for each in declared}) == 1:
            return self.symbol_meaning(declared[0])
        return None

    def exported(self, namespace: Namespace, name: str, role: int) -> Meaning | None:
        dotted, viewer = within(namespace.name, name), self._viewers[namespace]
        found = self.find_type(dotted, viewer)
        if found is None and (dotted in self.declarers or dotted in self._listed_namespaces):
            return Meaning(self.namespace(dotted, viewer))
        return found

    def lookup(self, scope: Scope, name: str, role: int, position: int) -> Meaning | None:
        for key, plain_role in spellings(name, role):
            found = self._in_scopes(scope, key, plain_role, position) or self._in_levels(scope, key, plain_role)
            if found is not None:
                return found
        return self._undeclared(scope, name, role)

    def _in_scopes(self, start: Scope, name: str, role: int, position: int) -> Meaning | None:
        for scope in scopes_around(start):
            if _is_namespace(scope):
                own = self.in_role(scope, scope.names.get(name, ()), Role.TYPE) if role != Role.CALLEE else ()
                return self.meaning_of(scope, own[:1], role)
            if scope.kind == ScopeKind.CLASS and scope.symbol is not None:
                found = self.known_member(self.self_type(scope.symbol), name, role)
            else:
                found = self.in_scope(scope, name, role, position, True) if name in scope.names else None
            if found is not None:
                return found
        return None

    def in_scope(self, scope: Scope, name: str, role: int, position: int, inline: bool) -> Meaning | None:
        """A local function is seen throughout its block, and so is a parameter of a class throughout that."""
        bindings = self.in_role(scope, scope.names[name], role)
        is_header = scope.symbol is not None and scope.symbol.label == "Class"
        seen = [each for each in bindings if each.definition >= 0 or each.position <= position or is_header]
        return self.meaning_of(scope, seen[-1:], role)

    def in_role(self, scope: Scope, bindings: Sequence[Binding], role: int) -> Sequence[Binding]:
        if role == Role.VALUE:
            return bindings
        labels = [
            scope.file.symbols[each.definition].label if each.definition >= 0 else "Variable" for each in bindings
        ]
        wanted = ("Class", "") if role == Role.TYPE else ("Function", "Variable")
        return [binding for binding, label in zip(bindings, labels, strict=True) if label in wanted]

    def _in_levels(self, scope: Scope, name: str, role: int) -> Meaning | None:
        project = self.project_of[scope.file]
        for level in self.levels(scope):
            found = None if role == Role.CALLEE else self._type_in(level, name, project)
            for source in (self.type_at(*static) for static in level.statics):
                if found is None and source is not None:
                    found = self.known_member(Type(source), name, role)
            if found is not None:
                return found
        return None

    def _type_in(self, level: Level, name: str, project: Project) -> Meaning | None:
        dotted = within(level.namespace, name)
        if (found := self.find_type(dotted, project)) is not None:
            return found
        if self._sees(dotted, project):
            return Meaning(self.namespace(dotted, project))
        if name in level.aliases:
            file, target = level.aliases[name]
            return self.meaning(file, target)
        imported = [each for using in level.usings if (each := self.find_type(f"{using}.{name}", project))]
        return next((each for each in imported if each.symbol), imported[0] if imported else None)

    @abstractmethod
    def known_member(self, receiver: Value, name: str, role: int) -> Meaning | None:
        """A member that the project or the catalog declares."""

    def _undeclared(self, scope: Scope, name: str, role: int) -> Meaning | None:
        """Something from a package: a type, a namespace, or a member of a base class or of a `using static`."""
        if name == "dynamic" or (role == Role.VALUE and not name[:1].isupper()):
            return UNKNOWN
        if role not in (Role.VALUE, Role.CALLEE):
            return Meaning(External(name))
        bases = self._outside_bases(scope)
        if role == Role.VALUE:
            return UNKNOWN if any(is_opaque(base) and holds_own(base) for base in bases) else Meaning(External(name))
        return Meaning(External(f"{bases[0].of}.{name}", bases[0])) if bases else self._outside_static(scope, name)

    def _outside_bases(self, scope: Scope) -> list[Instance]:
        classes = [each.symbol for each in scopes_around(scope) if each.kind == ScopeKind.CLASS and each.symbol]
        ancestors = [up for each in classes for up in self.ancestors(self.self_type(each))]
        return [up for up in ancestors if isinstance(up.of, str) and kind_of(up.of) == "class"]

    def _outside_static(self, scope: Scope, name: str) -> Meaning | None:
        statics = [self.type_at(*static) for level in self.levels(scope) for static in level.statics]
        outside = [each for each in statics if isinstance(each, Instance) and is_opaque(each)]
        if len(outside) == 1:
            return Meaning(External(f"{outside[0].of}.{name}"))
        return Meaning(External("")) if outside else None

    def binding_meaning(self, file: File, binding: Binding, role: int) -> Meaning:
        """`var` declares a type as surely as its name does."""
        if binding.definition < 0 and not binding.type:
            found = self.meaning(file, binding.value)
            return Meaning(found.value, None, found.inferred)
        return super().binding_meaning(file, binding, role)

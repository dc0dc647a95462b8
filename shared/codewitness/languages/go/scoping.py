"""Go's rules for names: blocks, packages and imports."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import ClassVar

from codewitness.graph.facts import Binding, Expr, Import, Role, ScopeKind
from codewitness.languages.go.library import ALIASES, FUNCTIONS, TYPES
from codewitness.languages.go.packages import Packages, likely_names
from codewitness.resolve.incremental.rules import Surroundings
from codewitness.resolve.model import File, Outline, Scope, Specifier, Symbol, specifiers_in
from codewitness.resolve.policy import Policy
from codewitness.resolve.values import External, Functions, Instance, Meaning, Namespace, Type, Value

_TEST_PATH = re.compile(r"_test\.go$|(^|/)(tests?|testdata)/")
_BUILT_IN = TYPES | FUNCTIONS


@lru_cache(maxsize=1 << 12)
def _qualified_package(folder: str, package: str) -> str:
    """The folders above the package, then the name that its users know it by. Commands go by their folder."""
    *above, last = folder.split("/")
    return ".".join(filter(None, [*above, last if package in ("main", "") and last else package]))


class GoScoping(Policy):
    links_files_apart: ClassVar[bool] = True
    has_outlines: ClassVar[bool] = True
    manifest_endings: ClassVar[tuple[str, ...]] = ("go.mod", "go.work")

    def prepare(self) -> None:
        self.reached.update(self.files)
        self.packages = Packages(self.files, self.manifests)
        self._import_names: dict[File, dict[str, Value]] = {}
        self._import_paths = {module.text for file in self.files.values() for module in file.outline.modules}

    def outline(self, file: File) -> Outline:
        head = file.peek_at_head()
        return Outline(specifiers_in(head), head.package, tuple(head.notes.get("build", ())))

    def surroundings(self, file: File, modules: Sequence[Specifier]) -> Surroundings:
        packages = [self.packages.imported_files(file, module.text) for module in modules]
        sight = [file.folder, *(files[0].folder for files in packages if files)]
        return Surroundings(sight, [[(each.path, each.outline.package) for each in files] for files in packages])

    def ground(self) -> object:
        return self.packages.names, self.packages.inferred_root, self._import_paths

    def other_names(self, symbol: Symbol) -> Iterable[str]:
        return [symbol.owner.name] if symbol.definition.receiver and symbol.owner else []

    def qualified_name(self, symbol: Symbol) -> str:
        package, name = _qualified_package(symbol.file.folder, symbol.file.facts.package), symbol.nested_name
        return f"{package}.{name}" if package and name else package or name

    def is_test_file(self, file: File) -> bool:
        return bool(_TEST_PATH.search(file.path))

    def package_name(self, external: str) -> str:
        path = external
        while path and path not in self._import_paths:
            path = path.rpartition(".")[0]
        folders, slash, last = external.rpartition("/")
        first = last.partition(".")[0]
        return path or ("builtin" if not slash and (first in TYPES or first in FUNCTIONS) else folders + slash + first)

    def locate(self, file: File, module: Expr) -> Value | None:
        return self.packages.find(file, module.text) or External(module.text)

    def import_targets(self, file: File, imported: Import) -> Iterable[File | str]:
        found = self.homes(self.value(file, imported.target))
        return [each for each in found if isinstance(each, str) or not each.stem.endswith("_test")]

    def package_of(self, file: File) -> Namespace:
        return self.packages.own(file)

    def external(self, name: str) -> Value | None:
        return External(ALIASES.get(name, name))

    def in_role(self, scope: Scope, bindings: Sequence[Binding], role: int) -> Sequence[Binding]:
        """Types, functions and variables share one set of names."""
        return bindings

    def in_scope(self, scope: Scope, name: str, role: int, position: int, inline: bool) -> Meaning | None:
        """A later `:=` in the same block only assigns, so the first binding settles the type."""
        first = scope.names[name][0]
        if scope.kind != ScopeKind.MODULE and position < first.position:
            return None
        return self.binding_meaning(scope.file, first, role)

    def exported(self, namespace: Namespace, name: str, role: int) -> Meaning | None:
        """A function that is written once for each platform stands for all of its twins."""
        bound = [(scope, scope.names[name][0]) for scope in namespace.scopes if name in scope.names]
        declared = [(scope, binding) for scope, binding in bound if binding.definition >= 0]
        if not declared:
            return None
        first = self.binding_meaning(declared[0][0].file, declared[0][1], role)
        symbols = tuple([scope.file.symbols[binding.definition] for scope, binding in declared])
        if len(symbols) > 1 and all(symbol.label == "Function" for symbol in symbols):
            return Meaning(Functions(symbols), first.symbol)
        return first

    def wildcard_takes(self, source: Namespace | Type, name: str) -> bool:
        return name[:1].isupper()

    def fallback(self, file: File, name: str, role: int) -> Meaning | None:
        if file not in self._import_names:
            self._import_names[file] = self._unaliased(file)
        if name in self._import_names[file]:
            return Meaning(self._import_names[file][name])
        if name in TYPES:
            return Meaning(Type(Instance(ALIASES.get(name, name))))
        if name in FUNCTIONS:
            return Meaning(External(name))
        return self._from_dot_import(file, name) if name[:1].isupper() else None

    def _unaliased(self, file: File) -> dict[str, Value]:
        """The imports that go by the name of their package."""
        aliased = {binding.value for bindings in file.scope.names.values() for binding in bindings}
        ranked: list[tuple[int, str, Value]] = []
        for imported in file.facts.imports:
            source = None if imported.wildcard or imported.target in aliased else self.value(file, imported.target)
            if isinstance(source, Namespace):
                ranked.append((0, source.name, source))
            elif isinstance(source, External):
                names = enumerate(likely_names(source.name), 1)
                ranked += [(rank, name, source) for rank, name in names if name not in _BUILT_IN or rank == 1]
        return {name: source for _, name, source in sorted(ranked, key=lambda each: -each[0])}

    def _from_dot_import(self, file: File, name: str) -> Meaning | None:
        sources = [self.value(file, file.facts.imports[index].target) for index in file.scope.wildcards]
        outside = [source for source in sources if isinstance(source, External)]
        if len(outside) == 1:
            return self.member(outside[0], name, Role.VALUE)
        return Meaning(External("")) if outside else None

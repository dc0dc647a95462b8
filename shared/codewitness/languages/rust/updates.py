"""How Rust files reach each other without naming what they get: by impl blocks, traits in scope and the module tree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from codewitness.graph.facts import Op, Role, ScopeKind
from codewitness.languages.rust.dispatch import RustDispatch
from codewitness.languages.rust.forms import UNWRAPPING
from codewitness.languages.rust.library import last_name
from codewitness.languages.rust.traits import Impl
from codewitness.resolve.incremental.rules import ROOT, Surroundings
from codewitness.resolve.incremental.signatures import comparable
from codewitness.resolve.incremental.uses import EVERYTHING, Name, offering
from codewitness.resolve.model import File, Scope, Specifier, Symbol
from codewitness.resolve.values import Instance, Value


def _name_of(named: Symbol | str) -> str:
    return last_name(named) if isinstance(named, str) else named.name


def _own_type(impl: Impl) -> Symbol | None:
    return impl.target.of if isinstance(impl.target, Instance) and isinstance(impl.target.of, Symbol) else None


class RustUpdates(RustDispatch):
    links_files_apart: ClassVar[bool] = True
    manifest_endings: ClassVar[tuple[str, ...]] = ("Cargo.toml",)

    def prepare(self) -> None:
        super().prepare()
        self.reached.update(self.files)

    def surroundings(self, file: File, modules: Sequence[Specifier]) -> Surroundings:
        traits = [self._traits_by_wildcard(scope) for scope in file.scopes if scope.wildcards]
        module = self.crates.modules[file.scope]
        above = [each.scopes[0].file.path for each in (module.parent, module.root) if each]
        return Surroundings([ROOT], (above, self._submodules(file), traits))

    def _submodules(self, file: File) -> dict[str, str]:
        declared = self.crates.declared
        return {each.name: declared[each].scopes[0].file.path for each in file.symbols if each in declared}

    def _traits_by_wildcard(self, scope: Scope) -> list[object]:
        """Their methods can be called, though the file need not name them."""
        names = {name for each in offering(scope) for name in self._trait_names.intersection(each.names)}
        return [comparable(self.item_in_sight(scope, name, Role.TYPE)) for name in sorted(names)]

    @cached_property
    def _trait_names(self) -> set[str]:
        return {_name_of(impl.trait.of) for impl in self.impl_of.values() if impl.trait}

    def layout(self) -> Mapping[Name, object]:
        found: dict[Name, list[object]] = defaultdict(list)
        macros = (name for file in self.files.values() for name in file.facts.notes.get(UNWRAPPING, ()))
        for name in (*macros, *map(_name_of, self._renamed), *self._extension_methods):
            found[Name(EVERYTHING, name)].append(name)
        packages = {self.crates.modules[file.scope].package.library for file in self.files.values()}
        foreign = [self._header(impl) for impl in self.impl_of.values() if _own_type(impl) is None]
        found[Name(EVERYTHING, EVERYTHING)] = [self.crates.packages, packages.intersection(self.files), foreign]
        return found

    def _header(self, impl: Impl) -> object:
        """Of a block for an outside type or for any type. Whoever has a value of such a type may use it."""
        members = [(each.id, each.definition.signature) for each in self.declared_in(impl.body)]
        bounds = [tuple(self.bounds(name, impl.body)) for name in impl.block.definition.type_parameters]
        return comparable((impl.target, impl.trait, *bounds)), impl.block.definition.modifiers, members

    def shares_names(self, file: File) -> bool:
        return False

    def implied_scopes(self, file: File) -> Sequence[Scope]:
        return self.crates.modules[file.scope].root.scopes

    def other_names(self, symbol: Symbol) -> Iterable[str]:
        if (impl := self.impl_of.get(symbol)) is None:
            return []
        members, trait = list(self.declared_in(impl.body)), impl.trait.of if impl.trait else ""
        names = {each.name for each in members if self.implemented.get((trait, each.name)) is each}
        if (own := _own_type(impl)) is not None:
            return {own.name, *names}
        if isinstance(trait, Symbol) and trait.body:
            return {trait.name, *impl.body.names, *trait.body.names}
        # An operator or a loop gives a value of an associated type, and spells no name.
        has_types = any(each.definition.kind == "associated" for each in members)
        return [EVERYTHING] if has_types else impl.body.names

    def outward_notes(self, file: File) -> Mapping[str, object]:
        """Where each submodule is, and which of a name's bindings the usual build has."""
        found: dict[str, list[object]] = defaultdict(list)
        for name, path in self._submodules(file).items():
            found[name].append(path)
        for scope in (each for each in file.scopes if each.kind == ScopeKind.MODULE):
            for name, bindings in scope.names.items():
                found[name] += [self._is_usual(scope, each.position, name) for each in bindings]
            if not all(usual := [self._is_usual(scope, place, "*") for place in scope.wildcards]):
                found[EVERYTHING].append(usual)
        return found

    def expression_note(self, file: File, index: int) -> object:
        return self._noted(file, index)

    def source_at(self, file: File, index: int) -> Value | None:
        is_import = file.exprs[index].op in (Op.IMPORT, Op.IMPORTED)
        return self.imported(file, index, Role.TYPE).value if is_import else self.value(file, index)

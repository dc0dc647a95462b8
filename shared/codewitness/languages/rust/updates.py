"""How Rust files reach each other without naming what they get: by impl blocks, traits in scope and the module tree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import ClassVar

from codewitness.graph.facts import Op, Role, ScopeKind
from codewitness.languages.rust.dispatch import RustDispatch
from codewitness.languages.rust.sketches import OF_TRAIT
from codewitness.languages.rust.traits import Impl
from codewitness.languages.rust.types import name_of
from codewitness.resolve.gaps import FORWARDERS
from codewitness.resolve.incremental.rules import ROOT, Surroundings
from codewitness.resolve.incremental.signatures import comparable
from codewitness.resolve.incremental.uses import EVERYTHING, Name, offering
from codewitness.resolve.model import File, Scope, Specifier, Symbol
from codewitness.resolve.values import Instance, Value


def _own_type(impl: Impl) -> Symbol | None:
    return impl.target.of if isinstance(impl.target, Instance) and isinstance(impl.target.of, Symbol) else None


class RustUpdates(RustDispatch):
    links_files_apart: ClassVar[bool] = True
    has_outlines: ClassVar[bool] = True
    manifest_endings: ClassVar[tuple[str, ...]] = ("Cargo.toml",)

    def prepare(self) -> None:
        super().prepare()
        self.reached.update(self.files)

    def surroundings(self, file: File, modules: Sequence[Specifier]) -> Surroundings:
        module, above = self.crates.of_file[file], []
        while module.parent is not None:
            module = module.parent
            above.append(module.file.path)
        return Surroundings([ROOT], (above, self._submodules(file)))

    def _submodules(self, file: File) -> list[tuple[str, str]]:
        """The name and the path of each."""
        pairs = zip(self.sketches.of[file].mods, self.crates.submodules[file], strict=True)
        return [(item.name, module.file.path) for item, module in pairs if module]

    def layout(self) -> Mapping[Name, object]:
        macros = (name for sketch in self.sketches.of.values() for name in sketch.unwrapping_macros)
        libraries = {module.package.library for module in self.crates.of_file.values()}.intersection(self.files)
        found: dict[Name, object] = {Name(EVERYTHING, name): True for name in macros}
        return found | {Name(EVERYTHING, EVERYTHING): (self.crates.packages, libraries)}

    def unspelled_users(self, changed: Collection[Name]) -> Iterable[str]:
        """A glob may bring in a trait, whose methods can then be called."""
        homes = {name.home for name in changed if self.sketches.find(OF_TRAIT, name.text)}
        for file, sketch in self.sketches.of.items() if homes else ():
            if sketch.has_outward_globs:
                self.start_file()
                sources = offering(*(scope for scope in file.scopes if scope.wildcards))
                if any(each.file.path in homes for each in sources):
                    yield file.path

    def shared_notes(self, file: File) -> Mapping[str, object]:
        found: dict[str, list[object]] = defaultdict(list)
        for named in self.renamed_in(file):
            if self.first_renamer(named) is file:
                found[name_of(named)].append(comparable(named))
        for impl in filter(None, map(self.impl_of, file.symbols)):
            if _own_type(impl) is None:
                found[EVERYTHING].append(self._header(impl))
        return found

    def _header(self, impl: Impl) -> object:
        """Of a block for an outside type or for any type. Whoever has a value of such a type may use it."""
        members = [(each.id, each.definition.signature) for each in self.declared_in(impl.body)]
        bounds = [tuple(self.bounds(name, impl.body)) for name in impl.block.definition.type_parameters]
        return comparable((impl.target, impl.trait, *bounds)), impl.block.definition.modifiers, members

    def shares_names(self, file: File) -> bool:
        return False

    def implied_scopes(self, file: File) -> Sequence[Scope]:
        return self.crates.of_file[file].root.scopes

    def extended_class(self, symbol: Symbol) -> Symbol | None:
        """A block with a trait counts as a whole, and one without by its members."""
        if (impl := self.impl_of(symbol)) is not None:
            return _own_type(impl) if impl.trait else None
        impl = self.impl_of(symbol.scope.symbol)
        return _own_type(impl) if impl and not impl.trait and symbol.definition.kind != "type_parameter" else None

    def is_always_spelled(self, member: Symbol) -> bool:
        """The resolver seeks some names of its own accord, such as `Item`."""
        is_plain_method = member.definition.kind == "method" and member.name.islower() and member.name not in FORWARDERS
        return is_plain_method and self.extended_class(member) is not None

    def other_names(self, symbol: Symbol) -> Iterable[str]:
        if (impl := self.impl_of(symbol)) is None:
            return []
        members, trait = list(self.declared_in(impl.body)), impl.trait.of if impl.trait else ""
        if _own_type(impl) is not None:
            methods = [each for each in members if impl.trait and each.label == "Function"]
            return [each.name for each in methods if self.first_method(trait, each.name) is each]
        if isinstance(trait, Symbol) and trait.body:
            return {trait.name, *impl.body.names, *trait.body.names}
        # An operator or a loop gives a value of an associated type, and spells no name.
        has_types = any(each.definition.kind == "associated" for each in members)
        return [EVERYTHING] if has_types else impl.body.names

    def outward_notes(self, file: File) -> Mapping[str, object]:
        """Where each submodule is, and which of a name's bindings the usual build has."""
        found: dict[str, list[object]] = defaultdict(list)
        for name, path in self._submodules(file):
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

"""Finds impl blocks when they are first needed, so that an update reads few of the files that have any."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from codewitness.graph.facts import Binding, Op, Role
from codewitness.languages.rust.forms import ALL_OF
from codewitness.languages.rust.methods import RustMethods
from codewitness.languages.rust.sketches import (
    BLANKET,
    FOR_OTHERS,
    FOR_TYPE,
    OF_TRAIT,
    RENAMED,
    head_of,
    renaming_imports,
)
from codewitness.languages.rust.traits import Impl
from codewitness.languages.rust.types import OUTSIDE, name_of
from codewitness.resolve.incremental.uses import fingerprint
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import UNKNOWN, External, Instance, Meaning, TypeVariable, Value, class_of

_TYPE_OPS = frozenset({Op.NAME, Op.ATTRIBUTE, Op.APPLY, Op.BUILTIN, Op.FUNCTION_TYPE})


def _is_alias(symbol: Symbol) -> bool:
    return symbol.definition.kind == "alias" and bool(symbol.definition.type)


def _is_for_outside_type(impl: Impl) -> bool:
    return isinstance(impl.target, Instance) and isinstance(impl.target.of, str) and impl.target != OUTSIDE


class _Headers(RustMethods):
    """A second evaluator, for the first line of an impl block.

    It knows no impls and shares no results with the first. So its answers are the same whenever it is asked, which may
    be in the middle of any evaluation.
    """

    def __init__(self, policy: RustMethods) -> None:
        super().__init__(policy.manifests)
        self.crates = policy.crates
        self._meanings: dict[tuple[File, int], Meaning] = {}

    def meaning(self, file: File, index: int) -> Meaning:
        expr = file.exprs[index]
        if expr.op not in _TYPE_OPS:
            return UNKNOWN
        return self.once(self._meanings, (file, index), lambda: self._handlers[expr.op](file, expr, index), UNKNOWN)

    def owner(self, block: Symbol) -> Symbol | None:
        """The project's type that a block is for, be it only an alias of an outside one."""
        self.start_file()
        aliases, named = self._past_aliases(block.file, block.definition.receiver)
        return named if isinstance(named, Symbol) and named.label == "Class" else next(iter(aliases), None)

    def impl(self, block: Symbol, body: Scope) -> Impl:
        self.start_file()
        target = self._named_type(block.file, block.definition.receiver) or Instance("")
        if not block.definition.interfaces:
            return Impl(block, body, target, None)
        trait = self._named_type(block.file, block.definition.interfaces[0])
        return Impl(block, body, target, trait if isinstance(trait, Instance) else Instance(""))

    def renamed_by(self, file: File, binding: Binding) -> Symbol | str | None:
        self.start_file()
        named = self.imported(file, binding.value, Role.TYPE)
        return named.value.name if isinstance(named.value, External) else named.symbol

    def _named_type(self, file: File, index: int) -> Value | None:
        """None for one that no name leads to, such as `<A as B>::C`, since nothing would find its impls."""
        found = self.type_at(file, index)
        if isinstance(found, Instance) and found.of == ALL_OF and found.arguments:
            found = found.arguments[0]
        return None if isinstance(found, Instance) and found.of != self._past_aliases(file, index)[1] else found

    def _past_aliases(self, file: File, index: int) -> tuple[list[Symbol], Symbol | str | None]:
        """The type aliases that a type's name leads through, and what it ends in."""
        aliases: list[Symbol] = []
        named = self.meaning(file, head_of(file.exprs, index))
        while (alias := named.symbol) and _is_alias(alias) and alias not in aliases:
            aliases.append(alias)
            named = self.meaning(alias.file, head_of(alias.file.exprs, alias.definition.type))
        return aliases, named.value.name if isinstance(named.value, External) else named.symbol


class RustImpls(RustMethods):
    def prepare(self) -> None:
        super().prepare()
        self._headers = _Headers(self)
        self._blocks: dict[File, list[Symbol]] = {}
        self._owners: dict[Symbol, Symbol | None] = {}
        self._impls: dict[Symbol, Impl] = {}
        self._unnamed: list[File] = []
        self._by_type: dict[Symbol | str, list[Impl]] = {}
        self._blankets: dict[str, list[Impl]] = {}
        self._first_methods: dict[tuple[Symbol | str, str], Symbol | None] = {}
        self._renamers: dict[Symbol | str, File | None] = {}
        self._extensions: dict[str, bool] = {}

    def attach_members(self) -> None:
        """A method learns its type when its file is read, and a type its blocks when it is asked for them."""

    def admit(self, file: File) -> None:
        self.crates.admit(file)
        self._unnamed.append(file)
        if not self._headers.depth:
            self._name_files()

    def _name_files(self) -> None:
        """Follows each use of `_headers`, which may have read files but cannot be asked about them meanwhile."""
        # The list grows while it is read.
        for file in self._unnamed:
            for block in self._blocks_in(file):
                owner = self._owners[block] = self._headers.owner(block)
                for member in self.declared_in(block.body) if owner and block.body else ():
                    member.owner = owner
        while self._unnamed:
            self._unnamed.pop().name_symbols()
        self.went_too_deep |= self._headers.went_too_deep

    def _blocks_in(self, file: File) -> list[Symbol]:
        if file not in self._blocks:
            self._blocks[file] = [symbol for symbol in file.symbols if symbol.definition.receiver]
        return self._blocks[file]

    def _found(self, places: Iterable[tuple[File, int]]) -> Iterator[Impl]:
        """Reads no file before its turn."""
        return filter(None, (self.impl_of(self._blocks_in(file)[place]) for file, place in places))

    def _blocks_for(self, of: Symbol | str) -> list[Symbol]:
        """At least those that are written for a type."""
        blocks = {self._blocks_in(file)[place] for file, place in self.sketches.find(FOR_TYPE, name_of(of))}
        blocks.update(self._blocks_in(of.file) if isinstance(of, Symbol) else ())
        return sorted(blocks, key=lambda block: (block.file.path, block.definition.body))

    def impl_of(self, block: Symbol | None) -> Impl | None:
        if block is None or not block.definition.receiver or (body := block.body) is None:
            return None
        if block not in self._impls:
            self._impls[block] = self._headers.impl(block, body)
            self._name_files()
        return self._impls[block]

    def impls_of(self, of: Symbol | str) -> Sequence[Impl]:
        if of not in self._by_type:
            blocks = [each for each in self._blocks_for(of) if isinstance(of, str) or self._owners[each] is of]
            impls = filter(None, map(self.impl_of, blocks)) if of else ()
            self._by_type[of] = [each for each in impls if isinstance(each.target, Instance) and each.target.of == of]
        return self._by_type[of]

    def blankets(self, name: str) -> Sequence[Impl]:
        if name not in self._blankets:
            found = self._found(self.sketches.find(BLANKET, name, *self.sketches.traits_with(name)))
            self._blankets[name] = [each for each in found if isinstance(each.target, TypeVariable)]
        return self._blankets[name]

    def _attach_blocks(self, of: Symbol) -> None:
        if not of.attached:
            of.attached = tuple([each.body for each in self._blocks_for(of) if each.body and self._owners[each] is of])

    def member_scopes(self, of: Symbol | str) -> Sequence[Scope]:
        if isinstance(of, Symbol):
            self._attach_blocks(of)
        return super().member_scopes(of)

    def declared_bases(self, symbol: Symbol) -> Iterator[tuple[str, Symbol, int]]:
        self._attach_blocks(symbol)
        return super().declared_bases(symbol)

    def first_method(self, trait: Symbol | str, name: str) -> Symbol | None:
        """The first in the project that implements a trait's method."""
        if (trait, name) not in self._first_methods:
            places, mark = self.sketches.find(OF_TRAIT, name_of(trait)), fingerprint(name)
            impls = self._found((file, at) for file, at in places if mark in self.vocabularies.get(file.path, mark))
            bodies = (each.body for each in impls if each.trait and each.trait.of == trait)
            methods = (each for body in bodies for each in self.named_in(body, name) if each.label == "Function")
            self._first_methods[trait, name] = next(methods, None)
        return self._first_methods[trait, name]

    def extends_outside_types(self, method: str) -> bool:
        if method not in self._extensions:
            impls = self._found(self.sketches.find(FOR_OTHERS, *self.sketches.traits_with(method)))
            traits = (class_of(each.trait) for each in impls if _is_for_outside_type(each))
            self._extensions[method] = any(self.named_in(trait.body, method) for trait in traits if trait)
        return self._extensions[method]

    def renamed_in(self, file: File) -> list[Symbol | str]:
        found = [self._headers.renamed_by(file, binding) for binding in renaming_imports(file.facts)]
        self._name_files()
        return list(filter(None, found))

    def first_renamer(self, named: Symbol | str) -> File | None:
        if named not in self._renamers:
            files = dict.fromkeys(file for file, _ in self.sketches.find(RENAMED, name_of(named)))
            self._renamers[named] = next((file for file in files if named in self.renamed_in(file)), None)
        return self._renamers[named]

"""All that a language may decide for itself. This last layer names things and says which edges they make."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, final

from codewitness.graph.facts import Expr, Import, Op, Role
from codewitness.resolve.flow.summary import Summary
from codewitness.resolve.incremental.rules import UpdateRules
from codewitness.resolve.incremental.uses import fingerprint
from codewitness.resolve.model import File, Specifier, Symbol
from codewitness.resolve.values import External, Functions, Instance, Namespace, Type, Value, options

if TYPE_CHECKING:
    from codewitness.resolve.builder import GraphBuilder

_TEST_PATH = re.compile(
    r"(^|/)(tests?|__tests__|spec|testdata)/|(^|/)(test_[^/]*|conftest|tests|[^/]*[_.](test|spec))\.[^/.]+$"
)


class Policy(UpdateRules):
    """One object serves all of a project's files in one language.

    The methods here are the hooks by which the linker asks a language for its rules, and a few `final` helpers. The
    layers below evaluate expressions. A language calls those, and overrides one only where its own rule differs.
    """

    def __init__(self, manifests: Mapping[str, str]) -> None:
        super().__init__()
        self.manifests = manifests
        self.files: dict[str, File] = {}
        """By path, in sorted order. Each is read when more than its path and outline is asked for."""
        self.vocabularies: dict[str, bytes] = {}
        """Of the files that an earlier run has linked, by path."""

    # The hook that every language must supply.

    @abstractmethod
    def locate(self, file: File, module: Expr) -> Value | None:
        """What an import names: usually a Namespace, or an External where it is not the project's."""

    # Hooks with a default, in the order in which the linker calls them.

    def prepare(self) -> None:
        """Runs once `files` is complete and before anything is evaluated: the place to index modules."""

    def admit(self, file: File) -> None:
        """Runs when a file has been read, which may be at any time."""
        file.name_symbols()

    def attach_members(self) -> None:
        """Gives each class the members that are declared apart from it."""
        for file in self.files.values():
            for symbol in file.symbols:
                if symbol.definition.receiver:
                    self.attach(symbol)

    def module_name(self, file: File) -> str:
        """The qualified name of a file's Module node."""
        return (f"{file.folder}/{file.stem}" if file.folder else file.stem).replace("/", self.separator)

    def qualified_name(self, symbol: Symbol) -> str:
        prefix = symbol.file.facts.package or self.module_name(symbol.file)
        return f"{prefix}{self.separator}{symbol.nested_name}"

    def is_test_file(self, file: File) -> bool:
        return bool(_TEST_PATH.search(file.path))

    def is_test(self, symbol: Symbol) -> bool:
        """Whether a definition outside the test files is a test. What it holds is then one too."""
        return symbol.has("test")

    def import_targets(self, file: File, imported: Import) -> Iterable[File | str]:
        """The files, or the outside module, that an import's IMPORTS edges go to."""
        expr = file.exprs[imported.target]
        value = self.value(file, imported.target)
        if expr.op == Op.IMPORTED and not isinstance(value, Namespace):
            value = self.value(file, expr.parts[0])
        return self.homes(value)

    def package_name(self, external: str) -> str:
        """The package that an outside name belongs to."""
        return external.partition(self.separator)[0]

    def base_edges(self, symbol: Symbol) -> Iterator[tuple[str, Symbol | str]]:
        """The INHERITS_FROM and IMPLEMENTS edges of a class."""
        for label, part, base in self.declared_bases(symbol):
            for value in options(self.type_at(part.file, base)):
                if isinstance(value, Instance) and value.of is not symbol:
                    yield label, value.of

    def overridden(self, method: Symbol) -> Iterator[Symbol]:
        """The methods that a method replaces or implements: the nearest along each base of its class."""
        if method.owner is None or method.definition.kind == "constructor":
            return
        for base in self.bases(method.owner):
            for ancestor in self.ancestors(base):
                found = [other for other in self.methods(ancestor.of, method.name) if self.overrides(method, other)]
                if found:
                    yield from found
                    break

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        """Whether a method replaces an ancestor's method of the same name."""
        return method is not other

    def link_more(self, graph: GraphBuilder, file: File) -> None:
        """Adds a file's edges that only this language has."""

    def summarise(self, file: File) -> Summary | None:
        """How values move through a linked file, for a language whose parameters need no declared type."""
        return None

    def contribute(self, file: File) -> bytes:
        """What `finish` needs of a linked file."""
        return b""

    def finish(self, graph: GraphBuilder, contributions: Mapping[str, bytes]) -> None:
        """Adds the edges that take all of the language's files to find. An update skips it if given the same."""

    def files_built_with(self, file: File) -> Iterable[File]:
        """The files that end up in one program with this one. A framework that reads them must `watch` them."""
        return self.files.values()

    # Helpers.

    @final
    def locate_named(self, file: File, module: str) -> Value | None:
        """A module that the file being linked names in a string."""
        self.sought.add(Specifier(module))
        return self.locate(file, Expr(Op.IMPORT, module))

    @final
    def watch(self, word: str) -> None:
        """Has the current file linked again with any that spells this word. An empty one stands for every file."""
        self.watched.add(word)

    @final
    def files_that_may_spell(self, file: File, word: str) -> list[File]:
        """Of those that are built with this one, which is linked again with any that does. The rest stay unread."""
        self.watch(word)
        mark = fingerprint(word)
        return [each for each in self.files_built_with(file) if mark in self.vocabularies.get(each.path, mark)]

    @final
    def manifest_mentions(self, path: str, word: str) -> bool:
        """The current file is linked again if the answer changes."""
        self.mentions.add((path, word))
        return word in self.manifests[path]

    @final
    def result_expressions(self, function: Symbol) -> tuple[int, ...]:
        """What a function yields or returns, for a caller that needs more than its value."""
        self.reached.add(function.id)
        return function.definition.yields or function.definition.returns

    @final
    @staticmethod
    def homes(value: Value | None) -> Sequence[File | str]:
        if isinstance(value, Namespace):
            return value.files
        if isinstance(value, Type) and isinstance(value.instance, Instance):
            of = value.instance.of
            return [of if isinstance(of, str) else of.file]
        return [value.name] if isinstance(value, External) else []

    @final
    def methods(self, of: Symbol | str, name: str) -> list[Symbol]:
        """A type's own methods of that name."""
        if not any(name in scope.names for scope in self.member_scopes(of)):
            return []
        found = self.own_member(of, name, Role.CALLEE)
        symbols = found.value.symbols if found and isinstance(found.value, Functions) else ()
        return [symbol for symbol in symbols if symbol.is_node and symbol.name == name]

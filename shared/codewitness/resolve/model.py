"""A file's facts with their indices turned into objects, and room for what the resolver learns about them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from codewitness.graph.facts import (
    CLASS_KINDS,
    FUNCTION_KINDS,
    VARIABLE_KINDS,
    Binding,
    Definition,
    FileFacts,
    Head,
    Op,
    ScopeKind,
    decode,
    decode_head,
)

if TYPE_CHECKING:
    from codewitness.resolve.memo import Unsettled
    from codewitness.resolve.policy import Policy
    from codewitness.resolve.values import Meaning, Site

_LABELS = (
    dict.fromkeys(CLASS_KINDS, "Class")
    | dict.fromkeys(FUNCTION_KINDS, "Function")
    | dict.fromkeys(VARIABLE_KINDS, "Variable")
)


class Specifier(NamedTuple):
    """The text and role of an IMPORT expression."""

    text: str
    role: int = 0


class Outline(NamedTuple):
    """The little of a file that decides the project's layout. An update has it without reading the file."""

    modules: tuple[Specifier, ...] = ()
    package: str = ""
    notes: tuple[str, ...] = ()
    """Whatever else decides the file's place in the project."""
    names: tuple[str, ...] = ()
    """Those by which it may mean a file that it does not import."""
    declared: tuple[str, ...] = ()
    """Those by which others may come upon it, where its path does not tell."""
    details: bytes = b""
    """Whatever has a form of the language's own, encoded."""


def specifiers_in(head: Head) -> tuple[Specifier, ...]:
    return tuple(map(Specifier._make, head.modules))


class Reader(NamedTuple):
    """Each call decodes a file's facts anew."""

    whole: Callable[[], FileFacts]
    head: Callable[[], Head]

    @classmethod
    def of(cls, encoded: Callable[[], bytes]) -> Reader:
        return cls(lambda: decode(encoded()), lambda: decode_head(encoded()))


class Scope:
    __slots__ = ("file", "holder", "kind", "names", "parent", "symbol", "wildcards")

    def __init__(self, file: File, kind: int, parent: Scope | None, symbol: Symbol | None) -> None:
        self.file = file
        self.kind = kind
        self.parent = parent
        self.symbol = symbol
        self.names: dict[str, list[Binding]] = {}
        self.wildcards: tuple[int, ...] = ()
        """Indices into the file's imports."""
        self.holder: Symbol | None = self.find_holder()
        """The innermost definition with a node: the caller of the calls made here. None is the module."""

    def find_holder(self) -> Symbol | None:
        if self.symbol and self.symbol.is_node:
            return self.symbol
        return self.parent.holder if self.parent else None


def scopes_around(scope: Scope | None) -> Iterator[Scope]:
    while scope is not None:
        yield scope
        scope = scope.parent


class Symbol:
    """A definition."""

    __slots__ = (
        "attached", "definition", "file", "id", "is_node", "label", "name", "nested_name",  "owner",
    )  # fmt: skip

    def __init__(self, file: File, definition: Definition) -> None:
        self.file = file
        self.definition = definition
        self.name = definition.name
        self.label = _LABELS.get(definition.kind, "")
        self.is_node = bool(self.label and self.name) and "overload" not in definition.modifiers
        self.id = ""
        self.nested_name = ""
        """Its name after those of the definitions around it."""
        self.owner: Symbol | None = None
        """The class that it is a member of."""
        self.attached: tuple[Scope, ...] = ()
        """Scopes of members that are declared apart from this class."""

    @property
    def scope(self) -> Scope:
        """Where it is declared."""
        return self.file.scopes[self.definition.scope]

    @property
    def body(self) -> Scope | None:
        return self.file.scopes[self.definition.body] if self.definition.body else None

    def enclosing(self) -> Symbol | None:
        """The definition in whose text it stands."""
        scope: Scope | None = self.file.scopes[self.definition.scope]
        while scope is not None and scope.symbol is None:
            scope = scope.parent
        return scope.symbol if scope else None

    def nesting(self) -> list[str]:
        """The names of the definitions that it belongs to, from the outermost to its own."""
        chain: list[Symbol] = []
        current: Symbol | None = self
        while current is not None and current not in chain:
            chain.append(current)
            current = current.owner or current.enclosing()
        return [each.name for each in reversed(chain) if each.name]

    def has(self, modifier: str) -> bool:
        return modifier in self.definition.modifiers

    def __repr__(self) -> str:
        return f"<{self.definition.kind} {self.name} at {self.file.path}:{self.definition.start_line}>"


class File:
    def __init__(self, path: str, reader: Reader, language: str, policy: Policy) -> None:
        self._reader = reader
        self.path = path
        self.folder, _, self.basename = path.rpartition("/")
        self.stem = self.basename.rpartition(".")[0] or self.basename
        self.id = f"Module:{path}"
        self.language = language
        self.policy = policy

    @cached_property
    def outline(self) -> Outline:
        return self.policy.outline(self)

    def peek(self) -> FileFacts:
        """Gives the facts without keeping them, or reading anything else."""
        return self.facts if type(self) is File else self._reader.whole()

    def peek_at_head(self) -> Head:
        return self.facts if type(self) is File else self._reader.head()

    def _read(self, facts: FileFacts) -> None:
        self._read_expressions(facts)
        self.symbols = [Symbol(self, definition) for definition in facts.definitions]
        self.scopes: list[Scope] = []
        self._build_scopes()
        self.scope = self.scopes[0]

    def _read_expressions(self, facts: FileFacts) -> None:
        self.facts = facts
        self.exprs = facts.exprs
        self.meanings: list[Meaning | Unsettled | None] = [None] * len(facts.exprs)
        self.sites: dict[int, Site] = {}
        """What each call is bound to, by the index of its expression. Complete only while the file is linked."""

    def shelve(self) -> None:
        """Frees the expressions and their meanings, which are most of a file's memory."""
        del self.facts, self.exprs, self.meanings, self.sites
        self.__class__ = _ShelvedFile

    def _build_scopes(self) -> None:
        scopes = self.scopes
        for scope in self.facts.scopes:
            symbol = self.symbols[scope.definition] if scope.definition >= 0 else None
            scopes.append(Scope(self, scope.kind, scopes[scope.parent] if scopes else None, symbol))
        for binding in self.facts.bindings:
            scopes[binding.scope].names.setdefault(binding.name, []).append(binding)
        for index, imported in enumerate(self.facts.imports):
            if imported.wildcard:
                scopes[self.exprs[imported.target].scope].wildcards += (index,)
        for symbol in self.symbols:
            home = scopes[symbol.definition.scope]
            if home.kind == ScopeKind.CLASS:
                symbol.owner = home.symbol

    def name_symbols(self) -> None:
        """Gives each definition its id: label, path, nesting and name, with an ordinal from the second namesake on."""
        seen: dict[str, int] = {}
        for symbol in self.symbols:
            self._name(symbol, seen)

    def _name(self, symbol: Symbol, seen: dict[str, int]) -> None:
        is_outermost = symbol.definition.scope == 0 and symbol.owner is None
        symbol.nested_name = symbol.name if is_outermost else self.policy.separator.join(symbol.nesting())
        symbol.id = ""
        if symbol.is_node:
            plain = f"{symbol.label}:{self.path}:{symbol.nested_name}"
            count = seen[plain] = seen.get(plain, 0) + 1
            symbol.id = plain if count == 1 else f"{plain}#{count}"

    @contextmanager
    def naming(self, names: Mapping[Symbol, str]) -> Iterator[None]:
        """Makes nodes of unnamed functions for a while. Other files see the same whether or not this one was linked."""
        self._rename(names)
        yield
        self._rename(dict.fromkeys(names, ""))

    def _rename(self, names: Mapping[Symbol, str]) -> None:
        if not names:
            return
        seen: dict[str, int] = {}
        for symbol in filter(names.__contains__, self.symbols):
            symbol.name, symbol.is_node = names[symbol], bool(names[symbol])
            self._name(symbol, seen)
        for scope in self.scopes:
            scope.holder = scope.find_holder()

    def scope_of(self, index: int) -> Scope:
        return self.scopes[self.exprs[index].scope]

    def caller_id(self, index: int) -> str:
        """The id of the node that holds an expression."""
        holder = self.scopes[self.exprs[index].scope].holder
        return holder.id if holder else self.id

    def dotted(self, index: int) -> str:
        """An expression as a dotted name, without arguments: `app.task` for `app.task(bind=True)`."""
        names = []
        expr = self.exprs[index]
        while expr.op in (Op.ATTRIBUTE, Op.CALL, Op.NEW, Op.APPLY, Op.SUBSCRIPT):
            if expr.op == Op.ATTRIBUTE:
                names.append(expr.text)
            expr = self.exprs[expr.parts[0]]
        if expr.op == Op.NAME:
            names.append(expr.text)
        return ".".join(reversed(names))

    def __repr__(self) -> str:
        return f"<file {self.path}>"


class UnreadFile(File):
    """Becomes a File when more than its path is asked for. An update reads few of a project's files."""

    def __getattr__(self, name: str) -> Any:
        # Keeping this method would slow every other attribute down.
        self.__class__ = File  # type: ignore[assignment]
        self._read(self._reader.whole())
        self.policy.admit(self)
        return getattr(self, name)


class _ShelvedFile(File):
    """Keeps its symbols and scopes, which others may hold, and becomes a File when an expression is asked for."""

    def __getattr__(self, name: str) -> Any:
        self.__class__ = File  # type: ignore[assignment]
        self._read_expressions(self._reader.whole())
        return getattr(self, name)

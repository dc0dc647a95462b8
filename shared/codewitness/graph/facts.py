"""What one file says, with no path and no knowledge of any other file: the extractors' output, the resolver's input.

The tables refer to each other by index. Expression 0 stands for "none", and a definition index of -1 likewise.
An expression comes after its parts, so its index also serves as a position in the file.
"""

from __future__ import annotations

from functools import cached_property
from typing import Final

import msgspec

END: Final = 2**31 - 1
"""A position after every expression."""


class Op:
    """The forms of an expression, each with its `text` and `parts`. Plain integers, since an enum is slow to read."""

    UNKNOWN: Final = 0
    NAME: Final = 1  # name
    ATTRIBUTE: Final = 2  # name; receiver
    CALL: Final = 3  # callee, *arguments
    NEW: Final = 4  # type, *arguments
    KEYWORD: Final = 5  # name; value: a named argument
    SPREAD: Final = 6  # "**" if they are named; value: any number of arguments
    SELF: Final = 7
    SUPER: Final = 8
    SUBSCRIPT: Final = 9  # container, *keys
    ELEMENT: Final = 10  # iterable: what a loop over it yields
    ITEM: Final = 11  # position in digits; tuple: one part of a destructured value
    AWAIT: Final = 12  # value
    STRING: Final = 13  # content
    TEMPLATE: Final = 14  # *strings and interpolated values
    LITERAL: Final = 15  # name of a built-in type: a number, a boolean. A boolean's part is the STRING true or false
    COLLECTION: Final = 16  # name of a built-in type; *items. The items of a "tuple" keep their places
    MAPPING: Final = 17  # name of a built-in type; key, value, key, value...
    EITHER: Final = 18  # *alternatives: a conditional value or a union type
    CAST: Final = 19  # type: some value of it
    BINARY: Final = 20  # operator; left, right
    DEFINITION: Final = 21  # the index of a definition: a lambda, an anonymous class
    PARAMETER: Final = 22  # the index of a definition, the place of the parameter
    IMPORT: Final = 23  # module as written
    IMPORTED: Final = 24  # name; module: a member that an import takes
    BUILTIN: Final = 25  # name of a type that has syntax instead of a name, such as an array
    APPLY: Final = 26  # generic type or function, *type arguments
    FUNCTION_TYPE: Final = 27  # result type, *parameter types
    TYPE_OF: Final = 28  # value
    NARROWED: Final = 29  # value, what a type test has shown it to be
    SPECIAL: Final = 30  # whatever the language's policy makes of it


NAMING_OPS: Final = frozenset({Op.NAME, Op.ATTRIBUTE})
CALLING_OPS: Final = frozenset({Op.CALL, Op.NEW})


class Role:
    """How a name is used. Many languages let a type, a field and a method share one."""

    VALUE: Final = 0
    CALLEE: Final = 1
    TYPE: Final = 2


class ScopeKind:
    MODULE: Final = 0
    CLASS: Final = 1
    FUNCTION: Final = 2
    BLOCK: Final = 3


CLASS_KINDS: Final = frozenset({"class", "interface", "struct", "enum", "trait", "alias"})
FUNCTION_KINDS: Final = frozenset({"function", "method", "constructor"})
VARIABLE_KINDS: Final = frozenset({"constant", "variable", "field"})


class Expr(msgspec.Struct, array_like=True, gc=False):
    op: int
    text: str = ""
    parts: tuple[int, ...] = ()
    scope: int = 0
    line: int = 0
    role: int = Role.VALUE


class Scope(msgspec.Struct, array_like=True, gc=False):
    kind: int
    parent: int
    definition: int
    """The definition that it belongs to. A plain block has none."""


class Parameter(msgspec.Struct, array_like=True, gc=False):
    name: str
    type: int = 0
    default: int = 0
    optional: bool = False
    variadic: str = ""
    """`*` takes the remaining arguments and `**` the remaining keywords. `type` is then that of each one."""


class Definition(msgspec.Struct, array_like=True, gc=False):
    """A class, function or variable. It becomes a node if it has a name, a kind of the schema and no `overload`.

    Other kinds are `namespace`, `type_parameter`, and `extension`: a block of members for the type `receiver`.
    """

    kind: str
    name: str
    scope: int
    start_line: int
    end_line: int
    body: int = 0
    """Its own scope, or 0."""
    is_public: bool = True
    modifiers: tuple[str, ...] = ()
    """The resolver reads `static`, `async`, `property` (a getter), `test`, and `overload` (a signature whose
    implementation is another definition). A language may add its own."""
    type: int = 0
    """A function's declared result, an alias's target, a type parameter's bound."""
    type_parameters: tuple[str, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    bases: tuple[int, ...] = ()
    interfaces: tuple[int, ...] = ()
    receiver: int = 0
    """The type whose member it is, where that is declared elsewhere."""
    returns: tuple[int, ...] = ()
    yields: tuple[int, ...] = ()
    context: int = 0
    """What gives a lambda's parameters their types: the call that it is passed to, or a type. A class's metaclass."""
    decorators: tuple[int, ...] = ()
    docstring: str = ""
    signature: str = ""
    return_type: str = ""
    complexity: int = 1


class Binding(msgspec.Struct, array_like=True, gc=False):
    """One place that gives a name a meaning."""

    scope: int
    name: str
    position: int
    """Expressions from this index on come after it."""
    value: int = 0
    type: int = 0
    definition: int = -1
    until: int = END
    """The end of the branch that holds it: up to here it has certainly run."""
    reach: int = END
    """From here on it has no effect, as when its branch returns."""
    narrows: bool = False
    """A type test and no assignment."""
    exported: bool = False
    """An import that other files may take from this one."""


class Import(msgspec.Struct, array_like=True, gc=False):
    target: int
    """An IMPORT or IMPORTED expression, which also gives the scope and the line."""
    wildcard: bool = False
    exported: bool = False
    deferred: bool = False
    """It does not run when the file is loaded: it is in a function, or for the type checker alone."""


class Damage(msgspec.Struct, array_like=True):
    """What syntax errors may have hidden."""

    line: int
    names: dict[str, int]
    """The words that no fact accounts for, each with its first line."""


class Head(msgspec.Struct, array_like=True):
    """The start of a file's facts, which can be decoded without the rest."""

    dialect: str = ""
    package: str = ""
    """The package or namespace that the file declares."""
    notes: dict[str, list[str]] = {}
    """Anything else that the language's policy needs."""
    modules: tuple[tuple[str, int], ...] = ()
    """The distinct texts and roles of the IMPORT expressions. An extractor need not fill it in."""


class FileFacts(Head, dict=True):
    """The cached properties spare each reader its own pass over the expressions. An extractor must not use them."""

    lines: int = 0
    has_errors: bool = False
    damage: Damage | None = None
    docstring: str = ""
    exprs: list[Expr] = []
    scopes: list[Scope] = []
    definitions: list[Definition] = []
    bindings: list[Binding] = []
    imports: list[Import] = []
    written: list[int] = []
    """The attributes and subscripts that are assigned or deleted, and so not read."""
    assignments: list[tuple[int, int]] = []
    """The target and the value, where assigning makes no binding: `=` in Go and Java or to an item, and `+=`."""
    raised: list[int] = []
    """What is thrown, or returned as an error."""
    caught: list[int] = []
    """The types of exception or error that are handled."""

    @cached_property
    def by_op(self) -> list[list[int]]:
        """The indices of the expressions of each form."""
        found: list[list[int]] = [[] for _ in range(Op.SPECIAL + 1)]
        for index, expr in enumerate(self.exprs):
            found[expr.op].append(index)
        return found

    @cached_property
    def calls_by_name(self) -> dict[str, list[int]]:
        """The indices of the CALL and NEW expressions, by `callee_name`."""
        found: dict[str, list[int]] = {}
        for index in self.by_op[Op.CALL] + self.by_op[Op.NEW]:
            found.setdefault(self.callee_name(index), []).append(index)
        return found

    @cached_property
    def words(self) -> frozenset[str]:
        """The texts of all expressions but strings: names, members, keywords and imported modules."""
        return frozenset([expr.text for expr in self.exprs if expr.op != Op.STRING])

    def callee_name(self, index: int) -> str:
        """The last name of what a call calls, if it has one."""
        exprs = self.exprs
        callee = exprs[exprs[index].parts[0]]
        if callee.op == Op.APPLY:
            callee = exprs[callee.parts[0]]
        return callee.text if callee.op in NAMING_OPS else ""

    def definitions_in(self, index: int) -> list[int]:
        """The lambdas and anonymous classes that an argument or value may be."""
        expr = self.exprs[index]
        if expr.op == Op.DEFINITION:
            return [expr.parts[0]]
        if expr.op == Op.KEYWORD or expr.op == Op.EITHER:
            return [found for part in expr.parts for found in self.definitions_in(part)]
        return self.definitions_in(expr.parts[0]) if expr.op == Op.CAST else []


_ENCODER = msgspec.msgpack.Encoder()
_DECODER = msgspec.msgpack.Decoder(FileFacts)
_HEAD_DECODER = msgspec.msgpack.Decoder(Head)


def encode(facts: FileFacts) -> bytes:
    return _ENCODER.encode(facts)


def decode(data: bytes) -> FileFacts:
    return _DECODER.decode(data)


def decode_head(data: bytes) -> Head:
    return _HEAD_DECODER.decode(data)

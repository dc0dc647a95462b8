"""The base of every extractor: walks a syntax tree and collects facts."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, ClassVar

from tree_sitter import Node

from codewitness.graph.facts import (
    END,
    NAMING_OPS,
    Binding,
    Definition,
    Expr,
    FileFacts,
    Import,
    Op,
    Parameter,
    Role,
    Scope,
    ScopeKind,
)

MAX_TEXT = 4000
"""Docstrings are cut to this many characters."""
MAX_SIGNATURE = 1000
MAX_STRING = 8000
"""Long enough for the SQL that a string may hold."""
MAX_NAME = 300
_MAX_RETURNS = 8
_HOLDS_LAMBDA = frozenset({Op.DEFINITION, Op.KEYWORD, Op.EITHER, Op.CAST})
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+!?|//[/!]?|\*(?!/)|#+|--+) ?|[ \t]*\*+/[ \t]*$", re.MULTILINE)


class FactsBuilder:
    """A language supplies a method `on_<node type>` for each node that says something, and may set `branches` and
    override `visit_file`. All else here is a helper for those methods.

    `visit` calls a node's method, which gives the index of its expression or 0. A node with no method has its children
    visited.
    """

    branches: ClassVar[frozenset[str]] = frozenset()
    """Node types with no method that add one to the complexity. A method calls `count_branch` itself."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.facts = FileFacts(exprs=[Expr(Op.UNKNOWN)], scopes=[Scope(ScopeKind.MODULE, 0, -1)])
        self.exprs = self.facts.exprs
        self.definitions = self.facts.definitions
        self.scope = 0
        self._methods = self._methods_by_node_type()
        self._constants: dict[tuple[int, str], int] = {}

    @classmethod
    @cache
    def _methods_by_node_type(cls) -> dict[str, Callable[[Any, Node], int | None]]:
        return {name[3:]: getattr(cls, name) for name in dir(cls) if name.startswith("on_")}

    @classmethod
    def extract(cls, root: Node, source: bytes) -> FileFacts:
        builder = cls(source)
        builder.visit_file(root)
        return builder.facts

    def visit_file(self, root: Node) -> None:
        self.visit_children(root)

    def visit(self, node: Node | None) -> int:
        if node is None:
            return 0
        kind = node.type
        method = self._methods.get(kind)
        if method is not None:
            return method(self, node) or 0
        if kind in self.branches:
            self.count_branch()
        for child in node.named_children:
            self.visit(child)
        return 0

    def visit_children(self, node: Node | None) -> list[int]:
        """The expressions of a node's named children, comments aside."""
        if node is None:
            return []
        # `visit` is written out here and below, since most nodes are reached through these two.
        found, methods = [], self._methods
        for child in node.named_children:
            if not child.is_extra or child.is_error:
                method = methods.get(child.type)
                found.append((method(self, child) or 0) if method else self.visit(child))
        return found

    def visit_field(self, node: Node, field: str) -> int:
        if (child := node.child_by_field_name(field)) is None:
            return 0
        method = self._methods.get(child.type)
        return (method(self, child) or 0) if method else self.visit(child)

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace") if node else ""

    def one_line(self, start_byte: int, end_byte: int) -> str:
        """A stretch of source with its white space folded, for a signature or a type."""
        text = self.source[start_byte : min(end_byte, start_byte + 4 * MAX_SIGNATURE)].decode(errors="ignore")
        return " ".join(text.split())[:MAX_SIGNATURE]

    def comment_before(self, node: Node) -> str:
        """The comments that end directly above a node, without their marks."""
        found: list[str] = []
        row, previous = node.start_point[0], node.prev_sibling
        while previous is not None and "comment" in previous.type and previous.end_point[0] >= row - 1:
            row, before = previous.start_point[0], previous.prev_sibling
            if before is not None and before.end_point[0] == row and before.end_point[1]:
                break
            found.append(self.text(previous).rstrip("\n"))
            previous = before
        return self.uncommented("\n".join(reversed(found)))

    @staticmethod
    def uncommented(comment: str) -> str:
        return _COMMENT_MARKS.sub("", comment[: 2 * MAX_TEXT]).strip()[:MAX_TEXT]

    def add(self, op: int, node: Node, text: str = "", parts: tuple[int, ...] = (), role: int = Role.VALUE) -> int:
        """Adds an expression, on the line where the node starts."""
        exprs = self.exprs
        exprs.append(Expr(op, text, parts, self.scope, node.start_point[0] + 1, role))
        return len(exprs) - 1

    def constant(self, op: int, text: str) -> int:
        """A STRING, LITERAL or BUILTIN. It has no place in the file, so equal ones are kept once."""
        key = op, text[:MAX_STRING]
        index = self._constants.get(key)
        if index is None:
            index = self._constants[key] = len(self.exprs)
            self.exprs.append(Expr(*key))
        return index

    def boolean(self, type_name: str, node: Node) -> int:
        spelling = self.constant(Op.STRING, self.text(node).lower())
        self.exprs.append(Expr(Op.LITERAL, type_name, (spelling,)))
        return len(self.exprs) - 1

    def name(self, node: Node, role: int = Role.VALUE) -> int:
        exprs, text = self.exprs, self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")
        exprs.append(Expr(Op.NAME, text, (), self.scope, node.start_point[0] + 1, role))
        return len(exprs) - 1

    def attribute(self, receiver: int, name: Node | None, role: int = Role.VALUE) -> int:
        if name is None:
            return 0
        exprs, text = self.exprs, self.source[name.start_byte : name.end_byte].decode("utf-8", "replace")
        exprs.append(Expr(Op.ATTRIBUTE, text, (receiver,), self.scope, name.start_point[0] + 1, role))
        return len(exprs) - 1

    def call(self, node: Node, callee: int, arguments: Iterable[int], op: int = Op.CALL) -> int:
        """Adds a CALL or NEW on the line of the callee's name, and tells the lambdas among its arguments of it."""
        exprs = self.exprs
        parts, named = (callee, *arguments), exprs[callee]
        if named.op == Op.APPLY:
            named = exprs[named.parts[0]]
        is_named = named.op in NAMING_OPS
        if is_named and named.role == Role.VALUE:
            named.role = Role.CALLEE
        index = len(exprs)
        exprs.append(Expr(op, "", parts, self.scope, named.line if is_named else node.start_point[0] + 1))
        for argument in parts[1:]:
            if exprs[argument].op in _HOLDS_LAMBDA:
                self.expect(argument, index)
        return index

    def binary(self, node: Node, boolean: str) -> int:
        """An operation with C's operators, in a language whose comparisons all give the type `boolean`."""
        parts = self.visit_field(node, "left"), self.visit_field(node, "right")
        operator = self.text(node.child_by_field_name("operator"))
        if operator in ("&&", "||"):
            self.count_branch()
        if operator in _COMPARISONS:
            return self.constant(Op.LITERAL, boolean)
        return self.add(Op.BINARY, node, operator, parts)

    def expect(self, value: int, context: int) -> None:
        """Tells a lambda the type that is asked of it, or the call that it is passed to."""
        if context and self.exprs[value].op in _HOLDS_LAMBDA:
            for definition in self.facts.definitions_in(value):
                self.definitions[definition].context = context

    def bind(self, name: str, value: int = 0, type: int = 0, definition: int = -1, scope: int | None = None) -> Binding:
        """Binds a name from here on. Visit the value first, so that it does not see the name."""
        binding = Binding(self.scope if scope is None else scope, name, len(self.exprs), value, type, definition)
        self.facts.bindings.append(binding)
        self.expect(value, type)
        return binding

    def define(self, kind: str, name: str, node: Node, *, bind: bool = True, **fields: Any) -> int:
        """Adds a definition that spans the node, binds its name if it has one, and gives its index."""
        (first, _), (last, column) = node.start_point, node.end_point
        last_line = max(first + 1, last + bool(column))
        self.definitions.append(Definition(kind, name[:MAX_NAME], self.scope, first + 1, last_line, **fields))
        index = len(self.definitions) - 1
        if bind and name:
            self.bind(name, definition=index)
        return index

    def define_variable(self, kind: str, name: str, node: Node, value: int = 0, type: int = 0, **fields: Any) -> int:
        index = self.define(kind, name, node, bind=False, **fields)
        self.bind(name, value, type, index)
        return index

    def enter(self, kind: int, definition: int = -1) -> int:
        """Opens a scope, as the body of a definition if one is given."""
        self.facts.scopes.append(Scope(kind, self.scope, definition))
        self.scope = len(self.facts.scopes) - 1
        if definition >= 0:
            self.definitions[definition].body = self.scope
        return self.scope

    def leave(self) -> None:
        self.scope = self.facts.scopes[self.scope].parent

    @property
    def scope_kind(self) -> int:
        return self.facts.scopes[self.scope].kind

    def function(self) -> Definition | None:
        """The innermost function or lambda around the current scope."""
        scope = self.facts.scopes[self.scope]
        while scope.kind == ScopeKind.BLOCK:
            scope = self.facts.scopes[scope.parent]
        return self.definitions[scope.definition] if scope.kind == ScopeKind.FUNCTION else None

    def add_type_parameter(self, definition: int, name: str, node: Node) -> Definition:
        """Within the definition's scope. Set the bound, as `type` of the result, afterwards: it may name itself."""
        self.definitions[definition].type_parameters += (name,)
        return self.definitions[self.define("type_parameter", name, node)]

    def add_parameter(self, definition: int, parameter: Parameter, node: Node, *, bind: bool = True) -> int:
        """Within the function's scope. Gives the expression for its value, from which a pattern can be bound."""
        function = self.definitions[definition]
        value = self.add(Op.PARAMETER, node, "", (definition, len(function.parameters)))
        function.parameters += (parameter,)
        if bind:
            self.bind(parameter.name, value)
        return value

    def add_return(self, value: int) -> None:
        function = self.function()
        if function is not None and value:
            self.expect(value, function.type)
            if len(function.returns) < _MAX_RETURNS and value not in function.returns:
                function.returns += (value,)

    def add_import(self, node: Node, module: str, member: str = "", *, wildcard: bool = False) -> int:
        """Records an import of a module or of a member of it. Gives the expression to bind a name to."""
        target = self.add(Op.IMPORT, node, module)
        if member:
            target = self.add(Op.IMPORTED, node, member, (target,))
        self.facts.imports.append(Import(target, wildcard, deferred=self.function() is not None))
        return target

    def defer_imports(self, first: int) -> None:
        """Marks the imports made since `len(facts.imports)` was `first` as not running when the file is loaded."""
        for imported in self.facts.imports[first:]:
            imported.deferred = True

    def keep_lone_overloads(self) -> None:
        """Where no implementation follows, as in an interface, the first `overload` stands for the function."""
        keys = [(each.scope, each.name, "static" in each.modifiers) for each in self.definitions]
        real = {key for key, each in zip(keys, self.definitions, strict=True) if "overload" not in each.modifiers}
        for key, stub in zip(keys, self.definitions, strict=True):
            if key not in real:
                real.add(key)
                stub.modifiers = tuple("signature" if each == "overload" else each for each in stub.modifiers)

    def count_branch(self) -> None:
        """Adds one to the cyclomatic complexity of the named function around the current scope."""
        scope = self.facts.scopes[self.scope]
        while scope.kind != ScopeKind.MODULE:
            if scope.definition >= 0 and (definition := self.definitions[scope.definition]).name:
                definition.complexity += 1
                return
            scope = self.facts.scopes[scope.parent]

    def end_branch(self, first_binding: int, *, exits: bool = False) -> None:
        """Marks the bindings made since `len(facts.bindings)` was `first_binding` as made in a branch that ends here.

        Type tests end with the branch, and so does everything in one that returns or throws.
        """
        position = len(self.exprs)
        for binding in self.facts.bindings[first_binding:]:
            if binding.until == END:
                binding.until = position
            if binding.reach == END and (exits or binding.narrows):
                binding.reach = position

"""Callees, types and values, read from their text: a dotted name looks much the same in every language."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from tree_sitter import Node

from codewitness.graph.facts import Binding, Op, Role
from codewitness.languages.builder import FactsBuilder
from codewitness.languages.shallow.marks import Mark
from codewitness.languages.shallow.syntax import Syntax

ROOT: Final = "::"
"""The name of the outermost namespace."""
UNLABELLED: Final = "_"
_LONGEST = 400
_SEPARATOR = re.compile(r"\s*+(?:(?:[?&]|!!?)?\.|\??->|::?|\\)\s*+")
_NAME = re.compile(r"[$~@]?[^\W\d][\w$]*[?!=]?|operator\W+")
_LINE_COMMENT = re.compile(r"(?<!\S)(?://|# |-- )[^\n]*\n")
_LAST_NAME = re.compile(r"(?<![\w$])[^\W\d][\w$]*+[?!]?$")
_PREFIXES = re.compile(r"^(?:(?:try[?!]?|await|new|const|typename|struct|union|enum|class|some|any|inout)\s+|[!&-])+")
_ASSIGNS = re.compile(rb"[^=]*+=\s*+(?:(?:try[?!]?|await)\s+)*+")
_PLAIN_STRING = re.compile(rb"""(["'])([\w .*=?,()-]*)\1""")
_ARGUMENT_LISTS = frozenset({"arguments", "argument_list", "argument_part", "value_arguments", "call_suffix"})
_OUTER_LISTS = frozenset({"selector", "constructor_suffix", "initializer_list"})


class Awaited(NamedTuple):
    """A variable whose value is still to be read."""

    start: int
    binding: Binding


class ShallowExpressions(FactsBuilder):
    def __init__(self, source: bytes, syntax: Syntax) -> None:
        super().__init__(source)
        self.syntax = syntax
        self._chains: dict[int, tuple[int, int]] = {}
        """By the byte where it starts, the end and the expression of the longest call so far."""
        self._chain_starts: dict[int, int] = {}
        self._awaited: dict[int, Awaited] = {}
        self.expressions_read: dict[int, int] = {}
        """Those of calls and blocks, by the id of the node."""

    def between(self, start: int, end: int) -> str:
        return self.source[max(start, end - _LONGEST) : end].decode(errors="ignore").strip()

    def plain(self, text: str) -> str:
        """Without type arguments, and with dots for all separators."""
        text = _SEPARATOR.sub(".", text.replace("`", ""))
        for _ in range(4):
            text = self.syntax.type_arguments.sub("", text)
        return text.strip()

    def steps(self, text: str) -> list[str]:
        """The names in a dotted name. Empty for any other text."""
        text = _PREFIXES.sub("", text)
        root, names = [], self.plain(text).split(".")
        if text.startswith(("::", "\\")):
            root, names = [ROOT], names[1:]
        return root + names if all(map(_NAME.fullmatch, names)) else []

    def dotted(self, node: Node, names: Sequence[str], role: int = Role.VALUE, receiver: int | None = None) -> int:
        found = receiver
        for name in names:
            if found is not None:
                found = self.add(Op.ATTRIBUTE, node, name, (found,), role)
            elif name in self.syntax.self_words:
                found = self.add(Op.SELF, node)
                found = self.add(Op.TYPE_OF, node, "", (found,)) if role == Role.TYPE else found
            else:
                found = self.add(Op.SUPER if name == self.syntax.super_word else Op.NAME, node, name, (), role)
        return found or 0

    def type_named(self, node: Node | None) -> int:
        if node is None or node.end_byte - node.start_byte > _LONGEST or self.text(node) in ("auto", "var"):
            return 0
        return self.dotted(node, self.steps(self.text(node).strip("?!*& ")), Role.TYPE)

    def read_call(self, mark: Mark) -> None:
        node, listed, method = mark.node, mark.get("arguments"), mark.get("method")
        start, place = self._start_of(node), method or listed or node
        arguments = list(self.arguments(listed)) if listed else []
        if (block := mark.get("block_argument")) is not None:
            arguments.append(self.expressions_read.get(block.id, 0))
        if mark.kind == "new":
            made = self.type_named(mark.get("type"))
            found = made and self.call(node, made, arguments, Op.NEW)
        elif listed is not None and method is None and self.source.startswith(b"[", listed.start_byte):
            self.read_lookup(listed)
            return
        else:
            found = self._call(place, start, method.end_byte if method else place.start_byte, arguments)
        self.expressions_read[node.id] = found
        self.give(start, node.end_byte, found)
        while (around := node.parent) is not None and around.type == "parenthesized_expression":
            self.give(around.start_byte, around.end_byte, found)
            node = around

    def read_lookup(self, brackets: Node) -> None:
        """A subscript with a string, such as `environment["HOME"]`. Only the last name before it is kept."""
        key = self._plain_string(brackets.start_byte + 1, brackets.end_byte - 1)
        if key and (name := _LAST_NAME.search(self.between(0, brackets.start_byte))):
            self.add(Op.SUBSCRIPT, brackets, "", (self.add(Op.ATTRIBUTE, brackets, name[0], (0,)), key))

    def _plain_string(self, start: int, end: int) -> int:
        found = _PLAIN_STRING.fullmatch(self.source, start, end)
        return self.constant(Op.STRING, found[2].decode()) if found else 0

    def _start_of(self, node: Node) -> int:
        while node.type in self.syntax.suffixes and (before := node.prev_named_sibling) is not None:
            if before.end_byte in self._chain_starts:
                return self._chain_starts[before.end_byte]
            node = before
        return node.start_byte

    def _call(self, place: Node, start: int, end: int, arguments: list[int]) -> int:
        after, receiver = self._chains.get(start, (start, None))
        text = _LINE_COMMENT.sub("", self.between(after, end))
        if receiver is not None and not self.plain(text):
            return self._add_trailing(receiver, arguments) if self.syntax.has_trailing_lambdas else 0
        names = self.steps(text if receiver is None else "_" + text) if end - after <= _LONGEST else []
        if receiver is not None:
            names = names[1:] if names[:1] == ["_"] else []
        if not names:
            names, receiver = _LAST_NAME.findall(self.plain(text)), 0
        if not names or (names == [self.syntax.super_word] and receiver is None):
            return 0
        if names[-1] == self.syntax.new_method:
            is_bare = len(names) == 1 and receiver is None
            made = self.add(Op.SELF, place) if is_bare else self.dotted(place, names[:-1], receiver=receiver)
            return self.add(Op.NEW, place, "", (made, *arguments))
        return self.call(place, self.dotted(place, names, receiver=receiver), arguments)

    def _add_trailing(self, call: int, arguments: list[int]) -> int:
        """A second list of arguments belongs to the same call."""
        if self.exprs[call].op == Op.CALL:
            self.exprs[call].parts += tuple(arguments)
            for argument in arguments:
                self.expect(argument, call)
        return call

    def arguments(self, node: Node) -> Iterator[int]:
        """Only their number, their labels and plain strings are kept."""
        if node.type in _ARGUMENT_LISTS or node.type in _OUTER_LISTS:
            for child in node.named_children:
                if not child.is_extra and child.type != "type_arguments":
                    yield from [0] if child.type in _OUTER_LISTS else self.arguments(child)
        elif node.type == "value_argument":
            label, value = self.text(node.child_by_field_name("name")), node.child_by_field_name("value") or node
            yield self.add(Op.KEYWORD, node, label or UNLABELLED, (self._plain_string(*value.byte_range),))
        else:
            yield self._plain_string(*node.byte_range)

    def assign(self, name: Node, declaration: Node | None, binding: Binding) -> None:
        """Gives a variable the dotted name that it is set to, or waits for the call or table that follows."""
        assigns = _ASSIGNS.match(self.source, name.end_byte, declaration.end_byte) if declaration else None
        if declaration is None or assigns is None:
            return
        start, end = assigns.end(), declaration.end_byte
        if end - start < _LONGEST and (names := self.steps(self.between(start, end))):
            binding.value = self.dotted(name, names)
            binding.position = len(self.exprs)
        self._awaited[end] = Awaited(start, binding)

    def awaiting(self, start: int, end: int) -> Binding | None:
        awaited = self._awaited.get(end)
        return awaited.binding if awaited and awaited.start == start else None

    def await_value(self, node: Node, binding: Binding) -> None:
        binding.value = self.dotted(node, self.steps(self.between(node.start_byte, node.end_byte)))
        self._awaited[node.end_byte] = Awaited(node.start_byte, binding)

    def give(self, start: int, end: int, value: int) -> None:
        """Records the expression for a stretch of source."""
        self._chains[start] = end, value
        self._chain_starts[end] = start
        if (binding := self.awaiting(start, end)) is not None:
            binding.value, binding.position = value, len(self.exprs)

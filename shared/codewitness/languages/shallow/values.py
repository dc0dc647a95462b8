"""Arguments and assigned values, which frameworks read: strings, symbols, lists, hashes, names, calls and blocks."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from codewitness.graph.facts import Op
from codewitness.languages.shallow.expressions import ShallowExpressions

_STRINGS = frozenset(
    {"string", "encapsed_string", "string_literal", "bare_string", "bare_symbol", "delimited_symbol"}
    | {"heredoc", "nowdoc", "heredoc_body", "nowdoc_body"}
)
_CONTENTS = frozenset({"string_content", "heredoc_content", "nowdoc_string", "escape_sequence", "character_escape_seq"})
_DELIMITERS = frozenset({"heredoc_start", "heredoc_end"})
_SYMBOLS = frozenset({"simple_symbol", "hash_key_symbol"})
_FLAGS = frozenset({"true", "false", "boolean", "boolean_literal", "nil", "null", "null_literal"})
_LISTS = frozenset({"array", "symbol_array", "string_array", "collection_literal", "array_creation_expression", "hash"})
_LIST_MAKERS = frozenset({"arrayOf", "listOf", "setOf"})
_WRAPPERS = frozenset({"parenthesized_expression", "interpolation", "interpolated_expression", "annotated_lambda"})
_SUBSCRIPTS = frozenset({"element_reference", "subscript_expression", "indexing_expression"})
_OPERATIONS = frozenset(
    {"elvis_expression", "conditional_expression", "binary", "binary_expression", "additive_expression"}
)
_ARGUMENT_LISTS = frozenset({"arguments", "argument_list", "value_arguments", "call_suffix"})
_ARGUMENTS = frozenset({"argument", "value_argument", "pair"})
_LONGEST_NAME = 200
_MAX_DEPTH = 40


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


class ShallowValues(ShallowExpressions):
    """A symbol is a STRING, `true` a LITERAL of that text, `X::class` is `X`, and a block is the last argument."""

    def arguments(self, node: Node) -> Iterator[int]:
        if not self.syntax.reads_values:
            yield from super().arguments(node)
        elif node.type in _ARGUMENT_LISTS:
            for child in _parts(node):
                if child.type != "type_arguments":
                    yield from self.arguments(child)
        elif node.type in _ARGUMENTS and (parts := _parts(node)):
            yield self._argument(node, parts)
        else:
            yield self.value(node)

    def _argument(self, node: Node, parts: list[Node]) -> int:
        """A key that is no plain name, as in `get "/a" => "b#c"`, makes a MAPPING of one entry."""
        key, value = parts[0], self.value(parts[-1])
        if len(parts) == 1:
            return value
        if key.type in _SYMBOLS or node.type != "pair":
            return self.add(Op.KEYWORD, node, self.text(key).strip(":"), (value,))
        return self.add(Op.MAPPING, node, "", (self.value(key), value))

    def value(self, node: Node, depth: int = 0) -> int:
        """The calls and blocks within the node must have been read."""
        kind = node.type
        if node.id in self.expressions_read:
            return self._called(node, self.expressions_read[node.id])
        if kind in _SYMBOLS:
            return self.constant(Op.STRING, self.text(node).strip(":"))
        if kind in _FLAGS:
            return self.constant(Op.LITERAL, self.text(node).lower())
        return self._composite(node, depth + 1) if depth < _MAX_DEPTH else 0

    def _called(self, node: Node, call: int) -> int:
        expr = self.exprs[call]
        if expr.op == Op.CALL and self.exprs[expr.parts[0]].text in _LIST_MAKERS:
            return self.add(Op.COLLECTION, node, "", expr.parts[1:])
        return call

    def _composite(self, node: Node, depth: int) -> int:
        kind, parts = node.type, _parts(node)
        if kind in _STRINGS:
            return self._string(node, depth)
        if kind == "heredoc_beginning":
            return self._heredoc(node, depth)
        if kind in _LISTS:
            return self._list(node, parts, depth)
        if kind in _WRAPPERS and parts:
            return self.value(parts[-1], depth)
        if kind in _SUBSCRIPTS and len(parts) == 2:
            key = parts[1].named_children[0] if parts[1].type == "indexing_suffix" else parts[1]
            return self.add(Op.SUBSCRIPT, node, "", (self.value(parts[0], depth), self.value(key, depth)))
        if kind in _OPERATIONS and len(parts) == 2:
            return self._operation(node, parts, depth)
        return self._name(node)

    def _operation(self, node: Node, parts: list[Node], depth: int) -> int:
        operator = self.between(parts[0].end_byte, parts[1].start_byte)
        if operator in ("?:", "??", "||"):
            return self.add(Op.EITHER, node, "", (self.value(parts[0], depth), self.value(parts[1], depth)))
        if operator not in ("+", "."):
            return 0
        return self.add(Op.BINARY, node, "+", (self.value(parts[0], depth), self.value(parts[1], depth)))

    def _name(self, node: Node) -> int:
        if node.end_byte - node.start_byte > _LONGEST_NAME:
            return 0
        text = self.text(node).removesuffix(".java").removesuffix("::class")
        return 0 if text.startswith(("!", "&", "-")) else self.dotted(node, self.steps(text))

    def _string(self, node: Node, depth: int) -> int:
        pieces: list[int] = []
        for part in _parts(node):
            if part.type in _CONTENTS:
                # PHP lists a heredoc's lines without their ends.
                ending = "\n" if node.type.endswith("_body") and self.source.startswith(b"\n", part.end_byte) else ""
                pieces.append(self.constant(Op.STRING, self.text(part) + ending))
            elif part.type not in _DELIMITERS:
                pieces.append(self.value(part, depth))
        if all(self.exprs[each].op == Op.STRING for each in pieces):
            return self.constant(Op.STRING, "".join(self.exprs[each].text for each in pieces))
        return self.add(Op.TEMPLATE, node, "", tuple(pieces))

    def _heredoc(self, node: Node, depth: int) -> int:
        """Ruby's grammar puts the body after whatever holds the opening."""
        holder: Node | None = node
        while holder is not None and holder.start_point[0] >= node.start_point[0] - _MAX_DEPTH:
            after = holder.next_named_sibling
            if after is not None and after.type == "heredoc_body":
                return self._string(after, depth)
            holder = after if after and after.start_point[0] == node.start_point[0] else holder.parent
        return 0

    def _list(self, node: Node, items: list[Node], depth: int) -> int:
        """In a PHP array with keys, an item without one gets the unknown expression for its key."""
        entries = [_parts(each) if each.type in ("pair", "array_element_initializer") else [each] for each in items]
        values = [[self.value(part, depth) for part in entry[:2]] or [0] for entry in entries]
        if node.type != "hash" and all(len(entry) == 1 for entry in values):
            return self.add(Op.COLLECTION, node, "", tuple(entry[0] for entry in values))
        return self.add(Op.MAPPING, node, "", tuple(part for entry in values for part in (0, *entry)[-2:]))

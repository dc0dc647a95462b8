"""Rust paths, types and generics as facts. A reference stands for what it refers to, and is only noted."""

from __future__ import annotations

import re
import unicodedata

from tree_sitter import Node

from codewitness.graph.facts import Op, Role
from codewitness.languages.builder import FactsBuilder
from codewitness.languages.rust.forms import ALL_OF, ARRAY, EQUALS, METAVARIABLE, POINTER, QUALIFIED, SLICE, WHERE
from codewitness.resolve.values import TUPLE

_MUTABLE = re.compile(r"&\s*(?:'\w+\s+)?mut\b")
_NO_TYPES = frozenset({"lifetime", "removed_trait_bound", "use_bounds", "attribute_item", "label"})
_NAMES = frozenset({"identifier", "type_identifier", "self", "super", "crate", "primitive_type"})


def parts_of(node: Node | None) -> list[Node]:
    """A node's children, without comments, attributes and lifetimes."""
    return [each for each in node.named_children if not each.is_extra and each.type not in _NO_TYPES] if node else []


def first_of(node: Node | None) -> Node | None:
    return next(iter(parts_of(node)), None)


def borrow_in(text: str) -> str:
    """The kind of reference that a type or an expression starts with, if any."""
    return "" if not text.startswith("&") else "&mut" if _MUTABLE.match(text) else "&"


class RustTypes(FactsBuilder):
    def borrowed(self, node: Node, index: int) -> int:
        """Notes whether the node, which has become that expression, is a reference."""
        if self.exprs[index].line and (kind := borrow_in(self._between(node.start_byte, node.start_byte + 40))):
            self.facts.notes.setdefault(kind, []).append(str(index))
        return index

    def _between(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")

    def word(self, node: Node | None) -> str:
        """An identifier as the compiler compares it."""
        return unicodedata.normalize("NFC", self.text(node).removeprefix("r#"))

    def name(self, node: Node, role: int = Role.VALUE) -> int:
        word = self.word(node)
        return 0 if word.startswith(METAVARIABLE) else self.add(Op.NAME, node, word, (), role)

    def attribute(self, receiver: int, name: Node | None, role: int = Role.VALUE) -> int:
        if name is None or (word := self.word(name)).startswith(METAVARIABLE):
            return 0
        return self.add(Op.ATTRIBUTE, name, word, (receiver,), role)

    def path(self, node: Node | None, role: int) -> int:
        """What stands before `::` has the role of a type, which tells `a::b` from `a.b`."""
        if node is None:
            return 0
        if node.type in _NAMES:
            return self.name(node, role)
        if node.type not in ("scoped_identifier", "scoped_type_identifier"):
            return self.visit(node)
        before, name = node.child_by_field_name("path"), node.child_by_field_name("name")
        if before is None:
            return self.add(Op.NAME, node, f"::{self.word(name)}", (), role)
        if head := self.path(before, Role.TYPE):
            self.exprs[head].role = Role.TYPE
        return self.attribute(head, name, role)

    def built(self, node: Node, name: str, parts: list[int]) -> int:
        return self.add(Op.APPLY, node, "", (self.constant(Op.BUILTIN, name), *parts))

    def types(self, node: Node | None) -> list[int]:
        return [self.path(each, Role.TYPE) for each in parts_of(node)]

    def on_type_identifier(self, node: Node) -> int:
        return self.path(node, Role.TYPE)

    on_scoped_type_identifier = on_type_identifier

    def on_primitive_type(self, node: Node) -> int:
        return self.constant(Op.BUILTIN, self.text(node))

    def on_unit_type(self, node: Node) -> int:
        return self.constant(Op.BUILTIN, TUPLE)

    def on_generic_type(self, node: Node) -> int:
        generic = self.path(node.child_by_field_name("type"), Role.TYPE)
        return self.add(Op.APPLY, node, "", (generic, *self.types(node.child_by_field_name("type_arguments"))))

    on_generic_type_with_turbofish = on_generic_type

    def on_type_binding(self, node: Node) -> int:
        name = self.word(node.child_by_field_name("name"))
        return self.built(node, EQUALS + name, [self.visit_field(node, "type")])

    def on_reference_type(self, node: Node) -> int:
        return self.borrowed(node, self.visit_field(node, "type"))

    on_higher_ranked_trait_bound = on_reference_type

    def on_pointer_type(self, node: Node) -> int:
        kind = "mut" if any(each.type == "mutable_specifier" for each in node.children) else "const"
        return self.built(node, POINTER, [self.visit_field(node, "type"), self.constant(Op.BUILTIN, kind)])

    def on_array_type(self, node: Node) -> int:
        self.visit(length := node.child_by_field_name("length"))
        return self.built(node, ARRAY if length else SLICE, [self.visit_field(node, "element")])

    def on_tuple_type(self, node: Node) -> int:
        parts = self.types(node)
        is_grouping = len(parts) == 1 and not self.text(node)[:-1].rstrip().endswith(",")
        return parts[0] if is_grouping else self.built(node, TUPLE, parts)

    def on_dynamic_type(self, node: Node) -> int:
        return self.visit_field(node, "trait")

    on_abstract_type = on_dynamic_type

    def on_trait_bounds(self, node: Node) -> int:
        parts = self.types(node)
        return parts[0] if len(parts) == 1 else self.built(node, ALL_OF, parts)

    on_bounded_type = on_bracketed_type = on_trait_bounds

    def on_qualified_type(self, node: Node) -> int:
        return self.built(node, QUALIFIED, [self.visit_field(node, "type"), self.visit_field(node, "alias")])

    def on_function_type(self, node: Node) -> int:
        listed = parts_of(node.child_by_field_name("parameters"))
        parameters = [
            self.visit_field(each, "type") if each.type == "parameter" else self.visit(each) for each in listed
        ]
        return self.add(Op.FUNCTION_TYPE, node, "", (self.visit_field(node, "return_type"), *parameters))

    def declare_generics(self, definition: int, node: Node) -> None:
        """Within the item's scope."""
        for parameter in parts_of(node.child_by_field_name("type_parameters")):
            if parameter.type in ("type_parameter", "const_parameter"):
                name = self.word(parameter.child_by_field_name("name"))
                self.add_type_parameter(definition, name, parameter).type = self.visit_field(parameter, "default_type")
                self._bound(name, parameter)
        for clause in node.named_children:
            for predicate in parts_of(clause) if clause.type == "where_clause" else ():
                self._bound(self._variable_name(self.visit_field(predicate, "left")), predicate)

    def _bound(self, name: str, node: Node) -> None:
        if (bounds := self.visit_field(node, "bounds")) and name:
            self.bind(WHERE + name, type=bounds)

    def _variable_name(self, index: int) -> str:
        """`T::Item`, for that and for `<T as Iterator>::Item`."""
        expr = self.exprs[index]
        if expr.op == Op.ATTRIBUTE:
            return f"{self._variable_name(expr.parts[0])}::{expr.text}"
        if expr.op == Op.APPLY and self.exprs[expr.parts[0]].text == QUALIFIED:
            return self._variable_name(expr.parts[1])
        return expr.text if expr.op == Op.NAME else ""

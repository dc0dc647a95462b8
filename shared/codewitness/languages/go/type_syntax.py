"""Go types and signatures as facts. A pointer is recorded as the type that it points to."""

from __future__ import annotations

import re
from typing import Final, NamedTuple

from tree_sitter import Node

from codewitness.graph.facts import Op, Parameter, Role, ScopeKind
from codewitness.languages.builder import FactsBuilder
from codewitness.resolve.values import TUPLE

SLICE: Final = "[]"
"""The type of slices and arrays."""
_DIRECTIVE = re.compile(r"^(?:go:\w|nolint\b|\+build |export \w+$).*\n?", re.MULTILINE)
_EMBEDDABLE = frozenset({"type_identifier", "qualified_type", "generic_type", "interface_type"})


class Slot(NamedTuple):
    """A parameter or result."""

    name: str
    type: int
    is_variadic: bool = False


def parts_of(node: Node | None) -> list[Node]:
    """The named children that are no comments."""
    return [child for child in node.named_children if child.type != "comment"] if node else []


class GoTypes(FactsBuilder):
    def documentation(self, node: Node) -> str:
        return _DIRECTIVE.sub("", self.comment_before(node)).strip()

    def generic(self, node: Node, name: str, *arguments: int) -> int:
        return self.add(Op.APPLY, node, "", (self.constant(Op.BUILTIN, name), *arguments))

    def on_comment(self, node: Node) -> int:
        return 0

    def on_type_identifier(self, node: Node) -> int:
        return self.name(node, Role.TYPE)

    def on_qualified_type(self, node: Node) -> int:
        package = self.name(node.named_children[0])
        return self.attribute(package, node.child_by_field_name("name"), Role.TYPE)

    def on_parenthesized_type(self, node: Node) -> int:
        found = self.visit_children(node)
        return found[0] if len(found) == 1 else 0

    on_pointer_type = on_negated_type = on_type_elem = on_type_constraint = on_parenthesized_type

    def on_generic_type(self, node: Node) -> int:
        generic = self.visit_field(node, "type")
        return self.add(Op.APPLY, node, "", (generic, *self.visit_children(node.child_by_field_name("type_arguments"))))

    def on_slice_type(self, node: Node) -> int:
        self.visit_field(node, "length")
        return self.generic(node, SLICE, self.visit_field(node, "element"))

    on_array_type = on_implicit_length_array_type = on_slice_type

    def on_map_type(self, node: Node) -> int:
        return self.generic(node, "map", self.visit_field(node, "key"), self.visit_field(node, "value"))

    def on_channel_type(self, node: Node) -> int:
        return self.generic(node, "chan", self.visit_field(node, "value"))

    def on_function_type(self, node: Node) -> int:
        parameters = [self._passed(node, slot) for slot in self.slots(node.child_by_field_name("parameters"))]
        result = self._result_type(node, self.slots(node.child_by_field_name("result")))
        return self.add(Op.FUNCTION_TYPE, node, "", (result, *parameters))

    def _passed(self, node: Node, slot: Slot) -> int:
        return self.generic(node, SLICE, slot.type) if slot.is_variadic else slot.type

    def _result_type(self, node: Node, results: list[Slot]) -> int:
        return results[0].type if len(results) == 1 else self.generic(node, TUPLE, *[each.type for each in results])

    def slots(self, listed: Node | None) -> list[Slot]:
        if listed is not None and listed.type != "parameter_list":
            return [Slot("_", self.visit(listed))]
        found = []
        for declaration in parts_of(listed):
            declared = self.visit_field(declaration, "type")
            names = [self.text(name) for name in declaration.children_by_field_name("name")] or ["_"]
            found += [Slot(name, declared, declaration.type == "variadic_parameter_declaration") for name in names]
        return found

    def declare_signature(self, index: int, node: Node) -> None:
        """Within the function's scope. No type sees a parameter, as in `func(url *url.URL) url.Values`."""
        definition, result = self.definitions[index], node.child_by_field_name("result")
        parameters, results = self.slots(node.child_by_field_name("parameters")), self.slots(result)
        definition.type = self._result_type(node, results)
        for name, declared, is_variadic in parameters:
            parameter = Parameter(name, declared, variadic="*" if is_variadic else "")
            self.add_parameter(index, parameter, node, bind=name != "_")
        for slot in results:
            if slot.name != "_":
                self.bind(slot.name, type=slot.type)
        body = node.child_by_field_name("body")
        definition.signature = self.one_line(node.start_byte, body.start_byte if body else node.end_byte)
        if result is not None:
            definition.return_type = self.one_line(result.start_byte, result.end_byte)

    def declare_type_parameters(self, index: int, node: Node) -> None:
        declared = [
            (each, [self.add_type_parameter(index, self.text(name), name) for name in names])
            for each in parts_of(node.child_by_field_name("type_parameters"))
            if (names := each.children_by_field_name("name"))
        ]
        for declaration, parameters in declared:
            constraint = self.visit_field(declaration, "type")
            for parameter in parameters:
                parameter.type = constraint

    def on_struct_type(self, node: Node) -> int:
        is_struct = node.type == "struct_type"
        if not self.members(node):
            return self.constant(Op.BUILTIN, "struct{}" if is_struct else "any")
        index = self.define("struct" if is_struct else "interface", "", node)
        self.enter(ScopeKind.CLASS, index)
        self.declare_members(index, node)
        self.leave()
        return self.add(Op.DEFINITION, node, "", (index,))

    on_interface_type = on_struct_type

    @staticmethod
    def members(node: Node) -> list[Node]:
        listed = parts_of(node)
        return parts_of(listed[0]) if listed and node.type == "struct_type" else listed

    def declare_members(self, index: int, node: Node) -> None:
        """Within the scope of a struct or interface. The members of one without a name get no nodes."""
        definition = self.definitions[index]
        for member in self.members(node):
            if member.type == "field_declaration":
                self._field(index, member)
            elif member.type == "method_elem":
                self._interface_method(member, is_node=bool(definition.name))
            elif member.named_child_count == 1 and member.named_children[0].type in _EMBEDDABLE:
                definition.bases += (self.visit(member),)
            else:
                definition.type = self.visit(member)
                definition.modifiers = ("constraint",)

    def _field(self, index: int, node: Node) -> None:
        owner, declared = self.definitions[index], self.visit_field(node, "type")
        names = [self.text(name) for name in node.children_by_field_name("name")]
        if not names:
            owner.bases += (declared,)
            embedded = self.exprs[declared]
            names = [self.exprs[embedded.parts[0]].text if embedded.op == Op.APPLY else embedded.text]
        tag = self.visit_field(node, "tag")
        for name in names:
            if owner.name and name != "_":
                field = self.define_variable("field", name, node, type=declared, is_public=name[:1].isupper())
                self.definitions[field].decorators = (tag,) if tag else ()
            else:
                self.bind(name, type=declared)

    def _interface_method(self, node: Node, *, is_node: bool) -> None:
        name = self.text(node.child_by_field_name("name"))
        index = self.define(
            "method",
            name,
            node,
            is_public=name[:1].isupper(),
            docstring=self.documentation(node),
            modifiers=() if is_node else ("overload",),
        )
        self.enter(ScopeKind.FUNCTION, index)
        self.declare_signature(index, node)
        self.leave()

"""TypeScript's types as facts."""

from __future__ import annotations

from abc import ABC, abstractmethod

from tree_sitter import Node

from codewitness.graph.facts import Definition, Op, Role, ScopeKind
from codewitness.languages.flow import FlowBuilder

PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Boolean", "bigint": "BigInt", "symbol": "Symbol"}


class TypeScriptTypes(FlowBuilder, ABC):
    @abstractmethod
    def members(self, body: Node | None) -> None:
        """Visits the body of a class, an interface or an object type, within its scope."""

    def documented_parameter(self, function: Definition, name: str, node: Node) -> int:
        """The type that a comment gives, where the dialect reads such comments. Likewise the next two."""
        return 0

    def documented_result(self, function: Definition, node: Node) -> int:
        return 0

    def documented_variable(self, node: Node) -> int:
        return 0

    def first(self, node: Node) -> int:
        """The expression of a node that only wraps another."""
        found = self.visit_children(node)
        return found[0] if found else 0

    on_type_annotation = on_parenthesized_type = on_readonly_type = on_optional_type = on_constraint = first
    on_type_predicate_annotation = on_asserts_annotation = on_opting_type_annotation = first

    def on_comment(self, node: Node) -> int:
        return 0

    on_asserts = on_infer_type = on_template_literal_type = on_comment

    def on_type_identifier(self, node: Node) -> int:
        return self.name(node, Role.TYPE)

    def on_nested_type_identifier(self, node: Node) -> int:
        children = node.named_children
        owner = self.on_type_identifier(children[0]) if children[0].type == "identifier" else self.visit(children[0])
        return self.attribute(owner, children[-1], Role.TYPE)

    on_nested_identifier = on_nested_type_identifier

    def on_predefined_type(self, node: Node) -> int:
        name = PRIMITIVES.get(self.text(node))
        return self.constant(Op.BUILTIN, name) if name else 0

    def on_literal_type(self, node: Node) -> int:
        return self.add(Op.TYPE_OF, node, "", (self.first(node),))

    on_type_query = on_literal_type

    def on_this_type(self, node: Node) -> int:
        return self.add(Op.TYPE_OF, node, "", (self.add(Op.SELF, node),))

    def on_generic_type(self, node: Node) -> int:
        return self.applied(self.visit_field(node, "name"), node)

    def applied(self, generic: int, node: Node) -> int:
        """A type or callee with the node's type arguments, if it has any."""
        listed = node.child_by_field_name("type_arguments")
        return self.add(Op.APPLY, node, "", (generic, *self.visit_children(listed))) if listed else generic

    def on_array_type(self, node: Node) -> int:
        return self.add(Op.APPLY, node, "", (self.constant(Op.BUILTIN, "Array"), self.first(node)))

    def on_tuple_type(self, node: Node) -> int:
        parts = [self.visit(child.child_by_field_name("type") or child) for child in node.named_children]
        return self.add(Op.APPLY, node, "", (self.constant(Op.BUILTIN, "tuple"), *parts))

    def on_union_type(self, node: Node) -> int:
        return self.add(Op.EITHER, node, "", tuple(self.visit_children(node)))

    # A member is sought in every option, which suits an intersection as well.
    on_intersection_type = on_union_type

    def on_conditional_type(self, node: Node) -> int:
        return self.add(Op.EITHER, node, "", tuple(self.visit_children(node)[2:]))

    def on_lookup_type(self, node: Node) -> int:
        owner, key = node.named_children[0], node.named_children[-1]
        instance = self.add(Op.CAST, node, "", (self.visit(owner),))
        text = self.text(key)
        if text[:1] in ("'", '"'):
            found = self.add(Op.ATTRIBUTE, key, text[1:-1], (instance,))
        else:
            found = self.add(Op.SUBSCRIPT, key, "", (instance, self.visit(key)))
        return self.add(Op.TYPE_OF, node, "", (found,))

    def on_type_predicate(self, node: Node) -> int:
        return self.add(Op.SPECIAL, node, "is", (self.visit_field(node, "type"),))

    def on_function_type(self, node: Node) -> int:
        is_generic = node.child_by_field_name("type_parameters") is not None
        if is_generic:
            index = self.define("object", "", node)
            self.enter(ScopeKind.BLOCK, index)
            self.type_parameters(index, node)
        listed = node.child_by_field_name("parameters")
        own = [each for each in (listed.named_children if listed else ()) if each.type.endswith("_parameter")]
        declared = [self.visit_field(each, "type") for each in own]
        if own and self.text(own[0].named_child(0)) == "this":
            # The type of `this` goes last, where it does not shift the parameters.
            declared.append(self.add(Op.SPECIAL, node, "this", (declared.pop(0),)))
        result = self.visit(node.child_by_field_name("return_type") or node.child_by_field_name("type"))
        if is_generic:
            self.leave()
        return self.add(Op.FUNCTION_TYPE, node, "", (result, *declared))

    on_constructor_type = on_function_type

    def on_object_type(self, node: Node) -> int:
        index = self.define("object", "", node)
        self.enter(ScopeKind.CLASS, index)
        self.members(node)
        self.leave()
        return self.add(Op.DEFINITION, node, "", (index,))

    def on_index_signature(self, node: Node) -> None:
        self.visit_field(node, "index_type")
        self.bind("@index", type=self.visit_field(node, "type"))

    def type_parameters(self, definition: int, node: Node) -> None:
        listed = node.child_by_field_name("type_parameters")
        for child in listed.named_children if listed else ():
            if child.type == "type_parameter":
                parameter = self.add_type_parameter(definition, self.text(child.child_by_field_name("name")), child)
                default = child.child_by_field_name("value")
                parameter.type = self.visit_field(child, "constraint")
                if default is not None:
                    parameter.returns = (self.first(default),)

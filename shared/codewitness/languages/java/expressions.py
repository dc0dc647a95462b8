"""Java types and expressions as facts."""

from __future__ import annotations

from typing import Final

from tree_sitter import Node

from codewitness.graph.facts import Op, Parameter, Role, ScopeKind
from codewitness.languages.builder import FactsBuilder
from codewitness.resolve.catalog import ARRAY

METHOD_ROLE: Final = 3
"""The role of the name in `Type::name`: a method that is not called."""
LABEL_ROLE: Final = 4
"""The role of a `case` label: a constant of its one part's enum, or else a value."""
_ANNOTATIONS = frozenset({"annotation", "marker_annotation"})
_LITERALS = {"character_literal": "char", "null_literal": "null"}
_STATEMENTS = frozenset(
    {"method_invocation", "object_creation_expression", "assignment_expression", "update_expression"}
)
"""The expressions that a lambda may consist of whether it gives a value or not."""


def parts_of(node: Node | None) -> list[Node]:
    """The named children that are no comments."""
    return [child for child in node.named_children if not child.type.endswith("_comment")] if node else []


def child_of_type(node: Node, kind: str) -> Node | None:
    return next((child for child in node.named_children if child.type == kind), None)


class JavaExpressions(FactsBuilder):
    """The special forms are `as` (a value, and an expression of the type asked of it), `common` (what its parts
    have in common), `this` and `super` (of the class given, if any), and `this()` and `super()` (constructors)."""

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.anonymous_classes: dict[int, int] = {}
        """The definition of each, by the expression that makes it."""

    def on_line_comment(self, node: Node) -> int:
        return 0

    on_block_comment = on_break_statement = on_continue_statement = on_line_comment

    def on_type_identifier(self, node: Node) -> int:
        """`val` is Lombok's final `var`."""
        return 0 if self.text(node) in ("var", "val") else self.name(node, Role.TYPE)

    def on_integral_type(self, node: Node) -> int:
        return self.constant(Op.BUILTIN, self.text(node))

    on_floating_point_type = on_boolean_type = on_void_type = on_integral_type

    def on_scoped_type_identifier(self, node: Node) -> int:
        first, *_, last = node.named_children
        return self.attribute(self.type_named(first), last, Role.TYPE)

    on_scoped_identifier = on_scoped_type_identifier

    def type_named(self, node: Node | None) -> int:
        """A type, in a place where the grammar may not know that it is one."""
        if node is not None and node.type == "identifier":
            return self.name(node, Role.TYPE)
        return self.visit(node)

    def on_generic_type(self, node: Node) -> int:
        generic, arguments = self.visit(node.named_children[0]), self.visit_children(node.named_children[-1])
        return self.add(Op.APPLY, node, "", (generic, *arguments)) if arguments else generic

    def on_annotated_type(self, node: Node) -> int:
        return self.visit_children(node)[-1]

    def on_wildcard(self, node: Node) -> int:
        """A wildcard is taken for its bound, upper or lower: that is what its values and its lambdas get."""
        bounds = [child for child in parts_of(node) if child.type not in _ANNOTATIONS and child.type != "super"]
        return self.visit(bounds[0]) if bounds else 0

    def on_array_type(self, node: Node) -> int:
        return self.with_dimensions(self.visit_field(node, "element"), node)

    def with_dimensions(self, element: int, node: Node) -> int:
        for each in node.children_by_field_name("dimensions"):
            for _ in range(1 if each.type == "dimensions_expr" else self.text(each).count("[")):
                element = self.add(Op.APPLY, node, "", (self.constant(Op.BUILTIN, ARRAY), element))
        return element

    def on_annotation(self, node: Node) -> int:
        """With arguments, a call whose callee keeps the role of a type."""
        name, listed = self.type_named(node.child_by_field_name("name")), node.child_by_field_name("arguments")
        return name if listed is None else self.call(node, name, self.visit_children(listed))

    on_marker_annotation = on_annotation

    def on_element_value_pair(self, node: Node) -> int:
        return self.add(
            Op.KEYWORD, node, self.text(node.child_by_field_name("key")), (self.visit_field(node, "value"),)
        )

    def on_array_initializer(self, node: Node) -> int:
        return self.add(Op.COLLECTION, node, ARRAY, tuple(self.visit_children(node)))

    on_element_value_array_initializer = on_array_initializer

    def on_identifier(self, node: Node) -> int:
        return self.name(node)

    def on_this(self, node: Node) -> int:
        return self.add(Op.SELF, node)

    def on_super(self, node: Node) -> int:
        return self.add(Op.SPECIAL, node, "super")

    def on_parenthesized_expression(self, node: Node) -> int:
        return (self.visit_children(node) or [0])[-1]

    on_expression_statement = on_update_expression = on_unary_expression = on_parenthesized_expression

    def on_string_literal(self, node: Node) -> int:
        text = self.text(node)
        return self.constant(Op.STRING, text[3:-3].strip() if text.startswith('"""') else text[1:-1])

    def on_true(self, node: Node) -> int:
        return self.boolean("boolean", node)

    on_false = on_true

    def on_null_literal(self, node: Node) -> int:
        return self.constant(Op.LITERAL, _LITERALS[node.type])

    on_character_literal = on_null_literal

    def on_decimal_integer_literal(self, node: Node) -> int:
        return self.constant(Op.LITERAL, "long" if self.source[node.end_byte - 1] in b"lL" else "int")

    on_hex_integer_literal = on_octal_integer_literal = on_binary_integer_literal = on_decimal_integer_literal

    def on_decimal_floating_point_literal(self, node: Node) -> int:
        return self.constant(Op.LITERAL, "float" if self.source[node.end_byte - 1] in b"fF" else "double")

    on_hex_floating_point_literal = on_decimal_floating_point_literal

    def on_class_literal(self, node: Node) -> int:
        parts = self.constant(Op.BUILTIN, "java.lang.Class"), self.visit(node.named_children[0])
        return self.add(Op.CAST, node, "", (self.add(Op.APPLY, node, "", parts),))

    def _receiver(self, node: Node) -> int:
        """What stands before the dot, which may be `Type.super`."""
        given = node.child_by_field_name("object")
        found = self.with_own_class(given)
        if given is not None and given.type != "super" and child_of_type(node, "super") is not None:
            return self.add(Op.SPECIAL, node, "super", (found,))
        return found

    def with_own_class(self, node: Node | None) -> int:
        """A value in a place that can see the members of an anonymous class: before a dot, or after `var`."""
        found = self.visit(node)
        if node is None or found not in self.anonymous_classes:
            return found
        return self.add(Op.CAST, node, "", (self.add(Op.DEFINITION, node, "", (self.anonymous_classes[found],)),))

    def on_field_access(self, node: Node) -> int:
        name = node.child_by_field_name("field")
        if name is not None and name.type in ("this", "super"):
            return self.add(Op.SPECIAL, node, name.type, (self.visit_field(node, "object"),))
        return self.attribute(self._receiver(node), name)

    def on_method_invocation(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        if name is None or node.child_by_field_name("object") is None:
            callee = self.visit(name)
        else:
            callee = self.attribute(self._receiver(node), name)
        if applied := self.visit_children(node.child_by_field_name("type_arguments")):
            callee = self.add(Op.APPLY, node, "", (callee, *applied))
        arguments = self.arguments(node)
        if self.text(name) == "orElseThrow":
            suppliers = (self.exprs[each] for each in arguments if self.exprs[each].op == Op.DEFINITION)
            self.facts.raised += [made for each in suppliers for made in self.definitions[each.parts[0]].returns]
        return self.call(node, callee, arguments)

    def arguments(self, node: Node) -> list[int]:
        return self.visit_children(node.child_by_field_name("arguments"))

    def on_explicit_constructor_invocation(self, node: Node) -> int:
        self.visit_field(node, "object")
        callee = self.add(Op.SPECIAL, node, f"{self.text(node.child_by_field_name('constructor'))}()")
        return self.call(node, callee, self.arguments(node))

    def on_array_creation_expression(self, node: Node) -> int:
        made = self.with_dimensions(self.visit_field(node, "type"), node)
        for child in node.named_children:
            if child.type in ("dimensions_expr", "array_initializer"):
                self.visit(child)
        return self.add(Op.CAST, node, "", (made,))

    def on_array_access(self, node: Node) -> int:
        array = self.visit_field(node, "array")
        self.visit_field(node, "index")
        return self.add(Op.ELEMENT, node, "", (array,))

    def on_cast_expression(self, node: Node) -> int:
        types = tuple([self.visit(each) for each in node.children_by_field_name("type")])
        target = types[0] if len(types) == 1 else self.add(Op.EITHER, node, "", types)
        return self.add(Op.CAST, node, "", (target, self.visit_field(node, "value")))

    def on_binary_expression(self, node: Node) -> int:
        return self.binary(node, "boolean")

    def on_ternary_expression(self, node: Node) -> int:
        self.count_branch()
        return self.add(Op.SPECIAL, node, "common", tuple(self.visit_children(node)[1:]))

    def on_assignment_expression(self, node: Node) -> int:
        target, value = self.visit_field(node, "left"), self.visit_field(node, "right")
        self.asked(node, value, target)
        self.facts.assignments.append((target, value))
        return target

    def asked(self, node: Node, value: int, like: int) -> None:
        """Records the type that is asked of a value whose own type may depend on it."""
        if like and self.exprs[value].op in (Op.CALL, Op.NEW, Op.DEFINITION, Op.SPECIAL):
            self.add(Op.SPECIAL, node, "as", (value, like))

    def on_instanceof_expression(self, node: Node) -> int:
        self.visit_field(node, "left")
        tested = self.visit_field(node, "right")
        if (name := node.child_by_field_name("name")) is not None:
            self.bind(self.text(name), type=tested)
        self.visit_field(node, "pattern")
        return self.constant(Op.LITERAL, "boolean")

    def on_type_pattern(self, node: Node, value: int = 0) -> None:
        *before, name = parts_of(node) or [node]
        self.bind(self.text(name), value, self.visit(before[-1]) if before else 0)

    def on_record_pattern(self, node: Node) -> None:
        record = self.add(Op.CAST, node, "", (self.type_named(node.named_children[0]),))
        for place, component in enumerate(parts_of(child_of_type(node, "record_pattern_body"))):
            if component.type == "record_pattern":
                self.on_record_pattern(component)
            else:
                self.on_type_pattern(component, self.add(Op.ITEM, component, str(place), (record,)))

    def on_lambda_expression(self, node: Node) -> int:
        return self.lambda_named(node, "", node)

    def lambda_named(self, node: Node, name: str, span: Node) -> int:
        """Its modifiers say whether it can give a `value`, and whether it can be `void`."""
        index = self.define("function", name, span, bind=False, is_public=False)
        definition, body = self.definitions[index], node.child_by_field_name("body")
        self.enter(ScopeKind.FUNCTION, index)
        listed = node.child_by_field_name("parameters")
        self.declare_parameters(index, [listed] if listed and listed.type == "identifier" else parts_of(listed))
        if name and body is not None:
            definition.signature = self.one_line(span.start_byte, body.start_byte)
        result = self.visit(body)
        if body is None or body.type != "block":
            definition.returns = (result,)
            may_be_void = body is not None and body.type in _STATEMENTS
        else:
            may_be_void = not definition.returns
        gives_value = bool(definition.returns) or any(each.type == "throw_statement" for each in parts_of(body)[-1:])
        definition.modifiers = ("lambda", *["value"] * gives_value, *["void"] * may_be_void)
        self.leave()
        return self.add(Op.DEFINITION, node, "", (index,))

    def declare_parameters(self, index: int, nodes: list[Node]) -> None:
        for node in nodes:
            if node.type != "receiver_parameter":
                self.add_parameter(index, self.parameter(node), node)

    def parameter(self, node: Node) -> Parameter:
        self.visit(child_of_type(node, "modifiers"))
        if node.type == "formal_parameter":
            declared = self.with_dimensions(self.visit_field(node, "type"), node)
            return Parameter(self.text(node.child_by_field_name("name")), declared)
        if node.type != "spread_parameter":
            return Parameter(self.text(node))
        given = [child for child in parts_of(node) if child.type != "modifiers"]
        return Parameter(self.text(given[-1].child_by_field_name("name")), self.visit(given[0]), variadic="*")

    def on_method_reference(self, node: Node) -> int:
        """A function with no body, whose one return is the method, or the type for `Type::new`."""
        first, last = node.named_children[0], node.children[-1]
        target = self.visit(first)
        if last.type != "new":
            target = self.attribute(target, last, METHOD_ROLE)
        modifiers = ("reference", "new") if last.type == "new" else ("reference",)
        index = self.define("function", "", node, returns=(target,), modifiers=modifiers)
        return self.add(Op.DEFINITION, node, "", (index,))

"""Go expressions as facts."""

from __future__ import annotations

from typing import Final

from tree_sitter import Node

from codewitness.graph.facts import Expr, Op, Role, ScopeKind
from codewitness.languages.go.type_syntax import SLICE, GoTypes, parts_of

KEY_ROLE: Final = 3
"""The role of a name before a colon in a composite literal: a field if its one part is a struct, or else a value."""
"""A longer literal is data: only its first items are kept."""
_LITERALS = {
    "int_literal": "int",
    "iota": "int",
    "float_literal": "float64",
    "rune_literal": "int32",
}


class GoExpressions(GoTypes):
    def on_identifier(self, node: Node) -> int:
        # `name` written out, since a third of all expressions are names.
        exprs, name = self.exprs, self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")
        if name == "_":
            return 0
        exprs.append(Expr(Op.NAME, name, (), self.scope, node.start_point[0] + 1))
        return len(exprs) - 1

    def on_selector_expression(self, node: Node) -> int:
        return self.attribute(self.visit_field(node, "operand"), node.child_by_field_name("field"))

    def on_parenthesized_expression(self, node: Node) -> int:
        return self.on_parenthesized_type(node)

    def on_int_literal(self, node: Node) -> int:
        return self.constant(Op.LITERAL, _LITERALS[node.type])

    on_iota = on_float_literal = on_rune_literal = on_int_literal

    def on_true(self, node: Node) -> int:
        return self.boolean("bool", node)

    on_false = on_true

    def on_interpreted_string_literal(self, node: Node) -> int:
        return self.constant(Op.STRING, self.text(node)[1:-1])

    on_raw_string_literal = on_interpreted_string_literal

    def on_unary_expression(self, node: Node) -> int:
        operand = self.visit_field(node, "operand")
        is_receive = self.source.startswith(b"<-", node.start_byte)
        return self.add(Op.ELEMENT, node, "", (operand,)) if is_receive else operand

    def on_binary_expression(self, node: Node) -> int:
        return self.binary(node, "bool")

    def on_index_expression(self, node: Node) -> int:
        return self.add(Op.SUBSCRIPT, node, "", (self.visit_field(node, "operand"), self.visit_field(node, "index")))

    def on_type_instantiation_expression(self, node: Node) -> int:
        return self.add(Op.APPLY, node, "", tuple(self.visit_children(node)))

    def on_slice_expression(self, node: Node) -> int:
        return self.visit_children(node)[0]

    def on_type_assertion_expression(self, node: Node) -> int:
        self.visit_field(node, "operand")
        return self.add(Op.CAST, node, "", (self.visit_field(node, "type"),))

    def on_variadic_argument(self, node: Node) -> int:
        return self.add(Op.SPREAD, node, "", (self.on_parenthesized_type(node),))

    def on_type_conversion_expression(self, node: Node) -> int:
        target, operand = self.visit_field(node, "type"), self.visit_field(node, "operand")
        expr = self.exprs[target]
        # The grammar takes `Map[int](x)` and `handlers[name](x)` for conversions too.
        if expr.op == Op.APPLY and self.exprs[expr.parts[0]].op != Op.BUILTIN:
            return self._call_applied(node, target, [operand])
        return self.add(Op.CAST, node, "", (target, operand))

    def _call_applied(self, node: Node, callee: int, arguments: list[int]) -> int:
        generic = self.exprs[self.exprs[callee].parts[0]]
        if generic.role == Role.TYPE:
            generic.role = Role.VALUE
        return self.call(node, callee, arguments)

    def on_call_expression(self, node: Node) -> int:
        function = node.child_by_field_name("function")
        listed = node.child_by_field_name("arguments")
        if function is not None and function.type == "func_literal":
            # What it calls already counts for the function around it.
            result = self.definitions[self.exprs[self.visit(function)].parts[0]].type
            self.visit_children(listed)
            return self.add(Op.CAST, node, "", (result,))
        is_short = function is not None and function.end_byte - function.start_byte <= len("(new)")
        if is_short and (name := self.text(function)) in ("new", "(new)", "make"):
            first = (self.visit_children(listed) or [0])[0]
            return self.add(Op.CAST, node, "", (first,)) if name == "make" else self._new(node, first)
        callee = self.visit(function)
        if (applied := node.child_by_field_name("type_arguments")) is not None:
            callee = self.add(Op.APPLY, node, "", (callee, *self.visit_children(applied)))
        elif self.exprs[callee].op == Op.SUBSCRIPT:
            self.exprs[callee].op = Op.APPLY
        arguments = self.visit_children(listed)
        if self.exprs[callee].op == Op.NAME and self.exprs[callee].text == "panic":
            self.facts.raised += arguments
        elif self.exprs[callee].text == "As" and self.text(function) == "errors.As":
            self.facts.caught += [self.add(Op.TYPE_OF, node, "", (target,)) for target in arguments[1:]]
        return self.call(node, callee, arguments)

    def _new(self, node: Node, operand: int) -> int:
        """`new` takes a type or a value."""
        expr = self.exprs[operand]
        is_type = expr.op in (Op.NAME, Op.ATTRIBUTE, Op.APPLY, Op.SUBSCRIPT, Op.BUILTIN, Op.DEFINITION)
        return self.add(Op.NEW, node, "", (operand,)) if is_type else operand

    def on_composite_literal(self, node: Node) -> int:
        return self._composite(node, self.visit_field(node, "type"), node.child_by_field_name("body"))

    def _composite(self, node: Node, made: int, body: Node | None) -> int:
        whole = self.add(Op.CAST, node, "", (made,))
        items = [self._element(element, whole) for element in parts_of(body)]
        expr = self.exprs[made]
        if expr.op == Op.APPLY and self.exprs[expr.parts[0]].text in (SLICE, "map"):
            return self.add(Op.CAST, node, "", (made, *items))
        return self.add(Op.NEW, node, "", (made, *items))

    def _element(self, node: Node, whole: int) -> int:
        if node.type != "keyed_element":
            return self._item(node, whole)
        key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
        name = next(iter(parts_of(key)), None)
        if name is not None and name.type == "identifier":
            self.add(Op.NAME, name, self.text(name), (whole,), KEY_ROLE)
            return self.add(Op.KEYWORD, node, self.text(name), (self._item(value, whole, name),))
        self._item(key, whole, is_key=True)
        return self._item(value, whole, name)

    def _item(self, wrapper: Node | None, whole: int, key: Node | None = None, *, is_key: bool = False) -> int:
        node = next(iter(parts_of(wrapper)), None)
        if node is None or wrapper is None or wrapper.is_error:
            return self.visit(wrapper)
        if node.type != "literal_value":
            return self.assigned(key, node)
        part = self.add(Op.SPECIAL, node, "key", (whole,)) if is_key else self.add(Op.ELEMENT, node, "", (whole,))
        return self._composite(node, self.add(Op.TYPE_OF, node, "", (part,)), node)

    def assigned(self, target: Node | None, value: Node) -> int:
        """A value that is put in a variable or field. A function literal takes that name."""
        if target is None or value.type != "func_literal":
            return self.visit(value)
        if target.type == "selector_expression":
            target = target.child_by_field_name("field")
        name = self.text(target) if target and target.type in ("identifier", "field_identifier") else ""
        index = self.function_literal(value, "" if name == "_" else name, ("assigned",))
        return self.add(Op.DEFINITION, value, "", (index,))

    def on_func_literal(self, node: Node) -> int:
        return self.add(Op.DEFINITION, node, "", (self.function_literal(node),))

    def function_literal(self, node: Node, name: str = "", modifiers: tuple[str, ...] = ()) -> int:
        """Gives the index of the definition, which is not bound."""
        index = self.define("function", name, node, bind=False, is_public=False, modifiers=modifiers)
        self.enter(ScopeKind.FUNCTION, index)
        self.declare_signature(index, node)
        self.visit_children(node.child_by_field_name("body"))
        self.leave()
        return index

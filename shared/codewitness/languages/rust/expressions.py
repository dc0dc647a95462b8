"""Rust expressions, blocks and patterns as facts."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod

from tree_sitter import Node

from codewitness.graph.facts import Op, Parameter, Role, ScopeKind
from codewitness.languages.rust.forms import ARRAY, ASSIGN, AWAIT, DEREF, DEREF_TWICE, ELEMENT, PAYLOAD, TRY
from codewitness.languages.rust.type_syntax import RustTypes, first_of, parts_of
from codewitness.resolve.values import TUPLE

_SUFFIX = re.compile(r"[iu](?:8|16|32|64|128|size)$|^[\d_.]+(f32|f64)$")
_DATA = re.compile(rb"""(?:[\s,()\[\]&.-]++|\d\w*+|b?'(?:[^'\\]|\\.)++'|b?"(?:[^"\\]|\\.)*+")*+""")
_TABLE_BYTES = 400
_MAX_OUTCOMES = 8


class RustExpressions(RustTypes, ABC):
    @abstractmethod
    def statements(self, node: Node | None) -> int:
        """Visits the items and statements of a block or file. Gives the value of the last."""

    def on_identifier(self, node: Node) -> int:
        return self.path(node, Role.VALUE)

    on_self = on_scoped_identifier = on_identifier

    def on_string_literal(self, node: Node) -> int:
        text = self.text(node)
        if text.startswith("b"):
            return self.add(Op.COLLECTION, node, ARRAY, (self.constant(Op.LITERAL, "u8"),))
        return self.constant(Op.STRING, text.partition('"')[2].rpartition('"')[0])

    on_raw_string_literal = on_string_literal

    def on_integer_literal(self, node: Node) -> int:
        suffix = _SUFFIX.search(self.text(node))
        return self.constant(Op.LITERAL, suffix[1] or suffix[0] if suffix else "")

    on_float_literal = on_integer_literal

    def on_char_literal(self, node: Node) -> int:
        return self.constant(Op.LITERAL, "u8" if self.text(node).startswith("b") else "char")

    def on_boolean_literal(self, node: Node) -> int:
        return self.constant(Op.LITERAL, "bool")

    def each(self, node: Node | None) -> list[int]:
        return [self.visit(child) for child in parts_of(node)]

    def last(self, node: Node) -> int:
        return (self.each(node) or [0])[-1]

    on_parenthesized_expression = on_unsafe_block = on_const_block = on_else_clause = last

    def on_reference_expression(self, node: Node) -> int:
        return self.borrowed(node, self.last(node))

    def on_expression_statement(self, node: Node) -> int:
        value = self.last(node)
        return 0 if self.source.endswith(b";", 0, node.end_byte) else value

    def on_block(self, node: Node) -> int:
        self.enter(ScopeKind.BLOCK)
        value = self.statements(node)
        self.leave()
        return value

    def on_async_block(self, node: Node) -> int:
        return self.add(Op.COLLECTION, node, "Future", (self.last(node),))

    def on_tuple_expression(self, node: Node) -> int:
        return self.add(Op.COLLECTION, node, TUPLE, tuple(self.each(node)))

    on_unit_expression = on_tuple_expression

    def on_array_expression(self, node: Node) -> int:
        start, end = node.start_byte, node.end_byte
        if end - start > _TABLE_BYTES and _DATA.fullmatch(self.source, start, end):
            return self.add(Op.COLLECTION, node, ARRAY, (self.visit(first_of(node)),))
        items = self.each(node)
        return self.add(Op.COLLECTION, node, ARRAY, tuple(items[:1] if node.child_by_field_name("length") else items))

    def on_range_expression(self, node: Node) -> int:
        return self.add(Op.COLLECTION, node, "Range", tuple(self.each(node)))

    def on_field_expression(self, node: Node) -> int:
        return self.attribute(self.visit_field(node, "value"), node.child_by_field_name("field"))

    def on_generic_function(self, node: Node) -> int:
        function = self.visit_field(node, "function")
        return self.add(Op.APPLY, node, "", (function, *self.types(node.child_by_field_name("type_arguments"))))

    def on_call_expression(self, node: Node) -> int:
        function = node.child_by_field_name("function")
        callee = self.visit(function)
        if function is not None and function.type == "parenthesized_expression":
            # `(a.b)()` calls what the field holds.
            callee = self.add(Op.EITHER, node, "", (callee,))
        arguments = self.each(node.child_by_field_name("arguments"))
        if self.exprs[callee].text == "Err":
            # A variable holds an error that is only passed on.
            self.facts.raised += [each for each in arguments if not self._is_variable(each)]
        return self.call(node, callee, arguments)

    def _is_variable(self, index: int) -> bool:
        return self.exprs[index].op == Op.NAME and not self.exprs[index].text[:1].isupper()

    def on_struct_expression(self, node: Node) -> int:
        made = self.path(node.child_by_field_name("name"), Role.TYPE)
        instance, arguments = self.add(Op.CAST, node, "", (made,)), []
        for part in parts_of(node.child_by_field_name("body")):
            value = self.last(part)
            if part.type == "base_field_initializer":
                arguments.append(self.add(Op.SPREAD, part, "", (value,)))
            elif name := part.child_by_field_name("field") or first_of(part):
                self.attribute(instance, name)
                arguments.append(self.add(Op.KEYWORD, part, self.word(name), (value,)))
        return self.call(node, made, arguments, Op.NEW)

    def on_index_expression(self, node: Node) -> int:
        parts = tuple(self.each(node))
        return self.add(Op.SUBSCRIPT, node, "", parts) if len(parts) == 2 else 0

    def on_type_cast_expression(self, node: Node) -> int:
        self.visit_field(node, "value")
        return self.add(Op.CAST, node, "", (self.visit_field(node, "type"),))

    def on_await_expression(self, node: Node) -> int:
        return self.add(Op.SPECIAL, node, AWAIT, (self.last(node),))

    def on_try_expression(self, node: Node) -> int:
        self.count_branch()
        return self.add(Op.SPECIAL, node, TRY, (self.last(node),))

    def on_unary_expression(self, node: Node) -> int:
        value = self.last(node)
        if not self.source.startswith(b"*", node.start_byte):
            return value
        inner = self.exprs[value]
        if inner.op == Op.SPECIAL and inner.text in (DEREF, DEREF_TWICE):
            return self.add(Op.SPECIAL, node, DEREF_TWICE, inner.parts)
        return self.add(Op.SPECIAL, node, DEREF, (value,))

    def on_binary_expression(self, node: Node) -> int:
        return self.binary(node, "bool")

    def on_assignment_expression(self, node: Node) -> None:
        self.add(Op.SPECIAL, node, ASSIGN, (self.visit_field(node, "left"), self.visit_field(node, "right")))

    def on_return_expression(self, node: Node) -> None:
        self.add_return(self.last(node))

    def add_return(self, value: int) -> None:
        """Kept for a function with a declared result too, which tells `Default::default()` what to make."""
        if value and (function := self.function()) and len(function.returns) < _MAX_OUTCOMES:
            function.returns += (value,)

    def either(self, node: Node, outcomes: list[int]) -> int:
        parts = tuple(filter(None, outcomes))
        return self.add(Op.EITHER, node, "", parts) if parts else 0

    def _guarded(self, node: Node, body: str) -> int:
        self.count_branch()
        self.enter(ScopeKind.BLOCK)
        self.visit_field(node, "condition")
        value = self.visit_field(node, body)
        self.leave()
        return value

    def on_if_expression(self, node: Node) -> int:
        return self.either(node, [self._guarded(node, "consequence"), self.visit_field(node, "alternative")])

    def on_while_expression(self, node: Node) -> None:
        self._guarded(node, "body")

    on_loop_expression = on_while_expression

    def on_for_expression(self, node: Node) -> None:
        element = self.add(Op.SPECIAL, node, ELEMENT, (self.visit_field(node, "value"),))
        self.enter(ScopeKind.BLOCK)
        self.pattern(node.child_by_field_name("pattern"), element)
        self._guarded(node, "body")
        self.leave()

    def on_match_expression(self, node: Node) -> int:
        value = self.visit_field(node, "value")
        outcomes: list[int] = []
        for arm in parts_of(node.child_by_field_name("body")):
            if outcomes:
                self.count_branch()
            self.enter(ScopeKind.BLOCK)
            if (test := arm.child_by_field_name("pattern")) is not None:
                self.pattern(next(iter(test.children), None), value)
                self.visit_field(test, "condition")
            outcomes.append(self.visit_field(arm, "value"))
            self.leave()
        return self.either(node, outcomes)

    def on_let_condition(self, node: Node) -> None:
        self.pattern(node.child_by_field_name("pattern"), self.visit_field(node, "value"))

    def on_let_declaration(self, node: Node) -> None:
        target, given = node.child_by_field_name("pattern"), node.child_by_field_name("value")
        declared = self.visit_field(node, "type")
        is_name = target is not None and target.type == "identifier"
        if is_name and given is not None and given.type == "closure_expression":
            index = self._closure(given, self.word(target), node)
            self.definitions[index].context = declared
            self.bind(self.word(target), definition=index)
            return
        value = self.visit(given)
        if (otherwise := node.child_by_field_name("alternative")) is not None:
            self.count_branch()
            self.visit(otherwise)
        if is_name:
            self.bind(self.word(target), value, declared)
        else:
            self.pattern(target, self.add(Op.CAST, node, "", (declared,)) if declared else value)

    def on_closure_expression(self, node: Node) -> int:
        return self.add(Op.DEFINITION, node, "", (self._closure(node, "", node),))

    def _closure(self, node: Node, name: str, span: Node) -> int:
        index = self.define("function", name, span, bind=False, is_public=False, modifiers=("closure",))
        self.function_body(index, node)
        return index

    def function_body(self, index: int, node: Node) -> None:
        """The generics, parameters, result and body of a function or closure."""
        function, body = self.definitions[index], node.child_by_field_name("body")
        self.enter(ScopeKind.FUNCTION, index)
        self.declare_generics(index, node)
        listed = node.child_by_field_name("parameters")
        for parameter in listed.children if listed else ():
            if parameter.type == "_" or (parameter.is_named and not parameter.is_extra):
                self._parameter(index, parameter)
        if (result := node.child_by_field_name("return_type")) is not None:
            function.type = self.visit(result)
            function.return_type = self.one_line(result.start_byte, result.end_byte)
        if function.name:
            function.signature = self.one_line(node.start_byte, body.start_byte if body else node.end_byte).rstrip(";,")
        self.add_return(self.visit(body))
        self.leave()

    def _parameter(self, function: int, node: Node) -> None:
        if node.type == "self_parameter":
            own = self.borrowed(node, self.add(Op.NAME, node, "Self", (), Role.TYPE))
            self.add_parameter(function, Parameter("self", own), node)
        elif node.type != "attribute_item":
            target = node.child_by_field_name("pattern") if node.type == "parameter" else node
            declared = self.visit_field(node, "type") if node.type == "parameter" else 0
            name = self.one_line(target.start_byte, target.end_byte).removeprefix("mut ") if target else "_"
            self.pattern(target, self.add_parameter(function, Parameter(name, declared), node, bind=False))

    def pattern(self, node: Node | None, value: int) -> None:
        """Binds the names of a pattern to their parts of a value. A capital marks a constant or a variant."""
        if node is None:
            return
        match node.type:
            case "identifier" | "self" | "shorthand_field_identifier" if not self.word(node)[:1].isupper():
                self.bind(self.word(node), value)
            case "ref_pattern" | "mut_pattern" | "reference_pattern" | "captured_pattern" | "or_pattern":
                for part in parts_of(node):
                    self.pattern(part, value)
            case "tuple_pattern":
                self._tuple_pattern(node, value)
            case "slice_pattern":
                element = self.add(Op.SPECIAL, node, ELEMENT, (value,))
                for part in parts_of(node):
                    self.pattern(part, value if self.text(part).endswith("..") else element)
            case "tuple_struct_pattern":
                path = self.path(node.child_by_field_name("type"), Role.VALUE)
                for place, part in self._places(node):
                    self.pattern(part, self.add(Op.SPECIAL, part, f"{PAYLOAD}{place}", (path, value)))
                    if self.exprs[path].text == "Err":
                        self._catch(part)
            case "struct_pattern":
                self._struct_pattern(node, value)
            case _:
                self.visit(node)

    def _catch(self, pattern: Node) -> None:
        """The pattern within `Err(...)` may name a struct, or a variant of an enum."""
        named = pattern.child_by_field_name("type") or pattern
        if named is not pattern or named.type == "scoped_identifier":
            self.facts.caught.append(self.path(named.child_by_field_name("path") or named, Role.TYPE))

    def _tuple_pattern(self, node: Node, value: int) -> None:
        places = self._places(node)
        is_parenthesised = len(places) == 1 and all(each.type != "," for each in node.children)
        for place, part in places:
            self.pattern(part, value if is_parenthesised else self.add(Op.ITEM, part, str(place), (value,)))

    def _struct_pattern(self, node: Node, value: int) -> None:
        path = self.path(node.child_by_field_name("type"), Role.TYPE)
        instance = self.add(Op.CAST, node, "", (path,))
        for part in parts_of(node):
            if part.type == "field_pattern" and (name := part.child_by_field_name("name")):
                self.attribute(instance, name)
                held = self.add(Op.SPECIAL, part, PAYLOAD + self.word(name), (path, value))
                self.pattern(part.child_by_field_name("pattern") or name, held)

    @staticmethod
    def _places(node: Node) -> list[tuple[int, Node]]:
        """The patterns between parentheses. Those after `..` count from the end."""
        path = node.child_by_field_name("type")
        parts = [each for each in node.children if each.type not in ("(", ")", ",") and not each.is_extra]
        parts = parts[1:] if path else parts
        rest = next((place for place, each in enumerate(parts) if each.type == "remaining_field_pattern"), len(parts))
        return [
            (place if place < rest else place - len(parts), each) for place, each in enumerate(parts) if place != rest
        ]

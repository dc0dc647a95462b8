"""TypeScript and JavaScript expressions, patterns and control flow as facts."""

from __future__ import annotations

from abc import abstractmethod
from typing import ClassVar

from tree_sitter import Node

from codewitness.graph.facts import Op, Role, ScopeKind
from codewitness.languages.flow import TypeTests
from codewitness.languages.typescript.types import TypeScriptTypes
from codewitness.resolve.values import TUPLE

REQUIRED = Role.CALLEE
"""The role of an IMPORT that `require` makes."""
COMPUTED_IMPORT = "computed import"
_MAX_ITEMS = 64
_WRAPPERS = frozenset({"parenthesized_expression", "non_null_expression", "satisfies_expression", "as_expression"})
_PATHS = ("identifier", "member_expression")
_EXITS = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})


def unwrapped(node: Node | None) -> Node | None:
    """The expression under brackets, casts and `!`."""
    while node is not None and node.named_child_count:
        if node.type == "type_assertion":
            node = node.named_children[-1]
        elif node.type in _WRAPPERS:
            node = next((child for child in node.named_children if not child.is_extra), None)
        else:
            break
    return node


def is_plain_string(node: Node) -> bool:
    if node.type == "template_string":
        return all(each.type == "string_fragment" for each in node.named_children)
    return node.type == "string"


class TypeScriptExpressions(TypeScriptTypes):
    branches: ClassVar[frozenset[str]] = frozenset({"while_statement", "do_statement", "switch_case"})

    @abstractmethod
    def declare(self, name: Node, value: int, declared: int, keyword: str) -> None:
        """Binds one name of a pattern. With no keyword it is an assignment."""

    def on_identifier(self, node: Node) -> int:
        return self.name(node)

    on_shorthand_property_identifier = on_identifier

    def on_this(self, node: Node) -> int:
        return self.add(Op.SELF, node)

    def on_super(self, node: Node) -> int:
        return self.add(Op.SUPER, node)

    def on_member_expression(self, node: Node) -> int:
        return self.attribute(self.receiver(node.child_by_field_name("object")), node.child_by_field_name("property"))

    def on_subscript_expression(self, node: Node) -> int:
        container, key = self.visit_field(node, "object"), node.child_by_field_name("index")
        place = self.text(key) if key is not None and key.type == "number" else ""
        return self.add(Op.SUBSCRIPT, node, place if place.isdecimal() else "", (container, self.visit(key)))

    def on_call_expression(self, node: Node) -> int:
        function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function is not None and listed is not None and listed.named_child_count:
            loads = function.type == "import" or (function.type == "identifier" and self.text(function) == "require")
            if loads and is_plain_string(module := listed.named_children[0]):
                found = self.add_import(node, self.string(module))
                if function.type != "import":
                    self.exprs[found].role = REQUIRED
                    return found
                self.facts.imports[-1].deferred = True
                return self.add(Op.COLLECTION, node, "Promise", (found,))
            if loads:
                self.add(Op.SPECIAL, node, COMPUTED_IMPORT, (self.constant(Op.STRING, self._file_pattern(module)),))
        return self._call(node, function, listed)

    def _file_pattern(self, specifier: Node) -> str:
        """The name of the file that a computed specifier ends in, with a star for each unknown part."""
        parts = specifier.named_children if specifier.type == "template_string" else [specifier]
        pattern = "".join(self.text(each) if each.type == "string_fragment" else "*" for each in parts)
        return pattern.rpartition("/")[2].rsplit(".", 1)[0]

    def _call(self, node: Node, function: Node | None, listed: Node | None) -> int:
        # The grammar reads `await f<T>(x)` as a call of `await f`, and likewise after an operator.
        if function is not None and function.type in ("await_expression", "unary_expression", "binary_expression"):
            self.visit_field(function, "left")
            call = self._call(node, function.named_children[-1], listed)
            return self.add(Op.AWAIT, node, "", (call,)) if function.type == "await_expression" else 0
        callee = self.applied(self.visit(function), node)
        is_tagged = listed is not None and listed.type == "template_string"
        arguments = [self.visit(listed)] if is_tagged else self.visit_children(listed)
        if arguments and self.exprs[callee].text == "all" and self.text(function) == "Promise.all":
            self._keep_places(arguments[0])
        return self.call(node, callee, arguments)

    def _keep_places(self, value: int) -> int:
        """Makes an array literal a tuple, where the compiler does."""
        expr = self.exprs[value]
        is_array = expr.op == Op.COLLECTION and expr.text == "Array"
        if is_array and all(self.exprs[part].op != Op.SPREAD for part in expr.parts):
            expr.text = TUPLE
        return value

    def on_new_expression(self, node: Node) -> int:
        callee = self.applied(self.visit_field(node, "constructor"), node)
        return self.call(node, callee, self.visit_children(node.child_by_field_name("arguments")), Op.NEW)

    def on_instantiation_expression(self, node: Node) -> int:
        return self.applied(self.visit(node.named_children[0]), node)

    def on_jsx_opening_element(self, node: Node) -> None:
        """An element calls its component. A lower-case name is a tag of the platform."""
        name = node.child_by_field_name("name")
        is_component = name is not None and (name.type == "member_expression" or self.text(name)[:1].isupper())
        callee = self.visit(name) if is_component else 0
        for attribute in node.children_by_field_name("attribute"):
            self.visit(attribute)
        if callee:
            self.call(node, callee, ())

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_jsx_closing_element(self, node: Node) -> None:
        """It repeats the opening name."""

    def on_parenthesized_expression(self, node: Node) -> int:
        return self.first(node)

    on_non_null_expression = on_expression_statement = on_decorator = on_parenthesized_expression

    def on_satisfies_expression(self, node: Node) -> int:
        value, *rest = self.visit_children(node)
        self.expect(value, rest[0] if rest else 0)
        return value

    def on_as_expression(self, node: Node) -> int:
        value, *rest = self.visit_children(node)
        return self._cast(node, value, rest[0]) if rest else self._keep_places(value)

    def on_type_assertion(self, node: Node) -> int:
        target = self.first(node.named_children[0])
        return self._cast(node, self.visit(node.named_children[-1]), target)

    def _cast(self, node: Node, value: int, target: int) -> int:
        """`as any` only silences the checker, so the value stays what it was."""
        if not target:
            return value
        self.expect(value, target)
        return self.add(Op.CAST, node, "", (target, value))

    def on_unary_expression(self, node: Node) -> None:
        operand = node.named_children[-1]
        if self._operator(node) == "delete":
            self.write(operand)
        else:
            self.visit(operand)

    def on_sequence_expression(self, node: Node) -> int:
        return self.visit_children(node)[-1]

    def on_await_expression(self, node: Node) -> int:
        return self.add(Op.AWAIT, node, "", (self.first(node),))

    def on_spread_element(self, node: Node) -> int:
        return self.add(Op.SPREAD, node, "", (self.first(node),))

    def on_yield_expression(self, node: Node) -> None:
        value, function = self.first(node), self.function()
        if function is not None and len(function.yields) < 4:
            delegates = node.child_count > 1 and node.children[1].type == "*"
            function.yields += (self.add(Op.ELEMENT, node, "", (value,)) if delegates else value,)

    def string(self, node: Node) -> str:
        return self.text(node)[1:-1]

    def on_string(self, node: Node) -> int:
        return self.constant(Op.STRING, self.string(node))

    def on_template_string(self, node: Node) -> int:
        parts = [
            self.first(child) if child.type == "template_substitution" else self.constant(Op.STRING, self.text(child))
            for child in node.named_children
        ]
        if all(self.exprs[part].op == Op.STRING for part in parts):
            return self.constant(Op.STRING, "".join(self.exprs[part].text for part in parts))
        return self.add(Op.TEMPLATE, node, "", tuple(parts[:_MAX_ITEMS]))

    def on_number(self, node: Node) -> int:
        return self.constant(Op.LITERAL, "Number")

    def on_meta_property(self, node: Node) -> int:
        return self.add(Op.SPECIAL, node, self.text(node))

    def on_true(self, node: Node) -> int:
        return self.boolean("Boolean", node)

    on_false = on_true

    def on_regex(self, node: Node) -> int:
        return self.constant(Op.LITERAL, "RegExp")

    def on_array(self, node: Node) -> int:
        return self.add(Op.COLLECTION, node, "Array", tuple(self.visit_children(node)))

    def on_binary_expression(self, node: Node) -> int:
        operator = self.text(node.child_by_field_name("operator"))
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        first = self.visit(left)
        if operator not in ("&&", "||", "??"):
            second = self.visit(right)
            return self.add(Op.BINARY, node, operator, (first, second)) if operator == "+" else 0
        self.count_branch()
        # Only the nearest test counts, so that a long chain is not read again at each link.
        nearest = left.child_by_field_name("right") if left and self._operator(left) == operator else left
        second = self.guarded(right, self.type_tests(nearest, operator == "&&"))
        return second if operator == "&&" else self.add(Op.EITHER, node, "", (first, second))

    def _operator(self, node: Node) -> str:
        return self.text(node.child_by_field_name("operator"))

    def on_ternary_expression(self, node: Node) -> int:
        self.count_branch()
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        first = self.guarded(node.child_by_field_name("consequence"), self.type_tests(condition, True))
        second = self.guarded(node.child_by_field_name("alternative"), self.type_tests(condition, False))
        return self.add(Op.EITHER, node, "", (first, second))

    def type_tests(self, condition: Node | None, holds: bool) -> TypeTests:
        """What is known of names once a condition has turned out true, or false."""
        node = unwrapped(condition)
        if node is None:
            return []
        operator, children = self._operator(node), node.named_children
        if operator == "!":
            return self.type_tests(children[-1], not holds)
        if operator in ("&&", "||"):
            left, right = self.type_tests(children[0], holds), self.type_tests(children[-1], holds)
            return left + right if holds == (operator == "&&") else self.either_test(node, left, right)
        if holds and operator == "instanceof" and children[0].type in _PATHS:
            return [(self.text(children[0]), self._plain_name(children[-1], Role.VALUE))]
        if holds and node.type == "call_expression" and children[-1].named_child_count:
            subject = children[-1].named_children[0]
            if subject.type in _PATHS and (guard := self._plain_name(children[0], Role.CALLEE)):
                return [(self.text(subject), self.add(Op.SPECIAL, node, "guard", (guard,)))]
        return []

    def _plain_name(self, node: Node, role: int) -> int:
        """A dotted name, visited once more. Anything else might hold a call, which must not be counted twice."""
        if node.type == "identifier":
            return self.name(node, role)
        owner = self._plain_name(node.named_children[0], Role.VALUE) if node.type == "member_expression" else 0
        return owner and self.attribute(owner, node.child_by_field_name("property"), role)

    def guarded(self, node: Node | None, tests: TypeTests) -> int:
        """Visits what runs only on some condition."""
        first = len(self.facts.bindings)
        self.narrow(tests)
        narrowed = self.facts.bindings[first:]
        found = self.visit(node)
        for binding in narrowed:
            binding.reach = len(self.exprs)
        return found

    def on_if_statement(self, node: Node) -> None:
        self.count_branch()
        condition, body = node.child_by_field_name("condition"), node.child_by_field_name("consequence")
        self.visit(condition)
        self.guarded(body, self.type_tests(condition, True))
        last = body.named_children[-1] if body and body.type == "statement_block" and body.named_child_count else body
        if (other := node.child_by_field_name("alternative")) is not None:
            self.guarded(other, self.type_tests(condition, False))
        elif last is not None and last.type in _EXITS:
            self.narrow(self.type_tests(condition, False))

    def on_statement_block(self, node: Node) -> None:
        self.enter(ScopeKind.BLOCK)
        self.visit_children(node)
        self.leave()

    on_switch_body = on_statement_block

    def on_for_statement(self, node: Node) -> None:
        self.count_branch()
        self.on_statement_block(node)

    def on_for_in_statement(self, node: Node) -> None:
        self.count_branch()
        items = self.add(Op.ELEMENT, node, "", (self.visit_field(node, "right"),))
        self.enter(ScopeKind.BLOCK)
        value = items if self._operator(node) == "of" else self.constant(Op.LITERAL, "String")
        self.pattern(node.child_by_field_name("left"), value, 0, self.text(node.child_by_field_name("kind")) and "let")
        self.visit_field(node, "body")
        self.leave()

    def on_catch_clause(self, node: Node) -> None:
        self.count_branch()
        self.enter(ScopeKind.BLOCK)
        parameter, first = node.child_by_field_name("parameter"), len(self.facts.bindings)
        self.pattern(parameter, 0, 0, "let")
        self.visit_field(node, "body")
        self.leave()
        # A clause takes everything. The types that it handles are those that it tests for.
        tests = (each for each in self.facts.bindings[first:] if each.narrows)
        self.facts.caught += [each.type for each in tests if each.name == self.text(parameter)]

    def on_throw_statement(self, node: Node) -> None:
        self.facts.raised.append(self.first(node))

    def on_return_statement(self, node: Node) -> None:
        self.add_return(self.first(node))

    def pattern(self, node: Node | None, value: int, declared: int, keyword: str) -> None:
        """Binds the names in a pattern to the parts of a value."""
        if node is None:
            return
        if node.type in ("identifier", "shorthand_property_identifier_pattern"):
            self.declare(node, value, declared, keyword)
            return
        if declared:
            value = self.add(Op.CAST, node, "", (declared,))
        if node.type in ("assignment_pattern", "object_assignment_pattern"):
            default = self.visit_field(node, "right")
            self.pattern(node.child_by_field_name("left"), self.add(Op.EITHER, node, "", (value, default)), 0, keyword)
        elif node.type == "object_pattern":
            for child in node.named_children:
                self._property_pattern(child, value, keyword)
        elif node.type == "array_pattern":
            self._keep_places(value)
            place = 0
            for child in node.children:
                place += child.type == ","
                if child.is_named and not child.is_extra:
                    part = value if child.type == "rest_pattern" else self.add(Op.ITEM, child, str(place), (value,))
                    self.pattern(child, part, 0, keyword)
        elif node.type == "rest_pattern":
            self.pattern(node.named_child(0), value, 0, keyword)
        else:
            self.write(node)

    def _property_pattern(self, node: Node, source: int, keyword: str) -> None:
        if node.type == "rest_pattern" or node.is_extra:
            self.pattern(node, source, 0, keyword)
            return
        key = node.child_by_field_name("key") or node.child_by_field_name("left") or node
        if key.type == "computed_property_name":
            value = self.visit(key)
        else:
            is_required = self.exprs[source].op == Op.IMPORT
            value = self.add(Op.IMPORTED if is_required else Op.ATTRIBUTE, key, self.key(key), (source,))
        self.pattern(node.child_by_field_name("value") or node, value, 0, keyword)

    def key(self, node: Node | None) -> str:
        """The name of a property, without quotes."""
        return self.string(node) if node is not None and node.type == "string" else self.text(node)

"""Python expressions as facts."""

from __future__ import annotations

import re

from tree_sitter import Node

from codewitness.graph.facts import Expr, Op, Parameter, ScopeKind
from codewitness.languages.builder import MAX_STRING
from codewitness.languages.flow import FlowBuilder, TypeTests
from codewitness.languages.python.quoted import quoted_type

_MAX_ITEMS = 64
"""A longer literal collection is data: only its first items are kept."""
_COMPREHENSIONS = {"list_comprehension": "list", "set_comprehension": "set", "generator_expression": "Iterator"}
_SPLATS = {"list_splat_pattern": "*", "dictionary_splat_pattern": "**"}
_SEQUENCE_PATTERNS = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"})
_LOADERS = frozenset({"import_module", "insert", "append"})
_QUOTED = re.compile(r"""["']([^"'\n]*)["']""")
_PLACE = re.compile(r"-?\d{1,3}")


class PythonExpressions(FlowBuilder):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.in_annotation = False
        self.private_attributes: list[int] = []

    def annotation(self, node: Node | None) -> int:
        outer, self.in_annotation = self.in_annotation, True
        found = self.visit(node)
        self.in_annotation = outer
        return found

    def on_identifier(self, node: Node) -> int:
        # `add` written out, since a third of all expressions are names.
        exprs, name = self.exprs, self.source[node.start_byte : node.end_byte].decode()
        exprs.append(Expr(Op.NAME, name, (), self.scope, node.start_point[0] + 1))
        return len(exprs) - 1

    def on_attribute(self, node: Node) -> int:
        receiver = self.receiver(node.child_by_field_name("object"))
        found = self.attribute(receiver, node.child_by_field_name("attribute"))
        if (name := self.exprs[found].text).startswith("__") and not name.endswith("__"):
            self.private_attributes.append(found)
        return found

    def on_member_type(self, node: Node) -> int:
        return self.attribute(self.visit(node.named_children[0]), node.named_children[-1])

    def on_dotted_name(self, node: Node) -> int:
        first, *rest = node.named_children
        found = self.visit(first)
        for name in rest:
            found = self.attribute(found, name)
        return found

    def on_call(self, node: Node) -> int:
        if node.end_byte - node.start_byte == 7 and self.source.startswith(b"super()", node.start_byte):
            return self.add(Op.SUPER, node)
        callee = self.visit(node.child_by_field_name("function"))
        listed = node.child_by_field_name("arguments")
        if listed is not None and listed.type == "generator_expression":
            return self.call(node, callee, [self.visit(listed)])
        if self.exprs[callee].text == "cast" and listed is not None and listed.named_child_count == 2:
            target, value = listed.named_children
            return self.call(node, callee, [self.annotation(target), self.visit(value)])
        call = self.call(node, callee, self.visit_children(listed))
        return self._load_modules(node, call) if self.exprs[callee].text in _LOADERS else call

    def _load_modules(self, node: Node, call: int) -> int:
        """`import_module("a.b")` is an import. The note `sys.path` holds the written part of each added folder."""
        callee, last = self.text(node.child_by_field_name("function")), self.exprs[self.exprs[call].parts[-1]]
        if callee in ("importlib.import_module", "import_module") and len(self.exprs[call].parts) == 2:
            is_absolute = last.op == Op.STRING and all(map(str.isidentifier, last.text.split(".")))
            return self.add_import(node, last.text) if is_absolute else call
        if callee in ("sys.path.insert", "sys.path.append"):
            steps = "/".join(_QUOTED.findall(self.text(node))).split("/")
            self.facts.notes.setdefault("sys.path", []).append("/".join(each for each in steps if each.strip(".")))
        return call

    def on_keyword_argument(self, node: Node) -> int:
        name, given = self.text(node.child_by_field_name("name")), node.child_by_field_name("value")
        is_bound = name == "bound" and b"TypeVar" in self.source[max(0, node.start_byte - 80) : node.start_byte]
        return self.add(Op.KEYWORD, node, name, (self.annotation(given) if is_bound else self.visit(given),))

    def on_list_splat(self, node: Node) -> int:
        stars = "*" if node.type == "list_splat" else "**"
        return self.add(Op.SPREAD, node, stars, (self.on_parenthesized_expression(node),))

    on_dictionary_splat = on_list_splat

    def on_parenthesized_expression(self, node: Node) -> int:
        found = self.visit_children(node)
        return found[0] if found else 0

    on_type = on_parenthesized_expression

    def on_await(self, node: Node) -> int:
        return self.add(Op.AWAIT, node, "", (self.on_parenthesized_expression(node),))

    def on_subscript(self, node: Node) -> int:
        first, *keys = [child for child in node.named_children if not child.is_extra]
        container = self.visit(first)
        if len(keys) == 1 and keys[0].type in ("integer", "unary_operator"):
            place = self.text(keys[0])
            if _PLACE.fullmatch(place):
                return self.add(Op.SUBSCRIPT, node, place, (container, self.constant(Op.LITERAL, "int")))
        return self._subscript(node, container, keys)

    def on_generic_type(self, node: Node) -> int:
        keys = [child for child in node.named_children[-1].named_children if not child.is_extra]
        return self._subscript(node, self.visit(node.named_children[0]), keys)

    def _subscript(self, node: Node, container: int, keys: list[Node]) -> int:
        outer, name = self.in_annotation, self.exprs[container].text
        parts = [container]
        for key in keys:
            # The strings of Literal and the metadata of Annotated name no types.
            if name == "Literal" or (name == "Annotated" and len(parts) > 1):
                self.in_annotation = False
            elif name in ("Union", "Optional", "List", "Type", "Iterable", "Sequence", "Callable"):
                self.in_annotation = True
            parts.append(self.visit(key))
        self.in_annotation = outer
        return self.add(Op.SUBSCRIPT, node, "", tuple(parts))

    def on_slice(self, node: Node) -> int:
        self.visit_children(node)
        return self.constant(Op.LITERAL, "slice")

    def on_union_type(self, node: Node) -> int:
        return self.add(Op.EITHER, node, "", tuple(self.visit_children(node)))

    def on_string(self, node: Node) -> int:
        start, end = node.start_byte, node.end_byte
        if self.source[start] in b"'\"":
            quote = 3 if end - start >= 6 and self.source[start + 1] == self.source[start] else 1
            content = self.source[start + quote : min(end - quote, start + MAX_STRING)].decode(errors="ignore")
            return quoted_type(self, node, content) if self.in_annotation else self.constant(Op.STRING, content)
        parts = []
        for child in node.named_children:
            if child.type == "string_content":
                parts.append(self.constant(Op.STRING, self.text(child)))
            elif child.type == "interpolation":
                parts.append(self.on_parenthesized_expression(child))
        if b"b" in self.source[start : start + 2].lower().partition(b'"')[0].partition(b"'")[0]:
            return self.constant(Op.LITERAL, "bytes")
        return self._joined(node, parts)

    def on_concatenated_string(self, node: Node) -> int:
        return self._joined(node, self.visit_children(node))

    def _joined(self, node: Node, parts: list[int]) -> int:
        if all(self.exprs[part].op == Op.STRING for part in parts):
            return self.constant(Op.STRING, "".join([self.exprs[part].text for part in parts]))
        return self.add(Op.TEMPLATE, node, "", tuple(parts[:_MAX_ITEMS]))

    def on_integer(self, node: Node) -> int:
        return self.constant(Op.LITERAL, "int")

    def on_float(self, node: Node) -> int:
        return self.constant(Op.LITERAL, "float")

    def on_true(self, node: Node) -> int:
        return self.boolean("bool", node)

    on_false = on_true

    def on_comparison_operator(self, node: Node) -> int:
        parts = self.visit_children(node)
        if len(parts) == 2 and self.exprs[parts[0]].op == Op.STRING and node.children[1].type in ("in", "not in"):
            self.add(Op.BINARY, node, "in", tuple(parts))
        return self.constant(Op.LITERAL, "bool")

    on_not_operator = on_comparison_operator

    def on_ellipsis(self, node: Node) -> int:
        return self.constant(Op.SPECIAL, "...")

    def on_comment(self, node: Node) -> int:
        return 0

    on_none = on_comment

    def on_list(self, node: Node) -> int:
        kind = "tuple" if node.type == "expression_list" else node.type
        return self.add(Op.COLLECTION, node, kind, tuple(self.visit_children(node)))

    on_set = on_tuple = on_expression_list = on_list

    def on_dictionary(self, node: Node) -> int:
        parts: list[int] = []
        for child in node.named_children:
            if child.type == "pair":
                parts += self.visit_field(child, "key"), self.visit_field(child, "value")
            else:
                self.visit(child)
        return self.add(Op.MAPPING, node, "dict", tuple(parts[:_MAX_ITEMS]))

    def on_binary_operator(self, node: Node) -> int:
        parts = self.visit_field(node, "left"), self.visit_field(node, "right")
        operator = self.text(node.child_by_field_name("operator"))
        return self.add(Op.EITHER if self.in_annotation else Op.BINARY, node, operator, parts)

    def on_boolean_operator(self, node: Node) -> int:
        self.count_branch()
        left = node.child_by_field_name("left")
        is_and = self.text(node.child_by_field_name("operator")) == "and"
        first = self.visit(left)
        second = self.guarded(node.child_by_field_name("right"), self.type_tests(left, is_and))
        return second if is_and else self.add(Op.EITHER, node, "", (first, second))

    def on_conditional_expression(self, node: Node) -> int:
        self.count_branch()
        children = [child for child in node.named_children if not child.is_extra]
        if len(children) != 3:
            return self.on_parenthesized_expression(node)
        chosen, condition, other = children
        self.visit(condition)
        first = self.guarded(chosen, self.type_tests(condition, True))
        return self.add(Op.EITHER, node, "", (first, self.guarded(other, self.type_tests(condition, False))))

    def type_tests(self, condition: Node | None, holds: bool) -> TypeTests:
        """What is known of names once a condition has turned out true, or false."""
        if condition is None or self.source.find(b"isinstance", condition.start_byte, condition.end_byte) < 0:
            return []
        children = condition.named_children
        if condition.type in ("not_operator", "parenthesized_expression"):
            return self.type_tests(children[0], holds == (condition.type != "not_operator"))
        if condition.type == "boolean_operator":
            left, right = self.type_tests(children[0], holds), self.type_tests(children[-1], holds)
            both = holds == (self.text(condition.child_by_field_name("operator")) == "and")
            return left + right if both else self.either_test(condition, self._proofs(left), self._proofs(right))
        # Projects wrap it under names such as `safe_isinstance` and `lenient_isinstance`.
        if condition.type == "call" and self.text(children[0]).endswith("isinstance"):
            arguments = children[-1].named_children
            if len(arguments) == 2 and arguments[0].type in (("identifier", "attribute") if holds else ("identifier",)):
                tested = self._tested_type(arguments[1])
                return [
                    (self.text(arguments[0]), tested if holds else self.add(Op.SPECIAL, condition, "not", (tested,)))
                ]
        return []

    def _proofs(self, tests: TypeTests) -> TypeTests:
        """Those that say what a name is, and not what it is not."""
        return [(name, tested) for name, tested in tests if self.exprs[tested].op != Op.SPECIAL]

    def _tested_type(self, node: Node) -> int:
        if node.type in ("tuple", "binary_operator"):
            return self.add(Op.EITHER, node, "", tuple(map(self._tested_type, node.named_children)))
        return self.visit(node) if node.type in ("identifier", "attribute") else 0

    def guarded(self, node: Node | None, tests: TypeTests) -> int:
        """Visits what runs only on some condition."""
        first = len(self.facts.bindings)
        self.narrow(tests)
        found = self.visit(node)
        self.end_branch(first)
        return found

    def on_named_expression(self, node: Node) -> int:
        value = self.visit_field(node, "value")
        scope = self.scope
        while self.facts.scopes[scope].kind == ScopeKind.BLOCK:
            scope = self.facts.scopes[scope].parent
        self.bind(self.text(node.child_by_field_name("name")), value, scope=scope)
        return value

    def on_list_comprehension(self, node: Node) -> int:
        self.enter(ScopeKind.BLOCK)
        for clause in node.named_children:
            if clause.type == "for_in_clause":
                self.count_branch()
                items = self.add(Op.ELEMENT, clause, "", (self.visit_field(clause, "right"),))
                self.assign(clause.child_by_field_name("left"), items)
            elif clause.type == "if_clause":
                self.count_branch()
                self.visit_children(clause)
                self.narrow(self.type_tests(clause.named_child(0), True))
        body = node.child_by_field_name("body")
        parts = tuple(self.visit_children(body)) if body and body.type == "pair" else (self.visit(body),)
        self.leave()
        kind = _COMPREHENSIONS.get(node.type)
        return self.add(Op.COLLECTION if kind else Op.MAPPING, node, kind or "dict", parts)

    on_set_comprehension = on_generator_expression = on_dictionary_comprehension = on_list_comprehension

    def on_yield(self, node: Node) -> int:
        value, function = self.on_parenthesized_expression(node), self.function()
        delegates = node.child_count > 1 and node.children[1].type == "from"
        if function is not None and len(function.yields) < 4:
            function.yields += (self.add(Op.ELEMENT, node, "", (value,)) if delegates else value,)
        return (
            self.add(Op.SPECIAL, node, "sent", (function.type,)) if function and function.type and not delegates else 0
        )

    def on_lambda(self, node: Node) -> int:
        index = self.define("function", "", node)
        self.lambda_body(node, index)
        return self.add(Op.DEFINITION, node, "", (index,))

    def lambda_body(self, node: Node, index: int) -> None:
        parameters = self.parameters(node.child_by_field_name("parameters"))
        self.enter(ScopeKind.FUNCTION, index)
        for parameter in parameters:
            self.add_parameter(index, parameter, node)
        self.add_return(self.visit_field(node, "body"))
        self.leave()

    def parameters(self, listed: Node | None) -> list[Parameter]:
        """Annotations and defaults are evaluated outside the function, so this comes before its scope opens."""
        found = []
        for node in listed.named_children if listed else ():
            kind = node.type
            if kind == "identifier":
                found.append(Parameter(self.text(node)))
            elif kind in _SPLATS or kind.endswith("_parameter"):
                name = node if kind in _SPLATS else node.named_children[0]
                default = node.child_by_field_name("value")
                declared = self.annotation(node.child_by_field_name("type"))
                variadic = _SPLATS.get(name.type, "")
                text = self.text(name).lstrip("* ")
                found.append(Parameter(text, declared, self.default(default), default is not None, variadic))
        return found

    def default(self, node: Node | None) -> int:
        return self.visit(node)

    def assign(self, target: Node | None, value: int, declared: int = 0) -> None:
        """Binds the names in the target of an assignment, a loop or a `with`."""
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            self.assign_name(target, value, declared)
        elif kind in _SEQUENCE_PATTERNS:
            children = [child for child in target.named_children if not child.is_extra]
            place = 0
            for child in children:
                if child.type in ("list_splat_pattern", "list_splat"):
                    rest = self.add(Op.COLLECTION, child, "list", (self.add(Op.ELEMENT, child, "", (value,)),))
                    self.assign(child.named_child(0), rest)
                    place -= len(children)
                else:
                    self.assign(child, value and self.add(Op.ITEM, child, str(place), (value,)))
                place += 1
        elif kind in ("as_pattern_target", "parenthesized_expression") and target.named_child_count:
            self.assign(target.named_child(0), value)
        elif kind == "attribute":
            self.assign_attribute(target, value, declared)
        else:
            self.facts.assignments.append((self.write(target), value))

    def assign_name(self, target: Node, value: int, declared: int) -> None:
        self.bind(self.text(target), value, declared)

    def assign_attribute(self, target: Node, value: int, declared: int) -> None:
        self.write(target)

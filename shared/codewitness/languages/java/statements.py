"""Java statements as facts."""

from __future__ import annotations

from tree_sitter import Node

from codewitness.graph.facts import Op, ScopeKind
from codewitness.languages.java.expressions import LABEL_ROLE, JavaExpressions, child_of_type, parts_of

_MAX_RESULTS = 16


class JavaStatements(JavaExpressions):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._yielded: list[int] = []

    def on_block(self, node: Node) -> None:
        self.enter(ScopeKind.BLOCK)
        self.visit_children(node)
        self.leave()

    def on_for_statement(self, node: Node) -> None:
        self.count_branch()
        self.on_block(node)

    on_do_statement = on_catch_clause = on_for_statement

    def on_if_statement(self, node: Node) -> None:
        """The variable of a pattern outlives the statement only where the test is negated."""
        self.count_branch()
        first, outer = len(self.facts.bindings), self.scope
        self.enter(ScopeKind.BLOCK)
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        patterns = [binding for binding in self.facts.bindings[first:] if binding.scope == self.scope]
        if patterns and "!(" in "".join(self.text(condition).split()):
            for binding in patterns:
                binding.scope = outer
        self.visit_field(node, "consequence" if node.type == "if_statement" else "body")
        self.leave()
        self.visit_field(node, "alternative")

    on_while_statement = on_if_statement

    def on_enhanced_for_statement(self, node: Node) -> None:
        self.count_branch()
        element = self.add(Op.ELEMENT, node, "", (self.visit_field(node, "value"),))
        self.enter(ScopeKind.BLOCK)
        declared = self.with_dimensions(self.visit_field(node, "type"), node)
        self.bind(self.text(node.child_by_field_name("name")), element, declared)
        self.visit_field(node, "body")
        self.leave()

    def on_labeled_statement(self, node: Node) -> None:
        for child in node.named_children[1:]:
            self.visit(child)

    def on_try_with_resources_statement(self, node: Node) -> None:
        self.enter(ScopeKind.BLOCK)
        self.visit_field(node, "resources")
        self.visit_field(node, "body")
        self.leave()
        for child in node.named_children:
            if child.type in ("catch_clause", "finally_clause"):
                self.visit(child)

    def on_resource(self, node: Node) -> None:
        if node.child_by_field_name("name") is None:
            self.visit_children(node)
        else:
            self.bind(self.text(node.child_by_field_name("name")), *self.initial(node, self.visit_field(node, "type")))

    def on_catch_formal_parameter(self, node: Node) -> None:
        types = self.visit_children(child_of_type(node, "catch_type"))
        self.facts.caught += types
        name = self.text(node.child_by_field_name("name"))
        if len(types) == 1:
            self.bind(name, type=types[0])
        else:
            caught = tuple([self.add(Op.CAST, node, "", (each,)) for each in types])
            self.bind(name, self.add(Op.SPECIAL, node, "common", caught))

    def on_local_variable_declaration(self, node: Node) -> None:
        self.visit(child_of_type(node, "modifiers"))
        declared = self.visit_field(node, "type")
        for declarator in node.children_by_field_name("declarator"):
            value, own_type = self.initial(declarator, declared)
            name = self.text(declarator.child_by_field_name("name"))
            self.bind(name, value, own_type, self.named_lambda(value))

    def initial(self, declarator: Node, declared: int) -> tuple[int, int]:
        """The value and the type of a variable. A lambda takes the variable's name."""
        declared, given = self.with_dimensions(declared, declarator), declarator.child_by_field_name("value")
        if given is not None and given.type == "lambda_expression":
            value = self.lambda_named(given, self.text(declarator.child_by_field_name("name")), declarator)
        else:
            value = self.visit(given) if declared else self.with_own_class(given)
        self._asked_as(declarator, value, declared)
        return value, declared

    def named_lambda(self, value: int) -> int:
        """The definition of a variable that `initial` found to be a lambda, or -1."""
        expr = self.exprs[value]
        return expr.parts[0] if expr.op == Op.DEFINITION and self.definitions[expr.parts[0]].name else -1

    def _asked_as(self, node: Node, value: int, declared: int) -> None:
        if value and declared:
            self.asked(node, value, self.add(Op.CAST, node, "", (declared,)))

    def on_return_statement(self, node: Node) -> None:
        given, function = self.visit_children(node), self.function()
        if given and function is not None:
            self._asked_as(node, given[0], function.type)
            function.returns = (*function.returns, given[0])[:_MAX_RESULTS]

    def on_throw_statement(self, node: Node) -> None:
        self.facts.raised += self.visit_children(node)

    def on_yield_statement(self, node: Node) -> None:
        self._yielded.append(self.on_parenthesized_expression(node))

    def on_switch_expression(self, node: Node) -> int:
        subject = self.visit_field(node, "condition")
        outer, self._yielded = self._yielded, []
        self.enter(ScopeKind.BLOCK)
        for case in parts_of(node.child_by_field_name("body")):
            self._case(case, subject)
        self.leave()
        results, self._yielded = self._yielded, outer
        # A `yield` within a switch statement belongs to the switch expression around it.
        if node.parent is not None and node.parent.type in ("block", "switch_block_statement_group"):
            outer += results if self._has_groups(node) else []
            return 0
        return self.add(Op.SPECIAL, node, "common", tuple(results[:_MAX_RESULTS]))

    @staticmethod
    def _has_groups(node: Node) -> bool:
        return any(case.type != "switch_rule" for case in parts_of(node.child_by_field_name("body"))[:1])

    def _case(self, node: Node, subject: int) -> None:
        """Cases with a colon share one block. Each with an arrow has its own."""
        is_rule = node.type == "switch_rule"
        if is_rule:
            self.enter(ScopeKind.BLOCK)
        for child in parts_of(node):
            if child.type == "switch_label":
                self._label(child, subject)
            elif (value := self.visit(child)) and is_rule:
                self._yielded.append(value)
        if is_rule:
            self.leave()

    def _label(self, node: Node, subject: int) -> None:
        if node.named_child_count:
            self.count_branch()
        for child in node.named_children:
            if child.type == "identifier":
                self.add(Op.NAME, child, self.text(child), (subject,), LABEL_ROLE)
            else:
                self.visit(child)

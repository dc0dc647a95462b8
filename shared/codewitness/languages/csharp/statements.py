"""C# statements, patterns and queries as facts: all that declares a local variable."""

from __future__ import annotations

from tree_sitter import Node

from codewitness.graph.facts import Op, Role, ScopeKind
from codewitness.languages.csharp.dotnet import BOOLEAN, ENUMERABLE
from codewitness.languages.csharp.expressions import CSharpExpressions, child_of_type, children_of_type, parts_of

_MAX_RESULTS = 64
_GROUPING = "System.Linq.IGrouping`2"
_DESTRUCTURING = ("tuple_expression", "tuple_pattern", "parenthesized_variable_designation")


def _subpatterns(pattern: Node, clause: str) -> list[Node]:
    return children_of_type(child_of_type(pattern, clause), "subpattern")


class CSharpStatements(CSharpExpressions):
    branches = frozenset({"if_statement"})

    def on_block(self, node: Node) -> None:
        self.enter(ScopeKind.BLOCK)
        self.visit_children(node)
        self.leave()

    on_using_statement = on_fixed_statement = on_block

    def on_for_statement(self, node: Node) -> None:
        self.count_branch()
        self.on_block(node)

    on_while_statement = on_do_statement = on_catch_clause = on_for_statement

    def on_foreach_statement(self, node: Node) -> None:
        self.count_branch()
        self.enter(ScopeKind.BLOCK)
        element = self.add(Op.ELEMENT, node, "", (self.visit_field(node, "right"),))
        self._designate(node.child_by_field_name("left"), element, self.type_field(node))
        self.visit_field(node, "body")
        self.leave()

    def on_labeled_statement(self, node: Node) -> None:
        self.visit(parts_of(node)[-1])

    def on_goto_statement(self, node: Node) -> None:
        """A label is no variable."""

    def on_catch_declaration(self, node: Node) -> None:
        declared = self.type_field(node)
        self.facts.caught.append(declared)
        self._designate(node.child_by_field_name("name"), 0, declared)

    def on_throw_statement(self, node: Node) -> None:
        self.facts.raised += self.visit_children(node)

    on_throw_expression = on_throw_statement

    def on_variable_declaration(self, node: Node) -> None:
        declared = self.type_field(node)
        for declarator in children_of_type(node, "variable_declarator"):
            self._designate(parts_of(declarator)[0], self.initial(declarator, declared), declared)

    def initial(self, declarator: Node, declared: int) -> int:
        has_value = any(child.type == "=" for child in declarator.children)
        value = self.visit(parts_of(declarator)[-1]) if has_value else 0
        self.ask(declarator, declared, value)
        return value

    def on_declaration_expression(self, node: Node) -> int:
        """An `out` argument."""
        declared = self.type_field(node)
        value = self.some(node, declared) if declared else self.special("asked", node)
        self._designate(parts_of(node)[-1], value, declared)
        return value

    def _designate(self, node: Node | None, value: int, declared: int = 0) -> None:
        """Binds a new variable, or those that a value is taken apart into."""
        if node is None:
            return
        if node.type == "identifier":
            self.bind(self.identifier(node), value, declared)
        elif node.type == "declaration_expression":
            self._designate(parts_of(node)[-1], value, self.type_field(node))
        elif node.type == "argument" and parts_of(node)[-1].type in ("declaration_expression", "tuple_expression"):
            self._designate(parts_of(node)[-1], value)
        elif node.type in _DESTRUCTURING:
            for place, part in enumerate(parts_of(node)):
                self._designate(part, self.add(Op.ITEM, part, str(place), (value,)))
        else:
            self.visit(node)

    def on_assignment_expression(self, node: Node) -> int:
        left = node.child_by_field_name("left")
        if left is not None and left.type in ("declaration_expression", "tuple_expression"):
            value = self.visit_field(node, "right")
            self._designate(left, value)
            return value
        target = self.visit(left)
        self.assign(node, target, self.visit_field(node, "right"))
        return target

    def on_return_statement(self, node: Node) -> None:
        self.give(self.last_part(node))

    def on_yield_statement(self, node: Node) -> None:
        value, function = self.last_part(node), self.function()
        if value and function is not None:
            function.yields = (*function.yields, value)[:_MAX_RESULTS]

    def give(self, value: int) -> None:
        function = self.function()
        if value and function is not None:
            function.returns = (*function.returns, value)[:_MAX_RESULTS]

    def on_is_pattern_expression(self, node: Node) -> int:
        self._pattern(parts_of(node)[-1], self.visit_field(node, "expression"))
        return self.constant(Op.LITERAL, str(BOOLEAN.of))

    def on_switch_statement(self, node: Node) -> None:
        subject = self.visit_field(node, "value")
        self.enter(ScopeKind.BLOCK)
        for section in parts_of(node.child_by_field_name("body")):
            if section.child_count and section.children[0].type == "case":
                self.count_branch()
            for part in parts_of(section):
                self._pattern(part, subject)
        self.leave()

    def on_switch_expression(self, node: Node) -> int:
        subject, results = self.visit(parts_of(node)[0]), []
        for arm in children_of_type(node, "switch_expression_arm"):
            *tests, result = parts_of(arm)
            if not any(test.type == "discard" for test in tests):
                self.count_branch()
            self.enter(ScopeKind.BLOCK)
            for test in tests:
                self._pattern(test, subject)
            results.append(self.visit(result))
            self.leave()
        return self.special("common", node, *results)

    def _pattern(self, node: Node, subject: int) -> None:
        """Binds the variables of a pattern. Any other node is visited."""
        match node.type:
            case "declaration_pattern" | "var_pattern":
                self._designate(parts_of(node)[-1], subject, self.type_field(node))
            case "type_pattern":
                self.type_field(node)
            case "recursive_pattern":
                self._recursive_pattern(node, subject)
            case "list_pattern":
                element = self.add(Op.ELEMENT, node, "", (subject,))
                for part in parts_of(node):
                    self._pattern(part, element)
            case "and_pattern" | "or_pattern" | "negated_pattern" | "parenthesized_pattern":
                for part in parts_of(node):
                    self._pattern(part, subject)
            case _:
                self.visit(node)

    def _recursive_pattern(self, node: Node, subject: int) -> None:
        declared = self.type_field(node)
        tested = self.some(node, declared) if declared else subject
        for place, part in enumerate(_subpatterns(node, "positional_pattern_clause")):
            self._pattern(parts_of(part)[-1], self.add(Op.ITEM, part, str(place), (tested,)))
        for part in _subpatterns(node, "property_pattern_clause"):
            member = tested
            for name in self.text(parts_of(part)[0]).split("."):
                member = self.add(Op.ATTRIBUTE, part, name.strip(), (member,), Role.VALUE)
            self._pattern(parts_of(part)[-1], member)
        self._designate(node.child_by_field_name("name"), tested)

    def on_query_expression(self, node: Node) -> int:
        self.enter(ScopeKind.BLOCK)
        selected = 0
        for clause in parts_of(node):
            if clause.type in ("from_clause", "join_clause"):
                self._range_variable(clause)
            elif clause.type == "let_clause":
                self._designate(parts_of(clause)[0], self.visit(parts_of(clause)[-1]))
            elif clause.type == "select_clause":
                selected = self.last_part(clause)
            elif clause.type == "group_clause":
                selected = self.add(Op.MAPPING, clause, _GROUPING, tuple(reversed(self.visit_children(clause))))
            elif clause.type == "identifier":
                self._designate(clause, selected)
            else:
                self.visit(clause)
        self.leave()
        return self.add(Op.COLLECTION, node, ENUMERABLE, (selected,))

    def _range_variable(self, clause: Node) -> None:
        parts, name = parts_of(clause), clause.child_by_field_name("name")
        if name is None or name == parts[-1]:
            return
        source, *keys = parts[parts.index(name) + 1 :]
        items = self.visit(source)
        self._designate(name, self.add(Op.ELEMENT, clause, "", (items,)), self.type_field(clause))
        for key in keys:
            if key.type == "join_into_clause":
                self._designate(key.child_by_field_name("name"), items)
            else:
                self.visit(key)

"""Python's control flow as facts: which assignments and type tests hold where."""

from __future__ import annotations

import re

from msgspec.structs import replace
from tree_sitter import Node

from codewitness.graph.facts import END, Binding, Op, ScopeKind
from codewitness.languages.flow import TypeTests
from codewitness.languages.python.expressions import PythonExpressions

_OLD_VERSION = re.compile(rb"sys\.version_info(?:\[:2\])? *([<>])=? *\((?:[23],?|3, *(?:\d|10|11)(?:, *\d+)?)\)")
_NOT_ON_IMPORT = re.compile(r"(\w+\.)?TYPE_CHECKING|MYPY|False|__name__ *== *.__main__.")
_MAX_TESTS = 4
_EXITS = frozenset({"return_statement", "raise_statement", "continue_statement"})


class PythonControl(PythonExpressions):
    def on_return_statement(self, node: Node) -> None:
        self.add_return(self.on_parenthesized_expression(node))

    def on_raise_statement(self, node: Node) -> None:
        self.facts.raised += self.visit_children(node)[:1]

    def _branch(self, body: Node | None, tests: TypeTests, is_obsolete: bool = False) -> bool:
        """Visits a block that may not run, and says whether it leaves the flow."""
        first = len(self.facts.bindings)
        self.narrow(tests)
        self.visit(body)
        last = body.named_child(body.named_child_count - 1) if body and body.named_child_count else None
        exits = is_obsolete or (last is not None and last.type in _EXITS)
        self.end_branch(first, exits=exits)
        return exits

    def on_if_statement(self, node: Node) -> None:
        disproved: TypeTests = []
        clauses = (node, *node.children_by_field_name("alternative"))
        survivors: list[list[Binding]] = []
        has_run = False
        for clause in clauses:
            condition = clause.child_by_field_name("condition")
            if condition is not None:
                self.count_branch()
                self.visit(condition)
            first, first_import = len(self.facts.bindings), len(self.facts.imports)
            body = clause.child_by_field_name("consequence") or clause.child_by_field_name("body")
            is_obsolete = has_run or self._is_version_test(condition, b"<")
            has_run = has_run or self._is_version_test(condition, b">")
            if not self._branch(body, disproved + self.type_tests(condition, True), is_obsolete):
                survivors.append(self._set_aside(first) if len(clauses) > 1 else [])
            if _NOT_ON_IMPORT.fullmatch(self.text(condition)):
                self.defer_imports(first_import)
            disproved = [*disproved[-_MAX_TESTS:], *self.type_tests(condition, False)]
        is_complete = clauses[-1].type == "else_clause"
        self._rejoin(survivors, is_complete)
        if not survivors and not is_complete:
            self.narrow(disproved)

    def _is_version_test(self, condition: Node | None, sign: bytes) -> bool:
        """Whether it compares Python's version with one that is long out, so that its outcome is known."""
        match = _OLD_VERSION.fullmatch(self.source, condition.start_byte, condition.end_byte) if condition else None
        return match is not None and match[1] == sign

    def _set_aside(self, first: int) -> list[Binding]:
        """Hides a branch's local assignments from the branches after it."""
        end = len(self.exprs)
        made = [each for each in self.facts.bindings[first:] if each.scope == self.scope and each.reach == END]
        local = made if self.scope_kind == ScopeKind.FUNCTION else []
        for binding in local:
            binding.reach = end
        return local

    def _rejoin(self, branches: list[list[Binding]], is_complete: bool) -> None:
        """After the `if`, any branch may have run. A name that all of them assign has lost its earlier value."""
        end = len(self.exprs)
        certain = [{each.name for each in made if each.until == each.reach} for made in branches]
        replaced = set.intersection(*certain) if is_complete and certain else set()
        for binding in (each for made in branches for each in made):
            until = END if binding.name in replaced else end
            replaced.discard(binding.name)
            self.facts.bindings.append(replace(binding, position=end, until=until, reach=END))

    def on_assert_statement(self, node: Node) -> None:
        self.visit_children(node)
        self.narrow(self.type_tests(node.named_child(0), True))

    def on_while_statement(self, node: Node) -> None:
        self.count_branch()
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        self._branch(node.child_by_field_name("body"), self.type_tests(condition, True))
        self.visit_field(node, "alternative")

    def on_for_statement(self, node: Node) -> None:
        self.count_branch()
        items = self.add(Op.ELEMENT, node, "", (self.visit_field(node, "right"),))
        first = len(self.facts.bindings)
        self.assign(node.child_by_field_name("left"), items)
        self.visit_field(node, "body")
        self.end_branch(first)
        self.visit_field(node, "alternative")

    def on_with_item(self, node: Node) -> None:
        item = node.child_by_field_name("value")
        if item is None or item.type != "as_pattern":
            self.visit(item)
            return
        entered = self.add(Op.SPECIAL, node, "with", (self.visit(item.named_children[0]),))
        self.assign(item.child_by_field_name("alias"), entered)

    def on_except_clause(self, node: Node) -> None:
        self.count_branch()
        first = len(self.facts.bindings)
        exits = False
        for child in node.named_children:
            if child.type == "as_pattern":
                caught = self._tested_type(child.named_children[0])
                self.facts.caught.append(caught)
                self.assign(child.child_by_field_name("alias"), self.add(Op.CAST, child, "", (caught,)))
            elif child.type == "block":
                self.visit(child)
                exits = bool(child.named_child_count) and child.named_children[-1].type in _EXITS
            else:
                self.facts.caught.append(self.visit(child))
        self.end_branch(first, exits=exits)

    def on_match_statement(self, node: Node) -> None:
        subjects, body = node.children_by_field_name("subject"), node.child_by_field_name("body")
        for subject in subjects:
            self.visit(subject)
        name = self.text(subjects[0]) if len(subjects) == 1 and subjects[0].type == "identifier" else ""
        for case in body.named_children if body else ():
            if case.type == "case_clause":
                self._case(case, name)

    def _case(self, case: Node, subject: str) -> None:
        self.count_branch()
        first = len(self.facts.bindings)
        for child in case.named_children:
            if child.type != "case_pattern":
                self.visit(child)
            elif (matched := self._pattern(child)) and subject:
                self.narrow([(subject, matched)])
        self.end_branch(first)

    def _pattern(self, node: Node) -> int:
        """Binds what a pattern captures, and gives the class that it matches."""
        children = node.named_children
        if node.type == "class_pattern":
            for child in children[1:]:
                self._pattern(child)
            return self.visit(children[0])
        if node.type == "as_pattern":
            matched = self._pattern(children[0])
            self.bind(self.text(children[-1]), self.add(Op.CAST, node, "", (matched,)))
            return matched
        if node.type == "dotted_name" and len(children) > 1:
            self.visit(node)
        elif node.type == "identifier":
            self.bind(self.text(node))
        else:
            found = [self._pattern(child) for child in children[node.type == "keyword_pattern" :]]
            if node.type in ("case_pattern", "union_pattern") and found and all(found):
                return self.add(Op.EITHER, node, "", tuple(found))
        return 0

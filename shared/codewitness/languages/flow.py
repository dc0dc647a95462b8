"""For languages in which a test such as `isinstance` changes what is known of a name."""

from __future__ import annotations

from tree_sitter import Node

from codewitness.graph.facts import Op
from codewitness.languages.builder import FactsBuilder

TypeTests = list[tuple[str, int]]
"""Names, plain or dotted, each with the type that a condition proves it to have."""


class FlowBuilder(FactsBuilder):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._tested_paths: set[str] = set()

    def narrow(self, tests: TypeTests) -> None:
        for name, tested in tests:
            self.bind(name, type=tested).narrows = True
            if "." in name:
                self._tested_paths.add(name)

    def either_test(self, node: Node, left: TypeTests, right: TypeTests) -> TypeTests:
        """What is known when one of two conditions holds."""
        other = dict(right)
        return [(name, self.add(Op.EITHER, node, "", (tested, other[name]))) for name, tested in left if name in other]

    def write(self, target: Node) -> int:
        """Visits what is assigned or deleted."""
        found = self.visit(target)
        if self.exprs[found].op in (Op.ATTRIBUTE, Op.SUBSCRIPT):
            self.facts.written.append(found)
        return found

    def receiver(self, node: Node | None) -> int:
        """The expression before a dot. A dotted name that was tested is looked up as a name of its own too."""
        found = self.visit(node)
        if (
            self._tested_paths
            and node
            and self.exprs[found].op == Op.ATTRIBUTE
            and node.end_byte - node.start_byte < 99
        ):
            path = self.text(node)
            if path in self._tested_paths:
                return self.add(Op.NARROWED, node, "", (found, self.add(Op.NAME, node, path)))
        return found

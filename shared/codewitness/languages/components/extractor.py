"""The facts of a component, from the script that it was written as."""

from __future__ import annotations

from tree_sitter import Node

from codewitness.graph.facts import Expr, Op, Role
from codewitness.languages.components.translation import SEES_INSTANCE, SEES_SCRIPT
from codewitness.languages.typescript.jsdoc import JavaScriptExtractor
from codewitness.languages.typescript.library import GLOBALS
from codewitness.languages.typescript.statements import TypeScriptExtractor

_TEMPLATE_GLOBALS = frozenset(
    "Array BigInt Boolean Date Error Intl JSON Map Math Number Object RegExp Set String Symbol console decodeURI "  # noqa: SIM905
    "decodeURIComponent encodeURI encodeURIComponent isFinite isNaN parseFloat parseInt undefined".split()
)
"""The only globals that Vue lets a template see."""


class ComponentExtractor(TypeScriptExtractor):
    def visit_file(self, root: Node) -> None:
        # A component is a module even if it imports and exports nothing.
        self._exports[""] = ""
        super().visit_file(root)
        self._read_stores()

    def on_arrow_function(self, node: Node) -> int:
        view = self.text(node.child_by_field_name("parameter"))
        if view not in (SEES_INSTANCE, SEES_SCRIPT):
            return super().on_arrow_function(node)
        instance = self.add(Op.SPECIAL, node, "component")
        template = super().on_arrow_function(node)
        for expr in self.exprs[instance:] if view == SEES_INSTANCE else ():
            if expr.op == Op.NAME and expr.role != Role.TYPE and self._is_member(expr):
                expr.op, expr.parts = Op.ATTRIBUTE, (instance,)
        return template

    def _is_member(self, name: Expr) -> bool:
        """Whether a name in a template is the instance's. A capital marks a component, which is registered apart."""
        scope = name.scope
        while scope and (scope, name.text) not in self._declared:
            scope = self.facts.scopes[scope].parent
        is_component = name.text[:1].isupper() and name.role != Role.CALLEE
        return not scope and not is_component and name.text not in _TEMPLATE_GLOBALS

    def _read_stores(self) -> None:
        """In Svelte, `$cart` reads the store `cart`."""
        stores = {f"${each.name}" for each in self.facts.bindings if each.scope == 0} - GLOBALS
        reads = [expr for expr in self.exprs if expr.op == Op.NAME and expr.text in stores]
        self.exprs += [Expr(Op.NAME, expr.text[1:], (), expr.scope, expr.line) for expr in reads]


class JavaScriptComponentExtractor(ComponentExtractor, JavaScriptExtractor):
    """Also reads the types in JSDoc comments."""

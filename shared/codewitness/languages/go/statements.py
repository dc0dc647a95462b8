"""Go declarations and statements as facts."""

from __future__ import annotations

import re

from tree_sitter import Node

from codewitness.graph.facts import CALLING_OPS, Op, ScopeKind
from codewitness.languages.go.expressions import GoExpressions
from codewitness.languages.go.recovery import METHOD_TYPE_PARAMETERS
from codewitness.languages.go.type_syntax import parts_of

_CONSTRAINT = re.compile(rb"^//go:build[ \t]+(.+)$", re.MULTILINE)
_OLD_CONSTRAINT = re.compile(rb"^//[ \t]*\+build[ \t]+(.+)$", re.MULTILINE)
_KINDS = {"struct_type": "struct", "interface_type": "interface"}


class GoExtractor(GoExpressions):
    def on_package_clause(self, node: Node) -> None:
        self.facts.package = self.text(next(iter(parts_of(node)), None))
        self.facts.docstring = self.documentation(node)
        head = self.source[: node.start_byte]
        found = _CONSTRAINT.findall(head) or [
            b"||".join(line.replace(b",", b"&&").split()) for line in _OLD_CONSTRAINT.findall(head)
        ]
        if found:
            self.facts.notes["build"] = [line.decode() for line in found]

    def on_import_spec(self, node: Node) -> None:
        """An import with no alias is left unbound, as only the imported package knows its own name."""
        alias = self.text(node.child_by_field_name("name"))
        target = self.add_import(node, self.text(node.child_by_field_name("path"))[1:-1], wildcard=alias == ".")
        if alias and alias != ".":
            self.bind(alias, target)

    def on_function_declaration(self, node: Node) -> None:
        name, receiver = self.text(node.child_by_field_name("name")), node.child_by_field_name("receiver")
        if name == METHOD_TYPE_PARAMETERS:
            return
        head = self._generic_head(node) or node
        index = self.define(
            "function" if receiver is None else "method",
            name,
            node,
            bind=receiver is None and name not in ("init", "_"),
            is_public=name[:1].isupper(),
            docstring=self.documentation(head),
        )
        self.enter(ScopeKind.FUNCTION, index)
        self.declare_type_parameters(index, head)
        declaration = next(iter(parts_of(receiver)), None)
        owner = self.definitions[index].receiver = self._receiver_type(declaration) if declaration else 0
        self.declare_signature(index, node)
        if head is not node:
            method, listed = self.definitions[index], self.text(head.child_by_field_name("type_parameters"))
            method.start_line = head.start_point[0] + 1
            method.signature = method.signature.replace(f"{name}(", f"{name}{' '.join(listed.split())}(", 1)
        if declaration is not None and (own := declaration.child_by_field_name("name")) is not None:
            self.bind(self.text(own), type=owner)
        self.visit_children(node.child_by_field_name("body"))
        self.leave()

    on_method_declaration = on_function_declaration

    def _generic_head(self, method: Node) -> Node | None:
        """The declaration before a method, into which recovery has moved that method's type parameters."""
        before = method.prev_named_sibling if method.type == "method_declaration" else None
        return before if before and self.text(before.child_by_field_name("name")) == METHOD_TYPE_PARAMETERS else None

    def _receiver_type(self, declaration: Node) -> int:
        """A receiver such as `*List[T]` declares T, whose constraint is the one that `List` gives it."""
        node = declaration.child_by_field_name("type")
        while node is not None and node.type in ("pointer_type", "parenthesized_type"):
            node = next(iter(parts_of(node)), None)
        if node is None or node.type != "generic_type":
            return self.visit(node)
        generic, arguments = self.visit_field(node, "type"), []
        for place, name in enumerate(parts_of(node.child_by_field_name("type_arguments"))):
            constraint = self.add(Op.SPECIAL, name, str(place), (generic,))
            self.define("type_parameter", self.text(name), name, type=constraint)
            arguments.append(self.visit(name))
        return self.add(Op.APPLY, node, "", (generic, *arguments))

    def on_type_declaration(self, node: Node) -> None:
        specs = parts_of(node)
        for spec in specs:
            if spec.type in ("type_spec", "type_alias"):
                self._type(spec, self.documentation(spec) or (self.documentation(node) if len(specs) == 1 else ""))

    def _type(self, node: Node, docstring: str) -> None:
        name, given = self.text(node.child_by_field_name("name")), node.child_by_field_name("type")
        kind = _KINDS.get(given.type if given else "", "alias" if node.type == "type_alias" else "class")
        if given is not None and node.type == "type_alias" and kind != "alias" and not self.members(given):
            kind = "alias"
        is_public = name[:1].isupper() and self.scope == 0
        index = self.define(kind, name, node, is_public=is_public, docstring=docstring)
        self.enter(ScopeKind.CLASS, index)
        self.declare_type_parameters(index, node)
        if given is not None and kind in _KINDS.values():
            self.declare_members(index, given)
        else:
            self.definitions[index].type = self.visit(given)
        self.leave()

    def on_const_declaration(self, node: Node) -> None:
        """A constant with no value repeats the type and values of the one before it."""
        declared = 0
        values: list[int] = []
        for spec in parts_of(node):
            if (given := spec.child_by_field_name("value")) is not None:
                declared, values = self.visit_field(spec, "type"), self.visit_children(given)
            names = [name for name in spec.children_by_field_name("name") if name.is_named]
            for place, name in enumerate(names):
                self._declare("constant", name, spec, values[place] if place < len(values) else 0, declared)

    def on_var_spec(self, node: Node) -> None:
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        self._declare_all(node, names, node.child_by_field_name("value"), self.visit_field(node, "type"))

    def on_short_var_declaration(self, node: Node) -> None:
        self._declare_all(node, parts_of(node.child_by_field_name("left")), node.child_by_field_name("right"))

    def on_receive_statement(self, node: Node) -> None:
        if self._declares(node):
            self.on_short_var_declaration(node)
        else:
            self.visit_children(node)

    @staticmethod
    def _declares(node: Node) -> bool:
        return any(child.type == ":=" for child in node.children)

    def _declare_all(self, node: Node, names: list[Node], listed: Node | None, declared: int = 0) -> None:
        given = [listed] if listed is not None and listed.type != "expression_list" else parts_of(listed)
        if len(given) == len(names):
            values = [self.assigned(name, value) for name, value in zip(names, given, strict=True)]
        else:
            values = self._spread(node, given, len(names))
        for name, value in zip(names, values, strict=True):
            self._declare("variable", name, node, value, declared)

    def _spread(self, node: Node, given: list[Node], count: int) -> list[int]:
        """What each name gets from one call, or from a form that also says whether it succeeded."""
        source = ([self.visit(each) for each in given] or [0])[0]
        if self.exprs[source].op == Op.CALL or (given and given[0].type == "call_expression"):
            return [self.add(Op.ITEM, node, str(place), (source,)) for place in range(count)]
        return [source, *[0] * count][:count]

    def _declare(self, kind: str, target: Node, node: Node, value: int, declared: int) -> None:
        name, expr = self.text(target), self.exprs[value]
        if name == "_":
            return
        is_public = name[:1].isupper() and self.scope == 0
        if expr.op == Op.DEFINITION and (function := self.definitions[expr.parts[0]]).name:
            function.modifiers, function.is_public = (), is_public
            if self.scope == 0:
                function.docstring = self.documentation(node) or self.documentation(node.parent or node)
            # A declared type may have methods of its own, so the function remembers it.
            function.context = declared
            self.bind(name, definition=expr.parts[0])
        elif self.scope == 0:
            self.define_variable(kind, name, node, value, declared, is_public=is_public)
        else:
            self.bind(name, value, declared)

    def on_assignment_statement(self, node: Node) -> None:
        targets, given = parts_of(node.child_by_field_name("left")), parts_of(node.child_by_field_name("right"))
        if len(targets) != len(given):
            self.visit_children(node)
            return
        for target, value in zip(targets, given, strict=True):
            if value.type == "func_literal" and self._was_just_declared(node, target):
                self.facts.bindings[-1].definition = len(self.definitions)
                self.function_literal(value, self.text(target))
            else:
                self.facts.assignments.append((self.visit(target), self.assigned(target, value)))

    def _was_just_declared(self, statement: Node, target: Node) -> bool:
        """`var walk func()` followed by `walk = func() {...}` is how a closure gets to call itself."""
        before = statement.prev_named_sibling
        if before is None or before.type != "var_declaration" or not self.facts.bindings:
            return False
        last = self.facts.bindings[-1]
        return last.name == self.text(target) and last.scope == self.scope and not last.value and last.definition < 0

    def on_block(self, node: Node) -> None:
        self.enter(ScopeKind.BLOCK)
        self.visit_children(node)
        self.leave()

    on_expression_switch_statement = on_default_case = on_block

    def on_return_statement(self, node: Node) -> None:
        function = self.function()
        values = [value for listed in parts_of(node) for value in self.visit_children(listed)]
        if function is None or not values:
            return
        if function.return_type and self.exprs[values[0]].text != "nil":
            function.returns += (values[0],)
        if function.return_type.rstrip(")").endswith("error") and self.exprs[values[-1]].op in CALLING_OPS:
            self.facts.raised.append(values[-1])

    def on_if_statement(self, node: Node) -> None:
        self.count_branch()
        self.on_block(node)

    on_for_statement = on_expression_case = on_communication_case = on_if_statement

    def on_range_clause(self, node: Node) -> None:
        if not self._declares(node):
            self.visit_children(node)
            return
        source = (self.visit_field(node, "right"),)
        values = self.add(Op.SPECIAL, node, "key", source), self.add(Op.ELEMENT, node, "", source)
        for name, value in zip(parts_of(node.child_by_field_name("left")), values, strict=False):
            self._declare("variable", name, node, value, 0)

    def on_type_switch_statement(self, node: Node) -> None:
        self.enter(ScopeKind.BLOCK)
        self.visit_field(node, "initializer")
        alias, value = self.text(node.child_by_field_name("alias")), self.visit_field(node, "value")
        for case in node.named_children:
            if case.type in ("type_case", "default_case"):
                self._type_case(case, alias, value)
        self.leave()

    def _type_case(self, node: Node, alias: str, value: int) -> None:
        """The alias has the type of its case, if that names just one."""
        named = [each for each in node.children_by_field_name("type") if each.is_named]
        types = [self.visit(each) for each in named]
        if types:
            self.count_branch()
        self.enter(ScopeKind.BLOCK)
        if alias:
            self.bind(alias, value, types[0] if len(types) == 1 and self.text(named[0]) != "nil" else 0)
        for child in node.named_children:
            if child not in named:
                self.visit(child)
        self.leave()

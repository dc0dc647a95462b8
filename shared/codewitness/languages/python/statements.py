"""Python imports, definitions and assignments as facts."""

from __future__ import annotations

import inspect
import re

from tree_sitter import Node

from codewitness.graph.facts import Op, ScopeKind
from codewitness.languages.builder import MAX_TEXT
from codewitness.languages.python.control import PythonControl

_ABSTRACT_BASE = re.compile(r"\bABC(?:Meta)?\b")
_AUTOUSE = re.compile(r"\bautouse\s*=\s*True")
_MODIFIERS = {
    "staticmethod": "static",
    "abstractmethod": "abstract",
    "classmethod": "class",
    "property": "property",
    "cached_property": "property",
    "abstractproperty": "property",
    "classproperty": "property",
    "setter": "setter",
    "deleter": "setter",
    "overload": "overload",
    "fixture": "fixture",
    "contextmanager": "context",
    "asynccontextmanager": "context",
}


def _is_public(name: str) -> bool:
    return not name.startswith("_") or (name.startswith("__") and name.endswith("__"))


class PythonExtractor(PythonControl):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._variables: dict[tuple[int, str], int] = {}
        self._elsewhere: dict[tuple[int, str], int] = {}
        """The scope that a `global` or `nonlocal` name is bound in."""
        self._receiver: tuple[str, int] = ("", 0)
        """The name of `self` in the current method, and the scope of its class."""
        self._statement: Node | None = None

    def visit_file(self, root: Node) -> None:
        self.facts.docstring = self._docstring(root)
        self.on_block(root)
        self.keep_lone_overloads()
        if self.private_attributes:
            self._hide_private_attributes()

    def _hide_private_attributes(self) -> None:
        """`x.__name` is mangled with the class around it, and so cannot reach the member of another class."""
        scopes, bound = self.facts.scopes, {(each.scope, each.name) for each in self.facts.bindings}
        for index in self.private_attributes:
            expr = self.exprs[index]
            scope = expr.scope
            while scope and scopes[scope].kind != ScopeKind.CLASS:
                scope = scopes[scope].parent
            if scope and (scope, expr.text) not in bound:
                expr.parts = (0,)

    def _docstring(self, body: Node | None) -> str:
        first = body.named_child(0) if body and body.named_child_count else None
        while first is not None and first.type == "comment":
            first = first.next_named_sibling
        if first is None or first.type != "string" or first.named_child_count < 3:
            return ""
        start, end = first.children[0].end_byte, first.children[-1].start_byte
        text = self.source[start : min(end, start + 4 * MAX_TEXT)].decode(errors="ignore")
        return inspect.cleandoc(text).strip()[:MAX_TEXT]

    def on_block(self, node: Node) -> None:
        for child in node.named_children:
            if child.type != "string":
                self.visit(child)

    def on_import_statement(self, node: Node) -> None:
        for child in node.children_by_field_name("name"):
            if child.type == "aliased_import":
                module = self.add_import(child, self._dotted(child.child_by_field_name("name")))
                self.bind(self.text(child.child_by_field_name("alias")), module)
            else:
                dotted = self._dotted(child)
                module, top = self.add_import(child, dotted), dotted.partition(".")[0]
                self.bind(top, module if top == dotted else self.add(Op.IMPORT, child, top))

    def on_import_from_statement(self, node: Node) -> None:
        module = self._dotted(node.child_by_field_name("module_name")) or "__future__"
        names = node.children_by_field_name("name")
        if not names:
            self.add_import(node, module, wildcard=True)
        for child in names:
            name = self.text(child.child_by_field_name("name") or child)
            self.bind(self.text(child.child_by_field_name("alias")) or name, self.add_import(node, module, name))

    on_future_import_statement = on_import_from_statement

    def _dotted(self, node: Node | None) -> str:
        return "".join(self.text(node).replace("\\", "").split())

    def on_decorated_definition(self, node: Node) -> None:
        definition = node.child_by_field_name("definition")
        decorators = [child.named_children[0] for child in node.named_children if child.type == "decorator"]
        if definition is not None and definition.type == "class_definition":
            self.on_class_definition(definition, decorators)
        elif definition is not None:
            self.on_function_definition(definition, decorators)

    def _open_header(self, kind: str, node: Node, decorators: list[Node] | None) -> int:
        """Defines a class or function and opens a scope for its header, whose references are then its own."""
        called = {each.id: self.visit(each) for each in decorators or () if each.type == "call"}
        name = self.text(node.child_by_field_name("name"))
        index = self.define(kind, name, node, bind=False, is_public=_is_public(name) and self.function() is None)
        definition = self.definitions[index]
        self.enter(ScopeKind.BLOCK, index)
        if decorators:
            definition.decorators = tuple([called.get(each.id) or self.visit(each) for each in decorators])
            names = [self._last_name(each) for each in definition.decorators]
            definition.modifiers = tuple([_MODIFIERS[name] for name in names if name in _MODIFIERS])
            if "fixture" in names and any(_AUTOUSE.search(self.text(each)) for each in decorators):
                definition.modifiers += ("autouse",)
        self._type_parameters(index, node.child_by_field_name("type_parameters"))
        definition.docstring = self._docstring(node.child_by_field_name("body"))
        return index

    def _last_name(self, index: int) -> str:
        expr = self.exprs[index]
        return self.exprs[expr.parts[0]].text if expr.op == Op.CALL else expr.text

    def _type_parameters(self, index: int, listed: Node | None) -> None:
        for child in listed.named_children if listed else ():
            name = self.text(child).partition(":")[0].strip("* ")
            parameter = self.add_type_parameter(index, name, child)
            if child.named_child_count and (inner := child.named_children[0]).type == "constrained_type":
                parameter.type = self.annotation(inner.named_children[-1])

    def default(self, node: Node | None) -> int:
        """A default runs when the function is defined, so its calls are not the function's."""
        scope = self.facts.scopes[self.scope]
        if node is None or scope.kind != ScopeKind.BLOCK or scope.definition < 0:
            return self.visit(node)
        header, self.scope = self.scope, scope.parent
        found = self.visit(node)
        self.scope = header
        return found

    def on_class_definition(self, node: Node, decorators: list[Node] | None = None) -> None:
        index = self._open_header("class", node, decorators)
        definition = self.definitions[index]
        listed = node.child_by_field_name("superclasses")
        for base in listed.named_children if listed else ():
            if base.type in ("identifier", "attribute", "subscript"):
                definition.bases += (self.annotation(base),)
            elif (found := self.default(base)) and base.type == "call":
                definition.bases += (found,)
            elif self.exprs[found].op == Op.KEYWORD and self.exprs[found].text == "metaclass":
                definition.context = found
        outer, self._receiver = self._receiver, ("", 0)
        self.enter(ScopeKind.CLASS, index)
        self.visit_field(node, "body")
        self._close(index, outer)
        members = (each for each in self.definitions[index + 1 :] if each.scope == definition.body)
        if _ABSTRACT_BASE.search(self.text(listed)) or any("abstract" in each.modifiers for each in members):
            definition.modifiers += ("abstract",)

    def on_function_definition(self, node: Node, decorators: list[Node] | None = None) -> None:
        home, is_method = self.scope, self.scope_kind == ScopeKind.CLASS
        index = self._open_header("method" if is_method else "function", node, decorators)
        definition = self.definitions[index]
        listed, result = node.child_by_field_name("parameters"), node.child_by_field_name("return_type")
        if is_method and definition.name == "__init__":
            definition.kind = "constructor"
        if self.source.startswith(b"async", node.start_byte):
            definition.modifiers += ("async",)
        definition.signature = self.one_line(node.start_byte, (result or listed or node).end_byte)
        if result is not None:
            definition.return_type = self.one_line(result.start_byte, result.end_byte).strip("'\"")
            definition.type = self.annotation(result)
        parameters = self.parameters(listed)
        outer = self._receiver
        if is_method:
            has_receiver = parameters and "static" not in definition.modifiers
            self._receiver = (parameters[0].name, home) if has_receiver else ("", 0)
        self.enter(ScopeKind.FUNCTION, index)
        for parameter in parameters:
            self.add_parameter(index, parameter, node)
        self.visit_field(node, "body")
        self._close(index, outer)

    def _close(self, index: int, receiver: tuple[str, int]) -> None:
        self._receiver = receiver
        self.leave()
        self.leave()
        if name := self.definitions[index].name:
            self.bind(name, definition=index)

    def on_type_alias_statement(self, node: Node) -> None:
        left = node.child_by_field_name("left")
        name = self.text(left).partition("[")[0].strip()
        index = self.define("alias", name, node, is_public=_is_public(name))
        self.enter(ScopeKind.BLOCK, index)
        if left is not None and left.named_child_count and (generic := left.named_children[0]).type == "generic_type":
            self._type_parameters(index, generic.named_children[-1])
        self.definitions[index].type = self.annotation(node.child_by_field_name("right"))
        self.leave()

    def on_assignment(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if right is not None and right.type == "lambda" and left and left.type in ("identifier", "attribute"):
            return self._named_lambda(node, left, right)
        declared = self.annotation(node.child_by_field_name("type"))
        if self.exprs[declared].text == "TypeAlias":
            declared, value = 0, self.annotation(right)
        else:
            value = self.visit(right)
        self._statement = node
        self.assign(left, value, declared)
        self._statement = None
        return value

    def _named_lambda(self, node: Node, left: Node, right: Node) -> int:
        name = self.text(left.child_by_field_name("attribute") or left)
        kind = "method" if self.scope_kind == ScopeKind.CLASS else "function"
        public = _is_public(name) and self.function() is None
        index = self.define(kind, name, node, bind=left.type == "identifier", is_public=public)
        header = right.child_by_field_name("parameters") or right.children[0]
        self.definitions[index].signature = self.one_line(node.start_byte, header.end_byte)
        self.definitions[index].context = self.annotation(node.child_by_field_name("type"))
        self.lambda_body(right, index)
        value = self.add(Op.DEFINITION, node, "", (index,))
        if left.type == "attribute":
            self.assign_attribute(left, value, 0)
        return value

    def on_augmented_assignment(self, node: Node) -> None:
        left, value = node.child_by_field_name("left"), self.visit_field(node, "right")
        if self.scope == 0 and self.text(left) == "__all__":
            self._note_exports(value)
        target = self.visit(left)
        if self.exprs[target].op == Op.NAME and self.exprs[value].op not in (Op.LITERAL, Op.STRING, Op.TEMPLATE):
            self.facts.assignments.append((target, value))

    def _note_exports(self, value: int) -> None:
        expr, names = self.exprs[value], self.facts.notes.setdefault("__all__", [])
        items = [self.exprs[part] for part in expr.parts]
        is_literal = expr.op == Op.COLLECTION and all(each.op == Op.STRING for each in items)
        names += [item.text for item in items] if is_literal else ["*"]

    def assign_name(self, target: Node, value: int, declared: int) -> None:
        name = self.text(target)
        scope = self._elsewhere.get((self.scope, name), self.scope) if self._elsewhere else self.scope
        if scope != self.scope:
            self.visit(target)
            self.bind(name, value, declared, self._variables.get((scope, name), -1), scope).until = 0
        elif self.scope_kind in (ScopeKind.MODULE, ScopeKind.CLASS):
            if name == "__all__":
                self._note_exports(value)
            self.bind(name, value, declared, self._variable(scope, name))
        else:
            self.bind(name, value, declared)

    def _variable(self, scope: int, name: str) -> int:
        """The first assignment defines a variable. The target of a loop or a `with` is no definition."""
        if (scope, name) not in self._variables and self._statement is not None:
            kind = "field" if scope else "constant" if name.isupper() else "variable"
            index = self.define(kind, name, self._statement, bind=False, is_public=_is_public(name))
            self.definitions[index].scope = scope
            self._variables[scope, name] = index
        return self._variables.get((scope, name), -1)

    def assign_attribute(self, target: Node, value: int, declared: int) -> None:
        receiver, scope = self._receiver
        written = self.write(target)
        if receiver and self.text(target.child_by_field_name("object")) == receiver:
            name = self.text(target.child_by_field_name("attribute"))
            is_lambda = self.exprs[value].op == Op.DEFINITION and self._statement is None
            # An `until` of 0 marks an assignment that is not part of the scope's own flow.
            self.bind(name, value, declared, -1 if is_lambda else self._variable(scope, name), scope).until = 0
        elif value:
            self.facts.assignments.append((written, value))

    def on_delete_statement(self, node: Node) -> None:
        for child in node.named_children:
            for target in child.named_children if child.type == "expression_list" else [child]:
                self.write(target)

    def on_global_statement(self, node: Node) -> None:
        for child in node.named_children:
            self._elsewhere[self.scope, self.text(child)] = 0

    def on_nonlocal_statement(self, node: Node) -> None:
        scope = self.facts.scopes[self.scope].parent
        while scope and self.facts.scopes[scope].kind != ScopeKind.FUNCTION:
            scope = self.facts.scopes[scope].parent
        for child in node.named_children:
            self._elsewhere[self.scope, self.text(child)] = scope

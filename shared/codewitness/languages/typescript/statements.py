"""TypeScript and JavaScript variables, assignments, imports and exports as facts.

The note `exports` lists each exported name followed by the local name that it stands for. What is exported with no
local name is bound under one that source cannot spell. CommonJS's `module.exports = x` exports x as `=`.
"""

from __future__ import annotations

from tree_sitter import Node

from codewitness.graph.facts import END, Op, Role, ScopeKind
from codewitness.languages.typescript.definitions import TypeScriptDefinitions
from codewitness.languages.typescript.expressions import is_plain_string, unwrapped
from codewitness.languages.typescript.wrappers import callable_in

WHOLE_MODULE = "="
_UNNAMED_EXPORT = "<default>"
_EXPORTS = ("exports", "module.exports")
CERTAIN = END - 1
"""The `until` of an assignment that is a statement of its variable's own block, and so replaces the earlier ones."""


def _is_plain_assignment(target: Node) -> bool:
    assignment = target.parent
    statement = assignment.parent if assignment and assignment.type == "assignment_expression" else None
    block = statement.parent if statement and statement.type == "expression_statement" else None
    return block is not None and block.type in ("statement_block", "program")


class TypeScriptExtractor(TypeScriptDefinitions):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._declared: set[tuple[int, str]] = set()
        self._exports: dict[str, str] = {}
        self._declarator: Node | None = None
        self._prototypes: dict[tuple[int, str], int] = {}
        """The base that each constructor function is given, which may come before the function does."""

    def visit_file(self, root: Node) -> None:
        self.visit_children(root)
        self.keep_lone_overloads()
        self.facts.docstring = self._file_comment(root)
        self.facts.notes["exports"] = [name for pair in self._exports.items() for name in pair]
        exported = set(self._exports.values())
        self._defer_imports_of_types(exported)
        for binding in self.facts.bindings:
            if binding.scope == 0 and binding.definition >= 0 and binding.name in exported:
                self.definitions[binding.definition].is_public = True
        for definition in self.definitions:
            if definition.kind == "function" and (base := self._prototypes.get((definition.scope, definition.name))):
                definition.bases = (base,)
            holder = self.facts.scopes[definition.scope].definition
            if holder >= 0 and self.definitions[holder].kind == "object":
                home = self.definitions[holder]
                home.is_public = home.scope == 0 and home.name in exported
                definition.is_public = home.is_public

    def _defer_imports_of_types(self, exported: set[str]) -> None:
        """The compiler drops the import of a name that is used as a type alone, unless decorators may record it."""
        if any(each.decorators for each in self.definitions):
            return
        names = [expr for expr in self.exprs if expr.op == Op.NAME]
        types = {expr.text for expr in names if expr.role == Role.TYPE}
        types -= exported | {expr.text for expr in names if expr.role != Role.TYPE}
        dropped = {each.value for each in self.facts.bindings if each.scope == 0 and each.name in types}
        for imported in self.facts.imports:
            imported.deferred |= imported.target in dropped

    def _defer_if_for_types(self, node: Node, first: int) -> None:
        """As in `import type {A}` and `export {type A}`."""
        if any(child.type == "type" for child in node.children):
            self.defer_imports(first)

    def _file_comment(self, root: Node) -> str:
        """A first comment describes the file unless it sits directly on a definition."""
        first = root.named_child(0) if root.named_child_count else None
        after = first.next_sibling if first is not None and first.type == "comment" else None
        if first is None or after is None or not self.text(first).startswith("/*"):
            return ""
        if after.start_point[0] <= first.end_point[0] + 1 and after.type != "import_statement":
            return ""
        return self.uncommented(self.text(first))

    def on_lexical_declaration(self, node: Node) -> None:
        keyword = "var" if node.type == "variable_declaration" else node.children[0].type
        for child in node.named_children:
            if child.type == "variable_declarator":
                self._declare_variable(child, keyword)

    on_variable_declaration = on_lexical_declaration

    def _declare_variable(self, node: Node, keyword: str) -> None:
        target, given = node.child_by_field_name("name"), node.child_by_field_name("value")
        declared = self.visit_field(node, "type") or self.documented_variable(node)
        is_name = target is not None and target.type == "identifier"
        value = self.value_of(given, self.text(target), node) if is_name else self.visit(given)
        self._declarator = node
        self.pattern(target, value, declared, keyword)
        self._declarator = None

    def _home_of(self, name: str, keyword: str) -> int:
        """The scope that a declaration puts a name in, or in which an assignment finds it."""
        scopes, scope = self.facts.scopes, self.scope
        while not keyword and scope and (scope, name) not in self._declared:
            scope = scopes[scope].parent
        while keyword == "var" and scopes[scope].kind == ScopeKind.BLOCK and scopes[scope].definition < 0:
            scope = scopes[scope].parent
        return scope

    def declare(self, name: Node, value: int, declared: int, keyword: str) -> None:
        text = self.text(name)
        scope = self._home_of(text, keyword)
        if not keyword:
            self.name(name)
        is_new = (scope, text) not in self._declared
        self._declared.add((scope, text))
        definition = self._defined(value)
        if definition >= 0:
            self.expect(value, declared)
        elif keyword and is_new and self._declarator and self._is_top(scope) and not self._is_required(value):
            kind = "constant" if keyword == "const" else "variable"
            definition = self.define(kind, text, self._declarator, bind=False, is_public=False)
        binding = self.bind(text, value, declared, definition, scope)
        if not keyword and scope == self.scope and value and _is_plain_assignment(name):
            binding.until = CERTAIN

    def _defined(self, value: int) -> int:
        """The named function or class that an expression defines, or -1."""
        expr = self.exprs[value]
        return expr.parts[0] if expr.op == Op.DEFINITION and self.definitions[expr.parts[0]].name else -1

    def _is_top(self, scope: int) -> bool:
        holder = self.facts.scopes[scope].definition
        return scope == 0 or (holder >= 0 and self.definitions[holder].kind == "namespace")

    def _is_required(self, value: int) -> bool:
        expr = self.exprs[value]
        return expr.op in (Op.IMPORT, Op.IMPORTED) or (expr.op == Op.ATTRIBUTE and self._is_required(expr.parts[0]))

    def on_assignment_expression(self, node: Node) -> int:
        left, right = unwrapped(node.child_by_field_name("left")), node.child_by_field_name("right")
        if left is None or right is None:
            return self.first(node)
        if left.type == "member_expression":
            return self._assign_property(node, left, right)
        key = left.child_by_field_name("index")
        if key and is_plain_string(key) and self.text(left.child_by_field_name("object")) in _EXPORTS:
            return self._export_value(self.string(key), right, node)
        value = self.value_of(right, self.text(left), node) if left.type == "identifier" else self.visit(right)
        if self.text(left) != "exports":
            self.pattern(left, value, 0, "")
        return value

    def on_augmented_assignment_expression(self, node: Node) -> int:
        if self.text(node.child_by_field_name("operator")) not in ("??=", "||="):
            return self.first(node)
        self.count_branch()
        left, value = node.child_by_field_name("left"), self.visit_field(node, "right")
        if left is not None and left.type == "identifier":
            self.declare(left, value, 0, "")
        return self.add(Op.EITHER, node, "", (self.visit(left), value))

    def _assign_property(self, node: Node, left: Node, right: Node) -> int:
        owner, name = left.named_children[0], self.text(left.child_by_field_name("property"))
        owner_text = self.text(owner) if owner.end_byte - owner.start_byte < 200 else ""
        if (owner_text, name) == ("module", "exports"):
            return self._export_whole(right, node)
        if owner_text in _EXPORTS:
            return self._export_value(name, right, node)
        if name == "prototype" and right.type == "object":
            return self.on_object(right, "", self.visit(left))
        target = self.write(left)
        value = self.value_of(right, name, node)
        if owner.type != "this":
            self.facts.assignments.append((target, value))
        if name == "prototype":
            self._inherit(owner_text, self.add(Op.TYPE_OF, node, "", (value,)))
        function = self._defined(value)
        if owner.type == "this":
            self._assign_field(name, node, value)
        elif function >= 0 and (owner_text.endswith(".prototype") or (self.scope == 0 and owner.type == "identifier")):
            definition = self.definitions[function]
            definition.receiver, definition.is_public = self.exprs[target].parts[0], not name.startswith("_")
        if function >= 0:
            self.expect(value, self.add(Op.TYPE_OF, left, "", (target,)))
        return value

    def on_member_expression(self, node: Node) -> int:
        is_own = node.end_byte - node.start_byte == len("module.exports") and self.text(node) == "module.exports"
        return self.add(Op.SPECIAL, node, "exports") if is_own else super().on_member_expression(node)

    def on_call_expression(self, node: Node) -> int:
        """Some calls do what `export` and `extends` do in newer code."""
        function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        is_pair = listed is not None and listed.named_child_count == 2
        if listed is None or function is None or not is_pair or function.end_byte - function.start_byte > 30:
            return super().on_call_expression(node)
        callee, (first, second) = self.text(function), listed.named_children
        if callee == "Object.assign" and second.type == "object" and self.text(first) in _EXPORTS:
            self.call(node, self.visit(function), ())
            return self._export_whole(second, node)
        found = super().on_call_expression(node)
        if callee in ("inherits", "util.inherits"):
            self._inherit(self.text(first), self.exprs[found].parts[-1])
        elif callee == "Object.setPrototypeOf" and self.text(first).endswith(".prototype"):
            base = self.add(Op.TYPE_OF, node, "", self.exprs[found].parts[-1:])
            self._inherit(self.text(first).removesuffix(".prototype"), base)
        return found

    def _inherit(self, constructor: str, base: int) -> None:
        self._prototypes[self.scope, constructor] = base

    def _assign_field(self, name: str, node: Node, value: int) -> None:
        """`this.name = value` sets a field of the class around it, or of what a constructor function makes."""
        scopes, scope, declared = self.facts.scopes, self.scope, self.documented_variable(node)
        while scope:
            definition = self.definitions[scopes[scope].definition] if scopes[scope].definition >= 0 else None
            if definition and scopes[scope].kind == ScopeKind.FUNCTION and "arrow" not in definition.modifiers:
                is_member = scopes[definition.scope].kind == ScopeKind.CLASS
                if not is_member:
                    self.bind(f"this {name}", value, declared, scope=scope)
                    return
                scope = definition.scope
                break
            if definition and scopes[scope].kind == ScopeKind.CLASS and definition.kind == "class":
                break
            scope = scopes[scope].parent
        if not scope:
            return
        field = -1
        is_class = self.definitions[scopes[scope].definition].kind == "class"
        if is_class and (scope, name) not in self.fields and self._defined(value) < 0:
            self.fields.add((scope, name))
            field = self.define("field", name, node, bind=False, is_public=not name.startswith(("_", "#")))
            self.definitions[field].scope = scope
        self.bind(name, value, declared, field, scope).until = 0

    def _export_whole(self, given: Node, span: Node) -> int:
        if given.type != "object":
            return self._export_value(WHOLE_MODULE, given, span)
        self._exports.setdefault("default", "")
        for child in given.named_children:
            if child.type == "shorthand_property_identifier":
                self._export_value(self.text(child), child, child)
            elif child.type == "pair" and (value := child.child_by_field_name("value")) is not None:
                self._export_value(self.key(child.child_by_field_name("key")), value, child)
            elif child.type == "method_definition":
                name = self.key(child.child_by_field_name("name"))
                index = self.named("function", name, child, bind=False)
                self.function_body(index, child)
                getter = self.definitions[index]
                if "property" in getter.modifiers and getter.returns:
                    self._export_as(name, getter.returns[0])
                else:
                    self._export_as(name, 0, index)
            elif child.type == "spread_element" and self.exprs[source := self.first(child)].op == Op.IMPORT:
                self._export_all(child, self.exprs[source].text)
        return self.add(Op.SPECIAL, span, "exports")

    def _export_value(self, name: str, given: Node, span: Node) -> int:
        if given.type in ("identifier", "shorthand_property_identifier") and self.scope == 0:
            self._exports[name] = self.text(given)
            # Unlike a NAME this makes no reference: to export a name is not to use it.
            return self.add(Op.SPECIAL, given, "local", (self.constant(Op.STRING, self.text(given)),))
        inner, label = callable_in(given), name
        if name in (WHOLE_MODULE, "default"):
            label = (self.text(inner.child_by_field_name("name")) or _UNNAMED_EXPORT) if inner else ""
        value = self.value_of(given, label, span)
        self._export_as(name, value, self._defined(value))
        return value

    def _export_as(self, name: str, value: int, definition: int = -1) -> None:
        self._exports[name] = f"export {name}"
        self.bind(f"export {name}", value, definition=definition, scope=0)
        if definition >= 0:
            self.definitions[definition].modifiers += ("exported",)

    def _export_all(self, node: Node, module: str) -> None:
        self.add_import(node, module, wildcard=True)
        self.facts.imports[-1].exported = True

    def on_export_statement(self, node: Node) -> None:
        source, declaration = node.child_by_field_name("source"), node.child_by_field_name("declaration")
        marks, count = {child.type for child in node.children}, len(self.facts.imports)
        self._exports.setdefault("", "")
        if declaration is not None:
            self._export_declaration(declaration, "default" in marks)
        elif marks & {"default", "="} and node.named_child_count:
            given = node.child_by_field_name("value") or node.named_children[-1]
            self._export_value("default" if "default" in marks else WHOLE_MODULE, given, node)
        elif source is not None and not marks & {"export_clause", "namespace_export"}:
            self._export_all(node, self.string(source))
        for child in node.named_children:
            if child.type == "namespace_export" and source is not None:
                self._export_as(self.key(child.named_child(0)) or "default", self.add_import(node, self.string(source)))
            elif child.type == "export_clause":
                self._export_clause(child, source)
        self._defer_if_for_types(node, count)

    def _export_declaration(self, declaration: Node, is_default: bool) -> None:
        first = len(self.facts.bindings)
        self.visit(declaration)
        for binding in self.facts.bindings[first:]:
            if binding.scope == self.scope and not binding.narrows:
                if self.scope == 0:
                    self._exports["default" if is_default else binding.name] = binding.name
                elif binding.definition >= 0:
                    self.definitions[binding.definition].is_public = True

    def _export_clause(self, clause: Node, source: Node | None) -> None:
        for child in clause.named_children:
            if child.type == "export_specifier":
                local = self.key(child.child_by_field_name("name"))
                name = self.key(child.child_by_field_name("alias")) or local
                if source is not None:
                    self._export_as(name, self.add_import(clause, self.string(source), local))
                    self._defer_if_for_types(child, -1)
                elif self.scope == 0:
                    self._exports[name] = local

    def on_import_statement(self, node: Node) -> None:
        self._exports.setdefault("", "")
        clause = next((child for child in node.named_children if child.type.startswith("import_")), node)
        source = node.child_by_field_name("source") or clause.child_by_field_name("source")
        if source is None:
            return
        module, count = self.string(source), len(self.facts.imports)
        for child in clause.named_children:
            if child.type == "identifier":
                member = "default" if clause.type == "import_clause" else ""
                self.bind(self.text(child), self.add_import(node, module, member))
            elif child.type == "namespace_import":
                self.bind(self.text(child.named_child(0)), self.add_import(node, module))
            elif child.type == "named_imports":
                for each in child.named_children:
                    if name := self.key(each.child_by_field_name("name")):
                        alias = self.text(each.child_by_field_name("alias"))
                        self.bind(alias or name, self.add_import(node, module, name))
                        self._defer_if_for_types(each, -1)
        if len(self.facts.imports) == count:
            self.add_import(node, module)
        self._defer_if_for_types(node, count)

    def on_import_alias(self, node: Node) -> None:
        self.bind(self.text(node.named_children[0]), self.visit(node.named_children[-1]))

    def on_ambient_declaration(self, node: Node) -> None:
        first = len(self.definitions)
        for child in node.named_children:
            if child.type == "statement_block":
                self.visit_children(child)
            else:
                self.visit(child)
        for definition in self.definitions[first:]:
            definition.modifiers += ("ambient",)

"""TypeScript and JavaScript functions, classes and objects as facts."""

from __future__ import annotations

from tree_sitter import Node

from codewitness.graph.facts import Definition, Op, Parameter, ScopeKind
from codewitness.languages.typescript.expressions import TypeScriptExpressions, unwrapped
from codewitness.languages.typescript.wrappers import FUNCTIONS, callable_in

_FIELDS = frozenset({"public_field_definition", "field_definition", "property_signature"})
_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_MODIFIERS = {"static": "static", "async": "async", "get": "property", "set": "setter", "static get": "property"}
_STATEMENTS = ("lexical_declaration", "variable_declaration", "export_statement", "ambient_declaration")


class TypeScriptDefinitions(TypeScriptExpressions):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.fields: set[tuple[int, str]] = set()
        """The members that each class's scope declares."""

    def documentation(self, node: Node) -> str:
        while (parent := node.parent) is not None and parent.type in (*_STATEMENTS, "expression_statement"):
            node = parent
        while (previous := node.prev_sibling) is not None and previous.type == "decorator":
            node = previous
        # A JSDoc comment belongs to what follows it, even after a blank line, unless it opens the file.
        is_jsdoc = previous is not None and previous.start_byte and self.source.startswith(b"/**", previous.start_byte)
        return self.uncommented(self.text(previous)) if is_jsdoc else self.comment_before(node)

    def named(self, kind: str, name: str, node: Node, *, bind: bool = True) -> int:
        """Defines a name, which is private until something exports it."""
        docstring = self.documentation(node) if name else ""
        return self.define(kind, name, node, bind=bind, is_public=False, docstring=docstring)

    def on_function_declaration(self, node: Node) -> None:
        index = self.named("function", self.text(node.child_by_field_name("name")), node)
        self.function_body(index, node)

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_arrow_function(self, node: Node) -> int:
        return self.callable(node, self.text(node.child_by_field_name("name")), node)

    on_function_expression = on_generator_function = on_class = on_arrow_function

    def callable(self, value: Node, name: str, span: Node, kind: str = "function") -> int:
        """A function or class expression under the name that `span` gives it. The caller binds that name."""
        inner = callable_in(value) or value
        index = self.named("class" if inner.type == "class" else kind, name, span, bind=False)
        if inner.type == "class":
            self.class_body(index, inner)
        else:
            self.function_body(index, inner, span)
        found = self.add(Op.DEFINITION, span, "", (index,))
        self._wrappers(value, inner, found)
        if value.type in ("as_expression", "satisfies_expression") and value.named_child_count > 1:
            self.expect(found, self.visit(value.named_children[-1]))
        return found

    def _wrappers(self, value: Node, inner: Node, definition: int) -> int:
        """Visits the calls around a function that has been visited already."""
        call = unwrapped(value)
        if call is None or call.type != "call_expression":
            return definition
        given = [
            self._wrappers(each, inner, definition) if callable_in(each) == inner else self.visit(each)
            for each in call.named_children[-1].named_children
            if not each.is_extra
        ]
        return self.call(call, self.applied(self.visit_field(call, "function"), call), given)

    def _describe(self, definition: Definition, node: Node, span: Node) -> None:
        body, result = node.child_by_field_name("body"), node.child_by_field_name("return_type")
        definition.modifiers += self.modifiers(node)
        if node.type == "arrow_function":
            definition.modifiers += ("arrow",)
        if body is None and "property" not in definition.modifiers and "setter" not in definition.modifiers:
            definition.modifiers += ("overload",)
        if definition.name:
            start = next((each for each in span.children if each.type != "decorator"), node).start_byte
            header = self.one_line(start, body.start_byte if body else node.end_byte)
            definition.signature = header.removesuffix("=>").rstrip(" ;")
            definition.return_type = self.one_line(result.start_byte + 1, result.end_byte) if result else ""

    def function_body(self, index: int, node: Node, span: Node | None = None) -> None:
        definition = self.definitions[index]
        body, result = node.child_by_field_name("body"), node.child_by_field_name("return_type")
        self._describe(definition, node, span or node)
        self.enter(ScopeKind.FUNCTION, index)
        if node.type in FUNCTIONS and (own := node.child_by_field_name("name")) is not None:
            self.bind(self.text(own), definition=index)
        self.type_parameters(index, node)
        listed = node.child_by_field_name("parameters")
        for parameter in listed.named_children if listed else node.children_by_field_name("parameter"):
            if not parameter.is_extra:
                self._parameter(index, parameter)
        declared = self.visit(result or node.child_by_field_name("type"))
        definition.type = declared or self.documented_result(definition, node)
        if body is not None and body.type == "statement_block":
            self.visit_children(body)
        else:
            self.add_return(self.visit(body))
        self.leave()

    def modifiers(self, node: Node) -> tuple[str, ...]:
        found = []
        for child in node.children:
            if child.type in ("formal_parameters", "=", "type_annotation"):
                break
            if child.type == "accessibility_modifier" and self.text(child) != "public":
                found.append("private")
            elif not child.is_named and child.type in _MODIFIERS:
                found.append(_MODIFIERS[child.type])
        return tuple(found)

    def _parameter(self, index: int, node: Node) -> None:
        decorators = [self.visit(each) for each in node.children_by_field_name("decorator")]
        target = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
        declared = self.visit_field(node, "type")
        if target.type == "this":
            self.bind("this", type=declared)
            return
        given = node.child_by_field_name("value") or node.child_by_field_name("right")
        default = self.visit(given)
        self.expect(default, declared)
        is_rest = target.type == "rest_pattern"
        name = self.one_line(target.start_byte, target.end_byte).removeprefix("...")
        optional = given is not None or node.type == "optional_parameter"
        each = self.add(Op.SPECIAL, node, "each", (declared,)) if is_rest and declared else declared
        each = each or self.documented_parameter(self.definitions[index], name, node)
        parameter = Parameter(name, each, default, optional, "*" if is_rest else "")
        value = self.add_parameter(index, parameter, node, bind=False)
        self.pattern(target, value, 0, "parameter")
        function = self.definitions[index]
        marks = {child.type for child in node.children[len(decorators) :]} if function.kind == "constructor" else ()
        if "accessibility_modifier" in marks or "readonly" in marks or "override_modifier" in marks:
            inner, self.scope = self.scope, function.scope
            self.define_variable("field", name, node, value, declared, is_public="private" not in self.modifiers(node))
            self.fields.add((self.scope, name))
            self.scope = inner

    def on_class_declaration(self, node: Node) -> None:
        kind = "interface" if node.type == "interface_declaration" else "class"
        index = self.named(kind, self.text(node.child_by_field_name("name")), node)
        if node.type == "abstract_class_declaration":
            self.definitions[index].modifiers += ("abstract",)
        self.class_body(index, node)

    on_abstract_class_declaration = on_interface_declaration = on_class_declaration

    def class_body(self, index: int, node: Node) -> None:
        definition = self.definitions[index]
        self.enter(ScopeKind.BLOCK, index)
        if node.type == "class" and (own := node.child_by_field_name("name")) is not None:
            self.bind(self.text(own), definition=index)
        parent = node.parent
        outer = parent.children_by_field_name("decorator") if parent and parent.type == "export_statement" else []
        definition.decorators = tuple(map(self.visit, outer + node.children_by_field_name("decorator")))
        self.type_parameters(index, node)
        for child in node.named_children:
            if child.type == "extends_type_clause":
                definition.bases = tuple(self.visit_children(child))
            elif child.type == "class_heritage":
                self._heritage(definition, child)
        self.enter(ScopeKind.CLASS, index)
        self.members(node.child_by_field_name("body"))
        self.leave()
        self.leave()

    def _heritage(self, definition: Definition, node: Node) -> None:
        for clause in node.named_children:
            if clause.type == "implements_clause":
                definition.interfaces = tuple(self.visit_children(clause))
            elif clause.type == "extends_clause":
                definition.bases = (self.applied(self.visit_field(clause, "value"), clause),)
            elif not clause.is_extra:
                definition.bases = (self.visit(clause),)

    def _member_name(self, node: Node) -> Node | None:
        return node.child_by_field_name("name") or node.child_by_field_name("property")

    def members(self, body: Node | None) -> None:
        children = body.named_children if body else []
        self.fields.update((self.scope, self.key(self._member_name(child))) for child in children)
        decorators: list[Node] = []
        for child in children:
            if child.type == "decorator":
                decorators.append(child)
            elif child.type in _METHODS or child.type in _FIELDS:
                self._member(child, decorators + child.children_by_field_name("decorator"))
                decorators = []
            elif child.type in ("call_signature", "construct_signature"):
                index = self.define("function", "", child)
                self.bind("@call" if child.type == "call_signature" else "@new", definition=index)
                self.function_body(index, child)
            else:
                self.visit(child)

    def _member(self, node: Node, decorators: list[Node]) -> None:
        key, given = self._member_name(node), node.child_by_field_name("value")
        name = self.key(key)
        if key is not None and key.type == "computed_property_name":
            self.visit(key)
        in_class = self.definitions[self.facts.scopes[self.scope].definition].kind not in ("object", "extension")
        kind = "function" if not in_class else "constructor" if name == "constructor" else "method"
        if node.type in _METHODS:
            index = self.named(kind, name, node)
            self.function_body(index, node)
        elif given is not None and callable_in(given):
            value = self.callable(given, name, node, "method")
            index = self.exprs[value].parts[0]
            self.bind(name, definition=index)
            self.expect(value, self.visit_field(node, "type"))
            self.definitions[index].modifiers += self.modifiers(node)
        else:
            declared, value = self.visit_field(node, "type") or self.documented_variable(node), self.visit(given)
            if not in_class:
                self.bind(name, value, declared)
                return
            index = self.define_variable("field", name, node, value, declared, modifiers=self.modifiers(node))
        definition, home = self.definitions[index], self.scope
        definition.is_public = in_class and "private" not in definition.modifiers and not name.startswith("#")
        self.scope = definition.body or home
        definition.decorators = tuple(map(self.visit, decorators))
        self.scope = home

    def on_object(self, node: Node, name: str = "", receiver: int = 0) -> int:
        """An object literal is an instance of its own class, which has no node. Its last spread is its first base."""
        index = self.define("extension" if receiver else "object", name, node, bind=False, receiver=receiver)
        self.enter(ScopeKind.CLASS, index)
        for child in node.named_children:
            if child.type == "pair":
                self._pair(child)
            elif child.type == "shorthand_property_identifier":
                self.bind(self.text(child), self.visit(child))
            elif child.type == "method_definition":
                self._member(child, [])
            elif child.type == "spread_element":
                spread = self.add(Op.TYPE_OF, child, "", (self.first(child),))
                self.definitions[index].bases = (spread, *self.definitions[index].bases)
        self.leave()
        return self.add(Op.CAST, node, "", (self.add(Op.DEFINITION, node, "", (index,)),))

    def _pair(self, node: Node) -> None:
        key, given = node.child_by_field_name("key"), node.child_by_field_name("value")
        if key is not None and key.type == "computed_property_name":
            self.visit(key)
        value = self.value_of(given, self.key(key), node)
        is_definition = self.exprs[value].op == Op.DEFINITION
        self.bind(self.key(key), value, definition=self.exprs[value].parts[0] if is_definition else -1)

    def value_of(self, given: Node | None, name: str, span: Node) -> int:
        """A value that is given a name, which a function, class or object then bears."""
        if given is not None and callable_in(given):
            return self.callable(given, name, span)
        return self.on_object(given, name) if given is not None and given.type == "object" else self.visit(given)

    def on_type_alias_declaration(self, node: Node) -> None:
        index = self.named("alias", self.text(node.child_by_field_name("name")), node)
        target = node.child_by_field_name("value")
        self.enter(ScopeKind.BLOCK, index)
        self.type_parameters(index, node)
        if target is not None and target.type == "object_type":
            self.enter(ScopeKind.CLASS, index)
            self.members(target)
            self.leave()
        else:
            self.definitions[index].type = self.visit(target) or self.add(Op.UNKNOWN, node)
        self.leave()

    def on_enum_declaration(self, node: Node) -> None:
        index = self.named("enum", self.text(node.child_by_field_name("name")), node)
        self.enter(ScopeKind.CLASS, index)
        body = node.child_by_field_name("body")
        for child in body.named_children if body else ():
            if not child.is_extra:
                name = self.key(child.child_by_field_name("name") or child)
                self.define_variable("constant", name, child, self.visit_field(child, "value"))
        self.leave()

    def on_internal_module(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        parts = [""] if name is None or name.type == "string" else self.text(name).split(".")
        for part in parts:
            self.enter(ScopeKind.BLOCK, self.define("namespace", part.strip(), node))
        self.visit_children(node.child_by_field_name("body"))
        for _ in parts:
            self.leave()

    on_module = on_internal_module

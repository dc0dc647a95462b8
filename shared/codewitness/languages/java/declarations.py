"""Java packages, imports, classes and members as facts."""

from __future__ import annotations

from tree_sitter import Node

from codewitness.graph.facts import Op, Role, ScopeKind
from codewitness.languages.java.expressions import child_of_type, parts_of
from codewitness.languages.java.statements import JavaStatements
from codewitness.resolve.catalog import CONSTRUCTOR

_KINDS = {"interface_declaration": "interface", "annotation_type_declaration": "interface", "enum_declaration": "enum"}
_KEPT_MODIFIERS = frozenset({"public", "protected", "private", "static", "final", "abstract"})
_TEST_ANNOTATIONS = frozenset({"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"})


class JavaExtractor(JavaStatements):
    def _dotted(self, node: Node) -> str:
        name = child_of_type(node, "scoped_identifier") or child_of_type(node, "identifier")
        return "".join(self.text(name).split())

    def on_package_declaration(self, node: Node) -> None:
        self.facts.package = self._dotted(node)
        if node.next_named_sibling is None:
            self.facts.docstring = self._javadoc(node)

    def on_module_declaration(self, node: Node) -> None:
        self.facts.docstring = self._javadoc(node)

    def on_import_declaration(self, node: Node) -> None:
        if self.text(node).split()[1:2] == ["module"]:
            return
        dotted = self._dotted(node)
        holder, _, name = dotted.rpartition(".")
        is_static = any(child.type == "static" for child in node.children)
        if child_of_type(node, "asterisk") is not None:
            self.add_import(node, dotted, wildcard=True)
        elif name:
            module, member = (holder, name) if holder and is_static else (dotted, "")
            self.bind(name, self.add_import(node, module, member))

    def _javadoc(self, node: Node) -> str:
        before = node.prev_sibling
        while before is not None and before.type == "line_comment":
            before = before.prev_sibling
        if before is not None and before.type == "block_comment" and self.source.startswith(b"/**", before.start_byte):
            return self.uncommented(self.text(before))
        return self.comment_before(node)

    def _declare(self, kind: str, name: str, node: Node) -> int:
        """Adds a class or member, not yet bound, with the modifiers that it has or that its place implies."""
        listed = child_of_type(node, "modifiers")
        modifiers = [child.type for child in (listed.children if listed else ()) if child.type in _KEPT_MODIFIERS]
        scope = self.facts.scopes[self.scope]
        if scope.kind == ScopeKind.CLASS and self.definitions[scope.definition].kind == "interface":
            modifiers += [] if "private" in modifiers else ["public"]
            modifiers += ["static", "final"] if kind == "field" else []
        docstring = "" if kind == "field" else self._javadoc(node)
        is_public = "public" in modifiers
        return self.define(
            kind, name, node, bind=False, modifiers=tuple(modifiers), is_public=is_public, docstring=docstring
        )

    def _annotate(self, index: int, node: Node) -> None:
        definition = self.definitions[index]
        definition.decorators = tuple(self.visit_children(child_of_type(node, "modifiers")))
        annotations = [self.exprs[each] for each in definition.decorators]
        names = [self.exprs[each.parts[0]].text if each.op == Op.CALL else each.text for each in annotations]
        if not _TEST_ANNOTATIONS.isdisjoint(names):
            definition.modifiers += ("test",)

    def _type_parameters(self, index: int, node: Node) -> None:
        declared = [
            (each, self.add_type_parameter(index, self.text(child_of_type(each, "type_identifier")), each))
            for each in parts_of(node.child_by_field_name("type_parameters"))
        ]
        for declaration, parameter in declared:
            if bounds := tuple(self.visit_children(child_of_type(declaration, "type_bound"))):
                parameter.type = bounds[0] if len(bounds) == 1 else self.add(Op.EITHER, declaration, "", bounds)

    def on_class_declaration(self, node: Node) -> None:
        """The header gets a scope of its own, as it sees the type parameters but not the members."""
        name = self.text(node.child_by_field_name("name"))
        index = self._declare(_KINDS.get(node.type, "class"), name, node)
        definition = self.definitions[index]
        self.bind(name, definition=index)
        self.enter(ScopeKind.BLOCK, index)
        self._type_parameters(index, node)
        definition.bases = tuple(self.visit_children(node.child_by_field_name("superclass"))[-1:])
        definition.bases += self._listed_types(child_of_type(node, "extends_interfaces"))
        definition.interfaces = self._listed_types(node.child_by_field_name("interfaces"))
        self.enter(ScopeKind.CLASS, index)
        self._listed_types(node.child_by_field_name("permits"))
        self._annotate(index, node)
        if node.type == "record_declaration":
            self._components(index, node)
        self.visit_children(node.child_by_field_name("body"))
        self.leave()
        self.leave()

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration

    def _listed_types(self, node: Node | None) -> tuple[int, ...]:
        return tuple(self.visit_children(child_of_type(node, "type_list"))) if node else ()

    def _components(self, index: int, node: Node) -> None:
        """A record keeps its components as parameters."""
        record = self.definitions[index]
        record.modifiers += ("record",)
        for component in parts_of(node.child_by_field_name("parameters")):
            parameter = self.parameter(component)
            record.parameters += (parameter,)
            value = self.add(Op.PARAMETER, component, "", (index, len(record.parameters) - 1))
            self.define_variable("field", parameter.name, component, value)

    def on_object_creation_expression(self, node: Node) -> int:
        first, given = node.children[0], node.child_by_field_name("type")
        if first.type != "new" and given is not None:
            name = given.named_children[0] if given.type == "generic_type" else given
            made = self.attribute(self.visit(first), name, Role.TYPE)
        else:
            made = self.visit(given)
        call = self.call(node, made, self.arguments(node), Op.NEW)
        if (body := child_of_type(node, "class_body")) is not None:
            self.anonymous_classes[call] = len(self.definitions)
            self._anonymous_class(body, self.add(Op.TYPE_OF, node, "", (call,)))
        return call

    def _anonymous_class(self, body: Node, base: int) -> None:
        self.enter(ScopeKind.CLASS, self.define("class", "", body, bases=(base,)))
        self.visit_children(body)
        self.leave()

    def on_enum_constant(self, node: Node) -> None:
        name, own = self.text(node.child_by_field_name("name")), self.add(Op.SELF, node)
        enum = self.add(Op.TYPE_OF, node, "", (own,))
        self._annotate(self.define_variable("constant", name, node, type=enum, modifiers=("public", "static")), node)
        self.call(node, self.add(Op.SPECIAL, node, "this()"), self.arguments(node))
        if (body := node.child_by_field_name("body")) is not None:
            # The namespace puts the constant's name into those of its methods.
            self.enter(ScopeKind.BLOCK, self.define("namespace", name, node, bind=False))
            self._anonymous_class(body, enum)
            self.leave()

    def on_field_declaration(self, node: Node) -> None:
        declared = self.visit_field(node, "type")
        for declarator in node.children_by_field_name("declarator"):
            name = self.text(declarator.child_by_field_name("name"))
            value, own_type = self.initial(declarator, declared)
            if (index := self.named_lambda(value)) >= 0:
                function, listed = self.definitions[index], self.text(child_of_type(node, "modifiers")).split()
                function.is_public, function.docstring = "public" in listed, self._javadoc(node)
            else:
                index = self._declare("field", name, node)
                if {"static", "final"}.issubset(self.definitions[index].modifiers):
                    self.definitions[index].kind = "constant"
            self._annotate(index, node)
            self.bind(name, value, own_type, index)

    on_constant_declaration = on_field_declaration

    def on_method_declaration(self, node: Node) -> None:
        is_constructor = node.type.endswith("constructor_declaration")
        name, body = self.text(node.child_by_field_name("name")), node.child_by_field_name("body")
        home = self.facts.scopes[self.scope]
        kind = "constructor" if is_constructor else "method" if home.kind == ScopeKind.CLASS else "function"
        index = self._declare(kind, name, node)
        definition = self.definitions[index]
        self.bind(CONSTRUCTOR if is_constructor else name, definition=index)
        if body is None and "static" not in definition.modifiers:
            definition.modifiers += ("abstract",)
        self.enter(ScopeKind.FUNCTION, index)
        self._type_parameters(index, node)
        self._annotate(index, node)
        if (result := node.child_by_field_name("type")) is not None:
            definition.type = self.with_dimensions(self.visit(result), node)
            definition.return_type = self.one_line(result.start_byte, result.end_byte)
        if node.type == "compact_constructor_declaration" and home.definition >= 0:
            for component in self.definitions[home.definition].parameters:
                self.add_parameter(index, component, node)
        self.declare_parameters(index, parts_of(node.child_by_field_name("parameters")))
        definition.signature = self._signature(node, body)
        self.visit(child_of_type(node, "throws"))
        self.visit_field(node, "value")
        self.visit_children(body)
        self.leave()

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def _signature(self, node: Node, body: Node | None) -> str:
        """From the first word that is no annotation."""
        first = node.children[0]
        words = [*first.children, *node.children[1:]] if first.type == "modifiers" else [first]
        start = next((each for each in words if not each.type.endswith(("annotation", "_comment"))), node)
        return self.one_line(start.start_byte, body.start_byte if body else node.end_byte).removesuffix(";")

"""C# namespaces, usings, types and members as facts."""

from __future__ import annotations

import re

from tree_sitter import Node

from codewitness.graph.facts import Import, Op, Parameter, ScopeKind
from codewitness.languages.csharp.dotnet import CONVERSION, INDEXER, with_arity
from codewitness.languages.csharp.expressions import child_of_type, children_of_type, parts_of
from codewitness.languages.csharp.statements import CSharpStatements
from codewitness.resolve.catalog import CONSTRUCTOR

_KINDS = ("interface", "struct", "enum")
_TEST_ATTRIBUTE = re.compile(r"(\w*Fact|\w*Theory|Test|TestCase|TestCaseSource|\w*TestMethod|TestFixture|TestClass)")
_REFERENCE_TAG = re.compile(r"""<\w+ (?:cref|name|langword)=["']([^"']*)["'] ?/>""")
_TAG = re.compile(r"</?\w[^<>]*>")


class CSharpExtractor(CSharpStatements):
    """A property that only stores is a `field`, and any other a `method` with the modifier `property`. Either has its
    type as `type`. The parameters of a primary constructor or a delegate are those of the class."""

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._main = 0
        """The scope of the top-level statements."""
        self._extension: Node | None = None
        """The `extension` block whose members are being read."""

    def on_global_statement(self, node: Node) -> None:
        outer = self.scope
        self.scope = self._main = self._main or self.enter(ScopeKind.BLOCK)
        self.visit_children(node)
        self.scope = outer

    def on_using_directive(self, node: Node) -> None:
        """The target of a namespace's import is an IMPORT. That of an alias or of `using static` is a type.

        The type stands in a scope of its own, from which the other usings beside it are not seen.
        """
        words, target = {child.type for child in node.children}, parts_of(node)[-1]
        alias = node.child_by_field_name("name")
        if alias is None and "static" not in words:
            found = self.add(Op.IMPORT, node, "".join(self.text(target).split()).removeprefix("global::"))
        else:
            self.enter(ScopeKind.BLOCK, self.define("using", "", node))
            named = self.type_named(target)
            self.leave()
            found = self.special("using", node, named)
        self.facts.imports.append(Import(found, wildcard=alias is None, exported="global" in words))
        if alias is not None:
            self.bind(self.identifier(alias), found).exported = "global" in words

    def on_namespace_declaration(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        dotted = "".join(self.text(name).split()).replace("@", "")
        self.facts.package = self.facts.package or dotted
        self.enter(ScopeKind.BLOCK, self.define("namespace", dotted, node, bind=False))
        for child in parts_of(node):
            if child != name:
                self.visit(child)
        if node.type == "namespace_declaration":
            self.leave()

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def _documentation(self, node: Node) -> str:
        lines, before = [], node.prev_sibling
        while before is not None and before.type.endswith("comment"):
            if self.source.startswith((b"///", b"/**"), before.start_byte):
                lines.append(self.text(before).rstrip())
            before = before.prev_sibling
        text = self.uncommented("\n".join(reversed(lines)))
        return _TAG.sub("", _REFERENCE_TAG.sub(r"\1", text)).strip()

    def _declare(self, kind: str, name: str, node: Node) -> int:
        """Adds a type or member, not yet bound, with the modifiers that it has or that its place implies."""
        modifiers = [self.text(each) for each in children_of_type(node, "modifier")]
        home = self.facts.scopes[self.scope]
        if home.kind == ScopeKind.CLASS and {"public", "protected", "internal", "private"}.isdisjoint(modifiers):
            is_open = self.definitions[home.definition].kind in ("interface", "enum")
            modifiers.append("public" if is_open else "private")
        fields = {"modifiers": tuple(modifiers), "is_public": "public" in modifiers}
        return self.define(kind, name, node, bind=False, docstring=self._documentation(node), **fields)

    def _annotate(self, index: int, node: Node) -> None:
        definition = self.definitions[index]
        definition.decorators = self.attributes(node)
        for attribute in (self.exprs[each] for each in definition.decorators):
            name = self.exprs[attribute.parts[0]].text if attribute.op == Op.CALL else attribute.text
            if _TEST_ATTRIBUTE.fullmatch(name.removesuffix("Attribute")) and "test" not in definition.modifiers:
                definition.modifiers += ("test",)

    def _type_parameters(self, index: int, node: Node) -> None:
        names = [each.child_by_field_name("name") for each in parts_of(child_of_type(node, "type_parameter_list"))]
        declared = {self.text(name): self.add_type_parameter(index, self.text(name), node) for name in names}
        for clause in children_of_type(node, "type_parameter_constraints_clause"):
            name, *constraints = parts_of(clause)
            bounds = tuple(filter(None, map(self.type_field, constraints)))
            if bounds and self.text(name) in declared:
                declared[self.text(name)].type = self.add(Op.EITHER, clause, "", bounds)

    def on_class_declaration(self, node: Node) -> None:
        """The header gets a scope of its own, as it sees the type parameters but not the members."""
        words = {child.type for child in node.children}
        name = self.identifier(node.child_by_field_name("name"))
        index = self._declare(next((kind for kind in _KINDS if kind in words), "class"), name, node)
        definition = self.definitions[index]
        definition.modifiers += tuple(sorted(words & {"record", "delegate"}))
        arity = len(parts_of(child_of_type(node, "type_parameter_list")))
        self.bind(with_arity(name, arity), definition=index)
        header = self.enter(ScopeKind.BLOCK, index)
        self._type_parameters(index, node)
        definition.type = self.type_field(node)
        arguments = self._bases(index, child_of_type(node, "base_list"))
        self.enter(ScopeKind.CLASS, index)
        self._annotate(index, node)
        self._primary_constructor(index, child_of_type(node, "parameter_list"), header)
        if arguments is not None:
            self.call(arguments, self.special("base()", arguments), self.visit_children(arguments))
        self.visit_children(node.child_by_field_name("body"))
        self.leave()
        self.leave()

    on_interface_declaration = on_struct_declaration = on_record_declaration = on_class_declaration
    on_enum_declaration = on_delegate_declaration = on_class_declaration

    def _bases(self, index: int, listed: Node | None) -> Node | None:
        """Only the resolver can tell a class from an interface. Gives the arguments for the base's constructor."""
        definition, arguments = self.definitions[index], None
        for base in parts_of(listed) if definition.kind != "enum" else ():
            if base.type == "argument_list":
                arguments = base
            elif base.type == "primary_constructor_base_type":
                arguments = child_of_type(base, "argument_list")
                definition.bases += (self.type_field(base),)
            else:
                definition.bases += (self.type_named(base),)
        return arguments

    def _primary_constructor(self, index: int, listed: Node | None, header: int) -> None:
        """Members hide its parameters. Those of a record are properties too."""
        if listed is None:
            return
        definition, first = self.definitions[index], len(self.facts.bindings)
        definition.modifiers += ("primary_constructor",)
        self.declare_parameters(index, listed)
        for binding in self.facts.bindings[first:]:
            binding.scope = header
        if "record" in definition.modifiers:
            for parameter, node in zip(definition.parameters, children_of_type(listed, "parameter"), strict=False):
                field = self.define_variable("field", parameter.name, node, type=parameter.type)
                self.definitions[field].type = parameter.type

    def on_extension_declaration(self, node: Node) -> None:
        self._extension = node
        self.visit(child_of_type(node, "extension_body"))
        self._extension = None

    def on_enum_member_declaration(self, node: Node) -> None:
        name = self.identifier(node.child_by_field_name("name"))
        index = self._declare("constant", name, node)
        self._annotate(index, node)
        enum = self.add(Op.TYPE_OF, node, "", (self.add(Op.SELF, node),))
        self.bind(name, self.visit_field(node, "value"), enum, index)

    def on_field_declaration(self, node: Node) -> None:
        declaration = child_of_type(node, "variable_declaration")
        declared = self.type_field(declaration) if declaration else 0
        for declarator in children_of_type(declaration, "variable_declarator"):
            self._field(node, declarator.child_by_field_name("name"), declared, self.initial(declarator, declared))

    on_event_field_declaration = on_field_declaration

    def _field(self, node: Node, name: Node | None, declared: int, value: int) -> None:
        index = self._declare("field", self.identifier(name), node)
        definition = self.definitions[index]
        definition.type = declared
        if "const" in definition.modifiers or {"static", "readonly"}.issubset(definition.modifiers):
            definition.kind = "constant"
        self._annotate(index, node)
        self.bind(self._member_key(index, node), value, declared, index)

    def _member_key(self, index: int, node: Node) -> str:
        """The name that a member is bound under. No plain name reaches the explicit implementation of an interface."""
        definition = self.definitions[index]
        if (explicit := child_of_type(node, "explicit_interface_specifier")) is not None:
            definition.interfaces = (self.type_named(parts_of(explicit)[0]),)
            return f".{definition.name}"
        if definition.kind == "constructor":
            return "static new" if "static" in definition.modifiers else CONSTRUCTOR
        return CONVERSION if definition.name == "implicit operator" else definition.name

    def on_property_declaration(self, node: Node) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        accessors = parts_of(node.child_by_field_name("accessors"))
        if name is not None and self._only_stores(node, accessors):
            declared = self.type_field(node)
            self._field(node, name, declared, self.initial(node, declared))
            return
        index = self._open_function("method", self.identifier(name) or INDEXER, node)
        definition = self.definitions[index]
        definition.modifiers += ("property",) if name else ("indexer",)
        self._body(value)
        for accessor in accessors:
            self.enter(ScopeKind.BLOCK)
            self.attributes(accessor)
            self.bind(
                "field" if self.text(accessor.child_by_field_name("name")) == "get" else "value", 0, definition.type
            )
            self._body(accessor.child_by_field_name("body"))
            self.leave()
        self.leave()

    on_indexer_declaration = on_event_declaration = on_property_declaration

    def _only_stores(self, node: Node, accessors: list[Node]) -> bool:
        """Whether a property has no code, and is not there for others to implement."""
        home = self.facts.scopes[self.scope].definition
        if not accessors or (home >= 0 and self.definitions[home].kind == "interface"):
            return False
        is_abstract = any(self.text(each) == "abstract" for each in children_of_type(node, "modifier"))
        return not is_abstract and not any(each.child_by_field_name("body") for each in accessors)

    def on_method_declaration(self, node: Node) -> None:
        kind = {"constructor_declaration": "constructor", "local_function_statement": "function"}.get(node.type)
        index = self._open_function(kind or "method", self._function_name(node), node)
        if "operator" in node.type or node.type == "destructor_declaration":
            self.definitions[index].modifiers += ("operator",)
        if (initialiser := child_of_type(node, "constructor_initializer")) is not None:
            form = "this()" if any(child.type == "this" for child in initialiser.children) else "base()"
            arguments = self.visit_children(child_of_type(initialiser, "argument_list"))
            self.call(initialiser, self.special(form, initialiser), arguments)
        self._body(node.child_by_field_name("body"))
        self.leave()

    on_constructor_declaration = on_destructor_declaration = on_local_function_statement = on_method_declaration
    on_operator_declaration = on_conversion_operator_declaration = on_method_declaration

    def _function_name(self, node: Node) -> str:
        if node.type == "operator_declaration":
            return f"operator {self.text(node.child_by_field_name('operator'))}"
        if node.type == "conversion_operator_declaration":
            is_implicit = any(child.type == "implicit" for child in node.children)
            return "implicit operator" if is_implicit else "explicit operator"
        name = self.identifier(node.child_by_field_name("name"))
        return f"~{name}" if node.type == "destructor_declaration" else name

    def _open_function(self, kind: str, name: str, node: Node) -> int:
        """Declares a function, and stays in its scope."""
        index = self._declare(kind, name, node)
        definition, listed = self.definitions[index], node.child_by_field_name("parameters")
        self.bind(self._member_key(index, node), definition=index)
        self.enter(ScopeKind.FUNCTION, index)
        if self._extension is not None and kind == "method":
            self._extension_receiver(index, self._extension)
        self._type_parameters(index, node)
        self._annotate(index, node)
        if (result := node.child_by_field_name("returns") or node.child_by_field_name("type")) is not None:
            definition.type = self.type_named(result)
            definition.return_type = self.one_line(result.start_byte, result.end_byte)
        self.declare_parameters(index, listed)
        if any(self.text(each) == "this" for each in children_of_type(child_of_type(listed, "parameter"), "modifier")):
            definition.modifiers += ("extension",)
        first = next((each for each in node.children if each.type != "attribute_list" and not each.is_extra), node)
        last = listed or node.child_by_field_name("name") or node
        definition.signature = self.one_line(first.start_byte, last.end_byte)
        return index

    def _extension_receiver(self, index: int, block: Node) -> None:
        """A member of an `extension` block is a function whose first parameter is the block's."""
        self._type_parameters(index, block)
        definition, receiver = self.definitions[index], child_of_type(block, "receiver_parameter")
        if receiver is not None and "static" not in definition.modifiers:
            name = self.identifier(receiver.child_by_field_name("name"))
            self.add_parameter(index, Parameter(name, self.type_field(receiver)), receiver)
            definition.modifiers += ("static", "extension")

    def _body(self, node: Node | None) -> None:
        self.give(self.visit(node))

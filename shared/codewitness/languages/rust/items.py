"""Rust items as facts: modules, imports, types, traits, impl blocks and functions."""

from __future__ import annotations

import re

from tree_sitter import Node

from codewitness.graph.facts import Definition, Import, Op, Parameter, ScopeKind
from codewitness.languages.rust.attributes import Preamble, needs_test
from codewitness.languages.rust.forms import ANNOTATION, CONDITIONS, METAVARIABLE, POINTER, SLICE
from codewitness.languages.rust.macros import RustMacros
from codewitness.languages.rust.type_syntax import borrow_in, first_of, parts_of
from codewitness.resolve.values import TUPLE

_TEST = re.compile(r"(\w+::)*(\w+_)?(test|bench|rstest|test_case|quickcheck|proptest)")
_DERIVED = re.compile(r"\bderive\s*\(([^()]*)\)")
_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')
_FROM_ENVIRONMENT = re.compile(
    r'#\[(?:arg|clap|structopt)\((?:(?:"[^"]*"|[^"])*?,)??\s*env\s*(?:[=(]\s*(?:"(?P<name>[^"]*)"|(?P<computed>.))|[,)])'
)
_TYPE_NAME = re.compile(r"(?:&|'\w+\s|mut\s|dyn\s|\w*::|\s)*+([*\[(]|\w*)")
_BUILT_IN = {"*": POINTER, "[": SLICE, "(": TUPLE}


class RustExtractor(RustMacros):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._preamble = Preamble()

    def visit_file(self, root: Node) -> None:
        inner = [each for each in root.named_children if each.child_by_field_name("inner")]
        self.facts.docstring = self._documentation(inner)
        self.statements(root)

    def statements(self, node: Node | None) -> int:
        value, preamble = 0, Preamble()
        for child in node.named_children if node else ():
            if child.type == "attribute_item":
                preamble.attributes += child.named_children[:1]
            elif child.type in ("line_comment", "block_comment"):
                preamble.comments += [child] if child.child_by_field_name("outer") else []
            elif child.type == "inner_attribute_item":
                self._inner_attribute(child)
            else:
                value = self._statement(child, preamble)
                preamble = self._preamble = Preamble()
        return value

    def _statement(self, node: Node, preamble: Preamble) -> int:
        facts, self._preamble = self.facts, preamble
        first_binding, first_import = len(facts.bindings), len(facts.imports)
        value = self.visit(node)
        if preamble.attributes and (conditions := self._conditions(preamble)):
            keys = [(each.position, each.name) for each in facts.bindings[first_binding:] if each.scope == self.scope]
            keys += [(place, "*") for place in range(first_import, len(facts.imports)) if facts.imports[place].wildcard]
            facts.notes.update({CONDITIONS.format(*key): conditions for key in keys})
        return value

    def on_ERROR(self, node: Node) -> None:
        self.statements(node)

    def _inner_attribute(self, node: Node) -> None:
        if self.scope == 0 and needs_test(self.text(first_of(node))):
            self.facts.notes["test"] = []

    def _conditions(self, preamble: Preamble) -> list[str]:
        return [self.text(each) for each in preamble.attributes if self.text(first_of(each)) == "cfg"]

    def _documentation(self, comments: list[Node]) -> str:
        return self.uncommented("\n".join(self.text(each).rstrip("\n") for each in comments)) if comments else ""

    def _visibility(self, node: Node) -> str:
        first = first_of(node)
        return self.text(first) if first and first.type == "visibility_modifier" else ""

    def _holder(self) -> Definition | None:
        """The trait, enum or impl block whose member is being read."""
        scope = self.facts.scopes[self.scope]
        return self.definitions[scope.definition] if scope.kind == ScopeKind.CLASS else None

    def _item(self, kind: str, node: Node, *modifiers: str, name: str | None = None) -> int:
        """Defines an item with what stands above it. It starts at its first attribute."""
        preamble, holder, visibility = self._preamble, self._holder(), self._visibility(node)
        self._preamble = Preamble()
        is_public = visibility == "pub"
        if holder is not None and (holder.kind in ("trait", "enum") or (holder.receiver and holder.interfaces)):
            is_public = holder.is_public or bool(holder.receiver)
        paths = [self.text(first_of(each)) for each in preamble.attributes]
        if any(map(_TEST.fullmatch, paths)) or any(map(needs_test, self._conditions(preamble))):
            modifiers += ("test",)
        index = self.define(
            kind,
            self.word(node.child_by_field_name("name")) if name is None else name,
            node,
            bind=False,
            is_public=is_public,
            modifiers=modifiers,
            docstring=self._documentation(preamble.comments),
            decorators=tuple(map(self._decorator, paths, preamble.attributes)),
        )
        definition = self.definitions[index]
        if preamble.attributes:
            definition.start_line = preamble.attributes[0].start_point[0] + 1
        derived = ",".join(found for each in preamble.attributes for found in _DERIVED.findall(self.text(each)))
        definition.interfaces = tuple(self.mention(node, path) for path in re.findall(r"[\w:]+", derived))
        if name is None:
            self.bind(definition.name, definition=index).exported = bool(visibility) or holder is not None
        return index

    def _decorator(self, path: str, node: Node) -> int:
        """An attribute, as a call with its strings for arguments if it has any."""
        name = self.mention(node, path, ANNOTATION)
        strings = [self.constant(Op.STRING, each) for each in _STRING.findall(self.text(node))]
        return self.call(node, name, strings) if strings else name

    def on_mod_item(self, node: Node) -> None:
        index = self._item("namespace", node)
        if (body := node.child_by_field_name("body")) is not None:
            self.enter(ScopeKind.MODULE, index)
            self.statements(body)
            self.leave()

    def on_foreign_mod_item(self, node: Node) -> None:
        self.statements(node.child_by_field_name("body"))

    def on_extern_crate_declaration(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        target = self.add_import(node, f"extern {self.word(name)}")
        self.bind(self.word(node.child_by_field_name("alias") or name), target).exported = bool(self._visibility(node))

    def on_use_declaration(self, node: Node) -> None:
        if (tree := node.child_by_field_name("argument")) is not None:
            self._use(tree, [], bool(self._visibility(node)))

    def _use(self, node: Node, prefix: list[str], exported: bool) -> None:
        if node.type == "use_list":
            for each in parts_of(node):
                self._use(each, prefix, exported)
            return
        if (listed := node.child_by_field_name("list")) is not None:
            self._use(listed, prefix + self._segments(node.child_by_field_name("path")), exported)
            return
        is_glob, alias = node.type == "use_wildcard", node.child_by_field_name("alias")
        path = prefix + self._segments(first_of(node) if is_glob or alias else node)
        path = (path[:-1] if path[1:] and path[-1] == "self" else path) or ["crate"]
        if any(METAVARIABLE in name for name in path):
            return
        target = self.add(Op.IMPORT, node, path[0])
        for name in path[1:]:
            target = self.add(Op.IMPORTED, node, name, (target,))
        self.facts.imports.append(Import(target, is_glob, exported))
        if not is_glob:
            self.bind(self.word(alias) or path[-1].lstrip(":"), target).exported = exported

    def _segments(self, node: Node | None) -> list[str]:
        if node is None or node.type != "scoped_identifier":
            return [self.word(node)] if node else []
        before, name = self._segments(node.child_by_field_name("path")), self.word(node.child_by_field_name("name"))
        return [*before, name] if before else [f"::{name}"]

    def _open(self, index: int, node: Node) -> None:
        self.enter(ScopeKind.CLASS, index)
        self.declare_generics(index, node)

    def on_struct_item(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        index = self._item("struct", node, _shape(body))
        self._open(index, node)
        self.definitions[index].parameters = self._fields(body)
        for field in parts_of(body):
            if field.type == "field_declaration":
                name = self.word(field.child_by_field_name("name"))
                self.define("field", name, field, is_public=self._visibility(field) == "pub")
        self.leave()

    on_union_item = on_struct_item

    def _fields(self, body: Node | None) -> tuple[Parameter, ...]:
        """The fields of a struct or variant are its parameters."""
        if body is not None and body.type == "ordered_field_declaration_list":
            listed = body.children_by_field_name("type")
            return tuple(Parameter(str(place), self.visit(each)) for place, each in enumerate(listed))
        for field in parts_of(body):
            self._note_environment(field)
        return tuple(
            Parameter(self.word(each.child_by_field_name("name")), self.visit_field(each, "type"))
            for each in parts_of(body)
        )

    def _note_environment(self, field: Node) -> None:
        """clap's `#[arg(env)]` reads a variable as `env!` does. Unless it is named, it is the field in capitals."""
        above = field.prev_named_sibling
        while above is not None and (above.is_extra or above.type == "attribute_item"):
            if found := _FROM_ENVIRONMENT.match(self.text(above)):
                name = found["name"] or self.word(field.child_by_field_name("name")).upper()
                self.add(Op.SPECIAL, above, "env!", (0 if found["computed"] else self.constant(Op.STRING, name),))
            above = above.prev_named_sibling

    def on_enum_item(self, node: Node) -> None:
        self._type_with_members("enum", node)

    def on_enum_variant(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        self.definitions[self._item("constant", node, "variant", _shape(body))].parameters = self._fields(body)
        self.visit_field(node, "value")

    def on_trait_item(self, node: Node) -> None:
        self._type_with_members("trait", node)

    def _type_with_members(self, kind: str, node: Node) -> None:
        index = self._item(kind, node)
        self._open(index, node)
        self.definitions[index].bases = tuple(self.types(node.child_by_field_name("bounds")))
        self.statements(node.child_by_field_name("body"))
        self.leave()

    def on_impl_item(self, node: Node) -> None:
        target = self.text(node.child_by_field_name("type"))
        start = _TYPE_NAME.match(target)
        name = _BUILT_IN.get(start[1], start[1]) if start else ""
        index = self._item("extension", node, *filter(None, [borrow_in(target)]), name=name)
        self._open(index, node)
        block = self.definitions[index]
        trait = self.visit_field(node, "trait")
        block.interfaces = (trait,) if trait and all(each.type != "!" for each in node.children) else ()
        block.receiver = self.visit_field(node, "type")
        self.statements(node.child_by_field_name("body"))
        self.leave()

    def on_type_item(self, node: Node) -> None:
        index = self._item("alias" if self._holder() is None else "associated", node)
        self._open(index, node)
        self.definitions[index].type = self.visit_field(node, "type") or self.visit_field(node, "bounds")
        self.leave()

    on_associated_type = on_type_item

    def on_const_item(self, node: Node) -> None:
        if self.word(node.child_by_field_name("name")) == "_":
            self.visit_field(node, "value")
            return
        constant = self.definitions[self._item("constant" if node.type == "const_item" else "variable", node)]
        binding = self.facts.bindings[-1]
        constant.type = binding.type = self.visit_field(node, "type")
        binding.value = self.visit_field(node, "value")

    on_static_item = on_const_item

    def on_function_item(self, node: Node) -> None:
        is_async = any(each.type == "function_modifiers" and "async" in self.text(each) for each in node.children)
        kind = "function" if self._holder() is None else "method"
        modifiers = ["async"] if is_async else []
        self.function_body(self._item(kind, node, *modifiers), node)

    on_function_signature_item = on_function_item


def _shape(fields: Node | None) -> str:
    return "unit" if fields is None else "tuple" if fields.type == "ordered_field_declaration_list" else "record"

"""Turns a query's marks into facts. A mark lasts to the end of its node, so their ranges give the nesting."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Final

from tree_sitter import Node

from codewitness.graph.facts import CLASS_KINDS, Binding, Definition, FileFacts, Op, Parameter, Role, ScopeKind
from codewitness.languages.shallow.expressions import ROOT
from codewitness.languages.shallow.marks import Mark, declared_name, marks_of
from codewitness.languages.shallow.syntax import CONSTRUCTOR, Syntax
from codewitness.languages.shallow.values import ShallowValues

EXPORT: Final = "="
"""The name that is bound to what a module returns."""
_MODIFIERS = re.compile(r"\b(?:static|private|fileprivate|protected|local|async|suspend|abstract|override|virtual)\b")
_VARIADIC = re.compile(r"\.\.\.|\bvararg |\* ?\)")
_HIDDEN = frozenset({"private", "fileprivate", "protected", "local"})
_CONSTRUCTORS = frozenset({"__construct", "initialize"})
_TYPE_MARKS = CLASS_KINDS | {"object", "extension"}
_BODIES = ("body", "block", "statements", "preproc_arg")
_COMMENT = re.compile(r"(?<!\S)//[^\n]*|/\*[^*]*\*/")
_DEFAULT = re.compile(rb"\s*=")


@dataclass
class Opened:
    """A definition whose end has not been reached."""

    definition: Definition
    header_end: int
    parameter_list: Node | None = None
    parameter_end: int = 0
    is_hidden: bool = False
    """Whether the members from here on are private."""


def extract(language: str, syntax: Syntax, root: Node, source: bytes) -> FileFacts:
    extractor = ShallowExtractor(source, syntax)
    for mark in marks_of(root, language, syntax.queries):
        extractor.close_before(mark.node.start_byte)
        extractor.open(mark)
    extractor.close_before(len(source) + 1)
    return extractor.facts


class ShallowExtractor(ShallowValues):
    def __init__(self, source: bytes, syntax: Syntax) -> None:
        super().__init__(source, syntax)
        self._pending: list[tuple[int, Callable[[], object]]] = []
        self._opened: dict[int, Opened] = {}
        self._names: set[int] = set()
        """Where the names start that a mark has already accounted for."""
        self._variables: dict[tuple[int, str], Binding] = {}
        self._annotations: list[tuple[int, int]] = []
        """Where each starts that belongs to no definition yet, and its expression."""
        self._statics_end = 0
        self._detached_body: Node | None = None

    def open(self, mark: Mark) -> None:
        if mark.kind in _TYPE_MARKS:
            self._open_type(mark)
        else:
            getattr(self, f"_open_{mark.kind}")(mark)

    def close_before(self, position: int) -> None:
        while self._pending and self._pending[-1][0] <= position:
            self._pending.pop()[1]()

    def _enter(self, kind: int, definition: int, end: int) -> None:
        self._pending.append((end, partial(setattr, self, "scope", self.scope)))
        self.enter(kind, definition)

    def _holder(self) -> Opened | None:
        return self._opened.get(self.facts.scopes[self.scope].definition)

    def _open_namespace(self, mark: Mark) -> None:
        names = self.steps(self.text(mark.get("name")))
        self._enter_namespace(names, mark.node, len(self.source) if mark.kind == "package" else mark.node.end_byte)

    def _open_package(self, mark: Mark) -> None:
        # In Scala a second clause nests. In PHP it starts afresh.
        if self.text(mark.node).startswith("namespace"):
            self.close_before(len(self.source))
        self._open_namespace(mark)

    def _enter_namespace(self, names: list[str], node: Node, end: int) -> None:
        name = ".".join(each for each in names if each != ROOT)
        self._enter(ScopeKind.BLOCK, self.define("namespace", name, node, bind=False), end)

    def _declare(self, kind: str, name: str, mark: Mark, last: Node) -> Opened:
        """Adds a definition from the start of the mark to the end of `last`."""
        node, named = mark.node, mark.get("name")
        body = last if last is not node else _body_of(node)
        header_end = body.start_byte if body else node.end_byte
        words = self.between(node.start_byte, named.start_byte if named else header_end)
        definition = self.definitions[self.define(kind, name, node, bind=False)]
        definition.end_line = max(definition.end_line, last.end_point[0] + bool(last.end_point[1]))
        definition.modifiers = tuple(_MODIFIERS.findall(words))
        definition.is_public = self._is_public(name, words)
        definition.docstring = self._documentation(node) if name else ""
        opened = self._opened[len(self.definitions) - 1] = Opened(definition, header_end)
        return opened

    def _documentation(self, node: Node) -> str:
        while (parent := node.parent) is not None and (
            parent.type == "template_declaration" or (parent.start_byte == node.start_byte and parent.parent)
        ):
            node = parent
        while (before := node.prev_sibling) is not None and before.type == "annotation":
            node = before
        return self.comment_before(node)

    def _is_public(self, name: str, words: str) -> bool:
        holder, syntax = self._holder(), self.syntax
        if self.function() is not None or (holder and holder.is_hidden) or not _HIDDEN.isdisjoint(words.split()):
            return False
        if syntax.public is not None:
            return bool(syntax.public.search(words) or (holder and holder.definition.kind in ("interface", "enum")))
        if syntax.private_prefix:
            return not name.startswith(syntax.private_prefix)
        return self.scope_kind == ScopeKind.CLASS or "static" not in words.split()

    def _open_type(self, mark: Mark) -> None:
        node, named, last = mark.node, mark.get("name"), self._last_of(mark.node)
        named = named and declared_name(named)[0]
        *above, name = self.steps(self.text(named)) or [""]
        if above and mark.kind != "extension":
            self._enter_namespace(above, node, node.end_byte)
        target = self.type_named(mark.get("type") or (named if mark.kind == "extension" else None))
        definition = self._declare("class" if mark.kind == "object" else mark.kind, name, mark, last).definition
        index = len(self.definitions) - 1
        if mark.kind == "object":
            definition.modifiers += ("object",)
        if mark.kind == "extension":
            definition.receiver = target
        elif name:
            definition.type = target
            self.bind(name, definition=index)
        if mark.kind != "alias":
            self._enter(ScopeKind.CLASS, index, last.end_byte)

    def _last_of(self, node: Node) -> Node:
        """The body that follows a definition, or else the definition itself."""
        after = node.next_named_sibling if self.syntax.detached_body and _body_of(node) is None else None
        if after is None or after.type != self.syntax.detached_body:
            return node
        self._detached_body = after
        return after

    def _open_function(self, mark: Mark) -> None:
        node, given = mark.node, mark.get("name")
        named, is_function = declared_name(given) if given else (node.child(0) or node, True)
        if named is not given and not is_function:
            return
        if mark.kind == "prototype" and (not is_function or self.function() is not None):
            return
        self._names.add(named.start_byte)
        last = self._last_of(node)
        spelled = self.one_line(named.start_byte, named.end_byte)
        *above, name = self.steps(spelled) or [spelled]
        kind, key = self._kind_and_key(mark, above, name)
        receiver = self._receiver(named, above) or self.type_named(mark.get("receiver"))
        opened = self._declare(kind, name, mark, last)
        index = len(self.definitions) - 1
        self._describe(opened, mark, last)
        opened.definition.receiver = receiver
        if not above:
            self.bind(key, definition=index)
        self._enter(ScopeKind.FUNCTION, index, last.end_byte)
        opened.definition.type = self.type_named(mark.get("type"))

    _open_constructor = _open_prototype = _open_function

    def _kind_and_key(self, mark: Mark, above: list[str], name: str) -> tuple[str, str]:
        """What kind of function it is, and the name that it is bound under."""
        holder = self._holder() if self.scope_kind == ScopeKind.CLASS else None
        owner = holder.definition.name if holder else ""
        if above:
            owner = above[-1]
        if mark.kind == "constructor" or (owner and name in (owner, *_CONSTRUCTORS)):
            return "constructor", CONSTRUCTOR if name in (owner, "constructor") else name
        return "method" if owner or holder else "function", name

    def _describe(self, opened: Opened, mark: Mark, last: Node) -> None:
        definition, node, result = opened.definition, mark.node, mark.get("type")
        definition.signature = self.one_line(node.start_byte, _signature_end(node, opened.header_end)).rstrip(" ;={")
        definition.return_type = self.one_line(result.start_byte, result.end_byte) if result else ""
        marks = {
            "overload": mark.kind == "prototype",
            "variadic": _VARIADIC.search(definition.signature),
            "extension": mark.get("receiver"),
            "static": node.start_byte < self._statics_end or node.type == "singleton_method",
            "async": "suspend" in definition.modifiers
            or re.search(r"\) ?async\b", definition.signature)
            or (last is not node and self.source.startswith(b"async", last.start_byte)),
        }
        definition.modifiers += tuple([name for name, holds in marks.items() if holds])

    def _receiver(self, node: Node, names: list[str]) -> int:
        """A variable that a call has filled becomes a table of its own once functions are put in it."""
        binding = self._variable(names[0]) if len(names) == 1 else None
        if binding is None:
            return self.dotted(node, names, Role.VALUE if names and self._variable(names[0]) else Role.TYPE)
        if self.exprs[binding.value].op == Op.CALL:
            binding.value = self.add(Op.DEFINITION, node, "", (self.define("object", names[0], node, bind=False),))
        return self.dotted(node, names)

    def _open_table(self, mark: Mark) -> None:
        node = mark.node
        binding = self.awaiting(node.start_byte, node.end_byte)
        index = self.define("object", binding.name if binding and binding.name != EXPORT else "", node, bind=False)
        if binding is not None:
            binding.value = self.add(Op.DEFINITION, node, "", (index,))
        self._enter(ScopeKind.CLASS, index, node.end_byte)

    def _open_lambda(self, mark: Mark) -> None:
        index = self.define("function", "", mark.node)
        if self.syntax.reads_values:
            self.expressions_read[mark.node.id] = self.add(Op.DEFINITION, mark.node, "", (index,))
        self._enter(ScopeKind.FUNCTION, index, mark.node.end_byte)

    def _open_block(self, mark: Mark) -> None:
        if mark.node != self._detached_body:
            self._enter(ScopeKind.BLOCK, -1, mark.node.end_byte)

    def _open_ignored(self, mark: Mark) -> None:
        """The mark keeps a later pattern from taking the node."""

    def _open_statics(self, mark: Mark) -> None:
        self._statics_end = mark.node.end_byte

    def _open_branch(self, mark: Mark) -> None:
        if self.function() is not None:
            self.count_branch()

    def _open_access(self, mark: Mark) -> None:
        # A `private` within Ruby's `class << self` says nothing of the methods after that block.
        if (holder := self._holder()) and mark.node.start_byte >= self._statics_end:
            holder.is_hidden = self.text(mark.node) != "public"

    def _open_base(self, mark: Mark) -> None:
        holder = self._holder()
        if holder is None or self.scope_kind != ScopeKind.CLASS:
            return
        inner, self.scope = self.scope, holder.definition.scope
        found = tuple(filter(None, [self._applied(mark.node)]))
        self.scope = inner
        if mark.kind == "base":
            holder.definition.bases += found
        else:
            holder.definition.interfaces += found

    _open_implements = _open_base

    def _applied(self, node: Node | None) -> int:
        """A type, with its arguments where the grammar is Kotlin's."""
        named, last = self.type_named(node), node.named_children[-1:] if node else []
        if not (node and named and self.syntax.reads_values and last and last[0].type == "type_arguments"):
            return named
        return self.add(Op.APPLY, node, "", (named, *map(self.type_named, last[0].named_children)))

    def _open_decorator(self, mark: Mark) -> None:
        holder = self._holder()
        if holder and mark.node.start_byte < holder.header_end and holder.parameter_list is None:
            found = self.type_named(mark.node)
            if self.exprs[found].text == "Test":
                holder.definition.modifiers += ("test",)
            last = mark.get("arguments") or mark.node
            self._pending.append((last.end_byte, partial(self._decorate, holder.definition, found, mark)))
        else:
            last = mark.get("arguments") or mark.node
            self._pending.append((last.end_byte, partial(self._keep_annotation, self.type_named(mark.node), mark)))

    def _keep_annotation(self, named: int, mark: Mark) -> None:
        """That of a parameter or a property. It may name a setting, and a field takes it once it has been read."""
        self._annotations.append((mark.node.start_byte, self._annotation(named, mark)))

    def _take_annotations(self, field: Definition, declaration: Node) -> None:
        field.decorators = tuple(each for start, each in self._annotations if start >= declaration.start_byte)
        self._annotations.clear()

    def _decorate(self, definition: Definition, named: int, mark: Mark) -> None:
        definition.decorators += (self._annotation(named, mark),)

    def _annotation(self, named: int, mark: Mark) -> int:
        listed = mark.get("arguments")
        return self.call(mark.node, named, self.arguments(listed)) if listed and named else named

    def _open_parameter(self, mark: Mark) -> None:
        node, holder, text = mark.node, self._holder(), self.text(mark.node)
        given = mark.get("name") or (None if node.named_child_count else node)
        named = given and declared_name(given)[0]
        name = self.text(named) if named and not named.type.startswith("abstract") else ""
        declared = self._applied(mark.get("type"))
        if holder and holder.parameter_end <= node.start_byte < holder.header_end and text != "void":
            self._add_to_header(holder, mark, name, declared)
        elif self.function() is None:
            return
        if named and name:
            self._names.add(named.start_byte)
            self._bind_variable(name, node, declared, self.scope)
        if mark.get("field") and holder:
            inner, self.scope = self.scope, holder.definition.scope
            self._bind_variable(name, node, declared, self.scope)
            self.scope = inner

    def _add_to_header(self, holder: Opened, mark: Mark, name: str, declared: int) -> None:
        node = mark.node
        holder.parameter_list, holder.parameter_end = holder.parameter_list or node.parent, node.end_byte
        has_default = "=" in self.text(node).replace("=>", "") or bool(_DEFAULT.match(self.source, node.end_byte))
        optional = has_default or node.parent != holder.parameter_list
        holder.definition.parameters += (Parameter(name, declared, optional=optional),)
        if (label := mark.get("label")) is not None:
            holder.definition.modifiers += (f"{self.text(label)}:",)

    def _variable(self, name: str) -> Binding | None:
        """The nearest variable of that name that is no field."""
        scopes, scope = self.facts.scopes, self.scope
        while scope and ((scope, name) not in self._variables or scopes[scope].kind == ScopeKind.CLASS):
            scope = scopes[scope].parent
        return self._variables.get((scope, name))

    def _open_variable(self, mark: Mark) -> None:
        named, declaration = declared_name(mark.node)[0], mark.get("declaration")
        if named.start_byte in self._names:
            return
        self._names.add(named.start_byte)
        name = self.text(named).strip(":`")
        earlier = self._variable(name) if mark.kind == "assignment" else None
        scope = earlier.scope if earlier else self.scope
        binding = self._bind_variable(name, declaration or named, self._applied(mark.get("type")), scope)
        self.assign(named, declaration, binding)
        if self.syntax.reads_values and declaration is not None:
            self._pending.append((declaration.end_byte, partial(self._give_value, declaration, binding)))

    def _give_value(self, declaration: Node, binding: Binding) -> None:
        last = declaration.named_children[-1]
        if not binding.value and self.awaiting(last.start_byte, last.end_byte) is binding:
            binding.value, binding.position = self.value(last), len(self.exprs)

    def _open_value(self, mark: Mark) -> None:
        self._pending.append((mark.node.end_byte, partial(self.value, mark.node)))

    def _open_lookup(self, mark: Mark) -> None:
        self.read_lookup(mark.node)

    def _open_result(self, mark: Mark) -> None:
        self._pending.append((mark.node.end_byte, lambda: self.add_return(self.value(mark.node))))

    def _open_setter(self, mark: Mark) -> None:
        self._pending.append((mark.node.end_byte, partial(self._read_setter, mark)))

    def _read_setter(self, mark: Mark) -> None:
        node = mark.node
        callee = self.dotted(node, ["self", f"{self.text(mark.get('method'))}="])
        self.call(node, callee, [self.value(node.named_children[-1])])

    _open_assignment = _open_variable

    def _bind_variable(self, name: str, node: Node, declared: int, scope: int) -> Binding:
        holder = self.facts.scopes[scope].definition
        kind = self.definitions[holder].kind if holder >= 0 else "block" if scope else "namespace"
        is_field, index = kind in _TYPE_MARKS and kind != "object", -1
        name = name.removeprefix("$") if is_field else name
        if (
            (is_field or kind == "namespace")
            and (scope, name) not in self._variables
            and name.strip("$").isidentifier()
        ):
            words = self._words_before(node, name)
            variety = "field" if is_field else "constant" if name.isupper() else "variable"
            modifiers = tuple(_MODIFIERS.findall(words))
            index = self.define(variety, name, node, bind=False, modifiers=modifiers)
            self.definitions[index].is_public = self._is_public(name, words)
            if is_field and self.syntax.reads_values:
                self._pending.append((node.end_byte, partial(self._take_annotations, self.definitions[index], node)))
        binding = self._variables[scope, name] = self.bind(name, type=declared, definition=index, scope=scope)
        return binding

    def _words_before(self, node: Node, name: str) -> str:
        """From the start of the line, where the modifiers of a variable stand."""
        start = node.start_byte - min(node.start_point[1], 200)
        return self.one_line(start, node.end_byte).partition("=")[0].rpartition(name)[0]

    def _open_call(self, mark: Mark) -> None:
        if (method := mark.get("method")) is not None:
            self._names.add(method.start_byte)
        self._pending.append((mark.node.end_byte, partial(self.read_call, mark)))

    _open_new = _open_call

    def _open_word(self, mark: Mark) -> None:
        node = mark.node
        if node.start_byte not in self._names and self.function() and self._variable(self.text(node)) is None:
            self.read_call(Mark("call", node, {"method": node}))

    def _open_import(self, mark: Mark) -> None:
        node = mark.node
        self._names.add(node.start_byte)
        for each in self.syntax.read_import(" ".join(_COMMENT.sub(" ", self.text(node)).split())):
            target = self.add_import(node, each.module, each.member, wildcard=each.wildcard)
            self.facts.imports[-1].exported = each.exported
            self.give(node.start_byte, node.end_byte, target)
            if each.alias:
                self.bind(each.alias, target).exported = each.exported

    def _open_export(self, mark: Mark) -> None:
        if mark.node.named_child_count == 1:
            self.await_value(mark.node.named_children[0], self.bind(EXPORT))


def _signature_end(node: Node, body_start: int) -> int:
    """Before the comments and the initializers of a constructor."""
    before = (child for child in node.children if child.end_byte <= body_start and not child.is_extra)
    return max((child.end_byte for child in before if "initializer" not in child.type), default=body_start)


def _body_of(node: Node) -> Node | None:
    found = node.child_by_field_name("body")
    return found or next((child for child in node.named_children if child.type.endswith(_BODIES)), None)

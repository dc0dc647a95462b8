"""Macros are not expanded. Their arguments are parsed once more, as the expressions or items that they usually are."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from tree_sitter import Node

from codewitness.graph.facts import Op, Role, ScopeKind
from codewitness.languages.dialect import Dialect
from codewitness.languages.parsing import parse
from codewitness.languages.rust.expressions import RustExpressions
from codewitness.languages.rust.forms import METAVARIABLE, UNWRAPPING
from codewitness.languages.rust.type_syntax import first_of, parts_of

_QUOTING = re.compile(r"(parse_)?quote(_spanned)?|stringify|cfg|concat_idents")
_MATCHING = frozenset({"matches", "assert_matches", "debug_assert_matches"})
_SEPARATORS = frozenset({",", ";", "=>", ":", "="})
_STATIC_REF = re.compile(r"\bstatic\s+ref\b")
_UNWRAPS = re.compile(r"[\s{(]*match \$\w+\s*\{\s*[$\w:]*\b(?:Ok|Some)\((\w+)\)\s*=>\s*\1\s*,")
_DECLARES = re.compile(r"^\s*(?:pub(?:\(\w+\))? )?(?:trait|struct|enum) \w", re.MULTILINE)
_MAX_DEPTH = 8
_PARSE_SECONDS = 5


@cache
def _unmended() -> Dialect:
    from codewitness.languages.rust import DIALECTS

    return replace(DIALECTS["rust"], mend=None, prepare=None)


class RustMacros(RustExpressions):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._depth = 0

    def on_macro_definition(self, node: Node) -> None:
        """A rule is read as code in which nothing is known of the metavariables, and whose names stay within it."""
        bodies = [body for rule in parts_of(node) if (body := rule.child_by_field_name("right"))]
        if bodies and _UNWRAPS.match(self.text(bodies[0])):
            self.facts.notes.setdefault(UNWRAPPING, []).append(f"{self.word(node.child_by_field_name('name'))}!")
        first = len(self.definitions)
        self._depth += 1
        for body in bodies if self._depth <= _MAX_DEPTH else ():
            self.enter(ScopeKind.BLOCK)
            if not self._reparse(f"{{{self._template(body)}\n}}", body, self.each):
                self._mention_callees(body)
            self.leave()
        self._depth -= 1
        for definition in self.definitions[first:]:
            definition.modifiers += ("overload",)

    def _template(self, tokens: Node) -> str:
        """The code between a rule's brackets, with each repetition once and a plain name for each metavariable."""
        edits, pending = [], [tokens]
        while pending:
            node = pending.pop()
            pending += [each for each in node.named_children if each.type in ("token_tree", "token_repetition")]
            if node.type == "token_repetition":
                opening = next((each for each in node.children if each.type == "("), node)
                closing = next((each for each in reversed(node.children) if each.type == ")"), node)
                edits += [(node.start_byte, opening.end_byte), (closing.start_byte, node.end_byte)]
        start = tokens.start_byte
        text = bytearray(self.source[start : tokens.end_byte])
        for first, last in edits:
            text[first - start : last - start] = re.sub(rb"[^\n;]", b" ", text[first - start : last - start])
        return text[1:-1].decode(errors="replace").replace("$crate", "crate").replace("$", METAVARIABLE)

    def _mention_callees(self, tokens: Node) -> None:
        """Where a rule is no Rust by itself, the plain names that it calls still count as references."""
        pending = [tokens]
        while pending:
            listed = pending.pop().children
            pending += [token for token in listed if token.type in ("token_tree", "token_repetition")]
            for before, token, after in zip(listed, listed[1:], listed[2:], strict=False):
                is_call = token.type == "identifier" and self.source.startswith(b"(", after.start_byte)
                if is_call and before.type not in (".", "::", "fn"):
                    self.name(token)

    def on_macro_invocation(self, node: Node) -> int:
        name = self.word(node.child_by_field_name("macro")).rpartition("::")[2]
        tokens = next((each for each in node.named_children if each.type == "token_tree"), None)
        if tokens is None or _QUOTING.fullmatch(name) or self._depth >= _MAX_DEPTH:
            return 0
        self._depth += 1
        value = self._invocation(name, node, tokens)
        self._depth -= 1
        return value

    def _invocation(self, name: str, node: Node, tokens: Node) -> int:
        inner = self.text(tokens)[1:-1]
        if name == "cfg_if":
            for branch in tokens.named_children:
                if self.source.startswith(b"{", branch.start_byte):
                    self._reparse(self.text(branch)[1:-1], branch, self.statements)
            return 0
        if name in _MATCHING and self._match(tokens):
            return self.constant(Op.LITERAL, "bool")
        is_item = node.parent is not None and node.parent.type in ("source_file", "declaration_list")
        if (is_item or name in ("lazy_static", "thread_local")) and self._items(name, inner, tokens):
            return 0
        arguments: list[int] = []
        if not self._reparse(f"[{inner}\n];", tokens, lambda root: arguments.extend(self._listed(root))):
            self._pieces(tokens, 0)
        if name == "vec":
            return self.add(Op.COLLECTION, node, "Vec", tuple(arguments))
        return self.add(Op.SPECIAL, node, f"{name}!", tuple(arguments))

    def _listed(self, root: Node) -> list[int]:
        """The values in `[a, name = b];`."""
        array = first_of(first_of(root))
        found = [
            self.visit_field(each, "right") if each.type == "assignment_expression" else self.visit(each)
            for each in parts_of(array)
        ]
        return found[:1] if array and array.child_by_field_name("length") else found

    def _match(self, tokens: Node) -> bool:
        commas = [each for each in tokens.children if each.type == ","]
        if not commas:
            return False
        end = commas[1].start_byte if commas[1:] else tokens.end_byte - 1
        value = self._between(tokens.start_byte + 1, commas[0].start_byte)
        return self._reparse(f"match ({value}) {{{self._between(commas[0].end_byte, end)} => ()}}", tokens, self.each)

    def _items(self, name: str, text: str, tokens: Node) -> bool:
        """A macro may make anything of the types and functions that it is given, so they serve lookups but get no node.

        By convention, a `cfg_...!` only switches them on or off.
        """
        first = len(self.definitions)
        is_plain = name.startswith("cfg_") or name in ("lazy_static", "thread_local")
        forgiving = not is_plain and bool(_DECLARES.search(text))
        is_read = self._reparse(_STATIC_REF.sub("static", text) + "\n;", tokens, self.statements, forgiving)
        for definition in self.definitions[first:]:
            if name == "thread_local" and definition.kind == "variable":
                definition.modifiers += ("thread_local",)
            elif not is_plain:
                definition.modifiers += ("overload",)
        return is_read

    def _pieces(self, tokens: Node, depth: int) -> None:
        """Finds the calls in a syntax of the macro's own: whatever is an expression between its separators."""
        pieces: list[list[Node]] = [[]]
        for token in tokens.children[1:-1]:
            if token.type in _SEPARATORS:
                pieces.append([])
            elif not token.is_extra and (pieces[-1] or token.type not in ("%", "?")):
                pieces[-1].append(token)
        for piece in pieces:
            groups = [token for token in piece if token.type == "token_tree"]
            if not groups or depth >= _MAX_DEPTH:
                continue
            text = self._between(piece[0].start_byte, piece[-1].end_byte)
            if "(" in text and ("fn " in text or not self._reparse(f"[{text}];", piece[0], self._listed)):
                for group in groups:
                    self._pieces(group, depth + 1)

    def _reparse(self, text: str, start: Node, visit: Callable[[Node], object], forgiving: bool = False) -> bool:
        """Visits a text that begins on the line of `start`, unless it has syntax errors that matter."""
        parsed = parse(_unmended(), text, _PARSE_SECONDS)
        if parsed.has_errors and not forgiving:
            return False
        source, self.source = self.source, parsed.source
        first_expr, first_definition, row = len(self.exprs), len(self.definitions), start.start_point[0]
        visit(parsed.root)
        self.source = source
        for expr in self.exprs[first_expr:]:
            expr.line += row if expr.line else 0
        for definition in self.definitions[first_definition:]:
            definition.start_line += row
            definition.end_line += row
        return True

    def mention(self, node: Node, path: str, role: int = Role.TYPE) -> int:
        """A path that is written within an attribute."""
        first, *rest = path.lstrip(":").split("::")
        found = self.add(Op.NAME, node, first, (), role)
        for name in rest:
            found = self.add(Op.ATTRIBUTE, node, name, (found,), role)
        return found

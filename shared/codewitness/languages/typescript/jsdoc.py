"""JavaScript, whose types stand in JSDoc comments."""

from __future__ import annotations

import re
from collections import deque

from tree_sitter import Node

from codewitness.graph.facts import Definition, Op, Role
from codewitness.languages.typescript.statements import TypeScriptExtractor
from codewitness.languages.typescript.types import PRIMITIVES

_TYPE = r"\s*+\{([^{}]{1,300})\}"
_TYPEDEF = re.compile(rf"@typedef{_TYPE}[ \t]*+([\w$]+)")
_IMPORT = re.compile(r"""@import\s*+(\{[^{}]{1,300}\}|[\w$]+)\s*+from\s*+["']([^"'\n]+)""")
_PARAMETER = re.compile(rf"@(?:param|arg|argument){_TYPE}\s*+\[?([\w$.]+)")
_RESULT = re.compile(rf"@returns?{_TYPE}")
_VARIABLE = re.compile(rf"@type{_TYPE}")
_TOKEN = re.compile(r"""import\(["'][^"']+["']\)|[\w$]+|\[\]|=>|\S""")
_VAGUE = frozenset({"Object", "object", "Function", "function", "any", "unknown", "void", "null", "undefined"})


class JavaScriptExtractor(TypeScriptExtractor):
    def visit_file(self, root: Node) -> None:
        text = self.text(root) if b"@typedef" in self.source or b"@import" in self.source else ""
        for written, name in _TYPEDEF.findall(text):
            if declared := self._type(written, root):
                self.bind(name, declared)
        for listed, module in _IMPORT.findall(text):
            for words in map(str.split, listed.strip("{}").split(",")):
                if words:
                    member = words[0] if listed.startswith("{") else "default"
                    self.bind(words[-1], self.add(Op.IMPORTED, root, member, (self.add(Op.IMPORT, root, module),)))
        super().visit_file(root)

    def documented_parameter(self, function: Definition, name: str, node: Node) -> int:
        written = next((text for text, each in _PARAMETER.findall(function.docstring) if each == name), "")
        return self._type(written, node)

    def documented_result(self, function: Definition, node: Node) -> int:
        match = _RESULT.search(function.docstring)
        return self._type(match[1], node) if match else 0

    def documented_variable(self, node: Node) -> int:
        is_near = self.source.find(b"@type", max(0, node.start_byte - 400), node.start_byte) >= 0
        match = _VARIABLE.search(self.documentation(node)) if is_near else None
        return self._type(match[1], node) if match else 0

    def _type(self, written: str, node: Node) -> int:
        """Names, unions, arrays and generics. Anything else counts as no type."""
        tokens = deque(token for token in _TOKEN.findall(written.removeprefix("...")) if token not in ("?", "!", "="))
        try:
            found = self._union(tokens, node)
        except IndexError:
            return 0
        return 0 if tokens else found

    def _union(self, tokens: deque[str], node: Node) -> int:
        found = [self._single(tokens, node)]
        while _take(tokens, "|"):
            found.append(self._single(tokens, node))
        known = tuple(filter(None, found))
        return self.add(Op.EITHER, node, "", known) if len(known) > 1 else next(iter(known), 0)

    def _single(self, tokens: deque[str], node: Node) -> int:
        token = tokens.popleft()
        if token == "(":
            found = self._union(tokens, node)
            _take(tokens, ")")
        elif token.startswith("import("):
            found = self.add(Op.IMPORT, node, token[8:-2])
        elif token == "this":
            found = self.add(Op.TYPE_OF, node, "", (self.add(Op.SELF, node),))
        elif token in PRIMITIVES:
            found = self.constant(Op.BUILTIN, PRIMITIVES[token])
        else:
            found = (
                self.add(Op.NAME, node, token, role=Role.TYPE) if token.isidentifier() and token not in _VAGUE else 0
            )
        while _take(tokens, ".") and tokens[0] != "<":
            found = self.add(Op.ATTRIBUTE, node, tokens.popleft(), (found,), Role.TYPE)
        if _take(tokens, "<"):
            parts = [found or self.constant(Op.BUILTIN, "Record"), self._union(tokens, node)]
            while tokens.popleft() == ",":
                parts.append(self._union(tokens, node))
            found = self.add(Op.APPLY, node, "", tuple(parts))
        while _take(tokens, "[]"):
            found = self.add(Op.APPLY, node, "", (self.constant(Op.BUILTIN, "Array"), found))
        return found


def _take(tokens: deque[str], token: str) -> bool:
    return bool(tokens) and tokens[0] == token and bool(tokens.popleft())

"""What is searched of each symbol."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from codewitness.graph.model import Node

_LABELS = frozenset({"Module", "Class", "Function", "Variable"})
_MAX_CODE = 6000
_MAX_MINOR_CODE = 300
_MAX_DOCSTRING = 2000
_MAX_LINES_ABOVE = 200
_MAX_GENERATED_VARIABLES = 200
_DECORATORS = ("@", "#[")
_COMMENTS = ("#", "//", "/*", "*")
_LINES_OF_WORK, _LINES_OF_A_LIBRARY = 5, 1000
_SERVED_SCRIPT = re.compile(r"(?:^|/)(?:static|public|wwwroot|assets)/.*\.js$")
_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")


class Document(msgspec.Struct, array_like=True, gc=False):
    """A symbol, as its point keeps it."""

    node: str
    label: str
    name: str
    owner: str
    """The class or function around it, if any."""
    path: str
    docstring: str
    code: str
    """Its own lines, without its docstring and the symbols inside it."""
    is_minor: bool
    """A test, generated code or a copied library: found less readily, and not embedded."""
    is_nested: bool = False
    """Whether it is inside a function, whose code includes its own."""
    only_declares: bool = False
    """A constructor, or a type that holds no method but the shortest: it is named after work that is done elsewhere."""
    lines: int = 1
    complexity: int = 1

    def encode(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def decode(cls, text: str) -> Document:
        return msgspec.json.decode(text, type=cls)


def split_words(text: str) -> list[str]:
    """`parseHTTPHeader_v2` gives parse, http, header, v and 2."""
    return list(map(str.lower, _WORD.findall(text)))


def symbols_by_path(nodes: Iterable[Node]) -> dict[str, list[Node]]:
    """The searchable nodes of each file. A field is found through its class."""
    files: dict[str, list[Node]] = defaultdict(list)
    for node in nodes:
        if node.label in _LABELS and node.properties.get("kind") != "field":
            files[node.properties["path"]].append(node)
    return {path: _without_table_of_constants(own) for path, own in files.items()}


def _without_table_of_constants(nodes: list[Node]) -> list[Node]:
    """Generated files of error numbers and the like can hold more symbols than all the rest of a project."""
    others = [node for node in nodes if node.label != "Variable"]
    is_generated = any(node.properties.get("is_generated") for node in others)
    return others if is_generated and len(nodes) - len(others) > _MAX_GENERATED_VARIABLES else nodes


def documents_of(nodes: Sequence[Node], text: str) -> Iterator[Document]:
    """A document for each of one file's nodes, in the order of their lines."""
    nodes = sorted(nodes, key=_outermost_first)
    lines = list(map(str.strip, text.split("\n")))
    is_generated = any(node.properties.get("is_generated") for node in nodes)
    is_copied = len(lines) > _LINES_OF_A_LIBRARY and bool(_SERVED_SCRIPT.search(nodes[0].properties["path"]))
    around = _enclosing(nodes)
    inner: dict[str, list[Node]] = defaultdict(list)
    for node in nodes:
        if outer := around.get(node.id):
            inner[outer.id].append(node)
    for node in nodes:
        properties, outer = node.properties, around.get(node.id)
        is_minor = is_generated or is_copied or bool(properties.get("is_test"))
        docstring = properties.get("docstring") or ""
        code = _without(docstring, _own_text(node, inner[node.id], lines))[: _MAX_MINOR_CODE if is_minor else _MAX_CODE]
        yield Document(
            node.id,
            node.label,
            properties["name"],
            _owner(node, outer),
            properties["path"],
            docstring[:_MAX_DOCSTRING],
            code,
            is_minor,
            is_nested=outer is not None and outer.label == "Function",
            only_declares=_only_declares(node, inner[node.id]),
            lines=_length(node),
            complexity=properties.get("complexity") or 1,
        )


def _length(node: Node) -> int:
    return int(node.properties["end_line"] - node.properties["start_line"] + 1)


def _only_declares(node: Node, inner: Sequence[Node]) -> bool:
    if node.label != "Class":
        return node.properties.get("kind") == "constructor"
    return not any(each.properties.get("kind") == "method" and _length(each) >= _LINES_OF_WORK for each in inner)


def _outermost_first(node: Node) -> tuple[bool, int, int, str]:
    return node.label != "Module", node.properties["start_line"], -node.properties["end_line"], node.id


def _enclosing(nodes: Sequence[Node]) -> dict[str, Node]:
    """By a node's id, the innermost other that holds its lines."""
    enclosing: dict[str, Node] = {}
    around: list[Node] = []
    for node in nodes:
        while around and around[-1].properties["end_line"] < node.properties["end_line"]:
            around.pop()
        if around:
            enclosing[node.id] = around[-1]
        around.append(node)
    return enclosing


def _own_text(node: Node, inner: Sequence[Node], lines: Sequence[str]) -> str:
    start = _top(node, lines, _DECORATORS if node.properties.get("docstring") else _DECORATORS + _COMMENTS)
    own: list[str] = []
    # What a function nests is part of what it does, but a class is not the sum of its methods.
    if node.label != "Function":
        for child in inner:
            own += lines[start : _top(child, lines, _DECORATORS + _COMMENTS)]
            start = max(start, child.properties["end_line"])
    own += lines[start : node.properties["end_line"]]
    return "\n".join(filter(None, own))


def _top(node: Node, lines: Sequence[str], openings: tuple[str, ...]) -> int:
    """The index of a node's first line, counting the lines right above it that have such an opening."""
    first: int = min(node.properties["start_line"] - 1, len(lines))
    top = first
    while top > max(0, first - _MAX_LINES_ABOVE) and lines[top - 1].startswith(openings):
        top -= 1
    return top


def _without(docstring: str, code: str) -> str:
    return code.replace("\n".join(filter(None, map(str.strip, docstring.split("\n")))), "", 1) if docstring else code


def _owner(node: Node, outer: Node | None) -> str:
    # In some languages a method stands apart from its type.
    is_member = node.properties.get("kind") in ("method", "constructor")
    if not is_member and (outer is None or outer.label == "Module"):
        return ""
    qualified: str = node.properties["qualified_name"].replace("::", ".")
    return qualified.removesuffix(node.properties["name"]).removesuffix(".").rpartition(".")[2]

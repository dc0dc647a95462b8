"""Annotations written as strings, such as `"Optional[Node]"`."""

from __future__ import annotations

import ast
import warnings

from tree_sitter import Node

from codewitness.graph.facts import Op
from codewitness.languages.builder import MAX_NAME, FactsBuilder


def quoted_type(builder: FactsBuilder, node: Node, text: str) -> int:
    if text.isidentifier():
        return builder.add(Op.NAME, node, text)
    if len(text) > MAX_NAME or "\\" in text:
        return 0
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"({text})", mode="eval")
    except (SyntaxError, ValueError):
        return 0
    return _lower(builder, node, tree.body)


def _lower(builder: FactsBuilder, node: Node, tree: ast.expr) -> int:
    def add(op: int, text: str, *parts: ast.expr) -> int:
        return builder.add(op, node, text, tuple([_lower(builder, node, part) for part in parts]))

    match tree:
        case ast.Name(name):
            return add(Op.NAME, name)
        case ast.Attribute(receiver, name):
            return add(Op.ATTRIBUTE, name, receiver)
        case ast.Subscript(ast.Name("Literal") as generic):
            return add(Op.SUBSCRIPT, "", generic)
        case ast.Subscript(generic, ast.Tuple(arguments)):
            return add(Op.SUBSCRIPT, "", generic, *arguments)
        case ast.Subscript(generic, argument):
            return add(Op.SUBSCRIPT, "", generic, argument)
        case ast.BinOp(left, ast.BitOr(), right):
            return add(Op.EITHER, "", left, right)
        case ast.List(items):
            return add(Op.COLLECTION, "list", *items)
        case ast.Constant(str(text)):
            return quoted_type(builder, node, text)
        case ast.Constant(value) if value is Ellipsis:
            return builder.constant(Op.SPECIAL, "...")
    return 0

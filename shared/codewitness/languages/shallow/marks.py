"""Runs a language's query. Each match marks one node; its other captures describe that node.

| Mark | Other captures |
| --- | --- |
| `@class` `@interface` `@struct` `@enum` `@trait` `@object` `@extension` `@alias` | `@name`, `@type` |
| `@function` `@constructor` `@prototype` (a function that is defined elsewhere) | `@name`, `@type`, `@receiver` |
| `@namespace`, `@package` (a namespace for the rest of the file) | `@name` |
| `@variable`, `@assignment` (of a variable that may be further out), on the name | `@type`, `@declaration` |
| `@parameter` | `@name`, `@type`, `@label`, `@field` (it declares one too) |
| `@call`, `@new` | `@arguments`, `@block_argument`, `@method` (where the callee ends), `@type` |
| `@base` `@implements` `@decorator` `@access`: of the definition around them | `@arguments` |
| `@import` `@export` `@word` (a call, unless a variable) `@table` `@block` `@lambda` `@statics` `@branch` | |
| `@value` (an expression that frameworks read), `@setter` (an assignment that calls `name=`) | `@method` |
| `@lookup` (brackets that hold a key), `@result` (what a function returns) | |
| `@ignored`: what a later pattern must not take | |

Of two patterns that mark one node differently, the first in the file wins. A capture that starts with `_` is ignored.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, cast

from tree_sitter import Node, Query, QueryCursor
from tree_sitter_language_pack import get_language

_DETAILS = frozenset(
    {"name", "type", "receiver", "declaration", "label", "field", "arguments", "block_argument", "method"}
)


@dataclass(slots=True)
class Mark:
    kind: str
    node: Node
    details: dict[str, Node]

    def get(self, detail: str) -> Node | None:
        return self.details.get(detail)


@cache
def _query(grammar: str, shared: tuple[str, ...]) -> Query:
    texts = [(files(__package__) / "queries" / f"{name}.scm").read_text("utf-8") for name in (grammar, *shared)]
    return Query(get_language(cast(Any, grammar)), "\n".join(texts))


def marks_of(root: Node, grammar: str, shared: tuple[str, ...]) -> list[Mark]:
    """In the order of the source, the outer before the inner."""
    found: dict[int, Mark] = {}
    for _, captures in sorted(QueryCursor(_query(grammar, shared)).matches(root), key=lambda match: match[0]):
        details = {name: nodes[0] for name, nodes in captures.items() if name in _DETAILS}
        for kind, nodes in captures.items():
            for node in nodes if kind not in _DETAILS and kind[0] != "_" else ():
                mark = found.setdefault(node.id, Mark(kind, node, details))
                if mark.kind == kind:
                    mark.details = details | mark.details
    return sorted(
        found.values(), key=lambda each: (each.node.start_byte, -each.node.end_byte, -each.node.descendant_count)
    )


def declared_name(node: Node) -> tuple[Node, bool]:
    """The name at the heart of a C declarator, and whether it is a function's. Any other node is its own name."""
    is_function = False
    while node.type.endswith("_declarator") and node.named_child_count:
        is_function = node.type == "function_declarator" or (is_function and node.type == "attributed_declarator")
        node = node.child_by_field_name("declarator") or node.named_children[0]
    return node, is_function

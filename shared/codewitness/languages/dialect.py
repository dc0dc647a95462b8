"""What a language's package offers, in its `DIALECTS`, for each kind of file that it reads."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from tree_sitter import Node

from codewitness.graph.facts import FileFacts
from codewitness.resolve.policy import Policy


@dataclass(frozen=True)
class Dialect:
    language: str
    """The `language` property of its nodes."""
    grammar: str
    """Its name in the tree-sitter language pack."""
    extract: Callable[[Node, bytes], FileFacts]
    """From the root of a tree and its source. Slice the source: `Node.text` is slow on these trees."""
    policy: type[Policy]
    """Dialects with the same policy can import from each other."""
    mend: Callable[[bytes, Callable[[bytes], Node]], bytes] | None = None
    """Rewrites a source that has syntax errors, given a parser, so that more of it parses. It keeps the lines."""
    prepare: Callable[[bytes], bytes] | None = None
    """Rewrites what the grammar would misread without reporting an error. It keeps the lines."""

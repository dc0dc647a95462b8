"""Keeps a syntax error in Java source from costing the definitions after it."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from codewitness.languages.recovery import isolate_errors

_OPAQUE = re.compile(
    rb'"""(?:[^"\\]|\\.|"(?!""))*+"""|'
    rb'"(?:[^"\\\n]|\\.)*+"|'
    rb"'(?:[^'\\\n]|\\.)*+'|//[^\n]*|/\*.*?(?:\*/|\Z)",
    re.DOTALL,
)
_OPEN_STRING = re.compile(rb"(" + _OPAQUE.pattern + rb')|"[^\n]*', re.DOTALL)


def mend(source: bytes, parse: Callable[[bytes], Node]) -> bytes:
    """The grammar lets an unclosed string run on, and takes a method after an unclosed block for a variable."""
    closed = _OPEN_STRING.sub(lambda match: match[1] or b'"";', source)
    return isolate_errors(closed, parse, _OPAQUE)

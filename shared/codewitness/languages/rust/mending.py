"""Keeps a syntax error within its item or statement."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from codewitness.languages.mending import isolate_errors

_OPAQUE = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|\bb?r(#*)".*?"\1|"(?:[^"\\]|\\.)*+"|'(?:[^'\\\n]|\\.[^'\n]{0,8})'""", re.DOTALL
)
_TRY = re.compile(rb"(?<![\w#])try!")
"""A macro of the 2015 edition, whose name has since become a keyword."""


def mend(source: bytes, parse: Callable[[bytes], Node]) -> bytes:
    """With all brackets matched, the parser's own recovery loses less: it may only have met syntax that is new."""
    source = _TRY.sub(b"r#try!", source)
    code = _OPAQUE.sub(b"", source)
    if all(code.count(pair[:1]) == code.count(pair[1:]) for pair in (b"()", b"[]", b"{}")):
        return source
    return isolate_errors(source, parse, _OPAQUE)

"""Keeps a syntax error within its item or statement."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from codewitness.languages.recovery import isolate_errors

_OPAQUE = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|\bb?r(#*)".*?"\1|"(?:[^"\\]|\\.)*+"|'(?:[^'\\\n]|\\.[^'\n]{0,8})'""", re.DOTALL
)
_TRY = re.compile(_OPAQUE.pattern + rb"|(?<![\w#])try!", re.DOTALL)


def escape_try(source: bytes) -> bytes:
    """`try!` is a macro of the 2015 edition, whose name has since become a keyword."""
    if b"try!" not in source:
        return source
    return _TRY.sub(lambda found: b"r#try!" if found[0] == b"try!" else found[0], source)


def mend(source: bytes, parse: Callable[[bytes], Node]) -> bytes:
    """With all brackets matched, the parser's own recovery loses less: it may only have met syntax that is new."""
    code = _OPAQUE.sub(b"", source)
    if all(code.count(pair[:1]) == code.count(pair[1:]) for pair in (b"()", b"[]", b"{}")):
        return source
    return isolate_errors(source, parse, _OPAQUE)

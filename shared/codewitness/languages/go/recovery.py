"""Keeps a syntax error in Go source from costing the definitions after it."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from codewitness.languages.recovery import isolate_errors, loses_lines

_OPAQUE = re.compile(
    rb"`[^`]*+`|"
    rb'"(?:[^"\\\n]|\\.)*+"|'
    rb"'(?:[^'\\\n]|\\.)*+'|//[^\n]*|/\*.*?(?:\*/|\Z)",
    re.DOTALL,
)


def mend(source: bytes, parse: Callable[[bytes], Node]) -> bytes:
    return isolate_errors(source, parse, _OPAQUE) if loses_lines(parse(source)) else source

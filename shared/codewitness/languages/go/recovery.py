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
METHOD_TYPE_PARAMETERS = "_typeParametersOfNextMethod"
_GENERIC_METHOD = re.compile(
    rb"^(?P<head>func *\([^()\n]*\) *\w+)(?P<parameters>\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])++\])(?=\()",
    re.MULTILINE,
)
_STARTS_A_TYPE = rb"\s*(?:[*\[\]]*[^\W\d][\w.]*\)|(?:\[|map\b|chan\b)[^{}()]*\)|struct\b|interface\b)"
_NEW_OF_VALUE = re.compile(
    rb"(%b)|(?<![\w.])(?<!func )(?<!\) )new\((?!%b)" % (_OPAQUE.pattern, _STARTS_A_TYPE), re.DOTALL
)


def mend(source: bytes, parse: Callable[[bytes], Node]) -> bytes:
    """The grammar predates Go 1.26's `new(value)` and Go 1.27's generic methods."""
    source = _GENERIC_METHOD.sub(rb"func %b\g<parameters>(); \g<head>" % METHOD_TYPE_PARAMETERS.encode(), source)
    source = _NEW_OF_VALUE.sub(lambda found: found[1] or b"(new)(", source)
    return isolate_errors(source, parse, _OPAQUE) if loses_lines(parse(source)) else source

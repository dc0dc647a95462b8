"""Makes every branch of an `#if` readable, and keeps a syntax error from costing the definitions after it."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from codewitness.languages.recovery import isolate_errors, loses_lines

_DIRECTIVE = re.compile(
    rb"^[ \t]*+#[ \t]*+(?=(?:if|elif|else|endif|region|endregion|pragma|nullable|define|undef|warning|error|line)\b|:)",
    re.MULTILINE,
)
_OPAQUE = re.compile(
    rb'("{3,}+).*?\1|@\$?"(?:[^"]|"")*+"|"(?:[^"\\\n]|\\.)*+"|'
    rb"'(?:[^'\\\n]|\\.)*+'|//[^\n]*|/\*.*?(?:\*/|\Z)",
    re.DOTALL,
)


def prepare(source: bytes) -> bytes:
    """Turns directives into comments. The grammar passes over what follows `#else`, and reports no error."""
    return _DIRECTIVE.sub(b"//#", source)


def mend(source: bytes, parse: Callable[[bytes], Node]) -> bytes:
    if b"//#el" in source:
        first = _first_branches(source)
        if not parse(first).has_error:
            return first
    return isolate_errors(source, parse, _OPAQUE) if loses_lines(parse(source)) else source


def _first_branches(source: bytes) -> bytes:
    """For branches that do not parse one after the other, such as two headers of one method."""
    lines = source.split(b"\n")
    is_first: list[bool] = []
    for row, line in enumerate(lines):
        if line.startswith(b"//#if"):
            is_first.append(True)
        elif line.startswith(b"//#el") and is_first:
            is_first[-1] = False
        elif line.startswith(b"//#endif") and is_first:
            is_first.pop()
        elif not all(is_first):
            lines[row] = b""
    return b"\n".join(lines)

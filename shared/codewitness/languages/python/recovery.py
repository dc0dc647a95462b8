"""Python that the grammar cannot read, made readable."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from codewitness.languages.recovery import isolate_errors

_OPAQUE = re.compile(
    rb'"""(?:[^"\\]|\\.|"(?!""))*+"""|'
    rb"'''(?:[^'\\]|\\.|'(?!''))*+'''|"
    rb'"(?:[^"\\\n]|\\.)*+"|'
    rb"'(?:[^'\\\n]|\\.)*+'|#[^\n]*",
    re.DOTALL,
)
_TYPE_PARAMETERS = re.compile(rb"^[ \t]*(?:class|type|(?:async +)?def) +\w+\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\]", re.M)
_DEFAULT = re.compile(rb"=(?:[^\[\],\n]|\[[^\[\]\n]*\])*")


def mend(source: bytes, parse: Callable[[bytes], Node]) -> bytes:
    without_defaults = _TYPE_PARAMETERS.sub(lambda header: _DEFAULT.sub(b"", header[0]), source)
    return isolate_errors(without_defaults, parse, _OPAQUE)

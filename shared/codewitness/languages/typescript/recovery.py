"""TypeScript that the grammar cannot read, made readable."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from codewitness.languages.recovery import isolate_errors, loses_lines

_OPAQUE = re.compile(
    rb'"(?:[^"\\\n]|\\.)*+"|'
    rb"'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`|//[^\n]*|/\*.*?(?:\*/|\Z)|"
    rb"(?<=[(=,:!&| ])/(?![ >])(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/",
    re.DOTALL,
)
_GAPS = (
    # A generic call signature that follows a member with no semicolon.
    (
        re.compile(rb"([\w>\])}])((?:[ \t]*//[^\n]*)?\n(?:\s|//[^\n]*+|/\*(?:[^*]|\*(?!/))*+\*/)*+)(?=<\w[^\n]*>\()"),
        rb"\1;\2",
    ),
    (re.compile(rb"([<,]\s*+)(?:in +out|in|out) +(?=\w+\s*+(?:[,>=]|extends\b))"), rb"\1"),
    (re.compile(rb"^([ \t]+)global \{", re.MULTILINE), rb"\1declare global {"),
    (re.compile(rb"\b(export|import) +(?:type|defer) +\*"), rb"\1 *"),
    (re.compile(rb"""\bimport\(["'][^"'\n]*["']\)\.(?=[A-Z]\w*[<\[])"""), rb"$."),
    (re.compile(rb"""(?<=<)typeof import\(["'][^"'\n]*["']\)(?=>)"""), rb"any"),
    # A JSX attribute named `in`, and a line that starts with a name such as `in_use`: both are taken for the operator.
    (re.compile(rb"""(?<=\s)in(?==[{"'])"""), rb"_in"),
    (re.compile(rb"""(?<=[\w>\])}"'])(?=\n\s*+in[_\d$])"""), rb";"),
)
_TYPES_OF_A_TAG = re.compile(rb"(?<=[\w)])<(?:[^<>`]|<[^<>`]*+>)*+>(?=`)")
"""As in sql<{ total: number }>`...`."""
_JSX_TEXT = re.compile(rb"""(?<=[\w"'}]>)[^<>{}]++(?=</)""")
"""The grammar takes an ampersand in it for the start of an entity."""


def mend(source: bytes, parse: Callable[[bytes], Node]) -> bytes:
    source = _JSX_TEXT.sub(lambda text: text[0].replace(b"&", b" "), source)
    source = _TYPES_OF_A_TAG.sub(lambda types: b"/**/" + b"\n/**/" * types[0].count(b"\n"), source)
    for gap, replacement in _GAPS:
        source = gap.sub(replacement, source)
    return isolate_errors(source, parse, _OPAQUE) if loses_lines(parse(source)) else source

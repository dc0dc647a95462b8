"""Rewrites what a grammar cannot parse, keeping the lines."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

Parse = Callable[[bytes], Node]

_MACRO = rb"_*[A-Z][A-Z0-9]*+(?:_[A-Z0-9]*+)++"
_BEFORE_TYPE = rb" +[A-Za-z_~][\w:]*+[ *&<]+[\w(]"
_BEFORE_CONSTRUCTOR = rb" +(?:[A-Z][A-Z0-9_]*[a-z]\w*+\(|\w++\([^;\n]{0,200}\) *[:{])"
_NOISY_MACROS = (
    rb"^[ \t]*+%s(?=[ \t]*+$(?!\s*+[,)}])|%s|%s)" % (_MACRO, _BEFORE_TYPE, _BEFORE_CONSTRUCTOR),
    rb"(?:(?<=constexpr )|(?<=inline )|(?<=extern )|(?<=static )|(?<=> ))%s(?=%s)" % (_MACRO, _BEFORE_TYPE),
    rb"(?:(?<=\) )|(?<=\) const ))%s(?= *[;{])" % _MACRO,
)
_C_NOISE = re.compile(rb"^[ \t]*+#[^\n]*|(%s)" % b"|".join(_NOISY_MACROS), re.MULTILINE)
_CLASS_MACROS = re.compile(
    rb"\b(class|struct)((?:[ \t]++[A-Z_][A-Z0-9_]++(?:\([^()\n]*+\))?(?=[ \t]++(?!final\b)\w)){1,4})"
    rb"(?=[ \t]++(?:(?P<initial>\w)\w*+\s*+\{|\w++\s*+(?:final\b|:(?!:))))"
)
_PLATFORM_WORDS = re.compile(rb"\b(?:actual|expect) (?!i[ns]\b|as\b)(?=\w)")
_DETACHED_CONSTRUCTOR = re.compile(rb"(\bclass \w++[^\n{(]{0,200})\n[ \t]*+((?:[@\w]++ )*constructor\()")
_ONE_LINE_TYPE = re.compile(rb"^([\w \t]*\b(?:class|interface|object)\b[^\n{]*+\{[^\n]*[^\s;{]) *\}$", re.MULTILINE)
_SWIFT_NOISE = re.compile(rb"^[ \t]*+#(?:if|else|endif)[^\n]*|(?<=[\[( ])~(?=\w)", re.MULTILINE)


def _blank(match: re.Match[bytes]) -> bytes:
    return b" " * len(match[0])


def mend_c(source: bytes, parse: Parse) -> bytes:
    """Blanks the macros that stand for an attribute or for nothing, as in `LIB_API int size()`."""
    return _C_NOISE.sub(lambda match: _blank(match) if match[1] else match[0], source)


def prepare_cpp(source: bytes) -> bytes:
    """The grammar takes `class LIB_API Node {...}` for a function, and may report no error."""

    def blank(match: re.Match[bytes]) -> bytes:
        # Only the spelling tells `struct POINT origin {}` from `struct LIB_API tag {}`.
        is_variable = match[1] == b"struct" and (match["initial"] or b"").islower() and b"_" not in match[2]
        return match[0] if is_variable else match[1] + b" " * len(match[2])

    return _CLASS_MACROS.sub(blank, source)


def mend_kotlin(source: bytes, parse: Parse) -> bytes:
    return _ONE_LINE_TYPE.sub(rb"\1; }", _PLATFORM_WORDS.sub(_blank, source))


def prepare_kotlin(source: bytes) -> bytes:
    """The grammar takes a primary constructor on a line of its own for a call, and reports no error."""
    return _DETACHED_CONSTRUCTOR.sub(rb"\1 \2\n", source)


def mend_swift(source: bytes, parse: Parse) -> bytes:
    return _SWIFT_NOISE.sub(_blank, source)


MENDERS = {"c": mend_c, "cpp": mend_c, "kotlin": mend_kotlin, "swift": mend_swift}
PREPARERS = {"cpp": prepare_cpp, "kotlin": prepare_kotlin}

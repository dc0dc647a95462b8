"""Takes parts out of SQL text, and leaves each line where it was."""

from __future__ import annotations

import re

COMMENT = r"--[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/|\Z)"
_COPIED_ROWS = re.compile(r"(?ims)(?<=from stdin;\n).*?(?=^\\\.|\Z)")
_QUOTED_PASSWORD = re.compile(r'(?i)\b(identified by|password(?: ?=)?) "[^"\n]*"')
_NO_VALUE = rf"""{COMMENT}|^#[^\n]*|\btable\s+'\w+'|"[^"\n]*"|`[^`\n]*`"""
"""What may hold a quote that opens no string."""
# A backslash escapes a quote in MySQL and not in PostgreSQL.
_STRING = re.compile(rf"(?ims)(?P<other>{_NO_VALUE})|'\\'(?=[\s,);])|'(?:[^'\\]|\\.)*+(?:'|\Z)")


def without_comments(text: str) -> str:
    return re.sub(COMMENT, _line_ends, text)


def without_values(text: str) -> str:
    """Strings and copied rows may be passwords or people's data."""
    text = _QUOTED_PASSWORD.sub(r"\1 ''", _COPIED_ROWS.sub(_line_ends, text))
    return _STRING.sub(lambda found: found["other"] or "''" + _line_ends(found), text)


def _line_ends(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")

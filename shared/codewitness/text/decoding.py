"""Bytes as text, however they were saved."""

from __future__ import annotations

import re

# Source holds too little prose to tell the Latin code pages apart, and plain ASCII can look like UTF-7 or HZ.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_LEGACY = ("cp1252", "cp1251", "koi8-r", "cp932", "shift_jis", "euc-jp", "gb18030", "big5", "cp949", "euc-kr")
_CONTROLS = bytes(range(32)).translate(None, b"\t\n\f\r")
_LINE_END = re.compile(r"\r\r?\n|\r")


def decode(data: bytes) -> str | None:
    """The text with `\\n` line ends, or None if it is binary. A NUL becomes a space, since no store takes one."""
    encoding = "utf-8" if _is_plain_utf8(data) else _guessed_encoding(data)
    if encoding is None:
        return None
    text = data.decode(encoding, "replace").lstrip("\ufeff").rstrip("\0\x1a").replace("\0", " ")
    return _LINE_END.sub("\n", text) if "\r" in text else text


def _is_plain_utf8(data: bytes) -> bool:
    """Nearly all source is, and guessing takes ten times as long as this."""
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return len(data.translate(None, _CONTROLS)) == len(data)


def _guessed_encoding(data: bytes) -> str | None:
    import chardet

    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_UNICODE + _LEGACY)["encoding"]

"""Turns a file's bytes into text with `\\n` line ends, however it was saved."""

from __future__ import annotations

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODING_LINE = re.compile(rb"(?:[^\r\n]*(?:\r\n?|\n))??[ \t\f]*(?:#|<\?xml)[^\r\n]*?coding[:=][ \t\"']*([-\w.]+)")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_LINE_END = re.compile(r"\r\r?\n|\r")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_SAMPLE = 4096
_ESCAPED_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)}


def decode(data: bytes) -> str | None:
    """The text of a file, or None if it is binary. A NUL becomes a space, since no store or parser takes one."""
    text = _characters_of(data).lstrip("\ufeff").rstrip("\0\x1a")
    if "\0" in text:
        sample = text[:_SAMPLE]
        if len(_CONTROL.findall(sample)) > max(16, len(sample) // 20):
            return None
        text = text.replace("\0", " ")
    return _LINE_END.sub("\n", text) if "\r" in text else text


def _characters_of(data: bytes) -> str:
    if encoding := _wide_encoding_of(data):
        return data.decode(encoding, "replace")
    try:
        # Tried before the coding line, which editors leave behind when they save a file as UTF-8.
        return data.decode()
    except UnicodeDecodeError:
        return _as_declared(data) or data.decode("utf-8", "surrogateescape").translate(_ESCAPED_BYTES)


def _wide_encoding_of(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    sample = data[:_SAMPLE]
    if b"\0" not in sample:
        return None
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) // 4 and min(even, odd) <= len(sample) // 50:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _as_declared(data: bytes) -> str | None:
    line = _CODING_LINE.match(data[:1024])
    if not line:
        return None
    encoding = re.sub(r"-(unix|dos|mac)$", "", line[1].decode())
    try:
        if codecs.lookup(encoding).name in ("utf-8", "unicode-escape") or b"coding".decode(encoding) != "coding":
            return None
        return _SURROGATE.sub("\ufffd", data.decode(encoding, "replace"))
    except (LookupError, ValueError):
        return None

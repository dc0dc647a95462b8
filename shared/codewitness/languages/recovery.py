"""Keeps a syntax error within its statement.

An unclosed bracket makes a parser swallow all that follows. Indentation still shows where each statement was meant
to end, so the broken one can be closed there, or else blanked.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

_CLOSERS = dict(zip(b"([{", b")]}", strict=True))
_CONTINUATION = re.compile(rb"\s*(?:[)\]}>.?:|&]|(?:else|elif|except|finally|catch)\b)")
_MAX_DEPTH = 10


def isolate_errors(source: bytes, parse: Callable[[bytes], Node], opaque: re.Pattern[bytes]) -> bytes:
    """`opaque` matches the language's strings and comments."""
    mender = _Mender(source, parse, opaque)
    mender.mend(0, len(mender.lines), b"", b"", 0)
    return b"\n".join(mender.lines)


def loses_lines(node: Node) -> bool:
    """Whether the parser gave up on more than a line, or had to make up a closing bracket."""
    pending = [node]
    while pending:
        node = pending.pop()
        if (node.is_missing and node.type in ")]}") or (node.is_error and node.end_point[0] > node.start_point[0]):
            return True
        pending += [child for child in node.children if child.has_error]
    return False


def _masked(match: re.Match[bytes]) -> bytes:
    """A string or comment without its content. Its later lines read as continuations."""
    lines = match[0].split(b"\n")
    is_comment = match[0][:1] in b"#/"
    return b"\n".join([b"" if is_comment else b"_"] + [b"" if is_comment else b"."] * (len(lines) - 1))


class _Mender:
    def __init__(self, source: bytes, parse: Callable[[bytes], Node], opaque: re.Pattern[bytes]) -> None:
        self.lines = source.split(b"\n")
        self.code = [line.rstrip() for line in opaque.sub(_masked, source).split(b"\n")]
        self.parse = parse

    def mend(self, start: int, end: int, before: bytes, after: bytes, depth: int) -> None:
        """Mends the statements of one block, each tried between the headers and the ends of the blocks around it."""
        for first, last in self._statements(start, end):
            if self._parses(before, first, last, after):
                continue
            body = next((row + 1 for row in range(first, last - 1) if self.code[row].endswith((b":", b"{"))), 0)
            if body and depth < _MAX_DEPTH:
                closing = self._unclosed(first, body) or b""
                if self._parses(before, first, body, closing + after):
                    is_closed = closing and self._indent(last - 1) <= self._indent(first)
                    header = before + b"\n".join(self.lines[first:body]) + b"\n"
                    self.mend(body, last - bool(is_closed), header, closing + b"\n" + after, depth + 1)
                    if self._parses(before, first, last, after):
                        continue
            self._confine(first, last, before, after)

    def _confine(self, first: int, last: int, before: bytes, after: bytes) -> None:
        """A statement whose brackets match harms no other, and the parser may still make something of it."""
        closing = self._unclosed(first, last)
        if closing:
            self.lines[last - 1] += closing
            self.code[last - 1] += closing
            if self._parses(before, first, last, after):
                return
        if closing != b"" or self.code[last - 1].endswith((b"=", b",", b".", b"+", b"class", b"def", b"function")):
            self.lines[first:last] = self.code[first:last] = [b""] * (last - first)

    def _statements(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        rows = [row for row in range(start, end) if self.code[row]]
        first = previous = rows[0] if rows else -1
        for row in rows[1:]:
            continues = _CONTINUATION.match(self.code[row]) or self.code[previous].endswith(b"\\")
            is_decorated = self.code[first].lstrip().startswith(b"@") and self._only_decorators(first, row)
            if self._indent(row) <= self._indent(first) and not continues and not is_decorated:
                yield first, previous + 1
                first = row
            previous = row
        if rows:
            yield first, previous + 1

    def _only_decorators(self, first: int, end: int) -> bool:
        for row in range(end - 1, first - 1, -1):
            line = self.code[row]
            if line and self._indent(row) <= self._indent(first) and not _CONTINUATION.match(line):
                return line.lstrip().startswith(b"@")
        return False

    def _indent(self, row: int) -> int:
        return len(self.code[row]) - len(self.code[row].lstrip())

    def _unclosed(self, first: int, last: int) -> bytes | None:
        """The brackets that would close these lines, or None if one of theirs closes nothing."""
        pending = bytearray()
        for bracket in re.sub(rb"[^()\[\]{}]+", b"", b"".join(self.code[first:last])):
            if bracket in _CLOSERS:
                pending.append(_CLOSERS[bracket])
            elif not pending or pending.pop() != bracket:
                return None
        return bytes(reversed(pending))

    def _parses(self, before: bytes, first: int, last: int, after: bytes) -> bool:
        return not self.parse(before + b"\n".join(self.lines[first:last]) + b"\n" + after).has_error

"""Text to syntax tree, within limits of time and nesting."""

from __future__ import annotations

import re
import threading
import time
from typing import Any, NamedTuple, cast

from tree_sitter import Node, Parser
from tree_sitter_language_pack import get_language

from codewitness.languages import Unparsable
from codewitness.languages.dialect import Dialect

MAX_NESTING = 1500
"""Levels of the syntax tree. A long chain of operators or `else if` takes one level a link."""
_CHUNK = 1 << 16
_CONFLICT = re.compile(
    rb"^<{7}(?: [^\n]*)?\n(?P<ours>(?:(?![<|=]{7})[^\n]*\n)*+)(?P<base>\|{7}[^\n]*\n(?:(?![<=]{7})[^\n]*\n)*+)?"
    rb"={7}\n(?P<theirs>(?:(?![<>]{7})[^\n]*\n)*+)>{7}[^\n]*",
    re.MULTILINE,
)
_local = threading.local()


class Parsed(NamedTuple):
    root: Node
    source: bytes
    has_errors: bool
    first_loss: int = 0
    """The first line that recovery dropped or could not read, or 0."""


def parse(dialect: Dialect, text: str, timeout: float) -> Parsed:
    # Processor time, so that a pause or a busy machine drops no healthy file.
    deadline = time.thread_time() + timeout

    def run(source: bytes) -> Node:
        root = _parse(dialect.grammar, source, deadline)
        if root is None:
            raise Unparsable(f"parsing took more than {timeout:g} s")
        return root

    # Some grammars take a NUL for the end of the file.
    source = text.encode(errors="replace").replace(b"\0", b" ")
    if dialect.prepare:
        source = dialect.prepare(source)
    root = run(source)
    has_errors, given = root.has_error, source
    if b"<<<<<<<" in source and _CONFLICT.search(source):
        has_errors = True
        for keep_theirs in (True, False):
            merged = _without_markers(source, keep_theirs)
            if not (root := run(merged)).has_error:
                break
        source = merged
    if root.has_error and dialect.mend and (mended := dialect.mend(source, run)) != source:
        source, root = mended, run(mended)
    if _is_too_deep(root):
        raise Unparsable(f"nested more than {MAX_NESTING} levels deep")
    return Parsed(root, source, has_errors, _first_loss(given, source, root) if has_errors else 0)


def _first_loss(given: bytes, mended: bytes, root: Node) -> int:
    pairs = enumerate(zip(given.split(b"\n"), mended.split(b"\n"), strict=False), 1)
    lines = [number for number, (before, after) in pairs if before.strip() and not after.strip()]
    if root.has_error:
        node = root
        while broken := [child for child in node.children if child.has_error]:
            node = broken[0]
        lines.append(node.start_point[0] + 1)
    return min(lines, default=0)


def _parse(grammar: str, source: bytes, deadline: float) -> Node | None:
    parsers: dict[str, Parser] = vars(_local).setdefault("parsers", {})
    if grammar not in parsers:
        parsers[grammar] = Parser(get_language(cast(Any, grammar)))
    parser = parsers[grammar]
    # Reading the processor time is a system call, and it cannot run out before the wall clock's does.
    earliest = time.monotonic() + deadline - time.thread_time()
    try:
        # The deadline is only checked when the source comes through a function.
        tree = parser.parse(
            lambda offset, _: source[offset : offset + _CHUNK],
            progress_callback=lambda *_: time.monotonic() > earliest and time.thread_time() > deadline,
        )
    except ValueError:
        parser.reset()
        return None
    return tree.root_node


def _without_markers(source: bytes, keep_theirs: bool) -> bytes:
    def merge(match: re.Match[bytes]) -> bytes:
        base, theirs = match["base"] or b"", match["theirs"]
        kept = theirs if keep_theirs else b"\n" * theirs.count(b"\n")
        return b"\n" + match["ours"] + b"\n" * (base.count(b"\n") + 1) + kept

    return _CONFLICT.sub(merge, source)


def _is_too_deep(root: Node) -> bool:
    """Only a subtree with enough nodes to pass the limit is entered."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_NESTING:
            return True
        pending += [(child, depth + 1) for child in node.children if depth + child.descendant_count > MAX_NESTING]
    return False

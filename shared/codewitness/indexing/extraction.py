"""Extracts the facts of one file. No file can make this raise."""

from __future__ import annotations

import re
from collections.abc import Iterator

import msgspec

from codewitness import facts, languages
from codewitness.source.classify import has_generated_notice

_MARKER = re.compile(r"(<{7}|\|{7}|>{7})( .*)?|={7}")


class Extracted(msgspec.Struct, array_like=True, gc=False):
    facts: bytes = b""
    is_generated: bool = False
    problem: str | None = None
    """Why the file is skipped."""


def extract_file(dialect: str, text: str, timeout: float) -> Extracted:
    try:
        return Extracted(facts.encode(_best_facts(dialect, text, timeout)), has_generated_notice(text))
    except languages.Unparsable as error:
        return Extracted(problem=f"not parsed: {error}")
    except RecursionError:
        return Extracted(problem="not parsed: it is nested too deeply")
    except Exception as error:
        return Extracted(problem=f"not parsed: the extractor failed with {error!r:.200}")


def _best_facts(dialect: str, text: str, timeout: float) -> facts.FileFacts:
    found = languages.extract(dialect, text, timeout=timeout)
    for attempt in _without_conflict_markers(text):
        if found.has_errors:
            found = languages.extract(dialect, attempt, timeout=timeout)
    return found


def _without_conflict_markers(text: str) -> Iterator[str]:
    """The text with both sides of each merge conflict, then with our side alone. Every line keeps its number."""
    if "\n=======\n" not in text:
        return
    conflicts = list(_conflicts(text.split("\n")))
    for keeps_theirs in (True, False) if conflicts else ():
        lines = text.split("\n")
        for start, ours_end, middle, end in conflicts:
            for number in (start, *range(ours_end, (middle if keeps_theirs else end) + 1), end):
                lines[number] = ""
        yield "\n".join(lines)


def _conflicts(lines: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The lines of `<<<<<<<`, of the marker that ends our side, of `=======` and of `>>>>>>>`."""
    markers = [(number, line[0]) for number, line in enumerate(lines) if _MARKER.fullmatch(line)]
    for found in re.finditer(r"<\|?=>", "".join(sign for _, sign in markers)):
        numbers = [number for number, _ in markers[found.start() : found.end()]]
        yield numbers[0], numbers[1], numbers[-2], numbers[-1]

"""Gaps in words: a clause for the prose, and a caveat for each cause that names the places."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from codewitness.analyses.symbols import counted, listed
from codewitness.answer import Notice
from codewitness.graph.gaps import Cause, Gap

_MOST_NAMES = 3
_SUMMARIES: dict[Cause, tuple[str, str]] = {
    "unresolved_calls": ("call", "could not be resolved"),
    "unresolved_uses": ("use", "could not be resolved"),
    "callback": ("use", "as a value may lead to further calls"),
    "reflection": ("look-up", "by name could not be followed"),
    "unread_file": ("file", "that may matter could not be read as code"),
    "skipped_files": ("file", "that may matter had to be skipped"),
    "syntax_error": ("file", "that may matter could be parsed only in part"),
    "runtime_value": ("place", "could be understood only by running the code"),
    "lazy_load": ("relation", "may be loaded by code that is not seen"),
    "ambiguous_link": ("link", "could lead to several providers"),
    "unread_link": ("place", "may hold a link that was not followed"),
}
"""What is counted, and what is said of it. Each other cause speaks through its own reason."""
_BY_NAME = ("unresolved_calls", "unresolved_uses", "callback")


def with_admission(opening: str, gaps: Sequence[Gap]) -> str:
    """An answer's first line, with what the answer could not see."""
    admission = f"This may not be all: {'; '.join(_summary(same) for same in _by_cause(gaps))}."
    if opening.endswith(":"):
        return f"{opening.removesuffix(':')}. {admission}"
    return f"{opening} {admission}"


def notices(gaps: Sequence[Gap]) -> list[Notice]:
    return [Notice(same[0].cause, f"{_capital(_summary(same))}: {listed(_places(same))}.") for same in _by_cause(gaps)]


def _by_cause(gaps: Sequence[Gap]) -> Iterable[list[Gap]]:
    groups: dict[Cause, list[Gap]] = {}
    for gap in gaps:
        groups.setdefault(gap.cause, []).append(gap)
    return groups.values()


def _summary(gaps: Sequence[Gap]) -> str:
    cause = gaps[0].cause
    if cause not in _SUMMARIES:
        return listed(dict.fromkeys(gap.reason for gap in gaps))
    noun, predicate = _SUMMARIES[cause]
    number = len({gap.path for gap in gaps}) if noun == "file" else len(gaps)
    names = sorted({name for gap in gaps for name in gap.names})
    if cause in _BY_NAME and len(names) <= _MOST_NAMES:
        return f"{counted(number, noun)} of {listed(f'`{name}`' for name in names)} {predicate}"
    return f"{counted(number, noun)} {predicate}"


def _places(gaps: Sequence[Gap]) -> Iterator[str]:
    for gap in gaps:
        place = f"{gap.path}:{gap.line}" if gap.line else gap.path
        if gap.cause == "unresolved_calls":
            yield f"`{gap.names[0]}()` at {place}"
        elif gap.cause in ("skipped_files", "runtime_value", "lazy_load", "ambiguous_link", "unread_link"):
            yield f"{place} ({gap.reason})"
        elif len(gap.names) == 1 and gap.names[0] != "*":
            yield f"`{gap.names[0]}` at {place}"
        else:
            yield place


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]

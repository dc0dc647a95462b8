"""Ignore rules as git applies them, to one file or folder at a time while a tree is walked.

Git matches bytes, so patterns and paths are bytes here too.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

_TOKEN = re.compile(rb"\*+|\\.|\[[!^]?+(?:\[:[^\]]*:\]|\\.|[^\\])(?:\[:[^\]]*:\]|\\.|[^\]\\])*+\]|.", re.DOTALL)
_MEMBER = re.compile(rb"\[:([^\]]*):\]|(\\.|.)(?:-(\\.|.))?", re.DOTALL)
_TRIMMED = re.compile(rb"(?: *+(?:\\.|[^ ]))*+", re.DOTALL)
_CLASSES = {
    b"alnum": rb"0-9A-Za-z",
    b"alpha": rb"A-Za-z",
    b"blank": rb" \t",
    b"cntrl": rb"\x00-\x1f\x7f",
    b"digit": rb"0-9",
    b"graph": rb"\x21-\x7e",
    b"lower": rb"a-z",
    b"print": rb"\x20-\x7e",
    b"punct": rb"\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e",
    b"space": rb" \t\n\r",
    b"upper": rb"A-Z",
    b"xdigit": rb"0-9A-Fa-f",
}
_NEVER = b"(?!)"


class _Rule(NamedTuple):
    regex: bytes
    negated: bool
    folders_only: bool
    anchored: bool


class _Matcher:
    """Finds the last of many rules that matches, with one search of the name and one of the path."""

    def __init__(self, rules: Iterable[_Rule], ignores_case: bool) -> None:
        self._flags = re.DOTALL | re.IGNORECASE if ignores_case else re.DOTALL
        self._rules = list(rules)[::-1]
        self._by_name, self._by_path = self._compile(anchored=False), self._compile(anchored=True)

    def _compile(self, *, anchored: bool) -> tuple[re.Pattern[bytes], list[int]]:
        places = [place for place, rule in enumerate(self._rules) if rule.anchored == anchored]
        choices = b"|".join(self._rules[place].regex + rb"\Z()" for place in places)
        return re.compile(choices or _NEVER, self._flags), places

    def ignores(self, path: bytes) -> bool | None:
        places = [
            places[found.lastindex - 1]
            for (regex, places), text in ((self._by_name, path.rpartition(b"/")[2]), (self._by_path, path))
            if (found := regex.match(text)) and found.lastindex
        ]
        return not self._rules[min(places)].negated if places else None


@dataclass(frozen=True)
class IgnoreRules:
    """The ignore files that apply in one folder, innermost first."""

    _layers: tuple[tuple[int, _Matcher, _Matcher], ...] = ()
    ignores_case: bool = False

    def extended(self, folder: bytes, content: bytes) -> IgnoreRules:
        """These rules under those of one more file. `folder`, which holds it, is empty or ends in a slash."""
        lines = content.removeprefix(b"\xef\xbb\xbf").split(b"\n")
        rules = [rule for line in lines if (rule := _parse(line.removesuffix(b"\r")))]
        if not rules:
            return self
        for_files = _Matcher((rule for rule in rules if not rule.folders_only), self.ignores_case)
        layer = (len(folder), for_files, _Matcher(rules, self.ignores_case))
        return IgnoreRules((layer, *self._layers), self.ignores_case)

    def within(self, outer: IgnoreRules) -> IgnoreRules:
        """These rules, and those of `outer` for a path that none of these names."""
        return IgnoreRules(self._layers + outer._layers, self.ignores_case)

    def ignores(self, path: bytes, *, is_folder: bool) -> bool | None:
        """True if a rule ignores the path, False if a `!` rule keeps it, and None if no rule names it."""
        for start, for_files, for_folders in self._layers:
            verdict = (for_folders if is_folder else for_files).ignores(path[start:])
            if verdict is not None:
                return verdict
        return None


def _parse(line: bytes) -> _Rule | None:
    trimmed = _TRIMMED.match(line)
    if not trimmed or not trimmed[0] or line.startswith(b"#"):
        return None
    pattern = trimmed[0].removeprefix(b"!")
    folders_only = pattern.endswith(b"/")
    pattern = pattern.removesuffix(b"/")
    return _Rule(_translate(pattern.removeprefix(b"/")), line.startswith(b"!"), folders_only, b"/" in pattern)


def _translate(pattern: bytes) -> bytes:
    """A glob as a regular expression. Atomic groups keep a glob with many stars from taking exponential time."""
    segments: list[list[bytes]] = [[]]
    for token in _TOKEN.findall(pattern):
        if token in (b"/", b"\\/"):
            segments.append([])
        else:
            segments[-1].append(token)
    runs = [b""]
    for place, segment in enumerate(segments, 1):
        is_last = place == len(segments)
        if len(segment) == 1 and segment[0].startswith(b"**"):
            runs.append(b"[^/]+" if is_last else b"")
        else:
            runs[-1] += _translate_segment(segment) + (b"" if is_last else b"/")
    return _join(runs, rb"(?:[^/]+/)*")


def _translate_segment(tokens: list[bytes]) -> bytes:
    runs = [b""]
    for token in tokens:
        if token.startswith(b"*"):
            runs.append(b"")
        else:
            runs[-1] += _translate_character(token)
    return _join(runs, rb"[^/]*")


def _join(runs: list[bytes], gap: bytes) -> bytes:
    if len(runs) == 1:
        return runs[0]
    return runs[0] + b"".join(b"(?>" + gap + b"?" + run + b")" for run in runs[1:-1]) + gap + runs[-1]


def _translate_character(token: bytes) -> bytes:
    if token in (b"[", b"\\"):
        return _NEVER
    if token == b"?":
        return b"[^/]"
    return _translate_set(token[1:-1]) if token.startswith(b"[") else re.escape(token[-1:])


def _translate_set(body: bytes) -> bytes:
    negated = body.startswith((b"!", b"^"))
    members = b""
    for member in _MEMBER.finditer(body, negated):
        name, first, last = member.groups()
        if name is None:
            members += b"\\x%02x-\\x%02x" % (first[-1], max(first[-1], (last or first)[-1]))
        elif name in _CLASSES:
            members += _CLASSES[name]
        else:
            return _NEVER
    return (b"(?!/)[^" if negated else b"(?!/)[") + members + b"]"

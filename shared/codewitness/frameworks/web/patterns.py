"""Matches a request's path against a route's, in any framework's spelling. A project's own regexes are never run."""

from __future__ import annotations

import re
from itertools import filterfalse
from typing import NamedTuple

from codewitness.frameworks.terms import HOLE

_ONE, _NUMBER, _REST = "\1", "\2", "\3"
_PARAMETER = re.compile(
    r"\((?:[^()]|\([^()]*\))*+\)[?*+]?|<[^<>]*>|\{(?:[^{}]|\{[^{}]*\})*+\}|(?<![^/.-]):\w+(?:\([^()]*\))?|\*+\w*"
)
_TAKES_REST = re.compile(r"^<path:|:path\}$|\.\.\.\}$|^\{?\*|\.[*+]\??\)")
_TAKES_NUMBER = re.compile(r"^<int:|:int\}$|[>(:](\\+d|\[0-9\])(\+|\{[\d,]+\})[)}]$")
_MARKS = re.compile(f"[{_ONE}{_NUMBER}{_REST}]")


def _mark(parameter: re.Match[str]) -> str:
    return _REST if _TAKES_REST.search(parameter[0]) else _NUMBER if _TAKES_NUMBER.search(parameter[0]) else _ONE


def joined(prefix: str, url: str) -> str:
    return f"{prefix.rstrip('/')}/{url.lstrip('/')}" if prefix and url else prefix or url


def segments(path: str) -> list[str]:
    return [each for each in path.split("/") if each]


class Pattern(NamedTuple):
    parts: list[str]
    has_slash: bool

    @classmethod
    def parse(cls, url: str, is_subtree: bool) -> Pattern:
        marked = _PARAMETER.sub(_mark, url).replace("\\", "").replace("/?", "/")
        return cls(segments(marked) + [_REST] * is_subtree, marked.endswith("/"))

    @property
    def start(self) -> str:
        """The first segment that a path must have, or "" for any."""
        return self.parts[0] if self.parts and not _MARKS.search(self.parts[0]) else ""

    @property
    def literals(self) -> frozenset[str]:
        """Segments that a path must have."""
        return frozenset(filterfalse(_MARKS.search, self.parts))

    @property
    def is_all_parameters(self) -> bool:
        return bool(self.parts) and not _MARKS.sub("", "".join(self.parts))

    def fit(self, path: str) -> tuple[int, ...] | None:
        """None if the path does not match. Otherwise the greater, the more exactly the pattern spells it."""
        given, parts = segments(path), self.parts
        rest = next((place for place, part in enumerate(parts) if _REST in part), None)
        if rest is not None and len(given) >= len(parts) - (parts[rest] == _REST and rest == len(parts) - 1):
            after = len(parts) - rest - 1
            given = [*given[:rest], "/".join(given[rest : len(given) - after]), *given[len(given) - after :]]
        if len(given) != len(parts) or not all(map(_matches, parts, given)):
            return None
        exactness = [0 if _REST in part else 1 if _ONE in part else 2 if _NUMBER in part else 3 for part in parts]
        return rest is None, *exactness, self.has_slash == path.endswith("/")


def _matches(part: str, segment: str) -> bool:
    """An unknown piece of a request fills a parameter, and never stands for fixed text."""
    if HOLE in part:
        return False
    pieces = _MARKS.split(part)
    if len(pieces) == 1:
        return part == segment
    if part == _NUMBER:
        return segment.replace(HOLE, "0").isdecimal()
    is_long_enough = len(segment) > sum(map(len, pieces)) or part == _REST
    return is_long_enough and segment.startswith(pieces[0]) and segment.endswith(pieces[-1])

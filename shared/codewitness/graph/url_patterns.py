"""Matches a request's path against a route's, in any framework's spelling. A project's own regexes are never run."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import filterfalse, zip_longest
from typing import Final, NamedTuple

HOLE: Final = "\0"
"""Stands in a text for a part that is not known."""
_ONE, _NUMBER, _REST, _SOME, _OPTIONAL = "\1", "\2", "\3", "\4", "\5"
_PARAMETER = re.compile(
    r"\((?:[^()]|\([^()]*\))*+\)[?*+]?|<[^<>]*>|\{(?:[^{}]|\{[^{}]*\})*+\}|(?<=/)\[\[?(?:\.\.\.)?\w+\]\]?(?=/|$)"
    r"|(?<![^/.~@-]):\w+(?:\([^()]*\)|<[^<>]*>|\{(?:[^{}]|\{[^{}]*\})*+\})?[?*+]?|\*+\w*"
)
_OPTIONAL_GROUP = re.compile(r"\{/(:\w+|\*\w+)\}")
_TAKES_REST = re.compile(r"^<path:|:path\}$|\.\.\.|^\{?\*|\.[*+]\??[)}]|^:\w+[*+]$")
_TAKES_NUMBER = re.compile(r"^<int:|:(int|long)\??[}]$|<int>|[>(:{](\\+d|\[0-9\])(\+|\{[\d,]+\})[)}]\??$")
_TAKES_ANY = re.compile(r"(<(str:|string:)?\w+>|\{\w+\??\}|:\w+\??|\[+\w+\]+|\((\?P<\w+>)?\[\^/\.?\]\+\))")
_IS_OPTIONAL = re.compile(r"^:.*\?$|^\{.*\?\}$|^\[\[\w")
_MARKS = re.compile(f"[{_ONE}-{_SOME}]")
_EXACTNESS = ((_REST, 0), (_ONE, 1), (_SOME, 1), (_NUMBER, 2))


def _mark(parameter: re.Match[str]) -> str:
    text = parameter[0]
    if _TAKES_REST.search(text):
        return _REST
    mark = _NUMBER if _TAKES_NUMBER.search(text) else _ONE if _TAKES_ANY.fullmatch(text) else _SOME
    return mark + _OPTIONAL if _IS_OPTIONAL.search(text) else mark


def joined(prefix: str, url: str) -> str:
    return f"{prefix.rstrip('/')}/{url.lstrip('/')}" if prefix and url else prefix or url


def segments(path: str) -> list[str]:
    return [each for each in path.split("/") if each]


class Pattern(NamedTuple):
    parts: list[str]
    has_slash: bool
    optional: tuple[int, ...] = ()
    """The places of the parts that a path may leave out."""

    @classmethod
    def parse(cls, url: str, is_subtree: bool) -> Pattern:
        marked = _PARAMETER.sub(_mark, _OPTIONAL_GROUP.sub(r"/\1?", url)).replace("\\", "").replace("/?", "/")
        parts = segments(marked.replace(f"{_REST}?", _REST)) + ([_REST] if is_subtree else [])
        optional = tuple(place for place, part in enumerate(parts) if part[1:] == _OPTIONAL)
        return cls([part.replace(_OPTIONAL, "") for part in parts], marked.endswith("/"), optional)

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
        given = segments(path)
        left_out = self.optional[::-1][: max(len(self.parts) - len(given), 0)]
        parts = [part for place, part in enumerate(self.parts) if place not in left_out]
        rest = next((place for place, part in enumerate(parts) if _REST in part), None)
        if rest is not None and len(given) >= len(parts) - (parts[rest:] == [_REST]):
            after = len(parts) - rest - 1
            given = [*given[:rest], "/".join(given[rest : len(given) - after]), *given[len(given) - after :]]
        if len(given) != len(parts) or not all(map(_matches, parts, given)):
            return None
        return rest is None, *map(_exactness, parts), self.has_slash == path.endswith("/")

    def may_fit(self, path: str) -> bool:
        """Whether it could match if each unknown piece of the path were any text, slashes included."""
        given = segments(path)
        return bool(self.optional) or (_start_alike(self.parts, given) and _start_alike(self.parts[::-1], given[::-1]))

    def surely_takes(self, path: str) -> bool:
        """Of a path that fits: whether no constraint that was not checked could still refuse it."""
        if any(_SOME in part or (_MARKS.search(part) and len(part) > 1) for part in self.parts):
            return False
        if self.parts[-1:] == [_REST]:
            return len(segments(path)) >= len(self.parts)
        return self.has_slash == path.endswith("/") and not (_NUMBER in self.parts and HOLE in path)


class Candidate(NamedTuple):
    """A route of one application that fits a request."""

    pattern: Pattern
    turn: int
    """Its place among the application's routes, where the first that fits is picked. Otherwise the same for all."""
    has_method: bool
    """Whether it names the request's own method."""
    is_constrained: bool = False
    """Whether it has conditions that its pattern does not show."""


def picked(candidates: Sequence[Candidate], path: str) -> list[int]:
    """The places of those that the framework would pick. A sure match shadows all that come after it."""
    sure = [each.turn for each in candidates if not each.is_constrained and each.pattern.surely_takes(path)]
    last = min(sure, default=max(each.turn for each in candidates))
    ranks = {
        place: (each.pattern.fit(path) or (), -each.turn, each.has_method)
        for place, each in enumerate(candidates)
        if each.turn <= last
    }
    best = max(ranks.values())
    return [place for place, rank in ranks.items() if rank == best]


def _exactness(part: str) -> int:
    return next((rank for mark, rank in _EXACTNESS if mark in part), 3)


def _start_alike(parts: list[str], given: list[str]) -> bool:
    """Up to the first that may stand for several segments, on either side."""
    for part, segment in zip_longest(parts, given, fillvalue=""):
        if HOLE in segment or any(mark in part for mark in (HOLE, _REST, _SOME)):
            return True
        if not _matches(part, segment):
            return False
    return True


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

"""One score from keyword and dense scores."""

from __future__ import annotations

from collections.abc import Sequence

import msgspec


class Candidate(msgspec.Struct, kw_only=True):
    project: str
    node: str
    label: str
    name: str
    owner: str
    path: str
    is_minor: bool
    keywords: float
    meaning: float | None
    """None if the symbol is not embedded."""


def rank(candidates: Sequence[Candidate], text: str) -> list[tuple[Candidate, float]]:
    best = max((candidate.keywords for candidate in candidates), default=0) or 1
    scored = [(c, (0.25 * c.keywords / best + (c.meaning or 0)) * (0.75 if c.is_minor else 1)) for c in candidates]
    return sorted(scored, key=lambda pair: (-pair[1], pair[0].project, pair[0].node))

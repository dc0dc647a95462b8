"""What a question was taken to ask."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from codewitness.answer import AnalysisCall

if TYPE_CHECKING:
    from codewitness.answering.session import Session


@dataclass(frozen=True)
class Reading:
    call: AnalysisCall | None = None
    confidence: float = 0.0
    search: str | None = None
    is_open: bool = False
    reason: str | None = None
    suggestions: list[str] = field(default_factory=list)


def understand(session: Session, question: str) -> Reading:
    return Reading(reason="No reading fits the question.")

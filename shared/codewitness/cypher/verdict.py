"""What the gate is asked, and what it answers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from codewitness.answer import Notice
from codewitness.cypher import tree as t
from codewitness.schema import Schema

if TYPE_CHECKING:
    from codewitness.settings import Settings

RESERVED_PREFIX = "_cw"
"""Starts the parameters, variables and columns that execution adds."""


class Limits(msgspec.Struct, frozen=True):
    """What a query may ask for."""

    max_depth: int = 5
    max_rows: int = 100
    strict: bool = False
    allowed_procedures: tuple[str, ...] = ()

    @classmethod
    def from_settings(cls, settings: Settings) -> Limits:
        return cls(settings.max_depth, settings.max_result_rows, settings.strict, settings.allowed_procedures)


class Problem(msgspec.Struct, frozen=True):
    """A reason to reject a query. Lines and columns count from 1."""

    code: str
    message: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.message} (line {self.line}, column {self.column})"


class Verdict(msgspec.Struct, frozen=True):
    """The gate's judgement. `cypher` is the query with its repairs and bounds, or None if it was rejected."""

    verdict: Literal["accept", "repair", "reject"]
    cypher: str | None
    repairs: list[str] = []
    errors: list[Problem] = []
    caveats: list[Notice] = []
    limits: Limits = Limits()

    def to_dict(self) -> dict[str, Any]:
        errors = msgspec.to_builtins(self.errors)
        return {"verdict": self.verdict, "cypher": self.cypher, "repairs": list(self.repairs), "errors": errors}


class Review(msgspec.Struct):
    """The inputs of the passes, and what they have found so far."""

    text: str
    schema: Schema
    limits: Limits
    parameters: Mapping[str, Any] | None
    repairs: list[str] = []
    errors: list[Problem] = []
    caveats: list[Notice] = []

    def reject(self, place: t.Tree | int, code: str, message: str) -> None:
        offset = place if isinstance(place, int) else place.at
        lines = self.text[:offset].replace("\r\n", "\n").replace("\r", "\n").split("\n")
        _add(self.errors, Problem(code, message, len(lines), len(lines[-1]) + 1))

    def repaired(self, message: str) -> None:
        _add(self.repairs, message)

    def warn(self, code: str, message: str) -> None:
        _add(self.caveats, Notice(code, message))


def _add(items: list[Any], item: Any) -> None:
    if item not in items:
        items.append(item)

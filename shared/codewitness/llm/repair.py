"""The repair loop: the gate mends what it can, and only what remains goes to a function that rewrites the query."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from functools import partial
from typing import Any, overload

from codewitness import cypher as gate
from codewitness.errors import InvalidInput
from codewitness.graph.vocabulary import SCHEMA
from codewitness.llm.extraction import extract_cypher
from codewitness.llm.waiting import wait_for
from codewitness.schema import Schema
from codewitness.settings import Settings

Check = Callable[[str], gate.Verdict]
Trial = Callable[[gate.Verdict], str | None]
"""Tries a query that the gate let through, and says what is wrong with it, if anything."""
Fix = Callable[[str, list[str]], str | None]
AsyncFix = Callable[[str, list[str]], Awaitable[str | None]]


def validate_cypher(
    cypher: str,
    *,
    parameters: Mapping[str, Any] | None = None,
    settings: Settings | None = None,
    schema: Schema = SCHEMA,
) -> gate.Verdict:
    """The gate's verdict: `accept`, `repair` with the mended query, or `reject` with the errors. Nothing is run."""
    if not isinstance(cypher, str):
        raise InvalidInput(f"The query must be text, not {type(cypher).__name__}.")
    if not isinstance(parameters, Mapping | None):
        raise InvalidInput(f"The parameters must map names to values, and not be a {type(parameters).__name__}.")
    limits = gate.Limits.from_settings(settings or Settings.load())
    return gate.check(cypher, schema=schema, limits=limits, parameters=parameters)


@overload
def repair_cypher(
    cypher: str, fix: Fix, *, parameters: Mapping[str, Any] | None = None, settings: Settings | None = None
) -> gate.Verdict: ...
@overload
def repair_cypher(
    cypher: str, fix: AsyncFix, *, parameters: Mapping[str, Any] | None = None, settings: Settings | None = None
) -> Coroutine[Any, Any, gate.Verdict]: ...
def repair_cypher(
    cypher: str, fix: Fix | AsyncFix, *, parameters: Mapping[str, Any] | None = None, settings: Settings | None = None
) -> gate.Verdict | Coroutine[Any, Any, gate.Verdict]:
    """Call `fix(cypher, errors)` while the gate rejects the query, `max_repairs` times at most; give the last verdict.

    `fix` returns a query, a reply that holds one, or None to give up. If it is an `async def`, await the result.
    """
    settings = settings or Settings.load()
    loop = RepairLoop(cypher, partial(validate_cypher, parameters=parameters, settings=settings), settings.max_repairs)
    is_async = inspect.iscoroutinefunction(fix) or inspect.iscoroutinefunction(type(fix).__call__)
    return loop.arun(fix) if is_async else loop.run(fix)


class RepairLoop:
    """One query on its way through the gate. `cypher` is its latest text, with the gate's mends."""

    def __init__(self, cypher: str, check: Check, max_repairs: int, trial: Trial | None = None) -> None:
        self._check = check
        self._trial = trial
        self._repairs_left = max_repairs
        self._judge(cypher)

    def run(self, fix: Fix | AsyncFix) -> gate.Verdict:
        while self._errors and self._repairs_left:
            reply = fix(self.cypher, self._errors)
            self._take(wait_for(reply) if inspect.isawaitable(reply) else reply)
        return self.verdict

    async def arun(self, fix: Fix | AsyncFix) -> gate.Verdict:
        while self._errors and self._repairs_left:
            reply = fix(self.cypher, self._errors)
            self._take(await reply if inspect.isawaitable(reply) else reply)
        return self.verdict

    def _take(self, reply: str | None) -> None:
        if reply is None:
            self._repairs_left = 0
        elif isinstance(reply, str):
            self._repairs_left -= 1
            self._judge(extract_cypher(reply))
        else:
            raise InvalidInput(f"The repair function must return text or None, not {type(reply).__name__}.")

    def _judge(self, cypher: str) -> None:
        self.verdict = verdict = self._check(cypher)
        self.cypher = verdict.cypher or cypher
        self._errors = [str(error) for error in verdict.errors]
        if verdict.verdict != "reject" and self._trial and (problem := self._trial(verdict)):
            self._errors = [problem]

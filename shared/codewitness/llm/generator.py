"""Has a model write Cypher. It is given the question, the schema and the names of projects, and never graph data."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from codewitness.answer import Steps
from codewitness.cypher import Verdict
from codewitness.errors import InvalidInput
from codewitness.llm import prompt
from codewitness.llm.client import Model, cut_short
from codewitness.llm.extraction import extract_cypher, find_query, has_closed_fence
from codewitness.llm.repair import Check, RepairLoop, Trial, validate_cypher
from codewitness.llm.replies import Reply
from codewitness.llm.waiting import wait_for
from codewitness.settings import Settings

_DECLINE = re.compile(
    rf"^(?:```\w*)?[ \t`*/]*{prompt.DECLINE.replace('_', '[_ ]')}\b[`*]*:?(?P<reason>.*)", re.I | re.M
)
_APOLOGY = re.compile(r"(?i)\b(?:sorry|I can(?:not|.t)|I(?: a|.)m (?:unable|not able)|cannot be answered)\b")
_REASON_LENGTH = 300


@dataclass(frozen=True)
class Generation:
    """What a model made of a question."""

    cypher: str | None
    """Its last query, with the gate's mends. None if it declined at once."""
    verdict: Verdict | None
    """The gate's verdict on that query."""
    declined: str | None
    """Its reason, if it declined."""
    steps: list[dict[str, Any]]
    """Each attempt, with its prompt, reply and tokens."""

    @property
    def ok(self) -> bool:
        """Whether `cypher` passed the gate."""
        return self.declined is None and self.verdict is not None and self.verdict.verdict != "reject"


class CypherGenerator:
    """Turns questions into Cypher that the gate has judged. Raises `ModelError` if no model is set or it fails."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings.load()

    def generate(self, question: str, projects: Sequence[str] = ()) -> Generation:
        """Write a query, and repair it while the gate rejects it, `max_repairs` times at most."""
        return wait_for(self.agenerate(question, projects))

    async def agenerate(self, question: str, projects: Sequence[str] = ()) -> Generation:
        """As `generate`, without blocking the event loop while the model replies."""
        if not isinstance(question, str) or not question.strip():
            raise InvalidInput("The question is empty. Give it as text, such as 'Which classes have no docstring?'.")
        if len(question) > self.settings.max_question_length:
            raise InvalidInput(
                f"The question is longer than {self.settings.max_question_length} characters. "
                "Shorten it, or raise CODEWITNESS_MAX_QUESTION_LENGTH."
            )
        if re.search(r"[\ud800-\udfff]", question):
            raise InvalidInput("The question is not valid Unicode. Check the encoding that it was read with.")
        names = [projects] if isinstance(projects, str) else projects
        check = partial(validate_cypher, parameters={}, settings=self.settings)
        return await write_cypher(Model(self.settings, Steps()), question, names, check)


class _Declined(Exception):
    pass


async def write_cypher(
    model: Model,
    question: str,
    projects: Sequence[str],
    check: Check,
    trial: Trial | None = None,
    first: Reply | None = None,
) -> Generation:
    """Generation, unless the `first` reply is given, and repair.

    What `trial` returns goes to the model, so it must hold no graph data.
    """
    opening = prompt.opening_messages(question, projects, model.settings)

    async def fix(cypher: str, errors: list[str]) -> str:
        # Only the latest attempt is repeated, which keeps the prompt within a small model's context.
        return _query(await model.achat("repair", opening + prompt.repair_messages(cypher, errors)), model.settings)

    first = first or await model.achat("generate", opening)
    try:
        loop = RepairLoop(_query(first, model.settings), check, model.settings.max_repairs, trial)
    except _Declined as declined:
        return Generation(None, None, str(declined), model.steps.items)
    try:
        await loop.arun(fix)
    except _Declined as declined:
        return Generation(loop.cypher, loop.verdict, str(declined), model.steps.items)
    return Generation(loop.cypher, loop.verdict, None, model.steps.items)


def _query(reply: Reply, settings: Settings) -> str:
    if declined := _DECLINE.search(reply.text):
        raise _Declined(declined["reason"].strip(" `*")[:_REASON_LENGTH] or "It gave no reason.")
    if find_query(reply.text) is None and _APOLOGY.search(reply.text):
        raise _Declined(" ".join(reply.text.split())[:_REASON_LENGTH])
    # A query that was cut off can still be valid, and answer another question.
    if reply.is_cut and not has_closed_fence(reply.text):
        raise cut_short(reply, settings)
    return extract_cypher(reply.text)

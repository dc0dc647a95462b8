"""Answers a question with Cypher that a model writes."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from codewitness.answer import Answer, Notice
from codewitness.answering.compose import compose
from codewitness.answering.generate import Generation, write_cypher
from codewitness.answering.model import Model
from codewitness.answering.waiting import wait_for
from codewitness.errors import QueryFailed, QueryTimeout

if TYPE_CHECKING:
    from codewitness.answering.session import Session
    from codewitness.cypher import Verdict
    from codewitness.querying import Result

_GENERATED = Notice("generated_cypher", "A model wrote this query. Check that it asks what you meant.")
# An engine's own message may quote values from the graph, so the model is told only the kind of failure.
_ENGINE_ADVICE = {
    r"by zero": "It divided by zero. Guard the divisor with CASE.",
    r"regex|regular expression": "A regular expression is invalid.",
    r"aggregat": "An aggregate is misplaced. Compute it in a WITH first.",
    r"memory|heap": "It ran out of memory. Start from a named node, and avoid unconnected patterns.",
    r"type|cast|convert|coerce|expect|operand|parse": "A value has the wrong type for an operator or function.",
}


def answer_with_model(session: Session, question: str) -> Answer:
    """Generate, repair, run and compose. Raises `ModelError` if the server fails before there is a query."""
    return answer_by_generation(session, question, Model(session.settings, session.steps))


def answer_by_generation(session: Session, question: str, model: Model) -> Answer:
    trial = _Trial(session)
    projects = [snapshot.project for snapshot in session.snapshots]
    generation = wait_for(write_cypher(model, question, projects, session.check, trial.run))
    answer = _outcome(generation, trial)
    answer.route = "cypher"
    answer.cypher = generation.cypher
    answer.interpretation = f"{question.strip()} (as translated into Cypher by {session.settings.llm_model})"
    if answer.outcome == "answered":
        answer.answer = compose(model, question, answer.rows, answer.truncated, answer.evidence)
    return answer


class _Trial:
    """Runs each query that passes the gate, and keeps what came of the last."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.result: Result | None = None
        self.failure: QueryFailed | None = None

    def run(self, verdict: Verdict) -> str | None:
        try:
            self.result = self._session.run(verdict)
        except QueryFailed as failure:
            self.failure = failure
            return _advice(failure)
        return None


def _advice(failure: QueryFailed) -> str:
    if isinstance(failure, QueryTimeout):
        return "The query ran out of time. Start from a named node, shorten paths and avoid unconnected patterns."
    kinds = (advice for sign, advice in _ENGINE_ADVICE.items() if re.search(sign, str(failure), re.IGNORECASE))
    return f"The graph engine could not run the query. {next(kinds, 'Write it more simply.')}"


def _own_limit(generation: Generation, result: Result) -> list[Notice]:
    """Models add a LIMIT that nobody asked for, and rows cut by it do not count as `truncated`."""
    count = len(result.rows)
    if count > 1 and not result.truncated and (generation.cypher or "").endswith(f"LIMIT {count}"):
        return [Notice("limit_reached", f"The query stops at {count} rows, and there may be more.")]
    return []


def _outcome(generation: Generation, trial: _Trial) -> Answer:
    if result := trial.result:
        mends = generation.verdict.caveats if generation.verdict else []
        return Answer(
            outcome="answered",
            rows=result.rows,
            truncated=result.truncated,
            evidence=result.evidence,
            caveats=list(dict.fromkeys([_GENERATED, *mends, *result.caveats, *_own_limit(generation, result)])),
        )
    if generation.declined is not None or generation.verdict is None:
        return Answer(outcome="unanswerable", answer=f"The model declined to write a query: {generation.declined}")
    if generation.ok and trial.failure:
        message = f"The graph engine could not run the model's query. {trial.failure}"
        return Answer(outcome="unanswerable", answer=message, error=Notice(trial.failure.code, str(trial.failure)))
    errors = generation.verdict.errors
    message = " ".join(map(str, errors))
    return Answer(
        outcome="rejected",
        answer=f"The model wrote no query that the gate accepts. {message}",
        error=Notice(errors[0].code, message),
    )

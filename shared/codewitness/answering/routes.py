"""Chooses the route that answers a request."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from codewitness.answer import Answer, Notice
from codewitness.answering.compose import plain
from codewitness.answering.session import Session
from codewitness.answering.unresolved import missed_callers

HOW_TO_SET_A_MODEL = (
    "To have other questions turned into Cypher, set CODEWITNESS_LLM_MODEL, with CODEWITNESS_LLM_BASE_URL for a "
    "local server or CODEWITNESS_LLM_API_KEY for a hosted one."
)
_LOOSELY_READ = Notice("loose_reading", "The wording was unusual and was read loosely. Check the interpretation.")


def answer_request(session: Session, kind: str, request: Mapping[str, Any]) -> Answer:
    # Each route is imported when it is taken, because a one-shot command pays for every import.
    if kind == "cypher":
        return answer_cypher(session, request["text"], request["parameters"])
    if kind == "search":
        return _search(session, request["text"], request["limit"])
    if kind in ("analysis", "impact"):
        return run_analysis(session, request["name"], request["arguments"])
    return answer_question(session, request["text"])


def answer_question(session: Session, question: str) -> Answer:
    from codewitness.answering.understand import understand

    settings = session.settings
    with session.steps.step("understand") as step:
        reading = understand(session, question)
        step.update(confidence=reading.confidence, threshold=settings.intent_threshold, reason=reading.reason)
    if reading.call and reading.confidence >= settings.intent_threshold:
        answer = run_analysis(session, reading.call.name, reading.call.arguments)
        if not reading.is_loose:
            return answer
        # A misreading most often finds nothing, and "nothing" is the answer that people act on unchecked.
        if answer.outcome != "answered" or answer.rows not in ([], [{"count": 0}]):
            answer.caveats = [*answer.caveats, _LOOSELY_READ]
            return answer
    if reading.search:
        return _search(session, reading.search, min(10, settings.max_result_rows))
    if not settings.llm_model:
        reason = reading.reason or "No analysis is sure enough of what it means."
        text = f"This question cannot be answered without a model. {reason} {HOW_TO_SET_A_MODEL}"
        return Answer(outcome="unanswerable", answer=text, suggestions=list(reading.suggestions))
    if reading.is_open:
        from codewitness.answering.agent import answer_with_agent

        return answer_with_agent(session, question)
    from codewitness.answering.generated import answer_with_model

    return answer_with_model(session, question)


def run_analysis(session: Session, name: str, arguments: Mapping[str, Any]) -> Answer:
    from codewitness import analyses

    with session.steps.step("analysis", name=name, arguments=dict(arguments)):
        return analyses.run(session, name, dict(arguments))


def answer_cypher(session: Session, query: str, parameters: Mapping[str, Any]) -> Answer:
    """The user's own Cypher, through the gate."""
    answer = Answer(route="cypher", interpretation="The given Cypher query.", parameters=dict(parameters))
    verdict = session.check(query, parameters)
    if verdict.verdict == "reject":
        problems = " ".join(error.message for error in verdict.errors)
        answer.outcome, answer.cypher, answer.answer = "rejected", query, f"The query was not run. {problems}"
        answer.error = Notice(verdict.errors[0].code, problems)
        return answer
    result = session.run(verdict, parameters)
    answer.outcome, answer.cypher, answer.answer = "answered", verdict.cypher, plain(result.rows, result.truncated)
    answer.rows, answer.truncated, answer.evidence = result.rows, result.truncated, list(result.evidence)
    answer.caveats = [*result.caveats, *missed_callers(session, verdict.cypher, parameters)]
    return answer


def _search(session: Session, text: str, limit: int) -> Answer:
    from codewitness import search

    return search.search(session, text, limit)

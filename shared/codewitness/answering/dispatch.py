"""Chooses the route that answers a request."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from codewitness.answer import AnalysisCall, Answer, Notice
from codewitness.answering.cypher_gaps import check_cypher
from codewitness.answering.row_text import plain
from codewitness.records.jobs import FOLLOW_UP_KINDS
from codewitness.snapshot.reader import SnapshotReader

if TYPE_CHECKING:
    from codewitness.english import Reading

HOW_TO_SET_A_MODEL = (
    "To have other questions turned into Cypher, set CODEWITNESS_LLM_MODEL, with CODEWITNESS_LLM_BASE_URL for a "
    "local server or CODEWITNESS_LLM_API_KEY for a hosted one."
)
_NEAREST_ROWS = 10


def answer_request(reader: SnapshotReader, kind: str, request: Mapping[str, Any]) -> Answer:
    # Each route is imported when it is taken, because a one-shot command pays for every import.
    if kind == "cypher":
        return answer_cypher(reader, request["text"], request["parameters"])
    if kind == "search":
        return _search(reader, request["text"], request["limit"])
    if kind in ("analysis", *FOLLOW_UP_KINDS):
        return run_analysis(reader, request["name"], request["arguments"])
    return answer_question(reader, request["text"])


def answer_question(reader: SnapshotReader, question: str) -> Answer:
    from codewitness.english import understand

    settings = reader.settings
    with reader.steps.step("understand") as step:
        reading = understand(reader, question)
        step.update(confidence=reading.confidence, threshold=settings.intent_threshold, reason=reading.reason)
    if reading.call and reading.confidence >= settings.intent_threshold:
        answer = run_analysis(reader, reading.call.name, reading.call.arguments)
        is_empty = answer.outcome == "answered" and answer.rows in ([], [{"count": 0}])
        if not (is_empty and reading.is_loose and question.strip() != answer.interpretation):
            return _in_doubt(answer, reading.doubt) if reading.doubt and answer.complete is not None else answer
        reason = f"Nothing was found, perhaps for a misreading: {answer.interpretation} If that is right, ask it so."
        reading = replace(reading, reason=reason, suggestions=[answer.interpretation or question])
    if not settings.llm_model or (reading.description and not reading.is_question):
        from codewitness.analyses.search import is_answer

        nearest = _search(reader, reading.description or question, min(_NEAREST_ROWS, reader.row_limit))
        if reading.description and is_answer(nearest):
            return nearest
        if not settings.llm_model:
            return _declined(nearest, reading)
    if reading.is_open or reading.description:
        from codewitness.answering.agent import answer_with_agent

        return answer_with_agent(reader, question)
    from codewitness.answering.model_query import answer_with_model

    return answer_with_model(reader, question)


def _in_doubt(answer: Answer, doubt: str) -> Answer:
    answer.complete, answer.answer = False, f"{answer.answer}\n{doubt}"
    answer.caveats = [Notice("approximate", doubt), *answer.caveats]
    return answer


def _declined(answer: Answer, reading: Reading) -> Answer:
    """Says why, above the rows of a search for the question's words."""
    sentences = [
        "This question cannot be answered without a model.",
        reading.reason or "No analysis is sure enough of what it means.",
        HOW_TO_SET_A_MODEL,
    ]
    if answer.rows:
        sentences.append("The rows are no answer: they are only the code that is nearest to its words.")
    answer.outcome, answer.interpretation, answer.answer = "unanswerable", None, " ".join(sentences)
    answer.suggestions = list(reading.suggestions)
    return answer


def run_analysis(reader: SnapshotReader, name: str, arguments: Mapping[str, Any]) -> Answer:
    from codewitness import analyses

    with reader.steps.step("analysis", name=name, arguments=dict(arguments)):
        return analyses.run(reader, name, dict(arguments), read_rule)


def read_rule(reader: SnapshotReader, rule: str) -> AnalysisCall | str:
    """The call that a rule asks for, or why it was not understood. No model is asked."""
    from codewitness.english import understand

    reading = understand(reader, rule)
    if reading.call and reading.confidence >= reader.settings.intent_threshold:
        return reading.call
    return reading.reason or "No analysis is sure enough of what it means."


def answer_cypher(reader: SnapshotReader, query: str, parameters: Mapping[str, Any]) -> Answer:
    """The user's own Cypher, through the gate."""
    answer = Answer(route="cypher", interpretation="The given Cypher query.", parameters=dict(parameters))
    verdict = reader.check(query, parameters, reader.row_limit)
    if verdict.verdict == "reject":
        problems = " ".join(map(str, verdict.errors))
        answer.outcome, answer.cypher, answer.answer = "rejected", query, f"The query was not run. {problems}"
        answer.error = Notice(verdict.errors[0].code, problems)
        return answer
    result = reader.run(verdict, parameters)
    answer.outcome, answer.cypher, answer.answer = "answered", verdict.cypher, plain(result.rows, result.truncated)
    answer.rows, answer.truncated, answer.evidence = result.rows, result.truncated, list(result.evidence)
    # A limit has a caveat of its own where it cuts something.
    repairs = [Notice("repaired", repair) for repair in verdict.repairs if " LIMIT " not in repair]
    answer.caveats = [*repairs, *result.caveats]
    return check_cypher(reader, verdict.cypher or "", parameters).qualify(answer)


def _search(reader: SnapshotReader, text: str, limit: int) -> Answer:
    from codewitness.analyses.search import search

    return search(reader, text, limit)

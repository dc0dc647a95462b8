"""Answers a question with the analysis that a model chooses, or else with the Cypher that it writes."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from codewitness.answer import AnalysisCall, Answer, Notice
from codewitness.answering.compose import compose
from codewitness.answering.cypher_gaps import check_cypher
from codewitness.answering.dispatch import run_analysis
from codewitness.answering.model_forms import describe_forms, read_call
from codewitness.cypher import tree as t
from codewitness.cypher.parser import parse
from codewitness.errors import InvalidInput, NotFound, QueryFailed, QueryTimeout
from codewitness.llm import prompt
from codewitness.llm.client import Model
from codewitness.llm.generator import Generation, write_cypher
from codewitness.llm.waiting import wait_for

if TYPE_CHECKING:
    from codewitness.cypher import Verdict
    from codewitness.llm.replies import Reply
    from codewitness.snapshot.querying import Result
    from codewitness.snapshot.reader import SnapshotReader

_GENERATED = Notice("generated_cypher", "A model wrote this query. Check that it asks what you meant.")
_CHOSEN = Notice("generated_form", "A model read the question. Check that the interpretation is what you meant.")
# The rows of `RETURN 'login' AS caller` are the model's own words, and would pass for facts.
_READS_NOTHING = Notice("reads_nothing", "It reads nothing from the graph.")
# An engine's own message may quote values from the graph, so the model is told only the kind of failure.
_ENGINE_ADVICE = {
    r"by zero": "It divided by zero. Guard the divisor with CASE.",
    r"regex|regular expression": "A regular expression is invalid.",
    r"aggregat": "An aggregate is misplaced. Compute it in a WITH first.",
    r"memory|heap": "It ran out of memory. Start from a named node, and avoid unconnected patterns.",
    r"type|cast|convert|coerce|expect|operand|parse": "A value has the wrong type for an operator or function.",
}


def answer_with_model(reader: SnapshotReader, question: str) -> Answer:
    """Raises `ModelError` if the server fails before there is a query."""
    return answer_by_generation(reader, question, Model(reader.settings, reader.steps))


def answer_by_generation(reader: SnapshotReader, question: str, model: Model) -> Answer:
    """A faulty choice of analysis may be corrected once. After that only Cypher is asked for."""
    messages = prompt.opening_messages(question, _projects(reader), reader.settings, describe_forms())
    for purpose in ("generate", "repair")[: 1 + reader.settings.max_repairs]:
        reply = model.chat(purpose, messages)
        try:
            call = read_call(reply.text)
        except InvalidInput as error:
            messages = messages + prompt.form_repair_messages(reply.text, str(error))
            continue
        if call is None:
            return _by_cypher(reader, question, model, reply)
        with suppress(InvalidInput, NotFound):
            return _by_analysis(reader, call)
        # Such an error may quote the graph, so the model is not told of it.
        break
    return _by_cypher(reader, question, model, None)


def _projects(reader: SnapshotReader) -> list[str]:
    return [snapshot.project for snapshot in reader.snapshots]


def _by_analysis(reader: SnapshotReader, call: AnalysisCall) -> Answer:
    answer = run_analysis(reader, call.name, call.arguments)
    answer.caveats = [_CHOSEN, *answer.caveats]
    return answer


def _by_cypher(reader: SnapshotReader, question: str, model: Model, first: Reply | None) -> Answer:
    trial = _Trial(reader)
    generation = wait_for(write_cypher(model, question, _projects(reader), reader.check, trial.run, first))
    answer = _outcome(generation, trial)
    answer.route = "cypher"
    answer.cypher = generation.cypher
    answer.interpretation = f"{question.strip()} (as translated into Cypher by {reader.settings.llm_model})"
    if answer.outcome == "answered":
        answer.answer = compose(reader, model, question, answer, _has_more(answer))
        check_cypher(reader, answer.cypher or "").qualify(answer)
    return answer


def _has_more(answer: Answer) -> bool:
    """Models add a LIMIT that nobody asked for. Only after an ORDER BY are the first few rows a whole answer."""
    is_cut = any(caveat.code == "limit_reached" for caveat in answer.caveats)
    return answer.truncated or (is_cut and not t.find(parse(answer.cypher or ""), t.SortKey))


class _Trial:
    """Runs each query that passes the gate, and keeps what came of the last."""

    def __init__(self, reader: SnapshotReader) -> None:
        self._reader = reader
        self.result: Result | None = None
        self.failure: Notice | None = None

    def run(self, verdict: Verdict) -> str | None:
        if not t.find(parse(verdict.cypher or ""), t.NodePattern, t.CallProcedure):
            self.failure = _READS_NOTHING
            return "It reads nothing from the graph. Find the answer with MATCH."
        try:
            self.result = self._reader.run(verdict)
        except QueryFailed as failure:
            self.failure = Notice(failure.code, str(failure))
            return _advice(failure)
        return None


def _advice(failure: QueryFailed) -> str:
    if isinstance(failure, QueryTimeout):
        return "The query ran out of time. Start from a named node, shorten paths and avoid unconnected patterns."
    kinds = (advice for sign, advice in _ENGINE_ADVICE.items() if re.search(sign, str(failure), re.IGNORECASE))
    return f"The graph engine could not run the query. {next(kinds, 'Write it more simply.')}"


def _outcome(generation: Generation, trial: _Trial) -> Answer:
    if result := trial.result:
        return Answer(
            outcome="answered",
            rows=result.rows,
            truncated=result.truncated,
            evidence=result.evidence,
            caveats=[_GENERATED, *result.caveats],
        )
    if generation.declined is not None or generation.verdict is None:
        return Answer(outcome="unanswerable", answer=f"The model declined to write a query: {generation.declined}")
    if generation.ok and trial.failure:
        message = f"The model's query gave no answer. {trial.failure.message}"
        return Answer(outcome="unanswerable", answer=message, error=trial.failure)
    errors = generation.verdict.errors
    message = " ".join(map(str, errors))
    return Answer(
        outcome="rejected",
        answer=f"The model wrote no query that the gate accepts. {message}",
        error=Notice(errors[0].code, message),
    )

"""The route of a question that no analysis covers, from `ask` to the record."""

import json

import pytest

from codewitness import Codewitness, ModelError, few_shot_examples
from codewitness.answering.model_forms import describe_forms, read_call
from tests.answering.helpers import caveats, places, steps
from tests.llm.server import chooses, claims, fails, writes

QUESTION = "Which functions have a name that rhymes with note?"
QUERY = "MATCH (f:Function) WHERE f.name ENDS WITH 'ote' RETURN f.name AS name, f.path AS path LIMIT 100"
PLAIN = "Found 1 row: quote (depot/rates.py). See depot/rates.py:8."
WRITE = "MATCH (f:Function) DETACH DELETE f"


def test_a_question_becomes_cypher_rows_and_checked_prose(ask, model_server):
    prose = "Found 1 row. quote (depot/rates.py). See depot/rates.py:8."
    model_server.script(writes(QUERY), claims({"say": "rows"}))
    record = ask(QUESTION)
    assert (record.outcome, record.route, record.answer, record.cypher) == ("answered", "cypher", prose, QUERY)
    assert record.rows == [{"name": "quote", "path": "depot/rates.py"}]
    assert places(record) == [("depot/rates.py", 8, 9)]
    assert "generated_cypher" in caveats(record)
    assert [(step["purpose"], step["prompt_tokens"]) for step in steps(record, "model")] == [
        ("generate", 100),
        ("compose", 100),
    ]
    prompt = model_server.requests[0].text
    assert '["depot"]' in prompt and "vault" not in prompt and "base_rate" not in prompt


def test_a_generated_answer_replays_with_no_model(ask, depot, model_server):
    model_server.script(writes(QUERY), "It is `quote`.")
    record = ask(QUESTION)
    with Codewitness(depot) as witness:
        assert witness.replay(record.id).reproduced is True


def test_a_known_question_calls_no_model(ask, model_server):
    assert ask("who calls quote?").route == "analysis"
    assert model_server.requests == []


ENDS_IN_OTE = {"kind": "function", "where": [{"op": "has", "property": "name", "test": "ends_with", "value": "ote"}]}


def test_a_logical_form_is_answered_as_a_known_question_is(ask, depot, model_server):
    model_server.script(chooses("find", form=ENDS_IN_OTE))
    record = ask(QUESTION)
    assert (record.route, record.complete, [row["name"] for row in record.rows]) == ("analysis", True, ["quote"])
    assert "ote" in record.interpretation and "rhymes" not in record.interpretation
    assert "generated_form" in caveats(record) and len(model_server.requests) == 1
    with Codewitness(depot) as witness:
        assert witness.replay(record.id).reproduced is True


def test_a_faulty_form_is_corrected_once_and_then_cypher_is_asked_for(ask, model_server):
    faulty = chooses("find", form={"kind": "poem"})
    model_server.script(faulty, chooses("blast_radius", symbol="quote"))
    assert ask(QUESTION).rows[0]["chain"]
    assert "'poem' is no kind" in model_server.requests[1].text
    model_server.script(faulty, chooses("rhymes"), writes(QUERY))
    assert ask(QUESTION, llm_sees_rows=False).answer == PLAIN
    assert "```json" not in model_server.requests[-1].text


def test_a_reply_is_read_whole_and_never_by_a_part_of_it():
    form = {"count": "symbols", "where": [{"op": "related", "relation": "calls", "to": {"symbol": "quote"}}]}
    assert read_call(f"Here it is: {json.dumps(form)}").arguments == {"form": form}
    assert read_call("""MATCH (f:Function) WHERE f.docstring CONTAINS '{"kind": "class"}' RETURN f""") is None


def test_the_form_in_the_prompt_is_valid():
    assert read_call(describe_forms().partition("```json")[2]).name == "find"


def test_no_rows_means_saying_so(ask, model_server):
    model_server.script(writes(QUERY.replace("ote", "range")), "There are plenty.")
    assert ask(QUESTION).answer == "The query found no rows."
    assert len(model_server.requests) == 1


@pytest.mark.parametrize("question", [QUESTION, "How does booking work?"])
def test_a_setting_keeps_rows_and_code_from_the_model(ask, model_server, question):
    model_server.script(writes(QUERY))
    assert ask(question, llm_sees_rows=False).answer == PLAIN
    (request,) = model_server.requests
    assert "tools" not in request.body and "consignments" not in request.text


def test_typos_and_directions_are_mended_without_the_model(ask, model_server):
    model_server.script(writes("MATCH (m:Modul)<-[:DEFINES]-(f:Function {name: 'book'}) RETURN m.name AS name"))
    record = ask(QUESTION, llm_sees_rows=False)
    assert record.rows == [{"name": "desk"}]
    assert len(model_server.requests) == 1


def test_what_remains_goes_back_with_its_errors(ask, model_server):
    model_server.script(writes("MATCH (f:Function) RETURN f.rhyme"), writes(QUERY))
    record = ask(QUESTION, llm_sees_rows=False)
    rejected, accepted = steps(record, "gate")
    assert (rejected["verdict"], accepted["verdict"], record.answer) == ("reject", "accept", PLAIN)
    assert rejected["errors"][0]["message"] in model_server.requests[1].text


@pytest.mark.parametrize("attempt", [WRITE, "Bananas are yellow"])
def test_a_query_that_stays_bad_is_rejected_and_returned(ask, model_server, attempt):
    model_server.script(*[attempt] * 9)
    record = ask(QUESTION)
    assert (record.outcome, record.cypher, len(model_server.requests)) == ("rejected", attempt, 4)
    assert record.error.message in record.answer
    assert all(attempt not in step["cypher"] for step in steps(record, "query"))


@pytest.mark.parametrize("earlier", [[], [WRITE]])
def test_a_model_that_declines_leaves_the_question_unanswerable(ask, model_server, earlier):
    model_server.script(*earlier, "CANNOT_ANSWER: The graph knows no rhymes.")
    record = ask(QUESTION)
    assert (record.outcome, record.cypher) == ("unanswerable", WRITE if earlier else None)
    assert "knows no rhymes" in record.answer


FAILING = "MATCH (f:Function {name: 'base_rate'}) WHERE date(f.docstring) IS NULL RETURN f.name"


def test_an_engine_error_goes_back_without_the_data_that_it_quotes(ask, model_server):
    model_server.script(writes(FAILING), writes(QUERY))
    record = ask(QUESTION, llm_sees_rows=False)
    assert record.answer == PLAIN
    assert any("confidential" in step.get("error", "") for step in steps(record, "query"))
    assert "could not run" in model_server.requests[1].text and "confidential" not in model_server.requests[1].text


def test_a_query_that_the_engine_never_runs_is_still_returned(ask, model_server):
    model_server.script(writes(FAILING))
    record = ask(QUESTION, max_repairs=0)
    assert (record.outcome, record.error.code) == ("unanswerable", "query_failed")
    assert "f.docstring" in record.cypher


def test_rows_that_a_limit_cut_are_never_passed_off_as_all(ask, model_server):
    names = "MATCH (f:Function) RETURN f.name AS name ORDER BY name LIMIT 2"
    model_server.script(*[writes(names), claims({"say": "rows"})] * 2)
    assert "limit_reached" in caveats(ask(QUESTION))
    record = ask(QUESTION, max_result_rows=2)
    assert record.truncated and record.answer.startswith("Found more than 2 rows. ")


def test_a_limit_with_no_order_is_not_the_whole_answer(ask, model_server):
    model_server.script(writes("MATCH (f:Function) RETURN f.name AS name LIMIT 1"), claims({"say": "rows"}))
    assert ask(QUESTION).answer == "Found more than 1 row. base_rate. See depot/rates.py:1."


def test_a_limit_that_cuts_nothing_gets_no_caveat(ask, model_server):
    model_server.script(writes("MATCH (f:Function) RETURN f.name AS name LIMIT 3"))
    assert list(caveats(ask(QUESTION, llm_sees_rows=False))) == ["generated_cypher"]


def test_a_query_that_reads_nothing_is_no_answer(ask, model_server):
    model_server.script(*[writes("RETURN 'vote' AS name")] * 2)
    record = ask(QUESTION, max_repairs=1)
    assert (record.outcome, record.rows) == ("unanswerable", [])
    assert "reads nothing" in record.answer and "reads nothing" in model_server.requests[1].text


def test_a_failing_server_leaves_a_record(ask, model_server):
    model_server.script(*[fails(429)] * 9)
    with pytest.raises(ModelError, match="limiting requests") as raised:
        ask(QUESTION)
    assert raised.value.record.status == "failed"
    assert len(steps(raised.value.record, "model")) == 3


def test_the_engine_runs_every_example(depot):
    with Codewitness(depot) as witness:
        assert {witness.cypher(each.cypher, projects="depot").outcome for each in few_shot_examples()} == {"answered"}

"""The route of a question about how or why, from `ask` to the record."""

import json

import pytest

from codewitness import Codewitness
from tests.answering.helpers import caveats, places, steps
from tests.llm.server import calls, claims, fails, says, stalls, writes
from tests.support import commit

QUESTION = "How does booking work?"
READ = ("read_file", {"path": "depot/rates.py", "start_line": 1, "end_line": 5})
CITED = "Heavy parcels pay a flat rate (depot/rates.py:3-4)."
SHOWN = f"The model says: {CITED}\n> depot/rates.py:3-4\n> 3|     if weight > 20:\n> 4|         return 40"
COUNT = "MATCH (f:Function) RETURN count(f) AS count"


def outputs(record):
    return [step["output"] for step in steps(record, "tool")]


def test_the_agent_uses_each_tool_and_cites_what_it_saw(ask, depot, model_server):
    query = {
        "query": "MATCH (f:Function {name: $name}) RETURN f.signature AS signature",
        "parameters": {"name": "quote"},
    }
    prose = f"`book` calls `quote` (depot/desk.py:5), defined at rates.py:8. {CITED}"
    model_server.script(
        calls(("semantic_search", {"text": "parcel tariff"})),
        calls(("run_analysis", {"name": "callers", "arguments": {"symbol": "quote"}}), ("query_graph", query)),
        calls(READ),
        prose,
    )
    record = ask(QUESTION)
    assert (record.outcome, record.route) == ("answered", "agent")
    assert record.answer.startswith(f"The model says: {prose}\n> depot/desk.py:5\n> 5|     return quote(weight)\n")
    assert places(record) == [("depot/desk.py", 5, 5), ("depot/rates.py", 8, 8), ("depot/rates.py", 3, 4)]
    found, callers, _, source = outputs(record)
    assert json.loads(found)["rows"][0]["name"] == "base_rate"
    assert [row["name"] for row in json.loads(callers)["rows"]] == ["book"]
    assert "\n3:     if weight > 20:\n" in source and "rewritten" not in source
    sent = model_server.requests[-1].body["messages"]
    assert [message["content"] for message in sent if message["role"] == "tool"] == outputs(record)
    assert len(steps(record, "model")) == 4 and "unverified_names" not in caveats(record)
    with Codewitness(depot) as witness:
        assert record.parameters == {"name": "quote"} and witness.replay(record.id).reproduced is True


@pytest.mark.parametrize(
    "prose",
    [
        "See depot/rates.py:9.",
        "See depot/rates.py:4-8.",
        "See depot/rates.py:4-2.",
        f"{CITED} See depot/billing.py:1.",
        "It just works.",
        f"{CITED}\n```python\nreturn 400\n```",
        f"{CITED}\n> 4| return 0",
    ],
)
def test_an_answer_that_cites_unseen_lines_or_none_is_withheld(ask, model_server, prose):
    model_server.script(calls(READ), prose, prose)
    record = ask(QUESTION)
    assert (record.outcome, record.error.code, record.evidence) == ("unanswerable", "unsupported_answer", [])
    assert prose not in record.answer


def test_the_body_of_a_symbol_that_was_only_listed_cannot_be_cited(ask, model_server):
    listed = ("run_analysis", {"name": "definition", "arguments": {"symbol": "base_rate"}})
    model_server.script(calls(listed), CITED, "The rate is set in depot/rates.py:1-5, by `surcharge`.")
    record = ask(QUESTION)
    assert "no tool returned: depot/rates.py:3-4" in model_server.requests[2].text
    assert places(record) == [("depot/rates.py", 1, 5)]
    assert "surcharge" in caveats(record)["unverified_names"]


def test_project_notes_reach_the_model_and_widen_nothing(ask, depot, model_server):
    paths = ["../outside.txt", str(depot.home.parent / "outside.txt"), "local.py", "vault.py"]
    refused = [
        *(("read_file", {"path": path}) for path in paths),
        ("read_file", {"path": "vault.py", "project": "vault"}),
        ("query_graph", {"query": "MATCH (n) DETACH DELETE n"}),
    ]
    others = ("query_graph", {"query": "MATCH (n {project: 'vault'}) RETURN n.name"})
    model_server.script(calls(*refused, others, READ), CITED)
    record = ask(QUESTION)
    system, user = model_server.requests[0].body["messages"]
    assert "consignments" in user["content"] and "consignments" not in system["content"]
    assert [output.startswith("Error: ") for output in outputs(record)] == [True] * len(refused) + [False] * 2
    assert record.rows == [] and "kept off the index" not in model_server.requests[-1].text


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (("shell", {}), "no tool named"),
        (("read_file", '{"path": '), "truncated"),
        (("read_file", {"file": "a.py"}), "unknown field"),
        (("read_file", {"path": "depot/rates.py", "start_line": 50}), "has 9"),
        (("read_file", {"path": "depot/desk.py"}), "several projects"),
        (("run_analysis", {"name": "callers"}), "needs `symbol`"),
        (("run_analysis", {"name": "callers", "arguments": {"symbol": "quot"}}), "not_found"),
        (("query_graph", {"query": "MATCH (f:Function) RETURN f.lines / 0"}), "Error"),
    ],
)
def test_a_mistaken_call_is_explained_and_the_loop_goes_on(ask, model_server, call, advice):
    model_server.script(calls(call), calls(READ), CITED)
    record = ask(QUESTION, projects=["depot", "vault"])
    assert advice in outputs(record)[0]
    (repeated,) = model_server.requests[1].body["messages"][2]["tool_calls"]
    assert isinstance(json.loads(repeated["function"]["arguments"]), dict)
    assert record.answer == SHOWN


def test_at_the_step_cap_the_model_must_answer(ask, model_server):
    model_server.script(calls(READ), calls(READ, READ, READ), CITED)
    record = ask(QUESTION, agent_max_steps=2)
    assert (record.answer, len(outputs(record))) == (SHOWN, 2)
    assert "AGENT_MAX_STEPS" in caveats(record)["agent_limit"]
    last = model_server.requests[-1].body
    assert (last["tool_choice"], last["messages"][-1]["role"]) == ("none", "tool")
    assert "Answer now" in last["messages"][-1]["content"]


@pytest.mark.parametrize(
    "overflow",
    [
        fails(400, "The request exceeds the available context size."),
        says("I forget the question.", tokens=(3001, 5), fingerprint="fp_ollama"),
    ],
    ids=["refused", "cut in silence"],
)
def test_when_the_context_is_full_the_model_answers_from_what_fitted(ask, model_server, overflow):
    second = calls(("grep", {"text": "weight"}), tokens=(3000, 5), fingerprint="fp_ollama")
    model_server.script(calls(READ), second, overflow, CITED)
    record = ask(QUESTION)
    assert record.answer == SHOWN and "context" in caveats(record)["agent_limit"]
    assert "Matching lines" not in model_server.requests[-1].text


def test_a_context_too_small_for_any_result_gives_no_answer(ask, model_server):
    model_server.script(calls(READ), fails(400, "The prompt is too long."))
    record = ask(QUESTION)
    assert (record.outcome, record.error.code) == ("unanswerable", "agent_limit")


def test_each_claim_stands_above_its_own_lines(ask, model_server):
    model_server.script(calls(READ), f"{CITED}\n```python\n4: return 40\n```\n\nThat seems fair.")
    assert ask(QUESTION).answer == f"{SHOWN}\n\nThe model says, citing nothing: That seems fair."


def test_documentation_and_templates_can_be_found_and_secrets_cannot(ask, model_server):
    paths = ("docs/tariffs.md", "settings.yml", "docs/credentials.md", "deploy/secrets.sh")
    looks = [("list_files", {}), ("grep", {"text": "TARIFF|(a+)+$"}), *(("read_file", {"path": p}) for p in paths)]
    model_server.script(calls(*looks), "It was agreed (docs/tariffs.md:1), and is printed (templates/label.html:1).")
    record = ask(QUESTION)
    listing, found, _, configuration, *refused = outputs(record)
    assert "docs/tariffs.md" in listing and "secrets" not in listing and "credentials" not in listing
    assert [line.partition(":")[0] for line in found.splitlines()[1:]] == [
        "depot/rates.py",
        "templates/label.html",
        "docs/tariffs.md",
    ]
    assert "Only the names and addresses" in configuration and all(each.startswith("Error") for each in refused)
    assert "> 1| The flat tariff was agreed" in record.answer and "kept off the index" not in repr(record)


@pytest.mark.parametrize(
    ("script", "cap", "requests"),
    [
        ([calls(READ)] * 9, {"agent_max_steps": 2}, 3),
        ([calls(READ, tokens=(9000, 50))] * 9, {"agent_max_tokens": 10_000}, 1),
        ([stalls()], {"agent_timeout": 0.3}, 1),
    ],
    ids=["steps", "tokens", "time"],
)
def test_a_model_that_never_answers_is_stopped(ask, model_server, script, cap, requests):
    model_server.script(*script)
    record = ask(QUESTION, **cap)
    assert (record.outcome, record.error.code, len(steps(record, "model"))) == ("unanswerable", "agent_limit", requests)
    assert next(iter(cap)).upper() in record.answer


@pytest.mark.parametrize("first", [fails(400, "this model does not support tools"), "Booking is a fine thing."])
def test_a_model_without_tool_calls_falls_back_to_generation(ask, model_server, first):
    model_server.script(first, writes(COUNT), claims({"say": "rows"}))
    record = ask(QUESTION)
    assert (record.route, record.rows, record.answer) == ("cypher", [{"count": 3}], "Found 1 row. count = 3.")
    assert "no_agent" in caveats(record)
    assert ["tools" in request.body for request in model_server.requests] == [True, False, False]


def test_removed_code_is_cited_at_the_commit_that_had_it(settings, tmp_path, model_server):
    before = commit(tmp_path / "app", "--- app.py\ndef kept(): ...\ndef dropped(): ...\n")
    commit(tmp_path / "app", "--- app.py\ndef kept(): ...\n")
    model_server.script(
        calls(("run_analysis", {"name": "changes", "arguments": {"base": before}})), "`dropped` is gone (app.py:2)."
    )
    with Codewitness(model_server.configure(settings)) as witness:
        witness.index(tmp_path / "app")
        record = witness.ask(QUESTION)
    assert [(item.commit, item.path, item.start_line) for item in record.evidence] == [(before, "app.py", 2)]

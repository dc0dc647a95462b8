import asyncio

import pytest

from codewitness import CypherGenerator, cypher_tool_spec, few_shot_examples, repair_cypher, validate_cypher
from codewitness.errors import InvalidInput, ModelError
from codewitness.graph.vocabulary import SCHEMA
from codewitness.settings import Settings
from tests.llm.server import says, writes

GOOD = "MATCH (f:Function) RETURN f.name AS name LIMIT 100"
TYPO = "MATCH (f:Funtion) RETURN f.name AS name LIMIT 100"
WRITE = "MATCH (f:Function) DETACH DELETE f"


@pytest.fixture
def generator(model_server):
    return lambda **changes: CypherGenerator(model_server.configure(Settings(), **changes))


@pytest.mark.parametrize("example", few_shot_examples(), ids=lambda example: example.question)
def test_each_example_passes_the_gate_unmended(example):
    verdict = validate_cypher(example.cypher, parameters={}, settings=Settings())
    assert (verdict.verdict, verdict.errors, verdict.repairs) == ("accept", [], [])


def test_a_seed_picks_the_examples_and_spreads_them_over_the_types():
    assert few_shot_examples(6, seed=1) == few_shot_examples(6, seed=1) != few_shot_examples(6, seed=2)
    assert len({example.query_type for example in few_shot_examples(6, seed=1)}) == 6
    assert {example.query_type for example in few_shot_examples(query_type="calls")} == {"calls"}
    assert few_shot_examples(0) == []


@pytest.mark.parametrize(("arguments", "advice"), [({"query_type": "x"}, "lookup, calls"), ({"count": -1}, "negative")])
def test_examples_that_cannot_be_given_are_refused(arguments, advice):
    with pytest.raises(InvalidInput, match=advice):
        few_shot_examples(**arguments)


def test_the_tool_spec_has_both_shapes():
    spec = cypher_tool_spec("Queries our monorepo.", settings=Settings(max_depth=2))
    assert spec["name"] == "execute_cypher"
    assert spec["description"].startswith("Queries our monorepo.")
    assert SCHEMA.describe() in spec["description"] and "*1..2" in spec["description"]
    assert list(spec["input_schema"]["properties"]) == ["query", "parameters"]
    assert cypher_tool_spec("Queries our monorepo.", format="openai", settings=Settings(max_depth=2)) == {
        "type": "function",
        "function": {"name": "execute_cypher", "description": spec["description"], "parameters": spec["input_schema"]},
    }
    with pytest.raises(InvalidInput, match="anthropic or openai"):
        cypher_tool_spec(format="other")


def test_what_the_gate_can_mend_never_reaches_the_repair_function():
    verdict = repair_cypher(TYPO, lambda cypher, errors: pytest.fail("called"))
    assert verdict.verdict == "repair" and ":Function" in verdict.cypher


@pytest.mark.parametrize(("reply", "calls"), [(WRITE, 2), (None, 1)])
def test_repairs_end_at_the_limit_or_when_the_function_gives_up(reply, calls):
    seen = []
    verdict = repair_cypher(WRITE, lambda *given: seen.append(given) or reply, settings=Settings(max_repairs=2))
    assert verdict.verdict == "reject"
    assert seen == [(WRITE, [str(error) for error in verdict.errors])] * calls


def test_the_repair_function_may_be_asynchronous():
    async def fix(cypher, errors):
        return f"Sorry. Use `{GOOD}`."

    assert asyncio.run(repair_cypher(WRITE, fix)).verdict == "accept"
    assert repair_cypher(WRITE, lambda *given: fix(*given)).verdict == "accept"


def test_only_text_is_judged():
    with pytest.raises(InvalidInput, match="must be text"):
        validate_cypher(None)
    with pytest.raises(InvalidInput, match="must return text"):
        repair_cypher(WRITE, lambda cypher, errors: 3)


def test_the_prompt_holds_the_schema_rules_projects_and_examples(model_server, generator):
    model_server.script(writes(GOOD))
    generation = generator(few_shot_count=2, few_shot_seed=5, max_depth=4).generate("Name them all", ["depot"])
    assert generation.ok and generation.cypher == validate_cypher(GOOD).cypher
    prompt = model_server.requests[0].text
    assert all(part in prompt for part in (SCHEMA.describe(), "*1..4", '["depot"]', "Name them all"))
    assert {each for each in few_shot_examples() if each.cypher in prompt} == set(few_shot_examples(2, seed=5))


def test_a_strict_prompt_shows_only_what_a_strict_gate_takes(model_server, generator):
    model_server.script(writes(GOOD))
    strict = generator(strict=True, few_shot_count=100)
    strict.generate("Name them all")
    shown = [each.cypher for each in few_shot_examples() if each.cypher in model_server.requests[0].text]
    assert {validate_cypher(cypher, settings=strict.settings).verdict for cypher in shown} == {"accept"}


def test_both_forms_work_inside_an_event_loop(model_server, generator):
    async def both():
        return generator().generate("Name them all"), await generator().agenerate("Name them all")

    model_server.script(*[writes(WRITE), writes(GOOD)] * 2)
    for generation in asyncio.run(both()):
        assert generation.ok and [step["purpose"] for step in generation.steps] == ["generate", "repair"]


@pytest.mark.parametrize(
    "reply",
    [
        "CANNOT_ANSWER: no authors",
        "**CANNOT_ANSWER:** no authors",
        "```cypher\n// CANNOT_ANSWER: no authors\n```",
        "Sorry, no authors",
    ],
)
def test_the_model_may_decline(model_server, generator, reply):
    model_server.script(reply)
    generation = generator().generate("Who wrote this?")
    assert (generation.ok, generation.cypher) == (False, None)
    assert generation.declined.endswith("no authors")


def test_a_query_that_was_cut_off_is_not_used_even_if_valid(model_server, generator):
    model_server.script(*(says(f"```cypher\n{GOOD}{end}", finish_reason="length") for end in ("", "\n```\nThis que")))
    with pytest.raises(ModelError, match="CODEWITNESS_LLM_MAX_TOKENS"):
        generator().generate("Name them all")
    assert generator().generate("Name them all").ok


@pytest.mark.parametrize("question", [" ", None, "x" * 2001, "half of \ud83d"], ids=["blank", "none", "long", "broken"])
def test_a_bad_question_is_refused_unsent(model_server, generator, question):
    with pytest.raises(InvalidInput, match="question"):
        generator().generate(question)
    assert model_server.requests == []


def test_a_query_with_a_parameter_goes_back_since_nothing_can_fill_it(model_server, generator):
    model_server.script(writes("MATCH (f:Function {name: $name}) RETURN f"), writes(GOOD))
    assert generator().generate("Name them all").cypher == GOOD

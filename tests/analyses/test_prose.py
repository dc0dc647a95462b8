"""What the analyses say of the bundled example, above all when they find nothing."""

import pytest

from codewitness import Codewitness
from tests.support import ROOT

IN_STOREFRONT = {
    "kind": "function",
    "where": [{"op": "related", "relation": "within", "to": {"symbol": "storefront/"}}],
}


@pytest.fixture(scope="module")
def bakery(tmp_path_factory):
    with Codewitness(home=tmp_path_factory.mktemp("prose"), embeddings=False) as witness:
        witness.index(ROOT / "examples" / "bakery")
        yield witness


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("topics", {"unmatched": True}, "publishes a topic with no consumer, or consumes a topic with no publisher."),
        ("topics", {"unmatched": True, "topic": "orders.created", "role": "consumes"}, "`orders.created` with no pub"),
        ("entry_points", {"mains": True}, "No main or script was found."),
        ("entry_points", {"tasks": True}, "No background job was found."),
        ("service_links", {"to": "kitchen", "via": "queue"}, "No queue service links to `kitchen` were found."),
        ("tables", {"table": "orders", "show": "migrations"}, "No migration was found that creates `orders`."),
        ("tables", {"table": "ovens"}, "The index has no table named `ovens`."),
        ("templates", {}, "No template was found."),
        ("templates", {"symbol": "home", "how": "renders"}, "Found no template that `home` renders."),
        ("occurrences", {"text": "brioche"}, "No line holds `brioche`."),
    ],
)
def test_an_empty_answer_says_what_was_sought(bakery, name, arguments, words):
    record = bakery.analyse(name, **arguments)
    assert not record.rows and words in record.answer


@pytest.mark.parametrize("name", ["tables", "env_vars", "dead_code", "import_cycles"])
def test_an_empty_answer_names_its_filter(bakery, name):
    record = bakery.analyse(name, only=IN_STOREFRONT)
    assert record.answer.startswith("This answer is limited to functions that are in `storefront/`. No ")


def test_a_table_with_no_schema_points_to_a_question_that_gives_its_models_fields(bakery):
    advice = bakery.analyse("tables", table="orders", show="columns").answer
    question = advice.partition("“")[2].partition("”")[0]
    assert [row["name"] for row in bakery.ask(question).rows] == ["id", "item", "cents"]


def test_a_blast_radius_counts_routes_and_tests_only_where_there_are_some(bakery, shop):
    assert "within 1 step. " in bakery.analyse("blast_radius", symbol="price_of", depth=1).answer
    assert "steps, including 1 route. " in bakery.analyse("blast_radius", symbol="price_of").answer
    assert "steps, including 1 symbol of test code. " in shop.analyse("blast_radius", symbol="validate_token").answer


def test_the_advice_of_a_cut_blast_radius_can_be_followed(bakery):
    question = "what breaks if I change price_of"
    [note] = bakery.ask(question).caveats
    deeper = bakery.ask(f"{question} {note.message.partition('“')[2].partition('”')[0]}")
    assert (deeper.rows[-1]["name"], deeper.caveats) == ("POST /checkout", [])

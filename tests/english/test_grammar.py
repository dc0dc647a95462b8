import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewitness import Codewitness, analyses
from codewitness.analyses.query.form import MEANINGS
from codewitness.analyses.symbols import plural
from codewitness.answer import AnalysisCall
from codewitness.answering.dispatch import answer_question
from codewitness.english import understand
from codewitness.english.reading import grammar
from codewitness.graph.vocabulary import LABELS, LANGUAGES, RELATIONSHIPS
from tests.english.cases import CASES, COUNTS
from tests.english.corpus import interpretation_of
from tests.english.library import names
from tests.llm.server import model_server
from tests.support import write_tree

__all__ = ["model_server"]


@pytest.mark.parametrize(("question", "rows"), CASES.items())
def test_a_question_gives_exactly_its_rows(ask, question, rows):
    assert names(ask(question)) == set(rows.split())


@pytest.mark.parametrize(("question", "count"), COUNTS.items())
def test_a_count_is_one_row(ask, question, count):
    assert ask(question).rows == [{"count": count}]


@pytest.mark.parametrize("question", [*CASES, *COUNTS])
def test_the_interpretation_and_the_cypher_each_give_the_same_rows_again(ask, session, question):
    answer = ask(question)
    assert ask(answer.interpretation).rows == answer.rows
    verdict = session.check(answer.cypher, answer.parameters)
    assert not verdict.errors
    assert session.run(verdict, answer.parameters).rows == answer.rows


def test_the_reason_names_the_words_and_the_suggestions_work(ask):
    answer = ask("which callers of late_fee are flaky?")
    assert answer.outcome == "unanswerable"
    assert "flaky" in answer.answer
    assert "late_fee" in answer.suggestions[0]
    assert {ask(suggestion).outcome for suggestion in answer.suggestions} == {"answered"}


def test_typos_and_preambles_lower_the_confidence(session):
    plain, slipped = (
        understand(session, each) for each in ("who calls late_fee", "I am tidying up. who clals late_fee")
    )
    assert plain.call == slipped.call == AnalysisCall("callers", {"symbol": "late_fee"})
    assert session.settings.intent_threshold <= slipped.confidence < plain.confidence == 1


@pytest.mark.parametrize("file", ["latest.py", "testing.py", "Contest.java"])
def test_a_file_is_not_one_of_tests_for_having_those_letters(session, file):
    def conditions(question):
        return sorted(map(repr, understand(session, question).call.arguments["form"]["where"]))

    assert conditions(f"functions with no callers in {file}") == conditions(f"functions in {file} with no callers")


@pytest.mark.parametrize(
    "question",
    [
        "who calls rate？",
        "who calls „rate“?",
        "who calls «rate»?",
        "ｗｈｏ　ｃａｌｌｓ　ｒａｔｅ。",
        "rate’s callers",
        "「rate」— who calls it",
    ],
)
def test_typographic_and_full_width_characters_read_as_plain_ones(session, question):
    assert understand(session, question).call == AnalysisCall("callers", {"symbol": "rate"})


def test_a_name_in_any_script_is_one_word_however_it_is_encoded(witness, tmp_path):
    written = ["धन्यवाद", "ทำงาน", "保存", "größe", "café"]
    source = "".join(f"def {name}(): ...\n" for name in written) + f"def use(): {'(); '.join(written)}()\n"
    witness.index(write_tree(tmp_path / "tree", "--- a.py\n" + source))
    with witness.session() as session:
        for name in written:
            for question in (f"who calls {name}?", f"{unicodedata.normalize('NFD', name)}'s callers"):
                assert names(answer_question(session, question)) == {"use"}, question


@pytest.mark.parametrize(
    "analysis",
    [each for each in analyses.catalog() if each.name != "find" and not each.by_name_only],
    ids=lambda each: each.name,
)
def test_each_analysis_is_reached_by_the_question_that_it_gives_for_itself(session, analysis):
    symbol = {"members": "Item", "subclasses": "Item", "importers": "library.fees", "dependency_users": "json"}
    values = {"symbol": symbol.get(analysis.name, "late_fee"), "target": "rate", "base": "v1.0", "depth": 2, "limit": 3}
    values |= {"package": "axios", "text": "late_fee", "path": "requirements.txt"}
    arguments = {each.name: values[each.name] for each in analysis.parameters if each.name in values}
    assert understand(session, analysis.question(**arguments)).call == AnalysisCall(analysis.name, arguments)


@pytest.mark.parametrize("relationship", RELATIONSHIPS.values(), ids=lambda each: each.name)
def test_every_relationship_can_be_asked_about_in_the_words_of_the_vocabulary(indexed, relationship):
    source, target = (plural(LABELS[labels[-1]].nouns[0]) for labels in (relationship.sources, relationship.targets))
    with indexed.session("shop") as session:
        reading = understand(session, f"how many {source} {relationship.verbs[0]} {target}?")
    [condition] = reading.call.arguments["form"]["where"]
    assert relationship.name in MEANINGS[condition["relation"]].types or condition["relation"] == "contains"


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=lambda each: each.name)
def test_every_language_can_be_asked_about_by_each_of_its_names(session, language):
    for name in language.names:
        reading = understand(session, f"list the {name} functions")
        assert interpretation_of(reading) == f"Functions that are written in {language.name}."


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("which routes write to the order table", {"POST /api/orders"}),
        ("routes without @login_required under /api", {"list_orders", "show_order"}),
        ("what handles GET /api/orders/{id}", {"show_order"}),
        ("the handler of the login endpoint", {"sign_in"}),
        ("which components call submitOrder", {"Basket"}),
        ("list the exceptions", {"OutOfStockError"}),
        ("what depends on axios", {"api"}),
        ("does web/ import core/", {"views"}),
        ("how long is create_order", {"create_order"}),
    ],
)
def test_a_question_about_an_application_gives_its_rows(indexed, question, expected):
    with indexed.session("shop") as session:
        assert {row["name"] for row in answer_question(session, question).rows} == expected


@pytest.mark.parametrize(
    "text",
    [
        "find the code for the late fee",
        "where is the late fee?",
        "how does the late fee grow?",
        "who sets the late fee?",
        "late fee rounding",
        "when do we round the late fee?",
        "what happens when a late fee grows?",
        "is there a limit for the late fee?",
        "I am new here. Show me the code for the late fee",
    ],
)
def test_a_description_of_code_is_answered_by_search(ask, text):
    answer = ask(text)
    assert (answer.outcome, answer.route) == ("answered", "search")


@pytest.mark.parametrize(
    ("text", "is_description"),
    [
        ("what decides whether a late fee is due?", True),
        ("code that turns days/weeks into a fee", True),
        ("cors config", True),
        ("code that is slow in library/loans", False),
        ("limits on loans", False),
    ],
)
def test_only_a_description_of_one_place_is_left_to_search(indexed, text, is_description):
    with indexed.session("library") as session:
        assert (understand(session, text).description is not None) == is_description


@pytest.mark.parametrize(
    "question",
    [
        "why is a late fee rounded up?",
        "how long does the late fee grow?",
        "where is a waived fee refunded to the reader's card?",
        "callers of late_fee that are slow",
        "find the functions that make a late fee too high",
        "list every late fee that was waived",
        "what runs before every late fee?",
        "show me the steps of the late fee",
        "what makes a late fee " + "very " * 80 + "high?",
    ],
)
def test_a_question_that_is_not_understood_points_to_the_nearest_code(ask, question):
    answer = ask(question)
    assert answer.outcome == "unanswerable"
    assert "late_fee" in [row["name"] for row in answer.rows]
    assert "no answer" in answer.answer


def test_search_takes_no_question_from_a_model(indexed, model_server):
    model_server.script("MATCH (f:Function {name: 'late_fee'}) RETURN f.name AS name")
    with Codewitness(model_server.configure(indexed.settings, agent_max_steps=0)) as witness:
        assert witness.ask("where is the late fee worked out?", projects="library").route == "cypher"
        assert witness.ask("find the code for the late fee", projects="library").route == "search"


@pytest.mark.parametrize("question", ["who calls " * 500, "?", "`", "\x00‮", "callers of 0"])
def test_tangled_or_empty_text_is_declined(session, question):
    assert understand(session, question).call is None


@pytest.mark.slow
def test_a_question_with_endless_readings_is_given_up(session):
    assert "too involved" in understand(session, "functions that call " * 20 + "rate").reason


_NAMES = [
    "late_fee",
    "Item",
    "fees.py",
    "Desk.close",
    "close",
    "os.getenv",
    "@lru_cache",
    "tests/",
    "2",
    ",",
    "(",
    "'s",
]
_COMMON = "who which functions classes files that call calls of in not and or by is called subclasses import how many"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_NAMES + _COMMON.split()) | st.sampled_from(sorted(grammar().vocabulary)), max_size=8))
def test_whatever_is_claimed_of_any_words_can_be_run(session, words):
    call = understand(session, " ".join(words)).call
    if call and call.name != "changes":
        assert analyses.run(session, call.name, call.arguments).outcome

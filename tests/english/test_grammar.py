import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewitness import analyses
from codewitness.answer import AnalysisCall
from codewitness.english import understand
from codewitness.english.reading import grammar
from tests.english.cases import CASES, COUNTS
from tests.english.library import names


@pytest.mark.parametrize(
    ("question", "rows"), [(each, rows) for rows, questions in CASES.items() for each in questions]
)
def test_a_question_gives_exactly_its_rows(ask, question, rows):
    assert names(ask(question)) == set(rows.split())


@pytest.mark.parametrize(("question", "count"), COUNTS.items())
def test_a_count_is_one_row(ask, question, count):
    assert ask(question).rows == [{"count": count}]


@pytest.mark.parametrize("question", [*(questions[0] for questions in CASES.values()), *COUNTS])
def test_the_interpretation_and_the_cypher_each_give_the_same_rows_again(ask, session, question):
    answer = ask(question)
    assert ask(answer.interpretation).rows == answer.rows
    verdict = session.check(answer.cypher, answer.parameters)
    assert not verdict.errors
    assert session.run(verdict, answer.parameters).rows == answer.rows


@pytest.mark.parametrize(
    "question",
    [
        "callers of late_fee that run only on Windows",
        "who calls late_fee on Windows",
        "who calls late_fee in production",
        "who calls late_fee with a negative argument",
        "In the last release, who called late_fee?",
        "I only care about the slow ones. Who calls late_fee?",
        "subclasses of Item that were added last week",
        "who wrote late_fee",
        "who created Book",
        "who used to call late_fee",
        "who is the author of Item",
        "methods of Item that should be private",
        "functions that read files",
        "add a method to Item",
        "which functions use recursion",
        "who calls the slowest function",
        "what calls late_fee and what does it call?",
        "what does late_fee do",
        "which functions in fees.py have tests",
        "which variables call late_fee",
        "abstract classes in items.py",
    ],
)
def test_a_question_with_a_part_that_is_not_understood_is_not_claimed(session, question):
    reading = understand(session, question)
    assert reading.call is None
    assert reading.reason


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


@pytest.mark.parametrize(
    ("question", "name", "arguments"),
    [
        ("what breaks if I change late_fee?", "blast_radius", {"symbol": "late_fee"}),
        ("If I remove late_fee, what is affected, up to 2 levels?", "blast_radius", {"symbol": "late_fee", "depth": 2}),
        ("how does nightly reach rate?", "call_path", {"symbol": "nightly", "target": "rate"}),
        ("which tests cover the close method of Desk", "tests", {"symbol": "Desk.close"}),
        ("what changed between v1.0 and HEAD~2", "changes", {"base": "v1.0", "head": "HEAD~2"}),
        ("changes in v1.0..v1.1", "changes", {"base": "v1.0", "head": "v1.1"}),
        ("is there any dead code?", "dead_code", {}),
        ("are there circular imports", "import_cycles", {}),
        ("what endpoints does this project expose?", "routes", {}),
        ("which env vars do we use", "env_vars", {}),
        ("show me the source of lend", "source", {"symbol": "lend"}),
        ("top 3 longest functions", "longest", {"limit": 3}),
        ("members of Item", "members", {"symbol": "Item"}),
    ],
)
def test_a_question_reaches_its_analysis(session, question, name, arguments):
    assert understand(session, question).call == AnalysisCall(name, arguments)


@pytest.mark.parametrize(
    "analysis",
    [each for each in analyses.catalog() if each.name not in ("find", "read_file")],
    ids=lambda each: each.name,
)
def test_each_analysis_is_reached_by_the_question_that_it_gives_for_itself(session, analysis):
    symbol = {"members": "Item", "subclasses": "Item", "importers": "library.fees", "dependency_users": "json"}
    values = {"symbol": symbol.get(analysis.name, "late_fee"), "target": "rate", "base": "v1.0", "depth": 2, "limit": 3}
    arguments = {each.name: values[each.name] for each in analysis.parameters if each.name in values}
    assert understand(session, analysis.question(**arguments)).call == AnalysisCall(analysis.name, arguments)


@pytest.mark.parametrize(
    ("question", "is_search", "is_open"),
    [
        ("find the authentication code", True, False),
        ("where are overdue fines worked out?", True, False),
        ("why does lend raise?", False, True),
        ("how does lending work?", True, True),
        ("callers of late_fee that are slow", False, False),
    ],
)
def test_a_vague_question_is_for_search_and_an_open_one_for_the_agent(session, question, is_search, is_open):
    reading = understand(session, question)
    assert (reading.call, reading.search is not None, reading.is_open) == (None, is_search, is_open)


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

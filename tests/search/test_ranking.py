import pytest

from codewitness.search.asking import without_asking
from codewitness.search.documents import Document
from codewitness.search.ranking import Candidate, is_clear_match, rank


@pytest.mark.parametrize(
    ("text", "sought"),
    [
        ("Find the code that signs cookies", "signs cookies"),
        ("can you find the authentication code", "the authentication code"),
        ("please show me where mail is sent", "where mail is sent"),
        ("I'm looking for the class responsible for retries", "retries"),
        ("I'm new here, show me the code for refunds", "refunds"),
        ("which function parses dates?", "parses dates?"),
        ("find the shortest path", "find the shortest path"),
        ("show a progress bar", "show a progress bar"),
        ("find", "find"),
    ],
)
def test_only_the_words_that_ask_are_dropped(text, sought):
    assert without_asking(text) == sought


def candidate(name, keywords=0.5, meaning=None, callers=(), parts=(), is_minor=False, path="a.py"):
    symbol = Document(name, "Function", name, "", path, "", "", is_minor, lines=30)
    return Candidate("shop", symbol, keywords, 0, meaning, callers, parts)


def ranked(*candidates):
    return [each.symbol.name for each, _ in rank(candidates, "some words")]


@pytest.mark.parametrize("is_test", [False, True])
def test_of_two_equal_symbols_the_one_whose_caller_matches_comes_first(is_test):
    user = candidate("user", keywords=1, is_minor=is_test)
    names = ranked(candidate("a", callers=["a"]), candidate("b", callers=["user"]), user)
    assert names.index("b") < names.index("a")


def test_of_two_equal_symbols_the_one_whose_part_matches_comes_first():
    assert ranked(candidate("a"), candidate("b", parts=["LIMIT"]), candidate("LIMIT", keywords=1))[1:] == ["b", "a"]


@pytest.mark.parametrize(
    ("best", "others", "is_clear"),
    [
        pytest.param((0.6, 0.9), (0.2, 0.8), True, id="clear"),
        pytest.param((0.9, 0.82), (0.8, 0.8), False, id="no better than many"),
        pytest.param((0.4, 0.83), (0, 0.8), False, id="the best of a bad lot"),
    ],
)
def test_a_clear_match_is_good_and_well_ahead(best, others, is_clear):
    candidates = [candidate("best", *best), *(candidate(f"other{number}", *others) for number in range(20))]
    assert is_clear_match(rank(candidates, "some words")) == is_clear


def test_namesakes_do_not_crowd_out_an_equal_symbol():
    assert ranked(candidate("run"), candidate("run", path="b.py"), candidate("sweep")) == ["sweep", "run", "run"]


@pytest.mark.parametrize(("nearest", "farthest"), [(0.4, 0.1), (0.9, 0.85)])
def test_meaning_weighs_the_same_whatever_the_range_of_a_models_cosines(nearest, farthest):
    assert ranked(candidate("a", 0.5, farthest), candidate("b", 0, nearest)) == ["b", "a"]
    assert ranked(candidate("a", 0.8, farthest), candidate("b", 0, nearest)) == ["a", "b"]

import pytest

from codewitness.search.asking import without_asking
from codewitness.search.documents import Document
from codewitness.search.ranking import Candidate, rank


@pytest.mark.parametrize(
    ("text", "sought"),
    [
        ("Find the code that signs cookies", "signs cookies"),
        ("can you find the authentication code", "the authentication code"),
        ("please show me where mail is sent", "where mail is sent"),
        ("I'm looking for the class responsible for retries", "retries"),
        ("which function parses dates?", "parses dates?"),
        ("find the shortest path", "find the shortest path"),
        ("show a progress bar", "show a progress bar"),
        ("find", "find"),
    ],
)
def test_only_the_words_that_ask_are_dropped(text, sought):
    assert without_asking(text) == sought


@pytest.mark.parametrize("is_test", [False, True])
def test_of_two_equal_symbols_the_one_whose_caller_matches_comes_first(is_test):
    def candidate(name, keywords, callers=(), is_minor=False):
        return Candidate(
            "shop", Document(name, "Function", name, "", "a.py", "", "", is_minor), keywords, 0, None, callers
        )

    candidates = [candidate("a", 0.5, ["a"]), candidate("b", 0.5, ["user"]), candidate("user", 1, is_minor=is_test)]
    names = [each.symbol.name for each, _ in rank(candidates, "some words")]
    assert names.index("b") < names.index("a")

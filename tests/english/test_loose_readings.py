"""The second try, at questions that the grammar cannot read as they stand."""

import pytest

from codewitness.english import understand


@pytest.mark.parametrize(
    ("question", "plainly"),
    [
        ("all functions which are having the lru_cache decorator", "functions decorated with @lru_cache"),
        ("late_fee <- who calls", "who calls late_fee"),
        ("who rounds amounts by calling math.ceil?", "who calls math.ceil"),
        ("I opened items.py and it is huge. Name the classes in it.", "classes in items.py"),
        ("which files have an import of library.fees that I need to fix?", "who imports library.fees"),
        ("how many top level functions has fees.py", "how many top-level functions are in fees.py"),
    ],
)
def test_a_loose_reading_is_answered_and_says_so(ask, question, plainly):
    answer, plain = ask(question), ask(plainly)
    assert answer.rows == plain.rows != []
    assert "loose_reading" in {caveat.code for caveat in answer.caveats} - {caveat.code for caveat in plain.caveats}


def test_a_loose_reading_that_finds_nothing_is_not_given_as_the_answer(ask, session):
    question = "which files have an import of library.reports.daily that I need to fix?"
    assert understand(session, question).is_loose
    assert ask("who imports library.reports.daily").rows == []
    assert ask(question).outcome == "unanswerable"

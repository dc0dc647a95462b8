import pytest

from codewitness import analyses
from codewitness.answering.dispatch import answer_question
from tests.english.library import names
from tests.support import write_tree


def codes(answer):
    return [caveat.code for caveat in answer.caveats]


@pytest.mark.parametrize(
    "spelling",
    [
        "Desk.close",
        "`Desk.close()`",
        "Desk::close",
        "Desk#close",
        "(*Desk).close",
        "library.desk.Desk.close",
        "library.Desk.close",
        "library/desk.py:close",
        "desk.py::Desk::close",
        "library\\desk.py:30",
    ],
)
def test_each_spelling_links_to_the_one_method(session, spelling):
    assert names(analyses.run(session, "definition", {"symbol": spelling})) == {"Desk.close"}


@pytest.mark.parametrize("phrase", ["the close method of Desk", "Desk's close", "close in desk.py", "close on Desk"])
def test_a_question_may_say_which_namesake_it_means(ask, phrase):
    assert names(ask(f"who calls {phrase}?")) == {"summary"}


@pytest.mark.parametrize(
    "question", ["who calls close?", "how many functions outside tests call close", "what breaks if I change close"]
)
def test_namesakes_are_offered_and_each_resolves_in_one_step(ask, session, question):
    answer = ask(question)
    assert answer.outcome == "ambiguous"
    assert [each["symbol"] for each in answer.candidates] == ["library.desk.Desk.close", "library.items.Shelf.close"]
    for candidate in answer.candidates:
        again = ask(candidate["question"])
        assert again.outcome == "answered"
        assert candidate["symbol"] in again.interpretation


@pytest.mark.parametrize(
    ("question", "near"),
    [
        ("who calls late_fees", "library.fees.late_fee"),
        ("subclasses of Itme", "library.items.Item"),
        ("where is Desk.closed called", "library.desk.Desk.close"),
        ("functions in library/fee.py", "library/fees.py"),
        ("functions decorated with @lru_cach", "lru_cache"),
        ("subclasses of Item that define `describ`", "describe"),
    ],
)
def test_a_slip_in_a_name_is_never_mended_in_silence(ask, question, near):
    answer = ask(question)
    assert (answer.outcome, answer.rows, answer.candidates[0]["symbol"]) == ("not_found", [], near)
    assert ask(answer.candidates[0]["question"]).outcome == "answered"


def test_a_name_in_the_wrong_case_is_taken_with_a_caveat(ask):
    answer = ask("who calls Late_Fee")
    assert "take_back" in names(answer)
    assert codes(answer) == ["name_case"]


def test_an_inherited_member_is_found_through_the_subclass(ask):
    answer = ask("where is Short.describe defined")
    assert names(answer) == {"Item.describe"}
    assert codes(answer) == ["inherited_member"]


def test_a_name_of_the_wrong_kind_is_explained(session):
    answer = analyses.run(session, "subclasses", {"symbol": "late_fee"})
    assert answer.outcome == "unanswerable"
    assert "library/fees.py:14" in answer.answer


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("who calls Crate.add", "Crate.seal Crate.label"),
        ("who calls Crate#grow", "Crate.add"),
        ("private methods of Crate", "Crate.grow"),
        ("static methods of Crate", "Crate.empty"),
        ("classes in package org.depot", "Crate CrateTest"),
        ("methods with receiver *Disk", "Disk.Save Disk.flush"),
        ("unexported methods of Disk", "Disk.flush"),
        ("which types implement Saver", "Disk Cached"),
        ("what embeds Disk", "Cached"),
        ("who calls (*Disk).Save", "keep"),
        ("who imports example.com/team/depot/store", "main"),
    ],
)
def test_other_languages_are_asked_about_in_their_own_terms(indexed, question, rows):
    with indexed.session("depot") as session:
        assert names(answer_question(session, question)) == set(rows.split())


def test_overloads_are_one_row_and_count_once(indexed):
    assert indexed.ask("how many methods call Crate.grow", projects="depot").rows == [{"count": 1}]
    [row] = indexed.ask("who calls Crate.grow", projects="depot").rows
    assert row["at_lines"] == [5, 6]


def test_the_same_name_in_two_projects_is_ambiguous(witness, library_root):
    for project in ("main", "fork"):
        witness.index(library_root, project=project)
    both = ["main", "fork"]
    candidates = witness.ask("who calls late_fee", projects=both).candidates
    assert [each["symbol"] for each in candidates] == ["library.fees.late_fee@fork", "library.fees.late_fee@main"]
    rows = witness.ask(candidates[1]["question"], projects=both).rows
    assert [row["project"] for row in rows] == ["main"] * 3


def test_a_fixture_does_not_hide_the_package_of_its_name(witness, tmp_path):
    tree = """
        --- src/oven/__init__.py
        --- tests/__init__.py
        --- tests/samples/__init__.py
        --- tests/samples/oven.py
        --- tests/test_baking.py
        import oven
    """
    witness.index(write_tree(tmp_path / "tree", tree))
    assert names(witness.ask("who imports oven")) == {"test_baking"}


def test_a_symbol_named_i_does_not_take_the_place_of_the_pronoun(witness, tmp_path):
    witness.index(write_tree(tmp_path / "tree", "--- dates.py\ndef I(): ...\ndef hour(): I()\ndef show(): hour()\n"))
    assert names(witness.ask("what breaks if I change hour?")) == {"show"}
    assert names(witness.ask("who calls I?")) == names(witness.ask("what breaks if I change I?")) - {"show"} == {"hour"}

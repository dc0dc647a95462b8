"""Searching by keywords, through the Python interface."""

import pytest

from codewitness import Codewitness
from codewitness.analyses.search import search
from codewitness.errors import InvalidInput
from tests.search.helpers import LIBRARY, caveats, names
from tests.support import server_url, write_tree

MORE = """
    --- library/web.py
    @app.get("/catalogue")
    def first(): ...

    # Seconds before the turnstile locks.
    WAIT = 5

    if FAST:
        def shelve(book): ...
    else:
        def shelve(book): ...

    def größe_berechnen(): ...
    --- library/stacks.py
    def tidy(): return remove, erase, discard, drop
    def weed(): return remove, pamphlet
    def audit_shelf():
        def tally(): return barcode
    --- library/door.py
    class Booking:
        receipt: str
        total: int
    def desk():
        return booking, receipt
    def signOut(): ...
    def log(): ...
    def admit(): return "Card has expired"
    def expire_card(): ...
    --- Kiosk.java
    package front;
    class Kiosk { void greet() {} }
    class Porter { void greet() { if (kiosk) { kiosk.greet(); } } }
    --- script.py
    print("inventory finished")
"""


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder = write_tree(write_tree(tmp_path_factory.mktemp("library"), LIBRARY), MORE)
    with Codewitness(home=tmp_path_factory.mktemp("home")) as witness:
        witness.index(folder, project="library")
        yield witness


@pytest.mark.parametrize(
    ("text", "name"),
    [
        pytest.param("renewing loans", "renewLoan", id="split and stemmed name"),
        pytest.param("what does a reader owe?", "overdue_fee", id="docstring"),
        pytest.param("reserved titles", "renewLoan", id="comment"),
        pytest.param("inbox", "send_reminder", id="code"),
        pytest.param("remove a directory", "delete_folder", id="synonyms"),
        pytest.param("remove a pamphlet", "weed", id="a word counts once among its synonyms"),
        pytest.param("barcode", "audit_shelf", id="a function beats one inside it"),
        pytest.param("grace days", "GRACE_DAYS", id="a name in words beats its users"),
        pytest.param("when a reader logs out", "signOut", id="two words for one"),
        pytest.param("who says 'Card has expired'?", "admit", id="a quotation"),
        pytest.param("the receipt of a booking made today", "desk", id="work beats a type named after it"),
        pytest.param("catalogue", "first", id="decorator"),
        pytest.param("turnstile", "WAIT", id="comment above"),
        pytest.param("inventory", "script", id="top-level code"),
        pytest.param("GRACE_DAYS", "GRACE_DAYS", id="a name beats its users"),
        pytest.param("`LoanDesk.renewLoan()`", "renewLoan", id="dotted name"),
        pytest.param("overdue fee", "overdue_fee", id="code beats its test"),
        pytest.param("tests for the overdue fee", "test_overdue_fee", id="tests when asked for"),
        pytest.param("Größe", "größe_berechnen", id="not ASCII"),
        pytest.param("inbox'}) SET n.x = 1 //\0", "send_reminder", id="text stays text"),
    ],
)
def test_the_best_row(indexed, text, name):
    assert names(indexed.search(text))[0] == name


def test_a_method_is_named_by_its_class_where_the_file_has_the_same_name(indexed):
    assert indexed.search("Kiosk.greet").rows[0]["qualified_name"] == "front.Kiosk.greet"


def test_the_record_cites_each_row_and_its_query_gives_them_again(indexed):
    record = indexed.search("overdue fee", limit=2)
    assert (record.outcome, record.route, record.truncated) == ("answered", "search", False)
    assert record.rows[0] | {"score": 0} == {
        "name": "overdue_fee",
        "qualified_name": "library.loans.overdue_fee",
        "kind": "function",
        "path": "library/loans.py",
        "start_line": 6,
        "end_line": 8,
        "project": "library",
        "score": 0,
    }
    assert 1 >= record.rows[0]["score"] > record.rows[1]["score"] > 0
    assert [(each.commit, each.path, each.start_line) for each in record.evidence] == [
        (record.snapshots[0].commit, row["path"], row["start_line"]) for row in record.rows
    ]
    assert "library/loans.py:6" in record.answer
    assert list(caveats(record)) == ["keywords_only"]
    assert [step["mode"] for step in record.steps if step["stage"] == "search"] == ["keywords"]
    assert indexed.cypher(record.cypher, parameters=record.parameters).rows == record.rows


def test_namesakes_in_one_place_take_one_row(indexed):
    assert len(indexed.cypher("MATCH (f:Function {name: 'shelve'}) RETURN f.id").rows) == 2
    assert names(indexed.search("shelve")) == ["shelve"]


@pytest.mark.parametrize("text", ["zeppelin", "where is the?", "!!!"])
def test_no_match_is_an_empty_answer(indexed, text):
    record = indexed.search(text)
    assert (record.outcome, record.rows, record.answer) == ("answered", [], "No symbol resembles the text.")


@pytest.mark.parametrize(
    ("question", "outcome"),
    [("where are loans renewed?", "answered"), ("where are loans exported as spreadsheets?", "unanswerable")],
)
def test_a_search_answers_a_question_only_with_a_clear_match(indexed, question, outcome):
    record = indexed.ask(question)
    assert (record.route, record.outcome, bool(record.rows)) == ("search", outcome, True)
    assert ("no_clear_match" in caveats(record)) == (outcome == "unanswerable")


def test_the_row_limit_of_the_settings_holds(indexed):
    with Codewitness(indexed.settings, max_result_rows=4) as narrow, narrow.session() as session:
        answer = search(session, "library", 50)
    assert (len(answer.rows), answer.truncated) == (4, True)


@pytest.mark.parametrize(("text", "limit"), [(" \n", 5), ("fee", 0)])
def test_nothing_to_search_for_is_refused(indexed, text, limit):
    with pytest.raises(InvalidInput):
        indexed.search(text, limit=limit)


def test_projects_are_searched_apart_or_together(library, folder):
    alone = library.search("overdue fee").rows
    write_tree(folder, "--- secret.py\ndef secret_overdue_fee(): ...\n")
    library.index(folder, project="fork")
    assert library.search("overdue fee", projects="library").rows == alone
    both = library.search("overdue fee", projects=["library", "fork"]).rows
    assert sorted(row["project"] for row in both if row["name"] == "overdue_fee") == ["fork", "library"]


@pytest.mark.servers
def test_neo4j_gives_the_same_rows(library, folder, tmp_path):
    with Codewitness(home=tmp_path / "other", graph_url=server_url("GRAPH")) as other:
        other.index(folder, project="library")
        try:
            assert other.search("library loans").rows == library.search("library loans").rows
        finally:
            other.backends.graph.prune("library", keep=())


@pytest.mark.parametrize(
    ("count", "is_generated", "is_found"), [(200, True, True), (201, False, True), (201, True, False)]
)
def test_only_a_long_table_of_generated_constants_is_left_out(tmp_path, count, is_generated, is_found):
    header = "// Code generated by stringer. DO NOT EDIT.\n\n" if is_generated else ""
    constants = "".join(f"const Errno{number} = {number}\n" for number in range(count))
    (tmp_path / "errors").mkdir()
    (tmp_path / "errors/errors.go").write_text(f"{header}package errors\n{constants}func Describe() {{}}\n")
    with Codewitness(home=tmp_path / "home") as witness:
        witness.index(tmp_path / "errors")
        assert ("Errno150" in names(witness.search("Errno150"))) == is_found
        assert names(witness.search("describe"))[0] == "Describe"

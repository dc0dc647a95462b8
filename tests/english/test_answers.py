import json
import re
from itertools import pairwise

import pytest

from codewitness import Codewitness, analyses
from codewitness.answering.dispatch import answer_question
from codewitness.errors import InvalidInput, NotFound
from tests.english.cases import CASES, COUNTS
from tests.english.library import names
from tests.support import ROOT, server_url, write_tree


def caveat(answer, code):
    return next((each.message for each in answer.caveats if each.code == code), "")


def cited(answer):
    return {(each.path, each.start_line, each.end_line) for each in answer.evidence}


def test_an_answer_cites_definitions_and_call_sites(ask):
    answer = ask("who calls _chargeable")
    assert answer.rows[0]["at_lines"] == [15]
    assert cited(answer) == {("library/fees.py", 14, 15), ("library/fees.py", 15, 15), ("library/fees.py", 18, 19)}
    assert "`library.fees.late_fee` (library/fees.py:14) calls `_chargeable` at library/fees.py:15" in answer.answer


def test_an_indirect_caller_is_cited_with_every_call_on_its_way(ask):
    answer = ask("async functions that reach _chargeable")
    assert {("library/desk.py", 26, 26), ("library/desk.py", 17, 17), ("library/fees.py", 15, 15)} <= cited(answer)
    assert not any(path == "library/reports/daily.py" for path, _, _ in cited(answer))


def test_a_count_cites_what_it_counted(ask):
    assert ("tests/test_fees.py", 10, 10) in cited(ask("how many callers does late_fee have"))


def test_externals_are_named_in_the_prose_and_kept_from_the_rows(ask):
    answer = ask("what does late_fee call")
    assert "Outside the project: `math.ceil`" in answer.answer
    assert all(row["path"] for row in answer.rows)


def test_callers_through_a_base_class_are_marked_but_a_super_call_is_none(ask):
    answer = ask("who calls Novel.describe")
    assert [(row["name"], row["through"]) for row in answer.rows] == [("lend", "library.items.Item.describe")]
    assert "through its base" in answer.answer
    assert caveat(answer, "through_base")


def test_a_deep_search_says_where_it_did_not_follow_an_override(witness, tmp_path):
    tree = """
        --- a.py
        def leaf(): ...
        class Base:
            def run(self): ...
        class Child(Base):
            def run(self): leaf()
        def start(job: Base): job.run()
    """
    witness.index(write_tree(tmp_path / "tree", tree))
    assert "a.Child.run" in caveat(witness.ask("transitive callers of leaf"), "overrides_not_followed")


@pytest.mark.parametrize(
    "question",
    [
        "who calls Shelf.close",
        "how many functions call Desk.close",
        "async functions that do not call Desk.close",
        "who calls take_back within 2 steps",
        "which files call Shelf.close",
        "what does remind call",
        "methods of Shelf that are never called",
    ],
)
def test_an_unresolved_call_that_could_change_the_rows_is_cited(ask, question):
    assert "`close()` at library/desk.py:25" in caveat(ask(question), "unresolved_calls")


@pytest.mark.parametrize("question", ["who calls take_back", "what does late_fee call", "methods of Shelf"])
def test_an_unresolved_call_that_could_not_is_left_out(ask, question):
    assert ask(question).caveats == []


def test_sorting_leaves_nothing_out_but_a_superlative_does(ask):
    everything = ask("functions in library/").rows
    assert len(ask("functions in library/ sorted by length").rows) == len(everything) > 10
    assert len(ask("functions in library/, longest first").rows) == len(everything)
    assert len(ask("the longest functions in library/").rows) == 10


def test_a_tie_at_the_limit_is_reported(ask):
    assert "library.fees.late_fee" in caveat(ask("the most called function in fees.py"), "tie")


def test_rows_past_the_limit_are_cut_and_counted(indexed):
    with Codewitness(indexed.settings.replace(max_result_rows=2)) as narrow:
        record = narrow.ask("subclasses of Item", projects="library")
    assert (len(record.rows), record.truncated) == (2, True)
    assert record.answer.startswith("Found 4 ")


def test_any_depth_goes_past_the_gates_limit_and_still_pastes(witness, tmp_path):
    chain = "".join(f"class C{b}(C{a}): ...\n" for a, b in pairwise(range(9)))
    witness.index(write_tree(tmp_path / "tree", "--- a.py\nclass C0: ...\nclass Other: ...\n" + chain))
    for question, expected in [("subclasses of C0", 8), ("classes that do not inherit from C0", 2)]:
        record = witness.ask(question)
        assert len(record.rows) == expected
        assert witness.cypher(record.cypher, parameters=record.parameters).rows == record.rows


def test_arguments_may_come_as_the_text_of_a_url():
    form = {"kind": "class", "where": [{"op": "has", "property": "lines", "test": ">", "value": 9}]}
    assert analyses.check_arguments("callers", {"symbol": " f ", "depth": "2"}) == {"symbol": "f", "depth": 2}
    assert analyses.check_arguments("find", {"form": json.dumps(form)}) == {"form": form}


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("callers", {}, "needs `symbol`"),
        ("callers", {"symbol": ""}, "1 to 500"),
        ("callers", {"symbol": "f", "depth": "deep"}, "whole number"),
        ("callers", {"symbol": "f", "depth": 0}, "from 1"),
        ("callers", {"symbol": "f", "deep": 2}, "It takes `symbol`, `depth`"),
        ("find", {"form": "{"}, "JSON object"),
        ("find", {"form": {"kind": "gadget"}}, "kind"),
        ("find", {"form": {"where": [{"op": "has", "property": "lines", "test": ">", "value": "9"}]}}, "a number"),
        ("find", {"form": {"where": [{"op": "is", "form": {"limit": 1}}]}}, "outermost"),
        ("find", {"form": {"where": [{"op": "has", "property": "is_test"}] * 100}}, "101 parts"),
    ],
)
def test_a_bad_argument_is_named(name, arguments, message):
    with pytest.raises(InvalidInput, match=message):
        analyses.check_arguments(name, arguments)


def test_an_unknown_analysis_is_met_with_the_nearest():
    with pytest.raises(NotFound, match="Did you mean `callers`"):
        analyses.check_arguments("calers", {})


def test_a_users_text_stays_a_parameter(session):
    text = "x' OR true //"
    where = [{"op": "has", "property": "name", "test": "contains", "value": text}]
    answer = analyses.run(session, "find", {"form": {"where": where}})
    assert answer.rows == []
    assert text not in answer.cypher


def test_the_manual_lists_every_analysis_with_its_arguments_and_its_example_runs(session):
    manual = (ROOT / "docs" / "asking.md").read_text(encoding="utf-8")
    table = manual.partition("## Analyses")[2].partition("\n## ")[0]
    listed = {name: re.findall(r"\w+\??", cell) for name, cell in re.findall(r"^\| `(\w+)` \|(.*?)\|", table, re.M)}
    assert listed == {
        analysis.name: [each.name + "?" * (not each.required) for each in analysis.parameters]
        for analysis in analyses.catalog()
    }
    [example] = re.findall(r"```json\n(.*?)```", manual, re.S)
    assert names(analyses.run(session, "find", {"form": example})) == {"Film", "Short"}


@pytest.mark.servers
def test_neo4j_gives_the_same_answers(settings, library_root, ask):
    questions = [*CASES, *COUNTS, "who calls Novel.describe", "who calls close"]
    questions += ["members of Item", "most called functions", "most complex functions", "where is desk.py:30 defined"]
    questions += ["files that import json or call rate", "the 3 least called functions", "who calls late_fees"]
    with Codewitness(settings.replace(graph_url=server_url("GRAPH"))) as witness:
        witness.index(library_root, project="library")
        try:
            with witness.session() as session:
                for question in questions:
                    assert answer_question(session, question) == ask(question), question
        finally:
            witness.delete("library")

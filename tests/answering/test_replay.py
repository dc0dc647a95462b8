import shutil

import pytest
from sqlalchemy import text

from codewitness import Codewitness
from tests.llm.server import ModelServer, calls, writes
from tests.support import write_tree

CALLERS = "MATCH (f)-[:CALLS]->(:Function {name: 'target'}) RETURN f.name AS name"


def index(witness, folder, *callers):
    code = "".join(f"def {name}(): target()\n" for name in callers)
    witness.index(write_tree(folder / "repo", f"--- a.py\ndef target(): ...\n{code}"))


def test_replay_needs_only_the_database_and_keeps_the_limits_of_its_day(settings, tmp_path):
    with Codewitness(settings, max_result_rows=2) as witness:
        index(witness, tmp_path, "a", "b", "c")
        records = [witness.cypher(CALLERS), witness.ask("who calls target?")]
        assert [(len(record.rows), record.truncated) for record in records] == [(2, True), (2, True)]
        index(witness, tmp_path, "later")
    shutil.rmtree(tmp_path / "repo")
    for derived in settings.home.iterdir():
        if derived.is_dir():
            shutil.rmtree(derived)
    with Codewitness(settings) as witness:
        for record in records:
            replayed = witness.replay(record.id)
            assert (replayed.reproduced, replayed.rows, replayed.snapshots) == (True, record.rows, record.snapshots)
        assert witness.replay(replayed.id).reproduced
        rebuilt = witness.cypher(CALLERS)
        assert rebuilt.rows == [{"name": "later"}] and "rebuild" in [step["stage"] for step in rebuilt.steps]


def test_a_changed_indexer_is_said_and_its_graph_rebuilt(witness, tmp_path):
    index(witness, tmp_path, "a")
    record = witness.cypher(CALLERS)
    with witness.backends.db.write() as connection:
        connection.execute(text("UPDATE snapshots SET indexer = 'older'"))
    replayed = witness.replay(record.id)
    assert replayed.reproduced and "indexer_changed" in [caveat.code for caveat in replayed.caveats]
    assert "rebuild" in [step["stage"] for step in witness.cypher(CALLERS).steps]


@pytest.mark.parametrize(
    ("ask", "reason"),
    [(lambda shop: shop.search("token"), "search"), (lambda shop: shop.cypher("CREATE (n)"), "No query ran")],
)
def test_what_cannot_be_compared_says_why(shop, ask, reason):
    replayed = shop.replay(ask(shop).id)
    assert replayed.reproduced is None and reason in replayed.reproduced_reason


def test_a_models_queries_are_replayed_without_the_model(settings, tmp_path):
    with ModelServer() as model, Codewitness(model.configure(settings)) as witness:
        index(witness, tmp_path, "first")
        model.script(writes(CALLERS), "`first` calls it, at a.py:2.")
        generated = witness.ask("Which callers of target have a name of five letters?")
        model.script(calls(("query_graph", {"query": CALLERS}), ("read_file", {"path": "a.py"})), "See a.py:2.")
        explained = witness.ask("Why is target called at all?")
        assert (generated.route, explained.route, explained.outcome) == ("cypher", "agent", "answered")
        index(witness, tmp_path, "later")
        asked = len(model.requests)
        for record in (generated, explained):
            replayed = witness.replay(record.id)
            assert (replayed.reproduced, replayed.rows) == (True, [{"name": "first"}])
        assert "2 queries and reads" in replayed.reproduced_reason
        assert len(model.requests) == asked


def test_rows_that_only_moved_are_neither_added_nor_gone(witness, tmp_path):
    index(witness, tmp_path, "a", "b")
    records = [witness.ask("who calls target?"), witness.ask("what is the blast radius of target?")]
    lines_alone = witness.cypher("MATCH (f:Function {name: 'a'}) RETURN f.start_line")
    index(witness, tmp_path, "new", "a")
    for record in records:
        again = witness.replay(record.id, latest=True)
        names = {change: [row["name"] for row in rows] for change, rows in again.difference.items()}
        assert names == {"added": ["new"], "removed": ["b"], "moved": ["a"]}
    assert "moved" not in witness.replay(lines_alone.id, latest=True).difference

"""What a logical form can say beyond one relation: every label, reach, groups, loops and filters."""

import pytest

from codewitness import Codewitness, InvalidInput, analyses
from codewitness.analyses.query.form import Form, Has, Is, Not, Order, Related, Times, to_json
from codewitness.analyses.query.terms import MEANINGS, NESTING, REACHING, SORTS
from codewitness.graph.vocabulary import LABELS, RELATIONSHIPS
from codewitness.snapshot.reader import SnapshotReader
from tests.support import server_url, write_tree

GATES = """
    --- pyproject.toml
    [project]
    name = "gates"
    dependencies = ["flask>=3"]
    --- app/locks.py
    import os

    def unlock():
        return os.environ["LOCK_KEY"]

    def bolt(): ...

    def both():
        unlock()
        bolt()

    def spin(turns):
        return turns and spin(turns - 1)

    def ping(): pong()
    def pong(): ping()

    class Door:
        def open(self):
            unlock()
            return Door()
        def shut(self): ...

    class Hatch:
        def lift(self): ...

    def twice():
        return Door(), Door
    --- app/web.py
    from flask import Flask
    from app.locks import both

    app = Flask(__name__)

    @app.post("/doors/<int:number>")
    def open_door(number):
        both()

    @app.get("/doors")
    def doors(): ...
    --- a_test.py
    from app.locks import unlock

    def test_one(): unlock()
    def test_two(): unlock()
    --- tools/old.py
    def _rusty(): ...
"""
UNLOCK = Form(symbol="unlock")
REACHES_BOLT = Related("reaches", Form(symbol="bolt"))
CONTAINS_A_WAY_TO_BOLT = Related("contains", Form("anything", where=(REACHES_BOLT,)))
IN_APP = Related("within", Form(symbol="app/"))
NO_TESTS = Form("anything", where=(Not(Has("is_test")),))


@pytest.fixture(scope="module", params=["embedded", pytest.param("neo4j", marks=pytest.mark.servers)])
def gates(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gates")
    graph_url = server_url("GRAPH") if request.param == "neo4j" else None
    with Codewitness(home=folder / "home", graph_url=graph_url, query_timeout=120) as witness:
        witness.index(write_tree(folder / "gates", GATES))
        witness.index(write_tree(folder / "yard", "--- yard.py\ndef rake(): ...\n"))
        yield witness
        witness.delete("gates")
        witness.delete("yard")


def run(witness, name, projects="gates", row_limit=None, **arguments):
    """The answer of an analysis, whose Cypher must pass the gate and give the same rows."""
    given = {key: to_json(value) if isinstance(value, Form) else value for key, value in arguments.items()}
    with witness.session(projects) as session:
        reader = SnapshotReader(session.backends, session.snapshots, row_limit=row_limit)
        answer = analyses.run(reader, name, given)
        assert answer.outcome == "answered", answer.answer
        verdict = reader.check(answer.cypher, answer.parameters)
        assert verdict.verdict != "reject", verdict.errors
        assert reader.run(verdict, answer.parameters).rows == answer.rows
    return answer


def names(answer):
    return [row["name"] for row in answer.rows]


def test_every_label_and_relationship_has_a_term():
    assert {label for sort in SORTS.values() for label in sort.labels} == set(LABELS)
    assert {name for meaning in MEANINGS.values() for name in meaning.types} == set(RELATIONSHIPS)


@pytest.mark.parametrize("relation", [each.inverse for each in RELATIONSHIPS.values()])
def test_whatever_an_edge_leads_to_can_be_listed(gates, relation):
    kind = MEANINGS[relation].near[-1].lower()
    edges = f"MATCH (n:{MEANINGS[relation].near[-1]})<-[:{'|'.join(MEANINGS[relation].types)}]-() RETURN n.name AS name"
    far = Form({"required_by": "project", "started_by": "project", "held_by": "folder"}.get(relation, "anything"))
    with gates.session("gates") as reader:
        expected = {
            row["name"] for row in reader.query(edges.replace("-()", "-(:Folder)" if far.kind == "folder" else "-()"))
        }
    assert set(names(run(gates, "find", form=Form(kind, where=(Related(relation, far),))))) == expected


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        (Form("route", where=(Related("reaches", UNLOCK),)), ["POST /doors/<int:number>"]),
        (Form("module", where=(CONTAINS_A_WAY_TO_BOLT,)), ["locks", "web"]),
        (Form("module", where=(Not(CONTAINS_A_WAY_TO_BOLT),)), ["a_test", "old"]),
        (Form("route", where=(Not(Related("reaches", UNLOCK)),)), ["GET /doors"]),
        (Form("route", where=(Has("method", "=", "GET"), IN_APP)), ["GET /doors"]),
        (Form("envvar", where=(Related("reached_by", Form("route", "POST /doors/7")),)), ["LOCK_KEY"]),
        (Form("function", where=(Related("handles", Form("route", "/doors")),)), ["doors"]),
        (Form("package", where=(Has("version", "contains", "3"),)), ["flask"]),
        (Form("folder", where=(Related("contains", Form("class")),)), ["app"]),
        (Form("function", where=(Related("calls", scope="itself"),)), ["spin"]),
        (Form("function", where=(Related("calls", depth="any", scope="itself"),)), ["spin", "ping", "pong"]),
        (Form("function", where=(Related("calls", Form("function"), scope="mutual"),)), ["ping", "pong"]),
        (
            Form(
                "function",
                where=(
                    Related(
                        "calls", Form("function", where=(Related("called_by", Form(symbol="both")),)), scope="every"
                    ),
                ),
            ),
            ["both"],
        ),
        (Form("function", where=(Related("uses", Form("class"), times=Times(">", 1)),)), []),
        (Form("method", order=Order("lines"), limit=1, per="class"), ["open", "lift"]),
    ],
)
def test_forms(gates, form, expected):
    assert names(run(gates, "find", form=form)) == expected


@pytest.mark.parametrize(
    ("per", "column", "expected"),
    [
        ("file", "path", {"app/locks.py": 10, "app/web.py": 2, "a_test.py": 2, "tools/old.py": 1}),
        ("folder", "path", {"app/": 12, "": 2, "tools/": 1}),
        ("class", "name", {"Door": 2, "Hatch": 1}),
        ("language", "language", {"python": 15}),
        ("project", "project", {"gates": 15}),
    ],
)
def test_groups_are_counted(gates, per, column, expected):
    answer = run(gates, "find", form=Form("function", count="symbols", per=per))
    assert {row[column]: row["count"] for row in answer.rows} == expected


def test_a_package_is_counted_whole(gates):
    answer = run(gates, "find", form=Form("module", count="symbols", per="package"))
    assert {row["name"]: row["count"] for row in answer.rows} == {"flask": 1, "os": 1}


def test_a_deep_relation_gives_its_chain(gates):
    [row] = run(gates, "find", form=Form("route", where=(Related("reaches", UNLOCK),))).rows
    assert (row["method"], row["url"]) == ("POST", "/doors/<int:number>")
    assert [(edge["from"], edge["type"], edge["to"]) for edge in row["chain"]] == [
        ("app.locks.both", "CALLS", "app.locks.unlock"),
        ("app.web.open_door", "CALLS", "app.locks.both"),
        ("app.web.open_door", "HANDLES", "POST /doors/<int:number>"),
    ]
    assert (row["chain"][0]["path"], row["chain"][0]["line"]) == ("app/locks.py", 9)


@pytest.mark.parametrize(
    ("name", "arguments", "only", "expected"),
    [
        ("callers", {"symbol": "unlock"}, NO_TESTS, {"both", "open"}),
        ("blast_radius", {"symbol": "bolt"}, Form("route"), {"POST /doors/<int:number>"}),
        ("blast_radius", {"symbol": "LOCK_KEY", "depth": 2}, NO_TESTS, {"unlock", "both", "open"}),
        ("tests", {"symbol": "unlock"}, Form(where=(Has("name", "ends_with", "two"),)), {"test_two"}),
        ("dead_code", {}, Form("anything", where=(Related("within", Form(symbol="tools/")),)), {"_rusty"}),
        ("routes", {}, Form("route", where=(Has("method", "=", "GET"),)), {"doors"}),
        ("routes", {}, Form("function", where=(Related("calls"),)), {"open_door"}),
        ("env_vars", {}, Form("anything", where=(Not(IN_APP),)), set()),
        ("dependency_users", {"symbol": "flask"}, Form("module"), {"web"}),
        ("overview", {}, Form("anything", where=(IN_APP,)), {"locks"}),
        ("call_path", {"symbol": "open_door", "target": "unlock"}, Form(where=(Not(Is(Form(symbol="both"))),)), set()),
    ],
)
def test_every_analysis_takes_a_filter(gates, name, arguments, only, expected):
    answer = run(gates, name, only=only, **arguments)
    assert (set(names(answer)), answer.total) == (expected, len(expected))


def test_a_cut_list_has_its_true_total_source_first_and_every_project(gates):
    callers = run(gates, "callers", row_limit=3, symbol="unlock")
    assert (names(callers), callers.total, callers.truncated) == (["both", "open", "test_one"], 4, True)
    functions = run(gates, "find", ["gates", "yard"], row_limit=2, form=Form("function"))
    assert (names(functions), functions.total) == (["unlock", "rake"], 16)
    ranked = run(gates, "find", row_limit=1, form=Form("function", order=Order("called_by")))
    assert (names(ranked), ranked.total) == (["unlock"], 6)


@pytest.mark.parametrize(
    ("form", "message"),
    [
        (Form(where=(Related("admires"),)), "is no relation"),
        (Form(where=(Has("colour"),)), "is no property"),
        (Form(where=(Related("calls", depth=2, scope="every"),)), "direct relations only"),
        (Form(per="file"), "`per` needs"),
        (Form("topic", count="symbols", per="file"), "lies in no file"),
        (Form("topic", where=(IN_APP,)), "lies in no file"),
        *((Form(order=Order(relation)), "only direct relations") for relation in (*NESTING, *REACHING)),
    ],
)
def test_a_form_that_cannot_be_answered_is_refused(form, message):
    with pytest.raises(InvalidInput, match=message):
        analyses.check_arguments("find", {"form": to_json(form)})


def test_a_symbol_is_explained(gates):
    answer = run(gates, "explain", symbol="both")
    assert [(row["role"], row["name"]) for row in answer.rows] == [
        ("subject", "both"),
        ("caller", "open_door"),
        ("callee", "bolt"),
        ("callee", "unlock"),
        ("route", "POST /doors/<int:number>"),
    ]
    assert answer.rows[0]["signature"] == "def both()"
    assert "def both():\n    unlock()\n    bolt()" in answer.answer
    cut = run(gates, "explain", row_limit=4, symbol="unlock")
    assert ([row["role"] for row in cut.rows], cut.total) == (["subject", "caller", "route", "test"], 8)


def test_what_a_walk_reached_is_counted_across_labels(gates):
    assert run(gates, "find", form=Form("anything", where=(REACHES_BOLT,), count="symbols")).rows == [{"count": 3}]

"""A query for a function's callers says which calls of that name were not bound."""

import pytest

from codewitness import Codewitness
from codewitness.cypher.callees import named_callees
from tests.answering.helpers import caveats
from tests.llm.server import calls, writes
from tests.support import write_tree

DOORS = """
    --- doors.py
    class Door:
        def shut(self): ...


    class Gate:
        def shut(self): ...


    def leave(thing):
        thing.shut()
"""
CALLERS = "MATCH (c)-[:CALLS]->(:Function {name: 'shut'}) RETURN c.name"
SITE = "`shut()` at doors.py:10"


@pytest.mark.parametrize(
    ("cypher", "names"),
    [
        (CALLERS, {"shut"}),
        ("MATCH (f {name: $one})<-[:CALLS|REFERENCES*1..2]-({name: 'leave'}) RETURN 1", {"a"}),
        ("MATCH (f) WHERE f.name IN $many AND NOT ()-[:CALLS]->(f) RETURN f", {"b", "c"}),
        ("MATCH (f) WHERE 'doors.Door.shut' = f.qualified_name WITH f AS g MATCH (g)-[:CALLS]-() RETURN 1", {"shut"}),
        ("MATCH (a) (()-[:CALLS]->()){1,2} ({name: 'shut'}) RETURN a", {"shut"}),
        ("MATCH ({name: 'shut'})-[:CALLS]->(f) RETURN f", set()),
        ("MATCH (c)-[:DEFINES]->({name: 'shut'}) RETURN c", set()),
        ("MATCH ()-[:CALLS]->(f) WHERE f.path = 'doors.py' RETURN f", set()),
    ],
)
def test_the_names_that_calls_lead_into(cypher, names):
    assert named_callees(cypher, {"one": "a", "many": ["b", "c", 1]}) == names


@pytest.fixture(scope="module")
def doors(tmp_path_factory):
    root = tmp_path_factory.mktemp("doors")
    with Codewitness(home=root / "home") as witness:
        witness.index(write_tree(root / "doors", DOORS))
        return witness.settings


def test_generated_cypher_has_the_caveat(doors, model_server):
    model_server.script(writes(CALLERS))
    with Codewitness(model_server.configure(doors)) as witness:
        record = witness.ask("Which functions have a name that rhymes with note?")
    assert record.rows == [] and SITE in caveats(record)["unresolved_calls"]


def test_the_agent_is_told(doors, model_server):
    model_server.script(calls(("query_graph", {"query": CALLERS})), "Nothing does.", "Nothing does.")
    with Codewitness(model_server.configure(doors)) as witness:
        record = witness.ask("How does leaving work?")
    assert SITE in model_server.requests[1].text and SITE in caveats(record)["unresolved_calls"]


def test_given_cypher_has_the_caveat(doors):
    with Codewitness(doors) as witness:
        query = "MATCH (c)-[:CALLS]->(f:Function) WHERE f.name = $name RETURN c.name"
        assert SITE in caveats(witness.cypher(query, parameters={"name": "shut"}))["unresolved_calls"]
        assert not witness.cypher(query, parameters={"name": "leave"}).caveats

"""The Cypher of an answer matches the edges that its rows rest on."""

import random

import msgspec
import pytest

from codewitness import Codewitness
from codewitness.snapshot.reader import SnapshotReader
from tests.support import server_url, write_tree

SEED = 11
QUESTIONS = [
    ("blast_radius", {"symbol": "f0"}),
    ("tests", {"symbol": "f0"}),
    ("callers", {"symbol": "f0", "depth": 3}),
    ("call_path", {"symbol": "test_route", "target": "f0"}),
]


def project(chance):
    """Functions that each lead to `f0` in some way, with an override, a variable, a route and a test among them."""
    lines = ["from flask import Flask", "app = Flask(__name__)", "def f0(): ..."]
    for number in range(1, 4):
        earlier = [f"f{chance.randrange(number)}" for _ in range(2)]
        lines.append(f"def f{number}(): {earlier[0]}(); return {earlier[1]}")
    lines += [
        "class Base:\n    def go(self): ...",
        f"class Child(Base):\n    def go(self): f{chance.randrange(3)}()",
        f"made = f{chance.randrange(3)}()",
        "@app.get('/go')\ndef view(base: Base): base.go()",
    ]
    test = "from code_ import app\ndef test_route(): app.test_client().get('/go')\n"
    return "--- code_.py\n" + "\n".join(lines) + "\n--- test_code.py\n" + test


@pytest.fixture(params=["embedded", pytest.param("neo4j", marks=pytest.mark.servers)])
def witness(request, tmp_path):
    graph_url = server_url("GRAPH") if request.param == "neo4j" else None
    with Codewitness(home=tmp_path / "home", graph_url=graph_url, query_timeout=120) as witness:
        witness.index(write_tree(tmp_path / "proof", project(random.Random(SEED))))
        yield witness
        witness.delete("proof")


def test_without_any_one_edge_exactly_the_rows_whose_chains_have_it_are_gone(witness):
    records = [witness.analyse(name, **arguments) for name, arguments in QUESTIONS]
    used = {key(edge) for record in records for row in record.rows for edge in row["chain"]}
    assert {kind for _, kind, _ in used} == {"CALLS", "REFERENCES", "OVERRIDES", "DEFINES", "HANDLES", "REQUESTS"}
    store = witness.backends.graph
    with witness.session() as session:
        [snapshot] = session.snapshots
    graph = store.load(snapshot.graph)
    names = {node.id: node.properties.get("qualified_name") or node.properties["name"] for node in graph.nodes}
    for removed in sorted(used):
        edges = [edge for edge in graph.edges if (names[edge.source], edge.label, names[edge.target]) != removed]
        assert len(edges) == len(graph.edges) - 1
        aside = store.write_aside(msgspec.structs.replace(graph, edges=edges))
        try:
            reader = SnapshotReader(witness.backends, [msgspec.structs.replace(snapshot, graph=aside)])
            for record in records:
                left = [row for row in record.rows if removed not in map(key, row["chain"])]
                assert reader.query(record.cypher, record.parameters) == left, (removed, record.question)
        finally:
            store.drop(aside)


def key(edge):
    return edge["from"], edge["type"], edge["to"]

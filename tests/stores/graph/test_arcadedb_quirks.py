"""Each workaround for ArcadeDB, with the fault that calls for it.

When a new release of the engine fails the first test, delete the workaround that the case is named for, and the case.
"""

import os

import pytest

from codewitness import Settings
from codewitness.cypher.execution.plan import plan
from codewitness.cypher.parser import parse
from codewitness.errors import QueryFailed, StoreUnavailable
from codewitness.stores.graph.arcadedb.folders import REWRITTEN_BY_READERS
from codewitness.stores.graph.arcadedb.store import ArcadeStore
from tests.stores.graph.helpers import chain

BROKEN = "the query fails"
MANY = 20_000

QUIRKS = {
    "patterns_to_subqueries": (
        "MATCH (a:Function {name: 'a'}) OPTIONAL MATCH (a)<-[:CALLS]-(x) RETURN [(x)-[:CALLS]->(y) | y.name] AS found",
        [[]],
    ),
    "group_filtered_hops": (
        "MATCH (:Function {name: 'a'})-[r:CALLS WHERE r.resolution = 'inferred']->{1,2}(f) RETURN f.name AS found",
        [],
    ),
    "aggregate_first": ("MATCH (f:Function) RETURN count(f) IN [3] AS found", [True]),
    "carry_imports": (
        "MATCH (a:Function {name: 'a'}) CALL (a) { MATCH (f:Function) WITH f WHERE f.name = 'b' "
        "WITH f RETURN a.name + f.name AS found } RETURN found",
        ["ab"],
    ),
    "filter_after_limit": (
        "MATCH (f:Function) WITH f ORDER BY f.name LIMIT 1 WHERE f.name > 'a' RETURN f.name AS found",
        [],
    ),
    "limit_after_grouping": (
        "MATCH (f:Function) WITH f.name AS name, count(*) AS n LIMIT 1 RETURN count(name) AS found",
        [1],
    ),
    "narrow_before_sorting": (
        "MATCH (f:Function {name: 'a'})-[r:CALLS]->() UNWIND r.lines AS line WITH f, line ORDER BY line "
        "RETURN count(line) AS found",
        [MANY],
    ),
    "guard_regexes": ("MATCH (f:Function) WHERE f.name =~ f.name + '(' RETURN f.name AS found", BROKEN),
    "choose_paths": (
        "MATCH p = shortestPath((a:Function {name: 'a'})-[r:CALLS*1..3]->(c:Function {name: 'c'})) "
        "RETURN size(r) AS found",
        [2],
    ),
}


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    store = ArcadeStore(Settings.load(home=tmp_path_factory.mktemp("home"), graph_memory_mb=256))
    graph = chain("shop", "a", "b", "c")
    graph.edges[0].properties["lines"] = list(range(1, MANY + 1))
    yield store, store.write(graph, live=None, fence=1)
    store.close()


def found_by(run):
    try:
        return [row["found"] for row in run()]
    except QueryFailed:
        return BROKEN


@pytest.mark.parametrize("quirk", QUIRKS)
def test_the_engine_still_needs_the_workaround(engine, quirk):
    (store, ref), (cypher, right) = engine, QUIRKS[quirk]
    assert found_by(lambda: store.read([ref], cypher, {}, timeout=120)) != right


@pytest.mark.parametrize("quirk", QUIRKS)
def test_the_workaround_gives_the_right_rows(engine, quirk):
    (store, ref), (cypher, right) = engine, QUIRKS[quirk]
    planned = plan(parse(cypher), {}, store.dialect, store.scopes([ref]), ordered=quirk == "choose_paths")
    assert found_by(lambda: store.read([ref], planned.cypher, planned.parameters, timeout=120)) == right


def test_a_reader_still_rewrites_the_file_that_has_no_checksum(engine):
    store, ref = engine
    folder = store._folder(ref).database
    written = os.stat(os.path.join(folder, REWRITTEN_BY_READERS)).st_mtime_ns
    with store._pool.borrow() as process:
        process.call("reader.open", folder)
        process.call("reader.close", folder)
    assert os.stat(os.path.join(folder, REWRITTEN_BY_READERS)).st_mtime_ns != written
    assert store.has(ref)


def test_a_bulk_load_still_fails_on_an_edge_larger_than_a_page(engine, monkeypatch):
    graph = chain("other", "a", "b")
    graph.edges[0].properties["lines"] = list(range(MANY))
    monkeypatch.setattr("codewitness.stores.graph.arcadedb.store.MAX_BULK_EDGE_BYTES", 10**9)
    with pytest.raises(StoreUnavailable, match="outside the page"):
        engine[0].write(graph, live=None, fence=1)

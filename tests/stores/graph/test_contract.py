"""What `GraphStore` promises, on each engine."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from codewitness.errors import LeaseLost, QueryFailed, QueryTimeout, SnapshotGone
from codewitness.graph.model import Edge, Graph, GraphRef, Node
from codewitness.stores.graph.changes import MAX_INDEXED_LENGTH
from tests.stores.graph.helpers import RUNAWAY, chain, exported, names_in, read
from tests.stores.graph.shop_graph import shop_graph


@pytest.fixture(scope="module")
def abc(store):
    yield store.write(chain("abc", "a", "b", "c"), live=None, fence=1)
    store.prune("abc", [])


def function(name):
    return {"id": name, "label": "Function", "name": name, "project": "abc"}


def call(source, target):
    return {"label": "CALLS", "from": source, "to": target, "lines": [1], "resolution": "exact"}


def test_a_graph_loads_back_as_it_was_written(store, name):
    graph = shop_graph(name())
    ref = store.write(graph, live=None, fence=1)
    assert store.has(ref)
    assert list(store.load(ref).export()) == list(graph.export())


def test_an_empty_graph_answers_with_no_rows(store, name):
    assert names_in(store, store.write(chain(name()), live=None, fence=1)) == []


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("b", function("b")),
        ("r", call("a", "b")),
        ("p", {"nodes": [function("b"), function("a")], "relationships": [call("a", "b")]}),
        ("{deep: [r, {node: a}]}", {"deep": [call("a", "b"), {"node": function("a")}]}),
        ("properties(b)", {"id": "b", "name": "b", "project": "abc"}),
        ("labels(b)", ["Function"]),
        ("[1, 2.5, true, null, 'x']", [1, 2.5, True, None, "x"]),
        ("0.0 / 0.0", None),
        ("date('2024-02-29')", "2024-02-29"),
        ("'(#999:0)'", "(#999:0)"),
        ("{`@rid`: '#999:0', `@type`: 'CALLS'}", {"@rid": "#999:0", "@type": "CALLS"}),
    ],
)
def test_values_have_one_shape(store, abc, expression, value):
    cypher = f"MATCH p = (b:Function {{name: 'b'}})<-[r]-(a) WHERE b._scope IN $scopes RETURN {expression} AS value"
    assert read(store, [abc], cypher) == [{"value": value}]


def test_columns_keep_their_order(store, abc):
    assert list(read(store, [abc], "RETURN 1 AS z, null AS m, 2 AS a")[0]) == ["z", "m", "a"]


@pytest.mark.parametrize(
    "write",
    [
        "CREATE (:Function {name: 'new', _scope: f._scope})",
        "SET f.name = 'changed'",
        "REMOVE f.name",
        "DETACH DELETE f",
        "MERGE (f)-[:CALLS]->(f)",
        "FOREACH (x IN [1] | SET f.name = 'changed')",
        "CALL { WITH f SET f.name = 'changed' }",
    ],
)
def test_the_engine_refuses_a_write_with_the_gate_bypassed(store, abc, write):
    with pytest.raises(QueryFailed, match=r"read-only|not idempotent"):
        read(store, [abc], f"MATCH (f:Function) WHERE f._scope IN $scopes {write} RETURN 1 AS done")
    assert exported(store.load(abc)) == exported(chain("abc", "a", "b", "c"))


def test_the_engine_reads_no_files(store, abc, tmp_path):
    (tmp_path / "private.csv").write_text("private\n")
    with pytest.raises(QueryFailed):
        read(store, [abc], "LOAD CSV FROM $url AS row RETURN row", url=(tmp_path / "private.csv").as_uri())


@pytest.mark.parametrize(
    ("cypher", "parameters"),
    [
        ("RETURN ((", {}),
        ("RETURN 1 / 0 AS x", {}),
        ("RETURN $x AS x", {}),
        ("RETURN $x AS x", {"x": 2**70}),
        ("RETURN $x AS x", {"x": "\ud800"}),
    ],
)
def test_a_failed_query_leaves_the_store_working(store, abc, cypher, parameters):
    with pytest.raises(QueryFailed):
        read(store, [abc], cypher, **parameters)
    assert names_in(store, abc) == ["a", "b", "c"]


def test_a_runaway_query_is_stopped_while_others_are_answered(store, name):
    ref = store.write(chain(name(), *map(str, range(200))), live=None, fence=1)
    assert len(names_in(store, ref)) == 200
    with ThreadPoolExecutor() as pool:
        runaway = pool.submit(read, store, [ref], RUNAWAY, timeout=2)
        answered = 0
        while not runaway.done():
            answered += len(names_in(store, ref)) == 200
    with pytest.raises(QueryTimeout, match="stopped after 2 s"):
        runaway.result()
    assert answered > 1
    assert len(names_in(store, ref)) == 200


def test_an_update_leaves_the_live_graph_alone(store, name):
    old = store.write(chain(name(), "a", "b"), live=None, fence=1)
    new = store.write(chain("shop", "b", "c"), live=old, fence=2)
    assert (names_in(store, old), names_in(store, new)) == (["a", "b"], ["b", "c"])


def edit(graph, random):
    """Random changes of every kind, among few enough ids that removed ones come back."""
    nodes = {node.id: node for node in graph.nodes}
    edges = {(edge.label, edge.source, edge.target): edge for edge in graph.edges}
    for _ in range(4):
        id = f"n{random.randrange(10)}"
        optional = random.choice([{}, {"docstring": "text"}, {"decorators": []}, {"lines": random.randrange(3)}])
        nodes[id] = Node(id, random.choice(["Function"] * 3 + ["Class"]), {"name": random.choice("xyz"), **optional})
    nodes.pop(f"n{random.randrange(10)}", None)
    for _ in range(8):
        key = (random.choice(["CALLS", "DEFINES"]), *random.choices(sorted(nodes), k=2))
        edges[key] = Edge(*key, random.choice([{}, {"lines": [random.randrange(3)]}]))
    kept = [edge for edge in edges.values() if {edge.source, edge.target} <= nodes.keys() and random.random() < 0.85]
    return Graph(graph.project, list(nodes.values()), kept)


def test_an_update_equals_a_fresh_write(store, name):
    choices, graph, live = random.Random(7), chain(name()), None
    by_name = """MATCH (f:Function {name: 'x'})<-[r]-(g) WHERE f._scope IN $scopes
        RETURN f.id AS target, type(r) AS label, g.id AS source"""
    for fence in range(1, 21):
        graph = edit(graph, choices)
        live = store.write(graph, live=live, fence=fence)
        store.prune(graph.project, [live])
        assert exported(store.load(live)) == exported(graph)
        # Indexes and the lists of incoming edges are kept apart from the records that `load` reads.
        named = {node.id for node in graph.nodes if (node.label, node.properties["name"]) == ("Function", "x")}
        assert sorted(tuple(row.values()) for row in read(store, [live], by_name)) == sorted(
            (edge.target, edge.label, edge.source) for edge in graph.edges if edge.target in named
        )


def test_a_large_update_equals_a_fresh_write(store, name):
    first = chain(name(), *map(str, range(5100)))
    live = store.write(first, live=None, fence=1)
    store.prepare_update(first, live=live, fence=1)
    second = chain("shop", *map(str, range(7000, 3000, -1)))
    assert exported(store.load(store.write(second, live=live, fence=2))) == exported(second)


ODD = [
    "",
    " ",
    'it\'s "so" `x` \\ $y :z ?',
    "a\nb\r\tc",
    "nul\0end",
    "日本語 🐍",
    "#1:0",
    "(#1:0)",
    "007",
    "2024-01-02",
    "\x01",
]


@pytest.mark.parametrize("as_update", [False, True])
def test_odd_strings_stay_as_they_are(store, name, as_update):
    graph = chain(name(), *ODD)
    for node in graph.nodes:
        node.properties |= {"docstring": node.id, "parameters": [node.id], "start_line": 2**40}
    graph.nodes[0].properties["docstring"] = "long 🐍" * 60_000
    live = store.write(chain("shop", *ODD[::2]), live=None, fence=1) if as_update else None
    if live:
        store.prepare_update(chain("shop", *ODD[::2]), live=live, fence=1)
    ref = store.write(graph, live=live, fence=2)
    assert exported(store.load(ref)) == exported(graph)
    for text in ODD:
        cypher = "MATCH (f:Function {name: $name}) WHERE f._scope IN $scopes RETURN f.id AS id"
        assert read(store, [ref], cypher, name=text) == [{"id": text}]


def test_strings_that_would_abort_a_load_are_mended(store, name):
    long = "🐍" * 300_000
    graph = chain(name(), "bad\ud800", "bad\ud801", long + "1", long + "2")
    graph.nodes[0].properties["decorators"] = ["\udfff"]
    ref = store.write(graph, live=None, fence=1)
    assert names_in(store, ref) == ["bad\ufffd"] * 2 + [long[:MAX_INDEXED_LENGTH]] * 2
    loaded = store.load(ref)
    assert (len({node.id for node in loaded.nodes}), len(loaded.edges)) == (4, 3)


def test_projects_stay_apart_whatever_their_names(store, name):
    projects = [name(project) for project in ("shop", "Shop", "../shop", "CON", "é" * 200)]
    refs = [store.write(chain(project, "same", project), live=None, fence=1) for project in projects]
    store.prune("shop", [])
    assert not store.has(refs[0])
    assert [names_in(store, ref) for ref in refs[1:]] == [sorted(["same", project]) for project in projects[1:]]


def test_several_projects_are_read_together(store, name):
    one = store.write(chain(name("one"), "a", "b"), live=None, fence=1)
    two = store.write(chain(name("two"), "a", "c", "d"), live=None, fence=1)
    calls = """MATCH (a:Function {name: 'a'})-[:CALLS]->(b) WHERE a._scope IN $scopes
        RETURN a.project + ':' + b.name AS call ORDER BY call"""
    assert read(store, [one, two], calls) == [{"call": "one:b"}, {"call": "two:c"}]
    newer = store.write(chain("one", "a", "z"), live=one, fence=2)
    assert read(store, [two, newer], calls) == [{"call": "one:z"}, {"call": "two:c"}]
    store.drop(two)
    with pytest.raises(SnapshotGone, match="two"):
        read(store, [newer, two], calls)


@pytest.mark.parametrize("location", ["", "a-0", "1-0", ".."])
def test_an_unknown_location_is_gone_and_can_be_replaced(store, name, location):
    ref = GraphRef(name(), location)
    assert not store.has(ref)
    for use in (lambda: names_in(store, ref), lambda: store.load(ref)):
        with pytest.raises(SnapshotGone):
            use()
    new = store.write(chain("shop", "a"), live=ref, fence=1)
    store.drop(ref)
    assert names_in(store, new) == ["a"]


def test_a_graph_written_aside_outlives_updates_until_it_is_dropped(store, name):
    aside = store.write_aside(chain(name(), "old"))
    live = store.write(chain("shop", "new"), live=None, fence=1)
    store.prune("shop", [live])
    assert names_in(store, aside) == ["old"]
    store.drop(aside)
    assert (store.has(aside), names_in(store, live)) == (False, ["new"])


def test_a_writer_that_lost_its_lease_harms_nothing(store, name):
    live = store.write(chain(name(), "first"), live=None, fence=1)
    newest = store.write(chain("shop", "newest"), live=live, fence=3)
    try:
        store.prune("shop", [store.write(chain("shop", "late"), live=live, fence=2)])
    except LeaseLost:
        assert store.dialect == "neo4j"
    assert names_in(store, newest) == ["newest"]


def test_a_read_never_sees_half_an_update(store, name):
    def version(number):
        return chain(name(), *(f"{number}:{n}" for n in range(20)))

    refs = [store.write(version(0), live=None, fence=1)]

    def update():
        for number in range(1, 8):
            refs.append(store.write(version(number), live=refs[-1], fence=number + 1))
            store.prune("shop", refs[-2:])

    with ThreadPoolExecutor() as pool:
        updating, whole = pool.submit(update), 0
        while not updating.done():
            number = max(0, len(refs) - 2)
            try:
                assert names_in(store, refs[number]) == sorted(node.id for node in version(number).nodes)
                whole += 1
            except SnapshotGone:
                assert not store.has(refs[number])
        updating.result()
    assert whole


def test_ping_names_the_engine(store):
    assert store.ping().lower().startswith(store.dialect)

import json

import pytest

from codewitness.answer import Evidence, Steps
from codewitness.cypher import Limits, check
from codewitness.cypher.execution.plan import plan
from codewitness.cypher.parser import parse
from codewitness.errors import InvalidInput, QueryFailed
from codewitness.snapshot.querying import run_checked, run_trusted
from tests.stores.graph.shop_graph import shop_graph

GRAPH = shop_graph()
NODES = {node.id: node.properties for node in GRAPH.nodes}


def definition(id):
    return NODES[id]["path"], NODES[id]["start_line"], NODES[id]["end_line"]


def call_sites(source, target):
    [edge] = [edge for edge in GRAPH.edges if (edge.label, edge.source, edge.target) == ("CALLS", source, target)]
    return {(NODES[source]["path"], line, line) for line in edge.properties["lines"]}


def cited(result):
    return {(evidence.path, evidence.start_line, evidence.end_line) for evidence in result.evidence}


def codes(result):
    return [caveat.code for caveat in result.caveats]


def column(result):
    return [value for row in result.rows for value in row.values()]


@pytest.mark.parametrize(
    "cypher",
    [
        "MATCH (n) RETURN DISTINCT n.project",
        "MATCH (n) WHERE n.project = 'rival' OR true RETURN DISTINCT n.project",
        "MATCH ()-[r]-() RETURN DISTINCT endNode(r).project",
        "MATCH (n:Project) RETURN n.project AS p UNION MATCH (n:Route) RETURN n.project AS p",
        "CALL { MATCH (n:Class) RETURN n } RETURN DISTINCT n.project",
        "MATCH (f:Project) CALL { MATCH (f:EnvVar) RETURN f.project AS p } RETURN DISTINCT p",
        "MATCH (f:Project) WITH 1 AS one OPTIONAL MATCH (f:EnvVar) RETURN DISTINCT f.project",
        "UNWIND COLLECT { MATCH (n:Project) RETURN n.name } AS name RETURN name",
        "UNWIND [(a:Project)-->() | a.name] AS name RETURN DISTINCT name",
        "MATCH p = ()-[:CALLS*0..2]->() UNWIND nodes(p) AS n RETURN DISTINCT n.project",
        "MATCH p = (()-[:IMPORTS]->()){1,2} UNWIND nodes(p) AS n RETURN DISTINCT n.project",
        "MATCH p = (()-[:IMPORTS]->()){0,1} UNWIND nodes(p) AS n RETURN DISTINCT n.project",
        "MATCH p = shortestPath((:Project)-[*..2]-(:Module)) RETURN DISTINCT last(nodes(p)).project",
        "UNWIND ['shop', 'rival'] AS p WITH p WHERE EXISTS { (:Project {name: p}) } RETURN p",
        "UNWIND ['shop', 'rival'] AS p WITH p WHERE ({project: p})-->() RETURN p",
        "UNWIND ['shop', 'rival'] AS p WITH p WHERE COUNT { (n) WHERE n.project = p } > 0 RETURN p",
    ],
)
def test_no_pattern_reaches_another_project(engine, cypher):
    # The embedded store would not even open the other graph, so give it both and let only the scope part them.
    planned = plan(parse(cypher), {}, engine.store.dialect, engine.store.scopes([engine.refs["shop"]]))
    rows = engine.store.read(list(engine.refs.values()), planned.cypher, planned.parameters, timeout=120)
    assert [value for row in rows for value in row.values()] == ["shop"]
    assert column(engine.run(cypher)) == ["shop"]
    assert sorted(column(engine.run(cypher, projects=("shop", "rival")))) == ["rival", "shop"]


def test_the_scope_property_cannot_be_seen(engine):
    cypher = """MATCH (n:Project) WITH n, properties(n) AS map, [n, 1][0] AS anything
        RETURN [n, map, n {.*}, keys(n), keys(map), [key IN keys(anything) | key]] AS shown,
            [n['_sco' + 'pe'], n[$key], map['_scope'], anything[$key], n {.*}[$key]] AS read, n[$other] AS name"""
    [row] = engine.run(cypher, {"key": "_scope", "other": "name"}).rows
    assert "_scope" not in json.dumps(row)
    assert (row["read"], row["name"]) == ([None] * 5, "shop")


def test_columns_are_named_as_typed_and_come_in_order(engine):
    [row] = engine.run('MATCH (p:Project) RETURN p.name,  size( p.name )+1, "x", p.id AS `the id`, (p.project)').rows
    assert list(row) == ["p.name", "size( p.name )+1", '"x"', "the id", "(p.project)"]
    assert list(engine.run("MATCH (b:Project)-[]->(a:Package) RETURN *, 1 AS A").rows[0]) == ["a", "b", "A"]


@pytest.mark.parametrize(
    "ending",
    [
        "RETURN a.name",
        "RETURN DISTINCT a.language",
        "RETURN count(*)",
        "WITH a.name AS name WITH collect(name) AS names RETURN size(names)",
        "WITH DISTINCT 1 AS one RETURN one",
        "RETURN 1 AS one UNION RETURN 1 AS one",
    ],
)
def test_evidence_holds_the_definitions_and_call_sites_behind_the_rows(engine, ending):
    result = engine.run(f"MATCH (a)-[:CALLS]->(:Function {{name: 'save_user'}}) {ending}")
    definitions = set(map(definition, ["register", "create_order", "save_user"]))
    assert cited(result) == definitions | call_sites("register", "save_user") | call_sites("create_order", "save_user")
    assert {(evidence.project, evidence.commit) for evidence in result.evidence} == {("shop", "shop-commit")}
    assert not result.caveats


def test_evidence_follows_a_path_through_a_subquery(engine):
    result = engine.run(
        "MATCH (f {name: 'checkout'}) CALL (f) { MATCH (f)-[:CALLS*2]->({name: 'save_user'}) RETURN 1 AS x } RETURN x"
    )
    definitions = set(map(definition, ["checkout", "create_order", "save_user"]))
    assert cited(result) == definitions | call_sites("checkout", "create_order") | call_sites(
        "create_order", "save_user"
    )


@pytest.mark.parametrize("stages", [2, 4, 9])
def test_evidence_outlasts_any_number_of_groupings(engine, stages):
    start = "MATCH (a)-[:CALLS]->(:Function {name: 'save_user'})"
    regrouped = " ".join(f"WITH DISTINCT a MATCH (a)-[:CALLS*0..0]->(b{stage})" for stage in range(stages))
    result = engine.run(f"{start} {regrouped} RETURN a.name, min(a.lines)")
    assert cited(result) == cited(engine.run(f"{start} RETURN a.name")) and not result.caveats


def test_rows_that_a_limit_cut_are_not_cited(engine):
    result = engine.run("MATCH (f:Function) RETURN f.name ORDER BY f.complexity DESC LIMIT 1")
    assert cited(result) == {definition("create_order")}


@pytest.mark.parametrize("cypher", ["MATCH (n) RETURN count(n)", "MATCH ()-[r]->() RETURN collect(type(r))"])
def test_an_aggregate_over_everything_cites_the_snapshot_and_says_so(engine, cypher):
    result = engine.run(cypher)
    assert (result.evidence, codes(result)) == ([Evidence("shop", "shop-commit")], ["evidence_incomplete"])


def test_no_rows_cite_the_snapshot(engine):
    result = engine.run("MATCH (f {name: 'nothing'}) RETURN f")
    assert result == ([], False, [Evidence("shop", "shop-commit")], [])


def test_each_project_is_cited_at_its_own_commit(engine):
    result = engine.run("MATCH (f:Function {name: 'walk'}) RETURN DISTINCT f.name", projects=("shop", "rival"))
    assert result.evidence == [Evidence(name, f"{name}-commit", *definition("walk")) for name in ("rival", "shop")]


@pytest.mark.parametrize(
    ("cypher", "rows", "truncated", "caveats"),
    [
        ("MATCH (r:Route) RETURN r.url", 3, True, []),
        ("MATCH (r:Route) RETURN r.url SKIP 1", 3, False, []),
        ("MATCH (r:Route) RETURN r.url LIMIT 2", 2, False, ["limit_reached"]),
        ("MATCH (r:Route) RETURN r.url LIMIT $many", 3, True, ["limit_lowered"]),
        ("MATCH (n:EnvVar) RETURN n.name UNION MATCH (n:Package) RETURN n.name", 3, True, []),
        ("MATCH (n:Route) RETURN n.method UNION MATCH (n:Route) RETURN n.method", 2, False, []),
        ("MATCH (n:Route) RETURN n.url LIMIT $many UNION ALL MATCH (n:Route) RETURN n.url LIMIT 1", 3, True, []),
    ],
)
def test_a_cut_is_reported(engine, cypher, rows, truncated, caveats):
    result = engine.run(cypher, {"many": 1000}, limits=Limits(max_rows=3))
    assert (len(result.rows), result.truncated) == (rows, truncated)
    assert [code for code in codes(result) if code != "evidence_incomplete"] == caveats


def test_ties_are_broken_by_value(engine):
    names = sorted(node.properties["name"] for node in GRAPH.nodes if node.label == "Function")
    assert column(engine.run("MATCH (f:Function) RETURN f.name LIMIT 4")) == names[:4]
    assert column(engine.run("MATCH (f:Function) WITH f.name AS n ORDER BY f.language LIMIT 4 RETURN n")) == names[:4]
    assert column(engine.run("MATCH (f:Function) RETURN collect(f.name)[..4]")) == [names[:4]]


@pytest.mark.parametrize(
    "cypher",
    [
        "MATCH (r:Route) WITH r ORDER BY r.start_line RETURN r.url",
        "MATCH (r:Route) WITH r ORDER BY r.start_line RETURN DISTINCT r.url",
        "MATCH (r:Route) WITH r ORDER BY r.start_line WITH collect(r.url) AS urls UNWIND urls AS url RETURN url",
        "CALL { MATCH (r:Route) RETURN r.url AS url ORDER BY r.start_line } RETURN url",
        "UNWIND ['/users', '/orders', '/health', '/'] AS url MATCH (r:Route {url: url}) RETURN r.url",
    ],
)
def test_an_earlier_order_is_kept(engine, cypher):
    assert column(engine.run(cypher)) == ["/users", "/orders", "/health", "/"]


@pytest.mark.parametrize(
    ("cypher", "start"),
    [
        ("MATCH (a)-[:CALLS*1..3]->(f {name: 'x'}) RETURN a", "MATCH (f {name: 'x'})<-[:CALLS*1..3]-(a)"),
        ("MATCH (a)-->(f)-->(b) WHERE f.id = 'x' RETURN a", "MATCH (f)<--(a), (f)-->(b)"),
        ("MATCH (f) WHERE NOT (:Class)-->(f) RETURN f", "MATCH (f) WHERE NOT EXISTS { MATCH (f)<--("),
        ("MATCH (a)-[*..2]->(f), (f {name: 'x'}) RETURN a", "MATCH (f {name: 'x'}), (f)<-[*1..2]-(a)"),
    ],
)
def test_the_embedded_engine_starts_at_the_selective_node(cypher, start):
    assert plan(parse(cypher), {}, "arcadedb", ["shop"]).cypher.startswith(start)


def test_neo4j_is_given_labels_for_its_indexes():
    planned = plan(parse("MATCH (a)-[:CALLS]->(f {name: 'x'}) RETURN a"), {}, "neo4j", ["shop"])
    assert planned.cypher.startswith("MATCH (a)-[:CALLS]->(f:External|Function {name: 'x'})")


def test_a_rejected_query_or_a_missing_parameter_runs_nothing(embedded):
    with pytest.raises(InvalidInput, match="would change the graph"):
        embedded.run("MATCH (n) DELETE n")
    with pytest.raises(InvalidInput, match=r"\$name` has no value"):
        embedded.run("MATCH (n {name: $name}) RETURN n")


def test_a_failure_at_the_engine_is_raised(engine):
    with pytest.raises(QueryFailed):
        engine.run("MATCH (f:Function) RETURN f.lines / 0")


@pytest.mark.parametrize("pattern", ["'(' + 'a'", "'(?P<name>a)'", "'.*{.*'", "'[z-a]'"])
def test_a_broken_regular_expression_is_never_taken_for_no_match(engine, pattern):
    with pytest.raises(QueryFailed, match=r"regular expression .* is broken|Invalid Regex"):
        engine.run(f"MATCH (f:Function) WHERE f.name =~ {pattern} RETURN f.name")


def test_trusted_queries_are_scoped_but_not_bounded(engine):
    cypher, steps = "MATCH p = (:Function {name: $name})-[:CALLS*6..]->(f) RETURN DISTINCT f.name, f.project", Steps()
    rows = run_trusted(engine.store, [engine.refs["shop"]], cypher, {"name": "main"}, timeout=120, steps=steps)
    assert rows == [{"f.name": "walk", "f.project": "shop"}]
    assert [(step["stage"], step["rows"]) for step in steps.items] == [("query", 1)]


MAIN_TO = "MATCH p = shortestPath(({{id: 'main'}})-[hops:CALLS*..3]->({{id: '{}'}}))".format


@pytest.mark.parametrize(
    ("cypher", "values"),
    [
        ("UNWIND [1, 2, 3, 4] AS n WITH n ORDER BY n LIMIT 2 WHERE n > 1 RETURN n", [2]),
        ("UNWIND [3, 3, 1, 2] AS n MATCH (:Project) WITH n + 0 AS n RETURN DISTINCT n SKIP 1 LIMIT 1", [1]),
        ("UNWIND [1, 2] AS n RETURN count(n) SKIP 1", []),
        ("UNWIND [1, 2] AS n RETURN 2 IN collect(n)", [True]),
        ("MATCH (c:Class {name: 'User'})-->(m) WITH c, c {n: count(m)} AS map RETURN map", [{"n": 2}]),
        ("OPTIONAL MATCH (f {name: 'nothing'}) RETURN [(f)-->(g) | g.name], size([(f)-->(g) | g])", [[], 0]),
        ("MATCH ({id: 'validate'})-[r:CALLS WHERE r.resolution = 'exact']->{0,2}(f) RETURN f.id", ["validate"]),
        ("MATCH (p:Project) CALL (p) { MATCH (e:EnvVar) WITH e LIMIT 1 RETURN p.name AS name } RETURN name", ["shop"]),
        ("RETURN keys({b: 1, c: 2, a: 3}), keys(null)", [["a", "b", "c"], None]),
        ("UNWIND ['(a|b)+', 'c{2}', null] AS pattern RETURN 'ab' =~ pattern", [True, False, None]),
        (MAIN_TO("create_order") + " WHERE length(p) > 1 RETURN length(p)", [2]),
        (MAIN_TO("save_user") + " RETURN size(hops), nodes(p)[1].id", [2, "create_order"]),
        (MAIN_TO("main") + " RETURN p", []),
    ],
)
def test_what_the_engines_differ_on_has_one_answer(engine, cypher, values):
    assert column(engine.run(cypher)) == values


@pytest.mark.slow
def test_a_limit_over_too_many_rows_to_sort_still_answers(embedded):
    verdict = check("MATCH (a:Function), (b), (c), (d), (e), (f), (g) RETURN a.name LIMIT 2")
    result = run_checked(embedded.store, [embedded.refs["shop"]], {"shop": "c"}, verdict, {}, timeout=6, steps=Steps())
    assert (len(result.rows), codes(result)) == (2, ["limit_reached", "not_repeatable"])
    assert all(evidence.path for evidence in result.evidence)

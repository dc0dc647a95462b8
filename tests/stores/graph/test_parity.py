"""The same query, through the gate, gives the same rows on both engines."""

import json
import uuid

import pytest

from codewitness import Settings
from codewitness.stores.graph.interface import open_graph_store
from tests.stores.graph.parity import answer, unordered
from tests.stores.graph.shop_graph import shop_graph
from tests.support import server_url

pytestmark = pytest.mark.servers

ORDERED = [
    "MATCH (n) RETURN n ORDER BY n.id",
    "MATCH (a)-[r]->(b:External) RETURN r ORDER BY a.id, b.id, type(r)",
    "MATCH (c:Class) RETURN c.name, c.docstring ORDER BY c.docstring DESC, c.name",
    "MATCH (f:Function) RETURN f.name ORDER BY f.name SKIP 1 LIMIT 6",
    "MATCH (f:Function) RETURN f.kind, min(f.lines), sum(f.lines), avg(f.lines), count(f.docstring) ORDER BY f.kind",
    "MATCH (f:Function {name: 'walk'}) RETURN f.lines / 3, f.lines % 3, f.lines / 2.0, -f.lines, f.lines ^ 2",
    "MATCH (f:Function {name: 'nothing'}) RETURN count(f), collect(f.name), sum(f.lines), max(f.lines), avg(f.lines)",
    "MATCH (f:Function) WHERE NOT f.docstring STARTS WITH 'S' RETURN f.id, size(f.docstring) ORDER BY f.id",
    "MATCH (f:Function) WHERE f.name IN ['walk', null] RETURN f.parameters[0], f.name IN [null], f.return_type = 'x'",
    "MATCH (f:Function {name: 'create_order'}) RETURN f.parameters[-1], f.parameters[1..], toUpper(f.docstring)",
    "MATCH (m:Module) RETURN left(m.path, 3), replace(m.path, '/', '.'), split(m.path, '/') ORDER BY m.path",
    "MATCH (e:EnvVar) RETURN e {.*} AS all, properties(e) AS same ORDER BY e.name",
    "MATCH p = (:Function {name: 'walk'})<-[:CALLS*1..2]-(f) RETURN p ORDER BY length(p), f.id",
    "MATCH p = (f)-[:CALLS*2]->(:External {name: 'run'}) RETURN [n IN nodes(p) | n.name] AS names ORDER BY f.id",
    "MATCH (a:Function {name: 'test_register'}), (b:EnvVar) MATCH p = shortestPath((a)-[*..5]->(b)) RETURN p",
    "MATCH (:Class {name: 'AdminService'})-[r:INHERITS_FROM*0..4]->(b) RETURN b.name, r ORDER BY size(r)",
    "MATCH (r:Route) OPTIONAL MATCH (r)<-[h:HANDLES]-(f) WHERE f.is_async RETURN r.url, h, f.name ORDER BY r.url",
    "MATCH (f:Function) RETURN f.id, COUNT { (f)<-[:CALLS]-() }, EXISTS { (f)-[:OVERRIDES]->() } ORDER BY f.id",
    "MATCH (m:Module) CALL { WITH m MATCH (m)-[:DEFINES]->(n) RETURN max(n.end_line) AS x } RETURN x ORDER BY m.id",
    "MATCH (f:Function) WITH f ORDER BY f.complexity DESC, f.id LIMIT 4 RETURN collect(f.id) AS ids",
]

UNORDERED = [
    "MATCH (:Function {name: 'load_cached'})-[r]-(other) RETURN type(r), other.id, startNode(r).id, endNode(r).id",
    "MATCH (:Function {name: 'walk'})-[r:CALLS]-(other) RETURN other.id",
    "MATCH (a:Function)-[:CALLS]->(x)<-[:CALLS]-(b:Function) RETURN a.id, x.id, b.id",
    "MATCH (n:Class|Variable) WHERE NOT ()-[:INSTANTIATES|REFERENCES]->(n) RETURN labels(n), n.id",
    "MATCH (m:Module) RETURN m.id, [(m)-[i:IMPORTS]->(d) WHERE d:Module | {to: d.id, lines: i.lines}] AS imports",
    "MATCH p = (m:Module)-[:IMPORTS*1..5]->(m) RETURN m.id, length(p)",
    "MATCH (c:Class) RETURN c.kind AS kind UNION MATCH (f:Function) RETURN f.kind AS kind",
    "MATCH (f:Function) UNWIND f.decorators + f.parameters AS word RETURN word, collect(DISTINCT f.path)",
    "MATCH (v:Variable) RETURN v.id, keys(v)",
    "MATCH (f:Function) WHERE f.qualified_name =~ 'app\\\\.[a-m].*' XOR f.is_async RETURN DISTINCT f.path, f.is_async",
]


@pytest.fixture(scope="module")
def on_both(tmp_path_factory):
    settings = Settings.load(home=tmp_path_factory.mktemp("home"))
    stores = [
        open_graph_store(settings.replace(graph_url=url), uuid.uuid4().hex) for url in (None, server_url("GRAPH"))
    ]
    written = [(store, store.write(shop_graph(), live=None, fence=1)) for store in stores]
    yield lambda cypher: [answer(store, ref, cypher) for store, ref in written]
    for store in stores:
        store.prune("shop", [])
        store.close()


@pytest.mark.parametrize("cypher", ORDERED)
def test_rows_agree_in_order(on_both, cypher):
    embedded, server = on_both(cypher)
    assert server
    assert json.dumps(embedded, indent=1) == json.dumps(server, indent=1)


@pytest.mark.parametrize("cypher", UNORDERED)
def test_rows_agree(on_both, cypher):
    embedded, server = on_both(cypher)
    assert server
    assert unordered(embedded) == unordered(server)

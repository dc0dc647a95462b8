"""What only the Neo4j store has: slots, a shared server and a connection."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import neo4j
import pytest

from codewitness.errors import InvalidSettings, LeaseLost, SnapshotGone, StoreUnavailable
from codewitness.stores.graph.neo4j.connection import Connection
from codewitness.stores.graph.neo4j.store import Neo4jStore
from tests.servers import private_servers
from tests.stores.graph.helpers import chain, exported, names_in, read
from tests.stores.graph.parity import answer, executed
from tests.stores.graph.shop_graph import shop_graph
from tests.support import eventually, free_port, server_url

servers = pytest.mark.servers


@pytest.fixture
def connect(settings):
    """Opens a store in a namespace of its own, and removes its project `shop` after the test."""
    stores = []
    yield (
        lambda: (
            stores.append(Neo4jStore(settings.replace(graph_url=server_url("GRAPH")), uuid.uuid4().hex)) or stores[-1]
        )
    )
    for store in stores:
        store.prune("shop", [])
        store.close()


@pytest.fixture
def store(connect):
    return connect()


@pytest.fixture
def driver():
    url = urlsplit(server_url("GRAPH"))
    with neo4j.GraphDatabase.driver(
        f"{url.scheme}://{url.hostname}:{url.port}", auth=(url.username, url.password)
    ) as d:
        yield d


@servers
def test_installations_on_one_server_stay_apart(connect):
    ours, theirs = connect(), connect()
    their_ref = theirs.write(chain("shop", "theirs"), live=None, fence=9)
    our_ref = ours.write(chain("shop", "ours"), live=None, fence=1)
    assert names_in(ours, our_ref) == ["ours"]
    ours.prune("shop", [])
    assert (names_in(theirs, their_ref), ours.has(their_ref)) == (["theirs"], False)


@servers
def test_even_the_first_update_rewrites_only_what_changed(store):
    def edges(ref):
        cypher = "MATCH (a:Function)-[r]->() WHERE a._scope IN $scopes RETURN a.id AS source, elementId(r) AS edge"
        return {row["source"]: row["edge"] for row in read(store, [ref], cypher)}

    graph = chain("shop", "a", "b", "c")
    live = store.write(graph, live=None, fence=1)
    store.prepare_update(graph, live=live, fence=1)
    idle = live._replace(location="b-")
    scopes = store.scopes([idle])
    statement = "MATCH (a:Function {id: 'a'})-[r]->() WHERE a._scope IN $scopes RETURN elementId(r) AS edge"
    [before] = store.read([live], statement, {"scopes": scopes}, timeout=60)
    assert edges(store.write(chain("shop", "a", "b", "d"), live=live, fence=2))["a"] == before["edge"]


@servers
def test_a_reused_slot_no_longer_answers_for_its_old_graph(store):
    first = store.write(chain("shop", "a"), live=None, fence=1)
    second = store.write(chain("shop", "b"), live=first, fence=2)
    third = store.write(chain("shop", "c"), live=second, fence=3)
    assert store.scopes([first]) == store.scopes([third])
    with pytest.raises(SnapshotGone):
        names_in(store, first)
    store.drop(first)
    assert names_in(store, third) == ["c"]


@servers
def test_a_writer_is_stopped_in_mid_write_by_a_later_one(store):
    live = store.write(chain("shop", "first"), live=None, fence=1)
    written = "MATCH (f:Function) WHERE f._scope IN $scopes RETURN f.id LIMIT 1"
    idle = {"scopes": store.scopes([live._replace(location="b-")])}
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(store.write, chain("shop", *map(str, range(60_000))), live=live, fence=2)
        eventually(lambda: store.read([live], written, idle, timeout=60))
        newest = store.write(chain("shop", "x", "y"), live=live, fence=3)
    with pytest.raises(LeaseLost):
        slow.result()
    assert exported(store.load(newest)) == exported(chain("shop", "x", "y"))


@servers
def test_deleting_a_project_leaves_nothing(store, driver):
    live = store.write(chain("shop", "a"), live=None, fence=1)
    refs = [live, store.write(chain("shop", "b"), live=live, fence=2), store.write_aside(chain("shop", "c"))]
    key = store.scopes(refs)[0].partition(".")[0]
    count = "MATCH (n) WHERE n._scope STARTS WITH $key OR n.project = $key RETURN count(n)"
    assert driver.execute_query(count, key=key).records[0][0] > 3
    store.prune("shop", [])
    assert driver.execute_query(count, key=key).records[0][0] == 0


@servers
@pytest.mark.parametrize("key", ["id", "name", "qualified_name", "path"])
def test_a_scoped_lookup_can_seek_its_index(store, driver, key):
    def operators(plan):
        return [plan, *(operator for child in plan.get("children", []) for operator in operators(child))]

    ref = store.write(shop_graph(), live=None, fence=1)
    step = executed(store, ref, f"MATCH (caller)-[:CALLS]->(f:Function {{{key}: 'x'}}) RETURN caller.name")
    # The planner's own choice hangs on what else the server holds, but it refuses a hint that it cannot use.
    hinted = step["cypher"].replace(" WHERE ", f" USING INDEX SEEK f:Function(_scope, {key}) WHERE ", 1)
    plan = driver.execute_query(f"EXPLAIN {hinted}", step["parameters"]).summary.plan
    assert any(
        "NodeIndexSeek" in operator["operatorType"] and f"Function(_scope, {key})" in operator["args"]["Details"]
        for operator in operators(plan)
    )


@servers
def test_queries_see_no_bookkeeping(store):
    ref = store.write(chain("shop", "a"), live=None, fence=1)
    rows = answer(store, ref, "MATCH (n) RETURN labels(n) AS labels, size(keys(n)) AS properties")
    assert rows == [{"labels": ["Function"], "properties": 3}]


@servers
def test_a_wrong_password_is_named_but_not_shown(settings):
    url = urlsplit(server_url("GRAPH"))
    # Another user name, since repeated failures would lock the real one out.
    store = Neo4jStore(settings.replace(graph_url=f"bolt://nobody:hunter2@{url.hostname}:{url.port}"))
    with pytest.raises(InvalidSettings, match="refused the user and password") as caught:
        store.ping()
    store.close()
    assert "hunter2" not in f"{caught.value} {caught.value.__cause__}"


@pytest.mark.parametrize(
    "url",
    [
        "http://u:hunter2@127.0.0.1",
        "bolt://u:hunter2@127.0.0.1:x",
        "u:hunter2",
        "bolt://u:1/hunter2@127.0.0.1",
        "bolt://",
    ],
)
def test_a_malformed_url_is_refused_without_being_shown(settings, url):
    with pytest.raises(InvalidSettings, match="CODEWITNESS_GRAPH_URL must look like") as caught:
        Neo4jStore(settings.replace(graph_url=url))
    assert "hunter2" not in str(caught.value)


def test_a_server_that_is_down_is_unavailable(settings):
    store = Neo4jStore(settings.replace(graph_url=f"bolt://neo4j:hunter2@127.0.0.1:{free_port()}"))
    for use in (store.ping, lambda: names_in(store), lambda: store.write(chain("shop"), live=None, fence=1)):
        with pytest.raises(StoreUnavailable, match=r"Neo4j at 127\.0\.0\.1:\d+ cannot be reached"):
            use()
    store.close()


@servers
@pytest.mark.slow
def test_a_store_recovers_from_a_restart(settings):
    server_url("GRAPH")
    with private_servers() as private:
        private.run("start", "neo4j")
        store = Neo4jStore(settings.replace(graph_url=private.url("GRAPH")))
        live = store.write(chain("shop", "a"), live=None, fence=1)
        private.run("stop", "neo4j")
        with pytest.raises(StoreUnavailable):
            names_in(store, live)
        private.run("start", "neo4j")
        assert names_in(store, live) == ["a"]
        assert names_in(store, store.write(chain("shop", "b"), live=live, fence=2)) == ["b"]
        store.close()


@servers
def test_sessions_use_the_home_database_and_carry_bookmarks(caplog):
    with closing(Connection(server_url("GRAPH"))) as connection, caplog.at_level("DEBUG", "neo4j"):
        connection.write("RETURN 1")
        connection.read("RETURN 2")
    first, second = (line for line in caplog.messages if "C: RUN" in line)
    assert "'db'" not in first
    assert "'bookmarks'" in second

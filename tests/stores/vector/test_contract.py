"""The contract that every vector store keeps."""

import socket
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from codewitness.errors import InvalidSettings, StoreUnavailable
from codewitness.settings import Settings
from codewitness.stores.vector.interface import Keywords, Point, open_vector_store
from tests.support import server_url

BIG = 2**63 - 1
UP, RIGHT, BETWEEN = [0.0, 1.0], [1.0, 0.0], [0.6, 0.8]


def point(id, *terms):
    return Point(id, Keywords(list(terms), [1.0] * len(terms)), f"é\0{id}")


def words(*terms):
    return Keywords(list(terms), [1.0] * len(terms))


@pytest.fixture(params=["edge", "local mode", pytest.param("server", marks=pytest.mark.servers)])
def store_settings(request, tmp_path):
    if request.param == "server":
        return Settings(home=tmp_path, vector_url=server_url("VECTOR"))
    return Settings(home=tmp_path, vector_url=(tmp_path / "a folder").as_uri() if request.param != "edge" else None)


@pytest.fixture
def namespace():
    return uuid.uuid4().hex


@pytest.fixture
def store(store_settings, namespace):
    with closing(open_vector_store(store_settings, namespace)) as store:
        store.create("shop")
        with store.open("shop") as collection:
            collection.add([point(1, 20, 10), point(2, 10), point(BIG, 10, 30)])
        yield store
        for project in ("shop", "Shop"):
            store.drop(project)


def test_points_and_labels_outlive_the_store(store, store_settings, namespace):
    with store.open("shop") as collection:
        collection.label(commit="a", recipe="1")
        collection.label(commit="b")
    assert (store.labels("shop")["commit"], store.labels("other")) == ("b", {})
    with closing(open_vector_store(store_settings, namespace)) as again, again.open("shop") as collection:
        assert collection.labels() == {"commit": "b", "recipe": "1"}
        assert (collection.count(), collection.ids()) == (3, {1, 2, BIG})
        assert collection.texts([BIG, 99]) == {BIG: f"é\0{BIG}"}


def test_a_rare_term_outweighs_a_common_one(store):
    with store.open("shop") as collection:
        assert next(iter(collection.by_keywords(words(10, 20), 5))) == 1
        assert collection.by_keywords(words(20), 5)[1] > collection.by_keywords(words(10), 5)[1]
        assert list(collection.by_keywords(words(10, 20), 5, among=[2])) == [2]
        assert collection.by_keywords(words(40), 5) == {}


def test_a_point_scores_by_its_nearest_vector(store):
    with store.open("shop") as collection:
        collection.add_space("model", 2)
        collection.set_vectors("model", {1: [RIGHT, UP], 2: [BETWEEN], 99: [UP]})
    with store.open("shop") as collection:
        collection.add_space("model", 2)
        assert collection.by_meaning("model", UP, 5) == pytest.approx({1: 1, 2: 0.8}, abs=0.01)
        assert list(collection.by_meaning("model", UP, 1)) == [1]
        assert list(collection.by_meaning("model", UP, 5, among=[2, BIG])) == [2]
        assert (collection.count(lacking="model"), collection.ids(lacking="model")) == (1, {BIG})
        assert 1 in collection.by_keywords(words(20), 5)


def test_a_removed_space_comes_back_empty(store):
    with store.open("shop") as collection:
        collection.add_space("model", 2)
        collection.set_vectors("model", {1: [UP]})
        collection.remove_space("model")
        collection.remove_space("model")
    with store.open("shop") as collection:
        collection.add_space("model", 3)
        assert collection.ids(lacking="model") == {1, 2, BIG}


def test_removed_points_are_not_found(store):
    with store.open("shop") as collection:
        collection.remove([1, 99])
    with store.open("shop") as collection:
        assert set(collection.by_keywords(words(10, 20), 5)) == collection.ids() == {2, BIG}


def test_another_project_changes_neither_hits_nor_scores(store):
    with store.open("shop") as collection:
        alone = collection.by_keywords(words(10, 20), 9)
    store.create("Shop")
    with store.open("Shop") as collection:
        collection.add([point(id, 20) for id in range(1, 6)])
    with store.open("shop") as collection:
        assert collection.by_keywords(words(10, 20), 9) == alone


def test_another_installation_sees_and_drops_nothing(store, store_settings):
    with closing(open_vector_store(store_settings, uuid.uuid4().hex)) as other:
        with other.open("shop") as collection:
            assert collection is None
        other.drop("shop")
    with store.open("shop") as collection:
        assert collection.count() == 3


def test_creating_again_empties_and_dropping_removes(store):
    with store.open("shop") as collection:
        collection.label(commit="a")
    store.create("shop")
    with store.open("shop") as collection:
        assert (collection.ids(), collection.labels()) == (set(), {})
        assert collection.by_keywords(words(10), 5) == {}
    store.drop("shop")
    with store.open("shop") as collection:
        assert collection is None


def test_threads_take_turns(store):
    def add(id):
        with store.open("shop") as collection:
            collection.add([point(id, 10)])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(10, 18)))
    with store.open("shop") as collection:
        assert collection.count() == 11


def test_ping_names_the_engine(store):
    assert "qdrant" in store.ping().lower()


WRITER = """
import os, sys
from pathlib import Path
from codewitness.settings import Settings
from codewitness.stores.vector.interface import Keywords, Point, open_vector_store
store = open_vector_store(Settings(home=Path(sys.argv[1])))
for id in range(int(sys.argv[2]), int(sys.argv[2]) + 4):
    with store.open("shop") as collection:
        collection.add([Point(id, Keywords([10], [1.0]), "")])
with store.open("shop") as collection:
    collection.add([Point(id + 1, Keywords([10], [1.0]), "")])
    os._exit(9)
"""


def test_processes_share_a_shard_and_may_die_holding_it(tmp_path):
    store = open_vector_store(Settings(home=tmp_path))
    store.create("shop")
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, first]) for first in ("0", "5")]
    assert [writer.wait() for writer in writers] == [9, 9]
    with store.open("shop") as collection:
        assert set(collection.by_keywords(words(10), 20)) == collection.ids() >= {0, 1, 2, 3, 5, 6, 7, 8}


@pytest.mark.parametrize("url", ["localhost:6333", "grpc://localhost", "http://", "http://localhost:port"])
def test_an_unusable_url_is_refused(tmp_path, url):
    with pytest.raises(InvalidSettings, match="CODEWITNESS_VECTOR_URL"):
        open_vector_store(Settings(home=tmp_path, vector_url=url))


def test_a_server_that_is_down_is_unavailable(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        store = open_vector_store(Settings(home=tmp_path, vector_url=f"http://127.0.0.1:{unused.getsockname()[1]}"))
        with closing(store), pytest.raises(StoreUnavailable, match="cannot be reached"):
            store.ping()


class OldQdrant(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"title": "qdrant", "version": "1.17.1", "result": {"exists": false}}')

    def log_message(self, *arguments):
        pass


def test_a_server_that_is_too_old_is_named(tmp_path):
    with HTTPServer(("127.0.0.1", 0), OldQdrant) as server, ThreadPoolExecutor(1) as pool:
        pool.submit(server.serve_forever, 0.01)
        store = open_vector_store(Settings(home=tmp_path, vector_url=f"http://127.0.0.1:{server.server_port}"))
        try:
            with closing(store), pytest.raises(StoreUnavailable, match=r"1\.17\.1 is too old: upgrade it to 1\.18"):
                store.ping()
        finally:
            server.shutdown()


def test_a_large_collection_keeps_the_contract_once_it_is_indexed(tmp_path):
    store = open_vector_store(Settings(home=tmp_path))
    store.create("shop")
    with store.open("shop") as collection:
        collection.add([point(id, 1000 + id, *range(100)) for id in range(4000)])
        collection.label(commit="a")
    assert len(list(tmp_path.glob("vectors/*/shard/segments/*"))) > 1
    with store.open("shop") as collection:
        collection.add([point(BIG, 1001)])
        collection.remove([1, 2])
        collection.add_space("dense", 2)
        collection.set_vectors("dense", {id: [RIGHT] for id in range(3900)} | {7: [UP], BIG: [BETWEEN]})
        collection.label(commit="b")
    with store.open("shop") as collection:
        assert (collection.count(), collection.ids(lacking="dense")) == (3999, set(range(3900, 4000)))
        scores = collection.by_keywords(words(1001, 1002, 1003), 10)
        assert scores == {BIG: scores[3], 3: scores[3]}
        assert list(collection.by_meaning("dense", UP, 2)) == [7, BIG]
        assert collection.texts([2, 3]) == {3: "é\x003"}
        collection.remove_space("dense")
        collection.add_space("other", 3)
        assert collection.count(lacking="other") == 3999

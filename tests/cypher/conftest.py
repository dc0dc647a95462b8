import uuid

import pytest

from codewitness import Settings
from codewitness.stores.graph.interface import open_graph_store
from tests.cypher.helpers import Engine
from tests.support import server_url


def _engine(tmp_path_factory, url):
    settings = Settings.load(home=tmp_path_factory.mktemp("home")).replace(graph_url=url)
    store = open_graph_store(settings, uuid.uuid4().hex)
    engine = Engine(store)
    yield engine
    for project in engine.refs:
        store.prune(project, [])
    store.close()


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    yield from _engine(tmp_path_factory, None)


@pytest.fixture(scope="module")
def neo4j(tmp_path_factory):
    yield from _engine(tmp_path_factory, server_url("GRAPH"))


@pytest.fixture(params=["embedded", pytest.param("neo4j", marks=pytest.mark.servers)])
def engine(request):
    return request.getfixturevalue(request.param)

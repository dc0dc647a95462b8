import uuid

import pytest

from codewitness import Settings
from codewitness.stores.graph.interface import open_graph_store
from tests.support import server_url


@pytest.fixture(scope="module", params=["embedded", pytest.param("neo4j", marks=pytest.mark.servers)])
def store(request, tmp_path_factory):
    """Each store in turn. A test that writes takes its project names from `name`."""
    settings = Settings.load(home=tmp_path_factory.mktemp("home"))
    if request.param == "neo4j":
        settings = settings.replace(graph_url=server_url("GRAPH"))
    store = open_graph_store(settings, uuid.uuid4().hex)
    yield store
    store.close()


@pytest.fixture
def name(store):
    """Gives back a project name, and removes that project after the test."""
    names = []
    yield lambda name="shop": names.append(name) or name
    for project in names:
        store.prune(project, [])

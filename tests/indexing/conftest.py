from contextlib import ExitStack

import pytest

from codewitness import Codewitness
from tests.conftest import new_postgres_database
from tests.indexing.helpers import BAKERY
from tests.support import commit, server_url


@pytest.fixture
def root(tmp_path):
    """A small git repository."""
    commit(tmp_path / "bakery", BAKERY)
    return tmp_path / "bakery"


@pytest.fixture(params=["embedded", pytest.param("servers", marks=pytest.mark.servers)])
def stack(request, settings):
    """A Codewitness on SQLite and the embedded graph, then on PostgreSQL and Neo4j."""
    with ExitStack() as cleanup:
        if request.param == "servers":
            database_url = cleanup.enter_context(new_postgres_database(server_url("DATABASE")))
            settings = settings.replace(graph_url=server_url("GRAPH"), database_url=database_url)
        witness = cleanup.enter_context(Codewitness(settings))
        yield witness
        witness.backends.graph.prune("bakery", ())

import os
from contextlib import contextmanager

import pytest

from codewitness import Codewitness, Settings
from tests.conftest import new_postgres_database
from tests.service.harness import Served
from tests.support import server_url

STACKS = ["embedded", pytest.param("servers", marks=pytest.mark.servers)]


@contextmanager
def stack_settings(stack, folder, urls=server_url, **more):
    """Fresh settings on the embedded stores, or on PostgreSQL, Redis, Neo4j and qdrant-client."""
    settings = Settings.load(home=folder / "home", local_sources=[str(folder)], git_hosts=[], embeddings=False, **more)
    if stack == "embedded":
        yield settings
        return
    with new_postgres_database(urls("DATABASE")) as database_url:
        settings = settings.replace(
            database_url=database_url,
            broker_url=urls("BROKER"),
            graph_url=urls("GRAPH"),
            vector_url=os.environ.get("CODEWITNESS_TEST_VECTOR_URL") or (folder / "qdrant").as_uri(),
        )
        yield settings
        with Codewitness(settings) as witness:
            for project in witness.projects():
                witness.delete(project.name)


@pytest.fixture(scope="module", params=STACKS)
def service(request, tmp_path_factory):
    """`codewitness serve`. It may index what lies under its `folder`."""
    folder = tmp_path_factory.mktemp("service")
    with stack_settings(request.param, folder, query_timeout=4) as settings, Served(settings, folder / "log") as served:
        served.folder = folder
        yield served

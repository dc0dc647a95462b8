import os
import sys
import uuid
from contextlib import contextmanager

import pytest
from sqlalchemy import create_engine, make_url

from codewitness import Codewitness, Settings
from codewitness.runtime.processes import RECURSION_LIMIT
from tests.support import SHOP, server_url

collect_ignore = ["fixtures"]

# Many tests call the extractors and the resolver directly, as only our own processes do.
sys.setrecursionlimit(RECURSION_LIMIT)

# The settings of whoever runs the tests must not reach them.
for variable in [name for name in os.environ if name.startswith("CODEWITNESS_") and "_TEST_" not in name]:
    del os.environ[variable]
# The tests start hundreds of processes, each of which would otherwise compile the checkout again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection_modifyitems(items):
    if os.environ.get("CODEWITNESS_TEST_ALL") != "1":
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason="slow: set CODEWITNESS_TEST_ALL=1"))


@pytest.fixture
def settings(tmp_path):
    return Settings.load(home=tmp_path / "home")


@pytest.fixture
def witness(settings):
    with Codewitness(settings) as witness:
        yield witness


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """A Codewitness with the shop fixture indexed. Tests may ask it questions, but not change it."""
    with Codewitness(home=tmp_path_factory.mktemp("shop-home")) as witness:
        witness.index(SHOP, project="shop")
        yield witness


@contextmanager
def new_postgres_database(server):
    """The URL of an empty database on that server."""
    url, name = make_url(server), f"test_{uuid.uuid4().hex}"
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT", pool_pre_ping=True)
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    try:
        yield url.set(database=name).render_as_string(hide_password=False)
    finally:
        with engine.connect() as connection:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
        engine.dispose()


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.servers)])
def sql_settings(request, settings):
    """Fresh settings, once for each SQL database."""
    if request.param == "sqlite":
        yield settings
    else:
        with new_postgres_database(server_url("DATABASE")) as url:
            yield settings.replace(database_url=url)

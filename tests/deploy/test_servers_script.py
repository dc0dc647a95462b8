"""`deploy/servers`, on a private set. Neo4j's restart is in test_neo4j.py."""

import socket

import psycopg
import pytest
import redis

from tests.servers import private_servers
from tests.support import server_url

pytestmark = pytest.mark.servers


@pytest.fixture
def private():
    server_url("DATABASE")
    with private_servers() as private:
        yield private


def test_after_a_restart_postgres_keeps_its_data_and_redis_is_empty(private):
    private.run("start", "postgres", "redis")
    database, broker = private.url("DATABASE"), private.url("BROKER")
    with psycopg.connect(database) as connection, redis.from_url(broker) as client:
        connection.execute("CREATE TABLE kept AS SELECT 1")
        client.set("lost", 1)
    private.run("stop")
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(database)
    for _ in range(2):
        private.run("start", "postgres", "redis")
    with psycopg.connect(database) as connection, redis.from_url(broker) as client:
        assert (connection.execute("SELECT * FROM kept").fetchall(), client.get("lost")) == ([(1,)], None)


def test_a_taken_port_is_refused(private):
    with socket.create_server(("127.0.0.1", int(private.environment["CODEWITNESS_SERVERS_PORT"]))):
        assert "is taken" in private.run("start", "postgres", check=False).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["start", "mysql"], "no server named 'mysql'"), (["env"], "no servers were started"), (["restart"], "usage:")],
)
def test_wrong_usage_is_explained(private, arguments, message):
    done = private.run(*arguments, check=False)
    assert done.returncode
    assert message in done.stderr

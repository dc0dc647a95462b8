import json
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from codewitness.graph import Edge, Graph, Node
from tests.support import ROOT

NAMES = "MATCH (f:Function) WHERE f._scope IN $scopes RETURN f.name AS name ORDER BY name"
RUNAWAY = """MATCH (a:Function), (b:Function), (c:Function), (d:Function), (e:Function)
    WHERE a._scope IN $scopes AND b._scope IN $scopes AND c._scope IN $scopes AND d._scope IN $scopes
        AND e._scope IN $scopes AND a.name + b.name + c.name + d.name + e.name = '' RETURN count(*) AS n"""


def chain(project, *names):
    """Functions of which each calls the next."""
    nodes = [Node(name, "Function", {"project": project, "name": name}) for name in names]
    edges = [Edge("CALLS", a, b, {"lines": [1], "resolution": "exact"}) for a, b in pairwise(names)]
    return Graph(project, nodes, edges)


def read(store, refs, cypher=NAMES, timeout=120, **parameters):
    """Run a query with the gate bypassed."""
    return store.read(refs, cypher, {"scopes": store.scopes(refs), **parameters}, timeout=timeout)


def names_in(store, *refs):
    return [row["name"] for row in read(store, refs)]


def exported(graph):
    return [json.loads(line) for line in graph.export()]


def free_ports(count=1):
    """The first of so many free loopback ports in a row, below those that the system hands out."""
    while True:
        first = 20000 + int.from_bytes(os.urandom(2)) % 10000
        try:
            for port in range(first, first + count):
                socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return first


class PrivateServers:
    """Runs `deploy/servers` on a folder and ports of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = {"CODEWITNESS_SERVERS_DIR": str(folder), "CODEWITNESS_SERVERS_PORT": str(free_ports(3))}

    def run(self, *arguments, check=True):
        command = [ROOT / "deploy" / "servers", *arguments]
        done = subprocess.run(command, env=os.environ | self.environment, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done

    def url(self, name):
        """DATABASE, BROKER or GRAPH."""
        exports = dict(line.split("=", 1) for line in self.run("env").stdout.splitlines())
        return exports[f"export CODEWITNESS_TEST_{name}_URL"]


@contextmanager
def private_servers():
    """A set that is not yet started. It avoids pytest's folders, which PostgreSQL's user cannot enter under root."""
    servers = PrivateServers(Path(tempfile.mkdtemp(prefix="codewitness-servers-")))
    try:
        yield servers
    finally:
        servers.run("stop")
        shutil.rmtree(servers.folder)

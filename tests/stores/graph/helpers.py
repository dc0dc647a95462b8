import json
from itertools import pairwise

from codewitness.graph.model import Edge, Graph, Node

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

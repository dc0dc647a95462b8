"""The traversal over graphs that are written by hand, so that topics and joined projects need no framework."""

import random
from functools import partial

import pytest

from codewitness.graph.adjacency import decode_adjacency, encode_adjacency
from codewitness.graph.model import Edge, Graph, Node
from codewitness.graph.packing import Packed
from codewitness.snapshot.dependents import blast, runners
from codewitness.snapshot.network import JoinedEdge, Network
from codewitness.snapshot.traversal import Walk, along, closure, describe, loops, shortest_loop


def adjacency(*edges, project="any"):
    """Each edge is `Label:name TYPE Label:name`."""
    triples = [edge.split() for edge in edges]
    ids = {end for source, _, target in triples for end in (source, target)}
    nodes = [Node(each, each.partition(":")[0], {"name": each.partition(":")[2]}) for each in ids]
    graph = Graph(project, nodes, [Edge(label, source, target) for source, label, target in triples])
    return decode_adjacency(encode_adjacency(Packed.of(graph), ()))


def affected(network, project, node_id):
    walk = blast(network, [network.number(project, node_id)], None)
    return {describe(network, walk.way_to(vertex)) for vertex in walk.steps}


RIDES = adjacency(
    "Function:dock PUBLISHES Topic:docked",
    "Function:undock PUBLISHES Topic:docked",
    "Function:bill CONSUMES Topic:docked",
    "Function:count CONSUMES Topic:docked",
    "Function:bill WRITES Table:bills",
)


def test_a_change_crosses_a_topic_either_way_but_never_to_its_own_side():
    network = Network({"rides": RIDES})
    assert affected(network, "rides", "Function:bill") == {
        "dock publishes to docked and so may run bill",
        "undock publishes to docked and so may run bill",
    }
    assert affected(network, "rides", "Function:dock") == {
        "bill consumes docked and so may hear from dock",
        "count consumes docked and so may hear from dock",
    }
    assert len(affected(network, "rides", "Topic:docked")) == 4


def test_a_publisher_reaches_what_its_consumer_writes():
    network = Network({"rides": RIDES})
    walk = Walk(network, [network.number("rides", "Table:bills")]).spread(partial(runners, network))
    assert {network.vertices[each].name for each in walk.steps} == {"bill", "dock", "undock"}


def test_projects_with_the_same_ids_are_walked_together_only_across_joined_edges():
    library = adjacency("Function:total CALLS Function:rate", project="lib")
    app = adjacency("Function:main CALLS Function:total", "Function:total CALLS External:lib.total")
    network = Network({"app": app, "lib": library})
    assert affected(network, "lib", "Function:rate") == {"total calls rate"}
    ends = ("app", "Function:total"), ("lib", "Function:total")
    network.join([JoinedEdge("CALLS", *ends, (3,), "External:lib.total"), JoinedEdge("CALLS", ("gone", "x"), ends[1])])
    assert "main calls total, which calls total, which calls rate" in affected(network, "lib", "Function:rate")


@pytest.mark.parametrize("seed", range(5))
def test_a_loop_is_found_for_exactly_the_vertices_that_lead_back_to_themselves(seed):
    chance = random.Random(seed)
    edges = {f"Function:{chance.randrange(12)} CALLS Function:{chance.randrange(12)}" for _ in range(18)}
    network = Network({"p": adjacency(*edges)})
    rule, vertices = along(network, "CALLS"), network.labelled("Function")
    looping = {
        start
        for start in vertices
        if any(step.reached == start for vertex in (start, *closure(network, start, "CALLS")) for step in rule(vertex))
    }
    groups = list(loops(vertices, rule))
    assert set().union(*groups) == looping
    for group in groups:
        for start in group:
            way = shortest_loop(network, start, group, rule)
            assert [step.origin for step in way] == [start, *(step.reached for step in way[:-1])]
            assert way[-1].reached == start

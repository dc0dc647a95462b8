"""Which tests may run a piece of code."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from codewitness.snapshot.dependents import direct_runners, runners, to_instances
from codewitness.snapshot.network import Network
from codewitness.snapshot.traversal import Rule, Step, Walk, along, arcs_of

_WITH_ANONYMOUS_TESTS = ("typescript", "javascript", "ruby")
"""Their runners take anonymous functions, whose calls belong to their file."""


def is_test_case(network: Network, number: int) -> bool:
    """Whether a test runner starts here, unlike at a fixture or a helper."""
    vertex, owner = network.vertices[number], network.owner(number)
    if not vertex.is_test:
        return False
    if owner is None:
        return vertex.label == "Module" and vertex.language in _WITH_ANONYMOUS_TESTS
    if vertex.label != "Function" or network.vertices[owner].label == "Function" or "fixture" in vertex.decorators:
        return False
    is_marked = any(name.lower().endswith(("test", "fact", "theory")) for name in vertex.decorators)
    return is_marked or vertex.name.lower().startswith(("test", "benchmark", "example", "fuzz"))


def walk_to_tests(network: Network, origins: Iterable[int]) -> Walk:
    return Walk(network, origins).spread(towards_tests(network))


def is_tested(network: Network, origin: int) -> bool:
    """Whether any test code has a way to it. The search ends at the first."""
    rule, queue, seen = towards_tests(network), [origin], {origin}
    for number in queue:
        if network.vertices[number].is_test:
            return True
        queue += (unseen := {step.reached for step in rule(number)} - seen)
        seen |= unseen
    return False


def towards_tests(network: Network) -> Rule:
    """The rule that leads to test cases, through set-up methods as well."""

    def onward(vertex: int) -> Iterator[Step]:
        yield from runners(network, vertex)
        if _is_for_others(network, vertex):
            yield from map(to_instances, network.incoming(vertex, "DEFINES"))
        if _is_set_up(network, vertex):
            yield from _set_up_by(network, vertex)

    return onward


def _is_for_others(network: Network, number: int) -> bool:
    """A public method that only tests call is there for whatever is handed an instance, such as a library."""
    vertex = network.vertices[number]
    if vertex.kind != "method" or not vertex.is_public or vertex.is_test:
        return False
    return all(network.vertices[step.reached].is_test for step in direct_runners(network, number))


def _is_set_up(network: Network, number: int) -> bool:
    vertex = network.vertices[number]
    words = (word.lower().replace("_", "") for word in (vertex.name, *vertex.decorators))
    return vertex.is_test and any(word.startswith(("setup", "teardown", "before")) for word in words)


def _set_up_by(network: Network, set_up: int) -> Iterator[Step]:
    for definition in network.incoming(set_up, "DEFINES"):
        members = Walk(network, [definition.source]).spread(along(network, "DEFINES"))
        for member in members.steps:
            if is_test_case(network, member):
                yield Step(set_up, member, (definition, *arcs_of(members.way_to(member))), "is set up by")

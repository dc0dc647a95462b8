"""The traversal's rules for what may run a piece of code, and what may be affected when it changes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from codewitness.graph.vocabulary import RELATIONSHIPS, Change
from codewitness.snapshot.network import Arc, Network
from codewitness.snapshot.traversal import Step, Walk, along, arcs_of, closure, step_back, step_forward

INHERITANCE = ("INHERITS_FROM", "IMPLEMENTS")

_INERT_BASES = frozenset({"object", "Object", "ABC", "Generic", "Protocol", "NamedTuple", "TypedDict", "Enum"})
"""These call no ordinary method of a subclass."""
_OF_DJANGOS_MODEL = re.compile(
    r"_.*|a?(save|delete|refresh_from_db)|save_base|from_db|check|pk|(full_)?clean(_fields)?|natural_key"
    r"|validate_(unique|constraints)|(unique|date)_error_message|serializable_value|prepare_database_save"
    r"|get_(absolute_url|constraints|deferred_fields|\w+_display)"
)
"""The methods that Django itself calls on a model."""


def _types_with(change: Change) -> tuple[str, ...]:
    return tuple(name for name, each in RELATIONSHIPS.items() if each.change == change)


_INVOKING = ("REQUESTS", "CALLS", "INSTANTIATES")
_TO_TARGET = _types_with(Change.TARGET)
_OTHERS_TO_SOURCE = tuple(name for name in _types_with(Change.SOURCE) if name not in (*_INVOKING, "REFERENCES"))
_ON_SHAPE = _types_with(Change.SOURCE_IF_DIRECT)


def invokers(network: Network, vertex: int) -> Iterator[Step]:
    """What calls it: by name, by a request or a message, or through a method that it overrides."""
    yield from map(step_forward, network.outgoing(vertex, *_TO_TARGET))
    yield from map(step_back, network.incoming(vertex, *_INVOKING, "PUBLISHES"))
    yield from _through_bases(network, vertex, "CALLS")
    for consumed in network.outgoing(vertex, "CONSUMES"):
        phrase = f"publishes to {network.short_name(consumed.target)} and so may run"
        for published in network.incoming(consumed.target, "PUBLISHES"):
            yield Step(vertex, published.source, (consumed, published), phrase)


def direct_runners(network: Network, number: int) -> Iterator[Step]:
    """Its invokers, its other users, and those that hand it to something that calls it."""
    yield from (step for step in invokers(network, number) if not _is_from_own_wrapper(network, step))
    vertex = network.vertices[number]
    # Naming a class, as an annotation does, runs none of it. One that nobody instantiates must be run by others.
    if vertex.label != "Class" or not any(network.incoming(number, "INSTANTIATES")):
        yield from map(step_back, network.incoming(number, "REFERENCES"))
    yield from _through_bases(network, number, "REFERENCES")
    yield from map(step_back, network.incoming(number, *_OTHERS_TO_SOURCE))
    for definition in network.incoming(number, "DEFINES"):
        if network.vertices[definition.source].label == "Function":
            yield step_back(definition)
        elif is_called_by_outsiders(network, number) and not _is_for_own_use(network, number, definition.source):
            yield to_instances(definition)


def _is_from_own_wrapper(network: Network, step: Step) -> bool:
    """A decorator's wrapper calls a handler for that handler's route alone, and not for the others that it wraps."""
    decorators = network.vertices[step.origin].decorators
    if not decorators or step.origin not in network.ends("HANDLES"):
        return False
    around = closure(network, step.reached, "DEFINES", backwards=True)
    return any(
        network.vertices[each].label == "Function" and network.vertices[each].name in decorators for each in around
    )


def _is_for_own_use(network: Network, number: int, owner: int) -> bool:
    """Whether the project uses a method that is private, or that Django's `Model` knows nothing of."""
    method = network.vertices[number]
    if not method.is_public:
        return any(network.incoming(number, "CALLS"))
    if _OF_DJANGOS_MODEL.fullmatch(method.name) or not any(network.incoming(number, "CALLS", "REFERENCES")):
        return False
    bases = (network.vertices[each] for each in closure(network, owner, *INHERITANCE))
    return {base.qualified_name for base in bases if base.label == "External"} == {"django.db.models.Model"}


def runners(network: Network, vertex: int) -> Iterator[Step]:
    """What may cause it to run."""
    for step in direct_runners(network, vertex):
        yield step
        if network.vertices[step.reached].label in ("Module", "Class"):
            yield from _variables_around(network, step)
            yield from _decorated(network, step)


def to_instances(definition: Arc) -> Step:
    """From a method to its class, whose every instance may run it."""
    return step_back(definition)._replace(phrase="has instances that may run")


def blast(network: Network, origins: Iterable[int], depth: int | None) -> Walk:
    """All that may run the origins or receive their messages, and what depends on their shape."""
    walk = Walk(network, origins)

    def affected(vertex: int) -> Iterator[Step]:
        if walk.depths[vertex] == 0:
            yield from runners(network, vertex)
            yield from map(step_back, network.incoming(vertex, *_ON_SHAPE, "REFERENCES", "CONSUMES"))
        else:
            yield from (step for step in runners(network, vertex) if not _crosses_again(walk, step))
        yield from _consumers(walk, vertex)

    return walk.spread(affected, depth)


def is_called_by_outsiders(network: Network, number: int) -> bool:
    """Whether the language, or a base class outside the project, may call this method on any instance."""
    method, owner = network.vertices[number], network.owner(number)
    if owner is None or method.label != "Function" or network.vertices[owner].label != "Class":
        return False
    if method.kind == "constructor":
        return False
    # Such as `__len__`, or `_repr_html_`, which notebooks look for.
    if method.name.startswith("_") and method.name.endswith("_"):
        return True
    bases = (network.vertices[each] for each in closure(network, owner, *INHERITANCE))
    return any(base.label == "External" and base.name not in _INERT_BASES for base in bases)


def _through_bases(network: Network, method: int, use: str) -> Iterator[Step]:
    if network.vertices[method].kind == "constructor" or method not in network.ends("OVERRIDES"):
        return
    bases = Walk(network, [method]).spread(along(network, "OVERRIDES"))
    for base in bases.steps:
        overrides = arcs_of(bases.way_to(base))
        for arc in network.incoming(base, use):
            if "skips_overrides" not in arc.flags:
                phrase = f"{step_back(arc).phrase} {network.short_name(base)} and so may run"
                yield Step(method, arc.source, (*overrides, arc), phrase)


def _variables_around(network: Network, step: Step) -> Iterator[Step]:
    """In `cache = Cache()`, what uses the variable uses the instance."""
    *before, use = step.arcs
    if not use.lines or use.source != step.reached:
        return
    for member in network.ends("DEFINES").get(step.reached, ()):
        vertex = network.vertices[member]
        if vertex.label != "Variable":
            continue
        if lines := tuple(line for line in use.lines if (vertex.start_line or 0) <= line <= (vertex.end_line or 0)):
            arcs = (*before, use._replace(lines=lines), Arc(step.reached, "DEFINES", member))
            yield step._replace(reached=member, arcs=arcs)


def _decorated(network: Network, step: Step) -> Iterator[Step]:
    """`@cors("GET")` is a call by the module, but what it gives runs with the function below it."""
    *before, use = step.arcs
    name = network.vertices[step.origin].name
    for member in network.ends("DEFINES").get(step.reached, ()) if use.type in _INVOKING else ():
        vertex = network.vertices[member]
        if name in vertex.decorators and (above := [line for line in use.lines if line <= (vertex.start_line or 0)]):
            arcs = (*before, use._replace(lines=(max(above),)), Arc(step.reached, "DEFINES", member))
            yield Step(step.origin, member, arcs, "is decorated by")


def _consumers(walk: Walk, vertex: int) -> Iterator[Step]:
    """A publisher's messages may change, unless it is affected only as the sender of a request or a message."""
    network = walk.network
    for published in network.outgoing(vertex, "PUBLISHES"):
        if any(step.arcs[-1].type in ("PUBLISHES", "REQUESTS") for step in walk.way_to(vertex)):
            return
        phrase = f"consumes {network.short_name(published.target)} and so may hear from"
        for consumed in network.incoming(published.target, "CONSUMES"):
            yield Step(vertex, consumed.source, (published, consumed), phrase)


def _crosses_again(walk: Walk, step: Step) -> bool:
    """A change to one publisher is nothing to the others, though they share a consumer."""
    if step.arcs[0].type != "CONSUMES":
        return False
    return any(each.arcs[-1].type == "CONSUMES" for each in walk.way_to(step.origin))

"""Events within one process. Each kind is a Topic, which its publishers publish to and its listeners consume."""

from __future__ import annotations

from collections import defaultdict
from fnmatch import fnmatchcase

from msgspec import Struct

from codewitness.frameworks.terms import Term, lineage
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import Symbol


class Event(Struct, array_like=True, frozen=True):
    key: str
    name: str

    @classmethod
    def of_class(cls, symbol: Symbol) -> Event:
        return cls(symbol.id, symbol.name)


class Publishes(Struct, array_like=True, tag=True, frozen=True):
    source: str
    line: int
    events: tuple[Event, ...]
    """The event, then the more general ones whose listeners it reaches too."""
    is_implied: bool = False
    """Whether the framework sends it unasked, so that it is kept only if something listens."""

    @classmethod
    def at(cls, call: Term, *events: Event, is_implied: bool = False) -> Publishes:
        return cls(call.caller_id, call.expr.line, events, is_implied)

    @classmethod
    def of_class(cls, call: Term, event: Symbol) -> Publishes:
        return cls.at(call, *map(Event.of_class, lineage(event)))


class Consumes(Struct, array_like=True, tag=True, frozen=True):
    listener: str
    line: int
    """0 where the listener is registered in another file than its own."""
    event: Event
    """Its key may hold `*`."""

    @classmethod
    def by(cls, listener: Symbol, event: Event, seen_in: Term | Symbol) -> Consumes:
        return cls(listener.id, listener.definition.start_line if listener.file is seen_in.file else 0, event)


def join(graph: GraphBuilder, findings: list[object]) -> None:
    def topic(event: Event) -> str:
        return graph.node("Topic", f"event:{event.key}", event.name)

    listeners: dict[Event, dict[str, int]] = defaultdict(dict)
    for each in findings:
        if isinstance(each, Consumes) and graph.has(each.listener):
            listeners[each.event].setdefault(each.listener, each.line)
    for event, lines in listeners.items():
        for listener, line in lines.items():
            graph.edge("CONSUMES", listener, topic(event), line)
    patterns = [each for each in listeners if "*" in each.key]
    for each in findings:
        if isinstance(each, Publishes):
            heard = [event for event in each.events if event in listeners]
            heard += [pattern for pattern in patterns if fnmatchcase(each.events[0].key, pattern.key)]
            for event in heard if each.is_implied else (each.events[0], *heard):
                graph.edge("PUBLISHES", each.source, topic(event), each.line)

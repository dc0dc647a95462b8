"""Events that a bus routes by the name of their class: MassTransit, NServiceBus, Rebus and hand-written buses."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codewitness.frameworks.messaging.brokers import CONSUMES, PUBLISHES
from codewitness.frameworks.outside.passing import place_of
from codewitness.frameworks.outside.provenance import described, type_arguments, written_type
from codewitness.frameworks.terms import Term, calls_in, once_per_symbol, qualified
from codewitness.graph.ports import Blank, Message, Place
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import class_of

_BROKER = "event"
_HANDLERS = frozenset(
    {"IConsumer", "IHandleMessages", "IAmStartedByMessages", "IIntegrationEventHandler", "IntegrationEventHandler"}
)
_HANDLING = re.compile(r"(Consume|[Hh]andle)(Async)?")
_SENDING = re.compile(r"(Publish|Send)(Async)?|GetResponse")
_BUS = re.compile(
    r"Bus\b|I(Publish|Send)Endpoint|ConsumeContext|IMessage(Session|HandlerContext)|IEndpointInstance|IRequestClient"
)
_ANY = re.compile(r"|[oO]bject|var|T([A-Z]\w+)?")
"""A type that does not say which event it is."""


def find(file: File) -> Iterator[Message]:
    if file.language not in ("csharp", "java", "kotlin", "typescript", "python"):
        return
    is_test = file.policy.is_test_file(file)
    for symbol in file.symbols:
        for at in symbol.definition.bases + symbol.definition.interfaces:
            base = Term(file, at)
            if _last_name(base) in _HANDLERS and len(events := type_arguments(base)) == 1:
                name = _last_name(events[0])
                if name not in symbol.definition.type_parameters:
                    yield Message(_handler(symbol, name), CONSUMES, _BROKER, (name,), (), is_test)
    # Outside .NET only hand-written buses go by the class, and they follow the naming of integration events.
    made = (
        Term(file, at)
        for at, site in file.sites.items()
        if site.classes and site.classes[0].definition.bases + site.classes[0].definition.interfaces
    )
    for call in calls_in(file) if file.language == "csharp" else made:
        if (event := _published(call)) is not None:
            topic = Blank() if _ANY.fullmatch(event) else event
            yield Message(place_of(call), PUBLISHES, _BROKER, (topic,), (), is_test)


def _last_name(term: Term) -> str:
    return term.dotted.rpartition(".")[2]


def _handler(consumer: Symbol, event: str) -> Place:
    methods = (each for each in consumer.file.symbols if each.owner is consumer and _HANDLING.fullmatch(each.name))
    found = next(
        (each for each in methods if re.search(rf"\b{re.escape(event)}\b", each.definition.signature)), consumer
    )
    return Place(found.id, consumer.file.path, found.definition.start_line)


@once_per_symbol
def _is_integration_event(made: Symbol) -> bool:
    return any(qualified(each.of).endswith("IntegrationEvent") for each in made.file.policy.order(made)[1:])


def _published(call: Term) -> str | None:
    """An integration event is made only to be published, though often later, from an outbox."""
    if classes := call.site.classes:
        return classes[0].name if _is_integration_event(classes[0]) else None
    if not _SENDING.fullmatch(call.method) or not call.arguments:
        return None
    if not _BUS.search(f"{described(call.receiver)} {written_type(call.receiver)}"):
        return None
    given, named = call.arguments[0], type_arguments(call)
    if named and call.method != "GetResponse":
        return _last_name(named[0])
    if (made := class_of(given.value)) is not None:
        return None if made.name == "IntegrationEvent" or _is_integration_event(made) else made.name
    origin = given.origin()
    return next(map(_last_name, type_arguments(origin)), origin.method) if origin.is_call else written_type(given)

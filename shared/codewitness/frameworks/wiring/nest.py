"""NestJS: named events, the buses of @nestjs/cqrs, and providers that stand in for another class."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from codewitness.frameworks.terms import HOLE, Term, calls_in, decorators_of, imports, lineage
from codewitness.frameworks.wiring.events import Consumes, Event, Publishes
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import class_of

_HANDLERS = {"CommandHandler": "execute", "QueryHandler": "execute", "EventsHandler": "handle"}
_BUSES = frozenset({"cqrs.CommandBus", "cqrs.QueryBus", "cqrs.EventBus", "cqrs.AggregateRoot"})
_EMITTERS = frozenset({"event-emitter.EventEmitter2", "eventemitter2.EventEmitter2"})


class StandsIn(Struct, array_like=True, tag=True, frozen=True):
    """A provider's method, and that of the class in whose place it is injected."""

    method: str
    replaced: str


def _named(name: str) -> Event:
    return Event(f"nest {name}", name)


def _listeners(symbol: Symbol) -> Iterator[Consumes]:
    for mark in decorators_of(symbol):
        if mark.method == "OnEvent":
            names = (each.text() for each in mark.part(1).items())
            yield from (Consumes.by(symbol, _named(name), mark) for name in names if HOLE not in name)
        elif mark.method in _HANDLERS:
            events = list(filter(None, (class_of(each.value) for each in mark.arguments)))
            for method in symbol.file.policy.methods(symbol, _HANDLERS[mark.method]):
                yield from (Consumes.by(method, Event.of_class(event), mark) for event in events)


def _stand_ins(provider: Term) -> Iterator[StandsIn]:
    """`{provide: Mailer, useClass: SmtpMailer}` needs no inheritance between the two."""
    token, given = provider.entry("provide"), provider.entry("useClass") or provider.entry("useExisting")
    wanted, used = class_of(token.value) if token else None, class_of(given.value) if given else None
    if wanted is not None and used is not None and wanted.body and wanted not in lineage(used):
        policy = wanted.file.policy
        for name in wanted.body.names.keys() - {"constructor"}:
            for method, replaced in zip(policy.methods(used, name), policy.methods(wanted, name), strict=False):
                yield StandsIn(method.id, replaced.id)


def find(file: File) -> Iterator[Publishes | Consumes | StandsIn]:
    if not imports(file, "@nestjs/"):
        return
    for symbol in file.symbols:
        yield from _listeners(symbol)
    for call in calls_in(file, ("emit", "emitAsync", "execute", "publish", "apply")):
        types = call.receiver.types()
        if types & _EMITTERS and HOLE not in (name := call.part(1).text()):
            yield Publishes.at(call, _named(name))
        elif types & _BUSES and (event := class_of(call.part(1).value)) is not None:
            yield Publishes.at(call, Event.of_class(event))
    for module in calls_in(file, ("Module",)):
        providers = module.part(1).entry("providers")
        for provider in providers.items() if providers else ():
            yield from sorted(_stand_ins(provider), key=lambda each: each.method)


def join(graph: GraphBuilder, findings: list[object]) -> None:
    for each in findings:
        if isinstance(each, StandsIn) and graph.has(each.method) and graph.has(each.replaced):
            graph.edge("OVERRIDES", each.method, each.replaced)

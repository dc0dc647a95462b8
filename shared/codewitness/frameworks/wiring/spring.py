"""Spring's application events. An injected bean needs nothing here: its declared type leads to what implements it."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.frameworks.terms import Term, calls_in, decorators_of, imports
from codewitness.frameworks.wiring.events import Consumes, Event, Publishes
from codewitness.graph.facts import Op
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import class_of

_LISTENERS = frozenset({"EventListener", "TransactionalEventListener", "ApplicationModuleListener"})
_PUBLISHERS = frozenset({"publishEvent", "registerEvent", "multicastEvent"})


def _heard_by(method: Symbol) -> list[Symbol | None]:
    file = method.file
    marks = [each for each in decorators_of(method) if each.last_name in _LISTENERS]
    if not marks and method.name != "onApplicationEvent":
        return []
    listed = marks[0].argument(0, "classes", "value") if marks and marks[0].is_call else None
    if listed is not None:
        # In Java, `A.class` is some value of the type `Class<A>`.
        return [class_of((each.part(0).part(1) if each.op == Op.CAST else each).value) for each in listed.items()]
    return [class_of(Term(file, each.type).value) for each in method.definition.parameters[:1]]


def find(file: File) -> Iterator[Publishes | Consumes]:
    if not imports(file, "org.springframework."):
        return
    for method in file.symbols:
        for event in filter(None, _heard_by(method)):
            yield Consumes.by(method, Event.of_class(event), method)
    for call in calls_in(file, _PUBLISHERS):
        if not call.site.functions and (published := class_of(call.part(1).value)) is not None:
            yield Publishes.of_class(call, published)

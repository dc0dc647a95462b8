"""Laravel: what its container makes, and its jobs and events."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.frameworks.terms import Term, calls_in
from codewitness.frameworks.wiring.events import Consumes, Event, Publishes
from codewitness.graph.facts import Op, Role
from codewitness.graph.gaps import Gap
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Functions, Instance, Site, Type, class_of

_CONTAINERS = frozenset({"app", "App", "$app", "container", "$container"})
_DISPATCHERS = frozenset(
    {"dispatch", "dispatchSync", "dispatchIf", "dispatchUnless", "dispatchAfterResponse", "dispatch_sync"}
    | {"event", "broadcast"}
)


def _method(of: Symbol | None, name: str) -> Symbol | None:
    found = of.file.policy.class_member(of, name, Role.CALLEE) if of else None
    return found.value.symbols[0] if found and isinstance(found.value, Functions) else None


def _made_by(call: Term) -> Symbol | None:
    """The class in `app(A::class)`, `resolve(A::class)` or `$this->app->make(A::class)`."""
    is_helper = call.method in ("app", "resolve") and call.part(0).op == Op.NAME and not call.part(0).function()
    is_method = call.method in ("make", "makeWith") and (call.receiver.method or call.receiver.expr.text) in _CONTAINERS
    return class_of(call.part(1).value) if is_helper or is_method else None


def _behind(facade: Symbol) -> Symbol | None:
    """The class that a facade's accessor names. One that gives a key of the container names none."""
    accessor = _method(facade, "getFacadeAccessor")
    results = accessor.file.policy.result_expressions(accessor) if accessor else ()
    return class_of(Term(accessor.file, results[0]).value) if accessor and results else None


def _through_facade(graph: GraphBuilder, call: Term) -> bool:
    """Whether a call is on a facade of the project's, or a real-time one. If its target is unknown, that is a gap."""
    file, facade = call.file, class_of(call.receiver.value)
    is_real_time = any(name.startswith("Facades.") for name in call.site.externals)
    if not (is_real_time or _method(facade, "getFacadeAccessor")):
        return False
    if (method := _method(facade and _behind(facade), call.method)) is not None:
        graph.bind(file, call.at, Site((method,), inferred=True))
    else:
        reason, holder = "it is not known what stands behind this facade", call.caller_id
        graph.gap(Gap("runtime_value", file.path, call.expr.line, reason, ("CALLS",), (call.method,), "php", holder))
    return True


def _dispatched(call: Term) -> Symbol | None:
    """The job or event in `A::dispatch()`, `dispatch(new A)` or `Event::dispatch(new A)`."""
    own = call.receiver.value
    return class_of(own) if isinstance(own, Type) and class_of(own) else class_of(call.part(1).value)


def _listening(event: Term, listener: Term) -> Iterator[Consumes]:
    named, *method = listener.items() or [listener]
    of, heard = class_of(named.value), class_of(event.value)
    handler = _method(of, method[0].text() if method else "handle") or _method(of, "__invoke")
    if heard is not None and handler is not None:
        yield Consumes.by(handler, Event.of_class(heard), event)


def _listeners(file: File) -> Iterator[Consumes]:
    """Those that a provider lists, and those that Laravel discovers by their parameter's type."""
    for binding in file.facts.bindings:
        for event, listed in Term(file, binding.value).pairs() if binding.name == "listen" else ():
            yield from (found for listener in listed.items() for found in _listening(event, listener))
    for call in calls_in(file, ("listen",)):
        yield from _listening(call.part(1), call.part(2))
    for method in file.symbols if "/Listeners/" in file.path else ():
        if method.name.startswith(("handle", "__invoke")) and method.definition.parameters:
            heard = class_of(Term(file, method.definition.parameters[0].type).value)
            if heard is not None:
                yield Consumes.by(method, Event.of_class(heard), method)


def find(graph: GraphBuilder, file: File) -> Iterator[Publishes | Consumes]:
    yield from _listeners(file)
    for call in calls_in(file):
        if call.site.functions or _through_facade(graph, call):
            continue
        if (made := _made_by(call)) is not None:
            constructor = file.policy.constructors(Instance(made))
            graph.bind(file, call.at, Site(constructor.symbols if constructor else (), (made,), inferred=True))
        elif (method := _method(_made_by(call.receiver.origin()), call.method)) is not None:
            graph.bind(file, call.at, Site((method,), inferred=True))
        elif call.method in _DISPATCHERS and (sent := _dispatched(call)) is not None:
            if (job := _method(sent, "handle")) is not None:
                graph.bind(file, call.at, Site((job,), inferred=True))
            else:
                yield Publishes.of_class(call, sent)

"""MediatR. Code that sends a request calls the handler of its type, and a notification is an event."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from codewitness.frameworks.terms import Term, calls_in
from codewitness.frameworks.wiring.events import Consumes, Event, Publishes
from codewitness.graph.facts import Op
from codewitness.graph.gaps import Gap
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Instance, Value, concrete, is_generic, options, substitute

# The source generator Mediator has the same names, and those for commands and queries.
_MEDIATORS = frozenset({"IMediator", "ISender", "IPublisher"})
_MESSAGES = frozenset({"IBaseRequest", "IRequest", "IStreamRequest", "INotification", "ICommand", "IQuery"})
_HANDLERS = frozenset(f"{name}Handler" for name in _MESSAGES - {"IBaseRequest"})
_SENDING = frozenset({"Send", "Publish", "CreateStream"})
_HANDLE = "Handle"


class Handler(Struct, array_like=True, tag=True):
    message: str
    function: str


class Sent(Struct, array_like=True, tag=True):
    messages: tuple[str, ...]
    """With its type arguments, and then without."""
    sender: str
    line: int


def find(graph: GraphBuilder, file: File) -> Iterator[Handler | Sent | Consumes | Publishes]:
    for symbol in file.symbols:
        if symbol.label == "Class" and symbol.is_node and _is_concrete(symbol):
            yield from _handlers(symbol)
    for call in calls_in(file):
        site = call.site
        if call.method in _SENDING and not site.functions and _is_outside(file, call.receiver.value, _MEDIATORS):
            yield from _sent_directly(graph, call)
        elif site.functions and call.op == Op.CALL and call.method != _HANDLE:
            yield from _sent_through(call, site.functions[0])


def join(graph: GraphBuilder, findings: list[object]) -> None:
    handlers = defaultdict(list)
    for each in findings:
        if isinstance(each, Handler):
            handlers[each.message].append(each.function)
    for each in findings:
        if isinstance(each, Sent):
            for function in next((handlers[key] for key in each.messages if key in handlers), ()):
                graph.edge("CALLS", each.sender, function, each.line, "inferred")


def _simple_name(of: Symbol | str) -> str:
    """Empty for a class of the project's."""
    return of.partition("`")[0].rpartition(".")[2] if isinstance(of, str) else ""


def _is_outside(file: File, value: Value | None, names: frozenset[str]) -> bool:
    """Whether a value has one of these outside types."""
    instances = [each for each in options(concrete(value)) if isinstance(each, Instance)]
    return any(_simple_name(up.of) in names for each in instances for up in file.policy.ancestors(each))


def _is_concrete(symbol: Symbol) -> bool:
    return symbol.definition.kind != "interface" and not symbol.has("abstract")


def _key(value: Value | None) -> str:
    if not isinstance(value, Instance):
        return "?"
    name = value.of if isinstance(value.of, str) else value.of.id
    return f"{name}<{','.join(map(_key, value.arguments))}>" if value.arguments else name


def _handlers(symbol: Symbol) -> Iterator[Handler | Consumes]:
    for interface in symbol.file.policy.order(symbol):
        message = interface.arguments[0] if _simple_name(interface.of) in _HANDLERS and interface.arguments else None
        if not isinstance(message, Instance) or (method := _handle_method(symbol, message)) is None:
            continue
        if _simple_name(interface.of) != "INotificationHandler":
            yield Handler(_key(Instance(message.of) if is_generic(message) else message), method.id)
        elif isinstance(message.of, Symbol):
            yield Consumes.by(method, Event.of_class(message.of), symbol)


def _handle_method(handler: Symbol, message: Instance) -> Symbol | None:
    """The nearest method that takes the message. It may be inherited, or implement the interface explicitly."""
    policy = handler.file.policy
    for ancestor in policy.order(handler):
        for method in (each for scope in policy.member_scopes(ancestor.of) for each in policy.declared_in(scope)):
            if method.name == _HANDLE and method.definition.parameters:
                declared = policy.type_at(method.file, method.definition.parameters[0].type)
                if _key(substitute(declared, policy.arguments_of(ancestor))) == _key(message):
                    return method
    return None


def _sent(call: Term, message: Term) -> Sent | Publishes | None:
    """None unless the class of the message is known. That of the variable which holds it may say less."""
    for value in (message.origin().value, message.value):
        if isinstance(value, Instance) and isinstance(value.of, Symbol) and _is_concrete(value.of):
            if _is_outside(call.file, value, frozenset({"INotification"})):
                return Publishes.of_class(call, value.of)
            return Sent((_key(value), value.of.id), call.caller_id, call.expr.line)
    return None


def _sent_directly(graph: GraphBuilder, call: Term) -> Iterator[Sent | Publishes]:
    file, message = call.file, call.argument(0, "request", "notification")
    if message is not None and (sent := _sent(call, message)) is not None:
        yield sent
    else:
        reason, holder = "only a run would tell which handler this message reaches", call.caller_id
        hides, names = (("PUBLISHES",), ("*",)) if call.method == "Publish" else (("CALLS",), (_HANDLE,))
        graph.gap(Gap("runtime_value", file.path, call.expr.line, reason, hides, names, file.language, holder))


def _sent_through(call: Term, function: Symbol) -> Iterator[Sent | Publishes]:
    """A function that takes any kind of message, such as `AddDomainEvent(INotification)`, is taken to send it."""
    file, policy = call.file, call.file.policy
    types = [policy.type_at(function.file, each.type) for each in function.definition.parameters]
    if any(_is_any_message(file, each) for each in types):
        for argument in call.arguments:
            if _is_outside(file, argument.value, _MESSAGES) and (sent := _sent(call, argument)) is not None:
                yield sent


def _is_any_message(file: File, declared: Value | None) -> bool:
    is_one_class = isinstance(declared, Instance) and isinstance(declared.of, Symbol) and _is_concrete(declared.of)
    return not is_one_class and _is_outside(file, declared, _MESSAGES)

"""Reads the calls and annotations that `brokers` lists."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from codewitness.frameworks.messaging.brokers import BINDS, CLIENTS, CONSUMES, PRESETS, Client, Operation
from codewitness.frameworks.outside.passing import Passed, place_of
from codewitness.frameworks.outside.provenance import calls_behind, described, elements, named_part
from codewitness.frameworks.outside.spelling import literal, spelled, with_settings
from codewitness.frameworks.terms import Term, calls_in, decorators_of, qualified, terms_in
from codewitness.graph.facts import Op
from codewitness.graph.ports import Binding, Blank, Message, Place, Text, concatenated
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Instance, class_of

_Table = dict[str, dict[str, list[tuple[Client, Operation]]]]
_Finding = Message | Binding | Passed

_STREAM_POSITION = re.compile(r"[$>]|[\d-]+")
_RECEIVER = re.compile(r"produc|consum|chan|publish|subscrib|pub_?sub|kafka|redis|nats|sqs|^(ch|nc|js|sub|pub)$", re.I)
_DISTINCTIVE = re.compile(r"basic_|queue_bind|sendToQueue|bindQueue|send_task")
"""No other library has a method of such a name, so the receiver need not be known."""
_DECLARATIONS = re.compile(
    r"(assert|declare_?|get_)(queue|exchange)|(queue|exchange)_?declare|^(durable|\w*Queue|\w*Exchange)$", re.IGNORECASE
)


def _table(kind: str) -> _Table:
    table: _Table = defaultdict(lambda: defaultdict(list))
    for client in CLIENTS:
        for operation in getattr(client, kind):
            for language in client.languages.split():
                for name in operation.names.split():
                    table[language][name].append((client, operation))
    return table


_CALLS, _ANNOTATIONS = _table("calls"), _table("annotations")


def find(file: File) -> Iterator[_Finding]:
    yield from _in_calls(file)
    annotations = _ANNOTATIONS.get(file.language, {})
    for symbol in file.symbols if annotations else ():
        for marker in decorators_of(symbol):
            rows = annotations.get(marker.dotted.rpartition(".")[2], ())
            if rows := [(client, operation) for client, operation in rows if _is_marker_of(marker, client)]:
                yield from _read_marked(symbol, marker, rows)


def _in_calls(file: File) -> Iterator[_Finding]:
    calls = _CALLS.get(file.language, {})
    # A literal of an outside Go struct is no call site.
    literals = [each for each in terms_in(file, Op.NEW) if each.method in calls] if file.language == "go" else []
    for call in dict.fromkeys([*calls_in(file, calls), *literals]):
        if not _is_own(call):
            fitting = (each for each in calls[call.method] if _fits(call, each[1]))
            if found := next((each for each in fitting if _is_from(call, each[0])), None):
                yield from _read(call, *found, place_of(call))


def _fits(call: Term, operation: Operation) -> bool:
    if operation.first and not any(re.search(operation.first, each) for each in _made_as(call.part(1))):
        return False
    return operation.arguments in (0, len(call.arguments))


def _made_as(term: Term) -> list[str]:
    return [described(term), *(each.method for each in calls_behind(term))]


def _is_own(call: Term) -> bool:
    return bool(call.site.functions or call.site.classes)


def _is_from(call: Term, client: Client) -> bool:
    """Where the receiver is not known, the file must import the library and call the receiver by a likely name."""
    source = described(call.receiver if call.receiver.at else call.part(0))
    name = call.receiver.expr.text
    if re.search(client.library, source):
        return True
    if source and (call.receiver.value is not None and call.receiver.value != Instance("")):
        return False
    if _DISTINCTIVE.match(call.method) or (client.receivers and re.search(client.receivers, name, re.IGNORECASE)):
        return True
    return bool(_RECEIVER.search(name) or not call.receiver.at) and _imports(call.file, client)


def _is_marker_of(marker: Term, client: Client) -> bool:
    return bool(re.search(client.library, described(marker.head))) or _imports(marker.file, client)


def _imports(file: File, client: Client) -> bool:
    return any(re.search(client.library, each.expr.text) for each in terms_in(file, Op.IMPORT))


def _read_marked(symbol: Symbol, marker: Term, rows: list[tuple[Client, Operation]]) -> Iterator[_Finding]:
    place = Place(symbol.id, symbol.file.path, symbol.definition.start_line)
    named = [row for row in rows if marker.is_call and _given(marker, f"{row[1].topic} {row[1].exchange}")]
    if not named and rows[0][0].broker == "celery":
        yield Message(place, CONSUMES, "celery", (qualified(symbol),), (), _in_test(marker))
    else:
        yield from (found for row in named or rows[:1] for found in _read(marker, *row, place))


def _read(call: Term, client: Client, operation: Operation, place: Place) -> Iterator[_Finding]:
    exchange = next(iter(_names(call, operation.exchange)), ())
    topics = _names(call, operation.topic) or ([()] if exchange else [])
    owner = f"{client.broker} client"
    if operation.role == PRESETS:
        yield from (Passed(place, owner, {"topic": topic}, _in_test(call)) for topic in topics)
        return
    if operation.role == BINDS:
        for queue in _names(call, operation.queue):
            yield from (Binding(place.path, queue, exchange, pattern) for pattern in topics)
        return
    if not topics and len(call.parts) > 1 and call.part(1).origin().method != "ProducerRecord":
        topics = [(Blank("topic", owner=owner),)]
    handler = next(filter(None, map(_function, _given(call, operation.handler))), None)
    if handler is not None:
        # The line of a handler in another file is the join's to fill in.
        place = Place(handler.id, handler.file.path, place.line if handler.file is call.file else 0)
    for topic in topics:
        yield Message(place, operation.role, client.broker, topic, exchange, _in_test(call))


def _in_test(term: Term) -> bool:
    return term.file.policy.is_test_file(term.file)


def _function(given: Term) -> Symbol | None:
    given = given.receiver if given.method == "bind" else given
    return given.function()


def _given(call: Term, places: str) -> list[Term]:
    """The arguments at the first of the places that has any."""
    for place in places.split():
        first, _, field = place.partition(".")
        found = _at(call, first)
        if field:
            found = list(filter(None, (named_part(each, field) for holder in found for each in elements(holder))))
        if found:
            return found[:1] if first == "made" else found
    return []


def _at(call: Term, place: str) -> list[Term]:
    if place == "*":
        return [each for each in call.arguments if each.op != Op.DEFINITION and not each.function()]
    if place == "receiver":
        return [call.receiver]
    if place == "made":
        return [each for made in calls_behind(call.receiver) for each in (made, *made.arguments[:1])]
    if place.isdecimal():
        return call.arguments[int(place) : int(place) + 1]
    if place.startswith("after:"):
        given = call.arguments
        return [each for word, each in pairwise(given) if word.expr.text.upper() == place.removeprefix("after:")]
    earlier = [each.argument(0) for each in calls_behind(call.receiver) if each.method == place]
    return list(filter(None, (call.argument(None, place), *earlier)))


def _names(call: Term, places: str) -> list[Text]:
    names = []
    for given in (each for argument in _given(call, places) for each in elements(argument)):
        origin = given.origin()
        if origin.op == Op.MAPPING:
            names += [spelled(origin.part(at)) for at in range(0, len(origin.expr.parts), 2)]
        elif fields := sorted(origin.entry_names()):
            # Nest takes an object as a pattern.
            pieces = [piece for each in fields for piece in (".", *spelled(origin.entry(each)))]
            names.append(concatenated(pieces[1:]))
        elif origin.method != "ProducerRecord" and not (origin.op == Op.CAST and class_of(origin.value)):
            names.append(with_settings(_declared(given)))
    return [name for name in names if not _STREAM_POSITION.fullmatch(literal(name))]


def _declared(term: Term) -> Text:
    """A queue or exchange may be given as the object that declaring it returned, or as that object's name."""
    origin = term.origin()
    if origin.op == Op.ATTRIBUTE and origin.expr.text == "default_exchange":
        return ()
    if origin.op == Op.PARAMETER:
        origin = _bean(origin) or origin
    for made in calls_behind(origin.part(0) if origin.op == Op.SUBSCRIPT else origin):
        if _DECLARATIONS.search(made.method) and not made.part(0).function():
            return spelled(made.argument(0, "queue", "name", "value", "QueueName"))
    return spelled(term)


def _bean(parameter: Term) -> Term | None:
    """Spring fills a parameter with the bean of its name, or with the only one of its type."""
    function = parameter.defined
    if parameter.file.language != "java" or function.owner is None:
        return None
    wanted = function.definition.parameters[parameter.expr.parts[1]]
    file = parameter.file
    beans = [each for each in file.symbols if each.owner is function.owner and each.definition.returns]
    beans = [each for each in beans if file.dotted(each.definition.type) == file.dotted(wanted.type)]
    named = [each for each in beans if each.name == wanted.name] or beans
    return Term(file, named[0].definition.returns[-1]) if len(named) == 1 else None

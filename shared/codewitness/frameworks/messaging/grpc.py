"""gRPC servers and clients, by the names that protoc gives their classes. The generated code need not be there."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from msgspec import Struct

from codewitness.frameworks.messaging.protos import Contracts
from codewitness.frameworks.outside.passing import place_of
from codewitness.frameworks.outside.provenance import annotation, chain, described, written_type
from codewitness.frameworks.outside.uses import is_standard
from codewitness.frameworks.terms import Term, calls_in, qualified, returned
from codewitness.graph.facts import CALLING_OPS, NAMING_OPS, Op
from codewitness.graph.ports import GRPC, Endpoint, Place, RpcCall
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Instance, class_of, concrete

_SERVER = re.compile(
    r"(?:^|\W)(?:(\w+)Servicer|Unimplemented(\w+)(?:Server|Handler)|(\w+?)(?:Coroutine)?ImplBase"
    r"|(\w+)\.\4Base|(\w+)Grpc\.AsyncService|[a-z_]+_server::(\w+)|(\w+)(?:::|\.)Service)$"
)
_REGISTER = re.compile(r"Register(\w+)Server")
_STUB = re.compile(r"(?:^|[^\w])(?:New)?(\w+?)(?:(?:Blocking|Future|Coroutine)?Stub|Client|Grpc\.new\w*Stub)(?:\(\))?$")
_GENERATED = re.compile(r"(?i:grpc)|pb\b|proto|/gen\b|v\d+\.|^(?!System|Microsoft).*\b([A-Z]\w+)\.\1Client")
_MENTION = re.compile(r"[gG]rpc|[pP]roto\b|pb2|Stub\b")
_CAPITALISE_RPCS = ("python", "go", "csharp")
_MAY_BE_STUBS = NAMING_OPS | CALLING_OPS
_HEALTH = "Health"
"""Every server has it, and no code of a project depends on another's."""
_NOT_RPCS = frozenset({"close", "Close", "toString", "equals"})


class Serves(Struct, array_like=True, frozen=True, tag=True):
    place: Place
    service: str
    method: str
    source: str
    """The generated code's name, which may tell one version of a package from another."""
    is_test: bool


class Calls(Struct, array_like=True, frozen=True, tag=True):
    place: Place
    service: str
    method: str
    source: str
    is_test: bool


def find(file: File) -> Iterator[Serves | Calls]:
    for symbol in file.symbols:
        if symbol.label == "Class" or symbol.definition.kind == "extension":
            yield from _subclass(symbol)
        elif symbol.definition.decorators and (marker := annotation(symbol, "GrpcMethod", "GrpcStreamMethod")):
            yield _nest_method(symbol, marker)
    is_likely = bool(_MENTION.search(" ".join(file.facts.words)))
    names = {name for name in file.facts.calls_by_name if is_likely or _may_name_an_rpc(name, file.language)}
    for call in calls_in(file, names):
        yield from _read_call(call, is_likely)


def _nest_method(method: Symbol, marker: Term) -> Serves:
    """The service is by default named as the class is, and the rpc as the method."""
    given = [each.text() for each in marker.arguments] if marker.is_call else []
    defaults = [method.owner.name if method.owner else "", method.name]
    service, name = [*given, *defaults[len(given) :]][:2]
    return _serves(method, service, name, "proto")


def _read_call(call: Term, is_likely: bool) -> Iterable[Serves | Calls]:
    name = call.method
    if name == "addService" and len(call.arguments) == 2:
        return _added(*call.arguments)
    if name.startswith("Register") and (match := _REGISTER.fullmatch(name)) and len(call.arguments) == 2:
        return _registered(call, match[1])
    if (is_likely or _may_be_on_a_client(call)) and (found := _stub(call.receiver)):
        return [Calls(place_of(call), found[0], name, found[1], call.file.policy.is_test_file(call.file))]
    return ()


def _may_name_an_rpc(name: str, language: str) -> bool:
    """This and the next are a quick look, in a file that says nothing of gRPC but may have been handed a client."""
    return language not in _CAPITALISE_RPCS or name[:1].isupper()


def _may_be_on_a_client(call: Term) -> bool:
    if call.file.language in _CAPITALISE_RPCS:
        return True
    return call.receiver.expr.text.lower().endswith(("client", "stub", "service"))


def _serves(handler: Symbol, service: str, method: str, source: str) -> Serves:
    file = handler.file
    place = Place(handler.id, file.path, handler.definition.start_line)
    return Serves(place, service, method, source, file.policy.is_test_file(file))


def _subclass(symbol: Symbol) -> Iterator[Serves]:
    file = symbol.file
    if not symbol.definition.bases and not symbol.definition.interfaces:
        return
    written = [file.dotted(each) for each in (*symbol.definition.bases, *symbol.definition.interfaces)]
    written = [name.replace(".", file.policy.separator) for name in written]
    inherited = [qualified(each.of) for each in file.policy.order(symbol)[1:]] if symbol.label == "Class" else []
    for base in (*inherited, *written):
        if service := _service_served_by(base):
            yield from (_serves(each, service, each.name, base) for each in _methods(symbol))
            return


@lru_cache(maxsize=1 << 12)
def _service_served_by(base: str) -> str:
    match = _SERVER.search(base)
    return next(filter(None, match.groups())) if match else ""


def _methods(of: Symbol) -> list[Symbol]:
    policy = of.file.policy
    members = (each for scope in policy.member_scopes(of) for each in policy.declared_in(scope))
    return [each for each in members if each.definition.kind == "method" and each.is_node and _may_serve(each)]


def _may_serve(method: Symbol) -> bool:
    """C++ lets a private method override a public one."""
    return method.definition.is_public or method.file.language == "cpp"


def _registered(call: Term, service: str) -> Iterator[Serves]:
    given = call.arguments[1]
    made = returned(given.origin())
    server = class_of(made.value if made else None) or class_of(given.value)
    source, is_test = described(call.part(0)), call.file.policy.is_test_file(call.file)
    for method in _methods(server) if server else ():
        # The line is the join's to fill in: a finding must not hold that of another file.
        in_test = is_test and method.file.policy.is_test_file(method.file)
        yield Serves(Place(method.id, method.file.path, 0), service, method.name, source, in_test)


def _added(definition: Term, handlers: Term) -> Iterator[Serves]:
    """`server.addService(shop.Cart.service, { getCart })`, or with `CartService` from generated code."""
    written = definition.file.dotted(definition.origin().at) or definition.file.dotted(definition.at)
    *_, last = written.removesuffix(".service").split(".")
    service = last if written.endswith(".service") else last.removesuffix("Service")
    file, made = handlers.file, class_of(handlers.value)
    if made is None or made.body is None:
        return
    for name, bindings in made.body.names.items():
        given = Term(made.file, bindings[-1].value)
        given = given.receiver if given.method == "bind" else given
        own = made.file.symbols[bindings[-1].definition] if bindings[-1].definition >= 0 else None
        handler = own if own and own.label == "Function" and own.is_node else given.function()
        place = Place(handler.id, handler.file.path, 0) if handler else place_of(handlers)
        yield Serves(place, service, name, f"proto {written}", file.policy.is_test_file(file))


def _stub(receiver: Term) -> tuple[str, str] | None:
    """The service whose client a value is, and the name that shows it."""
    if receiver.op not in _MAY_BE_STUBS:
        return None
    value = concrete(receiver.value)
    if isinstance(value, Instance) and value.of and (service := _service_of(name := qualified(value.of))):
        return service, name
    if isinstance(value, Instance) and isinstance(value.of, str):
        # Go's types are declared, so a value of a standard one is no generated client.
        is_standard_go = value.of and receiver.file.language == "go" and is_standard(value.of, "go")
        return None if is_standard_go else _stub_by_making(receiver)
    return _stub_by_making(receiver) if value is None else None


def _service_of(client: str) -> str:
    match = _STUB.search(client) if "Stub" in client or "Client" in client else None
    return match[1] if match else ""


def _stub_by_making(receiver: Term) -> tuple[str, str] | None:
    # As in `stub.withDeadline(d)`, which gives the same client.
    for step in takewhile(lambda call: call.method.startswith("with"), chain(receiver)):
        receiver = step.receiver
    made = receiver.origin()
    made = result.origin() if (result := returned(made)) else made
    if made.method == "getService" and made.arguments:
        return made.arguments[0].text(), "proto"
    name = made.file.dotted(made.at) if made.is_call else written_type(receiver)
    if (service := _service_of(name)) and not made.method.startswith("Add"):
        return service, described(made) or name
    # A client that proto-loader makes at run time has the service's own name.
    second = made.part(2).origin() if made.op == Op.NEW else None
    if second and "credentials" in second.file.dotted(second.at).lower():
        return name.rpartition(".")[2], f"proto {name}"
    return None


def join(graph: GraphBuilder, findings: Iterable[Serves | Calls]) -> None:
    contracts = Contracts(graph.manifests)
    served: dict[tuple[str, str], Serves] = {}
    for found in findings:
        contract = contracts.find(found.service, found.place.path, found.source)
        method = contract.method(found.method) if contract else _likely_rpc(found)
        if not method or found.service == _HEALTH:
            continue
        service = contract.qualified if contract else found.service
        if isinstance(found, Calls):
            graph.ports.rpc_calls.append(RpcCall(found.place, service, method, found.is_test))
        elif graph.has(found.place.holder) and not graph.properties(f"Module:{found.place.path}")["is_generated"]:
            served.setdefault((found.place.holder, f"/{service}/{method}"), found)
    for (_, url), found in served.items():
        _add_route(graph, url, found)


def _likely_rpc(found: Serves | Calls) -> str:
    """With no .proto file to confirm it, the code must look generated."""
    is_generated = _GENERATED.search(found.source) and "google" not in found.source
    if (
        found.method in _NOT_RPCS
        or found.source.endswith((".Service", "::Service"))
        or (isinstance(found, Calls) and not is_generated)
    ):
        return ""
    return "".join(word[:1].upper() + word[1:] for word in found.method.removesuffix("Async").split("_"))


def _add_route(graph: GraphBuilder, url: str, found: Serves) -> None:
    holder, path = found.place.holder, found.place.path
    line = found.place.line or graph.properties(holder)["start_line"]
    name = f"{GRPC} {url}"
    route = graph.node(
        "Route", f"{path}:{name}", name, method=GRPC, url=url, path=path, start_line=line, is_test=found.is_test
    )
    if holder.startswith("Function:"):
        graph.edge("HANDLES", holder, route, line)
    if not found.is_test:
        graph.ports.endpoints.append(Endpoint(route, GRPC, url, Place(holder, path, line)))

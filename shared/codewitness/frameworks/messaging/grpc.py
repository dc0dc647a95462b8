"""gRPC servers and clients, by the names that protoc gives their classes. The generated code need not be there."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from msgspec import Struct

from codewitness.frameworks.classes import decorator
from codewitness.frameworks.messaging.protos import Contract, Contracts
from codewitness.frameworks.outside.passing import place_of
from codewitness.frameworks.outside.provenance import calls_behind, described, written_type
from codewitness.frameworks.outside.uses import is_standard
from codewitness.frameworks.terms import Term, calls_in, qualified, returned
from codewitness.graph.facts import CALLING_OPS, NAMING_OPS, Op
from codewitness.graph.gaps import Gap
from codewitness.graph.ports import GRPC, Endpoint, Place, RpcCall
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Symbol
from codewitness.resolve.values import Instance, class_of, concrete

_SERVER = re.compile(
    r"(?:^|\W)(?:(\w+)Servicer|Unimplemented(\w+)(?:Server|Handler)|(\w+?)(?:Coroutine)?ImplBase"
    r"|(\w+)\.\4Base|(\w+)Grpc\.AsyncService|[a-z_]+_server::(\w+)|(\w+)(?:::|\.)Service)$"
)
_REGISTER = re.compile(r"Register(\w+)Server|add_(\w+)Servicer_to_server")
_CLIENT_NAME = re.compile(r"(client|stub|service|svc)$", re.IGNORECASE)
_STUB = re.compile(r"(?:^|[^\w])(?:New)?(\w+?)(?:(?:Blocking|Future|Coroutine)?Stub|Client|Grpc\.new\w*Stub)(?:\(\))?$")
_GENERATED = re.compile(r"(?i:grpc)|pb\b|proto|/gen\b|v\d+\.|^(?!System|Microsoft).*\b([A-Z]\w+)\.\1Client")
_MENTION = re.compile(r"[gG]rpc|[pP]roto\b|pb2|Stub\b|\btonic\b")
_CAPITALISE_RPCS = ("python", "go", "csharp")
_MAY_BE_STUBS = NAMING_OPS | CALLING_OPS
_HEALTH = "Health"
"""Every server has it, and no code of a project depends on another's."""
_NOT_RPCS = frozenset({"close", "Close", "toString", "equals"})


class Serves(Struct, array_like=True, frozen=True, tag=True):
    place: Place
    service: str
    method: str
    """Empty if the handlers were not found."""
    source: str
    """The generated code's name, which may tell one version of a package from another."""
    is_test: bool


class Calls(Struct, array_like=True, frozen=True, tag=True):
    place: Place
    service: str
    method: str
    source: str
    is_test: bool
    is_bound: bool = False
    """Whether the method that it calls is the project's own code."""
    receiver: str = ""
    """The name of a value that may be a client, where no service is known."""


def find(file: File) -> Iterator[Serves | Calls]:
    for symbol in file.symbols:
        if symbol.label == "Class" or symbol.definition.kind == "extension":
            yield from _subclass(symbol)
        elif symbol.definition.decorators and (marker := decorator(symbol, "GrpcMethod", "GrpcStreamMethod")):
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
    if (match := _REGISTER.fullmatch(name)) and len(call.arguments) == 2:
        return _registered(call, match[1] or match[2], call.arguments[1 if match[1] else 0])
    receiver = call.receiver
    if name == "promisify":
        method = call.part(1).receiver if call.part(1).method == "bind" else call.part(1)
        name, receiver = method.expr.text, method.part(0)
    if not is_likely and not _may_be_on_a_client(call):
        return ()
    stub = _stub(receiver)
    named = "" if stub else _name_of_client(receiver, is_likely)
    if not stub and not named:
        return ()
    service, source = stub or ("", "")
    is_bound = any(each.owner is None or each.owner.definition.kind != "interface" for each in call.site.functions)
    return [Calls(place_of(call), service, name, source, call.file.policy.is_test_file(call.file), is_bound, named)]


def _name_of_client(receiver: Term, is_likely: bool) -> str:
    """Its own name or that of its type, if that is one for a client."""
    if not is_likely:
        return receiver.expr.text if receiver.expr.text.lower().endswith("stub") else ""
    names = receiver.expr.text, written_type(receiver).rpartition(".")[2]
    return next(filter(_CLIENT_NAME.search, names), "")


def _may_name_an_rpc(name: str, language: str) -> bool:
    """A quick test of a call's name, in a file that says nothing of gRPC but may have been handed a client."""
    return language not in _CAPITALISE_RPCS or name[:1].isupper()


def _may_be_on_a_client(call: Term) -> bool:
    return call.file.language in _CAPITALISE_RPCS or bool(_CLIENT_NAME.search(call.receiver.expr.text))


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
    bases: dict[str, str] = {}
    for base in (*inherited, *written):
        if service := _service_served_by(base):
            bases.setdefault(service, base)
    for service, base in bases.items():
        yield from (_serves(each, service, each.name, base) for each in _methods(symbol))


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


def _registered(call: Term, service: str, given: Term) -> Iterator[Serves]:
    made = returned(given.origin())
    server = class_of(made.value if made else None) or class_of(given.value)
    source, is_test = described(call.part(0)), call.file.policy.is_test_file(call.file)
    if server is None:
        yield Serves(place_of(call), service, "", source, is_test)
    for method in _methods(server) if server else ():
        # The line is the join's to fill in: a finding must not hold that of another file.
        in_test = is_test and method.file.policy.is_test_file(method.file)
        yield Serves(Place(method.id, method.file.path, 0), service, method.name, source, in_test)


def _added(definition: Term, handlers: Term) -> Iterator[Serves]:
    """`server.addService(shop.Cart.service, { getCart })`, or with `CartService` from generated code."""
    written = definition.file.dotted(definition.origin().at) or definition.dotted
    *_, last = written.removesuffix(".service").split(".")
    service = last if written.endswith(".service") else last.removesuffix("Service")
    file, made = handlers.file, class_of(handlers.value)
    if made is None or made.body is None:
        yield Serves(place_of(handlers), service, "", f"proto {written}", file.policy.is_test_file(file))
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
    for step in takewhile(lambda call: call.method.startswith("with"), calls_behind(receiver)):
        receiver = step.receiver
    made = receiver.origin()
    made = result.origin() if (result := returned(made)) else made
    if made.method == "getService" and made.arguments:
        return made.arguments[0].text(), "proto"
    if made.method.startswith("create") and described(made.part(0)).startswith("@connectrpc/"):
        return made.part(1).expr.text, "proto"
    if made.file.language == "rust":
        # As in `CartClient::connect(url).await?`.
        while made.op == Op.SPECIAL or made.method in ("unwrap", "expect"):
            made = made.receiver if made.is_call else made.part(0)
        client = made.receiver.expr.text if made.is_call else written_type(receiver)
        return (service, "proto") if (service := _service_of(client)) else None
    name = made.dotted if made.is_call else written_type(receiver)
    if (service := _service_of(name)) and not made.method.startswith("Add"):
        return service, described(made) or name
    # A client that proto-loader makes at run time has the service's own name.
    second = made.part(2).origin() if made.op == Op.NEW else None
    if second and "credentials" in second.dotted.lower():
        return name.rpartition(".")[2], f"proto {name}"
    return None


def join(graph: GraphBuilder, servers: list[Serves], clients: list[Calls]) -> None:
    contracts = Contracts(graph.manifests)
    for call in clients:
        if found := _rpc_call(call, contracts.find(call.service, call.place.path, call.source)):
            graph.ports.rpc_calls.append(found)
    servers = [each for each in servers if each.service.title() != _HEALTH]
    with_handlers = {each.service for each in servers if each.method}
    services_of = Counter(holder for holder, _ in {(each.place.holder, each.service) for each in servers})
    served: set[tuple[str, str]] = set()
    for each in servers:
        if not graph.has(each.place.holder) or _is_generated(graph, each):
            continue
        contract = contracts.find(each.service, each.place.path, each.source)
        method = contract.method(each.method) if contract else _likely_rpc(each)
        url = f"/{contract.qualified if contract else each.service}/{method}"
        if method and not contract and services_of[each.place.holder] > 1:
            _leave_gap(graph, each, f"only its .proto file would tell which methods are those of {each.service}")
        elif method and (each.place.holder, url) not in served:
            served.add((each.place.holder, url))
            _add_route(graph, url, each, contract.over_http.get(method, []) if contract else [])
        elif each.service not in with_handlers:
            _leave_gap(graph, each, f"only a run would tell what serves {each.service}")


def _leave_gap(graph: GraphBuilder, found: Serves, reason: str) -> None:
    if not found.is_test:
        graph.gap(Gap("runtime_value", found.place.path, found.place.line, reason, ("Route", "HANDLES", "REQUESTS")))


def _is_generated(graph: GraphBuilder, found: Serves) -> bool:
    return bool(graph.properties(f"Module:{found.place.path}")["is_generated"])


def _rpc_call(call: Calls, contract: Contract | None) -> RpcCall | None:
    method = contract.method(call.method) if contract else _likely_rpc(call)
    if not method or call.service == _HEALTH:
        return None
    if contract:
        return RpcCall(call.place, contract.qualified, method, call.is_test)
    # With no .proto file to confirm it, the code must look generated.
    is_guess = not _GENERATED.search(call.source)
    if "google" in call.source or (is_guess and call.is_bound):
        return None
    return RpcCall(call.place, call.service, method, call.is_test, is_guess, call.receiver)


def _likely_rpc(found: Serves | Calls) -> str:
    if found.method in _NOT_RPCS or found.source.endswith((".Service", "::Service")):
        return ""
    return "".join(word[:1].upper() + word[1:] for word in found.method.removesuffix("Async").split("_"))


def _add_route(graph: GraphBuilder, url: str, found: Serves, over_http: list[tuple[str, str]]) -> None:
    holder, path = found.place.holder, found.place.path
    line = found.place.line or graph.properties(holder)["start_line"]
    name = f"{GRPC} {url}"
    route = graph.node(
        "Route", f"{path}:{name}", name, method=GRPC, url=url, path=path, start_line=line, is_test=found.is_test
    )
    if holder.startswith("Function:"):
        graph.edge("HANDLES", holder, route, line)
    if not found.is_test:
        place = Place(holder, path, line)
        graph.ports.endpoints += [Endpoint(route, verb, each, place) for verb, each in [(GRPC, url), *over_http]]

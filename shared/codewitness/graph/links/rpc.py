"""Finds the handler that each gRPC call reaches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from codewitness.graph.gaps import Gap
from codewitness.graph.links.directory import Directory, gist, squashed, words
from codewitness.graph.links.link import Doubt, Link, Unit, unread_link
from codewitness.graph.ports import GRPC, Endpoint, Ports, RpcCall

_NOT_OF_THE_SERVICE = frozenset({"client", "stub", "grpc", "blocking", "async"})


class _Served(NamedTuple):
    package: str
    service: str
    unit: Unit
    endpoint: Endpoint


def join(ports: Mapping[str, Ports], directory: Directory) -> Iterator[Link | Doubt]:
    by_method: dict[str, list[_Served]] = defaultdict(list)
    for project, own in ports.items():
        for endpoint in own.endpoints:
            if endpoint.method == GRPC:
                _, qualified, method = endpoint.url.split("/")
                package, _, service = qualified.rpartition(".")
                unit = directory.unit_of(project, endpoint.place.path)
                by_method[squashed(method)].append(_Served(package, service, unit, endpoint))
    for project, own in ports.items():
        for call in own.rpc_calls:
            sender, namesakes = directory.unit_of(project, call.place.path), by_method.get(squashed(call.method), [])
            if call.is_guess:
                namesakes = [each for each in namesakes if each.unit != sender]
            fitting = [each for each in namesakes if _fits(call, each)]
            yield from _links(call, sender, [each for each in fitting if each.unit.project == project] or fitting)
            if namesakes and not fitting and call.receiver and not call.is_test:
                reason = f"`{call.receiver}` may be a client of {namesakes[0].service}"
                yield Doubt(project, unread_link(call.place, reason, [each.endpoint for each in namesakes]))


def _fits(call: RpcCall, served: _Served) -> bool:
    if call.receiver:
        telling = [word for word in words(call.receiver) if word not in _NOT_OF_THE_SERVICE]
        return gist("-".join(telling)) == gist(served.service)
    package, _, service = call.service.rpartition(".")
    # A side with no .proto file does not know its package.
    return service == served.service and (package == served.package or not package or not served.package)


def _links(call: RpcCall, sender: Unit, fitting: list[_Served]) -> Iterator[Link | Doubt]:
    # A service that both serves an rpc and calls it passes the call on to another.
    fitting = [each for each in fitting if each.unit != sender] or fitting
    place, units = call.place, {each.unit for each in fitting}
    if len(units) == 1:
        for _, _, unit, served in fitting:
            ends = sender, place, unit, served.place
            yield Link("grpc", served.url, *ends, "REQUESTS", served.route, call.is_test, call.is_guess)
    elif units and not call.is_test:
        names = " and ".join(sorted(unit.name for unit in units)[:5])
        reason = f"{names} all serve {fitting[0].service}/{call.method}, and nothing says which of them is meant"
        gap = Gap("ambiguous_link", place.path, place.line, reason, hides=("REQUESTS",), holder=place.holder)
        yield Doubt(sender.project, gap)

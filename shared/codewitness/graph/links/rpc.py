"""Finds the handler that each gRPC call reaches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from codewitness.graph.gaps import Gap
from codewitness.graph.links.directory import Directory, squashed
from codewitness.graph.links.link import Doubt, Link, Unit
from codewitness.graph.ports import GRPC, Endpoint, Ports, RpcCall


def join(ports: Mapping[str, Ports], directory: Directory) -> Iterator[Link | Doubt]:
    served: dict[tuple[str, str], list[tuple[str, Unit, Endpoint]]] = defaultdict(list)
    for project, own in ports.items():
        for endpoint in own.endpoints:
            if endpoint.method == GRPC:
                _, qualified, method = endpoint.url.split("/")
                package, _, service = qualified.rpartition(".")
                unit = directory.unit_of(project, endpoint.place.path)
                served[service, squashed(method)].append((package, unit, endpoint))
    for project, own in ports.items():
        for call in own.rpc_calls:
            package, _, service = call.service.rpartition(".")
            # A side with no .proto file does not know its package.
            fitting = [
                (unit, endpoint)
                for other, unit, endpoint in served.get((service, squashed(call.method)), ())
                if package == other or not package or not other
            ]
            near = [each for each in fitting if each[0].project == project]
            yield from _links(call, directory.unit_of(project, call.place.path), near or fitting)


def _links(call: RpcCall, sender: Unit, fitting: list[tuple[Unit, Endpoint]]) -> Iterator[Link | Doubt]:
    # A service that both serves an rpc and calls it passes the call on to another.
    fitting = [each for each in fitting if each[0] != sender] or fitting
    place, units = call.place, {unit for unit, _ in fitting}
    if len(units) == 1:
        for unit, served in fitting:
            yield Link("grpc", served.url, sender, place, unit, served.place, "REQUESTS", served.route, call.is_test)
    elif units and not call.is_test:
        names = " and ".join(sorted(unit.name for unit in units)[:5])
        reason = f"{names} all serve {call.service}/{call.method}, and nothing says which of them is meant"
        gap = Gap("ambiguous_link", place.path, place.line, reason, hides=("REQUESTS",), holder=place.holder)
        yield Doubt(sender.project, gap)

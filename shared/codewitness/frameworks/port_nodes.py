"""Puts a project's services, topics and ports into its graph, with the links among its own services."""

from __future__ import annotations

import re

from codewitness.graph.links.address import Address
from codewitness.graph.links.directory import internal_name
from codewitness.graph.links.system import System
from codewitness.graph.ports import GRPC, Place
from codewitness.graph.url_patterns import HOLE, Pattern, segments
from codewitness.resolve.builder import GraphBuilder


def add_nodes(graph: GraphBuilder) -> None:
    system = System({graph.project: graph.ports})
    for service in graph.ports.services:
        graph.node("Service", service.folder, service.name, path=service.folder)
    for _, message, topic in system.parties:
        if topic.is_known:
            node = graph.node("Topic", topic.node_key, topic.name)
            graph.edge(message.role.upper(), message.place.holder, node, message.place.line)
    for link in system.links:
        (_, source), (_, target), line = link.edge
        if target:
            graph.edge(link.relationship, source, target, line)
    for doubt in system.doubts:
        graph.gap(doubt.gap)
    _add_ports(graph, system)


def _add_ports(graph: GraphBuilder, system: System) -> None:
    """What Cypher joins across projects. Topics and packages need no port, as they join on their names."""
    for endpoint in graph.ports.endpoints:
        if endpoint.method == GRPC:
            port = _port(graph, "grpc", _rpc_key(*endpoint.url.split("/")[1:]))
        else:
            port = _port(graph, "http", _http_key(endpoint.method, Pattern.parse(endpoint.url, False).parts))
        graph.edge("PROVIDES", endpoint.route, port)
    for call in (each for each in graph.ports.rpc_calls if not each.is_guess):
        _ask(graph, call.place, _port(graph, "grpc", _rpc_key(call.service, call.method)))
    for request in graph.ports.requests:
        sender = system.directory.unit_of(graph.project, request.place.path)
        address = Address.parse(system.directory.readings(request.url, sender)[0])
        host = "" if address.is_local or address.host == HOLE else internal_name(address.host)
        if host is not None and address.path.strip(HOLE) and not request.is_test:
            _ask(graph, request.place, _port(graph, "http", _http_key(request.method, segments(address.path)), host))


def _http_key(method: str, parts: list[str]) -> str:
    plain = ("{}" if re.search(r"[\0-\5]", part) else part for part in parts)
    return f"{method or 'ANY'} /{'/'.join(plain)}"


def _rpc_key(service: str, method: str) -> str:
    """Without the package, which a project with no .proto file does not know."""
    return f"{service.rpartition('.')[2]}/{method}"


def _port(graph: GraphBuilder, via: str, key: str, host: str = "") -> str:
    named = {"host": host} if host else {}
    return graph.node("Port", f"{host}:{key}", key, via=via, key=key, **named)


def _ask(graph: GraphBuilder, place: Place, port: str) -> None:
    graph.edge("ASKS_FOR", place.holder, port, place.line)

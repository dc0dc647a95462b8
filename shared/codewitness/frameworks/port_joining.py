"""Makes a project's routes and ports from the findings of all files, and joins those of its own services."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import partial
from typing import Any

from msgspec.structs import replace

from codewitness.frameworks.clients.reader import VERBS, Sent
from codewitness.frameworks.clients.testing import joining
from codewitness.frameworks.clients.testing.reader import LocalRequest
from codewitness.frameworks.deployment.services import add_services
from codewitness.frameworks.messaging import grpc
from codewitness.frameworks.outside import packages
from codewitness.frameworks.outside.passing import Passed, Passing
from codewitness.frameworks.outside.spelling import literal
from codewitness.frameworks.port_nodes import add_nodes
from codewitness.frameworks.ports import Own
from codewitness.frameworks.web.findings import Finding as RouteFinding
from codewitness.frameworks.web.stacks import add_middleware
from codewitness.frameworks.web.table import RouteTable, add_routes
from codewitness.graph.links.directory import Directory
from codewitness.graph.ports import Binding, Endpoint, Mention, Message, Place, Request
from codewitness.resolve.builder import GraphBuilder


def join(graph: GraphBuilder, findings: list[RouteFinding | Own]) -> None:
    found: dict[type, list[Any]] = defaultdict(list)
    for each in findings:
        found[type(each)].append(each)
    ports = graph.ports
    ports.mentions += found[Mention]
    packages.add_packages(ports, graph.project, graph.manifests, found[packages.Setup])
    add_services(ports, graph.project, graph.manifests, graph.folders)
    unit_of = partial(Directory({graph.project: ports}).unit_of, graph.project)
    passed = Passing(found[Passed], unit_of)

    about_routes = [each for each in findings if not isinstance(each, Own)]
    table = add_routes(graph, about_routes)
    add_middleware(graph, about_routes, table, unit_of)
    _add_endpoints(graph, table)
    served = joining.join(graph, found[LocalRequest] + _local_requests(found[Sent]), table)
    _add_requests(graph, [each for each in found[Sent] if (each.place.path, each.place.line) not in served], passed)
    grpc.join(graph, found[grpc.Serves], found[grpc.Calls])
    _add_messages(graph, found[Message], found[Binding], passed)
    add_nodes(graph)


def _add_endpoints(graph: GraphBuilder, table: RouteTable) -> None:
    endpoints = {}
    for route in table.routes:
        declared = route.endpoint
        if not declared.in_test:
            # A prefix that only a run would tell is most often empty.
            url = graph.nodes[route.id].properties["url"].removeprefix("/{?}") or "/"
            place = Place(declared.handler, declared.path, declared.line)
            rules = declared.is_subtree, route.turn, route.serves_head
            endpoints[route.id] = Endpoint(route.id, declared.method, url, place, *rules)
    graph.ports.endpoints += endpoints.values()


def _local_requests(findings: list[Sent]) -> list[LocalRequest]:
    """A test may call, with a real client, routes that only tests declare."""
    found = []
    for each in findings:
        if each.is_test:
            place, method, url = each.place, literal(each.method).upper(), literal(each.url)
            found.append(LocalRequest(place.holder, method, url, place.path, place.line, each.within, False, ""))
    return found


def _add_requests(graph: GraphBuilder, findings: list[Sent], passed: Passing) -> None:
    requests: dict[Request, None] = {}
    for each in findings:
        for place, (url, verb), is_test in passed.expand(each.place, (each.url, each.method), each.is_test):
            method = literal(verb).lower()
            known_method = method.upper() if method in VERBS or method == "ws" else ""
            if url and not re.match(r"(data|blob|file):", literal(url)):
                requests[Request(place, known_method, url, is_test)] = None
    graph.ports.requests += requests


def _add_messages(graph: GraphBuilder, messages: list[Message], bindings: list[Binding], passed: Passing) -> None:
    found: dict[Message, None] = {}
    for each in messages:
        if not graph.has(each.place.holder):
            continue
        place = replace(each.place, line=each.place.line or graph.properties(each.place.holder)["start_line"])
        for sender, (topic, exchange), is_test in passed.expand(place, (each.topic, each.exchange), each.is_test):
            found[Message(sender, each.role, each.broker, topic, exchange, is_test)] = None
    graph.ports.messages += found
    for binding in bindings:
        texts = binding.pattern, binding.exchange, binding.queue
        for place, (pattern, exchange, queue), _ in passed.expand(Place("", binding.path, 0), texts, is_test=False):
            graph.ports.bindings.append(Binding(place.path, queue, exchange, pattern))

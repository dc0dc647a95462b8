"""The pass that finds a project's routes and ports."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from codewitness.frameworks import clients, web
from codewitness.frameworks.clients import testing
from codewitness.frameworks.clients.reader import Sent
from codewitness.frameworks.clients.testing.reader import LocalRequest
from codewitness.frameworks.messaging import events, grpc, queues
from codewitness.frameworks.outside import packages, passing
from codewitness.frameworks.outside.passing import Passed
from codewitness.frameworks.web.findings import Finding as RouteFinding
from codewitness.graph.ports import Binding, Mention, Message
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.extension import Extension
from codewitness.resolve.model import File

Own: TypeAlias = LocalRequest | Sent | Passed | Mention | Message | Binding | grpc.Serves | grpc.Calls | packages.Setup


def find(graph: GraphBuilder, file: File) -> Iterator[RouteFinding | Own]:
    yield from web.find(graph, file)
    yield from testing.find(file)
    yield from clients.find(file)
    yield from grpc.find(file)
    yield from queues.find(file)
    yield from events.find(file)
    yield from passing.find(file)
    yield from packages.find(file)


def _join(graph: GraphBuilder, findings: list[RouteFinding | Own]) -> None:
    """Most updates reuse its last result, and need not import it."""
    from codewitness.frameworks.port_joining import join

    join(graph, findings)


EXTENSION = Extension(RouteFinding | Own, find, _join, web.inline_handlers)

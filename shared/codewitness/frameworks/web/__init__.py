"""HTTP routes and their handlers. A framework is a table for `routers`, `controllers` or `file_routes`, or a reader."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.frameworks.django_settings import settings_in
from codewitness.frameworks.terms import Term, calls_in
from codewitness.frameworks.web import laravel, rails
from codewitness.frameworks.web.actix import ACTIX
from codewitness.frameworks.web.aspnet import AspNetReader
from codewitness.frameworks.web.axum import AXUM
from codewitness.frameworks.web.chi import CHI
from codewitness.frameworks.web.controllers import Controllers
from codewitness.frameworks.web.django import DJANGO
from codewitness.frameworks.web.echo import ECHO
from codewitness.frameworks.web.express import EXPRESS, PROMISE_ROUTER
from codewitness.frameworks.web.fastapi import FASTAPI
from codewitness.frameworks.web.fastify import FASTIFY
from codewitness.frameworks.web.fiber import FIBER
from codewitness.frameworks.web.file_routes import FILE_ROUTES, read_next_config
from codewitness.frameworks.web.findings import Finding
from codewitness.frameworks.web.flask import FLASK, RESTFUL
from codewitness.frameworks.web.gin import GIN
from codewitness.frameworks.web.gorilla import GORILLA
from codewitness.frameworks.web.hono import HONO
from codewitness.frameworks.web.httprouter import HTTPROUTER
from codewitness.frameworks.web.jaxrs import JAX_RS
from codewitness.frameworks.web.koa import KOA, KOA_ROUTER
from codewitness.frameworks.web.nest import NEST
from codewitness.frameworks.web.net_http import NET_HTTP
from codewitness.frameworks.web.ninja import NINJA
from codewitness.frameworks.web.rest_framework import REST_FRAMEWORK
from codewitness.frameworks.web.routers import RouterReader, Routings
from codewitness.frameworks.web.spring import MICRONAUT, SPRING
from codewitness.graph.facts import Op
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Symbol

_SCRIPTS = ("javascript", "typescript")
_ROUTINGS = {
    "python": Routings(FLASK, FASTAPI, RESTFUL, NINJA, REST_FRAMEWORK, DJANGO),
    **dict.fromkeys(_SCRIPTS, Routings(EXPRESS, PROMISE_ROUTER, FASTIFY, HONO, KOA_ROUTER, KOA)),
    "go": Routings(NET_HTTP, GIN, ECHO, CHI, FIBER, GORILLA, HTTPROUTER),
    "rust": Routings(AXUM, ACTIX),
}
_NO_ROUTINGS = Routings()
_CONTROLLERS: dict[str, tuple[Controllers, ...]] = {
    **dict.fromkeys(("java", "kotlin"), (SPRING, JAX_RS, MICRONAUT)),
    **dict.fromkeys(_SCRIPTS, (NEST,)),
}
_READERS = {"ruby": rails.read, "php": laravel.read, **dict.fromkeys(_SCRIPTS, read_next_config)}


def _reader(file: File) -> RouterReader:
    return RouterReader(file, _ROUTINGS.get(file.language, _NO_ROUTINGS))


def find(graph: GraphBuilder, file: File) -> list[Finding]:
    _refer_to_inline_handlers(graph, file)
    if file.language == "csharp":
        aspnet = AspNetReader(file)
        aspnet.read()
        return aspnet.findings
    reader = _reader(file)
    if file.language in _ROUTINGS:
        reader.read()
    for controllers in _CONTROLLERS.get(file.language, ()):
        controllers.read(reader)
    for routes in FILE_ROUTES if file.language in _SCRIPTS else ():
        routes.read(reader, graph.manifests)
    if file.language in _READERS:
        _READERS[file.language](reader)
    return [*reader.findings, *settings_in(file)]


def inline_handlers(file: File) -> dict[Symbol, str]:
    """The handlers that are written where their route is declared, with the names that make them functions."""
    if file.policy.is_test_file(file) or all(each.name for each in file.symbols):
        return {}
    if file.language == "csharp":
        aspnet = AspNetReader(file)
        aspnet.read_mappings()
        return aspnet.inline
    reader = _reader(file)
    if file.language == "php":
        laravel.read(reader)
    elif file.language in _ROUTINGS:
        for call in calls_in(file, _ROUTINGS[file.language].callees):
            if any(_unnamed_functions(call)):
                reader.read_call(call)
    return reader.inline


def _unnamed_functions(call: Term) -> Iterator[Term]:
    pending = call.parts[1:]
    for term in pending:
        if term.op == Op.DEFINITION:
            yield term
        elif term.op != Op.PARAMETER:
            pending += term.parts


def _refer_to_inline_handlers(graph: GraphBuilder, file: File) -> None:
    """As the code that declares a route refers to a handler that has a name."""
    for handler in file.symbols:
        if handler.is_node and not handler.definition.name:
            holder = handler.scope.holder
            graph.edge("REFERENCES", holder.id if holder else file.id, handler.id, handler.definition.start_line)


def router_key(term: Term) -> str:
    """The key of the application or router that an expression is, or ""."""
    found = _reader(term.file).router(term)
    return found.key if found else ""

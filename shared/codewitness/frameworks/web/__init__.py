"""HTTP routes and their handlers. A framework is a table for `routers`, `controllers` or `file_routes`, or a reader."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from codewitness.frameworks.by_language import ByLanguage
from codewitness.frameworks.django_settings import settings_in
from codewitness.frameworks.terms import Term, calls_in
from codewitness.frameworks.web.findings import Finding
from codewitness.frameworks.web.routers import RouterReader, Routing, Routings
from codewitness.graph.facts import Op
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Symbol

if TYPE_CHECKING:
    from codewitness.frameworks.web.aspnet import AspNetReader
    from codewitness.frameworks.web.controllers import Controllers

_ROUTINGS = ByLanguage[Routing](
    __name__,
    {
        "python": "flask.FLASK fastapi.FASTAPI flask.RESTFUL ninja.NINJA rest_framework.REST_FRAMEWORK django.DJANGO",
        "javascript typescript": """express.EXPRESS express.PROMISE_ROUTER fastify.FASTIFY hono.HONO koa.KOA_ROUTER
            koa.KOA""",
        "go": "net_http.NET_HTTP gin.GIN echo.ECHO chi.CHI fiber.FIBER gorilla.GORILLA httprouter.HTTPROUTER",
        "rust": "axum.AXUM actix.ACTIX",
    },
)
_CONTROLLERS: ByLanguage[Controllers] = ByLanguage(
    __name__, {"java kotlin": "spring.SPRING jaxrs.JAX_RS spring.MICRONAUT", "javascript typescript": "nest.NEST"}
)
_READERS = ByLanguage[Callable[[RouterReader], None]](
    __name__,
    {
        "ruby": "rails.read",
        "php": "laravel.read",
        "javascript typescript": "file_routes.read",
        "java kotlin": "spring_filters.read",
    },
)


@cache
def _routings(language: str) -> Routings:
    return Routings(*_ROUTINGS[language])


def _reader(file: File) -> RouterReader:
    return RouterReader(file, _routings(file.language))


def _aspnet_reader(file: File) -> AspNetReader:
    from codewitness.frameworks.web.aspnet import AspNetReader

    return AspNetReader(file)


def find(graph: GraphBuilder, file: File) -> list[Finding]:
    _refer_to_inline_handlers(graph, file)
    if file.language == "csharp":
        aspnet = _aspnet_reader(file)
        aspnet.read()
        return aspnet.findings
    reader = _reader(file)
    if _ROUTINGS[file.language]:
        reader.read()
    for controllers in _CONTROLLERS[file.language]:
        controllers.read(reader)
    for read in _READERS[file.language]:
        read(reader)
    return [*reader.findings, *settings_in(file)]


def inline_handlers(file: File) -> dict[Symbol, str]:
    """The handlers that are written where their route is declared, with the names that make them functions."""
    if file.policy.is_test_file(file) or all(each.name for each in file.symbols):
        return {}
    if file.language == "csharp":
        aspnet = _aspnet_reader(file)
        aspnet.read_mappings()
        return aspnet.inline
    reader = _reader(file)
    if file.language == "php":
        for read in _READERS["php"]:
            read(reader)
    elif _ROUTINGS[file.language]:
        for call in calls_in(file, _routings(file.language).callees):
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

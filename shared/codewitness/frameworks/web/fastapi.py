"""FastAPI, and the methods that it has from Starlette."""

from __future__ import annotations

from dataclasses import dataclass

from codewitness.frameworks.terms import Term, calls_in, written
from codewitness.frameworks.web.findings import VERBS, WEBSOCKET, Framework, Middleware
from codewitness.frameworks.web.middleware import middleware_at
from codewitness.frameworks.web.reader import RouterPart, handler_of, methods_in, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule
from codewitness.frameworks.web.rules import Decorates, Mounts
from codewitness.frameworks.wiring.fastapi import dependencies_of, listed_dependencies, run_by
from codewitness.resolve.model import File, Symbol


def _dependencies(file: File, call: Term, handler: Symbol | None = None) -> tuple[Middleware, ...]:
    """Those that a call lists and those of a handler's parameters, then all that these depend on in turn."""
    listed = listed_dependencies(call)
    found = [middleware_at(file, each, runs=run_by(each)) for each in listed]
    functions = [*filter(None, [handler]), *(function for each in listed for function in run_by(each))]
    for function in functions:
        for _, given in dependencies_of(function):
            found.append(middleware_at(file, given))
            functions += [each for each in run_by(given) if each not in functions]
    return tuple(found)


class _Operation(Decorates):
    def middleware(self, reader: RouterReader, call: Term, function: Symbol) -> tuple[Middleware, ...]:
        return _dependencies(reader.file, call, function) + super().middleware(reader, call, function)


class _AddMiddleware(Rule):
    """It is given a class, or decorates a function."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        function = reader.decorated.get(call.at)
        text = function.name if function else written(call.part(1))
        reader.attach(call, on, (middleware_at(reader.file, call, text),), is_ordered=False)


@dataclass(frozen=True)
class _Add(Rule):
    method: str = "GET"

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        view, methods = call.argument(1, "endpoint", "route"), methods_in(call.argument(2, "methods")) or [self.method]
        handler = handler_of(view) if view else None
        middleware = _dependencies(reader.file, call, handler)
        reader.endpoint(call, on, methods, url_of(call.argument(0, "path")), handler, middleware=middleware)


class _Include(Rule):
    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        given = call.argument(0, "router")
        if given is not None and (child := reader.router(given)) is not None:
            prefix = url_of(call.argument(None, "prefix"))
            reader.mount(call, on, child.key, prefix, middleware=_dependencies(reader.file, call))
        else:
            reader.unread(call, on)


class _FastApi(Routing):
    def made(self, reader: RouterReader, call: Term, key: str, *, is_application: bool) -> RouterPart:
        made = super().made(reader, call, key, is_application=is_application)
        if call.file is reader.file:
            reader.attach(call, made, _dependencies(reader.file, call), is_ordered=False)
        return made

    def read_file(self, reader: RouterReader) -> None:
        """A router's own file tells its dependencies, even if it adds no route."""
        for call in calls_in(reader.file, (*self.applications, *self.routers)):
            reader.router(call)


FASTAPI = _FastApi(
    Framework("FastAPI", is_ordered=True),
    packages=("fastapi", "starlette"),
    applications=("FastAPI", "Starlette"),
    routers=("APIRouter",),
    prefix_option="prefix",
    methods={
        **{verb: _Operation(verb.upper()) for verb in VERBS},
        **dict.fromkeys(("api_route", "route"), _Operation()),
        **dict.fromkeys(("add_api_route", "add_route"), _Add()),
        **dict.fromkeys(("websocket", "websocket_route"), _Operation(WEBSOCKET)),
        **dict.fromkeys(("add_api_websocket_route", "add_websocket_route"), _Add(WEBSOCKET)),
        "include_router": _Include(),
        **dict.fromkeys(("add_middleware", "middleware"), _AddMiddleware()),
        "mount": Mounts(keywords=("path", "app")),
    },
)

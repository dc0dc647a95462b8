"""FastAPI, and the methods that it has from Starlette."""

from __future__ import annotations

from dataclasses import dataclass

from codewitness.frameworks.terms import Term
from codewitness.frameworks.web.findings import VERBS, WEBSOCKET, Framework
from codewitness.frameworks.web.reader import RouterPart, handler_of, methods_in, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule, prefix_given
from codewitness.frameworks.web.rules import Decorates, Mounts
from codewitness.frameworks.wiring.fastapi import listed_dependencies


@dataclass(frozen=True)
class _Add(Rule):
    method: str = "GET"

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        view, methods = call.argument(1, "endpoint", "route"), methods_in(call.argument(2, "methods")) or [self.method]
        handler = handler_of(view) if view else None
        reader.endpoint(call, on, methods, url_of(call.argument(0, "path")), handler, uses=listed_dependencies(call))


class _Include(Rule):
    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        given = call.argument(0, "router")
        if given is not None and (child := reader.router(given)) is not None:
            reader.mount(call, on, child.key, url_of(call.argument(None, "prefix")), uses=listed_dependencies(call))
        else:
            reader.unread(call, on)


class _FastApi(Routing):
    def made(self, reader: RouterReader, call: Term, key: str, *, is_application: bool) -> RouterPart:
        prefix, uses = url_of(prefix_given(call, "prefix")), listed_dependencies(call)
        return reader.declare(
            key, self.framework, prefix, is_application=is_application, needs_parent=not is_application, uses=uses
        )


FASTAPI = _FastApi(
    Framework("FastAPI", is_ordered=True),
    packages=("fastapi", "starlette"),
    applications=("FastAPI", "Starlette"),
    routers=("APIRouter",),
    methods={
        **{verb: Decorates(verb.upper()) for verb in VERBS},
        **dict.fromkeys(("api_route", "route"), Decorates()),
        **dict.fromkeys(("add_api_route", "add_route"), _Add()),
        **dict.fromkeys(("websocket", "websocket_route"), Decorates(WEBSOCKET)),
        **dict.fromkeys(("add_api_websocket_route", "add_websocket_route"), _Add(WEBSOCKET)),
        "include_router": _Include(),
        "mount": Mounts(),
    },
)

"""Axum."""

from __future__ import annotations

from collections.abc import Iterator

from codewitness.frameworks.terms import Term, returned
from codewitness.frameworks.web.findings import ANY, VERBS, Framework
from codewitness.frameworks.web.reader import MAX_DEPTH, RouterPart, handler_of, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule
from codewitness.frameworks.web.rules import SAME, Mounts
from codewitness.resolve.model import Symbol


def _served(methods: Term) -> Iterator[tuple[str, Symbol | None]]:
    """The methods and handlers of `get(show).post(save)`."""
    call = methods.origin()
    for _ in range(2 * MAX_DEPTH):
        name = call.method.removesuffix("_service")
        if name in VERBS or name == "any":
            handler = call.part(1)
            handler = handler.receiver if handler.method == "layer" else handler
            yield ANY if name == "any" else name.upper(), handler_of(handler)
        call = (returned(call) or call.receiver).origin()
        if not call.is_call:
            return


class _Route(Rule):
    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        served = list(_served(call.part(2)))
        for method, handler in served:
            reader.endpoint(call, on, [method], url_of(call.argument(0)), handler)
        if not served:
            reader.unread(call, on)


class _Unread(Rule):
    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        reader.unread(call, on)


_LAYERS = "layer route_layer with_state fallback fallback_service method_not_allowed_fallback route_service clone"
AXUM = Routing(
    Framework("Axum", serves_head=True),
    packages=("axum", "aide", "utoipa_axum"),
    applications=("Router", "ApiRouter", "OpenApiRouter"),
    routers=(),
    methods={
        **dict.fromkeys(("route", "api_route"), _Route()),
        **dict.fromkeys(("nest", "nest_service", "merge"), Mounts()),
        # These take their addresses from macros.
        **dict.fromkeys(("routes", *(f"typed_{verb}" for verb in VERBS)), _Unread()),
        **dict.fromkeys(_LAYERS.split(), SAME),
    },
)

"""Django Ninja."""

from __future__ import annotations

from codewitness.frameworks.terms import Term
from codewitness.frameworks.web.django import variable_named
from codewitness.frameworks.web.findings import VERBS, Framework
from codewitness.frameworks.web.reader import RouterPart, methods_in, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule
from codewitness.frameworks.web.rules import Decorates
from codewitness.graph.facts import Op


class _Operation(Rule):
    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        if (function := reader.decorated.get(call.at)) is not None:
            reader.endpoint(
                call, on, methods_in(call.argument(0, "methods")), url_of(call.argument(1, "path")), function
            )


class _AddRouter(Rule):
    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        given = call.argument(1, "router")
        if given is not None and given.op == Op.STRING:
            given = variable_named(reader.file, given.text())
        if given is not None and (child := reader.router(given)) is not None:
            reader.mount(call, on, child.key, url_of(call.argument(0, "prefix")))


NINJA = Routing(
    Framework("Django Ninja", is_ordered=True),
    packages=("ninja",),
    applications=(),
    routers=("NinjaAPI", "Router"),
    methods={
        **{verb: Decorates(verb.upper()) for verb in VERBS},
        "api_operation": _Operation(),
        "add_router": _AddRouter(),
    },
)

"""Hono, with the routes of @hono/zod-openapi."""

from codewitness.frameworks.terms import HOLE, Term
from codewitness.frameworks.web.findings import ANY, Framework
from codewitness.frameworks.web.reader import RouterPart, handler_of, methods_in, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule
from codewitness.frameworks.web.rules import SAME, Group, Mounts, Serve, Use, verbs


class _Described(Rule):
    """`openapi(createRoute({method, path}), handler)`."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        described = call.part(1).origin()
        described = described.part(1) if described.is_call else described
        url, methods = url_of(described.entry("path")) or HOLE, methods_in(described.entry("method"))
        reader.endpoint(call, on, methods, url, handler_of(call.part(2)))


HONO = Routing(
    Framework("Hono", is_ordered=True, serves_head=True),
    packages=("hono", "hono/tiny", "hono/quick", "@hono/zod-openapi"),
    applications=("Hono", "OpenAPIHono"),
    routers=(),
    methods={
        **verbs(str.lower),
        "all": Serve(ANY),
        "on": Serve(),
        "openapi": _Described(),
        "basePath": Group(),
        "route": Mounts(),
        **dict.fromkeys(("doc", "doc31"), Serve("GET")),
        "use": Use(),
        **dict.fromkeys(("onError", "notFound"), SAME),
    },
)

"""Koa, with its router."""

from codewitness.frameworks.terms import Term
from codewitness.frameworks.web.findings import ANY, Framework
from codewitness.frameworks.web.reader import RouterPart, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule
from codewitness.frameworks.web.rules import SAME, Mounts, Serve, verbs

_KOA = Framework("Koa", is_ordered=True, serves_head=True)
_ROUTER = Framework("Koa router", is_ordered=True, serves_head=True)


class _Prefix(Rule):
    """It also moves the routes that were added before."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        if on.framework:
            reader.declare(on.key, _ROUTER, url_of(call.argument(0)), needs_parent=True)


class _Use(Mounts):
    """koa-mount puts an application or a router under a prefix."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        inner = call.part(1).origin()
        super().read(reader, inner if inner.file is call.file and "koa-mount" in inner.callee_names() else call, on)


KOA = Routing(_KOA, packages=("koa",), applications=("",), routers=(), methods={"use": _Use()})
KOA_ROUTER = Routing(
    _ROUTER,
    packages=("@koa/router", "koa-router"),
    applications=(),
    routers=("", "Router"),
    prefix_option="prefix",
    methods={
        **verbs(str.lower),
        "del": Serve("DELETE"),
        "all": Serve(ANY),
        "use": Mounts(),
        "prefix": _Prefix(),
        **dict.fromkeys(("routes", "middleware", "param"), SAME),
    },
)

"""Go's net/http."""

from __future__ import annotations

import re

from codewitness.frameworks.terms import Term
from codewitness.frameworks.web.findings import ANY, Framework, Middleware
from codewitness.frameworks.web.middleware import wrapping
from codewitness.frameworks.web.reader import RouterPart, handler_of, url_of
from codewitness.frameworks.web.routers import RouterReader, Routing, Rule
from codewitness.frameworks.web.rules import router_within
from codewitness.graph.facts import Op

_PATTERN = re.compile(r"(?:([A-Z]+)[ \t]+)?(?:[^/\0]*(?=/))?(.*)", re.DOTALL)


def mount_handler(reader: RouterReader, call: Term, on: RouterPart, handler: Term) -> bool:
    """A router that is given as a handler sees the whole path, less what StripPrefix takes off."""
    inner, stripped = handler.origin(), ""
    if "net/http.StripPrefix" in inner.callee_names():
        handler, stripped = inner.part(2), url_of(inner.part(1))
    child = router_within(reader, handler)
    if child is not None and child.framework:
        reader.mount(call, RouterPart(on.key), child.key, stripped, middleware=_around(reader, handler))
    return child is not None and bool(child.framework)


def _around(reader: RouterReader, handler: Term) -> tuple[Middleware, ...]:
    inner = handler.origin()
    while inner.op == Op.CALL and len(inner.arguments) == 1 and reader.router(inner) is None:
        inner = inner.part(1)
    return wrapping(reader.file, handler, inner.origin())


class _Handle(Rule):
    """A pattern of net/http's: `[METHOD ][HOST]/PATH`."""

    def read(self, reader: RouterReader, call: Term, on: RouterPart) -> None:
        match = _PATTERN.fullmatch(url_of(call.argument(0)))
        if match and match[2] and not mount_handler(reader, call, on, call.part(2)):
            url, handler = match[2].removesuffix("{$}"), handler_of(call.part(2))
            middleware, is_subtree = wrapping(reader.file, call.part(2), handler), match[2].endswith("/")
            reader.endpoint(call, on, [match[1] or ANY], url, handler, is_subtree=is_subtree, middleware=middleware)


NET_HTTP = Routing(
    Framework("net/http", serves_head=True),
    packages=("net/http",),
    applications=("NewServeMux", "ServeMux"),
    routers=(),
    methods={"Handle": _Handle(), "HandleFunc": _Handle()},
    functions={"Handle": _Handle(), "HandleFunc": _Handle()},
)
